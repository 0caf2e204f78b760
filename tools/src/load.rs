use sortie_ops_orders::{Problems, Reading};
use std::path::PathBuf;
#[derive(clap::Args, Default)]
pub struct TerrainChoice {
    #[arg(long)]
    terrain: Option<PathBuf>,
}
impl TerrainChoice {
    pub fn is_named_for(&self, r: &Reading) -> bool {
        self.terrain.is_some() || !r.scenario.terrain.paths.is_empty()
    }
}
pub fn terrain(_: &Reading, _: &TerrainChoice) -> Result<(), Problems> {
    Ok(())
}
