//! The mission controller: a flight's ground station. It stands in for the unit's commander before the headquarters.

mod appraisal;
mod genetic;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use appraisal::{Appraisal, Scheme};

use super::Point;
use super::board::{Board, MissionState, TaskState};
use super::signal::{AircraftState, Signal};
use crate::interface::{Body, Message, Note, Outbox, Roster};
use crate::reasoning::conflict::Tick;
use crate::roles::mission::{Backbrief, Directive, Status, Tasking};

/// Between two sendings of a map, beside twice the time that it takes to send.
const REPEAT_S: f64 = 3.0;
const REPORT_S: f64 = 120.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Controller {
    roster: Arc<Roster>,
    tasking: Option<Arc<Tasking>>,
    execute: bool,
    /// The version of the tasking that the staff were last asked about.
    asked: u32,
    /// It waits for the word to execute.
    scheme: Option<Scheme>,
    has_briefed: bool,
    board: Option<Board>,
    is_map_wanted: bool,
    next_map_s: f64,
    /// Since the last decision, an aircraft has been heard; and when last heard, it had finished.
    has_news: bool,
    has_heard_the_end: bool,
    reported: Option<(u32, f64)>,
}

impl Controller {
    pub fn new(roster: Arc<Roster>) -> Self {
        Self {
            roster,
            tasking: None,
            execute: false,
            asked: 0,
            scheme: None,
            has_briefed: false,
            board: None,
            is_map_wanted: false,
            next_map_s: 0.0,
            has_news: false,
            has_heard_the_end: false,
            reported: None,
        }
    }

    pub fn unit(&self) -> &str {
        &self.roster.unit
    }

    pub fn take(&mut self, directive: &Directive) {
        self.tasking = directive.tasking.clone().or(self.tasking.take());
        self.execute = directive.execute;
        self.scheme.take_if(|scheme| scheme.map.version != directive.version);
        // The headquarters calls again for as long as no aircraft is known to have the map.
        self.is_map_wanted |=
            self.board.as_ref().is_some_and(|board| board.mission_state() == MissionState::Created);
    }

    pub fn poll_appraisal(&mut self, now_s: f64) -> Option<Appraisal> {
        let tasking = self.tasking.clone().filter(|tasking| tasking.version != self.asked)?;
        self.asked = tasking.version;
        let parked = self.roster.spots.iter().map(|&spot| Some((self.roster.home.offset_to(spot), false)));
        let mut aircraft: Vec<_> = parked.collect();
        let board = self.board.as_ref().filter(|board| board.present().next().is_some());
        for (standing, state) in board.iter().flat_map(|board| board.everyone().zip(board.aircraft_states()))
        {
            let flying = standing.track.as_ref().map(|track| (track.at(now_s as Tick).0, true));
            let known = flying.unwrap_or((Point::from(standing.field.map(f64::from)), false));
            // One that has fallen silent at the end of its work is still there.
            let is_there = state != AircraftState::Missing || standing.outcome.is_some();
            aircraft[usize::from(standing.from)] = is_there.then_some(known);
        }
        let same = self
            .board
            .as_ref()
            .filter(|it| (&it.map.order, it.map.retasked) == (&tasking.order.id, tasking.retasked));
        let done = same.map(|board| board.done.clone()).unwrap_or_default();
        Some(Appraisal { now_s, roster: self.roster.clone(), tasking, aircraft, done })
    }

    pub fn receive(&mut self, scheme: Scheme) {
        (self.scheme, self.has_briefed) =
            (Some(scheme).filter(|scheme| scheme.map.version == self.asked), false);
    }

    pub fn hear(&mut self, signal: &Signal, now_s: f64) {
        let Some(board) = &mut self.board else { return };
        match signal {
            Signal::Inform(standing) => {
                board.hear(standing, now_s);
                let is_current = standing.version == board.map.version;
                self.is_map_wanted |= !is_current && now_s >= self.next_map_s;
                self.has_news |= is_current;
                self.has_heard_the_end = is_current && standing.at_rest && standing.outcome.is_some();
            }
            Signal::RequestMap => self.is_map_wanted |= now_s >= self.next_map_s - REPEAT_S,
            Signal::InformMap(_) => {}
        }
    }

    /// Gives any news for the headquarters, with the version of the tasking that it is about.
    pub fn decide(&mut self, now_s: f64, out: &mut Outbox) -> Option<(u32, Status)> {
        if let Some(Scheme { map, backbrief }) = self.scheme.as_ref().filter(|_| !self.has_briefed) {
            self.has_briefed = true;
            out.notes.push(Note::Backbrief { order: map.order.clone(), text: backbrief.clone() });
            return Some((
                map.version,
                Status::Planned(Backbrief { text: backbrief.clone(), ..Backbrief::default() }),
            ));
        }
        if let Some(Scheme { mut map, .. }) = self.scheme.take_if(|_| self.execute) {
            let begun =
                self.board.as_ref().filter(|board| board.map.has_tasks_of(&map)).map(|board| board.map.begun);
            (map.issued, map.begun) = (now_s as Tick, begun.unwrap_or(now_s as Tick));
            self.board = Some(Board::new(Arc::new(map), self.board.as_ref(), now_s));
            (self.is_map_wanted, self.next_map_s, self.has_news, self.has_heard_the_end) =
                (true, now_s, false, false);
        }
        let board = self.board.as_mut()?;
        if now_s >= self.next_map_s && std::mem::take(&mut self.is_map_wanted) {
            self.next_map_s = now_s + REPEAT_S + 2.0 * board.map.air_time_s();
            let body = Body::Survey(Signal::InformMap(board.map.clone()));
            out.messages.push(Message { unit: self.roster.unit.clone(), net: board.map.net.clone(), body });
        }
        // It judges who is missing only while it is itself in touch.
        if !std::mem::take(&mut self.has_news) && !self.has_heard_the_end {
            return None;
        }
        board.review(None, now_s);
        let version = board.map.version;
        if self.has_heard_the_end && board.present().all(|standing| standing.at_rest) {
            self.has_heard_the_end = false;
            let outcome = board.everyone().find_map(|standing| standing.outcome)?;
            let reason = board.conclusion().map(|(_, reason)| reason).unwrap_or_default();
            return Some((version, Status::Concluded { outcome, reason, finished: true }));
        }
        if self.reported.is_none_or(|(reported, at_s)| reported != version || now_s - at_s >= REPORT_S) {
            self.reported = Some((version, now_s));
            out.notes.push(Note::SituationReport { order: board.map.order.clone(), text: situation(board) });
        }
        Some((version, Status::UnderWay(String::new())))
    }
}

fn situation(board: &Board) -> String {
    fn tally<T: PartialEq + std::fmt::Debug>(states: &[T], kinds: &[T]) -> String {
        let counts = kinds.iter().map(|kind| (states.iter().filter(|state| *state == kind).count(), kind));
        counts.map(|(count, kind)| format!("{count} {kind:?}")).collect::<Vec<_>>().join(", ")
    }
    use {AircraftState::*, TaskState::*};
    let tasks = tally(&board.task_states(), &[Pending, Associated, Assigned, Completed, Failed]);
    let aircraft =
        tally(&board.aircraft_states().collect::<Vec<_>>(), &[Available, Occupied, Repair, Missing]);
    format!("mission {:?}; tasks: {tasks}; aircraft: {aircraft}", board.mission_state()).to_lowercase()
}
