//! The grammar as an XML Schema, for editors' completion.

use super::grammar::{Form, ROOTS};
use super::order::{APPROVALS, MODES, REACTIONS, STARTS, TALKS};
use super::settings::{LIGHTS, SIDES};
use super::units::COMMITMENTS;
use crate::Catalogue;
use crate::text::Tag;

/// It has each element and attribute in its proper spelling. Values are only suggested, since Sortie takes more.
pub fn schema() -> String {
    let root = Tag::new("xs:schema").with("xmlns:xs", "http://www.w3.org/2001/XMLSchema");
    let forms = all(&ROOTS, Vec::new());
    let elements = ROOTS.iter().map(|form| element(form, &forms));
    let mut attributes: Vec<_> = forms.iter().flat_map(|form| form.attributes()).collect();
    attributes.sort_unstable();
    attributes.dedup();
    let types = forms.iter().map(|form| complex_type(form, &forms));
    root.children(elements)
        .children(types)
        .children(attributes.into_iter().filter_map(suggestions))
        .to_string()
}

/// Each form once.
fn all(forms: &[&'static Form], so_far: Vec<&'static Form>) -> Vec<&'static Form> {
    forms.iter().fold(so_far, |mut so_far, &form| {
        if so_far.contains(&form) {
            return so_far;
        }
        so_far.push(form);
        all(form.children, so_far)
    })
}

/// An element can have another form in another place.
fn type_name(form: &Form, forms: &[&Form]) -> String {
    match forms.iter().filter(|other| other.name == form.name).position(|&other| other == form) {
        Some(0) | None => form.name.into(),
        Some(at) => format!("{}-{}", form.name, at + 1),
    }
}

fn element(form: &Form, forms: &[&Form]) -> Tag {
    Tag::new("xs:element").with("name", form.name).with("type", type_name(form, forms))
}

fn complex_type(form: &Form, forms: &[&Form]) -> Tag {
    let choice = Tag::new("xs:choice").with("minOccurs", 0).with("maxOccurs", "unbounded");
    let choice = choice.children(form.children.iter().map(|child| element(child, forms)));
    let attribute = |name| {
        let values = if words(name).is_empty() { "xs:string".into() } else { format!("{name}-value") };
        let attribute = Tag::new("xs:attribute").with("name", name).with("type", values);
        attribute.maybe("use", form.required.contains(&name).then_some("required"))
    };
    // Even an element without children can be closed on another line.
    Tag::new("xs:complexType")
        .with("name", type_name(form, forms))
        .maybe("mixed", (form.has_text || form.children.is_empty()).then_some(true))
        .children((!form.children.is_empty()).then_some(choice))
        .children(form.attributes().map(attribute))
}

fn words(attribute: &str) -> Vec<&'static str> {
    fn of<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
        choices.iter().map(|(word, _)| *word).collect()
    }
    match attribute {
        "approval" => of(&APPROVALS),
        "commitment" => of(&COMMITMENTS),
        "light" => of(&LIGHTS),
        "mode" => of(&MODES),
        "on-contact" => of(&REACTIONS),
        "side" => of(&SIDES),
        "start" => of(&STARTS),
        "talk" => of(&TALKS),
        "type" => Catalogue::built_in().platforms.iter().map(|platform| platform.name.as_str()).collect(),
        _ => Vec::new(),
    }
}

fn suggestions(attribute: &str) -> Option<Tag> {
    let words = Some(words(attribute)).filter(|words| !words.is_empty())?;
    let listed = words.into_iter().map(|word| Tag::new("xs:enumeration").with("value", word));
    let listed =
        Tag::new("xs:restriction").with("base", "xs:string").children(listed).inside("xs:simpleType");
    let union = Tag::new("xs:union").with("memberTypes", "xs:string").child(listed);
    Some(Tag::new("xs:simpleType").with("name", format!("{attribute}-value")).child(union))
}
