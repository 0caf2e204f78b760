//! The platforms of a unit that lists none: its type comes from its DIS type or its symbol, and their
//! number from its echelon.

use super::{Actor, Echelon};
use crate::{Catalogue, Class, DisType, PlatformId};

/// The start of a symbol's dimension and function, and what such a unit has.
const BY_SYMBOL: [(&str, &str); 25] = [
    ("AMHA", "AH-64D"),
    ("AMHQ", "MQ-8B"),
    ("AMHUH", "CH-53E"),
    ("AMH", "UH-60M"),
    ("AMFQ", "RQ-7"),
    ("GUCVRA", "AH-64D"),
    ("GUCVRUH", "CH-53E"),
    ("GUCVU", "RQ-7"),
    ("GUCVF", "MiG-23"),
    ("GUCV", "UH-60M"),
    ("AUCVR", "UH-60M"),
    ("AMF", "MiG-23"),
    ("GUCAW", "BMP-2"),
    ("GUCAA", "BMP-2"),
    ("GUCA", "T-72"),
    ("GUCIZ", "BMP-2"),
    ("GUCIM", "truck"),
    ("GUCI", "infantry"),
    ("GUCR", "BMP-2"),
    ("GUCD", "ZSU-23-4"),
    ("GEVAT", "T-72"),
    ("GEVA", "BMP-2"),
    ("SCA", "LHA"),
    ("S", "patrol boat"),
    ("G", "truck"),
];

/// How many there are in a team, a squad, a section, a platoon, a company and a battalion.
fn strengths(class: Class) -> [usize; 6] {
    match class {
        Class::Helicopter | Class::Aeroplane => [2, 2, 2, 4, 8, 24],
        Class::Vehicle => [1, 1, 2, 4, 10, 31],
        Class::Infantry => [4, 9, 12, 24, 72, 216],
        Class::Ship => [1; 6],
    }
}

pub fn strength(class: Class, echelon: Option<Echelon>) -> usize {
    echelon.map_or(1, |echelon| strengths(class)[echelon as usize])
}

impl Echelon {
    /// The smallest that has room for so many.
    pub fn of(class: Class, count: usize) -> Option<Self> {
        let echelons = [Self::Team, Self::Squad, Self::Section, Self::Platoon, Self::Company];
        let fitting = echelons.into_iter().find(|&echelon| strength(class, Some(echelon)) >= count);
        (count > 1).then(|| fitting.unwrap_or(Self::Battalion))
    }
}

impl Actor {
    /// Its DIS type, unless that is an aggregate's, a supply's or all zeros.
    pub fn entity_type(&self) -> Option<DisType> {
        self.dis_type.filter(|DisType([kind, domain, ..])| matches!(kind, 1 | 3) && *domain > 0)
    }

    /// `None` if nothing says what it is.
    pub fn platform(&self, catalogue: &Catalogue) -> Option<PlatformId> {
        let named = self.type_name.as_deref().and_then(|name| catalogue.platform_named(name));
        let row = BY_SYMBOL.iter().find(|(start, _)| self.symbol.function.starts_with(start));
        let drawn = row.and_then(|(_, name)| catalogue.platform_named(name));
        let Some(stated @ DisType([kind, domain, _, category, ..])) = self.entity_type() else {
            return named.or(drawn);
        };
        let code = |platform: &PlatformId| catalogue[*platform].dis_type.0;
        // An arming truck is more than a truck of its category.
        let nearest = catalogue.nearest_platform(stated).filter(|&it| catalogue[it].pad.is_none());
        let is_alike = |platform: &PlatformId| {
            let former = &catalogue[*platform].former_dis_types;
            kind == 3 || code(platform)[3] == category || former.iter().any(|it| it.0[..5] == stated.0[..5])
        };
        let plainest = match (domain, category) {
            (1, _) => "truck",
            (2, 21..=24) => "UH-60M",
            (2, 20 | 25) => "AH-1W",
            (3 | 4, _) => "patrol boat",
            _ => "",
        };
        let is_helicopter = (domain, (20..=25).contains(&category)) == (2, true);
        let in_domain = drawn.filter(|drawn| {
            code(drawn)[..2] == [kind, domain]
                && (!is_helicopter || catalogue[*drawn].class == Class::Helicopter)
        });
        named.or(nearest.filter(is_alike)).or(in_domain).or(catalogue.platform_named(plainest)).or(nearest)
    }
}
