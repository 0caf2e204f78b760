//! From counts of successes to chances.

use serde::{Deserialize, Serialize};

/// Before any trial, the odds that an expectation is wrong.
const DOUBT: f64 = 0.02;
/// An expectation of certainty is taken as this near to it, or one surprise would count for everything.
const NEVER_SURE: f64 = 0.02;

/// How some trials went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub trials: u32,
    pub successes: u32,
    /// The successes that were expected, in thousandths, so that sums are exact in any order.
    pub expected_thousandths: u64,
}

impl Tally {
    /// One trial, and the chance that it was given by whatever is known besides experience.
    pub fn of(succeeded: bool, expected: f64) -> Tally {
        let expected_thousandths = (expected.clamp(0.0, 1.0) * 1000.0).round() as u64;
        Tally { trials: 1, successes: succeeded.into(), expected_thousandths }
    }

    pub fn is_possible(&self) -> bool {
        self.successes <= self.trials && self.expected_thousandths <= 1000 * u64::from(self.trials)
    }

    pub fn rate(&self) -> f64 {
        f64::from(self.successes) / f64::from(self.trials.max(1))
    }

    pub fn expected_rate(&self) -> f64 {
        self.expected_thousandths as f64 / 1000.0 / f64::from(self.trials.max(1))
    }

    pub fn chance(&self) -> f64 {
        chance(self.rate(), self.trials)
    }

    /// Scales an expectation as these trials fell short of theirs or beat it, so far as luck cannot explain that.
    pub(super) fn revise(&self, expected: f64) -> f64 {
        let (wins, losses) =
            (f64::from(self.successes), f64::from(self.trials.saturating_sub(self.successes)));
        let (usual, seen) = (self.expected_rate().clamp(NEVER_SURE, 1.0 - NEVER_SURE), self.chance());
        // The likelihood of these outcomes if the expectation was right, and if any chance was as likely as another.
        let if_right = wins * libm::log(usual) + losses * libm::log(1.0 - usual);
        let if_wrong =
            libm::lgamma(wins + 1.0) + libm::lgamma(losses + 1.0) - libm::lgamma(wins + losses + 2.0);
        let wrong = DOUBT / (DOUBT + libm::exp(if_right - if_wrong));
        let scaled = match seen < usual {
            true => expected * seen / usual,
            false => 1.0 - (1.0 - expected) * (1.0 - seen) / (1.0 - usual),
        };
        expected + wrong * (scaled - expected)
    }
}

/// Even, with no trials. Each trial doubles the weight of the rate seen: (1 + rate·2ⁿ) / (2 + 2ⁿ).
pub(super) fn chance(rate: f64, trials: u32) -> f64 {
    let weight = if trials == 0 { 0.0 } else { (1u64 << trials.min(40)) as f64 };
    (1.0 + rate * weight) / (2.0 + weight)
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        // A tally that is full has nothing left to learn.
        if let Some(trials) = self.trials.checked_add(other.trials) {
            self.trials = trials;
            self.successes = self.successes.saturating_add(other.successes);
            self.expected_thousandths = self.expected_thousandths.saturating_add(other.expected_thousandths);
        }
    }
}
