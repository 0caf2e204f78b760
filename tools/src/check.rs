//! `sortie check`: validates files, and says what it understood.

mod json;
mod words;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use sortie_ops_orders::{Problems, Reading, Task};

use crate::failure::Failure;
use crate::load::{FIXED_START, Stage, TerrainChoice};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, each followed by any order files for it; or orders alone
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    terrain: TerrainChoice,
    /// Print the units, orders and notes as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let groups = args.files.chunk_by(|_, next| !Reading::is_scenario(next));
    let readings = Problems::gather(groups.map(Reading::files))?;
    for reading in readings.iter().filter(|reading| args.terrain.is_named_for(reading)) {
        Stage::new(reading, &args.terrain, FIXED_START)?;
    }
    let notes = |reading: &Reading| notes(reading, &args.terrain);
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", json::describe(&readings, readings.iter().flat_map(notes).collect()))?;
    } else {
        for reading in &readings {
            words::describe(&mut out, reading, &notes(reading))?;
        }
    }
    Ok(out.flush()?)
}

/// The reader's doubts, and whatever would keep a run from doing what the files say.
fn notes(reading: &Reading, terrain: &TerrainChoice) -> Vec<String> {
    let mut notes = Vec::new();
    if reading.orders_only {
        notes.push("there is no scenario, so the units were not checked; name it before the order".into());
    } else if !terrain.is_named_for(reading) {
        notes.push("the scenario names no terrain, so a run needs --terrain".into());
    }
    let obstacles = reading.check_runnable().err().filter(|_| !reading.orders_only);
    let doubts = reading.notes.iter().chain(obstacles.iter().flat_map(Problems::iter));
    notes.extend(doubts.map(|doubt| format!("{doubt}; {}", doubt.mistake.cure)));
    for order in &reading.scenario.orders {
        for task in &order.tasks {
            if let Task::Unsupported { name, .. } = task {
                notes.push(format!(
                    "{}: <{name}> is not supported, so {} will decline it",
                    order.id, order.to
                ));
            }
        }
    }
    notes
}
