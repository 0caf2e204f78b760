//! One C2SIM task, with its references resolved and its code understood.

use sortie_terrain::LatLon;

use super::Cast;
use crate::c2sim::message::{Place, Task, Timing};
use crate::c2sim::{ListedTask, Register};
use crate::foreign::{Graphic, Notes, Profile};
use crate::{Class, MeasureKind, Platform};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Move,
    Return,
    Attack,
    Embark,
    Carry,
    /// It ends a lift, and can be the whole of one.
    Debark,
    Escort,
    Survey,
    /// It has a survey's codes, and is told from one by its unit.
    Reconnoitre,
    Execute,
    Unsupported,
}

const ROLES: [(Role, &str); 8] = [
    (Role::Move, "MOVE MoveToLocation OCCUPY HoldInPlace"),
    (Role::Attack, "ENGAGE ATTACK DESTRY CTRFIR"),
    (Role::Embark, "EMBARK"),
    (Role::Carry, "TRANS"),
    (Role::Debark, "ARASLT AIRLND DEBARK"),
    (Role::Escort, "ESCRT"),
    (Role::Survey, "RECCE SCOUT"),
    (Role::Execute, "ExecutePlanPhase"),
];

impl Role {
    pub fn is_lift(self) -> bool {
        matches!(self, Role::Embark | Role::Carry | Role::Debark)
    }

    fn kind(self) -> &'static str {
        match self {
            Role::Move => "move",
            Role::Return => "return",
            Role::Attack => "attack-by-fire",
            Role::Embark | Role::Carry | Role::Debark => "lift",
            Role::Escort => "escort",
            Role::Survey => "survey",
            Role::Reconnoitre => "reconnoitre",
            Role::Execute => "execute",
            Role::Unsupported => "unsupported",
        }
    }
}

pub struct Step<'a> {
    pub task: &'a Task,
    pub role: Role,
    /// What its code is called in Sortie's order, if it is unsupported.
    pub word: &'a str,
    pub unit: String,
    pub profile: Option<&'a Profile>,
    /// Those affected, other than the unit itself.
    pub others: Vec<(String, Option<&'a Profile>)>,
    pub graphics: Vec<Graphic>,
    pub points: Vec<LatLon>,
    pub timing: Timing,
    cast: &'a Cast<'a>,
    /// What its code asks for, if only the scenario that is not here could say whether it can be done.
    on_trust: Option<Role>,
}

impl<'a> Step<'a> {
    pub fn new(
        task: &'a Task,
        is_ours: bool,
        cast: &'a Cast<'a>,
        register: &Register,
        notes: &mut Notes,
    ) -> Self {
        let hints = if is_ours { task.name.as_str() } else { "" };
        let mut unresolved = |what: &str, id: &str| {
            let advice = match cast.is_known {
                true => "check the id against the initialisation",
                false => "name the initialisation before the order",
            };
            notes.add(&task.spot, format!("the {what} {id} of {} is not defined here", label(task)), advice);
        };
        let mut party = |what, id: &str| {
            let name = cast.name(id, hints);
            let profile = cast.profiles.get(&name);
            if profile.is_none() && (cast.is_known || !is_ours) {
                unresolved(what, id);
            }
            (name, profile)
        };
        let (unit, profile) = party("performer", &task.performer);
        let others =
            task.affected.iter().filter(|id| **id != task.performer).map(|id| party("affected entity", id));
        let others: Vec<_> = others.filter(|(name, _)| *name != unit).collect();
        let graphic =
            |id: &String| register.graphics.get(id).cloned().ok_or_else(|| unresolved("graphic", id)).ok();
        let graphics: Vec<_> = task.graphics.iter().filter_map(graphic).collect();
        let place = |place: &Place| match place {
            Place::At(place) => Some(*place),
            Place::Offset(id, offset) => {
                let drawn = register.graphics.get(id).map(|graphic| graphic.measure.shape.centre());
                let origin = drawn.or_else(|| cast.profiles.get(cast.names.get(id)?)?.at);
                Some(origin.ok_or_else(|| unresolved("origin", id)).ok()?.moved(*offset))
            }
        };
        let points = task.places.iter().filter_map(place).collect();

        let mut timing = task.timing.clone();
        register.phases.get(&task.id).into_iter().for_each(|phase| timing.join(phase));
        let word = hints.split("; ").nth(3).unwrap_or(&task.code);
        let has_code = |codes: &str| codes.split(' ').any(|code| code.eq_ignore_ascii_case(&task.code));
        let role = match ROLES.iter().find(|(_, codes)| has_code(codes)) {
            // C2SIM has no code for going home.
            Some((Role::Move, _)) if is_return(if is_ours { word } else { &task.name }) => Role::Return,
            Some((Role::Survey, _)) if is_ours && word == Role::Reconnoitre.kind() => Role::Reconnoitre,
            row => row.map_or(Role::Unsupported, |row| row.0),
        };
        let on_trust =
            (!cast.is_known && (graphics.len() < task.graphics.len() || !others.is_empty())).then_some(role);
        let mut step =
            Self { task, role, word, unit, profile, others, graphics, points, timing, cast, on_trust };
        step.judge(notes);
        step
    }

    fn judge(&mut self, notes: &mut Notes) {
        let (spot, label, unit) = (&self.task.spot, label(self.task), &self.unit);
        if self.profile.is_some_and(|profile| !profile.is_ours) {
            notes.add(
                spot,
                format!("{label} is for {unit}, which Sortie does not simulate"),
                "it is left to another simulator",
            );
        } else if self.cast.is_known && self.profile.is_none() {
            notes.add(spot, format!("{label} is for no unit of this scenario"), "nobody carries it out");
        }
        match self.role {
            Role::Unsupported => self.decline("is not supported", notes),
            Role::Survey if !self.has_only(|platform| platform.unmanned) => {
                if self.has_route() && self.has_only(|platform| platform.class == Class::Helicopter) {
                    self.role = Role::Reconnoitre
                } else {
                    self.decline("is supported only for unmanned aircraft, or helicopters on a route", notes)
                }
            }
            Role::Reconnoitre if !self.has_route() => self.decline("has no route", notes),
            Role::Move | Role::Survey if !self.has_ground() => self.decline("has no place", notes),
            Role::Attack if !self.has_ground() && self.enemies().all(|enemy| enemy.at.is_none()) => {
                self.decline("has no place and no target", notes)
            }
            Role::Attack if self.task.rules == "ROEHOLD" => {
                notes.add(spot, format!("{label} is an attack with weapons held"), "the unit fires")
            }
            _ => {}
        }
    }

    pub fn decline(&mut self, why: &str, notes: &mut Notes) {
        notes.add(&self.task.spot, format!("{} {why}", label(self.task)), "its unit will decline it");
        self.role = Role::Unsupported;
    }

    pub fn has_ground(&self) -> bool {
        !self.points.is_empty()
            || self.graphics.iter().any(|graphic| graphic.measure.kind != MeasureKind::Line)
    }

    fn has_route(&self) -> bool {
        self.points.windows(2).any(|leg| leg[0] != leg[1])
            || self.graphics.iter().any(|graphic| graphic.measure.kind == MeasureKind::Route)
    }

    /// True also of a unit that is not known.
    pub fn has_only(&self, test: impl Fn(&Platform) -> bool) -> bool {
        let mut platforms = self.profile.iter().flat_map(|profile| &profile.platforms);
        platforms.all(|&(platform, _)| test(&self.cast.scenario.catalogue[platform]))
    }

    pub fn is_hostile(&self, other: &Profile) -> bool {
        self.profile.is_some_and(|own| self.cast.scenario.hostility.between(own.force, other.force))
    }

    pub fn enemies(&self) -> impl Iterator<Item = &'a Profile> {
        self.others.iter().filter_map(|(_, profile)| *profile).filter(|profile| self.is_hostile(profile))
    }

    /// Those affected who could be flown somewhere.
    pub fn troops(&self) -> Vec<&str> {
        let catalogue = &self.cast.scenario.catalogue;
        let can_ride = |profile: &Profile| {
            !self.is_hostile(profile) && profile.platforms.iter().all(|&(it, _)| !catalogue[it].class.flies())
        };
        let troops = self.others.iter().filter(|(_, profile)| profile.map_or(!self.cast.is_known, can_ride));
        troops.map(|(name, _)| name.as_str()).collect()
    }

    pub fn can_be_ordered(&self) -> bool {
        self.profile.map_or(!self.cast.is_known, |profile| profile.is_ours || !self.cast.is_known)
    }

    /// Its own points, or else those of its graphics.
    pub fn waypoints(&self) -> Vec<LatLon> {
        if !self.points.is_empty() && self.role != Role::Return {
            return self.points.clone();
        }
        let mut points: Vec<_> =
            self.graphics.iter().flat_map(|graphic| graphic.measure.waypoints()).collect();
        points.dedup();
        points
    }

    pub fn listed(&self) -> ListedTask {
        let Task { id, name, code, .. } = self.task;
        ListedTask {
            id: id.clone(),
            name: name.clone(),
            code: code.clone(),
            kind: self.on_trust.filter(|_| self.role == Role::Unsupported).unwrap_or(self.role).kind(),
            unit: self.unit.clone(),
            points: self.waypoints(),
            flown: None,
        }
    }
}

pub fn label(task: &Task) -> String {
    if task.name.is_empty() { task.code.clone() } else { format!("{} \"{}\"", task.code, task.name) }
}

fn is_return(name: &str) -> bool {
    ["return", "return to base", "RTB"].iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// The units after the first, if all have the same tasks. That is how a battalion's order is exported.
pub fn shared_by(steps: &[Step]) -> Vec<String> {
    let steps: Vec<_> = steps.iter().filter(|step| step.role != Role::Escort).collect();
    let mut chains = steps.chunk_by(|one, next| one.unit == next.unit);
    let Some(first) = chains.next() else { return Vec::new() };
    let is_same = |(one, other): (&&Step, &&Step)| {
        (one.role, one.waypoints(), &one.task.graphics)
            == (other.role, other.waypoints(), &other.task.graphics)
    };
    let fellow = |chain: &[&Step]| {
        let is_alike = chain.len() == first.len() && chain.iter().zip(first).all(is_same);
        (is_alike && chain[0].can_be_ordered()).then(|| chain[0].unit.clone())
    };
    chains.map(fellow).collect::<Option<_>>().unwrap_or_default()
}
