//! Coordinates, elevation, line of sight, cover and routes.
