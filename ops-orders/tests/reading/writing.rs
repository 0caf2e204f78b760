//! Whatever is written reads back as it was.

use std::fs;
use std::path::PathBuf;

use sortie_ops_orders::{Reading, Scenario};

use crate::{ATTACK, lines, shared, xmllint};

const EVERYTHING: &str = include_str!("everything.xml");

/// Every scenario that the project ships or tests with.
fn scenarios() -> Vec<Reading> {
    let workspace = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["scenarios", "tests/scenarios"].map(|folder| workspace.join(folder));
    let files =
        folders.into_iter().chain(shared("examples")).flat_map(|folder| fs::read_dir(folder).unwrap());
    let files = files.map(|file| file.unwrap().path()).filter(|path| Reading::is_scenario(path));
    let texts = [ATTACK, EVERYTHING].map(|text| Reading::from_text("sample.xml", text));
    let readings = files.map(Reading::scenario).chain(texts);
    readings.map(|reading| reading.unwrap_or_else(|problems| panic!("{:#?}", lines(problems)))).collect()
}

fn read(text: &str) -> Reading {
    Reading::from_text("written.xml", text)
        .unwrap_or_else(|problems| panic!("{:#?}\n{text}", lines(problems)))
}

/// With its paths as they are written: whole.
fn rooted(mut scenario: Scenario) -> Scenario {
    for path in &mut scenario.terrain.paths {
        *path = path.canonicalize().unwrap_or(path.clone());
    }
    scenario.terrain.paths.retain(|path| path.exists() || path.components().count() == 1);
    scenario
}

#[test]
fn sorties_own_xml_loses_nothing_and_fits_the_schema() {
    let schema = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../docs/sortie.xsd");
    let mut texts = vec![EVERYTHING.to_owned()];
    for reading in scenarios() {
        texts.push(reading.to_native(None));
        let text = &texts[texts.len() - 1];
        assert!(rooted(read(text).scenario) == rooted(reading.scenario), "{text}");
    }
    assert_eq!(xmllint(&schema, &texts), Ok(()));
    let misspelt = ATTACK.replace("<attack-by-fire", "<attack");
    assert!(xmllint(&schema, &[misspelt]).is_err_and(|said| said.contains("'attack'")));
}

#[test]
fn the_schema_and_the_reference_page_have_all_of_the_grammar() {
    let schema = sortie_ops_orders::schema();
    assert!(schema == include_str!("../../../docs/sortie.xsd"), "run `sortie schema > docs/sortie.xsd`");
    let docs =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap().map(|it| it.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let manual: String = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
    let code: Vec<_> = manual.split('`').skip(1).step_by(2).collect();
    let words: Vec<_> =
        code.iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '-')).collect();
    let declared =
        schema.lines().filter(|line| line.contains("<xs:element") || line.contains("<xs:attribute"));
    let missing: Vec<_> =
        declared.filter_map(|line| line.split('"').nth(1)).filter(|it| !words.contains(it)).collect();
    assert!(missing.is_empty(), "the manual lacks {missing:?}");
}

#[test]
fn orders_alone_are_written_without_a_scenario() {
    let order = |id| format!(r#"<opord id="{id}" to="A"><execution><move to="1,2"/></execution></opord>"#);
    for (text, root) in
        [(order("X"), "<opord "), (format!("<orders>{}{}</orders>", order("X"), order("Y")), "<orders ")]
    {
        let written = read(&text).to_native(None);
        assert!(written.lines().nth(1).unwrap().starts_with(root), "{written}");
        assert!(read(&written).scenario == read(&text).scenario);
    }
}

#[test]
fn c2sim_exports_are_valid_and_keep_the_units_and_the_tasks() {
    let mut texts = Vec::new();
    for reading in scenarios() {
        let export = reading.to_c2sim().unwrap();
        let (before, after) = (&reading.scenario, read(&export.text).scenario);
        let roster = |scenario: &Scenario| {
            let members =
                scenario.units.iter().flat_map(|unit| unit.members.iter().map(|it| (unit.force, it.clone())));
            Vec::from_iter(members.map(|(force, it)| (force, it.name, it.marking, it.platform, it.dis_type)))
        };
        assert_eq!(roster(&after), roster(before), "{}", before.name);
        let orders = |scenario: &Scenario| {
            let tasks = |order: &sortie_ops_orders::Order| {
                Vec::from_iter(order.tasks.iter().map(std::mem::discriminant))
            };
            Vec::from_iter(
                scenario
                    .orders
                    .iter()
                    .map(|it| (it.id.clone(), it.from.clone(), it.to.clone(), it.start, tasks(it))),
            )
        };
        if export.losses.iter().all(|loss| !loss.ends_with("<add>") && !loss.ends_with("<umpire>")) {
            assert_eq!(orders(&after), orders(before), "{}", before.name);
        }
        texts.extend(export.messages.into_iter().map(|(_, text)| text).chain([export.text]));
    }
    if let Some(schema) = shared("data/orders/xsd/c2sim/1.0.1.xsd") {
        assert_eq!(xmllint(&schema, &texts), Ok(()));
    }
}

#[test]
fn a_round_trip_through_c2sim_lists_just_what_it_loses() {
    let sayable = r#"<scenario name="written" start="2030-05-14T06:00Z">
      <hostility between="1" and="4"/>
      <force side="friendly">
        <unit name="A CO" at="35.94,-120.87" radius="300 m" markings="GUN#"><platform type="AH-64D" count="2"/></unit>
        <unit name="B CO" at="35.95,-120.87"><platform type="AH-1W" dis-type="1.2.71.200.238.1.0"/></unit>
        <unit name="HMM" at="35.96,-120.87"><platform type="CH-46E" count="2"/></unit>
        <unit name="K CO" at="35.97,-120.87"><platform type="infantry" count="3"/></unit>
      </force>
      <force id="4"><unit name="T &amp; &lt;b&gt;" at="35.9,-121.04"><platform type="T-72" count="3"/></unit></force>
      <overlay><line name="PL RED">35.8,-121; 36,-121</line></overlay>
      <opord id="BN-1" from="BN" to="A CO; B CO">
        <situation><enemy type="T-72" count="3" at="HORNET"/></situation>
        <execution start="on-order">
          <move route="RED" to="BRAVO" on-contact="destroy"/>
          <attack-by-fire from="CAIRO" into="HORNET" until="30%"/>
          <reconnoitre route="RED"/>
          <reconnoitre route="35.9,-120.97; 35.8,-120.9"/>
          <return route="RED"/>
        </execution>
        <overlay>
          <route name="RED">35.94,-120.87; 35.9,-120.97</route>
          <holding-area name="BRAVO" at="35.90405,-120.97297" radius="400 m"/>
          <battle-position name="CAIRO">35.9,-121; 35.91,-121; 35.91,-121.01</battle-position>
          <engagement-area name="HORNET" at="35.9,-121.04" radius="1 km"/>
          <closed-area name="TOWN" at="36.2,-121" radius="2 km"/>
        </overlay>
      </opord>
      <opord id="BN-2" to="HMM">
        <execution start="10 min" after="BN-1" delay="5 min">
          <lift troops="K CO" escort="B CO" from="35.97,-120.87" link-up="35.95,-120.9" route="35.95,-120.9; 35.9,-121" into="35.9,-121"/>
          <move to="35.9,-120.9"/>
          <unsupported name="DEFEND">35.9,-120.9</unsupported>
        </execution>
      </opord>
    </scenario>"#;
    let export = read(sayable).to_c2sim().unwrap();
    assert_eq!(read(&export.text).to_native(None), read(sayable).to_native(None));
    assert_eq!(export.losses, [r#"<scenario> name="written""#]);

    let more = sayable
        .replace("on-contact=", r#"speed="100 kt" on-contact="#)
        .replace("<hostility", r#"<environment light="night"/><hostility"#);
    let losses = read(&more).to_c2sim().unwrap().losses;
    assert_eq!(losses[1..], ["<environment>", r#"<opord BN-1> <execution> <move> speed="100 kt""#]);
}

#[test]
fn a_survey_exported_to_c2sim_says_that_its_soft_targets_become_hard() {
    let survey = r#"<opord id="S" to="UAS"><execution><survey>
        <soft-target at="36.1,-120"/>
        <multi-soft-target name="EITHER" at="36.2,-120; 36.3,-120"/>
        <hard-target at="36.4,-120"/>
    </survey></execution></opord>"#;
    let export = read(survey).to_c2sim().unwrap();
    assert_eq!(read(&export.text).to_native(None).matches("<hard-target").count(), 4);
    let losses = export.losses.iter().map(|loss| loss.replace("<opord S> <execution> <survey> ", ""));
    assert_eq!(
        Vec::from_iter(losses),
        [
            "<soft-target> becomes a <hard-target>",
            "<multi-soft-target> becomes a <hard-target> at each of its places"
        ]
    );
}

#[test]
fn names_stay_text_in_every_export() {
    let name = r#"<b a="1">&x]]>'\"#;
    let escaped = name.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let reading = read(&format!(
        r#"<scenario name="{escaped}"><force side="friendly"><unit name="{escaped}" at="1,2"><platform type="T-72"/></unit></force>
           <opord id="{escaped}" to="{escaped}"><execution><move to="{escaped}"/></execution>
           <overlay><point name="{escaped}" at="1,2.1"/></overlay></opord></scenario>"#
    ));
    for text in [reading.to_native(None), reading.to_c2sim().unwrap().text] {
        let scenario = read(&text).scenario;
        let order = &scenario.orders[0];
        assert_eq!([&scenario.units[0].name, &order.id, &order.overlay[0].name], [name; 3]);
    }
    for text in [reading.to_kml(), reading.to_geojson()] {
        assert_eq!(read(&text).scenario.overlay, reading.scenario.orders[0].overlay);
    }
}
