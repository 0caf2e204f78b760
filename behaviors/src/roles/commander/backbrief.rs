//! A plan in an operator's words: who, where, when, fuel, risks, and why.

use sortie_ops_orders::quantity::KNOT_MPS;
use sortie_ops_orders::{Class, FlightMode};

use super::sorties::HORIZON;
use super::{BINGO_FUEL, Estimate, lift};
use crate::interface::Setting;
use crate::reasoning::teamwork::Rank;
use crate::roles::mission::{Activity, Backbrief, Briefing, Stand, Step};
use crate::roles::passage::{Passage, length_m};

/// Hovering and climbing burn more than the cruise.
pub(super) const THIRST: f64 = 1.15;

impl Estimate {
    /// Refuses a plan for which the fuel will not last.
    pub(super) fn backbrief(
        &self,
        briefing: &Briefing,
        prospects: Vec<String>,
        setting: &Setting,
    ) -> Result<Backbrief, String> {
        let (mut backbrief, mut risks) = (Backbrief::default(), Vec::new());
        let mut lines = vec![self.who(briefing), "Plan, in minutes from setting out:".to_owned()];
        let (mut at_s, mut flown_s, mut to_objective_s) = (0.0, 0.0, None);
        let platforms = briefing.march.iter().map(|&rank| &setting.catalogue[self.roster.platform(rank)]);
        let seats = platforms.clone().map(|platform| usize::from(platform.seats)).sum();
        let mut refuels = false;
        for step in &briefing.steps {
            let muster =
                briefing.goals.get(step.goal).and_then(|goal| self.ledger.package.muster(goal.lift()?));
            let detail = describe(step, briefing, at_s, &mut backbrief, &mut risks)
                + &lift::describe(step, briefing, (muster, seats), at_s, &mut backbrief, &mut risks);
            lines.push(format!("  {:>4.0}  {}{detail}", at_s / 60.0, step.words));
            if matches!(step.activity, Activity::Engage(_) | Activity::Unload(_)) {
                to_objective_s.get_or_insert(flown_s);
            }
            let seconds = if let Activity::Hold { until_s } = step.activity {
                (until_s - self.now_s - at_s).max(0.0)
            } else if let Activity::Unload(zone) = step.activity {
                step.expected_s * briefing.chart.zones[zone].turns_left as f64
            } else {
                step.expected_s
            };
            at_s += seconds;
            flown_s += if step.before.grounded { 0.0 } else { seconds };
            if let Activity::Rearm { .. } = step.activity {
                (flown_s, refuels) = (0.0, true);
                to_objective_s.get_or_insert(0.0);
            }
        }
        lines.push(format!("  {:>4.0}  done", at_s / 60.0));

        let helicopters = platforms.filter(|platform| platform.class == Class::Helicopter);
        if let Some(endurance_s) = helicopters.map(|platform| platform.mobility.endurance_s).reduce(f64::min)
        {
            let left = |seconds: f64| 100.0 * (self.fuel - THIRST * seconds / endurance_s);
            let bingo = 100.0 * self.tasking.order.bingo_fuel.unwrap_or(BINGO_FUEL);
            let (now, at_the_end) =
                (left(0.0), left(flown_s) + if refuels { 100.0 - left(0.0) } else { 0.0 });
            // Attacks beyond the horizon will be weighed against the fuel when their turn comes.
            let is_open_ended =
                briefing.goals.iter().filter(|goal| goal.attack().is_some()).count() > HORIZON;
            if !self.committed && at_the_end < 5.0 && !is_open_ended {
                return Err(format!(
                    "it needs {:.0}% of a tank of fuel with its reserve, and has {now:.0}%",
                    (now - at_the_end + 5.0).ceil()
                ));
            }
            if !self.committed && to_objective_s.is_some_and(|seconds| left(seconds) < bingo) {
                let work = if briefing.chart.zones.is_empty() { "fire" } else { "land its troops" };
                return Err(format!(
                    "it would be down to its bingo fuel of {bingo:.0}% before it could {work}"
                ));
            }
            lines.push(format!("Fuel: {now:.0}% now and {at_the_end:.0}% at the end; bingo is {bingo:.0}%."));
            risks.extend(
                (at_the_end < bingo + 10.0).then(|| "there is little fuel to spare for a search".to_owned()),
            );
        }
        lines.extend(prospects);
        lines.extend(self.watch(briefing, setting));
        let attacks = briefing.goals.iter().any(|goal| goal.attack().is_some());
        risks.extend(
            (attacks && self.tasking.order.enemy.is_empty())
                .then(|| "nothing is reported of the enemy".to_owned()),
        );
        lines.push(format!(
            "Risks: {}.",
            if risks.is_empty() { "none known".into() } else { risks.join("; ") }
        ));
        Ok(Backbrief { text: lines.join("\n"), ..backbrief })
    }

    fn who(&self, briefing: &Briefing) -> String {
        let names = |ranks: &[Rank]| match ranks {
            [first, _, _, _, _, _, _, ..] => {
                format!("{} and {} more", self.roster.name(*first), ranks.len() - 1)
            }
            _ => ranks.iter().map(|&rank| self.roster.name(rank)).collect::<Vec<_>>().join(", "),
        };
        let (light, heavy) = briefing.march.split_at(briefing.light_team);
        match light {
            [] => format!("Who: {}.", names(heavy)),
            _ => format!(
                "Who: light team {} (scouts {}); heavy team {}.",
                names(light),
                names(&light[..briefing.scouts]),
                names(heavy)
            ),
        }
    }
}

/// The rest of a step's line. It also notes the ground that the step takes up, and its risks.
fn describe(
    step: &Step,
    briefing: &Briefing,
    at_s: f64,
    backbrief: &mut Backbrief,
    risks: &mut Vec<String>,
) -> String {
    let chart = &briefing.chart;
    match step.activity {
        Activity::Travel(route) => {
            let route = &chart.routes[route];
            let (way, length_m) = (Passage::join(&route.points, route.points[0]), length_m(&route.points));
            let step_m = (length_m / 60.0).max(400.0);
            let times =
                (0..).map(|count| at_s + f64::from(count) * step_m / length_m.max(1.0) * route.expected_s);
            backbrief.track.extend(times.zip(way.samples(step_m)));
            backbrief.chosen.extend((!route.is_ordered).then(|| way.place_at(length_m / 2.0, 0.0)));
            risks
                .extend((!route.accepts.is_empty()).then(|| format!("the enemy can fire on {}", route.name)));
            let is_slow = route.expected_s > 1.5 * length_m / route.speed_mps;
            risks.extend(is_slow.then(|| format!("slopes or ceilings will slow it on {}", route.name)));
            risks.extend(
                route.crosses_closed.then(|| format!("{} cannot keep clear of a closed area", route.name)),
            );
            let mode = match route.mode {
                _ if step.words.starts_with("follow") => "",
                FlightMode::LowLevel => ", low level",
                FlightMode::Contour => ", contour",
                FlightMode::NapOfTheEarth => ", nap-of-the-earth",
            };
            let end = route.points[route.points.len() - 1];
            format!(
                " ({end:.4}): {:.1} km at {:.0} kt{mode}. Why: {}",
                length_m / 1000.0,
                route.speed_mps / KNOT_MPS,
                route.why
            )
        }
        Activity::Engage(index) => {
            let position = &chart.positions[index];
            let points = || briefing.march.iter().map(|&rank| position.posts[usize::from(rank)].points[0]);
            let (covered, range_m) = (
                points().filter(|point| point.covered).count(),
                position.centre.distance_m(position.aim.place),
            );
            let area = briefing
                .goals
                .get(step.goal)
                .and_then(|goal| goal.attack())
                .map(|(area, _)| area.name.clone());
            let visit = briefing.steps.iter().filter(|other| {
                matches!(other.activity, Activity::Scout(it) | Activity::Occupy(it) | Activity::Regroup(it) if it == index)
            });
            let (lead_s, tail_s) = visit.fold((0.0, 0.0), |(lead_s, tail_s), other| match other.activity {
                Activity::Regroup(_) => (lead_s, other.expected_s),
                _ => (lead_s + other.expected_s, tail_s),
            });
            let (from_s, until_s) = (at_s - lead_s, at_s + step.expected_s + tail_s);
            let radius_m =
                points().map(|point| point.place.distance_m(position.centre)).fold(100.0, f64::max);
            let stand = Stand {
                name: position.name.clone(),
                centre: position.centre,
                is_chosen: position.is_chosen,
                radius_m,
                from_s,
                until_s,
                fires_into: area.clone(),
            };
            let holding = chart.place(&position.holding).map(|place| Stand {
                name: place.name.clone(),
                centre: place.at,
                is_chosen: place.is_chosen,
                radius_m: 200.0,
                fires_into: None,
                ..stand.clone()
            });
            backbrief.stands.extend(holding.into_iter().chain([stand]));
            let exposed = briefing.march.len() - covered;
            risks.extend(
                (exposed > 0)
                    .then(|| format!("there is no cover at {exposed} of the posts in {}", position.name)),
            );
            risks.extend(
                (!position.accepts.is_empty()).then(|| format!("the enemy can fire on {}", position.name)),
            );
            let (centre, area) = (position.centre, area.unwrap_or_default());
            format!(
                " ({centre:.4}) into {area}: range {:.1} km, {covered} posts in cover. Why: {}",
                range_m / 1000.0,
                position.why
            )
        }
        Activity::Hold { until_s } => {
            format!(" until H+{:.0} min, for the times of its control measures", until_s / 60.0)
        }
        _ => String::new(),
    }
}
