//! What goes out by radio, and what else a mind hands over after a decision.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Contact, Note};
use crate::reasoning::teamwork::Word;
use crate::roles::Estimate;
use crate::roles::mission::{Briefing, Call, Directive, Fact, Report};
use crate::roles::survey::Signal;

/// The first byte of every message.
const VERSION: u8 = 1;

/// One transmission on a unit's net.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub unit: String,
    /// The name of the net, where the order gives one.
    pub net: Option<String>,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Body {
    Team(Word<Briefing, Fact>),
    /// From the headquarters.
    Directive(Directive),
    /// To the headquarters.
    Report(Report),
    /// From the headquarters: what unmanned aircraft have seen.
    Spots(Vec<Contact>),
    Survey(Signal),
    /// From the other unit of a package.
    Call(Call),
}

impl Message {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION]).expect("every part of a message has a known length")
    }

    /// `None` for bytes that are damaged, or of another version.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()
    }

    /// A word or two for the record.
    pub fn subject(&self) -> &'static str {
        match &self.body {
            Body::Team(word) if word.plan.is_some() => "plan",
            Body::Team(word) if !word.asks.is_empty() => "call",
            Body::Team(word) if !word.facts.is_empty() => "facts",
            Body::Team(_) => "standing",
            Body::Directive(_) => "directive",
            Body::Report(_) => "report",
            Body::Spots(_) => "spots",
            Body::Survey(signal) => signal.subject(),
            Body::Call(_) => "package",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outbox {
    pub messages: Vec<Message>,
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// Work too long for a tick. Its result is expected back within seconds.
    pub job: Option<Arc<Estimate>>,
}
