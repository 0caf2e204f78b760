//! `sortie terrain route`.

use serde_json::json;
use sortie_ops_orders::quantity;
use sortie_terrain::{Bounds, LatLon, Route, RouteRequest, Threat};

use super::ground::{Ground, GroundArgs, Places, ThreatArgs, all_of, bad_input};
use super::output::{Format, OutputArgs, feature};
use super::picture::{BLACK, BLUE, ORANGE, PURPLE, Picture, RED, circle, distance};
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ground: GroundArgs,
    /// Where the route starts
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    from: LatLon,
    /// Where it ends
    #[arg(long, value_name = "PLACE", allow_hyphen_values = true)]
    to: LatLon,
    /// The height above the ground at which it is flown
    #[arg(long, default_value = "15m", value_parser = quantity::metres)]
    height: f64,
    #[command(flatten)]
    threats: ThreatArgs,
    /// How far a threat sees
    #[arg(long, default_value = "8km", value_parser = quantity::metres, value_name = "DISTANCE")]
    sight: f64,
    /// How far to stay from a threat, seen or not
    #[arg(long, default_value = "1km", value_parser = quantity::metres, value_name = "DISTANCE")]
    keep_out: f64,
    /// The corners of an area to stay out of, separated by ";" (repeats)
    #[arg(long, value_name = "PLACES", allow_hyphen_values = true, value_parser = corners)]
    closed: Vec<Places>,
    #[command(flatten)]
    output: OutputArgs,
}

fn corners(text: &str) -> Result<Places, String> {
    let places = text.parse::<Places>().map_err(|error| error.to_string())?;
    if places.0.len() < 3 {
        Err("an area has at least three corners, separated by \";\"".into())
    } else {
        Ok(places)
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    args.output.check(&[Format::GeoJson, Format::Png])?;
    let mut ground = args.ground.open()?;
    let ends = [args.from, args.to];
    ground.load(&ends.into_iter().chain(all_of(&args.threats.threat)).map(Bounds::at).collect::<Vec<_>>())?;
    ground.point(args.from, 0.0).and(ground.point(args.to, 0.0))?;
    let threat = |eye| Threat { eye, sight_m: args.sight, keep_out_m: args.keep_out };
    let request = RouteRequest {
        from: args.from,
        to: args.to,
        height_agl_m: args.height,
        threats: args.threats.eyes(&ground)?.into_iter().map(threat).collect(),
        closed: args.closed.iter().map(|area| area.0.clone()).collect(),
    };
    ground.load(&[request.area().map_err(bad_input)?])?;
    let route = ground.terrain.covered_route(&request).map_err(bad_input)?;
    let straight = ground.terrain.measure_route(ends.to_vec(), &request);
    tracing::info!("the route is {}; the straight line is {}", summary(&route), summary(&straight));

    args.output.write(Format::Png, || picture(&mut ground, &request, &route, &straight))?;
    let properties = json!({
        "kind": "route",
        "height_agl_m": args.height,
        "length_m": route.length_m.round(),
        "exposed_m": route.exposed_m.round(),
        "straight_length_m": straight.length_m.round(),
        "straight_exposed_m": straight.exposed_m.round(),
    });
    args.output.write_features(vec![feature(&route.points, properties)])
}

fn summary(route: &Route) -> String {
    format!("{}, {} seen", distance(route.length_m), distance(route.exposed_m))
}

fn picture(
    ground: &mut Ground,
    request: &RouteRequest,
    route: &Route,
    straight: &Route,
) -> Result<Vec<u8>, Failure> {
    let area = route
        .points
        .iter()
        .map(|&place| Bounds::at(place))
        .fold(Bounds::at(request.from), Bounds::union)
        .square(0.15);
    ground.load(&[area])?;
    let shed = |threat: &Threat| {
        ground.terrain.viewshed(threat.eye, request.height_agl_m, threat.sight_m).map_err(bad_input)
    };
    let sheds: Vec<_> = request.threats.iter().map(shed).collect::<Result<_, _>>()?;
    let threats: Vec<_> = request.threats.iter().map(|threat| threat.eye.place).collect();
    let rings: Vec<_> =
        request.threats.iter().map(|threat| circle(threat.eye.place, threat.keep_out_m)).collect();
    let closed: Vec<_> =
        request.closed.iter().map(|corners| [&corners[..], &corners[..1]].concat()).collect();

    let mut picture =
        Picture::new(&format!("Route from {:.4} to {:.4}", request.from, request.to), &ground.terrain, area);
    let meaning = format!("seen by a threat at {} up", distance(request.height_agl_m));
    picture.tint(&[(ORANGE, &meaning)], |place| {
        sheds.iter().any(|shed| shed.at(place) == Some(true)).then_some(0)
    });
    picture.lines(PURPLE, 3, "closed area", &closed);
    picture.lines(RED, 2, "ring to keep out of", &rings);
    picture.marks(RED, "threat", &threats, false);
    picture.lines(
        BLACK,
        1,
        &format!("straight: {}", summary(straight)),
        std::slice::from_ref(&straight.points),
    );
    picture.lines(BLUE, 4, &format!("route: {}", summary(route)), std::slice::from_ref(&route.points));
    picture.marks(BLUE, "start (1) and end (2)", &straight.points, true);
    picture.png()
}
