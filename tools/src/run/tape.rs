//! The run's capture, as the links see it.

use std::io;
use std::net::Ipv4Addr;

use jiff::Timestamp;
use sortie_federate::dis::Datagram;
use sortie_federate::record::Folder;

use crate::failure::Failure;

/// Records PDUs at one moment. A failure is kept for the end, so that it cuts no link's work short.
pub struct Tape<'a> {
    /// Exercise time.
    pub at: Timestamp,
    folder: &'a mut Folder,
    written: io::Result<()>,
}

impl<'a> Tape<'a> {
    pub fn new(folder: &'a mut Folder, at: Timestamp) -> Self {
        Self { at, folder, written: Ok(()) }
    }

    pub fn sent(&mut self, datagram: &[u8]) {
        self.write(Ipv4Addr::LOCALHOST, datagram);
    }

    pub fn received(&mut self, datagram: Datagram<'_>) {
        self.write(*datagram.from.ip(), datagram.bytes);
    }

    fn write(&mut self, host: Ipv4Addr, datagram: &[u8]) {
        if let Some(Err(error)) =
            self.folder.capture.as_mut().map(|it| it.write_from(host, self.at, datagram))
        {
            (self.folder.capture, self.written) = (None, Err(error));
        }
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.written.map_err(|error| unwritable(self.folder, &error))
    }
}

pub fn unwritable(folder: &Folder, error: &io::Error) -> Failure {
    Failure::other(format!("cannot write the run into {}: {error}", folder.path().display()))
}
