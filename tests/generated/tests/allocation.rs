//! Baked tables need no heap, and nor does a step. This is a program of its own because it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use needle::{Constraint, Mask, Matcher, Vocab};
use needle_generated_tests::baked;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// Feeds `document` by its longest tokens, with a mask before each.
fn decode(constraint: &Constraint, document: &str) {
    feed(&mut constraint.matcher(), document);
}

fn feed<const F: usize, const S: usize, const V: usize>(
    matcher: &mut Matcher<F, S, V>,
    document: &str,
) {
    let vocab = matcher.constraint().vocab().clone();
    let (mut mask, mut kept) = ([0; 32], Mask::over([0; 32]));
    let mut rest = document.as_bytes();
    matcher.set_budget(5000).unwrap();
    while !rest.is_empty() {
        matcher.fill_mask(&mut mask);
        assert_eq!(kept.refill(matcher), mask);
        assert!(matcher.forced_token().is_none_or(|token| matcher.allows(token)));
        let tokens = (0..vocab.len() as u32).filter_map(|id| Some((id, vocab.token(id)?)));
        let fitting = tokens.filter(|(_, bytes)| rest.starts_with(bytes));
        let (id, bytes) = fitting.max_by_key(|(_, bytes)| bytes.len()).unwrap();
        assert_eq!(mask[id as usize / 32] >> (id % 32) & 1, 1);
        matcher.advance(id).unwrap();
        matcher.rollback(1).unwrap();
        matcher.advance(id).unwrap();
        rest = &rest[bytes.len()..];
    }
    assert!(matcher.is_complete());
}

#[test]
fn the_counter_sees_an_allocation() {
    assert_eq!(allocations_in(|| drop(std::hint::black_box(Box::new(1)))), 1);
}

#[test]
fn a_baked_schema_goes_from_its_first_mask_to_its_last_with_no_allocation() {
    let document = r#"{"shop": "Café €", "date": "2026-09-01", "currency": "USD", "items": [{"name": "Tea", "quantity": 2, "price": 3.50}, {"name": "Coffee", "price": 12}], "note": null}"#;
    assert_eq!(allocations_in(|| decode(&baked::RECEIPT, document)), 0);
}

#[test]
fn a_baked_derived_type_goes_from_its_first_mask_to_its_last_with_no_allocation() {
    let document = r#"{"code":"AB-12","level":"Low","blockers":[{"code":"CD-3","level":"High","blockers":[]}]}"#;
    let decode = || feed(&mut baked::TicketMatcher::in_place(&baked::TICKET).unwrap(), document);
    assert_eq!(allocations_in(decode), 0);
}

#[test]
fn no_step_of_a_baked_matcher_allocates_in_a_deep_document() {
    let document = r#"{"code":"AB-1","level":"Low","blockers":["#.repeat(32) + &"]}".repeat(32);
    let mut matcher = baked::TICKET.matcher();
    let mut in_place = baked::TicketMatcher::in_place(&baked::TICKET).unwrap();
    assert_eq!(allocations_in(|| feed(&mut matcher, &document)), 0);
    assert_eq!(allocations_in(|| feed(&mut in_place, &document)), 0);
}

#[test]
fn a_small_grammar_is_forked_with_no_allocation() {
    let matcher = baked::RECEIPT.matcher();
    assert_eq!(allocations_in(|| drop(std::hint::black_box(matcher.clone()))), 0);
}

#[test]
fn no_step_allocates_in_a_deep_document_or_a_wide_union_even_after_a_fork() {
    let variant =
        |n| format!(r#"{{"type": "object", "properties": {{"k{n}": {{"type": "null"}}}}}}"#);
    let union =
        format!(r#"{{"anyOf": [{}]}}"#, (0..1000).map(variant).collect::<Vec<_>>().join(","));
    let branch =
        |n| format!(r##"{{"type": "array", "prefixItems": [{{"$ref": "#"}}, {{"const": {n}}}]}}"##);
    let recursive =
        format!(r#"{{"anyOf": [{}]}}"#, (0..20).map(branch).collect::<Vec<_>>().join(","));
    let counted = r#"{"type": "array", "contains": {"const": 1}, "minContains": 250}"#;
    for (schema, document) in [
        (r##"{"items": {"$ref": "#"}}"##, "[".repeat(60) + &"]".repeat(60)),
        (&union, r#"{"k17": null}"#.into()),
        (&recursive, "[".repeat(63) + "[]" + &",7]".repeat(63)),
        (counted, format!("[{}2]", "1,".repeat(300))),
    ] {
        let grammar = needle_codegen::Compiler::new().compile(schema).unwrap();
        let mut fork = grammar.bind(baked::RECEIPT.vocab()).unwrap().matcher().clone();
        assert_eq!(allocations_in(|| feed(&mut fork, &document)), 0, "{schema}");
    }
}

#[test]
fn a_baked_format_goes_from_its_first_mask_to_its_last_with_no_allocation() {
    let reply = "<think>Café?</think>\nYes.\n<tool_call>\n{\"name\": \"file\", \"arguments\": \
                 {\"code\": \"AB-12\", \"level\": \"Low\", \"blockers\": []}}\n</tool_call>";
    let constraint = &baked::TOOL_CALLS;
    let decode = || feed(&mut baked::ToolCallsMatcher::in_place(constraint).unwrap(), reply);
    assert_eq!(allocations_in(decode), 0);
}

#[test]
fn a_matcher_in_place_allocates_nothing_for_long_unique_values_or_many_sets() {
    let schema = r#"{"type": "array", "items": {"type": "array", "uniqueItems": true,
        "items": {"type": "string", "pattern": "^(a{80}|b{80})[ab]$"}}}"#;
    let set = format!(r#"["{0}a","{0}b","{1}a"]"#, "a".repeat(80), "b".repeat(80));
    let document = format!("[{}]", [set.as_str(); 12].join(","));
    let grammar = needle_codegen::Compiler::new().compile(schema).unwrap();
    let constraint = grammar.bind(baked::RECEIPT.vocab()).unwrap();
    let decode = || feed(&mut Matcher::<8, 64, 15>::in_place(&constraint).unwrap(), &document);
    assert_eq!(allocations_in(decode), 0);
}

#[test]
fn masking_logits_allocates_nothing_however_many_tokens_there_are() {
    for len in [300, 300_000, 600_000] {
        let tokens = (0..len).map(|id| u8::try_from(id).ok().map(|byte| vec![byte]));
        let vocab = Vocab::new(tokens, &[256]).unwrap();
        let matcher = <bool as needle::NeedleTool>::grammar().bind(&vocab).unwrap().matcher();
        let (fork, mut logits) = (matcher.clone(), vec![0.0; len]);
        assert_eq!(allocations_in(|| fork.mask_logits(&mut logits)), 0);
        assert!((0..len).filter(|&id| logits[id] == 0.0).eq((*b"ft").map(usize::from)));
    }
}
