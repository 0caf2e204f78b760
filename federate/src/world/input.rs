//! All that can reach a world between ticks, as values that can be recorded.

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_ops_orders::{Action, Order};

use super::World;
use crate::record::What;
use crate::traffic::Traffic;

/// An `entity` is the number of one of ours, or `None` for all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Traffic(Traffic),
    /// It comes [with its airspace](super::Airspace).
    Order(Order),
    Action(Action),
    Script {
        at_s: f64,
        action: Action,
    },
    Freeze {
        entity: Option<u16>,
        frozen: bool,
    },
    Remove {
        entity: Option<u16>,
    },
    Create {
        entity: Option<u16>,
    },
    CeaseFire {
        unit: String,
        ceases: bool,
    },
    Comment {
        from: String,
        text: String,
    },
    /// Time has stopped, or goes on again.
    Pause {
        frozen: bool,
    },
    /// Every entity's state is to be sent now.
    Announce {
        frozen: bool,
    },
    /// Simulated seconds in one by the wall clock.
    Speed(f64),
    /// The run ends.
    Stop,
}

impl World {
    pub fn ticks_done(&self) -> u64 {
        self.tick
    }

    /// False if the input names an entity that is not ours.
    pub fn handle(&mut self, input: &Input, setting: &Setting) -> bool {
        match *input {
            Input::Freeze { entity, frozen } => return self.handle_freeze(entity, frozen),
            Input::Remove { entity } => return self.handle_remove(entity),
            Input::Create { entity } => return self.handle_create(entity, setting),
            Input::Traffic(ref traffic) => self.handle_traffic(traffic, setting),
            Input::Order(ref order) => self.take_order(order),
            Input::Action(ref action) => self.handle_action(action, setting),
            Input::Script { at_s, ref action } => self.add_to_script(at_s, action.clone()),
            Input::CeaseFire { ref unit, ceases } => self.handle_cease_fire(unit, ceases),
            Input::Comment { ref from, ref text } => {
                self.record(None, What::Comment { from: from.clone(), text: text.clone() })
            }
            Input::Pause { frozen } => self.record(None, if frozen { What::Frozen } else { What::Resumed }),
            Input::Announce { frozen } => self.announce(frozen),
            Input::Speed(speed) => self.speed = speed,
            Input::Stop => self.leave(),
        }
        true
    }
}
