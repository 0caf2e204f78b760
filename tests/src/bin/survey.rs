//! The figures of docs/survey.md.

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use rayon::prelude::*;
use sortie_behaviors::interface::Outcome;
use sortie_federate::record::UnitSummary;
use sortie_tests::campaign::theatres;
use sortie_tests::mapf::{Grid, MAPS};
use sortie_tests::{shared_data, survey};

#[derive(Parser)]
enum Table {
    /// The conflict solver on the path-finding benchmarks
    Mapf,
    /// Small surveys against their optimum
    Optimum,
    /// A hundred aircraft and five hundred targets
    Hundred {
        #[arg(long, default_value_t = 2)]
        count: u64,
        /// Print the first scenario instead
        #[arg(long)]
        print: bool,
    },
    /// Seeded surveys on every terrain, with faults
    Campaign {
        #[arg(long, default_value_t = 1)]
        first: u64,
        #[arg(long, default_value_t = 500)]
        count: u64,
        /// Print the first scenario instead, which `sortie run --seed FIRST` replays
        #[arg(long)]
        print: bool,
    },
}

fn main() -> ExitCode {
    match Table::parse() {
        Table::Mapf => mapf(),
        Table::Optimum => optimum(),
        Table::Hundred { print: true, .. } => print!("{}", survey::plain(100, 500, 14_000.0, 1).0.xml),
        Table::Hundred { count, .. } => (1..=count).for_each(hundred),
        Table::Campaign { first, print: true, .. } => print!("{}", survey::wild(first, &theatres()).xml),
        Table::Campaign { first, count, .. } => return campaign(first..first + count),
    }
    ExitCode::SUCCESS
}

fn mapf() {
    let Some(folder) = shared_data("planning/mapf") else { return };
    for (map, scenario) in MAPS.into_iter().flat_map(|(map, _)| [(map, 1), (map, 2)]) {
        let grid = Grid::read(&folder, map, scenario, 0);
        let timed = (0..9).map(|_| (Instant::now(), grid.network().solve(&grid.journeys).unwrap()));
        let (time, ways) = timed.map(|(start, ways)| (start.elapsed(), ways)).min_by_key(|it| it.0).unwrap();
        println!("{map}, scenario {scenario}: {time:.1?}, {:.3} times the lower bound", grid.cost(&ways));
    }
}

fn optimum() {
    for (ground, is_flat) in [("flat", true), ("hills", false)] {
        let ratios: Vec<_> =
            (1..=120).into_par_iter().map(|seed| survey::against_optimum(seed, is_flat)).collect();
        for (at, until) in ["last target", "last landing"].into_iter().enumerate() {
            let over = ratios.iter().map(|ratio| 100.0 * (ratio[at] - 1.0));
            let (mean, worst) = (over.clone().sum::<f64>() / ratios.len() as f64, over.fold(0.0, f64::max));
            println!(
                "{ground}, to the {until}: {mean:.1}% over the optimum on average, {worst:.1}% at worst"
            );
        }
    }
}

fn hundred(seed: u64) {
    let run = survey::fly(&survey::plain(100, 500, 14_000.0, seed).0);
    let (launches, minutes) = (run.launches(), run.summary.simulated_seconds / 60.0);
    let (reason, closest_m) = (run.reason(), run.closest_pass_m());
    println!(
        "seed {seed}: {reason}; {launches} launches; {minutes:.1} min; closest pass {closest_m:.0} m; faults {:?}",
        run.faults
    );
}

fn campaign(seeds: std::ops::Range<u64>) -> ExitCode {
    let theatres = theatres();
    let fly = |seed| {
        let run = survey::fly(&survey::wild(seed, &theatres));
        // A target in a closed area is the order's own fault, and a flight that is all lost can do no more.
        let is_excused = |part: &str| part.ends_with("served") || part.contains("closed area");
        let is_short = run.unit("UAS").lost < run.unit("UAS").started
            && run.outcome() != Outcome::Achieved
            && !run.reason().split("; ").all(is_excused);
        if !run.faults.is_empty() || is_short {
            let UnitSummary { started, lost, .. } = run.unit("UAS");
            println!("seed {seed}: {}; {lost} of {started} lost; {}", run.reason(), run.faults.join("; "));
        }
        (!run.faults.is_empty(), is_short, run.closest_pass_m(), run.summary.simulated_seconds / 60.0)
    };
    let runs: Vec<_> = seeds.into_par_iter().map(fly).collect();
    let (faulty, short) = (runs.iter().filter(|run| run.0).count(), runs.iter().filter(|run| run.1).count());
    let (closest_m, longest) =
        runs.iter().fold((f64::MAX, 0.0), |(m, min), run| (run.2.min(m), run.3.max(min)));
    println!("{faulty} of {} surveys had a fault, and {short} left open targets unserved", runs.len());
    println!("The closest pass was {closest_m:.0} m, and the longest survey took {longest:.0} min");
    if faulty == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
