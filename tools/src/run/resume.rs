//! `sortie resume`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Arg;
use miette::miette;
use sortie_federate::record::Folder;
use sortie_federate::record::archive::Kind;

use super::Options;
use super::snapshot::{Charter, Snapshot};
use crate::failure::Failure;

/// Withdraws the options that the checkpoint has settled.
fn unless_settled(option: Arg) -> Arg {
    let is_settled = ["seed", "order", "own"].contains(&option.get_id().as_str());
    if is_settled { option.hide(true).conflicts_with("checkpoint") } else { option }
}

#[derive(clap::Args)]
#[command(mut_args(unless_settled))]
#[command(mut_arg("terrain", |it| it.help("Where the same terrain now is; repeats [default: where it was]")))]
#[command(mut_arg("duration", |it| it.help("From the start of the whole exercise [default: as before]")))]
pub struct Resume {
    /// The file, or the folder of the run that wrote it
    checkpoint: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Resume {
    pub fn run(self) -> Result<(), Failure> {
        let (began, Self { checkpoint, options }) = (Instant::now(), self);
        let part = options.part.chosen(&options.dis)?;
        let path = match part {
            _ if !checkpoint.is_dir() => checkpoint,
            Some(part) if part.within(&checkpoint).is_dir() => {
                part.within(&checkpoint).join(Folder::CHECKPOINT)
            }
            _ => checkpoint.join(Folder::CHECKPOINT),
        };
        let (mut snapshot, _) = Snapshot::read(&path, Kind::CHECKPOINT)?;
        let (before, dis) = (snapshot.charter, &options.dis);
        let own_part = before.share.map(|share| share.part);
        if let Some(part) = part.filter(|&part| Some(part) != own_part) {
            let whose = own_part.map_or("a whole exercise".into(), |part| format!("part {part}"));
            let help = "name the folder that holds all the parts, or go on alone with --part 1/1";
            return Err(Failure::BadInput(miette!(
                help = help,
                "{} is of {whose}, and not of part {part}",
                path.display()
            )));
        } else if dis.address(before.address, own_part.map_or(0, |part| part.index()))? != before.address {
            let help = "leave out --site and --application";
            return Err(Failure::BadInput(miette!(
                help = help,
                "its entities keep their address, {}",
                before.address
            )));
        }
        snapshot.charter = Charter {
            duration_s: options.duration.or(before.duration_s),
            exercise: dis.exercise.unwrap_or(before.exercise),
            version: dis.dis_version.unwrap_or(before.version),
            ..before
        };
        options.start_threads()?;
        options.memory.open()?;
        let stage = snapshot.stage(&options.terrain)?;
        let (name, now_s) = (snapshot.reading.scenario.name.escape_debug(), snapshot.now_s());
        tracing::info!("\"{name}\" goes on from {now_s} s");
        if snapshot.charter.duration_s.is_some_and(|end_s| end_s <= now_s) {
            tracing::warn!("its time is up already; give a longer --duration");
        }
        options.conduct(began, |line| options.launch(snapshot, stage, Path::new("runs/resumed"), line))
    }
}
