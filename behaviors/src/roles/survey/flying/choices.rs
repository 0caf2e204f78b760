//! One step of a course: the legs that could make it, and the conflict solver's choice of one and of when to fly it.

use sortie_terrain::right_of;

use super::curves::{Curve, Pose};
use super::legs::Draughtsman;
use super::track::ABOVE_M;
use super::{Airframe, Course, Ending, Fix, Sky, Track};
use crate::reasoning::conflict::{Calendar, Exit, Halt, NEVER, Tick, Ways, find_way};
use crate::roles::survey::Point;

/// From one level to the next, and the delay that is worth it to stay one lower.
const LEVEL_M: f64 = ABOVE_M + 7.0;
const LEVEL_S: f64 = 2.0;
const DOG_LEG_M: f64 = 600.0;
/// It looks for a way again in its next slot, rather than plan a longer wait.
const LONGEST_WAIT: Tick = 130;
/// The time that it has to get clear of one who is already too near.
pub const GRACE: Tick = 15;
const ANY_HEIGHT: (f64, f64) = (f64::MIN, f64::MAX);

#[derive(Clone, Copy, Debug)]
pub enum Destination {
    /// A point to pass on the way to another, and whether to go right over it.
    Over {
        point: Point,
        then: Option<Point>,
        is_target: bool,
    },
    Field(Point),
    /// A point outside the closed area that it is in, or cannot miss.
    Refuge(Point),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// The terrain or the airspace leaves no way.
    Sky,
    Traffic,
}

pub struct Planner<'a> {
    pub draughtsman: Draughtsman<'a>,
    pub traffic: Vec<&'a Track>,
    /// Where the others stand or will land.
    pub parked: Vec<Point>,
    /// It may take off at only every so many ticks.
    pub launch_step: Tick,
}

pub struct Step {
    /// From the tick at which it was asked to begin; from the launch, if that was on the ground.
    pub course: Course,
    pub waited: Tick,
    /// It goes higher, or farther round, than it would alone.
    pub is_rerouted: bool,
}

/// How many alternatives to draw.
#[derive(Clone, Copy)]
struct Breadth {
    lanes: usize,
    traces: usize,
    levels: u8,
    dog_legs: bool,
}

const NARROW: Breadth = Breadth { lanes: 1, traces: 1, levels: 3, dog_legs: false };
const WIDE: Breadth = Breadth { lanes: 6, traces: 2, levels: 8, dog_legs: true };

impl<'a> Planner<'a> {
    pub fn new(sky: Sky<'a>, airframe: Airframe) -> Self {
        Self {
            draughtsman: Draughtsman { sky, airframe },
            traffic: Vec::new(),
            parked: Vec::new(),
            launch_step: 1,
        }
    }

    pub fn can_take_off(&self, from: Fix) -> bool {
        !Choices::new(self, from, 0, true).climbs(from.pose.at, 1).is_empty()
    }

    pub fn step(&self, from: Fix, at: Tick, is_on_ground: bool, to: Destination) -> Result<Step, Obstacle> {
        let attempt = |breadth| {
            let mut choices = Choices::new(self, from, at, is_on_ground);
            choices.draw(to, breadth);
            if choices.legs.is_empty() {
                Err(Obstacle::Sky)
            } else {
                choices.choose().ok_or(Obstacle::Traffic)
            }
        };
        attempt(NARROW).ok().filter(|step| step.waited == 0).map_or_else(|| attempt(WIDE), Ok)
    }
}

struct Node {
    fix: Fix,
    /// How it would stay there. `None` where it cannot, and on the ground before the launch.
    ending: Option<Ending>,
    calendar: Calendar,
    is_goal: bool,
    left: Tick,
}

struct Leg {
    from: usize,
    to: usize,
    /// From the tick after it leaves.
    fixes: Vec<Fix>,
}

struct Choices<'a> {
    planner: &'a Planner<'a>,
    start: Tick,
    is_on_ground: bool,
    /// Each track, and the tick from which it must be kept clear of.
    traffic: Vec<(&'a Track, Tick)>,
    /// The first is the start.
    nodes: Vec<Node>,
    legs: Vec<Leg>,
}

impl<'a> Choices<'a> {
    fn new(planner: &'a Planner<'a>, from: Fix, start: Tick, is_on_ground: bool) -> Self {
        let is_upon_it = |track: &Track| {
            !is_on_ground
                && track.meets(start..=start + 2, 0.0, 0.0, |_| (from.pose.at, from.msl_m)).is_some()
        };
        let traffic =
            planner.traffic.iter().map(|&track| (track, start + if is_upon_it(track) { GRACE } else { 0 }));
        let mut choices = Self {
            planner,
            start,
            is_on_ground,
            traffic: traffic.collect(),
            nodes: Vec::new(),
            legs: Vec::new(),
        };
        let turn = if is_on_ground { None } else { planner.draughtsman.turn_to_hold(&from) };
        choices.add_node(from, turn.map(|turn| Ending::Hold { turn }), false, 0.0);
        if turn.is_none() && !is_on_ground {
            choices.nodes[0].calendar.take(0..NEVER);
        }
        choices
    }

    fn add_node(&mut self, fix: Fix, ending: Option<Ending>, is_goal: bool, left_s: f64) -> usize {
        let (mut calendar, radius_m) = (Calendar::default(), self.planner.draughtsman.airframe.radius_m);
        if let Some(Ending::Hold { turn }) = ending {
            for &(track, from) in &self.traffic {
                track.book(&mut calendar, from, (fix.pose.centre(turn, radius_m), fix.msl_m), radius_m);
            }
        }
        self.nodes.push(Node { fix, ending, calendar, is_goal, left: left_s as Tick });
        self.nodes.len() - 1
    }

    fn add_leg(
        &mut self,
        from: usize,
        fixes: Vec<Fix>,
        ending: Ending,
        is_goal: bool,
        left_s: f64,
    ) -> Option<usize> {
        let to = self.add_node(*fixes.last()?, Some(ending), is_goal, left_s);
        self.legs.push(Leg { from, to, fixes });
        Some(to)
    }

    fn draw(&mut self, to: Destination, breadth: Breadth) {
        let (Destination::Over { point, .. } | Destination::Field(point) | Destination::Refuge(point)) = to;
        let (draughtsman, from) = (&self.planner.draughtsman, self.nodes[0].fix);
        if self.is_on_ground {
            for climb in self.climbs(point, breadth.lanes) {
                self.draw_on(
                    0,
                    &climb,
                    to,
                    Breadth { traces: 1, lanes: 1, levels: breadth.levels.min(5), ..breadth },
                );
            }
            return;
        }
        self.draw_on(0, &[], to, breadth);
        let (way, airframe) = (point - from.pose.at, &draughtsman.airframe);
        if breadth.dog_legs && way.norm() > (4.0 * airframe.radius_m).max(DOG_LEG_M) {
            for side in [DOG_LEG_M, -DOG_LEG_M] {
                let by = from.pose.at + way / 2.0 + right_of(way.normalize()) * side;
                let Some(trace) = draughtsman.traces_to(from.pose, by, Some(point), 1.0).next() else {
                    continue;
                };
                let fixes = draughtsman.fly(&from, &trace, 0.0, ANY_HEIGHT).unwrap_or_default();
                if let Some(node) = self.add_leg(0, fixes, Ending::Hold { turn: trace.turn }, false, 0.0) {
                    self.draw_on(node, &[], to, NARROW);
                }
            }
        }
    }

    /// The ways off the ground.
    fn climbs(&self, toward: Point, count: usize) -> Vec<Vec<Fix>> {
        let (Planner { draughtsman, parked, .. }, from) = (self.planner, self.nodes[0].fix);
        if !draughtsman.airframe.hovers {
            let lanes = draughtsman.lanes(from.pose.at, toward, parked).enumerate();
            // After the best two, every third, so that they fan out.
            let fan = lanes.filter(|(at, _)| *at < 2 || at % 3 == 0).take(count);
            return fan.map(|(_, lane)| lane.climb(&draughtsman.airframe)).collect();
        }
        let top = draughtsman
            .sky
            .band(from.pose.at, from.pose.heading)
            .map(|band| Fix { msl_m: band.safe, ..from });
        let climb =
            |top: Fix| draughtsman.descent(&top, from.msl_m + 1.0).into_iter().rev().chain([top]).collect();
        top.map(climb).into_iter().collect()
    }

    /// Legs from a node that begin with some fixes.
    fn draw_on(&mut self, node: usize, begun: &[Fix], to: Destination, breadth: Breadth) {
        let (draughtsman, from) = (&self.planner.draughtsman, *begun.last().unwrap_or(&self.nodes[node].fix));
        let (point, then, precision) = match to {
            Destination::Over { point, then, is_target } => (point, then, if is_target { 2.0 } else { 0.5 }),
            Destination::Refuge(point) => return self.draw_escapes(point, breadth),
            Destination::Field(field) => return self.draw_landings(node, begun, field, breadth),
        };
        let leave_m = then
            .and_then(|then| draughtsman.sky.height_to_leave_m(point, then, draughtsman.airframe.gradient()));
        let ends_m =
            (leave_m.filter(|_| draughtsman.sky.height_agl_m.is_none()).unwrap_or(f64::MIN), f64::MAX);
        let traces = draughtsman.traces_to(from.pose, point, then, precision);
        for trace in
            traces.filter(|trace| draughtsman.fly(&from, trace, 0.0, ends_m).is_some()).take(breadth.traces)
        {
            let mut below_m = f64::MIN;
            for level in (0..breadth.levels).map(f64::from) {
                let fixes = draughtsman.fly(&from, &trace, level * LEVEL_M, ends_m).unwrap_or_default();
                let top_m = fixes.iter().map(|fix| fix.msl_m).sum::<f64>();
                if top_m > std::mem::replace(&mut below_m, top_m) + 1.0 {
                    let hold = Ending::Hold { turn: trace.turn };
                    self.add_leg(
                        node,
                        [begun, &fixes].concat(),
                        hold,
                        true,
                        trace.onward_s + level * LEVEL_S,
                    );
                }
            }
        }
    }

    /// Every tick in a closed area costs as much as a long wait.
    fn draw_escapes(&mut self, refuge: Point, breadth: Breadth) {
        let (sky, from) = (&self.planner.draughtsman.sky, self.nodes[0].fix);
        let anywhere =
            Draughtsman { sky: sky.without_closed_areas(), airframe: self.planner.draughtsman.airframe };
        for trace in anywhere.traces_to(from.pose, refuge, None, 1.0).take(6 * breadth.traces) {
            let inside = trace.poses.iter().filter(|pose| sky.closure(pose.at).is_some()).count();
            for level in (0..breadth.levels.min(4)).map(f64::from) {
                let fixes = anywhere.fly(&from, &trace, level * LEVEL_M, ANY_HEIGHT).unwrap_or_default();
                self.add_leg(
                    0,
                    fixes,
                    Ending::Hold { turn: trace.turn },
                    true,
                    30.0 * inside as f64 + level * LEVEL_S,
                );
            }
        }
    }

    fn draw_landings(&mut self, node: usize, begun: &[Fix], field: Point, breadth: Breadth) {
        let (Planner { draughtsman, parked, .. }, from) =
            (self.planner, *begun.last().unwrap_or(&self.nodes[node].fix));
        let (airframe, levels) = (&draughtsman.airframe, [0.0, 2.0, 4.0].into_iter().take(breadth.lanes));
        // The height for the targets does not hold for the approach.
        let draughtsman = Draughtsman { sky: draughtsman.sky.clone().at_height(None), airframe: *airframe };
        let mut add = |fixes: Option<Vec<Fix>>| {
            fixes
                .and_then(|fixes| {
                    self.add_leg(node, [begun, &fixes].concat(), Ending::Landing { field }, true, 0.0)
                })
                .is_some()
        };
        if airframe.hovers {
            let over = draughtsman.traces_to(from.pose, field, None, 1e3).next();
            for level in levels {
                add(over
                    .as_ref()
                    .filter(|trace| trace.poses.last().is_some_and(|end| (end.at - field).norm() < 1.0))
                    .and_then(|trace| {
                        let mut fixes = draughtsman.fly(&from, trace, level * LEVEL_M, ANY_HEIGHT)?;
                        fixes
                            .extend(draughtsman.descent(fixes.last()?, draughtsman.sky.ground_msl_m(field)?));
                        Some(fixes)
                    }));
            }
            return;
        }
        let mut wanted = breadth.lanes.max(2);
        for lane in draughtsman.lanes(field, from.pose.at, parked).step_by(breadth.traces) {
            let entry = lane.entry(airframe);
            let mut curves: Vec<_> = Curve::to_pose(from.pose, entry.pose, airframe.radius_m).collect();
            curves.sort_by(|a, b| a.length_m().total_cmp(&b.length_m()));
            let Some(trace) = curves.iter().find_map(|curve| draughtsman.trace(curve, true)) else {
                continue;
            };
            let approach = |level: f64| {
                let cap_m = if level == 0.0 {
                    entry.msl_m
                } else {
                    entry.msl_m + airframe.climb_mps * f64::from(airframe.lap) - 1.0
                };
                let mut fixes = draughtsman.fly(&from, &trace, level * LEVEL_M, (entry.msl_m, cap_m))?;
                let top = *fixes.last()?;
                // It can lose a little more than the lane asks for.
                if (top.msl_m - entry.msl_m).abs() > 12.0 {
                    fixes.extend(draughtsman.spiral(
                        &top,
                        draughtsman.turn_to_hold(&entry)?,
                        entry.msl_m,
                        entry.msl_m,
                    ));
                }
                fixes.extend(lane.glide(top.pose.at, airframe));
                Some(fixes)
            };
            wanted -= usize::from(levels.clone().filter(|&level| add(approach(level))).count() > 0);
            if wanted == 0 {
                break;
            }
        }
    }

    fn choose(&self) -> Option<Step> {
        let (stops, airframe) = (find_way(self, 0, self.start)?, &self.planner.draughtsman.airframe);
        let start = if self.is_on_ground { stops[0].leave } else { self.start };
        let mut course =
            Course { start, fixes: vec![self.nodes[0].fix], ending: self.nodes[stops.last()?.place].ending? };
        for pair in stops.windows(2) {
            let node = &self.nodes[pair[0].place];
            if let Some(Ending::Hold { turn }) = node.ending {
                course.fixes.extend(
                    (1..=pair[0].leave - pair[0].arrive).map(|tick| node.fix.held(turn, tick, airframe)),
                );
            }
            course.fixes.extend(&self.legs[pair[1].link?].fixes);
        }
        if self.is_on_ground {
            course.fixes[0] = Fix {
                pose: Pose { at: course.fixes[0].pose.at, ..course.fixes[1].pose },
                is_low: true,
                ..course.fixes[0]
            };
        }
        let flown = stops.windows(2).map(|pair| pair[1].arrive - pair[0].leave).sum::<Tick>();
        let alone = self.legs.iter().filter(|leg| leg.from == 0 && self.nodes[leg.to].is_goal);
        let best = alone.map(|leg| leg.fixes.len() as Tick + self.nodes[leg.to].left).min();
        let is_rerouted =
            best.is_some_and(|best| flown + self.nodes[stops[stops.len() - 1].place].left > best);
        Some(Step { waited: course.end() - self.start - flown, course, is_rerouted })
    }
}

impl Ways for Choices<'_> {
    fn exits(&self, place: usize) -> impl Iterator<Item = Exit> {
        let legs = self.legs.iter().enumerate().filter(move |(_, leg)| leg.from == place);
        legs.map(|(link, leg)| Exit { link, to: leg.to, ticks: leg.fixes.len() as Tick })
    }

    fn halt(&self, place: usize) -> Halt {
        let is_parked = place == 0 && self.is_on_ground;
        Halt {
            least: 0,
            step: if is_parked {
                self.planner.launch_step
            } else {
                self.planner.draughtsman.airframe.lap.max(3)
            },
        }
    }

    fn calendar(&self, place: usize) -> &Calendar {
        &self.nodes[place].calendar
    }

    fn next_opening(&self, exit: Exit, leave: Tick) -> Tick {
        let (fixes, speed_mps) = (&self.legs[exit.link].fixes, self.planner.draughtsman.airframe.speed_mps);
        let at = |tick: Tick| fixes[(tick - leave - 1) as usize];
        let meets = |&(track, from): &(&Track, Tick)| {
            track
                .meets(from.max(leave + 1)..=leave + exit.ticks, 0.0, speed_mps, |tick| {
                    (at(tick).pose.at, at(tick).msl_m)
                })
                .is_some()
        };
        if leave > self.start + LONGEST_WAIT {
            NEVER
        } else {
            leave + Tick::from(self.traffic.iter().any(meets))
        }
    }

    fn is_goal(&self, place: usize) -> bool {
        self.nodes[place].is_goal
    }

    fn ticks_left(&self, place: usize) -> Tick {
        self.nodes[place].left
    }
}
