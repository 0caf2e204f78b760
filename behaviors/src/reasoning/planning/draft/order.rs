//! The partial order among steps: what the methods demand, and what the causal links need.

use super::Draft;
use crate::reasoning::planning::world::World;

/// For each piece, the steps that it directly follows. `causal` has the pieces that must begin before each.
pub(super) fn predecessors(draft: &Draft, world: &World, causal: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let unfinished = draft.unfinished();
    let order = || draft.order.iter().copied().filter(|&piece| unfinished[piece]);
    let top = draft.pieces.len();
    let parent = |piece: usize| draft.pieces[piece].parent.unwrap_or(top);

    let mut children = vec![Vec::new(); top + 1];
    order().for_each(|piece| children[parent(piece)].push(piece));
    let (elders, has_follower) = sibling_order(draft, world, &children);

    let mut chain = Chain { rank: vec![0; top], barrier: vec![0; top], steps: 0 };
    // The last steps before each piece starts, and before it ends.
    let mut entries = vec![Vec::new(); top + 1];
    let mut exits = vec![Vec::new(); top + 1];
    let mut awaited: Vec<usize> = children.iter().map(Vec::len).collect();
    for piece in order() {
        let mut entry = if elders[piece].is_empty() { entries[parent(piece)].clone() } else { Vec::new() };
        elders[piece].iter().for_each(|&elder| entry.extend(&exits[elder]));
        for &cause in &causal[piece] {
            let is_step = draft.pieces[cause].action().is_some();
            entry.extend(if is_step { std::slice::from_ref(&cause) } else { &entries[cause] });
        }
        chain.thin(&mut entry);
        if draft.pieces[piece].action().is_some() {
            chain.push(piece, &entry);
            exits[piece] = vec![piece];
        } else if children[piece].is_empty() {
            exits[piece] = entry.clone();
        }
        entries[piece] = entry;

        let mut ended = piece;
        while ended != top && awaited[ended] == 0 {
            chain.thin(&mut exits[ended]);
            if !has_follower[ended] {
                let last = exits[ended].clone();
                exits[parent(ended)].extend(last);
            }
            ended = parent(ended);
            awaited[ended] -= 1;
        }
    }
    entries
}

/// For each piece, the siblings that its method puts just before it, and whether it puts any after it.
fn sibling_order(draft: &Draft, world: &World, children: &[Vec<usize>]) -> (Vec<Vec<usize>>, Vec<bool>) {
    let mut elders = vec![Vec::new(); draft.pieces.len()];
    let mut has_follower = vec![false; draft.pieces.len()];
    for family in children.iter().filter(|family| family.len() > 1) {
        let network = draft.network(world, draft.pieces[family[0]].parent);
        let slotted = || family.iter().filter_map(|&child| Some((child, draft.pieces[child].slot?)));
        let mut by_slot = vec![Vec::new(); network.subtasks.len()];
        slotted().for_each(|(child, slot)| by_slot[slot].push(child));
        let nearest = network.predecessors(|slot| !by_slot[slot].is_empty());
        for (child, slot) in slotted() {
            elders[child] = nearest[slot].iter().flat_map(|&slot| &by_slot[slot]).copied().collect();
            elders[child].iter().for_each(|&elder: &usize| has_follower[elder] = true);
        }
    }
    (elders, has_follower)
}

/// Spots orderings that others imply, in linear time. It spots all of them where the order is total.
struct Chain {
    /// For each step, how many came before it in the list.
    rank: Vec<usize>,
    /// For each step, a rank below which every step must precede it.
    barrier: Vec<usize>,
    steps: usize,
}

impl Chain {
    fn implied(&self, steps: &[usize]) -> usize {
        steps.iter().map(|&step| self.barrier[step]).max().unwrap_or(0)
    }

    fn thin(&self, steps: &mut Vec<usize>) {
        let implied = self.implied(steps);
        steps.retain(|&step| self.rank[step] >= implied);
        steps.sort_unstable_by_key(|&step| self.rank[step]);
        steps.dedup();
    }

    fn push(&mut self, step: usize, after: &[usize]) {
        let extend = |barrier, &earlier: &usize| barrier + usize::from(self.rank[earlier] == barrier);
        self.barrier[step] = after.iter().fold(self.implied(after), extend);
        self.rank[step] = self.steps;
        self.steps += 1;
    }
}
