//! Flies seeded missions against the checker. `--print SEED` gives the scenario that `sortie run --seed SEED` replays.

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::Parser;
use rayon::prelude::*;
use sortie_behaviors::interface::Outcome;
use sortie_tests::campaign::{Kind, sortie, theatres};

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1)]
    first: u64,
    #[arg(long, default_value_t = 1000)]
    count: u64,
    #[arg(long, value_enum, default_value_t = Kind::Faults)]
    kind: Kind,
    #[arg(long, value_name = "SEED")]
    print: Option<u64>,
}

fn main() -> ExitCode {
    let (args, theatres) = (Args::parse(), theatres());
    if let Some(seed) = args.print {
        print!("{}", sortie(seed, args.kind, &theatres).mission.xml);
        return ExitCode::SUCCESS;
    }
    let fly = |seed| {
        let sortie = sortie(seed, args.kind, &theatres);
        let run = sortie.mission.fly();
        if !run.faults.is_empty() || (sortie.is_light && run.outcome() != Outcome::Achieved) {
            println!(
                "seed {seed}: {} ({}), {} lost; {}",
                run.outcome(),
                run.reason(),
                run.unit(&run.summary.orders[0].unit).lost,
                run.faults.join("; ")
            );
        }
        (
            sortie.is_light,
            run.outcome(),
            run.unit(&run.summary.orders[0].unit).lost,
            !run.faults.is_empty(),
            run.summary.simulated_seconds,
        )
    };
    let results: Vec<_> = (args.first..args.first + args.count).into_par_iter().map(fly).collect();
    for (label, light) in [("light faults", true), ("heavy faults", false)] {
        let runs: Vec<_> = results.iter().filter(|run| run.0 == light).collect();
        if runs.is_empty() {
            continue;
        }
        let mut outcomes = BTreeMap::<_, usize>::new();
        runs.iter().for_each(|run| *outcomes.entry(run.1.to_string()).or_default() += 1);
        let cheap = runs.iter().filter(|run| run.1 == Outcome::Achieved && run.2 <= 2).count();
        let minutes = runs.iter().map(|run| run.4 / 60.0).sum::<f64>() / runs.len() as f64;
        println!(
            "{label}: {} missions, {outcomes:?}; {cheap} achieved with at most two losses; {minutes:.0} min on average",
            runs.len()
        );
    }
    let faulty = results.iter().filter(|run| run.3).count();
    println!("{faulty} of {} missions had a fault", results.len());
    if faulty == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
