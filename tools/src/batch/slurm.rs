//! A batch as a job array. The submitter and the tasks share nothing but the folder.
//!
//! Each submission is a numbered folder under `slurm/`, with its plan, its job's id and its tasks' logs.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use miette::miette;
use serde::{Deserialize, Serialize};

use super::design::Run;
use super::folder::{FORMAT, Folder, SLURM};
use super::journal::Index;
use super::progress::Progress;
use crate::failure::Failure;
use crate::logging;

const PLAN: &str = "plan.json";
const JOB: &str = "job.json";
/// The command comes as the script's arguments, so no shell ever reads a path.
const SCRIPT: (&str, &str) = ("task.sh", "#!/bin/sh\nexec \"$@\"\n");
/// Enough that a task's start costs little, and as many tasks as most sites let one user queue.
const USUAL_RUNS_A_TASK: usize = 100;
const USUAL_MOST_TASKS: usize = 1000;
const LONGEST_POLL: Duration = Duration::from_secs(30);
const MOST_FAILED_POLLS: u32 = 20;
const MOST_DEATHS_TOLD: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmOptions {
    /// Submit the runs as a job array, wait for it, and gather the results
    #[arg(long)]
    pub slurm: bool,
    /// How many tasks share the runs, within the site's limit [default: one for each 100 runs, up to 1000]
    #[arg(long, value_name = "N", requires = "slurm")]
    tasks: Option<NonZeroUsize>,
    /// Only submit; the same command again waits and gathers
    #[arg(long, requires = "slurm")]
    pub no_wait: bool,
    /// After --, the site's own options for sbatch
    #[arg(last = true, value_name = "SBATCH OPTIONS", requires = "slurm")]
    site_options: Vec<OsString>,
}

/// A case, and its first and last seeds.
type Stretch = (usize, u64, u64);

#[derive(Serialize, Deserialize)]
pub struct Plan {
    format: u32,
    pub threads: Option<NonZeroUsize>,
    tasks: Vec<Vec<Stretch>>,
}

impl Plan {
    /// No task has two runs more than another.
    fn new(runs: &[Run], tasks: usize, threads: Option<NonZeroUsize>) -> Self {
        let share = |task: usize| {
            let runs = &runs[task * runs.len() / tasks..(task + 1) * runs.len() / tasks];
            let stretches = runs.chunk_by(|a, b| a.case == b.case && a.seed + 1 == b.seed);
            stretches.map(|runs| (runs[0].case, runs[0].seed, runs[runs.len() - 1].seed)).collect()
        };
        Self { format: FORMAT, threads, tasks: (0..tasks).map(share).collect() }
    }

    pub fn runs(&self, task: usize) -> impl Iterator<Item = Run> {
        let stretches = self.tasks.get(task).into_iter().flatten();
        stretches.flat_map(|&(case, first, last)| (first..=last).map(move |seed| Run { case, seed }))
    }
}

#[derive(Serialize, Deserialize)]
struct Job {
    format: u32,
    id: u64,
    cluster: Option<String>,
}

impl Job {
    fn is_queued(&self) -> Result<bool, String> {
        let mut squeue = Command::new("squeue");
        squeue.args(["--noheader", "--all", "--me", "--format=%F"]);
        squeue.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        // A user's own defaults could hide the job.
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_"))
        {
            squeue.env_remove(name);
        }
        Ok(ask(&mut squeue)?.lines().any(|line| line.trim().parse() == Ok(self.id)))
    }
}

/// What one of Slurm's commands prints, or why it failed.
fn ask(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| format!("cannot run {name}: {error}"))?;
    let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if !output.status.success() {
        return Err(format!("{name} failed: {}", log.trim()));
    }
    log.lines().for_each(|line| tracing::warn!("{line}"));
    Ok(out)
}

/// The most tasks in one array, by the site's configuration.
fn most_tasks(configuration: &str) -> usize {
    let limit = |name: &str| {
        let after = configuration.split_once(name)?.1.trim_start_matches([' ', '=']);
        after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(limit).min().unwrap_or(USUAL_MOST_TASKS)
}

pub struct Submission<'a> {
    folder: &'a Folder,
    number: u64,
}

impl<'a> Submission<'a> {
    pub fn numbered(folder: &'a Folder, number: u64) -> Self {
        Self { folder, number }
    }

    fn all(folder: &'a Folder) -> impl Iterator<Item = Self> {
        (1..).map(move |number| Self { folder, number }).take_while(|it| it.folder.join(it.file("")).exists())
    }

    /// The latest, if Slurm took it.
    pub fn last(folder: &'a Folder) -> Option<Self> {
        Self::all(folder).last().filter(|it| folder.join(it.file(JOB)).exists())
    }

    /// Its job's id, until Slurm has finished with that.
    pub fn under_way(&self) -> Result<Option<u64>, Failure> {
        let job = self.job()?;
        Ok(job.is_queued().map_err(Failure::other)?.then_some(job.id))
    }

    pub fn submit(
        folder: &'a Folder,
        runs: &[Run],
        options: &SlurmOptions,
        threads: Option<NonZeroUsize>,
    ) -> Result<Self, Failure> {
        let is_ours = |option: &&OsString| {
            ["--array", "-a", "--wrap"]
                .iter()
                .any(|ours| option.as_encoded_bytes().starts_with(ours.as_bytes()))
        };
        if let Some(option) = options.site_options.iter().find(is_ours) {
            let help = "Sortie makes the array, and --tasks sets its size";
            return Err(Failure::BadInput(miette!(
                help = help,
                "{} cannot be passed to sbatch",
                option.display()
            )));
        }
        let configuration = ask(Command::new("scontrol").args(["show", "config"])).map_err(|why| {
            Failure::Other(miette!(
                help = "--slurm works where sbatch does; leave it out to fly the runs here",
                "{why}"
            ))
        })?;
        let usual = runs.len().div_ceil(USUAL_RUNS_A_TASK).min(USUAL_MOST_TASKS);
        let tasks = options
            .tasks
            .map_or(usual, NonZeroUsize::get)
            .min(most_tasks(&configuration))
            .clamp(1, runs.len());

        let submission = Self { folder, number: Self::all(folder).count() as u64 + 1 };
        let home = path::absolute(folder.join(submission.file("")))?;
        fs::create_dir_all(&home).map_err(|error| folder.unwritable(&error))?;
        folder.replace_json(submission.file(PLAN), &Plan::new(runs, tasks, threads))?;
        folder.replace(submission.file(SCRIPT.0), |out| out.write_all(SCRIPT.1.as_bytes()))?;
        let mut sbatch = Command::new("sbatch");
        // Of two that clash the later counts, so the site's options can replace these.
        sbatch.args(["--job-name=sortie", "--open-mode=append", "--output"]).arg(log_pattern(&home));
        sbatch.args(threads.map(|threads| format!("--cpus-per-task={threads}"))).args(&options.site_options);
        sbatch.args(["--parsable", &format!("--array=0-{}", tasks - 1)]).arg(home.join(SCRIPT.0));
        sbatch.arg(std::env::current_exe()?).args(["batch", "--submission", &submission.number.to_string()]);
        sbatch
            .arg("--out")
            .arg(path::absolute(&folder.0)?)
            .args(logging::is_json().then_some("--log-format=json"));
        let answer = ask(&mut sbatch).map_err(Failure::bad_input)?;

        let answer = answer.lines().last().unwrap_or_default().trim();
        let (id, cluster) =
            answer.split_once(';').map_or((answer, None), |(id, name)| (id, Some(name.into())));
        let id =
            id.parse().map_err(|_| Failure::other(format!("sbatch gave no job's id, but \"{answer}\"")))?;
        tracing::info!(job = id, tasks, runs = runs.len(), "submitted");
        folder.replace_json(submission.file(JOB), &Job { format: FORMAT, id, cluster })?;
        Ok(submission)
    }

    fn file(&self, name: &str) -> PathBuf {
        Path::new(SLURM).join(self.number.to_string()).join(name)
    }

    pub fn plan(&self) -> Result<Plan, Failure> {
        self.folder.read_json(self.file(PLAN))
    }

    fn job(&self) -> Result<Job, Failure> {
        self.folder.read_json(self.file(JOB))
    }

    /// How the names of a task's journals start.
    pub fn writer(&self, task: usize) -> String {
        format!("slurm-{}-{task}-", self.number)
    }

    /// Until the job has left the queue.
    pub fn wait(&self, index: &mut Index) -> Result<(), Failure> {
        let (job, plan) = (self.job()?, self.plan()?);
        let runs = || (0..plan.tasks.len()).flat_map(|task| plan.runs(task));
        tracing::info!(
            "waiting for job {0}, which goes on if this is stopped; `scancel {0}` ends it",
            job.id
        );
        let mut progress = Progress::new(runs().count());
        let (mut pause, mut failures) = (Duration::from_secs(1), 0);
        loop {
            let is_queued = job.is_queued();
            index.refresh()?;
            let rows = Vec::from_iter(runs().filter_map(|run| index.has_failed(run)));
            progress.show(rows.len(), rows.iter().filter(|&&has_failed| has_failed).count());
            match is_queued {
                Ok(false) => break,
                Ok(true) => failures = 0,
                Err(why) if failures == MOST_FAILED_POLLS => return Err(Failure::other(why)),
                Err(_) => failures += 1,
            }
            sleep(pause);
            pause = pause.mul_f64(1.1).min(LONGEST_POLL);
        }
        drop(progress);
        self.tell_of_deaths(index)
    }

    /// Of each task that left runs undone.
    pub fn tell_of_deaths(&self, index: &mut Index) -> Result<(), Failure> {
        let (job, plan) = (self.job()?, self.plan()?);
        index.refresh()?;
        let undone = |task| (task, plan.runs(task).filter(|&run| index.has_failed(run).is_none()).count());
        for (task, undone) in (0..plan.tasks.len()).map(undone).filter(|it| it.1 > 0).take(MOST_DEATHS_TOLD) {
            let log = self.folder.join(self.file(&format!("{task}.log")));
            let cause = if log.exists() { format!("see {}", log.display()) } else { "it left no log".into() };
            tracing::warn!("task {}_{task} ended with {undone} of its runs undone; {cause}", job.id);
        }
        Ok(())
    }
}

/// To Slurm, a `%` in a log's path starts a field.
fn log_pattern(folder: &Path) -> String {
    format!("{}%a.log", folder.display().to_string().replace('%', "%%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_run_goes_to_one_task() {
        let all = (1..=3).flat_map(|case| [1, 2, 3, 7, u64::MAX].map(|seed| Run { case, seed }));
        let runs = Vec::from_iter(all);
        for tasks in 1..=runs.len() {
            let plan = Plan::new(&runs, tasks, None);
            assert!((0..tasks).all(|task| plan.runs(task).count() >= runs.len() / tasks));
            assert_eq!(Vec::from_iter((0..tasks).flat_map(|task| plan.runs(task))), runs);
        }
    }

    #[test]
    fn a_stored_submission_of_format_1_is_read() {
        let folder = Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/batch/format-1"));
        let submission = Submission { folder: &folder, number: 1 };
        let (plan, job) = (submission.plan().unwrap(), submission.job().unwrap());
        assert_eq!(Vec::from_iter(plan.runs(1)), [1, 2, 3].map(|seed| Run { case: 2, seed }));
        assert_eq!((plan.threads, job.id, job.cluster), (NonZeroUsize::new(2), 41, None));
    }

    #[test]
    fn an_array_keeps_within_both_of_the_sites_limits() {
        assert_eq!(most_tasks("MaxArraySize            = 5001\nMaxJobCount = 10"), 5001);
        assert_eq!(most_tasks("MaxArraySize = 5001\nSchedulerParameters = defer,max_array_tasks=30,x=1"), 30);
    }
}
