//! A team of surveyors on a lossy line, to show that none of this knows about helicopters.

use std::sync::Arc;

use super::*;

const CAN_CLIMB: Abilities = Abilities(1);
const PORTER: Role = Role { id: RoleId(0), name: "porter", needs: Abilities::NONE };
const CLIMBER: Role = Role { id: RoleId(1), name: "climber", needs: CAN_CLIMB };
const WALK: TeamOperator = TeamOperator {
    constraint: Constraint::Everyone(Abilities::NONE),
    stakes: 30.0,
    expected_s: 60.0,
    patience_s: 600.0,
};
const CLIMB: TeamOperator =
    TeamOperator { constraint: Constraint::DependsOn(PORTER, &Constraint::One(CLIMBER)), ..WALK };
const PLAN: [TeamOperator; 3] = [WALK, CLIMB, WALK];

impl Fact for u8 {
    fn covers(&self, other: &u8) -> bool {
        self == other
    }
}

struct Party {
    members: Vec<Team<(), u8>>,
    mute: Vec<bool>,
    loss: f64,
    chance: u64,
    now_s: f64,
    words: Vec<Word<(), u8>>,
    verdicts: Vec<Verdict>,
}

impl Party {
    fn new(loss: f64, seed: u64) -> Self {
        let mut members: Vec<_> = (0..5).map(|rank| Team::new(rank, 5)).collect();
        members.iter_mut().for_each(|member| member.set_summoned(true, 0.0));
        members[0].issue(Arc::new(()), 0, vec![PORTER.id, CLIMBER.id, PORTER.id, PORTER.id, PORTER.id], 0.0);
        Self {
            members,
            mute: vec![false; 5],
            loss,
            chance: seed,
            now_s: 0.0,
            words: Vec::new(),
            verdicts: Vec::new(),
        }
    }

    /// Each part takes a minute.
    fn run(&mut self, seconds: u32) {
        for _ in 0..seconds * 2 {
            self.now_s += 0.5;
            (0..5).for_each(|rank| self.act(rank));
        }
    }

    fn act(&mut self, rank: usize) {
        let (member, now_s) = (&mut self.members[rank], self.now_s);
        let step = member.step();
        member.set_summoned(member.plan().is_none(), now_s);
        // The base camp answers whoever doubts their own line.
        if member.unheard_s(now_s) > 10.0 && !self.mute[rank] {
            member.hear_outsider();
        }
        if step.is_some() && now_s - member.step_began_s > 60.0 {
            member.finish_part(Worth::certain(6.0), None, now_s);
        }
        if let Some(step) = step.filter(|_| member.leads() && member.unheard_s(now_s) == 0.0) {
            let verdict = member.monitor(&PLAN[step], now_s);
            if verdict != Verdict::Pending {
                self.verdicts.push(verdict);
                let next = PLAN.get(step + 1).filter(|_| verdict == Verdict::Achieved);
                member.advance(next.map(|&operator| (step + 1, operator)), now_s);
            }
        }
        let Some(word) = member.poll_word(member.step().map(|step| &PLAN[step]), now_s) else { return };
        for listener in 0..5 {
            self.chance = self.chance.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let lost = ((self.chance >> 40) as f64) < self.loss * f64::from(1 << 24);
            if !lost && !self.mute[rank] && !self.mute[listener] {
                self.members[listener].hear(&word, now_s);
            }
        }
        self.words.push(word);
    }

    fn all_finished(&self) -> bool {
        let mut hearing = self.members.iter().zip(&self.mute).filter(|(_, mute)| !**mute);
        hearing.all(|(member, _)| member.plan().is_some() && member.step().is_none())
    }
}

#[test]
fn the_plan_gets_done_when_half_the_words_are_lost() {
    for seed in 0..200 {
        let mut party = Party::new(0.5, seed);
        party.run(900);
        assert!(party.all_finished(), "seed {seed}");
        assert!(party.verdicts.iter().all(|&verdict| verdict == Verdict::Achieved), "seed {seed}");
    }
}

#[test]
fn a_silent_leader_is_succeeded_by_the_next_in_rank() {
    let mut party = Party::new(0.0, 1);
    party.run(20);
    party.mute[0] = true;
    party.run(400);
    assert!(party.all_finished());
    assert!(party.members[1..].iter().all(|member| member.leader() == 1));
}

#[test]
fn a_silent_climber_is_left_out_and_a_porter_takes_his_role() {
    let mut party = Party::new(0.0, 1);
    party.run(70);
    party.mute[1] = true;
    party.run(400);
    assert_eq!(party.members[0].poll_changes(), [Change::Silent(1), Change::Reassigned(2, CLIMBER.id)]);
    assert_eq!(party.verdicts, [Verdict::Achieved; 3]);
}

#[test]
fn the_failure_passes_up_when_nobody_can_take_the_role() {
    let mut party = Party::new(0.0, 1);
    party.members.iter_mut().for_each(|member| member.set_abilities(Abilities::NONE, 0.0));
    party.run(200);
    assert_eq!(party.verdicts, [Verdict::Achieved, Verdict::Unachievable(Some(CLIMBER))]);
}

#[test]
fn a_member_who_was_left_out_is_taken_back() {
    let mut party = Party::new(0.0, 1);
    party.mute[3] = true;
    party.run(50);
    assert_eq!(party.members[0].present().count(), 4);
    party.mute[3] = false;
    party.run(50);
    assert_eq!(party.members[0].present().count(), 5);
    assert_eq!(party.members[3].step(), party.members[0].step());
}

#[test]
fn a_fact_is_told_as_often_as_it_is_worth() {
    let tellings = |loss, worth| {
        let mut party = Party::new(loss, 3);
        party.run(100);
        party.members[2].offer(7, worth, party.now_s);
        party.run(40);
        party.words.iter().filter(|word| word.facts.contains(&7)).count()
    };
    assert_eq!(tellings(0.0, Worth { unknown: 0.1, matters: 0.2, stakes: 10.0 }), 0);
    assert_eq!(tellings(0.0, Worth::certain(15.0)), 1);
    assert!(tellings(0.5, Worth::certain(15.0)) >= 3);
}

#[test]
fn constraints_combine() {
    use super::roles::{Holder, State};
    const BOTH: Constraint = Constraint::And(&[Constraint::Each(PORTER), Constraint::One(CLIMBER)]);
    const EITHER: Constraint = Constraint::Or(&[Constraint::One(CLIMBER), Constraint::Each(PORTER)]);
    let porter = |done| Holder { role: PORTER.id, abilities: Abilities::NONE, done };
    assert_eq!(BOTH.state(&[porter(true)].into_iter()), State::Failed(Some(CLIMBER)));
    assert_eq!(EITHER.state(&[porter(true), porter(false)].into_iter()), State::Pending);
    assert_eq!(EITHER.state(&[porter(true)].into_iter()), State::Met);
}
