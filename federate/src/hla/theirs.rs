//! From other federates' objects to PDUs. An update has only what changed, and a PDU has the whole state.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use sortie_dis_pdu::{Body, EntityId};

use super::fom::Declared;
use super::protocol::{Handle, Update};
use super::rpr::{self, Directory, Malformed, Subject};
use crate::dis::{Address, codes};

/// The site of the ids that we make up for entities whose federates give them none.
const STAND_IN_SITE: u16 = Address::LAST + 1;
const SPATIAL: &str = "Spatial";

struct Object<'fom> {
    name: String,
    declared: &'fom Declared,
    /// The latest sound value of each member.
    values: Vec<Option<Vec<u8>>>,
    /// When its `Spatial` arrived, in exercise time.
    placed: Timestamp,
    stand_in: EntityId,
    /// What was last passed on.
    told: Option<Body>,
}

/// What an object's news comes to.
pub enum Heard {
    Pdu(Body),
    /// An object has gone. Nothing later would make up for the loss of this.
    LastWord(Body),
    /// The attribute, and its object.
    Malformed(String),
}

pub struct Theirs<'fom> {
    us: Address,
    objects: HashMap<Handle, Object<'fom>>,
    lasers: BTreeSet<Handle>,
    discovered: u32,
}

impl<'fom> Theirs<'fom> {
    pub fn new(us: Address) -> Self {
        Self { us, objects: HashMap::new(), lasers: BTreeSet::new(), discovered: 0 }
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn discover(&mut self, handle: Handle, name: String, declared: &'fom Declared) {
        self.discovered = self.discovered.wrapping_add(1);
        let (high, low) = ((self.discovered >> 15) as u16, self.discovered as u16 & 0x7FFF);
        let stand_in = EntityId { site: STAND_IN_SITE, application: high.wrapping_add(1), entity: low + 1 };
        let (values, placed) = (vec![None; declared.members.len()], Timestamp::MAX);
        self.objects.entry(handle).or_insert(Object { name, declared, values, placed, stand_in, told: None });
    }

    pub fn reflect(
        &mut self,
        update: Update,
        now: Timestamp,
        directory: &mut Directory,
        mut hear: impl FnMut(Heard),
    ) {
        let Some(object) = self.objects.get_mut(&update.of) else { return };
        let class = object.declared.class;
        let mut replaced = object.declared.arrange(update.values);
        let mut moved = object.declared.has(&replaced, SPATIAL);
        for (kept, new) in object.values.iter_mut().zip(&mut replaced).filter(|(_, new)| new.is_some()) {
            std::mem::swap(kept, new);
        }
        let mut body = loop {
            match class.decode(&object.values, directory) {
                Ok(body) => break body,
                Err(Malformed { member, name }) => {
                    hear(Heard::Malformed(format!("{name} of the object {:?}", object.name)));
                    object.values[member] = replaced[member].take();
                    moved &= name != SPATIAL;
                }
            }
        };
        if moved {
            object.placed = now;
        }
        let has = |name| object.declared.has(&object.values, name);
        match &mut body {
            Body::EntityState(_) if !(has(SPATIAL) && has("EntityType")) => return,
            Body::Designator(_) if !has("DesignatorSpotLocation") => return,
            Body::EntityState(state) if state.id.entity == 0 => state.id = object.stand_in,
            Body::Designator(_) => drop(self.lasers.insert(update.of)),
            _ => {}
        }
        let Some(subject) = Subject::of(&body).filter(|subject| subject.entity != EntityId::NONE) else {
            return;
        };
        if object.told.as_ref().and_then(Subject::of) != Some(subject) {
            object.last_word(directory).into_iter().for_each(&mut hear);
            // One that clashes with our address must not take the name of our own.
            if Address::of(subject.entity) != self.us {
                directory.insert(subject, &object.name);
            }
        }
        let body = rpr::reckoned(body, now.duration_since(object.placed));
        hear(Heard::Pdu(object.told.insert(body).clone()));
    }

    pub fn remove(&mut self, handle: &Handle, directory: &mut Directory) -> Option<Heard> {
        self.lasers.remove(handle);
        self.objects.remove(handle)?.last_word(directory)
    }

    /// A laser that is steady sends nothing in HLA, while the world forgets one that is silent.
    pub fn repeat_lasers(&mut self, now: Timestamp, directory: &mut Directory, mut hear: impl FnMut(Heard)) {
        for of in self.lasers.clone() {
            let told = self.objects.get(&of).and_then(|object| object.told.as_ref());
            if matches!(told, Some(Body::Designator(laser)) if laser.power_w > 0.0) {
                self.reflect(Update { of, ..Update::default() }, now, directory, &mut hear);
            }
        }
    }
}

impl Object<'_> {
    /// Nothing, if a newer object has taken its place.
    fn last_word(&mut self, directory: &mut Directory) -> Option<Heard> {
        let stood_for_it = directory.remove(&self.name);
        let mut body = self.told.take().filter(|_| stood_for_it)?;
        match &mut body {
            Body::EntityState(state) => state.appearance |= codes::DEACTIVATED,
            Body::Transmitter(radio) => radio.state = 0,
            Body::Designator(laser) => laser.power_w = 0.0,
            _ => {}
        }
        Some(Heard::LastWord(body))
    }
}
