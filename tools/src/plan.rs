//! `sortie plan`: each commander's backbrief, without flying.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter::successors;
use std::path::PathBuf;

use sortie_behaviors::interface::{Note, Setting};
use sortie_federate::record::What;
use sortie_federate::world::World;
use sortie_ops_orders::{Order, Reading, Scenario, Start, Unit};

use crate::experience::Memory;
use crate::failure::Failure;
use crate::load::{FIXED_START, Stage, TerrainChoice};

#[derive(clap::Args)]
pub struct Args {
    scenario: PathBuf,
    /// One more order; repeats
    #[arg(long, value_name = "FILE")]
    order: Vec<PathBuf>,
    #[command(flatten)]
    terrain: TerrainChoice,
    #[command(flatten)]
    memory: Memory,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let reading = Reading::files([&args.scenario].into_iter().chain(&args.order))?;
    reading.check_runnable()?;
    let scenario = &reading.scenario;
    let mut setting = Stage::new(&reading, &args.terrain, scenario.start.unwrap_or(FIXED_START))?.setting;
    setting.experience = args.memory.recall()?.into();
    let mut out = io::stdout().lock();
    if scenario.orders.is_empty() {
        writeln!(out, "The scenario has no orders.")?;
    }
    for order in &scenario.orders {
        tell(&mut out, order, &rehearse(order, scenario, &setting))?;
        writeln!(out)?;
    }
    Ok(())
}

/// A world in which the units have got their order as they would in a run, but it is never released.
pub fn rehearse(order: &Order, scenario: &Scenario, setting: &Setting) -> World {
    let troops = order.lifts().map(|lift| &*lift.troops);
    let carrier = |name: &&str| scenario.all_units().find(|unit| unit.name == *name)?.aboard.as_deref();
    let names: Vec<_> =
        order.units().chain(troops).flat_map(|name| successors(Some(name), carrier)).collect();
    let keeps_pads =
        |unit: &&Unit| unit.members.iter().any(|it| scenario.catalogue[it.platform].pad.is_some());
    let units = scenario.all_units().filter(|unit| names.contains(&&*unit.name));
    let units =
        units.chain(scenario.units.iter().filter(|unit| !names.contains(&&*unit.name)).filter(keeps_pads));
    let alone = Scenario {
        units: units.cloned().collect(),
        orders: Vec::new(),
        script: Vec::new(),
        ..scenario.clone()
    };
    let mut world = World::new(&alone, setting, 1, Default::default());
    world.handle_order(&Order { start: Start::OnOrder, ..order.clone() }, scenario);
    while !world.is_over() {
        world.step(setting);
        world.output.traffic.clear();
    }
    world
}

pub fn tell(out: &mut impl Write, order: &Order, world: &World) -> io::Result<()> {
    writeln!(out, "Order {} from {} to {}", order.id, order.from, order.to)?;
    let mut answers = BTreeMap::new();
    for event in &world.output.events {
        match &event.what {
            What::Note(Note::Negotiation { round, text, .. }) => writeln!(out, "Round {round}: {text}")?,
            What::Note(
                Note::Backbrief { order, text }
                | Note::OrderWaits { order, reason: text }
                | Note::OrderEnded { order, reason: text, .. },
            ) => _ = answers.insert(order, text),
            _ => {}
        }
    }
    for (id, text) in answers {
        if *id != order.id {
            writeln!(out, "\n{id}")?;
        }
        writeln!(out, "{text}")?;
    }
    Ok(())
}
