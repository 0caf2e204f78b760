//! Fatigue and stress. They act on the architecture, so no operator has a rule about them.

use serde::{Deserialize, Serialize};

/// A fresh crew is exhausted after this much unbroken work, and rested after as much rest.
const ENDURANCE_S: f64 = 10.0 * 3600.0;
/// The share of its remaining calm that one alarm takes from a crew.
const SHOCK: f64 = 0.15;
/// Stress fades by about two thirds in this time.
const CALMING_S: f64 = 120.0;

/// Both parts run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Strain {
    pub fatigue: f64,
    pub stress: f64,
}

impl Strain {
    pub fn pass(&mut self, seconds: f64, working: bool, alarms: usize) {
        let tiring = if working { seconds } else { -seconds };
        self.fatigue = (self.fatigue + tiring / ENDURANCE_S).clamp(0.0, 1.0);
        self.stress *= (1.0 - seconds / CALMING_S).max(0.0);
        for _ in 0..alarms {
            self.stress += SHOCK * (1.0 - self.stress);
        }
    }

    /// Grows slowly at first: a little strain does no harm.
    fn burden(self) -> f64 {
        let load = self.fatigue + 0.6 * self.stress * (1.0 - self.fatigue);
        load * load
    }

    /// The share of its field of view and of its sweep that the crew still takes in.
    pub fn breadth_of_attention(self) -> f64 {
        1.0 - 0.7 * self.burden()
    }

    /// How many times longer than usual the crew goes without reconsidering.
    pub fn slowness(self) -> f64 {
        1.0 + 9.0 * self.burden()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fire_narrows_attention_until_the_crew_calms_down() {
        let mut strain = Strain::default();
        strain.pass(1.0, true, 10);
        assert!(strain.breadth_of_attention() < 0.85 && strain.slowness() > 2.0);
        (0..600).for_each(|_| strain.pass(1.0, true, 0));
        assert!(strain.breadth_of_attention() > 0.99);
    }
}
