use needle::ground::Reason;

use crate::{expect, flag};

#[test]
fn a_string_is_whole_words_in_any_case_and_spacing() {
    expect(
        "",
        &[
            (
                "ACME CORP.,\r\nLOT 485,JLN ULU.TEL 03-4105",
                "Acme Corp|acme corp, Lot 485, Jln Ulu|AcmeCorp|\"034105\"",
                "Acm|cme Corp|Acme Ulu|Lot 48",
            ),
            ("John's café on the Straße", "John|CAFE\u{301}|strasse", "cafe|Jo"),
            ("ΟΔΟΣ ｆｕｌｌ soft\u{ad}ware", "οδος|full|software", "soft"),
            ("请把发票寄到北京市朝阳区", "北京市|朝阳区", "上海"),
            ("ส่งไปกรุงเทพ 서울에서", "กรุงเทพ|서울", "กร"),
            ("pay €2,450.00", r#"€|"2,450.00"|"2450"|€2,450.00"#, r#"$|"450"|"450.00""#),
        ],
    );
}

#[test]
fn an_address_must_be_one_that_the_source_writes() {
    expect(
        "",
        &[
            ("to='ann@x.org'", "ann@x.org", ""),
            (
                "Write to <John.Smith@Example.com>.",
                "john.smith@example.com|John Smith",
                "smith@example.com|johnsmith@example.com",
            ),
            (
                "See https://example.com/a_(b), or www.Shop.org.",
                "https://example.com/a_(b)|https://www.shop.org/|www.shop.org",
                "https://example.com/b",
            ),
            (
                "id={3F2B8C1E-7D4A-4E9B-A6C5-0B1D2E3F4A5B}",
                "3f2b8c1e-7d4a-4e9b-a6c5-0b1d2e3f4a5b",
                "3f2b8c1e-7d4a-4e9b-a6c5-0b1d2e3f4a5c|3",
            ),
        ],
    );
}

#[test]
fn a_value_is_flagged_if_the_source_only_rules_it_out() {
    for (text, value) in [
        ("don't book Friday", r#""Friday""#),
        ("Don’t book Friday", r#""2026-03-06""#),
        ("Do not book Monday, Tuesday or Friday.", r#""Friday""#),
        ("Friday doesn't work", r#""friday""#),
        ("4 seats, not 1,500", "1500"),
        ("Please don't write to\nann@example.com", r#""ann@example.com""#),
        ("tea without milk", r#""milk""#),
    ] {
        assert_eq!(flag(text, "date: 2026-03-04", value), Some(Reason::Negated), "{text}");
    }
    expect(
        "",
        &[
            ("Don't book Friday, book Saturday", "Saturday", ""),
            ("Not Friday lunch. Friday dinner.", "Friday", ""),
            ("Don't forget Friday. I have not received order 12.", "Friday|12", ""),
            (
                "INVOICE NO 40021\nNO 5 JALAN ULU\nNOT RETURNABLE\nACME",
                "40021|Jalan Ulu|Acme|not returnable",
                "",
            ),
            ("Net without tax 80, excluding delivery $75.00", "80|75", ""),
            ("no later than 5 pm", "17:00", ""),
        ],
    );
}
