//! Which entities one sweep of a sensor looks at. It has a budget, however many there are.

use smallvec::SmallVec;
use sortie_behaviors::interface::{Attention, Stance};

use super::Body;
use super::index::{Circle, Group, Runs};
use super::sensors::STALE_M;
use super::view::{View, Who};

pub type Looks = SmallVec<[Who; Attention::BUDGET]>;

/// Spends the budget on what can reach the crew, then on its focus, then on the rest. `sweep` counts the sweeps.
pub fn looks(body: &Body, range_m: f64, attention: &Attention, sweep: u64, view: &View) -> Looks {
    let budget = (Attention::BUDGET as f64 * attention.breadth).ceil() as usize;
    let everywhere = Circle::new(body.at.place, 1.05 * range_m + STALE_M);
    let focus_m =
        attention.focus.map_or(0.0, |(centre, radius_m)| body.at.place.distance_m(centre) + radius_m);
    // Each sort that has anybody about, with the circle in which they are a threat.
    let mut sorts = SmallVec::<[(&Group, Option<Circle>, Circle, Runs); 4]>::new();
    for group in view.world.index.groups() {
        let (sort, stance) = (group.sort, view.stance(body.force, group.sort.force));
        if stance != Stance::Hostile && attention.stance.is_some_and(|wanted| wanted != stance) {
            continue;
        }
        let reach_m = 1.25 * f64::from(sort.reach_m) + if sort.flies { STALE_M } else { 0.0 };
        let is_threat = body.class.flies() && stance == Stance::Hostile && sort.reach_m > 0;
        let widest =
            everywhere.with_radius(everywhere.radius_m.max(focus_m).max(reach_m * f64::from(is_threat)));
        let runs = group.near(&widest);
        if !runs.is_empty() {
            sorts.push((group, is_threat.then(|| everywhere.with_radius(reach_m)), widest, runs));
        }
    }
    let mut looks = Looks::new();
    if sorts.iter().map(|(.., runs)| count(runs)).sum::<usize>() <= budget {
        for (.., circle, runs) in &sorts {
            looks.extend(runs.iter().copied().flatten().filter(|it| circle.holds(it.place)).map(|it| it.who));
        }
        return looks;
    }
    let threats = sorts.iter().filter_map(|(group, threat, ..)| Some((group, (*threat)?)));
    let share = (Attention::BUDGET / 2 / threats.clone().count().max(1)).max(1);
    for (group, circle) in threats {
        spend(&mut looks, share, &group.near(&circle), &circle, sweep);
    }
    // Each sort gets a share, so that a few air defenders are not lost among thousands of tanks.
    let share =
        |up_to: usize, looks: &Looks, left: usize| up_to.saturating_sub(looks.len()).div_ceil(left + 1);
    if let Some(circle) = attention.focus.map(|(centre, radius_m)| Circle::new(centre, radius_m)) {
        for (left, (group, ..)) in sorts.iter().enumerate().rev() {
            let wanted = share(budget * 3 / 4, &looks, left);
            spend(&mut looks, wanted, &group.near(&circle), &circle, sweep);
        }
    }
    for (left, (.., runs)) in sorts.iter().enumerate().rev() {
        let wanted = share(budget, &looks, left);
        spend(&mut looks, wanted, runs, &everywhere, sweep);
    }
    looks
}

fn count(runs: &Runs) -> usize {
    runs.iter().map(|run| run.len()).sum()
}

/// Adds up to `wanted` entries that are within a circle. Where there are more, each sweep takes others.
fn spend(looks: &mut Looks, wanted: usize, runs: &Runs, circle: &Circle, sweep: u64) {
    /// A step of this prime comes to every entry in turn, and spreads the looks evenly meanwhile.
    const STRIDE: u64 = 1_000_003;
    let (up_to, total) = ((looks.len() + wanted).min(Attention::BUDGET), count(runs));
    let wanted = up_to - looks.len();
    if wanted == 0 || total == 0 {
        return;
    }
    let step = (STRIDE % total as u64) as usize;
    let mut next = (sweep * wanted as u64 * STRIDE % total as u64) as usize;
    for _ in 0..total.min(3 * wanted + 8) {
        let mut at = next;
        next = if next + step < total { next + step } else { next + step - total };
        let found = runs.iter().find_map(|run| {
            run.get(at).or_else(|| {
                at -= run.len();
                None
            })
        });
        looks.extend(found.filter(|it| circle.holds(it.place) && !looks.contains(&it.who)).map(|it| it.who));
        if looks.len() == up_to {
            return;
        }
    }
}
