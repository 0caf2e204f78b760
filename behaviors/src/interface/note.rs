//! What a mind puts on record: what it decided, and why.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use sortie_ops_orders::Catalogue;

use super::{Contact, ContactId};

type Words = Cow<'static, str>;

fn as_text<S: Serializer>(ContactId(id): &ContactId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{}:{}:{}", id >> 32, (id >> 16) as u16, *id as u16))
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Note {
    OperatorStarted {
        operator: Words,
        why: Words,
    },
    /// It was impossible, overdue or no longer wanted.
    OperatorDropped {
        operator: Words,
        why: Words,
    },
    /// A wait is over.
    Waited {
        waiting_for: Words,
        seconds: f64,
    },
    Reflex {
        reflex: Words,
    },
    Sighted {
        #[serde(serialize_with = "as_text")]
        contact: ContactId,
        platform: String,
        lat: f64,
        lon: f64,
    },
    /// How an attempt went, and the chance that the catalogue or the doctrine gave it.
    Lesson {
        action: String,
        fillers: BTreeMap<String, String>,
        features: BTreeMap<String, String>,
        succeeded: bool,
        expected: f64,
    },
    TeamOperatorStarted {
        operator: String,
    },
    TeamOperatorEnded {
        operator: String,
        outcome: Outcome,
        why: Words,
    },
    TookCommand {
        why: Words,
    },
    MemberLeftOut {
        member: String,
        why: Words,
    },
    MemberRejoined {
        member: String,
    },
    RoleReassigned {
        role: Words,
        to: String,
    },
    LeftTeam {
        why: Words,
    },
    OrderIssued {
        order: String,
        unit: String,
    },
    /// The headquarters cannot issue it yet.
    OrderWaits {
        order: String,
        reason: String,
    },
    Backbrief {
        order: String,
        text: String,
    },
    BackbriefApproved {
        order: String,
    },
    BackbriefRejected {
        order: String,
        why: String,
    },
    PlanRepaired {
        order: String,
        why: String,
        kept: Vec<String>,
        retracted: Vec<String>,
        added: Vec<String>,
        text: String,
    },
    SituationReport {
        order: String,
        text: String,
    },
    Negotiation {
        order: String,
        round: u8,
        text: String,
    },
    TaskEnded {
        order: String,
        task: String,
        outcome: Outcome,
        reason: String,
    },
    /// An unmanned aircraft claims a target, and will be there at this time.
    Bid {
        target: String,
        eta_s: f64,
        why: String,
    },
    /// It keeps clear of others by waiting, by going higher or farther round, or both.
    GaveWay {
        waited_s: u32,
        rerouted: bool,
    },
    SpotReport {
        unit: String,
        contacts: usize,
    },
    /// The unit's own conclusion.
    OrderEnded {
        order: String,
        version: u32,
        outcome: Outcome,
        reason: String,
    },
    /// The headquarters has stopped waiting for the unit's conclusion.
    OrderGivenUp {
        order: String,
        reason: String,
    },
}

impl Note {
    pub(crate) fn sighted(contact: &Contact, catalogue: &Catalogue) -> Self {
        let (platform, at) = (catalogue[contact.platform].name.clone(), contact.at.place);
        Note::Sighted { contact: contact.id, platform, lat: at.lat_deg, lon: at.lon_deg }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Achieved,
    Unachievable,
    Irrelevant,
    /// Time ran out, or the order was never released.
    Unfinished,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Outcome::Achieved => "achieved",
            Outcome::Unachievable => "unachievable",
            Outcome::Irrelevant => "irrelevant",
            Outcome::Unfinished => "unfinished",
        })
    }
}
