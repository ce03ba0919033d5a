//! Summaries of many timings.

use std::fs;

/// Timings in nanoseconds. Summaries are in microseconds.
#[derive(Clone, Default)]
pub struct Times(pub Vec<u64>);

impl Times {
    /// NaN if there are none.
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<u64>() as f64 / self.0.len() as f64 / 1e3
    }

    /// The time that `share` of them are below. NaN if there are none.
    pub fn quantile(&self, share: f64) -> f64 {
        let (mut nanos, index) = (self.0.clone(), (self.0.len() as f64 * share) as usize);
        if index < nanos.len() {
            *nanos.select_nth_unstable(index).1 as f64 / 1e3
        } else {
            f64::NAN
        }
    }

    /// The mean and the usual quantiles, by name.
    pub fn summary(&self) -> [(&'static str, f64); 4] {
        let at = |share| self.quantile(share);
        [("mean", self.mean()), ("p50", at(0.5)), ("p99", at(0.99)), ("p99.9", at(0.999))]
    }
}

/// The processor's name, where Linux tells it.
pub fn processor() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = info.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(": ")?.1.to_owned())
}
