//! `sortie completions` and `sortie man`, both made from the definition of the command line.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use clap::Command;
use clap_complete::Shell;

use crate::failure::Failure;

pub fn completions(mut command: Command, shell: Shell) -> Result<(), Failure> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "sortie", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub fn man_pages(command: Command, folder: &Path) -> Result<(), Failure> {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(command, folder))
        .map_err(|error| Failure::other(format!("cannot write into {}: {error}", folder.display())))
}
