//! A scenario together with where each part of it was written, for the checks that need more than its text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use crate::c2sim::{ListedOrder, Register};
use crate::files::{self, Input};
use crate::text::{Log, Mistake, Problem, Problems, Source, Spot};
use crate::{Action, Change, Moment, Order, Ownership, Scenario, sense};

/// What was understood of some files. A saved one keeps what later messages can refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub scenario: Scenario,
    /// Doubts that don't stop a run.
    #[serde(skip)]
    pub notes: Vec<Problem>,
    /// Where each of the terrain's paths is named.
    #[serde(skip)]
    pub terrain_spots: Vec<Spot>,
    /// The file that changed the catalogue.
    #[serde(skip)]
    pub catalogue_path: Option<PathBuf>,
    /// There was no scenario, so the units that the orders name could not be checked.
    pub orders_only: bool,
    /// Orders that came as C2SIM, task for task.
    pub c2sim_orders: Vec<ListedOrder>,
    pub(crate) register: Register,
    #[serde(skip)]
    pub(crate) places: Vec<(LatLon, Spot)>,
    pub(crate) order_spots: BTreeMap<String, Spot>,
}

/// What a message that came during a run has added to the scenario.
#[derive(Debug)]
pub struct Arrival {
    pub orders: Vec<Order>,
    pub script: Vec<(Moment, Action)>,
    /// Tasks for Sortie's units that no order could be made of: each one's id, and its unit.
    pub refused: Vec<(String, String)>,
    pub notes: Vec<Problem>,
}

fn input(path: &Path) -> Input {
    (Source::open(path, None), path.parent().map(Path::to_owned))
}

impl Reading {
    /// Reads a scenario and any orders and overlays for it, or those alone. Each can be in any format.
    pub fn files<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self, Problems> {
        Self::files_owning(paths, &Ownership::All)
    }

    /// In a C2SIM or MSDL scenario, the units that are not Sortie's become remote ones.
    pub fn files_owning<P: AsRef<Path>>(
        paths: impl IntoIterator<Item = P>,
        ownership: &Ownership,
    ) -> Result<Self, Problems> {
        Self::files_changed(paths, ownership, &[])
    }

    /// As if the files had the values of `changes` in place of their own.
    pub fn files_changed<P: AsRef<Path>>(
        paths: impl IntoIterator<Item = P>,
        ownership: &Ownership,
        changes: &[Change],
    ) -> Result<Self, Problems> {
        files::read(None, paths.into_iter().map(|path| input(path.as_ref())), ownership, changes, 0.0)
    }

    pub fn scenario(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::files([path])
    }

    /// Whether this file holds a scenario. A pipe is not looked into, since it can be read only once.
    pub fn is_scenario(path: &Path) -> bool {
        path.is_file() && Source::open(path, None).is_ok_and(|source| files::is_scenario(&source))
    }

    /// Reads `text` as if it were the file `name`.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Problems> {
        let input = (Source::from_text(name, text), Path::new(name).parent().map(Path::to_owned));
        files::read(None, [input], &Ownership::All, &[], 0.0)
    }

    pub fn with_order(self, path: impl AsRef<Path>) -> Result<Self, Problems> {
        files::read(Some(self), [input(path.as_ref())], &Ownership::All, &[], 0.0)
    }

    /// Reads a message of any format that arrives `now_s` into a run. It opens no file.
    /// If the message is refused, nothing changes.
    pub fn receive(
        &mut self,
        name: &str,
        text: &str,
        now_s: f64,
        on_terrain: impl Fn(LatLon) -> bool,
    ) -> Result<Arrival, Problems> {
        let so_far = Self { places: Vec::new(), notes: Vec::new(), ..self.clone() };
        let reading =
            files::read(Some(so_far), [(Source::from_text(name, text), None)], &Ownership::All, &[], now_s)?;
        reading.check_places(on_terrain)?;
        let tasks = reading.c2sim_orders[self.c2sim_orders.len()..].iter().flat_map(|order| &order.tasks);
        let refused = tasks
            .filter(|task| task.flown.as_ref().is_some_and(|it| !reading.order_spots.contains_key(&it.0)));
        let arrival = Arrival {
            orders: reading.scenario.orders[self.scenario.orders.len()..].to_vec(),
            script: reading.scenario.script[self.scenario.script.len()..].to_vec(),
            refused: refused.map(|task| (task.id.clone(), task.unit.clone())).collect(),
            notes: reading.notes.clone(),
        };
        *self = reading;
        Ok(arrival)
    }

    /// Reads a message that is one order and nothing else. If it is refused, nothing changes.
    pub fn add_order(
        &mut self,
        name: &str,
        text: &str,
        on_terrain: impl Fn(LatLon) -> bool,
    ) -> Result<Order, Problems> {
        let mut reading = self.clone();
        let Arrival { orders, script, .. } = reading.receive(name, text, 0.0, on_terrain)?;
        let holds = if orders.is_empty() { "no order" } else { "more than one order" };
        let Some([order]) = <[Order; 1]>::try_from(orders).ok().filter(|_| script.is_empty()) else {
            return Err(
                Problem::new(None, Mistake::new(format!("{name} holds {holds}"), "send an <opord>")).into()
            );
        };
        *self = reading;
        Ok(order)
    }

    /// Whether this unit is only a platform that its C2SIM or MSDL file puts in no unit.
    pub fn is_lone_platform(&self, unit: &str) -> bool {
        self.register.roll.lone_platforms.contains(unit)
    }

    /// Reports each place that is off the terrain, where it was written.
    pub fn check_places(&self, on_terrain: impl Fn(LatLon) -> bool) -> Result<(), Problems> {
        let mut log = Log::default();
        for (place, spot) in self.places.iter().filter(|(place, _)| !on_terrain(*place)) {
            log.add_with(spot, || {
                let cure = match sense::slips(*place).find(|&slip| on_terrain(slip)) {
                    Some(meant) => format!("did you mean {meant:.5}? Latitude is first; south and west are negative"),
                    None => "move it, add the missing tile to the terrain, or declare open sea with outside=\"sea\"".into(),
                };
                Mistake::new(format!("{place:.5} is off the terrain"), cure)
            });
        }
        log.finish()
    }

    /// Refuses what can be read and listed, but not simulated.
    pub fn check_runnable(&self) -> Result<(), Problems> {
        if self.orders_only {
            let mistake =
                Mistake::new("an order cannot run alone", "name a scenario, and give the order with --order");
            return Err(Problem::new(None, mistake).into());
        }
        Ok(())
    }
}

/// For reading more orders against a scenario that did not come from files.
impl From<Scenario> for Reading {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, ..Self::default() }
    }
}
