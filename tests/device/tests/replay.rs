//! Tables baked on the build machine are right on this one. .ci/devices runs it on others.

use needle_device_tests::{Report, ReportState, baked, replay};
use needle_runtime::{Mask, NeedleTool, Vocab};

const SCRIPT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/script.bin"));
const DOCUMENT: &str = r#"{"sensor": "roof-07", "state": "défaut", "uptime_in_nanoseconds": 8123456789012345678, "celsius": -12.3456789, "note": "more than sixteen plain bytes, then \"escapes\", \u00e9 and 語", "tags": ["a", "é"], "channels": {"left": true, "right": false}}"#;

#[test]
fn baked_masks_are_those_of_the_build_machine() {
    assert!(replay(SCRIPT).is_some_and(|masks| masks > 10_000));
    let mut changed = SCRIPT.to_vec();
    changed[4] ^= 1;
    assert_eq!(replay(&changed), None);
}

#[test]
fn binding_here_gives_the_tables_that_were_baked() {
    let baked = baked::REPORT.vocab();
    let tokens = (0..baked.len() as u32).map(|id| baked.token(id).map(<[u8]>::to_vec));
    let vocab = Vocab::new(tokens, baked.end_ids()).unwrap();
    assert_eq!(baked::REPORT.check_vocab(&vocab), Ok(()));
    assert!(vocab.to_bytes().0 == include_bytes!(concat!(env!("OUT_DIR"), "/vocab.tables")));
    let bound = Report::grammar().bind(&vocab).unwrap();
    assert!(bound.to_bytes() == include_bytes!(concat!(env!("OUT_DIR"), "/report.masks")));
}

#[test]
fn the_reader_gives_each_value() {
    let report = Report::from_json(DOCUMENT).unwrap();
    assert_eq!((&*report.sensor, report.state), ("roof-07", ReportState::Defaut));
    assert_eq!(report.uptime_in_nanoseconds, 8_123_456_789_012_345_678);
    assert_eq!(report.celsius, -12.345_678_9);
    assert_eq!(report.note.unwrap(), "more than sixteen plain bytes, then \"escapes\", é and 語");
    assert_eq!(report.tags, ["a", "é"]);
    assert_eq!((report.channels["left"], report.channels["right"]), (true, false));
}

#[test]
fn the_reader_and_the_validator_agree_on_every_change_of_one_byte() {
    let mut refused = 0;
    for (at, byte) in (0..DOCUMENT.len()).flat_map(|at| b"\"\\\n x0,".map(|byte| (at, byte))) {
        let mut bytes = DOCUMENT.as_bytes().to_vec();
        bytes[at] = byte;
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let is_read = Report::from_json(&text).is_ok();
        assert_eq!(is_read, Report::grammar().validate(&text).is_ok(), "{text}");
        refused += usize::from(!is_read);
    }
    assert!(refused > DOCUMENT.len());
}

#[test]
fn the_vector_loops_over_logits_equal_plain_ones() {
    let (vocab, mut rng) = (baked::REPORT.vocab(), fastrand::Rng::with_seed(1));
    let mut matcher = baked::ReportMatcher::in_place(&baked::REPORT).unwrap();
    let mut mask = Mask::new(vocab);
    for byte in DOCUMENT.bytes() {
        let mut padded: Vec<f32> = (0..vocab.len() + rng.usize(..16)).map(|_| rng.f32()).collect();
        let logits = padded.rchunks_mut(vocab.len()).next().unwrap();
        let masked = |(id, &it)| if matcher.allows(id) { it } else { f32::NEG_INFINITY };
        let expected: Vec<f32> = (0..).zip(&*logits).map(masked).collect();
        let best = mask.view(&matcher).best(logits).unwrap();
        assert_eq!(Some(expected[best as usize]), expected.iter().copied().reduce(f32::max));
        matcher.mask_logits(logits);
        assert_eq!(logits, expected);
        matcher.advance_bytes(&[byte]).unwrap();
    }
}
