//! The controller's work on an order: from its tasks to the map, and to the backbrief.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Measure, MeasureKind, Survey, Talk, TargetKind, Task};

use super::genetic::share_out;
use crate::interface::{Roster, Setting};
use crate::reasoning::conflict::Tick;
use crate::roles::mission::Tasking;
use crate::roles::survey::Point;
use crate::roles::survey::bits::Bits;
use crate::roles::survey::flying::{Airframe, Sky};
use crate::roles::survey::map::{Map, RouteGraph, Site, Target, Waypoint, Zone, in_metres};
use crate::roles::survey::signal::Claim;
use crate::roles::survey::tour::Runner;

/// One message takes no longer than this, and a round is never shorter than that.
const SLOT_S: f64 = 0.15;
const ROUND_S: f64 = 4.0;
/// From the order to the first aircraft in the air, and from one to the next.
const LAUNCH_S: f64 = 12.0;
const LAUNCH_INTERVAL_S: f64 = 2.0;
/// The graph has this many nodes across each way, by which to go round high ground.
const LATTICE: usize = 10;
/// The most nodes that an order's targets and moves can take, and that its zones can.
const MOST_NODES: usize = 2 * Survey::MOST_PLACES;

/// A question for the staff. It holds all that the answer depends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Appraisal {
    pub(super) now_s: f64,
    pub(super) roster: Arc<Roster>,
    pub(super) tasking: Arc<Tasking>,
    /// Where each aircraft is, unless it is missing, and whether it is flying.
    pub(super) aircraft: Vec<Option<(Point, bool)>>,
    pub(super) done: Bits,
}

/// The answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scheme {
    pub(super) map: Map,
    pub(super) backbrief: String,
}

impl Appraisal {
    /// Pure, and bounded in steps.
    pub fn work_out(&self, setting: &Setting) -> Scheme {
        let platforms = self.roster.platforms.iter();
        let airframes: Vec<_> =
            platforms.map(|&platform| Airframe::of(&setting.catalogue[platform])).collect();
        let (mut map, mut points) = self.transcribe(setting);
        let zones = map.zones.clone();
        let sky = Sky::lasting(setting, self.roster.home, &zones, self.now_s);
        map.home = points.len();
        points.push(map.fields.first().map_or(Point::zeros(), |field| field.map(f64::from).into()));
        let extra = lattice(&points).chain(zones.iter().flat_map(Zone::ways_round));
        points.extend(extra.filter(|&point| sky.is_free(point)).take(MOST_NODES).collect::<Vec<_>>());
        let gradient = airframes.iter().map(Airframe::gradient).fold(f64::MAX, f64::min);
        map.graph = RouteGraph::new(&points, |from, to| sky.crossing_m(from, to, gradient));
        if sky.closure(points[map.home]).is_some() {
            // The flight may be out, and its work goes on from where it is.
            let flying = self.aircraft.iter().flatten().find(|&&(point, flies)| flies && sky.is_free(point));
            let open = map.graph.nodes().filter(|&(_, point)| sky.is_free(point));
            let nearest = flying
                .and_then(|(at, _)| crate::roles::survey::least(open, |(_, point)| (point - at).norm()));
            map.home = nearest.map_or(map.home, |(node, _)| node);
        }
        drop_closed_waypoints(&mut map, &sky);
        let (last, way_m) = map.by_way_of(map.home, 0..map.waypoints.len());
        let is_too_far = |airframe: &Airframe| {
            way_m + map.graph.distance_m(map.home, last) > 0.8 * airframe.endurance_s * airframe.speed_mps
        };
        if map.is_ferry && airframes.iter().any(is_too_far) {
            map.declined.push("the moves and the way back are too far for the fuel".into());
            (map.is_ferry, map.waypoints) = (false, Vec::new());
        }
        find_flaws(&mut map, &sky, &airframes);
        map.tours = self.tours(&map, &airframes);
        Scheme { backbrief: self.backbrief(&map), map }
    }

    /// The map as far as the order gives it, and the points of its sites and waypoints.
    fn transcribe(&self, setting: &Setting) -> (Map, Vec<Point>) {
        let (Tasking { version, order, retasked, .. }, home) = (&*self.tasking, self.roster.home);
        let is_too_much = order.tasks.iter().map(|task| task.points().len()).sum::<usize>() > MOST_NODES;
        let tasks = if is_too_much { &[] } else { order.tasks.as_slice() };
        let zone = |area: &Measure, is_closed| Zone::new(area, is_closed, home, setting.start);
        let airspace = order.overlay.iter().filter(|area| area.is_airspace());
        let reticence = if order.talk == Talk::Silence { 3.0 } else { 1.0 };
        let mut map = Map {
            version: *version,
            order: order.id.clone(),
            retasked: *retasked,
            net: order.net.clone(),
            round_s: reticence * (SLOT_S * self.roster.names.len() as f64).max(ROUND_S),
            bingo_fuel: order.bingo_fuel.unwrap_or(0.0),
            zones: airspace.map(|area| zone(area, area.kind == MeasureKind::ClosedArea)).collect(),
            declined: Vec::from_iter(
                is_too_much.then(|| format!("the order has more places than the limit of {MOST_NODES}")),
            ),
            fields: self.roster.spots.iter().map(|&spot| in_metres(home.offset_to(spot))).collect(),
            unsuited: vec![Bits::default(); self.roster.names.len()],
            ..Map::default()
        };
        let (mut sites, mut stops) = (Vec::new(), Vec::new());
        for (stage, task) in (0..).zip(tasks) {
            match task {
                Task::Survey(survey) => {
                    self.add_survey(&mut map, survey, stage, setting);
                    let places = survey.targets.iter().flat_map(|target| &target.places);
                    sites.extend(places.map(|place| home.offset_to(place.shape.centre())));
                    map.zones.extend(survey.dead.iter().map(|area| zone(area, true)));
                }
                Task::Move { .. } | Task::Return { .. } => {
                    for measure in task.measures() {
                        let limits = if measure.kind == MeasureKind::Route {
                            measure.limits
                        } else {
                            Default::default()
                        };
                        for (at, place) in measure.waypoints().into_iter().enumerate() {
                            let corridor_agl_m = Zone::band_agl_m(&limits).filter(|_| at > 0);
                            let active_s = limits.active_s(setting.start);
                            map.waypoints.push(Waypoint { node: stops.len(), corridor_agl_m, active_s });
                            stops.push(home.offset_to(place));
                        }
                    }
                }
                _ => map.declined.push(format!("unmanned aircraft cannot carry out task {}", stage + 1)),
            }
        }
        map.is_ferry = map.targets.is_empty() && tasks.iter().any(|task| matches!(task, Task::Move { .. }));
        map.waypoints.iter_mut().for_each(|waypoint| waypoint.node += sites.len());
        put_in_sequence(&mut map);
        (map, [sites, stops].concat())
    }

    fn add_survey(&self, map: &mut Map, survey: &Survey, stage: u16, setting: &Setting) {
        let first = map.targets.len();
        (map.egress, map.height_agl_m) = (map.waypoints.len(), map.height_agl_m.or(survey.height_agl_m));
        for (at, target) in (first..).zip(&survey.targets) {
            let sites = (map.sites.len()..).take(target.places.len()).map(|site| site as Site).collect();
            map.sites.extend(target.places.iter().map(|_| at as u16));
            for (unsuited, &platform) in map.unsuited.iter_mut().zip(&self.roster.platforms) {
                if !target.suits(&setting.catalogue[platform]) {
                    unsuited.add(at);
                }
            }
            let lacking =
                target.payload.as_ref().filter(|_| map.unsuited.iter().all(|unsuited| unsuited.has(at)));
            map.targets.push(Target {
                name: target.name.clone(),
                kind: target.kind,
                sites,
                after: target.after.iter().map(|earlier| (first + earlier) as u16).collect(),
                depth: 0,
                stage,
                gate: map.waypoints.len() as u16,
                within_s: survey.within_s.filter(|_| target.kind != TargetKind::Hard),
                flaw: lacking
                    .map(|payload| format!("needs the payload \"{payload}\", which no aircraft carries")),
            });
        }
    }

    fn tours(&self, map: &Map, airframes: &[Airframe]) -> Vec<Vec<Claim>> {
        let mut launch_s = (0..).map(|turn| LAUNCH_S + LAUNCH_INTERVAL_S * f64::from(turn));
        let runners = self.aircraft.iter().zip(airframes).map(|(aircraft, &airframe)| {
            let (point, flies) = (*aircraft)?;
            Some(if flies {
                Runner::new(map, airframe, point, 0.0, map.egress)
            } else {
                Runner::new(map, airframe, point, launch_s.next()?, 0)
            })
        });
        let runners: Vec<_> = runners.collect();
        let is_open = |&at: &usize| map.targets[at].flaw.is_none() && !self.done.has(at);
        let tours = share_out(map, &runners, &(0..map.targets.len()).filter(is_open).collect::<Vec<_>>());
        let timed = |(tour, runner): (&Vec<Site>, &Option<Runner>)| {
            let etas_s = runner.iter().flat_map(|runner| runner.etas_s(tour));
            tour.iter()
                .zip(etas_s)
                .map(|(&site, eta_s)| Claim { site, eta: eta_s as Tick, is_firm: false })
                .collect()
        };
        tours.iter().zip(&runners).map(timed).collect()
    }

    fn backbrief(&self, map: &Map) -> String {
        /// A tour's line names no more targets than this.
        const MOST_NAMED: usize = 12;
        let (count, (nodes, links)) = (map.tours.len(), map.graph.size());
        let sent =
            if map.is_ferry { count } else { map.tours.iter().filter(|tour| !tour.is_empty()).count() };
        let mut lines = vec![format!(
            "{} sends {sent} of its {count} aircraft, and any others stand by to bid.",
            self.roster.unit
        )];
        if let Some(last) = map.tours.iter().flatten().map(|claim| claim.eta).max() {
            let (served, all) = (map.tours.iter().map(Vec::len).sum::<usize>(), map.targets.len());
            lines.push(format!(
                "They serve {served} of the {all} targets in {} min of flying.",
                last.div_ceil(60)
            ));
        }
        lines.push(format!("The route graph has {nodes} nodes and {links} links."));
        if !map.waypoints.is_empty() {
            lines.push(format!("Each passes the order's {} waypoints.", map.waypoints.len()));
        }
        for (name, tour) in self.roster.names.iter().zip(&map.tours).filter(|(_, tour)| !tour.is_empty()) {
            let names: Vec<_> =
                tour.iter().take(MOST_NAMED).map(|claim| &*map.target_at(claim.site).name).collect();
            let more = tour.len().checked_sub(MOST_NAMED + 1).map(|more| format!("; and {} more", more + 1));
            lines.push(format!("  {name}: {}{}", names.join("; "), more.unwrap_or_default()));
        }
        lines.extend(
            map.zones
                .iter()
                .filter(|zone| zone.is_closed())
                .map(|zone| format!("They keep out of {}.", zone.name)),
        );
        let flaws = map
            .targets
            .iter()
            .filter_map(|target| Some(format!("{} {}", target.name, target.flaw.as_ref()?)));
        lines.extend(flaws.chain(map.declined.iter().cloned()).map(|why| format!("Not flown: {why}.")));
        lines.push("Each aircraft lands where it took off when nothing is left for it.".into());
        lines.join("\n")
    }
}

fn lattice(points: &[Point]) -> impl Iterator<Item = Point> + use<> {
    let border = Point::repeat(2000.0);
    let low = points.iter().fold(Point::zeros(), |low, point| low.inf(point)) - border;
    let high = points.iter().fold(Point::zeros(), |high, point| high.sup(point)) + border;
    let step = (high - low) / (LATTICE - 1) as f64;
    (0..LATTICE * LATTICE)
        .map(move |at| low + step.component_mul(&Point::new((at % LATTICE) as f64, (at / LATTICE) as f64)))
}

fn put_in_sequence(map: &mut Map) {
    let links = (0_u16..)
        .zip(&map.targets)
        .flat_map(|(at, target)| target.after.iter().map(move |&first| (first, at)));
    let graph =
        petgraph::graph::DiGraph::<(), (), u32>::from_edges(links.map(|(a, b)| (u32::from(a), u32::from(b))));
    // The reader refuses a circle.
    for node in petgraph::algo::toposort(&graph, None).unwrap_or_default() {
        let deepest =
            map.targets[node.index()].after.iter().map(|&first| map.targets[usize::from(first)].depth).max();
        map.targets[node.index()].depth =
            deepest.map_or(graph.neighbors(node).next().is_some().into(), |depth| depth + 1);
    }
    map.sequence = (0..map.targets.len() as u16).collect();
    map.sequence.sort_by_key(|&at| map.targets[usize::from(at)].depth);
}

fn drop_closed_waypoints(map: &mut Map, sky: &Sky) {
    for at in (0..map.waypoints.len()).rev() {
        if !map.graph.distance_m(map.home, map.waypoints[at].node).is_finite() {
            let point = map.graph.point(map.waypoints.remove(at).node);
            // A survey can do without its route.
            if map.is_ferry {
                map.declined.push(format!("{:.5} cannot be reached", sky.place(point)));
            }
            map.egress -= usize::from(at < map.egress);
            map.targets.iter_mut().for_each(|target| target.gate -= u16::from(at < target.gate.into()));
        }
    }
}

fn find_flaws(map: &mut Map, sky: &Sky, airframes: &[Airframe]) {
    for at in map.sequence.clone().into_iter().map(usize::from) {
        let target = &map.targets[at];
        let (gate, ingress_m) = map.by_way_of(map.home, 0..target.gate.into());
        let reaches = |airframe: &Airframe, site: Site| {
            let out_s = (ingress_m + map.graph.distance_m(gate, site.into())) / airframe.speed_mps;
            map.is_in_range(airframe, 1.0, out_s, site)
        };
        let is_able = |rank: &usize| {
            !map.unsuited[*rank].has(at) && target.sites.iter().any(|&site| reaches(&airframes[*rank], site))
        };
        let flaw_of = |site: Site| match sky.closure(map.point(site)) {
            Some(zone) => Some(format!("lies inside the closed area {}", zone.name)),
            None if map.graph.distance_m(map.home, site.into()).is_finite() => None,
            None => Some("cannot be reached within the airspace and the terrain".to_owned()),
        };
        let sites: Vec<_> = target.sites.iter().copied().filter(|&site| flaw_of(site).is_none()).collect();
        let (able, unable): (Vec<_>, Vec<_>) = (0..airframes.len()).partition(is_able);
        let first = target
            .after
            .iter()
            .map(|&first| &map.targets[usize::from(first)])
            .find(|first| first.flaw.is_some());
        let flaw = (target.sites.first().filter(|_| sites.is_empty()).and_then(|&site| flaw_of(site)))
            .or_else(|| target.flaw.clone())
            .or_else(|| {
                able.is_empty().then(|| "is too far for the fuel of any aircraft that could serve it".into())
            })
            .or_else(|| Some(format!("comes after {}, which cannot be served", first?.name)));
        unable.into_iter().for_each(|rank| map.unsuited[rank].add(at));
        (map.targets[at].sites, map.targets[at].flaw) = (sites, flaw);
    }
}
