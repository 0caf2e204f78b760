//! What the operator is shown.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use sortie_behaviors::roles::Standing;
use sortie_federate::world::Figure;
use sortie_terrain::Bounds;

use super::Exercise;
use crate::web::{Refusal, chart};

/// What does not change.
pub fn scenario(exercise: &Exercise) -> Value {
    let setting = &exercise.stage.setting;
    let orders = exercise.world.headquarters().standings();
    let drawn = orders.flat_map(|it| chart::measures_of(it.order)).flat_map(|it| it.shape.points()).copied();
    let places = |own: bool| {
        let figures = exercise.world.figures(setting).filter(move |(_, body)| body.is_some() == own);
        figures.map(|(figure, _)| figure.at.place)
    };
    let bounds = Bounds::around(places(true).chain(drawn)).or_else(|| Bounds::around(places(false)));
    json!({
        "name": exercise.reading.scenario.name, "start": setting.start, "folder": exercise.folder.path().to_string_lossy(),
        "platforms": chart::platforms(&setting.catalogue),
        "bounds": bounds.or(setting.terrain.bounds()).map(chart::corners),
    })
}

#[derive(Serialize)]
pub struct State {
    time: f64,
    exercise_time: Timestamp,
    paused: bool,
    /// Null when it runs flat out.
    speed: f64,
    slipped_s: f64,
    last_event: u64,
    links: Value,
    notices: Vec<String>,
    units: Vec<Unit>,
    entities: Vec<Entity>,
}

#[derive(Default, Serialize)]
struct Unit {
    name: String,
    force: u8,
    started: usize,
    alive: usize,
    leader: Option<String>,
    ceased_fire: bool,
}

/// Copied in the loop, and formatted outside it.
struct Entity {
    figure: Figure,
    label: String,
    is_own: bool,
    has_fired: bool,
}

impl Serialize for Entity {
    /// A row, since there can be very many.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Figure { id, force, platform, at, velocity, destroyed, .. } = self.figure;
        let ([lat, lon], height_m) = (chart::place(at.place), at.height_msl_m.round() as i32);
        let course_deg = libm::atan2(velocity.x, velocity.y).to_degrees().rem_euclid(360.0) as u16;
        let state = u8::from(destroyed) + 8 * u8::from(self.has_fired) + 16 * u8::from(!self.is_own);
        let speed_mps = velocity.norm().round() as u32;
        (id.to_string(), &self.label, force.0, platform.0, lat, lon, height_m, course_deg, speed_mps, state)
            .serialize(serializer)
    }
}

impl State {
    pub fn of(exercise: &Exercise) -> Self {
        const FLASH_S: f64 = 2.0;
        let Exercise { world, stage, operator, live, .. } = exercise;
        let entities = world.figures(&stage.setting).map(|(figure, body)| Entity {
            label: body.map_or_else(|| world.label(&figure).into(), |body| body.name.to_string()),
            is_own: body.is_some(),
            has_fired: world.now_s() - figure.fired_s < FLASH_S,
            figure,
        });
        let units = world.bodies().chunk_by(|a, b| world.unit_of(a) == world.unit_of(b)).map(|members| {
            let alive = members.iter().filter(|body| body.is_alive());
            let leader =
                alive.clone().find(|it| world.entity(&it.name).is_some_and(|(_, crew)| crew.leads()));
            let name = world.unit_of(&members[0]);
            Unit {
                name: name.into(),
                force: members[0].force.0,
                started: members.len(),
                leader: leader.or(alive.clone().next()).map(|body| body.name.to_string()),
                alive: alive.count(),
                ceased_fire: operator.ceased.contains(name),
            }
        });
        let links = live.iter().flat_map(|live| &live.links).map(|link| {
            let (kind, it) = link.health();
            json!({
                "kind": kind, "heard": it.pdus, "entities": it.entities, "unsent": it.unsent,
                "dropped": it.shed + it.overflowed, "faulty": it.malformed + it.absurd, "clashing": it.clashing,
                "other_exercise": it.other_exercise, "off_terrain": it.off_terrain,
            })
        });
        Self {
            time: world.now_s(),
            exercise_time: world.exercise_time(&stage.setting),
            paused: exercise.is_frozen,
            speed: exercise.pace.speed,
            slipped_s: exercise.pace.slipped_s,
            last_event: operator.last_event(),
            links: links.collect(),
            notices: live.iter().flat_map(|live| &live.notices).cloned().collect(),
            units: units.collect(),
            entities: entities.collect(),
        }
    }
}

pub fn orders(exercise: &Exercise) -> Value {
    let Exercise { world, operator, folder, .. } = exercise;
    let summaries: BTreeMap<_, _> = folder.summary.orders.iter().map(|it| (&it.id, it)).collect();
    let mut measures = BTreeMap::new();
    let described = world.headquarters().standings().map(|Standing { order, source, stage, backbrief }| {
        measures.extend(chart::measures_of(order).map(|it| ((&it.name, it.shape.centre().to_string()), it)));
        let (summary, hold) = (summaries.get(&order.id), operator.holds.get(source));
        json!({
            "id": order.id, "source": source, "unit": order.to, "stage": stage,
            "held_until": hold.map(|hold| hold.until_s).filter(|&until_s| until_s > world.now_s()),
            "outcome": summary.map(|it| it.outcome), "reason": summary.map(|it| &it.reason),
            "plan": backbrief.map(|backbrief| chart::plan(order, backbrief)),
        })
    });
    let orders: Value = described.collect();
    json!({"orders": orders, "measures": measures.into_values().map(chart::measure).collect::<Value>()})
}

/// What one of ours is doing, why, what it waits for, and what it believes.
pub fn entity(exercise: &Exercise, name: &str) -> Result<Value, Refusal> {
    let (world, catalogue) = (&exercise.world, &exercise.stage.setting.catalogue);
    let unknown = || Refusal::new(StatusCode::NOT_FOUND, format!("none of ours is named \"{name}\""));
    let (body, crew) = world.entity(name).ok_or_else(unknown)?;
    let (platform, explanation) = (&catalogue[body.platform], crew.explain());
    let rounds = platform.loads.iter().zip(&body.arms.rounds);
    let rounds = rounds.map(|(load, left)| json!({"weapon": catalogue[load.weapon].name, "left": left}));
    let enemy = crew.picture().tracks().iter().filter(|track| track.is_enemy()).map(|track| {
        json!({
            "platform": catalogue[track.contact.platform].name, "at": chart::place(track.contact.at.place),
            "destroyed": track.contact.destroyed, "age_s": world.now_s() - track.known_s,
            "seen": track.seen_s.is_some(),
        })
    });
    let routes = crew.routes().map(|route| Vec::from_iter(route.iter().copied().map(chart::place)));
    Ok(json!({
        "name": name, "unit": world.unit_of(body), "platform": platform.name, "leads": crew.leads(),
        "alive": body.is_alive(), "damage": body.damage, "at": chart::place(body.at.place),
        "height_agl_m": body.at.height_msl_m - body.ground_msl_m, "speed_mps": body.velocity.norm(),
        "fuel": platform.class.flies().then_some(body.fuel), "troops": body.riders.len(),
        "rounds": rounds.collect::<Value>(),
        "doing": explanation.doing.iter().map(|(what, why)| json!({"what": what, "why": why})).collect::<Value>(),
        "waiting": explanation.waiting, "enemy": enemy.collect::<Value>(), "routes": Vec::from_iter(routes),
    }))
}
