//! Work too long for a tick. It is done on the side, and handed over at a tick fixed when it was asked for.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_behaviors::roles::{Appraisal, Estimate, Finding, Scheme};

use super::TICKS_PER_S;

/// The staff has threads of its own, so that no tick queues behind its jobs. With one thread, each is done when it is due.
fn workers() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let threads = rayon::current_num_threads();
    (threads > 1)
        .then(|| POOL.get_or_init(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()))?
        .as_ref()
}

pub trait Question: Send + Sync + 'static {
    type Answer: Clone + Send + Sync;

    fn answer(&self, setting: &Setting) -> Self::Answer;

    /// The share of a tick's staff work that it is expected to take.
    fn effort(&self) -> f64 {
        1.0
    }
}

impl Question for Estimate {
    type Answer = Finding;

    fn answer(&self, setting: &Setting) -> Finding {
        self.work_out(setting)
    }

    fn effort(&self) -> f64 {
        if self.seeks_a_position() { 1.0 } else { 0.05 }
    }
}

impl Question for Appraisal {
    type Answer = Scheme;

    fn answer(&self, setting: &Setting) -> Scheme {
        self.work_out(setting)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Job<Q: Question> {
    asker: usize,
    due_tick: u64,
    question: Arc<Q>,
    /// A saved job is only its request.
    #[serde(skip, default = "Option::default")]
    work: Option<Arc<Work<Q>>>,
}

struct Work<Q: Question> {
    /// As it was when the job was asked for.
    setting: Setting,
    answer: OnceLock<Q::Answer>,
}

impl<Q: Question> Work<Q> {
    /// Waits for whoever is already working it out.
    fn answer(&self, question: &Q) -> &Q::Answer {
        self.answer.get_or_init(|| question.answer(&self.setting))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Staff<Q: Question> {
    jobs: VecDeque<Job<Q>>,
    /// The tick up to which it has work.
    booked: f64,
}

impl<Q: Question> Default for Staff<Q> {
    fn default() -> Self {
        Self { jobs: VecDeque::new(), booked: 0.0 }
    }
}

impl<Q: Question> Staff<Q> {
    /// A mind's new question replaces its last. A job falls due in a second, or later when many are queued.
    pub fn take_on(&mut self, asker: usize, question: Arc<Q>, tick: u64, setting: &Setting) {
        let work = Arc::new(Work::<Q> { setting: setting.clone(), answer: OnceLock::new() });
        if let Some(pool) = workers() {
            let (work, question) = (work.clone(), question.clone());
            pool.spawn_fifo(move || _ = work.answer(&question));
        }
        self.jobs.retain(|job| job.asker != asker);
        let due_tick = (self.booked as u64).max(tick + TICKS_PER_S);
        self.booked = self.booked.max(due_tick as f64) + question.effort();
        self.jobs.push_back(Job { asker, due_tick, question, work: Some(work) });
    }

    pub fn poll(&mut self, tick: u64, setting: &Setting) -> Option<(usize, Q::Answer)> {
        self.jobs.front().filter(|job| job.due_tick <= tick)?;
        let Job { asker, question, work, .. } = self.jobs.pop_front()?;
        // A saved job is answered on the terrain as it is now, so this one must be too.
        let work = work.filter(|work| work.setting.terrain.content_hash() == setting.terrain.content_hash());
        Some((asker, work.map_or_else(|| question.answer(setting), |work| work.answer(&question).clone())))
    }
}
