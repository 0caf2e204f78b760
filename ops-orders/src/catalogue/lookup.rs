//! Finding an entry by its id, its name or its DIS type.

use std::fmt;
use std::ops::Index;
use std::str::FromStr;

use super::{Catalogue, DisType, Platform, PlatformId, Weapon, WeaponId};
use crate::text::Mistake;
use crate::text::spelling::same_word;

/// How many leading fields of a DIS type reach down to each of these.
const DOMAIN: usize = 2;
const COUNTRY: usize = 3;
const CATEGORY: usize = 4;
const SUBCATEGORY: usize = 5;

impl Catalogue {
    /// Letter case, spaces and hyphens don't matter.
    pub fn platform_named(&self, name: &str) -> Option<PlatformId> {
        self.platforms.iter().position(|entry| same_word(&entry.name, name)).map(|at| PlatformId(at as u16))
    }

    pub fn weapon_named(&self, name: &str) -> Option<WeaponId> {
        self.weapons.iter().position(|entry| same_word(&entry.name, name)).map(|at| WeaponId(at as u16))
    }

    /// The platform that shares the most leading fields with `dis_type`, and at least its kind and domain.
    pub fn nearest_platform(&self, dis_type: DisType) -> Option<PlatformId> {
        let likeness = |platform: &Platform| {
            // The category of a former code has since come to mean something else.
            let former = platform.former_dis_types.iter().map(|code| code.shared_fields(dis_type));
            let shared = former
                .filter(|&shared| shared >= SUBCATEGORY)
                .fold(platform.dis_type.shared_fields(dis_type), usize::max);
            // A helicopter is more like another country's helicopter than its own country's fighter.
            let same_category = shared >= CATEGORY
                || (dis_type.0[0] == 1 && platform.dis_type.0[COUNTRY] == dis_type.0[COUNTRY]);
            (shared >= DOMAIN).then_some((same_category, shared))
        };
        first_best(self.platforms.iter().map(likeness)).map(PlatformId)
    }

    /// The weapon that shares the most leading fields with `dis_type`, down to its subcategory at least.
    pub fn nearest_weapon(&self, dis_type: DisType) -> Option<WeaponId> {
        let shared = self.weapons.iter().map(|weapon| weapon.dis_type.shared_fields(dis_type));
        first_best(shared.map(|shared| (shared >= SUBCATEGORY).then_some(shared))).map(WeaponId)
    }
}

fn first_best<T: Ord + Copy>(scores: impl Iterator<Item = Option<T>>) -> Option<u16> {
    let scored = scores.zip(0..=u16::MAX).filter_map(|(score, at)| Some((std::cmp::Reverse(score?), at)));
    scored.min().map(|(_, at)| at)
}

impl Index<PlatformId> for Catalogue {
    type Output = Platform;

    fn index(&self, id: PlatformId) -> &Platform {
        &self.platforms[usize::from(id.0)]
    }
}

impl Index<WeaponId> for Catalogue {
    type Output = Weapon;

    fn index(&self, id: WeaponId) -> &Weapon {
        &self.weapons[usize::from(id.0)]
    }
}

impl DisType {
    fn shared_fields(self, other: Self) -> usize {
        self.0.iter().zip(other.0).take_while(|&(&one, other)| one == other).count()
    }
}

/// Reads up to seven numbers, separated by dots, colons, commas or spaces. Those left out are zero.
impl FromStr for DisType {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let wrong = || {
            let cure = "write kind.domain.country.category.subcategory.specific.extra, such as 1.2.225.20.1.4.0; only the country can pass 255";
            Mistake::new(format!("\"{text}\" is not a DIS type"), cure)
        };
        let mut fields = [0; 7];
        let mut count = 0;
        for number in text.split(['.', ':', ',', ' ']).filter(|number| !number.is_empty()) {
            let number = number.parse().ok().filter(|&number| number <= 255 || count == DOMAIN);
            *fields.get_mut(count).ok_or_else(wrong)? = number.ok_or_else(wrong)?;
            count += 1;
        }
        if count < CATEGORY { Err(wrong()) } else { Ok(Self(fields)) }
    }
}

impl fmt::Display for DisType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.0.map(|field| field.to_string()).join("."))
    }
}

impl TryFrom<String> for DisType {
    type Error = Mistake;

    fn try_from(text: String) -> Result<Self, Mistake> {
        text.parse()
    }
}

impl From<DisType> for String {
    fn from(dis_type: DisType) -> Self {
        dis_type.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_foreign_type_gets_the_most_similar_platform() {
        let catalogue = Catalogue::default();
        let nearest = |code: &str| catalogue.nearest_platform(code.parse().unwrap());
        assert_eq!(nearest("1.2.225.20.1.4.9"), catalogue.platform_named("ah64d"));
        assert_eq!(nearest("1.1.222.4.21.0.0"), catalogue.platform_named("SA-13"));
        assert_eq!(nearest("1.1.225.1.1.3.0"), catalogue.platform_named("T-72"));
        assert_eq!(nearest("1.2.222.20.2.0.0"), catalogue.platform_named("AH-64A"));
        assert_eq!(nearest("1.2.225.1.3.0.0"), catalogue.platform_named("MiG-21"));
        assert_eq!(nearest("3.1.225.1.32.1.0"), catalogue.platform_named("infantry"));
        assert_eq!(nearest("2.2.225.1.3.0.0"), None);
    }

    #[test]
    fn a_weapon_matches_no_more_loosely_than_its_subcategory() {
        let catalogue = Catalogue::default();
        let nearest = |code: &str| catalogue.nearest_weapon(code.parse().unwrap());
        assert_eq!(nearest("2.2.225.1.3.5.1").map(|id| catalogue[id].name.as_str()), Some("Hellfire"));
        assert_eq!(nearest("2.2.225.1.99.0.0"), None);
    }
}
