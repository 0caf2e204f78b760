//! The inputs of a live run: how it stood at first, and then all that reached its world, tick by tick.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sortie_terrain::Bounds;

use super::archive::{Kind, Writer};
use crate::traffic::{EntityUpdate, Traffic};
use crate::world::Input;

/// Names the terrain under a world, wherever its files are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tiles {
    /// Of the ground that is loaded.
    pub hash: u64,
    pub loaded: Vec<Bounds>,
    /// Loaded or not.
    pub count: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Entry<I = Input> {
    /// What follows came after this many ticks.
    Tick(u64),
    Input(I),
    /// The commonest input, as the recorder writes it.
    Update(#[serde(with = "super::packed")] EntityUpdate),
    /// More were loaded.
    Tiles(Tiles),
    /// The checksum of the events so far, by which a replay knows that it is exact.
    Events(u32),
}

/// A failure is kept for the next flush, so that it cuts no input short.
pub struct Recorder {
    /// None once it has stopped.
    writer: Option<Writer>,
    tick: Option<u64>,
    most_bytes: u64,
    written: io::Result<()>,
}

impl Recorder {
    /// Never replaces a file. It stops, and says so, once the file has `most_bytes`.
    pub fn create(path: &Path, opening: &impl Serialize, most_bytes: u64) -> io::Result<Self> {
        let mut writer = Writer::new(File::create_new(path)?, Kind::INPUTS)?;
        writer.put(opening).and_then(|()| writer.flush())?;
        Ok(Self { writer: Some(writer), tick: None, most_bytes, written: Ok(()) })
    }

    pub fn record(&mut self, tick: u64, entry: &Entry<&Input>) {
        if self.tick.replace(tick) != Some(tick) {
            self.record(tick, &Entry::Tick(tick));
        }
        let written = match (&mut self.writer, entry) {
            (None, _) => return,
            (Some(writer), Entry::Input(Input::Traffic(Traffic::Entity(update)))) => {
                writer.put_tersely(&Entry::<&Input>::Update(update.clone()))
            }
            (Some(writer), Entry::Input(Input::Traffic(_))) => writer.put_tersely(entry),
            (Some(writer), _) => writer.put(entry),
        };
        if written.is_err() {
            (self.writer, self.written) = (None, written);
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        writer.flush()?;
        if writer.file_bytes() < self.most_bytes {
            self.writer = Some(writer);
        } else {
            tracing::warn!(
                "the recorded inputs have reached their limit of {} MB; the run goes on, but a replay will end here",
                self.most_bytes as f64 / 1e6
            );
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.written.and(self.writer.map(Writer::finish).transpose().map(drop))
    }
}
