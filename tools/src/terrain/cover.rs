//! `sortie terrain cover`.

use serde_json::{Value, json};
use sortie_ops_orders::quantity;
use sortie_terrain::{Bounds, FiringPosition, FiringSite, LandingNeed, LatLon, Raster, Terrain};

use super::ground::{GroundArgs, Places, ThreatArgs, all_of, bad_input};
use super::output::{Format, OutputArgs, feature, rounded};
use super::picture::{BLACK, BLUE, Colour, ORANGE, PURPLE, Picture, RED, circle, distance};
use crate::failure::Failure;

/// Candidates are tried in this many rings from the centre to the radius.
const RINGS: f64 = 50.0;
const SPOT_RADIUS_M: f64 = 15.0;
const PALE_BLUE: Colour = [120, 200, 240];

#[derive(clap::Args)]
#[command(mut_arg("threat", |threat| threat.required(true)))]
pub struct Args {
    #[command(flatten)]
    ground: GroundArgs,
    /// The middle of the area
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: LatLon,
    /// How far the area reaches
    #[arg(long, default_value = "2km", value_parser = quantity::metres, value_name = "DISTANCE")]
    radius: f64,
    #[command(flatten)]
    threats: ThreatArgs,
    /// What to fire on, as tall as a threat (repeats) [default: the threats]
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    target: Vec<Places>,
    /// The weapon's range
    #[arg(long, default_value = "8km", value_parser = quantity::metres, value_name = "DISTANCE")]
    range: f64,
    /// The weapon's least range
    #[arg(long, default_value = "500m", value_parser = quantity::metres, value_name = "DISTANCE")]
    least_range: f64,
    /// The height above the ground at which an aircraft waits
    #[arg(long, default_value = "10m", value_parser = quantity::metres, value_name = "HEIGHT")]
    hover: f64,
    /// The highest that it may rise above the ground to fire
    #[arg(long, default_value = "100m", value_parser = quantity::metres, value_name = "HEIGHT")]
    unmask: f64,
    /// The most firing positions to find
    #[arg(long, default_value_t = 8, value_name = "N")]
    count: u8,
    /// The least distance between two positions, or two landing spots
    #[arg(long, default_value = "200m", value_parser = quantity::metres, value_name = "DISTANCE")]
    separation: f64,
    /// Also find this many landing spots, nearest the middle first
    #[arg(long, default_value_t = 0, value_name = "N")]
    landing_spots: u8,
    /// The steepest ground to land on
    #[arg(long, default_value = "7deg", value_parser = quantity::degrees, value_name = "ANGLE")]
    steepest: f64,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    args.output.check(&[Format::GeoTiff, Format::GeoJson, Format::Png])?;
    let mut ground = args.ground.open()?;
    let enemy = all_of(&args.threats.threat).chain(all_of(&args.target)).map(Bounds::at);
    let area = enemy.fold(Bounds::at(args.at).widened(args.radius), Bounds::union).square(0.05);
    ground.load(&[area])?;
    ground.point(args.at, 0.0)?;
    let threats = args.threats.eyes(&ground)?;
    let targets: Vec<_> = all_of(&args.target)
        .map(|place| ground.point(place, args.threats.threat_height))
        .collect::<Result<_, _>>()?;
    let site = FiringSite {
        candidates: args.at.places_within(args.radius, args.radius / RINGS).collect(),
        targets: if targets.is_empty() { threats.clone() } else { targets },
        threats,
        least_range_m: args.least_range,
        range_m: args.range,
        hover_agl_m: args.hover,
        highest_unmask_agl_m: args.unmask,
        separation_m: args.separation,
        count: args.count.into(),
    };
    let need = LandingNeed {
        steepest_deg: args.steepest,
        spot_radius_m: SPOT_RADIUS_M,
        separation_m: args.separation,
        count: args.landing_spots.into(),
    };
    let terrain = &ground.terrain;
    let (positions, spots) =
        (terrain.firing_positions(&site), terrain.landing_spots(args.at, args.radius, &need));
    let covered = positions.iter().filter(|position| position.covered).count();
    tracing::info!(
        "{} firing positions, {covered} of them covered; {} landing spots",
        positions.len(),
        spots.len()
    );

    let cover = || terrain.cover(args.at, args.radius, &site.threats).map_err(bad_input);
    let meaning = Some("metres above the ground that are hidden from every threat");
    args.output
        .write(Format::GeoTiff, || cover()?.to_geotiff(-9999.0_f32, meaning).map_err(Failure::other))?;
    args.output.write(Format::Png, || {
        let mut picture = Picture::new(&format!("Cover around {:.4}", args.at), terrain, area);
        tint(&mut picture, &cover()?, &site);
        picture.lines(
            BLACK,
            1,
            &format!("{} from the middle", distance(args.radius)),
            &[circle(args.at, args.radius)],
        );
        picture.marks(ORANGE, "target", &all_of(&args.target).collect::<Vec<_>>(), false);
        picture.marks(RED, "threat", &all_of(&args.threats.threat).collect::<Vec<_>>(), false);
        picture.marks(PURPLE, "landing spot", &spots, false);
        picture.marks(
            BLACK,
            "firing position, by rank",
            &positions.iter().map(|position| position.place).collect::<Vec<_>>(),
            true,
        );
        picture.png()
    })?;
    let spots = (1..)
        .zip(&spots)
        .map(|(rank, &spot)| feature(&[spot], json!({ "kind": "landing spot", "rank": rank })));
    let positions = (1..).zip(&positions).map(|(rank, position)| described(terrain, rank, position));
    args.output.write_features(positions.chain(spots).collect())
}

fn tint(picture: &mut Picture, cover: &Raster<f32>, site: &FiringSite) {
    let limits_m = [site.hover_agl_m, site.highest_unmask_agl_m.max(site.hover_agl_m)];
    let [hover, unmask] = limits_m.map(distance);
    let meanings = [
        format!("seen at {hover} up"),
        format!("masked to {hover} - {unmask} up"),
        format!("masked to over {unmask} up"),
    ];
    picture.tint(&[(ORANGE, &meanings[0]), (PALE_BLUE, &meanings[1]), (BLUE, &meanings[2])], |place| {
        let mask_m = f64::from(cover.at(place)?);
        Some(limits_m.iter().filter(|&&limit_m| mask_m > limit_m).count())
    });
}

fn described(terrain: &Terrain, rank: u32, position: &FiringPosition) -> Value {
    let ground_m = terrain.height_msl_m(position.place).unwrap_or_default();
    let properties = json!({
        "kind": "firing position",
        "rank": rank,
        "covered": position.covered,
        "ground_msl_m": rounded(ground_m, 1),
        "mask_agl_m": rounded(position.mask_height_msl_m - ground_m, 1),
        "unmask_agl_m": rounded(position.unmask_height_msl_m - ground_m, 1),
        "field_of_fire": rounded(position.field_of_fire, 2),
        "range_m": position.range_m.round(),
        "score": rounded(position.score, 3),
    });
    feature(&[position.place], properties)
}
