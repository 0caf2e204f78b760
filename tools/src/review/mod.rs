//! `report.html`: what is gathered for it as a run goes, in bounded memory, and its writing.

mod exposure;
mod intent;
mod journal;
mod tracks;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sortie_behaviors::interface::Setting;
use sortie_federate::record::{Event, Summary};
use sortie_federate::world::World;
use sortie_ops_orders::Hostility;
use sortie_terrain::Bounds;

use crate::web::{chart, page, relief};
pub use exposure::{Exposure, Threats};
use intent::Intent;
use journal::Journal;
pub use journal::is_detail;
use tracks::Tracks;

/// The map shows this much ground beyond where anybody went.
const MARGIN_M: f64 = 4000.0;

/// Screens are about twice as wide as they are tall.
fn wide_around(bounds: Bounds) -> Bounds {
    let mut wide = bounds.square(0.05).widened(MARGIN_M);
    let more_deg = (0.4 * (wide.north_east.lon_deg - wide.south_west.lon_deg)).min(10.0);
    wide.south_west.lon_deg -= more_deg;
    wide.north_east.lon_deg += more_deg;
    wide
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Review {
    tracks: Tracks,
    journal: Journal,
    intent: Intent,
}

impl Review {
    /// Of the data inside the page.
    const FORMAT: u32 = 1;

    pub fn new(hostility: Hostility) -> Self {
        Self { tracks: Tracks::new(hostility), journal: Journal::default(), intent: Intent::default() }
    }

    /// At each whole second.
    pub fn watch(&mut self, world: &World, setting: &Setting) {
        self.intent.watch(world);
        if self.tracks.is_due(world) {
            self.tracks.sample(world, setting);
        }
    }

    /// Takes a last look, whatever the time.
    pub fn close(&mut self, world: &World, setting: &Setting) {
        self.intent.watch(world);
        self.tracks.sample(world, setting);
    }

    pub fn note(&mut self, event: &Event) {
        self.intent.note(event);
        self.journal.note(event);
    }

    pub fn html(&self, name: &str, summary: &Summary, setting: &Setting) -> String {
        const MOST_ROWS: usize = 500;
        let bounds = self.tracks.bounds().into_iter().chain(self.intent.bounds).reduce(Bounds::union);
        let bounds = bounds.or(setting.terrain.bounds()).unwrap_or(Bounds::at(Default::default()));
        let run = json!({
            "format": Self::FORMAT, "name": name, "seed": summary.seed, "start": setting.start,
            "duration_s": self.tracks.sampled_s.max(summary.simulated_seconds),
            "step_s": self.tracks.step_s(),
            "orders": Vec::from_iter(summary.orders.iter().take(MOST_ROWS)),
            "units": Vec::from_iter(summary.units.iter().take(MOST_ROWS)),
            "radio_messages": summary.radio_messages,
            "shots": self.journal.shots,
            "platforms": chart::platforms(&setting.catalogue),
            "bounds": chart::corners(bounds),
            "relief": relief::heights(&setting.terrain, wide_around(bounds)),
            "measures": self.intent.measures(),
            "plans": self.intent.plans(),
            "left_out": {"entities": self.tracks.left_out, "events": self.journal.left_out()},
        });
        let (tracks, events) = (self.tracks.json(), self.journal.json());
        page::REVIEW.html(&format!(r#"{{"run":{run},"tracks":{tracks},"events":{events}}}"#))
    }
}
