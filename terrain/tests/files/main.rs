//! Terrain read from files: real ones, and awkward ones made here.

mod faults;
mod fixtures;
mod mosaics;
mod reference;
mod sight;
