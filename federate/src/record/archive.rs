//! A file of values that later releases can read, and that shows any damage.
//!
//! It is 16 bytes that say its kind, its format as a little-endian `u32`, and blocks. A block has four such
//! numbers (its packed size, its unpacked size, the checksum of its bytes, and the checksum of all that came
//! before outside blocks' bytes) and then LZ4. An empty block ends the file. Unpacked and joined, the blocks
//! are MessagePack with the fields' names.
//!
//! `put` and `next_value` are generic, so a value's code is compiled only in the crate that stores it.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;

use crc32fast::Hasher;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that a block unpacks to.
const BLOCK_BYTES: usize = 1 << 20;
const HEADING_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    magic: &'static [u8; 16],
    pub name: &'static str,
    pub format: u32,
}

impl Kind {
    pub const CHECKPOINT: Kind = Kind { magic: b"SortieCheckpoint", name: "a checkpoint", format: 1 };
    pub const INPUTS: Kind = Kind { magic: b"SortieLiveInputs", name: "the inputs of a live run", format: 1 };
}

/// Unpacked. It bounds the memory that a file can ask for.
pub const MOST_VALUE_BYTES: u64 = 2 << 30;

/// Each reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is not {}", .0.name)]
    Foreign(Kind),
    #[error("is {}, and not {}", .found.name, .wanted.name)]
    OtherKind { found: Kind, wanted: Kind },
    #[error("has the newer format {found}, and this Sortie reads format {known}")]
    Newer { found: u32, known: u32 },
    #[error("is damaged: the block at byte {0} does not match its checksum")]
    Checksum(u64),
    #[error("is damaged: it is cut short")]
    CutShort,
    #[error("is damaged: {0}")]
    Malformed(String),
}

pub struct Writer {
    file: File,
    block: Vec<u8>,
    chain: Hasher,
    unpacked_bytes: u64,
    file_bytes: u64,
}

impl Writer {
    pub fn new(mut file: File, kind: Kind) -> io::Result<Self> {
        let (heading, mut chain) = ([kind.magic, &kind.format.to_le_bytes()[..]].concat(), Hasher::new());
        chain.update(&heading);
        file.write_all(&heading)?;
        Ok(Self { file, block: Vec::new(), chain, unpacked_bytes: 0, file_bytes: HEADING_BYTES as u64 })
    }

    pub fn put(&mut self, value: &impl Serialize) -> io::Result<()> {
        let before = self.unpacked_bytes;
        rmp_serde::encode::write_named(self, value).map_err(cause)?;
        if self.unpacked_bytes - before > MOST_VALUE_BYTES {
            return Err(io::Error::other(format!("it is over the limit of {} GiB", MOST_VALUE_BYTES >> 30)));
        }
        Ok(())
    }

    /// Without the fields' names, for what there is very much of. Fields can still be added at the end.
    pub fn put_tersely(&mut self, value: &impl Serialize) -> io::Result<()> {
        rmp_serde::encode::write(self, value).map_err(cause)
    }

    pub fn file_bytes(&self) -> u64 {
        self.file_bytes
    }

    /// Marks the file as whole.
    pub fn finish(mut self) -> io::Result<File> {
        self.flush()?;
        self.write_block().map(|()| self.file)
    }

    fn write_block(&mut self) -> io::Result<()> {
        let packed = if self.block.is_empty() { Vec::new() } else { lz4_flex::block::compress(&self.block) };
        let numbers = [packed.len() as u32, self.block.len() as u32, crc32fast::hash(&packed)];
        let numbers = numbers.map(u32::to_le_bytes);
        self.chain.update(numbers.as_flattened());
        let bytes = [numbers.as_flattened(), &self.chain.clone().finalize().to_le_bytes(), &packed].concat();
        self.block.clear();
        self.file_bytes += bytes.len() as u64;
        self.file.write_all(&bytes)
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK_BYTES {
            self.write_block()?;
        }
        let count = bytes.len().min(BLOCK_BYTES - self.block.len());
        self.block.extend_from_slice(&bytes[..count]);
        self.unpacked_bytes += count as u64;
        Ok(count)
    }

    /// What has been put so far will outlast the process.
    fn flush(&mut self) -> io::Result<()> {
        if self.block.is_empty() { Ok(()) } else { self.write_block() }
    }
}

/// The encoder's own words would hide that the disk is full.
fn cause(error: rmp_serde::encode::Error) -> io::Error {
    match error {
        rmp_serde::encode::Error::InvalidValueWrite(error) => error.into(),
        other => io::Error::other(other),
    }
}

struct Blocks {
    file: BufReader<File>,
    chain: Hasher,
    packed: Vec<u8>,
}

impl Blocks {
    fn start(mut file: BufReader<File>, kind: Kind) -> Result<Self, Error> {
        let (mut heading, mut chain) = (Vec::new(), Hasher::new());
        file.rewind()?;
        file.by_ref().take(HEADING_BYTES as u64).read_to_end(&mut heading)?;
        chain.update(&heading);
        match [Kind::CHECKPOINT, Kind::INPUTS].into_iter().find(|it| heading.starts_with(it.magic)) {
            Some(found) if found != kind => return Err(Error::OtherKind { found, wanted: kind }),
            Some(_) => {}
            None => return Err(Error::Foreign(kind)),
        }
        match heading[kind.magic.len()..].try_into().map(u32::from_le_bytes) {
            Ok(found) if found > kind.format => Err(Error::Newer { found, known: kind.format }),
            Ok(_) => Ok(Self { file, chain, packed: Vec::new() }),
            Err(_) => Err(Error::CutShort),
        }
    }

    /// Reads a block into `packed`, and gives its unpacked size.
    fn next(&mut self) -> Result<usize, Error> {
        let short = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::CutShort,
            _ => error.into(),
        };
        let (at, mut numbers) = (self.file.stream_position()?, [[0; 4]; 4]);
        self.file.read_exact(numbers.as_flattened_mut()).map_err(short)?;
        self.chain.update(numbers[..3].as_flattened());
        let [packed, unpacked, checksum, chain] = numbers.map(u32::from_le_bytes);
        if chain != self.chain.clone().finalize() {
            return Err(Error::Checksum(at));
        } else if unpacked as usize > BLOCK_BYTES || packed as usize > 2 * BLOCK_BYTES {
            return Err(Error::Malformed(format!("the block at byte {at} is larger than any can be")));
        }
        self.packed.resize(packed as usize, 0);
        self.file.read_exact(&mut self.packed).map_err(short)?;
        if checksum == crc32fast::hash(&self.packed) {
            Ok(unpacked as usize)
        } else {
            Err(Error::Checksum(at))
        }
    }
}

pub struct Reader {
    blocks: Blocks,
    block: Cursor<Vec<u8>>,
    /// Of the blocks that were found sound, and are not yet unpacked.
    bytes_to_come: u64,
    /// What the value in hand may still take.
    allowance: u64,
}

impl Reader {
    /// Checks every block before anything is read. Only inputs may be cut short, as when their run is killed.
    pub fn open(path: &Path, kind: Kind) -> Result<Self, Error> {
        // Opening a pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(Error::Foreign(kind));
        }
        let (mut blocks, mut bytes_to_come) = (Blocks::start(BufReader::new(File::open(path)?), kind)?, 0);
        let is_whole = loop {
            match blocks.next() {
                Ok(0) if blocks.file.read(&mut [0])? > 0 => {
                    return Err(Error::Malformed("it goes on after its end".into()));
                }
                Ok(0) => break true,
                Ok(bytes) => bytes_to_come += bytes as u64,
                Err(Error::CutShort) => break false,
                Err(error) => return Err(error),
            }
        };
        if kind == Kind::CHECKPOINT && !is_whole {
            return Err(Error::CutShort);
        } else if kind == Kind::CHECKPOINT && bytes_to_come > MOST_VALUE_BYTES {
            return Err(Error::Malformed(format!("it unpacks to over {} GiB", MOST_VALUE_BYTES >> 30)));
        }
        let blocks = Blocks::start(blocks.file, kind)?;
        Ok(Self { blocks, block: Cursor::default(), bytes_to_come, allowance: 0 })
    }

    /// The next value, or `None` if there is not a whole one left.
    pub fn next_value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Error> {
        use rmp_serde::decode::Error::{InvalidDataRead, InvalidMarkerRead};
        self.allowance = MOST_VALUE_BYTES;
        match rmp_serde::from_read(&mut *self) {
            Ok(value) => Ok(Some(value)),
            Err(InvalidMarkerRead(error) | InvalidDataRead(error))
                if error.kind() == io::ErrorKind::UnexpectedEof =>
            {
                Ok(None)
            }
            Err(error) => Err(Error::Malformed(error.to_string().replace(char::is_control, " "))),
        }
    }

    fn unpack(&mut self) -> io::Result<()> {
        let mut block = std::mem::take(&mut self.block).into_inner();
        block.resize(self.blocks.next().map_err(io::Error::other)?, 0);
        let count =
            lz4_flex::block::decompress_into(&self.blocks.packed, &mut block).map_err(io::Error::other)?;
        let too_large = || io::Error::other("a value is over the limit");
        self.allowance = self.allowance.checked_sub(count as u64).ok_or_else(too_large)?;
        self.bytes_to_come = self.bytes_to_come.saturating_sub(block.len() as u64);
        block.truncate(count);
        self.block = Cursor::new(block);
        Ok(())
    }
}

impl Read for Reader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 && self.bytes_to_come > 0 {
            self.unpack()?;
        }
        self.block.read(into)
    }
}
