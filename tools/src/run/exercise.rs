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
use sortie_federate::dis::{Encoder, Meeting, Phase};
use sortie_federate::record::{Folder, Recorder, What};
use sortie_federate::world::{Input, TICK_S, TICKS_PER_S, World};
use sortie_ops_orders::Reading;

use super::Core;
use super::checkpoints::Checkpoints;
use super::console::{Call, Operator};
use super::live::Live;
use super::pace::{NAP, Pace};
use super::snapshot::{Charter, Progress, Snapshot};
use super::tape::{Tape, unwritable};
use crate::c2sim::Connection;
use crate::experience::Memory;
use crate::failure::Failure;
use crate::load::Stage;
use crate::metrics::{self, Stopwatch};
use crate::review::Review;

/// The progress bar and the folder's files are at most this far behind.
const SHOW_INTERVAL: Duration = Duration::from_millis(500);
/// Flat out, other simulators' clocks are taken to be this much slower.
const FASTEST: f64 = 1000.0;
/// However many wait, so that the console cannot starve the tick.
const CALLS_A_TURN: usize = 4;

pub struct Exercise {
    pub charter: Charter,
    /// Orders that arrive are read against this.
    pub reading: Reading,
    pub world: Core,
    pub stage: Stage,
    pub folder: Folder,
    pub encoder: Encoder,
    pub live: Option<Live>,
    pub c2sim: Option<Connection>,
    pub pace: Pace,
    /// With the other parts, if there are any.
    pub met: Option<Meeting>,
    pub checkpoints: Checkpoints,
    pub review: Review,
    pub memory: Option<Memory>,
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

pub fn is_whole_second(world: &World) -> bool {
    world.ticks_done().is_multiple_of(TICKS_PER_S)
}

impl Exercise {
    /// It is joined to nothing, and runs flat out.
    pub fn new(
        snapshot: Snapshot,
        stage: Stage,
        mut folder: Folder,
        recorder: Option<Recorder>,
        interrupted: Arc<AtomicBool>,
    ) -> Self {
        let Snapshot { charter, reading, progress, .. } = snapshot;
        let (scenario, setting) = (&reading.scenario, &stage.setting);
        let Progress { world, summary, review, operator, is_frozen, .. } = progress.unwrap_or_else(|| {
            let world = World::new(scenario, setting, charter.seed, charter.address);
            let (mut review, summary) =
                (Review::new(scenario.hostility.clone()), folder.summary.clone().into());
            review.watch(&world, setting);
            Progress {
                world,
                summary,
                review,
                operator: Operator::default(),
                reporter: None,
                is_frozen: false,
            }
        });
        folder.summary = summary.into();
        Self {
            charter,
            world: Core::new(world, &stage, recorder),
            encoder: Encoder::new(charter.exercise, charter.version),
            live: None,
            c2sim: None,
            pace: Pace::new(f64::INFINITY, scenario.agreement.heartbeat_s),
            met: None,
            checkpoints: Checkpoints::default(),
            memory: None,
            calls: None,
            reading,
            stage,
            folder,
            review,
            operator,
            is_frozen,
            interrupted,
        }
    }

    /// Runs it to its end, and says what came of it.
    pub fn conduct(mut self, began: Instant) -> Result<(), Failure> {
        let ending = self.run(began);
        self.conclude(ending, began)
    }

    pub(super) fn conclude(&mut self, ending: Result<(), Failure>, began: Instant) -> Result<(), Failure> {
        let ending = ending.and(self.finish(began)).and(self.checkpoints.finish(self.world.now_s()));
        ending.and(self.memory.iter().try_for_each(|memory| memory.keep(&self.folder.summary.lessons)))?;
        Ok(super::tell(&self.folder.summary, self.folder.path())?)
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.world.take(&Input::Speed(speed.min(FASTEST)), &self.stage);
        self.pace.speed = speed;
        self.pace.restart(self.world.now_s());
    }

    fn run(&mut self, began: Instant) -> Result<(), Failure> {
        let (progress, mut shown) = (self.progress_bar(), Instant::now());
        self.publish()?;
        self.log(&progress)?;
        self.set_speed(self.pace.speed);
        self.met.inspect(|met| self.pace.anchor(met.at, met.from_s));
        while !self.interrupted.load(Ordering::Relaxed)
            && !self.operator.has_stopped
            && !has_lasted(&self.world, self.charter.duration_s)
        {
            let stopwatch = Stopwatch::start();
            self.keep_checkpoint(began, false);
            for _ in 0..CALLS_A_TURN {
                let Some(Ok(call)) = self.calls.as_ref().map(Receiver::try_recv) else { break };
                call(self);
            }
            self.c2sim
                .iter_mut()
                .try_for_each(|c2sim| c2sim.receive(&mut self.world, &mut self.stage, &mut self.reading))?;
            let phase = match &mut self.live {
                Some(live) => {
                    let mut tape = Tape::new(&mut self.folder, self.world.exercise_time(&self.stage.setting));
                    let phase = live.exchange(&mut self.world, &mut self.stage, &mut self.reading, &mut tape);
                    tape.finish().and(phase)?
                }
                None if is_whole_second(&self.world) && self.world.is_over() => break,
                None => Phase::Running,
            };
            if phase == Phase::Terminated {
                break;
            }
            let frozen = phase == Phase::Frozen;
            let has_changed = std::mem::replace(&mut self.is_frozen, frozen) != frozen;
            if has_changed {
                self.world.take(&Input::Pause { frozen }, &self.stage);
                self.pace.restart(self.world.now_s());
            }
            // Other simulators expire our entities by the wall clock, however slowly ours runs.
            if has_changed || (self.live.is_some() && (frozen || self.pace.speed < 1.0) && self.pace.beats())
            {
                self.world.take(&Input::Announce { frozen }, &self.stage);
            }
            let wait = if frozen { Some(NAP) } else { self.pace.wait_for(self.world.now_s() + TICK_S) };
            if wait.is_none() {
                self.advance()?;
            }
            self.publish()?;
            self.log(&progress)?;
            // Flat out, a look at the clock would cost as much as a tick.
            let may_look = wait.is_some() || is_whole_second(&self.world);
            if may_look && shown.elapsed() >= SHOW_INTERVAL {
                shown = Instant::now();
                progress.set_position(self.world.now_s() as u64);
                let links = self.live.iter().flat_map(|live| &live.links).map(|link| link.health());
                metrics::show_exercise(&self.world, self.pace.slipped_s, links);
                let flushed = self.world.flush(self.folder.checksum()).and_then(|()| self.folder.flush());
                flushed.map_err(|error| unwritable(&self.folder, &error))?;
            }
            wait.map_or_else(|| stopwatch.count_tick(self.pace.speed), thread::sleep);
        }
        progress.finish_and_clear();
        self.publish()?;
        self.log(&progress)?;
        self.keep_checkpoint(began, true);
        Ok(())
    }

    /// One tick.
    pub(super) fn advance(&mut self) -> Result<(), Failure> {
        self.world.step(&self.stage);
        if is_whole_second(&self.world) {
            self.review.watch(&self.world, &self.stage.setting);
        }
        self.stage.keep_up_with(&self.world)
    }

    /// The world must have nothing left to say. The loop waits only while the exercise is copied.
    fn keep_checkpoint(&mut self, began: Instant, is_ending: bool) {
        if !self.checkpoints.is_due(self.world.now_s(), is_ending) {
            return;
        }
        let (copying, mut summary) = (Instant::now(), self.folder.summary.clone());
        summary.wall_seconds += began.elapsed().as_secs_f64();
        let progress = Progress {
            world: World::clone(&self.world),
            summary: summary.into(),
            review: self.review.clone(),
            operator: self.operator.clone(),
            reporter: self.c2sim.as_ref().map(|c2sim| c2sim.reporter.clone()),
            is_frozen: self.is_frozen,
        };
        let snapshot = Snapshot::new(self.charter, self.reading.clone(), &self.stage, Some(progress));
        tracing::debug!("the exercise was copied in {:.1?}", copying.elapsed());
        self.checkpoints.write(snapshot, self.folder.path().into());
    }

    /// It shows only on a terminal, and only once a run has taken half a second.
    pub(super) fn progress_bar(&self) -> ProgressBar {
        let template = match self.charter.duration_s {
            Some(_) => "{bar:30} {pos} of {len} s simulated  {wide_msg}",
            None => "{spinner} {pos} s simulated  {wide_msg}",
        };
        let bar = ProgressBar::with_draw_target(
            self.charter.duration_s.map(|end_s| end_s as u64),
            ProgressDrawTarget::stderr_with_hz(5),
        );
        bar.with_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()),
        )
    }

    pub(super) fn log(&mut self, progress: &ProgressBar) -> Result<(), Failure> {
        self.c2sim.iter_mut().try_for_each(|c2sim| c2sim.report(&self.world, &self.reading))?;
        for event in self.world.output().events.drain(..) {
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
    pub(super) fn publish(&mut self) -> Result<(), Failure> {
        metrics::count_published(&self.world.output.traffic);
        let is_captured = self.folder.capture.is_some() && !self.world.output.traffic.is_empty();
        if self.live.is_none() && !is_captured {
            self.world.output().traffic.clear();
            return Ok(());
        }
        let mut tape = Tape::new(&mut self.folder, self.world.exercise_time(&self.stage.setting));
        let traffic = &mut self.world.output().traffic;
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
        self.world.take(&Input::Stop, &self.stage);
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
        let review = self.review.html(&self.reading.scenario.name, &self.folder.summary, &self.stage.setting);
        let reviewed = std::fs::write(self.folder.path().join(Folder::REVIEW), review);
        let recorded = self.world.finish(self.folder.checksum());
        let finished = self.folder.finish(began.elapsed().as_secs_f64()).and(reviewed).and(recorded);
        ending.and(finished.map_err(|error| unwritable(&self.folder, &error)))
    }
}
