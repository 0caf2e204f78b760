//! When a checkpoint is due, and its writing, for which the loop does not wait.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use jiff::Timestamp;
use signal_hook::consts::{SIGTERM, SIGUSR1};
use sortie_federate::record::Folder;
use sortie_federate::record::archive::{Kind, Writer};
use sortie_federate::world::TICK_S;
use sortie_ops_orders::Moment;

use super::snapshot::Snapshot;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Checkpoints (SIGUSR1 writes one too, and SIGTERM writes one and ends the run)"
)]
pub struct CheckpointOptions {
    /// Write `checkpoint` in the run's folder at this time, and run on; repeats
    #[arg(long, value_name = "TIME")]
    checkpoint_at: Vec<Moment>,
    /// Write it again after each such length of simulated time
    #[arg(long, value_name = "TIME", value_parser = super::interval)]
    checkpoint_every: Option<f64>,
}

/// From now on, the signals that Slurm sends before it ends a job raise this flag.
pub fn watch_for_warnings() -> io::Result<Arc<AtomicBool>> {
    let warned = Arc::new(AtomicBool::new(false));
    for signal in [SIGUSR1, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&warned))?;
    }
    Ok(warned)
}

#[derive(Default)]
pub struct Checkpoints {
    /// The next last.
    times_s: Vec<f64>,
    every_s: Option<f64>,
    last_s: f64,
    warned: Arc<AtomicBool>,
    writing: Option<JoinHandle<Shelf>>,
}

/// What one writer tells the next.
#[derive(Default)]
struct Shelf {
    /// The time of the checkpoint in the folder, if it was asked for by its time. Such a one is never replaced.
    named_s: Option<f64>,
    /// Of the latest.
    failure: Option<String>,
}

impl Checkpoints {
    pub fn new(options: &CheckpointOptions, start: Timestamp, now_s: f64, warned: Arc<AtomicBool>) -> Self {
        let mut times_s = Vec::from_iter(options.checkpoint_at.iter().map(|at| at.seconds_after(start)));
        for past_s in times_s.extract_if(.., |at_s| *at_s < now_s - TICK_S / 2.0) {
            tracing::warn!("--checkpoint-at {past_s} s has passed, since the run goes on from {now_s} s");
        }
        times_s.sort_by(|a, b| b.total_cmp(a));
        Self { times_s, every_s: options.checkpoint_every, last_s: now_s, warned, writing: None }
    }

    /// One that has no time of its own is put off while another is written, unless the run is ending.
    pub fn is_due(&self, now_s: f64, is_ending: bool) -> bool {
        let is_wanted = self.warned.load(Ordering::Relaxed)
            || self.every_s.is_some_and(|every_s| has_come(self.last_s + every_s, now_s));
        self.times_s.last().is_some_and(|&at_s| has_come(at_s, now_s))
            || (is_wanted && (is_ending || self.writing.as_ref().is_none_or(JoinHandle::is_finished)))
    }

    pub fn write(&mut self, snapshot: Snapshot, folder: PathBuf) {
        let (now_s, earlier) = (snapshot.now_s(), self.writing.take());
        let is_named = self.times_s.extract_if(.., |at_s| has_come(*at_s, now_s)).count() > 0;
        self.warned.store(false, Ordering::Relaxed);
        self.last_s = now_s;
        self.writing = Some(thread::spawn(move || {
            let (mut shelf, path) = (wait_for(earlier), folder.join(Folder::CHECKPOINT));
            match replace(&path, &snapshot, &mut shelf.named_s) {
                Ok(bytes) => {
                    tracing::info!(
                        "the checkpoint of {now_s} s is in {} ({} kB)",
                        path.display(),
                        bytes / 1000
                    );
                    Shelf { named_s: is_named.then_some(now_s), failure: None }
                }
                Err(error) => {
                    let failure =
                        format!("cannot write the checkpoint of {now_s} s to {}: {error}", path.display());
                    tracing::warn!("{failure}; any earlier one is kept");
                    Shelf { failure: Some(failure), ..shelf }
                }
            }
        }));
    }

    /// Waits for the last one, and fails if that was not written.
    pub fn finish(&mut self, now_s: f64) -> Result<(), Failure> {
        if let Some(at_s) = self.times_s.last() {
            tracing::warn!("there is no checkpoint of {at_s} s, since the run ended at {now_s} s");
        }
        wait_for(self.writing.take()).failure.map_or(Ok(()), |failure| Err(Failure::other(failure)))
    }
}

fn has_come(time_s: f64, now_s: f64) -> bool {
    now_s >= time_s - TICK_S / 2.0
}

fn wait_for(writer: Option<JoinHandle<Shelf>>) -> Shelf {
    let joined = writer.map_or_else(|| Ok(Shelf::default()), JoinHandle::join);
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The earlier file stays until the new one is whole on the disk. Gives the new one's size.
fn replace(path: &Path, snapshot: &Snapshot, named_s: &mut Option<f64>) -> io::Result<u64> {
    let draft = path.with_extension("draft");
    let bytes = store(&draft, snapshot).inspect_err(|_| _ = fs::remove_file(&draft))?;
    if let Some(time_s) = named_s.take() {
        // The user may have moved it already.
        _ = fs::rename(path, path.with_file_name(format!("{}-{time_s}s", Folder::CHECKPOINT)));
    }
    fs::rename(draft, path)?;
    File::open(path.with_file_name("."))?.sync_all()?;
    Ok(bytes)
}

fn store(path: &Path, snapshot: &Snapshot) -> io::Result<u64> {
    let mut writer = Writer::new(File::create(path)?, Kind::CHECKPOINT)?;
    writer.put(snapshot)?;
    let file = writer.finish()?;
    file.sync_all()?;
    Ok(file.metadata()?.len())
}
