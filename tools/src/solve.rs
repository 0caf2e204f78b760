//! `sortie solve`: the commanders' planner, on any problem in HDDL or PDDL.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use miette::miette;
use serde_json::json;
use sortie_behaviors::reasoning::planning::{
    Domain, Forward, Graphplan, NoPlan, Planner, Problem, SyntaxError, solve,
};
use sortie_ops_orders::{Mistake, Problems, Source};

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// The domain, in HDDL or PDDL
    domain: PathBuf,
    /// The problem, in the same language
    problem: PathBuf,
    /// Give up after this many steps of work
    #[arg(long, value_name = "STEPS", default_value_t = 200_000_000)]
    budget: u64,
    /// For PDDL, use this search alone [default: Graphplan while it is cheap, then forward]
    #[arg(long)]
    planner: Option<Search>,
    /// Print the steps with their partial order, the causal links and the decisions, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Search {
    /// The fewest stages of steps that can be done at the same time
    Graphplan,
    /// Any plan, quickly
    Forward,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let domain = read(&args.domain, Domain::parse)?;
    let problem = read(&args.problem, |text| Problem::parse(&domain, text))?;
    let budget = args.budget;
    let plan = match args.planner {
        None => solve(&domain, &problem, budget),
        Some(Search::Graphplan) => Graphplan { budget }.plan(&domain, &problem),
        Some(Search::Forward) => Forward { budget }.plan(&domain, &problem),
    };
    let plan = plan.map_err(|error| match error {
        NoPlan::OverBudget => {
            Failure::Other(miette!(help = format!("raise --budget above {budget}"), "{error}"))
        }
        NoPlan::Misfit(_) => Failure::bad_input(error),
        NoPlan::Unsolvable { .. } => Failure::other(error),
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

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, SyntaxError>) -> Result<T, Problems> {
    let source = Source::open_plain(path)?;
    parse(&source.text).map_err(|error| {
        let mistake =
            Mistake::new(format!("{}, {error}", source.name), "docs/planner.md says what can be read");
        source.spot(error.span).problem(mistake).into()
    })
}
