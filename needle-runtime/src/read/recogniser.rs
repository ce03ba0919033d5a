//! The quick path for a pattern, a format or a list of strings: one table lookup for each byte.

/// Takes the allowed strings that are printable ASCII with no escape, and no string that is not
/// allowed. State 0 is dead and state 1 is the start.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Recogniser<'a> {
    /// The column of each byte.
    pub columns: &'a [u8; 256],
    /// Column after column, the state that each state goes to.
    pub targets: &'a [u8],
    /// For each state, 1 if a string may end there.
    pub ends: &'a [u8],
    pub lengths: (u32, u32),
}

impl Recogniser<'_> {
    #[inline(always)]
    pub fn takes(&self, text: &str) -> bool {
        let step = |state: usize, byte: u8| {
            // The column is found apart from the state, so that a step waits for one load only.
            let column = usize::from(self.columns[usize::from(byte)]) * self.ends.len();
            usize::from(self.targets[column..][state])
        };
        if !(self.lengths.0 as usize..=self.lengths.1 as usize).contains(&text.len()) {
            return false;
        }
        let (mut state, mut bytes) = (1, text.bytes());
        while let Some(byte) = bytes.next() {
            let next = step(state, byte);
            state = match next == state {
                // In a run that keeps to one state, no step waits for the one before.
                true => bytes
                    .by_ref()
                    .map(|byte| step(state, byte))
                    .find(|&it| it != state)
                    .unwrap_or(state),
                false => next,
            };
        }
        self.ends[state] == 1
    }
}
