//! `sortie dis`, as its user runs it.

mod files;
mod lab;
mod network;

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use sortie_dis_pdu::{Body, BytesMut, EntityId, EntityState, Marking, Motion, Pdu, Timestamp, Version};
use sortie_federate::dis::{Capture, Rotation};
use sortie_terrain::{Geodetic, Geoid, LatLon};

const SORTIE: &str = env!("CARGO_BIN_EXE_sortie");

/// `sortie dis`, with the words of `arguments`, in `folder`.
fn dis(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(SORTIE);
    command.current_dir(folder).arg("dis").args(arguments.split_whitespace());
    command
}

fn tank(entity: u16, marking: &str) -> Vec<u8> {
    let place = Geodetic { place: LatLon { lat_deg: 35.25, lon_deg: -116.5 }, height_msl_m: 700.0 };
    let state = EntityState {
        id: EntityId { site: 7, application: 3, entity },
        marking: Marking::ascii(marking),
        motion: Motion { location_m: Geoid::Egm96.to_ecef(place).0, ..Motion::default() },
        ..EntityState::default()
    };
    let mut bytes = BytesMut::new();
    Pdu::new(Version::V7, 1, Timestamp::default(), Body::EntityState(state)).encode(&mut bytes).unwrap();
    bytes.to_vec()
}

/// `tanks.pcap`: the tanks T1, T2 and T3, a second apart.
fn three_tanks(folder: &Path) -> PathBuf {
    let path = folder.join("tanks.pcap");
    let mut capture = Capture::create(&path, Rotation::default()).unwrap();
    for n in 1..=3 {
        capture
            .write(jiff::Timestamp::UNIX_EPOCH + Duration::from_secs(n.into()), &tank(n, &format!("T{n}")))
            .unwrap();
    }
    capture.flush().unwrap();
    path
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", log(&output));
    output
}

fn json_lines(output: &Output) -> Vec<Value> {
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn markings(output: &Output) -> Vec<String> {
    json_lines(output).iter().map(|line| line["marking"].as_str().unwrap().into()).collect()
}

/// A `listen` or a `record` whose sockets are open. It ends by itself if its test fails.
struct Listener {
    child: Child,
    log: BufReader<ChildStderr>,
    /// The line that says where it listens.
    announcement: String,
}

impl Listener {
    fn start(mut command: Command) -> Self {
        command.args(["--duration", "60s"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let announcement = (&mut log).lines().map(Result::unwrap).find(|line| line.contains("listening on"));
        Self { child, log, announcement: announcement.expect("it listens") }
    }

    fn address(&self) -> &str {
        self.announcement.split_whitespace().last().unwrap()
    }

    fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]));
    }

    /// As Ctrl-C does, once what was sent has had time to arrive.
    fn interrupt(mut self) -> Output {
        std::thread::sleep(Duration::from_millis(500));
        self.signal("INT");
        let mut output = self.child.wait_with_output().unwrap();
        self.log.read_to_end(&mut output.stderr).unwrap();
        assert!(output.status.success(), "{}", log(&output));
        output
    }
}
