//! Sight, cover and routes, on ground whose answers are known.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sortie_terrain::{
    FiringSite, LandingNeed, LatLon, Offset, Route, RouteError, RouteRequest, Terrain, Threat,
};

const ORIGIN: LatLon = LatLon::new(40.0, 20.0);

fn at(east_m: f64, north_m: f64) -> LatLon {
    ORIGIN.moved(Offset::new(east_m, north_m))
}

/// About 20 km square, with heights by metres east and north of the origin.
fn ground(height_m: impl Fn(f64, f64) -> f64) -> Terrain {
    Terrain::from_fn(LatLon::new(39.9, 19.88), LatLon::new(40.1, 20.12), 3.0, |place| {
        let away = ORIGIN.offset_to(place);
        height_m(away.x, away.y)
    })
}

/// A ridge 60 m high, from west to east through the origin.
fn ridge() -> Terrain {
    ground(|_, north_m| (60.0 - 0.2 * north_m.abs()).max(0.0))
}

fn somewhere_on_the_demo(random: &mut Pcg64) -> LatLon {
    LatLon::new(random.random_range(36.46..36.72), random.random_range(-84.40..-84.09))
}

#[test]
fn a_flat_sea_has_the_right_horizon() {
    // The two distances to the horizon, each the root of twice the radius times the height.
    let horizon_m = |radius_m: f64| (2.0 * radius_m * 30.0).sqrt() + (2.0 * radius_m * 2.0).sqrt();
    let level_land = Terrain::from_fn(LatLon::new(39.9, 19.9), LatLon::new(40.4, 20.1), 3.0, |_| 0.0);
    for (refraction, radius_m) in [(0.0, 6_361_900.0), (0.25, 6_361_900.0 / 0.75)] {
        for terrain in [Terrain::flat(), level_land.clone()] {
            let (terrain, eye) = (terrain.with_refraction(refraction), ORIGIN.at_msl(30.0));
            let [near, far] = [-10.0, 10.0].map(|more_m| at(0.0, horizon_m(radius_m) + more_m));
            assert_eq!(
                [near, far].map(|place| terrain.sees(eye, place.at_msl(2.0))),
                [Some(true), Some(false)]
            );
            assert!((terrain.sight_height_msl_m(near, eye).unwrap() - 2.0).abs() < 0.02);
            let shed = terrain.viewshed(eye, 2.0, 30e3).unwrap();
            let seen = [-150.0, 150.0].map(|more_m| shed.at(at(0.0, horizon_m(radius_m) + more_m)));
            assert_eq!(seen, [Some(true), Some(false)]);
        }
    }
}

#[test]
fn a_point_on_the_surface_is_seen_and_one_under_it_is_not() {
    let (terrain, mut random) = (Terrain::demo(), Pcg64::seed_from_u64(1));
    let posts = terrain.viewshed(terrain.bounds().unwrap().centre().at_msl(0.0), 0.0, 5e3).unwrap().grid;
    for index in 0..5_000 {
        let place = if index % 2 == 0 { posts.place(index) } else { somewhere_on_the_demo(&mut random) };
        let point = terrain.above_ground(place, 0.0).unwrap();
        let above = place.moved(Offset::new(random.random_range(-700.0..700.0), 300.0)).at_msl(4e3);
        assert_eq!(
            [point, point.raised(-0.1)].map(|end| terrain.sees(above, end)),
            [Some(true), Some(false)]
        );
        assert_eq!(terrain.sees(point, point), Some(true));
    }
}

#[test]
fn nothing_is_answered_off_the_data() {
    let (terrain, inside) = (ridge(), ORIGIN.at_msl(500.0));
    for place in [
        at(0.0, 12e3),
        LatLon::new(-40.0, -160.0),
        LatLon::new(f64::NAN, 20.0),
        LatLon::new(40.0, f64::INFINITY),
    ] {
        assert_eq!((terrain.height_msl_m(place), terrain.slope(place)), (None, None));
        assert_eq!(terrain.sees(inside, place.at_msl(500.0)), None);
        assert_eq!(terrain.highest_between(ORIGIN, place), None);
        assert_eq!(terrain.climb_to_clear(inside, place, 10.0), None);
        assert_eq!(terrain.mask_height_msl_m(place, &[]), None);
        assert!(terrain.viewshed(place.at_msl(0.0), 2.0, 1e3).is_err());
    }
    assert_eq!(terrain.sees(inside, ORIGIN.at_msl(f64::NAN)), None);
}

#[test]
fn rays_over_a_pole_or_through_the_earth_are_answered() {
    let sees = |a: LatLon, b: LatLon| Terrain::flat().sees(a.at_msl(100.0), b.at_msl(100.0));
    assert_eq!(sees(LatLon::new(89.9, 0.0), LatLon::new(89.9, 180.0)), Some(true));
    assert_eq!(sees(LatLon::new(89.0, 0.0), LatLon::new(89.0, 180.0)), Some(false));
    assert_eq!(sees(LatLon::new(0.0, 0.0), LatLon::new(0.0, 180.0)), Some(false));
}

#[test]
fn profiles_match_a_march_in_small_steps() {
    let (terrain, mut random) = (Terrain::demo(), Pcg64::seed_from_u64(2));
    for _ in 0..500 {
        let from =
            terrain.above_ground(somewhere_on_the_demo(&mut random), random.random_range(5.0..80.0)).unwrap();
        let way = Offset::new(random.random_range(-600.0..600.0), random.random_range(-600.0..600.0));
        let (mut highest_m, mut climb) = (f64::MIN, f64::MIN);
        for share in (0..=4000).map(|step| f64::from(step) / 4000.0) {
            let ground_m = terrain.height_msl_m(from.place.moved(way * share)).unwrap();
            highest_m = highest_m.max(ground_m);
            climb = climb.max((ground_m + 20.0 - from.height_msl_m) / (way.norm() * share).max(15.0));
        }
        let to = from.place.moved(way);
        assert!((terrain.highest_between(from.place, to).unwrap() - highest_m).abs() < 0.1);
        assert!((terrain.climb_to_clear(from, to, 20.0).unwrap() - climb).abs() < 0.01, "{from:?} {way}");
    }
}

#[test]
fn the_mask_height_divides_hidden_from_seen() {
    let (terrain, mut random) = (Terrain::demo(), Pcg64::seed_from_u64(3));
    for _ in 0..2_000 {
        let place = somewhere_on_the_demo(&mut random);
        let eyes =
            [3.0, 60.0].map(|up_m| terrain.above_ground(somewhere_on_the_demo(&mut random), up_m).unwrap());
        let mask_m = terrain.mask_height_msl_m(place, &eyes).unwrap();
        let is_seen =
            |height_m| eyes.iter().any(|&eye| terrain.sees(eye, place.at_msl(height_m)) == Some(true));
        assert!(is_seen(mask_m + 0.1) && !is_seen(mask_m - 0.1), "{place} {eyes:?} {mask_m}");
    }
}

#[test]
fn the_best_firing_positions_are_behind_the_ridge() {
    let targets = vec![at(0.0, 3e3).at_msl(2.0), at(400.0, 3e3).at_msl(2.0), at(0.0, 9e3).at_msl(2.0)];
    let site = FiringSite {
        candidates: ORIGIN.places_within(1e3, 100.0).collect(),
        threats: targets.clone(),
        targets,
        least_range_m: 500.0,
        range_m: 5e3,
        hover_agl_m: 10.0,
        highest_unmask_agl_m: 100.0,
        separation_m: 150.0,
        count: 4,
    };
    let terrain = ridge();
    let positions = terrain.firing_positions(&site);
    assert_eq!(positions.len(), 4);
    assert!(positions.is_sorted_by(|a, b| a.score >= b.score && a.place.distance_m(b.place) >= 150.0));
    for position in positions {
        assert!(position.covered && position.place.lat_deg < ORIGIN.lat_deg);
        assert_eq!(position.field_of_fire, 2.0 / 3.0);
        let sees = |height_m| terrain.sees(position.place.at_msl(height_m), site.targets[0]);
        assert_eq!(
            [position.mask_height_msl_m - 1.0, position.unmask_height_msl_m].map(sees),
            [Some(false), Some(true)]
        );
    }
}

#[test]
fn landing_spots_are_the_nearest_level_ground() {
    let terrain = ridge();
    assert!((terrain.slope(at(0.0, 150.0)).unwrap().gradient - Offset::new(0.0, -0.2)).norm() < 1e-3);
    let need = LandingNeed { steepest_deg: 7.0, spot_radius_m: 15.0, separation_m: 50.0, count: 8 };
    let spots = terrain.landing_spots(at(0.0, 100.0), 1e3, &need);
    assert_eq!(spots.len(), 8);
    for (index, &spot) in spots.iter().enumerate() {
        assert!((290.0..400.0).contains(&ORIGIN.offset_to(spot).y));
        assert!(spots[..index].iter().all(|other| other.distance_m(spot) >= 50.0));
    }
    assert_eq!(terrain.landing_spots(at(0.0, 100.0), 100.0, &need), []);
}

fn request(from: LatLon, to: LatLon) -> RouteRequest {
    RouteRequest { from, to, height_agl_m: 15.0, threats: Vec::new(), closed: Vec::new() }
}

fn rectangle([west, east]: [f64; 2], [south, north]: [f64; 2]) -> Vec<LatLon> {
    vec![at(west, south), at(east, south), at(east, north), at(west, north)]
}

/// Metres east and north of the origin, all along a route.
fn flown(route: &Route) -> impl Iterator<Item = Offset> {
    route.points.windows(2).flat_map(|leg| {
        (0..=500)
            .map(|step| ORIGIN.offset_to(leg[0].moved(leg[0].offset_to(leg[1]) * (f64::from(step) / 500.0))))
    })
}

#[test]
fn a_route_with_nothing_to_fear_is_straight() {
    for to in [ORIGIN, at(3.0, 0.0), at(5e3, 5e3)] {
        assert_eq!(ridge().covered_route(&request(ORIGIN, to)).unwrap().points, [ORIGIN, to]);
    }
}

#[test]
fn a_route_slips_behind_the_ridge() {
    let threats = vec![Threat { eye: at(0.0, 3e3).at_msl(5.0), sight_m: 9e3, keep_out_m: 0.0 }];
    let route =
        ridge().covered_route(&RouteRequest { threats, ..request(at(-4e3, 400.0), at(4e3, 400.0)) }).unwrap();
    assert!(route.exposed_m < 1_300.0 && route.length_m < 9_200.0 && route.points.len() <= 5, "{route:?}");
}

#[test]
fn a_route_keeps_out_of_rings_and_leaves_one_that_it_starts_in() {
    let threats = vec![Threat { eye: ORIGIN.at_msl(70.0), sight_m: 0.0, keep_out_m: 3e3 }];
    for (start_m, nearest_m) in [(-3.2e3, 3e3), (-1e3, 990.0)] {
        let request = RouteRequest { threats: threats.clone(), ..request(at(start_m, 0.0), at(3.2e3, 0.0)) };
        let route = ridge().covered_route(&request).unwrap();
        assert!(flown(&route).all(|away| away.norm() >= nearest_m) && route.length_m < 13e3, "{route:?}");
    }
}

#[test]
fn a_route_goes_round_a_thin_wall_on_the_side_that_has_data() {
    let closed = vec![rectangle([-5.0, 5.0], [-9e3, 30e3])];
    let route =
        ridge().covered_route(&RouteRequest { closed, ..request(at(-1e3, 0.0), at(1e3, 0.0)) }).unwrap();
    assert!(flown(&route).any(|away| away.y < -9e3) && route.length_m < 20e3, "{route:?}");

    let closed = vec![rectangle([-5.0, 5.0], [-30e3, 30e3])];
    let walled_off = ridge().covered_route(&RouteRequest { closed, ..request(at(-1e3, 0.0), at(1e3, 0.0)) });
    assert!(matches!(walled_off, Err(RouteError::NoWay(..))));
    assert_eq!(
        ridge().covered_route(&request(ORIGIN, at(0.0, 50e3))),
        Err(RouteError::OffTerrain(at(0.0, 50e3)))
    );
}

#[test]
fn a_short_route_finds_the_way_round_a_long_wall() {
    let closed = vec![rectangle([-5.0, 5.0], [-9e3, 9e3])];
    let route =
        ridge().covered_route(&RouteRequest { closed, ..request(at(-50.0, 0.0), at(50.0, 0.0)) }).unwrap();
    assert!((18e3..20e3).contains(&route.length_m), "{route:?}");
}

#[test]
fn routes_halve_exposure_at_a_modest_length() {
    let (terrain, mut random) = (Terrain::demo(), Pcg64::seed_from_u64(4));
    let (mut exposed_m, mut straight_exposed_m, mut lengths) = (0.0, 0.0, 0.0);
    for _ in 0..20 {
        let eyes = (0..20).map(|_| terrain.above_ground(somewhere_on_the_demo(&mut random), 5.0).unwrap());
        let threats = eyes.map(|eye| Threat { eye, sight_m: 8e3, keep_out_m: 500.0 }).collect();
        let request =
            RouteRequest { threats, ..request(LatLon::new(36.46, -84.40), LatLon::new(36.72, -84.09)) };
        let route = terrain.covered_route(&request).unwrap();
        let straight = terrain.measure_route(vec![request.from, request.to], &request);
        exposed_m += route.exposed_m;
        straight_exposed_m += straight.exposed_m;
        lengths += route.length_m / straight.length_m / 20.0;
        assert!(route.points.len() < 30);
    }
    assert!(
        exposed_m < 0.5 * straight_exposed_m && lengths < 1.4,
        "{exposed_m} of {straight_exposed_m}, {lengths}"
    );
}
