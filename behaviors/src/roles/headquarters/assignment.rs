//! One order to one unit, from its issue to its end.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_ops_orders::{Frago, Order, Start, Talk};

use crate::interface::{Body, Message, Note, Outbox, Outcome};
use crate::roles::mission::{Backbrief, Constraints, Directive, Status, Tasking};

const REPEAT_S: f64 = 6.0;
/// A unit that has said nothing for this long is asked for a report.
const QUIET_S: f64 = 200.0;
/// A unit that has not answered for this long, which is time for a few successions, is given up.
const GIVE_UP_S: f64 = 240.0;
/// One that has not set out is called for longer, since nothing suggests that it is lost.
const GIVE_UP_UNBEGUN_S: f64 = 900.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Assignment {
    /// Its version is 0 until it is issued, and again after a change.
    pub tasking: Arc<Tasking>,
    /// The id of the operator's order that it comes from.
    pub source: String,
    pub released: bool,
    /// It waits for other orders to end.
    pub follows: bool,
    /// The operator's approval or rejection, until there is a backbrief to apply it to.
    pub ruling: Option<bool>,
    /// The battalion commander has not yet agreed to the plan.
    pub contested: bool,
    /// The assignment of the transports that it escorts.
    pub supports: Option<usize>,
    /// It cannot be issued yet.
    pub is_waiting: bool,
    pub approved: bool,
    /// The operator has been given a backbrief, and has not yet ruled on it.
    is_briefed: bool,
    start_s: f64,
    /// When the unit is to set out, once that is settled.
    execute_s: Option<f64>,
    executing: bool,
    /// The unit's latest word on this version.
    status: Option<Status>,
    given_up: bool,
    heard_s: f64,
    sent_s: f64,
    calling_since_s: Option<f64>,
}

impl Assignment {
    pub fn new(order: Order, source: &str, contested: bool, start: Timestamp, now_s: f64) -> Self {
        Self {
            source: source.into(),
            released: order.start != Start::OnOrder,
            follows: !order.after.orders.is_empty(),
            ruling: (!order.needs_approval).then_some(true),
            contested,
            supports: None,
            is_waiting: false,
            approved: false,
            is_briefed: false,
            start_s: if let Start::At(moment) = order.start { moment.seconds_after(start) } else { 0.0 },
            execute_s: None,
            executing: false,
            status: None,
            given_up: false,
            heard_s: now_s,
            sent_s: f64::MIN,
            calling_since_s: None,
            tasking: Arc::new(Tasking {
                version: 0,
                order,
                retasked: 0,
                constraints: Constraints::default(),
            }),
        }
    }

    pub fn is_issued(&self) -> bool {
        self.tasking.version != 0
    }

    pub fn is_due(&self, now_s: f64) -> bool {
        self.released && !self.follows && now_s >= self.start_s && !self.is_over()
    }

    pub fn follow_on(&mut self, start_s: f64) {
        (self.follows, self.start_s) = (false, self.start_s.max(start_s));
    }

    pub fn awaits_approval(&self) -> bool {
        self.is_briefed && !self.approved && self.ruling.is_none()
    }

    pub fn is_executing(&self) -> bool {
        self.executing
    }

    pub fn is_over(&self) -> bool {
        self.given_up || matches!(self.status, Some(Status::Concluded { finished: true, .. }))
    }

    /// False once it is over, and while it waits for the operator or for other companies.
    pub fn is_live(&self) -> bool {
        let cleared =
            self.released && !self.follows && (self.approved || self.ruling.is_some()) && !self.contested;
        !self.is_over()
            && !self.is_waiting
            && (self.backbrief().is_none() || cleared || (self.ruling.is_some() && !self.contested))
    }

    pub fn backbrief(&self) -> Option<&Backbrief> {
        if let Some(Status::Planned(backbrief)) = &self.status { Some(backbrief) } else { None }
    }

    pub fn conclusion(&self) -> Option<(Outcome, &str)> {
        match &self.status {
            Some(Status::Concluded { outcome, reason, .. }) => Some((*outcome, reason)),
            _ => self.given_up.then_some((Outcome::Unachievable, "nothing is heard from it")),
        }
    }

    /// Whatever is done to the tasking goes out as a new version.
    pub fn change(&mut self) -> &mut Tasking {
        (self.status, self.sent_s, self.calling_since_s, self.given_up) = (None, f64::MIN, None, false);
        let tasking = Arc::make_mut(&mut self.tasking);
        tasking.version = 0;
        tasking
    }

    /// The unit has been given something else, so this must be issued afresh.
    pub fn shelve(&mut self) {
        if !self.is_over() {
            self.change();
        }
    }

    pub fn cancel(&mut self) {
        self.given_up = true;
    }

    /// True while something stands in the way of issuing it.
    pub fn waits(&mut self, obstacle: impl Fn(&Order) -> Option<String>, out: &mut Outbox) -> bool {
        let reason = (!self.is_issued() && !self.is_over()).then(|| obstacle(&self.tasking.order)).flatten();
        let was_waiting = std::mem::replace(&mut self.is_waiting, reason.is_some());
        let order = || self.tasking.order.id.clone();
        out.notes.extend(
            reason.filter(|_| !was_waiting).map(|reason| Note::OrderWaits { order: order(), reason }),
        );
        self.is_waiting
    }

    /// New tasks reopen an order that is over.
    pub fn amend(&mut self, frago: &Frago) {
        if !self.is_over() || !frago.tasks.is_empty() {
            self.executing &= !self.is_over();
            let tasking = self.change();
            tasking.order.amend(frago);
            tasking.constraints.achieved = None;
            tasking.retasked += u32::from(!frago.tasks.is_empty());
        }
    }

    pub fn hear(&mut self, version: u32, status: &Status, now_s: f64) {
        (self.heard_s, self.calling_since_s) = (now_s, None);
        if version == self.tasking.version {
            self.is_briefed |= matches!(status, Status::Planned(_));
            self.status = Some(status.clone());
        }
    }

    /// A commander who is heard at work need not be asked how things stand.
    pub fn overhear(&mut self, now_s: f64) {
        self.heard_s = now_s;
    }

    pub fn pursue(&mut self, now_s: f64, out: &mut Outbox) {
        if self.is_over() {
            return;
        }
        let order = self.tasking.order.id.clone();
        if self.sent_s == f64::MIN && self.status.is_none() {
            out.notes.push(Note::OrderIssued { order: order.clone(), unit: self.tasking.order.to.clone() });
        }
        if self.backbrief().is_some() && !self.executing && !self.contested && self.rule(&order, out) {
            return;
        }
        if self.approved && self.is_due(now_s) && !self.executing && !self.contested {
            self.executing = now_s >= *self.execute_s.get_or_insert(now_s + self.tasking.constraints.delay_s);
            if self.executing {
                self.sent_s = f64::MIN;
            }
        }
        let reticence = if self.tasking.order.talk == Talk::Silence { 3.0 } else { 1.0 };
        let wants_word = match &self.status {
            None | Some(Status::Preparing) => true,
            Some(Status::Planned(_)) => self.executing,
            Some(_) => now_s - self.heard_s > QUIET_S * reticence,
        };
        let pause_s = if self.status == Some(Status::Preparing) && now_s - self.heard_s < 20.0 {
            20.0
        } else {
            REPEAT_S
        };
        if !wants_word || now_s - self.sent_s < pause_s {
            return;
        }
        let patience_s = if self.executing { GIVE_UP_S } else { GIVE_UP_UNBEGUN_S };
        self.given_up = now_s - self.calling_since_s.get_or_insert(now_s).max(self.start_s) > patience_s;
        if self.given_up {
            let reason = format!("{} has not answered for {patience_s} s", self.tasking.order.to);
            out.notes.push(Note::OrderGivenUp { order, reason });
        } else {
            self.send(true, now_s, out);
        }
    }

    /// Applies the operator's ruling to the backbrief. True if that has it planned again.
    fn rule(&mut self, order: &str, out: &mut Outbox) -> bool {
        let (Some(approved), Some(backbrief)) = (self.ruling.take(), self.backbrief().cloned()) else {
            return false;
        };
        (self.approved, self.is_briefed) = (approved, false);
        if approved {
            out.notes.push(Note::BackbriefApproved { order: order.into() });
        } else {
            out.notes.push(Note::BackbriefRejected {
                order: order.into(),
                why: "the operator wants another plan".into(),
            });
            let constraints = &mut self.change().constraints;
            constraints.shun.extend(backbrief.chosen);
            let chosen = backbrief.stands.iter().filter(|stand| stand.is_chosen);
            constraints.keep_off.extend(chosen.map(|stand| (stand.centre, stand.radius_m + 300.0)));
        }
        !approved
    }

    pub fn send(&mut self, wants_report: bool, now_s: f64, out: &mut Outbox) {
        let Tasking { version, order, .. } = &*self.tasking;
        // A successor may never have heard the order, so it goes with every call until the plan is in hand.
        let in_hand = matches!(self.status, Some(Status::UnderWay(_) | Status::Concluded { .. }));
        let tasking = (wants_report && !in_hand).then(|| self.tasking.clone());
        let body =
            Body::Directive(Directive { version: *version, tasking, execute: self.executing, wants_report });
        out.messages.push(Message { unit: order.to.clone(), net: order.net.clone(), body });
        if wants_report {
            self.sent_s = now_s;
        }
    }
}
