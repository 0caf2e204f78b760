//! One station's copy of the map: what is done, who has claimed what, and where everyone will be.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::TargetKind;

use super::bits::Bits;
use super::map::Map;
use super::signal::{AircraftState, Claim, Standing};
use crate::interface::Outcome;
use crate::reasoning::teamwork::Rank;

/// An aircraft is missing once nobody has heard it for this many rounds, and this long.
const MISSING_ROUNDS: f64 = 5.0;
const MISSING_S: f64 = 30.0;
/// An aircraft vouches for those that it has heard within this many rounds.
const VOUCHED_ROUNDS: f64 = 2.0;
/// A reason names no more targets than this. The events name them all.
const MOST_NAMED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissionState {
    /// The map is drawn, but the flight does not have it.
    Created,
    /// It has it, and has served nothing yet.
    Started,
    Pending,
    Failed,
    Completed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskState {
    /// In the pool.
    Pending,
    /// In some aircraft's tour, but open to a better bid.
    Associated,
    /// On some aircraft's course.
    Assigned,
    Completed,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Peer {
    standing: Arc<Standing>,
    /// When this station last heard it, and when anyone is known to have.
    heard_s: f64,
    vouched_s: f64,
    is_missing: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Board {
    pub map: Arc<Map>,
    pub done: Bits,
    /// As things stand. It shrinks again when a missing aircraft is heard.
    pub failed: Bits,
    peers: Vec<Peer>,
}

impl Board {
    /// Until an aircraft speaks, it is taken to fly the controller's tour.
    pub fn new(map: Arc<Map>, before: Option<&Board>, now_s: f64) -> Self {
        let peers = (0..=Rank::MAX).zip(&map.tours).map(|(from, tour)| {
            let known =
                before.and_then(|board| board.peers.get(usize::from(from))).filter(|peer| !peer.is_missing);
            let standing = Standing {
                from,
                version: map.version,
                is_ferrying: map.is_ferry,
                field: known.map_or(map.fields[usize::from(from)], |peer| peer.standing.field),
                track: known.and_then(|peer| peer.standing.track.clone()),
                claims: tour.iter().map(|claim| Claim { eta: claim.eta + map.issued, ..*claim }).collect(),
                ..Standing::default()
            };
            Peer { standing: Arc::new(standing), heard_s: f64::MIN, vouched_s: now_s, is_missing: false }
        });
        let peers = peers.collect();
        let done = before.filter(|board| board.map.has_tasks_of(&map)).map(|board| board.done.clone());
        Self { done: done.unwrap_or_default(), failed: Bits::default(), peers, map }
    }

    pub fn hear(&mut self, standing: &Arc<Standing>, now_s: f64) {
        let Some(peer) = self.peers.get_mut(usize::from(standing.from)) else { return };
        if standing.version != self.map.version {
            // Its targets may go by other numbers, but its track is still to be kept clear of.
            Arc::make_mut(&mut peer.standing).track.clone_from(&standing.track);
            return;
        }
        (peer.standing, peer.heard_s, peer.vouched_s) = (standing.clone(), now_s, now_s);
        self.done.add_all(&standing.done);
        let vouched_s = now_s - VOUCHED_ROUNDS * self.map.round_s;
        for (_, peer) in self.peers.iter_mut().enumerate().filter(|(rank, _)| standing.heard.has(*rank)) {
            peer.vouched_s = peer.vouched_s.max(vouched_s);
        }
    }

    pub fn lately_heard(&self, now_s: f64) -> Bits {
        let since_s = now_s - VOUCHED_ROUNDS * self.map.round_s;
        (0..self.peers.len()).filter(|&rank| self.peers[rank].heard_s >= since_s).collect()
    }

    /// Draws the conclusions from silence. Gives those who have gone missing at work (true) or been found (false).
    pub fn review(&mut self, me: Option<Rank>, now_s: f64) -> Vec<(Rank, bool)> {
        let (since_s, mut changes) = (now_s - (MISSING_ROUNDS * self.map.round_s).max(MISSING_S), Vec::new());
        for peer in self.peers.iter_mut().filter(|peer| Some(peer.standing.from) != me) {
            let is_missing = peer.vouched_s < since_s;
            if std::mem::replace(&mut peer.is_missing, is_missing) != is_missing
                && peer.standing.outcome.is_none()
            {
                changes.push((peer.standing.from, is_missing));
            }
        }
        let mut failed = Bits::default();
        for &at in self.map.sequence.iter().filter(|&&at| !self.done.has(at.into())) {
            let (at, target) = (usize::from(at), &self.map.targets[usize::from(at)]);
            if target.flaw.is_some()
                || target.after.iter().any(|&first| failed.has(first.into()))
                || self.present().all(|standing| standing.unable.has(at))
            {
                failed.add(at);
            }
        }
        self.failed = failed;
        changes
    }

    /// Those who are not missing, in order of priority.
    pub fn present(&self) -> impl Iterator<Item = &Standing> + Clone {
        self.peers.iter().filter(|peer| !peer.is_missing).map(|peer| &*peer.standing)
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Standing> {
        self.peers.iter().map(|peer| &*peer.standing)
    }

    pub fn aircraft_states(&self) -> impl Iterator<Item = AircraftState> + Clone {
        self.peers
            .iter()
            .map(|peer| if peer.is_missing { AircraftState::Missing } else { peer.standing.state })
    }

    pub fn is_open(&self, target: usize) -> bool {
        !self.done.has(target) && !self.failed.has(target)
    }

    /// The winning bid for each target, among all but one aircraft: a firm one, or else the soonest.
    pub fn bids(&self, but: Option<Rank>) -> Vec<Option<(Rank, Claim)>> {
        let mut bids = vec![None; self.map.targets.len()];
        for standing in self.present().filter(|standing| Some(standing.from) != but) {
            for &claim in &standing.claims {
                let (best, bid) = (&mut bids[self.map.target_of(claim.site)], (standing.from, claim));
                *best = best.filter(|&best| beats(best, bid)).or(Some(bid));
            }
        }
        bids
    }

    pub fn task_states(&self) -> Vec<TaskState> {
        let state = |(target, bid): (usize, Option<(Rank, Claim)>)| match bid {
            _ if self.done.has(target) => TaskState::Completed,
            _ if self.failed.has(target) => TaskState::Failed,
            Some((_, claim)) if claim.is_firm => TaskState::Assigned,
            Some(_) => TaskState::Associated,
            None => TaskState::Pending,
        };
        self.bids(None).into_iter().enumerate().map(state).collect()
    }

    pub fn mission_state(&self) -> MissionState {
        let mut targets = self.map.targets.iter().enumerate();
        if self.peers.iter().all(|peer| peer.heard_s == f64::MIN) {
            MissionState::Created
        } else if targets.clone().any(|(at, _)| self.is_open(at)) || self.present().any(|it| it.is_ferrying) {
            if self.done.count() == 0 { MissionState::Started } else { MissionState::Pending }
        } else if !self.map.declined.is_empty()
            || self.has_not_moved()
            || targets.any(|(at, target)| target.kind == TargetKind::Hard && self.failed.has(at))
        {
            MissionState::Failed
        } else {
            MissionState::Completed
        }
    }

    fn has_not_moved(&self) -> bool {
        self.map.is_ferry && self.present().all(|standing| standing.unable.has(0))
    }

    /// Each target that has failed, and why.
    pub fn failures(&self) -> impl Iterator<Item = (&str, String)> {
        let targets = &self.map.targets;
        targets.iter().enumerate().filter(|&(at, _)| self.failed.has(at)).map(move |(_, target)| {
            let first =
                target.after.iter().map(|&first| usize::from(first)).find(|&first| self.failed.has(first));
            let why = match (&target.flaw, first) {
                (Some(flaw), _) => flaw.clone(),
                (_, Some(first)) => format!("comes after {}, which cannot be served", targets[first].name),
                _ if target.kind != TargetKind::Hard && target.within_s.is_some() => {
                    "cannot be served in time".into()
                }
                _ => "cannot be served by any aircraft that is left".into(),
            };
            (target.name.as_str(), why)
        })
    }

    /// `None` while there is still something to do.
    pub fn conclusion(&self) -> Option<(Outcome, String)> {
        let outcome = match self.mission_state() {
            MissionState::Completed => Outcome::Achieved,
            MissionState::Failed => Outcome::Unachievable,
            _ => return None,
        };
        let tally = |(word, is_hard): (&str, bool)| {
            let all = (0..self.map.targets.len())
                .filter(|&at| (self.map.targets[at].kind == TargetKind::Hard) == is_hard);
            let served = all.clone().filter(|&at| self.done.has(at)).count();
            Some(all.count())
                .filter(|&all| all > 0)
                .map(|all| format!("{served} of {all} {word} targets served"))
        };
        let mut parts: Vec<_> = [("hard", true), ("soft", false)].into_iter().filter_map(tally).collect();
        parts.extend(self.failures().take(MOST_NAMED).map(|(name, why)| format!("{name} {why}")));
        parts.extend(
            self.failed.count().checked_sub(MOST_NAMED + 1).map(|more| format!("{} more failed", more + 1)),
        );
        parts.extend(self.map.declined.iter().cloned());
        parts.extend(self.has_not_moved().then(|| "no aircraft could make the moves".into()));
        if parts.is_empty() {
            parts.push(if self.map.is_ferry { "the moves were flown" } else { "the flight returns" }.into());
        }
        parts.extend((self.map.retasked > 0).then(|| "a frago replaced the remaining tasks".into()));
        Some((outcome, parts.join("; ")))
    }
}

pub fn beats((rank, claim): (Rank, Claim), (other_rank, other): (Rank, Claim)) -> bool {
    (!claim.is_firm, claim.eta, rank) < (!other.is_firm, other.eta, other_rank)
}
