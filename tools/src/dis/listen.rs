//! `sortie dis listen` and `sortie dis record`.

use std::io::{self, BufWriter, Write};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, SystemTime};

use clap::{Args, value_parser};
use signal_hook::consts::{SIGINT, SIGTERM};
use sortie_federate::dis::{Backlog, Capture, Notice, PORT, Rotation, Sockets};
use sortie_ops_orders::quantity;

use super::line::{Format, Tally};
use super::options::NetworkOptions;
use crate::failure::Failure;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Two heartbeats.
const SILENCE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Listen {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    watch: Watch,
}

#[derive(Args)]
pub struct Record {
    /// The pcap to create
    file: PathBuf,
    /// Go on in a new file at this size
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(1..=1_000_000))]
    #[arg(default_value_t = Rotation::default().file_bytes / 1_000_000)]
    file_size: u64,
    /// How many files to keep: the first and the latest
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    #[arg(default_value_t = Rotation::default().files)]
    files: u32,
    #[command(flatten)]
    watch: Watch,
}

#[derive(Args)]
struct Watch {
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = quantity::seconds)]
    duration: Option<f64>,
    #[command(flatten)]
    network: NetworkOptions,
}

impl Listen {
    pub fn run(self) -> Result<(), Failure> {
        let (mut out, mut tally) = (BufWriter::new(io::stdout().lock()), Tally::default());
        self.watch.until_stopped(self.watch.open()?, |arrivals| {
            arrivals
                .datagrams()
                .try_for_each(|datagram| self.format.print(datagram, &mut out, &mut tally))?;
            out.flush()
        })
    }
}

impl Record {
    pub fn run(self) -> Result<(), Failure> {
        let sockets = self.watch.open()?;
        let rotation = Rotation { file_bytes: self.file_size * 1_000_000, files: self.files };
        let mut capture = Capture::create(&self.file, rotation).map_err(|error| {
            Failure::bad_input(format!("{error}; name a new file in a folder that exists"))
        })?;
        tracing::info!("recording to {}; {rotation}", self.file.display());
        let opened = jiff::Timestamp::try_from(SystemTime::now() - sockets.now()).map_err(Failure::other)?;
        self.watch.until_stopped(sockets, |arrivals| {
            for datagram in arrivals.datagrams() {
                capture.write_from(*datagram.from.ip(), opened + datagram.at, datagram.bytes)?;
            }
            capture.flush()
        })
    }
}

impl Watch {
    fn open(&self) -> Result<Sockets, Failure> {
        let mut network = self.network.network();
        if !self.network.names_an_address() {
            network.listen = Some(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, PORT));
        }
        Ok(Sockets::open_to_listen(&network)?)
    }

    fn until_stopped(
        &self,
        mut sockets: Sockets,
        mut each: impl FnMut(&Backlog) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        tracing::info!("{sockets}");
        let (mut heard, mut lost, mut told_of_silence, mut stopping) = (0, 0, false, false);
        while !stopping {
            thread::sleep(POLL_INTERVAL);
            let now = sockets.now();
            stopping = interrupted.load(Ordering::Relaxed)
                || self.duration.is_some_and(|end| now.as_secs_f64() >= end);
            let arrivals = sockets.drain();
            each(arrivals)?;
            if lost == 0 && arrivals.lost > 0 {
                tracing::warn!("{}", Notice::Overflow);
            }
            heard += arrivals.datagrams().count();
            lost += arrivals.lost;
            if heard == 0 && !told_of_silence && (now >= SILENCE || stopping) {
                tracing::warn!("{}", Notice::Silence { seconds: now.as_secs() });
                told_of_silence = true;
            }
        }
        tracing::info!("heard {heard} datagrams, and lost {lost}");
        Ok(())
    }
}
