//! What the operator can say in a word.

use serde::Deserialize;
use sortie_federate::world::Input;
use sortie_ops_orders::{Action, quantity};

use super::Exercise;
use super::umpire::Arrivals;
use crate::dis::speed;
use crate::web::Refusal;

/// A `target` is an order or its unit, and for the umpire an entity or a unit. Values are written as in XML.
#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Command {
    Pause,
    Play,
    Speed { factor: String },
    Stop,
    Approve { target: String },
    Reject { target: String },
    Release { target: String },
    Hold { target: String },
    CeaseFire { target: String },
    Continue { target: String },
    Recall { target: String },
    Kill { target: String },
    Revive { target: String },
    Remove { target: String },
    Invulnerable { target: String },
    Disarm { target: String },
    Resupply { target: String },
    Mute { target: String },
    SplitNet { target: String },
    RejoinNet { target: String },
    SilenceController { target: String },
    RestoreController { target: String },
    Move { target: String, to: String },
    Add(Arrivals),
    RadioLoss { rate: String },
}

impl Exercise {
    /// Says what it has done.
    pub(super) fn obey(&mut self, command: Command) -> Result<String, Refusal> {
        match command {
            Command::Pause => self.freeze(true),
            Command::Play => self.freeze(false),
            Command::Speed { factor } => {
                self.set_speed(speed(&factor).map_err(Refusal::bad)?);
                Ok(format!("the speed is {factor}"))
            }
            Command::Stop => {
                self.operator.has_stopped = true;
                Ok(format!("the run is in {}", self.folder.path().display()))
            }
            Command::Approve { target } => self.rule(&target, Action::Approve, "approved"),
            Command::Reject { target } => self.rule(&target, Action::Reject, "to be planned again"),
            Command::Release { target } => self.release(&target),
            Command::Hold { target } => self.hold(&target),
            Command::CeaseFire { target } => self.cease_fire(&target),
            Command::Continue { target } => self.carry_on(&target),
            Command::Recall { target } => self.recall(&target),
            Command::Kill { target } => self.umpire(&target, Action::Kill),
            Command::Revive { target } => self.umpire(&target, Action::Revive),
            Command::Remove { target } => self.umpire(&target, Action::Remove),
            Command::Invulnerable { target } => self.umpire(&target, Action::Invulnerable),
            Command::Disarm { target } => self.umpire(&target, Action::Disarm),
            Command::Resupply { target } => self.umpire(&target, Action::Resupply),
            Command::Mute { target } => self.umpire(&target, Action::Mute),
            Command::SplitNet { target } => self.umpire(&target, Action::SplitNet),
            Command::RejoinNet { target } => self.umpire(&target, Action::RejoinNet),
            Command::SilenceController { target } => self.umpire(&target, Action::SilenceController),
            Command::RestoreController { target } => self.umpire(&target, Action::RestoreController),
            Command::Move { target, to } => {
                let to = self.ground_at(&to)?;
                self.umpire(&target, |names| Action::Move(names, to))
            }
            Command::Add(arrivals) => self.add(&arrivals),
            Command::RadioLoss { rate } => {
                self.act(&Action::RadioLoss(quantity::share(&rate)?));
                Ok(format!("each receiver misses {rate} of messages"))
            }
        }
    }

    pub(super) fn act(&mut self, action: &Action) {
        self.world.take(&Input::Action(action.clone()), &self.stage);
    }

    fn freeze(&mut self, frozen: bool) -> Result<String, Refusal> {
        self.live.iter_mut().for_each(|live| live.schedule.freeze(frozen));
        Ok(if frozen { "paused" } else { "playing" }.into())
    }
}
