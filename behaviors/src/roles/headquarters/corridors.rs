//! Companies that share a corridor or the pads of a landing zone, as a problem for the conflict solver.
//!
//! A company waits on the ground, and then flies its plan through: one link from its home to its end.

use sortie_terrain::LatLon;

use crate::reasoning::conflict::{Calendar, Exit, Halt, NEVER, Tick, Ways, find_way};

/// Two companies keep this far apart, or else this long.
const APART_M: f64 = 500.0;
const APART_S: f64 = 45.0;
const DELAY_STEP: Tick = 15;
const LONGEST_DELAY: Tick = 1200;

/// Where a company will be, in seconds from setting out.
type Track = [(f64, LatLon)];

pub(super) struct Corridor {
    /// For each point of the track, when the company is there and when others have it.
    points: Vec<(Tick, Calendar)>,
    /// Its home is its own.
    home: Calendar,
}

impl Corridor {
    /// `seniors` are the tracks that have the right of way, each with its delay.
    pub fn new<'a>(track: &Track, seniors: impl Iterator<Item = (&'a Track, f64)> + Clone) -> Self {
        let point = |&(at_s, at): &(f64, LatLon)| {
            let mut calendar = Calendar::default();
            for (theirs, delay_s) in seniors.clone() {
                for (their_s, _) in theirs.iter().filter(|(_, place)| place.distance_m(at) < APART_M) {
                    calendar
                        .take((their_s + delay_s - APART_S) as Tick..(their_s + delay_s + APART_S) as Tick);
                }
            }
            (at_s as Tick, calendar)
        };
        Self { points: track.iter().map(point).collect(), home: Calendar::default() }
    }

    pub fn is_clear(&self, delay_s: f64) -> bool {
        self.opening(delay_s as Tick) == delay_s as Tick
    }

    /// The least delay, from this one up, with which the company meets nobody.
    pub fn delay_s(&self, least_s: f64) -> Option<f64> {
        Some(find_way(self, 0, least_s as Tick)?[0].leave.into())
    }

    fn opening(&self, leave: Tick) -> Tick {
        self.points
            .iter()
            .map(|(at, calendar)| calendar.first_free(leave + at, 1) - at)
            .fold(leave, Tick::max)
    }
}

impl Ways for Corridor {
    fn exits(&self, place: usize) -> impl Iterator<Item = Exit> {
        (place == 0).then_some(Exit { link: 0, to: 1, ticks: 1 }).into_iter()
    }

    fn halt(&self, _: usize) -> Halt {
        Halt { least: 0, step: DELAY_STEP }
    }

    fn calendar(&self, _: usize) -> &Calendar {
        &self.home
    }

    fn next_opening(&self, _: Exit, leave: Tick) -> Tick {
        if leave > LONGEST_DELAY { NEVER } else { self.opening(leave) }
    }

    fn is_goal(&self, place: usize) -> bool {
        place == 1
    }

    fn ticks_left(&self, _: usize) -> Tick {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_company_waits_for_a_crossing_and_for_a_pad_and_no_longer() {
        let [crossing, pad, elsewhere] = [36.0, 36.1, 36.2].map(|lat| LatLon::new(lat, -84.0));
        let senior = [(100.0, crossing), (200.0, pad), (230.0, pad), (260.0, pad), (290.0, pad)];
        let delay_s = |track: &Track| Corridor::new(track, [(&senior[..], 0.0)].into_iter()).delay_s(0.0);
        assert_eq!(delay_s(&[(100.0, elsewhere), (100.0, pad)]), Some(0.0));
        assert_eq!(delay_s(&[(100.0, crossing)]), Some(45.0));
        assert_eq!(delay_s(&[(100.0, crossing), (200.0, pad)]), Some(135.0));
    }
}
