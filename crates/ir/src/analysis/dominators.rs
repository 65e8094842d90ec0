//! The dominator tree, by the semi-NCA algorithm of Georgiadis, Tarjan and Werneck.
//!
//! Nothing here recurses, so a chain of a million blocks is fine. Unreachable blocks are not in the tree.

use cranelift_entity::EntityRef;

use super::Cfg;
use crate::Block;

const NONE: u32 = u32::MAX;

/// Which blocks lie on every path from the entry to which others. Queries take constant time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DominatorTree {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Node {
    parent: Option<Block>,
    /// The block's number in a preorder walk of the tree; its descendants take the following `size - 1`.
    number: u32,
    size: u32,
}

impl DominatorTree {
    /// Computes the tree of a graph.
    pub fn new(cfg: &Cfg) -> Self {
        let search = DepthFirst::new(cfg);
        let parents = immediate_dominators(cfg, &search);
        let mut sizes = vec![1; parents.len()];
        for vertex in (1..parents.len()).rev() {
            sizes[parents[vertex] as usize] += sizes[vertex];
        }
        let mut nodes = vec![Node { parent: None, number: NONE, size: 0 }; cfg.block_limit()];
        // A dominator precedes what it dominates in the search, so it has its number by the time it is asked for one.
        let mut next_free = vec![1; parents.len()];
        for (vertex, block) in search.blocks.iter().enumerate() {
            let node = &mut nodes[block.index()];
            (node.number, node.size) = (0, sizes[vertex]);
            if vertex > 0 {
                let parent = parents[vertex] as usize;
                (node.parent, node.number) = (Some(search.blocks[parent]), next_free[parent]);
                next_free[parent] += node.size;
                next_free[vertex] = node.number + 1;
            }
        }
        Self { nodes }
    }

    /// Whether some path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.get(block.index()).is_some_and(|node| node.number != NONE)
    }

    /// The nearest other block that dominates `block`. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes.get(block.index())?.parent
    }

    /// Whether every path from the entry to `block` passes `dominator`. That holds of any unreachable `block`.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let contains = |node: &Node| self.nodes[block.index()].number.wrapping_sub(node.number) < node.size;
        !self.is_reachable(block) || self.nodes.get(dominator.index()).is_some_and(contains)
    }
}

/// A depth-first search from the entry. A *vertex* is a block's number in its preorder.
struct DepthFirst {
    blocks: Vec<Block>,
    parents: Vec<u32>,
    vertices: Vec<u32>,
}

impl DepthFirst {
    fn new(cfg: &Cfg) -> Self {
        let mut search = Self { blocks: Vec::new(), parents: Vec::new(), vertices: vec![NONE; cfg.block_limit()] };
        let mut pending: Vec<(Block, u32)> = cfg.entry().map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            if search.vertices[block.index()] == NONE {
                let vertex = search.blocks.len() as u32;
                search.vertices[block.index()] = vertex;
                search.blocks.push(block);
                search.parents.push(parent);
                pending.extend(cfg.successors(block).iter().rev().map(|&next| (next, vertex)));
            }
        }
        search
    }
}

/// Each vertex's immediate dominator, as a vertex.
fn immediate_dominators(cfg: &Cfg, search: &DepthFirst) -> Vec<u32> {
    let count = search.blocks.len() as u32;
    let mut semi: Vec<u32> = (0..count).collect();
    let mut forest = Forest { ancestors: search.parents.clone(), least_semi: semi.clone(), path: Vec::new() };
    for vertex in (1..count).rev() {
        let predecessors = cfg.predecessors(search.blocks[vertex as usize]).iter();
        let reachable = predecessors.map(|block| search.vertices[block.index()]).filter(|&from| from != NONE);
        let least = reachable.map(|from| forest.least_semi_above(from, vertex)).fold(vertex, u32::min);
        semi[vertex as usize] = least;
        forest.least_semi[vertex as usize] = least;
    }

    // The immediate dominator is the nearest common ancestor of the parent and the semidominator. Walking up one
    // step at a time is quadratic on ladders, so each vertex also keeps a skew-binary jump (Myers, 1983).
    let mut dominators = search.parents.clone();
    let mut jumps = vec![0u32; count as usize];
    let mut depths = vec![0u32; count as usize];
    for vertex in 1..count as usize {
        let mut above = dominators[vertex] as usize;
        while above as u32 > semi[vertex] {
            above = if jumps[above] > semi[vertex] { jumps[above] } else { dominators[above] } as usize;
        }
        let jump = jumps[above] as usize;
        let equal_strides = depths[above] - depths[jump] == depths[jump] - depths[jumps[jump] as usize];
        dominators[vertex] = above as u32;
        depths[vertex] = depths[above] + 1;
        jumps[vertex] = if equal_strides { jumps[jump] } else { above as u32 };
    }
    dominators
}

/// The part of the search tree whose semidominators are known, with compressed paths.
struct Forest {
    ancestors: Vec<u32>,
    least_semi: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// The least semidominator among `vertex` and its ancestors that come after `current`; or `vertex`, if it does not.
    fn least_semi_above(&mut self, vertex: u32, current: u32) -> u32 {
        if vertex <= current {
            return vertex;
        }
        let mut top = vertex as usize;
        while self.ancestors[top] > current {
            self.path.push(top as u32);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            let below = below as usize;
            self.least_semi[below] = self.least_semi[below].min(self.least_semi[top]);
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least_semi[vertex as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{ProptestConfig, Strategy, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    use super::*;

    fn graph(size: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Cfg {
        let edges: Vec<_> = edges.into_iter().map(|(from, to)| (Block::new(from), Block::new(to))).collect();
        Cfg::from_edges(size, Some(Block::new(0)), &edges)
    }

    /// The definition: without the dominator, the block cannot be reached.
    fn naively_dominates(cfg: &Cfg, dominator: Block, block: Block) -> bool {
        let mut reached = vec![Block::new(0)];
        reached.retain(|&entry| entry != dominator);
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            for &to in cfg.successors(from) {
                if to != dominator && !reached.contains(&to) {
                    reached.push(to);
                }
            }
            next += 1;
        }
        !reached.contains(&block)
    }

    fn graphs() -> impl Strategy<Value = Cfg> {
        (1..24usize, 0..24usize).prop_flat_map(|(size, chain)| {
            let spine = (1..chain.min(size)).map(|to| (to - 1, to));
            proptest::collection::vec((0..size, 0..size), 0..2 * size)
                .prop_map(move |edges| graph(size, spine.clone().chain(edges)))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_the_definition(cfg in graphs()) {
            let tree = DominatorTree::new(&cfg);
            let blocks = || (0..cfg.block_limit()).map(Block::new);
            for block in blocks() {
                for other in blocks() {
                    let expected = naively_dominates(&cfg, other, block);
                    prop_assert_eq!(tree.dominates(other, block), expected);
                    prop_assert_eq!(cfg.path_avoiding(block, |_, to| to == other).is_none() || other.index() == 0, expected);
                }
                let strict: Vec<_> = blocks().filter(|&b| b != block && naively_dominates(&cfg, b, block)).collect();
                let nearest = strict.iter().copied().find(|&b| strict.iter().all(|&a| naively_dominates(&cfg, a, b)));
                prop_assert_eq!(tree.immediate_dominator(block), nearest.filter(|_| tree.is_reachable(block)));
            }
        }
    }

    #[test]
    fn a_long_chain_that_fans_out_at_both_ends() {
        let length = 200_000;
        let chain = (1..length).map(|to| (to - 1, to));
        let leaves = (length..2 * length).flat_map(|leaf| [(length - 1, leaf), (0, leaf)]);
        let tree = DominatorTree::new(&graph(2 * length, chain.chain(leaves)));
        assert_eq!(tree.immediate_dominator(Block::new(length - 1)), Some(Block::new(length - 2)));
        assert_eq!(tree.immediate_dominator(Block::new(2 * length - 1)), Some(Block::new(0)));
    }
}
