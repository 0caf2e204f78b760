//! The one way into a running world. Anybody can look at it, but what changes it passes here, and is recorded.

use std::io;
use std::ops::Deref;

use sortie_federate::record::{Entry, Recorder};
use sortie_federate::world::{Airspace, Input, Output, World};
use sortie_ops_orders::{Order, Scenario};

use crate::load::Stage;

pub struct Core {
    world: World,
    recorder: Option<Recorder>,
    /// The stage's count when the world last stood on it.
    loads: u64,
}

impl Deref for Core {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Core {
    pub fn new(world: World, stage: &Stage, recorder: Option<Recorder>) -> Self {
        Self { world, recorder, loads: stage.loads() }
    }

    /// False if the input names an entity that is not ours.
    pub fn take(&mut self, input: &Input, stage: &Stage) -> bool {
        self.notice_tiles(stage);
        self.record(&Entry::Input(input));
        self.world.handle(input, &stage.setting)
    }

    pub fn take_order(&mut self, order: &Order, scenario: &Scenario, stage: &Stage) {
        self.take(&Input::Order(Airspace::of(scenario).around(order)), stage);
    }

    pub fn step(&mut self, stage: &Stage) {
        self.notice_tiles(stage);
        self.world.step(&stage.setting);
    }

    pub fn output(&mut self) -> &mut Output {
        &mut self.world.output
    }

    /// A replay can come this far, and should then have events with this checksum.
    pub fn flush(&mut self, events: u32) -> io::Result<()> {
        self.record(&Entry::Events(events));
        self.recorder.as_mut().map_or(Ok(()), Recorder::flush)
    }

    pub fn finish(&mut self, events: u32) -> io::Result<()> {
        self.record(&Entry::Events(events));
        self.recorder.take().map_or(Ok(()), Recorder::finish)
    }

    /// Whoever has loaded tiles, the world cannot meet them before they are recorded.
    fn notice_tiles(&mut self, stage: &Stage) {
        if std::mem::replace(&mut self.loads, stage.loads()) != self.loads {
            self.record(&Entry::Tiles(stage.tiles()));
        }
    }

    fn record(&mut self, entry: &Entry<&Input>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(self.world.ticks_done(), entry);
        }
    }
}
