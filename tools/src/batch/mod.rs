//! `sortie batch`: many runs of one scenario, here or under Slurm.
//!
//! A `study` is every case of a `design`, read and checked. Each `flight` leaves a `row` in a `journal`.
//! The journals are the only record: `results` makes every other file from them, and can do so again.

mod design;
mod flight;
mod folder;
mod journal;
mod page;
mod plot;
mod progress;
mod results;
mod row;
mod slurm;
mod statistics;
mod study;
mod summary;

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use miette::miette;
use signal_hook::consts::SIGXFSZ;

use crate::failure::Failure;
use crate::load::TerrainChoice;
use crate::{logging, run};
use design::{Design, Factor, MOST_CASES, MOST_RUNS, Run};
use folder::Folder;
use journal::{Index, Journal};
use progress::Progress;
use slurm::{SlurmOptions, Submission};
use study::{Recipe, Study};

/// These take all that they need from the folder.
const FROM_THE_FOLDER: [&str; 3] = ["gather", "fly", "submission"];
const RECIPE: [&str; 8] =
    ["scenario", "seeds", "vary", "order", "terrain", "duration", "retry_failed", "slurm"];

#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present_any = FROM_THE_FOLDER)]
    scenario: Option<PathBuf>,
    /// The batch's folder. Run again, a batch resumes there, and can take more seeds
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Both ends are included
    #[arg(long, value_name = "FIRST..LAST", value_parser = design::seeds)]
    #[arg(required_unless_present_any = FROM_THE_FOLDER)]
    seeds: Option<RangeInclusive<u64>>,
    /// Fly every seed with each of these values, as in visibility=2km,5km or Hellfire.range_m=4..8:2km; repeats
    #[arg(long, value_name = "PATH=VALUES", value_parser = Factor::parse)]
    vary: Vec<Factor>,
    /// One more order or frago; repeats
    #[arg(long, value_name = "FILE")]
    order: Vec<PathBuf>,
    #[command(flatten)]
    terrain: TerrainChoice,
    /// A limit on each run [default: until every order has ended; a run of 24 h has failed]
    #[arg(long, value_name = "TIME", value_parser = run::duration)]
    duration: Option<f64>,
    /// Runs at once, here or in each task [default: every core that the process was given]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Fly the failed runs again
    #[arg(long)]
    retry_failed: bool,
    /// Fly nothing, but make the results from the rows so far
    #[arg(long, conflicts_with_all = RECIPE, conflicts_with = "fly")]
    gather: bool,
    /// Fly one row again alone, with its capture and review, into DIR/case-N-seed-SEED
    #[arg(long, value_name = "SEED", conflicts_with_all = RECIPE)]
    fly: Option<u64>,
    /// That row's case, if there are several
    #[arg(long, value_name = "N", requires = "fly", conflicts_with_all = RECIPE)]
    case: Option<NonZeroUsize>,
    /// Be a task of this job array
    #[arg(long, hide = true, conflicts_with_all = RECIPE)]
    submission: Option<u64>,
    #[command(flatten)]
    cluster: SlurmOptions,
}

pub fn run(args: Args) -> Result<(), Failure> {
    // Whole runs go in parallel, so no world does.
    run::start_threads(Some(NonZeroUsize::MIN))?;
    // A limit on the size of files is then a failure like a full disk, and no sudden death.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let folder = Folder(args.out.clone());
    match &args {
        Args { scenario: Some(scenario), seeds: Some(seeds), .. } => args.complete(scenario, seeds, &folder),
        Args { fly: Some(seed), case, .. } => fly_alone(&folder, *case, *seed),
        Args { submission: Some(number), .. } => serve_as_task(&folder, *number),
        _ => folder.charter().and_then(|_| results::gather(&folder, &mut Index::of(&folder, "")?)),
    }
}

impl Args {
    /// Flies whichever runs have no row yet.
    fn complete(&self, scenario: &Path, seeds: &RangeInclusive<u64>, folder: &Folder) -> Result<(), Failure> {
        let study = Study::new(self.recipe(scenario, seeds)?)?;
        let _lock = folder.take(&study)?;
        let mut index = Index::of(folder, "")?;
        let missing = |index: &Index, failed_too: bool| {
            let all = (1..=study.recipe.vary.cases())
                .flat_map(|case| seeds.clone().map(move |seed| Run { case, seed }));
            Vec::from_iter(all.filter(|&run| index.has_failed(run).is_none_or(|failed| failed && failed_too)))
        };
        let is_finished = missing(&index, self.retry_failed).is_empty();
        if self.cluster.slurm && !is_finished {
            if let Some(earlier) = Submission::last(folder) {
                match earlier.under_way()? {
                    Some(job) if self.cluster.no_wait => {
                        tracing::info!("job {job} is still under way, so nothing more is submitted");
                        return Ok(());
                    }
                    Some(_) => earlier.wait(&mut index)?,
                    None => earlier.tell_of_deaths(&mut index)?,
                }
            }
            if let runs @ [_, ..] = &missing(&index, self.retry_failed)[..] {
                let submission = Submission::submit(folder, runs, &self.cluster, self.threads)?;
                if self.cluster.no_wait {
                    return Ok(());
                }
                submission.wait(&mut index)?;
            }
        } else if !is_finished {
            fly_into(
                Journal::new(folder, "local-"),
                &study,
                &missing(&index, self.retry_failed),
                self.threads,
            )?;
        }
        // That nobody reads the headlines must not hide missing rows.
        match results::gather(folder, &mut index) {
            Ok(()) | Err(Failure::ClosedPipe) => require_none(missing(&index, false).len()),
            failure => failure,
        }
    }

    fn recipe(&self, scenario: &Path, seeds: &RangeInclusive<u64>) -> Result<Recipe, Failure> {
        let vary = Design(self.vary.clone());
        let runs = (seeds.end() - seeds.start()).saturating_add(1).saturating_mul(vary.cases() as u64);
        if vary.cases() > MOST_CASES || runs > MOST_RUNS {
            return Err(Failure::BadInput(miette!(
                help = "split it into several batches",
                "this is more than the limit of {MOST_CASES} cases, or {MOST_RUNS} runs"
            )));
        }
        let absolute = |path: &Path| path::absolute(path).unwrap_or_else(|_| path.into());
        let terrain = |path: &PathBuf| match path.to_str() {
            Some("flat" | "demo") => path.clone(),
            _ => absolute(path),
        };
        Ok(Recipe {
            scenario: absolute(scenario),
            orders: self.order.iter().map(|path| absolute(path)).collect(),
            terrain: self.terrain.paths().iter().map(terrain).collect(),
            duration_s: self.duration,
            vary,
        })
    }
}

/// Says how many runs an interrupt left undone.
fn fly_into(
    mut journal: Journal,
    study: &Study,
    runs: &[Run],
    threads: Option<NonZeroUsize>,
) -> Result<usize, Failure> {
    let (stop, mut progress) = (run::watch_for_interrupts()?, Progress::new(runs.len()));
    let flown = flight::fly_all(study, runs, threads, &stop, |row| {
        journal.add(row).map(|()| progress.count(row.run, row.error.as_deref()))
    });
    flown.and(journal.sync()).map(|()| runs.len() - progress.done)
}

fn require_none(undone: usize) -> Result<(), Failure> {
    let help = "run the same command again to fly them";
    if undone == 0 {
        Ok(())
    } else {
        Err(Failure::Other(miette!(help = help, "runs still to be flown: {undone}")))
    }
}

/// A task that Slurm has requeued goes on from its own rows. It reads no other task's.
fn serve_as_task(folder: &Folder, number: u64) -> Result<(), Failure> {
    let task = std::env::var("SLURM_ARRAY_TASK_ID").ok().and_then(|task| task.parse().ok());
    let task = task.ok_or_else(|| Failure::bad_input("only a task of a job array takes --submission"))?;
    let (charter, submission) = (folder.charter()?, Submission::numbered(folder, number));
    let (study, plan, writer) =
        (Study::new(charter.recipe.clone())?, submission.plan()?, submission.writer(task));
    folder.admit(charter, &study)?;
    let index = Index::of(folder, &writer)?;
    let runs = Vec::from_iter(plan.runs(task).filter(|&run| index.has_failed(run).is_none()));
    require_none(fly_into(Journal::new(folder, &writer), &study, &runs, plan.threads)?)
}

/// Becomes the `sortie run` that gives this row.
fn fly_alone(folder: &Folder, case: Option<NonZeroUsize>, seed: u64) -> Result<(), Failure> {
    let charter = folder.charter()?;
    let Recipe { scenario, orders, terrain, duration_s, vary } = &charter.recipe;
    let cases = vary.cases();
    let Some(case) = case.map(NonZeroUsize::get).or((cases == 1).then_some(1)).filter(|&case| case <= cases)
    else {
        let help = "give --case the number in the row's first column";
        return Err(Failure::BadInput(miette!(help = help, "the cases of this batch are 1 to {cases}")));
    };
    let out = folder.join(format!("case-{case}-seed-{seed}"));
    if out.exists() {
        let help = "move or remove that, to fly it once more";
        return Err(Failure::BadInput(miette!(
            help = help,
            "this row has been flown into {}",
            out.display()
        )));
    }
    for part in charter.differences(&Study::new(charter.recipe.clone())?) {
        tracing::warn!("{part} has changed since the batch, so this run may differ from its row");
    }
    let mut run = Command::new(std::env::current_exe()?);
    run.arg("run").arg(scenario).arg(format!("--seed={seed}"));
    run.arg(format!("--duration={}s", duration_s.unwrap_or(flight::LONGEST_S)));
    run.args(vary.changes(case).iter().map(|change| format!("--set={change}")));
    for (option, paths) in [("--order", orders), ("--terrain", terrain)] {
        run.args(paths.iter().flat_map(|path| [Path::new(option), path]));
    }
    run.arg("--out").arg(out);
    run.args(logging::is_json().then_some("--log-format=json"));
    Err(run.exec().into())
}
