//! What was understood, for scripts.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sortie_ops_orders::c2sim::{ListedOrder, ListedTask};
use sortie_ops_orders::{Order, Reading, Task};
use sortie_terrain::LatLon;

use super::own_orders;
use super::words::platform_counts;

pub fn describe(readings: &[Reading], notes: Vec<String>) -> Value {
    let orders =
        readings.iter().flat_map(|it| own_orders(it).map(order).chain(it.c2sim_orders.iter().map(listed)));
    let all_units =
        |are_lone| readings.iter().flat_map(|reading| units(reading, are_lone)).collect::<Value>();
    let measures = readings.iter().flat_map(|reading| &reading.scenario.overlay);
    json!({
        "units": all_units(false),
        "lone_platforms": all_units(true),
        "overlay": measures.map(|it| json!({"name": it.name, "points": pairs(it.shape.points())})).collect::<Value>(),
        "orders": orders.collect::<Value>(),
        "notes": notes,
    })
}

fn pairs(points: &[LatLon]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.lat_deg, point.lon_deg]).collect()
}

fn listed(ListedOrder { id, from, tasks, parts }: &ListedOrder) -> Value {
    let task = |ListedTask { id, name, code, kind, unit, points, .. }: &ListedTask| json!({"kind": kind, "points": pairs(points), "id": id, "name": name, "code": code, "unit": unit});
    let units: BTreeSet<_> = tasks.iter().map(|task| task.unit.as_str()).collect();
    let to = Vec::from_iter(units).join("; ");
    json!({"id": id, "from": from, "to": to, "parts": parts, "tasks": tasks.iter().map(task).collect::<Value>()})
}

fn units(reading: &Reading, are_lone: bool) -> impl Iterator<Item = Value> {
    let is_wanted = move |name: &str| reading.is_lone_platform(name) == are_lone;
    let own = reading.scenario.all_units().filter(move |unit| is_wanted(&unit.name)).map(|unit| {
        let platforms = platform_counts(unit, &reading.scenario.catalogue).into_iter();
        json!({
            "name": unit.name,
            "force": unit.force.0,
            "at": [unit.at.lat_deg, unit.at.lon_deg],
            "platforms": platforms.map(|(name, count)| json!({"type": name, "count": count})).collect::<Value>(),
            "markings": unit.members.iter().map(|member| member.marking.as_str()).collect::<Value>(),
        })
    });
    let remote = reading.scenario.remote_units.iter().filter(move |unit| is_wanted(&unit.name));
    own.chain(remote.map(|unit| json!({"name": unit.name, "force": unit.force.0, "remote": unit.remote})))
}

fn order(order: &Order) -> Value {
    json!({"id": order.id, "from": order.from, "to": order.to, "tasks": order.tasks.iter().map(task).collect::<Value>()})
}

fn task(task: &Task) -> Value {
    let points = pairs(&task.points());
    match task {
        Task::Move { .. } => json!({"kind": "move", "points": points}),
        Task::AttackByFire { .. } => json!({"kind": "attack-by-fire", "points": points}),
        Task::Lift(_) => json!({"kind": "lift", "points": points}),
        Task::Return { .. } => json!({"kind": "return", "points": points}),
        Task::Survey(_) => json!({"kind": "survey", "points": points}),
        Task::Reconnoitre { .. } => json!({"kind": "reconnoitre", "points": points}),
        Task::Unsupported { name, .. } => json!({"kind": "unsupported", "name": name, "points": points}),
    }
}
