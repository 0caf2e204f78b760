//! A lift as data: its legs and waves, and its landing zones.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Lift;
use sortie_terrain::LatLon;

use super::{Danger, Goal};
use crate::reasoning::teamwork::{Abilities, Rank};

/// It has troops aboard.
pub const LOADED: Abilities = Abilities(2);

/// Each is a goal of its own, and a task of the doctrine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leg {
    PickUp,
    LinkUp,
    Insert,
    Refuel,
    /// The escort's one leg.
    Escort,
}

impl Leg {
    pub fn task(self) -> &'static str {
        match self {
            Leg::PickUp => "pick-up",
            Leg::LinkUp => "link-up",
            Leg::Insert => "insert",
            Leg::Refuel => "refuel",
            Leg::Escort => "escort",
        }
    }
}

/// How far one leg of one wave has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wave {
    pub leg: Leg,
    /// From 1.
    pub number: u16,
    /// How many troops were left to lift when the last wave ended.
    pub left_before: usize,
    pub escorted: bool,
    /// Where the link-up is, once that is settled.
    pub link_up: Option<LatLon>,
    /// The zones that it has given up, and why.
    pub spurned: Vec<(String, String)>,
    /// The enemy that the escort has looked for in vain.
    pub cleared: Vec<Danger>,
    /// How many times aircraft have gone into the present zone, and have stood off from it.
    pub turns: usize,
    pub stand_offs: u8,
}

impl Wave {
    pub fn first(leg: Leg, escorted: bool) -> Self {
        Self {
            leg,
            number: 1,
            left_before: usize::MAX,
            escorted,
            link_up: None,
            spurned: Vec::new(),
            cleared: Vec::new(),
            turns: 0,
            stand_offs: 0,
        }
    }
}

impl Goal {
    pub fn lift(&self) -> Option<&Lift> {
        self.task.lift()
    }

    pub fn leg(&self) -> Option<Leg> {
        self.wave.as_ref().map(|wave| wave.leg)
    }
}

/// One turn in a landing zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub name: String,
    pub goal: String,
    /// The name of its control measure.
    pub area: String,
    pub centre: LatLon,
    pub radius_m: f64,
    /// The place from which it is entered, and to which it is left. With room for all, that is the zone itself.
    pub holding: String,
    /// The enemy that can fire into it.
    pub threats: Vec<Danger>,
    /// Those who go in on this turn.
    pub landings: Vec<Landing>,
    /// Which turn this is, from 0, and how many the wave needs from here on.
    pub turn: usize,
    pub turns_left: usize,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    pub rank: Rank,
    pub spot: LatLon,
    /// Where its troops go, clear of every spot.
    pub rally: LatLon,
    pub spread_m: f64,
}
