//! Each style of calls, against its family's template and against the oracle.

use fastrand::Rng;
use needle::{Call, CallFormat, CallStyle, Compiler, NeedleTool, Piece, Policy, Reasoning, Reply};
use needle::{Spacing, ToolChoice};

use super::oracle::{self, Expr, Text, all, any, class, lit, maybe, repeat, separator};
use super::{SPECIALS, crossing_vocab, vocab, walk};
use crate::support::{SPACINGS, pick, rounds, takes};

const MARKERS: [&str; 6] =
    ["<think>", "</think>", "<tool_call>", "</tool_call>", "<|python_tag|>", "[TOOL_CALLS]"];

/// Each tool's name and schema. One name starts another, and some need escapes or spell a marker.
const TOOLS: [(&str, usize); 6] =
    [("get", 0), ("get_all", 1), ("go", 2), ("a\"b\\\n", 0), ("</tool_call>é", 1), ("n", 7)];

fn special(text: &str) -> Option<u32> {
    SPECIALS.zip(MARKERS).find(|it| it.1 == text).map(|it| it.0)
}

#[derive(Clone, Debug)]
struct Turn {
    style: CallStyle,
    spacing: Spacing,
    reasoning: Reasoning,
    has_specials: bool,
    tools: Vec<usize>,
    min_calls: u32,
    max_calls: u32,
    may_answer: bool,
}

impl Turn {
    fn marker(&self, text: &'static str) -> (&'static str, Option<u32>) {
        (text, special(text).filter(|_| self.has_specials))
    }

    fn call(&self) -> Expr {
        let (comma, colon) = (|| separator(",", self.spacing), || separator(":", self.spacing));
        let key = if self.style == CallStyle::Llama3 { "\"parameters\"" } else { "\"arguments\"" };
        let schemas = oracle::schemas(self.spacing);
        let named = self.tools.iter().map(|&tool| {
            let name = serde_json::to_string(TOOLS[tool].0).unwrap();
            all([lit(&name), comma(), lit(key), colon(), schemas[TOOLS[tool].1].1.clone()])
        });
        let id = repeat(class(b"09AZaz"), lit(""), 9, 9);
        let id = all([comma(), lit("\"id\""), colon(), lit("\""), id, lit("\"")]);
        let id = if self.style == CallStyle::Mistral { maybe(id) } else { lit("") };
        all([lit("{\"name\""), colon(), any(named), id, lit("}")])
    }

    fn expr(&self) -> Expr {
        use CallStyle::*;
        let mark = |text| oracle::marker(self.marker(text));
        let items = repeat(self.call(), separator(",", self.spacing), 1, self.max_calls);
        let list = |inside| {
            all([lit("["), if self.min_calls == 0 { maybe(inside) } else { inside }, lit("]")])
        };
        let line = || maybe(lit("\n"));
        let (opener, rest) = match self.style {
            Json => ("", list(items)),
            Needle2 => ("<tool_call>", all([list(items), mark("</tool_call>")])),
            SmolLm2 => {
                ("<tool_call>", all([list(all([line(), items, line()])), mark("</tool_call>")]))
            }
            Mistral => ("[TOOL_CALLS]", all([maybe(lit(" ")), lit("["), items, lit("]")])),
            Llama3 => ("<|python_tag|>", repeat(self.call(), lit(""), 1, self.max_calls.min(1))),
            _ => {
                let call = all([lit("\n"), self.call(), lit("\n"), mark("</tool_call>")]);
                (
                    "<tool_call>",
                    repeat(call, all([lit("\n"), mark("<tool_call>")]), 1, self.max_calls),
                )
            }
        };
        let opening = if self.style == Llama3 { maybe(mark(opener)) } else { mark(opener) };
        let mut bodies = vec![all([opening, rest.clone()])];
        if self.min_calls == 0 && matches!(self.style, Hermes | Llama3 | Mistral) {
            bodies.push(lit(""));
        }
        if self.min_calls == 0 && self.may_answer && !matches!(self.style, Json | Needle2) {
            let banned = vec!["<think>"];
            let not_first = (self.style == Llama3).then_some(b'{');
            let text = Text { banned: banned.clone(), not_first, ..Text::default() };
            bodies.push(Text { banned: [banned, vec![opener]].concat(), ..text.clone() }.into());
            let before = Text { until: Some(self.marker(opener)), ..text };
            bodies.extend((self.style != Llama3).then(|| all([before.into(), rest])));
        }
        let thought =
            Text { until: Some(self.marker("</think>")), is_reasoning: true, ..Text::default() };
        let thought = all([thought.into(), line(), line()]);
        let reasoning = match self.reasoning {
            Reasoning::Off => lit(""),
            Reasoning::Optional => maybe(all([mark("<think>"), thought])),
            Reasoning::Required => all([mark("<think>"), thought]),
            Reasoning::Opened => thought,
        };
        all([reasoning, any(bodies)])
    }

    /// Changes to a random choice of tools.
    fn choose(&mut self, rng: &mut Rng) -> ToolChoice {
        (self.min_calls, self.may_answer) = (rng.u32(..2), rng.bool());
        self.max_calls = pick(rng, &[0, 1, 2, u32::MAX, u32::MAX]).max(self.min_calls);
        self.tools = (0..TOOLS.len()).filter(|_| rng.bool()).collect();
        self.tools.extend((self.min_calls > 0).then(|| rng.usize(..TOOLS.len())));
        let choice = if self.min_calls == 0 { ToolChoice::auto() } else { ToolChoice::required() };
        let choice = choice.among(self.tools.clone()).at_most(self.max_calls as usize);
        if self.may_answer { choice } else { choice.without_answer() }
    }
}

fn assert_exact(style: CallStyle) {
    use Reasoning::*;
    let mut calls = 0;
    for seed in 0..rounds(1) * 8 {
        let rng = &mut Rng::with_seed(seed);
        let mut turn = Turn {
            style,
            spacing: pick(rng, &SPACINGS),
            reasoning: [Off, Optional, Required, Opened][seed as usize / 2 % 4],
            has_specials: seed % 2 == 0,
            tools: (0..TOOLS.len()).collect(),
            min_calls: 0,
            max_calls: u32::MAX,
            may_answer: true,
        };
        let format = (CallFormat::new(style).reasoning(turn.reasoning))
            .policy(Policy::new().spacing(turn.spacing))
            .special_tokens(|text| special(text).filter(|_| turn.has_specials));
        let schemas = oracle::schemas(turn.spacing);
        let tools = TOOLS.map(|(name, it)| (name, Compiler::new().compile(schemas[it].0).unwrap()));
        let grammar = format.grammar(tools.clone()).unwrap();
        let vocab = crossing_vocab(rng, &Turn { min_calls: 1, ..turn.clone() }.expr());
        let constraint = grammar.bind(&vocab).unwrap();
        let mut matcher = constraint.matcher();
        for _ in 0..3 {
            eprintln!("seed {seed}: {turn:?}");
            let text = format.decode(&vocab, &walk(rng, matcher, &turn.expr()));
            grammar.validate(&text).unwrap();
            let reply = format.read(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert!(
                (turn.min_calls..=turn.max_calls).contains(&(reply.calls.len() as u32)),
                "{text:?}"
            );
            for call in reply.calls {
                let tool = turn.tools.iter().find(|&&tool| TOOLS[tool].0 == call.name).unwrap();
                tools[*tool].1.validate(&text[call.range]).unwrap();
                calls += 1;
            }
            matcher = constraint.matcher_for(&turn.choose(rng)).unwrap();
        }
    }
    assert!(calls >= 5, "the walks made only {calls} calls");
}

#[test]
fn the_masks_of_a_json_array_are_exact() {
    assert_exact(CallStyle::Json);
}

#[test]
fn the_masks_of_hermes_are_exact() {
    assert_exact(CallStyle::Hermes);
}

#[test]
fn the_masks_of_smollm2_are_exact() {
    assert_exact(CallStyle::SmolLm2);
}

#[test]
fn the_masks_of_llama_3_are_exact() {
    assert_exact(CallStyle::Llama3);
}

#[test]
fn the_masks_of_mistral_are_exact() {
    assert_exact(CallStyle::Mistral);
}

#[test]
fn the_masks_of_needle_2_are_exact() {
    assert_exact(CallStyle::Needle2);
}

#[test]
fn each_style_writes_reads_and_allows_what_its_template_renders() {
    use CallStyle::*;
    let with_id = |id: &'static str, call| Call { id: Some(id.into()), ..call };
    let (dim, lock) = (|| Call::new("dim", "7"), || Call::new("lock", "true"));
    let turn = |reasoning, answer, calls| Reply { reasoning, answer, calls };
    let two = || turn(None, "", vec![dim(), lock()]);
    let list = r#"[{"name": "dim", "arguments": 7}, {"name": "lock", "arguments": true}]"#;
    let tagged = "<tool_call>\n{\"name\": \"dim\", \"arguments\": 7}\n</tool_call>\n\
                  <tool_call>\n{\"name\": \"lock\", \"arguments\": true}\n</tool_call>";
    let cases = [
        (Json, two(), list.into()),
        (Json, Reply::default(), "[]".into()),
        (Hermes, two(), tagged.into()),
        (
            Hermes,
            turn(Some("Dark."), "Sure.", two().calls),
            format!("<think>\nDark.\n</think>\n\nSure.\n{tagged}"),
        ),
        (Hermes, turn(None, "No <tool", vec![]), "No <tool".into()),
        (SmolLm2, two(), format!("<tool_call>{list}</tool_call>")),
        (SmolLm2, Reply::default(), "<tool_call>[]</tool_call>".into()),
        (Llama3, turn(None, "", vec![dim()]), r#"{"name": "dim", "parameters": 7}"#.into()),
        (Llama3, turn(None, "Use {x}.", vec![]), "Use {x}.".into()),
        (
            Mistral,
            turn(None, "", vec![with_id("a1B2c3D4e", dim())]),
            r#"[TOOL_CALLS][{"name": "dim", "arguments": 7, "id": "a1B2c3D4e"}]"#.into(),
        ),
        (
            Needle2,
            turn(Some("Dark."), "", two().calls),
            format!("<think>\nDark.\n</think>\n<tool_call>{}</tool_call>", list.replace(' ', "")),
        ),
    ];
    for (style, reply, text) in cases {
        let format = CallFormat::new(style).reasoning(Reasoning::Optional);
        assert_eq!(
            String::from_iter(format.write(&reply).unwrap().iter().map(Piece::as_str)),
            text
        );
        let mut read = format.read(&text).unwrap();
        read.calls.iter_mut().for_each(|call| call.range = 0..0);
        assert_eq!(read, reply);
        let grammar = format.grammar([("dim", u8::grammar()), ("lock", bool::grammar())]).unwrap();
        assert!(takes(&grammar.bind(&vocab([])).unwrap(), &text), "{text}");
    }
}
