//! What a batch flies, read and checked for every case, and the fingerprint that tells it from any other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crc32fast::Hasher;
use miette::miette;
use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Change, Ownership, Problems, Reading, Scenario};
use sortie_terrain::{Atlas, Bounds};

use super::design::Design;
use crate::failure::Failure;
use crate::load::{FIXED_START, Stage, TerrainChoice, footprint};

/// An elevation file farther than this from every place in the scenario is known by its header alone.
const REACH_M: f64 = 200_000.0;

/// What was asked for. Its paths hold from any folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub scenario: PathBuf,
    pub orders: Vec<PathBuf>,
    pub terrain: Vec<PathBuf>,
    pub duration_s: Option<f64>,
    pub vary: Design,
}

/// A checksum of each thing that could change a row, under the name that a refusal gives it.
pub type Fingerprint = BTreeMap<String, u32>;

pub struct Study {
    pub recipe: Recipe,
    pub name: String,
    pub fingerprint: Fingerprint,
    /// Of each case. Only one case is kept in memory, and the files may change before another is read again.
    checksums: Vec<[u32; 3]>,
    last_read: Mutex<Option<(usize, Arc<Reading>)>>,
    /// By their paths and whether sea lies outside. None has a tile of its own, but their clones share all.
    atlases: Mutex<BTreeMap<(Vec<PathBuf>, bool), Atlas>>,
}

impl Study {
    /// Fails if any case could not be flown.
    pub fn new(recipe: Recipe) -> Result<Self, Failure> {
        let (name, fingerprint, checksums, last_read, atlases) = Default::default();
        let mut study = Self { recipe, name, fingerprint, checksums, last_read, atlases };
        let (mut ground, mut area, mut notes) = (Hasher::new(), None, BTreeSet::new());
        for case in 1..=study.recipe.vary.cases() {
            let staged = study.read(case).and_then(|reading| Ok((study.stage(&reading)?, reading)));
            let (stage, reading) = staged.inspect_err(|_| {
                if study.recipe.vary.cases() > 1 {
                    tracing::error!("case {case} is refused: {}", study.recipe.vary.changes(case).join(", "));
                }
            })?;
            for note in reading.notes.iter().chain(&stage.gaps(&reading)) {
                if notes.insert(note.to_string()) {
                    tracing::warn!("{note}; {}", note.mistake.cure);
                }
            }
            ground.update(&stage.setting.terrain.content_hash().to_le_bytes());
            area = area.into_iter().chain(Bounds::around(footprint(&reading.scenario))).reduce(Bounds::union);
            study.checksums.push(checksums_of(&reading.scenario));
            study.name.clone_from(&reading.scenario.name);
            study.last_read = Mutex::new(Some((case, Arc::new(reading))));
        }
        study.add_terrain_files(area, &mut ground)?;
        let of_cases = |part: usize| checksum(&Vec::from_iter(study.checksums.iter().map(|it| it[part])));
        let parts = [
            ("the scenario or its orders", of_cases(0)),
            ("the catalogue", of_cases(1)),
            ("the doctrine", of_cases(2)),
            ("the terrain", ground.finalize()),
            ("--duration", checksum(&study.recipe.duration_s)),
            ("--vary", checksum(&study.recipe.vary)),
            ("the build of Sortie", checksum_of_file(&std::env::current_exe()?)?),
        ];
        study.fingerprint = parts.map(|(part, checksum)| (part.into(), checksum)).into();
        Ok(study)
    }

    /// A case, as it was when the batch began.
    pub fn case(&self, case: usize) -> Result<Arc<Reading>, Failure> {
        let mut last_read = self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reading)) = last_read.as_ref().filter(|(last, _)| *last == case) {
            return Ok(reading.clone());
        }
        let reading = self.read(case)?;
        if self.checksums.get(case - 1) != Some(&checksums_of(&reading.scenario)) {
            let help = "put it back as it was, and run the batch again";
            return Err(Failure::BadInput(miette!(
                help = help,
                "the scenario has changed while the batch ran"
            )));
        }
        Ok(last_read.insert((case, Arc::new(reading))).1.clone())
    }

    /// It has the tiles that a lone run would begin with, whatever other runs have loaded.
    pub fn stage(&self, reading: &Reading) -> Result<Stage, Failure> {
        let start = reading.scenario.start.unwrap_or(FIXED_START);
        Stage::opening(reading, &TerrainChoice::default(), start, |paths, outside_is_sea| {
            let mut atlases = self.atlases.lock().unwrap_or_else(PoisonError::into_inner);
            let key = (paths.to_vec(), outside_is_sea);
            if !atlases.contains_key(&key) {
                atlases.insert(key.clone(), Atlas::open(paths, outside_is_sea)?);
            }
            Ok(atlases[&key].clone())
        })
    }

    fn read(&self, case: usize) -> Result<Reading, Failure> {
        let Recipe { scenario, orders, terrain, vary, .. } = &self.recipe;
        let changes = vary.changes(case).into_iter().map(|text| Ok(Change::new("--vary", &text)?));
        let changes = Problems::gather(changes)?;
        let mut reading =
            Reading::files_changed([scenario].into_iter().chain(orders), &Ownership::All, &changes)?;
        reading.check_runnable()?;
        if !terrain.is_empty() {
            (reading.scenario.terrain.paths, reading.terrain_spots) = (terrain.clone(), Vec::new());
        }
        Ok(reading)
    }

    /// For the tiles that a run may load on its way.
    fn add_terrain_files(&self, area: Option<Bounds>, hasher: &mut Hasher) -> Result<(), Failure> {
        let reach = area.map(|area| area.widened(REACH_M));
        for file in
            self.atlases.lock().unwrap_or_else(PoisonError::into_inner).values().flat_map(Atlas::files)
        {
            hasher.update(format!("{:?} {:.6}", file.size, file.bounds.centre()).as_bytes());
            if reach.is_some_and(|reach| reach.overlap_deg(file.bounds) >= 0.0) {
                hasher.update(&checksum_of_file(&file.path)?.to_le_bytes());
            }
        }
        Ok(())
    }
}

/// Of what was understood, so that neither a comment nor the files' place makes a difference.
fn checksums_of(scenario: &Scenario) -> [u32; 3] {
    let mut rest = scenario.clone();
    let (catalogue, doctrine) = (std::mem::take(&mut rest.catalogue), rest.doctrine.take());
    rest.terrain.paths.clear();
    [checksum(&rest), checksum(&catalogue), checksum(&doctrine.map(|doctrine| doctrine.text))]
}

fn checksum(value: &impl Serialize) -> u32 {
    crc32fast::hash(&postcard::to_stdvec(value).expect("plain data can be written"))
}

pub fn checksum_of_file(path: &Path) -> Result<u32, Failure> {
    let read = || -> io::Result<u32> {
        let (mut file, mut hasher) = (BufReader::with_capacity(1 << 18, File::open(path)?), Hasher::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let length = bytes.len();
            file.consume(length);
        }
        Ok(hasher.finalize())
    };
    read().map_err(|error| Failure::other(format!("cannot read {}: {error}", path.display())))
}
