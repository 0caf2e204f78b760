//! One member's copy of the team's state, and how it changes with what the member hears and sees.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Talk;

use super::selectivity::Loss;
use super::speaking::{Matter, Urge};
use super::{Abilities, Cue, Fact, Rank, RoleId, Stamp, Word, Worth};

/// The cost of the team's counting on a member who is gone, or who can no longer do its part.
const STAKES_OF_STANDING: f64 = 25.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Standing {
    Present,
    Silent,
    Withdrawn,
    Lost,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub standing: Standing,
    pub abilities: Abilities,
    /// It is known to have the plan and the cue.
    pub confirmed: bool,
    pub done: bool,
    pub heard_s: f64,
    pub last_count: Option<u8>,
    pub unanswered_calls: u8,
}

/// Something about the team that is worth putting on record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Silent(Rank),
    Lost(Rank),
    Withdrew(Rank),
    Rejoined(Rank),
    /// This member now leads, because the leader was lost or because it fell silent.
    TookOver {
        leader_lost: bool,
    },
    Reassigned(Rank, RoleId),
}

/// `P` is the team's plan, and `F` a fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Team<P, F> {
    pub(super) me: Rank,
    pub(super) members: Vec<Member>,
    /// The latest known, whose plan may not have arrived yet.
    pub(super) cue: Cue,
    /// The latest cue whose plan is in hand, and that plan.
    pub(super) acting: Option<(Cue, Arc<P>)>,
    pub(super) step_began_s: f64,
    /// What this member found in doing its part. It goes out with every word until the step ends.
    pub(super) findings: Option<F>,
    pub(super) done_s: Option<f64>,
    /// Whether the leader waits for every member to confirm the cue.
    pub(super) roll_call: bool,
    /// There is work to do even without a cue, so a missing leader must be replaced.
    pub(super) summoned_s: Option<f64>,
    /// When this member learned that the leader is lost or has withdrawn.
    pub(super) leader_gone_s: Option<f64>,
    pub(super) urges: Vec<Urge<F>>,
    pub(super) talk: Talk,
    pub(super) loss: Loss,
    pub(super) count: u8,
    pub(super) spoke_s: f64,
    pub(super) called_s: f64,
    /// Since when this member has been calling without hearing anyone at all.
    pub(super) unheard_since_s: Option<f64>,
    pub(super) changes: Vec<Change>,
}

impl<P, F: Fact> Team<P, F> {
    pub fn new(me: Rank, size: usize) -> Self {
        let member = Member {
            standing: Standing::Present,
            abilities: Abilities::ALL,
            confirmed: true,
            done: false,
            heard_s: 0.0,
            last_count: None,
            unanswered_calls: 0,
        };
        Self {
            me,
            members: vec![member; size],
            cue: Cue::default(),
            acting: None,
            step_began_s: 0.0,
            findings: None,
            done_s: None,
            roll_call: false,
            summoned_s: None,
            leader_gone_s: None,
            urges: Vec::new(),
            talk: Talk::default(),
            loss: Loss::default(),
            count: 0,
            spoke_s: f64::MIN,
            called_s: f64::MIN,
            unheard_since_s: None,
            changes: Vec::new(),
        }
    }

    pub fn leader(&self) -> Rank {
        self.cue.stamp.leader
    }

    pub fn leads(&self) -> bool {
        self.leader() == self.me && !self.has_withdrawn()
    }

    pub fn plan(&self) -> Option<&Arc<P>> {
        self.acting.as_ref().map(|(_, plan)| plan)
    }

    /// The step of [`Team::plan`] that the team is committed to.
    pub fn step(&self) -> Option<usize> {
        // An end needs no plan.
        self.cue.step.and(self.acting.as_ref()?.0.step).map(usize::from)
    }

    pub fn role_of(&self, rank: Rank) -> RoleId {
        self.cue.roles.get(usize::from(rank)).copied().unwrap_or_default()
    }

    pub fn roles(&self) -> &[RoleId] {
        &self.cue.roles
    }

    /// Changes with every cue.
    pub fn stamp(&self) -> Stamp {
        self.cue.stamp
    }

    pub fn present(&self) -> impl Iterator<Item = Rank> + Clone + '_ {
        let ranked = (0..=Rank::MAX).zip(&self.members);
        ranked.filter(|(_, member)| member.standing == Standing::Present).map(|(rank, _)| rank)
    }

    pub fn abilities_of(&self, rank: Rank) -> Abilities {
        self.members[usize::from(rank)].abilities
    }

    pub fn has_withdrawn(&self) -> bool {
        self.own().standing == Standing::Withdrawn
    }

    pub fn is_done(&self) -> bool {
        self.own().done
    }

    /// How long this member has been calling without hearing anyone at all.
    pub fn unheard_s(&self, now_s: f64) -> f64 {
        self.unheard_since_s.map_or(0.0, |since_s| now_s - since_s)
    }

    pub fn poll_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    pub(super) fn own(&self) -> &Member {
        &self.members[usize::from(self.me)]
    }

    pub(super) fn own_mut(&mut self) -> &mut Member {
        &mut self.members[usize::from(self.me)]
    }

    pub(super) fn has_plan(&self) -> bool {
        self.acting.as_ref().map(|(cue, _)| cue.edition).unwrap_or_default() == self.cue.edition
    }

    pub fn set_talk(&mut self, talk: Talk) {
        self.talk = talk;
    }

    /// Says whether there is work that the team has not taken up yet.
    pub fn set_summoned(&mut self, summoned: bool, now_s: f64) {
        self.summoned_s = summoned.then(|| self.summoned_s.unwrap_or(now_s));
    }

    pub fn set_abilities(&mut self, abilities: Abilities, now_s: f64) {
        let before = std::mem::replace(&mut self.own_mut().abilities, abilities);
        if before != abilities && self.cue.step.is_some() && !self.leads() {
            self.urge(Matter::Standing, Worth::certain(STAKES_OF_STANDING), now_s);
        }
    }

    /// This member has done its part. `worth` is that of the leader's knowing so.
    pub fn finish_part(&mut self, worth: Worth, findings: Option<F>, now_s: f64) {
        if !std::mem::replace(&mut self.own_mut().done, true) {
            self.done_s = Some(now_s);
            if !self.leads() {
                self.urge(Matter::Standing, worth, now_s);
            }
            self.findings = findings;
        }
    }

    /// This member goes its own way until it is given a new plan to join.
    pub fn withdraw(&mut self, now_s: f64) {
        self.own_mut().standing = Standing::Withdrawn;
        self.urge(Matter::Standing, Worth::certain(STAKES_OF_STANDING), now_s);
    }

    /// This member is fit again, or back from the dead, and reports in.
    pub fn rejoin(&mut self, now_s: f64) {
        self.own_mut().standing = Standing::Present;
        self.members.iter_mut().for_each(|member| member.heard_s = now_s);
        (self.unheard_since_s, self.step_began_s) = (None, now_s);
        self.urge(Matter::Standing, Worth::certain(STAKES_OF_STANDING), now_s);
    }

    pub fn see_done(&mut self, rank: Rank) {
        self.members[usize::from(rank)].done = true;
    }

    pub fn see_lost(&mut self, rank: Rank, now_s: f64) {
        if self.set_standing(rank, Standing::Lost) && self.cue.step.is_some() {
            self.urge(
                Matter::Loss(rank),
                Worth { unknown: 0.5, ..Worth::certain(STAKES_OF_STANDING) },
                now_s,
            );
        }
    }

    /// True if that is a change.
    pub(super) fn set_standing(&mut self, rank: Rank, standing: Standing) -> bool {
        let Some(member) = self.members.get_mut(usize::from(rank)).filter(|_| rank != self.me) else {
            return false;
        };
        let changed = std::mem::replace(&mut member.standing, standing) != standing;
        if changed {
            self.changes.push(match standing {
                Standing::Present => Change::Rejoined(rank),
                Standing::Silent => Change::Silent(rank),
                Standing::Withdrawn => Change::Withdrew(rank),
                Standing::Lost => Change::Lost(rank),
            });
        }
        changed
    }

    /// The radio works: something was heard, though not from the team.
    pub fn hear_outsider(&mut self) {
        self.unheard_since_s = None;
    }

    /// Takes in a teammate's word. Its facts are the caller's to believe.
    pub fn hear(&mut self, word: &Word<P, F>, now_s: f64) {
        let size = self.members.len();
        if word.from == self.me || usize::from(word.from.max(word.cue.stamp.leader)) >= size {
            return;
        }
        self.unheard_since_s = None;
        if word.cue.stamp.supersedes(self.cue.stamp) {
            self.adopt(word.cue.clone(), now_s);
            self.roll_call = false;
        }
        let current = word.cue.stamp == self.cue.stamp;
        if let Some(plan) = word.plan.as_ref().filter(|_| word.cue.edition == self.cue.edition) {
            self.acting = Some((self.cue.clone(), Arc::clone(plan)));
        }
        self.note_speaker(word, now_s);
        self.note_absences(word, current, now_s);
        self.drop_urges_covered_by(word);

        let speaker_is_behind = !current || (!word.has_plan && self.has_plan());
        if speaker_is_behind && (self.leads() || word.from == word.cue.stamp.leader) {
            self.urge(if word.has_plan { Matter::Answer } else { Matter::Plan }, Worth::certain(0.0), now_s);
        } else if word.asks.contains(&self.me) {
            self.urge(Matter::Answer, Worth::certain(0.0), now_s);
        }
    }

    fn note_speaker(&mut self, word: &Word<P, F>, now_s: f64) {
        self.set_standing(word.from, if word.withdrawn { Standing::Withdrawn } else { Standing::Present });
        let same_step =
            word.has_plan && (word.cue.edition, word.cue.step) == (self.cue.edition, self.cue.step);
        let speaker = &mut self.members[usize::from(word.from)];
        self.loss.heard_after(word.count.wrapping_sub(speaker.last_count.unwrap_or(0)).wrapping_sub(1));
        *speaker = Member {
            standing: speaker.standing,
            abilities: word.abilities,
            confirmed: same_step,
            done: same_step && (word.done || speaker.done) && word.cue.roles == self.cue.roles,
            heard_s: now_s,
            last_count: Some(word.count),
            unanswered_calls: 0,
        };
    }

    fn note_absences(&mut self, word: &Word<P, F>, current: bool, now_s: f64) {
        for &rank in &word.lost {
            self.set_standing(rank, Standing::Lost);
        }
        if current && word.from == self.leader() {
            for rank in (0..=Rank::MAX).take(self.members.len()) {
                match (self.members[usize::from(rank)].standing, word.absent.contains(&rank)) {
                    (Standing::Present, true) => self.set_standing(rank, Standing::Silent),
                    (Standing::Silent | Standing::Lost, false) => self.set_standing(rank, Standing::Present),
                    _ => false,
                };
            }
        }
        let written_off = word.absent.contains(&self.me) || word.lost.contains(&self.me);
        if written_off && !self.has_withdrawn() && self.cue.step.is_some() {
            self.urge(Matter::Answer, Worth::certain(0.0), now_s);
        }
    }

    pub(super) fn adopt(&mut self, cue: Cue, now_s: f64) {
        let new_step = (cue.edition, cue.step) != (self.cue.edition, self.cue.step);
        for (rank, member) in self.members.iter_mut().enumerate() {
            member.done &= !new_step && cue.roles.get(rank) == self.cue.roles.get(rank);
            member.confirmed = rank == usize::from(self.me);
        }
        if new_step {
            (self.step_began_s, self.findings, self.done_s) = (now_s, None, None);
        }
        // Whoever passed the cue on has heard from the leader lately.
        self.members[usize::from(cue.stamp.leader)].heard_s = now_s;
        if let Some((acting, _)) = self.acting.as_mut().filter(|(acting, _)| acting.edition == cue.edition) {
            acting.clone_from(&cue);
        }
        (self.cue, self.leader_gone_s) = (cue, None);
    }
}
