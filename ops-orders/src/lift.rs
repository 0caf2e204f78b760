//! The transport and escort mission, as it is ordered.

use serde::{Deserialize, Serialize};

use crate::{Measure, Pace};

/// One unit of troops, flown to one landing zone by the unit that has the order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lift {
    pub troops: String,
    pub escort: Option<String>,
    /// The pickup zone. Without one, the transports go to where the troops are.
    pub from: Option<Measure>,
    pub link_up: Option<Measure>,
    pub route: Option<Measure>,
    pub into: Measure,
    /// Where to land if `into` is hot, the best first.
    pub alternates: Vec<Measure>,
    pub pace: Pace,
}

impl Lift {
    pub(crate) fn measures_mut(&mut self) -> impl Iterator<Item = &mut Measure> {
        let on_the_way = [&mut self.from, &mut self.link_up, &mut self.route].into_iter().flatten();
        on_the_way.chain([&mut self.into]).chain(&mut self.alternates)
    }

    /// In the order in which the flight comes to them. The alternates are not on its way.
    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        [&self.from, &self.link_up, &self.route].into_iter().flatten().chain([&self.into])
    }
}
