//! What an aircraft sees of the enemy, on its way to becoming spot reports.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::interface::{Contact, Note, Percepts, Setting, Stance};
use crate::reasoning::perception::{News, Picture};

/// Each is sent this often, since nobody confirms it.
const SENDINGS: u8 = 3;
const MOST_IN_A_MESSAGE: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spotter {
    /// With how often each has been sent.
    news: VecDeque<(Contact, u8)>,
}

impl Spotter {
    pub fn look(
        &mut self,
        percepts: &Percepts,
        now_s: f64,
        setting: &Setting,
        picture: &mut Picture,
        notes: &mut Vec<Note>,
    ) {
        let shooters = percepts.alarms.iter().filter_map(|alarm| alarm.shooter.as_ref());
        // An aircraft would be gone before anyone could use the report.
        let matters =
            |it: &&Contact| it.stance == Stance::Hostile && !setting.catalogue[it.platform].class.flies();
        for contact in percepts.contacts.iter().chain(shooters).filter(matters) {
            let Some(news) = picture.learn(*contact, now_s, true) else { continue };
            if news == News::Found {
                notes.push(Note::sighted(contact, &setting.catalogue));
            }
            self.news.retain(|(known, _)| known.id != contact.id);
            self.news.push_front((*contact, 0));
        }
        self.news.truncate(Picture::CAPACITY);
        picture.trim(|track| track.known_s);
    }

    pub fn report(&mut self) -> Vec<Contact> {
        let due: Vec<_> = self.news.drain(..self.news.len().min(MOST_IN_A_MESSAGE)).collect();
        self.news.extend(
            due.iter().map(|&(contact, sent)| (contact, sent + 1)).filter(|&(_, sent)| sent < SENDINGS),
        );
        due.into_iter().map(|(contact, _)| contact).collect()
    }
}
