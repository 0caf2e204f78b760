//! What units report: where they are, what they see, and how each task stands.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_federate::world::World;
use sortie_ops_orders::c2sim::{Content, Report, TaskStatus};
use sortie_ops_orders::{Order, Reading, Task};
use sortie_terrain::LatLon;

/// A task that is not over.
#[derive(Clone, Serialize, Deserialize)]
struct Followed {
    id: String,
    /// The unit that reports on it.
    unit: String,
    order: String,
    /// The order's tasks that it stands for.
    tasks: Range<usize>,
    status: TaskStatus,
    /// A unit concludes its order before it sets out for home.
    is_return: bool,
    has_concluded: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reporter {
    start: Timestamp,
    every_s: f64,
    next_positions_s: f64,
    next_look_s: f64,
    followed: Vec<Followed>,
    /// Each unit, and a contact that it has reported since the last positions.
    seen: BTreeSet<(String, u64)>,
    /// It makes the reports' ids differ from those of any other run on a broker.
    run: Timestamp,
    count: u64,
    written: Vec<String>,
}

impl Reporter {
    pub fn new(start: Timestamp, every_s: f64, is_live: bool) -> Self {
        let (followed, seen, written) = Default::default();
        let run = if is_live { Timestamp::now() } else { start };
        Self {
            start,
            every_s,
            next_positions_s: 0.0,
            next_look_s: 0.0,
            followed,
            seen,
            run,
            count: 0,
            written,
        }
    }

    /// Goes on with the tasks and the count of a saved reporter.
    pub fn succeeding(self, saved: Self) -> Self {
        Self { every_s: self.every_s, run: self.run, ..saved }
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.written)
    }

    fn write(&mut self, unit: &str, content: Content, reading: &Reading, now_s: f64) {
        let time = self.start.saturating_add(SignedDuration::from_secs(now_s as i64)).unwrap_or(self.start);
        self.count += 1;
        let serial = format!("{} {}", self.run, self.count);
        self.written.push(reading.to_c2sim_report(Report { unit, time, content }, &serial));
    }

    pub fn follow(&mut self, order: &Order, reading: &Reading, now_s: f64) {
        for (id, unit, tasks) in reading.c2sim_tasks(order) {
            let status = TaskStatus::Pending;
            self.write(&unit, Content::Task { id: &id, status }, reading, now_s);
            let is_return = matches!(order.tasks.get(tasks.start), Some(Task::Return { .. }));
            let order = order.id.clone();
            self.followed.push(Followed { id, unit, order, tasks, status, is_return, has_concluded: false });
        }
    }

    pub fn refuse(&mut self, id: &str, unit: &str, reading: &Reading, now_s: f64) {
        self.write(unit, Content::Task { id, status: TaskStatus::Aborted }, reading, now_s);
    }

    pub fn watch(&mut self, world: &World, reading: &Reading, skips_positions: bool) {
        let now_s = world.now_s();
        for event in &world.output.events {
            let unit = event.entity.as_deref().and_then(|name| name.rsplit_once('/')).map(|(unit, _)| unit);
            match (&event.what, unit) {
                (What::Note(Note::Sighted { contact, platform, lat, lon }), Some(unit))
                    if self.seen.insert((unit.into(), contact.0)) =>
                {
                    let catalogue = &reading.scenario.catalogue;
                    let platform = catalogue.platform_named(platform).map(|it| &catalogue[it]);
                    let (contact, at) = (&contact.0.to_string(), LatLon::new(*lat, *lon));
                    self.write(unit, Content::Observation { contact, platform, at }, reading, now_s);
                }
                (What::Note(Note::OrderEnded { order, outcome, .. }), _) => {
                    self.conclude(order, *outcome, reading, now_s)
                }
                (What::Note(Note::OrderGivenUp { order, .. }), _) => {
                    self.conclude(order, Outcome::Unachievable, reading, now_s)
                }
                _ => {}
            }
        }
        if now_s >= self.next_look_s {
            self.next_look_s = now_s.floor() + 1.0;
            self.look_at_tasks(world, reading);
        }
        if now_s >= self.next_positions_s && !skips_positions {
            self.next_positions_s = now_s + self.every_s;
            self.seen.clear();
            self.positions(world, reading);
        }
    }

    /// Reports each task that `judge` moves on, and forgets those that are over.
    fn advance(
        &mut self,
        reading: &Reading,
        now_s: f64,
        mut judge: impl FnMut(&mut Followed) -> Option<TaskStatus>,
    ) {
        for mut task in std::mem::take(&mut self.followed) {
            if let Some(status) = judge(&mut task).filter(|&status| status > task.status) {
                let was_brief = (task.status, status) == (TaskStatus::Pending, TaskStatus::Complete);
                for status in was_brief.then_some(TaskStatus::Started).into_iter().chain([status]) {
                    self.write(&task.unit, Content::Task { id: &task.id, status }, reading, now_s);
                }
                task.status = status;
            }
            self.followed.extend((task.status < TaskStatus::Complete).then_some(task));
        }
    }

    fn conclude(&mut self, order: &str, outcome: Outcome, reading: &Reading, now_s: f64) {
        self.advance(reading, now_s, |task| {
            task.is_under(order).then_some(())?;
            task.has_concluded = true;
            let status =
                if outcome == Outcome::Achieved { TaskStatus::Complete } else { TaskStatus::Aborted };
            (!task.is_return).then_some(status)
        });
    }

    fn look_at_tasks(&mut self, world: &World, reading: &Reading) {
        let mut standings = BTreeMap::new();
        self.advance(reading, world.now_s(), |task| {
            // An escort's task goes as its lift does.
            let order = reading.scenario.orders.iter().rfind(|order| order.id == task.order)?;
            let unit = order.units().find(|&unit| unit == task.unit).or(order.units().next())?;
            let (progress, has_survivors) = standings.entry(unit).or_insert_with(|| {
                let members = (1..).map_while(|number| world.entity(&format!("{unit}/{number}")));
                let crews: Vec<_> =
                    members.filter(|(body, _)| body.is_alive()).map(|(_, crew)| crew).collect();
                (crews.iter().find_map(|crew| crew.progress()), !crews.is_empty())
            });
            match progress.as_ref().filter(|progress| task.is_under(progress.order)) {
                Some(progress) if progress.failed.iter().any(|at| task.tasks.contains(at)) => {
                    Some(TaskStatus::Aborted)
                }
                Some(progress) if progress.task >= task.tasks.end => Some(TaskStatus::Complete),
                Some(progress) => (progress.task >= task.tasks.start).then_some(TaskStatus::Started),
                None if !task.has_concluded => None,
                None if *has_survivors && task.status == TaskStatus::Started => Some(TaskStatus::Complete),
                None => Some(TaskStatus::Aborted),
            }
        });
    }

    /// A unit is where its first survivor is.
    fn positions(&mut self, world: &World, reading: &Reading) {
        for unit in reading.scenario.all_units() {
            let members = unit.members.iter().filter_map(|member| world.entity(&member.name));
            let bodies: Vec<_> = members.map(|(body, _)| body).collect();
            let Some(first) = bodies.iter().find(|body| body.is_alive()).or(bodies.first()) else { continue };
            let strength = bodies.iter().filter(|body| body.is_alive()).count() as f64 / bodies.len() as f64;
            self.write(&unit.name, Content::Position { at: first.at, strength }, reading, world.now_s());
        }
    }
}

impl Followed {
    /// A battalion's order goes to each company with that company's name after its id.
    fn is_under(&self, order: &str) -> bool {
        order
            .strip_prefix(&self.order)
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('/') == Some(&self.unit))
    }
}
