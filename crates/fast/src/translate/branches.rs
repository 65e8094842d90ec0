//! Lowers terminators, and the phis on their edges.

use llvet_ir::{Block, Constant, EntityRef, Flags, InstKind, IntPredicate};
use llvet_machine::engine::{Engine, Operand};
use llvet_semantics::int::Word;
use rustc_hash::FxHashMap;

use super::Translator;
use crate::bytecode::{Branch, Edge, Op, Reg};
use crate::placement::Home;

/// Blocks that only jump on are skipped, this many in a row.
const MOST_SKIPPED: usize = 4;
/// A phi with more operands is looked up by block instead of searched.
const WIDE_PHI: usize = 16;

type Make = fn(Branch) -> Op;

#[derive(Clone, Copy, Debug)]
enum Label {
    Block(Block),
    Trampoline(usize),
    /// An operation of this function.
    At(u32),
}

/// Where a jump lands, and what it adds to the counter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landing {
    label: Label,
    steps: i32,
}

pub(super) enum Fixup {
    Op { pc: usize, make: Make, branch: Branch, target: Landing },
    Edge { index: usize, target: Landing },
}

#[derive(Clone, Copy, Debug)]
enum Input {
    Register(Reg),
    Words([u64; 2]),
}

/// An edge, with all that it does.
#[derive(Clone, Debug)]
struct Passage {
    block: Block,
    steps: i32,
    /// `None` if only the general path can take it.
    moves: Option<Vec<(Reg, Input)>>,
}

/// The moves of an edge that is not fallen through, placed after the function's blocks.
pub(super) struct Trampoline {
    position: u32,
    passage: Passage,
    pc: u32,
}

/// One operation for four moves between consecutive registers.
fn as_move_of_four(moves: &[(Reg, Input); 4]) -> Option<Op> {
    let (to, Input::Register(from)) = moves[0] else { return None };
    let follows = |(&(its_to, input), offset): (&(Reg, Input), Reg)| {
        its_to == to.wrapping_add(offset) && matches!(input, Input::Register(it) if it == from.wrapping_add(offset))
    };
    moves.iter().zip([0, 2, 4, 6]).all(follows).then_some(Op::MoveFour { to, from })
}

fn inverse(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    match predicate {
        Eq => Ne,
        Ne => Eq,
        Ult => Uge,
        Uge => Ult,
        Ugt => Ule,
        Ule => Ugt,
        Slt => Sge,
        Sge => Slt,
        Sgt => Sle,
        Sle => Sgt,
    }
}

/// The operation that branches on a comparison with a constant, and the constant as it takes it.
fn with_immediate(predicate: IntPredicate, same_sign: bool, width: u8, bits: u64) -> Option<(Make, u32)> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let word = Word::new(width.into());
    // "At most c" is "less than c + 1".
    let more = u8::from(matches!(predicate, Ule | Ugt | Sle | Sgt));
    let unsigned = bits.checked_add(more.into()).filter(|&it| it <= word.mask()).and_then(|it| u32::try_from(it).ok());
    let signed = word.signed(bits).checked_add(more.into()).and_then(|it| i32::try_from(it).ok()).map(|it| it as u32);
    let positive = unsigned.filter(|&it| word.signed(bits) >= 0 && word.signed(it.into()) >= 0);
    let (make, constant): (Make, _) = match (predicate, width) {
        (Eq, _) => (Op::IfEqImm, unsigned),
        (Ne, _) => (Op::IfNeImm, unsigned),
        (Ult | Ule | Slt | Sle, _) if same_sign => (Op::IfSameSignLtImm, positive),
        _ if same_sign => (Op::IfSameSignGeImm, positive),
        (Ult | Ule, _) => (Op::IfUltImm, unsigned),
        (Uge | Ugt, _) => (Op::IfUgeImm, unsigned),
        (Slt | Sle, 32) => (Op::IfSlt32Imm, signed),
        (Sge | Sgt, 32) => (Op::IfSge32Imm, signed),
        (Slt | Sle, 64) => (Op::IfSlt64Imm, signed),
        (Sge | Sgt, 64) => (Op::IfSge64Imm, signed),
        _ => return None,
    };
    Some((make, constant?))
}

/// The operation that branches on a comparison of two registers, and whether it takes them swapped.
fn with_registers(predicate: IntPredicate, same_sign: bool, width: u8) -> (Make, bool) {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let make = match (predicate, same_sign) {
        (Eq, _) => Op::IfEq,
        (Ne, _) => Op::IfNe,
        (Ult | Ugt | Slt | Sgt, true) => Op::IfSameSignLt,
        (Uge | Ule | Sge | Sle, true) => Op::IfSameSignGe,
        (Ult | Ugt, false) => Op::IfUlt,
        (Uge | Ule, false) => Op::IfUge,
        (Slt | Sgt, false) if width == 32 => Op::IfSlt32,
        (Sge | Sle, false) if width == 32 => Op::IfSge32,
        (Slt | Sgt, false) => Op::IfSlt,
        (Sge | Sle, false) => Op::IfSge,
    };
    (make, matches!(predicate, Ugt | Ule | Sgt | Sle))
}

impl<E: Engine> Translator<'_, '_, E> {
    /// What the phis of `target` take on the edge from `source`.
    fn phi_moves(&mut self, source: Block, target: Block) -> Option<Vec<(Reg, Input)>> {
        if self.outline.annotations.rare.watches_entry_to(target) {
            return None;
        }
        let (function, mut moves) = (self.function, Vec::new());
        for phi in function.phis(target) {
            let InstKind::Phi { incoming } = &function[phi].kind else { continue };
            if function[phi].flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
                return None;
            }
            let operand = if incoming.len() > WIDE_PHI {
                let by_block = || incoming.iter().map(|&(operand, block)| (block, operand)).collect();
                *self.wide_phis.entry(phi).or_insert_with(by_block).get(&source)?
            } else {
                incoming.iter().find(|&&(_, block)| block == source)?.0
            };
            let to = (self.result(phi)?..).step_by(2);
            match operand {
                Operand::Constant(constant) => moves
                    .extend(to.zip(self.words_of(constant, self.outline.position[phi])?.into_iter().map(Input::Words))),
                _ => {
                    // Nothing is folded into a phi, so this emits nothing.
                    let from = (self.read(operand)?..).step_by(2).take(self.count(function[phi].ty) as usize);
                    moves.extend(
                        to.zip(from).filter(|(to, from)| to != from).map(|(to, from)| (to, Input::Register(from))),
                    );
                }
            }
        }
        Some(moves)
    }

    fn passage(&mut self, mut block: Block) -> Passage {
        let (outline, position) = (self.outline.clone(), self.position);
        let steps_to = |from: u32, block| (from + 1).wrapping_sub(outline.block_start[block]) as i32;
        let mut passage = Passage {
            block,
            steps: steps_to(position, block),
            moves: self.phi_moves(outline.block_of[position as usize], block),
        };
        // A backward jump may pause the run, so it must stay the last hop, and stay backward.
        for _ in 0..MOST_SKIPPED {
            let start = outline.block_start[block];
            let InstKind::Br { target } = self.function[outline.order[start as usize]].kind else { break };
            let steps = passage.steps + steps_to(start, target);
            if passage.moves.is_none()
                || self.machine.options.counts_instructions
                || passage.steps >= 0
                || (steps_to(start, target) > 0) != (steps > 0)
                || steps == 0
            {
                break;
            }
            let Some(moves) = self.phi_moves(block, target) else { break };
            (block, passage) = (target, Passage { block: target, steps, moves: Some(moves) });
        }
        passage
    }

    /// Orders moves that are to happen at once, so that none overwrites what another has yet to read.
    fn sequence(&mut self, moves: Vec<(Reg, Input)>) -> Option<Vec<(Reg, Input)>> {
        let (mut sources, mut readers, mut fills) =
            (FxHashMap::default(), FxHashMap::<Reg, u32>::default(), Vec::new());
        for &(to, input) in &moves {
            match input {
                Input::Register(from) => {
                    sources.insert(to, from);
                    *readers.entry(from).or_default() += 1;
                }
                Input::Words(_) => fills.push((to, input)),
            }
        }
        let mut ordered = Vec::new();
        for &(mut to, _) in &moves {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some(from) = sources.remove(&to)
            {
                ordered.push((to, Input::Register(from)));
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        // What is left is cycles.
        let spare = if sources.is_empty() { 0 } else { self.take_scratch(1)? };
        for &(first, _) in &moves {
            let mut to = first;
            ordered.extend(sources.contains_key(&first).then_some((spare, Input::Register(first))));
            while let Some(from) = sources.remove(&to) {
                ordered.push((to, Input::Register(if from == first { spare } else { from })));
                to = from;
            }
        }
        // Constants go first where they can, so that a move can share the jump's operation.
        let is_read = |to: &Reg| readers.contains_key(to);
        let (late, mut early): (Vec<_>, Vec<_>) = fills.into_iter().partition(|(to, _)| is_read(to));
        early.extend(ordered.into_iter().chain(late));
        Some(early)
    }

    fn emit_jump(&mut self, make: Make, branch: Branch, target: Landing) {
        self.fixups.push(Fixup::Op { pc: self.ops.len(), make, branch, target });
        self.emit(Op::General);
    }

    /// Emits an edge's moves and its jump. With `may_fall_through`, the next block follows.
    fn emit_passage(&mut self, passage: Passage, may_fall_through: bool) {
        let Some(mut moves) = passage.moves.and_then(|moves| self.sequence(moves)) else {
            self.emit(Op::Edge { block: passage.block.index() as u32 });
            return;
        };
        let jumps = !(may_fall_through && passage.steps == 0);
        let ends_in_four = moves.last_chunk().is_some_and(|four| as_move_of_four(four).is_some());
        let last = moves.pop_if(|(_, input)| jumps && !ends_in_four && matches!(input, Input::Register(_)));
        let mut rest = &moves[..];
        while let Some((op, used)) = match *rest {
            [] => None,
            _ if let Some(op) = rest.first_chunk().and_then(as_move_of_four) => Some((op, 4)),
            [(a, Input::Register(from_a)), (b, Input::Register(from_b)), ..] => {
                Some((Op::MoveTwo { to: [a, b], from: [from_a, from_b] }, 2))
            }
            [(to, Input::Register(from)), ..] => Some((Op::Move { to, from }, 1)),
            [(to, Input::Words(words)), ..] => Some((self.fill_op(to, &[words]), 1)),
        } {
            self.emit(op);
            rest = &rest[used..];
        }
        let target = Landing { label: Label::Block(passage.block), steps: passage.steps };
        match last {
            Some((a, Input::Register(from))) => {
                self.emit_jump(Op::MoveAndJump, Branch { a, b: from.into(), ..Branch::default() }, target)
            }
            _ if jumps => self.emit_jump(Op::Jump, Branch::default(), target),
            _ => {}
        }
    }

    pub(super) fn go_to(&mut self, block: Block) {
        let passage = self.passage(block);
        self.emit_passage(passage, true);
    }

    /// Where a conditional jump along an edge must land.
    fn landing(&mut self, block: Block) -> Landing {
        let passage = self.passage(block);
        if passage.moves.as_ref().is_some_and(Vec::is_empty) {
            return Landing { label: Label::Block(passage.block), steps: passage.steps };
        }
        self.trampolines.push(Trampoline { position: self.position, passage, pc: 0 });
        Landing { label: Label::Trampoline(self.trampolines.len() - 1), steps: 0 }
    }

    pub(super) fn emit_trampolines(&mut self) {
        for index in 0..self.trampolines.len() {
            self.trampolines[index].pc = self.ops.len() as u32;
            self.start(self.trampolines[index].position);
            self.emit_passage(self.trampolines[index].passage.clone(), false);
        }
    }

    /// Fills in every jump, once the function's first operation is known to be at `base`.
    pub(super) fn resolve_jumps(&mut self, base: u32) {
        let resolve = |Landing { label, steps }| match label {
            Label::Block(block) => (self.block_pcs[block], steps, self.outline.block_start[block]),
            Label::Trampoline(index) => (base + self.trampolines[index].pc, steps, 0),
            Label::At(pc) => (base + pc, steps, 0),
        };
        for fixup in &self.fixups {
            match *fixup {
                Fixup::Op { pc, make, branch, target } => {
                    let (target, steps, position) = resolve(target);
                    (self.ops[pc], self.sources[pc].next) = (make(Branch { target, steps, ..branch }), position);
                }
                Fixup::Edge { index, target } => {
                    let edge = &mut self.code.edges[index];
                    (edge.target, edge.steps, edge.position) = resolve(target);
                }
            }
        }
    }

    pub(super) fn lower_branch(&mut self, condition: Operand, if_true: Block, if_false: Block) -> Option<()> {
        if let Some(known) = self.immediate(condition) {
            self.go_to(if known != 0 { if_true } else { if_false });
            return Some(());
        }
        let compared =
            condition.as_inst().filter(|_| self.homes.of(condition) == Home::Folded).map(|inst| &self.function[inst]);
        let (mut predicate, same_sign, lhs, rhs) = match compared.map(|data| (&data.kind, data.flags)) {
            Some((&InstKind::ICmp { predicate, lhs, rhs }, flags)) => {
                (predicate, flags.contains(Flags::SAMESIGN), lhs, Some(rhs))
            }
            _ => (IntPredicate::Ne, false, condition, None),
        };
        // Fall through to the next block if either is; otherwise let a backward edge take one operation.
        let start = |block| self.outline.block_start[block];
        let (mut taken, mut other) = (if_true, if_false);
        if start(if_true) == self.position + 1 || (start(if_false) <= self.position && start(if_true) > self.position) {
            (taken, other, predicate) = (if_false, if_true, inverse(predicate));
        }
        let (width, a) = (self.word_width(self.type_of(lhs))?, self.read(lhs)?);
        let immediate = rhs.map_or(Some(0), |rhs| self.immediate(rhs));
        let (make, a, b) = match immediate.and_then(|bits| with_immediate(predicate, same_sign, width, bits)) {
            Some((make, bits)) => (make, a, bits),
            None => match (with_registers(predicate, same_sign, width), self.read(rhs?)?) {
                ((make, false), b) => (make, a, b.into()),
                ((make, true), b) => (make, b, a.into()),
            },
        };
        let target = self.landing(taken);
        self.emit_jump(make, Branch { width, a, b, ..Branch::default() }, target);
        self.go_to(other);
        Some(())
    }

    pub(super) fn lower_switch(&mut self, value: Operand, default: Block, cases: &[(Constant, Block)]) -> Option<()> {
        self.word_width(self.type_of(value))?;
        let cases =
            cases.iter().map(|&(case, block)| Some((self.module.as_u64(case)?, block))).collect::<Option<_>>()?;
        let value = self.read(value)?;
        let default = self.landing(default);
        self.emit_table(value, cases, default)
    }

    pub(super) fn lower_indirect_branch(&mut self, address: Operand, targets: &[Block]) -> Option<()> {
        let (image, function) = (&self.machine.image, self.routine.global());
        let cases = targets.iter().filter_map(|&block| Some((image.block_address(function, block)?, block))).collect();
        let value = self.read(address)?;
        self.emit_table(value, cases, Landing { label: Label::At(self.ops.len() as u32 + 1), steps: 0 })?;
        self.emit(Op::General)
    }

    fn emit_table(&mut self, value: Reg, mut cases: Vec<(u64, Block)>, default: Landing) -> Option<()> {
        cases.sort_unstable_by_key(|&(case, _)| case);
        cases.dedup_by_key(|&mut (case, _)| case);
        let mut by_block = FxHashMap::default();
        let mut targets: Vec<_> = cases
            .iter()
            .map(|&(case, block)| (case, *by_block.entry(block).or_insert_with(|| self.landing(block))))
            .collect();
        let (lowest, highest) = (cases.first().map_or(0, |case| case.0), cases.last().map_or(0, |case| case.0));
        let dense = u32::try_from(lowest).ok().filter(|_| highest - lowest < 16 * cases.len() as u64 + 64);
        if dense.is_some() {
            let mut filled: Vec<_> = (lowest..=highest).map(|case| (case, default)).collect();
            targets.into_iter().for_each(|entry| filled[(entry.0 - lowest) as usize] = entry);
            targets = filled;
        }
        let edges = &mut self.code.edges;
        let (first, count) = (edges.len() as u32, targets.len() as u32);
        for (case, target) in targets.into_iter().chain([(0, default)]) {
            self.fixups.push(Fixup::Edge { index: edges.len(), target });
            edges.push(Edge { case, ..Edge::default() });
        }
        self.emit(dense.map_or(Op::Search { value, count, first }, |lowest| Op::Table { value, lowest, count, first }))
    }
}
