//! The manual's pages, and the code in them.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn all() -> Vec<Page> {
    let files = [repository().into(), repository().join("docs")].map(|folder| folder.read_dir().unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut pages = Vec::from_iter(pages.map(|path| Page { text: fs::read_to_string(&path).unwrap(), path }));
    pages.sort_by(|one, other| one.path.cmp(&other.path));
    pages
}

impl Page {
    pub fn blocks(&self, language: &str) -> Vec<&str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    }
}

/// The words of the `sortie` command in a line of shell, up to any redirection. A script's `$options` are left out.
pub fn sortie_words(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line)?;
    let is_launcher = |word: &String| ["srun", "exec"].contains(&word.as_str());
    let is_command =
        |at: &usize| words[*at] == "sortie" && (*at == 0 || words[..*at].iter().any(is_launcher));
    let command = words[(0..words.len()).find(is_command)?..].iter();
    let command = command.take_while(|word| ![">", "|", "&", "&&"].contains(&word.as_str()));
    Some(command.filter(|word| *word != "$options").cloned().collect())
}
