//! Flying runs, one to a core.

use std::any::Any;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::Instant;

use serde_json::Value;
use sortie_federate::dis::Participant;
use sortie_federate::world::World;
use sortie_ops_orders::Reading;

use super::design::Run;
use super::row::{Row, Tally};
use super::study::Study;
use crate::failure::Failure;
use crate::run::{MOST_THREADS, has_lasted, is_whole_second};

/// Without `--duration`, a run that lasts this long is taken never to end.
pub const LONGEST_S: f64 = 24.0 * 3600.0;
/// As much as a lone run has, on the main thread.
const STACK_BYTES: usize = 8 << 20;

type Cells = Vec<(String, Value)>;

/// Not every Slurm confines a job to its cores.
fn cores_given() -> usize {
    let allotted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"].into_iter();
    let allotted = allotted.filter_map(|name| std::env::var(name).ok()?.parse::<NonZeroUsize>().ok());
    allotted.chain(thread::available_parallelism()).min().map_or(1, NonZeroUsize::get)
}

/// Hands `keep` each row as it comes. Once `stop` is raised, the runs under way are dropped.
pub fn fly_all(
    study: &Study,
    runs: &[Run],
    threads: Option<NonZeroUsize>,
    stop: &AtomicBool,
    mut keep: impl FnMut(&Row) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let threads = threads.map_or_else(cores_given, NonZeroUsize::get).min(MOST_THREADS).min(runs.len());
    let taken = AtomicUsize::new(0);
    let next = || runs.get(taken.fetch_add(1, Ordering::Relaxed)).filter(|_| !stop.load(Ordering::Relaxed));
    thread::scope(|scope| {
        let (sender, rows) = sync_channel(threads);
        for sender in std::iter::repeat_n(sender, threads) {
            let work = move || {
                let flown = std::iter::from_fn(next).map(|&run| {
                    let reading = study.case(run.case)?;
                    Ok(row_of(run, || fly(study, &reading, run.seed, stop)))
                });
                flown.filter_map(Result::transpose).try_for_each(|row: Result<_, Failure>| sender.send(row))
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        }
        rows.iter().try_for_each(|row| keep(&row?)).inspect_err(|_| stop.store(true, Ordering::Relaxed))
    })
}

/// Whatever goes wrong in a run marks its own row.
fn row_of(run: Run, fly: impl FnOnce() -> Result<Option<Cells>, Failure>) -> Option<Row> {
    let failed = |error| Some(Row { run, error: Some(error), cells: Vec::new() });
    match catch_unwind(AssertUnwindSafe(fly)) {
        Ok(Ok(cells)) => Some(Row { run, error: None, cells: cells? }),
        Ok(Err(failure)) => failed(failure.to_string()),
        Err(panic) => failed(format!("Sortie has a fault: {}", words_of(&*panic))),
    }
}

fn words_of(panic: &dyn Any) -> &str {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied()).unwrap_or_default()
}

/// What `sortie run` does to a world that has no link, without its clock and its files.
fn fly(study: &Study, reading: &Reading, seed: u64, stop: &AtomicBool) -> Result<Option<Cells>, Failure> {
    let (began, scenario, duration_s) = (Instant::now(), &reading.scenario, study.recipe.duration_s);
    let mut stage = study.stage(reading)?;
    let mut world = World::new(scenario, &stage.setting, seed, Participant::default().address);
    let mut tally = Tally::new(seed, &scenario.hostility);
    while !has_lasted(&world, duration_s) {
        if is_whole_second(&world) {
            tally.watch(&world, &stage.setting);
            if world.is_over() {
                break;
            } else if stop.load(Ordering::Relaxed) {
                return Ok(None);
            } else if duration_s.is_none() && world.now_s() >= LONGEST_S {
                return Err(Failure::other("it had not ended after 24 simulated hours; give --duration"));
            }
        }
        world.step(&stage.setting);
        stage.keep_up_with(&world)?;
        tally.count(&mut world);
    }
    tally.gauge(&world, &stage.setting);
    world.leave();
    tally.count(&mut world);
    Ok(Some(tally.cells(began.elapsed().as_secs_f64())))
}

#[test]
fn a_panic_marks_its_row() {
    let run = Run { case: 1, seed: 7 };
    assert_eq!(
        row_of(run, || panic!("seed {}", run.seed)).unwrap().error.unwrap(),
        "Sortie has a fault: seed 7"
    );
    assert_eq!(row_of(run, || panic!("lost")).unwrap().error.unwrap(), "Sortie has a fault: lost");
}
