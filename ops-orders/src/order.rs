//! The operations order: what a headquarters asks of a unit.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use crate::text::spelling::name_key;
use crate::{Lift, Moment, PlatformId, Survey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub id: String,
    pub from: String,
    /// The name of the unit that carries it out. A battalion's order lists its companies, separated by `; `.
    pub to: String,
    pub enemy: Vec<EnemyReport>,
    /// Free text, for people.
    pub mission: String,
    pub start: Start,
    pub after: After,
    /// The unit waits until the operator has approved its backbrief.
    pub needs_approval: bool,
    pub tasks: Vec<Task>,
    /// The share of a full tank at which to turn for home.
    pub bingo_fuel: Option<f64>,
    pub net: Option<String>,
    pub talk: Talk,
    pub overlay: Vec<Measure>,
}

impl Order {
    /// The most members that a unit with orders can have.
    pub const LARGEST_UNIT: usize = 250;

    pub fn lifts(&self) -> impl Iterator<Item = &Lift> {
        self.tasks.iter().filter_map(Task::lift)
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.to.split("; ")
    }

    /// Takes in a frago. Without tasks of its own, it only redraws the measures that the tasks name.
    pub fn amend(&mut self, frago: &Frago) {
        if !frago.tasks.is_empty() {
            for task in std::mem::replace(&mut self.tasks, frago.tasks.clone()) {
                // The aircraft that are out must still keep clear of a survey's dead targets.
                let Task::Survey(survey) = task else { continue };
                self.overlay.extend(
                    survey.dead.into_iter().map(|area| Measure { kind: MeasureKind::ClosedArea, ..area }),
                );
            }
        }
        if !frago.enemy.is_empty() {
            self.enemy.clone_from(&frago.enemy);
        }
        for drawn in &frago.overlay {
            let key = name_key(&drawn.name);
            self.overlay.retain(|measure| name_key(&measure.name) != key);
            self.overlay.push(drawn.clone());
            let reported = self.enemy.iter_mut().map(|report| &mut report.at);
            for measure in self.tasks.iter_mut().flat_map(Task::measures_mut).chain(reported) {
                if name_key(&measure.name) == key {
                    measure.clone_from(drawn);
                }
            }
        }
    }
}

/// A fragmentary order: a change to an order that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frago {
    pub id: String,
    /// The id of the order that it changes.
    pub order: String,
    /// Any reports replace the order's.
    pub enemy: Vec<EnemyReport>,
    /// Any tasks replace the order's remaining ones.
    pub tasks: Vec<Task>,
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

/// The earlier orders that must have ended, however they did, before one can start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct After {
    pub orders: Vec<String>,
    /// From the end of the last of them.
    pub delay_s: f64,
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
    Lift(Box<Lift>),
    Return {
        route: Option<Measure>,
        pace: Pace,
        on_contact: Option<OnContact>,
    },
    Survey(Survey),
    /// A task that no role here can carry out. The unit declines it.
    Unsupported {
        name: String,
        points: Vec<LatLon>,
    },
    /// Fly a route, and report what is on it.
    Reconnoitre {
        route: Measure,
        pace: Pace,
    },
}

impl Task {
    pub fn lift(&self) -> Option<&Lift> {
        if let Task::Lift(lift) = self { Some(lift) } else { None }
    }

    /// The control measures that the task names, in the order in which it comes to them.
    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        let measures: Vec<_> = match self {
            Task::Move { route, to, .. } => route.iter().chain(to).collect(),
            Task::AttackByFire { from, into, .. } => from.iter().chain([into]).collect(),
            Task::Lift(lift) => lift.measures().collect(),
            Task::Survey(survey) => survey.measures().collect(),
            Task::Return { route, .. } => route.iter().collect(),
            Task::Reconnoitre { route, .. } => vec![route],
            Task::Unsupported { .. } => Vec::new(),
        };
        measures.into_iter()
    }

    fn measures_mut(&mut self) -> Vec<&mut Measure> {
        match self {
            Task::Move { route, to, .. } => route.iter_mut().chain(to).collect(),
            Task::AttackByFire { from, into, .. } => from.iter_mut().chain([into]).collect(),
            Task::Lift(lift) => lift.measures_mut().collect(),
            Task::Survey(survey) => survey.measures_mut().collect(),
            Task::Return { route, .. } => route.iter_mut().collect(),
            Task::Reconnoitre { route, .. } => vec![route],
            Task::Unsupported { .. } => Vec::new(),
        }
    }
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
    pub limits: Limits,
}

impl Measure {
    pub fn new(name: impl Into<String>, kind: MeasureKind, shape: Shape) -> Self {
        Self { name: name.into(), kind, shape, limits: Limits::default() }
    }

    /// Whether it binds aircraft that only pass through it.
    pub fn is_airspace(&self) -> bool {
        let limits_height = self.limits.floor_agl_m.or(self.limits.ceiling_agl_m).is_some();
        self.kind == MeasureKind::ClosedArea || (limits_height && self.kind != MeasureKind::Route)
    }
}

/// The heights at which a route or an area may be flown, and the times at which it is in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub floor_agl_m: Option<f64>,
    pub ceiling_agl_m: Option<f64>,
    pub active_from: Option<Moment>,
    pub active_until: Option<Moment>,
}

impl Limits {
    /// In seconds after `start`.
    pub fn active_s(&self, start: Timestamp) -> Range<f64> {
        let seconds =
            |moment: Option<Moment>, otherwise| moment.map_or(otherwise, |at| at.seconds_after(start));
        seconds(self.active_from, 0.0)..seconds(self.active_until, f64::MAX)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MeasureKind {
    Point,
    Route,
    /// A phase line or a boundary. It is only drawn.
    Line,
    Area,
    ClosedArea,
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
