//! Lets the library use a program's own `malloc`, `realloc` and `free`, as glibc does.
//!
//! A function cannot call the program in the middle of its work. So it works on *stand-ins*, blocks of the library's own
//! heap. When it is done, the program's allocator is called for each, the contents move over, and the pointers that the
//! function gave out are redirected: its result, those in the blocks, and those that it stored by `store_pointer`. No
//! state of the host may therefore keep a pointer to a stand-in.

use std::collections::BTreeMap;

use llvet_machine::{ALLOCATION_FUNCTIONS, Continuation, Family, Guest, Host, Pointer, Reply, Wakeup};
use llvet_semantics::{Note, Rule, Scalar, Stop, Value};

use super::{Call, LibraryResult};

/// What the running function has left for the program's allocator to do.
#[derive(Clone, Default)]
pub(super) struct Deferred {
    /// By address.
    stand_ins: BTreeMap<u64, StandIn>,
    /// Where pointers to them have been stored.
    places: Vec<Pointer>,
    to_free: Vec<Pointer>,
}

#[derive(Clone, Copy)]
struct StandIn {
    block: Pointer,
    size: u64,
    /// The program's block that it resizes, or null. Once the allocator has been called, the block that this gave.
    real: Pointer,
}

impl Deferred {
    fn containing(&self, pointer: Pointer) -> Option<&StandIn> {
        let (&base, stand_in) = self.stand_ins.range(..=pointer.address).next_back()?;
        (pointer.provenance.is_some() && pointer.address - base <= stand_in.size).then_some(stand_in)
    }

    /// Where a pointer into a stand-in points once that has been replaced.
    fn redirect(&self, pointer: Pointer) -> Option<Pointer> {
        self.containing(pointer).map(|stand_in| stand_in.real.offset(pointer.address - stand_in.block.address))
    }

    /// Notes that `value` has been stored at `place`.
    #[cold]
    pub(super) fn note_store(&mut self, place: Pointer, value: Pointer) {
        if self.containing(value).is_some() && self.containing(place).is_none() {
            self.places.push(place);
        }
    }
}

/// Whether the program has an allocator of its own, once that is known.
#[derive(Clone, Default)]
struct HasOwnAllocator(Option<bool>);

impl Call<'_> {
    /// Whether the program defines `malloc`, `realloc` or `free`.
    pub(crate) fn has_own_allocator(&mut self) -> bool {
        let is_defined = || ALLOCATION_FUNCTIONS.into_iter().any(|name| self.guest.symbol(name).is_some());
        *self.state.get_mut::<HasOwnAllocator>().0.get_or_insert_with(is_defined)
    }

    /// Makes a block of the library's stand in for a new one of the program's, or for `old` resized if that is not null.
    pub(crate) fn add_stand_in(&mut self, block: Pointer, size: u64, old: Pointer) {
        self.state.deferred.get_or_insert_default().stand_ins.insert(block.address, StandIn { block, size, real: old });
    }

    /// Makes a block an ordinary one again, if it is a stand-in. Gives the block that it was to resize, or null.
    pub(crate) fn remove_stand_in(&mut self, block: Pointer) -> Option<Pointer> {
        Some(self.state.deferred.as_mut()?.stand_ins.remove(&block.address)?.real)
    }

    /// Has the program's `free` called with a block once this function is done.
    pub(crate) fn free_later(&mut self, block: Pointer) {
        self.state.deferred.get_or_insert_default().to_free.push(block);
    }

    /// Does the deferred work if the function is returning, and otherwise keeps it for when the function goes on.
    #[cold]
    pub(super) fn finish_deferred(&mut self, deferred: Box<Deferred>, reply: Reply) -> Result<Reply, Stop> {
        let state_in = self.state.in_host;
        let keeping = |deferred: Box<Deferred>, then: Continuation| -> Continuation {
            Box::new(move |host: &mut dyn Host, guest: &mut dyn Guest, wakeup: Wakeup| {
                state_in(host).deferred = Some(deferred);
                then(host, guest, wakeup)
            })
        };
        Ok(match reply {
            Reply::Return(result) => {
                return replace_from(self, deferred, 0, result).or_else(|failure| self.fail(failure));
            }
            Reply::Call { callee, args, then } => Reply::Call { callee, args, then: keeping(deferred, then) },
            Reply::Try { callee, args, then } => Reply::Try { callee, args, then: keeping(deferred, then) },
            Reply::Wait { reason, deadline, then } => Reply::Wait { reason, deadline, then: keeping(deferred, then) },
            other => other,
        })
    }
}

fn pointer_in(value: &Value) -> Option<Pointer> {
    if let Value::Scalar(scalar) = value { Some(Pointer::of(scalar)) } else { None }
}

fn own_function(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    c.guest.symbol(name).ok_or_else(|| c.unsupported(format_args!("in a program whose own allocator has no `{name}`")))
}

/// Gets a block of the program's for each stand-in from the address `next` on.
fn replace_from(c: &mut Call<'_>, mut deferred: Box<Deferred>, next: u64, result: Value) -> LibraryResult {
    let Some((&address, &StandIn { block, size, real: old })) = deferred.stand_ins.range(next..).next() else {
        move_contents(c, &deferred)?;
        let redirected = pointer_in(&result).and_then(|pointer| deferred.redirect(pointer));
        let result = redirected.map_or(result, |pointer| c.pointer_value(pointer));
        return free_each(c, deferred.to_free.into_iter(), result);
    };
    let size = Scalar::int(c.guest.pointer_width(), size).into();
    let (name, args) =
        if old.is_null() { ("malloc", vec![size]) } else { ("realloc", vec![c.pointer_value(old), size]) };
    let allocator = own_function(c, name)?;
    c.call_back(allocator, args, move |c, given| {
        let Value::Scalar(given) = given else {
            return Err(c.guest.fatal(Rule::CallSignature, format_args!("`{name}` returns no pointer")).into());
        };
        c.guest.require_defined(Rule::LibraryInput, "the result of the program's allocator", &given)?;
        let real = Pointer::of(&given);
        if !real.is_null() {
            deferred.stand_ins.entry(address).and_modify(|stand_in| stand_in.real = real);
            return replace_from(c, deferred, address + 1, result);
        }
        // It is too late to fail, unless all that the function did was to return this block.
        if deferred.stand_ins.len() > 1 || !deferred.places.is_empty() || pointer_in(&result) != Some(block) {
            return Err(c.unsupported(format_args!("when the program's own `{name}` fails")).into());
        }
        c.guest.free(Family::Malloc, block, None)?;
        c.give(Pointer::NULL)
    })
}

/// Moves what was written in each stand-in to the block that replaces it.
fn move_contents(c: &mut Call<'_>, deferred: &Deferred) -> Result<(), Stop> {
    let mut places = deferred.places.clone();
    for &StandIn { block, size, real } in deferred.stand_ins.values() {
        let (bytes, mut offset) = (c.guest.read(block, size)?, 0);
        for run in bytes.chunk_by(|first, second| first.is_defined() == second.is_defined()) {
            if run[0].is_defined() {
                c.guest.copy(real.offset(offset), block.offset(offset), run.len() as u64)?;
            }
            offset += run.len() as u64;
        }
        let pointers = (0..).zip(&bytes).filter(|(_, byte)| matches!(byte.note, Note::Pointer { index: 0, .. }));
        places.extend(pointers.map(|(offset, _)| real.offset(offset)));
    }
    for place in places {
        let held = Pointer::of(&c.guest.load(place, llvet_machine::Kind::Pointer)?);
        deferred.redirect(held).map_or(Ok(()), |pointer| c.store_pointer(place, pointer))?;
    }
    deferred.stand_ins.values().try_for_each(|stand_in| c.guest.free(Family::Malloc, stand_in.block, None))
}

fn free_each(c: &mut Call<'_>, mut blocks: std::vec::IntoIter<Pointer>, result: Value) -> LibraryResult {
    let Some(block) = blocks.next() else { return Ok(Reply::Return(result)) };
    let free = own_function(c, "free")?;
    c.call_back(free, vec![c.pointer_value(block)], move |c, _| free_each(c, blocks, result))
}
