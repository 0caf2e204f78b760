//! What a MIL-STD-2525 or APP-6 symbol code says, in its lettered (C) or its numbered (D) form.

use super::Stance;
use crate::MeasureKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Echelon {
    Team,
    Squad,
    Section,
    Platoon,
    Company,
    /// Or anything larger.
    Battalion,
}

/// Each echelon's letters in 2525C, its numbers in 2525D, and its words in C2SIM and MSDL.
const ECHELONS: [(Echelon, &str, &str, &str); 6] = [
    (Echelon::Team, "A", "11", "TEAM CREW"),
    (Echelon::Squad, "B", "12", "SQUAD"),
    (Echelon::Section, "C", "13", "SECT SECTION"),
    (Echelon::Platoon, "D", "14", "PLT FLIGHT PLATOON DETACHMENT"),
    (Echelon::Company, "E", "15", "COY COYG COMPANY BATTERY TROOP SQDRNA SQDRNM"),
    (
        Echelon::Battalion,
        "FGHIJKLMN",
        "16 17 18 21 22 23 24 25 26",
        "BN BNG BATGRP RGT BDE BDEGRP WING DIV CORPS ARMY BATTALION SQUADRON REGIMENT GROUP BRIGADE DIVISION",
    ),
];

impl Echelon {
    pub fn named(word: &str) -> Option<Self> {
        let is_it = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        ECHELONS.iter().find(|row| is_it(row.3)).map(|row| row.0)
    }

    /// Its letter in a symbol, and its word in C2SIM.
    pub fn codes(self) -> (&'static str, &'static str) {
        let (_, letters, _, words) = ECHELONS[self as usize];
        (&letters[..1], words.split(' ').next().unwrap_or(words))
    }
}

/// The starts of 2525D's symbol set, entity and first modifier, as 2525C's dimension and function.
const NUMBERED: [(&str, &str); 34] = [
    ("0111020001", "AMHA"),
    ("011102", "AMH"),
    ("011103", "AMFQ"),
    ("011104", "AMHQ"),
    ("01", "AMF"),
    ("1012060003", "GUCVRA"),
    ("101206", "GUCVR"),
    ("101208", "GUCVF"),
    ("101219", "GUCVU"),
    ("10121102", "GUCIZ"),
    ("101211", "GUCI"),
    ("101205", "GUCA"),
    ("101213", "GUCR"),
    ("101301", "GUCD"),
    ("151202", "GEVAT"),
    ("151201", "GEVA"),
    ("301203", "SCA"),
    ("30", "S"),
    ("251502", "GGAA"),
    ("251508", "GGAL"),
    ("251509", "GGAP"),
    ("251511", "GGAY"),
    ("251512", "GDAB"),
    ("251513", "GDAE"),
    ("251514", "GOLA"),
    ("251520", "GOAF"),
    ("251521", "GOAS"),
    ("251406", "GOLK"),
    ("251403", "GGLP"),
    ("251709", "GAAH"),
    ("25170", "GAL"),
    ("251710", "GAAR"),
    ("253303", "SLR"),
    ("251101", "GGLB"),
];

/// The start of a graphic's category and function. Each kind is written as its first row.
const GRAPHICS: [(&str, MeasureKind); 19] = [
    ("GGPP", MeasureKind::Point),
    ("GALS", MeasureKind::Route),
    ("GAL", MeasureKind::Route),
    ("SLR", MeasureKind::Route),
    ("GOLA", MeasureKind::Route),
    ("GOLK", MeasureKind::Route),
    ("GGLP", MeasureKind::Line),
    ("GGL", MeasureKind::Line),
    ("GGAG", MeasureKind::Area),
    ("GAAR", MeasureKind::ClosedArea),
    ("GGAY", MeasureKind::ClosedArea),
    ("GGAA", MeasureKind::HoldingArea),
    ("GDAB", MeasureKind::BattlePosition),
    ("GOAF", MeasureKind::BattlePosition),
    ("GOAS", MeasureKind::BattlePosition),
    ("GDAE", MeasureKind::EngagementArea),
    ("GGAL", MeasureKind::LandingZone),
    ("GGAP", MeasureKind::LandingZone),
    ("GGAX", MeasureKind::LandingZone),
];

pub fn graphic_code(kind: MeasureKind) -> String {
    let function = GRAPHICS.iter().find(|row| row.1 == kind).map_or("GGAG", |row| row.0);
    format!("GF{}P{:-<10}X", &function[..1], &function[1..])
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub stance: Option<Stance>,
    /// The battle dimension or a graphic's category, then the function: `GUCVRA`. It can be empty.
    pub function: String,
    pub echelon: Option<Echelon>,
}

impl Symbol {
    pub fn read(code: &str) -> Self {
        let code = code.to_ascii_uppercase();
        let part = |from: usize, to: usize| code.get(from..to.min(code.len())).unwrap_or_default();
        let stance = |letter: &str, [friendly, hostile, neutral]: [&str; 3]| {
            let stances =
                [(friendly, Stance::Friendly), (hostile, Stance::Opposing), (neutral, Stance::Neutral)];
            stances
                .into_iter()
                .find(|(letters, _)| !letter.is_empty() && letters.contains(letter))
                .map(|it| it.1)
        };
        if code.len() >= 20 && code.bytes().all(|byte| byte.is_ascii_digit()) {
            let numbers = format!("{}{}", part(4, 6), part(10, 18));
            return Self {
                stance: stance(part(3, 4), ["23", "56", "4"]),
                function: NUMBERED
                    .iter()
                    .find(|row| numbers.starts_with(row.0))
                    .map_or("?", |row| row.1)
                    .into(),
                echelon: ECHELONS
                    .iter()
                    .find(|row| row.2.split(' ').any(|it| it == part(8, 10)))
                    .map(|row| row.0),
            };
        }
        Self {
            stance: stance(part(1, 2), ["FADM", "HSJK", "NL"]),
            function: format!("{}{}", part(2, 3), part(4, 10)).trim_end_matches(['-', '*']).into(),
            echelon: ECHELONS
                .iter()
                .find(|row| code.len() > 11 && row.1.contains(part(11, 12)))
                .map(|row| row.0),
        }
    }

    pub fn graphic_kind(&self) -> Option<MeasureKind> {
        GRAPHICS.iter().find(|row| self.function.starts_with(row.0)).map(|row| row.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_a_code_say_the_same() {
        for code in ["SHGPUCVRA--E---", "shgpucvra-*e***", "10061000151206000300"] {
            let Symbol { stance, function, echelon } = Symbol::read(code);
            assert_eq!(
                (stance, &*function, echelon),
                (Some(Stance::Opposing), "GUCVRA", Some(Echelon::Company))
            );
        }
        for (lettered, numbered, kind) in [
            ("G*GPALS---", "170500", MeasureKind::Route),
            ("G*GPDAB---", "151200", MeasureKind::BattlePosition),
            ("G*GPOAF---", "152000", MeasureKind::BattlePosition),
            ("G*GPDAE---", "151300", MeasureKind::EngagementArea),
            ("G*GPGAL---", "150800", MeasureKind::LandingZone),
            ("G*GPGAP---", "150900", MeasureKind::LandingZone),
            ("G*GPGLP---", "140300", MeasureKind::Line),
        ] {
            for code in [lettered, &format!("1003250000{numbered}0000"), &graphic_code(kind)] {
                assert_eq!(Symbol::read(code).graphic_kind(), Some(kind), "{code}");
            }
        }
        assert_eq!(Symbol::read("é").graphic_kind(), None);
    }
}
