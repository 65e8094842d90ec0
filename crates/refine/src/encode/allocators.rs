//! The heap: `malloc` and its kin, and what `allockind` lets an optimiser take any other allocator for.

use llvet_ir::{Access, BinaryOp, Flags, MemoryEffects, MemoryLocation};
use llvet_semantics::decoded::{AllocSize, Contract};

use super::access::Transfer;
use super::memory::{Byte, Change, Contents};
use super::objects::{NOWHERE, Storage, WILD, is_object, object_id};
use super::operations::binary;
use super::value::{Choose, Kind, Scalar, Value};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::Term;

/// The alignment of a block from `malloc`.
const MALLOC_ALIGN: u64 = 16;

/// The library's functions that are modelled with [`Encoder::malloc`].
pub const ALLOCATING_FUNCTIONS: [&str; 4] = ["malloc", "calloc", "strdup", "__strdup"];

impl Encoder<'_, '_> {
    /// The product of `factors` as a size. It is poison if that overflows.
    pub(super) fn block_size(&mut self, factors: &[Scalar]) -> Scalar {
        let factors: Vec<Scalar> = factors.iter().map(|&it| Scalar::plain(self.length(it, "the size"))).collect();
        factors[1..].iter().fold(factors[0], |size, &factor| binary(BinaryOp::Mul, Flags::NUW, size, factor).0)
    }

    /// A heap block, or null.
    pub(super) fn malloc(&mut self, size: Scalar, fill: Byte) -> Result<Scalar, Unmodelled> {
        self.use_allocator();
        self.allocations += 1;
        // An allocation that is optimised away may be taken to succeed.
        let is_unlucky = match self.world.target_allocates {
            true => {
                self.world.rare_freedom("an allocation that fails")
                    & Term::ask("fails", &[Term::number(32, self.allocations)], 1)
            }
            false => Term::truth(false),
        };
        self.allocate(size.poisoned_if(is_unlucky), MALLOC_ALIGN, fill)
    }

    /// It fails if `size` is poison.
    fn allocate(&mut self, size: Scalar, align: u64, fill: Byte) -> Result<Scalar, Unmodelled> {
        let fails = size.poison | size.bits.sign();
        let length = fails.ite(self.world.word(0), size.bits);
        let index = self.reserve(Storage::Heap, length, align)?;
        let at = self.enliven(index);
        self.change(Change::Write { at, length, contents: Contents::Repeated(fill) });
        Ok(Scalar::choose(fails, &Scalar::pointer(object_id(NOWHERE), at.bits), &at))
    }

    /// The source's call of an allocator that only its attributes describe, as it would be if it were optimised away.
    /// `None` for any other call. The target's calls of such a function are outside calls, so they never match this.
    pub(super) fn elided_allocator(
        &mut self,
        contract: &Contract,
        results: &[Kind],
        args: &[Value],
    ) -> Result<Option<Value>, Unmodelled> {
        let Some(kind) =
            contract.function.allockind.filter(|_| self.side == Side::Source && self.world.elides_allocators)
        else {
            return Ok(None);
        };
        let argument = |index: usize| args.get(index).filter(|arg| arg.len() == 1).map(|arg| arg[0]);
        let old = contract.params.iter().position(|param| param.allocptr).and_then(argument);
        let factors = contract.function.allocsize.and_then(|AllocSize { size, count }| {
            [size].into_iter().chain(count).map(|index| argument(index as usize)).collect::<Option<Vec<_>>>()
        });
        let align = contract.params.iter().position(|param| param.allocalign).and_then(argument);
        let align = align.and_then(|align| align.bits.small_value()).filter(|align| align.is_power_of_two());
        let block = match (factors, results) {
            (_, []) if kind.free => None,
            (Some(factors), [Kind::Pointer(_)]) if kind.uninitialized || kind.zeroed => {
                let (size, fill) =
                    (self.block_size(&factors), if kind.zeroed { Byte::known(0) } else { Byte::unwritten() });
                self.cut_if(
                    size.poison | size.bits.sign() | size.bits.is_zero(),
                    "an allocator that is asked for this size",
                );
                Some((self.allocate(size, align.unwrap_or(1), fill)?, size.bits))
            }
            _ => return Ok(None),
        };
        self.doubt_if(Term::truth(true), "what an allocator's attributes promise");
        if let Some(old) = old {
            let is_own =
                self.world.is_local(old.object(), |_, local| local.storage == Storage::Heap && local.rank.is_none());
            self.cut_if(!is_own, "an allocator that is given a block from elsewhere");
            if let Some((block, size)) = block {
                let old_size = self.world.size(old.object());
                self.transfer(Transfer::Copy, [block, old, Scalar::plain(old_size.ult(size).ite(old_size, size))]);
            }
            self.free(old);
        }
        Ok(Some(block.map(|(block, _)| block).into_iter().collect()))
    }

    /// The allocator keeps its state in memory that the module cannot reach.
    fn use_allocator(&mut self) {
        let allows = |memory: MemoryEffects| memory.get(MemoryLocation::Inaccessible) == Access::ReadWrite;
        let is_allowed = self.all_scopes_allow(|function| allows(function.memory));
        self.unchecked_if(Term::truth(!is_allowed), "what `memory(...)` says of the allocator");
    }

    pub(super) fn free(&mut self, pointer: Scalar) {
        self.use_allocator();
        let pointer = self.require_defined(pointer, "the pointer to free");
        let (object, frees, before) = (pointer.object(), !self.world.is_null(pointer), self.state.memory);
        self.cut_if(frees & is_object(object, WILD), "freeing a pointer made from an integer");
        let is_block = self.world.is_heap(object) & pointer.bits.is_zero() & self.world.is_alive(before, object);
        self.undefined_if(frees & !is_block, "the pointer to free is not the start of a live heap block");
        let is_promised = Term::any(self.scopes.iter().map(|scope| {
            let is_older = !self.world.is_local(object, |index, _| index >= scope.first_local);
            is_older.only_if(scope.call_contract.function.nofree)
                | scope.is_from(pointer.based_on(), |contract| contract.pointer.nofree)
        }));
        self.undefined_if(
            frees & (is_promised | !self.rights(pointer.based_on()).writes),
            "an attribute forbids the free",
        );
        self.change(Change::Life { object, is_alive: false });
        self.state.memory = self.world.history.choose(frees, self.state.memory, before);
    }
}
