//! The control-flow graph, with the edges of each block side by side in one array.

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use crate::{Block, Function};

/// The edges between a function's blocks. An edge that a terminator has twice is listed twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cfg {
    entry: Option<Block>,
    successors: Adjacency,
    predecessors: Adjacency,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Adjacency {
    /// Block `n` has `neighbours[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    neighbours: Vec<Block>,
}

impl Adjacency {
    fn new(block_limit: usize, edges: impl DoubleEndedIterator<Item = (Block, Block)> + Clone) -> Self {
        let mut starts = vec![0u32; block_limit + 1];
        edges.clone().for_each(|(from, _)| starts[from.index()] += 1);
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        // Filling each run from its end leaves `starts` at the beginnings.
        let mut neighbours = vec![Block::new(0); total as usize];
        for (from, to) in edges.rev() {
            starts[from.index()] -= 1;
            neighbours[starts[from.index()] as usize] = to;
        }
        Self { starts, neighbours }
    }

    fn of(&self, block: Block) -> &[Block] {
        match self.starts.get(block.index()..block.index() + 2) {
            Some(&[start, end]) => &self.neighbours[start as usize..end as usize],
            _ => &[],
        }
    }
}

impl Cfg {
    /// Computes the graph of a function.
    pub fn new(function: &Function) -> Self {
        let mut edges = Vec::with_capacity(2 * function.blocks.len());
        for block in function.layout.blocks() {
            if let Some(terminator) = function.terminator(block) {
                function[terminator].kind.for_each_successor(|target| edges.push((block, target)));
            }
        }
        Self::from_edges(function.blocks.len(), function.layout.entry(), &edges)
    }

    pub(super) fn from_edges(block_limit: usize, entry: Option<Block>, edges: &[(Block, Block)]) -> Self {
        Self {
            entry,
            successors: Adjacency::new(block_limit, edges.iter().copied()),
            predecessors: Adjacency::new(block_limit, edges.iter().map(|&(from, to)| (to, from))),
        }
    }

    /// The first block; a declaration has none.
    pub fn entry(&self) -> Option<Block> {
        self.entry
    }

    /// One more than the largest index of a block.
    pub fn block_limit(&self) -> usize {
        self.successors.starts.len() - 1
    }

    /// The target of each edge out of `block`, in its terminator's order.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    /// The source of each edge into `block`, in the function's order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each before its successors except along edges that close a cycle.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let Some(entry) = self.entry else { return Vec::new() };
        let mut order = Vec::new();
        let mut seen = EntitySet::with_capacity(self.block_limit());
        seen.insert(entry);
        let mut stack = vec![(entry, self.successors(entry).iter())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.rfind(|&&next| seen.insert(next)) {
                Some(&next) => stack.push((next, self.successors(next).iter())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// A shortest path from the entry to `goal` that takes no edge that `is_barred(from, to)`.
    pub fn path_avoiding(&self, goal: Block, is_barred: impl Fn(Block, Block) -> bool) -> Option<Vec<Block>> {
        let entry = self.entry?;
        let mut came_from: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        let mut queue = VecDeque::from([entry]);
        while let Some(block) = queue.pop_front() {
            if block == goal {
                let mut path: Vec<Block> = std::iter::successors(Some(goal), |&block| came_from[block]).collect();
                path.reverse();
                return Some(path);
            }
            for &next in self.successors(block) {
                if next != entry && came_from[next].is_none() && !is_barred(block, next) {
                    came_from[next] = Some(block);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}
