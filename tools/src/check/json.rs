//! What was understood, for scripts.

use serde_json::{Value, json};
use sortie_ops_orders::{Order, Reading, Task};

use super::words::platform_counts;

pub fn describe(readings: &[Reading], notes: Vec<String>) -> Value {
    let orders = readings.iter().flat_map(|reading| &reading.scenario.orders);
    json!({
        "units": readings.iter().flat_map(units).collect::<Value>(),
        "orders": orders.map(order).collect::<Value>(),
        "notes": notes,
    })
}

fn units(reading: &Reading) -> impl Iterator<Item = Value> {
    let own = reading.scenario.all_units().map(|unit| {
        let platforms = platform_counts(unit, &reading.scenario.catalogue).into_iter();
        json!({
            "name": unit.name,
            "force": unit.force.0,
            "at": [unit.at.lat_deg, unit.at.lon_deg],
            "platforms": platforms.map(|(name, count)| json!({"type": name, "count": count})).collect::<Value>(),
            "markings": unit.members.iter().map(|member| member.marking.as_str()).collect::<Value>(),
        })
    });
    let remote = reading.scenario.remote_units.iter();
    own.chain(remote.map(|unit| json!({"name": unit.name, "force": unit.force.0, "remote": unit.remote})))
}

fn order(order: &Order) -> Value {
    json!({"id": order.id, "from": order.from, "to": order.to, "tasks": order.tasks.iter().map(task).collect::<Value>()})
}

fn task(task: &Task) -> Value {
    let points: Vec<[f64; 2]> = task.points().iter().map(|point| [point.lat_deg, point.lon_deg]).collect();
    match task {
        Task::Move { .. } => json!({"kind": "move", "points": points}),
        Task::AttackByFire { .. } => json!({"kind": "attack-by-fire", "points": points}),
        Task::Lift(_) => json!({"kind": "lift", "points": points}),
        Task::Return { .. } => json!({"kind": "return", "points": points}),
        Task::Survey(_) => json!({"kind": "survey", "points": points}),
        Task::Unsupported { name, .. } => json!({"kind": "unsupported", "name": name, "points": points}),
    }
}
