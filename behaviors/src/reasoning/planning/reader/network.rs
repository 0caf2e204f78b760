//! Task networks: the body of a method, and a problem's `:htn`.

use std::collections::BTreeSet;

use super::formula::Scope;
use super::syntax::{Form, Read, fields};
use crate::reasoning::planning::domain::{Condition, Formula, Method, Model, Named, Operator, Subtask};

/// Reads a network, and the task that it does if it names one.
pub(super) fn read(model: &Model, objects: &Named<Vec<u32>>, forms: &[Form]) -> Read<(Option<u32>, Method)> {
    let [parameters, task, precondition, constraints, unordered, ordered, ordering] = fields(
        forms,
        [
            &[":parameters"],
            &[":task"],
            &[":precondition"],
            &[":constraints"],
            &[":subtasks", ":tasks"],
            &[":ordered-subtasks", ":ordered-tasks"],
            &[":ordering", ":order"],
        ],
    )?;
    let mut scope = Scope::new(model, objects, parameters)?;
    let mut method = Method::default();

    let mut does = None;
    if let Some(form) = task {
        let Subtask { operator: Operator::Task(task), terms, .. } = subtask(&scope, form)? else {
            return Err(
                form.error("this is an action; a method does a task that is declared with (:task ...)")
            );
        };
        (does, method.head) = (Some(task), terms);
    }

    let can_wait = |condition: &Condition| {
        matches!(condition.formula, Formula::Equal { positive: false, .. } | Formula::OfType { .. })
    };
    let conditions = [scope.conditions(precondition)?, scope.conditions(constraints)?];
    (method.constraints, method.precondition) = conditions.into_iter().flatten().partition(can_wait);

    if let (Some(_), Some(second)) = (unordered, ordered) {
        return Err(second.error("the subtasks are given twice"));
    }
    let mut labels = Named::default();
    for (slot, form) in ordered.or(unordered).map_or(Ok(&[][..]), Form::members)?.iter().enumerate() {
        let call = match form.list()? {
            [label, call] if call.is_list() => {
                let number = labels.declare(label.word()?, slot);
                if labels[number] != slot {
                    return Err(label.error(format!("two subtasks are labelled \"{}\"", label.text())));
                }
                call
            }
            _ => form,
        };
        let after = ordered.and(slot.checked_sub(1)).into_iter().collect();
        method.subtasks.push(Subtask { after, ..subtask(&scope, call)? });
    }
    if let Some(ordering) = ordering {
        let slot = |label: &Form| label.check(labels.require("subtask", label.text())).map(|n| labels[n]);
        for pair in ordering.members()? {
            match pair.list()? {
                [less, first, second] | [first, less, second] if less.is("<") => {
                    method.subtasks[slot(second)?].after.push(slot(first)?);
                }
                _ => return Err(pair.error("expected (< FIRST SECOND)")),
            }
        }
        method.subtasks =
            sorted(&method.subtasks).ok_or_else(|| ordering.error("these orderings form a cycle"))?;
    }
    method.parameters = scope.variables;
    Ok((does, method))
}

fn subtask(scope: &Scope, call: &Form) -> Read<Subtask> {
    let (name, _) = call.call()?;
    let unknown = || name.error(format!("no task or action is named \"{}\"", name.text()));
    let operator = scope.model.operator(name.text()).ok_or_else(unknown)?;
    Ok(Subtask {
        operator,
        terms: scope.terms(call, scope.model.declaration(operator).1)?,
        after: Vec::new(),
    })
}

/// The subtasks in the order written, as far as their orderings allow.
fn sorted(subtasks: &[Subtask]) -> Option<Vec<Subtask>> {
    let mut awaited: Vec<usize> = subtasks.iter().map(|subtask| subtask.after.len()).collect();
    let mut followers = vec![Vec::new(); subtasks.len()];
    for (slot, subtask) in subtasks.iter().enumerate() {
        subtask.after.iter().for_each(|&earlier| followers[earlier].push(slot));
    }
    let mut free: BTreeSet<usize> = (0..subtasks.len()).filter(|&slot| awaited[slot] == 0).collect();
    let mut moved_to = vec![0; subtasks.len()];
    let mut sorted = Vec::new();
    while let Some(slot) = free.pop_first() {
        moved_to[slot] = sorted.len();
        let after = subtasks[slot].after.iter().map(|&earlier| moved_to[earlier]).collect();
        sorted.push(Subtask { after, ..subtasks[slot].clone() });
        for &follower in &followers[slot] {
            awaited[follower] -= 1;
            if awaited[follower] == 0 {
                free.insert(follower);
            }
        }
    }
    (sorted.len() == subtasks.len()).then_some(sorted)
}
