//! Coordinates, elevation, line of sight, cover and routes.
//!
//! A [`Terrain`] is one surface: triangles over the source's own posts, on a curved earth. Heights,
//! lines of sight, cover and routes all use it, and none of them answers for a place off the data.
//! With the feature `gdal`, an `Atlas` reads terrain from files.
//!
//! ```
//! use sortie_terrain::{LatLon, Terrain};
//!
//! let terrain = Terrain::demo();
//! let tank = terrain.above_ground(LatLon::new(36.55, -84.15), 2.0).unwrap();
//! let valley = LatLon::new(36.60, -84.20);
//! let mask_m = terrain.mask_height_msl_m(valley, &[tank]).unwrap();
//! assert_eq!(terrain.sees(tank, valley.at_msl(mask_m - 1.0)), Some(false));
//! assert_eq!(terrain.sees(tank, valley.at_msl(mask_m + 1.0)), Some(true));
//! ```

#[cfg(feature = "gdal")]
mod atlas;
mod coordinates;
mod kernel;
mod positions;
mod raster;
mod route;
mod sight;
mod surface;

#[cfg(feature = "gdal")]
pub use atlas::{Atlas, Error, Fault, FileInfo};
pub use coordinates::{Bounds, Ecef, Geodetic, Geoid, LatLon, Offset, PlaceError, Scale, capped, right_of};
pub use positions::{FiringPosition, FiringSite, LandingNeed};
pub use raster::{Grid, GridError, Raster};
pub use route::{Route, RouteError, RouteRequest, Threat};
pub use surface::{Patch, Slope, Terrain};
