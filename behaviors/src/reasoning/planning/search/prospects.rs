//! What each task could ever bring about, so that a search can tell early that it will miss the goal.

use super::Quest;
use crate::reasoning::planning::domain::{Formula, Literal, Model, Object, Operator, Term, UNBOUND};
use crate::reasoning::planning::world::World;

/// For each part of the goal, the slots of the quest's subtasks that might achieve it.
pub(super) fn achievers(world: &World, quest: Quest) -> Vec<Vec<usize>> {
    let tasks = if quest.goal.is_empty() { Vec::new() } else { task_effects(world.model) };
    let subtasks = &quest.network.subtasks;
    let might_achieve = |slot: usize, formula: &Formula| {
        let Formula::Literal(goal) = formula else { return true };
        effects(world.model, &tasks, subtasks[slot].operator).iter().any(|effect| {
            let object = |term: &Term| match term.variable().map_or(*term, |it| subtasks[slot].terms[it]) {
                Term::Object(object) => object,
                Term::Variable(_) => UNBOUND,
            };
            let fits =
                |(object, wanted): (Object, &Term)| object == UNBOUND || Term::Object(object) == *wanted;
            (effect.positive, effect.predicate) == (goal.positive, goal.predicate)
                && effect.terms.iter().map(object).zip(&goal.terms).all(fits)
        })
    };
    let slots = |formula| (0..subtasks.len()).filter(|&slot| might_achieve(slot, formula)).collect();
    quest.goal.iter().map(|condition| slots(&condition.formula)).collect()
}

fn effects<'a>(model: &'a Model, tasks: &'a [Vec<Literal>], operator: Operator) -> &'a [Literal] {
    match operator {
        Operator::Action(action) => &model.actions[action].effects,
        Operator::Task(task) => &tasks[task as usize],
    }
}

/// For each task, its possible effects in terms of its own parameters. `UNBOUND` stands for any object.
fn task_effects(model: &Model) -> Vec<Vec<Literal>> {
    let mut tasks: Vec<Vec<Literal>> = vec![Vec::new(); model.tasks.count() as usize];
    loop {
        let known: usize = tasks.iter().map(Vec::len).sum();
        for (number, (_, task)) in model.tasks.iter().enumerate() {
            for method in task.methods.iter().map(|&method| &model.methods[method]) {
                for subtask in &method.subtasks {
                    let lift = |term: &Term| match term.variable().map_or(*term, |it| subtask.terms[it]) {
                        Term::Object(object) => Term::Object(object),
                        own => method
                            .head
                            .iter()
                            .position(|&it| it == own)
                            .map_or(Term::Object(UNBOUND), Term::Variable),
                    };
                    for mut effect in effects(model, &tasks, subtask.operator).to_vec() {
                        effect.terms = effect.terms.iter().map(lift).collect();
                        if !tasks[number].contains(&effect) {
                            tasks[number].push(effect);
                        }
                    }
                }
            }
        }
        if tasks.iter().map(Vec::len).sum::<usize>() == known {
            return tasks;
        }
    }
}
