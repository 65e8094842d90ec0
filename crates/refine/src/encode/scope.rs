//! The promises that hold for as long as a call to a defined function lasts.

use std::ops::Range;

use llvet_ir::{CaptureComponents, Captures, MemoryLocation};
use llvet_semantics::decoded::{Contract, FunctionContract, ParamContract};

use super::memory::{Byte, Change, Contents};
use super::objects::{NOWHERE, Storage, object_id, same_object};
use super::value::{MARKS, Provenance, Scalar, Value};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::{Role, Term};

const STORED_POINTER: &str = "whether a stored pointer breaks `captures`";

#[derive(Clone, Copy)]
pub struct GuardedAccess {
    pub guard: Term,
    pub pointer: Scalar,
    pub length: Term,
    pub writes: bool,
}

impl GuardedAccess {
    /// Whether it happens and touches one of the `length` bytes at `pointer`.
    pub fn touches(self, pointer: Scalar, length: Term) -> Term {
        let is_same = self.guard & same_object(self.pointer.object(), pointer.object());
        if is_same.is_never() {
            return is_same;
        }
        is_same & ((pointer.bits - self.pointer.bits).ult(self.length) | (self.pointer.bits - pointer.bits).ult(length))
    }

    pub fn with_object(self, object: Term) -> Self {
        Self { pointer: Scalar::pointer(object, self.pointer.bits), ..self }
    }

    fn is_marked(self, mask: u64) -> Term {
        self.pointer.based_on().is_marked(mask)
    }
}

/// A pointer parameter whose derived pointers are followed.
#[derive(Clone)]
pub struct Followed {
    pub index: usize,
    /// Its bit of [`Provenance::marks`].
    pub mask: u64,
    pub pointer: Scalar,
    pub contract: ParamContract,
}

pub struct Scope {
    pub call_contract: Contract,
    pub followed: Vec<Followed>,
    /// The locals from this one on were made during the call.
    pub first_local: usize,
    /// The locals of the frame that made the call, if the call promises not to touch them.
    pub forbidden_stack: Vec<usize>,
    accesses: Vec<GuardedAccess>,
}

/// What a scope lets be done through a pointer.
#[derive(Clone, Copy)]
pub struct Rights {
    pub reads: Term,
    pub writes: Term,
}

impl Scope {
    /// Whether a pointer is based on a parameter whose contract passes `test`.
    pub fn is_from(&self, provenance: Provenance, test: impl Fn(&ParamContract) -> bool) -> Term {
        provenance.is_marked(self.followed.iter().filter(|param| test(&param.contract)).map(|param| param.mask).sum())
    }
}

impl Encoder<'_, '_> {
    fn scope(&self) -> &Scope {
        self.scopes.last().expect("a function is being encoded")
    }

    /// Starts a call's promises, and marks its pointer arguments.
    pub(super) fn open_scope(&mut self, call_contract: Contract, args: &mut [Value]) -> Result<(), Unmodelled> {
        let promises = &call_contract.function;
        let tells_apart = promises.memory.get(MemoryLocation::Argument) != promises.other_memory();
        let mut followed = Vec::new();
        for (index, (arg, contract)) in args.iter_mut().zip(&call_contract.params).enumerate() {
            for pointer in arg {
                let Some(provenance) = &mut pointer.provenance else { continue };
                if !tells_apart && contract.pointer.is_empty() {
                    // The environment's pointers have the same marks on both sides, so an argument's is by its position.
                    self.marks_used += u32::from(self.scopes.is_empty() && self.marks_used < MARKS / 2);
                    continue;
                }
                if self.marks_used == MARKS {
                    return Err(Unmodelled(format!("promises about more than {MARKS} pointer arguments")));
                }
                let mask = 1 << self.marks_used;
                self.marks_used += 1;
                provenance.marks |= Term::number(MARKS, mask);
                followed.push(Followed { index, mask, pointer: pointer.pinned(), contract: contract.clone() });
            }
        }
        let caller = self.frames.last().filter(|_| promises.tail);
        let (forbidden_stack, first_local) =
            (caller.map_or(Vec::new(), |frame| frame.stack.clone()), self.world.locals.len());
        self.scopes.push(Scope { call_contract, followed, first_local, forbidden_stack, accesses: Vec::new() });
        Ok(())
    }

    /// What `memory(...)` and `tail` allow. Objects made during the call, and reads of constants, are exempt.
    fn rights_by_effects(&self, scope: &Scope, provenance: Provenance) -> Rights {
        let (promises, world) = (&scope.call_contract.function, &*self.world);
        let (argument, other) = (promises.memory.get(MemoryLocation::Argument), promises.other_memory());
        let is_own = world.is_local(provenance.object, |index, _| index >= scope.first_local);
        let is_argument = scope.is_from(provenance, |_| true);
        let allows = |argument, other| is_own | is_argument.ite(Term::truth(argument), Term::truth(other));
        let reads = allows(argument.reads(), other.reads());
        let reads = if reads.is_always() {
            reads
        } else {
            reads | world.is_global(provenance.object, |global| global.is_constant)
        };
        Rights { reads, writes: allows(argument.writes(), other.writes()) }
    }

    /// Whether an access is allowed by `memory(...)` if it is to `errno` and not otherwise, or the reverse.
    fn rests_on_errno(&self, scope: &Scope, access: GuardedAccess) -> Term {
        let allows = |location| {
            let allowed = scope.call_contract.function.memory.get(location);
            if access.writes { allowed.writes() } else { allowed.reads() }
        };
        if allows(MemoryLocation::Errno) == allows(MemoryLocation::Other) {
            return Term::truth(false);
        }
        let provenance = access.pointer.based_on();
        let is_local = self.world.is_local(provenance.object, |index, _| index >= scope.first_local);
        !is_local & !scope.is_from(provenance, |_| true) & !self.world.is_global(provenance.object, |it| it.is_constant)
    }

    /// What all the active calls allow.
    pub(super) fn rights(&self, provenance: Provenance) -> Rights {
        self.scopes.iter().fold(Rights { reads: Term::truth(true), writes: Term::truth(true) }, |all, scope| {
            let Rights { reads, writes } = self.rights_by_effects(scope, provenance);
            Rights {
                reads: all.reads & reads & !scope.is_from(provenance, |contract| !contract.pointer.access().reads()),
                writes: all.writes
                    & writes
                    & !scope.is_from(provenance, |contract| !contract.pointer.access().writes()),
            }
        })
    }

    /// Checks an access against every active call's promises. Gives whether a read gives poison.
    pub(super) fn check_promises(&mut self, access: GuardedAccess) -> Term {
        let provenance = access.pointer.based_on();
        if access.writes {
            self.undefined_if(!self.rights(provenance).writes, "an attribute forbids the write");
        }
        let mut is_hidden = Term::truth(false);
        for depth in 0..self.scopes.len() {
            let scope = &self.scopes[depth];
            let breaks_tail = self.world.is_local(provenance.object, |index, _| scope.forbidden_stack.contains(&index));
            let rests_on_errno = self.rests_on_errno(scope, access);
            let exclusive = scope.followed.iter().filter(|param| param.contract.pointer.noalias);
            let clashes = Term::any(exclusive.flat_map(|param| {
                let rivals = scope.accesses.iter().filter(|earlier| earlier.writes || access.writes);
                rivals.map(move |earlier| {
                    (earlier.is_marked(param.mask) ^ access.is_marked(param.mask))
                        & earlier.touches(access.pointer, access.length)
                })
            }));
            let is_forbidden = scope.is_from(provenance, |contract| contract.pointer.readnone);
            // Without the right to read, only what the call itself wrote can be read.
            let is_blind = !self.rights_by_effects(scope, provenance).reads
                | scope.is_from(provenance, |c| !c.pointer.access().reads());
            let is_early = Term::any(scope.followed.iter().flat_map(|param| {
                let ranges =
                    param.contract.pointer.initializes.iter().map(|range| self.range_of(param, range.start, range.end));
                ranges.map(|(start, length)| access.is_marked(param.mask) & access.touches(start, length))
            }));
            let is_restricted = (is_blind | is_early).only_if(!access.writes);
            let (is_written, is_covered) = self.earlier_writes(scope, access, is_restricted);
            // A write through one pointer is not known to initialise for another.
            let is_poison = is_blind.only_if(!access.writes) & !is_written;
            is_hidden |= is_poison;
            self.undefined_if(breaks_tail, "a tail call touches its caller's stack");
            self.unchecked_if(rests_on_errno, "whether an access is to `errno`");
            self.undefined_if(clashes, "the access breaks `noalias`");
            self.undefined_if(is_forbidden, "`readnone` forbids the access");
            self.unchecked_if(
                is_restricted & !is_poison & !is_covered,
                "a read of memory that the function promises to write first",
            );
            if self.side == Side::Source {
                self.doubt_if(is_poison, "a read that `memory(...)` forbids");
            }
            self.scopes[depth].accesses.push(access);
        }
        is_hidden
    }

    /// Whether an earlier write in the scope touches the bytes of `read`, and whether one covers them all.
    fn earlier_writes(&self, scope: &Scope, read: GuardedAccess, is_needed: Term) -> (Term, Term) {
        let writes = || scope.accesses.iter().filter(|earlier| earlier.writes && !is_needed.is_never());
        let covers = |write: &GuardedAccess| {
            let start = read.pointer.bits - write.pointer.bits;
            let is_alike = write.pointer.based_on().marks.equals(read.pointer.based_on().marks);
            write.touches(read.pointer, read.length)
                & is_alike
                & start.ult(write.length)
                & read.length.ule(write.length - start)
        };
        let by_callees = Term::truth(!self.behaviour.calls.is_empty());
        (
            by_callees | Term::any(writes().map(|write| write.touches(read.pointer, read.length))),
            Term::any(writes().map(covers)),
        )
    }

    fn range_of(&self, param: &Followed, low: i64, high: i64) -> (Scalar, Term) {
        (Scalar { bits: param.pointer.bits.plus(low), ..param.pointer }, self.world.word(high.wrapping_sub(low) as u64))
    }

    /// Whether every active call `allows` something. The target itself may forbid it where the source does too.
    pub(super) fn all_scopes_allow(&self, allows: impl Fn(&FunctionContract) -> bool) -> bool {
        let is_old = self.side == Side::Target && !allows(&self.original.function);
        self.scopes.iter().skip(is_old.into()).all(|scope| allows(&scope.call_contract.function))
    }

    /// Whether a pointer is based on an argument of the function itself, whose contract in the source passes `test`.
    pub(super) fn is_from_argument(&self, pointer: Scalar, test: impl Fn(&ParamContract) -> bool) -> Term {
        let followed = self.scopes.iter().take(1).flat_map(|scope| &scope.followed);
        let masks = followed.filter(|param| test(&self.original.params[param.index])).map(|param| param.mask);
        pointer.based_on().is_marked(masks.sum())
    }

    /// The marks of the parameters that make a promise which is not checked on the other side. `promises` gets a
    /// contract and a position. The target's own parameters count only if the source's do not promise the same.
    pub(super) fn marks_of_promise(&self, promises: impl Fn(&Contract, usize) -> bool) -> u64 {
        let promises = &promises;
        let masks = self.scopes.iter().enumerate().flat_map(|(depth, scope)| {
            let is_old = move |index| self.side == Side::Target && depth == 0 && promises(self.original, index);
            scope
                .followed
                .iter()
                .filter(move |param| promises(&scope.call_contract, param.index) && !is_old(param.index))
        });
        masks.map(|param| param.mask).sum()
    }

    /// Notes a look at a pointer's address, if `condition` holds: at all of it, or only at whether it is null.
    pub(super) fn see_address_if(&mut self, pointer: Provenance, wholly: bool, condition: Term) {
        self.behaviour.sees_addresses = true;
        let leaks = |captures: Captures| if wholly { captures.other.address } else { captures.other.address_is_null };
        let private = self.marks_of_promise(|contract, index| !leaks(contract.params[index].pointer.captures));
        self.unchecked_if(condition & pointer.is_marked(private), "whether a look at an address breaks `captures`");
    }

    /// The marks of the parameters that promise to let no usable copy out.
    fn private_marks(&self) -> u64 {
        self.marks_of_promise(|contract, index| !contract.params[index].pointer.captures.other.provenance)
    }

    /// A pointer that is stored where the caller can find it breaks `captures`, unless it is overwritten in time.
    pub(super) fn check_stored_marks(&mut self, object: Term, marks: Term) {
        let stored = Provenance { object, marks };
        let breaks = Term::any(self.scopes.iter().map(|scope| {
            let is_own = self.world.is_local(object, |index, local| index >= scope.first_local && local.rank.is_none());
            !is_own & scope.is_from(stored, |contract| !contract.pointer.captures.other.provenance)
        }));
        self.unchecked_if(breaks, STORED_POINTER);
    }

    /// So does one in a local that the outside gets to see, if `condition` holds.
    pub(super) fn check_shown_marks(&mut self, marks: Term, condition: Term) {
        let held = Provenance { marks, ..Provenance::of(object_id(NOWHERE)) };
        self.unchecked_if(condition & held.is_marked(self.private_marks()), STORED_POINTER);
    }

    /// `returned`, at a `ret` of `operand`.
    pub(super) fn check_returned(
        &mut self,
        operand: Option<llvet_ir::Value>,
        result: &Value,
    ) -> Result<(), Unmodelled> {
        let Some(index) = self.scope().call_contract.params.iter().position(|contract| contract.returned) else {
            return Ok(());
        };
        let param = llvet_ir::Value::Param(index as u32);
        if operand.is_none_or(|operand| operand == param) {
            return Ok(());
        }
        let promised = self.operand(param)?;
        let shape = |scalar: &Scalar| (scalar.bits.width(), scalar.provenance.is_some());
        if !promised.iter().map(shape).eq(result.iter().map(shape)) {
            return Err("`returned` at another type".into());
        }
        for (&a, &b) in promised.iter().zip(result) {
            let number = |x: Scalar| if x.provenance.is_some() { self.world.address(x) } else { x.bits };
            let differs = !a.poison & !b.poison & number(a).differs(number(b));
            if a.has(Role::Undef) || b.has(Role::Undef) {
                self.unchecked_if(differs, "`returned` on an undef argument");
            }
            let is_sure = !a.is_indefinite() & !b.is_indefinite();
            self.undefined_if(differs & is_sure, "the result is not the `returned` argument");
        }
        Ok(())
    }

    /// Ends the innermost call's promises, as it returns `result`.
    pub(super) fn close_scope(&mut self, result: &mut Value) {
        // The caller may find any block of the heap through one that is returned.
        let blocks =
            self.world.locals[self.scope().first_local..].iter().filter(|local| local.storage == Storage::Heap);
        let held = blocks.fold(Term::zero(MARKS), |all, block| all | block.held_marks);
        let returns_local = Term::any(result.iter().map(|scalar| self.world.is_local(scalar.object(), |_, _| true)));
        self.check_shown_marks(held, returns_local);
        let scope = self.scopes.pop().expect("it was opened");
        self.undefined_if(Term::truth(scope.call_contract.function.noreturn), "a `noreturn` function returns");
        let own: u64 = scope.followed.iter().map(|param| param.mask).sum();
        for scalar in result {
            let Some(provenance) = &mut scalar.provenance else { continue };
            let is_private =
                scope.is_from(*provenance, |contract| contract.pointer.captures.ret == CaptureComponents::NONE);
            let is_limited = scope.is_from(*provenance, |contract| !contract.pointer.captures.ret.provenance);
            self.undefined_if(is_private & !scalar.poison, "the result breaks `captures`");
            self.unchecked_if(
                is_limited & !is_private & !scalar.poison,
                "a result with a part of a pointer's provenance",
            );
            provenance.marks &= Term::number(MARKS, !own);
        }
        for param in &scope.followed {
            let writes = || {
                scope.accesses.iter().filter(|access| access.writes).map(|write| (write, write.is_marked(param.mask)))
            };
            for (write, is_through) in writes().filter(|_| param.contract.pointer.dead_on_return.is_some()) {
                let length = (write.guard & is_through).ite(write.length, self.world.word(0));
                let contents = Contents::Repeated(Byte::data(Term::zero(8), Term::ones(8)));
                self.change(Change::Write { at: write.pointer, length, contents });
            }
            let by_callees =
                Term::truth(param.contract.pointer.dead_on_return.is_some() && !self.behaviour.calls.is_empty());
            self.unchecked_if(by_callees, "what callees write through a `dead_on_return` pointer");
            for &Range { start: low, end: high } in &param.contract.pointer.initializes {
                let is_written = |offset| {
                    let (byte, one) = self.range_of(param, offset, offset + 1);
                    Term::any(writes().map(|(write, is_through)| is_through & write.touches(byte, one)))
                };
                let is_kept = if high.saturating_sub(low) <= 256 {
                    Term::all((low..high).map(is_written))
                } else {
                    Term::truth(false)
                };
                self.unchecked_if(!is_kept, "bytes that `initializes` names and the function may not write");
            }
        }
    }
}
