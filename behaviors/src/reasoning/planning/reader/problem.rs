//! Problem files.

use super::formula::{Scope, kind};
use super::network;
use super::syntax::{Form, SyntaxError, typed_list};
use crate::reasoning::planning::{Domain, Problem};

impl Problem {
    /// Reads a problem in HDDL or PDDL.
    pub fn parse(domain: &Domain, text: &str) -> Result<Problem, SyntaxError> {
        let model = &*domain.0;
        let mut problem = Problem::new(domain);
        let mut sections = Form::definition(text, "problem")?;
        sections.sort_by_key(|section| !section.starts_with(":objects"));
        let mut has_network = false;
        for section in &sections {
            let (key, body) = section.call()?;
            match key.text().to_lowercase().as_str() {
                // The competition's own problems misname their domains.
                ":domain" | ":requirements" => {}
                ":objects" => {
                    for (name, of) in typed_list(body)? {
                        name.check(problem.object(name.text(), model.types.name(kind(model, of.as_ref())?)))?;
                    }
                }
                ":init" => {
                    for fact in body {
                        let (predicate, arguments) = fact.call()?;
                        let names = arguments.iter().map(Form::word).collect::<Result<Vec<_>, _>>()?;
                        fact.check(problem.fact(predicate.text(), &names))?;
                    }
                }
                ":htn" if has_network => return Err(key.error(":htn is given twice")),
                ":htn" => {
                    has_network = true;
                    problem.network = match network::read(model, &problem.objects, body)? {
                        (None, network) => network,
                        (Some(_), _) => {
                            return Err(key.error("list the problem's tasks under :tasks, not :task"));
                        }
                    };
                }
                ":goal" => {
                    for goal in body {
                        problem
                            .goal
                            .extend(Scope::new(model, &problem.objects, None)?.conditions(Some(goal))?);
                    }
                }
                other => {
                    let known = ":domain, :requirements, :objects, :htn, :init, :goal";
                    return Err(key.error(format!("{other} is not supported; a problem has {known}")));
                }
            }
        }
        match sections.iter().find(|section| section.starts_with(":goal")) {
            Some(goal) if !has_network && model.tasks.count() > 0 => {
                Err(goal.call()?.0.error("the domain has tasks, so list those to be done under :htn"))
            }
            _ => Ok(problem),
        }
    }
}
