//! Many texts: in turn, or in lanes that share a model's passes.

use std::collections::HashMap;
use std::sync::Mutex;

use super::{Engine, Extraction, Needle, Plan};
use crate::Error;

impl Needle {
    /// The JSON and the fields for each text, in order.
    pub(super) fn run_all(
        &mut self,
        plan: &Plan,
        texts: &[impl AsRef<str>],
    ) -> Vec<Result<Extraction<String>, Error>> {
        let texts = Vec::from_iter(texts.iter().map(AsRef::as_ref));
        #[cfg(feature = "remote")]
        if let Engine::Server(server) = &self.engine {
            let answers = crate::remote::Extractor::new(server, self, plan).answers(&texts);
            return answers.into_iter().map(|answer| self.accept(answer?)).collect();
        }
        // Lanes would mix up the streamed pieces, and each would have to read the examples.
        let may_share = texts.len() > 1 && self.on_text.is_none() && plan.examples.is_empty();
        let shared = self.engine.decoder().ok().filter(|it| may_share && it.model.sequences() > 1);
        let Some(decoder) = shared else {
            return texts.into_iter().map(|text| self.run(plan, text)).collect();
        };

        let lanes = decoder.model.sequences().min(texts.len());
        let mut results = Vec::from_iter(texts.iter().map(|_| None));
        let jobs = Mutex::new(texts.into_iter().zip(&mut results));
        decoder.in_lanes(lanes, |decoder| {
            let mut lane = Needle {
                engine: Engine::Model(Box::new(decoder)),
                plans: HashMap::new(),
                facts: self.facts.clone(),
                calibration: self.calibration.clone(),
                on_text: None,
                ..*self
            };
            while let Some((text, result)) = jobs.lock().ok().and_then(|mut jobs| jobs.next()) {
                *result = Some(lane.run(plan, text));
            }
        });
        results.into_iter().flatten().collect()
    }
}
