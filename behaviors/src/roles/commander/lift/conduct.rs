//! A lift under way: when its waits are over, and what follows from losses, a hot zone or an escort that is gone.

use sortie_ops_orders::{Lift, Talk};

use super::legs::WALK_M;
use super::legs::wave;
use crate::interface::{Muster, Outcome};
use crate::reasoning::teamwork::Verdict;
use crate::roles::commander::{BINGO_FUEL, Estimate, Post, goals};
use crate::roles::mission::{Activity, Briefing, Goal, Leg, Says, Step, Wave};

/// How long transports wait for an escort that says nothing, and for one that says that it is coming.
const SILENT_ESCORT_S: f64 = 240.0;
const LATE_ESCORT_S: f64 = 600.0;
/// How long the escort gets to clear a zone, and how often.
const SUPPRESSION_S: f64 = 420.0;
const MOST_STAND_OFFS: u8 = 4;
/// How long the transports wait on the ground for troops who are not on their way.
const NO_TROOPS_S: f64 = 600.0;
/// The other unit has been silent for so long that it is taken to be lost.
const LOST_S: f64 = 150.0;
/// Turns beyond those that a zone needs, before it is given up.
const SPARE_TURNS: usize = 3;
/// To land, refuel, rearm and launch again.
const TURNROUND_S: f64 = 480.0;

impl Post<'_> {
    fn waited_s(&self) -> f64 {
        self.now_s - self.part.began_s
    }

    /// Whether the other unit of the package has been heard lately, and has not left.
    fn has_partner(&self, briefing: &Briefing) -> bool {
        let reticence = if briefing.tasking.order.talk == Talk::Silence { 2.0 } else { 1.0 };
        let package = &self.ledger.package;
        package.says().is_some_and(|says| !matches!(says, Says::Gone | Says::Dismissed))
            && self.now_s - package.heard_s < LOST_S * reticence
    }

    fn escort_is_ready(&self, topic: &str) -> bool {
        self.ledger.package.call.as_ref().is_some_and(|call| call.says == Says::Ready && call.topic == topic)
    }
}

/// The crews' parts in these steps are soon done, and it is the commander who knows when the step is.
pub fn verdict(
    verdict: Verdict,
    briefing: &Briefing,
    step: &Step,
    anyone_loaded: bool,
    post: &Post,
) -> Verdict {
    let muster = briefing.goals.get(step.goal).and_then(|goal| post.ledger.package.muster(goal.lift()?));
    let goes_on = match step.activity {
        Activity::Load(_) => muster.is_some_and(|muster| {
            let expects_some = !anyone_loaded && muster.left() > 0;
            let is_due = muster.boarding > 0 && post.waited_s() < step.patience_s() + NO_TROOPS_S;
            is_due || (expects_some && post.waited_s() < step.expected_s + NO_TROOPS_S)
        }),
        Activity::AwaitEscort if post.escort_is_ready(&super::liaison::gathering(briefing, step.goal)) => {
            return Verdict::Achieved;
        }
        // These end when the review changes the plan.
        Activity::AwaitEscort | Activity::AwaitCover(_) | Activity::Escort => true,
        _ => false,
    };
    if goes_on { Verdict::Pending } else { verdict }
}

/// Changes the goals if the lift calls for it, and says why.
pub fn review(
    goals: &mut Vec<Goal>,
    (briefing, step): (&Briefing, &Step),
    is_over: bool,
    estimate: &Estimate,
    post: &Post,
) -> Option<String> {
    let goal = goals.get(step.goal).filter(|goal| goal.ended.is_none()).cloned();
    let under_way = goal.as_ref().and_then(|goal| Some((goal.lift()?, goal.wave.as_ref()?)));
    let news = under_way.and_then(|(lift, wave)| {
        let muster = post.ledger.package.muster(lift)?;
        let mut leg = Review { goals, at: step.goal, lift, wave, muster, briefing, post };
        if wave.leg == Leg::Escort { leg.of_escort(step) } else { leg.of_transports(step, is_over, estimate) }
    });
    let has_changed = estimate.present.len() != briefing.march.len()
        || estimate.present.iter().any(|rank| !briefing.march.contains(rank));
    let is_package = goals.iter().any(|goal| goal.wave.is_some()) && step.goal < goals.len();
    news.or_else(|| {
        let count = estimate.present.len();
        (is_package && has_changed)
            .then(|| format!("it has {count} aircraft now, and deals out their places again"))
    })
}

/// What a lift comes to, with every soldier accounted for. `failure` is why one of its legs was given up.
pub fn account(muster: &Muster, failure: Option<&str>) -> (Outcome, String) {
    let words = muster.words();
    match failure {
        Some(why) if muster.left() > 0 || muster.strength == 0 => {
            (Outcome::Unachievable, format!("{why}; {words}"))
        }
        _ if 2 * muster.delivered < muster.strength || muster.left() > 0 => (Outcome::Unachievable, words),
        _ => (Outcome::Achieved, words),
    }
}

struct Review<'a> {
    goals: &'a mut Vec<Goal>,
    /// The goal under way.
    at: usize,
    lift: &'a Lift,
    wave: &'a Wave,
    muster: &'a Muster,
    briefing: &'a Briefing,
    post: &'a Post<'a>,
}

impl Review<'_> {
    /// The open legs of the wave under way.
    fn legs(&mut self) -> impl Iterator<Item = &mut Goal> {
        let ordered = self.goals[self.at].ordered;
        self.goals[self.at..]
            .iter_mut()
            .take_while(move |goal| goal.ordered == ordered && goal.lift().is_some())
    }

    fn change(&mut self, why: String, change: impl Fn(&mut Wave)) -> Option<String> {
        self.legs().filter_map(|goal| goal.wave.as_mut()).for_each(change);
        Some(why)
    }

    fn end(&mut self, outcome: Outcome, why: String) -> Option<String> {
        self.legs().for_each(|goal| goal.ended = Some((outcome, why.clone())));
        Some(why)
    }

    fn of_transports(&mut self, step: &Step, is_over: bool, estimate: &Estimate) -> Option<String> {
        let (post, wave, zones) = (self.post, self.wave, &self.briefing.chart.zones);
        let (has_escort, is_empty) = (post.has_partner(self.briefing), estimate.loaded.is_empty());
        let has_left = post.ledger.package.says() == Some(&Says::Gone);
        let spurn = |zone: usize, why: &str| {
            let spurned = (zones[zone].area.clone(), format!("{} {why}", zones[zone].area));
            (spurned.1.clone(), move |wave: &mut Wave| {
                wave.spurned.push(spurned.clone());
                (wave.turns, wave.stand_offs) = (0, 0);
            })
        };
        match step.activity {
            Activity::Load(_) if is_over && is_empty => {
                self.end(Outcome::Unachievable, format!("nobody of {} has come aboard", self.lift.troops))
            }
            Activity::Unload(_) if is_over && is_empty => self.next_wave(),
            Activity::Unload(zone) if is_over && wave.turns > self.briefing.march.len() + SPARE_TURNS => {
                let (why, change) = spurn(zone, "could not be landed in");
                self.change(why, change)
            }
            Activity::Unload(zone) if is_over => {
                let why =
                    format!("{} aircraft have yet to land in {}", estimate.loaded.len(), zones[zone].area);
                self.change(why, |wave| wave.turns += 1)
            }
            Activity::Unload(_) | Activity::Load(_) => None,
            _ if wave.leg != Leg::PickUp && (self.muster.riding == 0 || is_empty) => {
                self.next_wave().or_else(|| self.end(Outcome::Unachievable, "the troops are lost".into()))
            }
            Activity::AwaitEscort => {
                let patience_s = if has_escort { LATE_ESCORT_S } else { SILENT_ESCORT_S };
                (has_left || post.waited_s() > patience_s).then_some(())?;
                let why =
                    format!("its escort has not come after {:.0} s, so it goes on alone", post.waited_s());
                self.change(why, |wave| wave.escorted = false)
            }
            _ if wave.leg == Leg::Insert && self.lift.escort.is_some() && wave.escorted != has_escort => {
                let why = if has_escort { "its escort is with it again" } else { "it has lost its escort" };
                self.change(why.into(), |wave| wave.escorted = has_escort)
            }
            Activity::AwaitCover(zone) if post.escort_is_ready(&zones[zone].name) => {
                let why = format!("the escort finds no enemy left at {}", zones[zone].area);
                self.change(why, |wave| wave.cleared.extend(&zones[zone].threats))
            }
            Activity::AwaitCover(zone)
                if post.waited_s() > SUPPRESSION_S || wave.stand_offs > MOST_STAND_OFFS =>
            {
                let (why, change) = spurn(zone, "is hot, and the escort cannot suppress the enemy");
                self.change(why, change)
            }
            _ => None,
        }
    }

    /// This wave has nobody left aboard. Another follows as long as each leaves fewer to lift.
    fn next_wave(&mut self) -> Option<String> {
        let (left, post, number) = (self.muster.left(), self.post, self.wave.number);
        if left == 0 {
            // Another lift of the same troops would spoil the count, so it is settled now.
            let mut later =
                self.goals[self.at + 1..].iter().filter(|goal| goal.ordered != self.goals[self.at].ordered);
            later.any(|goal| goal.lift().is_some_and(|lift| lift.troops == self.lift.troops)).then_some(())?;
            let (outcome, words) = account(self.muster, None);
            return self.end(outcome, words);
        } else if left >= self.wave.left_before {
            return self.end(Outcome::Unachievable, format!("wave {number} has landed nobody"));
        }
        let (ordered, words) = (self.goals[self.at].ordered, self.muster.words());
        self.end(Outcome::Achieved, format!("wave {number} is over: {words}"));
        let after = self.at + self.legs().count();
        self.goals.iter_mut().filter(|goal| goal.ordered == ordered).for_each(|goal| goal.ordered = None);
        let first = Wave {
            number: number + 1,
            left_before: left,
            spurned: self.wave.spurned.clone(),
            cleared: self.wave.cleared.clone(),
            ..Wave::first(Leg::PickUp, post.has_partner(self.briefing))
        };
        let name = format!("wave {} at {:.0}", number + 1, post.now_s);
        let (here, zone, pickup) = (post.own.at.place, self.lift.into.shape.centre(), self.muster.at.place);
        let way_m = here.distance_m(pickup) + pickup.distance_m(zone) + zone.distance_m(post.base.place);
        let loads_at_home = pickup.distance_m(post.base.place) < WALK_M || self.muster.at.ship.is_some();
        let refuel = (!loads_at_home && !self.has_fuel_for(way_m, 900.0)).then(|| refuelling(&name));
        self.goals.splice(after..after, refuel.into_iter().chain(wave(&name, self.lift, first, ordered)));
        Some(format!("{left} troops are left for another wave"))
    }

    fn has_fuel_for(&self, way_m: f64, hovering_s: f64) -> bool {
        let platforms = || self.briefing.march.iter().map(|&rank| self.post.roster.platform(rank));
        let mobilities = platforms().map(|platform| self.post.setting.catalogue[platform].mobility);
        let thirsts = mobilities.map(|it| (1.5 * way_m / it.cruise_mps + 1.3 * hovering_s) / it.endurance_s);
        let bingo = self.briefing.tasking.order.bingo_fuel.unwrap_or(BINGO_FUEL);
        self.post.own.fuel - thirsts.fold(0.0, f64::max) > bingo
    }

    fn of_escort(&mut self, step: &Step) -> Option<String> {
        let (post, package) = (self.post, &self.post.ledger.package);
        let is_waiting = step.activity == Activity::Escort;
        match package.says() {
            Some(Says::Dismissed) if package.heard_s > self.wave_began_s() => {
                self.end(Outcome::Achieved, "the transports need it no longer".into())
            }
            _ if is_waiting && !post.has_partner(self.briefing) && post.waited_s() > LOST_S => {
                self.end(Outcome::Unachievable, "nothing is heard from the transports".into())
            }
            // Between waves it goes home for fuel, if there is time for that or need of it.
            Some(&Says::Gather { wave: number, due_s, .. }) if is_waiting && number > self.wave.number => {
                let (here, home) = (post.own.at.place, post.base.place);
                let cruise_mps = post.setting.catalogue[post.roster.platforms[0]].mobility.cruise_mps;
                let has_time =
                    post.now_s + 2.0 * here.distance_m(home) / cruise_mps + TURNROUND_S < due_s + 240.0;
                let way_m = 2.0 * here.distance_m(self.lift.into.shape.centre()) + here.distance_m(home);
                if !has_time && self.has_fuel_for(way_m, 300.0 + due_s - post.now_s) {
                    return self.change(format!("it stays for wave {number}"), |wave| wave.number = number);
                }
                let (name, ordered) =
                    (format!("wave {number} at {:.0}", post.now_s), self.goals[self.at].ordered);
                let next = wave(&name, self.lift, Wave { number, ..self.wave.clone() }, ordered);
                self.end(Outcome::Achieved, format!("wave {} is over", self.wave.number));
                self.goals.splice(self.at + 1..self.at + 1, [refuelling(&name)].into_iter().chain(next));
                Some(format!("it refuels before wave {number}"))
            }
            _ => None,
        }
    }

    /// A dismissal that was heard before this plan was made was for another.
    fn wave_began_s(&self) -> f64 {
        self.briefing.steps.first().map_or(0.0, |step| step.key.planned_s)
    }
}

fn refuelling(name: &str) -> Goal {
    Goal { wave: Some(Wave::first(Leg::Refuel, false)), ..goals::go_home(&format!("{name} refuel")) }
}
