//! `sortie run`, as its user runs it: alone, beside other people's programs, and across a network.

mod api;
mod bad_input;
mod batch;
mod broker;
mod checkpoints;
mod control;
mod experience;
mod federates;
mod folder;
mod hla;
mod interfaces;
#[path = "../dis/lab.rs"]
mod lab;
mod manual;
mod notices;
mod orders;
mod parts;
mod replays;
mod running;
mod stored;
mod tanks;
mod unattended;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use running::Running;
use serde_json::Value;
use tempfile::TempDir;

/// Four helicopters on flat ground, with `more` in their scenario.
fn company(more: &str) -> String {
    format!(
        r#"<scenario>
  <terrain src="flat"/>
  <force side="friendly">
    <unit name="A CO" at="36.5,-84.5"><platform type="AH-64D" count="4"/></unit>
  </force>
  {more}
</scenario>"#
    )
}

/// It takes them 10 km north.
const MOVE: &str = r#"<opord id="BN-1" to="A CO"><execution><move to="36.59,-84.5"/></execution></opord>"#;

/// A folder that holds `scenario.xml`.
struct Desk(TempDir);

impl Desk {
    fn new(scenario: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("scenario.xml", scenario);
        desk
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    fn sortie(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sortie"));
        command.current_dir(self.path()).args(arguments.split_whitespace());
        command
    }

    /// The scenario's run, into the folder `run`.
    fn run(&self, options: &str) -> Command {
        self.sortie(&format!("run scenario.xml --out run {options}"))
    }

    fn summary(&self) -> Value {
        serde_json::from_slice(&self.read("run/summary.json")).unwrap()
    }

    fn events(&self, kind: &str) -> Vec<Value> {
        let events = json_lines(&String::from_utf8(self.read("run/events.jsonl")).unwrap());
        events.into_iter().filter(|event| event["event"] == kind).collect()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.disable_cleanup(true);
            eprintln!("The run is kept in {}", self.path().display());
        }
    }
}

/// Other people's files, which are not part of the project.
fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        // The test harness would hide what `eprintln!` says.
        _ = writeln!(std::io::stderr(), "SKIPPED: {} is missing", path.display());
    }
    path.exists().then_some(path)
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Standard output.
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}: {out}{log}");
    out
}

/// Runs every case at once, since each spends its time waiting for the wall clock.
fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| test(case));
        }
    });
}
