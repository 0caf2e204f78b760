//! The samples in `stored/` hold each release to the formats of docs/formats.md. `checkpoints` and `batch` test theirs.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sortie_federate::dis::{Datagram, Decoder, Inbox, Participant};
use sortie_federate::traffic::Traffic;

use crate::{Desk, json_lines, succeed};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/stored").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(sample(name)).unwrap()
}

/// Whether a reader of `old` would find each of its fields in `new`, with the same type.
fn has_fields_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => {
            old.iter().all(|(name, old)| has_fields_of(&new[name], old))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.is_empty() || old.first().is_none_or(|old| new.iter().any(|new| has_fields_of(new, old)))
        }
        _ => old.is_null() || std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

#[test]
fn a_scenario_with_its_orders_and_catalogue_is_flown_into_files_that_keep_every_field() {
    let desk = Desk::new("");
    succeed(desk.sortie("run --out run --no-capture").arg(sample("scenario-1.xml")));
    let summary = desk.summary();
    assert_eq!(json!([summary["format"], summary["orders"][0]["outcome"]]), json!([1, "achieved"]));
    assert_eq!(desk.events("frago")[0]["frago"], "F-1");
    assert!(desk.events("fired").iter().any(|shot| shot["weapon"] == "Dart"));
    assert!(has_fields_of(&summary, &text("summary-1.json").parse().unwrap()), "{summary}");

    // The sample has the first event of each kind. A later release may fly so that some don't happen.
    let stored = json_lines(&text("events-1.jsonl"));
    let kept = stored.iter().filter(|old| {
        let events = desk.events(old["event"].as_str().unwrap());
        assert!(events.is_empty() || events.iter().any(|new| has_fields_of(new, old)), "{old}");
        !events.is_empty()
    });
    assert!(kept.count() > 20 && desk.events("started")[0]["format"] == 1);

    let review = String::from_utf8(desk.read("run/report.html")).unwrap();
    let data = review.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    assert!(has_fields_of(&data.parse().unwrap(), &text("review-1.json").parse().unwrap()));
}

#[test]
fn an_experience_file_gives_the_trees_that_it_gave() {
    let trees = succeed(Desk::new("").sortie("experience").arg(sample("experience-1.json")));
    assert_eq!(trees, text("experience-1.txt"));
}

#[test]
fn a_radio_message_is_taken_out_of_its_signal_pdu() {
    let (mut decoder, mut inbox) = (Decoder::new(Participant::default()), Inbox::default());
    let (bytes, from) = (&fs::read(sample("signal-1")).unwrap(), "127.0.0.1:3000".parse().unwrap());
    decoder.handle_datagram(Datagram { at: Default::default(), from, bytes }, &mut inbox);
    let [Traffic::Signal(signal)] = &inbox.traffic[..] else { panic!("{:?}", inbox.traffic) };
    assert_eq!((signal.frequency_hz, &signal.message[..]), (41_500_000, &b"radio check"[..]));
}
