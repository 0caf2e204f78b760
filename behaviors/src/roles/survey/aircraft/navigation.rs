//! Keeping a course laid ahead of the aircraft, one step at a time.

use super::paths::next_point;
use super::{Beliefs, Cockpit, Mark};
use crate::interface::Note;
use crate::reasoning::conflict::Tick;
use crate::roles::survey::Point;
use crate::roles::survey::flying::{Course, Destination, Fix, Obstacle, Planner};
use crate::roles::survey::map::Site;

/// A target is served from this near.
pub const SERVED_M: f64 = 180.0;
/// A new course begins no sooner than this, in the air and on the ground.
pub const NOTICE: [Tick; 2] = [2, 4];
/// The most steps that it lays in one slot.
const MOST_STEPS: usize = 6;
/// An errand may cost this many setbacks, beside a step's worth for each step of its length.
const SETBACKS: u32 = 48;
pub const NO_WAY: u32 = 6;
/// After so many slots with others in its way, it may be in theirs.
pub const BLOCKED_SLOTS: u32 = 4;

impl Beliefs {
    /// Where and when the next step begins, and whether that is on the ground.
    pub(super) fn frontier(&self, c: &Cockpit) -> (Fix, Tick, bool) {
        let Some(course) = &self.flight.course else {
            // Two who have not heard each other still do not launch at once, and so the later sees the earlier.
            let (step, soonest) = (self.launch_step(), c.now() + NOTICE[1]);
            let tick = soonest
                + (Tick::from(self.rank) % step + step - (soonest + step - c.map.issued % step) % step)
                    % step;
            return (Fix::new(c.here, c.own.heading, c.own.at.height_msl_m), tick, true);
        };
        let tick = course.end().max(c.now() + NOTICE[0]);
        (course.fix(tick, &c.airframe), tick, false)
    }

    fn launch_step(&self) -> Tick {
        self.roster.names.len().min(6) as Tick
    }

    pub(super) fn parked(&self) -> Vec<Point> {
        let others = self.board.everyone().filter(|other| other.from != self.rank);
        others.map(|other| other.field.map(f64::from).into()).collect()
    }

    fn planner<'a>(&'a self, c: &Cockpit<'a>) -> Planner<'a> {
        let traffic = self
            .board
            .present()
            .filter(|other| other.from != self.rank)
            .filter_map(|other| other.track.as_ref());
        Planner {
            traffic: traffic.collect(),
            parked: self.parked(),
            launch_step: self.launch_step(),
            ..Planner::new(self.sky(c), c.airframe)
        }
    }

    /// How many waypoints it will have passed at the end of its course.
    pub(super) fn planned(&self) -> usize {
        let passed =
            |&(_, mark): &(Tick, Mark)| if let Mark::Waypoint(at) = mark { Some(at + 1) } else { None };
        self.flight.marks.iter().rev().find_map(passed).unwrap_or(self.flight.passed)
    }

    pub(super) fn is_course_short(&self, c: &Cockpit) -> bool {
        self.flight.course.as_ref().is_none_or(|course| {
            f64::from(course.end()) < c.now_s + c.map.round_s + 8.0 && !course.is_landing()
        })
    }

    pub(super) fn is_committed_to_land(&self, c: &Cockpit) -> bool {
        self.flight
            .course
            .as_ref()
            .is_some_and(|course| course.is_landing() && course.fix(c.now() + 5, &c.airframe).is_low)
    }

    /// It has only the fuel to get home.
    pub(super) fn is_bingo(&self, c: &Cockpit) -> bool {
        let back_s = 1.3 * (self.flight.field - c.here).norm() / c.airframe.speed_mps;
        !c.own.landed
            && (Self::fuel(c) - 0.05) * c.airframe.endurance_s
                < back_s + (0.1 * c.airframe.endurance_s).min(300.0)
    }

    /// What to lay a course to next, if anything is ready for it.
    pub(super) fn errand(&self, c: &Cockpit) -> Option<Mark> {
        if self.is_bingo(c) || c.own.being_serviced || self.is_committed_to_land(c) {
            return None;
        }
        let planned = self.planned();
        if self.is_ferrying {
            return (planned < c.map.waypoints.len()).then_some(Mark::Waypoint(planned));
        }
        let (sky, stage) = (self.sky(c), self.open_stage());
        let is_ready = |&&site: &&Site| {
            c.map.target_at(site).stage <= stage
                && sky.closure(c.map.point(site)).is_none()
                && self.comes_in_turn(c, site, false)
        };
        let &site = self.tour.iter().find(is_ready)?;
        Some(if planned < c.map.target_at(site).gate.into() {
            Mark::Waypoint(planned)
        } else {
            Mark::Site(site)
        })
    }

    /// Whether all that a site must come after will be done before the aircraft can be there.
    fn comes_in_turn(&self, c: &Cockpit, site: Site, for_certain: bool) -> bool {
        c.map.target_at(site).after.iter().map(|&first| usize::from(first)).all(|first| {
            let (from, tick, _) = self.frontier(c);
            // The word of it must have got here, too.
            let by_s = f64::from(tick) + ((c.map.point(site) - from.pose.at).norm() - 2.0 * SERVED_M) / c.airframe.speed_mps - 2.0 * c.map.round_s;
            let is_mine = |&(_, mark): &(Tick, Mark)| matches!(mark, Mark::Site(site) if c.map.target_of(site) == first);
            let mut claims = self.board.present().filter(|other| other.from != self.rank).flat_map(|other| &other.claims);
            self.board.done.has(first)
                || self.flight.marks.iter().any(is_mine)
                || claims.any(|claim| c.map.target_of(claim.site) == first && f64::from(claim.eta) < by_s && (claim.is_firm || !for_certain))
        })
    }

    pub(super) fn run_errands(&mut self, c: &mut Cockpit) {
        if self.flight.is_homeward && self.errand(c).is_some() {
            self.break_off(c, self.turning_point(c));
        }
        for _ in 0..MOST_STEPS {
            let Some(mark) = self.errand(c).filter(|_| self.is_course_short(c)) else { break };
            self.flight.is_weary = false;
            if !self.step_toward(c, mark) {
                break;
            }
        }
    }

    /// The first tick at which it can leave its course without losing a site.
    pub(super) fn turning_point(&self, c: &Cockpit) -> Tick {
        let sites = self.flight.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Site(_)));
        sites.fold(c.now() + NOTICE[0], |latest, &(tick, _)| latest.max(tick))
    }

    /// False if it can lay no more in this slot.
    fn step_toward(&mut self, c: &mut Cockpit, mark: Mark) -> bool {
        let (map, (from, tick, _)) = (c.map, self.frontier(c));
        let after = |site: Option<Site>| {
            self.tour
                .iter()
                .find(|&&next| Some(next) != site)
                .map_or(self.flight.field, |&next| map.point(next))
        };
        let (goal, then, waypoint) = match mark {
            Mark::Site(site) => (map.point(site), after(Some(site)), None),
            Mark::Waypoint(at) => {
                let next = map.waypoints.get(at + 1).map_or(after(None), |next| map.graph.point(next.node));
                (map.graph.point(map.waypoints[at].node), next, Some(&map.waypoints[at]))
            }
        };
        let mut sky = self.sky(c);
        sky.corridor_agl_m = waypoint.and_then(|waypoint| waypoint.corridor_agl_m);
        // A route that is not open is left for a way of the aircraft's own.
        let is_shut =
            waypoint.is_some_and(|it| !it.active_s.contains(&tick.into()) || !sky.is_open(goal, 0.0));
        if is_shut || self.is_hopeless(c, goal) {
            self.flight.setbacks = 0;
            match mark {
                Mark::Waypoint(_) => self.flight.marks.push((tick, mark)),
                Mark::Site(site) => {
                    self.unable.add(map.target_of(site));
                    self.tour.retain(|&other| other != site);
                }
            }
            return true;
        }
        let Some((point, next)) = next_point(c, &sky, from.pose.at, goal) else {
            return self.meet(c, Obstacle::Sky);
        };
        let site = if let (Mark::Site(site), None) = (mark, next) { Some(site) } else { None };
        if site.is_some_and(|site| !self.comes_in_turn(c, site, true)) {
            return false;
        }
        let to = Destination::Over { point, then: next.or(Some(then)), is_target: site.is_some() };
        let is_laid = self.lay(c, to, sky.corridor_agl_m);
        if let Some(course) = self.flight.course.as_ref().filter(|_| is_laid && next.is_none()) {
            self.flight.marks.push((course.end(), mark));
            self.tour.retain(|&other| Some(other) != site);
        }
        is_laid
    }

    fn is_hopeless(&self, c: &Cockpit, goal: Point) -> bool {
        let steps = (goal.norm() + (goal - c.here).norm() + c.here.norm()) / c.airframe.step_m();
        self.flight.setbacks > SETBACKS + 2 * steps as u32
    }

    pub(super) fn head_home(&mut self, c: &mut Cockpit) {
        for _ in 0..MOST_STEPS {
            if !self.is_course_short(c) {
                break;
            }
            let (sky, from, next) =
                (self.sky(c), self.frontier(c).0.pose.at, self.planned().max(c.map.egress));
            self.flight.is_homeward = true;
            if next < c.map.waypoints.len() && !self.is_bingo(c) && !c.own.landed {
                if self.step_toward(c, Mark::Waypoint(next)) {
                    continue;
                }
                break;
            }
            let field = self.flight.field;
            let is_shut =
                !sky.is_open(field, 0.0) && (self.is_bingo(c) || !self.lasting_sky(c).is_open(field, 0.0));
            if is_shut || self.is_hopeless(c, field) {
                self.flight.field = self.diversion(c, &sky, from).unwrap_or(field);
                self.flight.setbacks = 0;
            }
            let is_laid = match next_point(c, &sky, from, self.flight.field) {
                Some((field, None)) => self.lay(c, Destination::Field(field), None),
                Some((point, then)) => self.lay(c, Destination::Over { point, then, is_target: false }, None),
                None => self.meet(c, Obstacle::Sky),
            };
            if !is_laid {
                break;
            }
        }
    }

    /// Adds a step to its course, if the conflict solver finds one.
    pub(super) fn lay(
        &mut self,
        c: &mut Cockpit,
        to: Destination,
        corridor_agl_m: Option<(f64, f64)>,
    ) -> bool {
        let ((from, tick, is_on_ground), mut planner) = (self.frontier(c), self.planner(c));
        planner.draughtsman.sky.corridor_agl_m = corridor_agl_m;
        let step = match planner.step(from, tick, is_on_ground, to) {
            Ok(step) => step,
            Err(obstacle) => return self.meet(c, obstacle),
        };
        if step.waited > 0 || step.is_rerouted {
            c.notes.push(Note::GaveWay { waited_s: step.waited, rerouted: step.is_rerouted });
        }
        self.splice(c, step.course);
        (self.flight.setbacks, self.flight.blocked) = (self.flight.setbacks + 1, 0);
        true
    }

    /// Follows its course up to the start of another.
    pub(super) fn splice(&mut self, c: &Cockpit, mut next: Course) {
        if let Some(course) =
            self.flight.course.as_ref().filter(|course| course.start.max(c.now()) < next.start)
        {
            let head = course.between(c.now(), next.start - 1, &c.airframe);
            (next.start, next.fixes) = (head.start, [head.fixes, next.fixes].concat());
        }
        self.flight.course = Some(next);
    }

    /// Counts the cost of a step that cannot be laid. Always false.
    fn meet(&mut self, c: &Cockpit, obstacle: Obstacle) -> bool {
        let (from, _, is_on_ground) = self.frontier(c);
        let will_pass = self.sky(c).zone_count() > self.lasting_sky(c).zone_count() && !self.is_bingo(c);
        let (blocked, setbacks) = match obstacle {
            Obstacle::Traffic => (1, 0),
            Obstacle::Sky if will_pass => (1, 0),
            Obstacle::Sky => (BLOCKED_SLOTS, NO_WAY),
        };
        (self.flight.blocked, self.flight.setbacks) =
            (self.flight.blocked + blocked, self.flight.setbacks + setbacks);
        if is_on_ground
            && setbacks > 0
            && (self.flight.is_stranded && self.flight.setbacks >= SETBACKS
                || !self.planner(c).can_take_off(from))
        {
            self.stand_down(c);
        }
        false
    }
}
