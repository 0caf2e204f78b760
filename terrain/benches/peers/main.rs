//! Terrain beside Embree and GDAL, on one core: `make bench-terrain`.
//!
//! The arguments are an elevation tile, and optionally the parts to run. Contenders take turns, and each keeps its best round.

#![allow(unsafe_code)] // The peers are C libraries.

mod embree;
mod rays;
mod routes;
mod viewsheds;

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use rand::Rng;
use rand_pcg::Pcg64;
use sortie_terrain::{Atlas, LatLon, Offset, Terrain};

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (tile, parts) = arguments.split_first().expect("give the path of an elevation tile");
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    for (name, run) in
        [("rays", rays::run as fn(&Path)), ("viewsheds", viewsheds::run), ("routes", routes::run)]
    {
        if parts.is_empty() || parts.iter().any(|part| part == name) {
            run(Path::new(tile));
        }
    }
}

fn load(path: &Path) -> Terrain {
    let mut atlas = Atlas::open(&[path.to_owned()], false).unwrap();
    atlas.load_within(&[atlas.bounds().unwrap()]).unwrap();
    atlas.terrain()
}

/// Runs `work`, and lowers `best_s` to the time that it took.
fn timed<T>(best_s: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best_s = best_s.min(start.elapsed().as_secs_f64());
    result
}

/// A place at least `margin_m` inside the terrain.
fn somewhere(terrain: &Terrain, margin_m: f64, random: &mut Pcg64) -> LatLon {
    let bounds = terrain.bounds().unwrap().widened(-margin_m);
    LatLon::new(
        random.random_range(bounds.south_west.lat_deg..bounds.north_east.lat_deg),
        random.random_range(bounds.south_west.lon_deg..bounds.north_east.lon_deg),
    )
}

fn some_direction(random: &mut Pcg64) -> Offset {
    let (east, north) = libm::sincos(random.random_range(0.0..std::f64::consts::TAU));
    Offset::new(east, north)
}
