//! One exercise in several processes: which part this is, and how it meets the others.

mod division;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use miette::miette;
use serde::{Deserialize, Serialize};
use sortie_federate::dis::{Address, Link, Meeting, MeetingError, Terms};
use sortie_ops_orders::Scenario;

use super::snapshot::Snapshot;
use crate::dis::LinkOptions;
use crate::failure::Failure;
use crate::load::Stage;
pub use division::cut;

const MOST_PARTS: u16 = 1000;

#[derive(clap::Args)]
#[command(next_help_heading = "Split exercises")]
pub struct PartOptions {
    /// Fly part K of N, which meet over --dis; 1/1 is the whole [default: with --dis, a part for each of srun's tasks]
    #[arg(long, value_name = "K/N")]
    part: Option<Part>,
    /// How long to wait for the other parts
    #[arg(long, value_name = "TIME", default_value = "60 s", value_parser = super::duration)]
    part_wait: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// From 1.
    number: u16,
    of: u16,
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
        let sound = numbers.filter(|&(number, of)| (1..=of).contains(&number) && of <= MOST_PARTS);
        sound
            .map(|(number, of)| Self { number, of })
            .ok_or_else(|| format!("write it like 2/4, with K from 1 to N, and N at most {MOST_PARTS}"))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl Part {
    /// From 0.
    pub fn index(self) -> u16 {
        self.number.saturating_sub(1)
    }

    pub fn within(self, folder: &Path) -> PathBuf {
        folder.join(format!("part-{}", self.number))
    }
}

/// A part, and hashes of the whole that it was cut from.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    pub part: Part,
    scenario: u32,
    terrain: u64,
}

impl Share {
    pub fn new(part: Part, whole: &Scenario, stage: &Stage) -> Self {
        // Each node may keep the files somewhere else.
        let mut whole = whole.clone();
        whole.terrain.paths.clear();
        whole.doctrine.iter_mut().for_each(|doctrine| doctrine.file.clear());
        Self { part, scenario: crc32fast::hash(format!("{whole:?}").as_bytes()), terrain: stage.tiles().hash }
    }

    /// The parts have one site, above those that people choose by hand.
    pub fn usual_address(&self) -> Address {
        let site = 1000 + (self.scenario % u32::from(Address::LAST - 999)) as u16;
        Address { site, application: self.part.number }
    }
}

impl PartOptions {
    /// None for a whole exercise.
    pub fn chosen(&self, dis: &LinkOptions) -> Result<Option<Part>, Failure> {
        let is_linked = !dis.network.network().destinations.is_empty();
        let part = if self.part.is_none() && is_linked { task_of_srun()? } else { self.part };
        match part.filter(|part| part.of > 1) {
            Some(_) if !is_linked => Err(Failure::BadInput(miette!(
                help = "add --dis HOST:PORT; on one machine, --dis 127.255.255.255:3000",
                "the parts of an exercise meet over DIS"
            ))),
            part => Ok(part),
        }
    }

    /// Returns at the start.
    pub fn meet(
        &self,
        link: &mut Link,
        (share, snapshot): (Share, &Snapshot),
        speed: f64,
        interrupted: &AtomicBool,
    ) -> Result<Meeting, Failure> {
        let Share { part, scenario, terrain } = share;
        if speed.is_infinite() {
            let help = "give a --speed that the slowest part can keep";
            return Err(Failure::BadInput(miette!(
                help = help,
                "at --speed max, the parts would not keep in step"
            )));
        }
        tracing::info!("part {part} waits for the others, for {} s at most", self.part_wait);
        let terms = Terms { parts: part.of, seed: snapshot.charter.seed, speed, scenario, terrain };
        let (ours, patience) = ((part.number, snapshot.now_s()), Duration::from_secs_f64(self.part_wait));
        let met = link.meet(ours, terms, patience, &|| interrupted.load(Ordering::Relaxed));
        met.inspect(|met| tracing::info!("all {} parts start at {:.3}", part.of, met.time)).map_err(|error| {
            let report = |help: &str| miette!(help = help, "part {part} cannot start: {error}");
            match error {
                MeetingError::Differs { .. } | MeetingError::Twice(_) => Failure::BadInput(report(
                    "give all the same files and options, and each its own K; \
                     give another exercise on this network another --exercise",
                )),
                MeetingError::Missing { .. } | MeetingError::Unheard(_) => Failure::Other(report(
                    "check that --dis reaches every node, or give a longer --part-wait; \
                     for runs that are not parts, give --part 1/1",
                )),
                MeetingError::Interrupted => Failure::other(error),
            }
        })
    }
}

/// Only `srun` counts a step's tasks. A batch script has `SLURM_NTASKS` too, but is one process.
fn task_of_srun() -> Result<Option<Part>, Failure> {
    let number = |name| std::env::var(name).ok()?.parse::<u32>().ok().map(u64::from);
    let Some((rank, tasks)) = number("SLURM_PROCID").zip(number("SLURM_STEP_NUM_TASKS")) else {
        return Ok(None);
    };
    let part = format!("{}/{tasks}", rank + 1);
    part.parse().map(Some).map_err(|cure| Failure::bad_input(format!("srun makes this part {part}; {cure}")))
}
