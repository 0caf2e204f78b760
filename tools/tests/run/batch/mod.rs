//! `sortie batch`: its rows, and what is made from them.

mod mishaps;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::{Desk, company, json_lines, succeed};

type Row = BTreeMap<String, String>;

/// The company attacks two vehicles that are 6 km off.
fn skirmish() -> Desk {
    Desk::new(&company(
        r#"<force side="opposing">
             <unit name="=RED" at="36.555,-84.5"><platform type="T-72"/><platform type="ZSU-23-4"/></unit>
           </force>
           <opord id="BN-1" to="A CO">
             <execution><attack-by-fire into="EA"/></execution>
             <overlay><engagement-area name="EA" at="36.555,-84.5" radius="500 m"/></overlay>
           </opord>"#,
    ))
}

impl Desk {
    fn batch(&self, options: &str) -> Command {
        self.sortie(&format!("batch scenario.xml {options}"))
    }

    fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_reader(&self.read(name)[..]).deserialize().map(Result::unwrap).collect()
    }

    /// Without their wall times.
    fn rows(&self, folder: &str) -> Vec<Row> {
        let mut rows = self.table(&format!("{folder}/results.csv"));
        rows.iter_mut().for_each(|row| assert!(row.remove("wall_seconds").is_some()));
        rows
    }
}

/// What it said.
fn fail(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {log}");
    log
}

#[test]
fn a_row_is_what_its_run_gives_alone() {
    let desk = skirmish();
    let vary = "--vary A_CO.count=2..3 --vary Hellfire.hit_chance_far=30%,0.9";
    succeed(&mut desk.batch(&format!("--seeds 4..5 --out b --threads 3 {vary}")));
    let rows = desk.rows("b");
    let keys = rows.iter().map(|row| ["case", "A_CO.count", "seed"].map(|name| &*row[name]).concat());
    assert_eq!(Vec::from_iter(keys), ["124", "125", "224", "225", "334", "335", "434", "435"]);

    succeed(&mut desk.run("--seed 5 --set A_CO.count=3 --set Hellfire.hit_chance_far=0.3"));
    succeed(&mut desk.sortie("batch --out b --fly 5 --case 3"));
    for file in ["traffic.pcap", "events.jsonl"] {
        assert!(desk.read(&format!("run/{file}")) == desk.read(&format!("b/case-3-seed-5/{file}")));
    }
    let (row, summary, shots) = (&rows[5], desk.summary(), desk.events("fired"));
    let hellfires = shots.iter().filter(|shot| shot["weapon"] == "Hellfire").count();
    let first_shot = shots.iter().find(|shot| shot["entity"].as_str().unwrap().starts_with("A CO")).unwrap();
    assert!(hellfires > 0 && summary["units"][1]["lost"] != 0);
    for (column, alone) in [
        ("simulated_seconds", &summary["simulated_seconds"]),
        ("radio_messages", &summary["radio_messages"]),
        ("BN-1.outcome", &summary["orders"][0]["outcome"]),
        ("BN-1.reason", &summary["orders"][0]["reason"]),
        ("BN-1.ended_s", &desk.events("order-ended").last().unwrap()["time"]),
        ("A CO.started", &3.into()),
        ("A CO.lost", &summary["units"][0]["lost"]),
        ("A CO.kills", &summary["units"][1]["lost"]),
        ("A CO.rounds.Hellfire", &hellfires.into()),
        ("A CO.first_shot_s", &first_shot["time"]),
        ("'=RED.lost", &summary["units"][1]["lost"]),
    ] {
        assert_eq!(row[column], alone.to_string().trim_matches('"'), "{column}");
    }
    let [flown_s, exposed_s, fuel_pct] = ["simulated_seconds", "A CO.exposed_s", "A CO.fuel_used_pct"]
        .map(|it| row[it].parse::<f64>().unwrap());
    assert!(exposed_s > 0.0 && exposed_s <= flown_s);
    // A tank lasts 9,000 s in the cruise.
    assert!((0.3..2.0).contains(&(fuel_pct / (flown_s / 90.0))), "{fuel_pct}% in {flown_s} s");
}

#[test]
fn a_run_that_never_ends_is_a_marked_row_and_in_no_estimate() {
    let desk = Desk::new(
        r#"<scenario name="&lt;b>"><terrain src="flat"/>
             <force side="friendly"><unit name="U" at="1,1"><platform type="T-72"/></unit></force>
             <umpire><kill unit="U" time="5 s"/></umpire>
           </scenario>"#,
    );
    let told = succeed(&mut desk.batch("--seeds 1 --out b --vary kill.time=5s,25h,9s"));
    assert!(told.contains("Case 2, kill.time=25h: 1 run, of which 1 failed"), "{told}");
    let rows = desk.rows("b");
    let cells = rows.iter().map(|row| [&*row["status"], &*row["U.lost"]]);
    assert_eq!(Vec::from_iter(cells), [["ok", "1"], ["failed", ""], ["ok", "1"]]);
    assert!(rows[1]["error"].contains("had not ended after 24 simulated hours"));
    let retried = fail(&mut desk.batch("--seeds 1 --out b --vary kill.time=5s,25h,9s --retry-failed"), 0);
    assert_eq!((retried.matches("a run failed").count(), desk.rows("b")), (1, rows));
    assert!(desk.table("b/summary.csv").iter().all(|estimate| estimate["case"] != "2"));
    let page = String::from_utf8(desk.read("b/report.html")).unwrap();
    assert!(page.contains("<h1>&lt;b&gt;</h1>") && page.contains("had not ended") && page.contains("<svg"));
}

#[test]
fn a_wrong_request_is_refused_before_anything_runs() {
    let desk = skirmish();
    for (options, said) in [
        ("--seeds 5..1", "write the smaller first"),
        ("--seeds 0..18446744073709551615", "more than the limit"),
        ("--seeds 1 --vary wind=1..200:1kt --vary A_CO.count=1..100", "more than the limit"),
        ("--seeds 1 --vary visibilty=1km,2km", r#"did you mean "visibility"?"#),
        ("--seeds 1 --vary visibility=1km,2kt", "case 2 is refused: visibility=2kt"),
        ("--seeds 1 --vary count=1,2", "write one of A CO.AH-64D.count"),
        ("--seeds 1 --terrain nowhere", "cannot use the terrain"),
        ("--seeds 1 --tasks 2", "--slurm"),
        ("", "--seeds"),
    ] {
        let log = fail(&mut desk.batch(&format!("--out b {options}")), 2);
        assert!(log.contains(said), "{options}: {log}");
        assert!(!desk.path().join("b").exists());
    }
    desk.write("results.csv", "mine");
    assert!(fail(&mut desk.batch("--seeds 1 --out ."), 2).contains("results.csv that is not a batch's"));
    assert_eq!(desk.read("results.csv"), b"mine");
}

#[test]
fn a_folder_of_format_1_gives_the_results_that_it_gave() {
    let (desk, sample) =
        (Desk::new(""), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/batch/format-1"));
    fs::create_dir(desk.path().join("rows")).unwrap();
    let stored = |name: &str| fs::read_to_string(sample.join(name)).unwrap();
    ["batch.json", "rows/local.jsonl"].into_iter().for_each(|name| desk.write(name, stored(name)));
    succeed(&mut desk.sortie("batch --gather --out ."));
    for name in ["results.csv", "summary.csv", "summary.json"] {
        assert_eq!(String::from_utf8(desk.read(name)).unwrap(), stored(name));
    }
    let summary: Value = serde_json::from_slice(&desk.read("summary.json")).unwrap();
    assert_eq!(summary["runs"], json_lines(&stored("rows/local.jsonl")).len());
    assert_eq!(summary["cases"][1]["values"]["visibility"], "9km");
    assert_eq!(summary["cases"][1]["measures"][0]["measure"], "BN-1.achieved");

    desk.write("batch.json", r#"{"format": 2}"#);
    assert!(fail(&mut desk.sortie("batch --gather --out ."), 2).contains("reads only format 1"));
}
