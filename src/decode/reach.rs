//! Which candidates for a value are still worth a pass.
//!
//! A candidate's score only falls as more of it is scored, so one that is behind the best cannot win.
//! Following it further serves only the confidence, and sampling. Asking a start to lead by `START`
//! is a guess, and can lose a span that would have won narrowly.

/// How far behind the best, in log probability, a candidate is followed.
const WIDE: f64 = 3.0;
/// The same, once a value has had `WIDE_PASSES`.
const NARROW: f64 = 0.5;
const WIDE_PASSES: usize = 3;
/// What a dropped candidate is taken to lose on the way to its end.
const UNSEEN: f64 = -2.0;
/// What a span nearly always loses after its first token, so that a start must lead by it.
const START: f64 = -2.5;

pub struct Reach {
    pub best: Option<f64>,
    pub passes: usize,
    /// The likely scores of the candidates that were dropped.
    pub dropped: Vec<f64>,
    is_sampling: bool,
}

impl Reach {
    pub fn new(is_sampling: bool) -> Reach {
        Reach { best: None, passes: 0, dropped: Vec::new(), is_sampling }
    }

    /// Whether a candidate that is so far `behind` another is not worth following.
    pub fn is_too_far(&self, behind: f64) -> bool {
        behind > if self.is_wide() { WIDE } else { NARROW }
    }

    pub fn is_beyond(&self, score: f64) -> bool {
        self.best.is_some_and(|best| self.is_too_far(best - score))
    }

    /// Whether a span's start is worth its first pass. If not, it is given up.
    pub fn admits(&mut self, start: f64) -> bool {
        let is_beyond = self.is_beyond(if self.is_wide() { start } else { start + START });
        if is_beyond {
            self.give_up(start + START);
        }
        !is_beyond
    }

    /// Gives up a candidate that has `score` so far.
    pub fn give_up(&mut self, score: f64) {
        self.dropped.push(score + UNSEEN);
    }

    pub fn find(&mut self, score: f64) {
        self.best = Some(score.max(self.best.unwrap_or(f64::MIN)));
    }

    fn is_wide(&self) -> bool {
        self.is_sampling || self.passes < WIDE_PASSES
    }
}
