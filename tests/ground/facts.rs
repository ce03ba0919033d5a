use needle::{Facts, FactsError};

#[test]
fn facts_are_read_from_lines_or_between_semicolons() {
    let facts: Facts =
        "\u{feff}date: 2026-03-01 Sun 14:30\r\n\r\nlocale: zh-Hant-TW; site: https://x.org;"
            .parse()
            .unwrap();
    assert_eq!(
        facts.to_string(),
        "date: 2026-03-01 Sun 14:30\nlocale: zh-Hant-TW\nsite: https://x.org"
    );
    assert_eq!(facts.to_string().parse(), Ok(facts));
    assert!("".parse::<Facts>().unwrap().is_empty());
}

#[test]
fn a_fact_that_cannot_be_used_is_refused() {
    for (text, error) in [
        ("today", FactsError::NotAPair("today".into())),
        (
            "date: 2026-03-01, locale: de",
            FactsError::NotAPair("date: 2026-03-01, locale: de".into()),
        ),
        ("date: 2026-02-30", FactsError::Date("2026-02-30".into())),
        ("date: 01/03/2026", FactsError::Date("01/03/2026".into())),
        ("date: 2026-03-011", FactsError::Date("2026-03-011".into())),
        ("locale: English", FactsError::Locale("English".into())),
        ("locale: en GB", FactsError::Locale("en GB".into())),
        ("a: 1; A: 2", FactsError::Repeated("A".into())),
    ] {
        assert_eq!(text.parse::<Facts>(), Err(error));
    }
}

#[test]
fn more_than_a_thousand_facts_are_refused() {
    let parse = |count| String::from_iter((0..count).map(|key| format!("{key}: a;"))).parse();
    assert_eq!(parse(1_000).map(|facts: Facts| facts.iter().count()), Ok(1_000));
    assert_eq!(parse(100_000), Err(FactsError::TooMany));
}
