//! How the members' parts add up to a team operator.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoleId(pub u8);

/// A set of things that a member can do, one to a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abilities(pub u8);

impl Abilities {
    pub const NONE: Abilities = Abilities(0);
    pub const ALL: Abilities = Abilities(u8::MAX);

    pub fn include(self, needed: Abilities) -> bool {
        self.0 & needed.0 == needed.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Role {
    pub id: RoleId,
    pub name: &'static str,
    pub needs: Abilities,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    /// Every member with these abilities does its part, whatever its role. One is enough to go on with.
    Everyone(Abilities),
    /// Every holder of the role does its part.
    Each(Role),
    /// One holder of the role is enough.
    One(Role),
    And(&'static [Constraint]),
    Or(&'static [Constraint]),
    /// The holders of the first role only wait for the constraint to be met, so they can be spared for it.
    DependsOn(Role, &'static Constraint),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TeamOperator {
    pub constraint: Constraint,
    /// The cost of a member's not knowing that it has begun.
    pub stakes: f64,
    /// How long it should take, before which nobody is asked after; and how long it may.
    pub expected_s: f64,
    pub patience_s: f64,
}

/// A member who is present, as a constraint sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Holder {
    pub role: RoleId,
    pub abilities: Abilities,
    pub done: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Met,
    Pending,
    /// Nobody is left to do it. If it hangs on one role, that role.
    Failed(Option<Role>),
}

impl Constraint {
    /// Whether this member's part counts towards it.
    pub(super) fn involves(&self, holder: Holder) -> bool {
        match *self {
            Constraint::Everyone(needs) => holder.abilities.include(needs),
            Constraint::Each(role) | Constraint::One(role) => {
                holder.role == role.id && holder.abilities.include(role.needs)
            }
            Constraint::And(parts) | Constraint::Or(parts) => parts.iter().any(|part| part.involves(holder)),
            Constraint::DependsOn(_, part) => part.involves(holder),
        }
    }

    pub(super) fn state(&self, present: &(impl Iterator<Item = Holder> + Clone)) -> State {
        let mut involved = present.clone().filter(|&holder| self.involves(holder)).peekable();
        let met_if = |met| if met { State::Met } else { State::Pending };
        match *self {
            Constraint::Everyone(_) if involved.peek().is_none() => State::Failed(None),
            Constraint::Each(role) | Constraint::One(role) if involved.peek().is_none() => {
                State::Failed(Some(role))
            }
            Constraint::Everyone(_) | Constraint::Each(_) => met_if(involved.all(|holder| holder.done)),
            Constraint::One(_) => met_if(involved.any(|holder| holder.done)),
            Constraint::DependsOn(_, part) => part.state(present),
            Constraint::And(parts) => {
                let mut states = parts.iter().map(|part| part.state(present));
                let failed = states.clone().find(|state| matches!(state, State::Failed(_)));
                failed.unwrap_or_else(|| met_if(states.all(|state| state == State::Met)))
            }
            Constraint::Or(parts) => {
                let mut states = parts.iter().map(|part| part.state(present));
                let best =
                    [State::Met, State::Pending].into_iter().find(|&good| states.clone().any(|s| s == good));
                best.or_else(|| states.next()).unwrap_or(State::Failed(None))
            }
        }
    }
}
