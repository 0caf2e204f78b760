//! The `sortie` command. Each subcommand is a module with its arguments and a `run` function.

// `println!` panics on a closed pipe; `writeln!(io::stdout(), ..)?` ends quietly.
#![warn(clippy::print_stdout)]

mod batch;
mod c2sim;
mod check;
mod convert;
mod dis;
mod edit;
mod experience;
mod failure;
mod hla;
mod load;
mod logging;
mod metrics;
mod plan;
mod reference;
mod review;
mod run;
mod send;
mod solve;
mod terrain;
mod web;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use sortie_behaviors::roles::Doctrine;
use sortie_ops_orders::Catalogue;

use failure::Failure;
use logging::Logging;
use metrics::Watched;

/// Computer-generated helicopter forces for DIS and HLA exercises.
#[derive(Parser)]
#[command(name = "sortie", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: Logging,
}

#[derive(Subcommand)]
enum Command {
    /// Run a built-in scenario on built-in terrain
    Demo(Watched<run::Demo>),
    /// Run an exercise
    Run(Watched<run::Run>),
    /// Run a scenario many times, over seeds and values, here or under Slurm
    Batch(Watched<batch::Args>),
    /// Go on from a checkpoint
    Resume(Watched<run::Resume>),
    /// Fly a live run again, offline, from its recorded inputs
    Replay(run::Replay),
    /// Draw a scenario and its orders on a map, in a browser
    Edit(edit::Args),
    /// Task a running federate, and print the unit's answer
    Send(send::Args),
    /// Print each commander's backbrief, without flying
    Plan(plan::Args),
    /// Watch, record, read and play back DIS traffic
    #[command(subcommand)]
    Dis(dis::Command),
    /// Serve the HLA 4 Federate Protocol on loopback, for an HLA 1516-2010 RTI
    Bridge(hla::BridgeCommand),
    /// Ask the terrain about heights, sight, cover and routes
    #[command(subcommand)]
    Terrain(terrain::Command),
    /// Plan for a problem in HDDL or PDDL, and print the plan
    Solve(solve::Args),
    /// Validate scenarios and orders, and say what was understood
    Check(check::Args),
    /// Show the trees of chances in an experience file
    Experience(experience::Args),
    /// Translate scenarios, orders and overlays, to standard output
    Convert(convert::Args),
    /// Print the XML Schema of Sortie's own format, for an editor's completion
    Schema,
    /// Print the built-in catalogue of platforms and weapons
    Catalogue,
    /// Print the built-in doctrine, in HDDL
    Doctrine,
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
    /// Write a man page for each command
    Man {
        /// Such as ~/.local/share/man/man1. Any sortie*.1 of the same name in it is replaced
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Command::Demo(demo) => demo.run(run::Demo::run),
            Command::Run(run) => run.run(run::Run::run),
            Command::Batch(args) => args.run(batch::run),
            Command::Resume(resume) => resume.run(run::Resume::run),
            Command::Replay(replay) => replay.run(),
            Command::Edit(args) => edit::run(args),
            Command::Send(args) => send::run(&args),
            Command::Plan(args) => plan::run(&args),
            Command::Doctrine => Ok(io::stdout().write_all(Doctrine::BUILT_IN.as_bytes())?),
            Command::Dis(command) => command.run(),
            Command::Bridge(command) => command.run(),
            Command::Terrain(command) => command.run(),
            Command::Solve(args) => solve::run(args),
            Command::Experience(args) => experience::run(&args),
            Command::Check(args) => check::run(&args),
            Command::Convert(args) => convert::run(&args),
            Command::Schema => Ok(io::stdout().write_all(sortie_ops_orders::schema().as_bytes())?),
            Command::Catalogue => Ok(io::stdout().write_all(Catalogue::BUILT_IN.as_bytes())?),
            Command::Completions { shell } => reference::completions(Cli::command(), shell),
            Command::Man { folder } => reference::man_pages(Cli::command(), &folder),
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.logging.start();
    cli.command.run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
#[path = "../tests/run/manual/pages.rs"]
mod pages;

/// Those that need no network are also run, in `tests/run/manual`.
#[test]
fn every_command_in_the_manual_is_understood() {
    let pages = pages::all();
    let lines = pages.iter().flat_map(|page| page.blocks("sh")).flat_map(str::lines);
    let commands = Vec::from_iter(lines.filter_map(pages::sortie_words));
    assert!(commands.len() > 50);
    for words in commands {
        Cli::try_parse_from(&words).unwrap_or_else(|error| panic!("{}: {error}", words.join(" ")));
    }
}
