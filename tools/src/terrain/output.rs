//! The files that a command writes, each in the format of its suffix.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sortie_terrain::LatLon;

use super::ground::bad_input;
use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    GeoTiff,
    GeoJson,
    Png,
}

impl Format {
    fn suffixes(self) -> &'static [&'static str] {
        match self {
            Format::GeoTiff => &["tif", "tiff"],
            Format::GeoJson => &["geojson", "json"],
            Format::Png => &["png"],
        }
    }

    fn fits(self, path: &Path) -> bool {
        self.suffixes()
            .iter()
            .any(|suffix| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix)))
    }
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// A file to write (repeats): .png for a picture, .tif for a raster, or .geojson for routes and positions
    #[arg(long, short, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    /// Refuses what cannot be written, before any work is done.
    pub fn check(&self, formats: &[Format]) -> Result<(), Failure> {
        for path in &self.out {
            if !formats.iter().any(|format| format.fits(path)) {
                let suffixes: Vec<_> = formats.iter().map(|format| format.suffixes()[0]).collect();
                return Err(bad_input(format!(
                    "{}: this command writes .{} files",
                    path.display(),
                    suffixes.join(" and .")
                )));
            }
            if !self.force && path.exists() {
                return Err(bad_input(format!(
                    "{} exists; name another file, or give --force",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    /// Writes the files of one format. Their contents are made only if there are any.
    pub fn write(
        &self,
        format: Format,
        mut contents: impl FnMut() -> Result<Vec<u8>, Failure>,
    ) -> Result<(), Failure> {
        for path in self.out.iter().filter(|path| format.fits(path)) {
            let bytes = contents()?;
            let file = if self.force { File::create(path) } else { File::create_new(path) };
            file.and_then(|mut file| file.write_all(&bytes)).map_err(|error| {
                let message = format!("cannot write {}: {error}", path.display());
                if error.kind() == ErrorKind::StorageFull {
                    Failure::other(message)
                } else {
                    bad_input(message)
                }
            })?;
        }
        Ok(())
    }

    /// GeoJSON goes to its files, or to standard output if there are none.
    pub fn write_features(&self, features: Vec<Value>) -> Result<(), Failure> {
        let text = format!("{}\n", json!({ "type": "FeatureCollection", "features": features }));
        if !self.out.iter().any(|path| Format::GeoJson.fits(path)) {
            std::io::stdout().write_all(text.as_bytes())?;
        }
        self.write(Format::GeoJson, || Ok(text.clone().into_bytes()))
    }
}

/// A point, or a line through several.
pub fn feature(places: &[LatLon], properties: Value) -> Value {
    let position = |place: &LatLon| json!([rounded(place.lon_deg, 7), rounded(place.lat_deg, 7)]);
    let geometry = match places {
        [place] => json!({ "type": "Point", "coordinates": position(place) }),
        _ => json!({ "type": "LineString", "coordinates": places.iter().map(position).collect::<Value>() }),
    };
    json!({ "type": "Feature", "geometry": geometry, "properties": properties })
}

pub fn rounded(figure: f64, decimals: u32) -> f64 {
    let scale = f64::from(10_u32.pow(decimals));
    (figure * scale).round() / scale
}
