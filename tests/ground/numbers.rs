use needle::ground::Reason;

use crate::{expect, flag};

#[test]
fn a_number_is_found_whole_however_it_is_grouped() {
    expect(
        "",
        &[
            ("$2,450.00", "2450|2450.0|2.45e3", "245|450|2|2.45|0|245000"),
            ("3.480,75 EUR", "3480.75", "3.48|480.75|75|3480"),
            ("RM85.54", "85.54", "85|54|8554"),
            ("1 200,50 €", "1200.5", "1|200.5"),
            ("12\u{202f}345 people", "12345", "12|345"),
            ("rooms 12 345", "12|345|12345", "123"),
            ("CHF 1'234'567.80", "1234567.8", "234|567.8"),
            ("₹12,34,567", "1234567", "12|34|567"),
            ("page 2 120,000 views", "2|120000", ""),
            ("85,54", "85.54", "85|54"),
            ("sizes 1,2,3 and [100,200]", "1|2|3|100|200", "123|1.2"),
            ("Widget,3,12.50,ok", "3|12.5", "312.5"),
            ("only $.50, agent 007, No.37", "0.5|7|37", "50|0.37"),
            ("１２３ and ٤٥", "123|45", "12"),
            ("a rate of 1.5e-3", "0.0015", "1.5|3|-3"),
            (
                "id 123456789012345678901234567890",
                "123456789012345678901234567890",
                "123456789012345678901234567891",
            ),
        ],
    );
}

#[test]
fn the_decimal_mark_comes_from_the_locale_or_else_from_the_other_amounts() {
    expect("locale: de-DE", &[("1.200 und 1,200", "1200|1.2", ""), ("1.200", "1200", "1.2")]);
    expect("locale: en-MY", &[("1.200", "1.2", "1200"), ("12,50", "12.5", "1250")]);
    expect(
        "",
        &[
            ("1.200 plus 3,50", "1200", "1.2"),
            ("2.170 a litre, 85.54 in all", "2.17", "2170"),
            ("3.480 EUR", "3480", "3.48"),
            ("$1,200", "1200", "1.2"),
        ],
    );
    assert_eq!(flag("1.200", "", "1200"), Some(Reason::Ambiguous));
}

#[test]
fn a_hyphen_is_a_minus_only_where_people_mean_one() {
    expect(
        "",
        &[
            ("it was -5 degrees", "-5", "5"),
            ("−5, -$6, $-7 and RM-8.00", "-5|-6|-7|-8", "5|6|7|8"),
            (r#"{"change":-2.5}"#, "-2.5", "2.5"),
            ("COVID-19, pages 10-20", "19|10|20", "-19|-20"),
            ("(45.00) and ($1,200)", "-45|45|-1200", ""),
            ("(03) 4105", "3", "-3"),
            ("Discount 5.00-", "-5|5", ""),
            ("list:\n-3 eggs", "3|-3", ""),
            ("minus five", "-5", "5"),
        ],
    );
}

#[test]
fn words_scales_and_fractions_are_numbers() {
    expect(
        "",
        &[
            ("12%", "12|0.12", "1.2"),
            ("ten boxes, twenty-five bags", "10|25", "20|5"),
            ("two hundred and forty", "240", "2|200|40"),
            ("three point five", "3.5", "3|5"),
            (
                "1.2k users, 3 million views, $4.5M, 2 lakh",
                "1200|3000000|4500000|200000",
                "1000000|12000",
            ),
            ("£80-100k", "80000|100000", "-100"),
            ("the 3rd floor, the twenty-first guest", "3|21", "20"),
            ("1½ cups, 3/4 tsp, 2 1/2 hours", "1.5|0.75|2.5", ""),
            ("two and a half days, three dozen eggs, half a dozen buns", "2.5|36|6", "12"),
            ("five o'clock", "5", "0.5"),
            (&format!("one point five{}", " zero".repeat(40)), "1.5", "1"),
        ],
    );
    expect("locale: fr", &[("quatre-vingt-douze", "92", "4|12")]);
    expect("locale: de", &[("einundzwanzig Gäste, 2,5 Mio", "21|2500000", "")]);
}
