//! Whole missions on the built-in terrain. Every run is also held to the checker's invariants.

mod campaign;
mod conflicts;
mod contact;
mod front;
mod learning;
mod lift;
mod orders;
mod perception;
mod reconnaissance;
mod repairs;
mod sorties;
mod survey;
mod teamwork;

use sortie_terrain::LatLon;

/// Places in the shipped deep attack.
const HOME: LatLon = LatLon::new(36.690, -84.370);
const ON_RED: LatLon = LatLon::new(36.660, -84.262);
const BRAVO: LatLon = LatLon::new(36.648, -84.225);
const CAIRO: LatLon = LatLon::new(36.628, -84.200);
const HORNET: LatLon = LatLon::new(36.598, -84.160);

fn enemy(name: &str, at: LatLon, platform: &str, count: u32) -> String {
    format!(
        r#"<force side="opposing"><unit name="{name}" at="{at}"><platform type="{platform}" count="{count}"/></unit></force>"#
    )
}

fn members(unit: &str, count: u32) -> Vec<String> {
    (1..=count).map(|number| format!("{unit}/{number}")).collect()
}
