//! Domain files.

use std::sync::Arc;

use super::formula::{Scope, kind, parameters};
use super::network;
use super::syntax::{Form, Read, SyntaxError, fields, typed_list};
use crate::reasoning::planning::domain::{ANY_TYPE, Action, Domain, Model, Named, Predicate, Task};

type Section = fn(&mut Model, &Form, &[Form]) -> Read<()>;

/// Each kind of section uses only those above it, so a file may have them in any order.
const SECTIONS: [(&str, Section); 7] = [
    (":requirements", |_, _, _| Ok(())),
    (":types", types),
    (":constants", constants),
    (":predicates", predicates),
    (":task", task),
    (":action", action),
    (":method", method),
];

impl Domain {
    /// Reads a domain in HDDL or PDDL.
    pub fn parse(text: &str) -> Result<Domain, SyntaxError> {
        let sections = Form::definition(text, "domain")?;
        for section in &sections {
            let (key, _) = section.call()?;
            if !SECTIONS.iter().any(|(known, _)| key.is(known)) {
                let known = SECTIONS.map(|(known, _)| known).join(", ");
                return Err(key.error(format!("{} is not supported; a domain has {known}", key.text())));
            }
        }
        let mut model = Model::default();
        model.types.declare("object", vec![ANY_TYPE]);
        for (key, read) in SECTIONS {
            for section in sections.iter().filter(|section| section.starts_with(key)) {
                let (key, body) = section.call()?;
                read(&mut model, key, body)?;
            }
        }
        Ok(Domain(Arc::new(model)))
    }
}

fn types(model: &mut Model, _: &Form, body: &[Form]) -> Read<()> {
    let types = &mut model.types;
    for (name, parent) in typed_list(body)? {
        let mut declare = |name: &str| types.declare(name, vec![types.count(), ANY_TYPE]);
        let child = declare(name.text());
        let parent = parent.map_or(ANY_TYPE, |parent| declare(parent.text()));
        let inherited = types[parent].clone();
        for kind in 0..types.count() {
            if types[kind].contains(&child) {
                types[kind].extend(&inherited);
                types[kind].sort_unstable();
                types[kind].dedup();
            }
        }
    }
    Ok(())
}

fn constants(model: &mut Model, _: &Form, body: &[Form]) -> Read<()> {
    for (name, of) in typed_list(body)? {
        let kind = kind(model, of.as_ref())?;
        let constant = model.constants.declare(name.text(), Vec::new());
        model.constants[constant].extend(&model.types[kind]);
    }
    Ok(())
}

fn predicates(model: &mut Model, _: &Form, body: &[Form]) -> Read<()> {
    for form in body {
        let (name, declared) = form.call()?;
        let predicate = Predicate { parameters: parameters(model, declared)?, fluent: false };
        declare_once(&mut model.predicates, name, predicate)?;
    }
    Ok(())
}

fn task(model: &mut Model, key: &Form, body: &[Form]) -> Read<()> {
    let (name, body) = named(key, body)?;
    let [declared] = fields(body, [&[":parameters"]])?;
    let parameters = Scope::new(model, &model.constants, declared)?.variables;
    declare_once(&mut model.tasks, name, Task { parameters, methods: Vec::new() }).map(drop)
}

fn action(model: &mut Model, key: &Form, body: &[Form]) -> Read<()> {
    let (name, body) = named(key, body)?;
    if model.tasks.find(name.text()).is_some() {
        return Err(name.error(format!("\"{}\" is both a task and an action", name.text())));
    }
    let [declared, precondition, effect] =
        fields(body, [&[":parameters"], &[":precondition"], &[":effect"]])?;
    let mut scope = Scope::new(model, &model.constants, declared)?;
    let precondition = scope.conditions(precondition)?;
    let mut effects = Vec::new();
    effect.map_or(Ok(()), |effect| scope.effects(effect, &mut effects))?;
    effects.sort_by_key(|effect| effect.positive);
    let action = Action { parameters: scope.variables, precondition, effects };
    action.effects.iter().for_each(|effect| model.predicates[effect.predicate].fluent = true);
    declare_once(&mut model.actions, name, action).map(drop)
}

fn method(model: &mut Model, key: &Form, body: &[Form]) -> Read<()> {
    let (name, body) = named(key, body)?;
    let (task, method) = network::read(model, &model.constants, body)?;
    let task = task.ok_or_else(|| name.error("this method has no :task"))?;
    let method = declare_once(&mut model.methods, name, method)?;
    model.tasks[task].methods.push(method);
    Ok(())
}

fn named<'f, 'a>(key: &Form, body: &'f [Form<'a>]) -> Read<(&'f Form<'a>, &'f [Form<'a>])> {
    let is_name = |(name, _): &(&Form, _)| !name.is_list() && !name.text().starts_with(':');
    body.split_first()
        .filter(is_name)
        .ok_or_else(|| key.error(format!("expected a name after {}", key.text())))
}

fn declare_once<T>(declared: &mut Named<T>, name: &Form, value: T) -> Read<u32> {
    match declared.find(name.text()) {
        Some(_) => Err(name.error(format!("\"{}\" is declared twice", name.text()))),
        None => Ok(declared.declare(name.text(), value)),
    }
}
