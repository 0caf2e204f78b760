//! `sortie send`: tasks a running federate through its HTTP API, and prints the unit's answer.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use clap::ArgGroup;
use miette::miette;
use serde_json::{Value, json};
use sortie_ops_orders::{Problems, Source};
use ureq::http::Response;
use ureq::{Agent, Body, RequestBuilder};

use crate::failure::Failure;
use crate::run::duration;
use crate::web::TOKEN_VARIABLE;

const POLL: Duration = Duration::from_millis(100);
const LONGEST_REQUEST: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true)))]
pub struct Args {
    /// Orders or fragos, in any format that `run` reads
    #[arg(group = "what")]
    file: Option<PathBuf>,
    /// The address that `run --web` printed. A token can also be in SORTIE_TOKEN
    #[arg(long, value_name = "URL")]
    to: String,
    /// Start an "on order" order. A NAME is an order's or its unit's
    #[arg(long, value_name = "NAME", group = "what", visible_alias = "execute")]
    release: Option<String>,
    /// Approve a backbrief
    #[arg(long, value_name = "NAME", group = "what")]
    approve: Option<String>,
    /// Have it planned again
    #[arg(long, value_name = "NAME", group = "what")]
    reject: Option<String>,
    /// Stop where it is
    #[arg(long, value_name = "NAME", group = "what")]
    hold: Option<String>,
    /// Fire no more, and hold
    #[arg(long, value_name = "NAME", group = "what")]
    cease_fire: Option<String>,
    /// End a hold or a cease fire
    #[arg(long = "continue", value_name = "NAME", group = "what")]
    carry_on: Option<String>,
    /// Drop its tasks, and come home
    #[arg(long, value_name = "NAME", group = "what")]
    recall: Option<String>,
    /// How long to wait for the unit's answer
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    wait: f64,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let federate = Federate::at(&args.to);
    let commands = [
        ("release", &args.release),
        ("approve", &args.approve),
        ("reject", &args.reject),
        ("hold", &args.hold),
        ("cease-fire", &args.cease_fire),
        ("continue", &args.carry_on),
        ("recall", &args.recall),
    ];
    for (command, target) in commands.into_iter().filter(|(_, target)| target.is_some()) {
        let body = json!({"command": command, "target": target}).to_string();
        let request = federate.request(Agent::post, "command").content_type("application/json");
        say(&federate.answer(request.send(body))?["done"])?;
    }
    args.file.as_deref().map_or(Ok(()), |file| send(file, &federate, args.wait))
}

fn send(file: &Path, federate: &Federate, wait_s: f64) -> Result<(), Failure> {
    let source = Source::open(file, None).map_err(Problems::from)?;
    let request = federate.request(Agent::post, "orders").query("name", &source.name);
    let receipt = federate.answer(request.send(&source.text))?;
    list(&receipt["notes"]).for_each(|note| tracing::warn!("{}", printable(note)));
    if receipt["repeated"] == true {
        return say(&receipt["why"]);
    }
    let sent: Vec<_> = list(&receipt["orders"]).chain(list(&receipt["amended"])).collect();
    let (began, mut after, mut answered) = (Instant::now(), receipt["after"].clone(), BTreeSet::new());
    let mut refusals = Vec::new();
    loop {
        thread::sleep(POLL);
        let orders = federate.get("orders")?;
        let news = federate.get(&format!("events?after={after}"))?;
        after = news["last"].clone();
        let is_paused = federate.get("state")?["paused"] == true;
        let mut silent = Vec::new();
        for order in list(&orders["orders"]).filter(|order| sent.contains(&&order["source"])) {
            let (id, unit) = (printable(&order["id"]), printable(&order["unit"]));
            let mut events = list(&news["events"]).filter(|event| event["order"] == order["id"]);
            let is_queued = order["stage"] == "queued" && began.elapsed() > Duration::from_secs(3);
            let answer = events.find_map(answer_in).or_else(|| match () {
                () if is_paused => Some(Ok("it will answer when the exercise plays again".into())),
                () if is_queued => Some(Ok("it is queued behind the order in hand".into())),
                () => None,
            });
            match answer {
                _ if answered.contains(&id) => continue,
                Some(Ok(words)) => say(&format!("{unit} on {id}:\n{words}").into())?,
                Some(Err(why)) => refusals.push(format!("{unit} cannot do {id}: {why}")),
                None => {
                    silent.push(unit);
                    continue;
                }
            }
            answered.insert(id);
        }
        if silent.is_empty() {
            return if refusals.is_empty() { Ok(()) } else { Err(Failure::other(refusals.join("\n"))) };
        } else if began.elapsed().as_secs_f64() > wait_s {
            return Err(Failure::other(format!("it was taken, but {} has not answered", silent.join(", "))));
        }
    }
}

/// What the unit said, if this event is its answer.
fn answer_in(event: &Value) -> Option<Result<String, String>> {
    let reason = || printable(&event["reason"]);
    match event["event"].as_str()? {
        "backbrief" | "plan-repaired" => Some(Ok(printable(&event["text"]))),
        "order-ended" if event["outcome"] == "unachievable" => Some(Err(reason())),
        "order-given-up" => Some(Err(reason())),
        "order-waits" | "order-ended" => Some(Ok(reason())),
        _ => None,
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Without the codes that a terminal would obey.
fn printable(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace(|c: char| c.is_control() && c != '\n', " ")
}

fn say(text: &Value) -> Result<(), Failure> {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}

struct Federate {
    agent: Agent,
    address: String,
    token: String,
}

impl Federate {
    fn at(url: &str) -> Self {
        let rest = url.trim().trim_start_matches("http://");
        let token = rest.split_once("token=").map(|(_, token)| token.into());
        let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        Self {
            agent: config.timeout_global(Some(LONGEST_REQUEST)).build().into(),
            address: rest.split(['/', '?']).next().unwrap_or_default().into(),
            token: token.or_else(|| std::env::var(TOKEN_VARIABLE).ok()).unwrap_or_default(),
        }
    }

    fn request<B>(&self, method: fn(&Agent, String) -> RequestBuilder<B>, path: &str) -> RequestBuilder<B> {
        let request = method(&self.agent, format!("http://{}/api/{path}", self.address));
        request.header("authorization", format!("Bearer {}", self.token))
    }

    fn get(&self, path: &str) -> Result<Value, Failure> {
        self.answer(self.request(Agent::get, path).call())
    }

    fn answer(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Value, Failure> {
        let unreachable = |error: &dyn std::fmt::Display| {
            let help = "give the address that `sortie run --web` printed";
            Failure::Other(miette!(help = help, "no federate answers at {}: {error}", self.address))
        };
        let mut response = response.map_err(|error| unreachable(&error))?;
        let answer: Value = serde_json::from_reader(io::BufReader::new(response.body_mut().as_reader()))
            .map_err(|error| unreachable(&error))?;
        match response.status().as_u16() {
            200 => Ok(answer),
            400 | 401 | 403 => Err(Failure::bad_input(printable(&answer["error"]))),
            _ => Err(Failure::other(printable(&answer["error"]))),
        }
    }
}
