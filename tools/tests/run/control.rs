//! A run that a program on `opendis` manages.

use serde_json::json;

use crate::*;

/// The manager, and a run at ten times real time that has begun.
fn managed(desk: &Desk, options: &str) -> (Running, Running) {
    let (mut manager, address) = Running::partner(desk, "manager.py");
    let sortie = Running::sortie(desk.run(&format!("--dis {address} --speed 10 {options}")));
    watch_until(&mut manager, |states| states["A CO/4"].is_array());
    (manager, sortie)
}

#[track_caller]
fn watch_until(manager: &mut Running, holds: impl Fn(&Value) -> bool) {
    assert!((0..40).any(|_| holds(&manager.ask("watch 0.5"))), "it never came to pass");
}

fn moves(states: &Value) -> bool {
    states.as_array().is_some_and(|states| states.iter().any(|state| state["at"] != states[0]["at"]))
}

/// At least three heartbeats, all frozen and in one place.
fn stands_frozen(states: &Value) -> bool {
    let beats = states.as_array().filter(|beats| beats.len() >= 3);
    beats.is_some_and(|beats| beats.iter().all(|state| state["frozen"] == true)) && !moves(states)
}

fn able(answers: u16) -> Value {
    json!({"answers": answers, "able": true})
}

#[test]
fn a_frozen_exercise_stands_still_and_keeps_its_heartbeats_until_it_is_resumed() {
    let desk = Desk::new(&company(&format!(r#"<agreement heartbeat="0.4 s"/>{MOVE}"#)));
    let (mut manager, sortie) = managed(&desk, "");
    watch_until(&mut manager, |states| moves(&states["A CO/1"]));

    assert_eq!(manager.ask("freeze 0"), able(4));
    let states = manager.ask("watch 2");
    assert_eq!(states.as_object().unwrap().values().filter(|it| stands_frozen(it)).count(), 4, "{states}");
    assert_eq!(desk.events("frozen").len(), 1);

    assert_eq!(manager.ask("resume 0"), able(3));
    watch_until(&mut manager, |states| moves(&states["A CO/1"]) && states["A CO/1"][0]["frozen"] == false);
    assert_eq!(manager.ask("terminate 0"), able(4));
    sortie.finish();
    assert_eq!(desk.events("frozen")[0]["time"], desk.events("resumed")[0]["time"]);
}

#[test]
fn one_aircraft_is_frozen_removed_and_brought_back_while_the_others_fly_on() {
    let desk = Desk::new(&company(&format!(r#"<agreement heartbeat="1 s"/>{MOVE}"#)));
    let (mut manager, _sortie) = managed(&desk, "");
    watch_until(&mut manager, |states| moves(&states["A CO/2"]));

    // To resume the whole exercise resumes each entity.
    for resume in ["resume 2", "resume 0"] {
        assert_eq!(manager.ask("freeze 2"), able(4));
        watch_until(&mut manager, |states| stands_frozen(&states["A CO/2"]) && moves(&states["A CO/1"]));
        assert_eq!(manager.ask(resume), able(3));
        watch_until(&mut manager, |states| moves(&states["A CO/2"]));
    }
    assert_eq!(manager.ask("remove 2"), able(2));
    let last_words = manager.ask("watch 0.5")["A CO/2"].as_array().unwrap().clone();
    assert!(last_words.len() > 1 && last_words.iter().all(|state| state["deactivated"] == true));
    watch_until(&mut manager, |states| states["A CO/2"].is_null() && states["A CO/1"].is_array());

    assert_eq!(manager.ask("create 2"), able(1));
    watch_until(&mut manager, |states| states["A CO/2"][0]["deactivated"] == false);
    assert_eq!(manager.ask("remove 99"), json!({"answers": 2, "able": false}));
}

#[test]
fn nobody_flies_into_an_aircraft_that_is_frozen_ahead() {
    side_by_side(["freeze 1", "freeze 2", "freeze 3"], |freeze| {
        let desk = Desk::new(&company(&MOVE.replace("36.59", "36.53")));
        let (mut manager, mut sortie) = managed(&desk, "");
        watch_until(&mut manager, |states| moves(&states["A CO/4"]));
        manager.ask("watch 4");
        assert_eq!(manager.ask(freeze), able(4));
        manager.ask("watch 2");
        assert_eq!(manager.ask("resume 0"), able(3));
        sortie.line_with("BN-1: achieved");
        sortie.interrupt();
        assert_eq!(desk.summary()["units"][0]["lost"], 0, "{freeze}");
    });
}

#[test]
fn an_order_in_pdus_is_taken_only_from_a_named_sender() {
    let desk = Desk::new(&company(""));
    desk.write("move.xml", MOVE.replace("36.59", "36.505"));
    desk.write("wrong.xml", MOVE.replace("A CO", "B CO"));
    let (mut manager, mut sortie) = managed(&desk, "--orders-from 7:3");

    assert_eq!(manager.ask("order 4 move.xml"), Value::Null);
    sortie.line_with("to allow it, use --orders-from 7:4@127.0.0.1");
    let refusal = manager.ask("order 3 wrong.xml");
    assert!(refusal.as_str().is_some_and(|it| it.starts_with("unable") && it.contains("B CO")), "{refusal}");
    assert!(desk.events("order-received").is_empty());

    assert_eq!(manager.ask("order 3 move.xml"), "able");
    sortie.line_with("BN-1: achieved");
    sortie.interrupt();
    assert_eq!((desk.events("order-received").len(), desk.events("took-off").len()), (1, 4));
}

#[test]
fn by_default_nobody_gives_orders_and_anybody_comments() {
    let desk = Desk::new(&company(""));
    desk.write("move.xml", MOVE);
    let (mut manager, mut sortie) = managed(&desk, "");
    assert_eq!(manager.ask("order 3 move.xml"), Value::Null);
    manager.ask("comment Lunch at \u{1b}[2Jnoon");
    assert!(sortie.line_with("comment from 7:3:0").ends_with("Lunch at  [2Jnoon"));
    assert!(sortie.interrupt().contains("1 orders refused"));
    assert_eq!(desk.events("comment")[0]["text"], "Lunch at  [2Jnoon");
    assert_eq!(desk.summary()["orders"], json!([]));
}

#[test]
fn ctrl_c_leaves_a_whole_folder_and_takes_our_entities_out_of_the_exercise() {
    let desk = Desk::new(&company(MOVE));
    let (mut manager, sortie) = managed(&desk, "");
    watch_until(&mut manager, |states| moves(&states["A CO/1"]));
    sortie.interrupt();

    let states = manager.ask("watch 0.5");
    let has_left = |states: &&Value| states.as_array().unwrap().last().unwrap()["deactivated"] == true;
    assert_eq!(states.as_object().unwrap().values().filter(has_left).count(), 4, "{states}");
    assert_eq!(desk.summary()["orders"][0]["outcome"], "unfinished");
    assert_eq!((desk.events("interrupted").len(), desk.events("ended").len()), (4, 1));
    succeed(Command::new("tshark").current_dir(desk.path()).args(["-r", "run/traffic.pcap"]));
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let desk = Desk::new(&company(""));
    let run = desk.run("--listen 127.0.0.1:0 --duration 2s");
    let mut nohup = Command::new("nohup");
    nohup.current_dir(desk.path()).arg(run.get_program()).args(run.get_args());
    let mut sortie = Running::sortie(nohup);
    sortie.line_with("listening on");
    std::thread::sleep(std::time::Duration::from_millis(500));
    sortie.signal("HUP");
    sortie.finish();
    assert_eq!(desk.summary()["simulated_seconds"], 2.0);
}
