//! Coordinates, elevation, line of sight, cover and routes.

mod coordinates;

pub use coordinates::{Ecef, Geodetic, Geoid, LatLon, Offset, PlaceError, Scale};
