//! `sortie run`, `demo`, `resume` and `replay`: the edge at which a world meets the clock, the network and the disk.

mod checkpoints;
mod console;
mod core;
mod destination;
mod exercise;
mod inherited;
mod launch;
mod link;
mod live;
mod pace;
mod part;
mod replay;
mod resume;
mod snapshot;
mod tape;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use sortie_federate::dis::Participant;
use sortie_federate::record::Summary;
use sortie_ops_orders::{Change, Problems, Reading, quantity};

pub use self::core::Core;
use crate::c2sim::C2simOptions;
use crate::dis::{LinkOptions, speed};
use crate::experience::Memory;
use crate::failure::Failure;
use crate::hla::HlaOptions;
use crate::load::{FIXED_START, Stage, TerrainChoice};
use crate::web::Socket;
use checkpoints::CheckpointOptions;
pub use console::{Line, routes as console_routes};
use destination::Destination;
use exercise::Exercise;
pub use exercise::{has_lasted, is_whole_second, watch_for_interrupts};
use part::{PartOptions, Share};
pub use replay::Replay;
pub use resume::Resume;
use snapshot::{Charter, Snapshot};

/// A larger `--threads` is taken as this.
pub const MOST_THREADS: usize = 1024;

const DEMOS: [(&str, &str); 8] = [
    ("deep-attack", include_str!("../../scenarios/deep-attack.xml")),
    ("contact", include_str!("../../scenarios/contact.xml")),
    ("battalion", include_str!("../../scenarios/battalion.xml")),
    ("lift", include_str!("../../scenarios/lift.xml")),
    ("battalion-lift", include_str!("../../scenarios/battalion-lift.xml")),
    ("three-sorties", include_str!("../../scenarios/three-sorties.xml")),
    ("survey", include_str!("../../scenarios/survey.xml")),
    ("reconnaissance", include_str!("../../scenarios/reconnaissance.xml")),
];

#[derive(Args)]
pub struct Run {
    scenario: PathBuf,
    /// Change a value of the scenario, an order or the catalogue, as in visibility=2km; repeats
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Demo {
    #[arg(default_value = DEMOS[0].0, value_parser = DEMOS.map(|(name, _)| name))]
    name: String,
    /// Print the scenario instead of running it
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Options {
    /// One more order or frago; repeats
    #[arg(long, value_name = "FILE")]
    pub order: Vec<PathBuf>,
    #[command(flatten)]
    pub terrain: TerrainChoice,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// [default: every core that the process was given]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// A limit without a link, and the exact length with one [default: until every order has ended; with a link or --web, until stopped]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<f64>,
    /// Times real time, or max [default: 1 with a link or --web, otherwise max]
    #[arg(long, value_name = "FACTOR|max", value_parser = speed)]
    speed: Option<f64>,
    #[command(flatten)]
    destination: Destination,
    /// Record no inputs for `sortie replay`, as a live run otherwise does
    #[arg(long)]
    no_inputs: bool,
    /// Serve the console and its API here
    #[arg(long, value_name = "HOST:PORT")]
    pub web: Option<String>,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    checkpoints: CheckpointOptions,
    #[command(flatten)]
    part: PartOptions,
    #[command(flatten)]
    dis: LinkOptions,
    #[command(flatten)]
    hla: HlaOptions,
    #[command(flatten)]
    c2sim: C2simOptions,
}

pub fn duration(text: &str) -> Result<f64, String> {
    quantity::seconds(text).map_err(|mistake| format!("{}; {}", mistake.cause, mistake.cure))
}

pub fn interval(text: &str) -> Result<f64, String> {
    let seconds = duration(text)?;
    if seconds >= 1.0 { Ok(seconds) } else { Err("the least is 1 s".into()) }
}

impl Run {
    pub fn run(self) -> Result<(), Failure> {
        let began = Instant::now();
        let Options { order, dis, hla, c2sim, .. } = &self.options;
        let ownership = c2sim.ownership(dis.network.names_an_address() || hla.hla.is_some());
        let changes = Problems::gather(self.set.iter().map(|text| Ok(Change::new("--set", text)?)))?;
        let reading =
            Reading::files_changed([&self.scenario].into_iter().chain(order), &ownership, &changes)?;
        self.options.run(reading, &self.scenario, began)
    }
}

impl Demo {
    pub fn run(self) -> Result<(), Failure> {
        let began = Instant::now();
        let (_, text) = DEMOS.into_iter().find(|(name, _)| *name == self.name).unwrap_or(DEMOS[0]);
        if self.print {
            return Ok(io::stdout().write_all(text.as_bytes())?);
        }
        let reading =
            self.options.order.iter().try_fold(Reading::from_text(&self.name, text)?, Reading::with_order)?;
        self.options.run(reading, Path::new(&self.name), began)
    }
}

impl Options {
    fn run(&self, reading: Reading, name: &Path, began: Instant) -> Result<(), Failure> {
        reading.check_runnable()?;
        self.start_threads()?;
        self.conduct(began, |line| self.prepare(reading, name, Path::new("runs"), line))
    }

    /// Serves the console, if that is wanted, for as long as the exercise lasts.
    fn conduct(
        &self,
        began: Instant,
        exercise: impl FnOnce(Option<&Line>) -> Result<Exercise, Failure>,
    ) -> Result<(), Failure> {
        let (socket, line) = (self.web.as_deref().map(Socket::bind).transpose()?, Line::default());
        let exercise = exercise(socket.as_ref().map(|_| &line))?;
        socket.iter().for_each(|socket| tracing::info!("the console is at {}", socket.url()));
        let _server = socket.map(|socket| socket.serve(console_routes(line, "/"))).transpose()?;
        exercise.conduct(began)
    }

    pub fn start_threads(&self) -> Result<(), Failure> {
        start_threads(self.threads)
    }

    /// Without `--out`, its folder is a new one in `runs`. A console reaches it by `line`.
    pub fn prepare(
        &self,
        mut reading: Reading,
        name: &Path,
        runs: &Path,
        line: Option<&Line>,
    ) -> Result<Exercise, Failure> {
        let (scenario, part) = (&reading.scenario, self.part.chosen(&self.dis)?);
        let mut stage = Stage::new(&reading, &self.terrain, scenario.start.unwrap_or(FIXED_START))?;
        stage.setting.experience = self.memory.open()?.into();
        for note in reading.notes.iter().chain(&stage.gaps(&reading)) {
            tracing::warn!("{note}; {}", note.mistake.cure);
        }
        let Participant { exercise, mut address, version, .. } =
            self.dis.participant(name, scenario.agreement, &self.hla);
        let share = part.map(|part| Share::new(part, scenario, &stage));
        if let Some(share) = share {
            address = self.dis.address(share.usual_address(), share.part.index())?;
            part::cut(&mut reading.scenario, share.part)?;
        }
        let charter =
            Charter { seed: self.seed, duration_s: self.duration, exercise, address, version, share };
        let usual = runs.join(name.file_stem().unwrap_or("run".as_ref()));
        self.launch(Snapshot::new(charter, reading, &stage, None), stage, &usual, line)
    }
}

pub fn start_threads(threads: Option<NonZeroUsize>) -> Result<(), Failure> {
    let threads = threads.map_or(0, |threads| threads.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::other)
}

fn tell(summary: &Summary, folder: &Path) -> io::Result<()> {
    const MOST_LINES: usize = 20;
    let mut out = io::stdout().lock();
    for order in summary.orders.iter().take(MOST_LINES) {
        writeln!(out, "{} to {}: {} ({})", order.id, order.unit, order.outcome, order.reason)?;
    }
    for unit in summary.units.iter().take(MOST_LINES) {
        let crashed =
            if unit.crashed > 0 { format!(", {} of them crashed", unit.crashed) } else { String::new() };
        writeln!(out, "{}: {} of {} lost{crashed}", unit.name, unit.lost, unit.started)?;
    }
    if summary.orders.len().max(summary.units.len()) > MOST_LINES {
        writeln!(out, "The rest is in summary.json.")?;
    }
    let (minutes, seconds) = (summary.simulated_seconds as u64 / 60, summary.simulated_seconds as u64 % 60);
    writeln!(
        out,
        "Simulated {minutes} min {seconds} s in {:.2} s. The run is in {}",
        summary.wall_seconds,
        folder.display()
    )
}
