//! The options that name the terrain and places on it.

use std::path::PathBuf;
use std::str::FromStr;

use sortie_ops_orders::{Mistake, quantity};
use sortie_terrain::{Atlas, Bounds, Geodetic, LatLon, PlaceError, Terrain};

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct GroundArgs {
    /// An elevation file or a folder of them (repeats), or "demo" or "flat"
    #[arg(long, required = true, value_name = "PATH")]
    terrain: Vec<PathBuf>,
    /// What lies where no file does
    #[arg(long, value_parser = ["unknown", "sea"], default_value = "unknown")]
    outside: String,
    /// The share of the earth's curve that sight follows: about 0.13 for light, and 0.25 for radio
    #[arg(long, default_value_t = 0.0, value_parser = refraction, value_name = "K")]
    refraction: f64,
}

fn refraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..1.0).contains(share)).ok_or("give a number from 0 to under 1")
}

/// Terrain whose files are read as they are needed.
pub struct Ground {
    pub atlas: Option<Atlas>,
    pub terrain: Terrain,
    refraction: f64,
}

impl GroundArgs {
    pub fn open(&self) -> Result<Ground, Failure> {
        let is_sea = self.outside == "sea";
        let (atlas, terrain) = match &self.terrain[..] {
            [name] if name.as_os_str() == "flat" => (None, Terrain::flat()),
            [name] if name.as_os_str() == "demo" && is_sea => (None, Terrain::demo().with_sea_outside()),
            [name] if name.as_os_str() == "demo" => (None, Terrain::demo()),
            paths => {
                let atlas = Atlas::open(paths, is_sea).map_err(bad_input)?;
                let terrain = atlas.terrain();
                (Some(atlas), terrain)
            }
        };
        Ok(Ground { atlas, terrain: terrain.with_refraction(self.refraction), refraction: self.refraction })
    }
}

impl Ground {
    pub fn load(&mut self, areas: &[Bounds]) -> Result<(), Failure> {
        if let Some(atlas) = &mut self.atlas {
            let before = atlas.voids_filled();
            if atlas.load_within(areas).map_err(bad_input)? {
                self.terrain = atlas.terrain().with_refraction(self.refraction);
            }
            if atlas.voids_filled() > before {
                tracing::info!("filled {} voids in the terrain", atlas.voids_filled() - before);
            }
        }
        Ok(())
    }

    pub fn point(&self, place: LatLon, height_agl_m: f64) -> Result<Geodetic, Failure> {
        self.terrain.above_ground(place, height_agl_m).ok_or_else(|| bad_input(self.off_the_data(place)))
    }

    pub fn off_the_data(&self, place: LatLon) -> Mistake {
        let bounds = self.atlas.as_ref().map_or_else(|| self.terrain.bounds(), Atlas::bounds);
        let extent =
            bounds.map(|all| format!(", which lies within {:.4} to {:.4}", all.south_west, all.north_east));
        Mistake::new(format!("{place} is off the terrain{}", extent.unwrap_or_default()), ADD_TERRAIN)
    }
}

pub const ADD_TERRAIN: &str =
    "add the missing tile with --terrain, or give --outside sea if it is open water";

/// The message may quote a file's name or its text, so it loses any control codes.
pub fn bad_input(message: impl ToString) -> Failure {
    Failure::bad_input(printable(&message.to_string()))
}

pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Places separated by `;`.
#[derive(Clone)]
pub struct Places(pub Vec<LatLon>);

impl FromStr for Places {
    type Err = PlaceError;

    fn from_str(text: &str) -> Result<Self, PlaceError> {
        text.trim().trim_end_matches(';').split(';').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

pub fn all_of(lists: &[Places]) -> impl Iterator<Item = LatLon> {
    lists.iter().flat_map(|list| list.0.iter().copied())
}

#[derive(clap::Args)]
pub struct ThreatArgs {
    /// Where a threat stands (repeats)
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    pub threat: Vec<Places>,
    /// The height of the threats' eyes above the ground
    #[arg(long, default_value = "3m", value_parser = quantity::metres, value_name = "HEIGHT")]
    pub threat_height: f64,
}

impl ThreatArgs {
    pub fn eyes(&self, ground: &Ground) -> Result<Vec<Geodetic>, Failure> {
        all_of(&self.threat).map(|place| ground.point(place, self.threat_height)).collect()
    }
}
