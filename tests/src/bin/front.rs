//! Writes a large exercise for `sortie run`, and times the library's tick over one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use jiff::Timestamp;
use sortie_federate::dis::{Encoder, Participant};
use sortie_federate::record::Summary;
use sortie_federate::world::{TICKS_PER_S, World, setting};
use sortie_ops_orders::{Class, Reading};
use sortie_terrain::Atlas;
use sortie_tests::front::Front;

#[derive(Parser)]
enum Command {
    /// Write front.xml and its tiles into a folder
    Write {
        folder: PathBuf,
        #[command(flatten)]
        front: Front,
    },
    /// Fly a scenario flat out, encode its traffic, and print what that cost, as JSON
    Fly {
        scenario: PathBuf,
        #[arg(long, default_value_t = 1)]
        threads: usize,
        /// At most this much simulated time
        #[arg(long, default_value_t = 14_400)]
        seconds: u64,
    },
}

fn main() {
    match Command::parse() {
        Command::Write { folder, front } => println!("{}", front.write(&folder).unwrap().display()),
        Command::Fly { scenario, threads, seconds } => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| fly(scenario, seconds));
        }
    }
}

/// This thread's time on a core. A small world steps on one thread, and plans on another if it has two.
fn cpu_s() -> f64 {
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    figures.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

fn fly(path: PathBuf, seconds: u64) {
    let began = Instant::now();
    let scenario = Reading::scenario(path).unwrap().scenario;
    let mut atlas = Atlas::open(&scenario.terrain.paths, false).unwrap();
    atlas.load_within(&[atlas.bounds().unwrap()]).unwrap();
    let setting = setting(&scenario, atlas.terrain(), Timestamp::UNIX_EPOCH).unwrap();
    let mut world = World::new(&scenario, &setting, 1, Default::default());
    let (us, mut summary) = (Participant::default(), Summary::new(1));
    let (loading_s, mut encoder) = (began.elapsed().as_secs_f64(), Encoder::new(us.exercise, us.version));
    let began_s = cpu_s();
    let (mut ticks_s, mut frames, mut pdus, mut traffic) = (Vec::new(), 0, 0_u64, crc32fast::Hasher::new());
    while world.now_s() < seconds as f64 && !world.is_over() {
        // A pilot who is parked or dead costs little, and is not counted.
        let aloft = world.bodies().iter().filter(|it| it.class == Class::Helicopter && !it.landed);
        frames += aloft.filter(|it| it.is_alive()).count() as u64 * TICKS_PER_S;
        for _ in 0..TICKS_PER_S {
            let began = Instant::now();
            world.step(&setting);
            let at = world.exercise_time(&setting);
            for sent in world.output.traffic.drain(..) {
                encoder.encode(&sent, at, |datagram| {
                    pdus += 1;
                    traffic.update(datagram);
                });
            }
            ticks_s.push(began.elapsed().as_secs_f64());
            world.output.events.drain(..).for_each(|event| summary.count(&event));
        }
    }
    let own_s = cpu_s() - began_s;
    ticks_s.sort_by(f64::total_cmp);
    let (stepping_s, tick_ms) = (ticks_s.iter().sum::<f64>(), |share: f64| {
        1e3 * ticks_s[((ticks_s.len() - 1) as f64 * share) as usize]
    });
    let mut outcomes = BTreeMap::<_, usize>::new();
    summary.orders.iter().for_each(|order| *outcomes.entry(order.outcome.to_string()).or_default() += 1);
    let figures = serde_json::json!({
        "loading_s": loading_s, "stepping_s": stepping_s, "simulated_s": world.now_s(),
        "frames": frames, "frame_us": 1e6 * stepping_s / frames as f64,
        "own_thread_frame_us": 1e6 * own_s / frames as f64,
        "tick_ms": {"median": tick_ms(0.5), "99%": tick_ms(0.99), "longest": tick_ms(1.0)},
        "pdus": pdus, "traffic_crc": traffic.finalize(), "radio_messages": summary.radio_messages,
        "outcomes": outcomes,
        "lost": summary.units.iter().map(|unit| unit.lost).sum::<usize>(),
        "crashed": summary.units.iter().map(|unit| unit.crashed).sum::<usize>(),
    });
    println!("{figures}");
}
