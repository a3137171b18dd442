//! The edges among a graph's nodes, stated and automatic, and an order that keeps them.

use super::hazards::Hazards;
use crate::{task::Access, util::Map};

#[derive(Default)]
pub struct Edges {
    pub predecessors: Vec<Vec<u32>>,
    pub successors: Vec<Vec<u32>>,
    hazards: Hazards,
    /// The numbers that the accesses give to allocations, by id.
    pub allocation_numbers: Map<u64, u32>,
}

impl Edges {
    /// Takes in the next node in the order added, with its stated edges.
    pub fn push(&mut self, accesses: &[Access], after: &[u32]) {
        let index = self.predecessors.len() as u32;
        self.predecessors.push(Vec::new());
        for earlier in self.hazards.visit(index, accesses).iter().chain(after) {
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
        let mut open = [vec![from], vec![to]];
        let mut sides = Map::<u64, u32>::default();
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

    /// The order added, except that each node comes after its predecessors. The error is a node on a cycle.
    pub fn order(&self) -> Result<Vec<u32>, u32> {
        let count = self.predecessors.len();
        let mut order = Vec::new();
        let mut is_placed = vec![false; count];
        // For each node, how many of its predecessors have been visited.
        let mut visited = vec![0; count];
        for root in 0..count as u32 {
            let mut path = vec![root];
            while let Some(&node) = path.last() {
                let at = node as usize;
                match self.predecessors[at].get(visited[at]) {
                    Some(&earlier) if !is_placed[earlier as usize] && visited[earlier as usize] > 0 => {
                        return Err(node);
                    }
                    Some(&earlier) => {
                        visited[at] += 1;
                        path.push(earlier);
                    }
                    None => {
                        if !is_placed[at] {
                            is_placed[at] = true;
                            order.push(node);
                        }
                        path.pop();
                    }
                }
            }
        }
        Ok(order)
    }
}
