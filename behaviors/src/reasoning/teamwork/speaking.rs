//! When a member speaks, and what it says.

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Talk;

use super::selectivity::message_cost;
use super::team::Standing;
use super::{Fact, Rank, Team, TeamOperator, Word, Worth};

/// Between repeats of a call or of a fact.
const REPEAT_S: f64 = 3.0;
/// A member who misses this many calls in a row is left out.
const CALLS: u8 = 10;
/// The leader is never silent for longer while there is work.
const HEARTBEAT_S: f64 = 45.0;
/// After this much silence the followers call the leader.
const QUESTION_S: f64 = HEARTBEAT_S + 5.0;
/// How long they call before the next in rank takes over.
const SUCCESSION_S: f64 = 30.0;
/// Each rank gives the one before it this long to take over.
const TURN_S: f64 = 8.0;
/// Members who learn the same thing together speak this far apart, so that one word does for all.
const STAGGER_S: f64 = 0.5;
/// A fact that rides in a word sent anyway costs this share of a message.
const RIDING: f64 = 0.3;
/// An agent with more than this to say lets the least important go.
const MOST_URGES: usize = 96;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Matter<F> {
    /// Any word will do, but one must be sent.
    Answer,
    /// The plan must be sent.
    Plan,
    /// Any word will do, if it is worth one.
    Standing,
    Loss(Rank),
    Fact(F),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Urge<F> {
    matter: Matter<F>,
    worth: Worth,
    /// It goes out once whatever it is worth.
    bound: bool,
    due_s: f64,
}

impl<P, F: Fact> Team<P, F> {
    /// Offers the team something that this member has learned. Selectivity decides whether it is told.
    pub fn offer(&mut self, fact: F, worth: Worth, now_s: f64) {
        if self.tells_everything() || worth.exceeds(RIDING * message_cost(self.talk)) {
            self.urges
                .retain(|urge| !matches!(&urge.matter, Matter::Fact(old) if fact.covers(old) && !urge.bound));
            self.urge(Matter::Fact(fact), worth, now_s);
        }
    }

    pub(super) fn tells_everything(&self) -> bool {
        self.talk == Talk::Everything
    }

    /// How many times longer than usual the team puts up with hearing nothing.
    pub(super) fn reticence(&self) -> f64 {
        if self.talk == Talk::Silence { 3.0 } else { 1.0 }
    }

    pub(super) fn urge(&mut self, matter: Matter<F>, worth: Worth, now_s: f64) {
        if self.members.len() < 2 {
            return;
        }
        let bound = self.tells_everything() || matches!(matter, Matter::Answer | Matter::Plan);
        let others_may_tell = matches!(matter, Matter::Fact(_) | Matter::Loss(_)) && worth.unknown < 1.0;
        let delay_s = if others_may_tell { STAGGER_S * f64::from(self.me % 8) } else { 0.0 };
        self.urges.push(Urge { matter, worth, bound, due_s: now_s + delay_s });
        if self.urges.len() > MOST_URGES {
            self.urges.sort_by(|a, b| b.bound.cmp(&a.bound).then(b.worth.stakes.total_cmp(&a.worth.stakes)));
            self.urges.truncate(MOST_URGES);
        }
    }

    /// What a teammate has just said need not be said again.
    pub(super) fn drop_urges_covered_by(&mut self, word: &Word<P, F>) {
        self.urges.retain(|urge| match &urge.matter {
            _ if urge.bound => true,
            Matter::Fact(mine) => !word.facts.iter().any(|theirs| theirs.covers(mine)),
            Matter::Loss(rank) => !word.lost.contains(rank),
            _ => true,
        });
    }

    /// The next thing to say, if anything. `operator` is the team operator under way.
    pub fn poll_word(&mut self, operator: Option<&TeamOperator>, now_s: f64) -> Option<Word<P, F>> {
        let working = (self.cue.step.is_some() || self.summoned_s.is_some()) && !self.has_withdrawn();
        if self.members.len() < 2 || (!working && self.urges.is_empty() && !self.roll_call) {
            return None;
        }
        if working && !self.leads() {
            self.succeed_if_due(now_s);
        }
        let asks = if now_s - self.called_s < REPEAT_S || self.has_withdrawn() {
            Vec::new()
        } else if self.leads() {
            self.call_members(operator, now_s)
        } else {
            Vec::from_iter((working && self.must_call_leader(now_s)).then_some(self.leader()))
        };
        let cost = message_cost(self.talk);
        let heartbeat = working && self.leads() && now_s - self.spoke_s > HEARTBEAT_S * self.reticence();
        self.urges
            .retain(|urge| urge.bound || (urge.worth.exceeds(RIDING * cost) && now_s < urge.due_s + 30.0));
        let pressing =
            self.urges.iter().any(|urge| urge.due_s <= now_s && (urge.bound || urge.worth.exceeds(cost)));
        (pressing || heartbeat || !asks.is_empty()).then(|| self.speak(asks, now_s))
    }

    fn leader_quiet_s(&self, now_s: f64) -> f64 {
        let leader = &self.members[usize::from(self.leader())];
        match self.summoned_s.filter(|_| self.cue.step.is_none()) {
            // A leader who has an order speaks within moments.
            Some(since_s) => now_s - leader.heard_s.max(since_s - QUESTION_S * self.reticence() + 15.0),
            None => now_s - leader.heard_s,
        }
    }

    /// How many present members would take over before this one.
    fn seniors(&self) -> f64 {
        self.present().filter(|&rank| rank < self.me && rank != self.leader()).count() as f64
    }

    fn must_call_leader(&self, now_s: f64) -> bool {
        let leader_gone = self.members[usize::from(self.leader())].standing != Standing::Present;
        let patience_s = QUESTION_S * self.reticence() + REPEAT_S * self.seniors();
        !leader_gone && (!self.has_plan() || self.leader_quiet_s(now_s) > patience_s)
    }

    fn succeed_if_due(&mut self, now_s: f64) {
        let (turn_s, leader) = (TURN_S * self.seniors().min(8.0), usize::from(self.leader()));
        let due = if self.members[leader].standing == Standing::Present {
            self.leader_quiet_s(now_s) > QUESTION_S * self.reticence() + SUCCESSION_S + turn_s
        } else {
            now_s - *self.leader_gone_s.get_or_insert(now_s) >= turn_s
        };
        if due {
            self.take_over(now_s);
        }
    }

    fn call_members(&mut self, operator: Option<&TeamOperator>, now_s: f64) -> Vec<Rank> {
        let mut asks = self.overdue_members(operator, now_s);
        asks.retain(|&rank| {
            let calls = &mut self.members[usize::from(rank)].unanswered_calls;
            *calls += 1;
            *calls <= CALLS || !self.set_standing(rank, Standing::Silent)
        });
        self.roll_call &= !asks.is_empty();
        asks
    }

    fn speak(&mut self, asks: Vec<Rank>, now_s: f64) -> Word<P, F> {
        if !asks.is_empty() {
            self.called_s = now_s;
            self.unheard_since_s.get_or_insert(now_s);
        }
        let plan_is_new = self.cue.stamp == self.cue.edition && self.roll_call && !asks.is_empty();
        let (mut with_plan, mut facts) = (plan_is_new, Vec::from_iter(self.findings.clone()));
        let (loss, one_at_a_time) = (self.loss.share(), self.tells_everything());
        let mut told_a_fact = false;
        for urge in &mut self.urges {
            match &urge.matter {
                Matter::Fact(_) if one_at_a_time && (told_a_fact || urge.due_s > now_s) => continue,
                Matter::Fact(fact) => {
                    facts.push(fact.clone());
                    told_a_fact = true;
                }
                Matter::Plan => with_plan = true,
                _ => {}
            }
            urge.worth.unknown *= loss;
            (urge.bound, urge.due_s) = (false, now_s + REPEAT_S);
        }
        (self.spoke_s, self.count) = (now_s, self.count.wrapping_add(1));
        let ranks = |wanted: &dyn Fn(Rank, Standing) -> bool| -> Vec<Rank> {
            let ranked = (0..=Rank::MAX).zip(&self.members);
            ranked.filter(|(rank, member)| wanted(*rank, member.standing)).map(|(rank, _)| rank).collect()
        };
        let telling_of =
            |rank| self.urges.iter().any(|urge| matches!(urge.matter, Matter::Loss(r) if r == rank));
        Word {
            from: self.me,
            count: self.count,
            cue: self.cue.clone(),
            has_plan: self.has_plan(),
            done: self.own().done,
            abilities: self.own().abilities,
            withdrawn: self.has_withdrawn(),
            absent: ranks(&|_, standing| self.leads() && standing != Standing::Present),
            lost: ranks(&|rank, standing| standing == Standing::Lost && telling_of(rank)),
            plan: self.plan().filter(|_| with_plan && self.has_plan()).cloned(),
            asks,
            facts,
        }
    }
}
