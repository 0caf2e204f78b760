//! `sortie experience`, and the option that carries experience from run to run.

mod file;

use std::io::{self, Write};
use std::path::PathBuf;

use sortie_behaviors::reasoning::learning::{Branch, Experience};

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// A file that `run --experience` wrote
    file: PathBuf,
}

#[derive(clap::Args, Clone)]
pub struct Memory {
    /// What earlier runs have taught the crews. A run adds to it, and makes it if need be [default: none]
    #[arg(long, value_name = "FILE")]
    experience: Option<PathBuf>,
}

impl Memory {
    pub fn recall(&self) -> Result<Experience, Failure> {
        self.experience.as_deref().map_or_else(|| Ok(Experience::default()), file::read_if_there)
    }

    /// As `recall`, but it fails now if the run's lessons could not be kept.
    pub fn open(&self) -> Result<Experience, Failure> {
        self.experience.as_deref().map(file::check_writable).transpose()?;
        self.recall()
    }

    pub fn keep(&self, lessons: &Experience) -> Result<(), Failure> {
        self.experience.as_deref().map_or(Ok(()), |path| file::add(path, lessons))
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let (experience, out) = (file::read(&args.file)?, &mut io::stdout().lock());
    if experience.is_empty() {
        writeln!(out, "Nothing has been learned yet.")?;
    }
    for (action, root) in experience.outline() {
        write!(out, "{}, ", action.replace(char::is_control, " "))?;
        draw(&root, &Branch::default(), "", out)?;
    }
    Ok(())
}

/// A line says only what its parent's does not.
fn draw(branch: &Branch, parent: &Branch, indent: &str, out: &mut impl Write) -> io::Result<()> {
    let settled = branch.features.iter().filter(|(_, values)| values.len() == 1);
    let news = settled.filter(|(name, _)| parent.features.get(*name).is_none_or(|values| values.len() > 1));
    let mut words: Vec<String> =
        news.flat_map(|(name, values)| values.keys().map(move |it| format!("{name} {it}"))).collect();
    if words.is_empty() {
        words.push("mixed".into());
    }
    let tally = branch.tally;
    let (chance, expected) = (100.0 * tally.chance(), 100.0 * tally.expected_rate());
    let (words, successes, trials) =
        (words.join(", ").replace(char::is_control, " "), tally.successes, tally.trials);
    writeln!(out, "{words}: {successes} of {trials}, so {chance:.1}% ({expected:.0}% was expected)")?;
    for (at, child) in branch.children.iter().enumerate() {
        let (twig, stem) =
            if at + 1 == branch.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        write!(out, "{indent}{twig}")?;
        draw(child, branch, &format!("{indent}{stem}"), out)?;
    }
    Ok(())
}
