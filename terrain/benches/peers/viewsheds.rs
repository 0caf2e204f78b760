//! Viewsheds beside GDAL's, both in memory, and both held against exact rays.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::ptr::null;

use gdal::{Dataset, DriverManager, GeoTransformEx};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use sortie_terrain::{LatLon, Scale};

use crate::{load, somewhere, timed};

const EYES: usize = 16;
const TARGET_AGL_M: f64 = 2.0;

unsafe extern "C" {
    fn GDALViewshedGenerate(
        band: *mut c_void,
        driver: *const c_char,
        name: *const c_char,
        options: *const c_void,
        x: f64,
        y: f64,
        eye_height: f64,
        target_height: f64,
        visible: f64,
        hidden: f64,
        out_of_range: f64,
        no_data: f64,
        curvature: f64,
        mode: u32,
        farthest: f64,
        progress: *const c_void,
        progress_data: *const c_void,
        output: u32,
        more_options: *const c_void,
    ) -> *mut c_void;
}

pub fn run(tile: &Path) {
    let terrain = load(tile);
    let memory = DriverManager::get_driver_by_name("MEM").unwrap();
    let mut peer = Dataset::open(tile).unwrap().create_copy(&memory, "", &Default::default()).unwrap();
    let degrees = peer.geo_transform().unwrap();
    // GDAL ignores the earth's curve on a graticule, so it is given the same posts in metres, where it does its best.
    peer.set_spatial_ref(&gdal::spatial_ref::SpatialRef::from_epsg(32631).unwrap()).unwrap();
    println!("Viewsheds, as the mean of {EYES} eyes");
    for (name, radius_m, rounds) in [("whole tile", f64::INFINITY, 5), ("8 km", 8e3, 30)] {
        for eye_agl_m in [30.0, 500.0] {
            let mut random = Pcg64::seed_from_u64(1);
            let (mut total_s, mut wrong, mut posts, mut seen) = ([0.0; 2], [0.0; 2], 0.0, 0.0);
            for _ in 0..EYES {
                // GDAL moves an eye to the nearest post.
                let near = somewhere(&terrain, 8.2e3, &mut random);
                let (column, row) = degrees.invert().unwrap().apply(near.lon_deg, near.lat_deg);
                let (lon_deg, lat_deg) = degrees.apply(column.floor() + 0.5, row.floor() + 0.5);
                let eye = terrain.above_ground(LatLon::new(lat_deg, lon_deg), eye_agl_m).unwrap();
                let scale = Scale::at(eye.place);
                let (east, north) = (scale.east_m_per_deg, scale.north_m_per_deg);
                let metres = [
                    (degrees[0] - lon_deg) * east,
                    degrees[1] * east,
                    0.0,
                    (degrees[3] - lat_deg) * north,
                    0.0,
                    degrees[5] * north,
                ];
                peer.set_geo_transform(&metres).unwrap();

                let mut best_s = [f64::INFINITY; 2];
                let round = |_| {
                    let ours =
                        timed(&mut best_s[0], || terrain.viewshed(eye, TARGET_AGL_M, radius_m).unwrap());
                    (ours, timed(&mut best_s[1], || gdal_viewshed(&peer, eye_agl_m, radius_m)))
                };
                let (ours, theirs) = (0..rounds).map(round).reduce(|_, latest| latest).unwrap();
                total_s = [0, 1].map(|who| total_s[who] + best_s[who]);

                let (to_pixels, cells) = (
                    theirs.geo_transform().unwrap().invert().unwrap(),
                    theirs.rasterband(1).unwrap().read_band_as::<u8>().unwrap(),
                );
                for (index, &answer) in ours.values.iter().enumerate().filter(|(_, answer)| answer.is_some())
                {
                    let place = ours.grid.place(index);
                    let away = scale.offset(eye.place, place);
                    let (column, row) = to_pixels.apply(away.x, away.y);
                    if let Some(exact) = terrain.sees(eye, terrain.above_ground(place, TARGET_AGL_M).unwrap())
                    {
                        let answers = [answer == Some(true), cells[(row as usize, column as usize)] == 1];
                        wrong = [0, 1].map(|who| wrong[who] + f64::from(answers[who] != exact));
                        (posts, seen) = (posts + 1.0, seen + f64::from(exact));
                    }
                }
            }
            let ([ours_ms, theirs_ms], [ours, theirs]) =
                (total_s.map(|s| 1e3 * s / EYES as f64), wrong.map(|wrong| 100.0 * wrong / posts));
            println!(
                "  {name}, eye {eye_agl_m} m up, {:.0}% seen: Sortie {ours_ms:.3} ms, GDAL {theirs_ms:.3} ms, {:.1} times; wrong {ours:.3}% and {theirs:.3}%",
                100.0 * seen / posts,
                theirs_ms / ours_ms,
            );
        }
    }
}

/// From the origin of the raster's coordinates. A seen cell is 1.
fn gdal_viewshed(heights: &Dataset, eye_agl_m: f64, radius_m: f64) -> Dataset {
    const EDGE_MODE: u32 = 2;
    const VISIBILITY: u32 = 1;
    let farthest = if radius_m.is_finite() { radius_m } else { 0.0 };
    // SAFETY: the band outlives the call, and the new dataset is checked before it is owned.
    unsafe {
        let band = heights.rasterband(1).unwrap().c_rasterband();
        let (driver, name) = (c"MEM".as_ptr(), c"".as_ptr());
        let shed = GDALViewshedGenerate(
            band,
            driver,
            name,
            null(),
            0.0,
            0.0,
            eye_agl_m,
            TARGET_AGL_M,
            1.0,
            0.0,
            0.0,
            -1.0,
            1.0,
            EDGE_MODE,
            farthest,
            null(),
            null(),
            VISIBILITY,
            null(),
        );
        assert!(!shed.is_null());
        Dataset::from_c_dataset(shed)
    }
}
