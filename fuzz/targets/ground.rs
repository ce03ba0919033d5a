//! Facts or a calibration, and a source. Every span lies in the source.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use needle::ground::{Evidence, check};
use needle::{Calibration, Compiler, Facts, Grammar, Json};
use needle_fuzz::parts;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let formats = ["date", "time", "date-time", "email", "uri", "uuid"];
    let formats = formats.map(|it| format!(r#""{it}": {{"type": "string", "format": "{it}"}}"#));
    let schema = format!(r#"{{"items": {{"properties": {{{}}}}}}}"#, formats.join(","));
    Compiler::new().compile(&schema).unwrap()
});

fuzz_target!(|input: &[u8]| {
    let Some((settings, source)) = parts(input) else { return };
    if let Ok(calibration) = settings.parse::<Calibration>() {
        assert_eq!(calibration.to_string().parse(), Ok(calibration));
    }
    let facts: Facts = settings.parse().unwrap_or_default();
    let evidence = Evidence::new(source, &facts);
    let mut items = Vec::from_iter(evidence.words().map(|word| Json::from(&source[word])));
    for mention in evidence.mentions() {
        assert!(!source[mention.span.clone()].is_empty());
        for spelling in mention.spellings() {
            let keys = ["date", "time", "date-time", "email", "uri", "uuid", "year"];
            let value = needle::NeedleTool::from_json(&spelling).unwrap_or(Json::String(spelling));
            items.push(Json::Object(keys.map(|key| (key.into(), value.clone())).into()));
        }
    }
    assert!(evidence.negated().iter().all(|span| source.get(span.clone()).is_some()));
    let grounding = check(&GRAMMAR, &Json::Array(items).to_string(), [&evidence]).unwrap();
    assert!(grounding.spans.iter().all(|it| source.get(it.span.clone()).is_some()));
});
