//! The operator's side of a run: the HTTP API, and what its requests do between ticks.
//!
//! The server's thread never touches the world. It hands the loop a short call, and formats the answer itself.

mod api;
mod commands;
mod orders;
mod picture;
mod umpire;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sortie_federate::record::Event;
use tokio::sync::oneshot;

use super::Exercise;
use crate::review::is_detail;
use crate::web::Refusal;
pub use api::routes;
use orders::Hold;

const MOST_CALLS_WAITING: usize = 64;
const EVENTS_REMEMBERED: usize = 2000;

pub type Call = Box<dyn FnOnce(&mut Exercise) + Send>;

/// From the server to whichever exercise is running.
#[derive(Clone, Default)]
pub struct Line(Arc<Mutex<Option<SyncSender<Call>>>>);

impl Line {
    pub fn connect(&self) -> Receiver<Call> {
        let (sender, receiver) = sync_channel(MOST_CALLS_WAITING);
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
        receiver
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Exercise) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let ended = || Refusal::new(StatusCode::GONE, "no exercise is running");
        let (answer, answered) = oneshot::channel();
        let sender = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone().ok_or_else(ended)?;
        match sender.try_send(Box::new(|exercise| _ = answer.send(question(exercise)))) {
            Err(TrySendError::Full(_)) => {
                Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many requests are waiting"))
            }
            Err(TrySendError::Disconnected(_)) => Err(ended()),
            Ok(()) => answered.await.map_err(|_| ended())?,
        }
    }
}

/// What the operator has done and been told.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Operator {
    /// The latest, each with its number.
    events: VecDeque<(u64, Value)>,
    /// By order.
    holds: BTreeMap<String, Hold>,
    /// The units that may not shoot.
    ceased: BTreeSet<String>,
    /// Hashes of the messages that have been taken.
    messages: BTreeSet<u64>,
    #[serde(skip)]
    pub has_stopped: bool,
}

impl Operator {
    pub fn tell(&mut self, event: Event) {
        if !is_detail(&event.what) {
            self.events.push_back((self.last_event() + 1, json!(event)));
            self.events.drain(..self.events.len().saturating_sub(EVENTS_REMEMBERED));
        }
    }

    fn last_event(&self) -> u64 {
        self.events.back().map_or(0, |(number, _)| *number)
    }
}

/// Names are the same in any letter case.
fn is_named(name: &str, typed: &str) -> bool {
    name.to_lowercase() == typed.trim().to_lowercase()
}
