//! The map work of an estimate: a chart for the remaining tasks, which keeps whatever still serves.

use sortie_ops_orders::{Class, FlightMode, Measure, MeasureKind, Pace, Platform, Shape, Task};

use super::Estimate;
use super::hazards::Hazards;
use super::odds::Odds;
use super::timing::{LONGEST_WAIT_S, SLACK_S};
use crate::interface::{Outcome, Setting};
use crate::reasoning::teamwork::Rank;
use crate::roles::mission::{Activity, Chart, Goal, Leg, Place, Position, Route, Whereabouts};
use crate::roles::passage::length_m;
use crate::roles::pilot::CREEP_MPS;

pub(super) struct Plot<'a> {
    pub estimate: &'a Estimate,
    pub setting: &'a Setting,
    pub odds: &'a Odds<'a>,
    pub march: &'a [Rank],
    pub hazards: Hazards,
    pub old: &'a Chart,
    pub chart: Chart,
    pub goals: Vec<Goal>,
    /// Each visit to an arming point: its goal, and the place where the unit waits.
    pub berths: Vec<(usize, String)>,
    /// Where the unit is now.
    pub start: Whereabouts,
    /// Where it will be once what has been drawn is done: a place, or a position.
    pub cursor: String,
    /// About when that will be.
    pub eta_s: f64,
    /// Why something of the old chart was not kept.
    pub causes: Vec<String>,
}

/// A task that ends here and now, with the reason.
pub(super) type Ending = (Outcome, String);

pub(super) fn unachievable(why: impl ToString) -> Ending {
    (Outcome::Unachievable, why.to_string())
}

impl<'a> Plot<'a> {
    pub fn draw(
        estimate: &'a Estimate,
        setting: &'a Setting,
        odds: &'a Odds<'a>,
        march: &'a [Rank],
    ) -> Result<Self, String> {
        static BLANK: Chart = Chart {
            places: Vec::new(),
            routes: Vec::new(),
            positions: Vec::new(),
            zones: Vec::new(),
            redrawn: 0,
        };
        let old = estimate.previous.as_ref().map_or(&BLANK, |(briefing, _)| &briefing.chart);
        let mut plot = Plot {
            estimate,
            setting,
            odds,
            berths: Vec::new(),
            march,
            hazards: Hazards::new(estimate, setting),
            old,
            chart: Chart { redrawn: old.redrawn, ..Chart::default() },
            goals: estimate.goals.clone(),
            start: Whereabouts::default(),
            cursor: String::new(),
            eta_s: estimate.now_s,
            causes: Vec::new(),
        };
        plot.fix_start();
        for index in 0..plot.goals.len() {
            if plot.goals[index].ended.is_none()
                && let Err((outcome, why)) = plot.draw_goal(index)
            {
                if !estimate.committed && outcome == Outcome::Unachievable {
                    return Err(why);
                }
                plot.causes.push(why.clone());
                // A lift that fails in one leg flies none of the others.
                let (ordered, fails_lift) = (
                    plot.goals[index].ordered,
                    plot.goals[index].lift().is_some() && outcome != Outcome::Achieved,
                );
                let legs = plot.goals[index..]
                    .iter()
                    .take_while(|goal| fails_lift && goal.ordered == ordered)
                    .count();
                plot.goals[index..index + legs.max(1)]
                    .iter_mut()
                    .for_each(|goal| goal.ended = Some((outcome, why.clone())));
            }
        }
        plot.fix_position_under_way();
        Ok(plot)
    }

    pub fn platforms(&self) -> impl Iterator<Item = &'a Platform> + use<'a> {
        let (roster, catalogue) = (&self.estimate.roster, &self.setting.catalogue);
        self.march.iter().map(move |&rank| &catalogue[roster.platform(rank)])
    }

    pub fn class(&self) -> Class {
        self.setting.catalogue[self.estimate.roster.platforms[0]].class
    }

    pub fn cruise_mps(&self) -> f64 {
        self.platforms().map(|platform| platform.mobility.cruise_mps).fold(f64::MAX, f64::min)
    }

    /// The speed into and out of a position.
    pub fn creep_mps(&self) -> f64 {
        self.cruise_mps().min(0.85 * CREEP_MPS)
    }

    fn fix_start(&mut self) {
        let Estimate { here, landed, roster, .. } = self.estimate;
        let step = self.estimate.step();
        self.start = step.map(|step| step.before.clone()).unwrap_or_default();
        self.start.at = match step.map(|step| step.activity) {
            None => {
                self.start.grounded = *landed && self.class() == Class::Helicopter;
                let at_home = roster.spots.iter().any(|spot| spot.distance_m(*here) < 200.0);
                match self.estimate.deck {
                    Some(deck) => self.on_deck(deck),
                    None if at_home && roster.ship.is_none() => self.home(*here),
                    None => self.place("start", *here, *here),
                }
            }
            Some(Activity::Travel(_)) => self.place("here", *here, *here),
            Some(Activity::Escort) if step.is_some_and(|step| self.has_ended(step.goal)) => {
                self.place("here", *here, *here)
            }
            Some(Activity::Hold { .. }) if self.start.grounded => {
                self.estimate.deck.map_or(self.start.at.clone(), |deck| self.on_deck(deck))
            }
            // Until it is known whether the position still serves, the unit is taken to have reached it.
            Some(Activity::Scout(position) | Activity::Occupy(position)) => {
                self.old.positions[position].name.clone()
            }
            Some(activity) => {
                let has_more = self.goals.iter().any(|goal| goal.ended.is_none());
                let is_given_up =
                    matches!(activity, Activity::Load(_)) && step.is_some_and(|it| self.has_ended(it.goal));
                let is_refuelling =
                    step.and_then(|step| self.goals.get(step.goal)?.leg()) == Some(Leg::Refuel);
                self.start.grounded |=
                    (matches!(activity, Activity::Land(_)) && has_more && !is_refuelling) || is_given_up;
                self.start.at.clone()
            }
        };
        self.cursor = self.start.at.clone();
        self.keep(&self.cursor.clone());
    }

    fn has_ended(&self, goal: usize) -> bool {
        let name =
            self.estimate.previous.as_ref().and_then(|(briefing, _)| Some(&briefing.goals.get(goal)?.name));
        !self.goals.iter().any(|goal| Some(&goal.name) == name && goal.ended.is_none())
    }

    /// What the unit is doing now.
    pub fn activity(&self) -> Option<Activity> {
        self.estimate.step().map(|step| step.activity)
    }

    /// A move to a position that still serves goes on. Otherwise the unit counts as being there, but not in order.
    fn fix_position_under_way(&mut self) {
        let Some(step) = self.estimate.step().filter(|_| !self.estimate.has_scouted()) else { return };
        if matches!(step.activity, Activity::Scout(_) | Activity::Occupy(_)) {
            let position = self.chart.position(&self.start.at);
            let serves = |position: &Position| {
                self.goals.iter().any(|goal| goal.ended.is_none() && goal.name == position.goal)
            };
            if position.is_some_and(serves) {
                self.keep(&step.before.at);
                self.start = step.before.clone();
            } else {
                self.start.occupying = false;
            }
        }
    }

    /// Copies a place or a position from the old chart. A position serves no goal until one claims it.
    pub fn keep(&mut self, name: &str) {
        if self.chart.names().any(|drawn| drawn == name) {
            return;
        }
        self.chart.places.extend(self.old.place(name).cloned());
        if let Some(position) = self.old.position(name) {
            self.keep(&position.holding);
            // A position comes after the one that it is entered from.
            let at = self.chart.positions.iter().position(|next| next.shifted_from.as_deref() == Some(name));
            let kept = Position { goal: String::new(), ..position.clone() };
            self.chart.positions.insert(at.unwrap_or(self.chart.positions.len()), kept);
        }
    }

    /// `label` itself, unless that has been used.
    pub fn name(&mut self, label: &str) -> String {
        let mut name = label.to_owned();
        let goals = self.goals.iter().map(|goal| goal.name.as_str());
        let used: Vec<_> =
            self.old.names().chain(self.chart.names()).chain(goals).map(str::to_lowercase).collect();
        while used.contains(&name.to_lowercase()) || (self.estimate.is_repair() && name == label) {
            self.chart.redrawn += 1;
            name = format!("{label}#{}", self.chart.redrawn);
        }
        name
    }

    /// The place from which the next route starts.
    pub fn gathering_place(&self) -> &Place {
        let name = self.chart.position(&self.cursor).map_or(&self.cursor, |position| &position.holding);
        self.chart.place(name).expect("the cursor, and every position's holding area, is on the chart")
    }

    fn draw_goal(&mut self, index: usize) -> Result<(), Ending> {
        let task = self.goals[index].task.clone();
        let windows =
            || task.measures().map(|measure| (measure, measure.limits.active_s(self.setting.start)));
        self.goals[index].not_before_s = self.earliest_s(index)?;
        self.eta_s = self.eta_s.max(self.goals[index].not_before_s);
        if let Some(closed) = task.measures().find(|measure| measure.kind == MeasureKind::ClosedArea) {
            return Err(unachievable(format!("{} is closed", closed.name)));
        }
        let drawn = (self.chart.routes.len(), self.cursor.clone());
        let from = self.gathering_place().at;
        match &task {
            Task::Move { to: Some(berth), .. } if self.goals[index].rearms_at.is_some() => {
                self.draw_rearming(index, &berth.name, berth.shape.centre())?
            }
            Task::Move { route, to, pace, .. } => {
                let end = route.as_ref().and_then(|route| route.waypoints().pop()).unwrap_or(from);
                let (label, at) = match (to, route) {
                    (Some(to), _) => (self::label(to).to_owned(), to.shape.centre()),
                    (None, route) => (format!("end of {}", route.as_ref().map_or("", self::label)), end),
                };
                // Once it is out, it makes do with ground nearby.
                if let Some(area) = self.hazards.closed_at(at).filter(|_| !self.estimate.committed) {
                    return Err(unachievable(format!("{label} lies in the closed area {area}")));
                }
                let to = self.place_near(&label, at, from);
                self.draw_route(index, route.as_ref(), &to, *pace)?;
            }
            Task::Return { route, pace, .. } => {
                let at = self.estimate.base.place;
                let home = match self.reopening_s(
                    at,
                    self.eta_s..self.eta_s + from.distance_m(at) / self.speed_mps(*pace) + SLACK_S,
                ) {
                    Some((_, open_s)) if open_s > self.eta_s + LONGEST_WAIT_S => {
                        self.place_near("open ground near home", at, from)
                    }
                    closing => {
                        self.goals[index].not_before_s = closing.map_or(0.0, |(_, open_s)| open_s);
                        self.home(from)
                    }
                };
                // A route that is not active is no reason to stay out.
                let open = |route: &&Measure| {
                    let (active, seconds) = (
                        route.limits.active_s(self.setting.start),
                        length_m(route.shape.points()) / self.speed_mps(*pace),
                    );
                    (active.start <= self.eta_s && active.end > self.eta_s + seconds)
                        || self.is_on(index, route)
                };
                let route = route.as_ref().filter(open);
                if self.goals[..index].last().is_some_and(|goal| goal.lift().is_some()) {
                    self.join_route(index, route, from, at);
                }
                return self.draw_route(index, route, &home, *pace);
            }
            Task::AttackByFire { .. } => self.draw_attack(index)?,
            Task::Lift(lift) => self.draw_leg(index, lift)?,
            Task::Reconnoitre { route, pace } => self.draw_reconnaissance(index, route, *pace)?,
            Task::Survey(_) => return Err(unachievable("only unmanned aircraft can fly a survey")),
            Task::Unsupported { name, .. } => {
                return Err(unachievable(format!("it cannot carry out a {name}")));
            }
        }
        let deadline_s = if self.is_under_way(index) { self.estimate.now_s } else { self.eta_s };
        let Some((measure, _)) = windows().find(|(_, active)| active.end < deadline_s) else { return Ok(()) };
        let (routes, cursor) = drawn;
        self.chart.routes.truncate(routes);
        self.chart.zones.retain(|zone| zone.goal != self.goals[index].name);
        self.cursor = cursor;
        Err(unachievable(format!("{} is not active for long enough", measure.name)))
    }

    fn is_on(&self, goal: usize, ordered: &Measure) -> bool {
        let is_it = |route: &Route| {
            route.goal == self.goals[goal].name && route.is_ordered && route.limits == ordered.limits
        };
        matches!(self.estimate.step().map(|step| step.activity), Some(Activity::Travel(route)) if is_it(&self.old.routes[route]))
    }

    pub fn is_under_way(&self, goal: usize) -> bool {
        let Some((briefing, current)) = &self.estimate.previous else { return false };
        briefing
            .goals
            .get(briefing.steps[*current].goal)
            .is_some_and(|under_way| under_way.name == self.goals[goal].name)
    }

    pub fn speed_mps(&self, pace: Pace) -> f64 {
        let creeps = pace.mode == Some(FlightMode::NapOfTheEarth) && self.class() == Class::Helicopter;
        pace.speed_mps.unwrap_or(if creeps { CREEP_MPS } else { self.cruise_mps() })
    }
}

/// A measure that is written in line is named by its list of places, which is too long to say.
pub(super) fn label(measure: &Measure) -> &str {
    match measure.kind {
        _ if !measure.name.contains(';') => &measure.name,
        MeasureKind::Route => "the route",
        _ => "the area",
    }
}

/// An area's radius. A bare point stands for the ground around it.
pub(super) fn radius_m(area: &Shape) -> f64 {
    area.radius_m().max(300.0)
}
