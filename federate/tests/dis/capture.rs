use std::fs;

use etherparse::{IpFragOffset, IpNumber, Ipv4Header, UdpHeader};
use pcap_file::DataLink;
use pcap_file::pcap::{PcapHeader, PcapWriter, RawPcapPacket};
use sortie_federate::dis::{Capture, Playback, PlaybackError, Rotation};

use crate::*;

/// The datagrams, and how the reading ended.
fn play(file: &[u8]) -> (Vec<Vec<u8>>, Result<u64, PlaybackError>) {
    let mut all = Vec::new();
    let end = Playback::read(file, |datagram| {
        all.push(datagram.bytes.to_vec());
        Ok(())
    });
    (all, end)
}

/// The IP packets of a datagram, each with at most `most` of its bytes.
fn packets(port: u16, payload: &[u8], most: usize) -> Vec<Vec<u8>> {
    let udp = UdpHeader::without_ipv4_checksum(port, port, payload.len()).unwrap();
    let whole = [&udp.to_bytes(), payload].concat();
    let fragment = |(n, part): (usize, &[u8])| {
        let mut ip =
            Ipv4Header::new(part.len() as u16, 9, IpNumber::UDP, [192, 0, 2, 1], [192, 0, 2, 2]).unwrap();
        ip.fragment_offset = IpFragOffset::try_new((n * most / 8) as u16).unwrap();
        ip.more_fragments = (n + 1) * most < whole.len();
        [&ip.to_bytes(), part].concat()
    };
    whole.chunks(most).enumerate().map(fragment).collect()
}

fn pcap(datalink: DataLink, link_header: &[u8], packets: &[Vec<u8>]) -> Vec<u8> {
    let mut writer =
        PcapWriter::with_header(Vec::new(), PcapHeader { datalink, ..PcapHeader::default() }).unwrap();
    for data in packets.iter().map(|packet| [link_header, packet].concat()) {
        let length = data.len() as u32;
        let packet =
            RawPcapPacket { ts_sec: 0, ts_frac: 0, incl_len: length, orig_len: length, data: data.into() };
        writer.write_raw_packet(&packet).unwrap();
    }
    writer.into_inner()
}

#[test]
fn a_long_capture_keeps_its_first_file_and_its_latest_and_replaces_none() {
    let folder = tempfile::tempdir().unwrap();
    let first = folder.path().join("traffic.pcap");
    let mut capture = Capture::create(&first, Rotation { file_bytes: 2100, files: 3 }).unwrap();
    let states: Vec<_> = (1..=55).map(|n| state(&helicopter(n))).collect();
    states.iter().for_each(|bytes| capture.write(EPOCH, bytes).unwrap());
    capture.flush().unwrap();
    assert!(Capture::create(&first, Rotation::default()).is_err());

    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    for (name, held) in
        [("traffic.pcap", 0..10), ("traffic-0005.pcap", 40..50), ("traffic-0006.pcap", 50..55)]
    {
        let file = fs::read(folder.path().join(name)).unwrap();
        assert!(file.len() <= 2100 && play(&file).0 == states[held], "{name}");
    }
}

#[test]
fn dis_is_found_on_any_port_and_link_in_fragments_and_among_other_traffic() {
    let hawk = state(&helicopter(1));
    let dns_answer = [&[6, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0][..], &[0; 200]].concat();
    let traffic =
        [packets(53, &dns_answer, 1480), packets(3000, &hawk, 1480), packets(62040, &hawk, 64)].concat();
    let tagged_ethernet = [&[0xFF; 12][..], &[0x81, 0, 0, 5, 8, 0]].concat();
    for (link, header) in [
        (DataLink::ETHERNET, tagged_ethernet),
        (DataLink::RAW, Vec::new()),
        (DataLink::NULL, vec![2, 0, 0, 0]),
        (DataLink::LINUX_SLL, vec![0; 16]),
        (DataLink::LINUX_SLL2, vec![0; 20]),
    ] {
        assert_eq!(play(&pcap(link, &header, &traffic)).0, [hawk.clone(), hawk.clone()], "{link:?}");
    }
}

#[test]
fn a_file_that_was_cut_short_gives_what_it_has_and_then_says_so() {
    let hawk = state(&helicopter(1));
    let file = pcap(DataLink::RAW, &[], &[packets(3000, &hawk, 1480), packets(3000, &hawk, 1480)].concat());
    let (read, end) = play(&file[..file.len() - 1]);
    assert!(read == [hawk] && matches!(end, Err(PlaybackError::Damaged { packets: 1 })), "{end:?}");
    assert!(matches!(play(b"<scenario/>").1, Err(PlaybackError::NotDis)));
}
