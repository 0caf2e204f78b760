//! Spot reports: what a force's unmanned aircraft have seen, passed on to those of its units that it bears on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::Force;
use sortie_terrain::LatLon;

use super::assignment::Assignment;
use crate::interface::{Body, Contact, Message, Note, Outbox};
use crate::reasoning::perception::Picture;
use crate::roles::passage::Passage;

/// A report is passed on for this long, and if it is this near a unit's way.
const MEMORY_S: f64 = 3600.0;
const BEARS_M: f64 = 10_000.0;
const MOST_IN_A_MESSAGE: usize = 40;
/// Nobody confirms a report, so each news is sent this often, and this far apart.
const SENDINGS: u8 = 3;
const INTERVAL_S: f64 = 15.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Intelligence {
    /// Each force's picture, and how much news it has had.
    pictures: BTreeMap<Force, (Picture, u32)>,
    units: BTreeMap<String, Recipient>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Recipient {
    force: Force,
    home: LatLon,
    /// The count of news, the version of its order and whether that was under way, when it was last considered.
    considered: (u32, u32, bool),
    told: Vec<Contact>,
    sendings: u8,
    next_s: f64,
}

impl Intelligence {
    pub fn add_unit(&mut self, name: &str, force: Force, home: LatLon) {
        let recipient =
            Recipient { force, home, considered: (0, 0, false), told: Vec::new(), sendings: 0, next_s: 0.0 };
        self.units.insert(name.into(), recipient);
    }

    pub fn hear(&mut self, from: &str, spots: &[Contact], now_s: f64) {
        let Some(unit) = self.units.get(from).filter(|_| !spots.is_empty()) else { return };
        let (picture, news) = self.pictures.entry(unit.force).or_default();
        picture.forget(|track| now_s - track.known_s > MEMORY_S);
        *news += spots.iter().filter_map(|&contact| picture.learn(contact, now_s, false)).count() as u32;
    }

    pub fn pass_on(&mut self, assignment: &Assignment, now_s: f64, out: &mut Outbox) {
        let order = &assignment.tasking.order;
        let Some(unit) = self.units.get_mut(&order.to).filter(|_| !assignment.is_over()) else { return };
        let Some((picture, news)) = self.pictures.get(&unit.force) else { return };
        let state = (*news, assignment.tasking.version, assignment.is_executing());
        let is_new_plan = (state.1, state.2) != (unit.considered.1, unit.considered.2);
        if now_s < unit.next_s && !is_new_plan {
            return;
        }
        if std::mem::replace(&mut unit.considered, state) != state {
            let stops: Vec<_> = [unit.home]
                .into_iter()
                .chain(order.tasks.iter().flat_map(|task| task.points()))
                .chain([unit.home])
                .collect();
            let way = Passage::join(&stops, unit.home);
            let recent = picture.tracks().iter().filter(|track| now_s - track.known_s < MEMORY_S);
            let mut near: Vec<_> = recent
                .map(|track| (way.distance_m(track.contact.at.place), track.contact))
                .filter(|it| it.0 < BEARS_M)
                .collect();
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            let spots: Vec<_> =
                near.into_iter().take(MOST_IN_A_MESSAGE).map(|(_, contact)| contact).collect();
            if !spots.is_empty() && (is_new_plan || spots != unit.told) {
                out.notes.push(Note::SpotReport { unit: order.to.clone(), contacts: spots.len() });
                (unit.told, unit.sendings) = (spots, SENDINGS);
            }
        }
        if unit.sendings > 0 {
            (unit.sendings, unit.next_s) = (unit.sendings - 1, now_s + INTERVAL_S);
            out.messages.push(Message {
                unit: order.to.clone(),
                net: order.net.clone(),
                body: Body::Spots(unit.told.clone()),
            });
        }
    }
}
