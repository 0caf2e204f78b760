//! What happened and why: the events, the summary that is derived from them, and the folder that holds both.
//! A checkpoint and the inputs of a live run are each an [`archive`].

pub mod archive;
mod event;
mod folder;
mod inputs;
mod packed;
mod summary;

pub use event::{Cause, Event, What};
pub use folder::Folder;
pub use inputs::{Entry, Recorder, Tiles};
pub use summary::{OrderSummary, SavedSummary, Summary, UnitSummary};
