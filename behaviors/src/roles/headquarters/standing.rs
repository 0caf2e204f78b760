//! How each order stands, for the operator.

use serde::Serialize;
use sortie_ops_orders::Order;

use super::Headquarters;
use crate::roles::mission::Backbrief;

/// One unit's order, as its fragos have left it.
pub struct Standing<'a> {
    pub order: &'a Order,
    /// The id of the operator's order that it comes from.
    pub source: &'a str,
    pub stage: OrderStage,
    /// From when the unit gives it until the unit sets out.
    pub backbrief: Option<&'a Backbrief>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OrderStage {
    /// Its unit has another order in hand, or is not there yet.
    Queued,
    Planning,
    AwaitsApproval,
    AwaitsRelease,
    /// It waits only for its time, or for other units.
    Ready,
    UnderWay,
    Over,
}

impl Headquarters {
    pub fn standings(&self) -> impl Iterator<Item = Standing<'_>> {
        self.assignments.iter().map(|it| Standing {
            order: &it.tasking.order,
            source: &it.source,
            backbrief: it.backbrief(),
            stage: match () {
                () if it.is_over() => OrderStage::Over,
                () if it.is_executing() => OrderStage::UnderWay,
                () if !it.is_issued() => OrderStage::Queued,
                () if it.backbrief().is_none() => OrderStage::Planning,
                () if !it.approved && it.ruling.is_none() => OrderStage::AwaitsApproval,
                () if !it.released => OrderStage::AwaitsRelease,
                () => OrderStage::Ready,
            },
        })
    }
}
