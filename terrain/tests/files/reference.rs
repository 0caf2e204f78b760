//! A slow, plain line of sight: a straight line in earth-centred space, placed by PROJ every 100 m.

use gdal::spatial_ref::{AxisMappingStrategy, CoordTransform, SpatialRef};
use gdal::{Dataset, GeoTransform, GeoTransformEx};
use sortie_terrain::{Ecef, Geodetic, Geoid};

pub struct Reference {
    posts: Vec<f64>,
    size: (usize, usize),
    to_pixels: GeoTransform,
    /// None for latitude and longitude.
    projection: Option<CoordTransform>,
    west_deg: f64,
}

/// A column, a row and a height.
type Point = [f64; 3];

impl Reference {
    pub fn new(dataset: &Dataset) -> Self {
        let band = dataset.rasterband(1).unwrap();
        let (size, mut posts) = band.read_band_as::<f64>().unwrap().into_shape_and_vec();
        posts
            .iter_mut()
            .filter(|post| Some(**post) == band.no_data_value())
            .for_each(|post| *post = f64::NAN);
        let mut systems = [SpatialRef::from_epsg(4326).unwrap(), dataset.spatial_ref().unwrap()];
        systems
            .iter_mut()
            .for_each(|system| system.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder));
        let projection =
            systems[1].is_projected().then(|| CoordTransform::new(&systems[0], &systems[1]).unwrap());
        let transform = dataset.geo_transform().unwrap();
        Self { posts, size, to_pixels: transform.invert().unwrap(), projection, west_deg: transform[0] }
    }

    /// None if the line leaves the raster or meets a void.
    pub fn sees(&self, a: Geodetic, b: Geodetic) -> Option<bool> {
        let points = self.trace(a, b);
        let mut least_m = self.clearance_m(points[0])?;
        for pair in points.windows(2) {
            let (p, q) = (pair[0], pair[1]);
            least_m = least_m.min(self.clearance_m(q)?);
            // The ground bends only at whole columns, whole rows and the diagonals.
            for (from, to) in [(p[0], q[0]), (p[1], q[1]), (p[0] - p[1], q[0] - q[1])] {
                for edge in from.min(to).floor() as i32 + 1..from.max(to).ceil() as i32 {
                    let share = (f64::from(edge) - from) / (to - from);
                    least_m = least_m
                        .min(self.clearance_m([0, 1, 2].map(|axis| p[axis] + share * (q[axis] - p[axis])))?);
                }
            }
        }
        Some(least_m >= -1e-3)
    }

    fn trace(&self, a: Geodetic, b: Geodetic) -> Vec<Point> {
        let sea = Geoid::Constant(0.0);
        let (Ecef(from), Ecef(to)) = (sea.to_ecef(a), sea.to_ecef(b));
        let steps = (a.range_m(b) / 100.0) as u32 + 1;
        let (mut xs, mut ys, mut heights) = (Vec::new(), Vec::new(), Vec::new());
        for step in 0..=steps {
            let share = f64::from(step) / f64::from(steps);
            let point =
                sea.to_geodetic(Ecef([0, 1, 2].map(|axis| from[axis] + share * (to[axis] - from[axis]))));
            xs.push(point.place.lon_deg);
            ys.push(point.place.lat_deg);
            heights.push(point.height_msl_m);
        }
        match &self.projection {
            Some(projection) => projection.transform_coords(&mut xs, &mut ys, &mut []).unwrap(),
            None => xs.iter_mut().for_each(|x| *x = self.west_deg + (*x - self.west_deg).rem_euclid(360.0)),
        }
        let on_grid = |step: usize| {
            let (column, row) = self.to_pixels.apply(xs[step], ys[step]);
            [column - 0.5, row - 0.5, heights[step]]
        };
        (0..xs.len()).map(on_grid).collect()
    }

    fn clearance_m(&self, [x, y, height_m]: Point) -> Option<f64> {
        if x < 0.0 || y < 0.0 || x >= (self.size.0 - 1) as f64 || y >= (self.size.1 - 1) as f64 {
            return None;
        }
        let post =
            |right: usize, down: usize| self.posts[(y as usize + down) * self.size.0 + x as usize + right];
        let (u, v) = (x.fract(), y.fract());
        let ground_m = if u >= v {
            (1.0 - u) * post(0, 0) + (u - v) * post(1, 0) + v * post(1, 1)
        } else {
            (1.0 - v) * post(0, 0) + (v - u) * post(0, 1) + u * post(1, 1)
        };
        Some(height_m - ground_m).filter(|clearance_m| !clearance_m.is_nan())
    }
}
