//! Matches the tasks of a plan with those that are wanted now.

use super::{Flaw, Mender};
use crate::reasoning::planning::domain::{Subtask, UNBOUND, values};
use crate::reasoning::planning::draft::Piece;

impl Mender<'_> {
    /// Gives the topmost pieces their new slots, retracts what is not wanted, and lists what is new.
    pub(super) fn match_tasks(&mut self) -> Vec<Flaw> {
        let network = &self.world.problem.network;
        let draft = &self.draft;
        let has_steps_left = draft.holding(|piece| piece.action().is_some() && !piece.begun);
        let tops: Vec<usize> =
            draft.order.iter().copied().filter(|&it| draft.pieces[it].parent.is_none()).collect();
        let unfinished = draft.unfinished();
        // Steps executed before the last repair come before their task.
        let had_steps = |top: usize| {
            (top..draft.pieces.len()).any(|it| draft.pieces[it].action().is_some() && draft.root(it) == top)
        };
        let is_open = |&top: &usize| {
            let piece = &draft.pieces[top];
            piece.slot.is_some()
                && !piece.added
                && (has_steps_left[top] || (unfinished[top] && !had_steps(top)))
        };
        let mut unmatched: Vec<usize> = tops.iter().copied().filter(is_open).collect();

        self.bindings = vec![UNBOUND; network.parameters.len()];
        let mut matched = Vec::new();
        for subtask in &network.subtasks {
            let position = unmatched.iter().position(|&top| self.claim(subtask, top));
            matched.push(position.map(|position| unmatched.remove(position)));
        }
        let dropped = unmatched.iter().filter(|&&top| has_steps_left[top]);
        let mut flaws: Vec<_> = dropped.map(|&top| Flaw::DroppedTask(self.text(top))).collect();

        let old_slots: Vec<_> =
            matched.iter().map(|top| top.and_then(|top| self.draft.pieces[top].slot)).collect();
        let mut unwanted = vec![false; self.draft.pieces.len()];
        for top in tops {
            let piece = &mut self.draft.pieces[top];
            if piece.slot.is_some() || !piece.added {
                piece.slot = piece.slot.and_then(|old| old_slots.iter().position(|&slot| slot == Some(old)));
                unwanted[top] = piece.slot.is_none();
            }
        }
        self.retract(|draft, piece| unwanted[draft.root(piece)]);

        let is_in_order = self.keeps_task_order();
        flaws.extend((!is_in_order).then_some(Flaw::Reordered));
        for (slot, subtask) in
            network.subtasks.iter().enumerate().filter(|&(slot, _)| matched[slot].is_none())
        {
            let arguments = values(&subtask.terms, &self.bindings).to_vec();
            self.unplanned.push(self.draft.pieces.len());
            self.draft.order.push(self.draft.pieces.len());
            self.draft.pieces.push(Piece::new(None, Some(slot), subtask.operator, arguments));
        }
        if !self.keeps_task_order() {
            // Executed steps stay in the order in which they were planned.
            let mut order = std::mem::take(&mut self.draft.order);
            order.sort_by_cached_key(|&number| {
                let piece = &self.draft.pieces[number];
                let slot = self.draft.pieces[self.draft.root(number)].slot.unwrap_or(usize::MAX);
                (!piece.begun || piece.action().is_none()).then_some(slot)
            });
            self.draft.order = order;
        }
        flaws
    }

    /// Whether this piece does this task; if so, it settles the task's variables.
    fn claim(&mut self, subtask: &Subtask, top: usize) -> bool {
        let (piece, network) = (&self.draft.pieces[top], &self.world.problem.network);
        let mut bindings = self.bindings.clone();
        let fits = piece.operator == subtask.operator
            && self.world.unify(&subtask.terms, &piece.arguments, &network.parameters, &mut bindings);
        if fits {
            self.bindings = bindings;
        }
        fits
    }

    fn keeps_task_order(&self) -> bool {
        let spans = self.spans(None);
        let nearest = self.world.problem.network.predecessors(|slot| spans[slot].is_some());
        let precedes = |earlier: usize, later: usize| {
            spans[earlier]
                .as_ref()
                .zip(spans[later].as_ref())
                .is_none_or(|(first, second)| first.end <= second.start)
        };
        nearest.iter().enumerate().all(|(slot, before)| before.iter().all(|&earlier| precedes(earlier, slot)))
    }
}
