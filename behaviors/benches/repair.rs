//! Times the solving and repair of a courier's round, at three sizes.

use std::error::Error;
use std::time::{Duration, Instant};

use sortie_behaviors::reasoning::planning::{Domain, Problem, repair, solve};

const BUDGET: u64 = 1_000_000_000;

fn best_of_many<T>(work: impl Fn() -> T) -> (Duration, T) {
    let timed = |_| {
        let start = Instant::now();
        drop(work());
        start.elapsed()
    };
    ((0..20).map(timed).min().unwrap_or_default(), work())
}

fn main() -> Result<(), Box<dyn Error>> {
    let domain = Domain::parse(include_str!("../tests/planning/courier.hddl"))?;
    for parcels in [8, 80, 800] {
        let mut town = Problem::new(&domain);
        town.fact("at", &["depot"])?;
        for number in 0..parcels {
            let [parcel, locker, high, low] =
                ["parcel", "locker", "high", "low"].map(|it| format!("{it}{number}"));
            town.object(&parcel, "parcel")?.object(&locker, "place")?.fact("accepts", &[&locker, &parcel])?;
            for road in [high, low] {
                town.object(&road, "road")?.fact("joins", &[&road, "depot", &locker])?;
                town.fact("joins", &[&road, &locker, "depot"])?;
            }
            town.task("deliver", &[&parcel])?;
        }
        let (solving, plan) = best_of_many(|| solve(&domain, &town, BUDGET));
        let plan = plan?;
        town.fact("closed", &["high3"])?;
        let (repairing, repaired) = best_of_many(|| repair(&domain, &plan, &town, BUDGET));
        let (steps, bytes, changed) =
            (plan.steps().count(), postcard::to_stdvec(&plan)?.len(), repaired?.added.len());
        println!(
            "{steps} steps, {bytes} bytes: solved in {solving:.2?}; {changed} steps replaced in {repairing:.2?}"
        );
    }
    Ok(())
}
