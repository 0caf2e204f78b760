//! DIS time, which counts 2³¹ units to the hour.

use std::time::Duration;

use crate::block::block;

const HOUR_S: u64 = 3600;
const UNITS_PER_HOUR: u64 = 1 << 31;

block! {
    /// A time past the hour.
    #[derive(Eq, Hash)]
    pub struct Timestamp {
        /// The units, above a low bit that is set when the sender's clock is UTC.
        pub bits: u32,
    }

    /// A date and time, in simulation management.
    #[derive(Eq, Hash)]
    pub struct ClockTime {
        /// Since the start of 1970.
        pub hour: i32,
        pub past_hour: Timestamp,
    }
}

impl Timestamp {
    /// From a clock that is UTC, given as the time since the start of 1970 or of any other hour.
    pub fn absolute(time: Duration) -> Self {
        Self { bits: Self::relative(time).bits | 1 }
    }

    /// From a clock that started at any moment.
    pub fn relative(time: Duration) -> Self {
        let whole = time.as_secs() % HOUR_S * UNITS_PER_HOUR;
        let fraction = u64::from(time.subsec_nanos()) * UNITS_PER_HOUR / 1_000_000_000;
        Self { bits: (((whole + fraction) / HOUR_S) as u32) << 1 }
    }

    pub fn is_absolute(self) -> bool {
        self.bits & 1 == 1
    }

    pub fn seconds_past_hour(self) -> f64 {
        seconds(f64::from(self.bits >> 1))
    }

    /// The shorter way round the hour: negative when `other` is the later one.
    pub fn seconds_since(self, other: Self) -> f64 {
        seconds(f64::from((self.bits & !1).wrapping_sub(other.bits & !1) as i32 >> 1))
    }
}

fn seconds(units: f64) -> f64 {
    units * HOUR_S as f64 / UNITS_PER_HOUR as f64
}

impl ClockTime {
    pub fn unix_seconds(self) -> f64 {
        f64::from(self.hour) * HOUR_S as f64 + self.past_hour.seconds_past_hour()
    }
}
