//! What the loop asks of anything that joins a run to the world outside it.

use std::thread;

use sortie_federate::dis::{self, Counters, Inbox, Request};
use sortie_federate::hla;
use sortie_federate::traffic::Traffic;

use super::pace::NAP;
use super::tape::Tape;
use crate::failure::Failure;

/// A link hears for this run and speaks for it. What one link hears, no other is given.
pub trait Link {
    /// What has arrived since the last call, without waiting. A failure ends the run.
    fn drain(&mut self, tape: &mut Tape) -> Result<Inbox, Failure>;

    /// Answers a request that this link brought.
    fn answer(&mut self, request: &Request, outcome: Result<(), &str>, tape: &mut Tape);

    /// Called at every turn of the loop, even with no traffic. The traffic is on the tape already.
    fn publish(&mut self, traffic: &[Traffic], tape: &mut Tape);

    /// Its kind, and its counts so far.
    fn health(&self) -> (&'static str, Counters);

    /// Says what is still to be said, and logs its counts.
    fn close(&mut self, tape: &mut Tape) -> Result<(), Failure>;
}

impl Link for dis::Link {
    fn drain(&mut self, tape: &mut Tape) -> Result<Inbox, Failure> {
        Ok(self.drain(|datagram| tape.received(datagram)))
    }

    fn answer(&mut self, request: &Request, outcome: Result<(), &str>, tape: &mut Tape) {
        self.answer(request, outcome, tape.at, |datagram| tape.sent(datagram));
    }

    fn publish(&mut self, traffic: &[Traffic], tape: &mut Tape) {
        traffic.iter().for_each(|traffic| self.publish(traffic, tape.at, |_| ()));
        self.repeat_farewells(tape.at, |datagram| tape.sent(datagram));
    }

    fn health(&self) -> (&'static str, Counters) {
        ("DIS", self.counters())
    }

    fn close(&mut self, tape: &mut Tape) -> Result<(), Failure> {
        while self.repeat_farewells(tape.at, |datagram| tape.sent(datagram)) {
            thread::sleep(NAP);
        }
        tracing::info!("{}", self.counters());
        Ok(())
    }
}

/// A federation, and the bridge to its RTI if this run started one.
pub struct Hla {
    // Dropped in this order, so that the bridge is there for the resignation.
    pub link: hla::Link,
    pub _bridge: Option<hla::Bridge>,
}

impl Link for Hla {
    fn drain(&mut self, tape: &mut Tape) -> Result<Inbox, Failure> {
        Ok(self.link.drain(tape.at, |datagram| tape.received(datagram))?)
    }

    fn answer(&mut self, request: &Request, outcome: Result<(), &str>, tape: &mut Tape) {
        self.link.answer(request, outcome, tape.at, |datagram| tape.sent(datagram));
    }

    fn publish(&mut self, traffic: &[Traffic], tape: &mut Tape) {
        self.link.publish(traffic, tape.at);
    }

    fn health(&self) -> (&'static str, Counters) {
        ("HLA", self.link.counters())
    }

    fn close(&mut self, _: &mut Tape) -> Result<(), Failure> {
        let resigned = self.link.resign();
        tracing::info!("HLA: sent {} updates and interactions, {}", self.link.sent(), self.link.counters());
        Ok(resigned?)
    }
}
