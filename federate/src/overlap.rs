//! A simulator that is on two of our links is heard on both, but its shots must land once.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use sortie_dis_pdu::EntityId;

use crate::traffic::{Shot, Traffic};

/// One link may be this far behind another, as when a session is being resumed.
const LONGEST_LAG: Duration = Duration::from_secs(30);
const MOST_REMEMBERED: usize = 1 << 18;

/// What tells an event from all others, and is the same on every link.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Event {
    Fire(u16, [u64; 3]),
    Detonation(u16, [u64; 3]),
    Signal(EntityId, u32),
}

#[derive(Default)]
pub struct Overlap {
    /// A bit for each link that has the entity now.
    entities: HashMap<EntityId, u64>,
    /// The link that told of each first.
    events: HashMap<Event, usize>,
    ages: VecDeque<(Instant, Event)>,
}

impl Overlap {
    /// False for an event that another link has told of, and for the leaving of an entity that another still has.
    /// Links are numbered from 0 to 63.
    pub fn is_news(&mut self, traffic: &Traffic, link: usize, now: Instant) -> bool {
        let place = |shot: &Shot| shot.at.0.map(f64::to_bits);
        let event = match traffic {
            Traffic::Entity(update) if !update.appearance.deactivated => {
                *self.entities.entry(update.id).or_default() |= 1 << link;
                return true;
            }
            Traffic::Entity(update) => return self.leaves(update.id, link),
            Traffic::Expired(id) => return self.leaves(*id, link),
            Traffic::Designator(_) | Traffic::Transmitter(_) => return true,
            Traffic::Fire(fire) => Event::Fire(fire.shot.event.event, place(&fire.shot)),
            Traffic::Detonation(burst) => Event::Detonation(burst.shot.event.event, place(&burst.shot)),
            Traffic::Signal(signal) => Event::Signal(signal.entity, crc32fast::hash(&signal.message)),
        };
        while let Some(&(heard, old)) = self.ages.front()
            && (now - heard > LONGEST_LAG || self.ages.len() >= MOST_REMEMBERED)
        {
            self.ages.pop_front();
            self.events.remove(&old);
        }
        let first = self.events.entry(event).or_insert_with(|| {
            self.ages.push_back((now, event));
            link
        });
        *first == link
    }

    fn leaves(&mut self, id: EntityId, link: usize) -> bool {
        let others = self.entities.remove(&id).unwrap_or(0) & !(1 << link);
        if others != 0 {
            self.entities.insert(id, others);
        }
        others == 0
    }
}
