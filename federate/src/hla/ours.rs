//! From our PDUs to calls. An object is updated only in what has changed, and an entity that leaves is deleted.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use sortie_dis_pdu::{Body, EntityId, EntityState};

use super::fom::{Declared, Fom};
use super::protocol::{About, Attributes, Call, Handle, Update};
use super::rpr::{self, Class, Directory, Subject};
use crate::dis::{codes, stamp};

struct Object<'fom> {
    handle: Handle,
    declared: &'fom Declared,
    /// The latest state, and its exercise time.
    body: Body,
    at: Timestamp,
    sent: Vec<Vec<u8>>,
}

pub struct Ours<'fom> {
    fom: &'fom Fom,
    objects: BTreeMap<Subject, Object<'fom>>,
    subjects: HashMap<Handle, Subject>,
}

impl<'fom> Ours<'fom> {
    pub fn new(fom: &'fom Fom) -> Self {
        Self { fom, objects: BTreeMap::new(), subjects: HashMap::new() }
    }

    pub fn class_of(&self, body: &Body) -> Option<&'fom Declared> {
        Class::of(body).map(|class| &self.fom.0[class])
    }

    /// The object that has to be registered before this PDU can be sent. A last word needs none.
    pub fn lacks(&self, body: &Body) -> Option<Subject> {
        let is_last_word = match body {
            Body::EntityState(state) => is_deactivated(state),
            Body::Transmitter(radio) => radio.state == 0,
            Body::Designator(laser) => laser.power_w == 0.0,
            _ => false,
        };
        Subject::of(body).filter(|subject| !is_last_word && !self.objects.contains_key(subject))
    }

    pub fn insert(
        &mut self,
        subject: Subject,
        handle: Handle,
        declared: &'fom Declared,
        body: Body,
        at: Timestamp,
    ) {
        self.subjects.insert(handle.clone(), subject);
        self.objects.insert(subject, Object { handle, declared, body, at, sent: Vec::new() });
    }

    pub fn handle_pdu(
        &mut self,
        body: &Body,
        at: Timestamp,
        directory: &mut Directory,
        mut send: impl FnMut(Call),
    ) {
        let tag = rpr::tag(stamp(at));
        match (body, Subject::of(body)) {
            (Body::EntityState(state), _) if is_deactivated(state) => {
                for handle in self.remove(state.id, directory) {
                    send(Call::Delete(About { handle, tag: tag.clone() }));
                }
            }
            (_, Some(subject)) => {
                let Some(object) = self.objects.get_mut(&subject) else { return };
                let now = object.declared.class.encode(body, directory);
                let values = object.declared.label(&now, |member| object.sent.get(member) != now.get(member));
                (object.body, object.at, object.sent) = (body.clone(), at, now);
                if !values.all.is_empty() {
                    send(Call::Update(Update { of: object.handle.clone(), values, tag }));
                }
            }
            (_, None) => {
                let Some(declared) = self.class_of(body) else { return };
                let values = declared.label(&declared.class.encode(body, directory), |_| true);
                send(Call::Interact(Update { of: declared.handle.clone(), values, tag }));
            }
        }
    }

    /// The answer to a request for attribute values. A moving entity is given where it is `now`.
    pub fn provide(&self, wanted: &Attributes, now: Timestamp, directory: &Directory) -> Option<Call> {
        let Object { handle, declared, body, at, .. } = self.objects.get(self.subjects.get(&wanted.of)?)?;
        let values = declared.class.encode(&rpr::reckoned(body.clone(), now.duration_since(*at)), directory);
        let values = declared.label(&values, |member| wanted.handles.all.contains(&declared.members[member]));
        Some(Call::Update(Update { of: handle.clone(), values, tag: rpr::tag(stamp(now.max(*at))) }))
    }

    /// Forgets an entity and the systems that it carries, and gives their handles, its own last.
    fn remove(&mut self, entity: EntityId, directory: &mut Directory) -> Vec<Handle> {
        let following = self.objects.range(Subject::entity(entity)..).map(|(&subject, _)| subject);
        let subjects: Vec<_> = following.take_while(|subject| subject.entity == entity).collect();
        let forget = |subject: &Subject| {
            let name = directory.name(*subject).to_owned();
            directory.remove(&name);
            let handle = self.objects.remove(subject)?.handle;
            self.subjects.remove(&handle);
            Some(handle)
        };
        subjects.iter().rev().filter_map(forget).collect()
    }
}

fn is_deactivated(state: &EntityState) -> bool {
    state.appearance & codes::DEACTIVATED != 0
}
