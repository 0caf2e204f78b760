//! The one question that is asked along a track: how far does the ground stand above a line?

use crate::surface::track::Parabola;

/// Reads `(ground - line) / lever` along a track, and keeps the greatest reading.
///
/// With a lever of one, that is a height. With a lever that grows along the track, it is how
/// far the line must swing about its start to clear the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gauge {
    pub line: Parabola,
    /// The lever at the start and at the end; it is never taken as less than `least_lever`.
    pub lever: [f64; 2],
    pub least_lever: f64,
    pub greatest: f64,
}

impl Gauge {
    #[inline]
    pub fn above(line: Parabola) -> Self {
        Self::swinging(line, 0.0, 1.0)
    }

    #[inline]
    pub fn swinging(line: Parabola, lever: f64, least_lever: f64) -> Self {
        Self { line, lever: [0.0, lever], least_lever, greatest: f64::NEG_INFINITY }
    }

    #[inline]
    pub fn swings(&self) -> bool {
        self.lever[1] > self.least_lever || self.least_lever != 1.0
    }

    /// The part from `from` to `to`, stretched over 0 to 1.
    #[inline]
    pub fn part(&self, from: f64, to: f64) -> Self {
        Self { line: self.line.part(from, to), lever: [self.lever_at(from), self.lever_at(to)], ..*self }
    }

    #[inline]
    pub fn read(&mut self, t: f64, ground_m: f64) {
        // Comparisons, because `max` spends time on NaNs.
        let lever = self.lever_at(t);
        let reading =
            (ground_m - self.line.at(t)) / if lever > self.least_lever { lever } else { self.least_lever };
        self.greatest = if reading > self.greatest { reading } else { self.greatest };
    }

    /// Over the sea, the greatest reading is at an end, at the lever's knee, or where the line is tangent.
    pub fn read_sea(&mut self) {
        let Parabola { start, slope, bend } = self.line;
        let growth = self.lever[1] - self.lever[0];
        let pivot = -self.lever[0] / growth;
        let tangent = pivot + ((start + pivot * (slope + pivot * bend)) / bend).sqrt();
        for t in [0.0, 1.0, -0.5 * slope / bend, self.knee(), tangent] {
            if (0.0..=1.0).contains(&t) {
                self.read(t, 0.0);
            }
        }
    }

    /// Where the lever outgrows its least length. It may be off the track, or no number.
    #[inline]
    pub fn knee(&self) -> f64 {
        (self.least_lever - self.lever[0]) / (self.lever[1] - self.lever[0])
    }

    #[inline]
    fn lever_at(&self, t: f64) -> f64 {
        self.lever[0] + t * (self.lever[1] - self.lever[0])
    }
}
