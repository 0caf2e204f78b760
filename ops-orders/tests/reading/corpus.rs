//! Real files from coalition exercises.

use std::fs;
use std::path::PathBuf;

use sortie_ops_orders::Reading;

use crate::{lines, shared, xmllint};

fn corpus() -> Vec<PathBuf> {
    let folders = shared("data/orders").into_iter().flat_map(|root| fs::read_dir(root).unwrap());
    let files = folders.filter_map(|folder| fs::read_dir(folder.unwrap().path()).ok()).flatten();
    files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "xml"))
        .collect()
}

/// The units and the tasks, by their elements alone. `None` if the file is not well formed.
fn plain_count(text: &str) -> Option<(usize, usize)> {
    let document = roxmltree::Document::parse(text).ok()?;
    let named = |name| document.descendants().filter(move |node| node.has_tag_name(name));
    // Some files have no <Unit> inside the organisation, and MSDL's deployment only refers to units.
    let bare =
        named("MilitaryOrganization").filter(|it| !it.children().any(|child| child.has_tag_name("Unit")));
    let units = named("Unit").filter(|it| !it.ancestors().any(|above| above.has_tag_name("Deployment")));
    Some((units.count() + bare.count(), named("ManeuverWarfareTask").count()))
}

#[test]
fn every_well_formed_file_is_read_whole_and_can_be_written_in_every_format() {
    let (files, mut exports, mut broken) = (corpus(), Vec::new(), Vec::new());
    for path in &files {
        let Some(counts) = plain_count(&fs::read_to_string(path).unwrap()) else {
            broken.extend(lines(Reading::scenario(path).unwrap_err()));
            continue;
        };
        let reading = Reading::scenario(path).unwrap_or_else(|problems| panic!("{:#?}", lines(problems)));
        let scenario = &reading.scenario;
        let names =
            scenario.units.iter().map(|it| &it.name).chain(scenario.remote_units.iter().map(|it| &it.name));
        let units = names.filter(|name| !reading.is_lone_platform(name)).count();
        let tasks = reading.c2sim_orders.iter().map(|order| order.tasks.len()).sum();
        assert_eq!((units, tasks), counts, "{path:?}");

        let read = |text: &str| {
            Reading::from_text("export", text).unwrap_or_else(|it| panic!("{path:?}: {:#?}", lines(it)))
        };
        assert!(read(&reading.to_native(None)).scenario == *scenario, "{path:?}");
        assert_eq!(read(&reading.to_kml()).scenario.overlay, read(&reading.to_geojson()).scenario.overlay);
        if scenario.units.len() < 40 {
            exports.push(reading.to_c2sim().unwrap().text);
        }
    }
    if let Some(schema) = shared("data/orders/xsd/c2sim/1.0.1.xsd") {
        assert!(
            files.len() > 100
                && broken.len() == 1
                && broken[0].contains("rev2.xml:693: broken XML")
                && broken[0].ends_with("line 691"),
            "{broken:?}"
        );
        assert_eq!(xmllint(&schema, &exports), Ok(()));
    }
}

#[test]
fn every_order_is_read_with_an_initialisation_that_it_was_not_written_for() {
    let Some(init) = shared("data/orders/gmu/CWIX-2022initialize_v13.xml") else { return };
    let reading = Reading::scenario(init).unwrap();
    let orders = corpus().into_iter().filter(|path| !Reading::is_scenario(path));
    let flown: usize =
        orders.map(|path| reading.clone().with_order(path).unwrap().scenario.orders.len()).sum();
    assert!(flown > 50, "{flown}");
}
