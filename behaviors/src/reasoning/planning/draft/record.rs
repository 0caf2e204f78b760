//! From a draft to a plan, and back.

use rustc_hash::FxHashMap;

use super::links::{Cause, Links};
use super::{Draft, Piece, order};
use crate::reasoning::planning::domain::{Object, Operator, Subtask};
use crate::reasoning::planning::plan::{Node, Phrase, Record, Support};
use crate::reasoning::planning::world::World;
use crate::reasoning::planning::{Call, Misfit, Plan, StepId};

impl Draft {
    pub fn publish(mut self, world: &mut World) -> Plan {
        // The plan has been found, and writing it out must not be cut short.
        world.limit = u64::MAX;
        let is_executed = |piece: &Piece| piece.begun && piece.action().is_some();
        self.order.sort_by_key(|&piece| !is_executed(&self.pieces[piece]));
        let mut positions = vec![0; self.pieces.len()];
        let mut ids = vec![0; self.pieces.len()];
        for (position, &piece) in self.order.iter().enumerate() {
            positions[piece] = position;
            ids[piece] = self.pieces[piece].id.unwrap_or(self.next_id);
            self.next_id = self.next_id.max(ids[piece] + 1);
        }

        let links = Links::of(&self, world);
        let after = order::predecessors(&self, world, &links.after);
        let roots = self.served_tasks();
        let mut writer = Writer { world, ids: &ids, names: Vec::new(), numbers: FxHashMap::default() };
        let model = writer.world.model;
        let node = |&number: &usize| {
            let piece = &self.pieces[number];
            let after = after[number].iter().filter(|_| piece.action().is_some());
            Node {
                id: ids[number],
                call: writer.phrase(model.declaration(piece.operator).0, &piece.arguments),
                method: piece
                    .method
                    .as_ref()
                    .map(|(it, objects)| writer.phrase(model.methods.name(*it), objects)),
                parent: piece.parent.map(|parent| positions[parent]),
                root: positions[roots[number]],
                slot: piece.slot,
                added: piece.added,
                begun: piece.begun,
                after: after.map(|&step| StepId(ids[step])).collect(),
                supports: writer.supports(&links.causes[number]),
            }
        };
        let nodes = self.order.iter().map(node).collect();
        let goal = writer.supports(&links.goal);
        Plan(Record { names: writer.names, nodes, goal, next_id: self.next_id })
    }

    /// For each piece, the problem's task that it is part of, or was added for.
    fn served_tasks(&self) -> Vec<usize> {
        let pieces = || self.order.iter().map(|&number| (number, &self.pieces[number]));
        let listed = pieces().filter(|(_, piece)| piece.parent.is_none() && !piece.added);
        let by_slot: FxHashMap<_, _> =
            listed.filter_map(|(number, piece)| Some((piece.slot?, number))).collect();
        let mut roots = vec![0; self.pieces.len()];
        let (steps, tasks): (Vec<_>, Vec<_>) = pieces().partition(|(_, piece)| piece.action().is_some());
        for (number, piece) in tasks.into_iter().chain(steps) {
            let own = || piece.slot.and_then(|slot| by_slot.get(&slot).copied()).unwrap_or(number);
            roots[number] = piece.parent.map_or_else(own, |parent| roots[parent]);
        }
        roots
    }

    /// The slots of the topmost pieces are still those of the plan's own problem.
    pub fn reopen(plan: &Plan, world: &mut World) -> Result<Draft, Misfit> {
        let pieces = plan.0.nodes.iter().map(|node| piece(plan, node, world)).collect::<Result<_, _>>()?;
        let mut draft = Draft { next_id: plan.0.next_id, ..Draft::new(pieces) };
        for piece in draft.pieces.iter().filter(|piece| piece.parent.is_some()) {
            let subtasks = &draft.network(world, piece.parent).subtasks;
            let differs = |subtask: &Subtask| !piece.added && subtask.operator != piece.operator;
            if piece.slot.is_some_and(|slot| subtasks.get(slot).is_none_or(differs)) {
                return Err(foreign(&world.task_text(piece.operator, &piece.arguments)));
            }
        }
        draft.note_what_has_begun();
        Ok(draft)
    }

    /// A task has begun if one of its steps is executed. One with no steps has once a later step is.
    fn note_what_has_begun(&mut self) {
        let has_steps = self.holding(|piece| piece.action().is_some());
        let has_executed = self.holding(|piece| piece.action().is_some() && piece.begun);
        let roots = self.served_tasks();
        let mut under_way = vec![false; self.pieces.len()];
        for (number, piece) in self.pieces.iter_mut().enumerate().rev() {
            piece.begun |= has_executed[number] || (!has_steps[number] && under_way[roots[number]]);
            under_way[roots[number]] |= piece.begun && piece.action().is_some();
        }
    }
}

fn piece(plan: &Plan, node: &Node, world: &mut World) -> Result<Piece, Misfit> {
    let model = world.model;
    let mut objects = |call: &Call, wanted: usize| {
        let objects: Vec<Object> = call.arguments.iter().map(|name| world.object(name)).collect();
        if objects.len() == wanted { Ok(objects) } else { Err(foreign(call)) }
    };
    let call = plan.call(&node.call);
    let operator = model.operator(call.name).ok_or_else(|| foreign(&call))?;
    let method = match (operator, node.method.as_ref().map(|method| plan.call(method))) {
        (Operator::Action(_), None) => None,
        (Operator::Task(task), Some(call)) => {
            let method = model.methods.find(call.name).filter(|it| model.tasks[task].methods.contains(it));
            let method = method.ok_or_else(|| foreign(&call))?;
            Some((method, objects(&call, model.methods[method].parameters.len())?))
        }
        _ => return Err(foreign(&call)),
    };
    let arguments = objects(&call, model.declaration(operator).1.len())?;
    let Node { parent, slot, added, begun, .. } = *node;
    Ok(Piece { parent, slot, operator, arguments, method, id: Some(node.id), added, begun })
}

fn foreign(part: &dyn std::fmt::Display) -> Misfit {
    Misfit(format!("the plan was made for another domain: {part} does not fit this one"))
}

/// Keeps each name once.
struct Writer<'a> {
    world: &'a World<'a>,
    ids: &'a [u32],
    names: Vec<String>,
    numbers: FxHashMap<&'a str, u32>,
}

impl<'a> Writer<'a> {
    fn phrase(&mut self, name: &'a str, objects: &[Object]) -> Phrase {
        let world = self.world;
        Phrase(
            self.number(name),
            objects.iter().map(|&object| self.number(world.object_name(object))).collect(),
        )
    }

    fn number(&mut self, name: &'a str) -> u32 {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }

    fn supports(&mut self, causes: &[Cause]) -> Vec<Support> {
        let predicates = &self.world.model.predicates;
        let support = |(producer, fact): &Cause| Support {
            producer: producer.map(|step| StepId(self.ids[step])),
            fact: self.phrase(predicates.name(fact.atom[0]), &fact.atom[1..]),
            positive: fact.positive,
        };
        causes.iter().map(support).collect()
    }
}
