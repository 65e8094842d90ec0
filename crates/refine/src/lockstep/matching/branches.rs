//! Finding on which of the source's paths a branch of the target's goes each way.

use rustc_hash::FxHashSet;

use super::Matcher;
use crate::lockstep::graph::Node;
use crate::lockstep::paths::Paths;
use crate::lockstep::prover::Effort;
use crate::lockstep::steps::{Action, Branch, Claim, Property, Way};

/// How far below two conditions they must have something in common, for one to be tried for the other.
const KINSHIP: u32 = 4;

/// The paths on which each way is known to be taken, and those that are left.
struct Partition {
    taken: Vec<Paths>,
    left: Paths,
}

impl Partition {
    fn assign(&mut self, way: usize, paths: Paths) {
        self.taken[way] |= paths & self.left;
        self.left = self.left.without(paths);
    }
}

impl<'a> Matcher<'_, 'a, '_> {
    pub(super) fn match_branch(&mut self, branch: &Branch, paths: Paths) -> bool {
        let mut partition = Partition { taken: vec![Paths::NONE; branch.ways.len()], left: paths };
        for (within, option) in self.prover.graph.options(branch.value) {
            if let Some(way) = self.prover.way_of_constant(branch, option) {
                partition.assign(way, within);
            }
        }
        let kin = self.kin(branch.value, paths);
        for effort in [Effort::Structure, Effort::Differences, Effort::Nearby] {
            kin.iter().for_each(|&(made, old)| self.follow_twin(branch, (made, old), &mut partition, effort));
            kin.iter().for_each(|&(_, old)| self.follow_ways(branch, old, &mut partition, effort));
        }
        // Where the source does not decide it, the target's own atoms do.
        let (left, is_open) = (partition.left, self.prover.is_possible(partition.left));
        let mut earlier = Paths::NONE;
        let ways = branch.ways.iter().zip(&partition.taken).map(|(way, &taken)| {
            let decision = if is_open { taken | left & way.decision } else { taken };
            let own = (left & way.decision).without(earlier);
            earlier |= way.decision;
            self.bindings.bind_atom(way.decision, decision);
            Way { paths: own, ..way.clone() }
        });
        let open = Branch { value: branch.value, ways: ways.collect() };
        if !self.establish(&Claim::That(branch.value, Property::Defined), paths) {
            return false;
        }
        if is_open {
            self.prover.note_tests(&open, left);
            open.facts(left).for_each(|fact| self.prover.learn(fact.claim, fact.paths));
        }
        true
    }

    /// The source's branches that may have a bearing on `value`, the likeliest first.
    fn kin(&self, value: Node, paths: Paths) -> Vec<(Paths, &'a Branch)> {
        let graph = &self.prover.graph;
        let cone = |root: Node| {
            let levels = std::iter::successors(Some(vec![root]), |level| {
                Some(
                    level.iter().flat_map(|&node| graph.operands(node)).collect::<FxHashSet<_>>().into_iter().collect(),
                )
            });
            levels
                .take(KINSHIP as usize + 1)
                .flatten()
                .filter(|&node| !graph.is_constant(node))
                .collect::<FxHashSet<_>>()
        };
        let (own, mut kin) = (cone(value), Vec::new());
        for step in &self.prover.source.trace.steps {
            let Action::Branch(old) = &step.action else { continue };
            let other = if self.prover.is_possible(paths & step.paths) { cone(old.value) } else { continue };
            let common = own.intersection(&other).count();
            let distance = (
                common == 0,
                self.followed.contains(&old.ways[0].decision),
                step.paths != paths,
                old.value != value,
                own.len() + other.len() - 2 * common,
            );
            kin.extend((common > 0 || step.paths == paths).then_some((distance, step.paths, old)));
        }
        kin.sort_by_key(|&(distance, ..)| distance);
        kin.into_iter().map(|(_, made, old)| (made, old)).collect()
    }

    /// Goes as `old` does, if that tests the same value for the same cases.
    fn follow_twin(&mut self, new: &Branch, (made, old): (Paths, &Branch), partition: &mut Partition, effort: Effort) {
        let shared = partition.left & made;
        if self.prover.is_possible(shared)
            && new.ways.iter().map(|way| &way.cases).eq(old.ways.iter().map(|way| &way.cases))
            && self.prover.refines(new.value, old.value, shared, effort)
        {
            self.followed.insert(old.ways[0].decision);
            old.ways.iter().enumerate().for_each(|(index, way)| partition.assign(index, way.paths));
        }
    }

    /// Looks for ways of `old` on which `new` always goes one way.
    fn follow_ways(&mut self, new: &Branch, old: &Branch, partition: &mut Partition, effort: Effort) {
        for old_way in &old.ways {
            let shared = partition.left & old_way.paths;
            if !self.prover.is_possible(shared) {
                continue;
            }
            let mut ways: Vec<usize> = (0..new.ways.len()).collect();
            ways.sort_by_key(|&way| {
                old_way.cases.values.first().is_none_or(|it| !new.ways[way].cases.values.contains(it))
            });
            let claim = |way: usize| Claim::That(new.value, Property::Among(new.ways[way].cases.clone()));
            if let Some(way) = ways.into_iter().find(|&way| self.prover.proves(&claim(way), shared, effort)) {
                self.followed.insert(old.ways[0].decision);
                partition.assign(way, shared);
            }
        }
    }
}
