//! The parts of a plan that may be made again to mend a fault, from the narrowest to the widest.

use super::Mender;
use super::inspect::used_only_by;
use crate::reasoning::planning::domain::{Condition, Method, Object, Subtask, UNBOUND, UNCHECKED};
use crate::reasoning::planning::draft::Draft;

/// Some subtasks of one method, or of the problem.
#[derive(Clone, PartialEq)]
pub(super) struct Scope {
    pub parent: Option<usize>,
    /// For each slot.
    pub chosen: Vec<bool>,
}

impl Scope {
    pub fn holds(&self, draft: &Draft, piece: usize) -> bool {
        draft.slot_under(self.parent, piece).is_some_and(|slot| self.chosen[slot])
    }

    pub fn slots(&self) -> Vec<usize> {
        (0..self.chosen.len()).filter(|&slot| self.chosen[slot]).collect()
    }
}

impl Mender<'_> {
    pub(super) fn all_unfinished(&self, parent: Option<usize>) -> Scope {
        Scope { parent, chosen: self.spans(parent).iter().map(Option::is_some).collect() }
    }

    /// At each level: the piece alone, then with the siblings after it, with those not begun, and with all.
    pub(super) fn scopes(&self, faulty: usize) -> Vec<Scope> {
        let pieces = &self.draft.pieces;
        let mut scopes = Vec::from_iter(pieces[faulty].begun.then(|| self.all_unfinished(Some(faulty))));
        for piece in self.draft.lineage(faulty).map(|number| &pieces[number]) {
            let Some(own) = piece.slot else { continue };
            let all = self.all_unfinished(piece.parent);
            let siblings =
                self.draft.order.iter().map(|&it| &pieces[it]).filter(|it| it.parent == piece.parent);
            let begun: Vec<usize> = siblings.filter(|it| it.begun).filter_map(|it| it.slot).collect();
            let with = |also: &dyn Fn(usize) -> bool| {
                let chosen =
                    all.chosen.iter().enumerate().map(|(slot, &open)| open && (slot == own || also(slot)));
                Scope { parent: piece.parent, chosen: chosen.collect() }
            };
            let ladder = [with(&|_| false), with(&|slot| slot > own), with(&|slot| !begun.contains(&slot))];
            for scope in ladder.into_iter().chain([all]) {
                if !scopes.contains(&scope) {
                    scopes.push(scope);
                }
            }
        }
        scopes
    }

    /// Where in the order the scope can be done in one stretch, if its siblings leave such a place.
    pub(super) fn place(&self, scope: &Scope) -> Option<usize> {
        let (draft, spans) = (&self.draft, self.spans(scope.parent));
        let is_retracted = |&number: &usize| !draft.pieces[number].begun && scope.holds(draft, number);
        let mut earliest = draft.order.iter().position(is_retracted).unwrap_or(draft.order.len());
        let mut latest = draft.order.len();
        let nearest = draft.network(&self.world, scope.parent).predecessors(|slot| spans[slot].is_some());
        for (later, before) in nearest.iter().enumerate() {
            for &earlier in before {
                match (&spans[earlier], &spans[later], scope.chosen[earlier], scope.chosen[later]) {
                    (Some(kept), _, false, true) => earliest = earliest.max(kept.end),
                    (_, Some(kept), true, false) => latest = latest.min(kept.start),
                    _ => {}
                }
            }
        }
        (earliest <= latest).then_some(earliest)
    }

    /// The scope as a network of its own, and its bindings. An object that only it uses may be chosen again,
    /// subject to the conditions that mention it.
    pub(super) fn network(&self, scope: &Scope) -> (Method, Vec<Object>) {
        let method = self.draft.network(&self.world, scope.parent);
        let mut is_free = used_only_by(method, &scope.chosen);
        method.head.iter().filter_map(|term| term.variable()).for_each(|variable| is_free[variable] = false);

        let decision = scope.parent.and_then(|parent| self.draft.pieces[parent].method.as_ref());
        let mut bindings = decision.map_or(&self.bindings, |(_, bindings)| bindings).clone();
        let mut parameters = method.parameters.clone();
        for (variable, object) in bindings.iter_mut().enumerate() {
            if is_free[variable] {
                *object = UNBOUND;
            } else if *object != UNBOUND {
                parameters[variable].kind = UNCHECKED;
            }
        }

        let concerned = |conditions: &[Condition]| -> Vec<Condition> {
            conditions.iter().filter(|it| it.variables.iter().any(|&it| is_free[it])).cloned().collect()
        };
        let mut precondition = concerned(&method.precondition);
        if let Some(task) = scope.parent {
            precondition.extend(self.standing(task, &self.draft.unfinished()).into_iter().cloned());
        }

        let (slots, nearest) = (scope.slots(), method.predecessors(|slot| scope.chosen[slot]));
        let subtask = |&slot: &usize| Subtask {
            after: nearest[slot].iter().map(|earlier| slots.partition_point(|slot| slot < earlier)).collect(),
            ..method.subtasks[slot].clone()
        };
        let (subtasks, constraints) = (slots.iter().map(subtask).collect(), concerned(&method.constraints));
        (Method { parameters, head: Vec::new(), precondition, constraints, subtasks }, bindings)
    }
}
