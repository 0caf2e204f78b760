//! C2SIM refers to everything by UUID. Ours are made from names, so an export is the same every time.

use uuid::Uuid;

use crate::Reading;

/// Ids in one scope, such as an order, begin alike. That tells an import which belong together.
pub fn id(scope: &str, item: &str) -> String {
    let hashed = |text: &str| Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("urn:sortie:{text}").as_bytes());
    Uuid::from_u64_pair(hashed(scope).as_u64_pair().0, hashed(&format!("{scope};{item}")).as_u64_pair().1)
        .to_string()
}

pub fn scope_of(id: &str) -> &str {
    id.get(..18).unwrap_or(id)
}

pub fn of_order(order: &str) -> String {
    id(order, "")
}

/// The task that releases an "on order".
pub fn of_release(order: &str) -> String {
    id(order, "execute")
}

pub fn of_task(order: &str, unit: &str, index: usize) -> String {
    id(order, &format!("task;{unit};{index}"))
}

/// An order that is read alone names its units by their ids.
pub fn of_unit(name: &str) -> String {
    valid(name).unwrap_or_else(|| id(&format!("unit;{name}"), ""))
}

/// In the one form that the schema allows.
pub fn valid(id: &str) -> Option<String> {
    Some(Uuid::try_parse(id).ok()?.to_string())
}

pub fn is_nil(id: &str) -> bool {
    !id.contains(|letter| !"0-".contains(letter))
}

impl Reading {
    /// The id that a unit came with, or else the one that an export gives it.
    pub fn c2sim_id(&self, unit: &str) -> String {
        self.register.roll.ids.get(unit).and_then(|id| valid(id)).unwrap_or_else(|| of_unit(unit))
    }
}
