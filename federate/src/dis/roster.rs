//! The remote entities that we know of, and when each is given up for gone.

use std::collections::HashMap;
use std::time::Duration;

use sortie_dis_pdu::{EntityId, EntityType, Timestamp};
use sortie_ops_orders::Agreement;

use super::codes;
use crate::traffic::EntityUpdate;

/// Expiry is this much late at most, so that a large roster is not searched at every tick.
const SWEEP_INTERVAL: Duration = Duration::from_millis(100);
/// A network reorders packets by less than this. A timestamp further back is a clock that was set.
const LONGEST_OVERTAKING: Duration = Duration::from_millis(500);
/// Under overload, an entity's next update still gets through after this long.
const FRESH_FOR: Duration = Duration::from_secs(2);
/// Below this, a speed is the noise of an aircraft that is parked.
const SLOWEST_MOVING_MPS: f32 = 0.1;

pub struct Known {
    pub last: EntityUpdate,
    stamp: Timestamp,
    heard: Duration,
    expires: Duration,
}

impl Known {
    /// Whether an update can be spared, with no risk that the entity expires before the next.
    pub fn is_fresh(&self, now: Duration) -> bool {
        now.saturating_sub(self.heard) < FRESH_FOR.min((self.expires - self.heard) / 4)
    }

    /// Whether an update with this stamp was sent before the one that we have.
    pub fn has_overtaken(&self, stamp: Timestamp, now: Duration) -> bool {
        let behind_s = self.stamp.seconds_since(stamp);
        now.saturating_sub(self.heard) < LONGEST_OVERTAKING
            && behind_s > 0.0
            && behind_s < LONGEST_OVERTAKING.as_secs_f64()
    }
}

pub struct Roster {
    entities: HashMap<EntityId, Known>,
    moving_aircraft_expiry: Duration,
    other_expiry: Duration,
    /// Nothing expires before this.
    next_sweep: Duration,
}

impl Roster {
    pub fn new(agreement: &Agreement) -> Self {
        let span = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Self {
            entities: HashMap::new(),
            moving_aircraft_expiry: span(agreement.moving_aircraft_expiry_s),
            other_expiry: span(agreement.other_expiry_s),
            next_sweep: Duration::MAX,
        }
    }

    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn get(&self, id: EntityId) -> Option<&Known> {
        self.entities.get(&id)
    }

    pub fn remove(&mut self, id: EntityId) -> Option<Known> {
        self.entities.remove(&id)
    }

    pub fn insert(&mut self, last: EntityUpdate, stamp: Timestamp, now: Duration) {
        let EntityType { kind, domain, .. } = codes::entity_type(last.dis_type);
        let flies = kind == EntityType::MUNITION || (kind, domain) == (EntityType::PLATFORM, EntityType::AIR);
        let moves = last.motion.velocity_mps.iter().any(|axis| axis.abs() > SLOWEST_MOVING_MPS);
        let expires =
            now.saturating_add(if flies && moves { self.moving_aircraft_expiry } else { self.other_expiry });
        self.next_sweep = self.next_sweep.min(expires);
        self.entities.insert(last.id, Known { last, stamp, heard: now, expires });
    }

    /// Removes those that have been silent for too long, and gives their ids in order.
    pub fn expire(&mut self, now: Duration) -> Vec<EntityId> {
        if now < self.next_sweep {
            return Vec::new();
        }
        let mut gone: Vec<_> =
            self.entities.extract_if(|_, known| known.expires <= now).map(|(id, _)| id).collect();
        gone.sort_unstable();
        let earliest = self.entities.values().map(|known| known.expires).min().unwrap_or(Duration::MAX);
        self.next_sweep = earliest.max(now + SWEEP_INTERVAL);
        gone
    }
}
