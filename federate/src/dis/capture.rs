//! Writes datagrams to pcap files, within a bound on disk use.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use etherparse::PacketBuilder;
use pcap_file::Endianness;
use pcap_file::pcap::{PcapHeader, PcapWriteError, PcapWriter, RawPcapPacket};

use super::PORT;

const FILE_HEADER_BYTES: u64 = 24;
const PACKET_HEADER_BYTES: u64 = 16;
/// A locally administered address, which is no real card's.
const SOURCE_MAC: [u8; 6] = [2, 0, 0, 0, 0, 1];

/// When a capture goes on in a new file, and how many files it keeps: the first, and the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    pub file_bytes: u64,
    /// At least 2.
    pub files: u32,
}

impl Default for Rotation {
    fn default() -> Self {
        Self { file_bytes: 1_000_000_000, files: 10 }
    }
}

impl fmt::Display for Rotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, megabytes) = (self.files, self.file_bytes as f64 / 1e6);
        write!(f, "at most {files} files of {megabytes} MB are kept: the first and the latest")
    }
}

/// `traffic.pcap`, then `traffic-0002.pcap` and so on: classic little-endian pcap, all on UDP port 3000.
pub struct Capture {
    first: PathBuf,
    rotation: Rotation,
    /// Of the open file, from 1.
    number: u32,
    file_bytes: u64,
    writer: PcapWriter<BufWriter<File>>,
    frame: Vec<u8>,
}

impl Capture {
    /// Never replaces a file.
    pub fn create(path: &Path, rotation: Rotation) -> io::Result<Self> {
        Ok(Self {
            writer: open(path)?,
            first: path.into(),
            rotation: Rotation { files: rotation.files.max(2), ..rotation },
            number: 1,
            file_bytes: FILE_HEADER_BYTES,
            frame: Vec::new(),
        })
    }

    /// Records a datagram of our own.
    pub fn write(&mut self, at: jiff::Timestamp, datagram: &[u8]) -> io::Result<()> {
        self.write_from(Ipv4Addr::LOCALHOST, at, datagram)
    }

    pub fn write_from(&mut self, host: Ipv4Addr, at: jiff::Timestamp, datagram: &[u8]) -> io::Result<()> {
        let (Ok(ts_sec), Ok(ts_frac)) = (at.as_second().try_into(), at.subsec_microsecond().try_into())
        else {
            return Err(io::Error::other(format!("pcap holds times from 1970 to 2105, and not {at}")));
        };
        self.frame.clear();
        PacketBuilder::ethernet2(SOURCE_MAC, [0xFF; 6])
            .ipv4(host.octets(), Ipv4Addr::BROADCAST.octets(), 64)
            .udp(PORT, PORT)
            .write(&mut self.frame, datagram)
            .map_err(io::Error::other)?;
        let length = self.frame.len() as u32;
        let bytes = PACKET_HEADER_BYTES + u64::from(length);
        if self.file_bytes + bytes > self.rotation.file_bytes && self.file_bytes > FILE_HEADER_BYTES {
            self.rotate()?;
        }
        self.file_bytes += bytes;
        let data = Cow::Borrowed(&self.frame[..]);
        let packet = RawPcapPacket { ts_sec, ts_frac, incl_len: length, orig_len: length, data };
        self.writer.write_raw_packet(&packet).map(drop).map_err(io_error)
    }

    /// Dropping a capture flushes it too, but hides any error.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(io_error)
    }

    fn rotate(&mut self) -> io::Result<()> {
        self.flush()?;
        let next = self.path(self.number + 1);
        self.writer = open(&next)?;
        (self.number, self.file_bytes) = (self.number + 1, FILE_HEADER_BYTES);
        tracing::info!("the capture goes on in {}; {}", next.display(), self.rotation);
        if self.number > self.rotation.files {
            let oldest = self.path(self.number - self.rotation.files + 1);
            // The operator may have moved it to safety.
            if fs::remove_file(&oldest).is_ok() {
                tracing::warn!("removed {} to keep the capture within its bound", oldest.display());
            }
        }
        Ok(())
    }

    fn path(&self, number: u32) -> PathBuf {
        let mut name = self.first.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number:04}.pcap"));
        self.first.with_file_name(name)
    }
}

fn open(path: &Path) -> io::Result<PcapWriter<BufWriter<File>>> {
    let file = File::create_new(path).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot create {}: {error}", path.display()))
    })?;
    let header = PcapHeader { endianness: Endianness::Little, snaplen: 1 << 18, ..PcapHeader::default() };
    PcapWriter::with_header(BufWriter::with_capacity(1 << 16, file), header).map_err(io_error)
}

fn io_error(error: PcapWriteError) -> io::Error {
    match error {
        PcapWriteError::Io(error) | PcapWriteError::FieldWriteFailed(_, error) => error,
        other => io::Error::other(other),
    }
}
