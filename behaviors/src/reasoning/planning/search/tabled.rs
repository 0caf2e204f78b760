//! Depth-first decomposition that does one task at a time, and works out each task only once in each state.
//!
//! A *call* is a task in a state, with some of its arguments perhaps still open. Its *answers* are the ways
//! in which it can end: its arguments, and the state after. An *item* is a method partly done for a call.
//! A task that calls itself simply waits for its own answers, so any recursion ends, and for a totally
//! ordered problem the search is complete. Unordered tasks are tried in every order, but never interleaved.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use super::blame::{Blame, Progress};
use super::{Outcome, Piece, Quest, ROOT};
use crate::reasoning::planning::domain::{Condition, Object, Operator, UNBOUND, values};
use crate::reasoning::planning::matching::Query;
use crate::reasoning::planning::table::{Table, flip_bit, has_bit};
use crate::reasoning::planning::world::{RELAXED, Row, State, World};

/// Going depth first can be ruined by one early choice. The other manners are ways round that.
#[derive(Clone, Copy)]
pub(super) enum Manner {
    /// Methods and objects in the order given.
    Preferred,
    Shuffled {
        seed: u64,
    },
    /// Only tasks that are nested no deeper than this.
    Shallow {
        depth: u32,
    },
}

#[derive(Clone)]
struct Item {
    call: u32,
    method: u32,
    state: State,
    /// A bit for each subtask.
    done: Row,
    bindings: Row,
}

/// How an item was first reached.
#[derive(Clone, Copy)]
struct History {
    /// The item before, the subtask done since, and for a task the item that finished it.
    previous: Option<(u32, usize, u32)>,
    progress: Progress,
}

struct Call {
    /// The items that wait for it, each with the slot of its subtask.
    callers: Vec<(u32, usize)>,
    /// Numbers in `Tabled::answers`.
    answers: Vec<u32>,
    /// Items whose only step undoes itself, as a drive from here to here does, with that step's arguments.
    last_resorts: Vec<(u32, Row)>,
    depth: u32,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum Job {
    /// Do an item's next subtask, in this slot or a later one.
    Advance { item: u32, from: usize },
    /// Begin the call's method of this rank.
    Begin { call: u32, rank: usize },
}

pub(super) struct Tabled<'q> {
    quest: Quest<'q>,
    /// For each part of the goal, the slots of the quest's subtasks that might achieve it.
    achievers: &'q [Vec<usize>],
    manner: Manner,
    /// Each is the call, method, state, done bits and bindings of an [`Item`].
    items: Table,
    histories: Vec<History>,
    /// Each is a task, a state, whether the plan ends with it, and arguments.
    call_keys: Table,
    calls: Vec<Call>,
    /// Each is a call, a state and arguments.
    answers: Table,
    answer_items: Vec<u32>,
    agenda: Vec<Job>,
    /// What the job in hand has led to, best first.
    fresh: Vec<Job>,
    pub blame: Blame<'q>,
}

impl<'q> Tabled<'q> {
    pub fn new(world: &World<'q>, quest: Quest<'q>, achievers: &'q [Vec<usize>], manner: Manner) -> Self {
        let mut search = Tabled {
            quest,
            achievers,
            manner,
            items: Table::default(),
            histories: Vec::new(),
            call_keys: Table::default(),
            calls: Vec::new(),
            answers: Table::default(),
            answer_items: Vec::new(),
            agenda: Vec::new(),
            fresh: Vec::new(),
            blame: Blame::default(),
        };
        search.open(world, ROOT, ROOT, quest.start, quest.bindings, Progress::default());
        search
    }

    /// Searches until the world has spent `until` steps.
    pub fn run<'w: 'q>(&mut self, world: &mut World<'w>, until: u64) -> Outcome {
        while world.spent() <= until {
            self.agenda.extend(self.fresh.drain(..).rev());
            world.spend(2);
            match self.agenda.pop() {
                None => return Outcome::Exhausted,
                Some(Job::Begin { call, rank }) => self.begin(world, call, rank),
                Some(Job::Advance { item, from }) => {
                    if self.advance(world, item, from) {
                        return self.pieces(world, item).map_or(Outcome::Paused, Outcome::Found);
                    }
                }
            }
        }
        Outcome::Paused
    }

    fn item(&self, world: &World<'q>, number: u32) -> Item {
        let row = &self.items[number];
        let (done, bindings) =
            row[3..].split_at(self.quest.method(world, row[1]).subtasks.len().div_ceil(32));
        let (done, bindings) = (Row::from_slice(done), Row::from_slice(bindings));
        Item { call: row[0], method: row[1], state: row[2], done, bindings }
    }

    fn task_of(&self, call: u32) -> u32 {
        self.call_keys[call][0]
    }

    fn ends_plan(&self, call: u32) -> bool {
        call == ROOT || self.call_keys[call][2] == 1
    }

    fn add(&mut self, world: &World<'q>, item: &Item, history: History) {
        let method = self.quest.method(world, item.method);
        if !world.allows(&method.constraints, &item.bindings, item.state) {
            let query = Query { bind_all: false, ..Query::to_end(method) };
            // Objects are ruled out like this all the time, so it is seldom the real trouble.
            return self.blame.note(
                Progress { steps: 0, ..history.progress },
                query,
                &item.bindings,
                item.state,
            );
        }
        if item.call == ROOT && self.misses_goal(world, item) {
            return;
        }
        let mut row = Row::from_slice(&[item.call, item.method, item.state]);
        row.extend_from_slice(&item.done);
        row.extend_from_slice(&item.bindings);
        world.spend(4 + row.len() / 2);
        if let (item, true) = self.items.insert(&row) {
            self.histories.push(history);
            self.fresh.push(Job::Advance { item, from: 0 });
        }
    }

    /// Whether some part of the goal is false, and none of the quest's subtasks that are left could achieve it.
    fn misses_goal(&mut self, world: &World<'q>, item: &Item) -> bool {
        let is_lost = |(condition, slots): &(&Condition, &Vec<usize>)| {
            slots.iter().all(|&slot| has_bit(&item.done, slot))
                && !world.holds(&condition.formula, &[], item.state)
        };
        let Some((lost, _)) = self.quest.goal.iter().zip(self.achievers).find(is_lost) else { return false };
        let query = Query { parameters: &[], conditions: std::slice::from_ref(lost), bind_all: false };
        self.blame.note(Progress::AT_GOAL, query, &[], item.state);
        true
    }

    fn begin(&mut self, world: &World<'q>, call: u32, rank: usize) {
        let key = Row::from_slice(&self.call_keys[call]);
        let mut methods = Row::from_slice(&world.model.tasks[key[0]].methods);
        self.shuffle(&mut methods, call);
        if let Some(&method) = methods.get(rank) {
            self.open(world, call, method, key[1], &key[3..], self.calls[call as usize].progress);
            self.fresh.push(Job::Begin { call, rank: rank + 1 });
        } else {
            for (item, arguments) in std::mem::take(&mut self.calls[call as usize].last_resorts) {
                self.resume(world, (item, 0), &arguments, key[1], ROOT);
            }
        }
    }

    /// Adds an item for each way in which a method's precondition holds.
    fn open(
        &mut self,
        world: &World<'q>,
        call: u32,
        number: u32,
        state: State,
        arguments: &[Object],
        progress: Progress,
    ) {
        let method = self.quest.method(world, number);
        let Some(bindings) = self.quest.bind(world, number, arguments) else { return };
        for bindings in self.matches(world, Query::to_begin(method), &bindings, state, progress) {
            let done = Row::from_elem(0, method.subtasks.len().div_ceil(32));
            let item = Item { call, method: number, state, done, bindings };
            self.add(world, &item, History { previous: None, progress });
        }
    }

    fn matches(
        &mut self,
        world: &World,
        query: Query<'q>,
        bindings: &[Object],
        state: State,
        at: Progress,
    ) -> Vec<Row> {
        let mut matches = world.matches(query, bindings, state);
        self.shuffle(&mut matches, state);
        if matches.is_empty() {
            self.blame.note(at, query, bindings, state);
        }
        matches
    }

    fn shuffle<T>(&self, choices: &mut [T], salt: u32) {
        if let Manner::Shuffled { seed } = self.manner {
            choices.shuffle(&mut Pcg32::seed_from_u64(seed << 32 | u64::from(salt)));
        }
    }

    /// Returns whether the item is a whole plan.
    fn advance<'w: 'q>(&mut self, world: &mut World<'w>, number: u32, from: usize) -> bool {
        let item = self.item(world, number);
        let subtasks = &self.quest.method(world, item.method).subtasks;
        let is_done = |slot: usize| has_bit(&item.done, slot);
        let left = subtasks.len() - item.done.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        if left == 0 {
            return self.finish(world, number, &item);
        }
        world.spend(subtasks.len() / 8);
        let mut ready = (from..subtasks.len())
            .filter(|&slot| !is_done(slot) && subtasks[slot].after.iter().all(|&earlier| is_done(earlier)));
        let Some(slot) = ready.next() else { return false };
        let arguments = values(&subtasks[slot].terms, &item.bindings);
        let progress = self.progress(number, slot);
        match subtasks[slot].operator {
            Operator::Action(action) => {
                let query = Query::of(&world.model.actions[action]);
                for arguments in self.matches(world, query, &arguments, item.state, progress) {
                    let state = world.apply(action, &arguments, item.state);
                    let is_idle_method = state == item.state && subtasks.len() == 1 && item.call != ROOT;
                    if is_idle_method && world.undoes_itself(action, &arguments) {
                        self.calls[item.call as usize].last_resorts.push((number, arguments));
                    } else {
                        self.resume(world, (number, slot), &arguments, state, ROOT);
                    }
                }
            }
            Operator::Task(task) => {
                let ends_plan = left == 1 && self.ends_plan(item.call) && !self.quest.goal.is_empty();
                let mut key =
                    Row::from_slice(&[task, item.state, u32::from(ends_plan && item.state != RELAXED)]);
                key.extend_from_slice(&arguments);
                self.call(world, &key, (number, slot), progress);
            }
        }
        // Nothing changes the relaxed state, so there one order is as good as another.
        if let Some(from) = ready.next().filter(|_| item.state != RELAXED) {
            self.fresh.push(Job::Advance { item: number, from });
        }
        false
    }

    fn progress(&self, item: u32, slot: usize) -> Progress {
        let progress = self.histories[item as usize].progress;
        if self.items[item][0] == ROOT { Progress { task: slot as u32, ..progress } } else { progress }
    }

    fn call(&mut self, world: &World<'q>, key: &[u32], caller: (u32, usize), progress: Progress) {
        world.spend(8);
        let depth = self.calls.get(self.items[caller.0][0] as usize).map_or(0, |call| call.depth + 1);
        if matches!(self.manner, Manner::Shallow { depth: most } if depth > most)
            && self.call_keys.find(key).is_none()
        {
            return;
        }
        let (call, new) = self.call_keys.insert(key);
        if new {
            self.calls.push(Call {
                callers: Vec::new(),
                answers: Vec::new(),
                last_resorts: Vec::new(),
                depth,
                progress,
            });
            self.fresh.push(Job::Begin { call, rank: 0 });
        }
        self.calls[call as usize].callers.push(caller);
        for index in 0..self.calls[call as usize].answers.len() {
            self.deliver(world, self.calls[call as usize].answers[index], caller);
        }
    }

    fn deliver(&mut self, world: &World<'q>, answer: u32, caller: (u32, usize)) {
        let row = Row::from_slice(&self.answers[answer]);
        self.resume(world, caller, &row[2..], row[1], self.answer_items[answer as usize]);
    }

    /// Moves an item past a subtask, which the item `by` has done, unless it is an action.
    fn resume(
        &mut self,
        world: &World<'q>,
        (number, slot): (u32, usize),
        arguments: &[Object],
        state: State,
        by: u32,
    ) {
        world.spend(2);
        let mut item = Item { state, ..self.item(world, number) };
        let method = self.quest.method(world, item.method);
        if world.unify(&method.subtasks[slot].terms, arguments, &method.parameters, &mut item.bindings) {
            flip_bit(&mut item.done, slot);
            let mut progress = self.progress(number, slot);
            progress.tasks_done += u32::from(item.call == ROOT);
            progress.steps = progress.steps.saturating_add(self.steps_of(by));
            self.add(world, &item, History { previous: Some((number, slot, by)), progress });
        }
    }

    fn steps_of(&self, finished: u32) -> u32 {
        let Some(history) = self.histories.get(finished as usize) else { return 1 };
        history.progress.steps - self.calls[self.items[finished][0] as usize].progress.steps
    }

    fn finish(&mut self, world: &World<'q>, number: u32, item: &Item) -> bool {
        let method = self.quest.method(world, item.method);
        let progress = self.histories[number as usize].progress;
        if item.bindings.contains(&UNBOUND) {
            for bindings in world.matches(Query::to_end(method), &item.bindings, item.state) {
                self.add(world, &Item { bindings, ..item.clone() }, self.histories[number as usize]);
            }
            return false;
        }
        if self.ends_plan(item.call) && !world.allows(self.quest.goal, &[], item.state) {
            let query = Query { parameters: &[], conditions: self.quest.goal, bind_all: false };
            self.blame.note(Progress::AT_GOAL, query, &[], item.state);
            return false;
        }
        if item.call == ROOT {
            return true;
        }
        let mut row = Row::from_slice(&[item.call, item.state]);
        row.extend(method.head.iter().map(|term| term.value(&item.bindings)));
        let parameters = &world.model.tasks[self.task_of(item.call)].parameters;
        if world.misfit(parameters, &row[2..]).is_some() {
            let query = Query { parameters, conditions: &[], bind_all: false };
            self.blame.note(progress, query, &row[2..], item.state);
        } else if let (answer, true) = self.answers.insert(&row) {
            self.answer_items.push(number);
            self.calls[item.call as usize].answers.push(answer);
            for index in 0..self.calls[item.call as usize].callers.len() {
                self.deliver(world, answer, self.calls[item.call as usize].callers[index]);
            }
        }
        false
    }

    /// Unfolds a finished root item. Answers are shared, so the plan can be far larger than the search was.
    fn pieces(&self, world: &World<'q>, root: u32) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut waiting = Vec::new();
        let mut unfold = Some((root, None));
        while !world.is_over_budget() {
            if let Some((mut number, parent)) = unfold {
                let item = self.item(world, number);
                while let Some((previous, slot, by)) = self.histories[number as usize].previous {
                    let subtask = &self.quest.method(world, item.method).subtasks[slot];
                    let arguments = values(&subtask.terms, &item.bindings).to_vec();
                    waiting.push((Piece::new(parent, Some(slot), subtask.operator, arguments), by));
                    number = previous;
                }
            }
            let Some((mut piece, by)) = waiting.pop() else { return Some(pieces) };
            world.spend(Piece::COST);
            unfold = (by != ROOT).then_some((by, Some(pieces.len())));
            piece.method =
                unfold.map(|_| self.item(world, by)).map(|item| (item.method, item.bindings.to_vec()));
            pieces.push(piece);
        }
        None
    }
}
