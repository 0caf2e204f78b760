//! Programs that run beside a test, and end with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{Desk, succeed};

const PATIENCE: Duration = Duration::from_secs(90);

pub struct Running {
    child: Child,
    lines: Receiver<String>,
    said: String,
}

impl Running {
    /// Follows its standard error.
    pub fn sortie(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let log = child.stderr.take().unwrap();
        Self::following(child, log)
    }

    /// One of `partners/`, and the address of its exercise. Follows its standard output.
    pub fn partner(desk: &Desk, arguments: &str) -> (Self, String) {
        let (tools, mut words) = (env!("CARGO_MANIFEST_DIR"), arguments.split_whitespace());
        let mut python = Command::new(format!("{tools}/../target/venv/bin/python"));
        python.arg(format!("{tools}/tests/run/partners/{}", words.next().unwrap())).args(words);
        python.current_dir(desk.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = python.spawn().expect("these tests need `make venv`");
        let output = child.stdout.take().unwrap();
        let mut partner = Self::following(child, output);
        let address = partner.report().as_str().unwrap().into();
        (partner, address)
    }

    fn following(child: Child, stream: impl Read + Send + 'static) -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(stream).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        Self { child, lines, said: String::new() }
    }

    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?;
        self.said += &format!("{line}\n");
        Some(line)
    }

    /// The first line that has this text, said already or still to come.
    pub fn line_with(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while !self.said.contains(text) {
            assert!(self.next_line(deadline).is_some(), "it never said {text:?}, only:\n{}", self.said);
        }
        self.said.lines().find(|line| line.contains(text)).unwrap().into()
    }

    /// The `HOST:PORT` of its console or editor.
    pub fn web_address(&mut self) -> String {
        self.line_with(" at http://").rsplit("http://").next().unwrap().trim_end_matches('/').into()
    }

    pub fn report(&mut self) -> Value {
        serde_json::from_str(&self.next_line(Instant::now() + PATIENCE).expect("it reports")).unwrap()
    }

    pub fn ask(&mut self, line: &str) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.report()
    }

    pub fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]));
    }

    /// All that it said, once it has ended well.
    pub fn finish(self) -> String {
        self.finish_with(0)
    }

    pub fn finish_with(mut self, status: i32) -> String {
        let deadline = Instant::now() + PATIENCE;
        while self.next_line(deadline).is_some() {}
        assert!(Instant::now() < deadline, "it hangs, after:\n{}", self.said);
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{}", self.said);
        std::mem::take(&mut self.said)
    }

    /// As Ctrl-C does.
    pub fn interrupt(self) -> String {
        self.signal("INT");
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
