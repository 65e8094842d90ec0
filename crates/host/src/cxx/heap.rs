//! `operator new` and `operator delete`, and the blocks that the library allocates for the program's objects.
//!
//! A program may replace any of the operators. Each of the others then ends in its replacement, as the standard says.

use llvet_machine::{Family, HostCall, Pointer, Reply};
use llvet_semantics::{Rule, Stop, Value};
use rustc_hash::FxHashMap;

use super::abi::{Rest, address, long};
use super::{errors, exception, names};
use crate::call::{Call, Failure, Outcome};
use crate::heap::ALIGNMENT;
use crate::table::Table;

#[derive(Default)]
pub(super) struct Allocator {
    /// Whether the module defines any of the operators, once that is known.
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
    ("_Znwm _Znam _Znwj _Znaj", |c| new(c, Form::PLAIN)),
    ("_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t _ZnwjRKSt9nothrow_t _ZnajRKSt9nothrow_t", |c| {
        new(c, Form { is_nothrow: true, ..Form::PLAIN })
    }),
    ("_ZnwmSt11align_val_t _ZnamSt11align_val_t", |c| new(c, Form::ALIGNED)),
    ("_ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t", |c| {
        new(c, Form { is_nothrow: true, ..Form::ALIGNED })
    }),
    ("_ZdlPv _ZdaPv _ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t", |c| delete(c, Form::PLAIN)),
    ("_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj", |c| delete(c, Form { is_sized: true, ..Form::PLAIN })),
    (
        "_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvSt11align_val_tRKSt9nothrow_t \
         _ZdaPvSt11align_val_tRKSt9nothrow_t",
        |c| delete(c, Form::ALIGNED),
    ),
    ("_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t", |c| delete(c, Form { is_sized: true, ..Form::ALIGNED })),
    ("_ZSt15set_new_handlerPFvvE", |c| {
        let handler = Some(c.pointer(0)?).filter(|handler| !handler.is_null());
        let old = std::mem::replace(&mut c.system.cxx.allocator.new_handler, handler);
        c.give(old.unwrap_or(Pointer::NULL))
    }),
    ("_ZSt15get_new_handlerv", |c| c.give(c.system.cxx.allocator.new_handler.unwrap_or(Pointer::NULL))),
];

/// The extra parameters of an operator.
#[derive(Clone, Copy)]
struct Form {
    is_aligned: bool,
    is_sized: bool,
    is_nothrow: bool,
}

impl Form {
    const PLAIN: Self = Self { is_aligned: false, is_sized: false, is_nothrow: false };
    const ALIGNED: Self = Self { is_aligned: true, ..Self::PLAIN };
}

fn family(c: &Call<'_>) -> Family {
    if c.name.as_bytes()[3] == b'a' { Family::NewArray } else { Family::New }
}

#[inline]
fn has_replacements(c: &mut Call<'_>) -> bool {
    let mut operators = FUNCTIONS.iter().flat_map(|(names, _)| names.split_ascii_whitespace());
    *c.system.cxx.allocator.has_replacements.get_or_insert_with(|| operators.any(|name| c.guest.symbol(name).is_some()))
}

/// The program's own operator that this one ends in: the one without size or `nothrow`, or else that for one object.
fn replacement(c: &mut Call<'_>, form: Form) -> Option<Pointer> {
    if !has_replacements(c) {
        return None;
    }
    let (single, parameter) = if c.name.starts_with("_Zn") { ("_Znw", &c.name[4..5]) } else { ("_Zdl", "Pv") };
    let alignment = if form.is_aligned { "St11align_val_t" } else { "" };
    [&c.name[..4], single].iter().find_map(|operator| c.guest.symbol(&format!("{operator}{parameter}{alignment}")))
}

fn new(c: &mut Call<'_>, form: Form) -> Outcome {
    let (size, alignment) = (c.size(0)?, if form.is_aligned { Some(c.size(1)?) } else { None });
    if let Some(callee) = replacement(c, form) {
        return attempt(c, form, callee, c.args().to_vec(), |_, block| Ok(Reply::Return(block)));
    } else if let Some(alignment) = alignment.filter(|alignment| !alignment.is_power_of_two()) {
        return Err(c.misuse(format_args!("needs a power of two as the alignment, but gets {alignment}")).into());
    }
    allocate(c, form, size, alignment)
}

fn allocate(c: &mut Call<'_>, form: Form, size: u64, alignment: Option<u64>) -> Outcome {
    if let Some(block) = c.guest.allocate(family(c), size, alignment.unwrap_or(1).max(ALIGNMENT), false)? {
        c.system.cxx.allocator.alignments.extend(alignment.map(|alignment| (block.address, alignment)));
        return c.give(block);
    }
    match c.system.cxx.allocator.new_handler {
        Some(handler) => attempt(c, form, handler, Vec::new(), move |c, _| allocate(c, form, size, alignment)),
        None if form.is_nothrow => c.give(Pointer::NULL),
        None => Err(errors::throw_plain(c, "St9bad_alloc")),
    }
}

/// Calls the program for an `operator new`. If it throws, a `nothrow` one returns null.
fn attempt(c: &mut Call<'_>, form: Form, callee: Pointer, args: Vec<Value>, rest: impl Rest<Value>) -> Outcome {
    if !form.is_nothrow {
        return c.call_back(callee, args, rest);
    }
    c.try_call(callee, args, |c, result| match result {
        Ok(value) => rest(c, value),
        Err(thrown) => exception::swallow(c, thrown, |c| c.give(Pointer::NULL)),
    })
}

fn delete(c: &mut Call<'_>, form: Form) -> Outcome {
    let (block, size) = (c.pointer(0)?, if form.is_sized { Some(c.size(1)?) } else { None });
    let alignment = if form.is_aligned { Some(c.size(1 + usize::from(form.is_sized))?) } else { None };
    if let Some(callee) = replacement(c, form) {
        let alignment = alignment.map(|alignment| long(alignment as i64));
        return c.hand_over(callee, [c.pointer_value(block)].into_iter().chain(alignment).collect());
    } else if block.is_null() {
        return c.give(());
    }
    let alignments = &mut c.system.cxx.allocator.alignments;
    let allocated_with = if alignments.is_empty() { None } else { alignments.remove(&block.address) };
    c.guest.free(family(c), block, size)?;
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
    if let Some(block) = c.system.cxx.allocator.ready.take() {
        return Ok(block);
    }
    let mut operator = if has_replacements(c) { c.guest.symbol("_Znwm") } else { None };
    if operator.is_none() {
        if let Some(block) = c.guest.allocate(Family::New, size, ALIGNMENT, false)? {
            return Ok(block);
        } else if c.system.cxx.allocator.new_handler.is_some() {
            operator = Some(c.library_function("_Znwm")?);
        }
    }
    let Some(operator) = operator else { return Err(errors::throw_plain(c, "St9bad_alloc")) };
    let (args, kinds) = (c.args().to_vec(), c.kinds().to_vec());
    let Some((name, body)) = names::find(c.name).and_then(names::function).filter(|_| !args.is_empty()) else {
        return Err(c.unsupported(format_args!("with a replaced `operator new`")).into());
    };
    let outcome = c.call_back(operator, vec![long(size as i64)], move |c, block| {
        c.system.cxx.allocator.ready = Some(Pointer::of(&c.returned_scalar(&block)?));
        let call = HostCall { args: &args, kinds: &kinds, result: c.result };
        let outcome = super::run(&mut Call::new(c.system, c.guest, name, call), body);
        c.system.cxx.allocator.ready = None;
        outcome
    });
    Err(c.divert(outcome))
}

/// Frees as `std::allocator` does. A replacement is called once the running function is done.
pub(super) fn free_for_object(c: &mut Call<'_>, block: Pointer, size: u64) -> Result<(), Stop> {
    if !has_replacements(c) {
        return c.guest.free(Family::New, block, Some(size));
    }
    c.system.cxx.allocator.pending.push((block, size));
    Ok(())
}

/// Frees what [`free_for_object`] put off, and then ends the function with `outcome`.
#[inline]
pub(super) fn release_pending(c: &mut Call<'_>, outcome: Outcome) -> Outcome {
    if c.system.cxx.allocator.pending.is_empty() {
        return outcome;
    }
    let blocks = std::mem::take(&mut c.system.cxx.allocator.pending);
    let reply = match outcome {
        Err(Failure::Diverted) => c.system.cxx.take_diversion(),
        outcome => outcome?,
    };
    release(c, blocks, reply)
}

fn release(c: &mut Call<'_>, mut blocks: Vec<(Pointer, u64)>, reply: Reply) -> Outcome {
    let Some((block, size)) = blocks.pop() else { return Ok(reply) };
    let operator = operator_named(c, "_ZdlPvm")?;
    c.call_back(operator, vec![address(block), long(size as i64)], |c, _| release(c, blocks, reply))
}

/// The program's operator of this name, or else the library's.
pub(super) fn operator_named(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    c.guest.symbol(name).map_or_else(|| c.library_function(name), Ok)
}
