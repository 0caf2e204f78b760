//! A run's folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Event, Summary};
use crate::dis::{Capture, Rotation};

const FILES: [&str; 4] = ["events.jsonl", "summary.json", "traffic.pcap", Folder::REVIEW];

pub struct Folder {
    path: PathBuf,
    events: BufWriter<File>,
    pub capture: Option<Capture>,
    pub summary: Summary,
}

impl Folder {
    /// The after-action review, which whoever runs the world writes.
    pub const REVIEW: &str = "report.html";

    /// Fails with `AlreadyExists` where there is an earlier run, or any part of one.
    pub fn create(path: &Path, seed: u64, with_capture: bool) -> io::Result<Self> {
        if FILES.iter().any(|name| path.join(name).symlink_metadata().is_ok()) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::create_dir_all(path)?;
        // Of two runs that race for a folder, only one can make this.
        let events = BufWriter::new(File::create_new(path.join(FILES[0]))?);
        let capture =
            with_capture.then(|| Capture::create(&path.join(FILES[2]), Rotation::default())).transpose()?;
        Ok(Self { path: path.into(), events, capture, summary: Summary::new(seed) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn log(&mut self, event: &Event) -> io::Result<()> {
        self.summary.count(event);
        serde_json::to_writer(&mut self.events, event)?;
        self.events.write_all(b"\n")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.events.flush()?;
        self.capture.as_mut().map_or(Ok(()), Capture::flush)
    }

    pub fn finish(&mut self, wall_seconds: f64) -> io::Result<()> {
        self.summary.wall_seconds = (wall_seconds * 1000.0).round() / 1000.0;
        self.flush()?;
        fs::write(self.path.join(FILES[1]), serde_json::to_string_pretty(&self.summary)? + "\n")
    }
}
