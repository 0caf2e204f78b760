//! Whether an aircraft is in sight of an enemy who can shoot at aircraft, and whether in range too.

use sortie_behaviors::interface::Setting;
use sortie_federate::world::{Figure, TARGET_M, World};
use sortie_ops_orders::Hostility;

/// The most enemies, and the most aircraft, that are weighed at one moment.
const MOST_THREATS: usize = 512;
const MOST_AIRCRAFT: usize = 128;
/// Of the enemies who are out of range, only the nearest are asked what they see.
const MOST_WATCHERS: usize = 3;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Exposure {
    Masked,
    InSight,
    InRange,
}

struct Threat {
    figure: Figure,
    sight_m: f64,
    reach_m: f64,
}

pub struct Threats<'a> {
    hostility: &'a Hostility,
    setting: &'a Setting,
    armed: Vec<Threat>,
    weighed: usize,
}

impl<'a> Threats<'a> {
    pub fn new(world: &World, setting: &'a Setting, hostility: &'a Hostility) -> Self {
        let catalogue = &setting.catalogue;
        let as_threat = |(figure, _): (Figure, _)| {
            let sight_m = setting.environment.range_m(&catalogue[figure.platform].sensor);
            let reach_m = catalogue.reach_m(figure.platform, true);
            (reach_m > 0.0 && !figure.destroyed).then_some(Threat { figure, sight_m, reach_m })
        };
        let mut armed: Vec<_> = world.figures(setting).filter_map(as_threat).collect();
        if armed.len() > MOST_THREATS {
            armed.sort_by(|a, b| b.reach_m.total_cmp(&a.reach_m));
            armed.truncate(MOST_THREATS);
        }
        Self { hostility, setting, armed, weighed: 0 }
    }

    /// `None` once too many have been asked about.
    pub fn exposure(&mut self, aircraft: &Figure) -> Option<Exposure> {
        self.weighed += 1;
        if self.weighed > MOST_AIRCRAFT {
            return None;
        }
        let enemies = self.armed.iter().filter(|it| self.hostility.between(it.figure.force, aircraft.force));
        let ranged = enemies.map(|it| (it.figure.at.range_m(aircraft.at), it));
        let mut near: Vec<_> = ranged.filter(|(range_m, it)| *range_m <= it.sight_m).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let sees = |(_, it): &(f64, &Threat)| {
            self.setting.terrain.sees(it.figure.at.raised(TARGET_M), aircraft.at.raised(TARGET_M))
                == Some(true)
        };
        let is_in_range = |(range_m, it): &&(f64, &Threat)| *range_m <= it.reach_m;
        Some(match () {
            () if near.iter().filter(is_in_range).any(sees) => Exposure::InRange,
            () if near.iter().filter(|it| !is_in_range(it)).take(MOST_WATCHERS).any(sees) => {
                Exposure::InSight
            }
            () => Exposure::Masked,
        })
    }
}
