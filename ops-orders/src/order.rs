//! The operations order: what a headquarters asks of a unit.

use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use crate::{Moment, PlatformId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub id: String,
    pub from: String,
    /// The name of the unit that carries it out.
    pub to: String,
    pub enemy: Vec<EnemyReport>,
    /// Free text, for people.
    pub mission: String,
    pub start: Start,
    pub tasks: Vec<Task>,
    /// The share of a full tank at which to turn for home.
    pub bingo_fuel: Option<f64>,
    pub net: Option<String>,
    pub talk: Talk,
    pub overlay: Vec<Measure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EnemyReport {
    pub platform: PlatformId,
    pub count: u32,
    pub at: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    Now,
    OnOrder,
    At(Moment),
}

/// How freely a unit uses its radios.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Talk {
    Everything,
    #[default]
    Selective,
    Silence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// It has a route, a destination, or both.
    Move {
        route: Option<Measure>,
        to: Option<Measure>,
        pace: Pace,
        on_contact: Option<OnContact>,
    },
    /// `until` is the share of the enemy there to destroy.
    AttackByFire {
        from: Option<Measure>,
        into: Measure,
        until: f64,
    },
    Return {
        route: Option<Measure>,
        pace: Pace,
        on_contact: Option<OnContact>,
    },
    /// A task that no role here can carry out. The unit declines it.
    Unsupported {
        name: String,
        points: Vec<LatLon>,
    },
}

/// What the order leaves out, the commander chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub speed_mps: Option<f64>,
    pub mode: Option<FlightMode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlightMode {
    LowLevel,
    Contour,
    NapOfTheEarth,
}

/// What to do about an enemy met on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnContact {
    Bypass,
    Destroy,
}

/// A control measure. A place written in line is one too, named by its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    pub kind: MeasureKind,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MeasureKind {
    Point,
    Route,
    Area,
    HoldingArea,
    BattlePosition,
    EngagementArea,
    LandingZone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Point(LatLon),
    Line(Vec<LatLon>),
    Circle { centre: LatLon, radius_m: f64 },
    Polygon(Vec<LatLon>),
}
