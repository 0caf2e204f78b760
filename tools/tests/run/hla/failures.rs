//! What goes wrong is told with the address and the cause.

use std::io::{Read, Write};

use sortie_federate::hla::protocol::{Call, Text};

use super::partners::{Partner, Stranger};
use super::wire::{State, Wire, listener};
use super::*;

#[test]
fn a_run_that_cannot_join_says_where_and_why_and_leaves_no_folder() {
    let Some(federation) = Federation::named("taken") else { return };
    let (_member, desk, rti) = (Partner::join(&federation, 7), Desk::new(&company("")), federation.rti);
    // The near end of a connection holds a port, and refuses others.
    let (server, web) = listener();
    let held = std::net::TcpStream::connect(web).unwrap();
    let closed = held.local_addr().unwrap().to_string().parse().unwrap();
    std::thread::spawn(move || {
        let accepted: Vec<_> = server.incoming().flatten().take(2).collect();
        let mut caller = &accepted[1];
        caller
            .write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            .and_then(|()| caller.read_to_end(&mut Vec::new()))
    });
    fs::create_dir(desk.path().join("fom")).unwrap();
    for module in fs::read_dir(&federation.rpr).unwrap().map(Result::unwrap) {
        let name = module.file_name().into_string().unwrap();
        if !name.contains("Warfare") {
            desk.write(&format!("fom/{name}"), fs::read(module.path()).unwrap());
        }
    }
    desk.write("notes.txt", "no XML");
    let elsewhere = "192.0.2.1:15164".parse().unwrap();
    let cases = [
        (closed, "x", 1, "Connection refused"),
        (web, "x", 1, "does not speak the HLA 4 Federate Protocol"),
        (rti, "absent", 2, "there is no federation named \"absent\""),
        (rti, "absent --fom fom", 2, "there is no federation named \"absent\""),
        (rti, "partial --create --fom fom", 2, "lacks the class HLAinteractionRoot.WeaponFire"),
        // The failed run took away the federation that it had made.
        (rti, "partial", 2, "there is no federation named \"partial\""),
        (rti, "garbled --create --fom notes.txt", 2, "cannot use the FOM modules: ErrorReadingFDD"),
        (elsewhere, "x --rti-jar absent.jar", 2, "listens only on loopback"),
    ];
    let namesake = (rti, "taken --federate", 2, "already has a federate named \"partner 7\"");
    for (at, options, status, cause) in cases.into_iter().chain([namesake]) {
        let mut run = desk.run(&format!("--hla {at} --federation {options}"));
        run.args(options.ends_with("--federate").then_some("partner 7"));
        let said = Running::sortie(run).finish_with(status);
        assert!(said.contains(&at.to_string()) && said.contains(cause), "{said}");
        assert!(!desk.path().join("run").exists());
    }
}

#[test]
fn a_lost_rti_ends_the_run_within_twenty_seconds_and_leaves_a_readable_folder() {
    let cases = [
        (State::Cut, "cut", "the session cannot be resumed"),
        (State::Mute, "mute", "no answer for 6 s"),
        (State::Forgetful, "forgetful", "no longer knows it"),
    ];
    side_by_side(cases, |(state, name, cause)| {
        let Some(federation) = Federation::named(name) else { return };
        let (desk, wire) = (Desk::new(&company(MOVE)), Wire::to(federation.rti));
        let (mut watcher, run) =
            (Partner::join(&federation, 7), federation.start_at(wire.address, &desk, ""));
        watcher.sees(|_| true);
        wire.set(state);
        let lost = Instant::now();
        let said = run.finish_with(1);
        assert!(lost.elapsed() < Duration::from_secs(20), "{:?}", lost.elapsed());
        assert!(
            said.contains(&format!("HLA at {}: lost the RTI", wire.address)) && said.contains(cause),
            "{said}"
        );
        assert_eq!(desk.summary()["orders"][0]["outcome"], "unfinished");
        assert_eq!(desk.events("ended").len(), 1);
        assert!(captured(&desk).len() > 4);
    });
}

#[test]
fn an_rti_that_fails_behind_the_bridge_ends_the_run_with_its_reason() {
    let Some(federation) = Federation::named("failing") else { return };
    let desk = Desk::new(&company(MOVE));
    let run = federation.start(&desk, "");
    Stranger::join(&federation).call(Call::RegisterPoint(Text { text: "fail".into() }));
    let said = run.finish_with(1);
    assert!(said.contains(&format!("{}: lost the RTI: it says \"it failed\"", federation.rti)), "{said}");
    assert_eq!(desk.summary()["units"][0]["started"], 4);
}
