//! What was meant to happen: the control measures as they changed, and each unit's backbrief.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sortie_behaviors::roles::OrderStage;
use sortie_federate::record::{Event, What};
use sortie_federate::world::World;
use sortie_terrain::Bounds;

use crate::web::chart;

/// For the measures and the plans together. What comes later is left out.
const MOST_BYTES: usize = 600_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Intent {
    /// By their text. Each has `from_s`, and `until_s` once it is withdrawn.
    measures: BTreeMap<String, Value>,
    /// By order. Each has `set_out_s` once its unit has.
    plans: BTreeMap<String, Value>,
    is_current: bool,
    bytes: usize,
    pub bounds: Option<Bounds>,
}

impl Intent {
    pub fn note(&mut self, event: &Event) {
        self.is_current &= !matches!(event.what, What::OrderReceived { .. } | What::Frago { .. });
    }

    pub fn watch(&mut self, world: &World) {
        if !std::mem::replace(&mut self.is_current, true) {
            self.redraw(world);
        }
        for standing in world.headquarters().standings().filter(|it| it.stage != OrderStage::Over) {
            let known = self.plans.get_mut(&standing.order.id);
            let is_new = |text: &str| {
                known.as_ref().is_none_or(|plan| plan["set_out_s"].is_null() && plan["text"] != text)
            };
            if let Some(backbrief) =
                standing.backbrief.filter(|it| is_new(&it.text) && self.bytes < MOST_BYTES)
            {
                let plan = chart::plan(standing.order, backbrief);
                self.bytes += plan.to_string().len();
                self.plans.insert(standing.order.id.clone(), plan);
            } else if let Some(plan) = known.filter(|_| standing.stage == OrderStage::UnderWay)
                && plan["set_out_s"].is_null()
            {
                plan["set_out_s"] = world.now_s().into();
            }
        }
    }

    fn redraw(&mut self, world: &World) {
        let mut drawn = BTreeSet::new();
        for measure in world.headquarters().standings().flat_map(|it| chart::measures_of(it.order)) {
            let mut described = chart::measure(measure);
            let text = described.to_string();
            if self.bytes < MOST_BYTES && !self.measures.contains_key(&text) {
                let around = Bounds::around(measure.shape.points().iter().copied());
                self.bounds = self.bounds.into_iter().chain(around).reduce(Bounds::union);
                self.bytes += text.len();
                described["from_s"] = world.now_s().into();
                self.measures.insert(text.clone(), described);
            }
            drawn.insert(text);
        }
        for (text, measure) in &mut self.measures {
            if drawn.contains(text) {
                measure["until_s"] = Value::Null;
            } else if measure["until_s"].is_null() {
                measure["until_s"] = world.now_s().into();
            }
        }
    }

    pub fn measures(&self) -> Vec<&Value> {
        self.measures.values().collect()
    }

    pub fn plans(&self) -> Vec<&Value> {
        self.plans.values().collect()
    }
}
