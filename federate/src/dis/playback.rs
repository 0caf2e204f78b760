//! Reads the DIS datagrams of a file: a pcap, a pcapng, or one raw datagram or Ethernet frame.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::time::Duration;

use etherparse::defrag::IpDefragPool;
use etherparse::{IpNumber, NetSlice, SlicedPacket, UdpHeaderSlice};
use pcap_file::DataLink;
use pcap_file::pcap::PcapReader;
use pcap_file::pcapng::{Block, PcapNgReader};

use super::{Datagram, PORT};

const PCAP_MAGICS: [u32; 2] = [0xA1B2_C3D4, 0xA1B2_3C4D];
const PCAPNG_MAGIC: u32 = 0x0A0D_0D0A;
const LONGEST_FRAME_BYTES: u64 = 65_535 + 14;
/// A fragment waits for this many packets, so that those whose fellows were lost do not pile up.
const FRAGMENT_PATIENCE: u64 = 1024;

#[derive(Debug, thiserror::Error)]
pub enum PlaybackError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a pcap, a pcapng or a datagram of DIS 6 or 7")]
    NotDis,
    #[error("it is damaged or cut short after {packets} packets")]
    Damaged { packets: u64 },
    #[error("its link type is {0:?}; capture on Ethernet, loopback, raw IP or Linux's \"any\"")]
    LinkType(DataLink),
}

/// A file, read once from start to end in constant memory.
#[derive(Default)]
pub struct Playback {
    packets: u64,
    datagrams: u64,
    /// Besides the usual one, the ports on which a sound PDU has been seen.
    ports: BTreeSet<u16>,
    fragments: IpDefragPool<u64>,
}

impl Playback {
    /// Calls `each` with every DIS datagram, until it fails. Gives the number of other packets, which are skipped.
    pub fn read<E: From<PlaybackError>>(
        mut file: impl Read,
        mut each: impl FnMut(Datagram<'_>) -> Result<(), E>,
    ) -> Result<u64, E> {
        let mut start = Vec::new();
        (&mut file).take(LONGEST_FRAME_BYTES + 1).read_to_end(&mut start).map_err(PlaybackError::Io)?;
        let magic = start.first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let (file, mut playback) = (start.as_slice().chain(file), Self::default());
        if PCAP_MAGICS.contains(&magic) || PCAP_MAGICS.contains(&magic.swap_bytes()) {
            playback.read_pcap(file, &mut each)?;
        } else if magic == PCAPNG_MAGIC {
            playback.read_pcapng(file, &mut each)?;
        } else if start.len() as u64 <= LONGEST_FRAME_BYTES {
            return playback.read_one(&start, &mut each).map(|()| 0);
        } else {
            return Err(PlaybackError::NotDis.into());
        }
        Ok(playback.packets - playback.datagrams)
    }

    fn read_pcap<E: From<PlaybackError>>(
        &mut self,
        file: impl Read,
        each: &mut impl FnMut(Datagram<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut reader = PcapReader::new(file).map_err(|_| self.damaged())?;
        let link = reader.header().datalink;
        while let Some(packet) = reader.next_packet() {
            let packet = packet.map_err(|_| self.damaged())?;
            self.handle_frame(link, packet.timestamp(), packet.data(), each)?;
        }
        Ok(())
    }

    fn read_pcapng<E: From<PlaybackError>>(
        &mut self,
        file: impl Read,
        each: &mut impl FnMut(Datagram<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut reader = PcapNgReader::new(file).map_err(|_| self.damaged())?;
        while let Some(block) = reader.next_block() {
            let (block, state) = block.map_err(|_| self.damaged())?;
            let (interface, at, frame) = match block {
                Block::EnhancedPacket(packet) => (packet.interface_id, packet.timestamp, packet.data),
                Block::SimplePacket(packet) => (0, Duration::ZERO, packet.data),
                _ => continue,
            };
            let link = state.interfaces().get(interface as usize).ok_or_else(|| self.damaged())?.linktype;
            self.handle_frame(link, at, &frame, each)?;
        }
        Ok(())
    }

    fn read_one<E: From<PlaybackError>>(
        &mut self,
        bytes: &[u8],
        each: &mut impl FnMut(Datagram<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.handle_frame(DataLink::ETHERNET, Duration::ZERO, bytes, each)?;
        match bytes {
            _ if self.datagrams > 0 => Ok(()),
            [6 | 7, ..] => each(Datagram {
                at: Duration::ZERO,
                from: SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0),
                bytes,
            }),
            _ => Err(PlaybackError::NotDis.into()),
        }
    }

    fn handle_frame<E: From<PlaybackError>>(
        &mut self,
        link: DataLink,
        at: Duration,
        frame: &[u8],
        each: &mut impl FnMut(Datagram<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.packets += 1;
        let ip_after = |header_bytes| SlicedPacket::from_ip(frame.get(header_bytes..).unwrap_or_default());
        let Ok(packet) = (match link {
            DataLink::ETHERNET => SlicedPacket::from_ethernet(frame),
            DataLink::RAW | DataLink::IPV4 | DataLink::IPV6 => ip_after(0),
            DataLink::NULL | DataLink::LOOP => ip_after(4),
            DataLink::LINUX_SLL => ip_after(16),
            DataLink::LINUX_SLL2 => ip_after(20),
            other => return Err(PlaybackError::LinkType(other).into()),
        }) else {
            return Ok(());
        };
        let Some(ip) = packet.ip_payload().filter(|ip| ip.ip_number == IpNumber::UDP) else { return Ok(()) };
        if ip.fragmented {
            self.fragments.retain(|seen| self.packets - seen < FRAGMENT_PATIENCE);
        }
        let joined = self.fragments.process_sliced_packet(&packet, self.packets, ()).ok().flatten();
        let udp = match &joined {
            Some(whole) => &whole.payload[..],
            None if ip.fragmented => return Ok(()),
            None => ip.payload,
        };
        let Ok(header) = UdpHeaderSlice::from_slice(udp) else { return Ok(()) };
        let bytes = &udp[header.slice().len()..];
        if !self.is_dis(header.destination_port(), bytes) {
            return Ok(());
        }
        let host = match &packet.net {
            Some(NetSlice::Ipv4(ip)) => ip.header().source_addr(),
            _ => Ipv4Addr::UNSPECIFIED,
        };
        self.datagrams += 1;
        each(Datagram { at, from: SocketAddrV4::new(host, header.source_port()), bytes })
    }

    fn is_dis(&mut self, port: u16, bytes: &[u8]) -> bool {
        // The decoder forgives a length of zero, which many other protocols have in that place.
        let is_sound =
            || bytes.get(8..10) != Some(&[0, 0]) && sortie_dis_pdu::decode(bytes).all(|pdu| pdu.is_ok());
        port == PORT || self.ports.contains(&port) || is_sound() && self.ports.insert(port)
    }

    fn damaged(&self) -> PlaybackError {
        PlaybackError::Damaged { packets: self.packets }
    }
}
