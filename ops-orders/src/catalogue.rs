//! Every platform's and weapon's figures. All of them are notional.

mod change;
mod deck;
mod file;
mod lookup;
mod rules;

use serde::{Deserialize, Serialize};

pub use deck::Deck;

/// `Catalogue::default()` is the built-in one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    pub platforms: Vec<Platform>,
    pub weapons: Vec<Weapon>,
}

impl Catalogue {
    /// How far a platform can shoot at aircraft, or else at things on the ground. Zero if it cannot.
    pub fn reach_m(&self, platform: PlatformId, at_aircraft: bool) -> f64 {
        let weapons = self[platform].loads.iter().map(|load| &self[load.weapon]);
        weapons
            .filter(|weapon| weapon.works_against(at_aircraft))
            .fold(0.0, |far, weapon| weapon.range_m.max(far))
    }
}

/// An index into [`Catalogue::platforms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlatformId(pub u16);

/// An index into [`Catalogue::weapons`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WeaponId(pub u16);

/// Kind, domain, country, category, subcategory, specific and extra.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DisType(pub [u16; 7]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Platform {
    pub name: String,
    pub dis_type: DisType,
    /// Earlier codes, still accepted on receipt.
    #[serde(default)]
    pub former_dis_types: Vec<DisType>,
    pub class: Class,
    pub protection: Protection,
    /// The share of a sensor's range at which this platform can be made out.
    pub signature: f64,
    pub mobility: Mobility,
    pub sensor: Sensor,
    #[serde(default)]
    pub loads: Vec<Load>,
    /// For troops, in a helicopter.
    #[serde(default)]
    pub seats: u16,
    #[serde(default)]
    pub deck: Option<Deck>,
    #[serde(default)]
    pub pad: Option<Pad>,
    #[serde(default)]
    pub countermeasure: Option<Countermeasure>,
    /// It flies surveys under a mission controller, from a launcher or a pad.
    #[serde(default)]
    pub unmanned: bool,
    /// What it carries for the targets of a survey.
    #[serde(default)]
    pub payloads: Vec<String>,
}

/// The platform keeps one pad of an arming and refuelling point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pad {
    /// To refuel and rearm one helicopter.
    pub turnround_s: f64,
    /// How many times its stock can do that.
    pub turnrounds: u16,
}

/// It spoils shots from far off. No crew is told of it, so only experience can show it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Countermeasure {
    pub against: WeaponKind,
    pub beyond_m: f64,
    /// That a shot which would have hit misses.
    pub chance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Helicopter,
    Aeroplane,
    Vehicle,
    Infantry,
    Ship,
}

impl Class {
    pub fn flies(self) -> bool {
        matches!(self, Class::Helicopter | Class::Aeroplane)
    }

    /// How far apart they stand or hover.
    pub fn spacing_m(self) -> f64 {
        match self {
            Class::Helicopter => 85.0,
            Class::Aeroplane => 300.0,
            Class::Vehicle => 50.0,
            Class::Infantry => 10.0,
            Class::Ship => 500.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protection {
    None,
    Light,
    Heavy,
}

/// The fields from `climb_mps` on are above zero for aircraft, and zero for the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mobility {
    pub top_speed_mps: f64,
    pub cruise_mps: f64,
    pub acceleration_mps2: f64,
    /// How fast it turns on the spot, or at a crawl.
    pub turn_deg_per_s: f64,
    pub climb_mps: f64,
    pub descent_mps: f64,
    pub bank_deg: f64,
    /// How long a full tank lasts in the cruise.
    pub endurance_s: f64,
    /// An aeroplane cannot fly slower than this. Zero for a helicopter.
    pub least_speed_mps: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sensor {
    pub kind: SensorKind,
    pub range_m: f64,
    pub field_of_view_deg: f64,
    /// Above the entity's origin.
    pub height_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SensorKind {
    /// Limited by light and by visibility.
    Optical,
    /// Sees in the dark, and farther than the eye through haze.
    Thermal,
    /// Limited by neither.
    Radar,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub weapon: WeaponId,
    pub rounds: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weapon {
    pub name: String,
    pub dis_type: DisType,
    pub kind: WeaponKind,
    pub against_ground: bool,
    pub against_air: bool,
    pub least_range_m: f64,
    pub range_m: f64,
    pub speed_mps: f64,
    /// Rounds in one burst or salvo. The chances below are for all of them together.
    pub burst: u16,
    /// From first seeing a target to being ready to fire on it.
    pub aim_s: f64,
    /// Between bursts.
    pub reload_s: f64,
    pub hit_chance_near: f64,
    pub hit_chance_far: f64,
    /// The chance that a hit destroys a target with no, light and heavy protection.
    pub kill_chance: [f64; 3],
    /// How far a burst beside an unprotected target can harm it.
    pub blast_m: f64,
    /// The DIS warhead code.
    pub warhead: u16,
}

impl Weapon {
    pub fn works_against(&self, aircraft: bool) -> bool {
        if aircraft { self.against_air } else { self.against_ground }
    }

    pub fn reaches(&self, range_m: f64) -> bool {
        (self.least_range_m..=self.range_m).contains(&range_m)
    }

    pub fn hit_chance(&self, range_m: f64) -> f64 {
        let far = (range_m / self.range_m).min(1.0);
        self.hit_chance_near + far * (self.hit_chance_far - self.hit_chance_near)
    }

    /// What a crew is taught to expect of one shot.
    pub fn chance_to_destroy(&self, target: &Platform, range_m: f64) -> f64 {
        self.hit_chance(range_m) * self.kill_chance[target.protection as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WeaponKind {
    Gun,
    Rocket,
    /// It needs a laser spot on its target until it hits: the shooter's, or anyone else's.
    LaserMissile,
    /// It needs the shooter to see its target until it hits.
    CommandMissile,
    /// It needs only its own view of the target.
    HomingMissile,
}

impl WeaponKind {
    pub fn is_missile(self) -> bool {
        !matches!(self, WeaponKind::Gun | WeaponKind::Rocket)
    }
}
