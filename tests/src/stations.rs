//! How well escorts keep station, from the true tracks alone.

use sortie_behaviors::interface::Note;
use sortie_terrain::{LatLon, Offset, right_of};

use crate::Run;

/// For twelve transports: how far ahead of or behind their middle a station is, and how far aside.
const ALONG_M: f64 = 735.0;
const ASIDE_M: f64 = 150.0;
/// In the last stretch of a route the escorts go ahead to the zone, or home.
const LAST_STRETCH_M: f64 = 3000.0;

impl Run {
    /// For each second of a step of HMM's that starts with these words, how far each of the four stations is from
    /// the nearest aircraft of HMLA. Stations lie on the track that the middle of the transports really flies.
    pub fn off_station_m(&self, step: &str) -> Vec<f64> {
        let starts = self.notes().filter_map(|(time_s, who, note)| match note {
            Note::TeamOperatorStarted { operator } if who.starts_with("HMM/") => Some((time_s, operator)),
            _ => None,
        });
        let mut starts =
            starts.skip_while(|(_, operator)| !operator.starts_with(step)).map(|(at_s, _)| at_s as usize);
        let seconds = starts.next().unwrap()..starts.next().unwrap();
        let places = |unit: &'static str, second: usize| {
            let tracks = self.tracks.iter().filter(move |(name, _)| name.starts_with(unit));
            tracks.filter_map(move |(_, fixes)| Some(fixes.get(second)?.place))
        };
        let middle = |second: usize| {
            let first = places("HMM/", second).next().unwrap();
            let sum: Offset = places("HMM/", second).map(|place| first.offset_to(place)).sum();
            first.moved(sum / places("HMM/", second).count() as f64)
        };
        let track: Vec<LatLon> = seconds.clone().map(middle).collect();
        let flown = track.iter().scan((0.0, track[0]), |(flown_m, last), &place| {
            *flown_m += std::mem::replace(last, place).distance_m(place);
            Some(*flown_m)
        });
        let flown_m: Vec<f64> = flown.collect();
        let index = |along_m: f64| flown_m.partition_point(|&it| it < along_m).min(track.len() - 1);
        let station = |along_m: f64, aside_m: f64| {
            let (from, to) = (index(along_m.max(0.0)), index(along_m.max(0.0) + 300.0));
            let direction = track[from].offset_to(track[to]).normalize();
            track[from].moved(direction * (along_m - flown_m[from]) + right_of(direction) * aside_m)
        };
        let en_route =
            seconds.zip(&flown_m).filter(|&(_, along_m)| along_m + LAST_STRETCH_M < flown_m[track.len() - 1]);
        let errors = en_route.flat_map(|(second, along_m)| {
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(end, side)| {
                let station = station(along_m + end * ALONG_M, side * ASIDE_M);
                places("HMLA/", second).map(|escort| escort.distance_m(station)).fold(f64::MAX, f64::min)
            })
        });
        errors.collect()
    }
}
