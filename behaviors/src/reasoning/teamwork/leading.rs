//! The leader's duties: giving cues, monitoring the members' parts, and repairing roles.

use std::sync::Arc;

use super::roles::{Holder, State};
use super::selectivity::message_cost;
use super::speaking::Matter;
use super::team::Standing;
use super::{Change, Cue, Fact, Rank, Role, RoleId, Stamp, Team, TeamOperator, Worth};

/// How long after finishing its own part the leader starts asking after the others'.
const GRACE_S: f64 = 12.0;
/// How often the leader asks after a member who is still at work.
const CHECK_S: f64 = 40.0;

/// Where a team operator stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Pending,
    Achieved,
    Overdue,
    /// Nobody is left who can do it, or can fill this role.
    Unachievable(Option<Role>),
}

impl<P, F: Fact> Team<P, F> {
    /// Commits the team to a new plan, which every member must confirm.
    pub fn issue(&mut self, plan: Arc<P>, step: usize, roles: Vec<RoleId>, now_s: f64) {
        let stamp = self.next_stamp();
        let cue = Cue { stamp, edition: stamp, step: Some(step as u16), roles };
        self.acting = Some((cue.clone(), plan));
        self.adopt(cue, now_s);
        self.call_roll();
    }

    /// Ends the team operator, and starts the one at `next`.
    pub fn advance(&mut self, next: Option<(usize, TeamOperator)>, now_s: f64) {
        let step = next.map(|(step, _)| step as u16);
        self.give(Cue { step, ..self.cue.clone() }, next.map_or(1.0, |(_, operator)| operator.stakes), now_s);
    }

    fn give(&mut self, cue: Cue, stakes: f64, now_s: f64) {
        self.adopt(Cue { stamp: self.next_stamp(), ..cue }, now_s);
        self.urge(Matter::Answer, Worth::certain(stakes), now_s);
        let confirmation = Worth { unknown: self.loss.share(), ..Worth::certain(stakes) };
        let cost_of_all_confirming = message_cost(self.talk) * self.present().count() as f64;
        if self.tells_everything() || confirmation.exceeds(cost_of_all_confirming) {
            self.call_roll();
        } else {
            self.roll_call = false;
        }
    }

    pub(super) fn take_over(&mut self, now_s: f64) {
        let leader = self.leader();
        let leader_lost = self.members[usize::from(leader)].standing != Standing::Present;
        if !leader_lost {
            self.set_standing(leader, Standing::Silent);
        }
        // A plan that only the old leader had is gone with him.
        let cue = self.acting.as_ref().map(|(cue, _)| cue.clone()).unwrap_or_default();
        self.adopt(Cue { stamp: self.next_stamp(), ..cue }, now_s);
        self.changes.push(Change::TookOver { leader_lost });
        self.call_roll();
    }

    fn next_stamp(&self) -> Stamp {
        Stamp { serial: self.cue.stamp.serial.saturating_add(1), leader: self.me }
    }

    fn call_roll(&mut self) {
        (self.roll_call, self.called_s) = (true, f64::MIN);
        self.members.iter_mut().for_each(|member| member.unanswered_calls = 0);
    }

    fn holder(&self, rank: Rank) -> Holder {
        let member = &self.members[usize::from(rank)];
        Holder { role: self.role_of(rank), abilities: member.abilities, done: member.done }
    }

    /// The members whose parts the operator still waits for.
    pub fn awaited<'a>(&'a self, operator: &'a TeamOperator) -> impl Iterator<Item = Rank> + 'a {
        let waited_for = |holder: Holder| !holder.done && operator.constraint.involves(holder);
        self.present().filter(move |&rank| waited_for(self.holder(rank)))
    }

    pub fn deadline_s(&self, operator: &TeamOperator) -> (f64, f64) {
        (self.step_began_s, self.step_began_s + operator.patience_s)
    }

    /// Judges the operator, and fills a failed role if anyone can be spared for it.
    pub fn monitor(&mut self, operator: &TeamOperator, now_s: f64) -> Verdict {
        let state = operator.constraint.state(&self.present().map(|rank| self.holder(rank)));
        match state {
            State::Met => Verdict::Achieved,
            State::Pending if now_s > self.deadline_s(operator).1 => Verdict::Overdue,
            State::Pending => Verdict::Pending,
            State::Failed(None) => Verdict::Unachievable(None),
            State::Failed(Some(role)) => {
                let Some(substitute) = self.substitute(role, operator) else {
                    return Verdict::Unachievable(Some(role));
                };
                let mut cue = self.cue.clone();
                cue.roles.resize(self.members.len(), RoleId::default());
                cue.roles[usize::from(substitute)] = role.id;
                self.changes.push(Change::Reassigned(substitute, role.id));
                self.give(cue, operator.stakes, now_s);
                (self.step_began_s, self.done_s) = (now_s, None);
                Verdict::Pending
            }
        }
    }

    /// A capable member whom the operator can do without. The leader offers itself last.
    fn substitute(&self, role: Role, operator: &TeamOperator) -> Option<Rank> {
        let can_be_spared = |rank: Rank| {
            let recast = self.present().map(|other| match self.holder(other) {
                holder if other == rank => Holder { role: role.id, ..holder },
                holder => holder,
            });
            !matches!(operator.constraint.state(&recast), State::Failed(_))
        };
        let capable = self.present().filter(|&rank| self.abilities_of(rank).include(role.needs));
        capable.filter(|&rank| can_be_spared(rank)).min_by_key(|&rank| rank == self.me)
    }

    /// The members whom the leader has reason to call now.
    pub(super) fn overdue_members(&self, operator: Option<&TeamOperator>, now_s: f64) -> Vec<Rank> {
        let idle_since_s = match operator {
            Some(operator) if !operator.constraint.involves(self.holder(self.me)) => Some(self.step_began_s),
            _ => self.done_s,
        };
        let is_late = operator.is_some_and(|operator| now_s - self.step_began_s > operator.expected_s);
        let impatient =
            is_late && idle_since_s.is_some_and(|since_s| now_s - since_s > GRACE_S * self.reticence());
        let overdue = |rank: Rank| {
            let (member, holder) = (&self.members[usize::from(rank)], self.holder(rank));
            let awaited =
                impatient && !holder.done && operator.is_some_and(|o| o.constraint.involves(holder));
            let quiet_s = now_s - member.heard_s;
            (self.roll_call && !member.confirmed) || (awaited && quiet_s > CHECK_S * self.reticence())
        };
        self.present().filter(|&rank| rank != self.me && overdue(rank)).collect()
    }
}
