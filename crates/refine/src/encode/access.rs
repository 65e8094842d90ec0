//! Making, reading and writing objects.

use llvet_ir::{Align, BinaryOp, Flags, Function, Inst, InstData, Module, Type, TypeLayout};
use llvet_semantics::decoded::{AccessContract, Effect, Intrinsic, access_align, alloca_align};

use super::escape::Held;
use super::markers::inert;
use super::memory::{Byte, Cell, Change, Contents};
use super::objects::{Leaf, Local, MOST_LOCALS, Storage, WILD, is_object, local_id, locals_in, same_object};
use super::obligations::NotedAccess;
use super::operations::binary;
use super::scope::GuardedAccess;
use super::value::{MARKS, Scalar, Value, pieces};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::{Role, Term};

const WILD_ACCESS: &str = "an access through a pointer made from an integer";
/// A copy of up to this many bytes reads each at a known offset, as the loads that replace it do.
const LONGEST_SPELT_OUT: u64 = 16;
/// The longest copy that is taken to spread poison from any byte to all, where that is asked for.
const LONGEST_SPREAD: u64 = 128;
/// The most bytes in one load or store.
const WIDEST_ACCESS: u64 = 1 << 16;

/// `memcpy`, `memmove` or `memset`, as an intrinsic or from the library.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    Move,
    Fill,
}

/// Whether an alloca is dead until a `llvm.lifetime.start`, since there is one for it.
pub fn starts_dead(module: &Module, function: &Function, alloca: Inst) -> bool {
    function.layout.insts().filter_map(|inst| function[inst].kind.as_call()).any(|call| {
        call.args.last() == Some(&llvet_ir::Value::Inst(alloca))
            && Intrinsic::called_by(module, call) == Some(Intrinsic::Effect(Effect::LifetimeStart))
    })
}

impl Encoder<'_, '_> {
    pub(super) fn change(&mut self, change: Change) {
        self.state.memory = self.world.history.after(self.state.memory, change);
    }

    /// A local that is not alive yet.
    pub(super) fn reserve(&mut self, storage: Storage, size: Term, align: u64) -> Result<usize, Unmodelled> {
        if self.world.locals.len() == MOST_LOCALS {
            return Err(Unmodelled(format!("more than {MOST_LOCALS} allocations")));
        }
        let role = if self.side == Side::Source { Role::Frozen } else { Role::Free };
        self.world.locals.push(Local {
            side: self.side,
            storage,
            size,
            align,
            base: Term::variable(self.world.width, role, Some(Term::ask("placement", &[], 1))),
            births: Vec::new(),
            has_expired: false,
            escaped: Term::truth(false),
            is_exposed: false,
            is_shown: false,
            rank: None,
            holds: Default::default(),
            held_marks: Term::zero(MARKS),
        });
        Ok(self.world.locals.len() - 1)
    }

    /// Brings a local to life, and gives its start.
    pub(super) fn enliven(&mut self, index: usize) -> Scalar {
        let birth = (self.guard(), self.state.memory);
        self.world.locals[index].births.push(birth);
        self.change(Change::Life { object: local_id(index), is_alive: true });
        Scalar::pointer(local_id(index), self.world.word(0))
    }

    /// A length as an offset; one that does not fit becomes one that no object has.
    pub(super) fn length(&mut self, length: Scalar, role: &str) -> Term {
        let (bits, width) = (self.require_defined(length, role).bits, self.world.width);
        bits.resize(width).resize(bits.width()).equals(bits).ite(bits.resize(width), Term::ones(width))
    }

    fn fixed_layout(&self, ty: Type) -> Result<&TypeLayout, Unmodelled> {
        Ok(self.module.layout_of(ty).filter(|layout| !layout.scalable).ok_or("scalable vectors")?)
    }

    /// The size and the alignment of a load or a store that is not atomic.
    pub(super) fn measure(&self, ty: Type, stated: Option<Align>) -> Result<(u64, u64), Unmodelled> {
        Ok((self.fixed_layout(ty)?.store_size, access_align(self.module, ty, stated, None).bytes()))
    }

    pub(super) fn alloca(
        &mut self,
        ty: Type,
        count: Option<llvet_ir::Value>,
        align: Option<Align>,
    ) -> Result<Scalar, Unmodelled> {
        let (each, align) = (self.fixed_layout(ty)?.size, alloca_align(self.module, ty, align).bytes());
        let count =
            count.map_or(Ok(Scalar::plain(self.world.word(1))), |count| self.operand(count).map(|count| count[0]))?;
        let [count, each] = [count, Scalar::plain(Term::number(64, each))]
            .map(|n| Scalar::plain(self.length(n, "the size of the alloca")));
        let (size, _) = binary(BinaryOp::Mul, Flags::NUW, count, each);
        self.undefined_if(size.poison | size.bits.sign(), "the alloca is larger than any object may be");
        let index =
            self.reserve(Storage::Stack, size.bits.resize(self.world.width - 1).resize(self.world.width), align)?;
        self.frame().stack.push(index);
        let (module, function) = (self.module, self.frame().function);
        let starts_later = self.site.inst.is_some_and(|alloca| starts_dead(module, function, alloca));
        Ok(if starts_later { Scalar::pointer(local_id(index), self.world.word(0)) } else { self.enliven(index) })
    }

    pub(super) fn mark_lifetime(&mut self, pointer: Scalar, starts: bool) -> Result<(), Unmodelled> {
        match Leaf::of(pointer.object()) {
            _ if pointer.poison.is_always() => {}
            Leaf::Local(index) if starts => {
                let (at, length) = (self.enliven(index), self.world.locals[index].size);
                self.change(Change::Write { at, length, contents: Contents::Repeated(Byte::unwritten()) });
            }
            Leaf::Local(_) => self.change(Change::Life { object: pointer.object(), is_alive: false }),
            _ => return Err("a lifetime marker on anything but an alloca".into()),
        }
        Ok(())
    }

    /// Whether a defined pointer has `length` live bytes behind it.
    pub(super) fn is_dereferenceable(&mut self, pointer: Scalar, length: Term) -> Term {
        let is_null = pointer.bits.is_zero().only_if(!self.world.has_other_spaces);
        self.cut_if(is_object(pointer.object(), WILD) & !is_null & !length.is_zero(), WILD_ACCESS);
        self.world.is_in_bounds(pointer, length) & self.world.is_alive(self.state.memory, pointer.object())
    }

    /// Checks an access of `length` bytes, which does nothing if there are none. Gives the pointer's one value, and
    /// whether a read gives poison.
    pub(super) fn access(&mut self, pointer: Scalar, length: Term, align: u64, writes: bool) -> (Scalar, Term) {
        let path = self.state.path;
        self.state.path &= !length.is_zero();
        let pointer = self.require_defined(pointer, "the address");
        let pointer = self.resolve(pointer, length);
        let (object, is_usable) = (pointer.object(), self.is_dereferenceable(pointer, length));
        if self.world.null_is_valid || self.world.has_other_spaces {
            self.cut_if(is_object(object, WILD), WILD_ACCESS);
        }
        // Between its lifetime markers' ends and starts, an alloca reads as poison.
        let is_dormant = self.world.is_local(object, |_, local| local.storage == Storage::Stack && !local.has_expired)
            & self.world.is_in_bounds(pointer, length)
            & !is_usable;
        self.undefined_if(!is_usable & !is_dormant.only_if(!writes), "the access is outside a live object");
        self.undefined_if(!self.world.is_aligned(pointer, align), "the access is misaligned");
        self.undefined_if((!self.world.is_writable(object)).only_if(writes), "the object is read-only");
        let access = GuardedAccess { guard: self.guard(), pointer, length, writes };
        let is_hidden = self.check_promises(access);
        self.record(access);
        self.state.path = path;
        (pointer, is_dormant | is_hidden)
    }

    fn record(&mut self, access: GuardedAccess) {
        let parts = self.tagged_parts(access);
        if access.writes {
            self.doubt_overwritten_escapes(access);
        }
        // No other thread uses what the source may write at will through a `noalias` argument.
        let is_own = self.is_from_argument(access.pointer, |it| it.pointer.noalias && it.value.writable);
        let is_exclusive = self.is_from_argument(access.pointer, |it| it.pointer.noalias);
        let is_shared = self.is_shared(access.pointer.object()) & !is_own;
        let (site, epoch) = (self.site, self.state.epoch);
        self.behaviour.accesses.push(NotedAccess {
            access,
            site,
            parts,
            epoch,
            is_shared,
            is_exclusive,
            unordered: None,
        });
    }

    /// The same as [`Self::access`] for one that may be volatile, and so may reach a device outside every object.
    fn access_as(&mut self, volatile: bool, pointer: Scalar, length: Term, align: u64, writes: bool) -> (Scalar, Term) {
        if volatile {
            let place = self.require_defined(pointer, "the address");
            let is_ordinary = self.is_dereferenceable(place, length);
            self.cut_if(!is_ordinary, "a volatile access outside every object");
            self.doubt_until_replayed(Term::truth(!writes), "the value of a volatile load");
        }
        self.access(pointer, length, align, writes)
    }

    /// Notes what is only approximated of a load or a store of type `ty`.
    pub(super) fn note_access(&mut self, data: &InstData, ty: Type) {
        self.behaviour.odd_widths.extend(self.module.types.primitive_bits(ty).filter(|width| width % 8 != 0));
        let contract = AccessContract::of(self.module, &data.attachments);
        self.note_unchecked_metadata(&contract);
        if self.side == Side::Source && (contract.tbaa.is_some() || contract.has_unread_tbaa) {
            self.doubt_until_replayed(Term::truth(true), "`!tbaa` metadata");
        }
    }

    pub(super) fn load(
        &mut self,
        data: &InstData,
        pointer: llvet_ir::Value,
        align: Option<Align>,
        volatile: bool,
    ) -> Result<Value, Unmodelled> {
        let (pointer, (size, align)) = (self.operand(pointer)?[0], self.measure(data.ty, align)?);
        self.note_access(data, data.ty);
        let (pointer, is_poison) = self.access_as(volatile, pointer, self.world.word(size), align, false);
        let value = match volatile {
            true => self.mark("a volatile load", data.ty, &[vec![pointer]], inert())?,
            false => {
                let loaded = self.world.load(self.state.memory, pointer, &pieces(self.module, data.ty)?, align);
                for (condition, bytes) in loaded.stripped {
                    self.expose_bytes(pointer.object(), &bytes, condition);
                }
                loaded.value
            }
        };
        let value = value.into_iter().map(|scalar| scalar.poisoned_if(is_poison)).collect();
        self.enforce_metadata(data, value, "the loaded value")
    }

    pub(super) fn store(
        &mut self,
        data: &InstData,
        value: llvet_ir::Value,
        pointer: llvet_ir::Value,
        align: Option<Align>,
        volatile: bool,
    ) -> Result<(), Unmodelled> {
        let ty = self.type_of(value);
        let (value, pointer, (size, align)) =
            (self.operand(value)?, self.operand(pointer)?[0], self.measure(ty, align)?);
        if size > WIDEST_ACCESS {
            return Err("a store this large".into());
        }
        self.note_access(data, ty);
        let length = self.world.word(size);
        let (at, _) = self.access_as(volatile, pointer, length, align, true);
        if volatile {
            let args = [vec![at], value.clone()];
            self.mark("a volatile store", Type::VOID, &args, inert())?;
        }
        let mut bytes = vec![Byte::unwritten(); size as usize];
        self.world.serialise(&pieces(self.module, ty)?, &value, &mut bytes);
        for stored in value.into_iter().filter(|scalar| scalar.provenance.is_some()) {
            let look = stored.look(self.looking_role());
            self.behaviour.sees_addresses |= !locals_in(look.object()).is_empty();
            let marks = look.poison.ite(Term::zero(MARKS), look.based_on().marks);
            self.put_pointers(at, length, Held { locals: locals_in(look.object()), marks });
            self.leak(look.based_on(), Term::truth(true));
        }
        self.change(Change::Write { at, length, contents: Contents::Bytes(bytes.into()) });
        Ok(())
    }

    /// `memcpy`, `memmove` or `memset`. Gives the destination.
    pub(super) fn transfer(&mut self, transfer: Transfer, [to, from, length]: [Scalar; 3]) -> Scalar {
        let length = self.length(length, "the length");
        let (at, _) = self.access(to, length, 1, true);
        let contents = if transfer == Transfer::Fill {
            Contents::Repeated(Byte::data(from.bits.resize(8), from.poison.resize_signed(8)))
        } else {
            let (from, is_poison) = self.access(from, length, 1, false);
            self.cut_if(is_poison & !length.is_zero(), "a copy from memory that reads as poison");
            if transfer == Transfer::Copy {
                let overlaps = (at.bits - from.bits).ult(length) | (from.bits - at.bits).ult(length);
                let overlaps = same_object(at.object(), from.object()) & at.bits.differs(from.bits) & overlaps;
                self.undefined_if(overlaps, "the two ranges of the copy overlap");
            }
            self.put_pointers(at, length, self.held_by(from.object()));
            let memory = self.state.memory;
            match length.small_value() {
                Some(count @ 1..=LONGEST_SPREAD) if self.spreads_copies() => {
                    let bytes: Vec<Byte> =
                        (0..count).map(|index| self.world.read(memory, Cell::at(from, index))).collect();
                    let is_spoilt = Term::any(bytes.iter().map(|byte| !byte.poison.is_zero()));
                    Contents::Bytes(bytes.into_iter().map(|byte| byte.loosened(is_spoilt)).collect())
                }
                _ if self.spreads_copies() => Contents::LooseCopy { memory, from },
                Some(count @ 1..=LONGEST_SPELT_OUT) => {
                    Contents::Bytes((0..count).map(|index| self.world.read(memory, Cell::at(from, index))).collect())
                }
                _ => Contents::Copy { memory, from },
            }
        };
        self.change(Change::Write { at, length, contents });
        to
    }
}
