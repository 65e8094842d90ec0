//! `operator new` and `operator delete`, and the blocks that the library allocates for the program's objects.
//!
//! A program may replace any of the operators. Each of the others then ends in its replacement, as the standard says.

use llvet_machine::{Family, Pointer, Reply, Shortcut};
use llvet_semantics::{Rule, Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use super::abi::{Rest, address, long, operator_named};
use super::exception;
use super::throw::throw_plain;
use crate::call::{Call, Declaration, Failure, LibraryResult, Table, portable, sig};
use crate::libc::heap::ALIGNMENT;

#[derive(Clone, Default)]
pub(super) struct Allocator {
    /// Whether the module defines any of the operators or its own `malloc`, once that is known.
    has_replacements: Option<bool>,
    new_handler: Option<Pointer>,
    /// The blocks that were allocated with an explicit alignment.
    alignments: FxHashMap<u64, u64>,
    /// What a replacement allocated for the library function that is now running again.
    ready: Option<Pointer>,
    /// The blocks, with their sizes, that the running library function leaves to a replacement to free.
    pending: Vec<(Pointer, u64)>,
}

pub(crate) const FUNCTIONS: Table = &[
    portable("_Znwm _Znwj", sig!(fn(Size) -> Ptr), |c| new(c, Form::OBJECT)).usually(Shortcut::Allocate(Family::New)),
    portable("_ZnwmRKSt9nothrow_t _ZnwjRKSt9nothrow_t", sig!(fn(Size, Ptr) -> Ptr), |c| new(c, Form::OBJECT.nothrow())),
    portable("_ZnwmSt11align_val_t", sig!(fn(Size, Size) -> Ptr), |c| new(c, Form::OBJECT.aligned())),
    portable("_ZnwmSt11align_val_tRKSt9nothrow_t", sig!(fn(Size, Size, Ptr) -> Ptr), |c| {
        new(c, Form::OBJECT.aligned().nothrow())
    }),
    portable("_ZdlPv", sig!(fn(Ptr)), |c| delete(c, Form::OBJECT)).usually(Shortcut::Free(Family::New)),
    portable("_ZdlPvRKSt9nothrow_t", sig!(fn(Ptr, Ptr)), |c| delete(c, Form::OBJECT)),
    portable("_ZdlPvm _ZdlPvj", sig!(fn(Ptr, Size)), |c| delete(c, Form::OBJECT.sized()))
        .usually(Shortcut::FreeSized(Family::New)),
    portable("_ZdlPvSt11align_val_t", sig!(fn(Ptr, Size)), |c| delete(c, Form::OBJECT.aligned())),
    portable("_ZdlPvSt11align_val_tRKSt9nothrow_t", sig!(fn(Ptr, Size, Ptr)), |c| delete(c, Form::OBJECT.aligned())),
    portable("_ZdlPvmSt11align_val_t", sig!(fn(Ptr, Size, Size)), |c| delete(c, Form::OBJECT.sized().aligned())),
    portable("_Znam _Znaj", sig!(fn(Size) -> Ptr), |c| new(c, Form::ARRAY))
        .usually(Shortcut::Allocate(Family::NewArray)),
    portable("_ZnamRKSt9nothrow_t _ZnajRKSt9nothrow_t", sig!(fn(Size, Ptr) -> Ptr), |c| new(c, Form::ARRAY.nothrow())),
    portable("_ZnamSt11align_val_t", sig!(fn(Size, Size) -> Ptr), |c| new(c, Form::ARRAY.aligned())),
    portable("_ZnamSt11align_val_tRKSt9nothrow_t", sig!(fn(Size, Size, Ptr) -> Ptr), |c| {
        new(c, Form::ARRAY.aligned().nothrow())
    }),
    portable("_ZdaPv", sig!(fn(Ptr)), |c| delete(c, Form::ARRAY)).usually(Shortcut::Free(Family::NewArray)),
    portable("_ZdaPvRKSt9nothrow_t", sig!(fn(Ptr, Ptr)), |c| delete(c, Form::ARRAY)),
    portable("_ZdaPvm _ZdaPvj", sig!(fn(Ptr, Size)), |c| delete(c, Form::ARRAY.sized()))
        .usually(Shortcut::FreeSized(Family::NewArray)),
    portable("_ZdaPvSt11align_val_t", sig!(fn(Ptr, Size)), |c| delete(c, Form::ARRAY.aligned())),
    portable("_ZdaPvSt11align_val_tRKSt9nothrow_t", sig!(fn(Ptr, Size, Ptr)), |c| delete(c, Form::ARRAY.aligned())),
    portable("_ZdaPvmSt11align_val_t", sig!(fn(Ptr, Size, Size)), |c| delete(c, Form::ARRAY.sized().aligned())),
    portable("_ZSt15set_new_handlerPFvvE", sig!(fn(Ptr) -> Ptr), |c| {
        let handler = Some(c.pointer(0)?).filter(|handler| !handler.is_null());
        let old = std::mem::replace(&mut c.state.get_mut::<Allocator>().new_handler, handler);
        c.give(old.unwrap_or(Pointer::NULL))
    }),
    portable("_ZSt15get_new_handlerv", sig!(fn() -> Ptr), |c| {
        c.give(c.state.get::<Allocator>().new_handler.unwrap_or(Pointer::NULL))
    }),
];

/// Which operator it is: for one object or an array, and with what extra parameters.
#[derive(Clone, Copy)]
struct Form {
    family: Family,
    is_aligned: bool,
    is_sized: bool,
    is_nothrow: bool,
}

impl Form {
    const OBJECT: Self = Self { family: Family::New, is_aligned: false, is_sized: false, is_nothrow: false };
    const ARRAY: Self = Self { family: Family::NewArray, ..Self::OBJECT };

    fn aligned(self) -> Self {
        Self { is_aligned: true, ..self }
    }

    fn sized(self) -> Self {
        Self { is_sized: true, ..self }
    }

    fn nothrow(self) -> Self {
        Self { is_nothrow: true, ..self }
    }
}

/// The plain forms of an operator that the program may define. `size_t` is mangled as `m` or as `j`.
struct Replaceable {
    for_array: &'static [&'static str],
    for_object: &'static [&'static str],
}

const NEW: Replaceable = Replaceable { for_array: &["_Znam", "_Znaj"], for_object: &["_Znwm", "_Znwj"] };
const DELETE: Replaceable = Replaceable { for_array: &["_ZdaPv"], for_object: &["_ZdlPv"] };

#[inline]
pub(crate) fn has_replacements(c: &mut Call<'_>) -> bool {
    let mut operators = FUNCTIONS.iter().flat_map(Declaration::names);
    if let Some(known) = c.state.get::<Allocator>().has_replacements {
        return known;
    }
    let is_replaced = c.has_own_allocator() || operators.any(|name| c.guest.symbol(name).is_some());
    *c.state.get_mut::<Allocator>().has_replacements.insert(is_replaced)
}

/// Whether the operators must call the program's own `malloc` and `free`.
#[inline]
fn uses_own_allocator(c: &mut Call<'_>) -> bool {
    has_replacements(c) && c.has_own_allocator()
}

/// The program's definition of a C function, or else the library's.
fn interposed(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    c.guest.symbol(name).map_or_else(|| c.library_function(name), Ok)
}

/// The program's own operator that this one ends in: the one without size or `nothrow`, or else that for one object.
fn replacement(c: &mut Call<'_>, operator: &Replaceable, form: Form) -> Option<Pointer> {
    if !has_replacements(c) {
        return None;
    }
    let for_array = if form.family == Family::NewArray { operator.for_array } else { &[] };
    let alignment = if form.is_aligned { "St11align_val_t" } else { "" };
    for_array.iter().chain(operator.for_object).find_map(|name| c.guest.symbol(&format!("{name}{alignment}")))
}

fn new(c: &mut Call<'_>, form: Form) -> LibraryResult {
    let (size, alignment) = (c.size(0)?, if form.is_aligned { Some(c.size(1)?) } else { None });
    if let Some(callee) = replacement(c, &NEW, form) {
        return attempt(c, form, callee, c.args().to_vec(), |_, block| Ok(Reply::Return(block)));
    } else if let Some(alignment) = alignment.filter(|alignment| !alignment.is_power_of_two()) {
        return Err(c.misuse(format_args!("needs a power of two as the alignment, but gets {alignment}")).into());
    }
    allocate(c, form, size, alignment)
}

fn allocate(c: &mut Call<'_>, form: Form, size: u64, alignment: Option<u64>) -> LibraryResult {
    if uses_own_allocator(c) {
        return allocate_by_program(c, form, size, alignment);
    } else if let Some(block) = c.guest.allocate(form.family, size, alignment.unwrap_or(1).max(ALIGNMENT), false)? {
        if let Some(alignment) = alignment {
            c.state.get_mut::<Allocator>().alignments.insert(block.address, alignment);
            c.guest.watch_block(block);
        }
        return c.give(block);
    }
    handle_failure(c, form, size, alignment)
}

fn allocate_by_program(c: &mut Call<'_>, form: Form, size: u64, alignment: Option<u64>) -> LibraryResult {
    let whole = size.max(1).checked_next_multiple_of(alignment.unwrap_or(1)).unwrap_or(u64::MAX);
    let args = alignment.into_iter().chain([whole]).map(|it| Scalar::int(c.guest.pointer_width(), it).into()).collect();
    let allocator = interposed(c, if alignment.is_some() { "aligned_alloc" } else { "malloc" })?;
    c.call_back(allocator, args, move |c, block| match Pointer::of(&c.returned_scalar(&block)?) {
        block if block.is_null() => handle_failure(c, form, size, alignment),
        block => c.give(block),
    })
}

fn handle_failure(c: &mut Call<'_>, form: Form, size: u64, alignment: Option<u64>) -> LibraryResult {
    match c.state.get::<Allocator>().new_handler {
        Some(handler) => attempt(c, form, handler, Vec::new(), move |c, _| allocate(c, form, size, alignment)),
        None if form.is_nothrow => c.give(Pointer::NULL),
        None => Err(throw_plain(c, "St9bad_alloc")),
    }
}

/// Calls the program for an `operator new`. If it throws, a `nothrow` one returns null.
fn attempt(c: &mut Call<'_>, form: Form, callee: Pointer, args: Vec<Value>, rest: impl Rest<Value>) -> LibraryResult {
    if !form.is_nothrow {
        return c.call_back(callee, args, rest);
    }
    c.try_call(callee, args, |c, result| match result {
        Ok(value) => rest(c, value),
        Err(thrown) => exception::swallow(c, thrown, |c| c.give(Pointer::NULL)),
    })
}

fn delete(c: &mut Call<'_>, form: Form) -> LibraryResult {
    let (block, size) = (c.pointer(0)?, if form.is_sized { Some(c.size(1)?) } else { None });
    let alignment = if form.is_aligned { Some(c.size(1 + usize::from(form.is_sized))?) } else { None };
    if let Some(callee) = replacement(c, &DELETE, form) {
        let alignment = alignment.map(|alignment| Scalar::int(c.guest.pointer_width(), alignment).into());
        return c.hand_over(callee, [c.pointer_value(block)].into_iter().chain(alignment).collect());
    } else if uses_own_allocator(c) {
        let free = interposed(c, "free")?;
        return c.hand_over(free, vec![c.pointer_value(block)]);
    } else if block.is_null() {
        return c.give(());
    }
    let alignments = &mut c.state.get_mut::<Allocator>().alignments;
    let allocated_with = if alignments.is_empty() { None } else { alignments.remove(&block.address) };
    c.guest.free(form.family, block, size)?;
    if allocated_with != alignment {
        let [new, delete] =
            [allocated_with, alignment].map(|it| it.map_or("no alignment".to_owned(), |it| format!("alignment {it}")));
        c.guest
            .undefined(Rule::MismatchedFree, format_args!("`delete` with {delete} of a block from `new` with {new}"))?;
    }
    c.give(())
}

/// Allocates as `std::allocator` does. If that means calling the program, the running function then starts again,
/// so it must not have changed anything yet, and may allocate only once.
pub(super) fn allocate_for_object(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    if let Some(block) = c.state.get_mut::<Allocator>().ready.take() {
        return Ok(block);
    }
    let mut operator = if has_replacements(c) { c.guest.symbol("_Znwm") } else { None };
    if operator.is_none() && uses_own_allocator(c) {
        operator = Some(c.library_function("_Znwm")?);
    } else if operator.is_none() {
        if let Some(block) = c.guest.allocate(Family::New, size, ALIGNMENT, false)? {
            return Ok(block);
        } else if c.state.get::<Allocator>().new_handler.is_some() {
            operator = Some(c.library_function("_Znwm")?);
        }
    }
    let Some(operator) = operator else { return Err(throw_plain(c, "St9bad_alloc")) };
    let Some(start_again) = c.repeatable(enter) else {
        return Err(c.unsupported(format_args!("with a replaced `operator new`")).into());
    };
    let outcome = c.call_back(operator, vec![long(size as i64)], move |c, block| {
        c.state.get_mut::<Allocator>().ready = Some(Pointer::of(&c.returned_scalar(&block)?));
        let outcome = start_again(c);
        c.state.get_mut::<Allocator>().ready = None;
        outcome
    });
    Err(c.divert(outcome))
}

/// Frees as `std::allocator` does. A replacement is called once the running function is done.
pub(super) fn free_for_object(c: &mut Call<'_>, block: Pointer, size: u64) -> Result<(), Stop> {
    if !has_replacements(c) {
        return c.guest.free(Family::New, block, Some(size));
    }
    c.state.get_mut::<Allocator>().pending.push((block, size));
    Ok(())
}

/// Runs a function of the C++ library, and then frees what [`free_for_object`] put off.
#[inline]
pub(crate) fn enter(c: &mut Call<'_>) -> LibraryResult {
    let outcome = c.enter();
    if c.state.get::<Allocator>().pending.is_empty() {
        return outcome;
    }
    let blocks = std::mem::take(&mut c.state.get_mut::<Allocator>().pending);
    let reply = match outcome {
        Err(Failure::Diverted) => c.take_diversion(),
        outcome => outcome?,
    };
    release(c, blocks, reply)
}

fn release(c: &mut Call<'_>, mut blocks: Vec<(Pointer, u64)>, reply: Reply) -> LibraryResult {
    let Some((block, size)) = blocks.pop() else { return Ok(reply) };
    let operator = operator_named(c, "_ZdlPvm")?;
    c.call_back(operator, vec![address(block), long(size as i64)], |c, _| release(c, blocks, reply))
}
