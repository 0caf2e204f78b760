//! Exercise control: what a manager asks of us, and our answers.

use jiff::{SignedDuration, Timestamp};
use sortie_dis_pdu::{Acknowledge, BitString, Body, ClockTime, Data, Datums, EntityId, VariableDatum};

use super::Address;

/// The id of the variable datum that holds an order in a Set Data PDU, and the answer in a Data PDU: `SRTE`.
pub const ORDER_DATUM: u32 = 0x5352_5445;
const ABLE: u16 = 1;
const UNABLE: u16 = 2;
const TERMINATION: u8 = 2;
/// The longest reason that keeps an answer within 1,400 bytes.
const LONGEST_REASON_BYTES: usize = 1344;

/// Something that we are asked to do. [`Encoder::answer`](super::Encoder::answer) says whether we will.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub from: EntityId,
    /// A sender that hears no answer asks again with the same id.
    pub id: u32,
    /// The entity of ours that is meant, or `None` for all of them.
    pub entity: Option<u16>,
    pub ask: Ask,
}

/// `at` is by the wall clock. `None`, like a time that has passed, means at once.
#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    Resume {
        at: Option<Timestamp>,
    },
    Freeze {
        at: Option<Timestamp>,
    },
    /// A Stop/Freeze that ends the exercise for good.
    Terminate {
        at: Option<Timestamp>,
    },
    Create,
    Remove,
    /// The bytes of an order's file, in UTF-8.
    Order(Vec<u8>),
}

/// A remark for the log, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub from: EntityId,
    pub text: String,
}

impl Request {
    /// The request in this PDU, if there is one and it is for `us`.
    pub(super) fn read(body: &Body, us: Address) -> Option<Self> {
        let (from, to, id, ask) = match body {
            Body::CreateEntity(pdu) => (pdu.from, pdu.to, pdu.request, Ask::Create),
            Body::RemoveEntity(pdu) => (pdu.from, pdu.to, pdu.request, Ask::Remove),
            Body::StartResume(pdu) => {
                (pdu.from, pdu.to, pdu.request, Ask::Resume { at: wall_time(pdu.real_time) })
            }
            Body::StopFreeze(pdu) => {
                let at = wall_time(pdu.real_time);
                let ask = if pdu.reason == TERMINATION { Ask::Terminate { at } } else { Ask::Freeze { at } };
                (pdu.from, pdu.to, pdu.request, ask)
            }
            Body::SetData(pdu) => {
                let mut parts = pdu.datums.variable.iter().filter(|datum| datum.id == ORDER_DATUM).peekable();
                parts.peek()?;
                // Senders in C count the zero that ends their text.
                let order =
                    parts.flat_map(|datum| datum.value.bytes()).copied().filter(|&byte| byte != 0).collect();
                (pdu.from, pdu.to, pdu.request, Ask::Order(order))
            }
            _ => return None,
        };
        let entity = Some(to.entity).filter(|&entity| entity != 0 && entity != EntityId::ALL);
        to.reaches(us.site, us.application).then_some(Self { from, id, entity, ask })
    }

    pub(super) fn answer(&self, us: Address, outcome: Result<(), &str>) -> Body {
        let (from, to, request) = (us.entity(self.entity.unwrap_or(0)), self.from, self.id);
        let response = if outcome.is_ok() { ABLE } else { UNABLE };
        let answers = match self.ask {
            Ask::Create => 1,
            Ask::Remove => 2,
            Ask::Resume { .. } => 3,
            Ask::Freeze { .. } | Ask::Terminate { .. } => 4,
            Ask::Order(_) => {
                let mut text = outcome.map_or_else(|why| format!("unable: {why}"), |()| "able".into());
                while text.len() > LONGEST_REASON_BYTES {
                    text.pop();
                }
                let answer = VariableDatum { id: ORDER_DATUM, value: BitString::new(text.as_bytes()) };
                let datums = Datums { fixed: Vec::new(), variable: vec![answer] };
                return Body::Data(Data { from, to, request, padding: 0, datums });
            }
        };
        Body::Acknowledge(Acknowledge { from, to, answers, response, request })
    }
}

/// A clock that is not UTC cannot be compared with ours.
fn wall_time(time: ClockTime) -> Option<Timestamp> {
    let since_1970 = SignedDuration::from_secs_f64(time.unix_seconds());
    Timestamp::from_duration(since_1970).ok().filter(|_| time.hour > 0 && time.past_hour.is_absolute())
}

impl Comment {
    /// The comment in this PDU, unless it is meant for somebody else.
    pub(super) fn read(pdu: &sortie_dis_pdu::Comment, us: Address) -> Option<Self> {
        let for_us = pdu.to == EntityId::NONE || pdu.to.reaches(us.site, us.application);
        for_us.then(|| Self { from: pdu.from, text: pdu.text().replace(char::is_control, " ") })
    }
}
