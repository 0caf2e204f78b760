//! Runs that are saved, and go on elsewhere as if nothing had happened.

use std::hash::{BuildHasher, RandomState};

use crate::*;

const PCAP_HEADER_BYTES: usize = 24;

fn resume(desk: &Desk, checkpoint: &str, options: &str) -> Command {
    desk.sortie(&format!("resume {checkpoint} {options}"))
}

/// Its log, once it has ended with status 2.
#[track_caller]
pub fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{command:?}: {log}");
    log
}

fn summary_of(desk: &Desk, folder: &str) -> Value {
    let mut summary: Value = serde_json::from_slice(&desk.read(&format!("{folder}/summary.json"))).unwrap();
    summary["wall_seconds"].take();
    summary
}

/// The run in `folder` holds just what the one in `run` did after `time_s`, and sums up the whole.
#[track_caller]
fn assert_goes_on_alike(desk: &Desk, folder: &str, time_s: f64) {
    let both = |name: &str| ["run", folder].map(|it| desk.read(&format!("{it}/{name}")));
    let [whole, rest] = both("events.jsonl").map(|bytes| String::from_utf8(bytes).unwrap());
    let before = whole.strip_suffix(&rest).unwrap_or_else(|| panic!("the events differ after {time_s} s"));
    let time = |line: Option<&str>| json_lines(line.unwrap())[0]["time"].as_f64().unwrap();
    assert!(time(before.lines().last()) <= time_s && time(rest.lines().next()) >= time_s, "{time_s} s");

    let [whole, rest] = both("traffic.pcap");
    let stamp_s = |packet: &[u8]| {
        let [seconds, micros] = [0, 4].map(|at| u32::from_le_bytes(packet[at..at + 4].try_into().unwrap()));
        f64::from(seconds) + f64::from(micros) / 1e6
    };
    let mut later = &whole[PCAP_HEADER_BYTES..];
    let until_s = stamp_s(later) + time_s + 0.01;
    while stamp_s(later) < until_s {
        later = &later[16 + u32::from_le_bytes(later[8..12].try_into().unwrap()) as usize..];
    }
    assert!(later == &rest[PCAP_HEADER_BYTES..], "the traffic differs after {time_s} s");

    let [whole, rest] = both("report.html");
    assert!(whole == rest, "the review differs after {time_s} s");
    assert_eq!(summary_of(desk, "run"), summary_of(desk, folder), "{time_s} s");
}

/// Flies the scenario with a checkpoint after each of these ticks, and resumes them all.
fn fly_and_resume(desk: &Desk, mut ticks: Vec<u64>, options: &str) {
    ticks.sort();
    ticks.dedup();
    let times_s = Vec::from_iter(ticks.iter().map(|&tick| tick as f64 / 20.0));
    let asked = String::from_iter(times_s.iter().map(|time_s| format!(" --checkpoint-at {time_s}s")));
    succeed(&mut desk.run(&format!("{options} {asked}")));
    for &time_s in &times_s {
        let is_last = Some(&time_s) == times_s.last();
        let file = if is_last { "run/checkpoint".into() } else { format!("run/checkpoint-{time_s}s") };
        succeed(&mut resume(desk, &file, &format!("--out from-{time_s}")));
        assert_goes_on_alike(desk, &format!("from-{time_s}"), time_s);
    }
}

#[test]
fn each_mission_goes_on_from_any_tick_with_the_same_events_traffic_and_review() {
    for (mission, end_s) in [("deep-attack", 900), ("lift", 1200), ("survey", 600)] {
        let desk = Desk::new("");
        desk.write("scenario.xml", succeed(&mut desk.sortie(&format!("demo {mission} --print"))));
        // A plan is handed over a second after it is asked for.
        succeed(&mut desk.sortie("run scenario.xml --duration 20s --out first"));
        let events = json_lines(&String::from_utf8(desk.read("first/events.jsonl")).unwrap());
        let planned_s =
            events.iter().find(|it| it["event"] == "backbrief").unwrap()["time"].as_f64().unwrap();
        let by_chance = RandomState::new().hash_one(mission) % (20 * end_s - 20);
        fly_and_resume(
            &desk,
            vec![((20.0 * planned_s) as u64 - 9) | 1, by_chance],
            &format!("--duration {end_s}s"),
        );
    }
}

/// Two tiles of low ridges, the northern one raised by `rise_m`.
pub fn write_tiles(desk: &Desk, folder: &str, rise_m: i16) {
    fs::create_dir(desk.path().join(folder)).unwrap();
    for (name, rise_m) in [("N36W085", 0), ("N37W085", rise_m)] {
        let row =
            Vec::from_iter((0..1201).flat_map(|at: i16| (100 + rise_m + (at % 40 - 20).abs()).to_be_bytes()));
        desk.write(&format!("{folder}/{name}.hgt"), row.repeat(1201));
    }
}

#[test]
fn terrain_that_loads_during_a_run_is_found_again_and_other_terrain_is_refused() {
    // The fighter's patrol brings the northern tile in at 20 s, while the commander plans the frago.
    let more = format!(
        r#"<force side="friendly"><unit name="CAP" at="36.86,-84.5"><platform type="MiG-21"/></unit></force>
           {MOVE}<frago id="F-1" order="BN-1" time="19 s"><execution><move to="36.52,-84.47"/></execution></frago>"#
    );
    let (desk, elsewhere) = (Desk::new(&company(&more).replace("flat", "tiles")), Desk::new(""));
    write_tiles(&desk, "tiles", 0);
    fly_and_resume(&desk, vec![0, 399, 400, 900], "--duration 60s");

    let checkpoint = desk.path().join("run/checkpoint").display().to_string();
    fs::remove_file(desk.path().join("scenario.xml")).unwrap();
    succeed(&mut resume(&elsewhere, &checkpoint, "--out there"));
    fs::rename(desk.path().join("tiles"), elsewhere.path().join("moved")).unwrap();
    assert!(refusal(&mut resume(&elsewhere, &checkpoint, "")).contains("--terrain PATH"));
    succeed(&mut resume(&elsewhere, &checkpoint, "--terrain moved --out moved-run"));
    assert!(elsewhere.read("moved-run/events.jsonl") == desk.read("from-45/events.jsonl"));

    write_tiles(&desk, "raised", 1);
    succeed(&mut resume(&desk, "run/checkpoint-19.95s", "--terrain raised --duration 20s"));
    for (file, terrain, cause) in [
        ("checkpoint-20s", "raised", "its heights have the hash"),
        ("checkpoint", "flat", "it lacks the tile from 36.000,-85.000"),
        ("checkpoint", "raised/N36W085.hgt", "it lacks the tile from 37.000,-85.000"),
        ("checkpoint-0s", "raised/N36W085.hgt", "it has 1 tiles, and not 2"),
    ] {
        let log =
            refusal(&mut resume(&desk, &format!("run/{file}"), &format!("--terrain {terrain} --out no")));
        assert!(log.contains("is not the terrain that the run was on") && log.contains(cause), "{log}");
    }
    assert!(!desk.path().join("no").exists());
}

#[test]
fn a_damaged_newer_or_foreign_file_is_refused_with_the_cause() {
    let desk = Desk::new(&company(MOVE));
    succeed(&mut desk.run("--checkpoint-at 30s --duration 31s"));
    let sound = desk.read("run/checkpoint");
    let flipped = |at: usize, bits: u8| {
        let mut bytes = sound.clone();
        bytes[at] ^= bits;
        bytes
    };
    let mut enormous = [&sound[..20], &[0xFF; 12]].concat();
    enormous.extend(crc32fast::hash(&enormous).to_le_bytes());
    for (bytes, cause) in [
        (Vec::new(), "is not a checkpoint"),
        (desk.read("run/summary.json"), "is not a checkpoint"),
        (flipped(16, 3), "has the newer format 2, and this Sortie reads format 1"),
        (flipped(16, 1), "does not match its checksum"),
        (flipped(23, 0x7F), "does not match its checksum"),
        (flipped(sound.len() / 2, 1), "does not match its checksum"),
        (flipped(sound.len() - 1, 1), "does not match its checksum"),
        (sound[..18].to_vec(), "cut short"),
        (sound[..sound.len() / 2].to_vec(), "cut short"),
        (sound[..sound.len() - 16].to_vec(), "cut short"),
        (sound.repeat(2), "goes on after its end"),
        (enormous, "larger than any can be"),
    ] {
        desk.write("bad", bytes);
        let log = refusal(&mut resume(&desk, "bad", "--out no"));
        assert!(log.contains(cause), "{cause}: {log}");
    }
    assert!(
        refusal(&mut desk.sortie("replay run/checkpoint")).contains("is a checkpoint, and not the inputs")
    );
    assert!(refusal(&mut resume(&desk, "run", "--out run")).contains("holds an earlier run"));
    assert!(refusal(&mut resume(&desk, "run", "--seed 2")).contains("cannot be used with"));
    assert!(refusal(&mut resume(&desk, "run", "--site 9")).contains("keep their address, 1:1"));
    assert!(!desk.path().join("no").exists() && !desk.path().join("runs").exists());
}

#[test]
fn a_run_that_is_warned_and_then_ended_by_slurm_goes_on_and_is_saved_again() {
    let desk = Desk::new(&company(MOVE));
    succeed(&mut desk.run(""));
    let mut first =
        Running::sortie(desk.sortie("run scenario.xml --out first --speed 1 --checkpoint-every 1s"));
    first.line_with("the checkpoint of 1 s");
    first.signal("TERM");
    first.finish();
    let ended_s = summary_of(&desk, "first")["simulated_seconds"].as_f64().unwrap();

    let mut second = Running::sortie(resume(&desk, "first", "--out second --web 127.0.0.1:0"));
    second.line_with(&format!("goes on from {ended_s} s"));
    second.line_with("the console is at");
    second.signal("USR1");
    let saved = second.line_with("the checkpoint of");
    second.interrupt();
    let saved_s = saved.split("checkpoint of ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    succeed(&mut resume(&desk, "second", "--out third"));
    assert_goes_on_alike(&desk, "third", saved_s);
}

#[test]
fn a_full_disk_costs_no_earlier_checkpoint() {
    let desk = Desk::new(&company(&format!(
        r#"{MOVE}<umpire><add time="3 s"><force side="neutral">
             <unit name="CROWD" at="37,-84"><platform type="truck" count="900"/></unit>
           </force></add></umpire>"#
    )));
    let script = r#"mkdir small && mount -t tmpfs -o size=220k none small
        "$0" run scenario.xml --out small/run --no-capture --duration 6s --checkpoint-at 1s --checkpoint-at 5s
        echo "status $?"; ls small/run; "$0" resume small/run --out run"#;
    let mut unshare = Command::new("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_sortie")]);
    let output = unshare.current_dir(desk.path()).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for words in ["status 1", "checkpoint of 5 s to small/run/checkpoint: No space", "goes on from 1 s"] {
        assert!(said.contains(words) && !said.contains("draft"), "{said}");
    }
    assert_eq!(desk.summary()["simulated_seconds"], 6.0);
}

#[test]
fn a_resumed_run_still_knows_the_c2sim_names_of_its_units_and_tasks() {
    let Some(corpus) = shared("data/orders/gmu") else { return };
    let desk = Desk::new("");
    let mut run =
        desk.sortie("run --terrain flat --out run --no-capture --duration 10min --checkpoint-at 90s");
    run.args(["--reports", "whole"]).arg(corpus.join("Initialize-C2SIM-FMN-NPSonly-v1.0.1.xml"));
    succeed(run.arg("--order").arg(corpus.join("USA-SIM2-VRF-AH-64-AttackOrder.xml")));
    succeed(&mut resume(&desk, "run", "--reports rest --no-capture"));
    let [whole, rest] = ["whole", "rest"].map(|folder| {
        let numbers = 1..=desk.path().join(folder).read_dir().unwrap().count();
        Vec::from_iter(numbers.map(|number| desk.read(&format!("{folder}/{number:06}.xml"))))
    });
    assert!(rest.len() > whole.len() / 2 && whole.ends_with(&rest));
}

/// `make stored-samples` wrote these. Once a release has gone out with them, they are never written again.
#[test]
fn the_stored_files_of_format_1_still_open() {
    let (desk, stored) = (Desk::new(""), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/stored"));
    succeed(desk.sortie("resume --out run --no-capture").arg(stored.join("checkpoint-1")));
    let outcomes = desk.summary()["orders"].as_array().unwrap().clone();
    assert!(outcomes.len() == 3 && outcomes.iter().all(|it| it["outcome"] == "achieved"), "{outcomes:?}");
    assert!(desk.events("started").is_empty());

    // Only the release that recorded them is bound to have the same events.
    let replay = desk.sortie("replay --out again").arg(stored.join("inputs-1")).output().unwrap();
    assert!(replay.status.success() || String::from_utf8_lossy(&replay.stderr).contains("events differ"));
    assert_eq!(summary_of(&desk, "again")["simulated_seconds"], 20.0);
}
