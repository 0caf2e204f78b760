//! Why a command stopped, how that is shown, and the exit status that goes with it.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use miette::{Diagnostic, GraphicalReportHandler, GraphicalTheme, Report, miette};
use sortie_ops_orders::Problems;

use crate::logging;

/// For a message with a cure, write `Failure::BadInput(miette!(help = "..", ".."))`.
#[derive(Debug)]
pub enum Failure {
    /// The user can mend it. Exit status 2.
    BadInput(Report),
    /// Exit status 1.
    Other(Report),
    /// Whoever reads our output has seen enough, as `head` does. Nothing is said.
    ClosedPipe,
}

impl Failure {
    #[allow(dead_code)]
    pub fn bad_input(message: impl Display) -> Self {
        Failure::BadInput(miette!("{message}"))
    }

    pub fn other(message: impl Display) -> Self {
        Failure::Other(miette!("{message}"))
    }

    /// Writes to standard error, in colour only on a terminal.
    pub fn report(self) -> ExitCode {
        let (report, status) = match self {
            Failure::BadInput(report) => (report, 2),
            Failure::Other(report) => (report, 1),
            Failure::ClosedPipe => return ExitCode::SUCCESS,
        };
        if logging::is_json() {
            let first: &dyn Diagnostic = report.as_ref();
            for problem in [first].into_iter().chain(first.related().into_iter().flatten()) {
                let help = problem.help().map(tracing::field::display);
                tracing::error!(help, status = u64::from(status), "{problem}");
            }
            return ExitCode::from(status);
        }
        let theme = if io::stderr().is_terminal() {
            GraphicalTheme::default()
        } else {
            GraphicalTheme::unicode_nocolor()
        };
        // Unwrapped, so that a path or a name can be copied or searched for.
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0);
        let mut text = String::new();
        // There is nowhere left to tell of a failure to write this.
        let _ = handler.render_report(&mut text, report.as_ref());
        let _ = io::stderr().write_all(text.as_bytes());
        ExitCode::from(status)
    }
}

/// The cause alone.
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::BadInput(report) | Failure::Other(report) => write!(f, "{report}"),
            Failure::ClosedPipe => f.write_str("a pipe is closed"),
        }
    }
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        Failure::BadInput(problems.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::other(error),
        }
    }
}
