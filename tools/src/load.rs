//! From what was read to what a world stands on: the terrain, checked against every place, and the doctrine.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use miette::{LabeledSpan, NamedSource, miette};
use sortie_behaviors::interface::Setting;
use sortie_behaviors::roles::DoctrineError;
use sortie_federate::record::Tiles;
use sortie_federate::world::{self, TICKS_PER_S, World};
use sortie_ops_orders::{Mistake, Problem, Problems, Reading, Scenario};
use sortie_terrain::{Atlas, Bounds, LatLon, Offset, Terrain};

use crate::failure::Failure;

/// The start of an exercise that gives none and has no link, so that its runs repeat exactly.
pub const FIXED_START: Timestamp = Timestamp::constant(1_893_477_600, 0);
/// Terrain is loaded this far around anything: as far as it sees, and a detour may take it.
const AROUND_M: f64 = 15_000.0;
/// Even a fighter stays on the loaded terrain for this long.
const TICKS_BETWEEN_LOADS: u64 = 20 * TICKS_PER_S;

#[derive(clap::Args, Clone, Default)]
pub struct TerrainChoice {
    /// Use this terrain instead of the scenario's: a file, a folder, `flat` or `demo`; repeats
    #[arg(long, value_name = "PATH")]
    terrain: Vec<PathBuf>,
}

impl TerrainChoice {
    pub fn paths(&self) -> &[PathBuf] {
        &self.terrain
    }

    pub fn is_named_for(&self, reading: &Reading) -> bool {
        !self.terrain.is_empty() || !reading.scenario.terrain.paths.is_empty()
    }
}

/// The setting, whose terrain grows as it is needed.
pub struct Stage {
    pub setting: Setting,
    atlas: Option<Atlas>,
    /// As they can be found from any folder.
    paths: Vec<PathBuf>,
    loads: u64,
}

impl Stage {
    pub fn new(reading: &Reading, choice: &TerrainChoice, start: Timestamp) -> Result<Self, Failure> {
        Self::opening(reading, choice, start, Atlas::open)
    }

    /// `open` stands for [`Atlas::open`].
    pub fn opening(
        reading: &Reading,
        choice: &TerrainChoice,
        start: Timestamp,
        open: impl FnOnce(&[PathBuf], bool) -> Result<Atlas, sortie_terrain::Error>,
    ) -> Result<Self, Failure> {
        let (scenario, source) = (&reading.scenario, &reading.scenario.terrain);
        let paths = if choice.terrain.is_empty() { &source.paths } else { &choice.terrain };
        let bad_tile = |error: sortie_terrain::Error| {
            let named = paths
                .iter()
                .position(|path| error.path.starts_with(path))
                .filter(|_| choice.terrain.is_empty());
            let spot = named.and_then(|at| reading.terrain_spots.get(at)).cloned();
            let cure =
                "mend the path or the file, or choose other terrain with --terrain PATH or --terrain flat";
            Failure::from(Problems::from(Problem::new(
                spot,
                Mistake::new(format!("cannot use the terrain {error}"), cure),
            )))
        };
        let (terrain, atlas) = match &paths[..] {
            [] => {
                let help =
                    "add <terrain src=\"…\"/> to the scenario, or give --terrain PATH or --terrain flat";
                return Err(Failure::BadInput(miette!(help = help, "the scenario names no terrain")));
            }
            [name] if name == Path::new("flat") => (Terrain::flat(), None),
            [name] if name == Path::new("demo") && source.outside_is_sea => {
                (Terrain::demo().with_sea_outside(), None)
            }
            [name] if name == Path::new("demo") => (Terrain::demo(), None),
            paths => {
                let mut atlas = open(paths, source.outside_is_sea).map_err(bad_tile)?;
                atlas.load_around(&footprint(scenario), AROUND_M).map_err(bad_tile)?;
                tracing::debug!("filled {} voids in the terrain", atlas.voids_filled());
                (atlas.terrain(), Some(atlas))
            }
        };
        reading.check_places(|place| terrain.height_msl_m(place).is_some())?;
        let setting =
            world::setting(scenario, terrain, start).map_err(|error| bad_doctrine(scenario, error))?;
        let anchored = |path: &PathBuf| {
            let whole = atlas.as_ref().and_then(|_| std::path::absolute(path).ok());
            // Only text can be saved.
            whole.as_ref().unwrap_or(path).to_string_lossy().into_owned().into()
        };
        Ok(Self { setting, paths: paths.iter().map(anchored).collect(), atlas, loads: 0 })
    }

    /// With no tile loaded.
    pub fn bare(scenario: &Scenario, choice: &TerrainChoice, start: Timestamp) -> Result<Self, Failure> {
        let (units, overlay, orders, script) = Default::default();
        Self::new(&Scenario { units, overlay, orders, script, ..scenario.clone() }.into(), choice, start)
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// It grows whenever the terrain does.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    pub fn tiles(&self) -> Tiles {
        let all = || self.atlas.iter().flat_map(Atlas::tiles);
        let loaded = all().filter_map(|(bounds, is_loaded)| is_loaded.then_some(bounds)).collect();
        Tiles { hash: self.setting.terrain.content_hash(), loaded, count: all().count() }
    }

    /// Loads what another run had loaded, and refuses terrain that is not that run's.
    pub fn load_tiles(&mut self, wanted: &Tiles) -> Result<(), Failure> {
        // A projection's last digits may differ from one machine to the next.
        let is_same = |one: Bounds, other: Bounds| {
            (one.south_west - other.south_west).amax().max((one.north_east - other.north_east).amax()) < 1e-7
        };
        self.load(|atlas| atlas.load_where(|tile| wanted.loaded.iter().any(|&it| is_same(it, tile))))?;
        let found = self.tiles();
        let cause =
            match wanted.loaded.iter().find(|&&tile| !found.loaded.iter().any(|&it| is_same(it, tile))) {
                Some(tile) => {
                    format!("it lacks the tile from {:.3} to {:.3}", tile.south_west, tile.north_east)
                }
                None if found.hash != wanted.hash => {
                    format!("its heights have the hash {:016x}, and not {:016x}", found.hash, wanted.hash)
                }
                None if found.count != wanted.count => {
                    format!("it has {} tiles, and not {}", found.count, wanted.count)
                }
                None => return Ok(()),
            };
        let paths = Vec::from_iter(self.paths.iter().map(|path| path.to_string_lossy())).join(", ");
        let mistake = Mistake::new(
            format!("{paths} is not the terrain that the run was on: {cause}"),
            "say where that terrain is now, with --terrain PATH",
        );
        Err(Problems::from(Problem::new(None, mistake)).into())
    }

    /// After each tick.
    pub fn keep_up_with(&mut self, world: &World) -> Result<(), Failure> {
        if world.ticks_done().is_multiple_of(TICKS_BETWEEN_LOADS) {
            self.load_around(&Vec::from_iter(world.places_on_the_move()))?;
        }
        Ok(())
    }

    pub fn load_around(&mut self, places: &[LatLon]) -> Result<(), Failure> {
        self.load(|atlas| atlas.load_around(places, AROUND_M))
    }

    pub fn load_within(&mut self, area: Bounds) -> Result<(), Failure> {
        self.load(|atlas| atlas.load_within(&[area]))
    }

    /// The box around the terrain's files, loaded or not.
    pub fn bounds(&self) -> Option<Bounds> {
        self.atlas.as_ref().map_or_else(|| self.setting.terrain.bounds(), Atlas::bounds)
    }

    fn load(
        &mut self,
        tiles: impl FnOnce(&mut Atlas) -> Result<bool, sortie_terrain::Error>,
    ) -> Result<(), Failure> {
        let Some(atlas) = &mut self.atlas else { return Ok(()) };
        let loaded = tiles(atlas);
        // Where one tile fails, the others are loaded all the same.
        if !matches!(loaded, Ok(false)) {
            (self.setting.terrain, self.loads) = (atlas.terrain(), self.loads + 1);
        }
        loaded.map(drop).map_err(Failure::bad_input)
    }

    /// Whether a place is on the terrain, once the tiles around it are loaded.
    pub fn reaches(&mut self, place: LatLon) -> bool {
        self.load_around(&[place]).is_ok() && self.setting.terrain.height_msl_m(place).is_some()
    }

    /// Warnings about routes that leave the terrain between their points.
    pub fn gaps(&self, reading: &Reading) -> Vec<Problem> {
        reading.routes_over_gaps(|place| self.setting.terrain.height_msl_m(place).is_some())
    }

    /// Whether a place is within the terrain's files, loaded or not.
    pub fn extent(&self) -> impl Fn(LatLon) -> bool + Send + use<> {
        let (bounds, terrain) = (self.atlas.as_ref().and_then(Atlas::bounds), self.setting.terrain.clone());
        move |place| {
            terrain.height_msl_m(place).is_some() || bounds.is_some_and(|bounds| bounds.contains(place))
        }
    }
}

/// Every place that a scenario names, and places along the ways between each order's.
pub fn footprint(scenario: &Scenario) -> Vec<LatLon> {
    let mut places = scenario.places();
    for order in &scenario.orders {
        for unit in scenario.all_units().filter(|unit| order.units().any(|name| name == unit.name)) {
            // Where another simulator's ship is, nobody knows yet.
            let home = Some(unit.at).filter(|&at| unit.aboard.is_none() || at != LatLon::default());
            let points = order.tasks.iter().flat_map(|task| task.points());
            let stops: Vec<_> = home.into_iter().chain(points).chain(home).collect();
            for leg in stops.windows(2) {
                let way: Offset = leg[0].offset_to(leg[1]);
                let steps = (way.norm() / AROUND_M) as u32 + 1;
                places.extend((1..steps).map(|step| leg[0].moved(way * f64::from(step) / f64::from(steps))));
            }
        }
    }
    places
}

fn bad_doctrine(scenario: &Scenario, error: DoctrineError) -> Failure {
    let help = "`sortie doctrine` prints the built-in doctrine to start from";
    let (file, text) =
        scenario.doctrine.as_ref().map(|it| (it.file.clone(), it.text.clone())).unwrap_or_default();
    Failure::BadInput(match error {
        DoctrineError::Syntax(error) => {
            let labels = vec![LabeledSpan::underline(error.span)];
            miette!(labels = labels, help = help, "{}", error.message)
                .with_source_code(NamedSource::new(file, text))
        }
        DoctrineError::Misfit(cause) => miette!(help = help, "{file}: {cause}"),
    })
}
