//! `sortie terrain viewshed`.

use std::io::{self, Write};

use sortie_ops_orders::quantity;
use sortie_terrain::{Bounds, LatLon};

use super::ground::{GroundArgs, bad_input};
use super::output::{Format, OutputArgs};
use super::picture::{BLACK, BLUE, ORANGE, Picture, circle, distance};
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ground: GroundArgs,
    /// Where the eye is
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    at: LatLon,
    /// The eye's height above the ground
    #[arg(long, default_value = "2m", value_parser = quantity::metres)]
    height: f64,
    /// The height above the ground of what is looked for
    #[arg(long, default_value = "2m", value_parser = quantity::metres, value_name = "HEIGHT")]
    target_height: f64,
    /// How far to look
    #[arg(long, default_value = "8km", value_parser = quantity::metres, value_name = "DISTANCE")]
    radius: f64,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    args.output.check(&[Format::GeoTiff, Format::Png])?;
    let mut ground = args.ground.open()?;
    let area = Bounds::at(args.at).widened(1.03 * args.radius);
    ground.load(&[area])?;
    let eye = ground.point(args.at, args.height)?;
    let shed = ground.terrain.viewshed(eye, args.target_height, args.radius).map_err(bad_input)?;
    let count = |seen| shed.values.iter().filter(|&&value| value == Some(seen)).count();
    let (seen, posts) = (count(true), count(true) + count(false));
    let summary = format!("{:.1}% of {posts} posts are seen", 100.0 * seen as f64 / posts.max(1) as f64);

    args.output.write(Format::GeoTiff, || {
        shed.to_geotiff(255_u8, Some("1 is seen, and 0 is hidden")).map_err(Failure::other)
    })?;
    args.output.write(Format::Png, || {
        let title = format!("Viewshed from {:.4}, {} up", args.at, distance(args.height));
        let mut picture = Picture::new(&title, &ground.terrain, area);
        let meaning = format!("a target {} up is seen", distance(args.target_height));
        picture.tint(&[(ORANGE, &meaning)], |place| shed.at(place)?.then_some(0));
        picture.lines(
            BLACK,
            1,
            &format!("{} from the eye", distance(args.radius)),
            &[circle(args.at, args.radius)],
        );
        picture.marks(BLUE, "eye", &[args.at], false);
        picture.note(&summary);
        picture.png()
    })?;
    Ok(writeln!(io::stdout(), "{summary}")?)
}
