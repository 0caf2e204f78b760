use sortie_ops_orders::Reading;

use crate::{ATTACK, assert_one_problem, attack, edited};

#[test]
fn however_it_is_typed_it_is_the_same_scenario() {
    for (clean, typed) in [
        ("<scenario ", "\n <?xml version=\"1.0\"?><scenario format=\"1\" xmlns=\"urn:sortie\" "),
        ("2030-05-14T06:00Z", "140600z may 30"),
        (r#"src="flat""#, r#"SRC=" Flat ""#),
        ("friendly", "FRIENDLY"),
        ("300 m", "0.3kilometres"),
        ("AH-64D", "ah64d"),
        (r#"to="A CO""#, "to=\" a\u{a0} co \""),
        ("on-order", "On Order"),
        (r#"<move route="RED" to="BRAVO""#, r#"<MOVE Route="red" to="Bravo;""#),
        ("100 kt", "100 Knots"),
        ("<attack-by-fire", "<Attack_By_Fire"),
        ("50% destroyed", "50 percent"),
        ("35.91,-120.92;", "35.91 , -120.92 <!-- the bridge; low --> ;;"),
        ("BRAVO</route>", "<![CDATA[bravo]]>; </route>"),
        ("35.91,-121.01<", "35.91,-121.01; 35.9,-121<"),
        ("35.75,-121.25", "35°45'00&quot;N 121°15'00&quot;W"),
        (r#"order="BN-1" time="10 min""#, r#"order="bn-1" time="H+600s""#),
        ("A CO/2", "a co / 2"),
    ] {
        let reading = edited(clean, typed).unwrap_or_else(|problems| panic!("{typed}: {problems}"));
        assert!(reading.scenario == attack().scenario, "{typed}");
    }
}

#[test]
fn however_it_is_saved_it_is_the_same_scenario() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let declared = |encoding: &str| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>{ATTACK}");
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        Reading::scenario(&file)
    };
    let latin = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<u8>>();
    for bytes in [
        format!("\u{feff}{}", ATTACK.replace('\n', "\r\n")).into_bytes(),
        ATTACK.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{feff}{ATTACK}"), u16::to_le_bytes),
        utf16(&declared("UTF-16"), u16::to_be_bytes),
        declared("UTF-16").into_bytes(),
        latin(&declared("windows-1252")),
    ] {
        assert!(read(&bytes).unwrap().scenario == attack().scenario);
    }
    assert_one_problem(
        read(&latin(ATTACK)),
        &format!("{}:18", file.path().display()),
        "save the file as UTF-8",
    );
}
