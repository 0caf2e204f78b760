//! A batch's folder: what it is a batch of, who may write in it, and files that are whole or not there.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use miette::miette;
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::study::{Fingerprint, Recipe, Study};
use crate::failure::Failure;

/// Of every file in the folder.
pub const FORMAT: u32 = 1;

const CHARTER: &str = "batch.json";
pub const ROWS: &str = "rows";
pub const SLURM: &str = "slurm";
pub const RESULTS: &str = "results.csv";
pub const ESTIMATES: &str = "summary.csv";
pub const PAGE: &str = "report.html";
pub const SUMMARY: &str = "summary.json";

/// `batch.json`.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Charter {
    format: u32,
    pub name: String,
    pub recipe: Recipe,
    fingerprint: Fingerprint,
}

impl Charter {
    /// What differs between its batch and this one.
    pub fn differences(&self, study: &Study) -> Vec<&str> {
        if self.recipe.vary != study.recipe.vary {
            return vec!["--vary"];
        }
        let differs = |(part, checksum): &(&String, &u32)| study.fingerprint.get(*part) != Some(checksum);
        self.fingerprint.iter().filter(differs).map(|(part, _)| part.as_str()).collect()
    }
}

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// Makes it this study's, unless it is another's. It is ours alone while the lock is kept.
    pub fn take(&self, study: &Study) -> Result<File, Failure> {
        let has = |name: &str| self.join(name).symlink_metadata().is_ok();
        let found = [ROWS, SLURM, RESULTS, ESTIMATES, PAGE, SUMMARY].into_iter().find(|name| has(name));
        if let Some(name) = found.filter(|_| !has(CHARTER)) {
            return Err(self.refusal(format!("it holds a {name} that is not a batch's")));
        }
        fs::create_dir_all(&self.0).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => self.unwritable(&error),
            _ => self.refusal(error),
        })?;
        let earlier =
            || has(CHARTER).then(|| self.charter().and_then(|it| self.admit(it, study))).transpose();
        // Another study is refused at once, however long the lock would take.
        earlier()?;
        let lock = self.lock("flying")?;
        let (name, recipe, fingerprint) =
            (study.name.clone(), study.recipe.clone(), study.fingerprint.clone());
        let charter = Charter { format: FORMAT, name, recipe, fingerprint };
        if earlier()?.as_ref() != Some(&charter) {
            self.replace_json(CHARTER, &charter)?;
        }
        Ok(lock)
    }

    pub fn charter(&self) -> Result<Charter, Failure> {
        let charter: Charter = self.read_json(CHARTER)?;
        if !(1..=super::design::MOST_CASES).contains(&charter.recipe.vary.cases()) {
            return Err(self.refusal(format!("its {CHARTER} is damaged")));
        }
        Ok(charter)
    }

    pub fn admit(&self, charter: Charter, study: &Study) -> Result<Charter, Failure> {
        match charter.differences(study).join(", and in ") {
            parts if parts.is_empty() => Ok(charter),
            parts => Err(self.refusal(format!("it holds another batch, which differs in {parts}"))),
        }
    }

    /// Waits for whoever is doing the same work. A process that dies lets go of it.
    pub fn lock(&self, work: &str) -> Result<File, Failure> {
        let file = File::options().create(true).append(true).open(self.join(format!(".{work}")));
        let file = file.map_err(|error| self.unwritable(&error))?;
        let locked = match flock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::WOULDBLOCK) => {
                tracing::info!(
                    "waiting for another process that is {work} the batch in {}",
                    self.0.display()
                );
                flock(&file, FlockOperation::LockExclusive)
            }
            locked => locked,
        };
        // The rows are safe without it, since no two processes write one journal.
        if let Err(error) = locked {
            tracing::warn!(
                "cannot lock {} ({error}), so start only one batch there at a time",
                self.0.display()
            );
        }
        Ok(file)
    }

    /// A file that has a `format`.
    pub fn read_json<T: DeserializeOwned>(&self, name: impl AsRef<Path>) -> Result<T, Failure> {
        #[derive(Deserialize)]
        struct Heading {
            format: u32,
        }
        let unreadable = |error: &dyn Display| self.refusal(format!("{}: {error}", name.as_ref().display()));
        let bytes = fs::read(self.join(&name)).map_err(|error| unreadable(&error))?;
        match serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))? {
            Heading { format: FORMAT } => serde_json::from_slice(&bytes).map_err(|error| unreadable(&error)),
            Heading { format } => Err(unreadable(&format!(
                "its format is {format}, and this Sortie reads only format {FORMAT}"
            ))),
        }
    }

    pub fn replace_json(&self, name: impl AsRef<Path>, value: &impl Serialize) -> Result<(), Failure> {
        self.replace(name, |out| serde_json::to_writer_pretty(&mut *out, value).map(|()| writeln!(out))?)
    }

    /// The old file stays until the new one is whole. Only the holder of a lock may do this.
    pub fn replace(
        &self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let path = self.join(name);
        let draft = path.with_file_name(format!(".{}.part", path.file_name().unwrap_or_default().display()));
        let written = File::create(&draft).map(BufWriter::new).and_then(|mut out| {
            write(&mut out)?;
            out.into_inner()?.sync_data()?;
            fs::rename(&draft, &path)
        });
        written.inspect_err(|_| _ = fs::remove_file(&draft)).map_err(|error| self.unwritable(&error))
    }

    fn refusal(&self, cause: impl Display) -> Failure {
        Failure::BadInput(miette!(
            help = "name another folder with --out",
            "cannot use {}: {cause}",
            self.0.display()
        ))
    }

    pub fn unwritable(&self, error: &io::Error) -> Failure {
        let help = "the rows so far are kept: mend this, and run the same command again";
        Failure::Other(miette!(help = help, "cannot write the batch into {}: {error}", self.0.display()))
    }
}
