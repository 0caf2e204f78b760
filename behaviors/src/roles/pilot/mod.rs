//! The helicopter pilot.
//!
//! Its operators only say where it wishes to be. The `reflexes` turn that into controls, and have the last word.

mod avoidance;
mod battle;
mod deck;
mod escort;
mod foresight;
mod rearming;
mod reflexes;
mod transport;
mod travel;

use serde::{Deserialize, Serialize};
use sortie_terrain::{Geodetic, LatLon, Offset};

use super::gunnery::Fire;
use super::mission::{Activity, Duty, Landing, StepKey};
use super::situation::{Situation, approach};
use crate::interface::{ContactId, DeckCall, Ramp};
use crate::reasoning::agent::{Desires, Operator, Progress};
use battle::Look;
use escort::Hunt;
pub use reflexes::contouring_mps;
pub use travel::formation_m;

pub const HOVER_AGL_M: f64 = 6.0;
pub const CREEP_MPS: f64 = 24.0;
/// How high a crew will rise to see its targets.
pub const HIGHEST_UNMASK_AGL_M: f64 = 150.0;
const BRAKING_MPS2: f64 = 1.5;
/// After this many in a row, a crew presses on low and fast, for its way leads past the enemy whatever it does.
const MOST_EVASIONS: u8 = 3;
/// Evasions closer together than this are in a row.
const RESPITE_S: f64 = 300.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pilot {
    /// Break contact.
    Evade(LatLon),
    /// Do one's part in the team's step. All below but the last two serve this.
    Serve(StepKey),
    TakeOff,
    Travel,
    Unmask(Look),
    /// Sink behind cover, and shift to the next firing point.
    Remask,
    Land(LatLon),
    Wait(LatLon),
    /// Pass through an arming point, from this berth.
    TurnRound(LatLon),
    LeaveShip(ContactId),
    LandOnShip(ContactId),
    /// A transport's operators. It has had its ramp down since this time.
    Board(f64),
    GoIn(LatLon),
    Debark(Option<Landing>),
    StandOff(LatLon),
    /// An escort's operators.
    KeepStation,
    Cover(Option<f64>),
    Suppress(Hunt),
    FightOff(ContactId),
    /// Go back to one's station, with no duty.
    Recover,
    StandBy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beliefs {
    wish: Wish,
    room: avoidance::Room,
    /// When and from where it was last fired on.
    fired_on: Option<(f64, Geodetic)>,
    /// Counts the times that it has shifted.
    firing_point: usize,
    exposed: bool,
    /// How many times in a row it has evaded, and when it last did.
    evasions: (u8, f64),
    /// It is on the ground somewhere that it should not stay.
    pub stranded: bool,
    /// The ship that it is on, or just over.
    pub deck: Option<ContactId>,
    /// Its troops are aboard for a lift, and get out if that is not finished.
    is_lifting: bool,
    /// Where it has looked in vain for an enemy.
    searched: Vec<LatLon>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Wish {
    velocity: Offset,
    /// How far it means to go before it stops.
    run_m: f64,
    height: Height,
    face: Option<Offset>,
    /// The floor and the ceiling.
    band_agl_m: Option<(f64, f64)>,
    over_deck: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Height {
    #[default]
    OnTheGround,
    Agl(f64),
    Msl(f64),
}

impl Beliefs {
    pub fn take_in(&mut self, s: &Situation) {
        if let Some(alarm) = s.percepts.alarms.iter().rfind(|alarm| alarm.at_me) {
            self.fired_on = Some((s.now_s, alarm.from));
        }
        if s.own.landed {
            self.deck = s.percepts.tower.filter(|tower| tower.is_parked).map(|tower| tower.ship);
        }
        let on_a_lift =
            s.duty.is_some_and(|duty| duty.briefing.goals.iter().any(|goal| goal.lift().is_some()));
        self.is_lifting = s.own.troops > 0 && (self.is_lifting || on_a_lift);
    }

    fn evasions_in_a_row(&self, now_s: f64) -> u8 {
        if now_s - self.evasions.1 < RESPITE_S { self.evasions.0 } else { 0 }
    }

    fn fired_on_since(&self, since_s: f64) -> Option<Geodetic> {
        self.fired_on.filter(|&(at_s, _)| at_s >= since_s).map(|(_, from)| from)
    }

    /// Wishes to come to rest at `place`, and gives the distance to it.
    fn head_for(&mut self, s: &Situation, place: LatLon, speed_mps: f64, height: Height) -> f64 {
        let offset = s.own.offset_to(place);
        let face =
            s.duty.and_then(|duty| duty.position()).map(|position| s.own.offset_to(position.aim.place));
        let run_m = offset.norm();
        let face = face.filter(|_| run_m < 120.0);
        self.wish = Wish {
            velocity: approach(offset, speed_mps, BRAKING_MPS2),
            run_m,
            height,
            face,
            ..Wish::default()
        };
        run_m
    }
}

/// The enemy to get away from: one who is firing, or one who could and whom we cannot fire on.
fn menace(beliefs: &Beliefs, s: &Situation) -> Option<Geodetic> {
    let at_post = s.part.arrived && s.duty.is_some_and(|duty| duty.post().is_some());
    if s.own.landed
        || beliefs.deck.is_some()
        || at_post
        || beliefs.evasions_in_a_row(s.now_s) >= MOST_EVASIONS
    {
        return None;
    }
    let seen = s.picture.live_enemies().filter(|track| track.seen_within(1.5, s.now_s));
    let mut in_reach = seen.filter(|track| s.own.at.range_m(track.contact.at) < s.reach_m(&track.contact));
    let unanswered =
        || in_reach.next().filter(|_| s.controls.aim.is_none()).map(|track| s.eye_of(&track.contact));
    beliefs.fired_on_since(s.now_s - 3.0).or_else(unanswered)
}

fn propose_landing(duty: Duty, s: &Situation, desires: &mut Desires<Pilot>) {
    let spot = duty.spot().filter(|_| !s.part.arrived).unwrap_or(s.own.at.place);
    let landing = duty.ship().map_or(Pilot::Land(spot), Pilot::LandOnShip);
    desires.add(landing, "land", "this spot is its own", duty.step.patience_s());
}

fn propose_part(duty: Duty, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Pilot>) {
    let patience_s = duty.step.patience_s();
    let stays = |ship| {
        duty.ship() == Some(ship) || (s.own.landed && matches!(duty.step.activity, Activity::Hold { .. }))
    };
    if let Some(ship) = beliefs.deck.filter(|&ship| !stays(ship)) {
        return desires.add(Pilot::LeaveShip(ship), "leave the ship", "its work is elsewhere", patience_s);
    }
    match (duty.step.activity, duty.spot()) {
        (Activity::TakeOff, _) if !s.part.done => {
            desires.add(Pilot::TakeOff, "take off", "the team does", 420.0)
        }
        (Activity::Land(_), _) if s.part.arrived && s.own.landed && beliefs.is_lifting => {
            desires.add(Pilot::Debark(None), "let the troops out", "the lift is off", patience_s)
        }
        (Activity::Land(_), _) if !(s.part.arrived && s.own.landed) => propose_landing(duty, s, desires),
        (Activity::Rearm { .. }, Some(berth)) => {
            desires.add(Pilot::TurnRound(berth), "turn round", "the next attack needs it", patience_s)
        }
        (Activity::Load(_), _) => transport::propose_loading(duty, beliefs, s, desires),
        (Activity::Unload(_), _) => transport::propose_unloading(duty, s, desires),
        (Activity::Escort, _) => escort::propose(duty, beliefs, s, desires),
        _ if s.part.passage.is_some() && !s.part.arrived => {
            desires.add(Pilot::Travel, "fly the way", "it is not there yet", patience_s);
        }
        (Activity::Scout(_) | Activity::Engage(_), Some(_)) if battle::propose(duty, beliefs, s, desires) => {
        }
        _ => desires.add(Pilot::Wait(s.part.anchor), "wait", "it has nothing to do in this step", patience_s),
    }
}

impl Operator<Situation<'_>> for Pilot {
    type Beliefs = Beliefs;

    fn propose(parent: Option<&Self>, beliefs: &Beliefs, s: &Situation, desires: &mut Desires<Self>) {
        match (parent, s.duty) {
            (None, duty) => {
                if let Some(threat) = menace(beliefs, s) {
                    let refuge = s.refuge(threat, 250.0, HOVER_AGL_M + 4.0);
                    desires.add(Pilot::Evade(refuge), "evade", "an enemy can fire on it", 20.0);
                }
                if s.own.landed
                    && beliefs.is_lifting
                    && (s.own.fuel <= 0.0 || (duty.is_none() && !beliefs.stranded))
                {
                    desires.add(Pilot::Debark(None), "let the troops out", "it takes them no farther", 600.0);
                } else if let Some(Duty { step, .. }) = duty {
                    let (name, why) = purpose(step.activity);
                    desires.add(Pilot::Serve(step.key), name, why, step.patience_s());
                } else if !s.own.landed || beliefs.stranded {
                    let patience_s = 200.0 + s.own.distance_m(s.station) / 10.0;
                    desires.add(
                        Pilot::Recover,
                        "recover",
                        "it has no duty, and is not at its station",
                        patience_s,
                    );
                } else {
                    desires.add(Pilot::StandBy, "stand by", "it has no duty", 86_400.0);
                }
            }
            (Some(Pilot::Serve(_)), Some(duty)) => propose_part(duty, beliefs, s, desires),
            _ => {}
        }
    }

    fn apply(&mut self, beliefs: &mut Beliefs, s: &mut Situation) -> Progress {
        (s.controls.ramp, s.controls.deck) = (Ramp::Shut, DeckCall::default());
        match self {
            Pilot::Evade(refuge) => {
                s.engage(Fire::SelfDefence);
                let left_m = beliefs.head_for(s, *refuge, 35.0, Height::Agl(HOVER_AGL_M + 2.0));
                if left_m > 60.0 {
                    return Progress::Going;
                }
                self.give_up(beliefs, s);
                Progress::Achieved
            }
            Pilot::Serve(key) if s.part.key != Some(*key) => Progress::Achieved,
            Pilot::Serve(_) => {
                beliefs.stranded = false;
                if s.duty.is_some_and(|duty| duty.step.activity == Activity::Escort) {
                    // Only the commander can tell when this step is over.
                    s.part.done = true;
                    s.engage(escort::protect(s));
                } else if !beliefs.exposed || !s.part.arrived {
                    s.engage(Fire::SelfDefence);
                }
                Progress::Going
            }
            Pilot::TakeOff => travel::take_off(beliefs, s),
            Pilot::Travel => travel::follow(beliefs, s),
            Pilot::Unmask(look) => look.apply(beliefs, s),
            Pilot::Remask => battle::remask(beliefs, s),
            Pilot::Land(spot) => arrive(travel::land(beliefs, s, *spot), s),
            Pilot::TurnRound(berth) => rearming::turn_round(beliefs, s, *berth),
            Pilot::LandOnShip(ship) => arrive(deck::recover(beliefs, s, *ship), s),
            Pilot::LeaveShip(ship) => deck::launch(beliefs, s, *ship),
            Pilot::Board(since_s) => transport::board(beliefs, s, *since_s),
            Pilot::GoIn(spot) => transport::go_in(beliefs, s, *spot),
            Pilot::Debark(landing) => {
                beliefs.is_lifting &= s.own.troops > 0;
                transport::debark(beliefs, s, *landing)
            }
            Pilot::StandOff(spot) => transport::stand_off(beliefs, s, *spot),
            Pilot::KeepStation | Pilot::Cover(_) | Pilot::Suppress(_)
                if escort::has_better(self, beliefs, s) =>
            {
                Progress::Achieved
            }
            Pilot::KeepStation => escort::keep_station(beliefs, s),
            Pilot::Cover(since_s) => escort::cover(beliefs, s, since_s),
            Pilot::Suppress(hunt) => hunt.apply(beliefs, s),
            Pilot::FightOff(target) => escort::fight_off(beliefs, s, *target),
            Pilot::Wait(place) => travel::wait(beliefs, s, *place),
            Pilot::Recover | Pilot::StandBy if s.duty.is_some() => Progress::Achieved,
            Pilot::Recover => {
                s.engage(Fire::SelfDefence);
                let spot = if s.part.arrived { s.part.anchor } else { s.station };
                let progress = match (s.station_ship, beliefs.deck) {
                    (station, Some(ship)) if station != Some(ship) => deck::launch(beliefs, s, ship),
                    (Some(ship), _) => deck::recover(beliefs, s, ship),
                    (None, _) => travel::land(beliefs, s, spot),
                };
                beliefs.stranded &= progress != Progress::Achieved;
                progress
            }
            Pilot::StandBy if !s.own.landed || beliefs.stranded => Progress::Achieved,
            Pilot::StandBy => {
                (beliefs.wish, s.controls.aim) = (Wish::default(), None);
                Progress::Going
            }
        }
    }

    fn give_up(&self, beliefs: &mut Beliefs, s: &mut Situation) {
        match self {
            Pilot::Evade(_) => {
                (beliefs.evasions, beliefs.fired_on) =
                    ((beliefs.evasions_in_a_row(s.now_s) + 1, s.now_s), None);
            }
            Pilot::TakeOff | Pilot::GoIn(_) | Pilot::Debark(_) | Pilot::StandOff(_) => s.part.done = true,
            // Where it is will have to do.
            Pilot::Travel | Pilot::Land(_) | Pilot::Recover => {
                (s.part.arrived, s.part.anchor) = (true, s.own.at.place)
            }
            Pilot::Unmask(_) => s.part.empty_looks = s.part.empty_looks.saturating_add(1),
            Pilot::Remask => beliefs.exposed = false,
            _ => {}
        }
    }

    fn continues(&self, proposed: &Self) -> bool {
        match (self, proposed) {
            // These two end by themselves, soon, and are not to be broken off for the work that they put off.
            (Pilot::Evade(_), _) | (Pilot::Unmask(_), _) => true,
            (Pilot::Serve(held), Pilot::Serve(key)) => held == key,
            _ => std::mem::discriminant(self) == std::mem::discriminant(proposed),
        }
    }

    fn reflexes(beliefs: &mut Beliefs, s: &mut Situation) -> Option<&'static str> {
        reflexes::fly(beliefs, s)
    }
}

fn arrive(progress: Progress, s: &mut Situation) -> Progress {
    if progress == Progress::Achieved {
        (s.part.arrived, s.part.anchor) = (true, s.own.at.place);
    }
    progress
}

fn purpose(activity: Activity) -> (&'static str, &'static str) {
    match activity {
        Activity::Hold { .. } => ("hold", "it is too early to go on"),
        Activity::TakeOff => ("launch", "the order is to be carried out"),
        Activity::Travel(_) => ("fly the flight plan", "the team is on its route"),
        Activity::Scout(_) => ("scout the battle position", "the company goes forward only when called"),
        Activity::Occupy(_) => ("occupy the battle position", "the company has been called forward"),
        Activity::Engage(_) => ("engage", "not enough of the enemy is destroyed"),
        Activity::Regroup(_) => ("regroup", "the company is done with its position"),
        Activity::Land(_) => ("end the flight", "the plan has no more to fly"),
        Activity::Rearm { .. } => ("rearm and refuel", "the company has more to do"),
        Activity::Load(_) => ("pick up troops", "they are to be lifted"),
        Activity::AwaitEscort => ("link up", "the transports do not go on alone"),
        Activity::AwaitCover(_) => ("stand off from the zone", "the enemy can fire into it"),
        Activity::Unload(_) => ("land the troops", "the flight is at the zone"),
        Activity::Escort => ("escort", "the transports cannot defend themselves"),
    }
}
