//! Finds the *unaddressed* allocas: those whose scalars are only loaded and stored whole, and only within their lifetime.
//!
//! Nothing can see the address of one, so it takes none. The reference engine still checks each access to it.

use llvet_ir::{Block, Function, Inst, InstKind, Module, SecondaryMap, Symbol, Type};
use llvet_semantics::decoded::{Effect, GepOffset, MemoryOperation, ValueContract, alloca_align, gep_offsets};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Operand, Outline, Program};

/// The most bytes, and the most alignment. These keep the stand-in addresses below those of every other object.
const LARGEST: u64 = 256;

/// With fewer bits in an index, a step within an alloca might wrap.
const NARROWEST_INDEX: u32 = 16;

/// Metadata that says nothing of memory. `!tbaa` counts too, where it leaves no annotation.
const HARMLESS_METADATA: [&str; 8] =
    ["dbg", "annotation", "DIAssignID", "tbaa", "noundef", "range", "nonnull", "align"];

/// The unaddressed allocas of a function. Each scalar in one is a *variable*, named by the first pointer to it.
#[derive(Debug, Default)]
pub struct Variables {
    /// For each such alloca and each `getelementptr` into one, the first of them that has the same address.
    names: SecondaryMap<Inst, Option<Inst>>,
    /// For each alloca, the variables that are accessed.
    members: FxHashMap<Inst, SmallVec<[Inst; 2]>>,
    allocas: Vec<Inst>,
}

impl Variables {
    /// The variable that a pointer is to, if it is into an unaddressed alloca.
    #[inline]
    pub fn at(&self, pointer: Operand) -> Option<Inst> {
        self.names[pointer.as_inst()?]
    }

    /// The unaddressed allocas, in the order of the text.
    pub fn allocas(&self) -> &[Inst] {
        &self.allocas
    }

    /// The variables of an unaddressed alloca.
    pub fn of(&self, alloca: Inst) -> &[Inst] {
        self.members.get(&alloca).map_or(&[], |members| members)
    }

    /// The unaddressed alloca that an instruction is a lifetime marker of.
    pub fn marked_by(&self, kind: &InstKind) -> Option<Inst> {
        self.at(*kind.as_call()?.args.last()?)
    }

    pub(super) fn new(program: &Program<'_>, function: &Function, outline: &Outline) -> Self {
        let mut survey = Survey::new(program, function, outline);
        if survey.candidates.is_empty() {
            return Self::default();
        }
        outline.order.iter().for_each(|&inst| survey.add_pointer(inst));
        (0..).zip(&outline.order).for_each(|(position, &inst)| survey.add_uses(position, inst));

        let (mut all, mut lifetimes) = (Self::default(), Lifetimes::new(function, outline));
        for candidate in &mut survey.candidates {
            if !candidate.is_seen && candidate.has_separate_fields() && lifetimes.cover_accesses(candidate) {
                let mut first_at = FxHashMap::default();
                for &(pointer, offset) in &candidate.pointers {
                    all.names[pointer] = Some(*first_at.entry(offset).or_insert(pointer));
                }
                all.members.insert(candidate.alloca, candidate.fields.iter().map(|it| first_at[&it.offset]).collect());
                all.allocas.push(candidate.alloca);
            }
        }
        all
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Field {
    offset: u64,
    size: u64,
    ty: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Start,
    End,
    Access,
}

/// An alloca, with all that is done with it.
struct Candidate {
    alloca: Inst,
    size: u64,
    align: u64,
    /// Itself and the steps from it, with their offsets.
    pointers: Vec<(Inst, u64)>,
    fields: Vec<Field>,
    /// By rising position.
    events: Vec<(u32, Event)>,
    /// Whether anything else is done with it.
    is_seen: bool,
}

impl Candidate {
    fn has_separate_fields(&mut self) -> bool {
        self.fields.sort_by_key(|field| field.offset);
        self.fields.dedup();
        self.fields.windows(2).all(|pair| pair[0].offset + pair[0].size <= pair[1].offset)
    }
}

struct Survey<'a> {
    program: &'a Program<'a>,
    module: &'a Module,
    function: &'a Function,
    outline: &'a Outline,
    harmless: [Option<Symbol>; HARMLESS_METADATA.len()],
    candidates: Vec<Candidate>,
    /// For each pointer into a candidate, the index of that and the offset.
    places: FxHashMap<Inst, (usize, u64)>,
}

impl<'a> Survey<'a> {
    fn new(program: &'a Program<'a>, function: &'a Function, outline: &'a Outline) -> Self {
        let module = program.module;
        // An alloca after a call might be released by `llvm.stackrestore`, and one after a branch might run again.
        // One after an `alloca inalloca` lies on top of that.
        let is_in_prologue = |&&inst: &&Inst| {
            let kind = &function[inst].kind;
            kind.as_call().is_none()
                && !kind.is_terminator()
                && !matches!(kind, InstKind::Alloca { inalloca: true, .. })
        };
        let candidate =
            |&alloca: &Inst| {
                let InstKind::Alloca { allocated, count: None, align, .. } = function[alloca].kind else { return None };
                let size = module.layout_of(allocated).filter(|layout| !layout.scalable)?.size;
                let align = alloca_align(module, allocated, align).bytes();
                let index_bits =
                    module.data_layout().pointer(module.types.address_space(function[alloca].ty)?).index_bits;
                let (pointers, fields, events) = (vec![(alloca, 0)], Vec::new(), Vec::new());
                ((1..=LARGEST).contains(&size) && align <= LARGEST && index_bits >= NARROWEST_INDEX)
                    .then_some(Candidate { alloca, size, align, pointers, fields, events, is_seen: false })
            };
        let candidates: Vec<_> = outline.order.iter().take_while(is_in_prologue).filter_map(candidate).collect();
        let places = candidates.iter().enumerate().map(|(index, it)| (it.alloca, (index, 0))).collect();
        let harmless = HARMLESS_METADATA.map(|kind| module.symbols.find(kind));
        Self { program, module, function, outline, harmless, candidates, places }
    }

    fn place(&self, pointer: Operand) -> Option<(usize, u64)> {
        self.places.get(&pointer.as_inst()?).copied()
    }

    /// Notes a `getelementptr` whose fixed steps go forward and stay in a candidate, so that it is never poison.
    fn add_pointer(&mut self, inst: Inst) {
        let InstKind::Gep { source, base, indices } = &self.function[inst].kind else { return };
        let Some((index, start)) = self.place(*base) else { return };
        let add =
            |sum: u64, step| if let GepOffset::Fixed(step @ 0..) = step { sum.checked_add(step as u64) } else { None };
        let steps = gep_offsets(self.module, *source, indices.iter().copied());
        let candidate = &mut self.candidates[index];
        if let Some(offset) = steps.and_then(|steps| steps.into_iter().try_fold(start, add))
            && offset <= candidate.size
            && self.function[inst].ty == self.function[candidate.alloca].ty
            && indices.iter().all(|index| index.as_constant().is_some_and(|it| self.module.as_u64(it).is_some()))
        {
            candidate.pointers.push((inst, offset));
            self.places.insert(inst, (index, offset));
        }
    }

    fn add_uses(&mut self, position: u32, inst: Inst) {
        let data = &self.function[inst];
        let mut places = SmallVec::<[_; 2]>::new();
        data.kind.for_each_operand(|operand| places.extend(self.place(operand)));
        let is_harmless = || {
            data.attachments.iter().all(|(kind, _)| self.harmless.contains(&Some(kind)))
                && self.outline.annotations.at(position).is_none()
        };
        if let [place] = places[..]
            && is_harmless()
            && (self.places.contains_key(&inst) || self.add_event(position, inst, place).is_some())
        {
            return;
        }
        places.iter().for_each(|&(index, _)| self.candidates[index].is_seen = true);
    }

    /// `None` unless the instruction, whose one such operand is at `place`, is a lifetime marker or an ordinary access.
    fn add_event(&mut self, position: u32, inst: Inst, (index, offset): (usize, u64)) -> Option<()> {
        let event = match self.program.effect_of(&self.function[inst].kind) {
            Some(Effect::LifetimeStart) => self.is_plain_marker(inst, index).then_some(Event::Start)?,
            Some(Effect::LifetimeEnd) => self.is_plain_marker(inst, index).then_some(Event::End)?,
            _ => {
                let field = self.field_of(inst, index, offset)?;
                self.candidates[index].fields.push(field);
                Event::Access
            }
        };
        self.candidates[index].events.push((position, event));
        Some(())
    }

    fn field_of(&self, inst: Inst, index: usize, offset: u64) -> Option<Field> {
        let (module, candidate) = (self.module, &self.candidates[index]);
        let MemoryOperation { pointer, ty, align, volatile, atomic, .. } =
            MemoryOperation::of(module, self.function, inst)?;
        let layout = module.layout_of(ty).filter(|layout| (1..=64).contains(&layout.bits))?;
        let is_scalar = module.types.scalar(ty) == ty && !module.types.is_aggregate(ty);
        let is_aligned = align.bytes() <= candidate.align && offset.is_multiple_of(align.bytes());
        let is_inside = self.place(pointer).is_some() && offset + layout.store_size <= candidate.size;
        (is_scalar && is_aligned && is_inside && !volatile && atomic.is_none()).then_some(Field {
            offset,
            size: layout.store_size,
            ty,
        })
    }

    /// Whether a lifetime marker is on the alloca itself, and promises nothing of it that could be false.
    fn is_plain_marker(&self, inst: Inst, index: usize) -> bool {
        let InstKind::Call { call } = &self.function[inst].kind else { return false };
        let declared = self.module.direct_callee(call).and_then(|callee| self.module.function(callee));
        let asks_nothing = |list: &llvet_ir::AttributeList| {
            let contract = &self.program.param_contract(list.param(call.args.len() - 1)).value;
            ValueContract { nonnull: false, ..contract.clone() }.allows_any_defined_value()
        };
        call.args.last() == Some(&self.candidates[index].alloca.into())
            && call.bundles.is_empty()
            && asks_nothing(&call.attributes)
            && declared.is_some_and(|declared| asks_nothing(&declared.attributes))
            && !self.outline.may_be_reentered
    }
}

/// Shows that accesses lie within a lifetime, by walking back from each to the markers before it.
struct Lifetimes<'a> {
    outline: &'a Outline,
    /// Each with the position of its terminator.
    predecessors: SecondaryMap<Block, Vec<(Block, u32)>>,
    /// The last alloca whose walk came to the start of each block.
    visitor: SecondaryMap<Block, Option<Inst>>,
    /// The work left. It keeps huge functions linear, at the price of some addresses.
    budget: i64,
}

impl<'a> Lifetimes<'a> {
    fn new(function: &Function, outline: &'a Outline) -> Self {
        let mut predecessors = SecondaryMap::<Block, Vec<_>>::new();
        for (position, &inst) in (0..).zip(&outline.order) {
            let source = outline.block_of[position as usize];
            function[inst].kind.for_each_successor(|target| predecessors[target].push((source, position)));
        }
        Self { outline, predecessors, visitor: SecondaryMap::new(), budget: 100_000 + 100 * outline.order.len() as i64 }
    }

    fn cover_accesses(&mut self, candidate: &Candidate) -> bool {
        let outline = self.outline;
        let (accesses, markers): (Vec<_>, Vec<_>) =
            candidate.events.iter().partition(|(_, event)| *event == Event::Access);
        if markers.is_empty() {
            return true;
        }
        let starts_dead = outline.dormant.contains(candidate.alloca);
        let mut work: Vec<_> = accesses.iter().map(|&&(at, _)| (outline.block_of[at as usize], at)).collect();
        while let Some((block, position)) = work.pop() {
            let earlier = &markers[..markers.partition_point(|&&(at, _)| at < position)];
            match earlier.last().filter(|&&&(at, _)| at >= outline.block_start[block]) {
                Some((_, Event::Start)) => {}
                Some(_) => return false,
                None if self.budget < 0 || (starts_dead && outline.block_start[block] == 0) => return false,
                None if self.visitor[block].replace(candidate.alloca) == Some(candidate.alloca) => {}
                None => {
                    work.extend(&self.predecessors[block]);
                    self.budget -= self.predecessors[block].len() as i64;
                }
            }
        }
        true
    }
}
