//! What a run without a link leaves, as other people's tools read it.

use std::collections::BTreeSet;

use sortie_terrain::{Ecef, Geoid, LatLon};

use crate::*;

/// A row of these fields for each packet that passes the filter.
fn tshark(desk: &Desk, filter: &str, fields: &str) -> Vec<Vec<String>> {
    let mut tshark = Command::new("tshark");
    tshark.current_dir(desk.path()).args(["-r", "run/traffic.pcap", "-Y", filter]);
    tshark.args(["-o", "ip.check_checksum:TRUE", "-o", "udp.check_checksum:TRUE"]);
    tshark.args(["-T", "fields", "-E", "occurrence=f"]).args(fields.split(' ').flat_map(|it| ["-e", it]));
    succeed(&mut tshark).lines().map(|row| row.split('\t').map(String::from).collect()).collect()
}

#[test]
fn tshark_reads_every_pdu_of_the_demo_with_the_right_types_markings_and_places() {
    side_by_side(["6", "7"], |version| {
        let desk = Desk::new("");
        succeed(&mut desk.sortie(&format!("demo --out run --dis-version {version}")));
        let packets = tshark(&desk, "frame", "dis.proto_ver dis.pdu_type _ws.malformed _ws.expert");
        assert!(packets.iter().all(|row| row[0] == version && row[2..] == ["", ""]));
        let kinds: BTreeSet<u8> = packets.iter().map(|row| row[1].parse().unwrap()).collect();
        assert_eq!(Vec::from_iter(kinds), [1, 2, 3, 24, 25, 26]);
        assert_eq!(packets.iter().filter(|row| row[1] == "2").count(), desk.events("fired").len());

        let fields = "dis.entity_marking dis.force_id dis.entityDomain dis.country \
                      dis.entity_location.x dis.entity_location.y dis.entity_location.z";
        let states = tshark(&desk, "dis.pdu_type == 1 && dis.entityKind == 1", fields);
        let units = [
            ("A CO", 8, ["1", "2", "225"], LatLon::new(36.690, -84.370)),
            ("TANK CO", 12, ["2", "1", "222"], LatLon::new(36.598, -84.160)),
        ];
        for (unit, count, kind, home) in units {
            for marking in (1..=count).map(|number| format!("{unit}/{number}")) {
                let first = states.iter().find(|row| row[0] == marking).expect(&marking);
                let at = Geoid::Egm96.to_geodetic(Ecef([4, 5, 6].map(|axis| first[axis].parse().unwrap())));
                let ground_msl_m = sortie_terrain::Terrain::demo().height_msl_m(at.place).unwrap();
                assert_eq!(first[1..4], kind, "{marking}");
                assert!(at.place.distance_m(home) < 1000.0, "{marking} is at {at:?}");
                assert!((at.height_msl_m - ground_msl_m).abs() < 3.0, "{marking} is at {at:?}");
            }
        }
    });
}

#[test]
fn one_seed_gives_the_same_bytes_on_one_thread_and_on_two() {
    let desk = Desk::new("");
    let small = succeed(&mut desk.sortie("demo --print"));
    // From 256 entities on, a tick is shared out among the threads.
    let large =
        small.replace(r#"<platform type="T-72" count="10"/>"#, r#"<platform type="T-72" count="600"/>"#);
    assert_ne!(small, large);
    for scenario in [small, large] {
        let files = ["--threads 1", "--threads 2", "--threads 2 --seed 2"].map(|options| {
            let desk = Desk::new(&scenario);
            succeed(&mut desk.run(&format!("--duration 12min {options}")));
            assert!(!desk.events("fired").is_empty());
            ["run/traffic.pcap", "run/events.jsonl"].map(|name| desk.read(name))
        });
        assert!(files[0] == files[1] && files[0][0] != files[2][0]);
    }
}

#[test]
fn a_run_never_overwrites_an_earlier_one() {
    let desk = Desk::new(&company(MOVE));
    succeed(&mut desk.run(""));
    let files = || ["run/traffic.pcap", "run/events.jsonl", "run/summary.json"].map(|name| desk.read(name));
    let before = files();
    let again = desk.run("--seed 2").output().unwrap();
    assert_eq!(again.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&again.stderr).contains("name a new folder with --out"));
    assert!(before == files());

    for folder in ["runs/scenario-1", "runs/scenario-2"] {
        assert!(succeed(&mut desk.sortie("run scenario.xml --no-capture")).trim_end().ends_with(folder));
        assert_eq!(desk.path().join(folder).read_dir().unwrap().count(), 3);
    }
}

#[test]
fn a_full_disk_ends_the_run_with_status_1_and_names_the_folder() {
    let desk = Desk::new("");
    let mut unshare = Command::new("unshare");
    let script = r#"mkdir small && mount -t tmpfs -o size=200k none small && "$0" demo --out small/run"#;
    unshare.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_sortie")]);
    let output = unshare.current_dir(desk.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write the run into small/run: No space")
    );
}

#[test]
fn the_judge_finds_no_fault_in_a_deep_attack_or_a_survey_over_real_terrain() {
    let Some(shared) = shared("") else { return };
    for name in ["deep-attack.xml", "survey.xml"] {
        let desk = Desk::new("");
        succeed(desk.sortie("run --out run").arg(shared.join("examples").join(name)));
        let mut judge = Command::new(shared.join("tools/judge"));
        judge
            .arg(desk.path().join("run/traffic.pcap"))
            .arg("--terrain")
            .arg(shared.join("data/terrain/dted"));
        let verdict: Value = serde_json::from_str(&succeed(&mut judge)).unwrap();
        assert_eq!(verdict["faults"], serde_json::json!([]));
        assert_eq!(desk.summary()["orders"][0]["outcome"], "achieved");
    }
}
