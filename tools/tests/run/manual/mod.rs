//! The manual: its commands are run, its examples are read, and what it points to is there.
//!
//! Each page has a folder, with the files that its commands take for granted. An example whose first line is a
//! comment with a file's name is saved there. A command that needs a network is only parsed, by a test in `main.rs`.

mod pages;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use pages::{Page, repository, sortie_words};

use crate::api::wait_for_stage;
use crate::running::Running;
use crate::{Desk, succeed};

/// Where the manual serves its console. The tests take a free port instead.
const CONSOLE: &str = "127.0.0.1:8080";
/// Words of a command that would reach other programs, or wait for them.
const LINKS: [&str; 10] = [
    "--dis",
    "--listen",
    "--hla",
    "--rti-jar",
    "--c2sim",
    "--slurm",
    "--metrics",
    "listen",
    "record",
    "edit",
];

/// It is quick to fly, and has the names that the manual uses.
const SMALL_ATTACK: &str = r#"<scenario>
  <terrain src="demo"/>
  <force side="friendly"><unit name="A CO" at="36.648,-84.225"><platform type="AH-64D" count="2"/></unit></force>
  <force side="opposing"><unit name="TANKS" at="HORNET"><platform type="T-72"/></unit></force>
  <opord id="BN-1" to="A CO">
    <execution><attack-by-fire into="HORNET"/></execution>
    <overlay><engagement-area name="HORNET" at="36.598,-84.160" radius="500 m"/></overlay>
  </opord>
</scenario>"#;

/// Makes a file that a page takes for granted.
fn furnish(desk: &Desk, name: &str) {
    let (path, stored) = (desk.path().join(name), repository().join("tools/tests/run/stored"));
    let link = |target| symlink(target, &path).unwrap();
    let message = |kind: &str| {
        desk.write("native.xml", SMALL_ATTACK);
        succeed(&mut desk.sortie(&format!("convert native.xml --to c2sim --messages {kind}")));
        let mut messages = desk.path().join(kind).read_dir().unwrap().map(|file| file.unwrap().path());
        messages.find(|path| path.file_name().unwrap().to_str().unwrap().contains(kind)).unwrap()
    };
    match name {
        _ if path.exists() => {}
        "mine.xml" | "attack.xml" => desk.write(name, SMALL_ATTACK),
        "frago.xml" => desk.write(name, r#"<frago id="F-9" order="BN-1"><move to="36.7,-84.38"/></frago>"#),
        "rays.csv" => desk.write(name, "lat1,lon1,agl1,lat2,lon2,agl2\n36.6,-84.2,30,36.61,-84.21,2\n"),
        "init.xml" => link(message("init")),
        "order.xml" => link(message("order")),
        "day1.pcap" => link(stored.join("signal-1")),
        "dted" => link(repository().join("terrain/data")),
        "scenarios" => link(repository().join("scenarios")),
        "live" => {
            _ = succeed(&mut desk.sortie("demo --out live --listen 127.0.0.1:0 --speed max --duration 5s"))
        }
        _ => {}
    }
}

fn shell(desk: &Desk, line: &str) -> Command {
    let binaries = env!("CARGO_BIN_EXE_sortie").trim_end_matches("sortie");
    let mut sh = Command::new("sh");
    sh.current_dir(desk.path()).env("PATH", format!("{binaries}:/usr/bin:/bin"));
    sh.env("HOME", desk.path()).env("no_proxy", "*").args(["-c", line]);
    sh
}

/// A run with a console, and its address.
fn serve(desk: &Desk, line: &str) -> (Running, String) {
    let line = format!("exec {}", line.replace(CONSOLE, "127.0.0.1:0"));
    let mut running = Running::sortie(shell(desk, &line));
    let address = running.web_address();
    (running, address)
}

/// A batch flies only the seed that the manual flies again.
fn with_one_seed(line: &str) -> String {
    let seeds = line.split(' ').skip_while(|word| *word != "--seeds").nth(1);
    seeds.map_or(line.into(), |seeds| line.replacen(seeds, "17", 1))
}

/// Gives how many commands it ran.
fn follow(desk: &Desk, page: &Page) -> usize {
    let (mut console, mut ran) = (None::<(Running, String)>, 0);
    let blocks = page.blocks("sh");
    blocks.iter().for_each(|block| _ = succeed(Command::new("sh").args(["-n", "-c", block])));
    // A script is for Slurm to run.
    for line in blocks.iter().filter(|block| !block.starts_with("#!")).flat_map(|block| block.lines()) {
        let words = match line.split(' ').next() {
            Some("sortie") => sortie_words(line).unwrap(),
            Some("curl") if line.contains(CONSOLE) => shlex::split(line).unwrap(),
            _ => continue,
        };
        let has = |word: &str| words.iter().any(|it| it == word);
        if LINKS.into_iter().any(has)
            || (has("--web") && !has(CONSOLE))
            || (has("--to") && has("send") && !line.contains(CONSOLE))
        {
            continue;
        }
        let inputs = words.iter().zip(&words[1..]).filter(|(option, _)| *option != "--out");
        inputs.for_each(|(_, word)| furnish(desk, word.trim_start_matches('@').split('/').next().unwrap()));
        if has("--web") {
            console = Some(serve(desk, line));
        } else if line.contains(CONSOLE) {
            let (_, address) = console.get_or_insert_with(|| {
                furnish(desk, "mine.xml");
                serve(desk, &format!("sortie run mine.xml --web {CONSOLE}"))
            });
            wait_for_stage(address, "under-way");
            let answer = succeed(&mut shell(desk, &line.replace(CONSOLE, address)));
            assert!(!answer.contains(r#""error""#), "{line}: {answer}");
        } else {
            let said = succeed(&mut shell(desk, &with_one_seed(line)));
            assert!(!said.contains(": unachievable"), "{line}: {said}");
        }
        ran += 1;
    }
    console.map(|(running, _)| running.interrupt());
    ran
}

/// Saves and checks each. One that is no whole scenario is put into the page's first, or else a small one.
fn read_examples(desk: &Desk, page: &Page) -> usize {
    let examples = page.blocks("xml");
    let scenario = examples.iter().find(|it| it.contains("</scenario>")).unwrap_or(&SMALL_ATTACK);
    for example in examples.iter().chain(&page.blocks("toml")) {
        if let ["<!--" | "#", name] | ["<!--", name, "-->"] =
            Vec::from_iter(example.lines().next().unwrap().split(' '))[..]
        {
            desk.write(name, example);
        }
    }
    for example in &examples {
        if example.contains("</scenario>") {
            desk.write("example.xml", example);
        } else {
            desk.write("example.xml", scenario.replace("</scenario>", &format!("{example}</scenario>")));
        }
        let understood: serde_json::Value =
            serde_json::from_str(&succeed(&mut desk.sortie("check example.xml --json"))).unwrap();
        assert_eq!(understood["notes"], serde_json::json!([]), "{example}");
    }
    examples.len()
}

#[test]
fn the_commands_run_and_the_examples_are_sound() {
    let pages = pages::all();
    let tried: usize = std::thread::scope(|scope| {
        let readers = Vec::from_iter(pages.iter().map(|page| {
            let reader = std::thread::Builder::new().name(page.path.display().to_string());
            let read = || {
                let desk = Desk::new("");
                read_examples(&desk, page) + follow(&desk, page)
            };
            reader.spawn_scoped(scope, read).unwrap()
        }));
        readers.into_iter().map(|reader| reader.join().unwrap()).sum()
    });
    assert!(tried > 50, "{tried}");
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
}

#[test]
fn every_link_and_make_target_is_there() {
    let makefile = fs::read_to_string(repository().join("Makefile")).unwrap();
    let rules = makefile.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let targets = Vec::from_iter(rules.flat_map(|names| names.split(' ')));
    for page in pages::all() {
        let links = page.text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_section =
                |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == section);
            let is_there =
                path.exists() && (section.is_empty() || fs::read_to_string(path).is_ok_and(has_section));
            assert!(is_there, "{} links to {link}", page.path.display());
        }
        let code = page.text.split('`').skip(1).step_by(2).flat_map(str::lines);
        for target in code.filter_map(|line| line.strip_prefix("make ")?.split(' ').next()) {
            assert!(targets.contains(&target), "{} has make {target}", page.path.display());
        }
    }
}

/// There, a link whose words are code is to the file that has that test.
#[test]
fn the_tests_that_the_papers_page_names_are_there() {
    let page = fs::read_to_string(repository().join("docs/papers.md")).unwrap();
    let named = Vec::from_iter(page.split("[`").filter_map(|rest| rest.split(')').next()?.split_once("`](")));
    assert!(named.len() > 40);
    for (test, file) in named {
        let code = fs::read_to_string(repository().join("docs").join(file)).unwrap();
        assert!(code.contains(&format!("fn {test}()")), "{file} lacks {test}");
    }
}
