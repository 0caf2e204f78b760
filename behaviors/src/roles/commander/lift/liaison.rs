//! What the commanders of transports and of their escort tell each other, and how often.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{FlightMode, Order, Talk};

use crate::interface::{Body, Contact, Message, Outbox};
use crate::roles::commander::Post;
use crate::roles::mission::{Activity, Briefing, Call, Course, Goal, Leg, Route, Says, Zone, part_id};
use crate::roles::passage::length_m;
use crate::roles::pilot::formation_m;

/// Between calls: with news, without an answer, in formation, and otherwise.
const NEWS_S: f64 = 2.0;
const REPEAT_S: f64 = 5.0;
const FLYING_S: f64 = 12.0;
const ROUTINE_S: f64 = 30.0;
const REPEATS: u8 = 8;
/// This far from the end of the way in, the escort goes ahead to the zone.
const RUN_IN_M: f64 = 2500.0;
/// This far from the end of the way out, the transports need no escort.
const SAFE_M: f64 = 2500.0;
const MOST_SEEN: usize = 12;

/// What was last said to each other unit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Liaison(BTreeMap<String, Said>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Said {
    at_s: f64,
    /// The topic, whether the escort was ready, and how many of the enemy were known alive and dead.
    gist: (String, bool, [usize; 2]),
    repeats: u8,
}

impl Liaison {
    /// `under_way` is the team's plan and step, if it has one.
    pub fn speak(
        &mut self,
        order: &Order,
        under_way: Option<(&Briefing, usize)>,
        is_finished: bool,
        post: &Post,
        out: &mut Outbox,
    ) {
        let package = &post.ledger.package;
        let named = order.lifts().filter_map(|lift| lift.escort.as_ref());
        let mut others: BTreeSet<&String> = named.filter(|_| under_way.is_some()).collect();
        let is_escort =
            others.remove(&order.to) || package.call.as_ref().is_some_and(|call| call.order == order.id);
        others.extend(package.call.as_ref().map(|call| &call.from).or(is_escort.then_some(&order.from)));
        for other in others {
            let said = self.0.entry(other.clone()).or_default();
            let quiet_s = post.now_s - said.at_s;
            if quiet_s < NEWS_S {
                continue;
            }
            let heard = package.call.as_ref().filter(|call| call.from == *other);
            let (topic, says) = if is_escort {
                answer(under_way, is_finished, heard, post)
            } else {
                request(other, under_way, post)
            };
            let enemy = || post.picture.tracks().iter().filter(|track| track.is_enemy());
            let dead = enemy().filter(|track| track.contact.destroyed).count();
            let gist = (topic.clone(), says == Says::Ready, [enemy().count() - dead, dead]);
            let is_new = gist != said.gist;
            said.repeats *= u8::from(gist.0 == said.gist.0);
            let is_prompted = heard.is_some() && package.heard_s > said.at_s;
            let reticence = if order.talk == Talk::Silence { 2.0 } else { 1.0 };
            let is_due = match says {
                Says::Gone => is_prompted && heard.is_some_and(|call| call.says != Says::Dismissed),
                Says::Dismissed if said.gist.0.is_empty() || !is_new => {
                    is_prompted && heard.is_some_and(|call| call.says != Says::Gone)
                }
                // An escort that has missed its dismissal asks.
                _ if is_escort => is_new || is_prompted || quiet_s > 1.5 * ROUTINE_S * reticence,
                _ if is_new => true,
                _ if said.repeats < REPEATS && heard.is_none_or(|call| call.topic != topic) => {
                    quiet_s > REPEAT_S
                }
                Says::Fly { .. } | Says::Cover { .. } => quiet_s > FLYING_S * reticence,
                _ => quiet_s > ROUTINE_S * reticence,
            };
            if is_due {
                *said = Said { at_s: post.now_s, gist, repeats: said.repeats.saturating_add(1) };
                let mut seen: Vec<Contact> = enemy().map(|track| track.contact).collect();
                seen.sort_by_cached_key(|enemy| post.own.distance_m(enemy.at.place) as u64);
                seen.truncate(MOST_SEEN);
                let about = if is_escort { order.id.clone() } else { part_id(&order.id, other) };
                let call = Call { from: order.to.clone(), order: about, topic, says, seen };
                out.messages.push(Message { unit: other.clone(), net: None, body: Body::Call(call) });
            }
        }
    }
}

fn answer(
    under_way: Option<(&Briefing, usize)>,
    is_finished: bool,
    heard: Option<&Call>,
    post: &Post,
) -> (String, Says) {
    let escorts = |goal: &Goal| goal.leg() == Some(Leg::Escort) && goal.ended.is_none();
    let says = match under_way.map(|(briefing, step)| (briefing, &briefing.steps[step])) {
        // Its pilot needs a moment to find out whether it is ready for something new.
        Some((_, step)) if step.activity == Activity::Escort => {
            let has_thought = post.now_s - post.ledger.package.topic_s > NEWS_S;
            if has_thought && post.part.arrived { Says::Ready } else { Says::Coming }
        }
        Some((briefing, step)) if briefing.goals.iter().skip(step.goal).any(escorts) => Says::Coming,
        Some(_) => Says::Gone,
        None if is_finished => Says::Gone,
        None => Says::Coming,
    };
    (heard.map(|call| call.topic.clone()).unwrap_or_default(), says)
}

/// The topic of the link-up for the wave that a goal belongs to.
pub(super) fn gathering(briefing: &Briefing, goal: usize) -> String {
    let insertion = briefing.goals.iter().skip(goal).find(|goal| goal.leg() == Some(Leg::Insert));
    format!("link-up for {}", insertion.map_or("", |goal| &goal.name))
}

/// What the transports want of one escort now.
fn request(escort: &str, under_way: Option<(&Briefing, usize)>, post: &Post) -> (String, Says) {
    let dismissed = || ("dismissed".to_owned(), Says::Dismissed);
    let Some((briefing, index)) = under_way else { return dismissed() };
    let (step, chart) = (&briefing.steps[index], &briefing.chart);
    let is_its = |goal: &Goal| {
        goal.leg() == Some(Leg::Insert)
            && goal.lift().is_some_and(|lift| lift.escort.as_deref() == Some(escort))
    };
    let course = |route: Option<&Route>, is_outbound| Course {
        points: route.map_or(vec![post.own.at.place], |route| route.points.clone()),
        mode: route.map_or(FlightMode::Contour, |route| route.mode),
        limits: route.map(|route| route.limits).unwrap_or_default(),
        strength: briefing.march.len(),
        length_m: formation_m(briefing),
        is_outbound,
    };
    let route = if let Activity::Travel(route) = step.activity { chart.routes.get(route) } else { None };
    let left_m = route.map_or(0.0, |route| length_m(&route.points) - post.part.along_m());
    let fly = |route: &Route, is_outbound| {
        let (along_m, speed_mps) =
            (post.part.along_m() - formation_m(briefing) / 2.0, post.own.velocity.norm());
        (route.name.clone(), Says::Fly { course: course(Some(route), is_outbound), along_m, speed_mps })
    };
    let goal = briefing.goals.get(step.goal).filter(|goal| is_its(goal));
    let zone = goal.and_then(|goal| chart.zones.iter().find(|zone| zone.goal == goal.name));
    let is_near = |zone: &Zone| match zone.threats.is_empty() {
        true => left_m < RUN_IN_M,
        false => left_m < RUN_IN_M / 5.0 || post.own.distance_m(zone.centre) < 2.0 * RUN_IN_M,
    };
    let is_leaving = step.goal.checked_sub(1).and_then(|last| briefing.goals.get(last)).is_some_and(is_its);
    match (zone.filter(|_| !step.before.grounded), route) {
        (Some(zone), Some(route)) if !is_near(zone) => {
            return fly(route, false);
        }
        (Some(zone), _) => {
            let way_in =
                chart.routes.iter().find(|route| route.to == zone.holding).map(|route| &route.points);
            let before =
                way_in.into_iter().flatten().rev().copied().chain(chart.place(&zone.holding).map(|it| it.at));
            let mut before =
                before.chain([post.base.place]).filter(|at| at.distance_m(zone.centre) > zone.radius_m);
            let (centre, radius_m, threats) = (zone.centre, zone.radius_m, zone.threats.clone());
            let approach = before.next().unwrap_or(post.base.place);
            return (zone.name.clone(), Says::Cover { centre, radius_m, approach, threats });
        }
        (None, Some(route)) if is_leaving && left_m > SAFE_M => return fly(route, true),
        (None, _) => {}
    }
    let open =
        briefing.goals.iter().enumerate().skip(step.goal).find(|(_, it)| is_its(it) && it.ended.is_none());
    let Some((at, next)) = open else { return dismissed() };
    let this_step_s = match route {
        Some(route) => left_m / route.speed_mps,
        None if step.activity == Activity::AwaitEscort => 0.0,
        None => (post.part.began_s + step.expected_s - post.now_s).max(0.0),
    };
    let before =
        briefing.steps[index + 1..].iter().filter(|it| it.goal < at && it.activity != Activity::AwaitEscort);
    let due_s = post.now_s + this_step_s + before.map(|step| step.expected_s).sum::<f64>();
    let route = chart.routes.iter().find(|route| route.goal == next.name);
    let wave = next.wave.as_ref().map_or(1, |wave| wave.number);
    (gathering(briefing, at), Says::Gather { course: course(route, false), wave, due_s })
}
