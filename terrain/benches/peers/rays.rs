//! Lines of sight beside Embree's occlusion rays, on the same triangles and the same curved earth.

use std::path::Path;

use nalgebra::Vector3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sortie_terrain::{Geodetic, Geoid, Grid, Terrain};

use crate::embree::{Mode, Ray, Scene};
use crate::{load, some_direction, somewhere, timed};

const RAYS: usize = 1 << 19;
/// Rounds are timed in parts, so that another program's turn on the core spoils only one part.
const PART: usize = 1 << 12;
const ROUNDS: usize = 5;
const MODES: [Mode; 3] = [Mode::Single, Mode::Stream, Mode::CoherentStream];

pub fn run(tile: &Path) {
    let coarse = load(tile);
    let bounds = coarse.bounds().unwrap();
    let fine = Terrain::from_fn(bounds.south_west, bounds.north_east, 1.0, |place| {
        coarse.height_msl_m(place).unwrap().round()
    });
    println!(
        "Million rays a second, Sortie and Embree. For batches, Embree is in the best of its three modes"
    );
    for (name, terrain) in [("3\"", coarse), ("1\"", fine)] {
        let posts = terrain.viewshed(bounds.centre().at_msl(0.0), 0.0, f64::INFINITY).unwrap().grid;
        let bytes = terrain.bytes() as f64 / posts.size().iter().product::<usize>() as f64;
        // Embree works in f32, so it is given metres east, north and up from the centre.
        let (ecef, axes) =
            (|point| Vector3::from(Geoid::Constant(0.0).to_ecef(point).0), bounds.centre().east_north_up());
        let origin = ecef(bounds.centre().at_msl(0.0));
        let local = |point: Geodetic| <[f32; 3]>::from(axes.tr_mul(&(ecef(point) - origin)).cast::<f32>());
        let scene = scene(&terrain, &posts, local);
        for (load, targets_an_eye) in [("scattered", 1), ("clustered", 64)] {
            let rays = rays(&terrain, targets_an_eye);
            let theirs: Vec<_> =
                rays.iter().map(|&(eye, target)| Ray::between(local(eye), local(target))).collect();
            let mut best_s = [[f64::INFINITY; RAYS / PART]; 2 + MODES.len()];
            let (mut answers, mut peer_answers) = (Vec::new(), Vec::new());
            for _ in 0..ROUNDS {
                let sees = |part: &[_]| {
                    part.iter().map(|&(eye, target)| terrain.sees(eye, target)).collect::<Vec<_>>()
                };
                answers = rays
                    .chunks(PART)
                    .zip(&mut best_s[0])
                    .flat_map(|(part, best_s)| timed(best_s, || sees(part)))
                    .collect();
                let parts = rays.chunks(PART).zip(&mut best_s[1]);
                assert!(
                    parts
                        .flat_map(|(part, best_s)| timed(best_s, || terrain.sees_each(part)))
                        .eq(answers.iter().copied())
                );
                for (mode, best_s) in MODES.into_iter().zip(&mut best_s[2..]) {
                    let mut fresh = theirs.clone();
                    let parts = fresh.chunks_mut(PART).zip(best_s);
                    peer_answers = parts
                        .flat_map(|(part, best_s)| timed(best_s, || scene.sees_each(part, mode)))
                        .collect();
                }
            }
            let [single, batch, peer_single, stream, coherent] =
                best_s.map(|parts| RAYS as f64 / parts.iter().sum::<f64>() / 1e6);
            let peer = peer_single.max(stream).max(coherent);
            let same =
                answers.iter().zip(&peer_answers).filter(|(ours, theirs)| **ours == Some(**theirs)).count();
            println!(
                "  {name} {load}: one by one {single:.2} and {peer_single:.2}, {:.1} times; \
                 in batches {batch:.2} and {peer:.2}, {:.1} times; {:.3}% agree; {bytes:.2} bytes a post",
                single / peer_single,
                batch / peer,
                100.0 * same as f64 / RAYS as f64,
            );
        }
    }
}

fn scene(terrain: &Terrain, posts: &Grid, local: impl Fn(Geodetic) -> [f32; 3]) -> Scene {
    let [columns, rows] = posts.size().map(|posts| posts as u32);
    let vertex = |index| local(terrain.above_ground(posts.place(index as usize), 0.0).unwrap());
    let vertices: Vec<_> = (0..columns * rows).map(vertex).collect();
    let cells = (0..columns * (rows - 1)).filter(|at| at % columns < columns - 1);
    let triangles =
        cells.flat_map(|at| [[at, at + 1, at + columns + 1], [at, at + columns + 1, at + columns]]);
    Scene::new(&vertices, &triangles.collect::<Vec<_>>())
}

/// The eye is 10 to 50 m up, and the target 2 m up and 0.5 to 8 km away.
fn rays(terrain: &Terrain, targets_an_eye: usize) -> Vec<(Geodetic, Geodetic)> {
    let (mut random, mut rays) = (Pcg64::seed_from_u64(1), Vec::new());
    while rays.len() < RAYS {
        let eye = terrain
            .above_ground(somewhere(terrain, 8.2e3, &mut random), random.random_range(10.0..50.0))
            .unwrap();
        for _ in 0..targets_an_eye {
            let place = eye.place.moved(some_direction(&mut random) * random.random_range(500.0..8e3));
            rays.push((eye, terrain.above_ground(place, 2.0).unwrap()));
        }
    }
    rays
}
