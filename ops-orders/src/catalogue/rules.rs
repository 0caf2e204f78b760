//! The figures that an entry can have.

use super::{Class, Platform, Weapon};
use crate::text::Mistake;

const ABOVE_ZERO: f64 = 1e-6;
const FASTEST_MPS: f64 = 3000.0;
const FARTHEST_M: f64 = 200_000.0;

/// A figure, and the bounds that it must keep.
pub struct Rule {
    pub field: &'static str,
    pub value: f64,
    pub least: f64,
    pub most: f64,
}

impl Rule {
    /// What is wrong, if the entry `name` breaks it.
    pub fn breach(&self, name: &str) -> Option<Mistake> {
        let &Rule { field, value, least, most } = self;
        (!(least..=most).contains(&value)).then(|| {
            let least = if least == ABOVE_ZERO { "above 0".to_owned() } else { format!("at least {least}") };
            Mistake::new(
                format!("{name} cannot have a {field} of {value}"),
                format!("make it {least} and at most {most}"),
            )
        })
    }
}

fn rule(field: &'static str, value: f64, least: f64, most: f64) -> Rule {
    Rule { field, value, least, most }
}

impl Platform {
    pub(super) fn rules(&self) -> Vec<Rule> {
        let (mobility, sensor) = (self.mobility, self.sensor);
        let least_if = |needed: bool| if needed { ABOVE_ZERO } else { 0.0 };
        let to_fly = least_if(self.class.flies());
        // A launcher on a fixed site need not move at all.
        let to_move = least_if(self.class.flies() || mobility.top_speed_mps > 0.0);
        let is_aeroplane = self.class == Class::Aeroplane;
        let slowest = if is_aeroplane { mobility.cruise_mps.max(ABOVE_ZERO) } else { 0.0 };
        let mut rules = vec![
            rule("signature", self.signature, ABOVE_ZERO, 100.0),
            rule("mobility.top_speed_mps", mobility.top_speed_mps, to_fly, FASTEST_MPS),
            rule("mobility.cruise_mps", mobility.cruise_mps, to_move, mobility.top_speed_mps.max(to_move)),
            rule("mobility.acceleration_mps2", mobility.acceleration_mps2, to_move, 100.0),
            rule("mobility.turn_deg_per_s", mobility.turn_deg_per_s, to_move, 720.0),
            rule("mobility.climb_mps", mobility.climb_mps, to_fly, 1000.0),
            rule("mobility.descent_mps", mobility.descent_mps, to_fly, 1000.0),
            rule("mobility.bank_deg", mobility.bank_deg, to_fly, 85.0),
            rule("mobility.endurance_s", mobility.endurance_s, to_fly, 1e7),
            rule("mobility.least_speed_mps", mobility.least_speed_mps, least_if(is_aeroplane), slowest),
            rule("sensor.range_m", sensor.range_m, 0.0, FARTHEST_M),
            rule("sensor.field_of_view_deg", sensor.field_of_view_deg, ABOVE_ZERO, 360.0),
            rule("sensor.height_m", sensor.height_m, 0.0, 200.0),
            rule("seats", self.seats.into(), 0.0, if self.class == Class::Helicopter { 500.0 } else { 0.0 }),
        ];
        rules.extend(self.deck.into_iter().flat_map(|deck| {
            [
                rule("deck.length_m", deck.length_m, 15.0, 400.0),
                rule("deck.width_m", deck.width_m, 15.0, 80.0),
                rule("deck.height_m", deck.height_m, 1.0, 30.0),
                rule("deck.launch_interval_s", deck.launch_interval_s, 1.0, 300.0),
            ]
        }));
        rules.extend(self.pad.map(|pad| rule("pad.turnround_s", pad.turnround_s, 1.0, 3600.0)));
        rules.extend(self.countermeasure.into_iter().flat_map(|it| {
            [
                rule("countermeasure.beyond_m", it.beyond_m, 0.0, FARTHEST_M),
                rule("countermeasure.chance", it.chance, 0.0, 1.0),
            ]
        }));
        rules
    }
}

impl Weapon {
    pub(super) fn rules(&self) -> Vec<Rule> {
        let mut rules = vec![
            rule("range_m", self.range_m, ABOVE_ZERO, FARTHEST_M),
            rule("least_range_m", self.least_range_m, 0.0, (self.range_m - 1.0).max(0.0)),
            rule("speed_mps", self.speed_mps, 1.0, FASTEST_MPS),
            rule("burst", self.burst.into(), 1.0, 1000.0),
            rule("aim_s", self.aim_s, 0.0, 3600.0),
            rule("reload_s", self.reload_s, ABOVE_ZERO, 3600.0),
            rule("hit_chance_near", self.hit_chance_near, 0.0, 1.0),
            rule("hit_chance_far", self.hit_chance_far, 0.0, 1.0),
            rule("blast_m", self.blast_m, 0.0, 1000.0),
        ];
        rules.extend(self.kill_chance.map(|chance| rule("kill_chance", chance, 0.0, 1.0)));
        rules
    }
}
