//! The company's plan, as every crew is given it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Measure, Task};
use sortie_terrain::{Geodetic, LatLon};

use super::{Chart, Landing, Leg, Position, Post, Route, Tasking, Wave};
use crate::interface::{ContactId, Outcome};
use crate::reasoning::planning::{Plan, StepId};
use crate::reasoning::teamwork::{Abilities, Constraint, Rank, Role, RoleId, TeamOperator};

/// It has something left with which to destroy a vehicle.
pub const ARMED: Abilities = Abilities(1);
pub const GUN: Role = Role { id: RoleId(0), name: "gun", needs: Abilities::NONE };
pub const SCOUT: Role = Role { id: RoleId(1), name: "scout", needs: Abilities::NONE };

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub tasking: Arc<Tasking>,
    pub goals: Vec<Goal>,
    /// With its links and decisions, so that any successor can repair it.
    pub plan: Plan,
    pub chart: Chart,
    /// What was left of the plan when this was issued.
    pub steps: Vec<Step>,
    /// The order of march: the light team, then the heavy team.
    pub march: Vec<Rank>,
    pub light_team: usize,
    pub scouts: usize,
}

impl Briefing {
    /// The route that a step reconnoitres, with the name of its goal.
    pub fn watched(&self, step: &Step) -> Option<(&str, &Measure)> {
        let goal = self.goals.get(step.goal).filter(|_| matches!(step.activity, Activity::Travel(_)))?;
        Some((&goal.name, goal.reconnaissance()?))
    }
}

/// One of the order's tasks, or one that the commander has added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub name: String,
    pub task: Task,
    /// Its place among the order's tasks.
    pub ordered: Option<usize>,
    pub ended: Option<(Outcome, String)>,
    pub not_before_s: f64,
    pub waypoints_passed: usize,
    /// Where the enemy has been looked for from, and when.
    pub searched_from: Vec<(Geodetic, f64)>,
    pub positions_taken: u8,
    /// How many of those were to search the ground around the engagement area.
    pub positions_beyond: u8,
    /// If it is a leg of a lift.
    pub wave: Option<Wave>,
    /// If it is a visit to an arming point.
    pub rearms_at: Option<ContactId>,
    /// It has ended for want of fuel or missiles, and is taken up again if they come.
    pub shelved: bool,
}

impl Goal {
    pub fn new(name: String, task: Task, ordered: Option<usize>) -> Self {
        Self {
            name,
            task,
            ordered,
            ended: None,
            not_before_s: 0.0,
            waypoints_passed: 0,
            searched_from: Vec::new(),
            positions_taken: 0,
            positions_beyond: 0,
            wave: None,
            rearms_at: None,
            shelved: false,
        }
    }

    /// The engagement area, and the share of its enemy to destroy.
    pub fn attack(&self) -> Option<(&Measure, f64)> {
        if let Task::AttackByFire { into, until, .. } = &self.task { Some((into, *until)) } else { None }
    }

    /// The route that it is to reconnoitre.
    pub fn reconnaissance(&self) -> Option<&Measure> {
        if let Task::Reconnoitre { route, .. } = &self.task { Some(route) } else { None }
    }

    /// Whether it is what an order is for. A move is only a means.
    pub fn is_an_end(&self) -> bool {
        matches!(self.task, Task::AttackByFire { .. } | Task::Lift(_) | Task::Reconnoitre { .. })
    }

    pub fn shelve(&mut self, ending: (Outcome, String)) {
        (self.ended, self.shelved) = (Some(ending), true);
    }

    pub fn is_return(&self) -> bool {
        matches!(self.task, Task::Return { .. })
    }

    pub fn words(&self) -> String {
        match &self.task {
            Task::Move { to: Some(to), .. } if self.rearms_at.is_some() => format!("rearm at {}", to.name),
            Task::Move { route, to, .. } => {
                format!("move to {}", to.as_ref().or(route.as_ref()).map_or("", |measure| &measure.name))
            }
            Task::AttackByFire { into, .. } => format!("attack into {}", into.name),
            Task::Lift(lift) => match self.leg() {
                Some(Leg::PickUp) => format!("pick up {}", lift.troops),
                Some(Leg::LinkUp) => "link up".into(),
                Some(Leg::Escort) => format!("escort the lift of {}", lift.troops),
                _ => format!("lift {} into {}", lift.troops, lift.into.name),
            },
            Task::Return { .. } => "return".into(),
            Task::Survey(_) => "survey".into(),
            Task::Reconnoitre { route, .. } => format!("reconnoitre {}", route.name),
            Task::Unsupported { name, .. } => name.clone(),
        }
    }
}

/// Tells steps apart. A step that survives a repair keeps its key, so the crews carry on with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepKey {
    pub planned_s: f64,
    pub id: StepId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub key: StepKey,
    pub words: String,
    /// An index into the goals, or past the last for the steps that finish the mission.
    pub goal: usize,
    pub activity: Activity,
    pub before: Whereabouts,
    pub expected_s: f64,
}

/// The indexes are into the chart's routes, positions, places and zones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    Hold {
        until_s: f64,
    },
    TakeOff,
    Travel(usize),
    Scout(usize),
    Occupy(usize),
    Engage(usize),
    Regroup(usize),
    Land(usize),
    /// Land at a place, unless it is parked there, and take troops aboard.
    Load(usize),
    AwaitEscort,
    AwaitCover(usize),
    Unload(usize),
    Escort,
    /// Land at a place, and pass through the pads of the arming point beside it.
    Rearm {
        berth: usize,
        point: ContactId,
    },
}

impl Activity {
    /// Whether anybody is out at a battle position, or on the way in.
    pub fn is_forward(self) -> bool {
        matches!(self, Activity::Scout(_) | Activity::Occupy(_) | Activity::Engage(_))
    }
}

/// The unit's state, in the doctrine's terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Whereabouts {
    /// The name of a place or of a position.
    pub at: String,
    pub grounded: bool,
    /// Everyone is forward at that position, and not only the scouts.
    pub occupying: bool,
}

impl Step {
    pub fn operator(&self) -> TeamOperator {
        const EVERYONE: Constraint = Constraint::Everyone(Abilities::NONE);
        let (constraint, stakes) = match self.activity {
            Activity::Scout(_) => (Constraint::DependsOn(GUN, &Constraint::One(SCOUT)), 30.0),
            Activity::Engage(_) => (Constraint::Everyone(ARMED), 30.0),
            // Whoever misses this stays behind, near the enemy.
            Activity::Regroup(_) => (EVERYONE, 60.0),
            Activity::Hold { .. } | Activity::Land(_) => (EVERYONE, 10.0),
            _ => (EVERYONE, 30.0),
        };
        // The leader asks soon after a crew that has gone quiet near the enemy.
        let expected_s = match self.activity {
            Activity::Engage(_) => 0.0,
            Activity::Scout(_) => 0.5 * self.expected_s,
            _ => self.expected_s,
        };
        TeamOperator { constraint, stakes, expected_s, patience_s: self.patience_s() }
    }

    /// Mountains and headwinds can more than double the time of a step.
    pub fn patience_s(&self) -> f64 {
        // Pads may fail, and other units may be ahead in the queue.
        let times = if matches!(self.activity, Activity::Rearm { .. }) { 10.0 } else { 3.0 };
        times * self.expected_s + 90.0
    }
}

/// What one step asks of one member.
#[derive(Clone, Copy)]
pub struct Duty<'a> {
    pub briefing: &'a Briefing,
    pub step: &'a Step,
    pub rank: Rank,
    pub is_scout: bool,
}

impl<'a> Duty<'a> {
    pub fn route(&self) -> Option<&'a Route> {
        if let Activity::Travel(route) = self.step.activity {
            self.briefing.chart.routes.get(route)
        } else {
            None
        }
    }

    pub fn position(&self) -> Option<&'a Position> {
        match self.step.activity {
            Activity::Scout(at) | Activity::Occupy(at) | Activity::Engage(at) | Activity::Regroup(at) => {
                self.briefing.chart.positions.get(at)
            }
            _ => None,
        }
    }

    pub fn post(&self) -> Option<&'a Post> {
        self.position()?.posts.get(usize::from(self.rank))
    }

    pub fn area(&self) -> Option<&'a Measure> {
        Some(self.briefing.goals.get(self.step.goal)?.attack()?.0)
    }

    /// The way that this member takes, if the step has it move.
    pub fn way(&self) -> Option<&'a [LatLon]> {
        match self.step.activity {
            Activity::Travel(_) => Some(&self.route()?.points),
            Activity::Scout(_) if !self.is_scout => None,
            Activity::Scout(_) | Activity::Occupy(_) | Activity::Engage(_) => Some(&self.post()?.way_in),
            Activity::Regroup(_) => Some(&self.post()?.way_out),
            _ => None,
        }
    }

    /// The ship that the step lands on.
    pub fn ship(&self) -> Option<ContactId> {
        let (Activity::Land(place) | Activity::Load(place)) = self.step.activity else { return None };
        Some(self.briefing.chart.places.get(place)?.deck?.ship?.id)
    }

    /// This member's landing, if it goes into a zone in this step.
    pub fn landing(&self) -> Option<Landing> {
        let Activity::Unload(zone) = self.step.activity else { return None };
        self.briefing.chart.zones.get(zone)?.landings.iter().copied().find(|it| it.rank == self.rank)
    }

    /// Where this member is when the step ends, if the step says.
    pub fn spot(&self) -> Option<LatLon> {
        let chart = &self.briefing.chart;
        let place = match self.step.activity {
            Activity::Travel(_) => chart.place(&self.route()?.to)?,
            Activity::Land(place) | Activity::Load(place) | Activity::Rearm { berth: place, .. } => {
                chart.places.get(place)?
            }
            Activity::Unload(zone) => chart.place(&chart.zones.get(zone)?.holding)?,
            _ => return self.way()?.last().copied(),
        };
        place.spots.get(usize::from(self.rank)).copied()
    }

    /// Its place in the order of march. A latecomer goes last.
    pub fn slot(&self) -> usize {
        let march = &self.briefing.march;
        march.iter().position(|&rank| rank == self.rank).unwrap_or(march.len() + usize::from(self.rank % 4))
    }
}
