//! Other systems' names can be missing, repeated or of any length. Sortie's cannot.

use std::collections::BTreeMap;

use crate::native::LONGEST_NAME;
use crate::text::spelling::{name_key, tidy};

/// As a name that Sortie's own XML could hold, if anything is left of it.
pub fn clean(name: &str) -> Option<String> {
    let name = tidy(&name.replace(';', ",").replace(char::is_control, " "));
    (!name.is_empty()).then(|| cut(&name, LONGEST_NAME))
}

/// Simulators mark an entity with as much of its name as fits.
pub fn marking(name: &str) -> String {
    cut(&name.replace(|letter: char| !letter.is_ascii() || letter == ':', "_"), 11)
}

fn cut(name: &str, most: usize) -> String {
    name.chars().take(most).collect::<String>().trim_end().to_owned()
}

/// Gives out names that differ: `A`, `A (2)`, `A (3)`.
#[derive(Clone, Debug, Default)]
pub struct Namer(BTreeMap<String, usize>);

impl Namer {
    pub fn avoiding<'a>(taken: impl Iterator<Item = &'a String>) -> Self {
        Self(taken.map(|name| (name_key(name), 1)).collect())
    }

    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = cut(wanted, LONGEST_NAME);
        let key = name_key(&name);
        while self.0.contains_key(&name_key(&name)) {
            let count = self.0.entry(key.clone()).or_default();
            *count += 1;
            let suffix = format!(" ({count})");
            name = cut(wanted, LONGEST_NAME - suffix.len()) + &suffix;
        }
        self.0.insert(name_key(&name), 1);
        name
    }
}
