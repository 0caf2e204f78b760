//! The operator as umpire.

use std::collections::BTreeSet;

use serde::Deserialize;
use sortie_ops_orders::{Action, Force, Member, Mistake, Unit};
use sortie_terrain::LatLon;

use super::{Exercise, is_named};
use crate::web::{Refusal, chart};

const MOST_ADDED: u16 = 250;
const LONGEST_NAME: usize = 64;

/// A new unit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrivals {
    name: String,
    side: Side,
    #[serde(rename = "type")]
    platform: String,
    count: u16,
    at: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Friendly = 1,
    Opposing,
    Neutral,
}

impl Exercise {
    pub(super) fn umpire(
        &mut self,
        target: &str,
        action: impl FnOnce(Vec<String>) -> Action,
    ) -> Result<String, Refusal> {
        let bodies = self.world.bodies().iter();
        let chosen =
            bodies.filter(|it| is_named(&it.name, target) || is_named(self.world.unit_of(it), target));
        let names: Vec<_> = chosen.map(|body| body.name.to_string()).collect();
        if names.is_empty() {
            return Err(Refusal::bad(format!("none of our entities or units is named \"{target}\"")));
        }
        self.act(&action(names));
        Ok(format!("done to {target}"))
    }

    /// A place, or the middle of a control measure.
    pub(super) fn ground_at(&mut self, text: &str) -> Result<LatLon, Refusal> {
        let measures = self.world.headquarters().standings().flat_map(|it| chart::measures_of(it.order));
        let named = measures.filter(|it| is_named(&it.name, text)).last().map(|it| it.shape.centre());
        let place = named.map_or_else(|| text.parse::<LatLon>(), Ok).map_err(Refusal::bad)?;
        let is_known = self.stage.reaches(place);
        is_known.then_some(place).ok_or_else(|| Refusal::bad(format!("{place:.5} is off the terrain")))
    }

    pub(super) fn add(&mut self, arrivals: &Arrivals) -> Result<String, Refusal> {
        let (at, name) = (self.ground_at(&arrivals.at)?, arrivals.name.trim());
        let scenario = &self.reading.scenario;
        let names = scenario.all_units().map(|it| &it.name);
        if names.chain(scenario.remote_units.iter().map(|it| &it.name)).any(|it| is_named(it, name)) {
            return Err(
                Mistake::new(format!("there is already a unit \"{name}\""), "choose another name").into()
            );
        } else if !(1..=LONGEST_NAME).contains(&name.chars().count())
            || name.contains(|c: char| c == ';' || c.is_control())
        {
            return Err(Refusal::bad(format!("a name has 1 to {LONGEST_NAME} characters, and no ;")));
        }
        let unknown =
            || Refusal::bad(format!("the catalogue has no platform type \"{}\"", arrivals.platform));
        let platform = scenario.catalogue.platform_named(&arrivals.platform).ok_or_else(unknown)?;
        let known = || scenario.all_units().flat_map(|unit| &unit.members);
        let numbers: BTreeSet<_> = known().map(|it| it.entity_number).collect();
        let markings: BTreeSet<_> = known().map(|it| it.marking.as_str()).collect();
        let free = (1..=Member::LAST_NUMBER).filter(|number| !numbers.contains(number));
        let members = (1..=arrivals.count.min(MOST_ADDED)).zip(free).map(|(rank, entity_number)| {
            let name = format!("{name}/{rank}");
            let fits = name.is_ascii() && name.len() <= 11 && !markings.contains(name.as_str());
            let marking = if fits { name.clone() } else { format!("#{entity_number}") };
            Member { name, marking, entity_number, platform, dis_type: scenario.catalogue[platform].dis_type }
        });
        let members: Vec<_> = members.collect();
        if members.is_empty() || members.len() < arrivals.count.into() {
            return Err(Refusal::bad(format!("add from 1 to {MOST_ADDED} entities, and 60,000 in all")));
        }
        let (force, crew) = (Force(arrivals.side as u8), Default::default());
        let unit = Unit { name: name.into(), force, at, aboard: None, radius_m: 0.0, crew, members };
        self.reading.scenario.units.push(unit.clone());
        self.act(&Action::Add(vec![unit]));
        Ok(format!("{name} has arrived"))
    }
}
