//! Watching the course that is laid: what it has passed, and whether it is still good.

use super::navigation::{BLOCKED_SLOTS, NO_WAY, NOTICE, SERVED_M};
use super::paths::refuge;
use super::{Beliefs, Cockpit, Mark};
use crate::interface::{Note, Outcome};
use crate::reasoning::conflict::Tick;
use crate::roles::passage::compass;
use crate::roles::survey::flying::{Course, Destination, Ending, Fix, GRACE, Planner};
use crate::roles::survey::map::Site;

impl Beliefs {
    /// Leaves a hold that is closed, in another's way, or no place to go on from.
    pub(super) fn make_room(&mut self, c: &mut Cockpit) {
        let Some(Course { ending: Ending::Hold { .. }, .. }) = self.flight.course else { return };
        if !self.is_course_short(c) {
            return;
        }
        let (from, sky) = (self.frontier(c).0.pose.at, self.sky(c));
        if self.is_trespassing(c)
            && !sky.is_open(from, 2.0 * c.airframe.radius_m)
            && let Some(refuge) = refuge(c, &sky, from)
        {
            if self.lay(c, Destination::Refuge(refuge), None) {
                self.flight.excused = self.frontier(c).1;
            }
        } else if self.flight.blocked >= BLOCKED_SLOTS || self.is_trespassing(c) || self.conflict(c).is_some()
        {
            let ways = (0..7).map(|turn| compass(c.now() as usize + usize::from(self.rank) + 3 * turn, 7));
            let mut points = ways.map(|way| from + way * (900.0 + c.airframe.radius_m));
            if let Some(point) =
                points.find(|&point| sky.crossing_m(from, point, c.airframe.gradient()).is_some())
            {
                self.lay(c, Destination::Over { point, then: None, is_target: false }, None);
            }
        }
    }

    /// Whether the rest of its course enters a closed area, or ends in a hold that is not allowed.
    fn is_trespassing(&self, c: &Cockpit) -> bool {
        let Some(course) = self.flight.course.as_ref().filter(|_| !c.map.zones.is_empty()) else {
            return false;
        };
        let planner = Planner::new(self.sky(c), c.airframe);
        let mut ahead =
            (c.now().max(self.flight.excused + 1)..=course.end()).map(|tick| course.fix(tick, &c.airframe));
        ahead.any(|fix| !planner.draughtsman.sky.is_open(fix.pose.at, -5.0))
            || matches!(course.ending, Ending::Hold { turn } if !planner.draughtsman.may_hold(&course.fix(course.end(), &c.airframe), turn))
    }

    /// When it first comes too near a senior aircraft, or one that has had its chance to give way.
    fn conflict(&self, c: &Cockpit) -> Option<Tick> {
        let course = self.flight.course.as_ref()?;
        let first = (c.now() + NOTICE[0]).max(course.start).max(self.flight.excused);
        let last = course.end().max(first) + if course.is_landing() { 0 } else { 60 };
        let soon = last.min(c.now() + 2 * c.map.round_s as Tick + 15);
        let others = self.board.present().filter(|other| other.from != self.rank);
        others
            .filter_map(|other| {
                other.track.as_ref()?.crosses(
                    first..=if other.from < self.rank { last } else { soon },
                    course,
                    &c.airframe,
                )
            })
            .min()
    }

    pub(super) fn check_course(&mut self, c: &Cockpit) {
        let (now, is_outdated) = (c.now(), std::mem::take(&mut self.flight.is_outdated));
        if let Some(course) = self.flight.course.as_mut().filter(|course| course.start < now) {
            *course = course.between(now, course.end(), &c.airframe);
        }
        if is_outdated || self.is_trespassing(c) {
            self.break_off(c, now + NOTICE[0]);
        } else if let Some(tick) = self.conflict(c) {
            self.break_off(c, now + NOTICE[0]);
            if tick < now + GRACE {
                self.flight.excused = now + NOTICE[0] + GRACE;
            }
        }
    }

    /// Ends its course in a hold, as soon after a tick as it can. One that has begun to land goes on with that.
    pub(super) fn break_off(&mut self, c: &Cockpit, tick: Tick) {
        let (Some(course), airframe) = (&self.flight.course, &c.airframe) else { return };
        if course.start > c.now() && c.own.landed && (tick <= course.start || self.flight.marks.is_empty()) {
            return self.scrap_course();
        }
        let Some(first) =
            (tick..=tick.max(course.end() + 1)).find(|&tick| !course.fix(tick, airframe).is_low)
        else {
            return;
        };
        let (draughtsman, fix) =
            (Planner::new(self.sky(c), *airframe).draughtsman, |tick| course.fix(tick, airframe));
        let is_good = |&tick: &Tick| {
            !airframe.hovers && !fix(tick).is_low && draughtsman.sky.is_open(fix(tick).pose.at, 0.0)
        };
        let hold = (first..first + 30).take_while(is_good).step_by(3).find_map(|start| {
            let turn = draughtsman.turn_to_hold(&fix(start))?;
            Some(Course { start, fixes: vec![fix(start)], ending: Ending::Hold { turn } })
        });
        let speed_mps = (fix(first + 1).pose.at - fix(first).pose.at).norm();
        let next = hold.unwrap_or_else(|| draughtsman.recovery(fix(first), speed_mps, first));
        self.unmark(next.start + 1);
        self.splice(c, next);
    }

    pub(super) fn scrap_course(&mut self) {
        self.unmark(0);
        (self.flight.course, self.flight.is_hooked) = (None, false);
    }

    /// What the course would have passed from a tick on is to be planned again.
    fn unmark(&mut self, tick: Tick) {
        let lost = self.flight.marks.extract_if(.., |(at, _)| *at >= tick);
        let sites = lost.filter_map(|(_, mark)| if let Mark::Site(site) = mark { Some(site) } else { None });
        self.tour.splice(..0, sites);
        self.flight.is_homeward = false;
    }

    /// At every decision: has it taken off or landed, passed anything, or lost its course?
    pub(super) fn take_stock(&mut self, c: &mut Cockpit) {
        const LOST_M: f64 = 150.0;
        let was_airborne = std::mem::replace(&mut self.flight.is_airborne, !c.own.landed);
        let course = self.flight.course.as_ref();
        if c.own.landed && (was_airborne || course.is_some_and(|course| c.now() > course.start + 3)) {
            self.scrap_course();
            if self.is_ferrying && was_airborne {
                self.stand_down(c);
            }
            (self.flight.passed, self.flight.setbacks, self.flight.is_stranded) = (0, 0, false);
            self.flight.field = self.roster.home.offset_to(self.roster.spots[usize::from(self.rank)]);
        } else if !c.own.landed
            && course.is_none_or(|course| (course.at(c.now_s, &c.airframe).0 - c.here).norm() > LOST_M)
            && !self.flight.is_hooked
        {
            self.recover(c);
        }
        for at in (0..self.flight.marks.len()).rev() {
            match self.flight.marks[at] {
                (_, Mark::Site(site)) if self.is_over(c, site) => self.serve(c, site),
                (tick, Mark::Site(site)) if c.now() > tick + 5 => {
                    self.tour.insert(0, site);
                    self.flight.setbacks += NO_WAY;
                }
                (tick, Mark::Waypoint(waypoint)) if c.now() >= tick && !c.own.landed => {
                    (self.flight.passed, self.flight.setbacks) = (self.flight.passed.max(waypoint + 1), 0);
                }
                _ => continue,
            }
            self.flight.marks.remove(at);
        }
        self.is_ferrying &= self.flight.passed < c.map.waypoints.len();
    }

    /// Starts afresh from where it really is.
    pub(super) fn recover(&mut self, c: &Cockpit) {
        self.scrap_course();
        let heading = c.own.velocity.try_normalize(0.5).unwrap_or(c.own.heading);
        let from = Fix::new(c.here - c.own.velocity * c.now_s.fract(), heading, c.own.at.height_msl_m);
        self.flight.course = Some(Planner::new(self.sky(c), c.airframe).draughtsman.recovery(
            from,
            c.own.velocity.norm(),
            c.now(),
        ));
    }

    fn is_over(&self, c: &Cockpit, site: Site) -> bool {
        let is_in_turn = c.map.target_at(site).after.iter().all(|&first| self.board.done.has(first.into()));
        !c.own.landed && (c.map.point(site) - c.here).norm() < SERVED_M && is_in_turn
    }

    fn serve(&mut self, c: &mut Cockpit, site: Site) {
        let target = c.map.target_of(site);
        if !self.board.done.has(target) {
            let (order, task) = (c.map.order.clone(), c.map.targets[target].name.clone());
            let reason = format!("served at {:.5}", self.roster.home.moved(c.map.point(site)));
            c.notes.push(Note::TaskEnded { order, task, outcome: Outcome::Achieved, reason });
        }
        self.board.done.add(target);
        self.flight.setbacks = 0;
    }
}
