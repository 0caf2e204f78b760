//! From a snapshot, new or saved, to an exercise with its links open and its folder made.

use std::path::Path;

use jiff::Timestamp;
use sortie_federate::dis::Participant;
use sortie_federate::record::{Folder, Recorder};
use sortie_federate::world::Input;

use super::checkpoints::{Checkpoints, watch_for_warnings};
use super::inherited::Inherited;
use super::link::{Hla, Link};
use super::live::Live;
use super::pace::Pace;
use super::snapshot::{Charter, Snapshot};
use super::tape::unwritable;
use super::{Exercise, Line, Options, watch_for_interrupts};
use crate::failure::Failure;
use crate::load::Stage;

/// As for the capture.
const MOST_INPUT_BYTES: u64 = 10_000_000_000;

impl Options {
    /// Without `--out`, its folder is named after `usual`. A console reaches it by `line`.
    pub(super) fn launch(
        &self,
        mut snapshot: Snapshot,
        mut stage: Stage,
        usual: &Path,
        line: Option<&Line>,
    ) -> Result<Exercise, Failure> {
        let Charter { seed, exercise, address, version, share, .. } = snapshot.charter;
        let agreement = snapshot.reading.scenario.agreement;
        let us =
            Participant { exercise, address, version, ..self.dis.participant(usual, agreement, &self.hla) };
        // A part that is resumed without the others joins them as they are.
        let share = self.part.chosen(&self.dis)?.and(share);
        share.map(|share| self.destination.check_unused(share.part)).transpose()?;

        let (mut dis, hla) = (self.dis.open(us.clone())?, self.hla.join(&us)?);
        let is_linked = dis.is_some() || hla.is_some() || self.c2sim.has_broker();
        let is_live = is_linked || line.is_some();
        let speed = self.speed.unwrap_or(if is_live { 1.0 } else { f64::INFINITY });
        // In this order, so that a run that SIGTERM ends has been warned.
        let (warned, interrupted) = (watch_for_warnings()?, watch_for_interrupts()?);
        let meeting = share.zip(dis.as_mut());
        let met = meeting
            .map(|(share, link)| self.part.meet(link, (share, &snapshot), speed, &interrupted))
            .transpose()?;
        let is_resumed = snapshot.progress.is_some();
        if is_linked && !is_resumed && snapshot.reading.scenario.start.is_none() {
            snapshot.start = met.map_or_else(Timestamp::now, |met| met.time);
            stage.setting.start = snapshot.start;
        }

        let mut links = Vec::<Box<dyn Link>>::new();
        if let Some(mut link) = dis {
            link.watch_terrain(stage.extent());
            links.push(Box::new(link));
        }
        if let Some((mut link, _bridge)) = hla {
            link.watch_terrain(stage.extent());
            links.push(Box::new(Hla { link, _bridge }));
        }
        let (now_s, part) = (snapshot.now_s(), share.map(|share| share.part));
        let reporter = snapshot.progress.as_mut().and_then(|progress| progress.reporter.take());
        let within = |folder: &Path| part.map_or(folder.into(), |part| part.within(folder));
        let c2sim = self.c2sim.open(&mut snapshot.reading, (snapshot.start, now_s), reporter, within)?;
        let folder = match part.zip(met) {
            Some((part, met)) => self.destination.folder_of(part, &met, usual, seed)?,
            None => self.destination.folder(usual, seed)?,
        };
        let recorder = (is_live && !self.no_inputs).then(|| record(&snapshot, &folder)).transpose()?;

        let mut exercise = Exercise::new(snapshot, stage, folder, recorder, interrupted);
        let Exercise { world, stage, .. } = &mut exercise;
        let mut inherited = Inherited::new(world, stage, &agreement);
        inherited.expire(!links.is_empty()).for_each(|gone| _ = world.take(&Input::Traffic(gone), stage));
        if is_resumed && !links.is_empty() {
            world.take(&Input::Announce { frozen: false }, stage);
        }
        Ok(Exercise {
            checkpoints: Checkpoints::new(&self.checkpoints, stage.setting.start, now_s, warned),
            live: is_live.then(|| Live::new(links, inherited)),
            pace: Pace::new(speed, agreement.heartbeat_s),
            met,
            c2sim,
            memory: Some(self.memory.clone()),
            calls: line.map(Line::connect),
            ..exercise
        })
    }
}

/// The inputs never take more than half of the room that is left.
fn record(opening: &Snapshot, folder: &Folder) -> Result<Recorder, Failure> {
    let disk = rustix::fs::statvfs(folder.path()).ok().filter(|disk| disk.f_blocks > 0);
    let room = disk.map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize) / 2);
    Recorder::create(&folder.path().join(Folder::INPUTS), opening, room.min(MOST_INPUT_BYTES))
        .map_err(|error| unwritable(folder, &error))
}
