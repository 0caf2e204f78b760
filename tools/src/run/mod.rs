//! `sortie run` and `sortie demo`: the edge at which a world meets the clock, the network and the disk.

mod console;
mod exercise;
mod link;
mod live;
mod pace;
mod tape;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use jiff::Timestamp;
use miette::miette;
use sortie_federate::dis::{Encoder, Participant};
use sortie_federate::record::{Folder, Summary};
use sortie_federate::world::World;
use sortie_ops_orders::{Change, Problems, Reading, quantity};

use crate::c2sim::C2simOptions;
use crate::dis::{LinkOptions, speed};
use crate::experience::Memory;
use crate::failure::Failure;
use crate::hla::HlaOptions;
use crate::load::{FIXED_START, Stage, TerrainChoice};
use crate::review::Review;
use crate::web::Socket;
pub use console::{Line, routes as console_routes};
use exercise::Exercise;
pub use exercise::{TICKS_BETWEEN_LOADS, has_lasted, watch_for_interrupts};
use link::{Hla, Link};
use live::Live;
use pace::Pace;

const DEMOS: [(&str, &str); 7] = [
    ("deep-attack", include_str!("../../../scenarios/deep-attack.xml")),
    ("contact", include_str!("../../../scenarios/contact.xml")),
    ("battalion", include_str!("../../../scenarios/battalion.xml")),
    ("lift", include_str!("../../../scenarios/lift.xml")),
    ("battalion-lift", include_str!("../../../scenarios/battalion-lift.xml")),
    ("three-sorties", include_str!("../../../scenarios/three-sorties.xml")),
    ("survey", include_str!("../../../scenarios/survey.xml")),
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
    /// The run's folder, which must not hold an earlier run [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no traffic.pcap
    #[arg(long)]
    no_capture: bool,
    /// Serve the console and its API here
    #[arg(long, value_name = "HOST:PORT")]
    pub web: Option<String>,
    #[command(flatten)]
    memory: Memory,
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
        let (socket, line) = (self.web.as_deref().map(Socket::bind).transpose()?, Line::default());
        let exercise = self.prepare(reading, name, Path::new("runs"), socket.as_ref().map(|_| &line))?;
        socket.iter().for_each(|socket| tracing::info!("the console is at {}", socket.url()));
        let _server = socket.map(|socket| socket.serve(console_routes(line, "/"))).transpose()?;
        exercise.conduct(began)
    }

    pub fn start_threads(&self) -> Result<(), Failure> {
        const MOST_THREADS: usize = 1024;
        let threads = self.threads.map_or(0, |threads| threads.get().min(MOST_THREADS));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::other)
    }

    /// Without `--out`, its folder is a new one in `runs`. A console reaches it by `line`.
    pub fn prepare(
        &self,
        reading: Reading,
        name: &Path,
        runs: &Path,
        line: Option<&Line>,
    ) -> Result<Exercise, Failure> {
        let scenario = &reading.scenario;
        let mut stage = Stage::new(&reading, &self.terrain, scenario.start.unwrap_or(FIXED_START))?;
        stage.setting.experience = self.memory.open()?.into();
        for note in reading.notes.iter().chain(&stage.gaps(&reading)) {
            tracing::warn!("{note}; {}", note.mistake.cure);
        }
        let us = self.dis.participant(name, scenario.agreement, &self.hla);
        let links = self.links(&us, &stage)?;
        let is_linked = !links.is_empty() || self.c2sim.has_broker();
        let is_live = is_linked || line.is_some();
        if is_linked && scenario.start.is_none() {
            stage.setting.start = Timestamp::now();
        }
        let c2sim = self.c2sim.open(&reading, &stage)?;
        let interrupted = watch_for_interrupts()?;
        let folder = self.folder(name, runs)?;
        let speed = self.speed.unwrap_or(if is_live { 1.0 } else { f64::INFINITY });
        Ok(Exercise {
            name: scenario.name.clone(),
            review: Review::new(scenario.hostility.clone()),
            world: World::new(scenario, &stage.setting, self.seed, us.address),
            encoder: Encoder::new(us.exercise, us.version),
            live: is_live.then(|| Live::new(links, reading)),
            pace: Pace::new(speed, us.agreement.heartbeat_s),
            duration_s: self.duration,
            c2sim,
            stage,
            folder,
            memory: self.memory.clone(),
            calls: line.map(Line::connect),
            operator: Default::default(),
            is_frozen: false,
            interrupted,
        })
    }

    /// Opens each link that was asked for.
    fn links(&self, us: &Participant, stage: &Stage) -> Result<Vec<Box<dyn Link>>, Failure> {
        let mut links = Vec::<Box<dyn Link>>::new();
        if let Some(mut link) = self.dis.open(us.clone())? {
            link.watch_terrain(stage.extent());
            links.push(Box::new(link));
        }
        if let Some((mut link, _bridge)) = self.hla.join(us)? {
            link.watch_terrain(stage.extent());
            links.push(Box::new(Hla { link, _bridge }));
        }
        Ok(links)
    }

    fn folder(&self, scenario: &Path, runs: &Path) -> Result<Folder, Failure> {
        let create = |path: &Path| Folder::create(path, self.seed, !self.no_capture);
        let refusal = |path: &Path, error: io::Error| {
            let is_used = error.kind() == io::ErrorKind::AlreadyExists && path.is_dir();
            let cause = if is_used { "it holds an earlier run".into() } else { error.to_string() };
            Failure::BadInput(miette!(
                help = "name a new folder with --out",
                "cannot write the run into {}: {cause}",
                path.display()
            ))
        };
        if let Some(path) = &self.out {
            return create(path).map_err(|error| refusal(path, error));
        }
        let stem = scenario.file_stem().unwrap_or_default().to_string_lossy();
        std::fs::create_dir_all(runs).map_err(|error| refusal(runs, error))?;
        for number in 1_u64.. {
            let path = runs.join(format!("{stem}-{number}"));
            match std::fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.and_then(|()| create(&path)).map_err(|error| refusal(&path, error)),
            }
        }
        Err(Failure::other("there is no unused name under runs/"))
    }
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
