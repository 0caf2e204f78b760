//! `sortie check`: validates files, and says what it understood.

mod json;
mod words;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use sortie_ops_orders::{Order, Problems, Reading, Task};

use crate::failure::Failure;
use crate::load::{FIXED_START, Stage, TerrainChoice};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, each followed by any orders and overlays for it; or those alone. Sortie's XML, C2SIM, MSDL, KML or GeoJSON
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
    let notes =
        readings.iter().map(|reading| notes(reading, &args.terrain)).collect::<Result<Vec<_>, _>>()?;
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", json::describe(&readings, notes.concat()))?;
    } else {
        for (reading, notes) in readings.iter().zip(&notes) {
            words::describe(&mut out, reading, notes)?;
        }
    }
    Ok(out.flush()?)
}

/// The reader's doubts, and whatever would keep a run from doing what the files say.
fn notes(reading: &Reading, terrain: &TerrainChoice) -> Result<Vec<String>, Failure> {
    let (mut notes, mut gaps) = (Vec::new(), Vec::new());
    if terrain.is_named_for(reading) {
        gaps = Stage::new(reading, terrain, FIXED_START)?.gaps(reading);
    } else if !reading.orders_only {
        notes.push("the scenario names no terrain, so a run needs --terrain".into());
    }
    if reading.orders_only && !reading.scenario.orders.is_empty() {
        notes.push("there is no scenario, so the units were not checked; name it before the order".into());
    }
    notes.extend(reading.notes.iter().chain(&gaps).map(|doubt| format!("{doubt}; {}", doubt.mistake.cure)));
    for order in own_orders(reading) {
        for task in &order.tasks {
            if let Task::Unsupported { name, .. } = task {
                notes.push(format!("{}: {name} is not supported, so {} will decline it", order.id, order.to));
            }
        }
    }
    Ok(notes)
}

/// Those that were written in Sortie's XML. The rest are listed as their C2SIM has them.
fn own_orders(reading: &Reading) -> impl Iterator<Item = &Order> {
    let translated: BTreeSet<_> = reading.c2sim_orders.iter().flat_map(|order| &order.parts).collect();
    reading.scenario.orders.iter().filter(move |order| !translated.contains(&order.id))
}
