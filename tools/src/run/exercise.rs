//! The loop: it hands the world its inputs between ticks, and sends and records what comes out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use sortie_behaviors::interface::Note;
use sortie_federate::dis::{Encoder, Phase};
use sortie_federate::record::{Folder, What};
use sortie_federate::world::{TICK_S, TICKS_PER_S, World};

use super::live::Live;
use super::pace::{NAP, Pace};
use crate::failure::Failure;
use crate::load::Stage;

/// Even a fighter stays on the loaded terrain for this long.
const TICKS_BETWEEN_LOADS: u64 = 20 * TICKS_PER_S;
/// An entity whose last word is lost lingers in other simulators, so that word is said this often.
const FAREWELLS: usize = 4;
/// Flat out, other simulators' clocks are taken to be this much slower.
const FASTEST: f64 = 1000.0;

pub struct Exercise {
    pub world: World,
    pub stage: Stage,
    pub folder: Folder,
    pub encoder: Encoder,
    pub live: Option<Live>,
    pub pace: Pace,
    pub duration_s: Option<f64>,
}

impl Exercise {
    pub fn run(&mut self) -> Result<(), Failure> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        let (progress, began) = (self.progress_bar(), Instant::now());
        let (mut ticks, mut frozen) = (0_u64, false);
        self.world.speed = self.pace.speed.min(FASTEST);
        self.pace.restart(0.0);
        while !interrupted.load(Ordering::Relaxed)
            && self.duration_s.is_none_or(|end_s| self.world.now_s() < end_s - TICK_S / 2.0)
        {
            let phase = match &mut self.live {
                Some(live) => live.exchange(&mut self.world, &mut self.stage, &mut self.folder)?,
                None if ticks.is_multiple_of(TICKS_PER_S) && self.world.is_over() => break,
                None => Phase::Running,
            };
            if phase == Phase::Terminated {
                break;
            }
            let has_changed = std::mem::replace(&mut frozen, phase == Phase::Frozen) != frozen;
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
                if ticks.is_multiple_of(TICKS_BETWEEN_LOADS) {
                    self.stage.load_around(&self.world.places_on_the_move().collect::<Vec<_>>())?;
                }
                if ticks.is_multiple_of(TICKS_PER_S) && began.elapsed().as_secs() >= 1 {
                    progress.set_position(ticks / TICKS_PER_S);
                    self.folder.flush()?;
                }
            }
            self.emit(&progress)?;
            wait.into_iter().for_each(thread::sleep);
        }
        progress.finish_and_clear();
        Ok(())
    }

    /// It shows only on a terminal, and only once a run has taken a second.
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

    fn emit(&mut self, progress: &ProgressBar) -> Result<(), Failure> {
        for event in self.world.output.events.drain(..) {
            self.folder.log(&event)?;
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
        }
        if self.world.output.traffic.is_empty() {
            return Ok(());
        }
        let (at, mut written) = (self.world.exercise_time(&self.stage.setting), Ok(()));
        for traffic in self
            .world
            .output
            .traffic
            .drain(..)
            .filter(|_| self.live.is_some() || self.folder.capture.is_some())
            .collect::<Vec<_>>()
        {
            self.encoder.encode(&traffic, at, |datagram| {
                self.live.iter_mut().for_each(|live| live.link.send(datagram));
                if let Some(capture) = self.folder.capture.as_mut().filter(|_| written.is_ok()) {
                    written = capture.write(at, datagram);
                }
            });
        }
        Ok(written?)
    }

    /// However the run has ended, our entities leave the exercise and the folder is made whole.
    pub fn finish(&mut self, began: Instant) -> Result<(), Failure> {
        self.world.leave();
        let farewell = self.world.output.traffic.clone();
        let mut emitted = Ok(());
        for repeat in 0..if self.live.is_some() { FAREWELLS } else { 1 } {
            if repeat > 0 {
                thread::sleep(NAP);
                let states = farewell
                    .iter()
                    .filter(|traffic| matches!(traffic, sortie_federate::traffic::Traffic::Entity(_)));
                self.world.output.traffic.extend(states.cloned());
            }
            emitted = emitted.and(self.emit(&ProgressBar::hidden()));
        }
        if let Some(live) = &self.live {
            tracing::info!("{}", live.link.counters());
        }
        if self.pace.slipped_s > 0.0 {
            tracing::warn!("simulated time fell {:.1} s behind the wall clock in all", self.pace.slipped_s);
        }
        self.folder.finish(began.elapsed().as_secs_f64())?;
        emitted
    }
}
