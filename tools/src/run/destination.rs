//! Where a run's folder is made.

use std::io;
use std::path::{Path, PathBuf};

use miette::miette;
use sortie_federate::dis::Meeting;
use sortie_federate::record::Folder;

use super::part::Part;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Destination {
    /// The run's folder, which must not hold an earlier run [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no traffic.pcap
    #[arg(long)]
    no_capture: bool,
}

impl Destination {
    /// Without `--out`, it is `usual` with a number after it.
    pub fn folder(&self, usual: &Path, seed: u64) -> Result<Folder, Failure> {
        if let Some(path) = &self.out {
            return self.create(path, seed);
        }
        let runs = usual.parent().unwrap_or(usual);
        std::fs::create_dir_all(runs).map_err(|error| refusal(runs, &error))?;
        for number in 1_u64.. {
            let path = suffixed(usual, number);
            match std::fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(refusal(&path, &error)),
                Ok(()) => return self.create(&path, seed),
            }
        }
        Err(Failure::other("there is no unused name under runs/"))
    }

    /// Before the other parts come to rely on this one.
    pub fn check_unused(&self, part: Part) -> Result<(), Failure> {
        let used = self.out.as_ref().map(|out| part.within(out)).filter(|path| Folder::is_used(path));
        used.map_or(Ok(()), |path| Err(refusal(&path, &io::ErrorKind::AlreadyExists.into())))
    }

    /// Without `--out`, the time of their meeting gives the parts one name.
    pub fn folder_of(&self, part: Part, met: &Meeting, usual: &Path, seed: u64) -> Result<Folder, Failure> {
        let out = self.out.clone().unwrap_or_else(|| suffixed(usual, met.time.strftime("%Y%m%d-%H%M%S")));
        self.create(&part.within(&out), seed)
    }

    fn create(&self, path: &Path, seed: u64) -> Result<Folder, Failure> {
        Folder::create(path, seed, !self.no_capture).map_err(|error| refusal(path, &error))
    }
}

fn suffixed(path: &Path, suffix: impl std::fmt::Display) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(format!("-{suffix}"));
    path.into()
}

fn refusal(path: &Path, error: &io::Error) -> Failure {
    let is_used = error.kind() == io::ErrorKind::AlreadyExists && path.is_dir();
    let cause = if is_used { "it holds an earlier run".into() } else { error.to_string() };
    let help = "name a new folder with --out";
    Failure::BadInput(miette!(help = help, "cannot write the run into {}: {cause}", path.display()))
}
