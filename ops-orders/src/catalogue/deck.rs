//! A ship's flight deck, and where its spots are.

use serde::{Deserialize, Serialize};
use sortie_terrain::Offset;

/// Between one spot and the next, along the deck or across it.
const PITCH_M: f64 = 20.5;
/// From a spot to the deck's edge.
const EDGE_M: f64 = 6.0;

/// It is centred over the ship's origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deck {
    pub length_m: f64,
    pub width_m: f64,
    /// Above the waterline.
    pub height_m: f64,
    /// The least time between two take-offs or landings.
    pub launch_interval_s: f64,
}

impl Deck {
    fn stations(&self) -> usize {
        1 + ((self.length_m - 2.0 * EDGE_M) / PITCH_M) as usize
    }

    fn rows(&self) -> usize {
        if self.width_m - 2.0 * EDGE_M >= PITCH_M { 2 } else { 1 }
    }

    pub fn spots(&self) -> usize {
        self.stations() * self.rows()
    }

    /// To starboard and forward of the origin. The spots zigzag from the bow, and then fill the gaps.
    pub fn spot(&self, number: usize) -> Offset {
        let (pass, station) = (number / self.stations(), number % self.stations());
        let side = if (pass + station) % 2 == 0 { -1.0 } else { 1.0 };
        let out_m = if self.rows() == 2 { self.width_m / 2.0 - EDGE_M } else { 0.0 };
        Offset::new(side * out_m, PITCH_M * ((self.stations() - 1) as f64 / 2.0 - station as f64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spots_are_on_the_deck_and_20_m_apart() {
        for (length_m, width_m) in [(250.0, 36.0), (180.0, 24.0), (15.0, 15.0), (330.0, 75.0)] {
            let deck = Deck { length_m, width_m, height_m: 20.0, launch_interval_s: 15.0 };
            let spots: Vec<_> = (0..deck.spots()).map(|number| deck.spot(number)).collect();
            for (at, spot) in spots.iter().enumerate() {
                assert!(spot.x.abs() < width_m / 2.0 && spot.y.abs() < length_m / 2.0);
                assert!(spots[..at].iter().all(|other| (other - spot).norm() >= 20.0));
            }
        }
    }
}
