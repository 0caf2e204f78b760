//! What a link brings in: other simulators' traffic, and their managers' requests.

use std::cell::RefCell;
use std::collections::VecDeque;

use jiff::Timestamp;
use sortie_federate::dis::{Ask, Link, Phase, Request, Schedule};
use sortie_federate::record::{Folder, What};
use sortie_federate::traffic::Traffic;
use sortie_federate::world::World;
use sortie_ops_orders::Reading;

use crate::failure::Failure;
use crate::load::{Stage, footprint};

const ORDERS_REMEMBERED: usize = 64;

pub struct Live {
    pub link: Link,
    schedule: Schedule,
    /// Orders that arrive are read against this.
    reading: Reading,
    /// An order that is sent again gets the same answer, and is not carried out twice.
    answered: VecDeque<(Request, Result<(), String>)>,
}

impl Live {
    pub fn new(mut link: Link, stage: &Stage, reading: Reading) -> Self {
        link.watch_terrain(stage.extent());
        Self { link, schedule: Schedule::default(), reading, answered: VecDeque::new() }
    }

    /// Hands the world what has arrived, and says whether it is to run.
    pub fn exchange(
        &mut self,
        world: &mut World,
        stage: &mut Stage,
        folder: &mut Folder,
    ) -> Result<Phase, Failure> {
        let (at, now, mut written) = (world.exercise_time(&stage.setting), Timestamp::now(), Ok(()));
        let mut capture = |host, datagram: &[u8]| {
            if let Some(capture) = folder.capture.as_mut().filter(|_| written.is_ok()) {
                written = capture.write_from(host, at, datagram);
            }
        };
        let inbox = self.link.drain(|datagram| capture(*datagram.from.ip(), datagram.bytes));
        inbox.notices.iter().for_each(|notice| tracing::warn!("{notice}"));
        for comment in inbox.comments {
            tracing::info!("comment from {}: {}", comment.from, comment.text);
            world.record(None, What::Comment { from: comment.from.to_string(), text: comment.text });
        }
        for request in inbox.requests {
            let outcome = self.obey(&request, now, world, stage);
            let outcome = outcome.as_ref().copied().map_err(String::as_str);
            self.link
                .answer(&request, outcome, at, |datagram| capture(std::net::Ipv4Addr::LOCALHOST, datagram));
        }
        let phase = self.schedule.phase(now);
        // Nothing harms a frozen entity.
        let takes_effect = |traffic: &&Traffic| {
            phase == Phase::Running || matches!(traffic, Traffic::Entity(_) | Traffic::Expired(_))
        };
        inbox
            .traffic
            .iter()
            .filter(takes_effect)
            .for_each(|traffic| world.handle_traffic(traffic, &stage.setting));
        written?;
        Ok(phase)
    }

    fn obey(
        &mut self,
        request: &Request,
        now: Timestamp,
        world: &mut World,
        stage: &mut Stage,
    ) -> Result<(), String> {
        let is_ours = match &request.ask {
            _ if self.schedule.handle(request, now) => {
                if matches!(request.ask, Ask::Resume { .. }) {
                    world.handle_freeze(None, false);
                }
                true
            }
            Ask::Resume { .. } => world.handle_freeze(request.entity, false),
            Ask::Freeze { .. } => world.handle_freeze(request.entity, true),
            Ask::Remove | Ask::Terminate { .. } => world.handle_remove(request.entity),
            Ask::Create => world.handle_create(request.entity, &stage.setting),
            Ask::Order(bytes) => {
                if let Some((_, answer)) = self.answered.iter().find(|(earlier, _)| earlier == request) {
                    return answer.clone();
                }
                let answer = self.take_order(bytes, &request.from.to_string(), world, stage);
                self.answered.push_front((request.clone(), answer.clone()));
                self.answered.truncate(ORDERS_REMEMBERED);
                return answer
                    .inspect_err(|why| tracing::warn!("refused an order from {}: {why}", request.from));
            }
        };
        if is_ours { Ok(()) } else { Err("there is no such entity".into()) }
    }

    fn take_order(
        &mut self,
        bytes: &[u8],
        sender: &str,
        world: &mut World,
        stage: &mut Stage,
    ) -> Result<(), String> {
        let stage = RefCell::new(stage);
        let on_terrain = |place| {
            let stage = &mut stage.borrow_mut();
            stage.load_around(&[place]).is_ok() && stage.setting.terrain.height_msl_m(place).is_some()
        };
        let order = self.reading.add_order(sender, &encoding_rs::UTF_8.decode(bytes).0, on_terrain).map_err(
            |problems| {
                problems
                    .iter()
                    .map(|problem| format!("{problem}; {}", problem.mistake.cure))
                    .collect::<Vec<_>>()
                    .join(". ")
            },
        )?;
        let scenario = &self.reading.scenario;
        stage
            .borrow_mut()
            .load_around(&footprint(scenario))
            .map_err(|_| "a tile on its way cannot be read")?;
        world.handle_order(&order, scenario);
        Ok(())
    }
}
