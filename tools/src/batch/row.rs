//! What came of one run, and the counting of it as the run goes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sortie_behaviors::interface::{Note, Setting};
use sortie_federate::record::{Cause, Summary, What};
use sortie_federate::traffic::Traffic;
use sortie_federate::world::{Body, World};
use sortie_ops_orders::Hostility;

use super::design::Run;
use crate::review::{Exposure, Threats};

pub const WALL_SECONDS: &str = "wall_seconds";
pub const OUTCOME: &str = ".outcome";
/// As often as a review looks.
const EXPOSURE_STEP_S: u64 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    pub run: Run,
    /// Why it failed. Then it has no cells.
    pub error: Option<String>,
    /// Each column's name, and a number, a text or nothing.
    pub cells: Vec<(String, Value)>,
}

impl Row {
    /// The run of a row in JSON, and whether it failed. This is quicker than reading its cells.
    pub fn heading(json: &[u8]) -> Option<(Run, bool)> {
        #[derive(Deserialize)]
        struct Heading {
            run: Run,
            error: Option<String>,
        }
        let Heading { run, error } = serde_json::from_slice(json).ok()?;
        (run.case > 0).then_some((run, error.is_some()))
    }
}

/// What the summary does not say of a unit.
#[derive(Default)]
struct UnitTally {
    kills: u64,
    rounds: BTreeMap<String, u64>,
    first_shot_s: Option<f64>,
    aircraft: usize,
    tanks_used: f64,
    exposed_s: f64,
}

pub struct Tally<'a> {
    hostility: &'a Hostility,
    summary: Summary,
    units: BTreeMap<String, UnitTally>,
    ended_s: BTreeMap<String, f64>,
    /// Of each body, when it was last looked at.
    fuel: Vec<f64>,
}

impl<'a> Tally<'a> {
    pub fn new(seed: u64, hostility: &'a Hostility) -> Self {
        let (units, ended_s, fuel) = Default::default();
        Self { hostility, summary: Summary::new(seed), units, ended_s, fuel }
    }

    fn unit(&mut self, world: &World, body: &Body) -> &mut UnitTally {
        self.units.entry(world.unit_of(body).into()).or_default()
    }

    /// Empties the world's output.
    pub fn count(&mut self, world: &mut World) {
        let mut shots = world.output.traffic.iter().filter_map(|traffic| match traffic {
            Traffic::Fire(fire) => Some(fire.shot),
            _ => None,
        });
        // A burst is followed at once by the losses that it caused.
        let mut shooter = None;
        for event in &world.output.events {
            self.summary.count(event);
            let body = || Some(world.entity(event.entity.as_deref()?)?.0);
            match &event.what {
                What::Fired { weapon, .. } => {
                    let (Some(shot), Some(body)) = (shots.next(), body()) else { continue };
                    let unit = self.unit(world, body);
                    *unit.rounds.entry(weapon.clone()).or_default() += u64::from(shot.rounds);
                    unit.first_shot_s.get_or_insert(event.time);
                }
                What::Burst { .. } => shooter = body(),
                What::Destroyed { cause: Cause::Weapon, .. } => {
                    let (Some(shooter), Some(victim)) = (shooter, body()) else { continue };
                    let is_enemy = self.hostility.between(shooter.force, victim.force);
                    self.unit(world, shooter).kills += u64::from(is_enemy);
                }
                What::Note(Note::OrderEnded { order, .. } | Note::OrderGivenUp { order, .. }) => {
                    self.ended_s.insert(order.clone(), event.time);
                }
                _ => {}
            }
        }
        world.output.events.clear();
        world.output.traffic.clear();
    }

    /// At each whole second.
    pub fn watch(&mut self, world: &World, setting: &Setting) {
        if (world.now_s() as u64).is_multiple_of(EXPOSURE_STEP_S) {
            self.gauge(world, setting);
            if world.now_s() > 0.0 {
                self.weigh_exposure(world, setting);
            }
        }
    }

    /// Counts in newcomers, and the fuel that has been used.
    pub fn gauge(&mut self, world: &World, setting: &Setting) {
        for body in &world.bodies()[self.fuel.len()..] {
            self.fuel.push(body.fuel);
            let unit = self.unit(world, body);
            unit.aircraft += usize::from(body.class.flies());
            for load in &setting.catalogue[body.platform].loads {
                unit.rounds.entry(setting.catalogue[load.weapon].name.clone()).or_default();
            }
        }
        for (at, body) in world.bodies().iter().enumerate().filter(|(_, body)| body.class.flies()) {
            let used = std::mem::replace(&mut self.fuel[at], body.fuel) - body.fuel;
            if used > 0.0 {
                self.unit(world, body).tanks_used += used;
            }
        }
    }

    fn weigh_exposure(&mut self, world: &World, setting: &Setting) {
        let mut threats: Option<Threats> = None;
        for (figure, body) in world.figures(setting) {
            let Some(body) = body.filter(|body| !body.landed && body.is_alive()) else { continue };
            // One list of threats serves only so many aircraft.
            let exposure = threats.as_mut().and_then(|threats| threats.exposure(&figure));
            let anew = || threats.insert(Threats::new(world, setting, self.hostility)).exposure(&figure);
            if exposure.or_else(anew) > Some(Exposure::Masked) {
                self.unit(world, body).exposed_s += EXPOSURE_STEP_S as f64;
            }
        }
    }

    pub fn cells(mut self, wall_seconds: f64) -> Vec<(String, Value)> {
        let (summary, mut cells) = (&self.summary, Vec::new());
        let thousandths = |number: f64| json!((number * 1000.0).round() / 1000.0);
        for order in &summary.orders {
            let id = &order.id;
            cells.push((format!("{id}{OUTCOME}"), json!(order.outcome)));
            cells.push((format!("{id}.reason"), json!(order.reason)));
            cells.push((format!("{id}.ended_s"), json!(self.ended_s.get(id))));
        }
        for unit in &summary.units {
            let tally = self.units.remove(&unit.name).unwrap_or_default();
            let mut add = |name: &str, value| cells.push((format!("{}.{name}", unit.name), value));
            add("started", json!(unit.started));
            add("lost", json!(unit.lost));
            add("crashed", json!(unit.crashed));
            add("kills", json!(tally.kills));
            tally.rounds.iter().for_each(|(weapon, rounds)| add(&format!("rounds.{weapon}"), json!(rounds)));
            add("first_shot_s", json!(tally.first_shot_s));
            if tally.aircraft > 0 {
                add("fuel_used_pct", thousandths(100.0 * tally.tanks_used / tally.aircraft as f64));
                add("exposed_s", thousandths(tally.exposed_s / tally.aircraft as f64));
                add("troops_delivered", json!(unit.troops_delivered));
            }
        }
        cells.push(("radio_messages".into(), json!(summary.radio_messages)));
        cells.push(("simulated_seconds".into(), json!(summary.simulated_seconds)));
        cells.push((WALL_SECONDS.into(), thousandths(wall_seconds)));
        cells
    }
}
