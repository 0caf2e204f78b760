//! A run's C2SIM connection: orders in from a STOMP `broker`, and `reports` out to it or to a folder.

mod broker;
mod reports;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use sortie_federate::world::{Input, World};
use sortie_ops_orders::{Arrival, Ownership, Reading};

use crate::convert::create_empty;
use crate::failure::Failure;
use crate::load::{Stage, footprint};
use crate::run::{Core, interval};
use broker::{Broker, News, Settings};
pub use reports::Reporter;

const TOPIC: &str = "/topic/C2SIM";
const STOMP_PORT: u16 = 61613;
const PASSWORD: &str = "SORTIE_C2SIM_PASSWORD";

#[derive(clap::Args)]
#[command(next_help_heading = "C2SIM")]
pub struct C2simOptions {
    /// Simulate only the units of this system or side, or this unit, of a C2SIM or MSDL scenario; repeats
    /// [default: all without a link; with one, those allotted to the system "Sortie"]
    #[arg(long, value_name = "NAME")]
    own: Vec<String>,
    /// Take orders from this STOMP broker, and report to it
    #[arg(long, value_name = "HOST[:PORT]", value_parser = address)]
    c2sim: Option<String>,
    /// The broker's topic or queue for orders
    #[arg(long, value_name = "DESTINATION", default_value = TOPIC, requires = "c2sim")]
    c2sim_orders: String,
    /// The broker's topic or queue for reports
    #[arg(long, value_name = "DESTINATION", default_value = TOPIC, requires = "c2sim")]
    c2sim_reports: String,
    /// Log in to the broker, with the password in the variable SORTIE_C2SIM_PASSWORD
    #[arg(long, value_name = "NAME", requires = "c2sim")]
    c2sim_user: Option<String>,
    /// Write each C2SIM report as a file in this new folder
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
    /// Simulated time between position reports
    #[arg(long, value_name = "TIME", default_value = "30 s", value_parser = interval)]
    report_every: f64,
}

fn address(text: &str) -> Result<String, String> {
    let text = text.trim().trim_start_matches("stomp://").trim_end_matches('/');
    let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0)),
        None => (text, Some(STOMP_PORT)),
    };
    let port = port.filter(|_| !host.is_empty() && !host.contains(['/', '@', ' ']));
    port.map(|port| format!("{host}:{port}")).ok_or_else(|| format!("write it like localhost:{STOMP_PORT}"))
}

impl C2simOptions {
    pub fn has_broker(&self) -> bool {
        self.c2sim.is_some()
    }

    /// With any link, what is not said to be Sortie's is another simulator's.
    pub fn ownership(&self, has_other_link: bool) -> Ownership {
        let is_shared = has_other_link || self.has_broker() || !self.own.is_empty();
        if is_shared { Ownership::Only(self.own.clone()) } else { Ownership::All }
    }

    /// The exercise is `now_s` past its `start`. `within` says where in `--reports` this process writes.
    pub fn open(
        &self,
        reading: &mut Reading,
        (start, now_s): (Timestamp, f64),
        saved: Option<Reporter>,
        within: impl Fn(&Path) -> PathBuf,
    ) -> Result<Option<Connection>, Failure> {
        if self.c2sim.is_none() && self.reports.is_none() {
            return Ok(None);
        }
        let folder = self.reports.as_deref().map(within);
        folder.as_deref().map(create_empty).transpose()?;
        let broker = self.c2sim.clone().map(|address| {
            let login = self.c2sim_user.clone().unwrap_or_default();
            let password =
                self.c2sim_user.as_ref().and_then(|_| std::env::var(PASSWORD).ok()).unwrap_or_default();
            let (orders, reports) = (self.c2sim_orders.clone(), self.c2sim_reports.clone());
            Broker::start(Settings { address, login, password, orders, reports })
        });
        reading.scenario.start = Some(start);
        let mut reporter = Reporter::new(start, self.report_every, self.has_broker());
        match saved {
            Some(saved) => reporter = reporter.succeeding(saved),
            None => reading.scenario.orders.iter().for_each(|order| reporter.follow(order, reading, now_s)),
        }
        Ok(Some(Connection { reporter, broker: broker.transpose()?, folder, filed: 0 }))
    }
}

pub struct Connection {
    pub reporter: Reporter,
    broker: Option<Broker>,
    folder: Option<PathBuf>,
    filed: usize,
}

impl Connection {
    /// Hands the world what has arrived.
    pub fn receive(
        &mut self,
        world: &mut Core,
        stage: &mut Stage,
        reading: &mut Reading,
    ) -> Result<(), Failure> {
        while let Some(news) = self.broker.as_ref().and_then(Broker::poll) {
            match news {
                News::Connected(words) => tracing::info!("C2SIM: {words}"),
                News::Trouble(words) => tracing::warn!("C2SIM: {words}"),
                News::Message(text) => self.take(&text, world, stage, reading)?,
            }
        }
        Ok(())
    }

    fn take(
        &mut self,
        text: &str,
        world: &mut Core,
        stage: &mut Stage,
        reading: &mut Reading,
    ) -> Result<(), Failure> {
        let (now_s, shared) = (world.now_s(), RefCell::new(&mut *stage));
        let arrival = reading.receive("message", text, now_s, |place| shared.borrow_mut().reaches(place));
        let Arrival { orders, script, refused, notes } = match arrival {
            Ok(arrival) => arrival,
            Err(problems) => {
                problems.iter().for_each(|it| tracing::warn!("C2SIM: refused {it}; {}", it.mistake.cure));
                return Ok(());
            }
        };
        notes.iter().for_each(|note| tracing::warn!("C2SIM: {note}; {}", note.mistake.cure));
        stage.load_around(&footprint(&reading.scenario))?;
        for order in &orders {
            tracing::info!("C2SIM: order {} to {}", order.id, order.to);
            world.take_order(order, &reading.scenario, stage);
            self.reporter.follow(order, reading, now_s);
        }
        for (time, action) in script {
            world.take(&Input::Script { at_s: time.seconds_after(stage.setting.start), action }, stage);
        }
        // Another part of the exercise answers for its own units.
        let is_ours =
            |(_, unit): &&(_, String)| reading.scenario.remote_units.iter().all(|it| it.name != *unit);
        refused
            .iter()
            .filter(is_ours)
            .for_each(|(task, unit)| self.reporter.refuse(task, unit, reading, now_s));
        Ok(())
    }

    /// Reports on the world, and on the events that it has yet to log.
    pub fn report(&mut self, world: &World, reading: &Reading) -> Result<(), Failure> {
        // Positions would only grow stale in a queue.
        let is_backed_up = self.broker.as_ref().is_some_and(Broker::is_backed_up) && self.folder.is_none();
        self.reporter.watch(world, reading, is_backed_up);
        for report in self.reporter.take() {
            if let Some(folder) = &self.folder {
                self.filed += 1;
                let path = folder.join(format!("{:06}.xml", self.filed));
                fs::write(&path, &report)
                    .map_err(|error| Failure::other(format!("cannot write {}: {error}", path.display())))?;
            }
            self.broker.iter().for_each(|broker| broker.send(report.clone()));
        }
        Ok(())
    }

    /// Gives the last reports a moment to go.
    pub fn close(self) {
        match self.broker.map_or(0, Broker::stop) {
            0 => {}
            unsent => tracing::warn!("C2SIM: {unsent} reports did not reach the broker"),
        }
    }
}
