//! Several files as one ground, and files that are awkward but sound.

use gdal::Dataset;
use gdal::programs::raster::build_vrt;
use sortie_terrain::{Atlas, LatLon, Terrain};
use tempfile::tempdir;

use crate::fixtures::{ARCSEC, Layout, VOID, hills, load};
use crate::sight::assert_agrees;

/// The place of a post of [`Layout::ALPS`].
fn post(column: f64, row: f64) -> LatLon {
    LatLon::new(47.0 - row * 3.0 * ARCSEC, 8.0 + column * 3.0 * ARCSEC)
}

fn height(terrain: &Terrain, column: f64, row: f64) -> Option<f64> {
    terrain.height_msl_m(post(column, row)).map(|height_m| (height_m * 1e3).round() / 1e3)
}

#[test]
fn tiles_that_only_abut_leave_no_gap() {
    for layout in [Layout::ALPS, Layout::UTM] {
        let folder = tempdir().unwrap();
        // An L, so that one corner has no neighbour.
        let tiles = [(0, 0), (100, 0), (0, 100)].map(|(column, row)| {
            let path = folder.path().join(format!("{column}-{row}.tif"));
            let tile = Layout { size: [100, 100], ..layout.moved(column, row) };
            tile.write(&path, |x, y| hills(column + x, row + y)).close().unwrap();
            Dataset::open(path).unwrap()
        });
        assert_agrees(
            "abutting",
            &load(folder.path()).unwrap().1,
            &build_vrt(None, &tiles, None).unwrap(),
            4e3,
        );
    }
}

#[test]
fn a_vrt_with_a_missing_quarter_has_no_ground_there() {
    let folder = tempdir().unwrap();
    let tiles = [(0, 0), (200, 0), (0, 200)].map(|(column, row)| {
        let path = folder.path().join(format!("{column}-{row}.tif"));
        Layout::ALPS.moved(column, row).write(&path, |_, _| 500_i16).close().unwrap();
        Dataset::open(path).unwrap()
    });
    let path = folder.path().join("all.vrt");
    build_vrt(Some(&path), &tiles, None).unwrap().close().unwrap();
    let (atlas, terrain) = load(&path).unwrap();
    assert_eq!((height(&terrain, 200.0, 300.0), height(&terrain, 200.1, 300.0)), (Some(500.0), None));
    assert_eq!(atlas.voids_filled(), 0);
    let eye = post(150.0, 260.0).at_msl(600.0);
    assert_eq!(terrain.sees(eye, post(260.0, 100.0).at_msl(600.0)), Some(true));
    assert_eq!(terrain.sees(eye, post(300.0, 150.0).at_msl(600.0)), None);
    let shed = terrain.viewshed(eye, 2.0, f64::INFINITY).unwrap();
    let seen = [post(260.0, 100.0), post(300.0, 150.0), post(300.0, 300.0)].map(|place| shed.at(place));
    assert_eq!(seen, [Some(true), None, None]);

    std::fs::remove_file(folder.path().join("0-200.tif")).unwrap();
    assert!(load(&path).err().unwrap().to_string().contains("0-200.tif"));
}

#[test]
fn the_finer_of_two_overlapping_rasters_counts() {
    let folder = tempdir().unwrap();
    Layout::ALPS.write(&folder.path().join("a-coarse.tif"), |_, _| 100_i16);
    let inset = Layout { step: [ARCSEC; 2], size: [31, 31], ..Layout::ALPS.moved(95, 95) };
    inset.write(&folder.path().join("b-fine.tif"), |_, _| 180.5_f32);
    let terrain = load(folder.path()).unwrap().1;
    assert_eq!((height(&terrain, 100.0, 100.0), height(&terrain, 90.0, 100.0)), (Some(180.5), Some(100.0)));
    let across = |row: f64| terrain.sees(post(50.0, row).at_msl(150.0), post(150.0, row).at_msl(150.0));
    assert_eq!((across(100.0), across(90.0)), (Some(false), Some(true)));
}

#[test]
fn voids_are_filled_and_counted() {
    let folder = tempdir().unwrap();
    let is_void = |x: usize, y: usize| (50..55).contains(&x) && (50..54).contains(&y) || (x, y) == (0, 7);
    Layout::ALPS
        .write(&folder.path().join("a.tif"), |x, y| if is_void(x, y) { VOID } else { 10 * x as i16 - 600 });
    let (atlas, terrain) = load(folder.path()).unwrap();
    assert_eq!(atlas.voids_filled(), 21);
    assert!((height(&terrain, 52.0, 52.0).unwrap() + 80.0).abs() <= 2.0);
    assert!((height(&terrain, 0.0, 7.0).unwrap() + 600.0).abs() <= 5.0);
}

#[test]
fn scaled_posts_become_metres_and_stay_16_bit() {
    let folder = tempdir().unwrap();
    let dataset =
        Layout::ALPS.write(&folder.path().join("a.tif"), |x, _| if x == 100 { 50_000_u16 } else { 40_000 });
    let mut band = dataset.rasterband(1).unwrap();
    band.set_scale(0.1).and(band.set_offset(-1000.0)).and(band.set_no_data_value(None)).unwrap();
    dataset.close().unwrap();
    let terrain = load(folder.path()).unwrap().1;
    assert_eq!(height(&terrain, 3.0, 3.0), Some(3000.0));
    assert!((terrain.highest_between(post(3.3, 3.0), post(150.0, 9.0)).unwrap() - 4000.0).abs() < 0.01);
    assert!(terrain.bytes() <= 3 * 201 * 201);
}

#[test]
fn tiles_load_when_asked_for_and_until_then_are_not_sea() {
    let folder = tempdir().unwrap();
    for column in [0, 1000] {
        Layout::ALPS.moved(column, 0).write(&folder.path().join(format!("{column}.tif")), |_, _| 70_i16);
    }
    let mut atlas = Atlas::open(&[folder.path().to_owned()], true).unwrap();
    let heights =
        |atlas: &Atlas| [100.0, 600.0, 1100.0].map(|column| height(&atlas.terrain(), column, 100.0));
    assert!(atlas.load_around(&[post(100.0, 100.0)], 5e3).unwrap());
    assert!(!atlas.load_around(&[post(600.0, 100.0)], 5e3).unwrap());
    assert_eq!(heights(&atlas), [Some(70.0), Some(0.0), None]);
    let cuts_a_corner = |atlas: &Atlas| {
        atlas.terrain().sees(post(990.0, 20.0).at_msl(30.0), post(1100.0, -90.0).at_msl(30.0))
    };
    let (before, hash) = (cuts_a_corner(&atlas), atlas.terrain().content_hash());

    let mut clone = atlas.clone();
    assert!(atlas.load_around(&[post(950.0, 100.0)], 5e3).unwrap());
    assert_eq!(clone.terrain().content_hash(), hash, "a clone sees only what it has asked for");
    folder.close().unwrap();
    assert!(clone.load_around(&[post(950.0, 100.0)], 5e3).unwrap(), "and reads nothing again");
    assert_eq!(heights(&clone), heights(&atlas));
    assert_eq!(heights(&atlas), [Some(70.0), Some(0.0), Some(70.0)]);
    assert_eq!((before, cuts_a_corner(&atlas)), (None, Some(false)));
    assert_ne!(atlas.terrain().content_hash(), hash);
}

#[test]
fn a_raster_of_the_whole_earth_is_read_in_tiles() {
    let folder = tempdir().unwrap();
    let world = Layout { first: [-180.0, 90.0], step: [1.0; 2], size: [361, 181], ..Layout::ALPS };
    world.write(&folder.path().join("world.tif"), |_, row| row as i16);
    let terrain = load(folder.path()).unwrap().1;
    for (lat_deg, lon_deg) in [(10.0, 179.9), (10.0, -179.9), (-60.0, 0.0), (90.0, 77.0)] {
        assert!(
            (terrain.height_msl_m(LatLon::new(lat_deg, lon_deg)).unwrap() - (90.0 - lat_deg)).abs() < 1e-6
        );
    }
    assert_eq!(
        terrain.sees(LatLon::new(10.0, 179.9).at_msl(200.0), LatLon::new(10.0, -179.9).at_msl(200.0)),
        Some(true)
    );
}
