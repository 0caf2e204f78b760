//! MSDL (SISO-STD-007): forces and graphics, and no orders.

use geoconvert::UtmUps;
use sortie_terrain::{Ecef, Geoid, LatLon};

use crate::Moment;
use crate::foreign::{Actor, Drawn, Echelon, Forces, Graphic, Node, Notes, Side, Stance, Symbol, clean};

pub const ROOT: &str = "MilitaryScenario";
const COORDINATES: &str = "GDC|GCC|MGRS|UTM";

pub fn read(root: Node, forces: &mut Forces, notes: &mut Notes) {
    forces.name = root.child("ScenarioID").and_then(|id| clean(id.own("name")?)).or(forces.name.take());
    if let Some(time) = root.child("Environment").and_then(|environment| environment.child("ScenarioTime")) {
        match time.text().map(str::parse) {
            Some(Ok(Moment::At(start))) => forces.begin_at(start, &time.spot(), notes),
            Some(_) => notes.add(&time.spot(), "this is not a date and a time", "the scenario has no start"),
            None => {}
        }
    }
    root.each("ForceSides").flat_map(|sides| sides.each("ForceSide")).for_each(|node| side(node, forces));
    for node in root.each("Organizations").flat_map(|organizations| organizations.all("Unit|EquipmentItem")) {
        forces.actors.push(actor(node, notes));
    }
    // NETN's addition says which federate simulates what.
    for federate in root.each("Deployment").flat_map(|deployment| deployment.each("Federate")) {
        let name = federate.own("Name").and_then(clean).unwrap_or_default();
        let allotted =
            federate.all("Unit|EquipmentItem").filter_map(|it| Some((it.id("ObjectHandle")?, it.spot())));
        forces.allotments.extend(allotted.map(|(id, spot)| (name.clone(), id, spot)));
    }
    for node in root.each("TacticalGraphics").flat_map(Node::children) {
        let graphic = graphic(node, &forces.actors, notes);
        forces.graphics.extend(graphic);
    }
    for node in root.each("Installations|MOOTWGraphics").flat_map(Node::children) {
        notes.add(&node.spot(), format!("Sortie has no <{}>", node.name()), "it is left out");
    }
}

fn side(node: Node, forces: &mut Forces) {
    let id = node.id("ObjectHandle").unwrap_or_default();
    if let Some(side) = node.id("AllegianceHandle").filter(|side| *side != id) {
        forces.allegiances.insert(id, side);
        return;
    }
    let relation = |it: Node| Some((it.id("AffiliateHandle")?, Stance::coded(it.own("Relationship")?)?));
    forces.add_side(Side {
        id,
        name: node.own("ForceSideName").and_then(clean).unwrap_or_default(),
        relations: node.all("Association").filter_map(relation).collect(),
        ..Side::default()
    });
}

fn actor(node: Node, notes: &mut Notes) -> Actor {
    let related = |names| node.child("Relations")?.all(names).find_map(Node::as_id);
    let modifiers = node.child("UnitSymbolModifiers|EquipmentSymbolModifiers");
    let modifier = |name| modifiers?.own(name);
    Actor {
        is_unit: node.is("Unit"),
        id: node.id("ObjectHandle").unwrap_or_default(),
        name: node.own("Name").or_else(|| modifier("UniqueDesignation")).and_then(clean),
        side: related("ForceSideHandle|ForceOwnerHandle"),
        superior: related("CommandingSuperiorHandle|UnitOwnerHandle")
            .or_else(|| related("OrganicSuperiorHandle").filter(|_| related("ForceOwnerHandle").is_none())),
        at: node.child("Disposition").and_then(|disposition| place(disposition.find(COORDINATES)?, notes)),
        symbol: node.own("SymbolIdentifier").map(Symbol::read).unwrap_or_default(),
        echelon: modifier("Echelon").and_then(Echelon::named),
        dis_type: node.value("EntityType").and_then(|code| code.parse().ok()),
        type_name: modifier("EquipmentType").map(Into::into),
        quantity: modifier("Quantity")
            .and_then(|count| count.parse::<u16>().ok())
            .map_or(1, |count| count.max(1).into()),
        ..Actor::platform_at(node.spot())
    }
}

fn graphic(node: Node, actors: &[Actor], notes: &mut Notes) -> Option<Graphic> {
    let mut points = Vec::new();
    for anchor in node.each("AnchorPoints").flat_map(Node::descendants) {
        if anchor.is(COORDINATES) {
            points.extend(place(anchor, notes));
        } else if let Some(id) = anchor.as_id().filter(|_| anchor.name().ends_with("Handle")) {
            points.extend(actors.iter().find(|actor| actor.id == id).and_then(|actor| actor.at));
        }
    }
    let name =
        node.own("Name").or_else(|| node.value("UniqueDesignation")).and_then(clean).unwrap_or_default();
    let is_area =
        node.find("AreaSymbolModifiers").is_some() || (points.len() > 3 && points.first() == points.last());
    let symbol = node.own("SymbolIdentifier").map(Symbol::read).unwrap_or_default();
    let identity = (node.id("ObjectHandle").unwrap_or_default(), name, node.spot());
    Graphic::new(identity, &symbol, if is_area { Drawn::Area } else { Drawn::Line }, points, notes)
}

fn place(node: Node, notes: &mut Notes) -> Option<LatLon> {
    let place = match node.name().to_uppercase().as_str() {
        "GDC" => return node.place(notes),
        "GCC" => geocentric(node),
        "MGRS" => grid_reference(node),
        _ => transverse_mercator(node),
    };
    if place.is_none() {
        notes.add(
            &node.spot(),
            format!("these {} coordinates are not a place", node.name()),
            "they are left out",
        );
    }
    place
}

fn geocentric(node: Node) -> Option<LatLon> {
    let axes = [node.number("X")?, node.number("Y")?, node.number("Z")?];
    let from_centre_m = axes.iter().map(|metres: &f64| metres * metres).sum::<f64>().sqrt();
    (6.3e6..6.5e6).contains(&from_centre_m).then(|| Geoid::Constant(0.0).to_geodetic(Ecef(axes)).place)
}

/// The easting and the northing are numbers, so they may have lost their leading zeros.
fn grid_reference(node: Node) -> Option<LatLon> {
    let digits = node.number::<usize>("MGRSPrecision").unwrap_or(5).min(8);
    let [zone, square, east, north] =
        ["MGRSGridZone", "MGRSGridSquare", "MGRSEasting", "MGRSNorthing"].map(|name| node.value(name));
    format!("{}{}{:0>digits$}{:0>digits$}", zone?, square?, east?, north?).parse().ok()
}

/// The zone's letter is a band of latitude.
fn transverse_mercator(node: Node) -> Option<LatLon> {
    let zone = node.value("UTMGridZone")?.to_uppercase();
    let (number, band) = zone.split_at(zone.find(char::is_alphabetic)?);
    let metres = |name| node.number::<f64>(name).filter(|metres| metres.is_finite());
    let (east_m, north_m) = (metres("UTMEasting")?, metres("UTMNorthing")?);
    let place = UtmUps::create(number.trim().parse().ok()?, band >= "N", east_m, north_m).ok()?.to_latlon();
    Some(LatLon::new(place.latitude(), place.longitude()))
}
