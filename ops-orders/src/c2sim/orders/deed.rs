//! C2SIM spells out as several tasks what Sortie's units do as one.

use std::collections::BTreeMap;

use super::step::{Role, Step, label};
use crate::MeasureKind;
use crate::foreign::Notes;

pub struct Deed {
    pub role: Role,
    /// By their indexes in the order. A lift's escort comes last.
    pub steps: Vec<usize>,
}

/// The deeds that the steps at the indexes in `sequence` make, in the order of their first steps.
pub fn gather(sequence: &[usize], steps: &mut [Step], notes: &mut Notes) -> Vec<Deed> {
    let (escorts, rest): (Vec<usize>, Vec<_>) =
        sequence.iter().partition(|&&at| steps[at].role == Role::Escort);
    let mut chains = BTreeMap::<_, Vec<_>>::new();
    rest.into_iter().for_each(|at| chains.entry(steps[at].unit.clone()).or_default().push(at));
    let mut deeds = Vec::new();
    for mut chain in chains.values().map(Vec::as_slice) {
        while !chain.is_empty() {
            let (role, length) = next(chain, steps, notes);
            deeds.push(Deed { role, steps: chain[..length].to_vec() });
            chain = &chain[length..];
        }
    }
    for at in escorts {
        let escort = &steps[at];
        let is_escorted = |deed: &&mut Deed| {
            let mut own = deed.steps.iter().map(|&at| &steps[at]);
            deed.role == Role::Carry
                && own.clone().all(|step| step.role != Role::Escort)
                && match escort.timing.with.as_slice() {
                    [] => own.any(|step| escort.others.iter().any(|(name, _)| *name == step.unit)),
                    with => own.any(|step| with.contains(&step.task.id)),
                }
        };
        if let Some(lift) = deeds.iter_mut().find(is_escorted) {
            lift.steps.push(at);
        } else {
            steps[at].decline("is supported only as the escort of a lift in the same order", notes);
            deeds.push(Deed { role: Role::Unsupported, steps: vec![at] });
        }
    }
    let mut turns = vec![0; steps.len()];
    sequence.iter().enumerate().for_each(|(turn, &at)| turns[at] = turn);
    deeds.sort_by_key(|deed| turns[deed.steps[0]]);
    deeds
}

/// The deed that one unit's chain begins with, and how many steps it takes.
fn next(chain: &[usize], steps: &mut [Step], notes: &mut Notes) -> (Role, usize) {
    let first = &steps[chain[0]];
    if first.role.is_lift() {
        let length = lift_length(chain, steps);
        let arrives = |&at: &usize| steps[at].role != Role::Embark && steps[at].has_ground();
        let has_troops = !first.troops().is_empty();
        if has_troops && chain[..length].iter().any(arrives) {
            return (Role::Carry, length);
        }
        let first = &mut steps[chain[0]];
        if !has_troops && first.has_ground() {
            notes.add(
                &first.task.spot,
                format!("{} names no troops", label(first.task)),
                "it is flown as a move",
            );
            first.role = Role::Move;
        } else {
            first.decline("has no troops or nowhere to land them", notes);
        }
        return (first.role, 1);
    }
    // The commander occupies a battle position as part of the attack from it, by way of cover.
    if let ([position], Some(attack)) = (first.graphics.as_slice(), chain.get(1).map(|&at| &steps[at]))
        && (first.role, attack.role) == (Role::Move, Role::Attack)
        && first.task.code.eq_ignore_ascii_case("OCCUPY")
        && position.measure.kind == MeasureKind::BattlePosition
        && attack.timing.at.is_none_or(|at| Some(at) == first.timing.at)
        && attack.timing.trigger == first.timing.trigger
        && attack
            .graphics
            .iter()
            .all(|it| it.measure.kind != MeasureKind::BattlePosition || it.id == position.id)
    {
        return (Role::Attack, 2);
    }
    (first.role, 1)
}

/// From the first step to the last one that is about the same troops, with any moves between them.
fn lift_length(chain: &[usize], steps: &[Step]) -> usize {
    let (troops, mut length) = (steps[chain[0]].troops(), 1);
    for (index, step) in chain.iter().map(|&at| &steps[at]).enumerate().skip(1) {
        let has_ended = troops.is_empty() || steps[chain[length - 1]].role == Role::Debark;
        let is_same = step.role != Role::Embark && step.troops().iter().all(|name| troops.contains(name));
        match step.role {
            Role::Move if !has_ended => {}
            // Troops who have landed can still be told to get out.
            role if role.is_lift()
                && is_same
                && (!has_ended || (index == length && step.task.code == "DEBARK")) =>
            {
                length = index + 1
            }
            _ => break,
        }
    }
    length
}
