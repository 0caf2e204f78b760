//! HLA, through the real bridge and the test double of `tests/rti`.

mod failures;
mod missions;
mod objects;
mod partners;
mod wire;

use std::net::SocketAddrV4;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use sortie_federate::hla::Bridge;

use crate::*;

/// The double's class path.
static DOUBLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("rti-{}", std::process::id()));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/rti/RtiFactoryFactory.java");
    succeed(Command::new("javac").arg("-d").arg(&classes).arg(source));
    classes
});
/// All the tests share one, each with a federation of its own. It stops when they end.
static BRIDGE: LazyLock<Bridge> =
    LazyLock::new(|| Bridge::start("127.0.0.1:0".parse().unwrap(), std::slice::from_ref(&DOUBLE)).unwrap());

struct Federation {
    name: &'static str,
    rti: SocketAddrV4,
    rpr: PathBuf,
}

impl Federation {
    fn named(name: &'static str) -> Option<Self> {
        Some(Self { name, rpr: sortie_tests::shared_data("hla/rpr2")?, rti: BRIDGE.address() })
    }

    /// A run that has joined, and has created the federation if it had to.
    fn start(&self, desk: &Desk, options: &str) -> Running {
        self.start_at(self.rti, desk, options)
    }

    fn start_at(&self, rti: SocketAddrV4, desk: &Desk, options: &str) -> Running {
        let mut command =
            desk.run(&format!("--hla {rti} --federation {} {options} --create --fom", self.name));
        command.arg(&self.rpr);
        let mut run = Running::sortie(command);
        run.line_with("joined");
        run
    }
}

fn captured(desk: &Desk) -> Vec<Value> {
    json_lines(&succeed(&mut desk.sortie("dis dump run/traffic.pcap --json --fields")))
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
