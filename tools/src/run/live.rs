//! What the links bring in: other simulators' traffic, and their managers' requests.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Instant;

use jiff::Timestamp;
use sortie_federate::dis::{Ask, Phase, Request, Schedule};
use sortie_federate::overlap::Overlap;
use sortie_federate::traffic::Traffic;
use sortie_federate::world::Input;
use sortie_ops_orders::Reading;

use super::Core;
use super::inherited::Inherited;
use super::link::Link;
use super::tape::Tape;
use crate::failure::Failure;
use crate::load::{Stage, footprint};

const ORDERS_REMEMBERED: usize = 64;
const NOTICES_REMEMBERED: usize = 5;

pub struct Live {
    pub links: Vec<Box<dyn Link>>,
    overlap: Overlap,
    pub schedule: Schedule,
    inherited: Inherited,
    /// The links' latest warnings, the newest first.
    pub notices: VecDeque<String>,
    /// An order that is sent again gets the same answer, and is not carried out twice.
    answered: VecDeque<(Request, Result<(), String>)>,
}

impl Live {
    pub fn new(links: Vec<Box<dyn Link>>, inherited: Inherited) -> Self {
        let (overlap, schedule, answered, notices) = Default::default();
        Self { links, overlap, schedule, inherited, notices, answered }
    }

    /// Hands the world what has arrived, and says whether it is to run.
    pub fn exchange(
        &mut self,
        world: &mut Core,
        stage: &mut Stage,
        reading: &mut Reading,
        tape: &mut Tape,
    ) -> Result<Phase, Failure> {
        let now = Timestamp::now();
        for link in 0..self.links.len() {
            let expired = self.links[link].health().1.expired;
            let mut inbox = self.links[link].drain(tape)?;
            let (kind, counters) = self.links[link].health();
            if counters.expired > expired && counters.entities == 0 {
                tracing::warn!("{kind}: the last remote entity has fallen silent, and has expired");
            }
            for notice in &inbox.notices {
                tracing::warn!("{notice}");
                self.notices.push_front(notice.to_string());
                self.notices.truncate(NOTICES_REMEMBERED);
            }
            for comment in inbox.comments {
                tracing::info!("comment from {}: {}", comment.from, comment.text);
                world.take(&Input::Comment { from: comment.from.to_string(), text: comment.text }, stage);
            }
            for request in inbox.requests {
                let outcome = self.obey(&request, now, world, stage, reading);
                self.links[link].answer(&request, outcome.as_ref().copied().map_err(String::as_str), tape);
            }
            if self.links.len() > 1 {
                let heard = Instant::now();
                inbox.traffic.retain(|traffic| self.overlap.is_news(traffic, link, heard));
            }
            // Nothing harms a frozen entity.
            if self.schedule.phase(now) != Phase::Running {
                inbox.traffic.retain(|traffic| matches!(traffic, Traffic::Entity(_) | Traffic::Expired(_)));
            }
            self.inherited.hear(&inbox.traffic);
            inbox.traffic.into_iter().for_each(|traffic| _ = world.take(&Input::Traffic(traffic), stage));
        }
        self.inherited.expire(true).for_each(|gone| _ = world.take(&Input::Traffic(gone), stage));
        Ok(self.schedule.phase(now))
    }

    fn obey(
        &mut self,
        request: &Request,
        now: Timestamp,
        world: &mut Core,
        stage: &mut Stage,
        reading: &mut Reading,
    ) -> Result<(), String> {
        let entity = request.entity;
        let is_ours = match &request.ask {
            _ if self.schedule.handle(request, now) => {
                if matches!(request.ask, Ask::Resume { .. }) {
                    world.take(&Input::Freeze { entity: None, frozen: false }, stage);
                }
                true
            }
            Ask::Resume { .. } => world.take(&Input::Freeze { entity, frozen: false }, stage),
            Ask::Freeze { .. } => world.take(&Input::Freeze { entity, frozen: true }, stage),
            Ask::Remove | Ask::Terminate { .. } => world.take(&Input::Remove { entity }, stage),
            Ask::Create => world.take(&Input::Create { entity }, stage),
            Ask::Order(bytes) => {
                if let Some((_, answer)) = self.answered.iter().find(|(earlier, _)| earlier == request) {
                    return answer.clone();
                }
                let answer = take_order(bytes, &request.from.to_string(), world, stage, reading);
                self.answered.push_front((request.clone(), answer.clone()));
                self.answered.truncate(ORDERS_REMEMBERED);
                return answer
                    .inspect_err(|why| tracing::warn!("refused an order from {}: {why}", request.from));
            }
        };
        if is_ours { Ok(()) } else { Err("there is no such entity".into()) }
    }
}

fn take_order(
    bytes: &[u8],
    sender: &str,
    world: &mut Core,
    stage: &mut Stage,
    reading: &mut Reading,
) -> Result<(), String> {
    let stage = RefCell::new(stage);
    let on_terrain = |place| stage.borrow_mut().reaches(place);
    let order =
        reading.add_order(sender, &encoding_rs::UTF_8.decode(bytes).0, on_terrain).map_err(|problems| {
            problems
                .iter()
                .map(|problem| format!("{problem}; {}", problem.mistake.cure))
                .collect::<Vec<_>>()
                .join(". ")
        })?;
    let scenario = &reading.scenario;
    stage.borrow_mut().load_around(&footprint(scenario)).map_err(|_| "a tile on its way cannot be read")?;
    world.take_order(&order, scenario, &stage.borrow());
    Ok(())
}
