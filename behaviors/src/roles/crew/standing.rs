//! A crew's standing in its team: leaving it for want of fuel or of a radio, and coming back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Class;

use super::{Crew, Role};
use crate::interface::{Body, Note, Outbox, Own, Setting};
use crate::reasoning::teamwork::{Change, Worth};
use crate::roles::commander::{BINGO_FUEL, Finding, recovery_s};
use crate::roles::mission::{Briefing, Fact, GUN, Report, SCOUT};
use crate::roles::situation::Part;

/// After hearing nobody for this long, a crew asks the headquarters for a radio check.
const DOUBT_S: f64 = 12.0;
const RADIO_CHECK_S: f64 = 4.0;
/// After this long it knows that its own radio has failed.
const CUT_OFF_S: f64 = 100.0;
/// How long a crew at bingo fuel waits for the whole team to turn back.
const BINGO_PATIENCE_S: f64 = 45.0;
/// The share of a tank that is to be left on landing.
const RESERVE: f64 = 0.04;
const LISTENING_S: f64 = 15.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Solo {
    pub cut_off: bool,
    pub briefing: Option<Arc<Briefing>>,
    pub step: usize,
    planning: bool,
}

impl Solo {
    pub fn is_planning(&self) -> bool {
        self.planning
    }

    pub fn why(&self) -> &'static str {
        if self.cut_off { "it hears nobody on the radio" } else { "it has too little fuel to stay" }
    }

    pub fn receive(&mut self, finding: Finding) {
        if let Finding::Plan { briefing, .. } = finding {
            (self.briefing, self.step) = (Some(briefing), 0);
        }
        self.planning = false;
    }
}

impl Crew {
    /// It has been brought back to life, or put somewhere else, and finds its feet.
    pub fn wake(&mut self, own: &Own, now_s: f64, revived: bool) {
        self.part = Part::begin(None, own.at.place, now_s);
        self.decided_s = now_s;
        match &mut self.role {
            Role::Pilot(agent) => {
                agent.drop_intentions();
                (agent.beliefs.stranded, agent.beliefs.deck) = (revived, None);
            }
            Role::Ground(agent) => agent.drop_intentions(),
            Role::Unmanned(aircraft) => aircraft.wake(own, revived),
            Role::Fighter(agent) => {
                agent.drop_intentions();
                self.station = own.at.place;
            }
        }
        match &mut self.solo {
            // What it knows of the order is out of date, so it stays apart until it hears somebody.
            Some(solo) if revived && solo.cut_off => solo.planning = false,
            _ if revived && self.commander.tasking().is_some() => self.rejoin(now_s),
            _ => {}
        }
    }

    pub(super) fn rejoin(&mut self, now_s: f64) {
        (self.solo, self.listening_until_s) = (None, now_s + LISTENING_S);
        self.commander.forget_estimate();
        self.team.rejoin(now_s);
    }

    pub(super) fn regain_contact(&mut self, now_s: f64) {
        if self.solo.as_ref().is_some_and(|solo| solo.cut_off) {
            self.rejoin(now_s);
        }
    }

    pub(super) fn look_to_itself(&mut self, now_s: f64, setting: &Setting, own: &Own, out: &mut Outbox) {
        if self.solo.is_some() {
            return;
        }
        let unheard_s = self.team.unheard_s(now_s);
        if unheard_s > DOUBT_S && now_s - self.radio_check_s > RADIO_CHECK_S {
            self.radio_check_s = now_s;
            self.send(Body::Report(Report::RadioCheck), out);
        }
        if unheard_s > CUT_OFF_S {
            return self.go_alone(true, now_s, setting, own, out);
        }
        let platform = &setting.catalogue[self.roster.platform(self.rank)];
        let Some((briefing, step)) =
            self.plan().filter(|_| platform.class == Class::Helicopter && !own.landed)
        else {
            return;
        };
        if briefing.goals.get(briefing.steps[step].goal).is_some_and(|goal| goal.rearms_at.is_some()) {
            self.bingo_s = None;
            return;
        }
        let going_home = briefing.goals.get(briefing.steps[step].goal).is_none_or(|goal| goal.is_return());
        let deck_s = self.base.ship.map_or(0.0, |ship| recovery_s(ship, briefing.march.len()));
        let home_s = 1.5 * own.distance_m(self.base.place) / platform.mobility.cruise_mps + 180.0 + deck_s;
        let to_get_home =
            RESERVE + home_s / platform.mobility.endurance_s * if own.leaking { 3.0 } else { 1.0 };
        let bingo = briefing.tasking.order.bingo_fuel.unwrap_or(BINGO_FUEL).max(to_get_home);
        if own.fuel > bingo || going_home {
            return;
        }
        // A leak is one crew's trouble. Otherwise the others are about as low.
        if own.leaking || self.bingo_s.is_some_and(|since_s| now_s - since_s > BINGO_PATIENCE_S) {
            self.go_alone(false, now_s, setting, own, out);
        } else if self.bingo_s.is_none() {
            self.bingo_s = Some(now_s);
            self.team.offer(Fact::Bingo, Worth::certain(60.0), now_s);
        }
    }

    /// Aircraft go home by a way of their own. Others stay where they are.
    pub(super) fn go_alone(
        &mut self,
        cut_off: bool,
        now_s: f64,
        setting: &Setting,
        own: &Own,
        out: &mut Outbox,
    ) {
        let (Some(tasking), rank) = (self.commander.tasking().cloned(), self.rank) else { return };
        let rearms = self.plan().is_some_and(|(it, _)| it.goals.iter().any(|goal| goal.rearms_at.is_some()));
        let is_away =
            !own.landed || ((self.lift().is_some() || rearms) && own.distance_m(self.base.place) > 1000.0);
        let planning = is_away && !matches!(self.role, Role::Ground(_));
        if planning {
            out.job = Some(Arc::new(self.post(now_s, setting, own).0.way_home(&tasking, rank)));
            self.take_station_at_base();
        }
        let solo = Solo { cut_off, briefing: None, step: 0, planning };
        out.notes.push(Note::LeftTeam { why: solo.why().into() });
        self.solo = Some(solo);
        self.team.withdraw(now_s);
    }

    /// The leader keeps the record of the team.
    pub(super) fn note_changes(&mut self, out: &mut Outbox) {
        for change in self.team.poll_changes().into_iter().filter(|_| self.team.leads()) {
            let name = |rank| self.roster.name(rank).to_owned();
            let left_out =
                |rank, why: &'static str| Note::MemberLeftOut { member: name(rank), why: why.into() };
            out.notes.push(match change {
                Change::Silent(rank) => left_out(rank, "it does not answer"),
                Change::Lost(rank) => left_out(rank, "it was seen destroyed"),
                Change::Withdrew(rank) => left_out(rank, "it has withdrawn"),
                Change::Rejoined(rank) => Note::MemberRejoined { member: name(rank) },
                Change::TookOver { leader_lost: true } => {
                    Note::TookCommand { why: "the leader is gone".into() }
                }
                Change::TookOver { leader_lost: false } => {
                    Note::TookCommand { why: "the leader does not answer".into() }
                }
                Change::Reassigned(rank, role) => Note::RoleReassigned {
                    role: if role == SCOUT.id { SCOUT } else { GUN }.name.into(),
                    to: name(rank),
                },
            });
        }
    }
}
