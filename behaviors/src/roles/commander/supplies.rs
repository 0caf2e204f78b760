//! Fuel and missiles as beliefs, attacks as desires, and the planner's word on which of them can be met.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use sortie_ops_orders::{Pace, Task};
use sortie_terrain::LatLon;

use super::backbrief::THIRST;
use super::{BINGO_FUEL, Estimate};
use crate::interface::{ArmingPoint, Setting};
use crate::reasoning::deliberation::{Deliberation, Desire, Obstacle};
use crate::reasoning::planning::{Automatic, Domain};
use crate::roles::gunnery::missiles;
use crate::roles::mission::Goal;

/// A full tank, in the steps by which fuel is reckoned.
const TANK: u32 = 200;
/// The share of a tank that is to be left on landing.
const RESERVE: f64 = 0.05;
/// How much longer a covered route is than the straight line.
const WINDING: f64 = 1.2;
/// From the holding area to the end of the firing.
const ON_STATION_S: f64 = 420.0;
const PLANNER: Automatic = Automatic { budget: 2_000_000 };

static DOMAIN: LazyLock<Domain> =
    LazyLock::new(|| Domain::parse(include_str!("sorties.pddl")).expect("the sorties' domain is tested"));

/// What a unit has to do its attacks with.
pub(super) struct Supplies<'a> {
    estimate: &'a Estimate,
    pub stock: Stock,
    /// The missiles of a full load.
    pub full: u32,
    /// Those with enough for the whole unit.
    points: Vec<&'a ArmingPoint>,
    cruise_mps: f64,
    endurance_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stock {
    pub missiles: u32,
    /// How many times the whole unit can be rearmed and refuelled.
    pub turnrounds: u32,
}

/// An attack that is wanted, with the moves that lead to it.
#[derive(Clone, Copy)]
pub(super) struct Wish<'w> {
    pub goals: &'w [Goal],
    pub missiles: u32,
    pub range_m: f64,
    /// The unit is at its battle position, and fires what it has whatever the odds.
    pub is_joined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice<'a> {
    Go,
    RearmFirst(&'a ArmingPoint),
    Drop(Obstacle),
}

impl<'a> Supplies<'a> {
    pub fn new(estimate: &'a Estimate, setting: &Setting) -> Self {
        let (catalogue, logbook) = (&setting.catalogue, &estimate.ledger.logbook);
        let platform = |&rank: &_| &catalogue[estimate.roster.platform(rank)];
        let load = |rank| missiles(platform(rank), None, catalogue);
        let left = estimate.armed.iter().map(|rank| load(rank).saturating_sub(logbook.spent(*rank)).max(1));
        let points: Vec<_> = usable(&logbook.arming_points, estimate.present.len(), setting).collect();
        let turnrounds = points.iter().map(|point| point.turnrounds / estimate.present.len().max(1));
        let least = |figure: fn(&sortie_ops_orders::Mobility) -> f64| {
            estimate.present.iter().map(|rank| figure(&platform(rank).mobility)).fold(f64::MAX, f64::min)
        };
        Supplies {
            estimate,
            stock: Stock { missiles: left.sum(), turnrounds: turnrounds.sum::<usize>().min(1000) as u32 },
            full: estimate.present.iter().map(load).sum(),
            points,
            cruise_mps: least(|it| it.cruise_mps),
            endurance_s: least(|it| it.endurance_s),
        }
    }

    /// What is left after an attack. One that takes more than a load goes back to be rearmed, as often as it must.
    pub fn after(&self, stock: Stock, missiles: u32) -> Option<Stock> {
        let trips = missiles.saturating_sub(stock.missiles).div_ceil(self.full.max(1));
        let turnrounds = stock.turnrounds.checked_sub(trips)?;
        Some(Stock { missiles: (stock.missiles + trips * self.full).checked_sub(missiles)?, turnrounds })
    }

    pub fn rearmed(&self, stock: Stock) -> Option<Stock> {
        Some(Stock { missiles: self.full, turnrounds: stock.turnrounds.checked_sub(1)? })
    }

    fn flight_s(&self, from: LatLon, to: LatLon, pace: Pace) -> f64 {
        WINDING * from.distance_m(to) / pace.speed_mps.unwrap_or(self.cruise_mps)
    }

    /// Where it ends up, and how long after leaving `from`.
    fn course(&self, wish: &Wish, from: LatLon) -> (LatLon, f64) {
        let (mut at, mut seconds) = (from, ON_STATION_S);
        for goal in wish.goals {
            let (points, pace) = match &goal.task {
                Task::AttackByFire { from: Some(position), .. } => {
                    (vec![position.shape.centre()], Pace::default())
                }
                Task::AttackByFire { into, .. } => {
                    let centre = into.shape.centre();
                    (vec![centre.moved(centre.offset_to(at).cap_magnitude(wish.range_m))], Pace::default())
                }
                Task::Return { pace, .. } => (vec![self.estimate.base.place], *pace),
                Task::Move { pace, .. } => {
                    (goal.task.points().into_iter().skip(goal.waypoints_passed).collect(), *pace)
                }
                _ => continue,
            };
            for point in points {
                seconds += self.flight_s(std::mem::replace(&mut at, point), point, pace);
            }
        }
        (at, seconds)
    }

    /// In steps of fuel, if at least the share `kept` of a tank is left.
    fn burn(&self, fuel: u32, seconds: f64, kept: f64) -> Option<u32> {
        let left = f64::from(fuel) / f64::from(TANK) - THIRST * seconds / self.endurance_s;
        (left >= kept).then_some((left * f64::from(TANK)) as u32)
    }

    /// Takes the attacks in their order, and keeps the best set that there is a plan for.
    /// With `must_rearm`, the unit flies nowhere but to an arming point.
    pub fn choose(&self, wishes: &[Wish], must_rearm: bool) -> Vec<Choice<'a>> {
        let Estimate { here, fuel, base, tasking, .. } = self.estimate;
        let mut mind = Deliberation::default();
        let mut believe = |text: String| mind.believe(text.as_str().into());
        let name = |stock: Stock| format!("m{}t{}", stock.missiles, stock.turnrounds);
        let fuel = (fuel * f64::from(TANK)) as u32;
        ["at start".into(), format!("fuel f{fuel}"), format!("stock {}", name(self.stock))]
            .into_iter()
            .for_each(&mut believe);

        // Only the states that can arise are described: each stop, place and fuel, and each stock.
        let (mut stops, mut stocks) =
            (vec![("start".to_owned(), *here, BTreeSet::from([fuel]))], BTreeSet::from([self.stock]));
        let mut points = Vec::new();
        for (number, wish) in wishes.iter().enumerate() {
            let (objective, _) = self.course(wish, *here);
            let point =
                self.points.iter().copied().min_by_key(|point| point.berth.distance_m(objective) as u64);
            let mut origins: Vec<_> = stops.iter().skip(usize::from(must_rearm)).cloned().collect();
            if let Some(point) = point.filter(|_| !wish.is_joined) {
                for (stop, at, fuels) in &stops {
                    let seconds = self.flight_s(*at, point.berth, Pace::default());
                    for fuel in fuels.iter().filter(|&&fuel| self.burn(fuel, seconds, RESERVE).is_some()) {
                        believe(format!("burns {stop} point{number} f{fuel} f{TANK}"));
                    }
                }
                for (before, after) in
                    stocks.clone().into_iter().filter_map(|it| Some((it, self.rearmed(it)?)))
                {
                    believe(format!("gives point{number} {} {}", name(before), name(after)));
                    stocks.insert(after);
                }
                origins.push((format!("point{number}"), point.berth, BTreeSet::from([TANK])));
            }
            points.push(point);

            // A crew turns back at bingo, or when it has only enough to get home.
            let home_s = self.flight_s(objective, base.place, Pace::default());
            let bingo = tasking
                .order
                .bingo_fuel
                .unwrap_or(BINGO_FUEL)
                .max(RESERVE + THIRST * home_s / self.endurance_s);
            let mut left = BTreeSet::new();
            for (stop, at, fuels) in origins {
                let (seconds, kept) =
                    if wish.is_joined { (0.0, 0.0) } else { (self.course(wish, at).1, bingo) };
                for (before, after) in
                    fuels.into_iter().filter_map(|it| Some((it, self.burn(it, seconds, kept)?)))
                {
                    believe(format!("burns {stop} attack{number} f{before} f{after}"));
                    left.insert(after);
                }
            }
            stops.push((format!("attack{number}"), objective, left));
            for before in stocks.clone() {
                // What one load can do is not begun on less.
                let may_begin = before.missiles >= wish.missiles
                    || (wish.missiles > self.full && 2 * before.missiles >= self.full);
                let after = match self.after(before, wish.missiles) {
                    after if wish.is_joined => after.or(Some(Stock { missiles: 0, turnrounds: 0 })),
                    after => after.filter(|_| may_begin),
                };
                after.iter().for_each(|&after| {
                    believe(format!("takes attack{number} {} {}", name(before), name(after)))
                });
                stocks.extend(after);
            }
        }

        for (number, wish) in wishes.iter().enumerate() {
            let priority = i32::from(wish.is_joined);
            mind.desire(Desire {
                goal: format!("done attack{number}").as_str().into(),
                condition: Vec::new(),
                priority,
            });
        }
        let resolve = mind.resolve(&DOMAIN, &PLANNER).cloned().unwrap_or_default();
        let choice = |(number, point): (usize, Option<&'a ArmingPoint>)| {
            let dropped =
                resolve.infeasible.iter().find(|(goal, _)| goal.arguments == [format!("attack{number}")]);
            let stop = format!("point{number}");
            let rearms = resolve.plan.steps().any(|step| step.action == "rearm" && step.arguments[0] == stop);
            match (dropped, point.filter(|_| rearms)) {
                (Some(&(_, obstacle)), _) if obstacle != Obstacle::Undecided => Choice::Drop(obstacle),
                (_, Some(point)) => Choice::RearmFirst(point),
                _ => Choice::Go,
            }
        };
        points.into_iter().enumerate().map(choice).collect()
    }
}

/// The arming points that could turn so many aircraft round, if the doctrine says how.
pub(super) fn usable<'p>(
    points: &'p [ArmingPoint],
    aircraft: usize,
    setting: &Setting,
) -> impl Iterator<Item = &'p ArmingPoint> + use<'p> {
    let knows_how = !points.is_empty() && setting.doctrine.0.task("rearm").is_some();
    points.iter().filter(move |point| knows_how && point.turnrounds >= aircraft)
}
