//! A string matches only where it has the same value.

use crate::{expect_strings, flag};

#[test]
fn marks_between_digits_are_significant() {
    expect_strings(&[
        ("Give 2.5 ml twice", "2.5 ml|2.5ml|2,5 ML", "25 ml|5 ml|2-5 ml|2 5 ml|.5 ml"),
        ("Give 25 ml", "25ml", "2.5 ml|2/5 ml|.25 ml|-25 ml"),
        ("Give .5 ml", ".5 ml", "5 ml"),
        ("2-3 drops", "2-3 drops|2 – 3 drops", "23 drops|2/3 drops|2.3 drops|3 drops"),
        ("add 3/4 cup", "3/4 cup", "34 cup|4 cup|3-4 cup"),
        ("ratio 1:20", "1:20", "120|1.20"),
        ("rent 1,200 EUR", "1200 EUR|1,200 eur", "1.200 EUR|200 EUR|12,00 EUR"),
        ("open 1990-1995, 100-200 seats", "1990-1995", "19901995|100200"),
        ("he is 5'11\" tall", "5'11\"|5′11″", "511|5.11"),
    ]);
}

#[test]
fn symbols_are_significant() {
    expect_strings(&[
        ("costs £40", "£40|£ 40|40|£", "$40|€40|-£40|40%|$"),
        ("up 40%", "40%|40 %|40", "£40|40‰"),
        ("count <10", "<10|< 10", ">10|≤10|<=10|10"),
        ("a != b", "a != b|a!=b", "a = b|a == b"),
        ("area 12 m²", "12 m²", "12 m³|12 m"),
        ("<td>12</td>", "12", ""),
    ]);
}

#[test]
fn part_of_a_token_is_no_evidence() {
    expect_strings(&[
        ("group B+, thanks", "B+|b+", "B|B-"),
        ("group AB- donor", "AB-|AB− donor", "AB|AB+|AB donor"),
        ("group B donor", "B", "B+|B-"),
        ("the B-side, A - C", "B side", "B-|A-"),
        ("F# and C++17", "F#|C++|c++17", "F|C|C+|C#"),
        ("non-smoker", "non smoker|nonsmoker", "smoker"),
        ("COVID-19", "covid 19|COVID19|19", "-19"),
        ("owes -$30.00", "-$30.00|-30.00|-30|$", "30.00|$30.00"),
        ("owes (30.00)", "(30.00)|-30.00", "30.00"),
        ("owes 30.00", "30.00|30", "(30.00)|30.00-"),
    ]);
}

#[test]
fn codes_versions_and_paths_match_exactly() {
    expect_strings(&[
        ("zip 04101", "04101", "4101|004101"),
        ("zip 4101", "4101", "04101"),
        ("Python 3.10", "3.10", "3.1|310|31.0"),
        ("v2.11.3", "2.11.3|v2.11.3", "2.11|21.1.3|11|2113"),
        ("ping 192.168.10.15", "192.168.10.15", "192.168.101.5|192.168.10|1921681015|168"),
        ("ping fe80::1:2", "FE80::1:2", "fe80::12|fe80:1::2"),
        (
            "open /var/my-app/log.txt",
            "/var/my-app/log.txt|log.txt|LOG.TXT",
            "/var/myapp/log.txt|/var/my_app/log.txt|/var/my-app/log/txt|log txt",
        ),
        ("open ../up/x", "../up/x", "./up/x|/up/x"),
        ("open var/log", "var/log", "/var/log|var.log|varlog"),
        ("set max_size in .env", "max_size|.env", "max-size|maxsize|max.size"),
        ("5 mg/kg", "5 mg / kg", "5 mg kg"),
    ]);
}

#[test]
fn neutral_punctuation_is_ignored() {
    expect_strings(&[
        ("Smith & Sons, Ltd.", "Smith and Sons Ltd|smith & sons (ltd)", "Smith Sons"),
        ("the “Blue Note®” bar", "the \"Blue Note\" bar|the 'Blue Note' bar|The Blue Note Bar", ""),
        ("made in the U.S.A.", "USA|U.S.A", ""),
        ("**Jean-Luc** — chef", "Jean Luc, chef|Jean–Luc", ""),
        ("Order #77, Unit 5,\n20100 Milan", "77|Order 77|Unit 5 20100 Milan", ""),
        ("price $7.50", "7.5|7.50", "750"),
    ]);
}

#[test]
fn grouped_number_matches_its_compact_form() {
    expect_strings(&[
        (
            "ring +1 (212) 555-0100",
            "+12125550100|212.555.0100|2125550100|212 555 0100",
            "2125550101",
        ),
        ("ring 2125550100", "(212) 555-0100|212-555-0100", "212555.0100"),
        ("Tel. 030/123456 or 01.23.45.67.89", "030123456|0123456789", ""),
        ("card 4111-1111-1111-1111", "4111111111111111|4111 1111 1111 1111|1111", ""),
        ("FR14 2004 1010 0505 0001 3M02 606", "FR1420041010050500013M02606", ""),
        ("sort code 20-45-77", "204577", ""),
        ("12.50 13.50 14.50", "", "125013501450"),
    ]);
}

#[test]
fn addresses_are_found_beside_non_ascii_text() {
    expect_strings(&[
        ("«bo@shop.fr» ‘cy@shop.fr’", "bo@shop.fr|cy@shop.fr", ""),
        (
            "to jo.lee+bills@shop.com.au,",
            "jo.lee+bills@shop.com.au|Jo Lee",
            "jo.lee+bills@shop.com|bills@shop.com.au",
        ),
        ("連絡はken@shop.jpまで。", "ken@shop.jp", ""),
        (
            "见https://shop.cn/a，或https://shop.cn/b谢谢",
            "https://shop.cn/a|https://shop.cn/b",
            "http://shop.cn/a",
        ),
        ("“https://shop.jp/wiki/東京”", "https://shop.jp/wiki/東京", "https://shop.jp/wiki"),
    ]);
    assert_eq!(flag("see www.shop.org", "", r#""http://www.shop.org""#), None);
}
