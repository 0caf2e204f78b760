//! The kinds of PDU, a family to a file. Fields stand in their order on the wire, unless a type says otherwise.
//! Enumerations are plain numbers, so that a value from a later SISO-REF-010 is as good as any.

pub mod aggregate;
pub mod emission;
pub mod entity;
pub mod management;
pub mod radio;
pub mod warfare;

use std::io::Cursor;

use binrw::{BinRead, BinResult, BinWrite, Endian};

use crate::Version;
use crate::block::Appender;

#[inline(always)]
fn read_as<T: BinRead, R>(
    bytes: &[u8],
    args: T::Args<'_>,
    variant: impl FnOnce(T) -> Body,
    then: impl FnOnce(Option<(Body, &[u8])>) -> R,
) -> R {
    let mut reader = Cursor::new(bytes);
    match T::read_options(&mut reader, Endian::Big, args) {
        Ok(body) => then(Some((variant(body), &bytes[reader.position() as usize..]))),
        Err(_) => then(None),
    }
}

macro_rules! bodies {
    ($version:ident; $($pdu_type:literal, $family:literal: $name:ident($body:ty) $($args:expr)?;)*) => {
        /// What a PDU says.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
        pub enum Body {
            $($name($body),)*
            /// Its bytes are the PDU's [`rest`](crate::Pdu::rest).
            Unknown { pdu_type: u8 },
        }

        impl Body {
            #[inline]
            pub fn pdu_type(&self) -> u8 {
                match self {
                    $(Self::$name(_) => $pdu_type,)*
                    Self::Unknown { pdu_type } => *pdu_type,
                }
            }

            /// The protocol family, or 0 ("other") for an unknown type.
            #[inline]
            pub fn family(&self) -> u8 {
                match self {
                    $(Self::$name(_) => $family,)*
                    Self::Unknown { .. } => 0,
                }
            }

            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => stringify!($name),)*
                    Self::Unknown { .. } => "Unknown",
                }
            }

            /// Hands `then` the body, if it is sound, and the bytes behind it. Each type gets its own copy of
            /// `then`, so a body is built where it will stay: moving one costs more than reading it.
            #[inline(always)]
            pub(crate) fn read<R>(
                bytes: &[u8],
                pdu_type: u8,
                $version: Version,
                then: impl FnOnce(Option<(Self, &[u8])>) -> R,
            ) -> R {
                match pdu_type {
                    $($pdu_type => read_as::<$body, R>(bytes, ($($args,)?), Self::$name, then),)*
                    _ => then(Some((Self::Unknown { pdu_type }, bytes))),
                }
            }

            #[inline(always)]
            pub(crate) fn write(&self, writer: &mut Appender<'_>) -> BinResult<()> {
                match self {
                    $(Self::$name(body) => body.write_be(writer),)*
                    Self::Unknown { .. } => Ok(()),
                }
            }
        }
    };
}

// PDU type, protocol family: variant, and what its layout depends on.
bodies! {
    version;
    1, 1: EntityState(entity::EntityState);
    2, 2: Fire(warfare::Fire);
    3, 2: Detonation(warfare::Detonation);
    4, 1: Collision(entity::Collision);
    11, 5: CreateEntity(management::EntityRequest);
    12, 5: RemoveEntity(management::EntityRequest);
    13, 5: StartResume(management::StartResume);
    14, 5: StopFreeze(management::StopFreeze);
    15, 5: Acknowledge(management::Acknowledge);
    16, 5: ActionRequest(management::ActionRequest);
    17, 5: ActionResponse(management::ActionResponse);
    18, 5: DataQuery(management::DataQuery);
    19, 5: SetData(management::Data);
    20, 5: Data(management::Data);
    21, 5: EventReport(management::EventReport);
    22, 5: Comment(management::Comment);
    23, 6: ElectromagneticEmission(emission::ElectromagneticEmission);
    24, 6: Designator(emission::Designator);
    25, 4: Transmitter(radio::Transmitter) version;
    26, 4: Signal(radio::Signal);
    27, 4: Receiver(radio::Receiver);
    28, 6: Iff(emission::Iff);
    33, 7: AggregateState(Box<aggregate::AggregateState>);
    66, 1: CollisionElastic(entity::CollisionElastic);
    67, 1: EntityStateUpdate(entity::EntityStateUpdate);
    72, 1: Attribute(entity::Attribute);
}
