//! `sortie edit`. The page edits the scenario's XML as a tree, so that it keeps what it does not understand.
//! The server checks, plans, saves and runs it.

mod api;
mod file;
mod verdict;

use std::io::{self, IsTerminal};
use std::net::ToSocketAddrs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use miette::miette;
use roxmltree::Document;
use sortie_ops_orders::Reading;

use crate::failure::Failure;
use crate::load::{FIXED_START, Stage};
use crate::run::{Line, Options, console_routes, watch_for_interrupts};
use crate::web::Socket;
use api::{Editor, Start};
use file::{File, is_word, sources};

/// A browser keeps unsaved work by address, so the same one is tried each time.
const USUAL_ADDRESS: &str = "127.0.0.1:8642";
const ANY_ADDRESS: &str = "127.0.0.1:0";

#[derive(clap::Args)]
#[command(mut_arg("web", |web| web.help("A loopback address for the editor [default: 127.0.0.1:8642, or any free port]")))]
pub struct Args {
    /// It need not exist yet [default: a new scenario.xml]
    scenario: Option<PathBuf>,
    /// Only print the editor's address
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let Args { scenario, no_browser, options } = args;
    options.start_threads()?;
    let path = scenario.unwrap_or_else(unused_name);
    let mut file = File::at(&path)
        .map_err(|error| Failure::bad_input(format!("cannot edit {}: {error}", path.display())))?;
    let blank = blank(options.terrain.paths());
    let stage = open_terrain(&mut file, &blank, &options)?;
    let (path, runs) = (file.path.clone(), file.folder().join("runs"));

    let socket = bind(options.web.as_deref())?;
    let (url, line, (starts, started)) = (socket.url(), Line::default(), mpsc::sync_channel(0));
    let (terrain, stage, last_run) = (options.terrain.clone(), Mutex::new(stage), Mutex::default());
    let editor = std::sync::Arc::new(Editor {
        file,
        blank,
        terrain,
        stage,
        starts,
        last_run,
        saving: Mutex::default(),
    });
    let _server =
        socket.serve(api::routes(editor.clone()).merge(console_routes(line.clone(), "/console")))?;
    let interrupted = watch_for_interrupts()?;
    tracing::info!("editing {} at {url}", path.display());
    if !no_browser && io::stderr().is_terminal() {
        // Without a desktop, the printed address serves.
        _ = Command::new("xdg-open").arg(&url).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
    while !interrupted.load(Ordering::Relaxed) {
        let Ok(Start { reading, answer }) = started.recv_timeout(Duration::from_millis(100)) else {
            continue;
        };
        let began = Instant::now();
        let reading = options.order.iter().try_fold(reading, Reading::with_order).map_err(Failure::from);
        match reading.and_then(|reading| options.prepare(reading, &path, &runs, Some(&line))) {
            Ok(exercise) => {
                *api::locked(&editor.last_run) = Some(exercise.folder.path().into());
                _ = answer.send(Ok(()));
                _ = exercise.conduct(began).map_err(Failure::report);
            }
            Err(failure) => _ = answer.send(Err(failure.into())),
        }
    }
    Ok(())
}

fn unused_name() -> PathBuf {
    let numbered = (2..).map(|number: u64| format!("scenario-{number}.xml"));
    let mut names = ["scenario.xml".into()].into_iter().chain(numbered).map(PathBuf::from);
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

fn blank(terrain: &[PathBuf]) -> String {
    let demo = [PathBuf::from("demo")];
    let lines = if terrain.is_empty() { &demo } else { terrain }.iter().map(|path| {
        let is_built_in = ["demo", "flat"].map(Path::new).contains(&path.as_path());
        let path = path.canonicalize().ok().filter(|_| !is_built_in).unwrap_or(path.clone());
        let src = path.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        format!("  <terrain src=\"{src}\"/>\n")
    });
    format!("<scenario name=\"New exercise\">\n{}</scenario>\n", lines.collect::<String>())
}

/// From the scenario's `<terrain>` alone, since the rest of it may have the mistakes that are to be mended.
fn open_terrain(file: &mut File, blank: &str, options: &Options) -> Result<Stage, Failure> {
    let (text, name) =
        (file.text()?.unwrap_or_else(|| blank.into()), file.path.to_string_lossy().into_owned());
    let document =
        Document::parse(&text).ok().filter(|it| is_word(it.root_element().tag_name().name(), "scenario"));
    let Some(document) = document else {
        Reading::from_text(&name, &text)?;
        let help = "`sortie convert FILE --to native` makes one";
        return Err(Failure::BadInput(miette!(help = help, "{name} is not a scenario in Sortie's own XML")));
    };
    let terrain =
        document.root_element().children().filter(|node| is_word(node.tag_name().name(), "terrain"));
    file.terrain = terrain.clone().flat_map(sources).map(String::from).collect();
    let alone =
        format!("<scenario>{}</scenario>", terrain.map(|node| &text[node.range()]).collect::<String>());
    Stage::new(&Reading::from_text(&name, &alone)?, &options.terrain, FIXED_START)
}

fn bind(address: Option<&str>) -> Result<Socket, Failure> {
    let Some(address) = address else {
        return Socket::bind(USUAL_ADDRESS).or_else(|_| Socket::bind(ANY_ADDRESS));
    };
    if address.to_socket_addrs().is_ok_and(|mut all| all.any(|one| !one.ip().is_loopback())) {
        let help = "to edit from another machine, forward the port with ssh -L";
        return Err(Failure::BadInput(miette!(
            help = help,
            "the editor serves only on loopback, not {address}"
        )));
    }
    Socket::bind(address)
}
