//! [`Needle`]: from a text and a type to a prompt, a constraint, an answer and a value.

mod batch;
pub(crate) mod confidence;
pub(crate) mod description;
mod engine;
mod judge;
mod probe;
pub(crate) mod prompt;
mod question;
mod result;
mod run;
mod schema;

use std::any::TypeId;
use std::collections::HashMap;
use std::fmt;

pub(crate) use engine::Engine;
pub use result::{Extraction, Field};
#[cfg(feature = "remote")]
pub(crate) use run::{faults, list_absent_paths, may_retry};
pub(crate) use schema::Plan;
pub use schema::Schema;
#[cfg(feature = "tools")]
pub(crate) use schema::spaced;

use crate::decode::Decoder;
use crate::{Calibration, Error, Facts, Model, NeedleTool};

/// How a value is held to its text. Enums, booleans and `free` fields never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The model can write only what the text holds.
    #[default]
    Narrowed,
    /// The model writes freely, and its answer is checked against the text.
    Checked,
    /// Only the type's own constraints hold. A value that they forbid is replaced without an error.
    Free,
}

type OnText = Box<dyn FnMut(&str) + Send>;

/// Reads typed values out of text, with a model that can only write valid ones that the text holds.
///
/// ```no_run
/// use needle::{Needle, NeedleTool};
///
/// #[derive(NeedleTool)]
/// struct Contact {
///     name: String,
///     age: u8,
/// }
///
/// # #[cfg(feature = "local")] {
/// let mut needle = Needle::local("HuggingFaceTB/SmolLM2-360M-Instruct")?.max_tokens(200);
/// let contact: Contact = needle.extract("Maria Gonzalez turned 34 in May.")?;
/// # }
/// # Ok::<(), needle::Error>(())
/// ```
pub struct Needle {
    pub(crate) engine: Engine,
    plans: HashMap<TypeId, Plan>,
    pub(crate) facts: Facts,
    pub(crate) mode: Mode,
    pub(crate) retries: usize,
    allows_negated: bool,
    calibration: Calibration,
    pub(crate) min_confidence: f64,
    on_text: Option<OnText>,
    pub(crate) max_tokens: usize,
    pub(crate) temperature: f32,
    pub(crate) seed: Option<u64>,
}

impl Needle {
    /// Extracts with any [`Model`].
    pub fn new(model: impl Model + 'static) -> Needle {
        Needle::with_engine(Engine::Model(Box::new(Decoder::new(Box::new(model)))))
    }

    fn with_engine(engine: Engine) -> Needle {
        Needle {
            engine,
            plans: HashMap::new(),
            facts: Facts::new(),
            mode: Mode::default(),
            retries: 1,
            allows_negated: false,
            calibration: Calibration::default(),
            min_confidence: 0.0,
            on_text: None,
            max_tokens: 1024,
            temperature: 0.0,
            seed: None,
        }
    }

    /// Extracts with a model that runs in this process: a Hugging Face id or a folder.
    ///
    /// See [`LocalModel`](crate::LocalModel), which also sets the number of threads.
    #[cfg(feature = "local")]
    pub fn local(model: impl AsRef<std::path::Path>) -> Result<Needle, Error> {
        Ok(Needle::new(crate::LocalModel::load(model)?))
    }

    /// Sets what texts do not say, such as today's date and the locale. The model is told them all.
    #[must_use]
    pub fn facts(mut self, facts: Facts) -> Needle {
        self.facts = facts;
        self
    }

    /// Sets how values are held to their text. The default is [`Mode::Narrowed`].
    #[must_use]
    pub fn mode(mut self, mode: Mode) -> Needle {
        self.mode = mode;
        self
    }

    /// Sets how often the model is asked again, with the failing paths named, when its answer fails
    /// the check against the text. The default is once.
    #[must_use]
    pub fn retries(mut self, retries: usize) -> Needle {
        self.retries = retries;
        self
    }

    /// Sets whether a value that the text negates is returned, with [`Field::is_negated`] set. By
    /// default it is an [`Error::Ungrounded`], unless its key names an exclusion, as `excluded_items` does.
    #[must_use]
    pub fn allow_negated(mut self, allows_negated: bool) -> Needle {
        self.allows_negated = allows_negated;
        self
    }

    /// Sets how the model's probabilities become confidences.
    #[must_use]
    pub fn calibration(mut self, calibration: Calibration) -> Needle {
        self.calibration = calibration;
        self
    }

    /// Makes an overall confidence below `least` an [`Error::LowConfidence`]. The default is 0.
    #[must_use]
    pub fn min_confidence(mut self, least: f64) -> Needle {
        self.min_confidence = least;
        self
    }

    /// Calls `on_text` with each piece of an answer's JSON as soon as it is final. The answer may
    /// still fail, and a retry's JSON follows it. A server's answer comes whole, once it is checked.
    #[must_use]
    pub fn on_text(mut self, on_text: impl FnMut(&str) + Send + 'static) -> Needle {
        self.on_text = Some(Box::new(on_text));
        self
    }

    /// Sets the most tokens that an answer may take. The default is 1,024.
    #[must_use]
    pub fn max_tokens(mut self, max_tokens: usize) -> Needle {
        self.max_tokens = max_tokens;
        self
    }

    /// Sets the sampling temperature. The default, 0, always takes the likeliest allowed choice.
    #[must_use]
    pub fn temperature(mut self, temperature: f32) -> Needle {
        self.temperature = temperature;
        self
    }

    /// Starts every extraction's sampling from this seed. By default each has a random one.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Needle {
        self.seed = Some(seed);
        self
    }

    /// Reads a `T` out of `text`.
    ///
    /// The value meets every constraint of `T`, and its strings, numbers and dates are in the text.
    ///
    /// # Errors
    ///
    /// [`Error::NoMatch`] if the text holds no `T`, [`Error::Missing`] if it has nothing for a
    /// required field, [`Error::Violation`] if it states a value that `T` forbids, and
    /// [`Error::Ungrounded`] if a value is ambiguous or negated there. [`Error`] lists the rest.
    pub fn extract<T: NeedleTool>(&mut self, text: &str) -> Result<T, Error> {
        self.extract_batch(&[text]).remove(0)
    }

    /// [`extract`](Self::extract) for each text, in order. Several texts share each pass of a
    /// model, or are sent to a server at once.
    pub fn extract_batch<T: NeedleTool>(
        &mut self,
        texts: &[impl AsRef<str>],
    ) -> Vec<Result<T, Error>> {
        let plan =
            self.plans.entry(TypeId::of::<T>()).or_insert_with(|| Schema::<T>::of().plan).clone();
        let results = self.run_all(&plan, texts).into_iter();
        results.map(|found| Ok(T::from_json(&found?.value)?)).collect()
    }

    /// Reads a value out of `text`, with each field's place in it and its confidence.
    ///
    /// # Errors
    ///
    /// As for [`extract`](Self::extract).
    pub fn extract_with<T: NeedleTool>(
        &mut self,
        schema: &Schema<T>,
        text: &str,
    ) -> Result<Extraction<T>, Error> {
        self.extract_batch_with(schema, &[text]).remove(0)
    }

    /// [`extract_with`](Self::extract_with) for each text, as in
    /// [`extract_batch`](Self::extract_batch).
    pub fn extract_batch_with<T: NeedleTool>(
        &mut self,
        schema: &Schema<T>,
        texts: &[impl AsRef<str>],
    ) -> Vec<Result<Extraction<T>, Error>> {
        let typed = self.run_all(&schema.plan, texts).into_iter().map(|found| {
            let Extraction { value, confidence, fields } = found?;
            Ok(Extraction { value: T::from_json(&value)?, confidence, fields })
        });
        typed.collect()
    }
}

impl fmt::Debug for Needle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Needle")
            .field("facts", &self.facts)
            .field("mode", &self.mode)
            .field("max_tokens", &self.max_tokens)
            .field("temperature", &self.temperature)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
