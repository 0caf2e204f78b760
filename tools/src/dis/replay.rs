//! `sortie dis replay`.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use clap::Args;
use sortie_federate::dis::{Notice, Sockets};

use super::options::NetworkOptions;
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("dis", |dis| dis.required(true)), mut_arg("listen", |listen| listen.hide(true)))]
pub struct Replay {
    /// A pcap, a pcapng or one raw datagram
    file: PathBuf,
    /// How many times faster than it was recorded
    #[arg(long, value_name = "FACTOR|max", default_value = "1", value_parser = speed)]
    speed: f64,
    #[command(flatten)]
    network: NetworkOptions,
}

impl Replay {
    pub fn run(self) -> Result<(), Failure> {
        let sockets = Sockets::open_to_send(&self.network.network())?;
        tracing::info!("{sockets}");
        let (mut datagrams, mut unsent) = (0_u64, 0_u64);
        let mut first = None;
        super::read(&self.file, |datagram| {
            let (recorded, began) = *first.get_or_insert_with(|| (datagram.at, sockets.now()));
            let due_s = datagram.at.saturating_sub(recorded).as_secs_f64() / self.speed;
            let due = Duration::try_from_secs_f64(due_s).unwrap_or(Duration::MAX);
            thread::sleep(due.saturating_sub(sockets.now() - began));
            datagrams += 1;
            sockets.send(datagram.bytes, |to, why| {
                if unsent == 0 {
                    tracing::warn!("{}", Notice::Unsent { to, why: why.to_string() });
                }
                unsent += 1;
            });
            Ok(())
        })?;
        if unsent > 0 {
            return Err(Failure::other(format!("{unsent} sends of {datagrams} datagrams failed")));
        }
        tracing::info!("sent {datagrams} datagrams");
        Ok(())
    }
}

/// `max` is infinity.
pub fn speed(text: &str) -> Result<f64, &'static str> {
    let factor = if text.eq_ignore_ascii_case("max") { Some(f64::INFINITY) } else { text.parse().ok() };
    factor.filter(|&factor| factor > 0.0).ok_or("write a factor above zero, such as 0.5 or 10, or max")
}
