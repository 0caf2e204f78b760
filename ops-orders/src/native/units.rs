//! Forces and their units, at the start and as the umpire adds them.

use std::collections::VecDeque;

use super::roster::Draft;
use super::settings::{LAST_FORCE_ID, SIDES};
use super::{Element, Reader, Value};
use crate::text::{Mistake, quantity};
use crate::{Catalogue, Commitment, Crew, Force, Member, Order, Platform, RemoteUnit, Unit};

/// A unit is one body that talks on one net, however loosely it stands.
const WIDEST_M: f64 = 100_000.0;

pub const COMMITMENTS: [(&str, Commitment); 3] = [
    ("blind", Commitment::Blind),
    ("single-minded", Commitment::SingleMinded),
    ("open-minded", Commitment::OpenMinded),
];

/// What orders and the umpire need to know of a unit.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub is_remote: bool,
    pub size: usize,
    pub flies: bool,
    /// Its members don't all move in one way.
    pub is_mixed: bool,
    pub top_speed_mps: f64,
    pub least_speed_mps: f64,
}

impl Known {
    fn of(unit: &Unit, catalogue: &Catalogue) -> Self {
        let platforms = || unit.members.iter().map(|member| &catalogue[member.platform]);
        Self {
            is_remote: false,
            size: unit.members.len(),
            flies: unit.members.is_empty() || platforms().any(|platform| platform.class.flies()),
            is_mixed: {
                let way = |platform: &Platform| {
                    platform.class.flies().then_some((!platform.unmanned).then_some(platform.class))
                };
                platforms().zip(platforms().skip(1)).any(|(one, next)| way(one) != way(next))
            },
            top_speed_mps: platforms()
                .map(|platform| platform.mobility.top_speed_mps)
                .fold(f64::INFINITY, f64::min),
            least_speed_mps: platforms()
                .map(|platform| platform.mobility.least_speed_mps)
                .fold(0.0, f64::max),
        }
    }

    /// What holds for two units that get one order.
    pub fn with(self, other: Self) -> Self {
        Self {
            flies: self.flies || other.flies,
            top_speed_mps: self.top_speed_mps.min(other.top_speed_mps),
            least_speed_mps: self.least_speed_mps.max(other.least_speed_mps),
            ..self
        }
    }

    /// Why it cannot act as one team, and the cure.
    pub fn unfit_for_orders(self) -> Option<(String, &'static str)> {
        if self.size > Order::LARGEST_UNIT {
            let cause =
                format!("has more members than the limit of {} for a unit with orders", Order::LARGEST_UNIT);
            return Some((cause, "split it, and list the parts in to=\"…; …\""));
        }
        let cure = "give helicopters, aeroplanes, unmanned aircraft and ground forces a unit each";
        self.is_mixed.then(|| ("mixes platforms that cannot move together".into(), cure))
    }

    fn remote() -> Self {
        Self { is_remote: true, ..Self::default() }
    }
}

/// The units of each `<add>`, in the order written.
pub type Additions = VecDeque<Vec<Unit>>;

impl Reader<'_> {
    /// Takes up the units of an earlier reading.
    pub(super) fn recall_units(&mut self) {
        let scenario = &self.reading.scenario;
        for unit in scenario.all_units() {
            self.units.set(&unit.name, Known::of(unit, &scenario.catalogue));
        }
        for unit in &scenario.remote_units {
            self.units.set(&unit.name, Known::remote());
        }
    }

    pub(super) fn own_unit(&mut self, name: &Value) -> Option<(String, Known)> {
        let (spelling, unit) = self.units.find(name, "unit", &mut self.log)?;
        if unit.is_remote {
            let cause = format!("{spelling} is remote: another simulator controls it");
            self.log.add(&name.spot, cause, "name one of Sortie's own units");
            return None;
        }
        Some((spelling.clone(), *unit))
    }

    pub(super) fn units(&mut self, root: &Element) -> Additions {
        let mut drafts = Vec::new();
        let mut room = Member::LAST_NUMBER;
        for force in root.all("force") {
            self.force(force, None, &mut drafts, &mut room);
        }
        let mut ends = vec![drafts.len()];
        for add in root.all("umpire").flat_map(|umpire| umpire.all("add")) {
            if add.children.is_empty() {
                self.lacks(add, "a unit", "put a <unit> in it");
            }
            self.force(add, None, &mut drafts, &mut room);
            ends.push(drafts.len());
        }
        self.embark(&mut drafts);
        let mut units = self.complete_roster(drafts);
        let mut additions = Additions::new();
        for &end in ends.iter().rev().skip(1) {
            additions.push_front(units.split_off(end));
        }
        self.reading.scenario.units = units;
        additions
    }

    /// Reads the units in a `<force>` or an `<add>`. `room` is how many more entities there can be.
    fn force<'d>(
        &mut self,
        element: &'d Element,
        outer: Option<Force>,
        drafts: &mut Vec<Draft<'d>>,
        room: &mut u16,
    ) {
        let force = self.side(element, outer);
        if element.name == "force" && force.is_none() {
            self.lacks(element, "its side", "add side=\"friendly\", \"opposing\" or \"neutral\"");
        }
        for child in &element.children {
            if child.name == "force" {
                self.force(child, force, drafts, room);
                continue;
            }
            let force = self.side(child, force);
            if element.name == "add" && force.is_none() {
                self.lacks(
                    element,
                    "the side of its units",
                    "add side=\"friendly\", \"opposing\" or \"neutral\"",
                );
            }
            match child.get("remote") {
                Some(remote) => self.remote_unit(child, remote, force.unwrap_or_default()),
                None => drafts.extend(self.unit(child, force.unwrap_or_default(), room)),
            }
        }
    }

    /// `None` if neither the element nor the one around it gives a side.
    fn side(&mut self, element: &Element, outer: Option<Force>) -> Option<Force> {
        if element.get("side").or(element.get("id")).is_none() {
            return outer;
        }
        let side = self.keyword(element.get("side"), "a side", &SIDES);
        let id = self.number(element.get("id"), "a force id", LAST_FORCE_ID).map(|id| Force(id as u8));
        let stated: Vec<Force> = [id, outer, side].into_iter().flatten().collect();
        if stated.windows(2).any(|pair| pair[0].0 % 3 != pair[1].0 % 3) {
            let cure =
                "state one side; ids 1, 4, 7 and so on are friendly, 2, 5, 8 opposing, and 3, 6, 9 neutral";
            self.log.add(&element.spot, "this is given two different sides", cure);
        }
        Some(stated.first().copied().unwrap_or_default())
    }

    fn remote_unit(&mut self, element: &Element, remote: &Value, force: Force) {
        self.parsed(Some(remote), check_remote);
        let settings = ["at", "radius", "aboard", "markings", "entity-numbers", "dis-type"];
        let set = settings.iter().filter_map(|name| Some(&element.get(name)?.spot));
        if let Some(spot) = set.chain(element.children.iter().map(|child| &child.spot)).next() {
            self.note(
                spot,
                "a remote unit is whatever its own simulator says".into(),
                "only its name and remote are used",
            );
        }
        for platform in element.all("platform") {
            self.platform(platform.get("type"));
        }
        if let Some(name) = self.name(element.get("name").or(Some(remote))) {
            self.units.declare(&name, Known::remote(), "a unit named", &element.spot, &mut self.log);
            self.reading.scenario.remote_units.push(RemoteUnit { name, force, remote: remote.text.clone() });
        }
    }

    fn unit<'d>(&mut self, element: &'d Element, force: Force, room: &mut u16) -> Option<Draft<'d>> {
        match (element.get("at"), element.get("aboard")) {
            (None, None) => self.lacks(element, "its place", "add at=\"lat,lon\""),
            (Some(_), Some(aboard)) => {
                self.log.add(&aboard.spot, "a unit has a place or is aboard, not both", "remove one")
            }
            _ => {}
        }
        if element.get("name").is_none() {
            self.lacks(element, "its name", "add name=\"…\"");
        }
        let radius = |text: &str| match quantity::metres(text)? {
            radius_m if radius_m <= WIDEST_M => Ok(radius_m),
            _ => Err(Mistake::new(
                format!("a unit cannot spread over {text}"),
                format!("keep it to {} km", WIDEST_M / 1000.0),
            )),
        };
        let name = self.name(element.get("name"));
        let unit = Unit {
            force,
            at: element.get("at").and_then(|at| self.place(at)).unwrap_or_default(),
            aboard: None,
            radius_m: self.parsed(element.get("radius"), radius).unwrap_or(0.0),
            crew: element.child("crew").map(|crew| self.crew(crew)).unwrap_or_default(),
            members: self.members(element, name.as_deref().unwrap_or_default(), room),
            name: name?,
        };
        let known = Known::of(&unit, &self.reading.scenario.catalogue);
        self.units.declare(&unit.name, known, "a unit named", &element.get("name")?.spot, &mut self.log)?;
        Some(Draft { unit, element })
    }

    /// Their markings and numbers are left for the roster. If any line is wrong there are none.
    fn members(&mut self, unit: &Element, name: &str, room: &mut u16) -> Vec<Member> {
        if unit.child("platform").is_none() {
            self.lacks(
                unit,
                "its platforms",
                "put a line like <platform type=\"AH-64D\" count=\"4\"/> in it",
            );
        }
        let unit_type = self.parsed(unit.get("dis-type"), str::parse);
        let (mut members, mut is_whole) = (Vec::new(), true);
        for line in unit.all("platform") {
            let platform = self.platform(line.get("type"));
            let dis_type = self.parsed(line.get("dis-type"), str::parse).or(unit_type);
            let count = line
                .get("count")
                .map_or(Some(1), |count| self.number(Some(count), "a count", Member::LAST_NUMBER));
            if count > Some(*room) {
                let cause = format!("there are more entities than the limit of {}", Member::LAST_NUMBER);
                self.log.add(&line.spot, cause, "share them between several federates");
            }
            let Some((platform, count)) = platform.zip(count.filter(|count| count <= room)) else {
                is_whole = false;
                continue;
            };
            *room -= count;
            let dis_type = dis_type.unwrap_or(self.reading.scenario.catalogue[platform].dis_type);
            for _ in 0..count {
                let name = format!("{name}/{}", members.len() + 1);
                members.push(Member { name, marking: String::new(), entity_number: 0, platform, dis_type });
            }
        }
        if is_whole { members } else { Vec::new() }
    }

    fn crew(&mut self, element: &Element) -> Crew {
        let usual = Crew::default();
        Crew {
            commitment: self
                .keyword(element.get("commitment"), "a kind of commitment", &COMMITMENTS)
                .unwrap_or(usual.commitment),
            reconsider_s: self
                .positive(element.get("reconsider"), quantity::seconds)
                .unwrap_or(usual.reconsider_s),
            fatigue: self.parsed(element.get("fatigue"), quantity::share).unwrap_or(usual.fatigue),
        }
    }
}

fn check_remote(text: &str) -> Result<(), Mistake> {
    let numbers: Vec<&str> = text.split(':').map(str::trim).collect();
    let is_valid = if numbers.len() > 1 && !text.contains(char::is_alphabetic) {
        numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u16>().is_ok())
    } else {
        super::roster::is_marking(text)
    };
    is_valid.then_some(()).ok_or_else(|| {
        let cure = "write a marking of at most 11 ASCII characters, or site:application:entity";
        Mistake::new(format!("\"{text}\" cannot name an entity"), cure)
    })
}
