//! Dead reckoning: where an entity is, some time after its last update.

use std::array::from_fn;

type Vector = [f64; 3];

/// A dead-reckoning algorithm. The letters say whether attitude is **F**ixed or **R**otates, whether the
/// rate of **P**osition or of **V**elocity is constant, and whether along **W**orld or **B**ody axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Algorithm {
    #[default]
    Static,
    Fpw,
    Rpw,
    Rvw,
    Fvw,
    Fpb,
    Rpb,
    Rvb,
    Fvb,
    /// A code outside 1 to 9. The entity stays where it is.
    Other(u8),
}

impl From<u8> for Algorithm {
    #[inline]
    fn from(code: u8) -> Self {
        use Algorithm::*;
        const BY_CODE: [Algorithm; 10] = [Other(0), Static, Fpw, Rpw, Rvw, Fvw, Fpb, Rpb, Rvb, Fvb];
        BY_CODE.get(usize::from(code)).copied().unwrap_or(Other(code))
    }
}

impl From<Algorithm> for u8 {
    #[inline]
    fn from(algorithm: Algorithm) -> u8 {
        match algorithm {
            Algorithm::Static => 1,
            Algorithm::Fpw => 2,
            Algorithm::Rpw => 3,
            Algorithm::Rvw => 4,
            Algorithm::Fvw => 5,
            Algorithm::Fpb => 6,
            Algorithm::Rpb => 7,
            Algorithm::Rvb => 8,
            Algorithm::Fvb => 9,
            Algorithm::Other(code) => code,
        }
    }
}

impl Algorithm {
    fn rotates(self) -> bool {
        matches!(self, Self::Rpw | Self::Rvw | Self::Rpb | Self::Rvb)
    }

    fn accelerates(self) -> bool {
        matches!(self, Self::Rvw | Self::Fvw | Self::Rvb | Self::Fvb)
    }

    fn is_along_body_axes(self) -> bool {
        matches!(self, Self::Fpb | Self::Rpb | Self::Rvb | Self::Fvb)
    }
}

/// An entity's place and how it is changing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Motion {
    pub algorithm: Algorithm,
    /// WGS-84, earth-centred and earth-fixed (ECEF).
    pub location_m: [f64; 3],
    /// Along the ECEF axes, or the body's if the algorithm says so.
    pub velocity_mps: [f32; 3],
    /// Along the same axes as the velocity.
    pub acceleration_mps2: [f32; 3],
    /// Psi, theta and phi: Z-Y-X Euler angles from the ECEF axes to the body's.
    pub attitude_rad: [f32; 3],
    /// About the body's axes: x forward, y right, z down.
    pub spin_radps: [f32; 3],
}

impl Motion {
    #[inline]
    pub fn location_after(&self, seconds: f64) -> [f64; 3] {
        let travel = match self.algorithm {
            Algorithm::Static | Algorithm::Other(_) => return self.location_m,
            body if body.is_along_body_axes() => self.to_ecef(self.travel_along_body_axes(seconds)),
            _ => sum([(seconds, widen(self.velocity_mps)), (seconds * seconds / 2.0, self.velocity_rate())]),
        };
        from_fn(|axis| self.location_m[axis] + travel[axis])
    }

    /// Along the ECEF axes, whatever the algorithm.
    #[inline]
    pub fn velocity_after(&self, seconds: f64) -> [f64; 3] {
        let velocity = sum([(1.0, widen(self.velocity_mps)), (seconds, self.velocity_rate())]);
        match self.algorithm {
            Algorithm::Static | Algorithm::Other(_) => [0.0; 3],
            body if body.is_along_body_axes() => self.to_ecef(self.turn(seconds).applied_to(velocity)),
            _ => velocity,
        }
    }

    pub fn attitude_after(&self, seconds: f64) -> [f32; 3] {
        if !self.algorithm.rotates() || self.spin_radps == [0.0; 3] {
            return self.attitude_rad;
        }
        // A row of the turned frame is the old row, turned the other way.
        let back = self.turn(-seconds);
        euler_angles(body_to_ecef(self.attitude_rad).map(|row| back.applied_to(row)))
    }

    /// The same motion, as it would be reported that much later.
    pub fn after(&self, seconds: f64) -> Self {
        let mut rate = self.velocity_rate();
        let mut velocity = sum([(1.0, widen(self.velocity_mps)), (seconds, rate)]);
        let mut acceleration = widen(self.acceleration_mps2);
        if self.algorithm.is_along_body_axes() {
            // The track turns with the spin even where the body's axes do not.
            if !self.algorithm.rotates() {
                [velocity, rate] = [velocity, rate].map(|vector| self.turn(seconds).applied_to(vector));
            }
            acceleration = sum([(1.0, rate), (1.0, cross(widen(self.spin_radps), velocity))]);
        }
        Self {
            location_m: self.location_after(seconds),
            velocity_mps: velocity.map(|axis| axis as f32),
            acceleration_mps2: acceleration.map(|axis| axis as f32),
            attitude_rad: self.attitude_after(seconds),
            ..*self
        }
    }

    /// How fast the velocity's components change. Axes that turn with the body supply the centripetal part.
    #[inline]
    fn velocity_rate(&self) -> Vector {
        let acceleration = widen(self.acceleration_mps2);
        match self.algorithm {
            steady if !steady.accelerates() => [0.0; 3],
            body if body.is_along_body_axes() => {
                sum([(1.0, acceleration), (-1.0, cross(widen(self.spin_radps), widen(self.velocity_mps)))])
            }
            _ => acceleration,
        }
    }

    /// The integral of the turning velocity, along the body's axes as they were at the update.
    fn travel_along_body_axes(&self, seconds: f64) -> Vector {
        let Turn { vector, weights: [_, c1, c2] } = self.turn(seconds);
        let square = dot(vector, vector);
        let (c3, c4) = if square < SMALL_ANGLE_SQUARED {
            (1.0 / 6.0 - square / 120.0, 1.0 / 24.0 - square / 720.0)
        } else {
            ((1.0 - c1) / square, (0.5 - c2) / square)
        };
        let coasting = Turn { vector, weights: [1.0, c2, c3] }.applied_to(widen(self.velocity_mps));
        let gaining = Turn { vector, weights: [0.5, c2 - c3, c3 - c4] }.applied_to(self.velocity_rate());
        sum([(seconds, coasting), (seconds * seconds, gaining)])
    }

    /// Rodrigues' formula for the spin.
    fn turn(&self, seconds: f64) -> Turn {
        let vector = widen(self.spin_radps).map(|rate| rate * seconds);
        let square = dot(vector, vector);
        if square < SMALL_ANGLE_SQUARED {
            return Turn { vector, weights: [1.0, 1.0 - square / 6.0, 0.5 - square / 24.0] };
        }
        let angle = square.sqrt();
        let (sin, cos) = libm::sincos(angle);
        Turn { vector, weights: [1.0, sin / angle, (1.0 - cos) / square] }
    }

    fn to_ecef(self, along_body: Vector) -> Vector {
        body_to_ecef(self.attitude_rad).map(|row| dot(row, along_body))
    }
}

/// Below this the closed forms lose their digits to cancellation, and two terms of a series do better.
const SMALL_ANGLE_SQUARED: f64 = 1e-4;

/// A rotation, or an integral of one: a weighted sum of `v`, `vector × v` and `vector × (vector × v)`.
struct Turn {
    vector: Vector,
    weights: [f64; 3],
}

impl Turn {
    fn applied_to(&self, v: Vector) -> Vector {
        let once = cross(self.vector, v);
        sum([(self.weights[0], v), (self.weights[1], once), (self.weights[2], cross(self.vector, once))])
    }
}

/// Psi, theta and phi of a rotation, given as the rows of the matrix that takes body axes to ECEF.
pub fn euler_angles(body_to_ecef: [[f64; 3]; 3]) -> [f32; 3] {
    let [x, y, z] = body_to_ecef;
    let level = (x[0] * x[0] + y[0] * y[0]).sqrt();
    let theta = libm::atan2(-z[0], level);
    // With the nose along the earth's axis, psi and phi turn about the same line: give psi all of it.
    let (psi, phi) = if level < 1e-9 {
        (libm::atan2(-x[1], y[1]), 0.0)
    } else {
        (libm::atan2(y[0], x[0]), libm::atan2(z[1], z[2]))
    };
    [psi as f32, theta as f32, phi as f32]
}

/// The inverse of [`euler_angles`].
pub fn body_to_ecef(attitude_rad: [f32; 3]) -> [[f64; 3]; 3] {
    let [(sy, cy), (sp, cp), (sr, cr)] = widen(attitude_rad).map(libm::sincos);
    [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
}

#[inline]
fn widen(v: [f32; 3]) -> Vector {
    v.map(f64::from)
}

#[inline]
fn sum<const N: usize>(terms: [(f64, Vector); N]) -> Vector {
    from_fn(|axis| terms.iter().map(|(weight, v)| weight * v[axis]).sum())
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
