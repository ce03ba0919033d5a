//! What must hold of every shape.

use std::fmt::Debug;

use needle::{Constraint, NeedleTool, Policy, Vocab};
use serde::Serialize;
use serde::de::DeserializeOwned;

const END: u32 = 256;

pub fn bind<T: NeedleTool>(policy: Policy) -> Constraint {
    let bytes = (0..=255).map(|byte| Some(vec![byte]));
    let vocab = Vocab::new(bytes.chain([None]), &[END]).unwrap();
    T::grammar().bind_with(&vocab, policy).unwrap()
}

pub fn allows(constraint: &Constraint, text: &str) -> bool {
    let mut matcher = constraint.matcher();
    matcher.advance_bytes(text.as_bytes()).is_ok() && matcher.is_complete()
}

/// A random document. It leans towards few characters, so that values meet again.
fn walk(rng: &mut fastrand::Rng, constraint: &Constraint) -> String {
    const LEANINGS: [&[u8]; 8] = [b"", b"", b"\"", b"\",", b",[{", b"0aA:./", b"019fF", b"abxy\""];
    let mut matcher = constraint.matcher();
    matcher.set_budget(matcher.min_budget() + rng.usize(..150)).unwrap();
    let mut text = Vec::new();
    loop {
        let mut mask = [0; 9];
        matcher.fill_mask(&mut mask);
        let allowed = (0..=END).filter(|&token| mask[token as usize / 32] >> (token % 32) & 1 == 1);
        let leaning = LEANINGS[rng.usize(..LEANINGS.len())];
        let (liked, others): (Vec<_>, Vec<_>) =
            allowed.partition(|&token| leaning.iter().any(|&it| u32::from(it) == token));
        let token = rng.choice(liked).or_else(|| rng.choice(others)).expect("no dead end");
        let Ok(byte) = u8::try_from(token) else { return String::from_utf8(text).unwrap() };
        text.push(byte);
        matcher.advance(token).unwrap();
    }
}

/// Whether serde can read what it writes of a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Serde {
    Reads,
    OnlyWrites,
}

/// Each random document is valid under the schema and reads as it does in serde. What serde writes
/// of that value, and of each of `values`, reads back and is allowed by the matcher.
pub fn agrees<T>(serde: Serde, values: impl IntoIterator<Item = T>)
where
    T: NeedleTool + Debug + PartialEq + Serialize + DeserializeOwned,
{
    let schema = serde_json::from_str(&T::schema_json()).unwrap();
    assert!(jsonschema::draft202012::meta::is_valid(&schema), "{schema}");
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    let oracle = options.build(&schema).unwrap();
    let read = |text: &str| {
        assert!(oracle.is_valid(&serde_json::from_str(text).unwrap()), "{text} under {schema}");
        let value = T::from_json(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        if serde == Serde::Reads {
            let theirs: T = serde_json::from_str(text).unwrap_or_else(|it| panic!("{text}: {it}"));
            assert_eq!(value, theirs, "{text}");
        }
        value
    };

    let policies = [Policy::new(), Policy::new().any_order(true).extra_keys(true)];
    let constraints = policies.map(bind::<T>);
    let mut rng = fastrand::Rng::with_seed(4);
    let rounds = std::env::var("NEEDLE_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let walks = constraints.iter().cycle().take(100 * rounds).map(|it| walk(&mut rng, it));
    for value in walks.map(|text| read(&text)).chain(values) {
        let text = serde_json::to_string(&value).unwrap();
        assert_eq!(read(&text), value, "{text}");
        assert!(allows(&constraints[1], &text), "the matcher refuses {text}");
    }
}
