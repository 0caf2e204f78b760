//! `sortie terrain info` and `height`.

use std::io::{self, Write};

use rayon::prelude::*;
use sortie_terrain::{Atlas, Bounds, FileInfo, Slope, Terrain};

use super::ground::{GroundArgs, Places, all_of, bad_input, printable};
use crate::failure::Failure;

/// A set with more posts than this, about a second's reading, is listed from its headers.
const MOST_POSTS_UNASKED: usize = 100_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ground: GroundArgs,
    /// Read every post, however large the set
    #[arg(long)]
    verify: bool,
}

#[derive(clap::Args)]
pub struct HeightArgs {
    #[command(flatten)]
    ground: GroundArgs,
    /// As lat,lon, degrees-minutes-seconds or MGRS; separate several with ";"
    #[arg(allow_hyphen_values = true)]
    place: Places,
    /// More places
    more: Vec<Places>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let (ground, mut out) = (args.ground.open()?, io::stdout().lock());
    let Some(atlas) = &ground.atlas else {
        let extent = ground.terrain.bounds().map_or("endless".into(), extent);
        return Ok(writeln!(out, "built in: {extent}, {}", relief(&ground.terrain))?);
    };
    let files: Vec<_> = atlas.files().collect();
    let posts: usize = files.iter().map(|file| file.size[0] * file.size[1]).sum();
    let verify = args.verify || posts <= MOST_POSTS_UNASKED;
    let read: Vec<_> = files.par_iter().map(|file| verify.then(|| contents(file)).transpose()).collect();
    let mut voids = 0;
    for (file, read) in files.iter().zip(read) {
        let (name, [columns, rows]) = (printable(&file.path.to_string_lossy()), file.size);
        let read = read.map_err(bad_input)?;
        write!(
            out,
            "{name}: {columns} x {rows} posts, {}, {}",
            printable(&file.system),
            extent(file.bounds)
        )?;
        if let Some((relief, filled)) = read {
            write!(out, ", {relief}, {filled} voids filled")?;
            voids += filled;
        }
        writeln!(out)?;
    }
    if let Some(bounds) = atlas.bounds().filter(|_| files.len() > 1) {
        let voids = if verify { format!(", {voids} voids filled") } else { String::new() };
        writeln!(out, "{} files: {}{voids}", files.len(), extent(bounds))?;
    }
    if !verify {
        tracing::info!("only the headers were read; --verify reads every post, and counts the voids");
    }
    Ok(())
}

/// A file's relief and voids. Each is read alone, so that a whole theatre need not fit in memory.
fn contents(file: &FileInfo) -> Result<(String, usize), sortie_terrain::Error> {
    let mut atlas = Atlas::open(std::slice::from_ref(&file.path), false)?;
    atlas.load_within(&[file.bounds])?;
    Ok((relief(&atlas.terrain()), atlas.voids_filled()))
}

fn extent(bounds: Bounds) -> String {
    format!("{:.4} to {:.4}", bounds.south_west, bounds.north_east)
}

fn relief(terrain: &Terrain) -> String {
    terrain
        .relief_msl_m()
        .map_or("no relief".into(), |[low, high]| format!("heights {low:.0} to {high:.0} m"))
}

pub fn heights(args: HeightArgs) -> Result<(), Failure> {
    let places: Vec<_> = args.place.0.iter().copied().chain(all_of(&args.more)).collect();
    let mut ground = args.ground.open()?;
    ground.load(&places.iter().copied().map(Bounds::at).collect::<Vec<_>>())?;
    let mut table = String::from("lat,lon,height_msl_m,slope_deg\n");
    for place in places {
        let height_m = ground.point(place, 0.0)?.height_msl_m;
        let slope_deg = ground.terrain.slope(place).map_or(0.0, Slope::deg);
        table += &format!("{place},{height_m:.2},{slope_deg:.1}\n");
    }
    Ok(io::stdout().write_all(table.as_bytes())?)
}
