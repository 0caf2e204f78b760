//! `sortie dis`: watch, record, read and play back DIS traffic. Also the options that link a run.

mod dump;
mod line;
mod listen;
mod options;
mod replay;

use std::fs::File;
use std::path::Path;

use clap::Subcommand;
use sortie_federate::dis::{Datagram, Playback, PlaybackError};

pub use options::{LinkOptions, endpoint};
pub use replay::speed;

use crate::failure::Failure;

#[derive(Subcommand)]
pub enum Command {
    /// Print the PDUs in a pcap, a pcapng or one raw datagram
    Dump(dump::Dump),
    /// Print the PDUs on the network as they arrive, of every exercise
    Listen(listen::Listen),
    /// Record the PDUs on the network in a pcap
    Record(listen::Record),
    /// Send the PDUs of a capture, as they were and at their own pace
    Replay(replay::Replay),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Command::Dump(dump) => dump.run(),
            Command::Listen(listen) => listen.run(),
            Command::Record(record) => record.run(),
            Command::Replay(replay) => replay.run(),
        }
    }
}

/// Shows `each` the DIS datagrams of a file.
fn read(path: &Path, mut each: impl FnMut(Datagram<'_>) -> Result<(), Failure>) -> Result<(), Failure> {
    enum Stop {
        Unreadable(PlaybackError),
        Failed(Failure),
    }
    impl From<PlaybackError> for Stop {
        fn from(error: PlaybackError) -> Self {
            Stop::Unreadable(error)
        }
    }
    let file = File::open(path).map_err(|error| Stop::Unreadable(error.into()));
    match file.and_then(|file| Playback::read(file, |datagram| each(datagram).map_err(Stop::Failed))) {
        Ok(0) => {}
        Ok(skipped) => tracing::info!("skipped {skipped} packets that are not whole DIS datagrams"),
        Err(Stop::Unreadable(why)) => {
            return Err(Failure::bad_input(format!("cannot read {}: {why}", path.display())));
        }
        Err(Stop::Failed(failure)) => return Err(failure),
    }
    Ok(())
}
