//! The sides, units, platforms and graphics that a message defines.

use std::collections::{BTreeMap, BTreeSet};

use super::time;
use crate::foreign::{Actor, Drawn, Echelon, Forces, Graphic, Node, Notes, Side, Stance, Symbol, clean};
use crate::{DisType, Moment};

pub const BODY: &str = "C2SIMInitializationBody|ObjectInitializationBody|ObjectInitialization";
const UNITS: &str = "Unit|MilitaryOrganization|NonMilitaryOrganization";
const PLATFORMS: &str = "Aircraft|Vehicle|SurfaceVessel|SubsurfaceVessel|Person";
const SYMBOL: &str = "SIDCString|APP6C-SIDC";

pub fn read(body: Node, forces: &mut Forces, notes: &mut Notes) {
    let start = body.child("ScenarioSetting").and_then(|setting| time::moment(setting, notes));
    if let Some(Moment::At(start)) = start {
        forces.begin_at(start, &body.spot(), notes);
    }
    for side in body.all("ForceSide") {
        let relation = |relation: Node| {
            Some((relation.id("OtherSide")?, Stance::coded(relation.own("HostilityStatusCode")?)?))
        };
        forces.add_side(Side {
            id: side.id("UUID").unwrap_or_default(),
            name: side.own("Name").and_then(clean).unwrap_or_default(),
            stance: side.own("SideHostilityCode").and_then(Stance::coded),
            relations: side.each("ForceSideRelation").filter_map(relation).collect(),
            ..Side::default()
        });
    }
    forces.actors.extend(actors(body, notes));
    for list in body.all("SystemEntityList") {
        let system = list.own("SystemName").and_then(clean).unwrap_or_default();
        let allotted = list.each("ActorReference").filter_map(|actor| Some((actor.as_id()?, actor.spot())));
        forces.allotments.extend(allotted.map(|(id, spot)| (system.clone(), id, spot)));
    }
}

pub fn actors(body: Node, notes: &mut Notes) -> Vec<Actor> {
    let (mut actors, mut superiors) = (Vec::new(), BTreeMap::new());
    for node in body.descendants().filter(|node| node.is(UNITS) || node.is(PLATFORMS)) {
        // Early versions have no <Unit> inside the organisation.
        if node.child("Unit").is_some() {
            continue;
        }
        let actor = actor(node, notes);
        superiors.extend(node.each("Subordinate").filter_map(Node::as_id).map(|id| (id, actor.id.clone())));
        let held: Vec<_> = node.each("Resource").filter_map(|resource| holding(resource, &actor)).collect();
        actors.extend([actor].into_iter().chain(held));
    }
    for actor in &mut actors {
        actor.superior = actor.superior.take().or_else(|| superiors.get(&actor.id).cloned());
    }
    actors
}

fn actor(node: Node, notes: &mut Notes) -> Actor {
    let described = |name| node.child("EntityDescriptor")?.id(name);
    let id = node.id("UUID");
    if id.is_none() {
        notes.add(&node.spot(), format!("this <{}> has no UUID", node.name()), "nothing can refer to it");
    }
    Actor {
        is_unit: node.is(UNITS),
        id: id.unwrap_or_default(),
        name: node.own("Name").and_then(clean),
        side: described("Side"),
        superior: described("Superior"),
        at: node.child("CurrentState").and_then(|state| state.find("GeodeticCoordinate")?.place(notes)),
        echelon: node.own("EchelonCode").and_then(Echelon::named),
        marking: node.own("Marking").and_then(clean),
        ..typed(node)
    }
}

/// Platforms that a unit has only as a number. Fuel and ammunition are resources too.
fn holding(resource: Node, unit: &Actor) -> Option<Actor> {
    let quantity = resource.number::<f64>("Quantity|OnHandQuantity").unwrap_or(1.0).min(1e6) as usize;
    let held = Actor { quantity, superior: Some(unit.id.clone()), ..typed(resource) };
    (held.entity_type().is_some() && quantity > 0 && unit.is_unit).then_some(held)
}

/// What an element's types say of it.
pub fn typed(node: Node) -> Actor {
    let types = || node.children().filter(|child| !child.is("Resource|CurrentState|EntityDescriptor"));
    let type_name =
        types().find_map(|child| child.find("NamedEntityType")?.value("EntityTypeString|EntityTypeName"));
    // The draft writes a DIS type as one string.
    let written = || types().find_map(|child| child.value("EntityTypeString")?.parse().ok());
    Actor {
        symbol: types().find_map(|child| child.value(SYMBOL)).map(Symbol::read).unwrap_or_default(),
        dis_type: types()
            .find_map(|child| dis_type(child.find("DISEntityType|SISOEntityType")?))
            .or_else(written),
        type_name: type_name.map(Into::into),
        ..Actor::platform_at(node.spot())
    }
}

/// The schema's fields are signed bytes.
fn dis_type(node: Node) -> Option<DisType> {
    let byte = |name| node.number::<i16>(name).map(|number| u16::from(number as u8));
    let [category, subcategory, specific, extra] =
        ["DISCategory", "DISSubCategory", "DISSpecific", "DISExtra"].map(|name| byte(name).unwrap_or(0));
    let country = node.number("DISCountry").unwrap_or(0);
    Some(DisType([byte("DISKind")?, byte("DISDomain")?, country, category, subcategory, specific, extra]))
}

pub fn graphics(body: Node, notes: &mut Notes) -> Vec<Graphic> {
    let (mut graphics, mut ids) = (Vec::new(), BTreeSet::new());
    let drawn = body.all("TacticalGraphic").flat_map(Node::children);
    for node in drawn.map(|node| node.child("Route|Boundary").unwrap_or(node)) {
        let drawn = match node.name() {
            "Route" => Drawn::Route,
            "TacticalArea" | "NBC_Event" => Drawn::Area,
            _ => Drawn::Line,
        };
        let (id, name) = (node.id("UUID").unwrap_or_default(), node.own("Name").and_then(clean));
        if !id.is_empty() && !ids.insert(id.clone()) {
            notes.add(
                &node.spot(),
                format!("the id {id} is repeated"),
                "references mean the first graphic that has it",
            );
        }
        let points = node.all("GeodeticCoordinate").filter_map(|point| point.place(notes)).collect();
        let symbol = node.value(SYMBOL).map(Symbol::read).unwrap_or_default();
        graphics.extend(Graphic::new(
            (id, name.unwrap_or_default(), node.spot()),
            &symbol,
            drawn,
            points,
            notes,
        ));
    }
    graphics
}
