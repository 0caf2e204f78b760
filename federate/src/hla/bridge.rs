//! Starting and stopping the Java bridge. Its source is in this library, so building Sortie needs no JDK.

use std::io::{self, BufRead, BufReader};
use std::net::SocketAddrV4;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

const STARTING: Duration = Duration::from_secs(60);
const STOPPING: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum BridgeError {
    #[error("the bridge listens only on loopback, and {0} is not that")]
    NotLoopback(SocketAddrV4),
    #[error("cannot read {}: {why}", path.display())]
    Jar { path: PathBuf, why: io::Error },
    #[error("cannot run java for the bridge: {0}")]
    Java(#[from] io::Error),
    #[error("the bridge at {at} did not start: {why}")]
    Failed { at: SocketAddrV4, why: String },
}

/// It stops when it is dropped, and also if this process is killed, since its standard input then closes.
pub struct Bridge {
    java: Child,
    address: SocketAddrV4,
    /// Holds its source, and the FOM modules that it hands to the RTI.
    _folder: TempDir,
}

impl Bridge {
    pub const SOURCE: &str = include_str!("../../bridge/Bridge.java");

    /// `jars` are the RTI's class path. Port 0 takes any free one.
    pub fn start(at: SocketAddrV4, jars: &[PathBuf]) -> Result<Self, BridgeError> {
        if !at.ip().is_loopback() {
            return Err(BridgeError::NotLoopback(at));
        }
        for path in jars {
            fs::File::open(path).map_err(|why| BridgeError::Jar { path: path.clone(), why })?;
        }
        let folder = TempDir::with_prefix("sortie-bridge-")?;
        let source = folder.path().join("Bridge.java");
        fs::write(&source, Self::SOURCE)?;
        let mut java = Command::new("java");
        java.arg("-cp").arg(env::join_paths(jars).map_err(io::Error::other)?).arg(source);
        java.args([at.ip().to_string(), at.port().to_string()]).arg(folder.path());
        // In a group of its own it outlives Ctrl-C, and is still there when we resign.
        let java = java.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn()?;
        let mut bridge = Self { java, address: at, _folder: folder };
        let report = bridge.report();
        bridge.address.set_port(report.parse().map_err(|_| BridgeError::Failed { at, why: report })?);
        Ok(bridge)
    }

    pub fn address(&self) -> SocketAddrV4 {
        self.address
    }

    /// `Some` once it has ended by itself.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.java.try_wait().ok().flatten()
    }

    /// Its port, or else why it has none. The JVM itself may also write to standard output.
    fn report(&mut self) -> String {
        let ((sender, reports), output) = (mpsc::channel(), self.java.stdout.take());
        thread::spawn(move || {
            for line in output
                .into_iter()
                .flat_map(|output| BufReader::new(output).split(b'\n'))
                .map_while(Result::ok)
            {
                let line = String::from_utf8_lossy(&line);
                match line.strip_prefix("bridge: ") {
                    Some(report) => drop(sender.send(report.to_owned())),
                    None => tracing::info!("{line}"),
                }
            }
        });
        reports
            .recv_timeout(STARTING)
            .unwrap_or_else(|_| "java gave no port; it must be a JDK, of version 17 or later".into())
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        drop(self.java.stdin.take());
        let asked = Instant::now();
        while self.exit_status().is_none() && asked.elapsed() < STOPPING {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.java.kill().and_then(|()| self.java.wait());
    }
}
