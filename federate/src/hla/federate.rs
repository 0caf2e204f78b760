//! The link's own thread: it turns our PDUs into calls, and callbacks into PDUs, however long a tick takes.

use std::collections::BTreeMap;
use std::net::SocketAddrV4;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use sortie_dis_pdu::Body;
use tokio::sync::mpsc::Receiver;
use tokio::time::Instant;

use super::Cause;
use super::fom::Fom;
use super::ours::Ours;
use super::protocol::{Achieved, Call, Callback, Discovery, Event, Session, Update};
use super::rpr::Directory;
use super::theirs::{Heard, Theirs};
use crate::dis::{Notice, Participant};

/// With more calls unanswered than this, the next tick's PDUs wait.
const MOST_UNANSWERED: usize = 8192;
/// Over ten seconds at 20,000 a second.
const MOST_WAITING: usize = 250_000;
/// An entity may have a radio and a laser.
const OBJECTS_PER_ENTITY: usize = 3;
/// The operator is told when our traffic has waited for longer.
const LONGEST_LAG: Duration = Duration::from_secs(2);
const LASER_INTERVAL: Duration = Duration::from_secs(1);

/// Our PDUs of one moment of exercise time.
pub struct Batch {
    at: Timestamp,
    pub pdus: Vec<Body>,
    made: Instant,
}

impl Batch {
    pub fn new(at: Timestamp) -> Self {
        Self { at, pdus: Vec::new(), made: Instant::now() }
    }
}

/// What the thread and the run's loop leave for each other.
#[derive(Default)]
pub struct Mailbox(Mutex<Mail>);

#[derive(Default)]
pub struct Mail {
    /// Exercise time at the latest tick. Until the first, callbacks wait.
    pub now: Option<Timestamp>,
    pub arrivals: Vec<Result<Body, Notice>>,
    /// Arrivals that found no room.
    pub lost: u64,
    /// Updates and interactions.
    pub sent: u64,
}

impl Mailbox {
    pub fn open(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, arrival: Result<Body, Notice>) {
        let mut mail = self.open();
        if mail.arrivals.len() < MOST_WAITING { mail.arrivals.push(arrival) } else { mail.lost += 1 }
    }

    fn hear(&self, heard: Heard, from: SocketAddrV4) {
        match heard {
            Heard::Pdu(body) => self.post(Ok(body)),
            Heard::LastWord(body) => self.open().arrivals.push(Ok(body)),
            Heard::Malformed(what) => self.post(Err(Notice::MalformedValue { what, from })),
        }
    }
}

pub struct Federate<'a> {
    rti: SocketAddrV4,
    most_entities: usize,
    session: &'a mut Session,
    fom: &'a Fom,
    mailbox: &'a Mailbox,
    directory: Directory,
    ours: Ours<'a>,
    theirs: Theirs<'a>,
}

impl<'a> Federate<'a> {
    pub fn new(
        rti: SocketAddrV4,
        us: &Participant,
        session: &'a mut Session,
        fom: &'a Fom,
        mailbox: &'a Mailbox,
    ) -> Self {
        let (directory, ours, theirs) = (Directory::default(), Ours::new(fom), Theirs::new(us.address));
        Self { rti, most_entities: us.limits.entities, session, fom, mailbox, directory, ours, theirs }
    }

    /// Until the channel closes.
    pub async fn run(&mut self, batches: &mut Receiver<Batch>) -> Result<(), Cause> {
        let mut lasers_due = Instant::now();
        loop {
            let (now, are_lasers_due) = (self.mailbox.open().now, Instant::now() >= lasers_due);
            while let Some(now) = now
                && let Some(event) = self.session.poll_event()
            {
                self.handle_event(event, now)?;
            }
            if are_lasers_due {
                lasers_due = Instant::now() + LASER_INTERVAL;
                let hear = |heard| self.mailbox.hear(heard, self.rti);
                now.inspect(|&now| self.theirs.repeat_lasers(now, &mut self.directory, hear));
            }
            let has_room = self.session.unanswered() < MOST_UNANSWERED;
            let next = async {
                tokio::select! {
                    batch = batches.recv(), if has_room => Some(batch),
                    () = tokio::time::sleep_until(lasers_due) => None,
                }
            };
            match self.session.work(next).await?.flatten() {
                Some(Some(batch)) => self.publish(batch).await?,
                Some(None) => return Ok(()),
                None => {}
            }
        }
    }

    async fn publish(&mut self, Batch { at, pdus, made }: Batch) -> Result<(), Cause> {
        if made.elapsed() > LONGEST_LAG {
            self.mailbox.post(Err(Notice::Lagging { at: self.rti, seconds: made.elapsed().as_secs() }));
        }
        for (done, body) in pdus.iter().enumerate() {
            // A shot names its missile, whose first state follows it.
            if done == 0 || self.ours.lacks(body).is_some() {
                self.register(&pdus[done..], at).await?;
            }
            self.send(body, at);
        }
        Ok(())
    }

    /// Registers all that these PDUs lack, and sends the first state of each, so that what names them is understood.
    ///
    /// The RTI chooses the names: some take a second to reserve one, and never release it.
    async fn register(&mut self, pdus: &[Body], at: Timestamp) -> Result<(), Cause> {
        let lacking = |body| Some((self.ours.lacks(body)?, (self.ours.class_of(body)?, body)));
        // In reverse, so that the earliest state of each stands.
        let new: BTreeMap<_, _> = pdus.iter().rev().filter_map(lacking).collect();
        let calls = new.values().map(|(declared, _)| Call::Register(declared.handle.clone().into()));
        let replies = self.session.call_all(calls).await?.into_iter().map(|reply| Ok(reply?.handle));
        let handles: Vec<_> =
            replies.collect::<Result<_, _>>().map_err(Cause::refusal("register an object"))?;
        let names =
            self.session.call_all(handles.iter().map(|it| Call::ObjectName(it.clone().into()))).await?;
        for ((&subject, &(declared, body)), (handle, name)) in new.iter().zip(handles.into_iter().zip(names))
        {
            self.directory.insert(subject, &name.map_err(Cause::refusal("name an object"))?.name);
            self.ours.insert(subject, handle, declared, body.clone(), at);
            self.send(body, at);
        }
        Ok(())
    }

    fn send(&mut self, body: &Body, at: Timestamp) {
        self.ours.handle_pdu(body, at, &mut self.directory, |call| {
            self.mailbox.open().sent += u64::from(!matches!(call, Call::Delete(_)));
            self.session.send(&call);
        });
    }

    fn handle_event(&mut self, event: Event, now: Timestamp) -> Result<(), Cause> {
        match event {
            Event::Callback(callback) => return self.handle_callback(callback, now),
            Event::Unreadable => self.mailbox.hear(Heard::Malformed("callback".into()), self.rti),
            // It left before our request for its values arrived.
            Event::Refused(exception) if exception.name == "ObjectInstanceNotKnown" => {}
            Event::Refused(exception)
                if ["NotConnected", "FederateNotExecutionMember"].contains(&&*exception.name) =>
            {
                return Err(Cause::Dismissed(exception.to_string()));
            }
            Event::Refused(exception) => {
                self.mailbox.post(Err(Notice::RefusedCall { at: self.rti, why: exception.to_string() }));
            }
        }
        Ok(())
    }

    fn handle_callback(&mut self, callback: Callback, now: Timestamp) -> Result<(), Cause> {
        let hear = |heard| self.mailbox.hear(heard, self.rti);
        match callback {
            Callback::ConnectionLost(why) | Callback::Resigned(why) => {
                return Err(Cause::Dismissed(why.text));
            }
            Callback::PointAnnounced(label) => {
                tracing::info!("HLA: achieving the synchronisation point {:?}", label.text);
                self.session.send(&Call::AchievePoint(Achieved { label: label.text, successfully: true }));
            }
            Callback::Synchronized(label) => tracing::info!("HLA: synchronised at {:?}", label.text),
            Callback::Discover(discovery) => self.discover(discovery),
            Callback::Reflect(update) | Callback::ReflectWithTime(update) => {
                self.theirs.reflect(update, now, &mut self.directory, hear);
            }
            Callback::Receive(update) | Callback::ReceiveWithTime(update) => {
                self.receive(update).into_iter().for_each(hear)
            }
            Callback::Remove(object) | Callback::RemoveWithTime(object) => {
                self.theirs.remove(&object.handle, &mut self.directory).into_iter().for_each(hear);
            }
            Callback::ProvideValues(wanted) => {
                self.ours.provide(&wanted, now, &self.directory).inspect(|call| self.session.send(call));
            }
            Callback::NameReserved(_) => {}
        }
        Ok(())
    }

    /// An object that stands still sends nothing unless it is asked.
    fn discover(&mut self, Discovery { object, class, name }: Discovery) {
        if self.theirs.len() >= OBJECTS_PER_ENTITY * self.most_entities {
            self.mailbox.post(Err(Notice::TooManyEntities { limit: self.most_entities }));
        } else if let Some(declared) = self.fom.find(&class, true) {
            self.session.send(&Call::RequestValues(declared.attributes(&object)));
            self.theirs.discover(object, name, declared);
        }
    }

    fn receive(&self, interaction: Update) -> Option<Heard> {
        let declared = self.fom.find(&interaction.of, false)?;
        Some(match declared.class.decode(&declared.arrange(interaction.values), &self.directory) {
            Ok(body) => Heard::Pdu(body),
            Err(malformed) => Heard::Malformed(format!("{} of {}", malformed.name, declared.class.name)),
        })
    }
}
