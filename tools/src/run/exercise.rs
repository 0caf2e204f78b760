//! The loop: it hands the world its inputs between ticks, and sends and records what comes out.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use sortie_behaviors::interface::Note;
use sortie_federate::dis::{Encoder, Phase};
use sortie_federate::record::{Folder, What};
use sortie_federate::world::{TICK_S, TICKS_PER_S, World};

use super::console::{Call, Operator};
use super::live::Live;
use super::pace::{NAP, Pace};
use super::tape::{Tape, unwritable};
use crate::c2sim::Connection;
use crate::experience::Memory;
use crate::failure::Failure;
use crate::load::Stage;
use crate::metrics::{self, Stopwatch};
use crate::review::Review;

/// Even a fighter stays on the loaded terrain for this long.
pub const TICKS_BETWEEN_LOADS: u64 = 20 * TICKS_PER_S;
/// The progress bar and the folder's files are at most this far behind.
const SHOW_INTERVAL: Duration = Duration::from_millis(500);
/// Flat out, other simulators' clocks are taken to be this much slower.
const FASTEST: f64 = 1000.0;
/// However many wait, so that the console cannot starve the tick.
const CALLS_A_TURN: usize = 4;

pub struct Exercise {
    pub name: String,
    pub world: World,
    pub stage: Stage,
    pub folder: Folder,
    pub encoder: Encoder,
    pub live: Option<Live>,
    pub c2sim: Option<Connection>,
    pub pace: Pace,
    pub duration_s: Option<f64>,
    pub review: Review,
    pub memory: Memory,
    /// From the console, if there is one.
    pub calls: Option<Receiver<Call>>,
    pub operator: Operator,
    pub is_frozen: bool,
    pub interrupted: Arc<AtomicBool>,
}

/// From now on Ctrl-C and its likes only raise this flag.
pub fn watch_for_interrupts() -> io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    // `nohup` takes the terminal away, and a handler would undo its protection.
    let hang_up = (io::stdout().is_terminal() || io::stderr().is_terminal()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}

pub fn has_lasted(world: &World, duration_s: Option<f64>) -> bool {
    duration_s.is_some_and(|end_s| world.now_s() >= end_s - TICK_S / 2.0)
}

impl Exercise {
    /// Runs it to its end, and says what came of it.
    pub fn conduct(mut self, began: Instant) -> Result<(), Failure> {
        let ending = self.run();
        ending.and(self.finish(began)).and(self.memory.keep(&self.folder.summary.lessons))?;
        Ok(super::tell(&self.folder.summary, self.folder.path())?)
    }

    pub fn set_speed(&mut self, speed: f64) {
        (self.pace.speed, self.world.speed) = (speed, speed.min(FASTEST));
        self.pace.restart(self.world.now_s());
    }

    fn run(&mut self) -> Result<(), Failure> {
        let (progress, mut shown) = (self.progress_bar(), Instant::now());
        let mut ticks = 0_u64;
        self.publish()?;
        self.review.watch(&self.world, &self.stage.setting);
        self.set_speed(self.pace.speed);
        while !self.interrupted.load(Ordering::Relaxed)
            && !self.operator.has_stopped
            && !has_lasted(&self.world, self.duration_s)
        {
            let stopwatch = Stopwatch::start();
            for _ in 0..CALLS_A_TURN {
                let Some(Ok(call)) = self.calls.as_ref().map(Receiver::try_recv) else { break };
                call(self);
            }
            self.c2sim.iter_mut().try_for_each(|c2sim| c2sim.receive(&mut self.world, &mut self.stage))?;
            let phase = match &mut self.live {
                Some(live) => {
                    let mut tape = Tape::new(&mut self.folder, self.world.exercise_time(&self.stage.setting));
                    let phase = live.exchange(&mut self.world, &mut self.stage, &mut tape);
                    tape.finish().and(phase)?
                }
                None if ticks.is_multiple_of(TICKS_PER_S) && self.world.is_over() => break,
                None => Phase::Running,
            };
            if phase == Phase::Terminated {
                break;
            }
            let frozen = phase == Phase::Frozen;
            let has_changed = std::mem::replace(&mut self.is_frozen, frozen) != frozen;
            if has_changed {
                self.world.record(None, if frozen { What::Frozen } else { What::Resumed });
                self.pace.restart(self.world.now_s());
            }
            // Other simulators expire our entities by the wall clock, however slowly ours runs.
            if has_changed || (self.live.is_some() && (frozen || self.pace.speed < 1.0) && self.pace.beats())
            {
                self.world.announce(frozen);
            }
            let wait = if frozen { Some(NAP) } else { self.pace.wait_for(self.world.now_s() + TICK_S) };
            if wait.is_none() {
                self.world.step(&self.stage.setting);
                ticks += 1;
                if ticks.is_multiple_of(TICKS_PER_S) {
                    self.review.watch(&self.world, &self.stage.setting);
                }
                if ticks.is_multiple_of(TICKS_BETWEEN_LOADS) {
                    self.stage.load_around(&self.world.places_on_the_move().collect::<Vec<_>>())?;
                }
            }
            self.publish()?;
            self.log(&progress)?;
            // Flat out, a look at the clock would cost as much as a tick.
            let may_look = wait.is_some() || ticks.is_multiple_of(TICKS_PER_S);
            if may_look && shown.elapsed() >= SHOW_INTERVAL {
                shown = Instant::now();
                progress.set_position(ticks / TICKS_PER_S);
                let links = self.live.iter().flat_map(|live| &live.links).map(|link| link.health());
                metrics::show_exercise(&self.world, self.pace.slipped_s, links);
                self.folder.flush().map_err(|error| unwritable(&self.folder, &error))?;
            }
            wait.map_or_else(|| stopwatch.count_tick(self.pace.speed), thread::sleep);
        }
        progress.finish_and_clear();
        Ok(())
    }

    /// It shows only on a terminal, and only once a run has taken half a second.
    fn progress_bar(&self) -> ProgressBar {
        let template = match self.duration_s {
            Some(_) => "{bar:30} {pos} of {len} s simulated  {wide_msg}",
            None => "{spinner} {pos} s simulated  {wide_msg}",
        };
        let bar = ProgressBar::with_draw_target(
            self.duration_s.map(|end_s| end_s as u64),
            ProgressDrawTarget::stderr_with_hz(5),
        );
        bar.with_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()),
        )
    }

    fn log(&mut self, progress: &ProgressBar) -> Result<(), Failure> {
        self.c2sim.iter_mut().try_for_each(|c2sim| c2sim.report(&self.world))?;
        for event in self.world.output.events.drain(..) {
            self.folder.log(&event).map_err(|error| unwritable(&self.folder, &error))?;
            match &event.what {
                What::Note(Note::TeamOperatorStarted { operator }) if progress.position() > 0 => {
                    progress
                        .set_message(format!("{}: {operator}", event.entity.as_deref().unwrap_or_default()));
                }
                What::Note(Note::OrderEnded { order, outcome, reason, .. }) if self.live.is_some() => {
                    progress.suspend(|| tracing::info!("{order}: {outcome} ({reason})"));
                }
                _ => {}
            }
            self.review.note(&event);
            if self.calls.is_some() {
                self.operator.tell(event);
            }
        }
        Ok(())
    }

    /// Records the world's traffic, and sends it on every link.
    fn publish(&mut self) -> Result<(), Failure> {
        metrics::count_published(&self.world.output.traffic);
        let is_captured = self.folder.capture.is_some() && !self.world.output.traffic.is_empty();
        if self.live.is_none() && !is_captured {
            self.world.output.traffic.clear();
            return Ok(());
        }
        let mut tape = Tape::new(&mut self.folder, self.world.exercise_time(&self.stage.setting));
        let traffic = &mut self.world.output.traffic;
        for traffic in traffic.iter().filter(|_| is_captured) {
            self.encoder.encode(traffic, tape.at, |datagram| tape.sent(datagram));
        }
        for link in self.live.iter_mut().flat_map(|live| &mut live.links) {
            link.publish(traffic, &mut tape);
        }
        traffic.clear();
        tape.finish()
    }

    /// However the run has ended, our entities leave the exercise and the folder is made whole.
    fn finish(&mut self, began: Instant) -> Result<(), Failure> {
        self.review.close(&self.world, &self.stage.setting);
        self.world.leave();
        let mut ending = self.publish().and(self.log(&ProgressBar::hidden()));
        let mut tape = Tape::new(&mut self.folder, self.world.exercise_time(&self.stage.setting));
        for link in self.live.iter_mut().flat_map(|live| &mut live.links) {
            ending = ending.and(link.close(&mut tape));
        }
        ending = ending.and(tape.finish());
        self.c2sim.take().into_iter().for_each(Connection::close);
        if self.pace.slipped_s > 0.0 {
            tracing::warn!("simulated time fell {:.1} s behind the wall clock in all", self.pace.slipped_s);
        }
        let review = self.review.html(&self.name, &self.folder.summary, &self.stage.setting);
        let reviewed = std::fs::write(self.folder.path().join(Folder::REVIEW), review);
        let finished = self.folder.finish(began.elapsed().as_secs_f64()).and(reviewed);
        ending.and(finished.map_err(|error| unwritable(&self.folder, &error)))
    }
}
