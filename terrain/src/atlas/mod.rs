//! Elevation files, read through GDAL when they are needed.

mod geotiff;
mod projection;
mod source;
mod tile;
mod voids;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::coordinates::{Bounds, LatLon};
use crate::surface::{Outside, Terrain};
use projection::Projections;
use source::Source;
use tile::Tile;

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
    #[error("this is a viewshed or a map of cover, not elevation")]
    Analysis,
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
///
/// Each clone has only the tiles that it has asked for, but no tile is in memory twice.
#[derive(Clone)]
pub struct Atlas {
    sources: Arc<[Source]>,
    tiles: Vec<Tile>,
    outside_is_sea: bool,
}

/// What a file's header says.
#[derive(Clone, Debug)]
pub struct FileInfo {
    pub path: PathBuf,
    /// Columns and rows.
    pub size: [usize; 2],
    /// The name of its coordinate system.
    pub system: String,
    pub bounds: Bounds,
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
        let mut projections = Projections::default();
        let mut sources = Vec::new();
        for path in &files {
            match Source::open(path, &mut projections) {
                // Results are often saved beside the terrain.
                Err(Fault::Analysis) if !paths.contains(path) => {}
                source => sources.push(source.map_err(|fault| fault.in_file(path))?),
            }
        }
        if let (true, Some(path)) = (sources.is_empty(), paths.first()) {
            return Err(Fault::NoFiles.in_file(path));
        }
        let mut tiles = Vec::new();
        for index in 0..sources.len() {
            tiles.extend(Tile::cut(&sources, index, &mut projections)?);
        }
        Ok(Self { sources: sources.into(), tiles, outside_is_sea })
    }

    /// Loads the tiles within `radius_m` of any of `places`, and says whether any was new.
    pub fn load_around(&mut self, places: &[LatLon], radius_m: f64) -> Result<bool, Error> {
        let areas: Vec<_> = places.iter().map(|&place| Bounds::at(place).widened(radius_m)).collect();
        self.load_within(&areas)
    }

    /// Loads the tiles that touch any of `areas`, and says whether any was new.
    pub fn load_within(&mut self, areas: &[Bounds]) -> Result<bool, Error> {
        self.load_where(|tile| areas.iter().any(|area| area.overlap_deg(tile) >= -1e-9))
    }

    /// The box around each tile, and whether it is loaded.
    pub fn tiles(&self) -> impl Iterator<Item = (Bounds, bool)> {
        self.tiles.iter().map(|tile| (tile.bounds, tile.sheet.is_some()))
    }

    /// Loads the tiles whose boxes are wanted, and says whether any was new.
    pub fn load_where(&mut self, is_wanted: impl Fn(Bounds) -> bool) -> Result<bool, Error> {
        let mut wanted: Vec<_> =
            self.tiles.iter_mut().filter(|tile| tile.sheet.is_none() && is_wanted(tile.bounds)).collect();
        let results: Vec<_> = wanted.par_iter_mut().map(|tile| tile.load(&self.sources)).collect();
        // The first error in the files' order, whichever thread met one first.
        results.into_iter().try_fold(false, |_, result| result.map(|()| true))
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
        self.tiles.iter().map(|tile| tile.voids_filled).sum()
    }

    pub fn files(&self) -> impl Iterator<Item = FileInfo> {
        self.tiles.chunk_by(|a, b| a.source == b.source).map(|tiles| {
            let Source { path, size, system_name, .. } = &self.sources[tiles[0].source];
            let bounds = tiles.iter().map(|tile| tile.bounds).fold(tiles[0].bounds, Bounds::union);
            FileInfo { path: path.clone(), size: *size, system: system_name.clone(), bounds }
        })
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
