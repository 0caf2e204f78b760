//! A STOMP broker, attended to by a thread of its own so that the simulation never waits for it.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use iridium_stomp::{AckMode, ConnError, ConnectOptions, Connection, Frame};
use tracing::subscriber::NoSubscriber;

/// A broker that takes longer than this to answer is taken to be gone.
const PATIENCE: Duration = Duration::from_secs(5);
/// Between attempts to connect, and between checks that a quiet broker is still there.
const PAUSE: Duration = Duration::from_secs(1);
const NAP: Duration = Duration::from_millis(20);
/// Reports are kept for a broker that is away. Past this many, the oldest go.
const MOST_KEPT: usize = 10_000;
const MOST_UNREAD: usize = 64;
/// A little more than the reader's limit on a file, so that it is the reader that refuses.
const MOST_FRAME_BYTES: usize = 17 << 20;

pub struct Settings {
    pub address: String,
    pub login: String,
    pub password: String,
    pub orders: String,
    pub reports: String,
}

pub enum News {
    Connected(String),
    Trouble(String),
    Message(String),
}

#[derive(Default)]
struct Outbox {
    reports: VecDeque<String>,
    /// It is kept until the broker has confirmed it.
    in_hand: Option<String>,
    dropped: usize,
    is_closing: bool,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Outbox>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Outbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Broker {
    outbox: Shared,
    news: Receiver<News>,
    thread: thread::JoinHandle<()>,
}

impl Broker {
    pub fn start(settings: Settings) -> io::Result<Self> {
        let (outbox, (sender, news)) = (Shared::default(), sync_channel(MOST_UNREAD));
        let mut clerk = Clerk { settings, outbox: outbox.clone(), news: sender, last_trouble: None };
        // The library logs every retry. The clerk says each trouble once.
        let work = move || tracing::subscriber::with_default(NoSubscriber::new(), || clerk.work());
        Ok(Self { outbox, news, thread: thread::Builder::new().name("c2sim".into()).spawn(work)? })
    }

    pub fn poll(&self) -> Option<News> {
        self.news.try_recv().ok()
    }

    pub fn is_backed_up(&self) -> bool {
        !self.outbox.lock().reports.is_empty()
    }

    pub fn send(&self, report: String) {
        let mut outbox = self.outbox.lock();
        outbox.reports.push_back(report);
        if outbox.reports.len() > MOST_KEPT {
            outbox.reports.pop_front();
            outbox.dropped += 1;
        }
    }

    /// Gives how many reports were never confirmed.
    pub fn stop(self) -> usize {
        self.outbox.lock().is_closing = true;
        drop(self.news);
        let began = Instant::now();
        while !self.thread.is_finished() && began.elapsed() < PATIENCE {
            thread::sleep(NAP);
        }
        let outbox = self.outbox.lock();
        outbox.dropped + outbox.reports.len() + usize::from(outbox.in_hand.is_some())
    }
}

struct Clerk {
    settings: Settings,
    outbox: Shared,
    news: SyncSender<News>,
    last_trouble: Option<String>,
}

impl Clerk {
    /// The library reconnects too, but backs off for up to half a minute, in which a topic's orders are lost.
    /// So each session has a runtime of its own, and the library's retries end with that.
    fn work(&mut self) {
        loop {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let ending = runtime.map_err(ConnError::Io).and_then(|runtime| runtime.block_on(self.session()));
            let Some(error) = ending.err().filter(|_| !self.outbox.lock().is_closing) else { return };
            let cause = match error {
                ConnError::ServerRejected(refusal) => format!("it refuses: {}", refusal.message),
                ConnError::Io(error) => error.to_string(),
                other => other.to_string(),
            };
            let cause: String = cause.replace(char::is_control, " ").chars().take(300).collect();
            if self.last_trouble.replace(cause.clone()).as_ref() != Some(&cause) {
                let words = format!("no connection to {} ({cause}); trying again", self.settings.address);
                _ = self.news.send(News::Trouble(words));
            }
            thread::sleep(PAUSE);
        }
    }

    /// It ends well only when the run does.
    async fn session(&mut self) -> Result<(), ConnError> {
        let Settings { address, login, password, orders, .. } = &self.settings;
        let options = ConnectOptions::new()
            .connect_timeout(PATIENCE)
            .disconnect_timeout(PAUSE)
            .max_frame_size(MOST_FRAME_BYTES);
        let connection =
            Connection::connect_with_options(address, login, password, Connection::NO_HEARTBEAT, options)
                .await?;
        let mut messages = connection.subscribe(orders, AckMode::Auto).await?.into_receiver();
        probe(&connection).await?;
        self.last_trouble = None;
        _ = self
            .news
            .send(News::Connected(format!("connected to {address}, and taking orders from {orders}")));

        let listen = async {
            while let Some(frame) = messages.recv().await {
                let text = encoding_rs::UTF_8.decode(&frame.body).0;
                // Most of a topic is everyone's reports, our own among them.
                if !text.contains("ReportBody>") {
                    _ = self.news.send(News::Message(text.into_owned()));
                }
            }
            Err(ConnError::Protocol(format!("the subscription to {orders} has ended")))
        };
        tokio::select! {
            ending = listen => ending,
            ending = self.speak(&connection) => ending,
        }?;
        connection.close().await
    }

    async fn speak(&self, connection: &Connection) -> Result<(), ConnError> {
        let mut heard = Instant::now();
        loop {
            let (report, is_closing) = {
                let mut outbox = self.outbox.lock();
                outbox.in_hand = outbox.in_hand.take().or_else(|| outbox.reports.pop_front());
                (outbox.in_hand.clone(), outbox.is_closing)
            };
            match report {
                Some(report) => {
                    let frame = Frame::new("SEND").header("destination", &self.settings.reports);
                    let frame =
                        frame.header("content-type", "application/xml;charset=utf-8").set_body(report);
                    connection.send_frame_confirmed(frame, PATIENCE).await?;
                    self.outbox.lock().in_hand = None;
                }
                None if is_closing => return Ok(()),
                None if heard.elapsed() >= PAUSE => probe(connection).await?,
                None => {
                    tokio::time::sleep(NAP).await;
                    continue;
                }
            }
            heard = Instant::now();
        }
    }
}

/// STOMP has no ping, but a broker confirms an empty transaction, after all that was sent before it.
async fn probe(connection: &Connection) -> Result<(), ConnError> {
    connection.begin("probe").await?;
    connection.send_frame_confirmed(Frame::new("ABORT").header("transaction", "probe"), PATIENCE).await
}
