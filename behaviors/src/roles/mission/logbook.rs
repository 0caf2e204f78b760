//! What a unit has left and what it has learned. It outlasts an order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Catalogue, Measure, Order, Platform, PlatformId, WeaponId};

use super::reports_of;
use crate::interface::{ArmingPoint, Roster};
use crate::reasoning::learning::{Attempt, Tally};
use crate::reasoning::teamwork::Rank;

/// Ranges are told apart by the kilometre.
pub const BAND_M: f64 = 1000.0;

/// All that a crew can observe about one of its shots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shot {
    weapon: WeaponId,
    target: PlatformId,
    band: u8,
}

impl Shot {
    pub fn new(weapon: WeaponId, target: PlatformId, range_m: f64) -> Self {
        Self { weapon, target, band: (range_m / BAND_M) as u8 }
    }

    /// It succeeds if the target is destroyed.
    pub fn by(self, crew: &str, platform: &Platform, catalogue: &Catalogue) -> Attempt {
        Attempt::new("fire")
            .by("crew", crew)
            .with("aircraft", &platform.name)
            .with("weapon", &catalogue[self.weapon].name)
            .with("target", &catalogue[self.target].name)
            .with("range", &format!("{}-{} km", self.band, u16::from(self.band) + 1))
    }
}

/// Going forward against an area's enemy, which succeeds if nobody is lost; and what doctrine expects of it.
pub fn approach(
    with_scouts: bool,
    area: &Measure,
    order: &Order,
    roster: &Roster,
    catalogue: &Catalogue,
) -> (Attempt, f64) {
    let reported = reports_of(area, order, catalogue).map(|report| report.platform);
    let threat = reported.max_by_key(|&it| catalogue.reach_m(it, true) as u64);
    let (method, expected) = if with_scouts { ("scouts-first", 0.85) } else { ("all-at-once", 0.75) };
    let attempt = Attempt::new("go-forward")
        .by("unit", &roster.unit)
        .with("method", method)
        .with("aircraft", &catalogue[roster.platforms[0]].name)
        .with("threat", threat.map_or("unreported", |it| &catalogue[it].name));
    (attempt, expected)
}

/// One crew's state, as it tells the team between engagements.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// The missiles that it is short of a full load.
    pub spent: u32,
    /// Every shot of the run whose result it saw.
    pub shots: BTreeMap<Shot, Tally>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Logbook {
    /// A crew that has given none has a full load.
    pub accounts: BTreeMap<Rank, Account>,
    pub arming_points: Vec<ArmingPoint>,
}

impl Logbook {
    pub fn spent(&self, rank: Rank) -> u32 {
        self.accounts.get(&rank).map_or(0, |account| account.spent)
    }

    /// Any crew that is still short says so again.
    pub fn assume_full_loads(&mut self) {
        self.accounts.values_mut().for_each(|account| account.spent = 0);
    }
}
