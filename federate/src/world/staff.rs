//! Work too long for a tick. It is done on the side, and handed over at a tick fixed when it was asked for.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_behaviors::roles::{Estimate, Finding};

use super::TICKS_PER_S;

#[derive(Clone, Serialize, Deserialize)]
struct Job {
    seat: usize,
    due_tick: u64,
    estimate: Arc<Estimate>,
    /// A saved job is only its request.
    #[serde(skip)]
    work: Option<Arc<Work>>,
}

struct Work {
    /// As it was when the job was asked for, whatever tiles have arrived since.
    setting: Setting,
    finding: OnceLock<Finding>,
}

impl Work {
    /// Waits for whoever is already working it out.
    fn finding(&self, estimate: &Estimate) -> &Finding {
        self.finding.get_or_init(|| estimate.work_out(&self.setting))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Staff {
    jobs: VecDeque<Job>,
}

impl Staff {
    /// A crew's new question replaces its last. Jobs fall due a tick apart.
    pub fn take_on(&mut self, seat: usize, estimate: Arc<Estimate>, tick: u64, setting: &Setting) {
        let work = Arc::new(Work { setting: setting.clone(), finding: OnceLock::new() });
        if rayon::current_num_threads() > 1 {
            let (work, estimate) = (work.clone(), estimate.clone());
            rayon::spawn(move || _ = work.finding(&estimate));
        }
        self.jobs.retain(|job| job.seat != seat);
        let due_tick = self.jobs.back().map_or(0, |last| last.due_tick + 1).max(tick + TICKS_PER_S);
        self.jobs.push_back(Job { seat, due_tick, estimate, work: Some(work) });
    }

    pub fn poll(&mut self, tick: u64, setting: &Setting) -> Option<(usize, Finding)> {
        self.jobs.front().filter(|job| job.due_tick <= tick)?;
        let Job { seat, estimate, work, .. } = self.jobs.pop_front()?;
        Some((seat, work.map_or_else(|| estimate.work_out(setting), |work| work.finding(&estimate).clone())))
    }
}
