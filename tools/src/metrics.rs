//! `--metrics`: the process's figures, in Prometheus's text format. Nothing is measured unless they are served.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use sortie_federate::dis::Counters;
use sortie_federate::traffic::Traffic;
use sortie_federate::world::{TICK_S, World};

use crate::failure::Failure;
use crate::web::Socket;

const PATH: &str = "/metrics";
const BUCKETS_S: [f64; 15] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.25, 1.0];

static SERVED: OnceLock<Mutex<Figures>> = OnceLock::new();

/// A command, and where to serve its figures.
#[derive(clap::Args)]
pub struct Watched<T: clap::Args> {
    #[command(flatten)]
    command: T,
    /// Serve Prometheus metrics here, at /metrics
    #[arg(long, value_name = "HOST:PORT", help_heading = None)]
    metrics: Option<String>,
}

impl<T: clap::Args> Watched<T> {
    pub fn run(self, run: impl FnOnce(T) -> Result<(), Failure>) -> Result<(), Failure> {
        let Some(address) = &self.metrics else { return run(self.command) };
        let socket = Socket::bind(address)?;
        SERVED.get_or_init(Mutex::default);
        tracing::info!("the metrics are at {}", socket.url_of(PATH));
        let page = async || {
            let text = figures().map(|figures| figures.to_string()).unwrap_or_default();
            ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
        };
        let _server = socket.serve(Router::new().route(PATH, get(page)))?;
        run(self.command)
    }
}

#[derive(Default)]
struct Figures {
    /// For each bucket, the ticks that no finer one holds. The last is for the rest.
    ticks: [u64; BUCKETS_S.len() + 1],
    ticks_s: f64,
    longest_tick_s: f64,
    overruns: u64,
    simulated_s: f64,
    slipped_s: f64,
    entities: usize,
    published: BTreeMap<&'static str, u64>,
    links: Vec<(&'static str, Counters)>,
    batch: Option<[(&'static str, usize); 3]>,
}

fn figures() -> Option<MutexGuard<'static, Figures>> {
    Some(SERVED.get()?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Times one turn of the loop.
pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Self {
        Self(SERVED.get().map(|_| Instant::now()))
    }

    /// The turn has taken a tick at this speed. Flat out, a tick has the time that it would have in real time.
    pub fn count_tick(self, speed: f64) {
        let (Some(began), Some(mut figures)) = (self.0, figures()) else { return };
        figures
            .count_tick(began.elapsed().as_secs_f64(), TICK_S / if speed.is_finite() { speed } else { 1.0 });
    }
}

pub fn count_published(traffic: &[Traffic]) {
    let Some(mut figures) = figures() else { return };
    for traffic in traffic {
        let kind = match traffic {
            Traffic::Entity(_) | Traffic::Expired(_) => "entity",
            Traffic::Fire(_) => "fire",
            Traffic::Detonation(_) => "detonation",
            Traffic::Designator(_) => "designator",
            Traffic::Transmitter(_) => "transmitter",
            Traffic::Signal(_) => "signal",
        };
        *figures.published.entry(kind).or_default() += 1;
    }
}

pub fn show_exercise(world: &World, slipped_s: f64, links: impl Iterator<Item = (&'static str, Counters)>) {
    let Some(mut figures) = figures() else { return };
    (figures.simulated_s, figures.slipped_s) = (world.now_s(), slipped_s);
    figures.entities = world.bodies().iter().filter(|body| body.is_alive()).count();
    figures.links = links.collect();
}

pub fn show_batch(done: usize, failed: usize, waiting: usize) {
    let Some(mut figures) = figures() else { return };
    figures.batch = Some([("ok", done - failed), ("failed", failed), ("waiting", waiting)]);
}

impl Figures {
    fn count_tick(&mut self, took_s: f64, allowed_s: f64) {
        self.ticks[BUCKETS_S.partition_point(|&most_s| most_s < took_s)] += 1;
        self.ticks_s += took_s;
        self.longest_tick_s = self.longest_tick_s.max(took_s);
        self.overruns += u64::from(took_s > allowed_s);
    }

    fn histogram(&self) -> Vec<Sample> {
        let (mut samples, mut count) = (Vec::new(), 0);
        for (bound, ticks) in BUCKETS_S.iter().map(f64::to_string).chain(["+Inf".into()]).zip(self.ticks) {
            count += ticks;
            samples.push((format!("_bucket{{le=\"{bound}\"}}"), count as f64));
        }
        samples.extend([("_sum".into(), self.ticks_s), ("_count".into(), count as f64)]);
        samples
    }

    fn by_link(&self, count: fn(&Counters) -> u64) -> Vec<Sample> {
        self.links.iter().map(|(link, counters)| sample(&[("link", link)], count(counters))).collect()
    }

    fn drops(&self) -> Vec<Sample> {
        let of_link = |(link, it): &(&str, Counters)| {
            [
                ("overflowed", it.overflowed),
                ("shed", it.shed),
                ("unsent", it.unsent),
                ("malformed", it.malformed),
                ("absurd", it.absurd),
                ("clashing", it.clashing),
                ("other_exercise", it.other_exercise),
                ("other_version", it.other_version),
            ]
            .map(|(reason, count)| sample(&[("link", link), ("reason", reason)], count))
        };
        self.links.iter().flat_map(of_link).collect()
    }
}

/// What follows the metric's name, and the value.
type Sample = (String, f64);

fn sample(labels: &[(&str, &str)], count: u64) -> Sample {
    let labels = labels.iter().map(|(name, value)| format!("{name}=\"{}\"", value.to_lowercase()));
    (format!("{{{}}}", Vec::from_iter(labels).join(",")), count as f64)
}

impl Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut metric = |name: &str, help: &str, samples: Vec<Sample>| {
            let kind = match name {
                "tick_seconds" => "histogram",
                _ if name.ends_with("_total") => "counter",
                _ => "gauge",
            };
            writeln!(f, "# HELP sortie_{name} {help}\n# TYPE sortie_{name} {kind}")?;
            samples.iter().try_for_each(|(labels, value)| writeln!(f, "sortie_{name}{labels} {value}"))
        };
        if let Some(runs) = self.batch {
            let runs = runs.map(|(state, runs)| sample(&[("state", state)], runs as u64));
            return metric("batch_runs", "The runs that were asked for.", runs.into());
        }
        let one = |value| vec![(String::new(), value)];
        let published = self.published.iter().map(|(kind, count)| sample(&[("kind", kind)], *count));
        metric("tick_seconds", "A tick's work, from receiving to recording.", self.histogram())?;
        metric("longest_tick_seconds", "The longest tick so far.", one(self.longest_tick_s))?;
        metric(
            "tick_overruns_total",
            "Ticks that took longer than the speed allows.",
            one(self.overruns as f64),
        )?;
        metric("slipped_seconds_total", "Wall-clock time that will not be caught up.", one(self.slipped_s))?;
        metric("simulated_seconds", "Simulated time.", one(self.simulated_s))?;
        metric("entities", "Our own living entities.", one(self.entities as f64))?;
        metric("published_total", "Updates and events that our entities gave out.", published.collect())?;
        metric("received_total", "PDUs of our exercise that were heard.", self.by_link(|it| it.pdus))?;
        metric("remote_entities", "Other simulators' entities.", self.by_link(|it| it.entities))?;
        metric("expired_total", "Remote entities that fell silent.", self.by_link(|it| it.expired))?;
        metric("dropped_total", "Datagrams and PDUs that were lost or ignored.", self.drops())
    }
}

#[test]
fn a_tick_counts_in_every_bucket_that_it_fits() {
    let mut figures = Figures::default();
    [0.002, 0.05, 0.0625, 4.0].into_iter().for_each(|took_s| figures.count_tick(took_s, TICK_S));
    let text = figures.to_string();
    for (bound, ticks) in [("0.001", 0), ("0.04", 1), ("0.05", 2), ("1", 3), ("+Inf", 4)] {
        assert!(
            text.contains(&format!("\nsortie_tick_seconds_bucket{{le=\"{bound}\"}} {ticks}\n")),
            "{text}"
        );
    }
    assert!(text.contains("\nsortie_tick_overruns_total 2\n"), "{text}");
}
