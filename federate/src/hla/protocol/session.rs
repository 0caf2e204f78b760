//! A session with an RTI. It outlasts its TCP connection: no call or callback is lost or repeated in a resumption.

use std::collections::VecDeque;
use std::future::pending;
use std::io;
use std::net::SocketAddrV4;
use std::time::Duration;

use bytes::{BufMut, BytesMut};
use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::ledger::{Frame, Garbled, Ledger, distance, kind};
use super::{Call, Callback, CallbackEnvelope, Exception, Reply, ResponseEnvelope};

const PROTOCOL_VERSION: u32 = 1;
const CALLBACK_SUCCEEDED: [u8; 2] = [0x0A, 0];
/// The protocol asks for one a minute. More of them let us notice a loss in seconds.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// A connection that is silent for this long is taken for dropped.
const SILENCE: Duration = Duration::from_secs(6);
/// No attempt to resume begins later than this after the RTI's last word.
const RESUME_WITHIN: Duration = Duration::from_secs(12);
const RESUME_PAUSE: Duration = Duration::from_millis(200);
/// For a connection and the answer to its first frame.
const GREETING: Duration = Duration::from_secs(4);
/// For an RTI that keeps the connection alive, but answers no call.
const STALL: Duration = Duration::from_secs(60);
const READ_BYTES: usize = 64 << 10;

/// Why a session did not open, or is over.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot connect: {0}")]
    Unreachable(io::Error),
    #[error("what answers there does not speak the HLA 4 Federate Protocol")]
    Garbled,
    #[error("the RTI refused a session, with status {0}")]
    Unwelcome(u32),
    #[error("lost the RTI ({dropped}), and the session cannot be resumed ({why})")]
    Lost { dropped: io::Error, why: String },
    #[error("lost the RTI: it has answered no call for {} s", STALL.as_secs())]
    Stalled,
    #[error("lost the RTI: it ended our session")]
    Terminated,
}

impl From<Garbled> for Fault {
    fn from(_: Garbled) -> Self {
        Self::Garbled
    }
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Callback(Callback),
    /// A callback that could not be read.
    Unreadable,
    /// Of a call whose reply nobody waited for.
    Refused(Exception),
}

/// It does its work, heartbeats included, only while one of its methods is awaited.
pub struct Session {
    address: SocketAddrV4,
    stream: TcpStream,
    incoming: BytesMut,
    ledger: Ledger,
    events: VecDeque<Event>,
    /// The number of the first call that is waited for, and a place for each reply from there on.
    first_awaited: u32,
    replies: Vec<Option<Result<Reply, Exception>>>,
    unanswered: usize,
    is_terminated: bool,
    heard: Instant,
    answered: Instant,
    next_heartbeat: Instant,
}

impl Session {
    pub async fn open(address: SocketAddrV4) -> Result<Self, Fault> {
        let mut ledger = Ledger::new();
        ledger.push(kind::NEW_SESSION, |payload| payload.put_u32(PROTOCOL_VERSION));
        let (stream, incoming, mut status) = greet(address, ledger.unwritten(), kind::SESSION_STATUS).await?;
        match status.word()? {
            0 => ledger.session = status.session,
            refusal => return Err(Fault::Unwelcome(refusal)),
        }
        ledger.handle_frame(&status);
        ledger.rewind(0);
        let now = Instant::now();
        Ok(Self {
            address,
            stream,
            incoming,
            ledger,
            events: VecDeque::new(),
            first_awaited: 0,
            replies: Vec::new(),
            unanswered: 0,
            is_terminated: false,
            heard: now,
            answered: now,
            next_heartbeat: now + HEARTBEAT,
        })
    }

    /// Makes a call without waiting. If the RTI refuses it, an [`Event`] says so.
    pub fn send(&mut self, call: &Call) {
        self.unanswered += 1;
        self.ledger.push(kind::CALL, |payload| call.encode(payload));
    }

    pub fn unanswered(&self) -> usize {
        self.unanswered
    }

    pub async fn call(&mut self, call: Call) -> Result<Result<Reply, Exception>, Fault> {
        self.call_all([call]).await?.pop().ok_or(Fault::Garbled)
    }

    /// Makes all the calls in one round trip, and gives their replies in the same order.
    pub async fn call_all(
        &mut self,
        calls: impl IntoIterator<Item = Call>,
    ) -> Result<Vec<Result<Reply, Exception>>, Fault> {
        self.first_awaited = self.ledger.next_number();
        self.replies = calls.into_iter().map(|call| self.send(&call)).map(|()| None).collect();
        for at in 0..self.replies.len() {
            while self.replies[at].is_none() {
                self.work(pending::<()>()).await?;
            }
        }
        Ok(self.replies.drain(..).flatten().collect())
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Ends the session, once every call has been answered.
    pub async fn close(mut self) -> Result<(), Fault> {
        while self.unanswered > 0 {
            self.work(pending::<()>()).await?;
        }
        self.ledger.push(kind::TERMINATE, |_| ());
        while !self.is_terminated {
            self.work(pending::<()>()).await?;
        }
        Ok(())
    }

    /// Reads or writes once, unless `other` finishes first. `other` must be safe to cancel; this is not.
    pub async fn work<T>(&mut self, other: impl Future<Output = T>) -> Result<Option<T>, Fault> {
        if self.is_terminated {
            return Err(Fault::Terminated);
        }
        self.incoming.reserve(READ_BYTES);
        let ((mut reader, mut writer), unwritten) = (self.stream.split(), self.ledger.unwritten());
        let outcome = tokio::select! {
            read = read(&mut reader, &mut self.incoming) => read.map(|()| self.heard = Instant::now()),
            written = writer.write(unwritten), if !unwritten.is_empty() => {
                written.map(|bytes| self.ledger.handle_written(bytes))
            }
            () = sleep_until(self.next_heartbeat) => self.beat(),
            output = other => return Ok(Some(output)),
        };
        if let Err(dropped) = outcome {
            self.resume(dropped).await?;
        }
        while let Some(frame) = Frame::take(&mut self.incoming)? {
            self.handle_frame(frame)?;
        }
        if self.answered.elapsed() > STALL { Err(Fault::Stalled) } else { Ok(None) }
    }

    fn beat(&mut self) -> io::Result<()> {
        self.next_heartbeat = Instant::now() + HEARTBEAT;
        self.ledger.push(kind::HEARTBEAT, |_| ());
        if self.heard.elapsed() < SILENCE { Ok(()) } else { Err(silent_for(SILENCE)) }
    }

    fn handle_frame(&mut self, mut frame: Frame) -> Result<(), Garbled> {
        self.ledger.handle_frame(&frame);
        match frame.kind {
            kind::CALL_RESPONSE => {
                let at = distance(self.first_awaited, frame.word()?);
                let reply = ResponseEnvelope::decode(frame.payload).map_err(|_| Garbled)?.into_reply();
                match self.replies.get_mut(at) {
                    Some(place) => *place = Some(reply),
                    None => self.events.extend(reply.err().map(Event::Refused)),
                }
                self.unanswered = self.unanswered.saturating_sub(1);
                (self.answered, self.next_heartbeat) = (self.heard, self.heard + HEARTBEAT);
            }
            kind::CALLBACK => {
                self.ledger.push(kind::CALLBACK_RESPONSE, |payload| {
                    payload.put_u32(frame.number);
                    payload.put_slice(&CALLBACK_SUCCEEDED);
                });
                self.events.extend(match CallbackEnvelope::decode(frame.payload) {
                    Ok(envelope) => envelope.callback.map(Event::Callback),
                    Err(_) => Some(Event::Unreadable),
                });
            }
            kind::HEARTBEAT_RESPONSE if self.unanswered == 0 => self.answered = self.heard,
            kind::TERMINATED => self.is_terminated = true,
            _ => {}
        }
        Ok(())
    }

    async fn resume(&mut self, dropped: io::Error) -> Result<(), Fault> {
        tracing::warn!("HLA at {}: the connection dropped ({dropped}); trying to resume", self.address);
        let request = self.ledger.resume_request();
        let (stream, incoming, mut status) = loop {
            sleep(RESUME_PAUSE).await;
            match greet(self.address, &request, kind::RESUME_STATUS).await {
                Ok(greeted) => break greeted,
                Err(_) if self.heard.elapsed() < RESUME_WITHIN => {}
                Err(fault) => return Err(Fault::Lost { dropped, why: fault.to_string() }),
            }
        };
        let why = match status.word()? {
            0 => {
                self.ledger.rewind(status.word()?);
                (self.stream, self.incoming, self.heard) = (stream, incoming, Instant::now());
                tracing::info!("HLA at {}: resumed the session", self.address);
                return Ok(());
            }
            1 => "the RTI no longer knows it".into(),
            2 => "the RTI no longer has the messages that we missed".into(),
            other => format!("the RTI refused, with status {other}"),
        };
        Err(Fault::Lost { dropped, why })
    }
}

/// Connects and says `first`. Gives the connection, what has been read beyond the answer, and the answer.
async fn greet(
    address: SocketAddrV4,
    first: &[u8],
    answer: u32,
) -> Result<(TcpStream, BytesMut, Frame), Fault> {
    let greeting = async {
        let (mut stream, mut incoming) = (TcpStream::connect(address).await?, BytesMut::new());
        stream.set_nodelay(true)?;
        stream.write_all(first).await?;
        loop {
            match Frame::take(&mut incoming) {
                Ok(None) => read(&mut stream, &mut incoming).await?,
                Ok(Some(frame)) if frame.kind == answer => return Ok(Some((stream, incoming, frame))),
                _ => return Ok(None),
            }
        }
    };
    let greeted = timeout(GREETING, greeting).await.unwrap_or_else(|_| Err(silent_for(GREETING)));
    greeted.map_err(Fault::Unreachable)?.ok_or(Fault::Garbled)
}

async fn read(from: &mut (impl AsyncReadExt + Unpin), into: &mut BytesMut) -> io::Result<()> {
    match from.read_buf(into).await? {
        0 => Err(io::Error::other("the other end closed the connection")),
        _ => Ok(()),
    }
}

fn silent_for(span: Duration) -> io::Error {
    io::Error::other(format!("no answer for {} s", span.as_secs()))
}
