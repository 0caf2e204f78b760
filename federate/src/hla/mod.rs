//! Taking part in an HLA federation.
//!
//! [`protocol`] talks to an RTI, and [`rpr`] maps the FOM's classes to PDUs. A [`Link`] joins the two to the
//! encoder and decoder of [`dis`](crate::dis), so both links check, count and obey alike, and fill one capture.
//! A [`Bridge`] serves the protocol for an RTI that has only the Java API of HLA 1516-2010.
//!
//! ```no_run
//! use sortie_federate::dis::Participant;
//! use sortie_federate::hla::{Federation, Link};
//!
//! let federation = Federation::new("127.0.0.1:15164".parse()?, "Exercise", "Blue");
//! let mut link = Link::join(federation, Participant::default())?;
//!
//! // Between ticks:
//! let now = jiff::Timestamp::UNIX_EPOCH;
//! let inbox = link.drain(now, |_datagram| { /* capture it */ })?;
//! println!("heard {:?}", inbox.traffic);
//! link.publish(&[/* the world's traffic */], now);
//!
//! link.resign()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bridge;
mod error;
mod federate;
mod federation;
mod fom;
mod link;
mod ours;
pub mod protocol;
pub mod rpr;
mod theirs;

pub use bridge::{Bridge, BridgeError};
pub use error::{Cause, Error};
pub use federation::Federation;
pub use link::Link;
