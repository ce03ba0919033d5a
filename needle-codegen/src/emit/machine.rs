//! A machine as Rust: its tables in one byte string, and its transition function as a `match`.

use needle_runtime::internal::{Machine, StateId};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// A machine with more states keeps to its edge table, to spare rustc.
const MAX_STATES_AS_CODE: usize = 2_000;

/// A constant expression of type `Machine`. `internal` is the path of the runtime's module.
pub(crate) fn machine(machine: &Machine, internal: &TokenStream) -> TokenStream {
    let bytes = machine.to_bytes();
    let literal = Literal::byte_string(&bytes);
    let words = words(&quote!(#literal), bytes.len(), internal);
    let programs = programs(machine, 0, internal);
    quote!(#internal::Machine::from_static(#words, #programs))
}

/// A `&'static [u32]` of the `len` stored bytes that the expression `bytes` gives.
pub(crate) fn words(bytes: &TokenStream, len: usize, internal: &TokenStream) -> TokenStream {
    let count = Literal::usize_unsuffixed(len / 4);
    quote!({
        static WORDS: [::core::primitive::u32; #count] = #internal::words(#bytes);
        &WORDS
    })
}

/// Whether the states from `first_state` on get a transition function.
pub(crate) fn runs_as_code(machine: &Machine, first_state: u32) -> bool {
    (1..=MAX_STATES_AS_CODE).contains(&(machine.states.len() - first_state as usize))
}

/// A `&'static [Program]` that runs the states from `first_state` on, or none if they are too many.
pub(crate) fn programs(machine: &Machine, first_state: u32, internal: &TokenStream) -> TokenStream {
    if !runs_as_code(machine, first_state) {
        return quote!(&[]);
    }
    let count = machine.states.len() - first_state as usize;
    let arms = (0..count as u32).filter_map(|state| {
        let mut targets: Vec<(u32, Vec<TokenStream>)> = Vec::new();
        for edge in machine.edges_of(StateId(first_state + state)) {
            let (first, last) = (byte(edge.first()), byte(edge.last()));
            let range =
                if edge.first() == edge.last() { quote!(#first) } else { quote!(#first..=#last) };
            let target = edge.target.0 - first_state;
            match targets.iter_mut().find(|(known, _)| *known == target) {
                Some((_, ranges)) => ranges.push(range),
                None => targets.push((target, vec![range])),
            }
        }
        let state = Literal::u32_unsuffixed(state);
        let arms = targets.iter().map(|(target, ranges)| {
            let target = Literal::u32_unsuffixed(*target);
            quote!(#(#ranges)|* => #target,)
        });
        (!targets.is_empty()).then(|| quote!(#state => match byte { #(#arms)* _ => DEAD },))
    });
    let first_state = Literal::u32_unsuffixed(first_state);
    quote!({
        #[allow(clippy::all, clippy::pedantic, unused_variables)]
        fn step(state: ::core::primitive::u32, byte: ::core::primitive::u8) -> ::core::primitive::u32 {
            use #internal::NONE as DEAD;
            match state { #(#arms)* _ => DEAD }
        }
        &[#internal::Program { first_state: #first_state, step }]
    })
}

fn byte(byte: u8) -> Literal {
    if byte.is_ascii_graphic() {
        Literal::byte_character(byte)
    } else {
        Literal::u8_unsuffixed(byte)
    }
}
