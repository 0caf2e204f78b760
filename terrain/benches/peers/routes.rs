//! Covered routes, and the pilots' look ahead.

use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sortie_terrain::{Offset, RouteRequest, Terrain, Threat};

use crate::{load, some_direction, somewhere, timed};

const CASES: usize = 100;

pub fn run(tile: &Path) {
    let mut load_s = f64::INFINITY;
    let terrain = (0..5).map(|_| timed(&mut load_s, || load(tile))).reduce(|_, latest| latest).unwrap();
    println!("Loading the tile: {:.1} ms", 1e3 * load_s);
    println!("Routes past 20 threats, over {CASES} cases");
    for direct_m in [40e3, 10e3, 3e3, 1e3, 100.0] {
        let mut random = Pcg64::seed_from_u64(1);
        let (mut times_ms, mut exposed_m, mut length_m, mut legs) = (Vec::new(), [0.0; 2], 0.0, 0);
        for _ in 0..CASES {
            let request = request(&terrain, direct_m, &mut random);
            let mut best_s = f64::INFINITY;
            let rounds = (0..3).map(|_| timed(&mut best_s, || terrain.covered_route(&request).unwrap()));
            let route = rounds.reduce(|_, latest| latest).unwrap();
            times_ms.push(1e3 * best_s);
            exposed_m[0] += route.exposed_m;
            exposed_m[1] += terrain.measure_route(vec![request.from, request.to], &request).exposed_m;
            length_m += route.length_m;
            legs += route.points.len() - 1;
        }
        println!(
            "  {direct_m} m: mean {:.2} ms, worst {:.2} ms; exposure {:.2} and length {:.2} times the straight line's; {:.1} legs",
            times_ms.iter().sum::<f64>() / CASES as f64,
            times_ms.iter().copied().fold(0.0, f64::max),
            exposed_m[0] / exposed_m[1],
            length_m / direct_m / CASES as f64,
            legs as f64 / CASES as f64,
        );
    }

    let mut random = Pcg64::seed_from_u64(1);
    let look = |_| {
        let from = terrain.above_ground(somewhere(&terrain, 2e3, &mut random), 30.0).unwrap();
        (from, from.place.moved(some_direction(&mut random) * random.random_range(100.0..1500.0)))
    };
    let looks: Vec<_> = (0..10_000).map(look).collect();
    let mut best_s = f64::INFINITY;
    for _ in 0..20 {
        timed(&mut best_s, || {
            looks.iter().filter_map(|&(from, to)| terrain.climb_to_clear(from, to, 15.0)).sum::<f64>()
        });
    }
    println!("Climb to clear 100 to 1,500 m of ground: {:.0} ns", 1e9 * best_s / looks.len() as f64);
}

/// Flown 15 m up. Each threat is 5 m up and within 6 km of the line, sees 8 km, and has a ring of 1 km.
fn request(terrain: &Terrain, direct_m: f64, random: &mut Pcg64) -> RouteRequest {
    let (middle, ahead) = (somewhere(terrain, 28e3, random), some_direction(random));
    let reach_m = (0.5 * direct_m).max(6e3);
    let threat = |_| {
        let away = ahead * random.random_range(-reach_m..reach_m)
            + Offset::new(-ahead.y, ahead.x) * random.random_range(-6e3..6e3);
        Threat { eye: terrain.above_ground(middle.moved(away), 5.0).unwrap(), sight_m: 8e3, keep_out_m: 1e3 }
    };
    let [from, to] = [-0.5, 0.5].map(|side| middle.moved(ahead * (side * direct_m)));
    RouteRequest { from, to, height_agl_m: 15.0, threats: (0..20).map(threat).collect(), closed: Vec::new() }
}
