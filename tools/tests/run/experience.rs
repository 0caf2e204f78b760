//! `--experience`, and `sortie experience`.

use crate::{Desk, company, side_by_side, succeed};

/// Three tanks 8 km north.
const ATTACK: &str = r#"
  <force side="opposing"><unit name="TANKS" at="36.57,-84.5"><platform type="T-72" count="3"/></unit></force>
  <opord id="BN-1" to="A CO"><execution><attack-by-fire into="36.57,-84.5" until="100%"/></execution></opord>"#;

fn trials(desk: &Desk) -> usize {
    let tree = succeed(&mut desk.sortie("experience learned"));
    let (_, rest) = tree.split_once(" of ").unwrap();
    rest.split(',').next().unwrap().parse().unwrap()
}

#[test]
fn runs_that_share_a_file_each_add_their_lessons() {
    let desk = Desk::new(&company(ATTACK));
    succeed(&mut desk.run("--experience learned"));
    let shots = desk.events("lesson").iter().filter(|lesson| lesson["action"] == "fire").count();
    assert!(shots >= 3 && trials(&desk) == shots);
    assert!(
        succeed(&mut desk.sortie("plan scenario.xml --experience learned")).contains("Chance that all goes")
    );

    side_by_side(0..3, |run| {
        succeed(&mut desk.sortie(&format!("run scenario.xml --out {run} --experience learned")));
    });
    assert_eq!(trials(&desk), 4 * shots);

    succeed(&mut desk.sortie("run scenario.xml --out plain"));
    assert_eq!(desk.read("plain/events.jsonl"), desk.read("run/events.jsonl"));
    assert_eq!(trials(&desk), 4 * shots);
}

#[test]
fn a_damaged_or_newer_file_is_refused_and_left_untouched() {
    let desk = Desk::new(&company(ATTACK));
    succeed(&mut desk.run("--experience learned"));
    let sound = String::from_utf8(desk.read("learned")).unwrap();
    for (text, words) in [
        (sound.replace("\"format\": 1", "\"format\": 2, \"more\": []"), "newer format 2"),
        (sound.replacen("\"trials\":", "\"trials\":1", 1), "checksum"),
        (sound[..sound.len() / 2].to_owned(), "damaged"),
        (String::new(), "damaged"),
        (company(ATTACK), "damaged"),
    ] {
        desk.write("bad", &text);
        for command in [
            "run scenario.xml --out no --experience bad",
            "plan scenario.xml --experience bad",
            "experience bad",
        ] {
            let output = desk.sortie(command).output().unwrap();
            let complaint = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && complaint.contains(words), "{command}: {complaint}");
        }
        assert!(desk.read("bad") == text.as_bytes() && !desk.path().join("no").exists());
    }
    let nowhere = desk.sortie("run scenario.xml --out no --experience missing/learned").output().unwrap();
    assert_eq!(nowhere.status.code(), Some(2));

    desk.write("resaved", format!("\u{feff}{}", sound.replace('\n', "\r\n")));
    assert_eq!(
        succeed(&mut desk.sortie("experience resaved")),
        succeed(&mut desk.sortie("experience learned"))
    );
}
