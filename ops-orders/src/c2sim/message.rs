//! Orders and plans as their messages have them, with every reference still an id.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sortie_terrain::{LatLon, Offset};

use super::{ids, init, time};
use crate::Moment;
use crate::foreign::{Actor, Forces, Graphic, Node, Notes, clean};
use crate::text::Spot;

/// What a file can start with.
pub const ROOTS: &str =
    "Message|MessageBody|DomainMessageBody|OrderBody|PlanBody|ReportBody|SystemCommandBody|SystemMessageBody";

#[derive(Default)]
pub struct Messages {
    pub orders: Vec<Order>,
    /// What plans say of each task.
    pub phases: BTreeMap<String, (Timing, Spot)>,
}

pub struct Order {
    pub id: String,
    /// Sortie wrote it, and its tasks' names say what C2SIM has no other place for.
    pub is_ours: bool,
    pub sender: Option<String>,
    pub tasks: Vec<Task>,
    pub graphics: Vec<Graphic>,
    /// Enemies that are drawn as symbols, each named for where it is.
    pub sightings: Vec<Actor>,
    /// Units that the order defines for itself.
    pub actors: Vec<Actor>,
    /// Real orders share ids, so a repeat is known by all that it says.
    pub fingerprint: String,
    pub spot: Spot,
}

pub struct Task {
    pub id: String,
    pub name: String,
    pub code: String,
    pub performer: String,
    pub affected: Vec<String>,
    pub effect: String,
    pub rules: String,
    pub places: Vec<Place>,
    pub graphics: Vec<String>,
    pub timing: Timing,
    pub spot: Spot,
}

pub enum Place {
    At(LatLon),
    /// From the entity with this id.
    Offset(String, Offset),
}

/// What a task waits for. Other tasks are given by their ids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The task whose order is the word to go.
    pub trigger: Option<String>,
    pub at: Option<Moment>,
    pub after: Vec<String>,
    pub with: Vec<String>,
    pub delay_s: f64,
}

impl Timing {
    pub fn join(&mut self, other: &Timing) {
        self.trigger = self.trigger.take().or_else(|| other.trigger.clone());
        self.at = self.at.or(other.at);
        self.after.extend(other.after.iter().cloned());
        self.with.extend(other.with.iter().cloned());
        self.delay_s = self.delay_s.max(other.delay_s);
    }

    /// Of a task or an event.
    fn of(action: Node, notes: &mut Notes) -> Self {
        let mut timing = Self::default();
        for relation in action.each("ActionTemporalRelationship") {
            let code = relation.own("ActionTemporalAssociationCode").unwrap_or_default().to_uppercase();
            let others = match code.as_str() {
                "STREND" | "STRENE" | "STRENL" => &mut timing.after,
                "STRSTR" | "STRSNE" | "STRSNL" | "SAEAST" | "SAENDO" | "SASTEA" | "SDUREA" | "SDUREB" => {
                    &mut timing.with
                }
                _ => {
                    notes.add(
                        &relation.spot(),
                        format!("{code} does not say when a task starts"),
                        "it is not obeyed",
                    );
                    continue;
                }
            };
            others.extend(relation.id("TemporalAssociationWithAction"));
            timing.delay_s = timing.delay_s.max(time::seconds(relation, notes));
        }
        let Some(start) = action.child("StartTime") else { return timing };
        let seconds = time::seconds(start, notes);
        if let Some(relative) = start.find("RelativeTime") {
            let is_start = relative.own("TimeReferenceCode") == Some("IntervalStartTime");
            let others =
                if is_start && timing.after.is_empty() { &mut timing.with } else { &mut timing.after };
            others
                .extend(relative.id("EventReference").filter(|id| !ids::is_nil(id) && !others.contains(id)));
            timing.delay_s = timing.delay_s.max(seconds);
        } else {
            timing.at = time::moment(start, notes).or((seconds > 0.0).then_some(Moment::SecondsIn(seconds)));
        }
        timing
    }
}

impl Messages {
    pub fn is_empty(&self) -> bool {
        self.orders.is_empty() && self.phases.is_empty()
    }

    /// An initialisation goes into `forces`.
    pub fn read(&mut self, root: Node, forces: &mut Forces, notes: &mut Notes) {
        let bodies =
            || root.descendants().filter(|node| node.is(init::BODY) || node.is("OrderBody|PlanBody"));
        for body in bodies() {
            if body.is("PlanBody") {
                let is_now = matches!(body.own("ToBeExecutedNow"), Some("true" | "1"));
                self.plan(body, &Timing::default(), is_now, notes);
            } else if body.is("OrderBody") {
                let mut rest = self.take_ours(body, notes);
                if body.own("OrderID").is_none() {
                    notes.add(&body.spot(), "this order has no OrderID", "it is called \"order\"");
                }
                rest.actors = init::actors(body, notes);
                if !rest.tasks.is_empty() || body.find("ManeuverWarfareTask").is_none() {
                    self.orders.push(rest);
                }
            } else {
                init::read(body, forces, notes);
                let mut rest = self.take_ours(body, notes);
                forces.graphics.append(&mut rest.graphics);
                self.orders.extend((!rest.tasks.is_empty()).then_some(rest));
            }
        }
        if bodies().next().is_none() {
            let body = root.descendants().filter(|node| node.name().ends_with("Body")).last().unwrap_or(root);
            let doubt = format!("this <{}> is not an initialisation, an order or a plan", body.name());
            notes.add(&body.spot(), doubt, "it asks nothing of Sortie");
        }
    }

    /// Takes the orders that Sortie wrote, of which a body can have many. What is left is one order.
    fn take_ours(&mut self, body: Node, notes: &mut Notes) -> Order {
        let said = body.children().filter(|child| !child.is("IssuedTime")).flat_map(Node::descendants);
        let fingerprint = ids::id("said", &said.filter_map(Node::text).collect::<Vec<_>>().join(";"));
        let new = |id: String, is_ours| Order {
            fingerprint: format!("{fingerprint} {id}"),
            id,
            is_ours,
            sender: body.id("FromSender"),
            tasks: Vec::new(),
            graphics: Vec::new(),
            sightings: Vec::new(),
            actors: Vec::new(),
            spot: body.spot(),
        };
        let mut rest = new(body.own("OrderID").and_then(clean).unwrap_or_else(|| "order".into()), false);
        let mut ours = BTreeMap::new();
        for node in body.all("Task").map(|task| task.child("ManeuverWarfareTask").unwrap_or(task)) {
            let task = task(node, notes);
            let order = task.name.split_once("; ").and_then(|(order, _)| clean(order));
            match order.filter(|order| ids::scope_of(&ids::of_order(order)) == ids::scope_of(&task.id)) {
                Some(order) => {
                    let at = *ours.entry(ids::scope_of(&task.id).to_owned()).or_insert_with(|| {
                        self.orders.push(new(order, true));
                        self.orders.len() - 1
                    });
                    self.orders[at].tasks.push(task);
                }
                None => rest.tasks.push(task),
            }
        }
        for graphic in init::graphics(body, notes) {
            ours.get(ids::scope_of(&graphic.id))
                .map_or(&mut rest, |&at| &mut self.orders[at])
                .graphics
                .push(graphic);
        }
        for seen in body.all("UnitSymbol").filter_map(|symbol| sighting(symbol, notes)) {
            ours.get(ids::scope_of(&seen.id))
                .map_or(&mut rest, |&at| &mut self.orders[at])
                .sightings
                .push(seen);
        }
        for reference in body.each("TaskReference") {
            let doubt = format!("the task {} is only referred to", reference.text().unwrap_or_default());
            notes.add(&reference.spot(), doubt, "a task is flown when the message that defines it says");
        }
        rest
    }

    /// The phases in a plan or in a phase, which all wait for `outer`. Gives all their tasks.
    fn plan(&mut self, node: Node, outer: &Timing, is_now: bool, notes: &mut Notes) -> Vec<String> {
        let mut earlier: Vec<(Option<String>, Vec<String>)> = Vec::new();
        for phase in node.each("PlanPhase|SubPhase") {
            let trigger = phase.child("PlanPhaseTrigger").and_then(|trigger| trigger.children().next());
            let mut timing = match trigger {
                Some(it) if it.is("OnOrderTrigger") && !(is_now && earlier.is_empty()) => {
                    Timing { trigger: Some(it.id("TaskReference").unwrap_or_default()), ..Timing::default() }
                }
                Some(it) if it.is("EventTrigger") => Timing::of(it.child("Event").unwrap_or(it), notes),
                // The schema gives a phase no id to be referred to by, so the prior one is usually the last.
                Some(it) if it.is("PriorPhaseCompletionTrigger") => {
                    let named = earlier.iter().find(|(id, _)| id.is_some() && *id == it.id("TriggerPhase"));
                    let after = named.or(earlier.last()).map(|(_, tasks)| tasks.clone());
                    Timing { after: after.unwrap_or_default(), ..Timing::default() }
                }
                _ => Timing::default(),
            };
            timing.join(outer);
            if let Some(end) =
                phase.own("PlanPhaseCompletionCondition").filter(|&end| end != "AllTasksComplete")
            {
                notes.add(
                    &phase.spot(),
                    format!("this phase is to end on {end}"),
                    "it ends when all its tasks have",
                );
            }
            let mut tasks: Vec<_> = phase.each("TaskReference").filter_map(Node::as_id).collect();
            self.phases.extend(tasks.iter().map(|id| (id.clone(), (timing.clone(), phase.spot()))));
            tasks.extend(self.plan(phase, &timing, false, notes));
            earlier.push((phase.id("UUID"), tasks));
        }
        earlier.into_iter().flat_map(|(_, tasks)| tasks).collect()
    }
}

fn task(node: Node, notes: &mut Notes) -> Task {
    let text = |name| node.own(name).map(|text| text.replace(char::is_control, " ")).unwrap_or_default();
    // The draft has a route inside the task, which leads to the task's location.
    let (routes, locations) = (node.each("Route").flat_map(Node::children), node.each("Location"));
    let task = Task {
        id: node.id("UUID").unwrap_or_default(),
        name: text("Name"),
        code: node
            .own("TaskActionCode|TaskNameCode")
            .and_then(clean)
            .unwrap_or_else(|| "task without a code".into()),
        performer: node.id("PerformingEntity").unwrap_or_default(),
        affected: node.each("AffectedEntity").filter_map(Node::as_id).filter(|id| !ids::is_nil(id)).collect(),
        effect: text("DesiredEffectCode").to_uppercase(),
        rules: node.value("WeaponRuleOfEngagementCode").unwrap_or_default().to_uppercase(),
        places: routes.chain(locations).filter_map(|location| place(location, notes)).collect(),
        graphics: node.each("MapGraphicID").filter_map(Node::as_id).collect(),
        timing: Timing::of(node, notes),
        spot: node.spot(),
    };
    if task.name.is_empty() {
        notes.add(&task.spot, format!("this {} has no name", task.code), "its code stands for it");
    }
    task
}

fn place(location: Node, notes: &mut Notes) -> Option<Place> {
    let Some(relative) = location.find("RelativeLocation") else {
        return location.find("GeodeticCoordinate")?.place(notes).map(Place::At);
    };
    let metres = |name| relative.number::<f64>(name).filter(|metres| metres.abs() <= 1e6).unwrap_or(0.0);
    Some(Place::Offset(relative.id("EntityReference")?, Offset::new(metres("East"), metres("North"))))
}

fn sighting(symbol: Node, notes: &mut Notes) -> Option<Actor> {
    let held = symbol.find("Resource")?;
    Some(Actor {
        id: symbol.id("UUID")?,
        name: symbol.own("Name").and_then(clean),
        at: symbol.find("GeodeticCoordinate")?.place(notes),
        quantity: held.number::<f64>("Quantity")? as usize,
        ..init::typed(held)
    })
}
