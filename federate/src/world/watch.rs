//! What those who run an exercise can see of it, and the one thing that they can do without a radio.

use std::borrow::Cow;

use sortie_behaviors::interface::Setting;
use sortie_behaviors::roles::Headquarters;

use super::view::{Figure, Who};
use super::{Body, World};
use crate::record::What;

impl World {
    pub fn headquarters(&self) -> &Headquarters {
        &self.headquarters
    }

    /// Every entity that can be seen, ours first and each with its body.
    pub fn figures<'a>(&'a self, setting: &'a Setting) -> impl Iterator<Item = (Figure, Option<&'a Body>)> {
        let view = self.view(setting);
        let own = (0..).zip(&self.bodies).map(|(at, body)| (Who::Local(at), Some(body)));
        let remote = (0..self.remotes.slots()).map(|slot| (Who::Remote(slot), None));
        own.chain(remote).filter_map(move |(who, body)| Some((view.figure(who)?, body)))
    }

    /// The name of one of ours, or the marking of another simulator's, which may be empty.
    pub fn label(&self, figure: &Figure) -> Cow<'_, str> {
        match self.local(figure.id) {
            Some(at) => Cow::Borrowed(&self.bodies[at].name),
            None => String::from_utf8_lossy(self.remotes.marking(figure.id)),
        }
    }

    pub fn unit_of(&self, body: &Body) -> &str {
        self.radios.unit_name(body.unit)
    }

    /// As on a range, it takes effect at once, and no further shot leaves until it is lifted.
    pub fn handle_cease_fire(&mut self, unit: &str, ceases: bool) {
        for at in self.radios.members(unit).unwrap_or_default() {
            self.bodies[at].arms.is_safe = ceases;
        }
        self.record(None, What::CeaseFire { unit: unit.into(), lifted: !ceases });
    }
}
