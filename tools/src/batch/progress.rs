//! How far a batch has come: a bar on a terminal, and otherwise a line in the log now and then.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::design::Run;
use crate::{logging, metrics};

const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    began: Instant,
    logged: Instant,
    total: usize,
    pub done: usize,
    failed: usize,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let target = if logging::is_json() {
            ProgressDrawTarget::hidden()
        } else {
            ProgressDrawTarget::stderr_with_hz(5)
        };
        let style =
            ProgressStyle::with_template("{bar:30} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(total as u64), target).with_style(style);
        let mut progress =
            Self { bar, began: Instant::now(), logged: Instant::now(), total, done: 0, failed: 0 };
        progress.show(0, 0);
        progress
    }

    pub fn count(&mut self, Run { case, seed }: Run, error: Option<&str>) {
        if let Some(error) = error {
            self.bar.suspend(|| tracing::warn!(case, seed, "a run failed: {error}"));
        }
        self.show(self.done + 1, self.failed + usize::from(error.is_some()));
    }

    pub fn show(&mut self, done: usize, failed: usize) {
        let (total, has_moved) = (self.total, done > self.done);
        (self.done, self.failed) = (done, failed);
        metrics::show_batch(done, failed, total - done);
        let left = || HumanDuration(self.began.elapsed().mul_f64((total - done) as f64 / done as f64));
        if !self.bar.is_hidden() {
            let failed = if failed > 0 { format!(", {failed} failed") } else { String::new() };
            let left = if done > 0 { format!(", about {} to go", left()) } else { String::new() };
            self.bar.set_position(done as u64);
            self.bar.set_message(format!("{done} of {total} runs{failed}{left}"));
        } else if has_moved && self.logged.elapsed() >= LOG_INTERVAL {
            tracing::info!(done, failed, total, "about {} to go", left());
            self.logged = Instant::now();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
