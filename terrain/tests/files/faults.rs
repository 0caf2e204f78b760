//! Files that must be refused, by name.

use std::fs;
use std::path::Path;

use sortie_terrain::Fault;
use tempfile::tempdir;

use crate::fixtures::{Layout, hills, load, shared};

/// What is wrong with the folder that holds `path`.
fn fault(path: &Path) -> Fault {
    let error = load(path.parent().unwrap()).err().expect("it loaded");
    assert_eq!(error.path, path);
    error.fault
}

#[test]
fn a_truncated_tile_of_any_format_is_refused() {
    for name in ["n33_w116_3arc_v2.dt1", "N44W072.hgt", "utm_big_butte.tif"] {
        let Some(whole) = shared(name).map(|path| fs::read(path).unwrap()) else { return };
        for kept in [0, 100, whole.len() / 2, whole.len() - 3000] {
            let folder = tempdir().unwrap();
            fs::write(folder.path().join(name), &whole[..kept]).unwrap();
            assert!(matches!(fault(&folder.path().join(name)), Fault::Unreadable(_)), "{name} {kept}");
        }
    }
}

#[test]
fn a_dted_tile_with_one_wrong_post_fails_its_checksum() {
    let Some(mut bytes) = shared("n33_w116_3arc_v2.dt1").map(|path| fs::read(path).unwrap()) else { return };
    bytes[1_000_000] ^= 4;
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("n33.dt1"), bytes).unwrap();
    assert!(matches!(fault(&folder.path().join("n33.dt1")), Fault::Unreadable(_)));
}

#[test]
fn a_raster_that_cannot_be_placed_is_refused() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.tif");
    Layout { epsg: 0, ..Layout::ALPS }.write(&path, hills);
    assert!(matches!(fault(&path), Fault::NoCoordinateSystem));
    // Metres, labelled as degrees.
    Layout { epsg: 4326, ..Layout::UTM }.write(&path, hills);
    assert!(matches!(fault(&path), Fault::Unplaceable));
}

#[test]
fn an_empty_folder_and_a_missing_file_are_refused() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("readme.txt"), "no tiles").unwrap();
    assert!(matches!(load(folder.path()).err().unwrap().fault, Fault::NoFiles));
    assert!(matches!(load(&folder.path().join("n35.dt1")).err().unwrap().fault, Fault::Io(_)));
}
