//! What passes between a crew and whatever it carries or is carried by: troops, ramps and flight decks.

use serde::{Deserialize, Serialize};
use sortie_terrain::{Geodetic, LatLon, Offset};

use super::ContactId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ramp {
    #[default]
    Shut,
    /// The crew chief calls the troops of the crew's lift aboard.
    Load,
    /// The troops get out, and spread around `rally`. Only with `delivers` is this where they were meant to go.
    Unload { rally: LatLon, spread_m: f64, delivers: bool },
}

/// The strength report of the troops that a lift is for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Muster {
    pub troops: String,
    /// The centre of the landing zone that the lift names.
    pub bound_for: LatLon,
    pub strength: usize,
    /// Alive, and neither in an aircraft nor delivered.
    pub waiting: usize,
    /// Those of the waiting who have been called to an aircraft.
    pub boarding: usize,
    pub riding: usize,
    pub delivered: usize,
    /// Where the first party of the waiting is.
    pub at: Base,
}

impl Muster {
    pub fn left(&self) -> usize {
        self.waiting + self.riding
    }

    /// Accounts for every soldier.
    pub fn words(&self) -> String {
        let lost = self.strength - self.delivered - self.left();
        let rest = [(lost, "lost"), (self.riding, "still in aircraft"), (self.waiting, "left behind")];
        let rest =
            rest.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!(", {count} {fate}"));
        format!("{} of {} troops landed{}", self.delivered, self.strength, rest.collect::<String>())
    }
}

/// Somewhere to land and wait: on the ground, or on a ship.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Base {
    pub place: LatLon,
    pub ship: Option<Ship>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ship {
    pub id: ContactId,
    pub velocity: Offset,
    pub launch_interval_s: f64,
}

/// The ship that a crew is tuned to, and whether it asks for a turn to land or take off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeckCall {
    pub ship: Option<ContactId>,
    pub in_line: bool,
}

/// What a ship's tower says to the crew that is tuned to it, or parked on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tower {
    pub ship: ContactId,
    /// The middle of the deck.
    pub deck: Geodetic,
    /// A unit vector.
    pub heading: Offset,
    /// Of the crew's spot.
    pub velocity: Offset,
    /// To starboard and forward. A full deck has none for a visitor.
    pub spot: Option<Offset>,
    pub turn: Turn,
    pub is_parked: bool,
    pub launch_interval_s: f64,
}

impl Tower {
    pub fn base(&self) -> Base {
        let Self { ship: id, velocity, launch_interval_s, .. } = *self;
        Base { place: self.deck.place, ship: Some(Ship { id, velocity, launch_interval_s }) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Turn {
    Wait,
    Next,
    /// The deck is the crew's, but the launch interval is not over.
    Approach,
    Cleared,
}

/// The time in which the ground crew at a unit's home, or on a deck, refuels and rearms an aircraft.
pub const SERVICE_S: f64 = 300.0;
/// Troops this far from an aircraft are called to it.
pub const CALL_M: f64 = 3000.0;
