//! An experience file: JSON, with a record to a line. The trees are grown again from the records.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use serde::Deserialize;
use sortie_behaviors::reasoning::learning::{Attempt, Experience, Tally};
use sortie_ops_orders::{Mistake, Problem, Problems, Source};
use tempfile::NamedTempFile;

use crate::failure::Failure;

const FORMAT: u32 = 1;
const MOST_RECORDS: usize = 20_000;
const MOST_VALUES: usize = 1000;
const MOST_FEATURES: usize = 32;

type Record = (Attempt, Tally);

/// What every version has.
#[derive(Deserialize)]
struct Heading {
    format: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "format")]
    _format: u32,
    checksum: u32,
    experience: Vec<Record>,
}

fn lines(records: &[Record]) -> String {
    let lines: Vec<String> = records.iter().flat_map(serde_json::to_string).collect();
    lines.join(",\n")
}

fn is_within_limits(records: &[Record]) -> bool {
    let values = records.iter().flat_map(|(attempt, _)| &attempt.features);
    records.len() <= MOST_RECORDS
        && records.iter().all(|(attempt, _)| attempt.features.len() <= MOST_FEATURES)
        && values.collect::<BTreeSet<_>>().len() <= MOST_VALUES
}

fn refusal(path: &Path, cause: impl Display, cure: &str) -> Failure {
    Problems::from(Problem::new(None, Mistake::new(format!("{} {cause}", path.display()), cure))).into()
}

pub fn read(path: &Path) -> Result<Experience, Failure> {
    let text = &Source::open(path, None).map_err(Problems::from)?.text;
    let damaged = |cause: &dyn Display| {
        let cause = format!("is damaged, or is not an experience file: {cause}");
        refusal(path, cause, "it is untouched; restore it from a copy, or name a new file")
    };
    let Heading { format } = serde_json::from_str(text).map_err(|error| damaged(&error))?;
    if format > FORMAT {
        let cause = format!("has the newer format {format}, and this Sortie reads format {FORMAT}");
        return Err(refusal(path, cause, "it is untouched; use a newer Sortie, or name a new file"));
    }
    let contents: Contents = serde_json::from_str(text).map_err(|error| damaged(&error))?;
    let (records, lines) = (&contents.experience, lines(&contents.experience));
    if format < FORMAT || contents.checksum != crc32fast::hash(lines.as_bytes()) {
        return Err(damaged(&"it does not match its checksum"));
    }
    if !is_within_limits(records) || !records.iter().all(|(_, tally)| tally.is_possible()) {
        return Err(damaged(&"it holds records that no run could have left"));
    }
    Ok(records.iter().cloned().collect())
}

pub fn read_if_there(path: &Path) -> Result<Experience, Failure> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Experience::default()),
        Ok(found) if !found.is_file() => Err(refusal(path, "is not a file", "name a file")),
        _ => read(path),
    }
}

/// The file behind any link, its folder, and a draft in that folder to take the file's place.
fn draft(path: &Path) -> io::Result<(PathBuf, File, NamedTempFile)> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let permissions = fs::metadata(&path).map_or(fs::Permissions::from_mode(0o666), |it| it.permissions());
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().unwrap_or(&path);
    let (handle, draft) =
        (File::open(folder)?, tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?);
    Ok((path, handle, draft))
}

pub fn check_writable(path: &Path) -> Result<(), Failure> {
    let cure = "name a file that can be written, in a folder that exists";
    draft(path).map(drop).map_err(|error| refusal(path, format!("cannot be written: {error}"), cure))
}

/// Adds to the file as it is now, so runs that share it lose none of each other's lessons.
pub fn add(path: &Path, lessons: &Experience) -> Result<(), Failure> {
    let failure = |error: io::Error| Failure::other(format!("cannot write {}: {error}", path.display()));
    let (target, folder, mut draft) = draft(path).map_err(failure)?;
    flock(&folder, FlockOperation::LockExclusive).map_err(|error| failure(error.into()))?;
    let whole: Experience = read_if_there(path)?.records().chain(lessons.records()).collect();
    let records: Vec<Record> = whole.records().collect();
    if !is_within_limits(&records) {
        let cause =
            format!("it would hold over {MOST_RECORDS} records or {MOST_VALUES} values, so it is untouched");
        return Err(failure(io::Error::other(cause)));
    }
    let lines = lines(&records);
    let checksum = crc32fast::hash(lines.as_bytes());
    let text = format!("{{\"format\": {FORMAT}, \"checksum\": {checksum}, \"experience\": [\n{lines}\n]}}\n");
    draft.write_all(text.as_bytes()).and_then(|()| draft.as_file().sync_all()).map_err(failure)?;
    draft.persist(target).map_err(|error| failure(error.error))?;
    folder.sync_all().map_err(failure)
}
