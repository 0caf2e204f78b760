//! Other makers' bytes, and other makers' reading of them.

mod hla;
mod samples;
mod tshark;
mod vr_forces;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sortie_dis_pdu::{BytesMut, Pdu};
use sortie_federate::dis::{Datagram, Playback, PlaybackError};
use sortie_tests::shared_data;

/// The files in a folder of the shared DIS data, in order.
fn files(folder: &str) -> Option<Vec<PathBuf>> {
    let folder = shared_data("dis")?.join(folder);
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(!files.is_empty());
    Some(files)
}

/// Each with its time since the first.
fn datagrams(file: &Path) -> Vec<(Duration, Vec<u8>)> {
    let (mut all, mut start) = (Vec::new(), None);
    let skipped = Playback::read::<PlaybackError>(File::open(file).unwrap(), |datagram| {
        all.push((datagram.at - *start.get_or_insert(datagram.at), datagram.bytes.to_vec()));
        Ok(())
    });
    assert_eq!(skipped.unwrap(), 0, "{file:?}");
    all
}

fn arriving(at: Duration, bytes: &[u8]) -> Datagram<'_> {
    Datagram { at, from: "192.0.2.1:3000".parse().unwrap(), bytes }
}

fn encoded<'a>(pdus: impl IntoIterator<Item = &'a Pdu>) -> BytesMut {
    let mut bytes = BytesMut::new();
    pdus.into_iter().for_each(|pdu| pdu.encode(&mut bytes).unwrap());
    bytes
}
