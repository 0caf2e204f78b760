//! `sortie replay`: a live run again, from its recorded inputs alone.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Instant;

use indicatif::ProgressBar;
use sortie_federate::record::archive::{Kind, Reader};
use sortie_federate::record::{Entry, Folder};
use sortie_federate::traffic::Traffic;
use sortie_federate::world::{Input, TICKS_PER_S};

use super::destination::Destination;
use super::snapshot::{RELEASE, Snapshot, refusal};
use super::{Exercise, start_threads, watch_for_interrupts};
use crate::failure::Failure;
use crate::load::TerrainChoice;

#[derive(clap::Args)]
#[command(mut_arg("terrain", |it| it.help("Where the same terrain now is; repeats [default: where it was]")))]
pub struct Replay {
    /// The file `inputs`, or the folder of the live run that wrote it
    inputs: PathBuf,
    #[command(flatten)]
    terrain: TerrainChoice,
    /// [default: every core that the process was given]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    destination: Destination,
}

impl Replay {
    pub fn run(self) -> Result<(), Failure> {
        let began = Instant::now();
        let path = if self.inputs.is_dir() { self.inputs.join(Folder::INPUTS) } else { self.inputs };
        let (snapshot, reader) = Snapshot::read(&path, Kind::INPUTS)?;
        start_threads(self.threads)?;
        let (stage, release) = (snapshot.stage(&self.terrain)?, snapshot.release.escape_debug().to_string());
        let folder = self.destination.folder(Path::new("runs/replay"), snapshot.charter.seed)?;
        let mut exercise = Exercise::new(snapshot, stage, folder, None, watch_for_interrupts()?);
        let mut playing = Playing { path, reader, strayed_s: None };
        let played = playing.play(&mut exercise);
        let has_stopped = matches!(played, Ok(true));
        exercise.conclude(played.map(drop), began)?;
        if has_stopped && let Some(Entry::Events(checksum)) = playing.next()? {
            playing.compare(checksum, &exercise);
        }
        playing.strayed_s.map_or(Ok(()), |time_s| {
            Err(Failure::other(format!(
                "by {time_s} s the replay's events differ from the run's, \
                 which Sortie {release} recorded; this is Sortie {RELEASE}"
            )))
        })
    }
}

struct Playing {
    path: PathBuf,
    reader: Reader,
    /// When the events were first seen to differ from those recorded.
    strayed_s: Option<f64>,
}

impl Playing {
    fn next(&mut self) -> Result<Option<Entry>, Failure> {
        self.reader.next_value().map_err(|error| refusal(&self.path, &error))
    }

    fn compare(&mut self, checksum: u32, exercise: &Exercise) {
        if checksum != exercise.folder.checksum() {
            self.strayed_s.get_or_insert(exercise.world.now_s());
        }
    }

    /// True if it has come to the run's stop.
    fn play(&mut self, exercise: &mut Exercise) -> Result<bool, Failure> {
        let progress = exercise.progress_bar();
        exercise.publish()?;
        while let Some(entry) = self.next()? {
            match entry {
                Entry::Tick(tick) => {
                    while exercise.world.ticks_done() < tick {
                        if exercise.interrupted.load(Ordering::Relaxed) {
                            return Ok(false);
                        }
                        exercise.advance()?;
                        exercise.publish()?;
                        exercise.log(&progress)?;
                    }
                    progress.set_position(tick / TICKS_PER_S);
                }
                Entry::Input(Input::Stop) => return Ok(true),
                Entry::Input(input) => _ = exercise.world.take(&input, &exercise.stage),
                Entry::Update(update) => {
                    _ = exercise.world.take(&Input::Traffic(Traffic::Entity(update)), &exercise.stage)
                }
                Entry::Tiles(tiles) => exercise.stage.load_tiles(&tiles)?,
                Entry::Events(checksum) => {
                    exercise.log(&ProgressBar::hidden())?;
                    self.compare(checksum, exercise);
                }
            }
        }
        progress.finish_and_clear();
        tracing::warn!("the inputs end at {} s, before their run did", exercise.world.now_s());
        Ok(false)
    }
}
