//! What happened and why: the events, the summary that is derived from them, and the folder that holds both.

mod event;
mod folder;
mod summary;

pub use event::{Cause, Event, What};
pub use folder::Folder;
pub use summary::{OrderSummary, Summary, UnitSummary};
