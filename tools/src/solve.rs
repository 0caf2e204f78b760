//! `sortie solve`: the commanders' planner, on any problem in HDDL or PDDL.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use miette::miette;
use serde_json::json;
use sortie_behaviors::reasoning::planning::{Domain, NoPlan, Problem, SyntaxError, solve};
use sortie_ops_orders::Mistake;

use crate::failure::Failure;

const MOST_MEGABYTES: u64 = 16;
/// A longer line is not quoted in an error.
const MOST_QUOTED: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    /// The domain, in HDDL or PDDL
    domain: PathBuf,
    /// The problem, in the same language
    problem: PathBuf,
    /// Give up after this many steps of work
    #[arg(long, value_name = "STEPS", default_value_t = 200_000_000)]
    budget: u64,
    /// Print the steps with their partial order, the causal links and the decisions, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let domain = read(&args.domain, Domain::parse)?;
    let problem = read(&args.problem, |text| Problem::parse(&domain, text))?;
    let plan = solve(&domain, &problem, args.budget).map_err(|error| match error {
        NoPlan::OverBudget => {
            Failure::Other(miette!(help = format!("raise --budget above {}", args.budget), "{error}"))
        }
        _ => Failure::other(error),
    })?;
    let text = if args.json {
        let json = json!({
            "steps": Vec::from_iter(plan.steps()),
            "links": Vec::from_iter(plan.links()),
            "decisions": Vec::from_iter(plan.decisions()),
        });
        format!("{json}\n")
    } else if problem.is_flat() {
        plan.to_string()
    } else {
        plan.competition_text()
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, SyntaxError>) -> Result<T, Failure> {
    let name = path.display().to_string();
    let (mut bytes, limit) = (Vec::new(), MOST_MEGABYTES << 20);
    let length = File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::bad_input(format!("cannot read {name}: {error}")))?;
    if length as u64 > limit {
        return Err(Failure::bad_input(format!("{name} is larger than the limit of {MOST_MEGABYTES} MB")));
    }
    // Names and lines are shown on a terminal, which would obey control codes.
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
    parse(&text).map_err(|error| {
        let message = Mistake::new(format!("{name}, {error}"), "").cause;
        let line = text.lines().nth(error.line - 1).filter(|line| line.len() <= MOST_QUOTED);
        let quote = line
            .map(|line| format!("\n{}\n{:>column$}", line.replace('\t', " "), '^', column = error.column));
        Failure::bad_input(message + &quote.unwrap_or_default())
    })
}
