//! The roles that use the general reasoning. A [`Crew`] has one of them for its body, and each crew can command.

mod commander;
mod crew;
mod fighter;
mod ground;
mod gunnery;
mod headquarters;
pub(crate) mod mission;
mod pads;
mod passage;
mod pilot;
mod situation;
pub(crate) mod survey;

pub use commander::{Doctrine, DoctrineError, Estimate, Finding, level_spots};
pub use crew::Crew;
pub use fighter::patrol_agl_m;
pub use ground::predict;
pub use headquarters::{Headquarters, OrderStage, Standing};
pub use mission::Backbrief;
pub use pads::{Booking, PadControl, PadState};
pub use survey::{Appraisal, CATAPULT_MPS2, Scheme, launch_sites};
