//! Between a file's coordinate system and WGS-84, through PROJ.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};

use super::Fault;
use crate::coordinates::LatLon;

pub(super) struct Projection {
    to_earth: CoordTransform,
    to_map: CoordTransform,
}

impl Projection {
    pub fn new(wkt: &str) -> Result<Self, Fault> {
        let (mut map, mut earth) = (SpatialRef::from_wkt(wkt)?, SpatialRef::from_epsg(4326)?);
        map.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        earth.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
        let between = |from, to| CoordTransform::new(from, to).map_err(|_| Fault::Unplaceable);
        Ok(Self { to_earth: between(&map, &earth)?, to_map: between(&earth, &map)? })
    }

    pub fn to_earth(&self, on_map: (f64, f64)) -> Option<LatLon> {
        convert(&self.to_earth, on_map).map(|(lon_deg, lat_deg)| LatLon::new(lat_deg, lon_deg))
    }

    pub fn to_map(&self, place: LatLon) -> Option<(f64, f64)> {
        convert(&self.to_map, (place.lon_deg, place.lat_deg))
    }
}

fn convert(transform: &CoordTransform, (x, y): (f64, f64)) -> Option<(f64, f64)> {
    let (mut x, mut y) = ([x], [y]);
    transform.transform_coords(&mut x, &mut y, &mut []).ok()?;
    Some((x[0], y[0])).filter(|(x, y)| x.is_finite() && y.is_finite())
}

/// Projections by their WKT. Each takes milliseconds to make, and a folder's files mostly share one.
#[derive(Default)]
pub(super) struct Projections(BTreeMap<String, Projection>);

impl Projections {
    pub fn of(&mut self, wkt: &str) -> Result<&Projection, Fault> {
        Ok(match self.0.entry(wkt.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Projection::new(wkt)?),
        })
    }
}
