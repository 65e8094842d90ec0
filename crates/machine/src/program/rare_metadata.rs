//! The metadata that few programs have: `!invariant.group`, `!captures`, `!nofree`, `!noalias.addrspace` and access groups.
//!
//! Only the machine checks it. An engine must hand over each instruction that has some, and each edge into a block
//! that is listed here.

use llvet_ir::{Block, CastOp, ConstantKind, Function, Inst, InstKind, Metadata, Module};
use llvet_memory::Permission;
use llvet_semantics::Rule;
use llvet_semantics::decoded::{AccessContract, MemoryOperation, Ranges};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loops::parallel_loops;
use super::promises::permission;
use super::{Operand, Program};

/// Bounds a walk from a pointer to its source, since unreachable code may compute a pointer from itself.
const LONGEST_CHAIN: usize = 256;

/// What such metadata claims of one instruction, as far as it is checked.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct RareClaims {
    /// The value that `!invariant.group` is tied to.
    pub group_pointer: Option<Operand>,
    /// What `!captures` leaves the pointer that is stored.
    pub kept: Permission,
    /// `!nofree`.
    pub nofree: bool,
    /// `!noalias.addrspace`.
    pub excluded_spaces: Option<Ranges>,
    /// The headers of the loops that declare its accesses parallel.
    pub parallel_loops: Vec<Block>,
    /// Whether it has such a loop, and names a fixed place in an alloca.
    pub names_local_variable: bool,
}

/// What entering a block means for such claims.
#[derive(Debug, Default)]
pub(crate) struct BlockEntry {
    /// The pointers of invariant groups that the block defines. Each run of the block makes new values of them.
    pub group_pointers: Vec<Inst>,
    /// The blocks of the parallel loop that it is the header of.
    pub loop_blocks: Option<FxHashSet<Block>>,
}

/// Of one function.
#[derive(Debug, Default)]
pub struct RareMetadata {
    claims: FxHashMap<Inst, RareClaims>,
    entries: FxHashMap<Block, BlockEntry>,
    /// Kept only until the loops have been found.
    access_groups: FxHashMap<Inst, Vec<Metadata>>,
}

impl RareMetadata {
    /// Whether the machine must run this instruction.
    pub fn is_on(&self, inst: Inst) -> bool {
        self.claims.contains_key(&inst)
    }

    /// Whether the machine must take the edges into this block.
    #[inline]
    pub fn watches_entry_to(&self, block: Block) -> bool {
        self.entries.contains_key(&block)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.claims.is_empty()
    }

    pub(crate) fn claims(&self, inst: Inst) -> Option<&RareClaims> {
        self.claims.get(&inst)
    }

    pub(crate) fn entry(&self, block: Block) -> Option<&BlockEntry> {
        self.entries.get(&block)
    }

    pub(super) fn add(&mut self, program: &Program<'_>, function: &Function, inst: Inst, contract: &AccessContract) {
        let (checks, kind) = (program.options.checks, &function[inst].kind);
        let operation = MemoryOperation::of(program.module, function, inst);
        let mut claims = RareClaims::default();
        match kind {
            InstKind::Cast { op: CastOp::IntToPtr, .. } => {
                claims.nofree = contract.nofree && checks.has(Rule::NoFreeMetadata)
            }
            InstKind::Store { .. } if checks.has(Rule::CapturesMetadata) => {
                claims.kept = contract.captures.map_or(Permission::Full, permission);
            }
            _ => {}
        }
        if contract.invariant_group
            && checks.has(Rule::InvariantGroup)
            && let InstKind::Load { pointer, .. } | InstKind::Store { pointer, .. } = *kind
        {
            claims.group_pointer = group_pointer(program.module, function, pointer);
        }
        if operation.is_some() || program.effect_of(kind).is_some_and(|effect| !effect.only_informs()) {
            claims.excluded_spaces =
                contract.noalias_addrspace.clone().filter(|_| checks.has(Rule::NoAliasAddressSpace));
            if !contract.access_groups.is_empty() && checks.has(Rule::ParallelAccesses) {
                self.access_groups.insert(inst, contract.access_groups.clone());
            }
        }

        if let Some(Operand::Inst(pointer)) = claims.group_pointer
            && let Some(block) = function.layout.inst_block(pointer)
        {
            let defined = &mut self.entries.entry(block).or_default().group_pointers;
            defined.extend((!defined.contains(&pointer)).then_some(pointer));
        }
        if claims != RareClaims::default() {
            self.claims.insert(inst, claims);
        }
    }

    /// Follows the last [`add`](Self::add).
    pub(super) fn find_loops(&mut self, module: &Module, function: &Function) {
        let access_groups = std::mem::take(&mut self.access_groups);
        if access_groups.is_empty() {
            return;
        }
        for parallel in parallel_loops(module, function) {
            let is_parallel = |inst: &Inst| {
                access_groups.get(inst).is_some_and(|groups| groups.iter().any(|group| parallel.groups.contains(group)))
            };
            for inst in parallel.blocks.iter().flat_map(|&block| function.layout.block_insts(block)).filter(is_parallel)
            {
                let claims = self.claims.entry(inst).or_default();
                claims.parallel_loops.push(parallel.header);
                claims.names_local_variable =
                    function[inst].kind.operands().into_iter().any(|operand| is_fixed_in_alloca(function, operand));
            }
            self.entries.entry(parallel.header).or_default().loop_blocks = Some(parallel.blocks);
        }
    }
}

/// What a pointer is computed from by `bitcast`, and by `getelementptr` whose indices all pass a test.
fn source_of(function: &Function, pointer: Operand, is_passed: impl Fn(&Operand) -> bool) -> Operand {
    let step_back = |pointer: &Operand| match &function[pointer.as_inst()?].kind {
        InstKind::Gep { base, indices, .. } if indices.iter().all(&is_passed) => Some(*base),
        InstKind::Cast { op: CastOp::BitCast, value } => Some(*value),
        _ => None,
    };
    std::iter::successors(Some(pointer), step_back).take(LONGEST_CHAIN).last().unwrap_or(pointer)
}

/// LangRef ties `!invariant.group` to the SSA value of the pointer, so `llvm.launder.invariant.group` starts a new group
/// just by having a result of its own. The result of `llvm.strip.invariant.group` is in no group.
fn group_pointer(module: &Module, function: &Function, pointer: Operand) -> Option<Operand> {
    let is_zero = |index: &Operand| {
        index.as_constant().is_some_and(|index| matches!(module[index].kind, ConstantKind::Int(0) | ConstantKind::Zero))
    };
    let source = source_of(function, pointer, is_zero);
    let callee = source.as_inst().and_then(|inst| module.direct_callee(function[inst].kind.as_call()?));
    let is_stripped = callee.is_some_and(|callee| module.global_name(callee).starts_with("llvm.strip.invariant.group"));
    (!is_stripped).then_some(source)
}

fn is_fixed_in_alloca(function: &Function, pointer: Operand) -> bool {
    let source = source_of(function, pointer, |index| index.as_constant().is_some());
    source.as_inst().is_some_and(|inst| matches!(function[inst].kind, InstKind::Alloca { .. }))
}
