//! Which spellings are the same, and which is meant by a wrong one.

use super::Mistake;

const MOST_LISTED: usize = 24;

/// Without stray spaces.
pub fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Names that users give are the same in any letter case, and with any spacing around a `/`.
pub fn name_key(name: &str) -> String {
    tidy(name).to_lowercase().replace(" /", "/").replace("/ ", "/")
}

fn word_letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|&c| !c.is_whitespace() && !"-_‐‑–".contains(c)).flat_map(char::to_lowercase)
}

/// Keywords and types are also the same without their hyphens: `on order`, `AH64D`.
pub fn same_word(one: &str, other: &str) -> bool {
    one == other || word_letters(one).eq(word_letters(other))
}

pub fn keyword<T: Copy>(text: &str, what: &str, choices: &[(&str, T)]) -> Result<T, Mistake> {
    let found = choices.iter().find(|(word, _)| same_word(word, text));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        Mistake::new(
            format!("\"{text}\" is not {what}"),
            suggest(text, choices.iter().map(|&(word, _)| word)),
        )
    })
}

/// The one of `known` that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |word: &str| word_letters(word).take(64).collect::<String>();
    let typed = fold(typed);
    let slips = known.into_iter().map(|word| (strsim::osa_distance(&typed, &fold(word)), word));
    slips
        .min_by_key(|&(slips, _)| slips)
        .filter(|&(slips, _)| slips <= typed.len().div_ceil(3))
        .map(|(_, word)| word)
}

/// The cure for a wrong name: the closest right one, and the choices.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let choices = match known.as_slice() {
        [] => "there are none to choose from".to_owned(),
        [only] => format!("the only choice is {only}"),
        [others @ .., last] if known.len() <= MOST_LISTED => {
            format!("the choices are {} and {last}", others.join(", "))
        }
        _ => format!(
            "the choices are {} and {} more",
            known[..MOST_LISTED].join(", "),
            known.len() - MOST_LISTED
        ),
    };
    match closest(typed, known.iter().copied()) {
        Some(word) if known.len() == 1 => format!("did you mean \"{word}\"?"),
        Some(word) => format!("did you mean \"{word}\"? T{}", &choices[1..]),
        None => choices,
    }
}
