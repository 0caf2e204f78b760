//! Where rows are kept as they come: a JSON line each, in a file that only one process ever writes.
//!
//! So no append has to be atomic, as on NFS none is, and nothing is ever written after a torn line.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::design::Run;
use super::folder::{Folder, ROWS};
use super::row::Row;
use crate::failure::Failure;

const SUFFIX: &str = ".jsonl";
/// A power cut costs the rows of about this long.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);
/// A line starts with its checksum: `["0123abcd",{…}]`.
const ROW_FROM: usize = 12;

fn line_of(row: &[u8]) -> Vec<u8> {
    [format!("[\"{:08x}\",", crc32fast::hash(row)).as_bytes(), row, b"]\n"].concat()
}

/// `None` if it is torn or damaged.
fn row_in(line: &[u8]) -> Option<&[u8]> {
    line.get(ROW_FROM..line.len().checked_sub(2)?).filter(|row| line_of(row) == line)
}

pub struct Journal<'a> {
    folder: &'a Folder,
    /// Its name starts with this.
    writer: &'a str,
    file: Option<File>,
    synced: Instant,
}

impl<'a> Journal<'a> {
    pub fn new(folder: &'a Folder, writer: &'a str) -> Self {
        Self { folder, writer, file: None, synced: Instant::now() }
    }

    pub fn add(&mut self, row: &Row) -> Result<(), Failure> {
        self.append(row).map_err(|error| self.folder.unwritable(&error))?;
        if self.synced.elapsed() >= SYNC_INTERVAL { self.sync() } else { Ok(()) }
    }

    fn append(&mut self, row: &Row) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let (rows, unique) =
                    (self.folder.join(ROWS), getrandom::u64().map_err(|_| io::ErrorKind::Other)?);
                fs::create_dir_all(&rows)?;
                self.file
                    .insert(File::create_new(rows.join(format!("{}{unique:016x}{SUFFIX}", self.writer)))?)
            }
        };
        file.write_all(&line_of(&serde_json::to_vec(row)?))
    }

    /// A network's file system may tell of a full disk only now.
    pub fn sync(&mut self) -> Result<(), Failure> {
        self.synced = Instant::now();
        self.file.iter().try_for_each(File::sync_data).map_err(|error| self.folder.unwritable(&error))
    }
}

struct Entry {
    journal: u32,
    offset: u64,
    length: u32,
    has_failed: bool,
}

/// Where each run's row is. Of two for one run the first counts, unless it failed.
pub struct Index {
    rows: PathBuf,
    writer: String,
    journals: Vec<PathBuf>,
    /// Each journal's place in that list, and how much of it has been read.
    read: BTreeMap<PathBuf, (u32, u64)>,
    entries: BTreeMap<Run, Entry>,
}

impl Index {
    /// Of the journals whose names start with `writer`.
    pub fn of(folder: &Folder, writer: &str) -> Result<Self, Failure> {
        let (journals, read, entries) = Default::default();
        let mut index = Self { rows: folder.join(ROWS), writer: writer.into(), journals, read, entries };
        index.refresh().map(|()| index)
    }

    /// Takes in what has been written since.
    pub fn refresh(&mut self) -> Result<(), Failure> {
        let refreshed =
            self.list().and_then(|paths| paths.into_iter().try_for_each(|path| self.read_on(path)));
        refreshed.map_err(|error| Failure::other(format!("cannot read {}: {error}", self.rows.display())))
    }

    fn list(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for file in
            self.rows.try_exists()?.then(|| fs::read_dir(&self.rows)).transpose()?.into_iter().flatten()
        {
            let file = file?;
            if file
                .file_name()
                .to_str()
                .is_some_and(|it| it.starts_with(&self.writer) && it.ends_with(SUFFIX))
            {
                paths.push(file.path());
            }
        }
        paths.sort();
        Ok(paths)
    }

    fn read_on(&mut self, path: PathBuf) -> io::Result<()> {
        let (mut file, mut line) = (BufReader::with_capacity(1 << 16, File::open(&path)?), Vec::new());
        let (journal, offset) = self.read.entry(path.clone()).or_insert_with(|| {
            self.journals.push(path);
            (self.journals.len() as u32 - 1, 0)
        });
        file.seek(SeekFrom::Start(*offset))?;
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            if let Some((run, has_failed)) = row_in(&line).and_then(Row::heading)
                && self.entries.get(&run).is_none_or(|earlier| earlier.has_failed)
            {
                let entry =
                    Entry { journal: *journal, offset: *offset, length: line.len() as u32, has_failed };
                self.entries.insert(run, entry);
            }
            *offset += line.len() as u64;
            line.clear();
        }
        Ok(())
    }

    /// `None` if the run has no row.
    pub fn has_failed(&self, run: Run) -> Option<bool> {
        Some(self.entries.get(&run)?.has_failed)
    }

    /// How many rows there are, and how many of those failed.
    pub fn counts(&self) -> (usize, usize) {
        (self.entries.len(), self.entries.values().filter(|entry| entry.has_failed).count())
    }

    /// In order, and one at a time, since all of them might not fit in memory.
    pub fn rows(&self) -> impl Iterator<Item = io::Result<Row>> {
        let mut open: Option<(u32, File)> = None;
        self.entries.values().map(move |entry| {
            let (_, file) = match open.take().filter(|(journal, _)| *journal == entry.journal) {
                Some(same) => open.insert(same),
                None => open.insert((entry.journal, File::open(&self.journals[entry.journal as usize])?)),
            };
            let mut line = vec![0; entry.length as usize];
            file.read_exact_at(&mut line, entry.offset)?;
            Ok(serde_json::from_slice(row_in(&line).ok_or(io::ErrorKind::InvalidData)?)?)
        })
    }
}
