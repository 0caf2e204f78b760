//! Elevation files, read through GDAL when they are needed.

mod source;
mod voids;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::coordinates::LatLon;
use crate::surface::sheet::Sheet;
use crate::surface::{Bounds, Outside, Terrain};
use source::{Source, Window};

const SUFFIXES: [&str; 7] = ["dt0", "dt1", "dt2", "hgt", "tif", "tiff", "vrt"];
/// Deeper than any real set of tiles, and an end to folders that link to themselves.
const DEEPEST_FOLDER: usize = 12;

/// What is wrong with an elevation file or folder.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("this folder holds no elevation files (.dt0, .dt1, .dt2, .hgt, .tif or .vrt)")]
    NoFiles,
    #[error("this file is damaged, or is no elevation file; replace or remove it (GDAL says: {0})")]
    Unreadable(String),
    #[error("this raster has no coordinate system; give it one with `gdal_translate -a_srs`")]
    NoCoordinateSystem,
    #[error("this raster cannot be placed on the earth; reproject it with `gdalwarp -t_srs EPSG:4326`")]
    Unplaceable,
    #[error(
        "this raster is a picture, or too small to have a surface; elevations are one band of 2 by 2 posts or more"
    )]
    NotElevation,
}

impl From<gdal::errors::GdalError> for Fault {
    fn from(error: gdal::errors::GdalError) -> Self {
        use gdal::errors::GdalError::{CplError, NullPointer};
        Self::Unreadable(match error {
            CplError { msg, .. } | NullPointer { msg, .. } => msg,
            other => other.to_string(),
        })
    }
}

impl Fault {
    fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), fault: self }
    }
}

/// A set of elevation files, of which only the tiles that were asked for are in memory.
pub struct Atlas {
    sources: Vec<Source>,
    tiles: Vec<Tile>,
    outside_is_sea: bool,
    voids_filled: usize,
}

/// A file, or a part of a large one.
struct Tile {
    source: usize,
    window: Window,
    bounds: Bounds,
    sheet: Option<Arc<Sheet>>,
}

impl Atlas {
    /// Reads the headers of these files, and of the elevation files in and under these folders.
    ///
    /// With `outside_is_sea`, whatever no file covers is at sea level; without, it is unknown.
    pub fn open(paths: &[PathBuf], outside_is_sea: bool) -> Result<Self, Error> {
        let mut files = Vec::new();
        for path in paths {
            let before = files.len();
            gather(path, 0, &mut files)?;
            if files.len() == before {
                return Err(Fault::NoFiles.in_file(path));
            }
        }
        let (mut sources, mut tiles) = (Vec::new(), Vec::new());
        for (index, path) in files.iter().enumerate() {
            let source = Source::open(path).map_err(|fault| fault.in_file(path))?;
            let windows = source.windows().map_err(|fault| fault.in_file(path))?;
            tiles.extend(windows.into_iter().map(|(window, bounds)| Tile {
                source: index,
                window,
                bounds,
                sheet: None,
            }));
            sources.push(source);
        }
        Ok(Self { sources, tiles, outside_is_sea, voids_filled: 0 })
    }

    /// Loads the tiles within `radius_m` of any of `places`, and says whether any was new.
    pub fn load_around(&mut self, places: &[LatLon], radius_m: f64) -> Result<bool, Error> {
        let areas: Vec<_> =
            places.iter().filter_map(|&place| Some(Bounds::around([place])?.widened(radius_m))).collect();
        self.load_within(&areas)
    }

    /// Loads the tiles that touch any of `areas`, and says whether any was new.
    pub fn load_within(&mut self, areas: &[Bounds]) -> Result<bool, Error> {
        let touched = |tile: &Tile| areas.iter().any(|area| area.overlap_deg(tile.bounds) >= -1e-9);
        let wanted: Vec<_> =
            self.tiles.iter_mut().filter(|tile| tile.sheet.is_none() && touched(tile)).collect();
        let read = |tile: &&mut Tile| {
            let source = &self.sources[tile.source];
            source.read(tile.window, tile.bounds).map_err(|fault| fault.in_file(&source.path))
        };
        let sheets: Vec<_> = wanted.par_iter().map(read).collect();
        let any = !wanted.is_empty();
        for (tile, sheet) in wanted.into_iter().zip(sheets) {
            let (sheet, voids) = sheet?;
            tile.sheet = Some(Arc::new(sheet));
            self.voids_filled += voids;
        }
        Ok(any)
    }

    /// What has been loaded so far. Land that has not is off the data, and never taken for sea.
    pub fn terrain(&self) -> Terrain {
        let unloaded = self.tiles.iter().filter(|tile| tile.sheet.is_none()).map(|tile| tile.bounds);
        let outside = if self.outside_is_sea {
            Outside::Sea { unloaded: unloaded.collect() }
        } else {
            Outside::Unknown
        };
        Terrain::new(self.tiles.iter().filter_map(|tile| tile.sheet.clone()).collect(), outside)
    }

    /// The posts of the loaded tiles that had no height, and were given one from their neighbours.
    pub fn voids_filled(&self) -> usize {
        self.voids_filled
    }

    /// The box around every file, loaded or not.
    pub fn bounds(&self) -> Option<Bounds> {
        self.tiles.iter().map(|tile| tile.bounds).reduce(Bounds::union)
    }
}

/// Adds the file at `path`, or the elevation files under it in the order of their names.
fn gather(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let unreadable = |error| Fault::Io(error).in_file(path);
    if !path.metadata().map_err(unreadable)?.is_dir() {
        files.push(path.to_owned());
    } else if depth < DEEPEST_FOLDER {
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<_> = entries.map_err(unreadable)?;
        entries.sort();
        for entry in entries {
            let hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let suffix = entry.extension().unwrap_or_default();
            if !hidden && (SUFFIXES.iter().any(|known| suffix.eq_ignore_ascii_case(known)) || entry.is_dir())
            {
                gather(&entry, depth + 1, files)?;
            }
        }
    }
    Ok(())
}
