//! The memory resources of `std::pmr`: the two fixed ones, the default, and `monotonic_buffer_resource`.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::abi::{WORD, address, long, nothing, operator_named};
use super::classes;
use super::names::Members;
use super::throw::throw_plain;
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::libc::heap::ALIGNMENT;

const HEAP: &str = "St3pmr21__new_delete_resource";
const NULL: &str = "St3pmr15__null_resource";
const MONOTONIC: &str = "St3pmr25monotonic_buffer_resource";

const ALLOCATE_SLOT: u64 = 2;
const DEALLOCATE_SLOT: u64 = 3;

/// The fields of a monotonic resource.
const CURRENT: u64 = 8;
const AVAILABLE: u64 = 16;
const NEXT_SIZE: u64 = 24;
const UPSTREAM: u64 = 32;
const NEWEST_CHUNK: u64 = 56;
/// A chunk's size is a multiple of this, which leaves its low bits for the logarithm of its alignment.
const GRAIN: u64 = 64;
/// Each chunk ends in its size and the address of the previous one's footer.
const FOOTER: u64 = 2 * WORD;

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "St3pmr",
        &[
            on_linux64("19new_delete_resourceEv", sig!(fn() -> Ptr), |c| give_resource(c, HEAP)),
            on_linux64("20null_memory_resourceEv", sig!(fn() -> Ptr), |c| give_resource(c, NULL)),
            on_linux64("20get_default_resourceEv", sig!(fn() -> Ptr), give_default),
            on_linux64("20set_default_resourceEPNS_15memory_resourceE", sig!(fn(Ptr) -> Ptr), |c| {
                let (old, new, variable) = (give_default(c)?, c.pointer(0)?, default_variable(c)?);
                c.store_pointer(variable, new)?;
                Ok(old)
            }),
        ],
    ),
    ("St3pmr15memory_resource", &[on_linux64("D1Ev", sig!(fn(Ptr)), nothing)]),
    (
        HEAP,
        &[
            on_linux64("11do_allocateEmm", sig!(fn(Ptr, Size, Size) -> Ptr), |c| {
                call_operator(c, "_ZnwmSt11align_val_t")
            }),
            on_linux64("13do_deallocateEPvmm", sig!(fn(Ptr, Ptr, Size, Size)), |c| {
                call_operator(c, "_ZdlPvmSt11align_val_t")
            }),
        ],
    ),
    (
        NULL,
        &[on_linux64("11do_allocateEmm", sig!(fn(Ptr, Size, Size) -> Ptr), |c| Err(throw_plain(c, "St9bad_alloc")))],
    ),
    (
        "St3pmr15__null_resource St3pmr25monotonic_buffer_resource",
        &[on_linux64("13do_deallocateEPvmm", sig!(fn(Ptr, Ptr, Size, Size)), nothing)],
    ),
    (
        "St3pmr21__new_delete_resource St3pmr15__null_resource St3pmr25monotonic_buffer_resource",
        &[on_linux64("11do_is_equalERKNS_15memory_resourceE", sig!(fn(Ptr, Ptr) -> Bool), |c| {
            let is_same = c.pointer(0)?.address == c.pointer(1)?.address;
            c.give(is_same)
        })],
    ),
    (
        MONOTONIC,
        &[
            on_linux64("11do_allocateEmm", sig!(fn(Ptr, Size, Size) -> Ptr), |c| {
                let (this, size, alignment) = (c.pointer(0)?, c.size(1)?.max(1), c.size(2)?);
                allocate(c, this, size, alignment)
            }),
            on_linux64("13_M_new_bufferEmm", sig!(fn(Ptr, Size, Size)), |c| {
                let (this, size, alignment) = (c.pointer(0)?, c.size(1)?, c.size(2)?);
                add_chunk(c, this, size, alignment, nothing)
            }),
            on_linux64("18_M_release_buffersEv D1Ev", sig!(fn(Ptr)), |c| {
                let this = c.pointer(0)?;
                release(c, this)
            }),
        ],
    ),
];

fn give_resource(c: &mut Call<'_>, class: &'static str) -> LibraryResult {
    let resource = c.variable(class, WORD, |c, resource| classes::set_class(c, resource, class))?;
    c.give(resource)
}

/// Holds the default resource, or null for that of the heap.
fn default_variable(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("the default memory resource", WORD, |_, _| Ok(()))
}

fn give_default(c: &mut Call<'_>) -> LibraryResult {
    let variable = default_variable(c)?;
    let resource = c.load_pointer(variable)?;
    if resource.is_null() { give_resource(c, HEAP) } else { c.give(resource) }
}

fn call_operator(c: &mut Call<'_>, name: &str) -> LibraryResult {
    let operator = operator_named(c, name)?;
    c.hand_over(operator, c.args().iter().skip(1).cloned().collect())
}

fn allocate(c: &mut Call<'_>, this: Pointer, size: u64, alignment: u64) -> LibraryResult {
    let (current, available) = (c.load_pointer(this.offset(CURRENT))?, c.load_size(this.offset(AVAILABLE))?);
    let skipped = current.address.wrapping_neg() & alignment.wrapping_sub(1);
    let Some(left) = available.checked_sub(size.saturating_add(skipped)) else {
        return add_chunk(c, this, size, alignment, move |c| allocate(c, this, size, alignment));
    };
    c.store_pointer(this.offset(CURRENT), current.offset(skipped + size))?;
    c.store_size(this.offset(AVAILABLE), left)?;
    c.give(current.offset(skipped))
}

fn add_chunk(
    c: &mut Call<'_>,
    this: Pointer,
    size: u64,
    alignment: u64,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (planned, upstream) = (c.load_size(this.offset(NEXT_SIZE))?, c.load_pointer(this.offset(UPSTREAM))?);
    let Some(size) = size.max(planned).saturating_add(FOOTER).checked_next_multiple_of(GRAIN) else {
        return Err(throw_plain(c, "St9bad_alloc"));
    };
    let (callee, alignment) = (c.virtual_function(upstream, ALLOCATE_SLOT)?, alignment.max(ALIGNMENT));
    c.call_back(callee, vec![address(upstream), long(size as i64), long(alignment as i64)], move |c, chunk| {
        let chunk = Pointer::of(&c.returned_scalar(&chunk)?);
        let footer = chunk.offset(size - FOOTER);
        c.store_size(footer, size | u64::from(alignment.ilog2()))?;
        c.guest.copy(footer.offset(WORD), this.offset(NEWEST_CHUNK), WORD)?;
        c.store_pointer(this.offset(NEWEST_CHUNK), footer)?;
        c.store_pointer(this.offset(CURRENT), chunk)?;
        c.store_size(this.offset(AVAILABLE), size - FOOTER)?;
        c.store_size(this.offset(NEXT_SIZE), planned.saturating_add(planned / 2))?;
        rest(c)
    })
}

fn release(c: &mut Call<'_>, this: Pointer) -> LibraryResult {
    let footer = c.load_pointer(this.offset(NEWEST_CHUNK))?;
    if footer.is_null() {
        return c.give(());
    }
    let (packed, upstream) = (c.load_size(footer)?, c.load_pointer(this.offset(UPSTREAM))?);
    let (size, alignment) = (packed - packed % GRAIN, 1 << (packed % GRAIN));
    c.guest.copy(this.offset(NEWEST_CHUNK), footer.offset(WORD), WORD)?;
    let (callee, chunk) = (c.virtual_function(upstream, DEALLOCATE_SLOT)?, footer.offset(FOOTER.wrapping_sub(size)));
    c.call_back(callee, vec![address(upstream), address(chunk), long(size as i64), long(alignment)], move |c, _| {
        release(c, this)
    })
}
