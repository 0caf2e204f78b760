//! Best-first decomposition that may switch between unordered tasks after any step.
//!
//! A node is a state and a tree of *frames*: the methods under way. The one with least left to do goes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::{Outcome, Quest, ROOT};
use crate::reasoning::planning::domain::{Method, Model, Operator, UNBOUND, values};
use crate::reasoning::planning::draft::Piece;
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::table::Table;
use crate::reasoning::planning::world::{Row, State, World};

const TO_DO: u32 = u32::MAX;
const DONE: u32 = u32::MAX - 1;
/// The size of a task that no method brings to an end.
const ENDLESS: u32 = u32::MAX;
/// A part of the goal that is not met weighs as much as this many subtasks.
const GOAL_WEIGHT: u32 = 4;

#[derive(Clone)]
struct Frame {
    method: u32,
    bindings: Row,
    /// For each subtask: `TO_DO`, `DONE` or the number of its frame.
    subtasks: Row,
}

/// A frame where it stands in one tree, with what its ancestors have bound since it was stored.
struct Visit {
    frame: Frame,
    /// The parent's position among the visits, and the slot.
    within: Option<(usize, usize)>,
    place: u32,
}

#[derive(Clone, Copy)]
enum Move {
    /// Execute the action, or choose a method for the task, at this place.
    Begin(u32),
    /// With the frame, which has all its objects by now.
    End(u32, u32),
}

struct Node {
    state: State,
    tree: u32,
    from: Option<(usize, Move)>,
}

pub(super) struct Interleaved<'q> {
    quest: Quest<'q>,
    /// For each task, the fewest tasks and steps that it can come to.
    task_sizes: Vec<u32>,
    frames: Table,
    /// For each frame, the same for what is left of it, and the number of its shape.
    summaries: Vec<(u32, u32)>,
    /// Frames without those that only wait for their last subtask, so that a loop comes back to one shape.
    shapes: Table,
    /// Each is a place and a slot in it.
    places: Table,
    nodes: Vec<Node>,
    seen: FxHashSet<(State, u32)>,
    open: BinaryHeap<(Reverse<u32>, usize)>,
    /// The successors of the node in hand, best first.
    fresh: Vec<Node>,
}

impl<'q> Interleaved<'q> {
    pub fn new(world: &World<'q>, quest: Quest<'q>) -> Self {
        let mut search = Interleaved {
            quest,
            task_sizes: task_sizes(world.model),
            frames: Table::default(),
            summaries: Vec::new(),
            shapes: Table::default(),
            places: Table::default(),
            nodes: Vec::new(),
            seen: FxHashSet::default(),
            open: BinaryHeap::new(),
            fresh: Vec::new(),
        };
        for frame in search.instances(world, ROOT, quest.bindings, quest.start) {
            let tree = search.store(world, &frame);
            search.fresh.extend(tree.map(|tree| Node { state: quest.start, tree, from: None }));
        }
        search
    }

    /// Searches until the world has spent `until` steps.
    pub fn run<'w: 'q>(&mut self, world: &mut World<'w>, until: u64) -> Outcome {
        while world.spent() <= until {
            self.queue_fresh(world);
            let Some((_, node)) = self.open.pop() else { return Outcome::Exhausted };
            if let Some(root) = self.expand(world, node) {
                return Outcome::Found(self.pieces(world, node, root));
            }
        }
        Outcome::Paused
    }

    fn queue_fresh(&mut self, world: &World) {
        while let Some(node) = self.fresh.pop() {
            let (size, shape) = self.summaries[node.tree as usize];
            if size != ENDLESS && self.seen.insert((node.state, shape)) {
                world.spend(8);
                let unmet = self.quest.goal.iter().filter(|it| !world.holds(&it.formula, &[], node.state));
                self.open.push((
                    Reverse(size.saturating_add(GOAL_WEIGHT * unmet.count() as u32)),
                    self.nodes.len(),
                ));
                self.nodes.push(node);
            }
        }
    }

    /// Returns the finished root frame if the node is a whole plan.
    fn expand<'w: 'q>(&mut self, world: &mut World<'w>, node: usize) -> Option<Frame> {
        let Node { state, tree, .. } = self.nodes[node];
        let visits = self.visits(world, tree)?;
        if let Some(ended) = visits.iter().position(|it| it.frame.subtasks.iter().all(|&it| it == DONE)) {
            return self.end(world, node, &visits, ended);
        }
        // A method that does not look at the state need not be chosen until its first subtask begins.
        let is_just_chosen = |visit: &Visit| {
            let precondition = &self.quest.method(world, visit.frame.method).precondition;
            visit.frame.subtasks.iter().all(|&it| it == TO_DO)
                && precondition.iter().all(|it| !it.formula.is_fluent(world.model))
        };
        let focus = visits.iter().position(is_just_chosen);
        for visit in focus.map_or(0..visits.len(), |focus| focus..focus + 1).rev() {
            let Visit { frame, place, .. } = &visits[visit];
            let method = self.quest.method(world, frame.method);
            for (slot, subtask) in method.subtasks.iter().enumerate() {
                if frame.subtasks[slot] != TO_DO || subtask.after.iter().any(|&it| frame.subtasks[it] != DONE)
                {
                    continue;
                }
                let from = (node, Move::Begin(self.places.insert(&[*place, slot as u32]).0));
                let arguments = values(&subtask.terms, &frame.bindings);
                match subtask.operator {
                    Operator::Action(action) => {
                        for arguments in
                            world.matches(Query::of(&world.model.actions[action]), &arguments, state)
                        {
                            let state = world.apply(action, &arguments, state);
                            self.succeed(world, &visits, (visit, slot), (DONE, arguments), state, from);
                        }
                    }
                    Operator::Task(task) => {
                        for &method in &world.model.tasks[task].methods {
                            for child in self.instances(world, method, &arguments, state) {
                                if let Some(number) = self.store(world, &child) {
                                    let outcome = (number, self.head(world, &child));
                                    self.succeed(world, &visits, (visit, slot), outcome, state, from);
                                }
                            }
                        }
                    }
                }
            }
        }
        None
    }

    fn end(&mut self, world: &World<'q>, node: usize, visits: &[Visit], ended: usize) -> Option<Frame> {
        let Visit { frame, within, place } = &visits[ended];
        let state = self.nodes[node].state;
        for bindings in
            world.matches(Query::to_end(self.quest.method(world, frame.method)), &frame.bindings, state)
        {
            let frame = Frame { bindings, ..frame.clone() };
            let Some((parent, slot)) = *within else {
                return world.allows(self.quest.goal, &[], state).then_some(frame);
            };
            let task = self.quest.method(world, visits[parent].frame.method).subtasks[slot].operator;
            let head = self.head(world, &frame);
            if world.misfit(world.model.declaration(task).1, &head).is_none() {
                let from = (node, Move::End(*place, self.store(world, &frame)?));
                self.succeed(world, visits, (parent, slot), (DONE, head), state, from);
            }
        }
        None
    }

    /// Makes the node in which one subtask has a new status and arguments, unless its ancestors object.
    fn succeed(
        &mut self,
        world: &World<'q>,
        visits: &[Visit],
        subtask: (usize, usize),
        (mut status, mut arguments): (u32, Row),
        state: State,
        from: (usize, Move),
    ) -> Option<()> {
        for (visit, slot) in std::iter::successors(Some(subtask), |&(visit, _)| visits[visit].within) {
            let mut frame = visits[visit].frame.clone();
            let Method { subtasks, parameters, .. } = self.quest.method(world, frame.method);
            frame.subtasks[slot] = status;
            world.unify(&subtasks[slot].terms, &arguments, parameters, &mut frame.bindings).then_some(())?;
            (status, arguments) = (self.store(world, &frame)?, self.head(world, &frame));
        }
        self.fresh.push(Node { state, tree: status, from: Some(from) });
        Some(())
    }

    /// The frames of a tree, each before its children, unless their bindings disagree.
    fn visits(&mut self, world: &World<'q>, tree: u32) -> Option<Vec<Visit>> {
        let mut visits = vec![Visit { frame: self.frame(world, tree), within: None, place: ROOT }];
        let mut parent = 0;
        while let Some(Visit { frame, place, .. }) = visits.get(parent) {
            let (frame, place) = (frame.clone(), *place);
            world.spend(4 + frame.subtasks.len() / 2);
            for (slot, &child) in frame.subtasks.iter().enumerate().filter(|&(_, &child)| child < DONE) {
                let arguments =
                    values(&self.quest.method(world, frame.method).subtasks[slot].terms, &frame.bindings);
                let mut child = self.frame(world, child);
                let Method { head, parameters, .. } = self.quest.method(world, child.method);
                world.unify(head, &arguments, parameters, &mut child.bindings).then_some(())?;
                let place = self.places.insert(&[place, slot as u32]).0;
                visits.push(Visit { frame: child, within: Some((parent, slot)), place });
            }
            parent += 1;
        }
        Some(visits)
    }

    /// A frame for each way in which a method's precondition holds.
    fn instances(&self, world: &World<'q>, number: u32, arguments: &[u32], state: State) -> Vec<Frame> {
        let method = self.quest.method(world, number);
        let bindings = self.quest.bind(world, number, arguments);
        let matches =
            bindings.map(|it| world.matches(Query::to_begin(method), &it, state)).unwrap_or_default();
        let subtasks = Row::from_elem(TO_DO, method.subtasks.len());
        matches
            .into_iter()
            .map(|bindings| Frame { method: number, bindings, subtasks: subtasks.clone() })
            .collect()
    }

    fn head(&self, world: &World<'q>, frame: &Frame) -> Row {
        values(&self.quest.method(world, frame.method).head, &frame.bindings)
    }

    fn frame(&self, world: &World<'q>, number: u32) -> Frame {
        let row = &self.frames[number];
        let (bindings, subtasks) = row[1..].split_at(self.quest.method(world, row[0]).parameters.len());
        Frame { method: row[0], bindings: bindings.into(), subtasks: subtasks.into() }
    }

    /// Numbers a frame, unless it breaks its method's constraints.
    fn store(&mut self, world: &World<'q>, frame: &Frame) -> Option<u32> {
        let method = self.quest.method(world, frame.method);
        world.allows(&method.constraints, &frame.bindings, self.quest.start).then_some(())?;
        let mut row = Row::from_slice(&[frame.method]);
        row.extend_from_slice(&frame.bindings);
        row.extend_from_slice(&frame.subtasks);
        world.spend(8 + row.len());
        let (number, new) = self.frames.insert(&row);
        if new {
            let (mut size, mut left) = (0u32, Row::new());
            for (status, subtask) in row[1 + frame.bindings.len()..].iter_mut().zip(&method.subtasks) {
                let (more, shape) = match *status {
                    DONE => continue,
                    TO_DO => (size_of(subtask.operator, &self.task_sizes), TO_DO),
                    child => self.summaries[child as usize],
                };
                (size, *status) = (size.saturating_add(more), shape);
                left.push(shape);
            }
            let is_open =
                |&child: &u32| child < DONE && self.head(world, &self.frame(world, child)).contains(&UNBOUND);
            let is_settled = !frame.bindings.contains(&UNBOUND) && !frame.subtasks.iter().any(is_open);
            // A frame that has ended keeps its own shape, or the ending of its child would look like a loop.
            let shape = match left[..] {
                [child] if child != TO_DO && is_settled && size > 0 => child,
                _ => self.shapes.insert(&row).0,
            };
            self.summaries.push((size, shape));
        }
        Some(number)
    }

    fn pieces(&self, world: &World<'q>, last: usize, root: Frame) -> Vec<Piece> {
        let history = std::iter::successors(self.nodes[last].from, |&(node, _)| self.nodes[node].from);
        let mut begun = Vec::new();
        let mut frames = rustc_hash::FxHashMap::from_iter([(ROOT, root)]);
        for (_, made) in history {
            match made {
                Move::Begin(place) => begun.push(place),
                Move::End(place, frame) => drop(frames.insert(place, self.frame(world, frame))),
            }
        }
        begun.reverse();
        let numbers: rustc_hash::FxHashMap<u32, usize> = begun.iter().copied().zip(0..).collect();
        let piece = |place: &u32| {
            let (parent, slot) = (self.places[*place][0], self.places[*place][1] as usize);
            let subtask = &self.quest.method(world, frames[&parent].method).subtasks[slot];
            let arguments = values(&subtask.terms, &frames[&parent].bindings).to_vec();
            let method = frames.get(place).map(|frame| (frame.method, frame.bindings.to_vec()));
            Piece {
                method,
                ..Piece::new(numbers.get(&parent).copied(), Some(slot), subtask.operator, arguments)
            }
        };
        begun.iter().map(piece).collect()
    }
}

fn size_of(operator: Operator, task_sizes: &[u32]) -> u32 {
    match operator {
        Operator::Action(_) => 1,
        Operator::Task(task) => task_sizes[task as usize],
    }
}

fn task_sizes(model: &Model) -> Vec<u32> {
    let mut sizes = vec![ENDLESS; model.tasks.count() as usize];
    loop {
        let size = |&method: &u32| {
            let subtasks = model.methods[method].subtasks.iter();
            subtasks.map(|it| size_of(it.operator, &sizes)).fold(1, u32::saturating_add)
        };
        let least =
            model.tasks.iter().map(|(_, task)| task.methods.iter().map(size).min().unwrap_or(ENDLESS));
        let least: Vec<u32> = least.collect();
        if least == sizes {
            return sizes;
        }
        sizes = least;
    }
}
