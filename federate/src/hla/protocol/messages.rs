//! The few services that a federate like Sortie needs, under the standard's field numbers. Messages of one shape share a type.

use std::fmt;

use prost::{Message, Oneof};

/// The RTI's opaque name for a class, an attribute, a parameter or an object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Message)]
pub struct Handle {
    #[prost(bytes = "vec", tag = "1")]
    pub data: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Handles {
    #[prost(message, repeated, tag = "1")]
    pub all: Vec<Handle>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Text {
    #[prost(string, tag = "1")]
    pub text: String,
}

/// A class or an object. Only a deletion has a tag.
#[derive(Clone, PartialEq, Message)]
pub struct About {
    #[prost(message, required, tag = "1")]
    pub handle: Handle,
    #[prost(bytes = "vec", tag = "2")]
    pub tag: Vec<u8>,
}

impl From<Handle> for About {
    fn from(handle: Handle) -> Self {
        Self { handle, tag: Vec::new() }
    }
}

/// The name of an attribute, a parameter or an object, within its class.
#[derive(Clone, PartialEq, Message)]
pub struct Named {
    #[prost(message, required, tag = "1")]
    pub class: Handle,
    #[prost(string, tag = "2")]
    pub name: String,
}

/// Some attributes of a class or of an object.
#[derive(Clone, PartialEq, Message)]
pub struct Attributes {
    #[prost(message, required, tag = "1")]
    pub of: Handle,
    #[prost(message, required, tag = "2")]
    pub handles: Handles,
}

#[derive(Clone, PartialEq, Message)]
pub struct Value {
    #[prost(message, required, tag = "1")]
    pub handle: Handle,
    #[prost(bytes = "vec", tag = "2")]
    pub bytes: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Values {
    #[prost(message, repeated, tag = "1")]
    pub all: Vec<Value>,
}

/// An object with attribute values, or an interaction class with parameter values.
#[derive(Clone, PartialEq, Message)]
pub struct Update {
    #[prost(message, required, tag = "1")]
    pub of: Handle,
    #[prost(message, required, tag = "2")]
    pub values: Values,
    #[prost(bytes = "vec", tag = "3")]
    pub tag: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Connect {
    #[prost(message, required, tag = "1")]
    pub configuration: Configuration,
}

#[derive(Clone, PartialEq, Message)]
pub struct Configuration {
    /// In the RTI's own language. HLA 1516-2010 calls it the local settings designator.
    #[prost(string, tag = "3")]
    pub settings: String,
}

/// A FOM module: one of the two fields.
#[derive(Clone, PartialEq, Message)]
pub struct Module {
    #[prost(message, optional, tag = "1")]
    pub file: Option<ModuleFile>,
    #[prost(bytes = "vec", optional, tag = "2")]
    pub zipped: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ModuleFile {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "vec", tag = "2")]
    pub content: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Modules {
    #[prost(message, repeated, tag = "1")]
    pub all: Vec<Module>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Create {
    #[prost(string, tag = "1")]
    pub federation: String,
    #[prost(message, required, tag = "2")]
    pub modules: Modules,
    #[prost(string, tag = "3")]
    pub time_type: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct Join {
    #[prost(string, tag = "1")]
    pub federate: String,
    #[prost(string, tag = "2")]
    pub federate_type: String,
    #[prost(string, tag = "3")]
    pub federation: String,
    #[prost(message, optional, tag = "4")]
    pub modules: Option<Modules>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Resign {
    #[prost(int32, tag = "1")]
    pub action: i32,
}

impl Resign {
    /// Cancel acquisitions, delete our objects, then divest what is left.
    pub const CLEANLY: Self = Self { action: 4 };
}

#[derive(Clone, PartialEq, Message)]
pub struct Achieved {
    #[prost(string, tag = "1")]
    pub label: String,
    #[prost(bool, tag = "2")]
    pub successfully: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct Discovery {
    #[prost(message, required, tag = "1")]
    pub object: Handle,
    #[prost(message, required, tag = "2")]
    pub class: Handle,
    #[prost(string, tag = "3")]
    pub name: String,
}

/// Why the RTI refused a call.
#[derive(Clone, PartialEq, Message)]
pub struct Exception {
    /// As the standard has it, such as `NameNotFound`.
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub details: String,
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = if self.details.is_empty() { String::new() } else { format!(" ({})", self.details) };
        f.write_str(&format!("{}{details}", self.name).replace(char::is_control, " "))
    }
}

/// What a federate asks of the RTI.
#[derive(Clone, PartialEq, Oneof)]
pub enum Call {
    #[prost(message, tag = "3")]
    Connect(Connect),
    #[prost(message, tag = "5")]
    Disconnect(()),
    #[prost(message, tag = "9")]
    Create(Create),
    #[prost(message, tag = "12")]
    Destroy(Text),
    #[prost(message, tag = "17")]
    Join(Join),
    #[prost(message, tag = "18")]
    JoinWithModules(Join),
    #[prost(message, tag = "19")]
    Resign(Resign),
    #[prost(message, tag = "20")]
    RegisterPoint(Text),
    #[prost(message, tag = "22")]
    AchievePoint(Achieved),
    #[prost(message, tag = "35")]
    PublishObjects(Attributes),
    #[prost(message, tag = "38")]
    PublishInteractions(About),
    #[prost(message, tag = "43")]
    SubscribeObjects(Attributes),
    #[prost(message, tag = "49")]
    SubscribeInteractions(About),
    #[prost(message, tag = "56")]
    ReserveName(Text),
    #[prost(message, tag = "60")]
    Register(About),
    #[prost(message, tag = "61")]
    RegisterWithName(Named),
    #[prost(message, tag = "62")]
    Update(Update),
    #[prost(message, tag = "64")]
    Interact(Update),
    #[prost(message, tag = "68")]
    Delete(About),
    #[prost(message, tag = "71")]
    RequestValues(Attributes),
    #[prost(message, tag = "126")]
    ObjectClass(Text),
    #[prost(message, tag = "130")]
    ObjectName(About),
    #[prost(message, tag = "131")]
    Attribute(Named),
    #[prost(message, tag = "135")]
    InteractionClass(Text),
    #[prost(message, tag = "137")]
    Parameter(Named),
}

/// What the RTI tells a federate.
#[derive(Clone, PartialEq, Oneof)]
pub enum Callback {
    #[prost(message, tag = "1")]
    ConnectionLost(Text),
    #[prost(message, tag = "5")]
    Resigned(Text),
    #[prost(message, tag = "8")]
    PointAnnounced(Text),
    #[prost(message, tag = "9")]
    Synchronized(Text),
    #[prost(message, tag = "26")]
    NameReserved(Text),
    #[prost(message, tag = "30")]
    Discover(Discovery),
    #[prost(message, tag = "31")]
    Reflect(Update),
    #[prost(message, tag = "32")]
    ReflectWithTime(Update),
    #[prost(message, tag = "33")]
    Receive(Update),
    #[prost(message, tag = "34")]
    ReceiveWithTime(Update),
    #[prost(message, tag = "37")]
    Remove(About),
    #[prost(message, tag = "38")]
    RemoveWithTime(About),
    #[prost(message, tag = "41")]
    ProvideValues(Attributes),
}

/// The responses that hold something of use. Any other says only that the call succeeded.
#[derive(Clone, PartialEq, Oneof)]
pub(super) enum Response {
    #[prost(message, tag = "1")]
    Refused(Exception),
    #[prost(message, tag = "61")]
    Registered(About),
    #[prost(message, tag = "62")]
    RegisteredWithName(About),
    #[prost(message, tag = "127")]
    ObjectClass(About),
    #[prost(message, tag = "131")]
    ObjectName(Text),
    #[prost(message, tag = "132")]
    Attribute(About),
    #[prost(message, tag = "136")]
    InteractionClass(About),
    #[prost(message, tag = "138")]
    Parameter(About),
}

#[derive(Message)]
pub(super) struct CallbackEnvelope {
    #[prost(oneof = "Callback", tags = "1, 5, 8, 9, 26, 30, 31, 32, 33, 34, 37, 38, 41")]
    pub callback: Option<Callback>,
}

#[derive(Message)]
pub(super) struct ResponseEnvelope {
    #[prost(oneof = "Response", tags = "1, 61, 62, 127, 131, 132, 136, 138")]
    pub response: Option<Response>,
}

/// What a call gave: a handle, a name or neither.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub handle: Handle,
    pub name: String,
}

impl ResponseEnvelope {
    pub fn into_reply(self) -> Result<Reply, Exception> {
        use Response::*;
        match self.response {
            None => Ok(Reply::default()),
            Some(Refused(exception)) => Err(exception),
            Some(ObjectName(name)) => Ok(Reply { name: name.text, ..Reply::default() }),
            Some(
                Registered(it)
                | RegisteredWithName(it)
                | ObjectClass(it)
                | Attribute(it)
                | InteractionClass(it)
                | Parameter(it),
            ) => Ok(Reply { handle: it.handle, ..Reply::default() }),
        }
    }
}
