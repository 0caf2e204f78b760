//! Datagrams that wait for the next tick.

use std::net::SocketAddrV4;
use std::ops::Range;
use std::time::Duration;

use crate::dis::Datagram;

/// Over a second and a half of Entity States at 100,000 a second.
const MOST_BYTES: usize = 32_000_000;

type Entry = (Duration, SocketAddrV4, Range<usize>);

#[derive(Default)]
pub struct Backlog {
    entries: Vec<Entry>,
    bytes: Vec<u8>,
    /// Datagrams that found no room, here or in the system's buffer.
    pub lost: u64,
}

impl Backlog {
    pub(super) fn push(&mut self, Datagram { at, from, bytes }: Datagram<'_>) {
        let place = self.bytes.len()..self.bytes.len() + bytes.len();
        if place.end + self.entries.len() * size_of::<Entry>() > MOST_BYTES {
            self.lost += 1;
        } else {
            self.bytes.extend_from_slice(bytes);
            self.entries.push((at, from, place));
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.bytes.clear();
        self.lost = 0;
    }

    pub fn datagrams(&self) -> impl Iterator<Item = Datagram<'_>> {
        self.entries.iter().map(|&(at, from, ref place)| Datagram {
            at,
            from,
            bytes: &self.bytes[place.clone()],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_that_nobody_drains_stops_growing_and_counts_what_it_loses() {
        for bytes in [&[][..], &[7; 60_000]] {
            let mut backlog = Backlog::default();
            let datagram = Datagram { at: Duration::ZERO, from: "127.0.0.1:1".parse().unwrap(), bytes };
            (0..1_000_000).for_each(|_| backlog.push(datagram));
            let kept = backlog.datagrams().count();
            assert!(kept * (bytes.len() + size_of::<Entry>()) <= MOST_BYTES + size_of::<Entry>());
            assert_eq!(kept as u64 + backlog.lost, 1_000_000);
        }
    }
}
