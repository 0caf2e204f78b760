//! A run's folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Event, Summary};
use crate::dis::{Capture, Rotation};

const FILES: [&str; 6] =
    ["events.jsonl", "summary.json", "traffic.pcap", Folder::REVIEW, Folder::CHECKPOINT, Folder::INPUTS];

pub struct Folder {
    path: PathBuf,
    events: BufWriter<File>,
    /// Kept between events only for its allocation.
    line: Vec<u8>,
    checksum: crc32fast::Hasher,
    pub capture: Option<Capture>,
    pub summary: Summary,
}

impl Folder {
    /// The after-action review, which whoever runs the world writes.
    pub const REVIEW: &str = "report.html";
    pub const CHECKPOINT: &str = "checkpoint";
    pub const INPUTS: &str = "inputs";

    /// Whether it holds an earlier run, or any part of one.
    pub fn is_used(path: &Path) -> bool {
        FILES.iter().any(|name| path.join(name).symlink_metadata().is_ok())
    }

    /// Fails with `AlreadyExists` where it [is used](Self::is_used).
    pub fn create(path: &Path, seed: u64, with_capture: bool) -> io::Result<Self> {
        if Self::is_used(path) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        fs::create_dir_all(path)?;
        // Of two runs that race for a folder, only one can make this.
        let events = BufWriter::new(File::create_new(path.join(FILES[0]))?);
        let capture =
            with_capture.then(|| Capture::create(&path.join(FILES[2]), Rotation::default())).transpose()?;
        let (line, checksum) = Default::default();
        Ok(Self { path: path.into(), events, line, checksum, capture, summary: Summary::new(seed) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn log(&mut self, event: &Event) -> io::Result<()> {
        self.summary.count(event);
        self.line.clear();
        serde_json::to_writer(&mut self.line, event)?;
        self.line.push(b'\n');
        self.checksum.update(&self.line);
        self.events.write_all(&self.line)
    }

    /// Of the events so far.
    pub fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.events.flush()?;
        self.capture.as_mut().map_or(Ok(()), Capture::flush)
    }

    /// The wall time is added to that of the runs that this one resumes.
    pub fn finish(&mut self, wall_seconds: f64) -> io::Result<()> {
        self.summary.wall_seconds = ((self.summary.wall_seconds + wall_seconds) * 1000.0).round() / 1000.0;
        self.flush()?;
        fs::write(self.path.join(FILES[1]), serde_json::to_string_pretty(&self.summary)? + "\n")
    }
}
