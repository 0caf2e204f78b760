//! Gives every member a marking and an entity number that no other has.

use std::collections::{BTreeMap, BTreeSet};

use super::{Element, Reader, Value};
use crate::{Member, Unit};

const MARKING_BYTES: usize = 11;

/// A unit whose members have no markings or numbers yet.
pub struct Draft<'e> {
    pub unit: Unit,
    pub element: &'e Element,
}

pub fn is_marking(text: &str) -> bool {
    text.len() <= MARKING_BYTES && text.chars().all(is_printable_ascii)
}

fn is_printable_ascii(letter: char) -> bool {
    matches!(letter, ' '..='~')
}

impl Reader<'_> {
    /// What the scenario states comes first, and the rest make way for it.
    pub(super) fn complete_roster(&mut self, mut drafts: Vec<Draft>) -> Vec<Unit> {
        let mut markings: BTreeSet<String> =
            self.reading.scenario.remote_units.iter().map(|unit| unit.remote.clone()).collect();
        let mut numbers = BTreeSet::new();
        for Draft { unit, element } in drafts.iter_mut().filter(|draft| !draft.unit.members.is_empty()) {
            if let Some(list) = element.get("markings") {
                self.stated_markings(list, &mut unit.members, &mut markings);
            }
            if let Some(list) = element.get("entity-numbers") {
                self.stated_numbers(list, &mut unit.members, &mut numbers);
            }
        }
        let mut units: Vec<Unit> = drafts.into_iter().map(|draft| draft.unit).collect();
        let mut free_numbers = (1..=Member::LAST_NUMBER).filter(|number| !numbers.contains(number));
        for member in units.iter_mut().flat_map(|unit| &mut unit.members) {
            if member.entity_number == 0 {
                member.entity_number = free_numbers.next().unwrap_or_default();
            }
            if member.marking.is_empty() && is_marking(&member.name) && markings.insert(member.name.clone()) {
                member.marking = member.name.clone();
            }
        }
        let mut attempts = BTreeMap::new();
        for unit in &mut units {
            shorten_markings(unit, &mut markings, &mut attempts);
        }
        units
    }

    /// One for each member, or a pattern in which `#` stands for the member's number.
    fn stated_markings(&mut self, list: &Value, members: &mut [Member], taken: &mut BTreeSet<String>) {
        let mut items: Vec<Value> = list.items().collect();
        if let [Value { text, spot }] = items.as_slice()
            && text.contains('#')
            && is_marking(text)
        {
            let numbered =
                |number: usize| Value { text: text.replace('#', &number.to_string()), spot: spot.clone() };
            items = (1..=members.len()).map(numbered).collect();
        }
        if items.len() != members.len() {
            let cause = format!("the unit has {} members, but {} markings", members.len(), items.len());
            return self.log.add(
                &list.spot,
                cause,
                "list one for each, separated by ; or write a pattern like GUN#",
            );
        }
        for (member, Value { text, spot }) in members.iter_mut().zip(items) {
            if !is_marking(&text) {
                let cure = format!("a marking has at most {MARKING_BYTES} characters, all ASCII");
                return self.log.add(&spot, format!("\"{text}\" cannot be a marking"), cure);
            } else if !taken.insert(text.clone()) {
                return self.log.add(
                    &spot,
                    format!("the marking \"{text}\" is already in use"),
                    "change one of the two",
                );
            }
            member.marking = text;
        }
    }

    /// One for each member, or only the first.
    fn stated_numbers(
        &mut self,
        list: &Value,
        members: &mut [Member],
        taken: &mut BTreeSet<u16>,
    ) -> Option<()> {
        let stated =
            list.items().map(|item| self.number(Some(&item), "an entity number", Member::LAST_NUMBER));
        let mut numbers: Vec<u16> = stated.collect::<Option<_>>()?;
        if let [first] = numbers[..] {
            numbers = (first..=Member::LAST_NUMBER).take(members.len()).collect();
        }
        if numbers.len() != members.len() {
            let cause =
                format!("the unit has {} members, but {} entity numbers", members.len(), numbers.len());
            let cure = format!(
                "give the first, or one for each separated by ; and none past {}",
                Member::LAST_NUMBER
            );
            self.log.add(&list.spot, cause, cure);
            return None;
        }
        for (member, number) in members.iter_mut().zip(numbers) {
            if !taken.insert(number) {
                self.log.add(
                    &list.spot,
                    format!("the entity number {number} is already in use"),
                    "change one of the two",
                );
                return None;
            }
            member.entity_number = number;
        }
        Some(())
    }
}

/// Cuts the unit's name and keeps each member's number. On a clash the cut name ends in `~2`, `~3` and so on.
/// `attempts` remembers how far each cut name has got.
fn shorten_markings(unit: &mut Unit, taken: &mut BTreeSet<String>, attempts: &mut BTreeMap<String, usize>) {
    let unmarked: Vec<usize> =
        (0..unit.members.len()).filter(|&at| unit.members[at].marking.is_empty()).collect();
    if unmarked.is_empty() {
        return;
    }
    let room = MARKING_BYTES - format!("/{}", unit.members.len()).len();
    let letters = unit.name.chars().map(|letter| if is_printable_ascii(letter) { letter } else { '_' });
    let stem: String = letters.take(room).collect();
    let attempt = attempts.entry(stem.clone()).or_default();
    let markings = loop {
        *attempt += 1;
        let tag = if *attempt == 1 { String::new() } else { format!("~{attempt}") };
        let stem = stem[..stem.len().min(room.saturating_sub(tag.len()))].trim_end();
        let markings = unmarked.iter().map(|at| format!("{stem}{tag}/{}", at + 1));
        if markings.clone().all(|marking| !taken.contains(&marking)) {
            break markings.collect::<Vec<_>>();
        }
    };
    for (at, marking) in unmarked.into_iter().zip(markings) {
        taken.insert(marking.clone());
        unit.members[at].marking = marking;
    }
}
