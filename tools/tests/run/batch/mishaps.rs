//! Whatever befalls a batch, it ends with every row once, and with no row of another batch.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use super::{fail, skirmish};
use crate::{Desk, company, side_by_side, succeed};

const QUICK: &str = "--seeds 1..40 --duration 60s";

/// With the time at which each was written.
fn files(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let mut found = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        found.extend(file.metadata().and_then(|it| it.modified()).map(|time| (file.path(), time)));
        found.extend(files(&file.path()));
    }
    found.sort();
    found
}

fn journalled(desk: &Desk, folder: &str) -> usize {
    let journals = files(&desk.path().join(folder).join("rows")).into_iter();
    journals.map(|(path, _)| fs::read_to_string(path).unwrap().matches('\n').count()).sum()
}

#[test]
fn a_batch_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let desk = skirmish();
    succeed(&mut desk.batch(&format!("{QUICK} --out whole --threads 1")));
    let batch = || desk.batch(&format!("{QUICK} --out b --threads 2"));
    for rows in [0, 1, 9, 22, 40] {
        let mut child = batch().stdout(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(90);
        while journalled(&desk, "b") < rows {
            assert!(Instant::now() < deadline);
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    succeed(&mut batch());
    assert_eq!(desk.rows("b"), desk.rows("whole"));
    assert_eq!((desk.rows("b").len(), journalled(&desk, "b")), (40, 40));

    let before = files(desk.path());
    assert!(succeed(&mut batch()).starts_with("Nothing is new"));
    assert_eq!(files(desk.path()), before);

    desk.write("b/results.csv", "seed,my notes");
    succeed(&mut batch());
    assert_eq!(desk.rows("b"), desk.rows("whole"));
    assert_eq!(desk.read("b/results-edited-1.csv"), b"seed,my notes");
}

#[test]
fn a_full_disk_loses_nothing() {
    let desk = skirmish();
    // The disk fills up at the charter, at the rows, and at the results.
    let script = format!(
        r#"mkdir disk && mount -t tmpfs -o size=4k none disk && echo > disk/other || exit
           for size in 4 12 24 36 44 1000; do
               mount -o remount,size=${{size}}k disk
               "$0" batch scenario.xml {QUICK} --out disk/b >/dev/null 2>>log
               echo $?
           done
           cp -r disk/b b"#
    );
    let mut shell = Command::new("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-c", &script, env!("CARGO_BIN_EXE_sortie")]);
    assert_eq!(succeed(shell.current_dir(desk.path())), "1\n1\n1\n1\n1\n0\n");
    assert_eq!(String::from_utf8(desk.read("log")).unwrap().matches("No space left").count(), 5);
    succeed(&mut desk.batch(&format!("{QUICK} --out whole")));
    assert_eq!(desk.rows("b"), desk.rows("whole"));
    assert_eq!(journalled(&desk, "b"), 40);
}

#[test]
fn batches_side_by_side_extend_each_other_and_a_damaged_row_is_flown_again() {
    let desk = skirmish();
    let batch = |options: &str| succeed(&mut desk.batch(&format!("--duration 60s {options}")));
    batch("--seeds 1..12 --out whole");
    side_by_side(["1..8", "5..11"], |seeds| drop(batch(&format!("--seeds {seeds} --out b"))));
    assert_eq!((&desk.rows("b")[..], journalled(&desk, "b")), (&desk.rows("whole")[..11], 11));

    let (journal, _) = &files(&desk.path().join("b/rows"))[0];
    let rows = fs::read_to_string(journal).unwrap();
    fs::write(journal, rows.replacen(r#"started",4"#, r#"started",5"#, 1)).unwrap();
    batch("--seeds 1..12 --out b");
    assert_eq!((desk.rows("b"), journalled(&desk, "b")), (desk.rows("whole"), 13));
}

/// A degree of level ground, as an SRTM tile.
fn level(height_m: i16) -> Vec<u8> {
    height_m.to_be_bytes().repeat(1201 * 1201)
}

#[test]
fn a_change_to_anything_that_a_row_rests_on_is_refused() {
    let more = r#"<catalogue src="c.toml"/><doctrine src="d.hddl"/><order src="order.xml"/>"#;
    let desk = Desk::new(&company(more).replace("flat", "tiles"));
    fs::create_dir(desk.path().join("tiles")).unwrap();
    desk.write("tiles/N36W085.hgt", level(100));
    desk.write("tiles/N37W085.hgt", level(100));
    desk.write("c.toml", "");
    desk.write("d.hddl", succeed(&mut desk.sortie("doctrine")));
    desk.write("order.xml", crate::MOVE);
    let batch = |options: &str| desk.batch(&format!("--out b --seeds {options}"));
    succeed(&mut batch("1 --duration 5s"));
    let before = files(&desk.path().join("b"));
    let edited =
        |name, old, new| String::from_utf8(desk.read(name)).unwrap().replacen(old, new, 1).into_bytes();
    for (name, contents, part) in [
        ("scenario.xml", edited("scenario.xml", "\"4\"", "\"5\""), "the scenario or its orders"),
        ("order.xml", edited("order.xml", "36.59", "36.58"), "the scenario or its orders"),
        ("c.toml", br#"weapon = [{ name = "TOW", aim_s = 99 }]"#.into(), "the catalogue"),
        ("d.hddl", edited("d.hddl", "(define", " (define"), "the doctrine"),
        // No run has needed this one yet.
        ("tiles/N37W085.hgt", level(101), "the terrain"),
    ] {
        let original = desk.read(name);
        desk.write(name, contents);
        assert!(
            fail(&mut batch("1..2 --duration 5s"), 2).contains(&format!("differs in {part}\n")),
            "{name}"
        );
        desk.write(name, original);
    }
    assert!(fail(&mut batch("1..2"), 2).contains("differs in --duration"));
    assert!(fail(&mut batch("1..2 --duration 5s --vary wind=5kt"), 2).contains("differs in --vary"));
    assert_eq!(files(&desk.path().join("b")), before);

    desk.write("order.xml", format!("\u{feff}<!-- The same order. -->\r\n{}", crate::MOVE));
    succeed(&mut batch("1..2 --duration 5s"));
    assert_eq!(desk.rows("b").len(), 2);
}
