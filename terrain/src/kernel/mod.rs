//! The inner loops, written once for eight lanes, and compiled for each instruction set.
//!
//! They use only arithmetic that IEEE 754 fixes, and always eight lanes, so every CPU gives the same bits.
//!
//! The triangles' edges lie on three families of lines: columns, rows and diagonals. A ray crosses one
//! family at least as often as the others, and between two of those lines, in a *strip*, it crosses
//! exactly one other edge. So two posts a line give the whole profile, with no branch. Seven strips
//! are a *section*, which is skipped when the sheet's ceiling over it is too low to matter.

pub(crate) mod gauge;
mod strips;
mod sweep;
mod walk;

pub(crate) use strips::SECTION_STRIPS;
pub(crate) use sweep::{View, sweep};
pub(crate) use walk::{is_surely_blocked, walk};
