//! The part of `<obstack.h>` that is no macro. The macros work on the same structure, so it has glibc's layout.

use llvet_machine::Pointer;
use llvet_semantics::{Scalar, Stop, Value};

use super::process;
use super::stdio::printf::format;
use super::stdio::specification::Arguments;
use super::stdio::{StreamId, write_stream};
use crate::call::{Call, LibraryResult, Table, Variables, on_linux64, sig};

// The fields of `struct obstack`.
const CHUNK_SIZE: u64 = 0;
const CHUNK: u64 = 8;
const OBJECT: u64 = 16;
const NEXT_FREE: u64 = 24;
const LIMIT: u64 = 32;
const ALIGNMENT_MASK: u64 = 48;
const ALLOCATE: u64 = 56;
const RELEASE: u64 = 64;
const EXTRA_ARGUMENT: u64 = 72;
const FLAGS: u64 = 80;

const PASSES_ARGUMENT: u8 = 1;
/// The current chunk may hold an object of no bytes, so it must outlive a move of the growing one.
const MAY_HOLD_EMPTY: u8 = 2;

// A chunk starts with its limit.
const PREVIOUS: u64 = 8;
const CONTENTS: u64 = 16;

pub(crate) const VARIABLES: Variables =
    &[("obstack_alloc_failed_handler", failure_handler), ("obstack_exit_failure", failure_status)];

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("_obstack_begin", sig!(fn(Ptr, Int, Int, Ptr, Ptr) -> Int), begin).calling_back(),
    on_linux64("_obstack_begin_1", sig!(fn(Ptr, Int, Int, Ptr, Ptr, Ptr) -> Int), begin).calling_back(),
    on_linux64("_obstack_newchunk", sig!(fn(Ptr, Int)), |c| {
        let (stack, length) = (Obstack(c.pointer(0)?), c.int(1)?);
        stack.move_to_new_chunk(c, length as u64, |c| c.give(()))
    })
    .calling_back(),
    on_linux64("obstack_free _obstack_free", sig!(fn(Ptr, Ptr)), |c| {
        let (stack, object) = (Obstack(c.pointer(0)?), c.pointer(1)?);
        let chunk = stack.get(c, CHUNK)?;
        stack.free_down_to(c, chunk, object)
    })
    .calling_back(),
    on_linux64("_obstack_memory_used", sig!(fn(Ptr) -> Int), |c| {
        /// A damaged list may have no end.
        const MOST_CHUNKS: u32 = 1 << 26;
        let stack = Obstack(c.pointer(0)?);
        let (mut chunk, mut used) = (stack.get(c, CHUNK)?, 0u64);
        for _ in 0..MOST_CHUNKS {
            if chunk.is_null() {
                return c.give(used);
            }
            used = used.wrapping_add(distance(chunk, c.load_pointer(chunk)?));
            chunk = c.load_pointer(chunk.offset(PREVIOUS))?;
        }
        Err(c.misuse(format_args!("gets an obstack whose chunks form a circle")).into())
    }),
    on_linux64("obstack_printf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| print(c, 1)).calling_back(),
    on_linux64("obstack_vprintf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| print(c, 1)).calling_back(),
    on_linux64("__obstack_printf_chk", sig!(fn(Ptr, Int, Ptr, ...) -> Int), |c| print(c, 2)).calling_back(),
    on_linux64("__obstack_vprintf_chk", sig!(fn(Ptr, Int, Ptr, VaList) -> Int), |c| print(c, 2)).calling_back(),
];

/// Null stands for the default, which prints a message and exits.
fn failure_handler(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let name = "obstack_alloc_failed_handler";
    c.adopt_variable(name, name).map_or_else(|| c.variable(name, 8, |_, _| Ok(())), Ok)
}

fn failure_status(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let name = "obstack_exit_failure";
    c.adopt_variable(name, name).map_or_else(|| c.variable(name, 4, |c, status| c.store_int(status, 1)), Ok)
}

fn distance(from: Pointer, to: Pointer) -> u64 {
    to.address.wrapping_sub(from.address)
}

fn begin(c: &mut Call<'_>) -> LibraryResult {
    /// A page, less what `malloc` is thought to add.
    const USUAL_SIZE: i32 = 4064;
    const USUAL_ALIGNMENT: i32 = 16;
    let (stack, size, alignment) = (Obstack(c.pointer(0)?), c.int(1)?, c.int(2)?);
    let size = i64::from(if size == 0 { USUAL_SIZE } else { size });
    c.store_long(stack.0.offset(CHUNK_SIZE), size)?;
    c.store_int(
        stack.0.offset(ALIGNMENT_MASK),
        if alignment == 0 { USUAL_ALIGNMENT } else { alignment }.wrapping_sub(1),
    )?;
    for (index, field) in (3..c.parameter_count()).zip([ALLOCATE, RELEASE, EXTRA_ARGUMENT]) {
        let value = c.pointer(index)?;
        stack.set(c, field, value)?;
    }
    c.guest.write(stack.0.offset(FLAGS), &[if c.parameter_count() > 5 { PASSES_ARGUMENT } else { 0 }])?;
    stack.set(c, CHUNK, Pointer::NULL)?;
    stack.add_chunk(c, size as u64, move |c, start| {
        stack.set_object(c, start, 0)?;
        c.give(1)
    })
}

fn print(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let (stack, arguments) = (Obstack(c.pointer(0)?), Arguments::after(c, format_index)?);
    let text = format(c, format_index, arguments)?;
    let length = text.len() as u64;
    let append = move |c: &mut Call<'_>| {
        let end = stack.get(c, NEXT_FREE)?;
        c.write_bytes(end, &text)?;
        stack.set(c, NEXT_FREE, end.offset(length))?;
        c.give(length)
    };
    let room = distance(stack.get(c, NEXT_FREE)?, stack.get(c, LIMIT)?);
    if length <= room { append(c) } else { stack.move_to_new_chunk(c, length, append) }
}

#[derive(Clone, Copy)]
struct Obstack(Pointer);

impl Obstack {
    fn get(self, c: &mut Call<'_>, field: u64) -> Result<Pointer, Stop> {
        c.load_pointer(self.0.offset(field))
    }

    fn set(self, c: &mut Call<'_>, field: u64, value: Pointer) -> Result<(), Stop> {
        c.store_pointer(self.0.offset(field), value)
    }

    fn flags(self, c: &mut Call<'_>) -> Result<u8, Stop> {
        Ok(c.guest.inspect(self.0.offset(FLAGS), 1)?[0])
    }

    fn set_may_hold_empty(self, c: &mut Call<'_>, is_so: bool) -> Result<(), Stop> {
        let others = self.flags(c)? & !MAY_HOLD_EMPTY;
        c.guest.write(self.0.offset(FLAGS), &[if is_so { others | MAY_HOLD_EMPTY } else { others }])
    }

    fn set_object(self, c: &mut Call<'_>, start: Pointer, length: u64) -> Result<(), Stop> {
        self.set(c, OBJECT, start)?;
        self.set(c, NEXT_FREE, start.offset(length))
    }

    fn alignment_mask(self, c: &mut Call<'_>) -> Result<u64, Stop> {
        Ok(c.load_int(self.0.offset(ALIGNMENT_MASK))? as u64)
    }

    /// Where the first object of a chunk lies.
    fn start_of(self, c: &mut Call<'_>, chunk: Pointer) -> Result<Pointer, Stop> {
        let contents = chunk.offset(CONTENTS);
        Ok(contents.offset(contents.address.wrapping_neg() & self.alignment_mask(c)?))
    }

    /// Calls the function in the field `ALLOCATE` or `RELEASE`.
    fn call(
        self,
        c: &mut Call<'_>,
        field: u64,
        argument: Value,
        rest: impl FnOnce(&mut Call<'_>, Value) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        let (function, mut args) = (self.get(c, field)?, vec![argument]);
        if self.flags(c)? & PASSES_ARGUMENT != 0 {
            let extra = self.get(c, EXTRA_ARGUMENT)?;
            args.insert(0, c.pointer_value(extra));
        }
        c.call_back(function, args, rest)
    }

    /// Makes a new chunk the current one, and hands `rest` the place of its first object.
    fn add_chunk(
        self,
        c: &mut Call<'_>,
        size: u64,
        rest: impl FnOnce(&mut Call<'_>, Pointer) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        self.call(c, ALLOCATE, Scalar::int(64, size).into(), move |c, block| {
            let Value::Scalar(block) = block else {
                return Err(c.misuse(format_args!("has an allocator that returns no pointer")).into());
            };
            let (chunk, previous) = (Pointer::of(&block), self.get(c, CHUNK)?);
            if chunk.is_null() {
                return fail(c);
            }
            c.store_pointers(chunk, &[chunk.offset(size), previous])?;
            self.set(c, CHUNK, chunk)?;
            self.set(c, LIMIT, chunk.offset(size))?;
            let start = self.start_of(c, chunk)?;
            rest(c, start)
        })
    }

    /// Moves the growing object to a chunk with room for `more` bytes, and frees its old one if that held nothing else.
    fn move_to_new_chunk(
        self,
        c: &mut Call<'_>,
        more: u64,
        rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    ) -> LibraryResult {
        const SPARE: u64 = 100;
        let (old, object) = (self.get(c, CHUNK)?, self.get(c, OBJECT)?);
        let length = distance(object, self.get(c, NEXT_FREE)?);
        let needed = [length, length / 8, more, self.alignment_mask(c)?].into_iter().fold(SPARE, u64::wrapping_add);
        let size = c.load_long(self.0.offset(CHUNK_SIZE))?.max(needed as i64);
        self.add_chunk(c, size as u64, move |c, start| {
            c.move_bytes(start, object, length)?;
            self.set_object(c, start, length)?;
            let was_alone = self.flags(c)? & MAY_HOLD_EMPTY == 0 && self.start_of(c, old)?.address == object.address;
            self.set_may_hold_empty(c, false)?;
            if !was_alone {
                return rest(c);
            }
            let (new, older) = (self.get(c, CHUNK)?, c.load_pointer(old.offset(PREVIOUS))?);
            c.store_pointer(new.offset(PREVIOUS), older)?;
            self.call(c, RELEASE, c.pointer_value(old), |c, _| rest(c))
        })
    }

    /// Frees `chunk` and those before it, until one holds `object`.
    fn free_down_to(self, c: &mut Call<'_>, chunk: Pointer, object: Pointer) -> LibraryResult {
        if chunk.is_null() && object.is_null() {
            return c.give(());
        } else if chunk.is_null() {
            return Err(c.misuse(format_args!("gets an object that is not in the obstack")).into());
        }
        let (limit, previous) = (c.load_pointer(chunk)?, c.load_pointer(chunk.offset(PREVIOUS))?);
        if chunk.address < object.address && object.address <= limit.address {
            self.set_object(c, object, 0)?;
            self.set(c, CHUNK, chunk)?;
            self.set(c, LIMIT, limit)?;
            return c.give(());
        }
        self.set_may_hold_empty(c, true)?;
        self.call(c, RELEASE, c.pointer_value(chunk), move |c, _| self.free_down_to(c, previous, object))
    }
}

fn fail(c: &mut Call<'_>) -> LibraryResult {
    let (handler, status) = (failure_handler(c)?, failure_status(c)?);
    let handler = c.load_pointer(handler)?;
    if handler.is_null() {
        write_stream(c, StreamId::STDERR, b"memory exhausted\n")?;
        let status = c.load_int(status)?;
        return process::exit(c, status);
    }
    c.call_back(handler, Vec::new(), |c, _| Err(c.misuse(format_args!("has a failure handler that returns")).into()))
}
