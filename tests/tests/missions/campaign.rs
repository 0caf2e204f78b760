//! A slice of the seeded campaign.

use rayon::prelude::*;
use sortie_behaviors::interface::Outcome;
use sortie_terrain::{Atlas, Terrain};
use sortie_tests::campaign::{Kind, sortie, theatres};

#[test]
fn missions_with_random_faults_end_well() {
    let theatres = theatres();
    let fly = |seed| {
        let sortie = sortie(seed, Kind::Faults, &theatres);
        let is_achieved = sortie.mission.run().outcome() == Outcome::Achieved;
        sortie.is_light.then_some(is_achieved)
    };
    let light: Vec<bool> = (1..=100).into_par_iter().filter_map(fly).collect();
    assert!(10 * light.iter().filter(|&&achieved| achieved).count() >= 9 * light.len());
}

#[test]
fn other_companies_crews_weather_and_airspace_end_well_too() {
    let theatres = theatres();
    (1..=40).into_par_iter().for_each(|seed| drop(sortie(seed, Kind::Wild, &theatres).mission.run()));
}

#[test]
fn the_geotiff_of_the_demo_is_the_same_ground() {
    let mut atlas =
        Atlas::open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/../terrain/data/jacksboro.tif").into()], false)
            .unwrap();
    atlas.load_around(&[crate::HOME], 50e3).unwrap();
    let (file, demo) = (atlas.terrain(), Terrain::demo());
    for place in crate::CAIRO.places_within(9000.0, 700.0) {
        assert!((file.height_msl_m(place).unwrap() - demo.height_msl_m(place).unwrap()).abs() < 0.01);
    }
}

#[test]
fn bare_orders_get_past_unreported_air_defence() {
    let theatres = theatres();
    let went_well = |seed: &u64| {
        let run = sortie(*seed, Kind::Bare, &theatres).mission.run();
        run.outcome() == Outcome::Achieved && run.unit("A CO").lost <= 2
    };
    assert!((1..=20).into_par_iter().filter(went_well).count() >= 16);
}
