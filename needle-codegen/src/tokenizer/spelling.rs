//! How a vocabulary's pieces write bytes.

pub enum Spelling {
    /// One printable character for each byte.
    ByteLevel,
    /// Plain text, with a marker for the space and perhaps `<0xNN>` for a lone byte.
    SentencePiece { space: String, byte_fallback: bool },
}

impl Spelling {
    pub fn bytes(&self, piece: &str) -> Vec<u8> {
        match self {
            // An added token may be plain text, outside the byte alphabet.
            Spelling::ByteLevel => byte_level(piece).unwrap_or_else(|| piece.into()),
            Spelling::SentencePiece { space, byte_fallback } => match lone_byte(piece) {
                Some(byte) if *byte_fallback => vec![byte],
                _ => piece.replace(space, " ").into_bytes(),
            },
        }
    }
}

/// Printable Latin-1 stands for itself; the other 68 bytes take U+0100 onwards, in order.
fn byte_level(piece: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(piece.len());
    for letter in piece.chars() {
        bytes.push(match letter as u32 {
            code @ (0x21..=0x7E | 0xA1..=0xAC | 0xAE..=0xFF) => code as u8,
            code @ 0x100..=0x120 => (code - 0x100) as u8,
            code @ 0x121..=0x142 => (code - 0x121 + 0x7F) as u8,
            0x143 => 0xAD,
            _ => return None,
        });
    }
    Some(bytes)
}

pub fn lone_byte(piece: &str) -> Option<u8> {
    let hex = piece.strip_prefix("<0x")?.strip_suffix('>').filter(|hex| hex.len() == 2)?;
    u8::from_str_radix(hex, 16).ok()
}
