//! A company that flies one mission after another, and keeps what it learns.

use sortie_behaviors::reasoning::learning::Experience;
use sortie_federate::record::{Cause, What};
use sortie_terrain::Terrain;

use crate::{Mission, Run};

const CATALOGUE: &str = r#"<catalogue src="jammers.toml"/>"#;

/// The shipped scenario. Without jamming, the catalogue's expectation is right.
pub fn jammers(is_jamming: bool) -> Mission {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios/jammers.toml");
    let catalogue = if is_jamming { CATALOGUE.replace("jammers.toml", path) } else { String::new() };
    Mission::new(include_str!("../../scenarios/jammers.xml"), Terrain::demo()).edit(CATALOGUE, &catalogue)
}

/// What it knows after these seeds, flown in turn.
pub fn train(mission: &Mission, so_far: Experience, seeds: impl IntoIterator<Item = u64>) -> Experience {
    seeds.into_iter().fold(so_far, |experience, seed| {
        let run = mission.clone().experience(experience.clone()).seed(seed).run();
        experience.records().chain(run.summary.lessons.records()).collect()
    })
}

/// The Hellfires fired, and the tanks destroyed.
pub fn score(run: &Run) -> [usize; 2] {
    let count = |is_it: fn(&What) -> bool| run.events.iter().filter(|event| is_it(&event.what)).count();
    [
        count(|what| matches!(what, What::Fired { weapon, .. } if weapon == "Hellfire")),
        count(|what| matches!(what, What::Destroyed { unit, cause: Cause::Weapon, .. } if unit == "TANK CO")),
    ]
}
