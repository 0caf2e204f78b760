//! What C2SIM, MSDL and map overlays share.
//!
//! Each is translated into the elements of Sortie's own XML, which remember where they came from, and is then
//! read like any other file. So there is one model, and one set of checks on it.

mod family;
mod forces;
mod graphic;
mod naming;
mod node;
mod notes;
mod ownership;
mod sides;
mod symbol;
mod templates;

pub use forces::{Actor, Forces, Profile, Roll};
pub use graphic::{Drawn, Graphic, outline, shape_of};
pub use naming::{Namer, clean, marking};
pub use node::{Node, with_root};
pub use notes::Notes;
pub use ownership::{Ownership, SYSTEM};
pub use sides::{Side, Stance};
pub use symbol::{Echelon, Symbol, graphic_code};
