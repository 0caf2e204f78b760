//! The simulated world, its tick, its links and its recording.
//!
//! - [`world`] is a plain value, stepped at 20 Hz. It has no I/O and no clock.
//! - [`traffic`] is what it says to other simulators and hears from them, in the terms of no one protocol.
//! - [`dis`] puts that on a network, and [`hla`] into a federation.
//! - [`record`] derives a run's files from the world's one stream of events.
//!
//! ```
//! use sortie_federate::record::Summary;
//! use sortie_federate::world::{World, setting};
//! use sortie_ops_orders::Reading;
//! use sortie_terrain::Terrain;
//!
//! let scenario = Reading::from_text("ferry.xml", r#"
//!   <scenario>
//!     <force side="friendly"><unit name="A CO" at="36.60,-84.20"><platform type="UH-60M" count="2"/></unit></force>
//!     <opord id="BN-1" to="A CO"><execution><move to="36.62,-84.22"/></execution></opord>
//!   </scenario>"#)?.scenario;
//! let setting = setting(&scenario, Terrain::demo(), jiff::Timestamp::UNIX_EPOCH)?;
//! let (mut world, mut summary) = (World::new(&scenario, &setting, 1, Default::default()), Summary::new(1));
//! while !world.is_over() {
//!     world.step(&setting);
//!     world.output.traffic.clear();
//!     world.output.events.drain(..).for_each(|event| summary.count(&event));
//! }
//! assert_eq!(summary.orders[0].outcome.to_string(), "achieved");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod dis;
pub mod hla;
pub mod overlap;
pub mod record;
pub mod traffic;
pub mod world;
