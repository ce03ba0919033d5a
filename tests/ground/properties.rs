//! Seeded tests against slow oracles.

use fastrand::Rng;
use needle::ground::{self, Evidence, MentionKind};
use needle::{Facts, Json, NeedleTool};

use crate::flag;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

#[test]
fn one_pass_finds_just_the_strings_that_trying_every_run_of_words_does() {
    let mut rng = Rng::with_seed(1);
    let phrase = |rng: &mut Rng, most: usize| -> Vec<_> {
        (0..rng.usize(1..most))
            .map(|_| pick(rng, &["a", "b", "ab", "Ba", "aab", "é", "aÉ"]))
            .collect()
    };
    for _ in 0..300 {
        let words = phrase(&mut rng, 14);
        let text: String = words
            .iter()
            .flat_map(|word| [word, pick(&mut rng, &[" ", ", ", "\r\n", "-"])])
            .collect();
        // A final hyphen would be the sign of a grade, as in `AB-`.
        let text = text.trim_end_matches('-').to_owned();
        let values = Vec::from_iter((0..12).map(|_| phrase(&mut rng, 4).join(" ")));
        let json = Json::Array(values.iter().map(|it| it.as_str().into()).collect()).to_string();
        let grounding =
            ground::check(&Json::grammar(), &json, [&Evidence::new(&text, &Facts::new())]).unwrap();
        let plain = |text: &str| text.to_lowercase().replace(|it: char| !it.is_alphabetic(), "");
        for (index, value) in values.iter().enumerate() {
            let mut runs = (1..=words.len()).flat_map(|length| words.windows(length));
            let expected =
                runs.any(|run| plain(&run.concat()) == plain(value)).then(|| plain(value));
            let found = grounding.spans.iter().find(|it| it.path == format!("[{index}]"));
            assert_eq!(
                found.map(|it| plain(&text[it.span.clone()])),
                expected,
                "{value:?} in {text:?}"
            );
        }
    }
}

#[test]
fn an_amount_is_found_in_every_style_and_its_neighbours_are_not() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2_000 {
        let digits = rng.u32(1..10);
        let (whole, cents) = (rng.u64(1..10_u64.pow(digits)), rng.u8(1..100));
        let styles =
            [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u{a0}", "."), ("'", ".")];
        let (group, point) = styles[rng.usize(..styles.len())];
        let plain = whole.to_string();
        let groups = plain.as_bytes().rchunks(3).rev().map(|it| str::from_utf8(it).unwrap());
        let (before, after) = (
            pick(&mut rng, &["", "$", "RM", "EUR ", "Total:"]),
            pick(&mut rng, &["", ".", " €", ", thanks"]),
        );
        let text =
            format!("{before}{}{point}{cents:02}{after}", Vec::from_iter(groups).join(group));
        assert_eq!(flag(&text, "", &format!("{whole}.{cents:02}")), None, "{text}");
        for wrong in [
            format!("{whole}"),
            format!("{whole}{cents:02}"),
            format!("-{whole}.{cents:02}"),
            format!("{}.{cents:02}", whole / 10),
        ] {
            assert!(flag(&text, "", &wrong).is_some(), "{wrong} in {text}");
        }
    }
}

#[test]
fn a_date_is_found_in_every_style_and_is_the_only_one() {
    const MONTHS: &str =
        "January February March April May June July August September October November December";
    let mut rng = Rng::with_seed(3);
    for _ in 0..2_000 {
        let (year, month, day) = (rng.u16(1990..2039), rng.usize(1..=12), rng.u8(1..=28));
        let (name, short) = (MONTHS.split(' ').nth(month - 1).unwrap(), year % 100);
        let (written, locale) = match rng.u8(..8) {
            0 => (format!("{day}/{month}/{year}"), "en-GB"),
            1 => (format!("{month:02}/{day:02}/{short:02}"), "en-US"),
            2 => (format!("{day:02}.{month:02}.{short:02}"), "de"),
            3 => (format!("{year}-{month:02}-{day:02}"), "en-US"),
            4 => (format!("{day} {name} {year}"), "en-US"),
            5 => (format!("{name} {day}, {year}"), "en-GB"),
            6 => (format!("{day:02}-{}-{short:02}", name[..3].to_uppercase()), "en"),
            _ => (format!("{} {day}th {year}", &name[..3]), "en"),
        };
        let before = pick(&mut rng, &["", "Date:", "Qty 3\n", "(", "10:30 ", "12.50\r\n"]);
        let text = format!(
            "{before}{written}{}",
            pick(&mut rng, &["", ".", " 09:15", "\n12", ", 4 guests", " 7 pm"])
        );
        let evidence = Evidence::new(&text, &Facts::new().locale(locale).unwrap());
        let dates = evidence.mentions().iter().filter(|it| it.kind == MentionKind::Date);
        let dates = Vec::from_iter(dates.map(|it| (it.text.clone(), &text[it.span.clone()])));
        assert_eq!(dates, [(format!("{year}-{month:02}-{day:02}"), &*written)], "{text:?}");
    }
}

#[test]
fn any_text_gives_spans_inside_it_and_mentions_that_the_check_accepts() {
    const PIECES: &str = "0|1|7|12|31|59|2026|9999|000|1809|99999999999999999999999999999999999999999|/|-|.|,|:|'| | | |\n|\r\n|\u{a0}|\u{feff}|\u{301}|\
        March|may|pm|e|k|%|$|(|)|+|UTC|Z|T|at|to|the|th|not|don't|next|Friday|in|years|ago|tomorrow|noon|half past|ten|million|point|\
        dozen|½|٣|年|月|日|ß|İ|@|a.com|https://|😀|end of|month|is out|\
        h|hours|P|万|三|十|点|下午|EST|time|<|“|born";
    let (mut rng, pieces) = (Rng::with_seed(4), Vec::from_iter(PIECES.split('|')));
    for _ in 0..10_000 {
        let text: String = (0..rng.usize(..16)).map(|_| pick(&mut rng, &pieces)).collect();
        let facts = pick(
            &mut rng,
            &[
                "",
                "date: 2026-03-04",
                "date: 9999-12-31",
                "date: 0000-01-01; locale: fr",
                "timezone: America/Toronto",
            ],
        );
        let evidence = Evidence::new(&text, &facts.parse().unwrap());
        let words = Vec::from_iter(evidence.words());
        assert!(words.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        let spans =
            evidence.mentions().iter().map(|it| &it.span).chain(&words).chain(evidence.negated());
        assert!(
            spans.into_iter().all(|span| text.get(span.clone()).is_some_and(|it| !it.is_empty())),
            "{text:?}"
        );
        for mention in evidence.mentions() {
            let spellings = mention.spellings().into_iter().map(|spelling| match mention.kind {
                MentionKind::Number => spelling,
                MentionKind::Year | MentionKind::MonthDay => "null".into(),
                _ => Json::String(spelling).to_string(),
            });
            let value = format!("[{}]", Vec::from_iter(spellings).join(","));
            let grounding = ground::check(&Json::grammar(), &value, [&evidence]).unwrap();
            let is_found =
                |reason| matches!(reason, ground::Reason::Negated | ground::Reason::Ambiguous);
            assert!(
                grounding.ungrounded.iter().all(|it| is_found(it.reason)),
                "{value} in {text:?} with {facts:?}"
            );
        }
    }
}
