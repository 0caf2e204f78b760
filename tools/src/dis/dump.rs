//! `sortie dis dump`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use super::line::{Format, Tally};
use crate::failure::Failure;

#[derive(Args)]
pub struct Dump {
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Dump {
    pub fn run(self) -> Result<(), Failure> {
        let (mut out, mut tally) = (BufWriter::with_capacity(1 << 16, io::stdout().lock()), Tally::default());
        let read =
            super::read(&self.file, |datagram| Ok(self.format.print(datagram, &mut out, &mut tally)?));
        out.flush()?;
        read?;
        let file = self.file.display();
        match tally {
            Tally { sound: 0, malformed: 0 } => tracing::warn!("{file} holds no DIS"),
            Tally { malformed: 0, .. } => {}
            Tally { sound: 0, .. } => {
                return Err(Failure::bad_input(format!("every PDU in {file} is malformed")));
            }
            Tally { sound, malformed } => {
                tracing::warn!("malformed: {malformed} of {} PDUs", sound + malformed)
            }
        }
        Ok(())
    }
}
