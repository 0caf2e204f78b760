//! Mends faults one at a time, earliest first.

use super::scope::Scope;
use super::{How, Mender};
use crate::reasoning::planning::NoPlan;
use crate::reasoning::planning::draft::{Demands, Piece};
use crate::reasoning::planning::search::{Quest, search, shortest_steps};
use crate::reasoning::planning::world::Fact;

/// More steps than this in a row are a task's work, and doctrine should say how it is done.
const MOST_ADDED_STEPS: usize = 3;
/// A narrow attempt may use one part in this many of the budget left, so that wider ones get their turn.
const SHARES: u64 = 8;

impl Mender<'_> {
    pub(super) fn mend(&mut self) -> Result<How, NoPlan> {
        let mut how = How::Unchanged;
        // One mend can undo another, so their number is limited.
        for _ in 0..=self.draft.order.len() {
            let Some(fault) = self.inspect().into_iter().next() else { return Ok(how) };
            let Some(mended) = self.mend_at(fault.position) else { break };
            how = how.max(mended);
        }
        if self.inspect().is_empty() && !self.world.is_over_budget() {
            return Ok(how);
        }
        self.retract(|draft, piece| draft.pieces[piece].added);
        let scope = self.all_unfinished(None);
        let position = self.draft.order.len();
        let pieces = self.decompose(&scope, position, &[])?;
        self.replace(&scope, position, pieces);
        Ok(How::Replanned)
    }

    fn mend_at(&mut self, position: usize) -> Option<How> {
        let faulty = self.draft.order.get(position).copied();
        if self.world.is_over_budget() {
            return None;
        }
        if faulty.is_some_and(|faulty| self.draft.pieces[faulty].added) {
            self.draft.order.remove(position);
            return Some(How::Redecomposed);
        }
        let is_new = faulty.is_some_and(|faulty| self.unplanned.contains(&faulty));
        if !is_new && self.with_share(|mender| mender.add_steps(position)).is_some() {
            return Some(How::Extended);
        }
        let last_to_come = || self.draft.order.iter().copied().rfind(|&it| !self.draft.pieces[it].begun);
        let scopes = self.scopes(faulty.or_else(last_to_come)?);
        let scope = scopes.iter().find(|scope| self.with_share(|mender| mender.redo(scope)).is_some())?;
        Some(match scope.parent {
            None if scope.slots().len() > 1 => How::Replanned,
            None if is_new => How::Extended,
            _ => How::Redecomposed,
        })
    }

    fn with_share<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let (limit, spent) = (self.world.limit, self.world.spent());
        self.world.limit = limit.min(spent + limit.saturating_sub(spent) / SHARES);
        let outcome = attempt(self);
        self.world.limit = limit;
        outcome
    }

    /// Adds steps that meet the demands at this position, and undo nothing that is needed later.
    fn add_steps(&mut self, position: usize) -> Option<()> {
        let faulty = self.draft.order.get(position).map(|&number| self.draft.pieces[number].clone());
        if faulty.as_ref().is_some_and(|piece| piece.begun) {
            return None;
        }
        let start = self.state_at(position, None);
        let mut protected = self.needs(&self.draft.order[position..]);
        protected.retain(|fact| self.world.is_true(fact, start));
        let demands =
            faulty.as_ref().map_or_else(|| Demands::goal(&self.world), |it| it.demands(&self.world));
        let actions = self.world.problem.additions();
        let steps = shortest_steps(&mut self.world, start, &actions, MOST_ADDED_STEPS, |world, state| {
            protected.iter().all(|fact| world.is_true(fact, state)) && demands.unmet(world, state).is_none()
        })?;
        let (parent, slot) = faulty.as_ref().map_or((None, None), |piece| (piece.parent, piece.slot));
        self.insert(position, steps.into_iter().map(|step| Piece { parent, slot, ..step }).collect());
        Some(())
    }

    /// Decomposes a scope again: if it can, in a way that leaves the later steps what they need.
    fn redo(&mut self, scope: &Scope) -> Option<()> {
        let position = self.place(scope)?;
        let (inside, later): (Vec<usize>, Vec<usize>) =
            self.draft.order[position..].iter().partition(|&&number| scope.holds(&self.draft, number));
        let mut pieces = self.decompose(scope, position, &[]).ok()?;

        let start = self.state_at(position, Some(scope));
        let promised: Vec<Fact> =
            inside.iter().flat_map(|&it| self.draft.pieces[it].effects(&self.world)).collect();
        let mut needs = self.needs(&later);
        needs.retain(|fact| self.world.is_true(fact, start) || promised.contains(fact));
        let end = pieces.iter().fold(start, |state, piece| piece.apply(&mut self.world, state));
        if !needs.iter().all(|fact| self.world.is_true(fact, end)) {
            pieces = self.decompose(scope, position, &needs).unwrap_or(pieces);
        }
        self.replace(scope, position, pieces);
        Some(())
    }

    fn decompose(&mut self, scope: &Scope, position: usize, needs: &[Fact]) -> Result<Vec<Piece>, NoPlan> {
        let (network, bindings) = self.network(scope);
        let mut goal: Vec<_> = needs.iter().map(Fact::condition).collect();
        let is_retracted_or_past = |&it: &usize| self.draft.pieces[it].begun || scope.holds(&self.draft, it);
        if self.draft.order[position..].iter().all(is_retracted_or_past) {
            goal.extend_from_slice(&self.world.problem.goal);
        }
        let start = self.state_at(position, Some(scope));
        search(&mut self.world, Quest { network: &network, bindings: &bindings, start, goal: &goal })
    }

    fn replace(&mut self, scope: &Scope, position: usize, mut pieces: Vec<Piece>) {
        let (slots, first) = (scope.slots(), self.draft.pieces.len());
        let method = self.draft.network(&self.world, scope.parent);
        let decision = scope.parent.and_then(|parent| self.draft.pieces[parent].method.as_mut());
        let bindings = decision.map_or(&mut self.bindings, |(_, bindings)| bindings);
        for piece in &mut pieces {
            if piece.parent.is_none() {
                piece.slot = piece.slot.map(|slot| slots[slot]);
                let terms = piece.slot.map_or(&[][..], |slot| &method.subtasks[slot].terms);
                for (term, &object) in terms.iter().zip(&piece.arguments) {
                    term.variable().into_iter().for_each(|variable| bindings[variable] = object);
                }
            }
            piece.parent = piece.parent.map(|parent| first + parent).or(scope.parent);
        }
        self.insert(position, pieces);
        self.retract(|draft, number| number < first && scope.holds(draft, number));
        for piece in self.draft.pieces[..first].iter_mut().filter(|piece| piece.parent == scope.parent) {
            piece.slot = piece.slot.filter(|slot| !slots.contains(slot));
        }
    }

    fn insert(&mut self, position: usize, pieces: Vec<Piece>) {
        let first = self.draft.pieces.len();
        self.draft.order.splice(position..position, first..first + pieces.len());
        self.draft.pieces.extend(pieces);
    }
}
