//! A model's reply, read in every style. The calls that are read can be written and read again.

#![no_main]

use libfuzzer_sys::fuzz_target;
use needle::CallStyle::{Hermes, Json, Llama3, Mistral, Needle2, SmolLm2};
use needle::{CallFormat, NeedleTool, Piece, Reasoning, Reply};

fn calls(reply: &Reply<'_>) -> Vec<(String, String)> {
    reply.calls.iter().map(|call| (call.name.to_string(), call.arguments.into())).collect()
}

fuzz_target!(|text: &str| {
    for style in [Json, Hermes, SmolLm2, Llama3, Mistral, Needle2] {
        for reasoning in [Reasoning::Off, Reasoning::Optional, Reasoning::Opened] {
            let format = CallFormat::new(style).reasoning(reasoning);
            let partial = format.read_partial(text);
            for call in &partial.calls {
                assert_eq!(call.arguments, &text[call.range.clone()]);
                needle::Json::from_json(call.arguments).unwrap();
            }
            let Ok(reply) = format.read(text) else { continue };
            assert_eq!(reply, partial);
            if let Ok(pieces) = format.write(&reply) {
                let written = String::from_iter(pieces.iter().map(Piece::as_str));
                assert_eq!(calls(&format.read(&written).unwrap()), calls(&reply), "{written}");
            }
        }
    }
});
