//! What C2SIM cannot say. It is found by reading an export back, so the list cannot be out of date.

use std::collections::BTreeMap;

use crate::Reading;
use crate::native::Style;
use crate::text::{Mistake, Tag};

pub fn between(before: &Reading, after: &Reading) -> Vec<String> {
    let mut losses = Vec::new();
    let [before_tree, after_tree] = [before, after].map(|reading| reading.tree(Style::Comparable, None));
    compare(&before_tree, &after_tree, "", &mut losses);
    if !before.c2sim_orders.is_empty() || !before.register.roll.ids.is_empty() {
        losses
            .push("the input's chain of command, allotments, symbols, and ids other than its units'".into());
    }
    // They quote the user's text.
    losses.into_iter().map(|loss| Mistake::new(loss, "").cause).collect()
}

/// The children by their labels: an element's name and its own, or else its number among its like.
fn children(parent: &Tag) -> Vec<(String, &Tag)> {
    let mut counts = BTreeMap::<_, usize>::new();
    let is_force = |child: &&Tag| child.name == "force";
    let units = parent.children.iter().filter(is_force).flat_map(|force| &force.children);
    let labelled = parent.children.iter().filter(|child| !is_force(child)).chain(units).map(|child| {
        // A target comes back in its place in the list, but may lose its name.
        let own = child.get("id").or(child.get("name")).filter(|_| parent.name != "survey");
        let own = own.map(|own| format!(" {own}")).unwrap_or_default();
        let label = format!("<{}{own}>", child.name);
        let count = counts.entry(label.clone()).or_default();
        *count += 1;
        (if *count > 1 { format!("{label} no. {count}") } else { label }, child)
    });
    labelled.collect()
}

/// C2SIM has one kind of target, so each place of a survey comes back as a hard one.
fn hardened(survey: &Tag, path: &str, losses: &mut Vec<String>) -> Tag {
    let hard = |target: &Tag| Tag { name: "hard-target", ..target.clone() };
    let mut targets = Vec::new();
    for (label, target) in children(survey) {
        match target.name {
            "soft-target" => {
                losses.push(format!("{path}{label} becomes a <hard-target>"));
                targets.push(hard(target));
            }
            "multi-soft-target" => {
                losses.push(format!("{path}{label} becomes a <hard-target> at each of its places"));
                targets.extend(target.children.iter().map(hard));
            }
            _ => targets.push(target.clone()),
        }
    }
    Tag { children: targets, ..survey.clone() }
}

fn compare(before: &Tag, after: &Tag, path: &str, losses: &mut Vec<String>) {
    let survey = (before.name == "survey").then(|| hardened(before, path, losses));
    let before = survey.as_ref().unwrap_or(before);
    let place = if path.is_empty() { format!("<{}> ", before.name) } else { path.to_owned() };
    for (name, value) in &before.attributes {
        match after.get(name) {
            Some(kept) if kept == value => {}
            Some(changed) if before.name != "scenario" => {
                losses.push(format!("{place}{name}=\"{value}\" becomes \"{changed}\""))
            }
            _ => losses.push(format!("{place}{name}=\"{value}\"")),
        }
    }
    if before.text != after.text {
        losses.push(format!("{place}has other text"));
    }
    let kept: BTreeMap<_, _> = children(after).into_iter().collect();
    for (label, child) in children(before) {
        match kept.get(&label) {
            Some(kept) => compare(child, kept, &format!("{path}{label} "), losses),
            None => losses.push(format!("{path}{label}")),
        }
    }
}
