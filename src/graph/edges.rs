//! The edges among a graph's nodes, stated and automatic, and an order that keeps them.

use super::{Entry, Flattener, Hazards};
use crate::{Result, error::bail, task::Step, util::Map};

#[derive(Default)]
pub struct Edges {
    pub predecessors: Vec<Vec<u32>>,
    pub successors: Vec<Vec<u32>>,
    hazards: Hazards,
    numbers: Map<u64, u32>,
}

impl Edges {
    /// Takes in the next node in the order added.
    pub fn push(&mut self, entry: &Entry) {
        let index = self.predecessors.len() as u32;
        let mut flattener = Flattener::numbered_like(std::mem::take(&mut self.numbers));
        // A node that cannot be flattened is refused by `finalize`; until then it has the edges found so far.
        let _ = flattener.entry(entry);
        let accesses: Vec<_> = flattener.script.steps.iter().flat_map(Step::accesses).collect();
        self.numbers = flattener.into_numbers();
        self.predecessors.push(Vec::new());
        for earlier in self.hazards.visit(index, &accesses).iter().chain(&entry.after) {
            self.link(*earlier, index);
        }
    }

    pub fn link(&mut self, from: u32, to: u32) {
        self.successors.resize(self.successors.len().max(from as usize + 1), Vec::new());
        for (list, node) in [(&mut self.predecessors[to as usize], from), (&mut self.successors[from as usize], to)] {
            if let Err(position) = list.binary_search(&node) {
                list.insert(position, node);
            }
        }
    }

    pub fn successors(&self, node: u32) -> &[u32] {
        self.successors.get(node as usize).map_or(&[], Vec::as_slice)
    }

    /// Searches from both ends in turn, and so takes time in step with the smaller side.
    pub fn leads(&self, from: u32, to: u32) -> bool {
        let (mut open, mut sides) = ([vec![from], vec![to]], Map::<u64, u32>::default());
        sides.extend([(from.into(), 0), (to.into(), 1)]);
        for side in (0..2).cycle().take_while(|_| from != to) {
            let Some(node) = open[side].pop() else { return false };
            for next in if side == 0 { self.successors(node) } else { &self.predecessors[node as usize] } {
                match sides.insert((*next).into(), side as u32) {
                    None => open[side].push(*next),
                    Some(other) if other != side as u32 => return true,
                    Some(_) => {}
                }
            }
        }
        true
    }
}

/// The order added, except where a stated edge points backward.
pub fn order(entries: &[Entry]) -> Result<Vec<u32>> {
    let count = entries.len() as u32;
    if entries.iter().zip(0..).all(|(entry, index)| entry.after.last().is_none_or(|last| *last < index)) {
        return Ok((0..count).collect());
    }
    let mut edges = Edges::default();
    entries.iter().for_each(|entry| edges.push(entry));
    let (mut order, mut placed, mut next) = (Vec::new(), vec![false; entries.len()], vec![0; entries.len()]);
    for root in 0..count {
        let mut path = vec![root];
        while let Some(&node) = path.last() {
            let at = node as usize;
            match edges.predecessors[at].get(next[at]) {
                Some(&earlier) if !placed[earlier as usize] && next[earlier as usize] > 0 => {
                    bail!(Cycle, "the buffers of {} make its stated edges a cycle", entries[at].command.name());
                }
                Some(&earlier) => {
                    next[at] += 1;
                    path.push(earlier);
                }
                None => {
                    order.extend((!std::mem::replace(&mut placed[at], true)).then_some(node));
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
