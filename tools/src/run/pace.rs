//! Keeping simulated time in step with the wall clock.

use std::time::{Duration, Instant};

/// A run that is farther behind than this gives up catching up.
const SLIP_S: f64 = 2.0;
/// The longest sleep, so that the link and Ctrl-C are attended to.
pub const NAP: Duration = Duration::from_millis(20);

pub struct Pace {
    pub speed: f64,
    /// A moment, and the simulated time that was due at it.
    anchor: (Instant, f64),
    heartbeat: Duration,
    beaten: Instant,
    /// How much wall-clock time has been given up.
    pub slipped_s: f64,
}

impl Pace {
    pub fn new(speed: f64, heartbeat_s: f64) -> Self {
        let (now, heartbeat) = (Instant::now(), Duration::from_secs_f64(0.98 * heartbeat_s));
        Self { speed, anchor: (now, 0.0), heartbeat, beaten: now, slipped_s: 0.0 }
    }

    pub fn restart(&mut self, now_s: f64) {
        self.anchor(Instant::now(), now_s);
    }

    pub fn anchor(&mut self, at: Instant, time_s: f64) {
        self.anchor = (at, time_s);
    }

    /// How long until this simulated time is due, if it is not yet.
    pub fn wait_for(&mut self, time_s: f64) -> Option<Duration> {
        if self.speed.is_infinite() {
            return None;
        }
        let early_s = (time_s - self.anchor.1) / self.speed - self.anchor.0.elapsed().as_secs_f64();
        if early_s < -SLIP_S {
            if self.slipped_s == 0.0 {
                tracing::warn!(
                    "this machine cannot keep up with --speed {}, so simulated time is falling behind",
                    self.speed
                );
            }
            self.slipped_s -= early_s;
            self.restart(time_s);
        }
        (early_s > 0.0).then(|| Duration::from_secs_f64(early_s.min(NAP.as_secs_f64())))
    }

    /// True once in each heartbeat by the wall clock.
    pub fn beats(&mut self) -> bool {
        let is_due = self.beaten.elapsed() >= self.heartbeat;
        if is_due {
            self.beaten = Instant::now();
        }
        is_due
    }
}
