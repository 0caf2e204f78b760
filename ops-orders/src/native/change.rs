//! Changes to the attributes of elements, whether those were written or left out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Element;
use super::grammar::{Form, ROOTS};
use crate::change::{Changes, Holder};
use crate::text::{Log, Tag};

/// The attributes by which an element is known.
const NAMES: [&str; 5] = ["name", "side", "id", "type", "entity"];
/// A suggested path is clear without these.
const WRAPPERS: [&str; 5] = ["scenario", "orders", "force", "execution", "overlay"];
/// What a path calls the places that are an element's text.
const POINTS: &str = "points";

/// The way to an element from the roots. With a name, it is a child of that one, and has yet to be made.
type Address = (Vec<usize>, Option<&'static str>);

pub fn apply(roots: &mut [Element], changes: &mut Changes, log: &mut Log) {
    if changes.is_empty() {
        return;
    }
    let mut found = Vec::new();
    gather(roots, &ROOTS, (&[], &[], ""), &mut found);
    let (holders, addresses): (_, Vec<_>) = found.into_iter().unzip();
    for (at, attribute, change) in changes.claim(holders, log) {
        let (way, unwritten) = &addresses[at];
        let mut element = &mut roots[way[0]];
        for &step in &way[1..] {
            // A wrong value is the user's to mend, and no reason to pass over another system's order.
            element.is_foreign = false;
            element = &mut element.children[step];
        }
        element.is_foreign = false;
        if let Some(name) = *unwritten {
            let at = element.children.iter().position(|child| child.name == name).unwrap_or_else(|| {
                element.children.push(Element::translated(Tag::new(name), &change.value.spot, false));
                element.children.len() - 1
            });
            element = &mut element.children[at];
        }
        match attribute {
            Cow::Borrowed(name) if name != POINTS => element.set(name, change.value.clone()),
            _ => element.text = Some(change.value.clone()),
        }
    }
}

/// `around` is the way to the element that holds these, its words, and its path.
fn gather(
    elements: &[Element],
    forms: &[&'static Form],
    around: (&[usize], &[String], &str),
    found: &mut Vec<(Holder, Address)>,
) {
    let (way, words, path) = around;
    let holder = |form: &Form, own: &[String], known_as: &str| Holder {
        words: [words, own].concat(),
        own_from: words.len(),
        path: format!("{path}{known_as}"),
        values: values(form),
    };
    let mut namesakes = BTreeMap::<_, usize>::new();
    for element in elements {
        *namesakes.entry(names(element).next().unwrap_or(element.name)).or_default() += 1;
    }
    let mut ordinals = BTreeMap::<_, usize>::new();
    for (at, element) in elements.iter().enumerate() {
        let Some(form) = forms.iter().find(|form| form.name == element.name) else { continue };
        let ordinal = ordinals.entry(form.name).and_modify(|count| *count += 1).or_insert(1);
        let (numbered, name) =
            (format!("{}#{ordinal}", form.name), names(element).next().unwrap_or(form.name));
        let known_as = if namesakes[name] == 1 { name } else { &numbered };
        let own = Vec::from_iter([form.name, &numbered].into_iter().chain(names(element)).map(String::from));
        let (holder, way) = (holder(form, &own, known_as), [way, &[at]].concat());
        let path = if WRAPPERS.contains(&form.name) { path.into() } else { format!("{}.", holder.path) };
        let words = holder.words.clone();
        found.push((holder, (way.clone(), None)));
        gather(&element.children, form.children, (&way, &words, &path), found);
    }
    for form in forms.iter().filter(|form| !form.repeats && !ordinals.contains_key(form.name)) {
        found.push((holder(form, &[form.name.into()], form.name), (way.into(), Some(form.name))));
    }
}

fn names(element: &Element) -> impl Iterator<Item = &str> {
    NAMES.iter().filter_map(|name| Some(element.get(name)?.text.as_str()))
}

fn values(form: &Form) -> Vec<Cow<'static, str>> {
    // Other files' orders and overlays have been taken in already.
    let is_spent = |name: &str| name == "format" || (name == "src" && form.name == "overlay");
    let has_points = form.has_text && form.attributes().any(|name| name == "name");
    form.attributes()
        .filter(|name| !is_spent(name))
        .chain(has_points.then_some(POINTS))
        .map(Cow::Borrowed)
        .collect()
}
