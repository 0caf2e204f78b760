//! `sortie terrain los`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use rayon::prelude::*;
use sortie_ops_orders::Mistake;
use sortie_terrain::{Bounds, LatLon};

use super::ground::{ADD_TERRAIN, Ground, GroundArgs, bad_input};
use super::rays::{Flaw, Row, Table};
use crate::failure::Failure;

/// What one core takes at a time: small enough to stay in its cache.
const PART_BYTES: usize = 1 << 16;
/// The parts that are read before their tiles are loaded and their answers printed.
const PARTS_A_BATCH: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ground: GroundArgs,
    /// A table with the columns lat1,lon1,agl1,lat2,lon2,agl2, in degrees and metres above the ground; - is standard input
    #[arg(value_name = "RAYS.csv")]
    rays: PathBuf,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let name = args.rays.display();
    let bytes = if args.rays.as_os_str() == "-" { read_input() } else { std::fs::read(&args.rays) };
    let bytes = bytes.map_err(|error| bad_input(format!("cannot read {name}: {error}")))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let table = Table::find(&text).map_err(|mistake| bad_input(format!("{name}: {mistake}")))?;
    let located =
        |(start, mistake): Flaw| bad_input(format!("{name}, line {}: {mistake}", table.line(start)));

    let (mut ground, mut out) = (args.ground.open()?, io::stdout().lock());
    // Held back, so that a short table with a mistake in it prints nothing.
    let mut header = format!("{},visible\n", table.names.join(","));
    for batch in table.parts(PART_BYTES).collect::<Vec<_>>().chunks(PARTS_A_BATCH) {
        let read: Vec<_> =
            batch.par_iter().map(|&part| table.rows(part).map(|rows| (areas(&rows), rows))).collect();
        let (areas, parts): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_, _>>().map_err(located)?;
        ground.load(&areas.concat())?;
        let answered: Vec<_> = parts.into_par_iter().map(|rows| answer(&ground, &rows)).collect();
        let answered: Vec<_> = answered.into_iter().collect::<Result<_, _>>().map_err(located)?;
        out.write_all(std::mem::take(&mut header).as_bytes())?;
        answered.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(out.write_all(header.as_bytes())?)
}

fn read_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::copy(&mut io::stdin(), &mut bytes).map(|_| bytes)
}

/// Boxes that hold the rays: one for each square degree in which any starts.
fn areas(rows: &[Row]) -> Vec<Bounds> {
    let mut areas = BTreeMap::new();
    for &Row { ends: [(from, _), (to, _)], .. } in rows {
        let to = LatLon::new(to.lat_deg, from.lon_deg + (to - from).x);
        let square = ((from.lat_deg + 90.0) as u32) << 16 | (from.lon_deg + 180.0) as u32;
        let Bounds { south_west: low, north_east: high } =
            areas.entry(square).or_insert(Bounds { south_west: from, north_east: from });
        for end in [from, to] {
            *low = LatLon::new(low.lat_deg.min(end.lat_deg), low.lon_deg.min(end.lon_deg));
            *high = LatLon::new(high.lat_deg.max(end.lat_deg), high.lon_deg.max(end.lon_deg));
        }
    }
    areas.into_values().map(Bounds::with_rays).collect()
}

fn answer(ground: &Ground, rows: &[Row]) -> Result<String, Flaw> {
    // An end that is off the data has no height, so its ray has no answer.
    let point = |(place, agl_m): (LatLon, f64)| {
        ground.terrain.above_ground(place, agl_m).unwrap_or(place.at_msl(f64::NAN))
    };
    let rays: Vec<_> = rows.iter().map(|row| (point(row.ends[0]), point(row.ends[1]))).collect();
    let mut text = String::with_capacity(PART_BYTES + 8 * rows.len());
    for (row, visible) in rows.iter().zip(ground.terrain.sees_each(&rays)) {
        let visible =
            visible.ok_or_else(|| (row.start, unanswered(ground, row.ends.map(|(place, _)| place))))?;
        text += &row.text;
        text += [",false\n", ",true\n"][usize::from(visible)];
    }
    Ok(text)
}

fn unanswered(ground: &Ground, [from, to]: [LatLon; 2]) -> Mistake {
    match [from, to].into_iter().find(|&end| ground.terrain.height_msl_m(end).is_none()) {
        Some(end) => ground.off_the_data(end),
        None => Mistake::new(format!("the way from {from} to {to} leaves the terrain"), ADD_TERRAIN),
    }
}
