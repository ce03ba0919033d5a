//! What a [`Needle`] asks: a model whose logits it sees, or a server.

#[cfg(feature = "remote")]
use super::{Extraction, Needle};
use crate::Error;
use crate::decode::Decoder;
#[cfg(feature = "remote")]
use crate::{Calibration, RemoteError, Server, extract::confidence::Signals, remote::Answer};

pub(crate) enum Engine {
    Model(Box<Decoder>),
    #[cfg(feature = "remote")]
    Server(Box<Server>),
}

impl Engine {
    /// An error for a server, which shows no logits.
    pub fn decoder(&mut self) -> Result<&mut Decoder, Error> {
        match self {
            Engine::Model(decoder) => Ok(decoder),
            #[cfg(feature = "remote")]
            Engine::Server(_) => {
                Err(Error::Model("a server cannot write under masks; set no format for it".into()))
            }
        }
    }

    /// Refuses a text that cannot fit. Only a server knows its own context.
    pub fn check_len(&mut self, bytes: usize) -> Result<(), Error> {
        self.decoder().map_or(Ok(()), |decoder| decoder.check_len(bytes))
    }
}

#[cfg(feature = "remote")]
impl Needle {
    /// Extracts with the model of an OpenAI-compatible server.
    ///
    /// Its answers are validated, and then checked against the text as in [`Mode::Checked`]. Where it
    /// gives no logprobs, each confidence is 0, and a [least one](Self::min_confidence) is not met.
    ///
    /// [`Mode::Checked`]: super::Mode::Checked
    pub fn remote(server: Server) -> Needle {
        Needle::with_engine(Engine::Server(Box::new(server))).calibration(Calibration::IDENTITY)
    }

    pub(super) fn accept(&mut self, answer: Answer) -> Result<Extraction<String>, Error> {
        let Answer { json, grounding, offsets, logprobs } = answer;
        self.on_text.iter_mut().for_each(|show| show(&json));
        if logprobs.is_none() && self.min_confidence > 0.0 {
            return Err(RemoteError::NoLogprobs.into());
        }
        let scalars = offsets.into_iter().enumerate().map(|(index, offset)| {
            let share = logprobs.as_ref().map_or(f64::NAN, |all| all[index]);
            (offset, None, Signals { share, allowed: 0.0, may_lack: false })
        });
        let found = self.scored(json, scalars, &grounding)?;
        Ok(if logprobs.is_some() { found } else { Extraction { confidence: 0.0, ..found } })
    }
}
