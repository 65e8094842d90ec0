//! Definitions dominate their uses. A fault comes with a path that reaches the use and misses the definition.

use cranelift_entity::SecondaryMap;

use super::{BodyContext, Check, Fault};
use crate::analysis::{Cfg, DominatorTree};
use crate::{Block, Inst, InstKind};

/// Finding a path takes a search of the function, so only the first faults in each get one.
const MAX_PATHS: u32 = 50;
/// How many blocks are shown at each end of a long path.
const PATH_ENDS: usize = 6;

/// Checks uses as a function is walked in order.
pub(super) struct Dominance<'a> {
    body: BodyContext<'a>,
    cfg: &'a Cfg,
    tree: &'a DominatorTree,
    /// The instructions walked so far.
    passed: SecondaryMap<Inst, bool>,
    /// Whether a block can be entered by only one edge, apart from edges that come back to it.
    single_entry: SecondaryMap<Block, Option<bool>>,
    paths_shown: u32,
}

impl<'a> Dominance<'a> {
    pub fn new(body: BodyContext<'a>, cfg: &'a Cfg, tree: &'a DominatorTree) -> Self {
        let passed = SecondaryMap::with_capacity(body.function.insts.len());
        Self { body, cfg, tree, passed, single_entry: SecondaryMap::new(), paths_shown: 0 }
    }

    /// Notes that the walk has passed `inst`, so that the rest of its block may use it.
    pub fn pass(&mut self, inst: Inst) {
        self.passed[inst] = true;
    }

    /// Checks a use of `definition` by an instruction of `block` that is not a phi.
    #[inline]
    pub fn check_use(&mut self, definition: Inst, block: Block) -> Check {
        if self.body.function.layout.inst_block(definition) == Some(block) {
            if self.passed[definition] || !self.tree.is_reachable(block) {
                return Ok(());
            }
            return Err(self.fault(definition, "is used before it is defined"));
        }
        self.check_reaches(definition, block, None)
    }

    /// Checks the value that a phi of `block` takes from `predecessor`, which is used on that edge.
    pub fn check_incoming(&mut self, definition: Inst, predecessor: Block, block: Block) -> Check {
        if self.body.function.layout.inst_block(definition) == Some(predecessor)
            && self.normal_successor(definition).is_none_or(|normal| normal == block)
        {
            return Ok(());
        }
        self.check_reaches(definition, predecessor, Some(block))
    }

    /// The result of an `invoke` exists only along its normal edge.
    fn normal_successor(&self, definition: Inst) -> Option<Block> {
        if let InstKind::Invoke { normal, .. } = self.body.function[definition].kind { Some(normal) } else { None }
    }

    fn check_reaches(&mut self, definition: Inst, block: Block, phi_block: Option<Block>) -> Check {
        let (cfg, tree) = (self.cfg, self.tree);
        let Some(home) = self.body.function.layout.inst_block(definition) else { return Ok(()) };
        let normal = self.normal_successor(definition);
        let dominates = tree.dominates(home, block)
            && normal.is_none_or(|normal| {
                let entries = || cfg.predecessors(normal).iter().filter(|&&from| !tree.dominates(normal, from)).count();
                tree.dominates(normal, block) && *self.single_entry[normal].get_or_insert_with(|| entries() == 1)
            });
        if dominates || !tree.is_reachable(block) {
            return Ok(());
        }
        let mut fault = self.fault(definition, "is not defined on every path to this use");
        if self.paths_shown < MAX_PATHS {
            self.paths_shown += 1;
            let path = cfg.path_avoiding(block, |from, to| from == home && normal.is_none_or(|normal| normal == to));
            fault.note = path.map(|path| {
                let lead =
                    if normal.is_some() { "misses the normal edge of the `invoke`" } else { "avoids the definition" };
                format!("this path {lead}: {}", self.show_path(path.into_iter().chain(phi_block).collect()))
            });
        }
        Err(fault)
    }

    #[cold]
    fn fault(&self, definition: Inst, what: &str) -> Fault {
        let fault = fault!(Dominance, "{} {what}", self.body.show_inst(definition));
        Box::new(fault.with_related(self.body.function[definition].location, "it is defined here"))
    }

    fn show_path(&self, path: Vec<Block>) -> String {
        let show = |blocks: &[Block]| blocks.iter().map(|&b| self.body.show_block(b)).collect::<Vec<_>>().join(" -> ");
        match path.len().checked_sub(2 * PATH_ENDS) {
            Some(hidden @ 2..) => {
                format!("{} -> ({hidden} more) -> {}", show(&path[..PATH_ENDS]), show(&path[PATH_ENDS + hidden..]))
            }
            _ => show(&path),
        }
    }
}
