//! An order of battle from C2SIM or MSDL, as a `<scenario>`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_terrain::LatLon;

use super::family::Family;
use super::{Echelon, Graphic, Notes, Ownership, Side, Stance, Symbol, marking, sides};
use crate::native::{START_SECONDS, Style, is_marking};
use crate::text::{Mistake, Problem, Spot, Tag};
use crate::{Catalogue, DisType, Force, Member, PlatformId, Unit};

/// Platforms farther than this from their unit's place don't stand around it.
pub const WIDEST_M: f64 = 5000.0;
const MOST_SIDES: usize = 256;

/// A unit or a platform.
pub struct Actor {
    pub is_unit: bool,
    pub id: String,
    pub name: Option<String>,
    pub side: Option<String>,
    pub superior: Option<String>,
    pub at: Option<LatLon>,
    pub symbol: Symbol,
    pub echelon: Option<Echelon>,
    pub dis_type: Option<DisType>,
    pub type_name: Option<String>,
    pub marking: Option<String>,
    /// How many platforms it stands for.
    pub quantity: usize,
    pub spot: Spot,
}

impl Actor {
    /// One platform, of which nothing is known yet.
    pub fn platform_at(spot: Spot) -> Self {
        Self {
            is_unit: false,
            id: String::new(),
            name: None,
            side: None,
            superior: None,
            at: None,
            symbol: Symbol::default(),
            echelon: None,
            dis_type: None,
            type_name: None,
            marking: None,
            quantity: 1,
            spot,
        }
    }
}

#[derive(Default)]
pub struct Forces {
    pub name: Option<String>,
    pub start: Option<Timestamp>,
    pub sides: Vec<Side>,
    /// Forces within a side, and that side, by their ids.
    pub allegiances: BTreeMap<String, String>,
    pub actors: Vec<Actor>,
    /// A system's name, the id of what it simulates, and where that is said.
    pub allotments: Vec<(String, String, Spot)>,
    pub graphics: Vec<Graphic>,
}

/// What orders need to know of a unit, whoever simulates it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub force: Force,
    pub at: Option<LatLon>,
    pub platforms: Vec<(PlatformId, usize)>,
    pub is_ours: bool,
}

impl From<&Unit> for Profile {
    fn from(unit: &Unit) -> Self {
        let runs = unit.members.chunk_by(|one, next| one.platform == next.platform);
        let platforms = runs.map(|run| (run[0].platform, run.len())).collect();
        Self { name: unit.name.clone(), force: unit.force, at: Some(unit.at), platforms, is_ours: true }
    }
}

/// What is remembered of an order of battle, for the orders that refer to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roll {
    /// The name of the unit that has each id, or whose platform has it.
    pub names: BTreeMap<String, String>,
    pub ids: BTreeMap<String, String>,
    /// The units that Sortie doesn't simulate.
    pub others: Vec<Profile>,
    /// The names of platforms that belong to no unit, and so are each simulated as one.
    pub lone_platforms: BTreeSet<String>,
}

/// A unit, or a lone platform, on its way to being a `<unit>`.
pub struct Draft<'a> {
    pub actor: &'a Actor,
    pub listed: Vec<&'a Actor>,
    /// Each stands for its count of a platform.
    pub lines: Vec<(&'a Actor, PlatformId, usize)>,
    pub side: Option<usize>,
    pub profile: Profile,
}

impl Forces {
    /// Several files can make one scenario. The first to give a start or a side has its way.
    pub fn begin_at(&mut self, start: Timestamp, spot: &Spot, notes: &mut Notes) {
        if START_SECONDS.contains(&start.as_second()) {
            self.start.get_or_insert(start);
        } else {
            notes.add(spot, format!("{start} is not a date from 1970 to 2102"), "the scenario has no start");
        }
    }

    pub fn add_side(&mut self, side: Side) {
        if self.sides.len() <= MOST_SIDES && self.sides.iter().all(|known| known.id != side.id) {
            self.sides.push(side);
        }
    }

    pub fn scenario(
        mut self,
        ownership: &Ownership,
        notes: &mut Notes,
    ) -> Result<(Tag, Roll, Vec<Graphic>), Problem> {
        if self.sides.len() > MOST_SIDES {
            let cause = format!("there are more sides than the limit of {MOST_SIDES}");
            return Err(Problem::new(None, Mistake::new(cause, "join some of them")));
        }
        let mut sides = std::mem::take(&mut self.sides);
        let family = Family::new(&self, &sides, notes);
        let mut drafts = family.drafts(&sides, notes);
        for draft in &drafts {
            if let Some((side, stance)) = draft.side.zip(draft.actor.symbol.stance) {
                *sides[side].votes.entry(stance).or_default() += 1;
            }
        }
        let (forces, hostilities) = sides::forces(&sides);
        for Draft { actor, side, profile, .. } in &mut drafts {
            let shown = actor.symbol.stance.unwrap_or(Stance::Neutral).first_force();
            profile.force = side.map_or(shown, |side| forces[side]);
        }
        if let Ownership::Only(names) = ownership {
            self.keep_own(&mut drafts, &sides, names)?;
        }
        fit_in(&mut drafts, notes);

        let others = drafts.iter().filter(|draft| !draft.profile.is_ours);
        let mut markings = others.map(|draft| marking(&draft.profile.name)).collect();
        let mut roll = Roll::default();
        let mut scenario = Tag::new("scenario").maybe("name", self.name.as_ref()).maybe("start", self.start);
        for same in drafts.chunk_by(|one, next| one.profile.force == next.profile.force) {
            let units = same.iter().map(|draft| draft.tag(&mut markings));
            scenario = scenario.child(Tag::new("force").with("id", same[0].profile.force.0).children(units));
        }
        for Draft { actor, listed, profile, .. } in drafts {
            for member in [actor].into_iter().chain(listed) {
                roll.names.entry(member.id.clone()).or_insert_with(|| profile.name.clone());
            }
            roll.ids.insert(profile.name.clone(), actor.id.clone());
            roll.lone_platforms.extend((!actor.is_unit).then(|| profile.name.clone()));
            roll.others.extend((!profile.is_ours).then_some(profile));
        }
        Ok((scenario.children(hostilities), roll, self.graphics))
    }
}

/// Thins the largest units until all have room.
fn fit_in(drafts: &mut [Draft], notes: &mut Notes) {
    let total = |drafts: &[Draft], most: usize| {
        let ours = drafts.iter().filter(|draft| draft.profile.is_ours).flat_map(|draft| &draft.lines);
        ours.map(|line| line.2.min(most)).sum::<usize>()
    };
    let room = usize::from(Member::LAST_NUMBER);
    if total(drafts, room + 1) > room {
        let most = (1..=crate::Order::LARGEST_UNIT).rfind(|&most| total(drafts, most) <= room).unwrap_or(1);
        let doubt = format!(
            "at full strength there are more entities than the limit of {room}, so no unit gets more than {most} of a type"
        );
        notes.add(&drafts[0].actor.spot, doubt, "share the units among several federates with --own");
        drafts.iter_mut().flat_map(|draft| &mut draft.lines).for_each(|line| line.2 = line.2.min(most));
    }
}

impl Draft<'_> {
    fn tag(&self, taken: &mut BTreeSet<String>) -> Tag {
        let Self { actor, lines, profile, .. } = self;
        let unit = Tag::new("unit").from(&actor.spot).with("name", &profile.name);
        let Some(at) = profile.at.filter(|_| profile.is_ours) else {
            return unit.with("remote", marking(&profile.name));
        };
        let places = lines.iter().filter(|_| lines.len() > 1).filter_map(|line| line.0.at);
        let radius_m = places.map(|place| at.distance_m(place).round()).fold(0.0, f64::max).min(WIDEST_M);
        let markings = lines.iter().map(|&(line, _, count)| {
            line.marking
                .clone()
                .filter(|it| count == 1 && is_marking(it) && !it.contains('#') && taken.insert(it.clone()))
        });
        let catalogue = Catalogue::built_in();
        let platforms = lines.iter().map(|&(line, platform, count)| {
            let platform = Tag::new("platform").with("type", &catalogue[platform].name);
            platform.with("count", count).maybe("dis-type", line.entity_type())
        });
        unit.with("at", Style::Exact.place(at))
            .maybe("radius", (radius_m > 0.0).then(|| format!("{radius_m} m")))
            .maybe("markings", markings.collect::<Option<Vec<_>>>().map(|markings| markings.join("; ")))
            .children(platforms)
    }
}
