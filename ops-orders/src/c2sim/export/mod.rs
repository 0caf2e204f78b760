//! Scenarios and orders as C2SIM 1.0.1.

mod forces;
mod tasks;

use super::elements::{NAMESPACE, VERSION, addressed};
use super::{ids, losses, time};
use crate::foreign::SYSTEM;
use crate::text::Tag;
use crate::{Order, Problems, Reading, Start};
use tasks::Written;

pub struct Export {
    /// One message: an initialisation with the tasks in it, or else an order.
    pub text: String,
    /// The same as a C2SIM server takes it, in the order in which to send it, each with a name for its file.
    pub messages: Vec<(String, String)>,
    /// What does not come back when the export is read.
    pub losses: Vec<String>,
}

impl Reading {
    pub fn to_c2sim(&self) -> Result<Export, Problems> {
        let orders = &self.scenario.orders;
        let written: Vec<_> = orders.iter().map(|order| tasks::write(order, self)).collect();
        let mut messages = Vec::new();
        if !self.orders_only {
            messages.push(("initialisation".into(), self.initialisation(&[])));
        }
        for (order, written) in orders.iter().zip(&written) {
            if order.start == Start::OnOrder {
                messages.push(("plan".into(), self.plan(order, written)));
            }
            messages.push(("order".into(), self.order_body(Some(order), std::slice::from_ref(written))));
        }
        let text = if self.orders_only {
            self.order_body(orders.first(), &written)
        } else {
            self.initialisation(&written)
        };
        let losses = losses::between(self, &Reading::from_text("the export", &text)?);
        let numbered = |(at, (kind, text)): (usize, (String, _))| (format!("{:03}-{kind}.xml", at + 1), text);
        Ok(Export { text, messages: messages.into_iter().enumerate().map(numbered).collect(), losses })
    }

    fn initialisation(&self, orders: &[Written]) -> String {
        let (actors, own) = forces::actors(self);
        let definitions = Tag::new("ObjectDefinitions")
            .children(forces::sides(&self.scenario))
            .children(orders.iter().flat_map(|order| &order.tasks).map(|task| task.clone().inside("Action")))
            .children(actors)
            .children(self.graphics(orders));
        let setting = Tag::new("ScenarioSetting")
            .child(time::date(self.scenario.start).inside("DateTime"))
            .child(Tag::leaf("Version", VERSION));
        // The schema wants a reference, even with nothing to refer to.
        let own = if own.is_empty() { vec![uuid::Uuid::nil().to_string()] } else { own };
        let allotted = Tag::new("SystemEntityList")
            .children(own.iter().map(|id| Tag::leaf("ActorReference", id)))
            .child(Tag::leaf("SystemName", SYSTEM));
        message(Tag::new("C2SIMInitializationBody").children([definitions, setting, allotted]))
    }

    fn graphics(&self, orders: &[Written]) -> impl Iterator<Item = Tag> {
        let common =
            self.scenario.overlay.iter().map(|it| tasks::graphic(it, &ids::id("overlay", &it.name), true));
        common.chain(orders.iter().flat_map(|order| order.entities.iter().cloned()))
    }

    fn heading(&self, body: &'static str, order: Option<&Order>) -> Tag {
        let [from, to] = [order.map(|it| it.from.as_str()), order.and_then(|it| it.units().next())];
        addressed(body, &self.c2sim_id(from.unwrap_or_default()), &self.c2sim_id(to.unwrap_or_default()))
    }

    fn order_body(&self, first: Option<&Order>, orders: &[Written]) -> String {
        let id = first.map_or("", |order| &order.id);
        let own = orders.iter().flat_map(|order| order.entities.iter().cloned());
        let body = self
            .heading("OrderBody", first)
            .children(if self.orders_only { self.graphics(orders).collect() } else { Vec::from_iter(own) })
            .child(time::date(self.scenario.start).inside("IssuedTime"))
            .child(Tag::leaf("OrderID", ids::valid(id).unwrap_or_else(|| ids::of_order(id))))
            .children(orders.iter().flat_map(|order| order.tasks.iter().cloned()));
        message(body.inside("DomainMessageBody"))
    }

    fn plan(&self, order: &Order, written: &Written) -> String {
        let phase = Tag::new("PlanPhase")
            .child(Tag::leaf("PlanPhaseCompletionCondition", "AllTasksComplete"))
            .child(
                Tag::leaf("TaskReference", ids::of_release(&order.id))
                    .inside("PlanPhaseTrigger/OnOrderTrigger"),
            )
            .children(written.ids.iter().map(|id| Tag::leaf("TaskReference", id)));
        let body =
            self.heading("PlanBody", Some(order)).child(phase).child(Tag::leaf("ToBeExecutedNow", false));
        message(body.inside("DomainMessageBody"))
    }
}

fn message(body: Tag) -> String {
    Tag::new("MessageBody").with("xmlns", NAMESPACE).child(body).to_string()
}
