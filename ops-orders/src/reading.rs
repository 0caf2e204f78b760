//! A scenario together with where each part of it was written, for the checks that need more than its text.

use std::path::Path;

use sortie_terrain::LatLon;

use crate::native;
use crate::text::{Log, Mistake, Problem, Problems, Source, Spot};
use crate::{Order, Scenario};

/// What was understood of some files.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub scenario: Scenario,
    /// Doubts that don't stop a run.
    pub notes: Vec<Problem>,
    /// Where each of the terrain's paths is named.
    pub terrain_spots: Vec<Spot>,
    /// There was no scenario, so the units that the orders name could not be checked.
    pub orders_only: bool,
    pub(crate) places: Vec<(LatLon, Spot)>,
}

impl Reading {
    /// Reads a scenario and any orders for it, or orders alone.
    pub fn files<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Self, Problems> {
        let files =
            paths.into_iter().map(|path| (Source::open(path.as_ref(), None), path.as_ref().to_owned()));
        native::read(None, files)
    }

    pub fn scenario(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::files([path])
    }

    /// Whether this file holds a scenario. A pipe is not looked into, since it can be read only once.
    pub fn is_scenario(path: &Path) -> bool {
        path.is_file() && Source::open(path, None).is_ok_and(|source| native::is_scenario(&source))
    }

    /// Reads `text` as if it were the file `name`.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Problems> {
        native::read(None, [(Source::from_text(name, text), name.into())])
    }

    pub fn with_order(self, path: impl AsRef<Path>) -> Result<Self, Problems> {
        native::read(Some(self), [(Source::open(path.as_ref(), None), path.as_ref().to_owned())])
    }

    /// Reads one more `<opord>`, such as one that arrives during a run. It opens no file.
    /// If the order is refused, nothing changes.
    pub fn add_order(
        &mut self,
        name: &str,
        text: &str,
        on_terrain: impl Fn(LatLon) -> bool,
    ) -> Result<Order, Problems> {
        let so_far = Self { places: Vec::new(), ..self.clone() };
        let reading = native::read(Some(so_far), [(Source::from_text(name, text), name.into())])?;
        reading.check_places(on_terrain)?;
        let Some(order) = reading.scenario.orders.get(self.scenario.orders.len()).cloned() else {
            return Err(Problem::new(
                None,
                Mistake::new(format!("{name} holds no order"), "send an <opord>"),
            )
            .into());
        };
        *self = reading;
        Ok(order)
    }

    /// Reports each place that is off the terrain, where it was written.
    pub fn check_places(&self, on_terrain: impl Fn(LatLon) -> bool) -> Result<(), Problems> {
        let mut log = Log::default();
        for (place, spot) in self.places.iter().filter(|(place, _)| !on_terrain(*place)) {
            log.add_with(spot, || {
                let LatLon { lat_deg: lat, lon_deg: lon } = *place;
                let slips = [(lon, lat), (lat, -lon), (-lat, lon), (-lat, -lon)].map(|(lat, lon)| LatLon::new(lat, lon));
                let cure = match slips.into_iter().find(|&slip| slip.lat_deg.abs() <= 90.0 && on_terrain(slip)) {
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

/// For reading more orders against a scenario that did not come from files, such as a saved one.
impl From<Scenario> for Reading {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, ..Self::default() }
    }
}
