//! An escort gets an order of its own, once the transports that it is named for set out.

use sortie_ops_orders::{Frago, Order, Start, Task};

use super::Headquarters;
use super::assignment::Assignment;
use crate::roles::mission::part_id;

impl Headquarters {
    /// Tasks each escort that an assignment names. One that is already tasked gets the `frago`.
    pub(super) fn task_escorts(&mut self, principal: usize, frago: Option<&Frago>) {
        let tasking = self.assignments[principal].tasking.clone();
        let (order, mut tasked) = (&tasking.order, Vec::new());
        for task in &order.tasks {
            let Task::Lift(lift) = task else { continue };
            let Some(escort) = lift.escort.as_ref().filter(|&it| *it != order.to && !tasked.contains(&it))
            else {
                continue;
            };
            tasked.push(escort);
            let (id, tasks) = (part_id(&order.id, escort), vec![task.clone()]);
            if let Some(held) = self.assignments.iter_mut().find(|held| held.source == id) {
                let retasks = frago.is_none_or(|frago| !frago.tasks.is_empty());
                let (enemy, overlay) = (order.enemy.clone(), order.overlay.clone());
                held.amend(&Frago {
                    id: id.clone(),
                    order: id,
                    enemy,
                    overlay,
                    tasks: if retasks { tasks } else { Vec::new() },
                });
                continue;
            }
            let (from, to) = (order.to.clone(), escort.clone());
            let part = Order {
                id,
                from,
                to,
                tasks,
                start: Start::Now,
                after: Default::default(),
                needs_approval: false,
                net: None,
                ..order.clone()
            };
            let mut assignment = Assignment::new(part.clone(), &part.id, false, self.start, 0.0);
            assignment.supports = Some(principal);
            self.queues.entry(part.to).or_default().push(self.assignments.len());
            self.assignments.push(assignment);
        }
    }
}
