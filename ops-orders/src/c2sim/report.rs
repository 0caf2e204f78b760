//! Reports, as whole C2SIM 1.0.1 messages.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sortie_terrain::{Geodetic, LatLon};

use super::elements::{NAMESPACE, VERSION, addressed, coordinate, location, types};
use super::{ids, time};
use crate::foreign::SYSTEM;
use crate::text::Tag;
use crate::{Order, Platform, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TaskStatus {
    Pending,
    Started,
    Complete,
    Aborted,
}

pub enum Content<'a> {
    /// `strength` is the share of the unit that is left.
    Position {
        at: Geodetic,
        strength: f64,
    },
    /// `contact` is the same text whenever it is the same entity.
    Observation {
        contact: &'a str,
        platform: Option<&'a Platform>,
        at: LatLon,
    },
    Task {
        id: &'a str,
        status: TaskStatus,
    },
}

pub struct Report<'a> {
    /// The name of the unit that reports.
    pub unit: &'a str,
    pub time: Timestamp,
    pub content: Content<'a>,
}

impl Reading {
    /// The ids by which an order's tasks are reported, each with the tasks of Sortie's that it stands for.
    pub fn c2sim_tasks(&self, order: &Order) -> Vec<(String, String, Range<usize>)> {
        let Some(listed) = self.c2sim_orders.iter().find(|listed| listed.parts.contains(&order.id)) else {
            let of = |unit: &str, at| (ids::of_task(&order.id, unit, at), unit.to_owned(), at..at + 1);
            return order
                .units()
                .flat_map(|unit| (0..order.tasks.len()).map(move |at| of(unit, at)))
                .collect();
        };
        let own = listed.tasks.iter().filter_map(|task| {
            let (_, range) = task.flown.as_ref().filter(|(part, _)| *part == order.id)?;
            Some((task.id.clone(), task.unit.clone(), range.clone()))
        });
        own.collect()
    }

    /// `serial` is any text that no other report of the exercise has.
    pub fn to_c2sim_report(&self, Report { unit, time, content }: Report, serial: &str) -> String {
        let (reporter, id) = (self.c2sim_id(unit), ids::id("report", serial));
        let timed = |name| Tag::new(name).child(time::date(Some(time)).inside("TimeOfObservation/DateTime"));
        let content = match content {
            Content::Position { at, strength } => timed("PositionReportContent")
                .children(health(strength))
                .child(coordinate(at.place, Some(at.height_msl_m)))
                .child(Tag::leaf("SubjectEntity", &reporter)),
            Content::Observation { contact, platform, at } => {
                let about =
                    |name| Tag::new(name).child(Tag::leaf("ActorReference", ids::id("contact", contact)));
                let kind =
                    platform.map(|it| about("SubjectTypeObservation").children(types(it, it.dis_type)));
                let observations = [about("LocationObservation").child(location(at))].into_iter().chain(kind);
                timed("ObservationReportContent").children(observations.map(|it| it.inside("Observation")))
            }
            Content::Task { id, status } => {
                let code = ["TASKPEND", "TASKSTRT", "TASKCMPLT", "TASKABRT"][status as usize];
                let id = ids::valid(id).unwrap_or_else(|| ids::id("task", id));
                timed("TaskStatus")
                    .children([Tag::leaf("CurrentTask", id), Tag::leaf("TaskStatusCode", code)])
            }
        };
        let body = addressed("ReportBody", &reporter, &self.superior(unit))
            .child(content.inside("ReportContent"))
            .children([Tag::leaf("ReportID", &id), Tag::leaf("ReportingEntity", &reporter)]);
        let header = [
            ("CommunicativeActTypeCode", "Inform"),
            ("ConversationID", &id),
            ("FromSendingSystem", SYSTEM),
            ("MessageID", &id),
            ("Protocol", "SISO-STD-C2SIM"),
            ("ProtocolVersion", VERSION),
            ("ToReceivingSystem", "ALL"),
        ];
        Tag::new("Message")
            .with("xmlns", NAMESPACE)
            .child(Tag::new("C2SIMHeader").children(header.map(|(name, text)| Tag::leaf(name, text))))
            .child(body.inside("MessageBody/DomainMessageBody"))
            .to_string()
    }

    /// Whoever gave the unit its latest order.
    fn superior(&self, unit: &str) -> String {
        let order = self.scenario.orders.iter().rfind(|order| order.units().any(|name| name == unit));
        let listed =
            order.and_then(|order| self.c2sim_orders.iter().find(|listed| listed.parts.contains(&order.id)));
        let sender = listed.map(|listed| &listed.from).or(order.map(|order| &order.from));
        sender.map_or_else(|| uuid::Uuid::nil().to_string(), |sender| self.c2sim_id(sender))
    }
}

fn health(strength: f64) -> [Tag; 2] {
    let status = match strength {
        0.9.. => "FullyOperational",
        0.7.. => "MostlyOperational",
        0.0 => "NotOperational",
        _ => "PartlyOperational",
    };
    [
        Tag::leaf("OperationalStatusCode", status).inside("EntityHealthStatus/OperationalStatus"),
        Tag::leaf("StrengthPercentage", (100.0 * strength).round()).inside("EntityHealthStatus/Strength"),
    ]
}
