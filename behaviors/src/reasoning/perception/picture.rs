//! The contacts that an agent remembers.

use serde::{Deserialize, Serialize};
use sortie_terrain::{Geodetic, LatLon};

use crate::interface::{Contact, ContactId, Stance};

/// A contact that has gone this far from where it was last news is news again.
const MOVED_M: f64 = 100.0;
/// Nobody assumes that a contact keeps its course for longer.
const COAST_S: f64 = 10.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Track {
    pub contact: Contact,
    /// When it was last seen or reported.
    pub known_s: f64,
    /// When this agent last saw it for itself.
    pub seen_s: Option<f64>,
    last_news_at: LatLon,
}

impl Track {
    pub fn is_enemy(&self) -> bool {
        self.contact.stance == Stance::Hostile
    }

    pub fn is_live_enemy(&self) -> bool {
        self.is_enemy() && !self.contact.destroyed
    }

    pub fn seen_within(&self, seconds: f64, now_s: f64) -> bool {
        self.seen_s.is_some_and(|seen_s| now_s - seen_s <= seconds)
    }

    pub fn expected_at(&self, now_s: f64) -> Geodetic {
        let coasted = self.contact.velocity * (now_s - self.known_s).min(COAST_S);
        Geodetic { place: self.contact.at.place.moved(coasted), ..self.contact.at }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Found,
    Moved,
    Destroyed,
}

/// Tracks in id order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Picture {
    tracks: Vec<Track>,
}

impl Picture {
    pub const CAPACITY: usize = 64;

    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub fn live_enemies(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.is_live_enemy())
    }

    pub fn get(&self, id: ContactId) -> Option<&Track> {
        self.position(id).ok().map(|index| &self.tracks[index])
    }

    fn position(&self, id: ContactId) -> Result<usize, usize> {
        self.tracks.binary_search_by_key(&id, |track| track.contact.id)
    }

    /// Takes in a contact, seen or reported. A full picture has no room until [`Picture::trim`] makes some.
    pub fn learn(&mut self, contact: Contact, now_s: f64, seen: bool) -> Option<News> {
        let seen_s = seen.then_some(now_s);
        let index = match self.position(contact.id) {
            Ok(index) => index,
            Err(index) => {
                let track = Track { contact, known_s: now_s, seen_s, last_news_at: contact.at.place };
                self.tracks.insert(index, track);
                return Some(if contact.destroyed { News::Destroyed } else { News::Found });
            }
        };
        let track = &mut self.tracks[index];
        let hearsay_is_stale =
            track.contact.destroyed || (!contact.destroyed && track.seen_within(3.0, now_s));
        if !seen && hearsay_is_stale {
            return None;
        }
        let news = match (track.contact.destroyed, contact.destroyed) {
            (false, true) => Some(News::Destroyed),
            (true, false) => Some(News::Found),
            _ if contact.at.place == track.contact.at.place => None,
            _ => (track.last_news_at.distance_m(contact.at.place) > MOVED_M).then_some(News::Moved),
        };
        if news.is_some() {
            track.last_news_at = contact.at.place;
        }
        *track = Track { contact, known_s: now_s, seen_s: seen_s.or(track.seen_s), ..*track };
        news
    }

    pub fn is_overfull(&self) -> bool {
        self.tracks.len() > Self::CAPACITY
    }

    /// Forgets the least important tracks beyond the capacity.
    pub fn trim(&mut self, importance: impl Fn(&Track) -> f64) {
        if self.is_overfull() {
            self.tracks.sort_by_cached_key(|track| -importance(track) as i64);
            self.tracks.truncate(Self::CAPACITY);
            self.tracks.sort_unstable_by_key(|track| track.contact.id);
        }
    }

    pub fn forget(&mut self, stale: impl Fn(&Track) -> bool) {
        self.tracks.retain(|track| !stale(track));
    }
}
