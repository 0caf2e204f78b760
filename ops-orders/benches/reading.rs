//! How long 10 MB of each format takes to read: the best of five, from a file.

use std::time::Instant;

use sortie_ops_orders::Reading;

const BYTES: usize = 10 << 20;

/// So many platoons, each with an order that has a route of ten points.
fn exercise(size: usize) -> Reading {
    let place =
        |at: usize, step: usize| format!("{},{}", 35.0 + at as f64 / 30_011.0, -121.0 + step as f64 / 97.0);
    let unit = |at| {
        format!(r#"<unit name="{at} PLT" at="{}"><platform type="T-72" count="3"/></unit>"#, place(at, 0))
    };
    let order = |at| {
        let route = Vec::from_iter((0..10).map(|step| place(at, step))).join(";");
        format!(
            r#"<opord id="{at}" to="{at} PLT"><execution><move route="R{at}"/></execution>
               <overlay><route name="R{at}">{route}</route></overlay></opord>"#
        )
    };
    let (units, orders): (String, String) = (0..size).map(|at| (unit(at), order(at))).unzip();
    Reading::from_text(
        "exercise",
        &format!(r#"<scenario><force side="friendly">{units}</force>{orders}</scenario>"#),
    )
    .expect("it is sound")
}

fn msdl(reading: &Reading) -> String {
    let units = reading.scenario.units.iter().map(|unit| {
        format!(
            "<Unit><ObjectHandle>{:036}</ObjectHandle><SymbolIdentifier>SFGPUCA----D--G</SymbolIdentifier>
               <Name>{}</Name><UnitSymbolModifiers><Echelon>PLATOON</Echelon></UnitSymbolModifiers>
               <Disposition><Location><CoordinateChoice>GDC</CoordinateChoice><CoordinateData>
                 <GDC><Latitude>{}</Latitude><Longitude>{}</Longitude></GDC></CoordinateData></Location></Disposition>
               <Relations><ForceRelation><ForceSideHandle>blue</ForceSideHandle></ForceRelation></Relations></Unit>",
            unit.members[0].entity_number, unit.name, unit.at.lat_deg, unit.at.lon_deg
        )
    });
    let side = "<ForceSides><ForceSide><ObjectHandle>blue</ObjectHandle></ForceSide></ForceSides>";
    format!(
        "<MilitaryScenario>{side}<Organizations>{}</Organizations></MilitaryScenario>",
        String::from_iter(units)
    )
}

fn main() {
    let time = |name: &str, write: fn(&Reading) -> String| {
        let size = 200 * BYTES / write(&exercise(200)).len();
        let (text, file) = (write(&exercise(size)), tempfile::NamedTempFile::new().expect("a scratch file"));
        std::fs::write(&file, &text).expect("room for it");
        let rounds = (0..5).map(|_| {
            let began = Instant::now();
            Reading::scenario(&file).expect("it reads back");
            began.elapsed()
        });
        println!(
            "{name}: {:.1} MB, {size} units, {:.0?}",
            text.len() as f64 / 1e6,
            rounds.min().unwrap_or_default()
        );
    };
    time("Sortie's XML", |reading| reading.to_native(None));
    time("C2SIM", |reading| reading.to_c2sim().expect("it can be written").text);
    time("MSDL", msdl);
    time("KML", Reading::to_kml);
    time("GeoJSON", Reading::to_geojson);
}
