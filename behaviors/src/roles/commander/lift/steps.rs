//! A lift between the map and the planner, and in the words of a backbrief.

use crate::interface::CALL_M;
use crate::interface::Muster;
use crate::reasoning::planning::{Misfit, Problem};
use crate::roles::commander::plot::Plot;
use crate::roles::commander::recovery_s;
use crate::roles::mission::{Activity, Backbrief, Briefing, Leg, Step, Whereabouts};
use crate::roles::passage::length_m;

/// To come down from a hover and lift again, beside the troops' own time.
const LANDING_S: f64 = 50.0;
/// For each soldier of the fullest aircraft to get in or out.
const SOLDIER_S: f64 = 1.0;
const WALKING_MPS: f64 = 2.0;

impl Plot<'_> {
    /// Only a plan with a lift in it asks the doctrine for the words of one.
    pub(in crate::roles::commander) fn state_lifts(&self, problem: &mut Problem) -> Result<(), Misfit> {
        let (chart, mut place) = (&self.chart, &self.start.at);
        for goal in self.goals.iter().filter(|goal| goal.ended.is_none()) {
            place =
                chart.routes.iter().find(|route| route.goal == goal.name).map_or(place, |route| &route.to);
            let Some(wave) = &goal.wave else { continue };
            problem.fact("ends-at", &[&goal.name, place])?;
            if wave.escorted {
                problem.fact("escorted", &[&goal.name])?;
            }
        }
        for zone in &chart.zones {
            problem.object(&zone.name, "zone")?.fact("lands", &[&zone.name, &zone.goal])?;
            if !zone.threats.is_empty() {
                problem.fact("hot", &[&zone.name])?;
            }
        }
        Ok(())
    }

    /// The activity, its words and its time, for an action of a lift.
    pub(in crate::roles::commander) fn lift_step(
        &self,
        action: &str,
        argument: &str,
        goal: usize,
        state: &mut Whereabouts,
    ) -> Option<(Activity, String, f64)> {
        let (chart, lift) = (&self.chart, self.goals.get(goal)?.lift()?);
        let zone = || chart.zones.iter().enumerate().find(|(_, zone)| zone.name == argument);
        let troops_s =
            SOLDIER_S * self.platforms().map(|platform| f64::from(platform.seats)).fold(0.0, f64::max);
        Some(match action {
            "load" => {
                let (index, place) =
                    chart.places.iter().enumerate().find(|(_, place)| place.name == argument)?;
                let ship = place.deck.and_then(|deck| deck.ship);
                let landing_s = match std::mem::replace(&mut state.grounded, true) {
                    true => 0.0,
                    false => ship.map_or(LANDING_S, |ship| recovery_s(ship, self.march.len())),
                };
                let troops = self.estimate.ledger.package.muster(lift).filter(|_| ship.is_none());
                let walk_m =
                    troops.map_or(0.0, |troops| (300.0 + troops.at.place.distance_m(place.at)).min(CALL_M));
                let words = format!("load {} at {argument}", lift.troops);
                (Activity::Load(index), words, landing_s + walk_m / WALKING_MPS + troops_s + 10.0)
            }
            "wait-for-escort" => (
                Activity::AwaitEscort,
                format!("link up with {}", lift.escort.as_deref().unwrap_or("nobody")),
                40.0,
            ),
            "wait-for-cover" => {
                (Activity::AwaitCover(zone()?.0), format!("wait for {argument} to be cleared"), 180.0)
            }
            "unload" => {
                let (index, zone) = zone()?;
                let shuttle_m = 2.0 * chart.place(&zone.holding)?.at.distance_m(zone.centre);
                let words = format!("land the troops in {argument}");
                (Activity::Unload(index), words, LANDING_S + troops_s + shuttle_m / self.creep_mps())
            }
            _ => {
                let route = lift.route.iter().flat_map(|route| route.waypoints());
                let way: Vec<_> = route.chain([lift.into.shape.centre()]).collect();
                let direct_m = chart.place(&state.at)?.at.distance_m(lift.into.shape.centre());
                let seconds = 2.0 * length_m(&way).max(direct_m) / self.speed_mps(lift.pace) + 600.0;
                (Activity::Escort, format!("escort {}", self.estimate.tasking.order.from), seconds)
            }
        })
    }
}

/// The rest of a step's line in a backbrief. It also notes where the flight lingers, and the risks.
pub fn describe(
    step: &Step,
    briefing: &Briefing,
    (muster, seats): (Option<&Muster>, usize),
    at_s: f64,
    backbrief: &mut Backbrief,
    risks: &mut Vec<String>,
) -> String {
    let mut linger = |place, seconds: f64| {
        backbrief
            .track
            .extend((0..=(seconds / 30.0) as u32).map(|count| (at_s + 30.0 * f64::from(count), place)))
    };
    let goal = briefing.goals.get(step.goal);
    if let (Activity::Load(place), Some(muster)) = (step.activity, muster) {
        let (place, km) = (
            &briefing.chart.places[place],
            briefing.chart.places[place].at.distance_m(muster.at.place) / 1000.0,
        );
        let is_far = place.deck.is_none() && muster.waiting > 0 && km > 3.0;
        risks.extend(is_far.then(|| {
            format!(
                "{} is {km:.0} km from {}, and boards only if it marches there",
                muster.troops, place.name
            )
        }));
    }
    match (step.activity, muster) {
        (Activity::Load(_), Some(muster)) => match muster.left().div_ceil(seats.max(1)) {
            ..=1 => format!(": {} troops, with {seats} seats", muster.left()),
            waves => format!(
                ": {} troops, with {seats} seats, so {waves} waves. Each is planned when the last has landed",
                muster.left()
            ),
        },
        (Activity::AwaitEscort, _) => {
            briefing
                .chart
                .place(&step.before.at)
                .into_iter()
                .for_each(|place| linger(place.at, step.expected_s));
            String::new()
        }
        (Activity::Unload(zone), _) => {
            let zone = &briefing.chart.zones[zone];
            linger(zone.centre, step.expected_s * zone.turns_left as f64);
            risks
                .extend((!zone.threats.is_empty()).then(|| format!("the enemy can fire into {}", zone.area)));
            let is_alone = goal
                .and_then(|goal| goal.wave.as_ref())
                .is_some_and(|it| it.leg == Leg::Insert && !it.escorted);
            risks.extend(is_alone.then(|| "it has no escort".to_owned()));
            let turns =
                if zone.turns_left > 1 { format!(", in {} turns", zone.turns_left) } else { String::new() };
            format!(" ({:.4}){turns}. Why: {}", zone.centre, zone.why)
        }
        _ => String::new(),
    }
}
