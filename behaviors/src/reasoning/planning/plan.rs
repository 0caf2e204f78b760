//! A finished plan, which can be read, stored and sent without its domain.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Names a step through every repair of its plan, and is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StepId(pub u32);

/// Names the choice of a method for a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DecisionId(pub u32);

/// Steps, the order among them, what each relies on, and the decisions that made them.
/// It is displayed as its steps, one to a line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Record")]
pub struct Plan(pub(super) Record);

/// A task, action or predicate, with its arguments. It is displayed as `(name a b)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step<'a> {
    pub id: StepId,
    pub action: &'a str,
    pub arguments: Vec<&'a str>,
    /// The problem's task that it serves.
    pub task: Call<'a>,
    /// That task's place in the latest problem's list, unless it has left the list or been begun anew.
    pub task_index: Option<usize>,
    /// The steps that must be executed first, and so all that those come after.
    pub after: &'a [StepId],
    /// The decision that made it, or under which it was added.
    pub made_by: Option<DecisionId>,
    /// Whether it is there to meet a condition, rather than because a method lists it.
    pub added: bool,
    pub executed: bool,
}

/// The choice of a method for a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision<'a> {
    pub id: DecisionId,
    pub task: Call<'a>,
    /// With the objects of all its parameters.
    pub method: Call<'a>,
    /// The decision that made the task, unless the problem lists it.
    pub made_by: Option<DecisionId>,
}

/// Who has a precondition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Step(StepId),
    Decision(DecisionId),
    Goal,
}

/// A causal link. It is protected: in no order that the plan allows can a step undo the fact in between.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Link<'a> {
    /// `None` if the fact held when the plan was made or last repaired.
    pub producer: Option<StepId>,
    pub consumer: Need,
    pub fact: Call<'a>,
    /// Whether the fact must be true, rather than false.
    pub positive: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub names: Vec<String>,
    /// Executed steps, then the rest in an executable order, each task before its subtasks.
    pub nodes: Vec<Node>,
    pub goal: Vec<Support>,
    pub next_id: u32,
}

/// A name and its arguments, as positions in [`Record::names`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Phrase(pub u32, pub Vec<u32>);

/// A step, or a task with its method.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Node {
    pub id: u32,
    pub call: Phrase,
    pub method: Option<Phrase>,
    /// The positions of its own task, and of the problem's task that it serves.
    pub parent: Option<usize>,
    pub root: usize,
    pub slot: Option<usize>,
    pub added: bool,
    pub begun: bool,
    pub after: Vec<StepId>,
    pub supports: Vec<Support>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Support {
    pub producer: Option<StepId>,
    pub fact: Phrase,
    pub positive: bool,
}

impl Plan {
    /// In an order in which they can be executed.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.step_nodes().map(|node| self.view(node))
    }

    pub fn step(&self, id: StepId) -> Option<Step<'_>> {
        self.step_nodes().find(|node| node.id == id.0).map(|node| self.view(node))
    }

    /// The steps that are not executed, and wait for no other.
    pub fn ready(&self) -> impl Iterator<Item = Step<'_>> {
        let waiting = || self.step_nodes().filter(|node| !node.begun);
        let ids: BTreeSet<u32> = waiting().map(|node| node.id).collect();
        let is_ready = move |node: &&Node| node.after.iter().all(|earlier| !ids.contains(&earlier.0));
        waiting().filter(is_ready).map(|node| self.view(node))
    }

    /// Whether `first` must be executed before `second`.
    pub fn precedes(&self, first: StepId, second: StepId) -> bool {
        let mut followers = BTreeSet::from([first]);
        for node in self.step_nodes() {
            if node.after.iter().any(|earlier| followers.contains(earlier)) {
                followers.insert(StepId(node.id));
            }
        }
        first != second && followers.contains(&second)
    }

    /// Returns whether the plan has such a step.
    pub fn mark_executed(&mut self, id: StepId) -> bool {
        let step = self.0.nodes.iter_mut().find(|node| node.id == id.0 && node.method.is_none());
        step.map(|step| step.begun = true).is_some()
    }

    pub fn is_finished(&self) -> bool {
        self.step_nodes().all(|node| node.begun)
    }

    /// Each comes before those that it made.
    pub fn decisions(&self) -> impl Iterator<Item = Decision<'_>> {
        self.0.nodes.iter().filter_map(|node| {
            Some(Decision {
                method: self.call(node.method.as_ref()?),
                id: DecisionId(node.id),
                task: self.call(&node.call),
                made_by: self.maker(node),
            })
        })
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        let needs = self.0.nodes.iter().map(|node| match node.method {
            Some(_) => (Need::Decision(DecisionId(node.id)), &node.supports),
            None => (Need::Step(StepId(node.id)), &node.supports),
        });
        needs.chain([(Need::Goal, &self.0.goal)]).flat_map(move |(consumer, supports)| {
            supports.iter().map(move |Support { producer, fact, positive }| Link {
                producer: *producer,
                consumer,
                fact: self.call(fact),
                positive: *positive,
            })
        })
    }

    /// The steps and the decomposition, in the format of the 2020 competition for hierarchical planners.
    pub fn competition_text(&self) -> String {
        let nodes = &self.0.nodes;
        let mut children = vec![Vec::new(); nodes.len() + 1];
        nodes.iter().for_each(|node| children[node.parent.unwrap_or(nodes.len())].push(node));
        children.iter_mut().for_each(|family| family.sort_by_key(|node| node.slot));
        let ids = |parent: usize| children[parent].iter().map(|it| format!(" {}", it.id)).collect::<String>();
        let line = |node: &Node| {
            let Call { name, arguments } = self.call(&node.call);
            format!("{} {}", node.id, [vec![name], arguments].concat().join(" "))
        };
        let steps: String = self.step_nodes().map(|node| line(node) + "\n").collect();
        let decision = |(position, node): (usize, &Node)| {
            Some(format!("{} -> {}{}\n", line(node), self.call(node.method.as_ref()?).name, ids(position)))
        };
        let decisions: String = nodes.iter().enumerate().filter_map(decision).collect();
        format!("==>\n{steps}root{}\n{decisions}<==\n", ids(nodes.len()))
    }

    fn step_nodes(&self) -> impl Iterator<Item = &Node> {
        self.0.nodes.iter().filter(|node| node.method.is_none())
    }

    fn view<'a>(&'a self, node: &'a Node) -> Step<'a> {
        let Call { name, arguments } = self.call(&node.call);
        let root = &self.0.nodes[node.root];
        Step {
            id: StepId(node.id),
            action: name,
            arguments,
            task: self.call(&root.call),
            task_index: root.slot,
            after: &node.after,
            made_by: self.maker(node),
            added: node.added,
            executed: node.begun,
        }
    }

    fn maker(&self, node: &Node) -> Option<DecisionId> {
        node.parent.map(|parent| DecisionId(self.0.nodes[parent].id))
    }

    pub(super) fn call(&self, Phrase(name, arguments): &Phrase) -> Call<'_> {
        let word = |&number: &u32| self.0.names[number as usize].as_str();
        Call { name: word(name), arguments: arguments.iter().map(word).collect() }
    }
}

/// Bytes from outside may refer to names and nodes that they do not hold.
impl TryFrom<Record> for Plan {
    type Error = &'static str;

    fn try_from(record: Record) -> Result<Plan, Self::Error> {
        let Record { names, nodes, goal, next_id } = &record;
        let is_named = |Phrase(name, arguments): &Phrase| {
            arguments.iter().chain([name]).all(|&number| (number as usize) < names.len())
        };
        let are_named = |supports: &[Support]| supports.iter().all(|support| is_named(&support.fact));
        let is_sound = |(position, node): (usize, &Node)| {
            let has_parent = |parent: usize| {
                let is_executed_step = node.begun && node.method.is_none();
                nodes.get(parent).is_some_and(|it| it.method.is_some())
                    && (parent < position || is_executed_step)
            };
            node.method.iter().chain([&node.call]).all(is_named)
                && are_named(&node.supports)
                && node.parent.is_none_or(has_parent)
                && node.root < nodes.len()
                && node.id < *next_id
                && !(node.added && node.method.is_some())
        };
        let mut places = BTreeSet::new();
        let mut listed = nodes.iter().filter(|node| node.slot.is_some() && !node.added);
        let are_apart = listed.all(|node| places.insert((node.parent, node.slot)));
        let has_ids_left = *next_id < u32::MAX / 2;
        if has_ids_left && are_apart && are_named(goal) && nodes.iter().enumerate().all(is_sound) {
            Ok(Plan(record))
        } else {
            Err("the plan is damaged")
        }
    }
}

impl<'a> Step<'a> {
    pub fn call(&self) -> Call<'a> {
        Call { name: self.action, arguments: self.arguments.clone() }
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}", self.name)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))?;
        f.write_str(")")
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.steps().try_for_each(|step| writeln!(f, "{}", step.call()))
    }
}
