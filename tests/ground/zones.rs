use needle::ground::{self, Evidence, MentionKind, Reason};
use needle::{Facts, FactsError, Json, NeedleTool};

use crate::expect;

/// The preferred spelling of the first mention of `kind`.
fn find_spelling(text: &str, facts: &str, kind: MentionKind) -> String {
    let evidence = Evidence::new(text, &facts.parse().unwrap());
    let mention = evidence.mentions().iter().find(|mention| mention.kind == kind);
    mention.unwrap().spellings().swap_remove(0)
}

#[test]
fn named_zone_gives_its_offset_on_that_date() {
    for (text, expected) in [
        ("9 Jan 2030 at 3 p.m. EST", "2030-01-09T15:00:00-05:00"),
        ("9 Jan 2030 at 3pm Eastern time", "2030-01-09T15:00:00-05:00"),
        ("9 July 2030 at 3pm Eastern time", "2030-07-09T15:00:00-04:00"),
        ("9 July 2030 at 3pm Pacific Standard Time", "2030-07-09T15:00:00-08:00"),
        ("9 July 2030, 3-4pm PT", "2030-07-09T15:00:00-07:00"),
        ("3pm on 9 July 2030 (JST)", "2030-07-09T15:00:00+09:00"),
        ("9 July 2030 15:00 UTC+2", "2030-07-09T15:00:00+02:00"),
        ("9 July 2030 15:00 America/Sao_Paulo", "2030-07-09T15:00:00-03:00"),
        ("9 July 2030 15:00 London time", "2030-07-09T15:00:00+01:00"),
        ("All times are in IST. 9 July 2030 15:00", "2030-07-09T15:00:00+05:30"),
        ("2030年7月9日北京时间下午3点", "2030-07-09T15:00:00+08:00"),
        ("9 July 2030 15:00 Springfield time", "2030-07-09T15:00:00"),
        ("9 July 2030 15:00, Central Park", "2030-07-09T15:00:00+02:00"),
    ] {
        assert_eq!(
            find_spelling(text, "timezone: Europe/Berlin", MentionKind::DateTime),
            expected,
            "{text}"
        );
    }
}

#[test]
fn timezone_fact_rejects_other_offsets() {
    expect(
        "date: 2030-07-09; timezone: Europe/Berlin",
        &[
            ("7 pm", "19:00:00+02:00|17:00:00Z|19:00", "19:00:00Z|19:00:00+01:00"),
            ("7 pm on 9 December", "2030-12-09T19:00:00+01:00|19:00:00+01:00", "19:00:00+02:00"),
        ],
    );
    assert_eq!(
        find_spelling("9 am IST", "timezone: Europe/Dublin", MentionKind::Time),
        "09:00:00+01:00"
    );
}

#[test]
fn timezone_fact_is_validated() {
    for name in ["Asia/Kolkata", "+05:30", "UTC+5:30", "+0530"] {
        assert_eq!(
            find_spelling("7 pm", &format!("timezone: {name}"), MentionKind::Time),
            "19:00:00+05:30"
        );
    }
    for name in ["Mars/Olympus", "+25:00", "Etc/Unknown", "+02:00 or so"] {
        assert_eq!(Facts::new().timezone(name), Err(FactsError::Timezone(name.into())));
    }
}

#[test]
fn offset_without_evidence_is_listed_as_assumed() {
    for (text, facts, value, is_assumed) in [
        ("7 pm", "", "19:00:00Z", true),
        ("7 pm", "", "19:00:00", false),
        ("9 July 2030", "", "2030-07-09T00:00:00Z", true),
        ("7 pm UTC", "", "19:00:00Z", false),
        ("7 pm", "timezone: UTC", "19:00:00Z", false),
        ("7 pm", "timezone: Europe/Berlin", "19:00:00+01:00", true),
        ("7 pm", "timezone: Europe/Berlin", "19:00", false),
    ] {
        let evidence = Evidence::new(text, &facts.parse().unwrap());
        let grounding =
            ground::check(&Json::grammar(), &format!("{value:?}"), [&evidence]).unwrap();
        assert_eq!(grounding.ungrounded, [], "{value} in {text}");
        let reason = grounding.assumed_offsets.first().map(|assumed| assumed.reason);
        assert_eq!(reason, is_assumed.then_some(Reason::UnknownTimezone), "{value} in {text}");
    }
}
