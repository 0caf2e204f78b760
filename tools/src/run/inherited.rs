//! Other simulators' entities in a resumed world. No link knows of them, so none would ever expire them.

use std::collections::BTreeSet;
use std::time::Instant;

use sortie_dis_pdu::EntityId;
use sortie_federate::traffic::Traffic;
use sortie_federate::world::World;
use sortie_ops_orders::Agreement;

use crate::load::Stage;

pub struct Inherited {
    since: Instant,
    /// Those not heard again yet, by the seconds that they last.
    unheard: [(f64, BTreeSet<EntityId>); 2],
}

impl Inherited {
    pub fn new(world: &World, stage: &Stage, agreement: &Agreement) -> Self {
        let mut unheard =
            [agreement.other_expiry_s, agreement.moving_aircraft_expiry_s].map(|s| (s, BTreeSet::new()));
        for (figure, _) in world.figures(&stage.setting).filter(|(_, body)| body.is_none()) {
            let is_flying =
                stage.setting.catalogue[figure.platform].class.flies() && figure.velocity.norm() > 0.0;
            unheard[usize::from(is_flying)].1.insert(figure.id);
        }
        Self { since: Instant::now(), unheard }
    }

    pub fn hear(&mut self, traffic: &[Traffic]) {
        for (_, ids) in self.unheard.iter_mut().filter(|(_, ids)| !ids.is_empty()) {
            for traffic in traffic {
                if let Traffic::Entity(update) = traffic {
                    ids.remove(&update.id);
                }
            }
        }
    }

    /// Those whose time is up. Without a link, that is all of them.
    pub fn expire(&mut self, has_link: bool) -> impl Iterator<Item = Traffic> {
        let silence_s = if has_link { self.since.elapsed().as_secs_f64() } else { f64::INFINITY };
        let over = self.unheard.iter_mut().filter(move |(lasts_s, _)| *lasts_s <= silence_s);
        over.flat_map(|(_, ids)| std::mem::take(ids)).map(Traffic::Expired)
    }
}
