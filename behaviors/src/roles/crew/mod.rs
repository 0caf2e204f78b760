//! One whole mind: it perceives, keeps its place in a team, commands if it leads, and works its vehicle.

mod base;
mod lessons;
mod progress;
mod senses;
mod standing;
mod watch;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Class, Lift, Platform};
use sortie_terrain::LatLon;

use super::commander::{Commander, Company, Finding, Post};
use super::fighter::{self, Fighter};
use super::ground::{self, Ground};
use super::gunnery::is_armed;
use super::mission::{ARMED, Activity, Briefing, Duty, Fact, LOADED, Ledger, Report, SCOUT};
use super::pilot::{self, Pilot};
use super::situation::{Part, Situation};
use super::survey::Aircraft;
use crate::interface::{
    Base, Body, ContactId, Controls, Message, Note, Outbox, Own, Percepts, Roster, Setting,
};
use crate::reasoning::agent::{Agent, Explanation, Temperament, Wait};
use crate::reasoning::perception::Picture;
use crate::reasoning::strain::Strain;
use crate::reasoning::teamwork::{Abilities, Rank, Worth};
use standing::Solo;
pub(super) use watch::sure_sight_m;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Role {
    Pilot(Agent<Pilot, pilot::Beliefs>),
    Fighter(Agent<Fighter, fighter::Beliefs>),
    Ground(Agent<Ground, ground::Beliefs>),
    /// It has no crew to be part of a team, and so is a whole mind by itself.
    Unmanned(Box<Aircraft>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crew {
    roster: Arc<Roster>,
    rank: Rank,
    strain: Strain,
    picture: Picture,
    ledger: Ledger,
    team: Company,
    commander: Commander,
    role: Role,
    part: Part,
    controls: Controls,
    /// It has left the team, and is going home alone.
    solo: Option<Solo>,
    station: LatLon,
    station_ship: Option<ContactId>,
    /// Where its unit returns to.
    base: Base,
    /// The ship that it is parked on.
    deck: Option<Base>,
    decided_s: f64,
    /// When the headquarters last asked for a report that nobody has given.
    summoned_s: Option<f64>,
    /// Since when somebody has been down to bingo fuel.
    bingo_s: Option<f64>,
    radio_check_s: f64,
    /// It has been away, and listens before it presumes to lead.
    listening_until_s: f64,
    missiles_fired: u32,
    lessons: lessons::Lessons,
}

impl Crew {
    pub fn new(roster: Arc<Roster>, rank: Rank, platform: &Platform, now_s: f64) -> Self {
        let station = roster.spots[usize::from(rank)];
        Self {
            rank,
            strain: Strain { fatigue: roster.crew.fatigue, stress: 0.0 },
            picture: Picture::default(),
            ledger: Ledger::default(),
            team: Company::new(rank, roster.names.len()),
            commander: Commander::default(),
            role: match platform.class {
                _ if platform.unmanned => Role::Unmanned(Box::new(Aircraft::new(roster.clone(), rank))),
                Class::Helicopter => Role::Pilot(Agent::new(pilot::Beliefs::default())),
                Class::Aeroplane => Role::Fighter(Agent::new(fighter::Beliefs::default())),
                _ => Role::Ground(Agent::new(ground::Beliefs::default())),
            },
            part: Part::begin(None, station, now_s),
            controls: Controls::default(),
            solo: None,
            station,
            station_ship: roster.ship.map(|ship| ship.id),
            base: Base { place: roster.home, ship: roster.ship },
            deck: None,
            decided_s: now_s,
            summoned_s: None,
            bingo_s: None,
            radio_check_s: 0.0,
            listening_until_s: 0.0,
            missiles_fired: 0,
            lessons: lessons::Lessons::default(),
            roster,
        }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Whether it has a step of a plan to do.
    pub fn is_busy(&self) -> bool {
        if let Role::Unmanned(aircraft) = &self.role {
            return aircraft.is_busy();
        }
        self.plan().is_some() || self.solo.as_ref().is_some_and(Solo::is_planning)
    }

    pub fn leads(&self) -> bool {
        self.team.leads()
    }

    /// The lifts of its order, for which it wants the troops' reports.
    pub fn lifts(&self) -> impl Iterator<Item = &Lift> {
        let held = self.commander.tasking();
        let flown = self.team.plan().map(|plan| &plan.tasking);
        let earlier = flown.filter(|flown| held.is_none_or(|held| held.version != flown.version));
        held.into_iter().chain(earlier).flat_map(|tasking| tasking.order.lifts())
    }

    /// The lift whose step it is doing.
    pub fn lift(&self) -> Option<&Lift> {
        self.plan().and_then(|(briefing, step)| briefing.goals.get(briefing.steps[step].goal)?.lift())
    }

    /// The unit that it is escorting.
    pub fn wards(&self) -> Option<&str> {
        let (briefing, step) = self.plan()?;
        (briefing.steps[step].activity == Activity::Escort).then_some(&briefing.tasking.order.from)
    }

    /// The plan that it follows, and the step.
    fn plan(&self) -> Option<(&Arc<Briefing>, usize)> {
        let (briefing, step) = match &self.solo {
            Some(solo) => (solo.briefing.as_ref()?, solo.step),
            None => (self.team.plan()?, self.team.step()?),
        };
        (step < briefing.steps.len()).then_some((briefing, step))
    }

    /// What it is doing, why, and what it waits for.
    pub fn explain(&self) -> Explanation {
        let mut explanation = match &self.role {
            Role::Pilot(agent) => agent.explain(),
            Role::Fighter(agent) => agent.explain(),
            Role::Ground(agent) => agent.explain(),
            Role::Unmanned(aircraft) => aircraft.explain(),
        };
        if let Some((briefing, step)) = self.plan() {
            let (step, order) = (&briefing.steps[step], &briefing.tasking.order.id);
            let why = self
                .solo
                .as_ref()
                .map_or_else(|| format!("it is part of the plan for {order}"), |solo| solo.why().into());
            explanation.doing.insert(0, (step.words.clone(), why));
            if self.team.leads() && self.part.done {
                let operator = step.operator();
                let names: Vec<_> = self.team.awaited(&operator).map(|rank| self.roster.name(rank)).collect();
                let (since_s, deadline_s) = self.team.deadline_s(&operator);
                let for_the_team =
                    (!names.is_empty()).then(|| Wait { what: names.join(", "), since_s, deadline_s });
                explanation.waiting = for_the_team.or(explanation.waiting);
            }
        }
        explanation
    }

    pub fn hear(&mut self, message: &Message, now_s: f64, setting: &Setting) {
        self.team.hear_outsider();
        match &message.body {
            Body::Team(word) => {
                self.regain_contact(now_s);
                self.team.hear(word, now_s);
                if let Some(tasking) = self.team.plan().map(|briefing| briefing.tasking.clone()) {
                    let is_new = self.commander.take(&tasking);
                    self.note_order(is_new, now_s);
                }
                word.facts.iter().for_each(|fact| self.believe(fact, now_s, setting));
            }
            Body::Directive(directive) => {
                self.regain_contact(now_s);
                let is_new = self.commander.hear(directive);
                self.note_order(is_new, now_s);
                self.summoned_s = directive.wants_report.then_some(now_s).or(self.summoned_s);
            }
            Body::Report(Report::Status { .. }) => {
                (self.summoned_s, self.commander.wants_report) = (None, false)
            }
            Body::Report(Report::RadioCheck) => {}
            Body::Spots(contacts) => self.believe(&Fact::Seen(contacts.clone()), now_s, setting),
            Body::Survey(signal) => {
                if let Role::Unmanned(aircraft) = &mut self.role {
                    aircraft.hear(signal, now_s, &mut self.picture);
                }
            }
            Body::Call(call) => self.hear_call(call, now_s, setting),
        }
    }

    fn note_order(&mut self, is_new: bool, now_s: f64) {
        if let Some(tasking) = self.commander.tasking().filter(|_| is_new) {
            self.team.set_talk(tasking.order.talk);
            self.ledger.turn_page();
            self.bingo_s = None;
            if self.solo.is_some() && !self.is_busy() {
                self.rejoin(now_s);
            }
        }
    }

    /// Takes the answer to the [`Outbox::job`] that it last asked for.
    pub fn receive(&mut self, finding: Finding, now_s: f64, out: &mut Outbox) {
        match &mut self.solo {
            Some(solo) => solo.receive(finding),
            None => self.commander.receive(finding, &mut self.team, now_s, out),
        }
    }

    pub fn decide(
        &mut self,
        now_s: f64,
        setting: &Setting,
        own: &Own,
        percepts: &Percepts,
        out: &mut Outbox,
    ) -> Controls {
        if let Role::Unmanned(aircraft) = &mut self.role {
            let steering = aircraft.decide(now_s, setting, (own, percepts), &mut self.picture, out);
            return Controls { steering, ..Controls::default() };
        }
        let is_busy = self.is_busy();
        self.strain.pass(now_s - self.decided_s, is_busy, percepts.alarms.len());
        self.decided_s = now_s;
        self.perceive(now_s, setting, own, percepts, out);
        self.keep_logbook(now_s, setting, own, percepts, out);
        self.follow_ship(now_s, setting, own, percepts, out);
        // Fuel and ammunition change slowly.
        if self.commander.tasking().is_some() && (percepts.swept || !is_busy || own.landed) {
            let platform = &setting.catalogue[self.roster.platform(self.rank)];
            let armed = is_armed(platform, own, &setting.catalogue) || own.being_serviced;
            let bit = |has: bool, Abilities(bit)| if has { bit } else { 0 };
            self.team.set_abilities(Abilities(bit(armed, ARMED) | bit(own.troops > 0, LOADED)), now_s);
            self.look_to_itself(now_s, setting, own, out);
        }
        if self.commander.tasking().is_some() {
            self.command(now_s, setting, own, out);
        }
        let noted = out.notes.len();
        self.work(now_s, setting, own, percepts, out);
        if self.commander.tasking().is_some() {
            self.speak(now_s, percepts, noted, out);
        }
        self.controls
    }

    /// What it knows as a commander, with the faculty and the team that use that.
    fn post<'a>(
        &'a mut self,
        now_s: f64,
        setting: &'a Setting,
        own: &'a Own<'a>,
    ) -> (Post<'a>, &'a mut Commander, &'a mut Company) {
        let Self { roster, picture, ledger, part, base, deck, bingo_s, commander, team, .. } = self;
        let (base, deck, bingo) = (*base, *deck, bingo_s.is_some());
        (Post { now_s, setting, roster, own, picture, ledger, part, base, deck, bingo }, commander, team)
    }

    /// A leader who hears nobody decides nothing, for it may be the one who is deaf.
    fn command(&mut self, now_s: f64, setting: &Setting, own: &Own, out: &mut Outbox) {
        const SUMMONS_S: f64 = 45.0;
        self.team.set_summoned(self.summoned_s.is_some_and(|at_s| now_s - at_s < SUMMONS_S), now_s);
        if !self.team.leads() || self.team.unheard_s(now_s) > 0.0 || now_s < self.listening_until_s {
            return;
        }
        let (post, commander, team) = self.post(now_s, setting, own);
        if let Some((version, status)) = commander.conduct(team, &post, out) {
            self.summoned_s = None;
            self.send(Body::Report(Report::Status { version, status }), out);
        }
    }

    /// Runs the role's operators.
    fn work(&mut self, now_s: f64, setting: &Setting, own: &Own, percepts: &Percepts, out: &mut Outbox) {
        let plan = self.plan().map(|(briefing, step)| (Arc::clone(briefing), step));
        let is_scout = self.team.role_of(self.rank) == SCOUT.id;
        let duty = plan.as_ref().map(|(briefing, step)| Duty {
            briefing,
            step: &briefing.steps[*step],
            rank: self.rank,
            is_scout,
        });
        let has_way = duty.is_some_and(|duty| duty.way().is_some());
        if self.part.key != duty.map(|duty| duty.step.key) || has_way != self.part.passage.is_some() {
            self.part = Part::begin(duty, own.at.place, now_s);
            let last = duty.and_then(|duty| Some(Duty { step: duty.briefing.steps.last()?, ..duty }));
            if let Some((last, spot)) = last.and_then(|last| Some((last, last.spot()?))) {
                (self.station, self.station_ship) = (spot, last.ship());
            }
        }
        self.controls.attention.breadth = self.strain.breadth_of_attention();
        if duty.is_none_or(|duty| duty.position().is_none()) {
            self.controls.attention.focus = None;
        }
        let crew = self.roster.crew;
        let temperament = Temperament {
            commitment: crew.commitment,
            reconsider_s: crew.reconsider_s * self.strain.slowness(),
        };
        let s = &mut Situation {
            now_s,
            setting,
            platform: &setting.catalogue[self.roster.platform(self.rank)],
            own,
            percepts,
            picture: &self.picture,
            ledger: &self.ledger,
            name: self.roster.name(self.rank),
            number: usize::from(self.rank),
            duty,
            station: self.station,
            station_ship: self.station_ship,
            part: &mut self.part,
            controls: &mut self.controls,
        };
        match &mut self.role {
            Role::Pilot(agent) => {
                agent.beliefs.take_in(s);
                agent.cycle(now_s, temperament, s, &mut out.notes);
            }
            Role::Ground(agent) => {
                agent.beliefs.take_in(s);
                agent.cycle(now_s, temperament, s, &mut out.notes);
            }
            Role::Fighter(agent) => agent.cycle(now_s, temperament, s, &mut out.notes),
            Role::Unmanned(_) => {}
        }
    }

    fn speak(&mut self, now_s: f64, percepts: &Percepts, noted: usize, out: &mut Outbox) {
        let operator = self.plan().map(|(briefing, step)| briefing.steps[step].operator());
        if let Some(solo) = &mut self.solo {
            solo.step += usize::from(operator.is_some() && self.part.done);
        } else if operator.is_some() {
            if self.part.done && !self.team.is_done() && percepts.swept {
                self.finish_part(now_s, percepts);
            }
            for note in &out.notes[noted..] {
                if let Note::OperatorStarted { operator, .. } = note {
                    // The others can guess it from the plan, and seldom need to.
                    self.team.offer(
                        Fact::Doing(operator.to_string()),
                        Worth { unknown: 0.3, matters: 0.1, stakes: 2.0 },
                        now_s,
                    );
                }
            }
        }
        if let Some(word) = self.team.poll_word(operator.as_ref().filter(|_| self.solo.is_none()), now_s) {
            self.send(Body::Team(word), out);
        }
        self.note_changes(out);
    }

    fn send(&self, body: Body, out: &mut Outbox) {
        let net = self.commander.tasking().and_then(|tasking| tasking.order.net.clone());
        out.messages.push(Message { unit: self.roster.unit.clone(), net, body });
    }
}
