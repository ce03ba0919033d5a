use needle::Facts;
use needle::ground::{Evidence, MentionKind, Standing};

use crate::expect;

/// The text and the source text of each stated duration.
fn find_durations(text: &str) -> Vec<(String, &str)> {
    let evidence = Evidence::new(text, &Facts::new());
    let stated = evidence.mentions().iter().filter(|mention| {
        mention.kind == MentionKind::Duration && mention.standing == Standing::Stated
    });
    stated.map(|mention| (mention.text.clone(), &text[mention.span.clone()])).collect()
}

#[test]
fn duration_mention_spans_the_whole_phrase() {
    for (phrase, expected) in [
        ("45 minutes", "PT45M"),
        ("an hour and a half", "PT1H30M"),
        ("one and a half hours", "PT1H30M"),
        ("half an hour", "PT30M"),
        ("a quarter of an hour", "PT15M"),
        ("three quarters of an hour", "PT45M"),
        ("1h30m", "PT1H30M"),
        ("2 hours 15 min", "PT2H15M"),
        ("1 hour and 5 seconds", "PT1H0M5S"),
        ("1.5 hours", "PT1H30M"),
        ("2 1/2 days", "P2DT12H"),
        ("a week", "P1W"),
        ("2 weeks, 3 days", "P17D"),
        ("10-minute", "PT10M"),
        ("twenty-five minutes", "PT25M"),
        ("two days", "P2D"),
        ("1.5 years", "P1Y6M"),
        ("250 ms", "PT0.25S"),
        ("90 Minuten", "PT90M"),
        ("2小时30分钟", "PT2H30M"),
        ("PT20M", "PT20M"),
    ] {
        assert_eq!(find_durations(&format!("Wait for {phrase}.")), [(expected.into(), phrase)]);
    }
    assert_eq!(find_durations("a 10-minute timer"), [("PT10M".into(), "10-minute")]);
}

#[test]
fn rates_labels_and_clock_times_are_not_durations() {
    for text in [
        "twice a day",
        "$5 a month",
        "a second opinion",
        "3D",
        "$5m",
        "5 m",
        "the 1990s",
        "ten minutes past six",
        "at 0800 hours",
    ] {
        assert_eq!(find_durations(text), [], "{text}");
    }
}

#[test]
fn equal_durations_match() {
    expect(
        "",
        &[
            ("an hour and a half", "PT90M|PT1H30M|PT5400S", "PT1H|PT30M"),
            ("1h30m", "PT90M|1|30", "PT1H|01:30:00"),
            ("a week", "P7D|P1W|PT168H", "P1D"),
            ("6 months", "P6M|6", "PT6M|P180D"),
            ("10-15 minutes", "PT10M|PT15M", "PT12M"),
        ],
    );
}
