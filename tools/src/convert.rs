//! `sortie convert`: from any format that Sortie reads to any that it writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use miette::miette;
use sortie_ops_orders::Reading;

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario and any orders and overlays for it, or those alone: Sortie's XML, C2SIM, MSDL, KML or GeoJSON
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Format,
    /// Write C2SIM as separate messages, numbered in the order in which to send them, into this new folder
    #[arg(long, value_name = "DIR")]
    messages: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Sortie's own XML
    Native,
    /// C2SIM 1.0.1
    C2sim,
    /// The control measures, and where the units start
    Kml,
    /// The same as kml
    Geojson,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if args.messages.is_some() && args.to != Format::C2sim {
        return Err(Failure::BadInput(miette!(help = "leave it out", "--messages is only for --to c2sim")));
    }
    let reading = Reading::files(&args.files)?;
    for note in &reading.notes {
        tracing::warn!("{note}; {}", note.mistake.cure);
    }
    let text = match args.to {
        Format::Native => reading.to_native(None),
        Format::Kml => reading.to_kml(),
        Format::Geojson => reading.to_geojson(),
        Format::C2sim => {
            let export = reading.to_c2sim()?;
            export.losses.iter().for_each(|loss| tracing::warn!("C2SIM cannot say: {loss}"));
            if let Some(folder) = &args.messages {
                return write_messages(folder, &export.messages);
            }
            export.text
        }
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn write_messages(folder: &Path, messages: &[(String, String)]) -> Result<(), Failure> {
    create_empty(folder)?;
    for (name, text) in messages {
        let path = folder.join(name);
        File::create_new(&path)?.write_all(text.as_bytes())?;
        writeln!(io::stdout(), "{}", path.display())?;
    }
    Ok(())
}

/// Refuses a folder that holds anything.
pub fn create_empty(folder: &Path) -> Result<(), Failure> {
    let cause =
        match fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)).map(|mut files| files.next()) {
            Ok(None) => return Ok(()),
            Ok(Some(_)) => "it is not empty".into(),
            Err(error) => error.to_string(),
        };
    Err(Failure::BadInput(miette!(
        help = "name a new folder",
        "cannot write into {}: {cause}",
        folder.display()
    )))
}
