//! The model's probabilities for one next token.

use crate::Error;

/// Finite, whatever the logits were.
pub struct Row {
    logits: Vec<f32>,
    most: f32,
    /// The logarithm of the sum of the weights, where the likeliest token weighs 1.
    log_total: f64,
}

impl Row {
    pub fn new(mut logits: Vec<f32>, vocab_len: usize) -> Result<Row, Error> {
        if logits.len() < vocab_len {
            return Err(Error::TooFewLogits { logits: logits.len(), tokens: vocab_len });
        }
        logits.truncate(vocab_len);
        let mut most = f32::MIN;
        for (token, logit) in logits.iter_mut().enumerate() {
            if logit.is_nan() {
                return Err(Error::NanLogit { token });
            }
            *logit = logit.clamp(f32::MIN, f32::MAX);
            most = most.max(*logit);
        }
        // Most tokens are too unlikely to count, and their exponentials are most of the work.
        let weighty = logits.iter().map(|logit| logit - most).filter(|&below| below > -20.0);
        let log_total = weighty.map(|below| f64::from(below.exp())).sum::<f64>().ln();
        Ok(Row { logits, most, log_total })
    }

    pub fn log(&self, token: u32) -> f64 {
        f64::from(self.logits[token as usize] - self.most).max(-300.0) - self.log_total
    }

    pub fn of(&self, token: u32) -> f64 {
        self.log(token).exp()
    }

    pub fn of_any(&self, tokens: impl IntoIterator<Item = u32>) -> f64 {
        tokens.into_iter().map(|token| self.of(token)).sum()
    }
}
