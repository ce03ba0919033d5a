use needle::ground::{Evidence, MentionKind, Reason, Standing};

use crate::{expect, flag};

#[test]
fn a_date_with_a_month_name_is_read_in_many_forms_and_languages() {
    for text in [
        "9 March 2041",
        "March 9th, 2041",
        "09-MAR-2041",
        "09MAR41",
        "9 Mar. '41",
        "Mar. 9 2041",
        "2041-Mar-09",
        "the ninth of March, 2041",
        "Saturday, the 9th day of March 2041",
        "9. März 2041",
        "9 Marz 2041",
        "le 9 mars 2041",
        "9 de marzo de 2041",
        "9 marzo 2041",
        "9 de março de 2041",
        "9 maart 2041",
        "9 marca 2041",
        "2041年3月9日",
        "9 March\r\n2041",
        "9\nMarch 2041",
        "Table 12, March 9, 2041",
        "9 MAR 41 10:30",
        "2041/3/9",
        "2041-03-09T10:00:00Z",
        "ref 20410309",
    ] {
        expect("", &[(text, "2041-03-09", "2041-09-03|2041-03-12|2014-03-09")]);
    }
    expect("locale: ru", &[("9 марта 2041", "2041-03-09", "")]);
}

#[test]
fn digits_are_a_date_when_glued_to_a_time_or_broken_by_a_line() {
    for text in [
        "25/12/18",
        "12/25/2018",
        "25.12.2018",
        "25. 12. 2018",
        "25/12/201809:13:31",
        "25/12/1809:13",
        "25/12/\r\n2018",
        "DATE:25-12-2018 9:13",
        "[25/Dec/2018:09:13:31 +0000]",
        "25122018",
        "CS01/25/12/2018",
        "25-12-2018-27-12-2018",
    ] {
        expect("", &[(text, "2018-12-25", "2025-12-18|1918-12-25")]);
    }
    expect(
        "",
        &[
            ("25/12/201809:13:31", "09:13:31|2018-12-25T09:13:31", ""),
            ("host 10.11.12.13, 31/02/2018", "", "2012-11-10|2013-12-11|2018-02-28"),
        ],
    );
}

#[test]
fn the_order_of_day_and_month_is_settled_or_reported() {
    expect(
        "locale: en-MY",
        &[("03/04/2026", "2026-04-03", "2026-03-04"), ("12/25/2018", "2018-12-25", "")],
    );
    expect("locale: en_US.UTF-8", &[("03/04/2026", "2026-03-04", "2026-04-03")]);
    expect("locale: ja", &[("26/03/04", "2026-03-04", "2004-03-26")]);
    expect(
        "",
        &[
            ("03/04/2026 to 25/04/2026", "2026-04-03", "2026-03-04"),
            ("03/04/2026 to 04/25/2026", "2026-03-04", "2026-04-03"),
            ("03/04/2026, that is 3 April 2026", "2026-04-03", "2026-03-04"),
            ("04/04/2026", "2026-04-04", ""),
        ],
    );
    for facts in ["", "locale: en", "locale: en-CA"] {
        for date in [r#""2026-04-03""#, r#""2026-03-04""#] {
            assert_eq!(flag("03/04/2026", facts, date), Some(Reason::Ambiguous));
        }
    }
}

#[test]
fn a_range_gives_both_its_ends() {
    expect(
        "",
        &[
            ("3-5 March 2027", "2027-03-03|2027-03-05", "2027-03-04"),
            ("March 3–5, 2027", "2027-03-03|2027-03-05", "2027-05-03"),
            ("from the 3rd to the 5th of March 2027", "2027-03-03|2027-03-05", ""),
            ("vom 3. bis 5. März 2027", "2027-03-03|2027-03-05", ""),
            ("28 December - 3 January 2027", "2026-12-28|2027-01-03", ""),
            ("3, 4 and 5 March 2027", "2027-03-03|2027-03-04|2027-03-05", ""),
            ("Table 12, 15 March 2027", "2027-03-15|12", "2027-03-12"),
            ("13.-15.3.2027", "2027-03-13|2027-03-15", ""),
            ("7-9 pm, or 11 to 1 pm", "19:00|21:00|11:00|13:00", "07:00|23:00"),
            ("09:00-11:00", "09:00:00Z|11:00:00Z", ""),
        ],
    );
}

#[test]
fn a_year_must_be_stated_or_licensed() {
    let year = |text, facts, date: &str| flag(text, facts, &format!("{date:?}"));
    assert_eq!(year("on 9 March", "", "2026-03-09"), Some(Reason::UnlicensedYear));
    assert_eq!(year("7/8/31", "locale: en-GB", "2007-08-31"), Some(Reason::UnlicensedYear));
    assert_eq!(year("7/8/31", "locale: en-GB", "2031-08-08"), Some(Reason::Absent));
    assert_eq!(year("9 March, for $2019", "", "2019-03-09"), Some(Reason::UnlicensedYear));
    expect(
        "",
        &[
            ("The 2027 season opens on 9 March.", "2027-03-09", "2026-03-09"),
            ("born 25/12/55", "1955-12-25", "2055-12-25"),
            ("25/12/85", "1985-12-25", "2085-12-25"),
        ],
    );
    expect(
        "date: 2026-03-01",
        &[
            ("on 9 March", "2026-03-09", "2025-03-09|2027-03-09"),
            ("9 March 2041", "2041-03-09", "2026-03-09"),
            ("5 March 12 guests", "2026-03-05|12", ""),
        ],
    );
    expect("date: 2026-12-20", &[("on 5 January", "2027-01-05|2026-01-05", "2025-01-05")]);
}

#[test]
fn a_plain_string_may_write_a_date_in_its_own_way() {
    expect("", &[("May 12, 2022 at 7 pm", "05-12-2022|12 May 2022|7:00 PM", "13 May 2022|7 am")]);
    assert_eq!(flag("May 12, 2022", "", r#""05/12/2019""#), Some(Reason::UnlicensedYear));
}

#[test]
fn a_year_may_be_shortened_or_in_words() {
    for text in ["a '98 model", "in nineteen ninety-eight"] {
        expect("", &[(text, r#"{"year": 1998}|1998"#, r#"{"year": 2098}"#)]);
    }
}

#[test]
fn relative_days_need_the_date_fact() {
    // A Wednesday.
    expect(
        "date: 2026-03-04",
        &[
            ("tomorrow", "2026-03-05", "2026-03-04"),
            ("the day after tomorrow", "2026-03-06", "2026-03-05"),
            ("Friday", "2026-03-06|2026-02-27", "2026-03-13"),
            ("next Friday", "2026-03-06|2026-03-13", "2026-02-27"),
            ("last Monday", "2026-03-02|2026-02-23", "2026-03-09"),
            ("Monday next week", "2026-03-09", "2026-03-02"),
            ("Friday, 20 March", "2026-03-20", "2026-03-06"),
            ("in two weeks, or 3 days ago", "2026-03-18|2026-03-01|2|3", ""),
            ("a week from tomorrow", "2026-03-12", ""),
            ("by the end of the month", "2026-03-31", ""),
            ("on the 2nd", "2026-04-02|2", ""),
            ("übermorgen oder Montag", "2026-03-06|2026-03-09", ""),
            ("tomorrow at 7 pm", "2026-03-05T19:00:00Z", "2026-03-04T19:00:00Z"),
            ("at 7 pm", "2026-03-04T19:00:00", ""),
        ],
    );
    assert_eq!(flag("tomorrow", "", r#""2026-03-05""#), Some(Reason::UnlicensedYear));
}

#[test]
fn a_time_is_read_on_either_clock_and_keeps_its_zone() {
    expect(
        "",
        &[
            ("7 pm", "19:00|19:00:00|19:00:00Z|19:00:00+08:00", "07:00:00"),
            ("7:30P.M., 12 am, 10.15am", "19:30|00:00|10:15", "07:30|12:00"),
            ("noon or midnight", "12:00|00:00", ""),
            ("half past seven in the evening, quarter to 9 am", "19:30|08:45", "07:30"),
            ("ten past seven pm", "19:10", "19:00"),
            ("seven thirty pm", "19:30", ""),
            ("19h30, 20.15 Uhr", "19:30|20:15", ""),
            ("at 7", "07:00|19:00|7", ""),
            ("09:30 for $10.15", "09:30", "21:30|10:15:00"),
            ("7 pm EST", "19:00:00-05:00|00:00:00Z|19:00:00", "19:00:00Z"),
            ("14:00 (UTC+5:30)", "14:00:00+05:30|08:30:00Z", "14:00:00Z"),
            (
                "2026-03-01T23:30:00.50-02:00",
                "2026-03-02T01:30:00.5Z|2026-03-01",
                "2026-03-01T23:30:00.5Z",
            ),
            ("9 March 2041 at 7 pm", "2041-03-09T19:00:00Z", "2041-03-09T07:00:00Z"),
            ("7 pm on 9 March 2041", "2041-03-09T19:00:00Z", "2041-03-09T00:00:00Z"),
            ("9 March 2041", "2041-03-09T00:00:00Z", ""),
        ],
    );
}

#[test]
fn a_mention_has_its_span_its_standing_and_its_spellings() {
    let evidence = Evidence::new("Café: 1.5 at 7 pm, 03/04/2026", &needle::Facts::new());
    let of = |kind| evidence.mentions().iter().filter(move |it| it.kind == kind);
    let time = of(MentionKind::Time).next().unwrap();
    assert_eq!(&evidence.text()[time.span.clone()], "7 pm");
    assert_eq!(time.spellings(), ["19:00:00", "19:00", "19:00:00Z", "19:00Z"]);
    assert_eq!(of(MentionKind::Number).next().unwrap().spellings(), ["1.5", "1.50"]);
    assert_eq!(
        Vec::from_iter(of(MentionKind::Date).map(|it| it.standing)),
        [Standing::Ambiguous; 2]
    );
}

#[test]
fn range_across_a_new_year_has_two_years() {
    expect(
        "",
        &[
            ("Dec 30 - Jan 4, 2031", "2030-12-30|2031-01-04", "2031-12-30|2030-01-04"),
            ("30 Dec - 14 Jan 2031", "2030-12-30|2031-01-14", "2031-12-30|2014-12-30"),
            ("Dec 30, 2030 to Jan 4", "2030-12-30|2031-01-04", "2030-01-04"),
            ("Dec 30 at 9pm - Jan 4, 2031", "2030-12-30", "2031-12-30"),
            ("5 April and 3 March 2031", "2031-04-05", "2030-04-05"),
        ],
    );
    expect("date: 2030-07-01", &[("Dec 30 - Jan 4", "2030-12-30|2031-01-04", "2030-01-04")]);
}

#[test]
fn two_digit_year_has_one_century() {
    expect(
        "date: 2026-03-04; locale: en-US",
        &[
            ("07/20/69", "1969-07-20", "2069-07-20"),
            ("Date of birth: 07/20/38", "1938-07-20", "2038-07-20"),
            ("born 07/20/19", "2019-07-20", "1919-07-20"),
            ("matures 07/20/56", "2056-07-20", "1956-07-20"),
        ],
    );
}

#[test]
fn weekday_abbreviation_needs_context() {
    // A Wednesday.
    expect(
        "date: 2026-03-04",
        &[
            ("we sat at 3 tables in the sun", "", "2026-03-07|2026-03-08"),
            ("SAT scores at Sun Life", "", "2026-03-07|2026-03-08"),
            ("see you on sat, or Sun 3pm, or fri", "2026-03-07|2026-03-08|2026-03-06", ""),
        ],
    );
}

#[test]
fn qualified_weekday_is_not_the_coming_one() {
    expect(
        "date: 2026-03-04",
        &[
            ("the first Monday of May", "2026-05-04", "2026-03-09"),
            ("the last Friday of the month", "2026-03-27", "2026-02-27"),
            ("the Friday after next", "2026-03-13", "2026-03-06"),
            ("a week from Friday", "2026-03-13", "2026-03-06"),
        ],
    );
}

#[test]
fn cjk_military_and_log_times_are_read() {
    expect(
        "date: 2026-03-04",
        &[
            ("明天下午四点半", "16:30|2026-03-05T16:30:00", "04:30|16:00"),
            ("午前9時15分、晚上8点", "09:15|20:00", "21:15|09:00|08:00"),
            ("3時間", "PT3H", "03:00"),
            ("二〇三〇年三月五日", "2030-03-05", ""),
            ("at 0615 hrs", "06:15", "18:15"),
            ("2 at night", "02:00", "14:00"),
            ("2030-01-02 08:09:10,456 INFO", "2030-01-02T08:09:10.456", ""),
        ],
    );
}

#[test]
fn time_belongs_to_the_date_of_its_phrase() {
    let text = "5 May 2030 at 3pm, 6 May 2030 at 4pm";
    expect("", &[(text, "2030-05-05T15:00|2030-05-06T16:00", "2030-05-06T15:00|2030-05-05T16:00")]);
}
