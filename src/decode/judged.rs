//! Writes a listed value by a judge's scores, where the job has a judge and that has any.

use super::answer::{Step, after};
use super::writer::{Scalar, Support};
use super::{Decoder, Writer, log_sum};
use crate::Error;
use crate::extract::confidence::Signals;

/// Gives a value's scores, or none if it is to be left out. `None` leaves it to the model.
pub type Judge<'a> = dyn Fn(&mut Decoder, &Case<'_>) -> Result<Option<Vec<Verdict>>, Error> + 'a;

/// The value that comes next.
pub struct Case<'a> {
    pub path: String,
    /// Whether some JSON may stand there.
    pub fits: &'a dyn Fn(&str) -> bool,
    pub may_lack: bool,
}

pub struct Verdict {
    pub json: String,
    /// The log probability of the model's writing it unaided.
    pub wanted: f64,
    /// Its log odds among the others.
    pub score: f64,
}

/// How far behind the best a value may be, and still be an item of a list of them.
const ITEM_MARGIN: f64 = 1.0;

impl Writer<'_> {
    /// `None`, with nothing written, if the value is left to the model.
    pub(super) fn judged(&mut self, may_lack: bool) -> Step<Option<Support>> {
        let Some(verdicts) = self.verdicts(may_lack)? else { return Ok(None) };
        if verdicts.is_empty() {
            return Ok(Some(Support::NEG_INFINITY));
        }
        let picked = &verdicts[self.pick(verdicts.iter().map(|it| it.score))];
        self.push_verdict(picked, &verdicts, may_lack)?;
        Ok(Some(Support::INFINITY))
    }

    /// Starts a list of listed values with the best, and those that are close to it. Says whether it has.
    pub(super) fn judged_items(&mut self) -> Step<bool> {
        let mut verdicts = self.verdicts(false)?.unwrap_or_default();
        verdicts.sort_by(|left, right| right.score.total_cmp(&left.score));
        for (nth, verdict) in verdicts.iter().enumerate() {
            let json = format!("{}{}", if nth == 0 { "" } else { ", " }, verdict.json);
            let is_wanted = verdicts[0].score - verdict.score < ITEM_MARGIN || !self.takes(b"]");
            if is_wanted && self.takes(json.as_bytes()) {
                self.comma()?;
                self.push_verdict(verdict, &verdicts, false)?;
            }
        }
        Ok(!verdicts.is_empty())
    }

    /// A list is judged as a whole, and nothing inside its items.
    fn verdicts(&mut self, may_lack: bool) -> Result<Option<Vec<Verdict>>, Error> {
        let Some(judge) = self.job.judge.filter(|_| self.item.is_none()) else { return Ok(None) };
        let fits = &|json: &str| after(&self.answer.matcher, json.as_bytes()).is_some();
        let case = Case { path: self.path(), fits, may_lack };
        judge(self.decoder, &case)
    }

    fn push_verdict(&mut self, picked: &Verdict, all: &[Verdict], may_lack: bool) -> Step {
        let offset = self.answer.json.len();
        self.push(picked.json.as_bytes())?;
        let share = picked.score - log_sum(all.iter().map(|it| it.score));
        let signals = Signals { share, allowed: log_sum(all.iter().map(|it| it.wanted)), may_lack };
        let (null, support, attempts) = (f64::NEG_INFINITY, Support::INFINITY, self.attempts);
        let scalar =
            Scalar { offset, span: None, is_repeat: false, signals, null, support, attempts };
        self.answer.scalars.push(scalar);
        Ok(())
    }
}
