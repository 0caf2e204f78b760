//! The RPR FOM 2.0, which is DIS's data in HLA's form: each of its classes maps to and from one kind of PDU.

mod classes;
mod datatypes;
mod directory;
mod mapping;

pub use classes::{CLASSES, Class};
pub use directory::{Directory, Subject};

use jiff::SignedDuration;
use sortie_dis_pdu::{Body, Timestamp};

use crate::dis::codes;

/// A value that does not fit its datatype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed {
    /// The member's place among [`Class::members`].
    pub member: usize,
    pub name: &'static str,
}

impl Class {
    /// The names of the attributes or parameters that Sortie uses. Everything else here is in their order.
    pub fn members(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        self.visit(&mut self.blank(), &Directory::default(), &mut |name, _| names.push(name));
        names
    }

    /// A value for each member. An empty one is not to be sent.
    pub fn encode(&self, body: &Body, directory: &Directory) -> Vec<Vec<u8>> {
        let mut values = Vec::new();
        self.visit(&mut body.clone(), directory, &mut |_, field| values.push(field.encode()));
        values
    }

    /// A member that has no value is taken for zero.
    pub fn decode(&self, values: &[Option<Vec<u8>>], directory: &Directory) -> Result<Body, Malformed> {
        let (mut body, mut values, mut malformed) = (self.blank(), values.iter().enumerate(), None);
        self.visit(&mut body, directory, &mut |name, field| {
            if let Some((member, Some(bytes))) = values.next()
                && !field.decode(bytes)
            {
                malformed = Some(Malformed { member, name });
            }
        });
        malformed.map_or(Ok(body), Err)
    }
}

/// The same state, as it would be reported that much later.
pub(super) fn reckoned(mut body: Body, age: SignedDuration) -> Body {
    if let Body::EntityState(state) = &mut body
        && age.is_positive()
        && state.appearance & codes::FROZEN == 0
    {
        state.motion = state.motion.after(age.as_secs_f64());
    }
    body
}

/// The user-supplied tag of an update, an interaction or a deletion.
pub fn tag(stamp: Timestamp) -> Vec<u8> {
    format!("{:08X}\0", stamp.bits).into_bytes()
}
