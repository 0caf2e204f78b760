//! Who takes part in an exercise, where, and what is scripted to happen to them.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_terrain::{Geoid, LatLon, Offset};

use crate::{Catalogue, DisType, Frago, Measure, Order, PlatformId, Sensor, SensorKind};

/// A checked scenario: every name in it refers to something.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub name: String,
    pub start: Option<Timestamp>,
    pub terrain: TerrainSource,
    pub catalogue: Catalogue,
    /// An HDDL file that replaces the built-in doctrine.
    pub doctrine: Option<Doctrine>,
    pub environment: Environment,
    pub hostility: Hostility,
    pub agreement: Agreement,
    pub nets: Vec<Net>,
    pub units: Vec<Unit>,
    /// Other simulators' units, which are not among the scenario's own.
    pub remote_units: Vec<RemoteUnit>,
    /// Control measures that any order can name. Their airspace binds every force.
    pub overlay: Vec<Measure>,
    pub orders: Vec<Order>,
    /// What the umpire and the operator do, in the order written.
    pub script: Vec<(Moment, Action)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doctrine {
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TerrainSource {
    /// Files and folders, already joined to the scenario's own folder.
    pub paths: Vec<PathBuf>,
    pub geoid: Geoid,
    pub outside_is_sea: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Moment {
    SecondsIn(f64),
    At(Timestamp),
}

impl Moment {
    /// A moment before the start is the start.
    pub fn seconds_after(self, start: Timestamp) -> f64 {
        match self {
            Moment::SecondsIn(seconds) => seconds,
            Moment::At(time) => time.duration_since(start).as_secs_f64().max(0.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub visibility_m: f64,
    pub light: Light,
    pub wind_mps: f64,
    /// Where the wind blows from, clockwise from true north.
    pub wind_from_deg: f64,
}

impl Default for Environment {
    fn default() -> Self {
        Self { visibility_m: 40_000.0, light: Light::Day, wind_mps: 0.0, wind_from_deg: 0.0 }
    }
}

impl Environment {
    /// How far this sensor makes out a target of ordinary size.
    pub fn range_m(&self, sensor: &Sensor) -> f64 {
        let light = match self.light {
            Light::Day => 1.0,
            Light::Twilight => 0.6,
            Light::Night => 0.15,
        };
        match sensor.kind {
            SensorKind::Optical => (sensor.range_m * light).min(self.visibility_m),
            SensorKind::Thermal => sensor.range_m.min(2.0 * self.visibility_m),
            SensorKind::Radar => sensor.range_m,
        }
    }

    /// The air's velocity over the ground.
    pub fn wind(&self) -> Offset {
        let (east, north) = libm::sincos(self.wind_from_deg.to_radians());
        Offset::new(east, north) * -self.wind_mps
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Light {
    Day,
    Twilight,
    Night,
}

/// A DIS force id: 1, 4, 7 and so on are friendly, 2, 5, 8 opposing, and 3, 6, 9 neutral.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Force(pub u8);

impl Force {
    pub const FRIENDLY: Force = Force(1);
    pub const OPPOSING: Force = Force(2);
    pub const NEUTRAL: Force = Force(3);

    /// Force 0 ("other") and ids past the standard's list count as neutral.
    pub fn is_neutral(self) -> bool {
        self.0.is_multiple_of(3) || self.0 > 30
    }
}

/// Who fights whom. Friendly and opposing forces do, unless the scenario says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hostility {
    /// Pairs of forces, and whether they are hostile.
    pub exceptions: Vec<(Force, Force, bool)>,
}

impl Hostility {
    pub fn between(&self, one: Force, other: Force) -> bool {
        if one == other || one.is_neutral() || other.is_neutral() {
            return false;
        }
        let stated =
            self.exceptions.iter().find(|&&(a, b, _)| (a, b) == (one, other) || (b, a) == (one, other));
        stated.map_or(one.0 % 3 != other.0 % 3, |&(_, _, hostile)| hostile)
    }
}

/// The figures that the simulators in an exercise agree on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    pub position_threshold_m: f64,
    pub attitude_threshold_deg: f64,
    pub heartbeat_s: f64,
    pub transmitter_heartbeat_s: f64,
    /// How long a silent remote entity lasts, by the wall clock, if it is a moving aircraft or munition.
    pub moving_aircraft_expiry_s: f64,
    pub other_expiry_s: f64,
}

impl Default for Agreement {
    fn default() -> Self {
        Self {
            position_threshold_m: 1.0,
            attitude_threshold_deg: 3.0,
            heartbeat_s: 5.0,
            transmitter_heartbeat_s: 5.0,
            moving_aircraft_expiry_s: 12.0,
            other_expiry_s: 144.0,
        }
    }
}

/// A radio net whose frequency is agreed. Any other net gets one from its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Net {
    pub name: String,
    pub frequency_hz: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub name: String,
    pub force: Force,
    /// Aboard, it is the carrier's place, which for another simulator's ship is not known.
    pub at: LatLon,
    /// The name of the unit that carries it at the start.
    pub aboard: Option<String>,
    /// Zero leaves the spread to the unit's size.
    pub radius_m: f64,
    pub crew: Crew,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteUnit {
    pub name: String,
    pub force: Force,
    /// A marking, or `site:application:entity`.
    pub remote: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// `UNIT/1`, `UNIT/2` and so on.
    pub name: String,
    /// At most 11 ASCII characters, and unique in the scenario.
    pub marking: String,
    /// Unique in the scenario, from 1 to [`Member::LAST_NUMBER`].
    pub entity_number: u16,
    pub platform: PlatformId,
    pub dis_type: DisType,
}

impl Member {
    /// The numbers above this one are kept for missiles in flight.
    pub const LAST_NUMBER: u16 = 60_000;
}

/// How a unit's crews think.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crew {
    pub commitment: Commitment,
    /// How often a fresh, calm crew asks whether it should be doing something else.
    pub reconsider_s: f64,
    /// From 0 (fresh) to 1 (exhausted), at the start.
    pub fatigue: f64,
}

impl Default for Crew {
    fn default() -> Self {
        Self { commitment: Commitment::OpenMinded, reconsider_s: 1.0, fatigue: 0.0 }
    }
}

/// When an agent lets an intention go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Commitment {
    /// Only once it is achieved.
    Blind,
    /// Also once it is impossible.
    SingleMinded,
    /// Also once it is no longer wanted.
    OpenMinded,
}

/// Something that the umpire or the operator does. Entities are given by their members' names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Kill(Vec<String>),
    Revive(Vec<String>),
    /// The first entity goes to the place, and the others keep their offsets from it.
    Move(Vec<String>, LatLon),
    Remove(Vec<String>),
    Invulnerable(Vec<String>),
    Disarm(Vec<String>),
    Resupply(Vec<String>),
    Mute(Vec<String>),
    /// These hear only each other.
    SplitNet(Vec<String>),
    RejoinNet(Vec<String>),
    /// The ground station of these entities' units neither hears nor speaks.
    SilenceController(Vec<String>),
    RestoreController(Vec<String>),
    Add(Vec<Unit>),
    /// The share of messages that each receiver misses from now on.
    RadioLoss(f64),
    /// Starts the "on order" order with this id.
    Release(String),
    /// Approves the backbrief of the order with this id, as soon as there is one.
    Approve(String),
    /// Has the order with this id planned again.
    Reject(String),
    Frago(Frago),
}
