//! The conflict solver: travellers plan one after another, and each waits or goes another way, whichever gets it
//! there sooner, to keep out of what the earlier ones have reserved.
//!
//! [`find_way`] does this for one traveller on anything that is [`Ways`]. [`Network`] is the plain case, in which
//! each place and each link holds one traveller at a time.
//!
//! ```
//! use sortie_behaviors::reasoning::conflict::{Journey, Network};
//!
//! // A crossroads: four arms that take three ticks each, and a middle that takes two.
//! let mut network = Network::new([2, 1, 1, 1, 1]);
//! (1..5).for_each(|arm| network.link(0, arm, 3));
//! let journeys = [Journey { from: 1, at: 0, to: 2 }, Journey { from: 3, at: 0, to: 4 }];
//! let arrivals: Vec<_> = network.solve(&journeys).unwrap().iter().map(|way| way[2].arrive).collect();
//! assert_eq!(arrivals, [9, 11]);
//! ```

mod calendar;
mod network;
mod search;

pub use calendar::Calendar;
pub use network::{Journey, Network};
pub use search::{Exit, Halt, Stop, Ways, find_way};

pub type Tick = u32;

/// The end of a stay that has none.
pub const NEVER: Tick = Tick::MAX;
