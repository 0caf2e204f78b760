//! The `sortie` command.

use clap::Parser;

/// Computer-generated helicopter forces for DIS exercises.
#[derive(Parser)]
#[command(version)]
struct Cli {}

fn main() {
    Cli::parse();
}
