//! `sortie plan`: each commander's backbrief, without flying.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::iter::successors;
use std::path::PathBuf;

use rayon::prelude::*;
use sortie_behaviors::interface::{Note, Setting};
use sortie_federate::record::What;
use sortie_federate::world::{Airspace, Input, World};
use sortie_ops_orders::{Order, Reading, Scenario, Start};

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
    for (order, world) in scenario.orders.iter().zip(rehearse(scenario, &setting)) {
        tell(&mut out, order, &world)?;
        writeln!(out)?;
    }
    Ok(())
}

/// For each order, a world in which its units have got it as they would in a run, but it is never released.
pub fn rehearse(scenario: &Scenario, setting: &Setting) -> Vec<World> {
    let (airspace, units) = (Airspace::of(scenario), Vec::from_iter(scenario.all_units()));
    let places: BTreeMap<_, _> = units.iter().enumerate().map(|(at, unit)| (&*unit.name, at)).collect();
    let keeps_pads =
        |at: &usize| units[*at].members.iter().any(|it| scenario.catalogue[it.platform].pad.is_some());
    let arming_points = Vec::from_iter((0..scenario.units.len()).filter(keeps_pads));
    let stage = Scenario { units: Vec::new(), orders: Vec::new(), script: Vec::new(), ..scenario.clone() };
    let rehearse = |order: &Order| {
        let carrier = |at: &usize| places.get(units[*at].aboard.as_deref()?).copied();
        let named = order.units().chain(order.lifts().map(|lift| &*lift.troops));
        let cast = named.flat_map(|name| successors(places.get(name).copied(), carrier));
        let cast = BTreeSet::from_iter(cast.chain(arming_points.iter().copied()));
        let alone =
            Scenario { units: cast.into_iter().map(|at| units[at].clone()).collect(), ..stage.clone() };
        let mut world = World::new(&alone, setting, 1, Default::default());
        world.handle(&Input::Order(Order { start: Start::OnOrder, ..airspace.around(order) }), setting);
        while !world.is_over() {
            world.step(setting);
            world.output.traffic.clear();
        }
        world
    };
    scenario.orders.par_iter().map(rehearse).collect()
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
