//! Surveys made from seeds, what an observer can check of one, and the best that a small one could be flown.

use std::fmt::Write;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use sortie_behaviors::interface::{Note, Outcome};
use sortie_federate::record::What;
use sortie_ops_orders::{Action, Measure, MeasureKind, Reading, Scenario, Survey, TargetKind, Task};
use sortie_terrain::{LatLon, Offset, Terrain};

use crate::campaign::Theatre;
use crate::{Mission, Run};

pub const PASSED_M: f64 = 200.0;
/// The RQ-7's, in the catalogue.
const CRUISE_MPS: f64 = 36.0;

pub fn platforms(kind: &str, count: usize) -> String {
    if count == 0 { String::new() } else { format!(r#"<platform type="{kind}" count="{count}"/>"#) }
}

pub fn hard_targets(places: &[LatLon]) -> String {
    places
        .iter()
        .enumerate()
        .map(|(at, place)| format!("<hard-target name=\"T{at}\" at=\"{place}\"/>\n"))
        .collect()
}

/// The unit UAS, with an order to survey and return.
pub fn scenario(source: &str, home: LatLon, platforms: &str, targets: &str) -> String {
    format!(
        r#"<scenario name="Survey"><terrain src="{source}"/>
<force side="friendly"><unit name="UAS" at="{home}">{platforms}</unit></force>
<opord id="UAS-1" to="UAS"><execution><survey>
{targets}</survey><return/></execution>
<overlay></overlay></opord>
</scenario>"#
    )
}

/// Places on the terrain, in a square that reaches so far from its centre.
pub fn scatter(
    terrain: &Terrain,
    centre: LatLon,
    reach_m: f64,
    count: usize,
    chance: &mut Pcg32,
) -> Vec<LatLon> {
    let mut within = || chance.random_range(-reach_m..reach_m);
    let places = (0..100 * count).map(|_| centre.moved(Offset::new(within(), within())));
    places.filter(|&place| terrain.height_msl_m(place).is_some()).take(count).collect()
}

/// RQ-7s and hard targets around the middle of the built-in terrain, with nothing amiss.
pub fn plain(aircraft: usize, targets: usize, reach_m: f64, seed: u64) -> (Mission, LatLon, Vec<LatLon>) {
    let (terrain, home) = (Terrain::demo(), LatLon::new(36.60, -84.17));
    let places = scatter(&terrain, home, reach_m, targets, &mut Pcg32::seed_from_u64(seed));
    let xml = scenario("demo", home, &platforms("RQ-7", aircraft), &hard_targets(&places));
    (Mission::new(xml, terrain).seed(seed), home, places)
}

/// Any flight on any terrain, with closed areas, order constraints, losses and trouble on the radio.
pub fn wild(seed: u64, theatres: &[Theatre]) -> Mission {
    let chance = &mut Pcg32::seed_from_u64(seed);
    let Theatre { source, terrain } = &theatres[seed as usize % theatres.len()];
    let bounds = terrain.bounds().unwrap();
    let mut anywhere = std::iter::repeat_with(|| {
        let (low, high) = (bounds.south_west, bounds.north_east);
        LatLon::new(
            chance.random_range(low.lat_deg..high.lat_deg),
            chance.random_range(low.lon_deg..high.lon_deg),
        )
    });
    let is_inland = |place: &LatLon| {
        place.places_within(2000.0, 1000.0).all(|near| terrain.height_msl_m(near) > Some(1.0))
    };
    let home = anywhere.find(is_inland).unwrap();
    let (wings, rotors) = (chance.random_range(0..12), chance.random_range(0..6_usize).saturating_sub(2));
    let (wings, reach_m) = (wings + usize::from(wings + rotors == 0), chance.random_range(2000.0..10_000.0));
    let (mut targets, mut overlay, mut umpire) = (String::new(), String::new(), String::new());
    for (at, place) in
        scatter(terrain, home, reach_m, chance.random_range(3..45), chance).into_iter().enumerate()
    {
        let (kind, more) = match chance.random_range(0..16) {
            0 => ("soft-target", String::new()),
            1 if rotors > 0 => ("hard-target", r#"payload="radar""#.into()),
            2 | 3 if at > 0 => ("hard-target", format!(r#"after="T{}""#, chance.random_range(0..at))),
            _ => ("hard-target", String::new()),
        };
        _ = writeln!(targets, r#"<{kind} name="T{at}" at="{place}" {more}/>"#);
    }
    for (at, centre) in
        scatter(terrain, home, reach_m, chance.random_range(0..4), chance).into_iter().enumerate()
    {
        let radius_m = chance.random_range(200.0..0.25 * reach_m).round();
        let corners = [(-1.0, -0.6), (1.0, -0.6), (1.0, 0.0), (-0.3, 0.0), (-0.3, 0.9), (-1.0, 0.9)];
        let corners = corners.map(|(x, y)| centre.moved(Offset::new(x, y) * radius_m));
        let circle = format!(r#"name="Z{at}" at="{centre}" radius="{radius_m} m""#);
        _ = match chance.random_range(0..8) {
            0 => write!(overlay, r#"<closed-area {circle} active-from="6 min" active-until="14 min"/>"#),
            1 => write!(overlay, r#"<area {circle} floor="400 m"/>"#),
            2 => write!(overlay, r#"<area {circle} ceiling="300 m"/>"#),
            3 => write!(
                umpire,
                r#"<frago id="F{at}" order="UAS-1" time="{} s"><overlay><closed-area {circle}/></overlay></frago>"#,
                chance.random_range(30..300)
            ),
            _ if centre.distance_m(home) < 1.5 * radius_m + 1500.0 => Ok(()),
            4 if corners.iter().all(|&corner| terrain.height_msl_m(corner).is_some()) => {
                write!(
                    targets,
                    "<dead-target name=\"Z{at}\">{}</dead-target>",
                    corners.map(|corner| corner.to_string()).join("; ")
                )
            }
            _ => write!(targets, "<dead-target {circle}/>"),
        };
    }
    let is_amended = !umpire.is_empty();
    for _ in 0..chance.random_range(0..5) {
        let (time_s, one) =
            (chance.random_range(0..400), format!("UAS/{}", chance.random_range(1..=wings + rotors)));
        let (now, later) = (
            format!(r#"time="{time_s} s""#),
            format!(r#"time="{} s""#, time_s + chance.random_range(30..400)),
        );
        let half: Vec<_> = (1..=wings + rotors).step_by(2).map(|number| format!("UAS/{number}")).collect();
        _ = match chance.random_range(0..8) {
            0 | 1 => write!(umpire, r#"<kill entity="{one}" {now}/>"#),
            2 => write!(umpire, r#"<kill entity="{one}" {now}/><revive entity="{one}" {later}/>"#),
            3 | 4 => write!(umpire, r#"<radio-loss rate="{}%" {now}/>"#, chance.random_range(10..50)),
            5 if !is_amended => {
                write!(umpire, r#"<silence-controller unit="UAS" time="{} s"/>"#, time_s + 40)
            }
            6 if !is_amended => write!(
                umpire,
                r#"<split-net entity="{}" {now}/><rejoin-net unit="UAS" {later}/>"#,
                half.join(";")
            ),
            7 if !is_amended => write!(umpire, r#"<mute entity="{one}" time="{} s"/>"#, time_s + 40),
            _ => Ok(()),
        };
    }
    let xml = scenario(source, home, &(platforms("RQ-7", wings) + &platforms("MQ-8B", rotors)), &targets);
    let wind = format!(r#"<environment wind="{} kt" wind-from="250 deg"/>"#, chance.random_range(0..25));
    let mission = Mission::new(xml, terrain.clone()).edit("</overlay>", &format!("{overlay}</overlay>"));
    mission.with(&format!("{wind}\n<umpire>{umpire}</umpire>\n")).seed(seed)
}

impl Run {
    /// When an aircraft first came within [`PASSED_M`] of a place.
    pub fn passed_s(&self, place: LatLon) -> Option<f64> {
        let near = self
            .tracks
            .values()
            .filter_map(|track| track.iter().find(|fix| fix.place.distance_m(place) < PASSED_M));
        near.map(|fix| fix.time_s).reduce(f64::min)
    }

    /// When a target was first reported served, and by whom.
    pub fn served(&self, target: &str) -> Option<(f64, &str)> {
        let is_it = |note: &Note| matches!(note, Note::TaskEnded { task, outcome: Outcome::Achieved, .. } if task == target);
        self.notes().find(|(.., note)| is_it(note)).map(|(time_s, by, _)| (time_s, by))
    }

    pub fn launches(&self) -> usize {
        self.events.iter().filter(|event| matches!(event.what, What::TookOff)).count()
    }

    /// The least distance between two aircraft in the air, second by second.
    pub fn closest_pass_m(&self) -> f64 {
        let mut seconds = std::collections::BTreeMap::<u64, Vec<_>>::new();
        for fix in self.tracks.values().flatten().filter(|fix| fix.agl_m > 0.0) {
            seconds.entry(fix.time_s as u64).or_default().push(fix.place.at_msl(fix.msl_m));
        }
        let pairs = seconds.values().flat_map(|all| {
            (1..all.len()).flat_map(move |at| all[..at].iter().map(move |other| other.range_m(all[at])))
        });
        pairs.fold(f64::MAX, f64::min)
    }
}

/// Flies a survey. To the checker's faults it adds any false report, any target out of turn, and any breach of airspace.
pub fn fly(mission: &Mission) -> Run {
    let (mut run, scenario) =
        (mission.fly(), Reading::from_text("survey.xml", &mission.xml).unwrap().scenario);
    let mut faults = trespasses(&run, &scenario);
    let is_retasked = scenario
        .script
        .iter()
        .any(|(_, action)| matches!(action, Action::Frago(frago) if !frago.tasks.is_empty()));
    for Survey { targets, .. } in surveys(&scenario).filter(|_| !is_retasked) {
        for target in targets {
            let is_passed = target.places.iter().any(|place| run.passed_s(place.shape.centre()).is_some());
            match run.served(&target.name) {
                Some(_) if !is_passed => {
                    faults.push(format!("{} was reported, but never passed", target.name))
                }
                Some((time_s, _))
                    if target
                        .after
                        .iter()
                        .any(|&first| run.served(&targets[first].name).is_none_or(|it| it.0 > time_s)) =>
                {
                    faults.push(format!("{} was served out of turn", target.name));
                }
                None if target.kind == TargetKind::Hard && run.outcome() == Outcome::Achieved => {
                    faults.push(format!("{} was not served, yet the order is achieved", target.name));
                }
                _ => {}
            }
        }
    }
    let flying = run.world.bodies().iter().filter(|body| body.is_alive() && !body.landed);
    faults.extend(flying.map(|body| format!("{} is still in the air", body.name)));
    faults.extend((run.outcome() == Outcome::Unfinished).then(|| "the order is unfinished".into()));
    run.faults.extend(faults);
    run
}

fn surveys(scenario: &Scenario) -> impl Iterator<Item = &Survey> {
    scenario.orders[0]
        .tasks
        .iter()
        .filter_map(|task| if let Task::Survey(survey) = task { Some(survey) } else { None })
}

fn trespasses(run: &Run, scenario: &Scenario) -> Vec<String> {
    /// To hear of an area that a frago draws, and to fly out of it.
    const NOTICE_S: f64 = 150.0;
    /// An aircraft takes off and lands through a floor within this distance of its field.
    const FIELD_M: f64 = 2500.0;
    let start = jiff::Timestamp::UNIX_EPOCH;
    let mut areas: Vec<(Measure, f64)> =
        scenario.orders[0].overlay.iter().map(|area| (area.clone(), 0.0)).collect();
    areas.extend(
        surveys(scenario)
            .flat_map(|survey| &survey.dead)
            .map(|area| (Measure { kind: MeasureKind::ClosedArea, ..area.clone() }, 0.0)),
    );
    for (moment, action) in &scenario.script {
        if let Action::Frago(frago) = action {
            areas.extend(
                frago.overlay.iter().map(|area| (area.clone(), moment.seconds_after(start) + NOTICE_S)),
            );
        }
    }
    let pairs = areas
        .iter()
        .filter(|(area, _)| area.is_airspace())
        .flat_map(|area| run.tracks.iter().map(move |track| (area, track)));
    let breaches = pairs.filter_map(|((area, from_s), (name, track))| {
        let (limits, is_closed) = (area.limits, area.kind == MeasureKind::ClosedArea);
        let is_near_field =
            |place: LatLon| track.iter().any(|fix| fix.agl_m == 0.0 && fix.place.distance_m(place) < FIELD_M);
        let mut inside = track.iter().filter(|fix| {
            fix.agl_m > 0.0
                && fix.time_s >= *from_s
                && limits.active_s(start).contains(&fix.time_s)
                && area.shape.contains(fix.place)
        });
        let fix = inside.find(|fix| {
            is_closed
                || limits.ceiling_agl_m.is_some_and(|ceiling_m| fix.agl_m > ceiling_m)
                || limits.floor_agl_m.is_some_and(|floor_m| fix.agl_m < floor_m && !is_near_field(fix.place))
        })?;
        Some(format!("{name} is in {} at {:.0} s, {:.0} m up", area.name, fix.time_s, fix.agl_m))
    });
    breaches.collect()
}

/// The least time in which aircraft that leave at once and turn on the spot can be over every place, and be home too
/// if `and_back`. It tries every way to share the places out.
pub fn optimum_s(home: LatLon, places: &[LatLon], aircraft: usize, and_back: bool) -> f64 {
    let (count, sets) = (places.len(), 1 << places.len());
    let members = |set: usize| (0..count).filter(move |at| set >> at & 1 == 1);
    // The shortest way through each set of places that ends at each.
    let mut ways_m = vec![vec![f64::INFINITY; count]; sets];
    for set in 1..sets {
        for last in members(set) {
            let rest = set ^ 1 << last;
            let by =
                members(rest).map(|before| ways_m[rest][before] + places[before].distance_m(places[last]));
            ways_m[set][last] = by.reduce(f64::min).unwrap_or(home.distance_m(places[last]));
        }
    }
    let back_m = |last: usize| if and_back { places[last].distance_m(home) } else { 0.0 };
    let tour_m = |set: usize| {
        members(set).map(|last| ways_m[set][last] + back_m(last)).reduce(f64::min).unwrap_or(0.0)
    };
    let alone_m: Vec<_> = (0..sets).map(tour_m).collect();
    let mut best_m = alone_m.clone();
    for _ in 1..aircraft {
        let parts =
            |set: usize| std::iter::successors(Some(set), move |&part| Some(part.checked_sub(1)? & set));
        best_m = (0..sets)
            .map(|set| parts(set).map(|part| alone_m[part].max(best_m[set ^ part])).fold(f64::MAX, f64::min))
            .collect();
    }
    best_m[sets - 1] / CRUISE_MPS
}

/// A small survey's time to its last target, and to its last landing, each over its optimum. Both count from the order.
pub fn against_optimum(seed: u64, is_flat: bool) -> [f64; 2] {
    let (aircraft, targets) = (1 + seed as usize % 4, 5 + seed as usize % 6);
    let (mission, home, places) = plain(aircraft, targets, 6000.0, seed);
    let run = if is_flat { mission.over(Terrain::flat()) } else { mission }.run();
    let passed_s = places.iter().map(|&place| run.passed_s(place).unwrap()).fold(0.0, f64::max);
    let landed_s = run.events.iter().rfind(|event| matches!(event.what, What::Landed { .. })).unwrap().time;
    [(passed_s, false), (landed_s, true)]
        .map(|(time_s, and_back)| time_s / optimum_s(home, &places, aircraft, and_back))
}
