//! Prints the tables of the manual's pages on crews, commanders and lifts.

use std::fmt::Write;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;
use sortie_behaviors::interface::{Note, Outcome};
use sortie_behaviors::reasoning::learning::Experience;
use sortie_federate::record::What;
use sortie_federate::world::TICKS_PER_S;
use sortie_ops_orders::Reading;
use sortie_terrain::{Atlas, LatLon, Offset};
use sortie_tests::campaign::{Kind, sortie, theatres};
use sortie_tests::learning::{jammers, score, train};
use sortie_tests::{Mission, trials};

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    Talk,
    Temperament,
    Perception,
    Planning,
    Stations,
    Learning,
}

#[derive(Parser)]
struct Args {
    table: Table,
    #[arg(long, default_value_t = 100)]
    seeds: u64,
}

fn main() {
    let Args { table, seeds } = Args::parse();
    match table {
        Table::Talk => talk(seeds),
        Table::Temperament => temperament(seeds),
        Table::Perception => perception(),
        Table::Learning => learning(seeds),
        Table::Planning => planning(seeds),
        Table::Stations => stations(seeds),
    }
}

/// The number achieved; and the mean losses, minutes and messages.
fn fly(seeds: u64, mission: impl Fn(u64) -> Mission + Sync) -> (usize, [f64; 3]) {
    let one = |seed| {
        let run = mission(seed).fly();
        run.faults.iter().for_each(|fault| eprintln!("seed {seed}: {fault}"));
        (
            run.outcome() == Outcome::Achieved,
            [
                run.unit("A CO").lost as f64,
                run.summary.simulated_seconds / 60.0,
                run.summary.radio_messages as f64,
            ],
        )
    };
    let runs: Vec<_> = (1..=seeds).into_par_iter().map(one).collect();
    (
        runs.iter().filter(|run| run.0).count(),
        [0, 1, 2].map(|at| runs.iter().map(|run| run.1[at]).sum::<f64>() / seeds as f64),
    )
}

/// Three companies each fly seeds of their own. At each stage they share out the same `seeds` others.
fn learning(seeds: u64) {
    for is_jamming in [true, false] {
        println!("Jamming: {is_jamming}\n| Missions flown | Missiles a kill | Achieved | Aircraft lost |");
        let (mission, mut flown) = (jammers(is_jamming), 0);
        let mut companies = vec![Experience::default(); 3];
        for missions in [0, 1, 2, 3, 5, 10, 20] {
            let more = |(company, so_far)| {
                train(&mission, so_far, (flown..missions).map(|it| 1000 * (1 + company as u64) + it))
            };
            (companies, flown) = (companies.into_par_iter().enumerate().map(more).collect(), missions);
            let one = |seed: u64| {
                let run = mission.clone().experience(companies[seed as usize % 3].clone()).seed(seed).run();
                let [fired, kills] = score(&run);
                [fired, kills, usize::from(run.outcome() == Outcome::Achieved), run.unit("A CO").lost]
            };
            let runs: Vec<_> = (1..=seeds).into_par_iter().map(one).collect();
            let [fired, kills, achieved, lost] =
                [0, 1, 2, 3].map(|at| runs.iter().map(|run| run[at]).sum::<usize>());
            println!("| {missions} | {:.2} | {achieved} of {seeds} | {lost} |", fired as f64 / kills as f64);
        }
    }
}

fn talk(seeds: u64) {
    let theatres = theatres();
    for talk in ["everything", "selective", "silence"] {
        let mission = |seed| {
            sortie(seed, Kind::Plain, &theatres).mission.edit("<signal", &format!(r#"<signal talk="{talk}""#))
        };
        let (achieved, [_, minutes, messages]) = fly(seeds, mission);
        println!("| `{talk}` | {messages:.0} | {achieved} | {minutes:.1} |");
    }
}

/// Three air defence guns lie near the routes. In a fast world they turn up somewhere else every 40 s.
fn changing_world(seed: u64, crew: &str, is_fast: bool) -> Mission {
    let mut chance = Pcg32::seed_from_u64(seed);
    let mut near_a_route = || {
        let along = LatLon::new(36.680, -84.320).moved(Offset::new(7000.0, -2200.0) * chance.random::<f64>());
        along.moved(Offset::new(0.0, chance.random_range(-1500.0..3000.0)))
    };
    let mut xml = String::from(r#"<force side="opposing">"#);
    (1..=3).for_each(|gun| {
        write!(xml, r#"<unit name="G{gun}" at="{}"><platform type="ZSU-23-4"/></unit>"#, near_a_route())
            .unwrap()
    });
    xml += "</force><umpire>";
    for (time_s, gun) in
        (40..1500).step_by(40).flat_map(|time_s| (1..=3).map(move |gun| (time_s, gun))).filter(|_| is_fast)
    {
        write!(
            xml,
            r#"<revive time="{time_s} s" unit="G{gun}"/><move time="{time_s} s" unit="G{gun}" to="{}"/>"#,
            near_a_route()
        )
        .unwrap();
    }
    Mission::deep_attack()
        .edit("<platform", &format!("<crew {crew}/><platform"))
        .with(&(xml + "</umpire>"))
        .seed(seed)
}

fn temperament(seeds: u64) {
    let crews = [
        r#"commitment="blind""#,
        r#"commitment="single-minded""#,
        r#"reconsider="30 s""#,
        r#"reconsider="1 s""#,
        r#"reconsider="0.25 s""#,
        r#"fatigue="95%""#,
    ];
    for crew in crews {
        let cells = [false, true].map(|is_fast| {
            let (achieved, [lost, minutes, _]) = fly(seeds, |seed| changing_world(seed, crew, is_fast));
            format!("{achieved} | {lost:.2} | {minutes:.1}")
        });
        println!("| `{crew}` | {} | {} |", cells[0], cells[1]);
    }
}

fn on_one_thread(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work);
}

fn perception() {
    on_one_thread(|| {
        for tanks in [50, 5000] {
            let once = || {
                let (setting, mut world, _) = trials::crowd(tanks, None);
                let mut spent = Duration::ZERO;
                for tick in 0..200 * TICKS_PER_S {
                    let began = Instant::now();
                    world.step(&setting);
                    // The world's index is made on these ticks, and the pilot never thinks on them.
                    spent += if tick.is_multiple_of(TICKS_PER_S) { Duration::ZERO } else { began.elapsed() };
                    world.output = Default::default();
                }
                spent / 200
            };
            println!(
                "among {tanks}: {:.1?} for each simulated second",
                (0..15).map(|_| once()).min().unwrap()
            );
        }
    });
    let (thought_m, straight_m) = trials::prediction_errors_m(100);
    println!("prediction: {thought_m:.0} m off, against {straight_m:.0} m for a straight line");
}

/// On one thread an estimate is worked out in the tick that delivers it, so that tick is timed.
fn planning(seeds: u64) {
    let theatres = theatres();
    on_one_thread(|| {
        let mut times = [("full order", Vec::new()), ("bare order", Vec::new()), ("repair", Vec::new())];
        for (seed, kind) in (1..=seeds).flat_map(|seed| [(seed, Kind::Plain), (seed, Kind::Bare)]) {
            let (_, setting, mut world) = sortie(seed, kind, &theatres).mission.begin();
            while !world.is_over() {
                let began = Instant::now();
                world.step(&setting);
                let spent = began.elapsed();
                for event in std::mem::take(&mut world.output).events {
                    match event.what {
                        What::Note(Note::Backbrief { .. }) => {
                            times[usize::from(kind == Kind::Bare)].1.push(spent)
                        }
                        What::Note(Note::PlanRepaired { .. }) => times[2].1.push(spent),
                        _ => {}
                    }
                }
            }
        }
        for (what, times) in &mut times {
            times.sort();
            let at = |share: f64| times[((times.len() - 1) as f64 * share) as usize];
            println!("| {what} | {} | {:.1?} | {:.1?} | {:.1?} |", times.len(), at(0.5), at(0.95), at(1.0));
        }
    });
}

fn stations(seeds: u64) {
    let lifts = [
        "../../shared/examples/big-lift.xml",
        "scenarios/lifts/sao-tome.xml",
        "scenarios/lifts/white-mountains.xml",
    ];
    for path in lifts.map(|path| std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)) {
        let scenario = Reading::scenario(&path).unwrap().scenario;
        let mut atlas = Atlas::open(&scenario.terrain.paths, false).unwrap();
        atlas.load_around(&scenario.places(), 30e3).unwrap();
        let mission = Mission::new(std::fs::read_to_string(&path).unwrap(), atlas.terrain());
        let off_station_m = |seed| {
            let run = mission.clone().seed(seed).run();
            [run.off_station_m("fly GOLD"), run.off_station_m("fly SILVER")].concat()
        };
        let mut off_m: Vec<f64> = (1..=seeds).into_par_iter().flat_map(off_station_m).collect();
        off_m.sort_by(f64::total_cmp);
        let near = 100.0 * off_m.partition_point(|&it| it < 300.0) as f64 / off_m.len() as f64;
        let [median, ninth] = [5, 9].map(|tenths| off_m[off_m.len() * tenths / 10]);
        println!(
            "| {} | {near:.1}% within 300 m | median {median:.0} m | 90% within {ninth:.0} m |",
            scenario.name
        );
    }
}
