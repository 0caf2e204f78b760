//! Means and shares, with their 95% confidence intervals.

use serde::Serialize;

const Z: f64 = 1.959_963_984_540_054;
/// Student's t for 1 to 9 degrees of freedom, which are too few for the series.
const T: [f64; 9] =
    [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582, 2.446_912, 2.364_624, 2.306_004, 2.262_157];

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    /// The runs that it rests on.
    pub n: u64,
    pub estimate: f64,
    /// One run gives a mean no interval.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// These three are for a mean.
    pub sd: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Estimate {
    /// With Wilson's interval, which stays honest near none and all.
    pub fn share(count: u64, of: u64) -> Self {
        let (share, n) = (count as f64 / of as f64, of as f64);
        let half = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
        let end = |half: f64| (share + Z * Z / (2.0 * n) + half) / (1.0 + Z * Z / n);
        let (low, high) =
            (if count == 0 { 0.0 } else { end(-half) }, if count == of { 1.0 } else { end(half) });
        Self { n: of, estimate: share, low: Some(low), high: Some(high), sd: None, min: None, max: None }
    }
}

/// Welford's running sums, which lose no digits when the spread is small.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    n: u64,
    mean: f64,
    squares: f64,
    range: Option<(f64, f64)>,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.n += 1;
        let off = value - self.mean;
        self.mean += off / self.n as f64;
        self.squares += off * (value - self.mean);
        self.range = Some(self.range.map_or((value, value), |(min, max)| (min.min(value), max.max(value))));
    }

    pub fn mean(&self) -> Option<Estimate> {
        let (Self { n, mean, .. }, (min, max)) = (*self, self.range?);
        let sd = (n > 1).then(|| (self.squares / (n - 1) as f64).sqrt());
        let half = sd.map(|sd| student_t(n - 1) * sd / (n as f64).sqrt());
        let (low, high) = (half.map(|half| mean - half), half.map(|half| mean + half));
        Some(Estimate { n, estimate: mean, low, high, sd, min: Some(min), max: Some(max) })
    }
}

/// Beyond the table, by the Cornish-Fisher series in 1 / `freedom`.
fn student_t(freedom: u64) -> f64 {
    let in_z = |factors: &[f64]| Z * factors.iter().fold(0.0, |sum, factor| sum * Z * Z + factor);
    let terms = [
        in_z(&[79.0, 776.0, 1482.0, -1920.0, -945.0]) / 92_160.0,
        in_z(&[3.0, 19.0, 17.0, -15.0]) / 384.0,
        in_z(&[5.0, 16.0, 3.0]) / 96.0,
        in_z(&[1.0, 1.0]) / 4.0,
        Z,
    ];
    let series = || terms.iter().fold(0.0, |sum, term| sum / freedom as f64 + term);
    T.get(freedom as usize - 1).copied().unwrap_or_else(series)
}

/// To four figures or so, for people.
pub fn rounded(number: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0, 1.0].iter().position(|&least| number.abs() >= least).unwrap_or(3);
    let text = format!("{number:.decimals$}");
    let text = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: [Option<f64>; 2], expected: [f64; 2]) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a.unwrap() - b).abs() < 1e-4), "{found:?}");
    }

    #[test]
    fn a_share_has_wilsons_interval() {
        for (count, of, interval) in
            [(8, 10, [0.4902, 0.9433]), (0, 20, [0.0, 0.1611]), (1, 1, [0.2065, 1.0])]
        {
            let share = Estimate::share(count, of);
            assert_near([share.low, share.high], interval);
        }
    }

    #[test]
    fn a_mean_has_students_interval() {
        let mut moments = Moments::default();
        assert!(moments.mean().is_none());
        moments.add(1e9 + 1.0);
        assert_eq!(moments.mean().unwrap().low, None);
        [2.0, 3.0, 4.0, 5.0].into_iter().for_each(|value| moments.add(1e9 + value));
        let mean = moments.mean().unwrap();
        assert_near([mean.low, mean.high], [1e9 + 1.0368, 1e9 + 4.9632]);
        assert_near([10, 999].map(|freedom| Some(student_t(freedom))), [2.2281, 1.9623]);
    }
}
