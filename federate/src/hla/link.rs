//! A federation, behind a face that waits only when the RTI is far behind.

use std::net::SocketAddrV4;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, io};

use jiff::Timestamp;
use sortie_dis_pdu::Body;
use sortie_terrain::LatLon;
use tokio::sync::{mpsc, oneshot};

use super::federate::{Batch, Federate, Mailbox};
use super::fom::Fom;
use super::protocol::Session;
use super::{Cause, Error, Federation};
use crate::dis::{Counters, Datagram, Decoder, Encoder, Inbox, Notice, Participant, Request};
use crate::traffic::Traffic;

/// In real time, more ticks than a resumption takes.
const MOST_BATCHES: usize = 512;
/// An RTI that has failed may never answer our resignation.
const LEAVING_AFTER_FAILURE: Duration = Duration::from_secs(5);

type Thread = JoinHandle<Result<(), Cause>>;

/// Its `Display` says who we are, and where. Dropping it resigns.
pub struct Link {
    rti: SocketAddrV4,
    description: String,
    us: Participant,
    opened: Instant,
    encoder: Encoder,
    decoder: Decoder,
    mailbox: Arc<Mailbox>,
    /// The thread resigns when its channel closes.
    thread: Option<(mpsc::Sender<Batch>, Thread)>,
}

impl Link {
    /// Returns once we have published and subscribed.
    pub fn join(federation: Federation, us: Participant) -> Result<Self, Error> {
        let Federation { rti, ref name, ref federate, .. } = federation;
        let description =
            format!("HLA at {rti}: joined {name:?} as {federate:?}, with the address {}", us.address);
        let (mailbox, (batches, outbox)) = (Arc::new(Mailbox::default()), mpsc::channel(MOST_BATCHES));
        let (joined, has_joined) = oneshot::channel();
        let thread = thread::Builder::new().name("hla".into()).spawn({
            let (us, mailbox) = (us.clone(), Arc::clone(&mailbox));
            move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                runtime.block_on(take_part(&federation, &us, &mailbox, outbox, joined))
            }
        });
        let mut link = Self {
            thread: Some((batches, thread.map_err(|why| Error { address: rti, cause: why.into() })?)),
            encoder: Encoder::new(us.exercise, us.version),
            decoder: Decoder::new(us.clone()),
            opened: Instant::now(),
            rti,
            description,
            us,
            mailbox,
        };
        if has_joined.blocking_recv().is_err() {
            link.resign()?;
        }
        Ok(link)
    }

    pub fn counters(&self) -> Counters {
        self.decoder.counters()
    }

    /// How many updates and interactions our traffic has come to.
    pub fn sent(&self) -> u64 {
        self.mailbox.open().sent
    }

    /// See [`Decoder::watch_terrain`].
    pub fn watch_terrain(&mut self, on_terrain: impl Fn(LatLon) -> bool + Send + 'static) {
        self.decoder.watch_terrain(on_terrain);
    }

    /// `at` is exercise time. If the link is lost, [`drain`](Self::drain) says so.
    pub fn publish(&mut self, traffic: &[Traffic], at: Timestamp) {
        let mut batch = Batch::new(at);
        for traffic in traffic {
            self.encoder.encode(traffic, at, |datagram| batch.pdus.extend(bodies(datagram)));
        }
        self.send(batch);
    }

    /// Acknowledges a request as able or unable, and shows its PDU to `capture`.
    pub fn answer(
        &mut self,
        request: &Request,
        outcome: Result<(), &str>,
        at: Timestamp,
        mut capture: impl FnMut(&[u8]),
    ) {
        let mut batch = Batch::new(at);
        self.encoder.answer(request, self.us.address, outcome, at, |datagram| {
            batch.pdus.extend(bodies(datagram));
            capture(datagram);
        });
        self.send(batch);
    }

    fn send(&self, batch: Batch) {
        if let Some((batches, _)) = self.thread.as_ref().filter(|_| !batch.pdus.is_empty()) {
            let _ = batches.blocking_send(batch);
        }
    }

    /// What has arrived since the last call, which should be a tick ago. Each arrival is shown to `capture` as the PDU that it stands for.
    ///
    /// Nothing expires here: an object that does not change is silent until it is deleted.
    pub fn drain(&mut self, at: Timestamp, mut capture: impl FnMut(Datagram<'_>)) -> Result<Inbox, Error> {
        if self.thread.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.resign()?;
        }
        let (mut inbox, now, mut mail) = (Inbox::default(), self.opened.elapsed(), self.mailbox.open());
        mail.now = Some(at);
        let (arrivals, lost) = (std::mem::take(&mut mail.arrivals), std::mem::take(&mut mail.lost));
        drop(mail);
        if lost > 0 {
            self.decoder.diagnostics.note_many(Notice::Swamped { from: self.rti }, lost);
        }
        for arrival in arrivals {
            match arrival {
                Ok(body) => drop(self.encoder.send(body, at, |bytes| {
                    let datagram = Datagram { at: now, from: self.rti, bytes };
                    capture(datagram);
                    self.decoder.handle_datagram(datagram, &mut inbox);
                })),
                Err(notice) => self.decoder.diagnostics.note(notice),
            }
        }
        self.decoder.diagnostics.handle_time(now);
        inbox.notices.append(&mut self.decoder.diagnostics.notices);
        Ok(inbox)
    }

    /// Sends what is left, and takes our objects out of the federation. A second call does nothing.
    pub fn resign(&mut self) -> Result<(), Error> {
        let Some((batches, thread)) = self.thread.take() else { return Ok(()) };
        drop(batches);
        let ending = thread.join().unwrap_or_else(|_| Err(io::Error::other("it panicked").into()));
        ending.map_err(|cause| Error { address: self.rti, cause })
    }
}

fn bodies(datagram: &[u8]) -> impl Iterator<Item = Body> {
    sortie_dis_pdu::decode(datagram).flatten().map(|pdu| pdu.body)
}

async fn take_part(
    federation: &Federation,
    us: &Participant,
    mailbox: &Mailbox,
    mut batches: mpsc::Receiver<Batch>,
    joined: oneshot::Sender<()>,
) -> Result<(), Cause> {
    let mut session = Session::open(federation.rti).await?;
    let membership = async {
        federation.join(&mut session).await?;
        let fom = Fom::declare(&mut session).await?;
        let _ = joined.send(());
        Federate::new(federation.rti, us, &mut session, &fom, mailbox).run(&mut batches).await
    };
    match membership.await {
        Ok(()) => federation.leave(session).await,
        Err(Cause::Session(fault)) => Err(fault.into()),
        Err(cause) => {
            let _ = tokio::time::timeout(LEAVING_AFTER_FAILURE, federation.leave(session)).await;
            Err(cause)
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.resign();
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}
