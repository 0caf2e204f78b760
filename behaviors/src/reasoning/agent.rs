//! The layered agent: reflexes override operators, which serve the team's operator.
//!
//! Operators form a hierarchy. Each proposes the operators that could serve it now, and these are the
//! agent's desires. The most pressing is selected and becomes an intention. Intentions are applied from
//! the top down on every cycle until they end, and every one has a deadline.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sortie_ops_orders::{Commitment, Crew};

use crate::interface::Note;

/// An operator that ends at once hands over within the cycle, but only this many times.
const HANDOVERS_PER_CYCLE: usize = 4;
/// A shorter wait is not worth a note.
const NOTABLE_WAIT_S: f64 = 20.0;

/// One role's operators. `S` is the situation that they read and act on.
pub trait Operator<S>: Sized {
    /// What agents in this role believe, beside what the situation holds.
    type Beliefs;

    /// The desires that would serve `parent`, or the agent itself.
    fn propose(parent: Option<&Self>, beliefs: &Self::Beliefs, situation: &S, desires: &mut Desires<Self>);

    fn apply(&mut self, beliefs: &mut Self::Beliefs, situation: &mut S) -> Progress;

    /// It was impossible or overdue: believe whatever stops it being proposed again at once.
    fn give_up(&self, beliefs: &mut Self::Beliefs, situation: &mut S);

    /// Whether a new proposal is this intention over again.
    fn continues(&self, proposed: &Self) -> bool;

    /// Has the last word on the controls, on every cycle. It names the reflex that took over, if one did.
    fn reflexes(beliefs: &mut Self::Beliefs, situation: &mut S) -> Option<&'static str>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Going,
    WaitingFor(&'static str),
    Achieved,
    Impossible(&'static str),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Desire<O> {
    pub operator: O,
    pub name: Cow<'static, str>,
    pub why: Cow<'static, str>,
    /// How long to pursue it at most.
    pub patience_s: f64,
}

/// The desires proposed at one level, the most pressing first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Desires<O>(Vec<Desire<O>>);

impl<O> Desires<O> {
    pub fn add(&mut self, operator: O, name: &'static str, why: &'static str, patience_s: f64) {
        self.0.push(Desire { operator, name: name.into(), why: why.into(), patience_s });
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Intention<O> {
    desire: Desire<O>,
    deadline_s: f64,
    wait: Option<(Cow<'static, str>, f64)>,
}

/// How an agent holds to its intentions.
#[derive(Clone, Copy, Debug)]
pub struct Temperament {
    pub commitment: Commitment,
    pub reconsider_s: f64,
}

impl Default for Temperament {
    fn default() -> Self {
        let Crew { commitment, reconsider_s, .. } = Crew::default();
        Self { commitment, reconsider_s }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "O: Serialize + DeserializeOwned, B: Serialize + DeserializeOwned")]
pub struct Agent<O, B> {
    pub beliefs: B,
    desires: Desires<O>,
    /// Each serves the one before it.
    intentions: Vec<Intention<O>>,
    reflex: Option<Cow<'static, str>>,
    reconsidered_s: f64,
    /// Reconsidering takes the crew's mind off its work; this is how much of a cycle it now owes.
    distraction: f64,
}

/// The share of a cycle that one reconsideration takes.
const COST_OF_RECONSIDERING: f64 = 0.4;

impl<O, B> Agent<O, B> {
    pub fn new(beliefs: B) -> Self {
        Self {
            beliefs,
            desires: Desires(Vec::new()),
            intentions: Vec::new(),
            reflex: None,
            reconsidered_s: 0.0,
            distraction: 0.0,
        }
    }

    pub fn cycle<S>(&mut self, now_s: f64, temperament: Temperament, situation: &mut S, notes: &mut Vec<Note>)
    where
        O: Operator<S, Beliefs = B>,
    {
        let open_minded = temperament.commitment == Commitment::OpenMinded;
        if open_minded && now_s - self.reconsidered_s >= temperament.reconsider_s - 1e-6 {
            self.reconsidered_s = now_s;
            self.distraction += COST_OF_RECONSIDERING;
            self.reconsider(now_s, situation, notes);
        }
        if self.distraction >= 1.0 {
            self.distraction -= 1.0;
        } else {
            for _ in 0..HANDOVERS_PER_CYCLE {
                if self.pursue(now_s, temperament.commitment, situation, notes) {
                    break;
                }
            }
        }
        let reflex = O::reflexes(&mut self.beliefs, situation);
        if reflex != self.reflex.as_deref() {
            self.reflex = reflex.map(Cow::from);
            notes.extend(self.reflex.clone().map(|reflex| Note::Reflex { reflex }));
        }
    }

    /// Drops the highest intention that is no longer the most pressing desire at its level.
    fn reconsider<S>(&mut self, now_s: f64, situation: &S, notes: &mut Vec<Note>)
    where
        O: Operator<S, Beliefs = B>,
    {
        for level in 0..self.intentions.len() {
            self.propose(level, situation);
            let held = &self.intentions[level].desire;
            let best = self.desires.0.first();
            if !best.is_some_and(|best| held.operator.continues(&best.operator)) {
                let why = best.map_or("it is no longer wanted".into(), |best| best.why.clone());
                notes.push(Note::OperatorDropped { operator: held.name.clone(), why });
                return self.end_from(level, now_s, notes);
            }
        }
    }

    fn propose<S>(&mut self, level: usize, situation: &S)
    where
        O: Operator<S, Beliefs = B>,
    {
        self.desires.0.clear();
        let parent = self.intentions[..level].last().map(|intention| &intention.desire.operator);
        O::propose(parent, &self.beliefs, situation, &mut self.desires);
    }

    /// Applies the intentions, selecting new ones below the last. False if one ended on the way.
    fn pursue<S>(
        &mut self,
        now_s: f64,
        commitment: Commitment,
        situation: &mut S,
        notes: &mut Vec<Note>,
    ) -> bool
    where
        O: Operator<S, Beliefs = B>,
    {
        for level in 0.. {
            if level == self.intentions.len() {
                self.propose(level, situation);
                if self.desires.0.is_empty() {
                    break;
                }
                let desire = self.desires.0.remove(0);
                notes.push(Note::OperatorStarted { operator: desire.name.clone(), why: desire.why.clone() });
                self.intentions.push(Intention { deadline_s: now_s + desire.patience_s, desire, wait: None });
            }
            let intention = &mut self.intentions[level];
            let progress = intention.desire.operator.apply(&mut self.beliefs, situation);
            intention.note_wait(progress, now_s, notes);
            let failure = match progress {
                Progress::Achieved => None,
                Progress::Impossible(why) if commitment != Commitment::Blind => Some(why),
                _ if now_s > intention.deadline_s => Some("it is overdue"),
                _ => continue,
            };
            if let Some(why) = failure {
                intention.desire.operator.give_up(&mut self.beliefs, situation);
                notes
                    .push(Note::OperatorDropped { operator: intention.desire.name.clone(), why: why.into() });
            }
            self.end_from(level, now_s, notes);
            return false;
        }
        true
    }

    fn end_from(&mut self, level: usize, now_s: f64, notes: &mut Vec<Note>) {
        for mut intention in self.intentions.drain(level..) {
            intention.note_wait(Progress::Achieved, now_s, notes);
        }
    }

    /// Starts afresh, as after a blackout.
    pub fn drop_intentions(&mut self) {
        self.intentions.clear();
    }

    /// The narrowest of its intentions.
    pub fn intention(&self) -> Option<&O> {
        self.intentions.last().map(|intention| &intention.desire.operator)
    }

    pub fn explain(&self) -> Explanation {
        let reflex = self.reflex.iter().map(|reflex| (reflex.to_string(), "it is a reflex".to_owned()));
        let intended = self.intentions.iter().map(|i| (i.desire.name.to_string(), i.desire.why.to_string()));
        let waiting = self.intentions.iter().rev().find_map(|i| Some((i.wait.as_ref()?, i.deadline_s)));
        Explanation {
            doing: intended.chain(reflex).collect(),
            waiting: waiting.map(|((what, since_s), deadline_s)| Wait {
                what: what.to_string(),
                since_s: *since_s,
                deadline_s,
            }),
        }
    }
}

impl<O> Intention<O> {
    fn note_wait(&mut self, progress: Progress, now_s: f64, notes: &mut Vec<Note>) {
        let what = if let Progress::WaitingFor(what) = progress { Some(what) } else { None };
        if what != self.wait.as_ref().map(|(what, _)| what.as_ref()) {
            let ended = std::mem::replace(&mut self.wait, what.map(|what| (what.into(), now_s)));
            if let Some((waiting_for, since_s)) =
                ended.filter(|(_, since_s)| now_s - since_s >= NOTABLE_WAIT_S)
            {
                notes.push(Note::Waited { waiting_for, seconds: (now_s - since_s).round() });
            }
        }
    }
}

/// What an agent is doing, why, and what it waits for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation {
    /// Each activity and its reason, from the broadest to the narrowest.
    pub doing: Vec<(String, String)>,
    pub waiting: Option<Wait>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Wait {
    pub what: String,
    pub since_s: f64,
    pub deadline_s: f64,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doing: Vec<_> = self.doing.iter().map(|(what, why)| format!("{what} ({why})")).collect();
        f.write_str(&doing.join(" > "))?;
        match &self.waiting {
            Some(wait) => write!(f, "; waiting for {} until {:.0} s", wait.what, wait.deadline_s),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A walker heads for a gate, and shelters when it rains.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    enum Walker {
        Walk,
        Shelter,
    }

    #[derive(Default)]
    struct Field {
        raining: bool,
        gate_locked: bool,
        paces: u32,
    }

    impl Operator<Field> for Walker {
        type Beliefs = bool;

        fn propose(parent: Option<&Self>, given_up: &bool, field: &Field, desires: &mut Desires<Self>) {
            if parent.is_none() && field.raining {
                desires.add(Walker::Shelter, "shelter", "it rains", 100.0);
            }
            if parent.is_none() && !given_up {
                desires.add(Walker::Walk, "walk", "the gate is ahead", 30.0);
            }
        }

        fn apply(&mut self, _: &mut bool, field: &mut Field) -> Progress {
            match self {
                Walker::Shelter => Progress::WaitingFor("the rain to stop"),
                Walker::Walk if field.gate_locked => Progress::Impossible("the gate is locked"),
                Walker::Walk => {
                    field.paces += 1;
                    Progress::Going
                }
            }
        }

        fn give_up(&self, given_up: &mut bool, _: &mut Field) {
            *given_up = true;
        }

        fn continues(&self, proposed: &Self) -> bool {
            self == proposed
        }

        fn reflexes(_: &mut bool, _: &mut Field) -> Option<&'static str> {
            None
        }
    }

    /// What the walker does `seconds` after the field changes.
    fn after(commitment: Commitment, seconds: u32, change: fn(&mut Field)) -> Explanation {
        let (mut agent, mut field) = (Agent::<Walker, bool>::new(false), Field::default());
        for second in 0..=seconds {
            let temperament = Temperament { commitment, reconsider_s: 2.0 };
            agent.cycle(second.into(), temperament, &mut field, &mut Vec::new());
            change(&mut field);
        }
        agent.explain()
    }

    #[test]
    fn only_an_open_mind_turns_to_a_new_desire() {
        let rain = |field: &mut Field| field.raining = true;
        let told = after(Commitment::OpenMinded, 5, rain).to_string();
        assert_eq!(told, "shelter (it rains); waiting for the rain to stop until 102 s");
        assert_eq!(after(Commitment::SingleMinded, 5, rain).doing[0].0, "walk");
    }

    #[test]
    fn a_blind_agent_holds_to_the_impossible_but_only_until_its_deadline() {
        let lock = |field: &mut Field| field.gate_locked = true;
        assert!(after(Commitment::SingleMinded, 2, lock).doing.is_empty());
        assert_eq!(after(Commitment::Blind, 29, lock).doing[0].0, "walk");
        assert!(after(Commitment::Blind, 32, lock).doing.is_empty());
    }

    #[test]
    fn reconsidering_takes_time_from_the_work() {
        let paces = |reconsider_s| {
            let (mut agent, mut field) = (Agent::<Walker, bool>::new(false), Field::default());
            let temperament = Temperament { commitment: Commitment::OpenMinded, reconsider_s };
            (0..=20).for_each(|s| agent.cycle(s.into(), temperament, &mut field, &mut Vec::new()));
            field.paces
        };
        assert_eq!(paces(100.0), 21);
        assert!((13..=14).contains(&paces(1.0)));
    }
}
