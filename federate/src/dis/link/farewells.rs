//! An entity whose last word is lost lingers in other simulators, so that word is said again.

use std::collections::BTreeMap;
use std::time::Duration;

use sortie_dis_pdu::EntityId;

use crate::traffic::{EntityUpdate, Traffic};

/// With a fifth of all packets lost, three entities in a million linger.
const REPEATS: u8 = 7;
const INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Farewells {
    /// Each with the repeats that it has left.
    pending: BTreeMap<EntityId, (EntityUpdate, u8)>,
    due: Duration,
}

impl Farewells {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Takes note of something that we have sent.
    pub fn handle(&mut self, traffic: &Traffic) {
        let Traffic::Entity(update) = traffic else { return };
        if update.appearance.deactivated {
            self.pending.insert(update.id, (update.clone(), REPEATS));
        } else {
            self.pending.remove(&update.id);
        }
    }

    pub fn poll(&mut self, now: Duration, mut repeat: impl FnMut(&Traffic)) {
        if now >= self.due {
            self.due = now + INTERVAL;
            self.pending.retain(|_, (update, left)| {
                repeat(&Traffic::Entity(update.clone()));
                *left -= 1;
                *left > 0
            });
        }
    }
}
