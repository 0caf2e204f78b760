//! Line of sight against the reference. `RAYS` sets the number of rays on each raster.

use std::path::Path;

use gdal::Dataset;
use gdal::programs::raster::build_vrt;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sortie_terrain::{LatLon, Offset, Terrain};

use crate::fixtures::{ARCSEC, Layout, hills, load, shared};
use crate::reference::Reference;

/// The eye is 10 to 50 m up, and the target 2 m up and 0.5 km to `farthest_m` away.
pub fn assert_agrees(name: &str, terrain: &Terrain, dataset: &Dataset, farthest_m: f64) {
    let rays: u32 = std::env::var("RAYS").map_or(20_000, |rays| rays.parse().unwrap());
    let (reference, bounds) = (Reference::new(dataset), terrain.bounds().unwrap());
    let mut random = Pcg64::seed_from_u64(1);
    let (mut compared, mut seen, mut wrong) = (0, 0, 0);
    for _ in 0..100 * rays {
        let place = LatLon::new(
            random.random_range(bounds.south_west.lat_deg..bounds.north_east.lat_deg),
            random.random_range(bounds.south_west.lon_deg..bounds.north_east.lon_deg),
        );
        let (east, north) = libm::sincos(random.random_range(0.0..std::f64::consts::TAU));
        let far = place.moved(Offset::new(east, north) * random.random_range(500.0..farthest_m));
        if let Some(eye) = terrain.above_ground(place, random.random_range(10.0..50.0))
            && let Some(target) = terrain.above_ground(far, 2.0)
            && let Some(truth) = reference.sees(eye, target)
        {
            let answer = terrain.sees(eye, target);
            assert!(answer.is_some() && answer == terrain.sees(target, eye), "{name}: {eye:?} {target:?}");
            compared += 1;
            seen += u32::from(truth);
            wrong += u32::from(answer != Some(truth));
        }
        if compared == rays {
            break;
        }
    }
    println!("{name}: {wrong} of {compared} rays differ; {seen} are clear");
    assert_eq!(compared, rays, "{name}");
    assert!(seen > rays / 100 && wrong <= rays / 10_000, "{name}: {wrong} wrong, {seen} clear");
}

fn assert_file_agrees(path: &Path, farthest_m: f64) {
    let name = path.file_name().unwrap().to_string_lossy();
    assert_agrees(&name, &load(path).unwrap().1, &Dataset::open(path).unwrap(), farthest_m);
}

#[test]
fn agrees_on_every_real_raster() {
    let dted = ["n00_e006_3arc_v2.dt1", "n33_w116_3arc_v2.dt1", "n54_e013_3arc_v2.dt1", "s30_w178.dt0"];
    let others = ["N44W072.hgt", "utm_big_butte.tif", "olinda_dem_utm25s.tif"];
    dted.into_iter().chain(others).filter_map(shared).for_each(|path| assert_file_agrees(&path, 8e3));
}

#[test]
fn agrees_across_the_seams_of_real_tiles() {
    let Some(folder) = shared("dted") else { return };
    let (atlas, terrain) = load(&folder).unwrap();
    assert_eq!(atlas.voids_filled(), 169 + 55 + 17 + 651);
    let tiles: Vec<_> = atlas.files().map(|file| Dataset::open(file.path).unwrap()).collect();
    assert_agrees("dted, to 30 km", &terrain, &build_vrt(None, &tiles, None).unwrap(), 30e3);
}

#[test]
fn agrees_at_high_latitude_over_the_date_line_and_in_polar_projection() {
    let folder = tempfile::tempdir().unwrap();
    let arctic = Layout { first: [15.0, 81.0], step: [18.0 * ARCSEC, 3.0 * ARCSEC], ..Layout::ALPS };
    let date_line = Layout { first: [179.9, -67.0], step: [6.0 * ARCSEC, 3.0 * ARCSEC], ..Layout::ALPS };
    let polar = Layout { epsg: 3031, first: [100e3, -300e3], step: [90.0; 2], ..Layout::UTM };
    for (name, layout) in
        [("81N.tif", arctic), ("date-line.tif", date_line), ("87S-stereographic.tif", polar)]
    {
        let path = folder.path().join(name);
        layout.write(&path, hills).close().unwrap();
        assert_file_agrees(&path, 8e3);
    }
}

#[test]
fn viewsheds_agree_with_rays_and_keep_the_source_s_posts() {
    for (name, place) in
        [("dted", LatLon::new(35.97, -121.02)), ("utm_big_butte.tif", LatLon::new(43.41, -113.04))]
    {
        let Some(path) = shared(name) else { return };
        let terrain = load(&path).unwrap().1;
        let eye = terrain.above_ground(place, 40.0).unwrap();
        let shed = terrain.viewshed(eye, 2.0, 8e3).unwrap();
        let (mut posts, mut wrong) = (0, 0);
        for (index, seen) in shed.values.iter().enumerate().filter(|(_, seen)| seen.is_some()) {
            posts += 1;
            wrong += u32::from(
                *seen != terrain.sees(eye, terrain.above_ground(shed.grid.place(index), 2.0).unwrap()),
            );
        }
        // On steep ground, GDAL's viewshed gets over 1% wrong.
        assert!(posts > 25_000 && wrong * 1000 < 6 * posts, "{name}: {wrong} of {posts}");

        // Heights written on the same grid come back as the same ground.
        let folder = tempfile::tempdir().unwrap();
        let heights = shed.grid.map(|place| terrain.height_msl_m(place).map(|height_m| height_m as f32));
        std::fs::write(folder.path().join("copy.tif"), heights.to_geotiff(-9999.0_f32, None).unwrap())
            .unwrap();
        let copy = load(folder.path()).unwrap().1;
        for place in place.places_within(5e3, 500.0) {
            assert!(
                (copy.height_msl_m(place).unwrap() - terrain.height_msl_m(place).unwrap()).abs() < 0.01,
                "{name} {place}"
            );
        }
    }
}
