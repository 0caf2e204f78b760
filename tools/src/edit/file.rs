//! The scenario's file, and the only other files that the editor may name.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};
use sortie_ops_orders::{Problems, Source};

use crate::failure::Failure;
use crate::web::Refusal;

pub struct File {
    /// Absolute, and through no link.
    pub path: PathBuf,
    /// What the scenario named as its terrain when it was opened, which may lie anywhere.
    pub terrain: Vec<String>,
}

/// Keywords are the same in any letter case, and without their hyphens.
pub fn is_word(written: &str, word: &str) -> bool {
    written.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).eq(word.chars())
}

pub fn sources<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.attributes().filter(|it| is_word(it.name(), "src")).map(|it| it.value().trim())
}

impl File {
    /// It need not exist yet, but its folder must.
    pub fn at(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize().or_else(|_| {
            let absolute = std::path::absolute(path)?;
            let (folder, name) =
                absolute.parent().zip(absolute.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
            io::Result::Ok(folder.canonicalize()?.join(name))
        })?;
        Ok(Self { path, terrain: Vec::new() })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn text(&self) -> Result<Option<String>, Problems> {
        let source = self.path.exists().then(|| Source::open(&self.path, None)).transpose()?;
        Ok(source.map(|source| source.text.trim_start().into()))
    }

    /// It changes whenever the file does, and is empty while there is none.
    pub fn version(&self) -> String {
        let hash = |bytes| format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes));
        fs::read(&self.path).map(hash).unwrap_or_default()
    }

    /// The file is wholly the old or wholly the new, whenever the power fails.
    pub fn save(&self, text: &str) -> Result<(), Failure> {
        let write = || {
            let mut new =
                tempfile::Builder::new().make_in(self.folder(), |path| fs::File::create_new(path))?;
            if let Ok(old) = fs::metadata(&self.path) {
                if old.permissions().readonly() {
                    return Err(io::ErrorKind::PermissionDenied.into());
                }
                new.as_file().set_permissions(old.permissions())?;
            }
            new.write_all(text.as_bytes())?;
            new.as_file().sync_all()?;
            new.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error: io::Error| {
            Failure::other(format!("cannot save {}: {error}", self.path.display()))
        })
    }

    /// Refuses a scenario that would have a file read from outside its folder.
    pub fn confine(&self, document: &Document) -> Result<(), Refusal> {
        self.confine_from(self.folder(), document, true)
    }

    fn confine_from(&self, folder: &Path, document: &Document, is_scenario: bool) -> Result<(), Refusal> {
        for (node, src) in document.descendants().flat_map(|node| sources(node).map(move |src| (node, src))) {
            let is = |word| is_word(node.tag_name().name(), word);
            let named = folder.join(src.replace('\\', "/"));
            if is("terrain") {
                if !self.terrain.iter().any(|given| given == src) {
                    return Err(Refusal::bad("to change the terrain, start the editor again"));
                }
            } else if !named
                .canonicalize()
                .is_ok_and(|path| path.starts_with(self.folder()) && path.is_file())
            {
                return Err(Refusal::bad(format!("{src} is not a file within {}", self.folder().display())));
            } else if is("order") && is_scenario {
                // An order can name overlays in its turn.
                let source = Source::open(&named, None).map_err(Problems::from)?;
                let order = Document::parse(source.text.trim_start())
                    .map_err(|error| Refusal::bad(format!("{src}: {error}")))?;
                self.confine_from(named.parent().unwrap_or(folder), &order, false)?;
            }
        }
        Ok(())
    }
}
