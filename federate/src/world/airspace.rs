//! Every aircraft obeys the airspace that the scenario or any order of its own force draws.

use std::collections::BTreeMap;

use sortie_ops_orders::{Force, Measure, Order, Scenario};

pub struct Airspace<'a> {
    scenario: &'a Scenario,
    forces: BTreeMap<&'a str, Force>,
    drawn: BTreeMap<Option<Force>, Vec<&'a Measure>>,
}

impl<'a> Airspace<'a> {
    pub fn of(scenario: &'a Scenario) -> Self {
        let forces = scenario.all_units().map(|unit| (unit.name.as_str(), unit.force)).collect();
        let mut airspace = Self { scenario, forces, drawn: BTreeMap::new() };
        for order in &scenario.orders {
            let drawn = airspace.drawn.entry(airspace.force_of(order)).or_default();
            for area in order.overlay.iter().filter(|area| area.is_airspace()) {
                if !drawn.contains(&area) && !scenario.overlay.contains(area) {
                    drawn.push(area);
                }
            }
        }
        airspace
    }

    fn force_of(&self, order: &Order) -> Option<Force> {
        self.forces.get(order.units().next()?).copied()
    }

    /// The order, with all of the airspace that binds its unit.
    pub fn around(&self, order: &Order) -> Order {
        let common = self.scenario.overlay.iter().filter(|area| area.is_airspace());
        let drawn = self.drawn.get(&self.force_of(order)).into_iter().flatten().copied();
        let mut whole = order.clone();
        whole.overlay.extend(common.chain(drawn.filter(|area| !order.overlay.contains(area))).cloned());
        whole
    }
}
