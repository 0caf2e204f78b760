//! Where one aircraft means to be at every tick from now on.

use serde::{Deserialize, Serialize};

use super::Airframe;
use super::curves::Pose;
use crate::reasoning::conflict::Tick;
use crate::roles::survey::Point;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub pose: Pose,
    pub msl_m: f64,
    /// It is taking off or landing, and so is meant to be near the ground.
    pub is_low: bool,
}

impl Fix {
    pub fn new(at: Point, heading: Point, msl_m: f64) -> Self {
        Self { pose: Pose { at, heading }, msl_m, is_low: false }
    }

    /// So many ticks later in a hold that turns this way.
    pub fn held(&self, turn: f64, ticks: Tick, airframe: &Airframe) -> Self {
        let length_m = airframe.speed_mps * f64::from(ticks % airframe.lap);
        Self { pose: self.pose.after(turn, airframe.radius_m, length_m), ..*self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// It orbits this way, or hovers.
    Hold {
        turn: f64,
    },
    Landing {
        field: Point,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    pub start: Tick,
    /// Never empty.
    pub fixes: Vec<Fix>,
    pub ending: Ending,
}

impl Course {
    pub fn end(&self) -> Tick {
        self.start + self.fixes.len() as Tick - 1
    }

    pub fn is_landing(&self) -> bool {
        matches!(self.ending, Ending::Landing { .. })
    }

    pub fn fix(&self, tick: Tick, airframe: &Airframe) -> Fix {
        let last = self.fixes[self.fixes.len() - 1];
        match (self.fixes.get(tick.saturating_sub(self.start) as usize), self.ending) {
            (Some(&fix), _) => fix,
            (None, Ending::Hold { turn }) => last.held(turn, tick - self.end(), airframe),
            (None, Ending::Landing { .. }) => last,
        }
    }

    /// The point and the height at any moment.
    pub fn at(&self, time_s: f64, airframe: &Airframe) -> (Point, f64) {
        let (tick, share) = (time_s as Tick, time_s.fract());
        let (from, to) = (self.fix(tick, airframe), self.fix(tick + 1, airframe));
        (from.pose.at.lerp(&to.pose.at, share), from.msl_m + share * (to.msl_m - from.msl_m))
    }

    /// The same course from one tick to another, with its hold spelt out as far as that.
    pub fn between(&self, from: Tick, to: Tick, airframe: &Airframe) -> Self {
        let start = from.max(self.start);
        Self {
            start,
            fixes: (start..=to.max(start)).map(|tick| self.fix(tick, airframe)).collect(),
            ending: self.ending,
        }
    }
}
