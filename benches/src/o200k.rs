//! OpenAI's o200k, with one end token after its 199,998. A build script includes this file too.

pub const END: u32 = 199_998;

pub fn tokens(bpe: &tiktoken_rs::CoreBPE) -> Vec<Option<Vec<u8>>> {
    (0..END).map(|id| bpe.decode_bytes(&[id]).ok()).chain([None]).collect()
}
