//! Where everybody was. The longer and the larger the run, the less often they are looked at.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_behaviors::interface::Setting;
use sortie_dis_pdu::EntityId;
use sortie_federate::world::{Body, Figure, World};
use sortie_ops_orders::Hostility;
use sortie_terrain::{Bounds, LatLon};

use super::exposure::{Exposure, Threats};

const FIRST_STEP_S: u64 = 2;
const MOST_POINTS: usize = 120_000;
const MOST_TRACKS: usize = 6000;
/// The rest are kept for aircraft.
const MOST_SURFACE_TRACKS: usize = 5000;
/// A track as short as this is not thinned.
const SHORT: usize = 8;

const DESTROYED: i32 = 1;
const GONE: i32 = 2;
const EXPOSED: i32 = 4;
const FIRING: i32 = 8;
const IN_RANGE: i32 = 32;

/// Seconds; latitude and longitude in 1e-5°; metres above the sea and above the ground; and its state.
type Point = [i32; 6];

#[derive(Clone, Serialize, Deserialize)]
struct Track {
    id: String,
    name: String,
    /// Another simulator's entity has none.
    unit: Option<String>,
    force: u8,
    platform: u16,
    /// Only for our own aircraft, and only while there are few enough to weigh.
    exposed_s: Option<f64>,
    #[serde(serialize_with = "as_differences", deserialize_with = "from_differences")]
    points: Vec<Point>,
    #[serde(skip)]
    sampled_s: f64,
}

/// Small numbers are short.
fn as_differences<S: serde::Serializer>(points: &[Point], serializer: S) -> Result<S::Ok, S::Error> {
    let flat = points.as_flattened();
    let before = [0; 6].iter().chain(flat);
    serializer.collect_seq(flat.iter().zip(before).map(|(now, before)| now - before))
}

fn from_differences<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Point>, D::Error> {
    let (flat, mut point) = (Vec::<i32>::deserialize(deserializer)?, [0_i32; 6]);
    let points = flat.chunks_exact(point.len()).map(|steps| {
        point = std::array::from_fn(|at| point[at].wrapping_add(steps[at]));
        point
    });
    Ok(points.collect())
}

impl Track {
    /// What stands still needs only two points.
    fn add(&mut self, point: Point) {
        match &mut self.points[..] {
            [.., before, last] if before[1..] == point[1..] && last[1..] == point[1..] => *last = point,
            _ => self.points.push(point),
        }
    }

    /// Drops every other point, but where it can, none at which the entity stops, starts, dies or leaves.
    fn thin(&mut self) {
        let points = &self.points;
        let is_turning = |at: usize| {
            let differs = |other: &Point| (other[5] ^ points[at][5]) & (DESTROYED | GONE) != 0;
            let rests = |other: &Point| other[1..3] == points[at][1..3];
            [&points[at - 1], &points[at + 1]].into_iter().any(|other| differs(other) || rests(other))
        };
        if let Some(last) = points.len().checked_sub(1).filter(|_| points.len() > SHORT) {
            let spares = 3 * (1..last).filter(|&at| is_turning(at)).count() < last;
            let kept = (0..=last).filter(|&at| at % 2 == 0 || at == last || (spares && is_turning(at)));
            self.points = kept.map(|at| points[at]).collect();
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tracks {
    hostility: Hostility,
    tracks: BTreeMap<EntityId, Track>,
    thinnings: u32,
    pub sampled_s: f64,
    /// The most entities at one moment for which there was no room.
    pub left_out: usize,
}

impl Tracks {
    pub fn new(hostility: Hostility) -> Self {
        Self { hostility, ..Self::default() }
    }

    pub fn step_s(&self) -> u64 {
        FIRST_STEP_S << self.thinnings.min(20)
    }

    pub fn is_due(&self, world: &World) -> bool {
        (world.now_s() as u64).is_multiple_of(self.step_s())
    }

    pub fn sample(&mut self, world: &World, setting: &Setting) {
        let (now_s, mut left_out) = (world.now_s(), 0);
        let (since_s, time) = (std::mem::replace(&mut self.sampled_s, now_s), now_s.ceil() as i32);
        let mut threats = None;
        for (figure, body) in world.figures(setting) {
            let flies = setting.catalogue[figure.platform].class.flies();
            let is_full = self.tracks.len() >= if flies { MOST_TRACKS } else { MOST_SURFACE_TRACKS };
            if is_full && !self.tracks.contains_key(&figure.id) {
                left_out += 1;
                continue;
            }
            let track = self.tracks.entry(figure.id).or_insert_with(|| begin(&figure, body, world));
            let is_aloft = body.is_some_and(|body| !body.landed && body.is_alive());
            let mut weigh = || {
                threats.get_or_insert_with(|| Threats::new(world, setting, &self.hostility)).exposure(&figure)
            };
            let exposure = if is_aloft { weigh() } else { None };
            let is_exposed = exposure > Some(Exposure::Masked);
            if exposure.is_some() {
                *track.exposed_s.get_or_insert(0.0) += if is_exposed { now_s - since_s } else { 0.0 };
            }
            let state = DESTROYED * i32::from(figure.destroyed)
                + EXPOSED * i32::from(is_exposed)
                + IN_RANGE * i32::from(exposure == Some(Exposure::InRange))
                + FIRING * i32::from(figure.fired_s > since_s);
            let (place, msl_m) = (figure.at.place, figure.at.height_msl_m);
            let ground_m = body.map(|body| body.ground_msl_m).or_else(|| setting.terrain.height_msl_m(place));
            let [lat, lon, msl, agl] =
                [place.lat_deg * 1e5, place.lon_deg * 1e5, msl_m, msl_m - ground_m.unwrap_or(0.0)]
                    .map(|value| value.round().clamp(-1e9, 1e9) as i32);
            track.add([time, lat, lon, msl, agl, state]);
            track.sampled_s = now_s;
        }
        for track in self.tracks.values_mut().filter(|track| track.sampled_s < now_s) {
            if let Some(&[_, lat, lon, msl, agl, state]) = track.points.last() {
                track.add([time, lat, lon, msl, agl, state & DESTROYED | GONE]);
            }
        }
        self.left_out = self.left_out.max(left_out);
        if self.tracks.values().map(|track| track.points.len()).sum::<usize>() > MOST_POINTS {
            self.tracks.values_mut().for_each(Track::thin);
            self.thinnings += 1;
        }
    }

    /// Around our own entities, since another simulator's can be anywhere.
    pub fn bounds(&self) -> Option<Bounds> {
        let around = |own: bool| {
            let tracks = self.tracks.values().filter(|track| track.unit.is_some() == own);
            let places = tracks
                .flat_map(|track| &track.points)
                .map(|point| LatLon::new(f64::from(point[1]) / 1e5, f64::from(point[2]) / 1e5));
            Bounds::around(places)
        };
        around(true).or_else(|| around(false))
    }

    pub fn json(&self) -> String {
        serde_json::to_string(&Vec::from_iter(self.tracks.values())).unwrap_or_default()
    }
}

fn begin(figure: &Figure, body: Option<&Body>, world: &World) -> Track {
    Track {
        id: figure.id.to_string(),
        name: world.label(figure).into(),
        unit: body.map(|body| world.unit_of(body).into()),
        force: figure.force.0,
        platform: figure.platform.0,
        exposed_s: None,
        points: Vec::new(),
        sampled_s: 0.0,
    }
}
