//! Finds what a changed world has broken in a plan, and mends it with as little change as will do.

mod inspect;
mod mend;
mod scope;
mod tasks;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::domain::Object;
use super::draft::Draft;
use super::world::World;
use super::{Domain, Misfit, Need, NoPlan, Plan, Problem, StepId};

/// A reason why a plan no longer serves. Tasks and conditions are written as in HDDL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// `what` is the step or task. An object that has gone is shown as `(type object)`.
    #[error("{what} needs {condition}")]
    Unmet { need: Need, what: String, condition: String },
    #[error("{0} is not planned")]
    NewTask(String),
    #[error("{0} is no longer wanted")]
    DroppedTask(String),
    #[error("the tasks are wanted in another order")]
    Reordered,
}

/// The most drastic thing that a repair did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum How {
    Unchanged,
    /// The steps stand, but some precondition has another source.
    Relinked,
    /// Tasks were dropped or put in another order.
    Rearranged,
    /// Steps or tasks were added.
    Extended,
    /// Some task was decomposed again.
    Redecomposed,
    /// Several of the problem's tasks were decomposed again, together.
    Replanned,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub plan: Plan,
    /// The steps of both plans, executed ones included.
    pub kept: Vec<StepId>,
    pub added: Vec<StepId>,
    pub retracted: Vec<StepId>,
    pub how: How,
}

/// What is wrong with the rest of a plan, in the world as it is `now`. See [`repair`].
pub fn flaws(domain: &Domain, plan: &Plan, now: &Problem) -> Result<Vec<Flaw>, Misfit> {
    let (mut mender, mut flaws) = Mender::new(domain, plan, now, u64::MAX)?;
    flaws.extend(mender.inspect().into_iter().map(|fault| fault.flaw));
    Ok(flaws)
}

/// Makes a plan fit the world as it is `now`, which includes the effects of the executed steps.
///
/// `now` lists the tasks that remain, those under way included. They are matched with the plan's by name and
/// arguments. A task whose steps are all executed is over: to list it is to ask for it again.
///
/// Each flaw is mended by relinking, else by adding steps (see [`Problem::allow_addition`]), else by
/// decomposing the lowest affected task again, and then ever wider ones. Executed steps are never retracted.
pub fn repair(domain: &Domain, plan: &Plan, now: &Problem, budget: u64) -> Result<Repair, NoPlan> {
    let (mut mender, changes) = Mender::new(domain, plan, now, budget)?;
    let how = mender.mend()?.max(if changes.is_empty() { How::Unchanged } else { How::Rearranged });
    mender.restore_ids();
    let repaired = mender.draft.publish(&mut mender.world);

    let ids = |plan: &Plan| plan.steps().map(|step| step.id).collect::<Vec<_>>();
    let (old, new) = (ids(plan), ids(&repaired));
    let (kept, added): (Vec<_>, _) = new.into_iter().partition(|id| id.0 < plan.0.next_id);
    let survivors = BTreeSet::from_iter(&kept);
    let retracted = old.into_iter().filter(|id| !survivors.contains(id)).collect();
    let how = if how == How::Unchanged && is_relinked(plan, &repaired) { How::Relinked } else { how };
    Ok(Repair { plan: repaired, kept, added, retracted, how })
}

/// What an executed step made true is now simply part of the world, which is no change.
fn is_relinked(old: &Plan, new: &Plan) -> bool {
    let waiting: BTreeSet<_> = old.steps().filter(|step| !step.executed).map(|step| step.id).collect();
    let mut before = old.links().map(|mut link| {
        link.producer = link.producer.filter(|producer| waiting.contains(producer));
        link
    });
    !new.links().all(|link| before.any(|old| old == link))
}

struct Mender<'p> {
    world: World<'p>,
    draft: Draft,
    /// The objects of the parameters of the problem's own network.
    bindings: Vec<Object>,
    /// The pieces that stand for new tasks, until a search replaces them.
    unplanned: Vec<usize>,
}

impl<'p> Mender<'p> {
    /// Also returns how the list of tasks has changed, apart from new ones.
    fn new(
        domain: &'p Domain,
        plan: &Plan,
        now: &'p Problem,
        budget: u64,
    ) -> Result<(Self, Vec<Flaw>), Misfit> {
        let mut world = World::new(domain, now, budget)?;
        let draft = Draft::reopen(plan, &mut world)?;
        let mut mender = Mender { world, draft, bindings: Vec::new(), unplanned: Vec::new() };
        let changes = mender.match_tasks();
        Ok((mender, changes))
    }

    /// A step that was retracted and then made again, for the same task, is the same step.
    fn restore_ids(&mut self) {
        let draft = &self.draft;
        let present: BTreeSet<usize> = draft.order.iter().copied().collect();
        let key = |number: usize| {
            let (piece, root) = (&draft.pieces[number], &draft.pieces[draft.root(number)]);
            (piece.operator, &piece.arguments, &piece.method, root.operator, &root.arguments)
        };
        let mut retracted = rustc_hash::FxHashMap::<_, Vec<u32>>::default();
        for number in (0..draft.pieces.len()).rev().filter(|number| !present.contains(number)) {
            retracted.entry(key(number)).or_default().extend(draft.pieces[number].id);
        }
        let fresh = draft.order.iter().filter(|&&number| draft.pieces[number].id.is_none());
        let ids: Vec<_> =
            fresh.map(|&number| (number, retracted.get_mut(&key(number)).and_then(Vec::pop))).collect();
        ids.into_iter().for_each(|(number, id)| self.draft.pieces[number].id = id);
    }
}
