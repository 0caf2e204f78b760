//! Parameters, conditions and effects.

use super::syntax::{Form, Read, typed_list};
use crate::reasoning::planning::domain::{
    ANY_TYPE, Condition, Formula, Literal, Model, Named, Parameter, Term,
};
use crate::reasoning::planning::problem::check_arity;

/// Matching and quantifying recurse once for each variable.
const MAX_VARIABLES: usize = 250;

/// The names that a formula may use.
pub(super) struct Scope<'m> {
    pub model: &'m Model,
    objects: &'m Named<Vec<u32>>,
    pub variables: Vec<Parameter>,
}

pub(super) fn kind(model: &Model, form: Option<&Form>) -> Read<u32> {
    form.map_or(Ok(ANY_TYPE), |form| form.check(model.types.require("type", form.text())))
}

pub(super) fn parameters(model: &Model, forms: &[Form]) -> Read<Vec<Parameter>> {
    let parameter = |(index, (name, of)): (usize, (&Form, Option<Form>))| {
        if !name.text().starts_with('?') {
            return Err(name.error(format!("a parameter starts with \"?\": write ?{}", name.text())));
        }
        if index == MAX_VARIABLES {
            return Err(name.unsupported(&format!("over {MAX_VARIABLES} parameters")));
        }
        Ok(Parameter { name: name.text().to_owned(), kind: kind(model, of.as_ref())? })
    };
    typed_list(forms)?.into_iter().enumerate().map(parameter).collect()
}

impl<'m> Scope<'m> {
    pub fn new(model: &'m Model, objects: &'m Named<Vec<u32>>, declared: Option<&Form>) -> Read<Self> {
        let variables = parameters(model, declared.map_or(Ok(&[][..]), Form::list)?)?;
        Ok(Scope { model, objects, variables })
    }

    fn term(&self, form: &Form) -> Read<Term> {
        let name = form.word()?;
        if !name.starts_with('?') {
            return form.check(self.objects.require("object or constant", name)).map(Term::Object);
        }
        let variable = self.variables.iter().rposition(|variable| form.is(&variable.name));
        variable.map(Term::Variable).ok_or_else(|| form.error(format!("{name} is not among the parameters")))
    }

    /// The arguments of a call to something with these parameters.
    pub fn terms(&self, call: &Form, parameters: &[Parameter]) -> Read<Vec<Term>> {
        let (name, arguments) = call.call()?;
        let terms = arguments.iter().map(|argument| self.term(argument)).collect::<Read<Vec<_>>>()?;
        call.check(check_arity(name.text(), parameters, terms.len()))?;
        Ok(terms)
    }

    fn literal(&self, form: &Form, positive: bool) -> Read<Literal> {
        let (name, _) = form.call()?;
        let predicate = name.check(self.model.predicates.require("predicate", name.text()))?;
        let terms = self.terms(form, &self.model.predicates[predicate].parameters)?;
        Ok(Literal { positive, predicate, terms })
    }

    pub fn conditions(&mut self, form: Option<&Form>) -> Read<Vec<Condition>> {
        let Some(form) = form else { return Ok(Vec::new()) };
        Ok(Condition::conjuncts(self.formula(form, true)?, self.variables.len()))
    }

    fn formula(&mut self, form: &Form, positive: bool) -> Read<Formula> {
        if form.list()?.is_empty() {
            return Ok(Formula::Junction { all: positive, parts: Vec::new() });
        }
        let (head, rest) = form.call()?;
        Ok(match (head.text().to_lowercase().as_str(), rest) {
            ("and" | "or", _) => Formula::Junction {
                all: head.is("and") == positive,
                parts: rest.iter().map(|part| self.formula(part, positive)).collect::<Read<_>>()?,
            },
            ("not", [inner]) => self.formula(inner, !positive)?,
            ("imply", [premise, conclusion]) => Formula::Junction {
                all: !positive,
                parts: vec![self.formula(premise, !positive)?, self.formula(conclusion, positive)?],
            },
            ("forall" | "exists", [variables, body]) => {
                let outer = self.variables.len();
                self.variables.extend(parameters(self.model, variables.list()?)?);
                if self.variables.len() > MAX_VARIABLES {
                    return Err(variables.unsupported(&format!("over {MAX_VARIABLES} variables")));
                }
                let body = self.formula(body, positive)?;
                let all = head.is("forall") == positive;
                let quantify = |body, variable: Parameter| Formula::Quantified {
                    all,
                    kind: variable.kind,
                    body: Box::new(body),
                };
                self.variables.drain(outer..).rev().fold(body, quantify)
            }
            ("=", [left, right]) if !left.is_list() && !right.is_list() => {
                Formula::Equal { positive, terms: [self.term(left)?, self.term(right)?] }
            }
            ("sortof", _) => match typed_list(rest)?.as_slice() {
                [(term, Some(of))] => {
                    Formula::OfType { positive, term: self.term(term)?, kind: kind(self.model, Some(of))? }
                }
                _ => return Err(form.error("expected (sortof ?VARIABLE - TYPE)")),
            },
            ("not" | "imply" | "forall" | "exists", _) => {
                return Err(head.error(format!("\"{}\" has the wrong number of parts", head.text())));
            }
            ("=" | "<" | ">" | "<=" | ">=", _) => return Err(form.unsupported("numeric conditions")),
            _ => Formula::Literal(self.literal(form, positive)?),
        })
    }

    pub fn effects(&self, form: &Form, effects: &mut Vec<Literal>) -> Read<()> {
        for member in form.members()? {
            let (head, rest) = member.call()?;
            match (head.text().to_lowercase().as_str(), rest) {
                ("and", _) => self.effects(member, effects)?,
                ("not", [atom]) => effects.push(self.literal(atom, false)?),
                ("when", _) => return Err(head.unsupported("conditional effects (\"when\")")),
                ("forall", _) => return Err(head.unsupported("universal effects (\"forall\")")),
                ("increase" | "decrease" | "assign", [fluent, _]) if fluent.is_list() => {
                    return Err(head.unsupported("numeric effects"));
                }
                _ => effects.push(self.literal(member, true)?),
            }
        }
        Ok(())
    }
}
