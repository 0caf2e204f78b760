//! The RTI's handles for the classes that we use, and our declarations about them.

use super::Cause;
use super::protocol::{Attributes, Call, Exception, Handle, Handles, Named, Session, Text, Value, Values};
use super::rpr::{CLASSES, Class};

pub struct Declared {
    pub class: &'static Class,
    pub handle: Handle,
    /// In the order of [`Class::members`].
    pub members: Vec<Handle>,
    names: Vec<&'static str>,
}

impl Declared {
    /// All the attributes that we use, of the class or of one of its objects.
    pub fn attributes(&self, of: &Handle) -> Attributes {
        Attributes { of: of.clone(), handles: Handles { all: self.members.clone() } }
    }

    /// Those of the members' values that are `wanted`, by their place.
    pub fn label(&self, values: &[Vec<u8>], wanted: impl Fn(usize) -> bool) -> Values {
        let chosen = values.iter().zip(&self.members).enumerate();
        let chosen = chosen.filter(|(member, (bytes, _))| !bytes.is_empty() && wanted(*member));
        let value = |(_, (bytes, handle)): (_, (&Vec<u8>, &Handle))| Value {
            handle: handle.clone(),
            bytes: bytes.clone(),
        };
        Values { all: chosen.map(value).collect() }
    }

    /// A place for each member, with its value if there is one.
    pub fn arrange(&self, values: Values) -> Vec<Option<Vec<u8>>> {
        let mut arranged = vec![None; self.members.len()];
        for Value { handle, bytes } in values.all {
            if let Some(member) = self.members.iter().position(|known| *known == handle) {
                arranged[member] = Some(bytes);
            }
        }
        arranged
    }

    pub fn has(&self, arranged: &[Option<Vec<u8>>], member: &str) -> bool {
        self.names.iter().zip(arranged).any(|(&name, value)| name == member && value.is_some())
    }
}

/// In the order of [`CLASSES`].
pub struct Fom(pub Vec<Declared>);

impl Fom {
    /// Looks everything up, then publishes and subscribes.
    pub async fn declare(session: &mut Session) -> Result<Self, Cause> {
        let mut all = Vec::new();
        for class in &CLASSES {
            all.push(look_up(class, session).await?);
        }
        let declarations = all.iter().flat_map(|declared| {
            let Declared { class, handle, .. } = declared;
            let (publish, subscribe) = if class.is_object() {
                let attributes = declared.attributes(handle);
                (Call::PublishObjects(attributes.clone()), Call::SubscribeObjects(attributes))
            } else {
                (
                    Call::PublishInteractions(handle.clone().into()),
                    Call::SubscribeInteractions(handle.clone().into()),
                )
            };
            class.is_published.then_some(publish).into_iter().chain(class.is_subscribed.then_some(subscribe))
        });
        for reply in session.call_all(declarations).await? {
            reply.map_err(Cause::refusal("let us publish and subscribe"))?;
        }
        Ok(Self(all))
    }

    /// An object class and an interaction class may have the same handle.
    pub fn find(&self, handle: &Handle, is_object: bool) -> Option<&Declared> {
        self.0.iter().find(|declared| declared.handle == *handle && declared.class.is_object() == is_object)
    }
}

async fn look_up(class: &'static Class, session: &mut Session) -> Result<Declared, Cause> {
    let lacking = |exception: Exception, what| match exception.name.as_str() {
        "NameNotFound" => Cause::NotInFom { what, module: class.module },
        _ => Cause::refusal("look up a name")(exception),
    };
    let (name, names) = (Text { text: class.name.into() }, class.members());
    let call = if class.is_object() { Call::ObjectClass(name) } else { Call::InteractionClass(name) };
    let found = session.call(call).await?;
    let handle = found.map_err(|exception| lacking(exception, format!("the class {}", class.name)))?.handle;
    let calls = names.iter().map(|&name| Named { class: handle.clone(), name: name.into() });
    let replies = session
        .call_all(calls.map(if class.is_object() { Call::Attribute } else { Call::Parameter }))
        .await?;
    let members = replies.into_iter().zip(&names).map(|(found, name)| {
        Ok(found
            .map_err(|exception| lacking(exception, format!("{name} in the class {}", class.name)))?
            .handle)
    });
    Ok(Declared { class, members: members.collect::<Result<_, Cause>>()?, handle, names })
}
