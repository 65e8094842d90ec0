//! LangF's runtime, on the machine's collected heap, and the checks of operands that `llvet run` adds to a CFG program.
//!
//! A value is one word. The integer n is 2n+1; a string points to its tagged length, which its bytes follow. Objects
//! have no headers here, so that reading one is out of bounds: their kinds are kept on the side.

use llvet_machine::{Family, Kind, Pointer};
use llvet_semantics::{Rule, Scalar, Stop};
use rustc_hash::FxHashMap;

use crate::call::{Call, LibraryResult, Table, on_unix, sig};
use crate::libc::process::{self, Process};
use crate::libc::stdio::{StreamId, flush_streams, write_stream};

const WORD: u64 = 8;
/// Zero, which is also false, unit and the empty list.
const UNIT: Pointer = Pointer::from_address(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Integer,
    Tuple { fields: u64 },
    Reference,
    String,
    Label { parameters: u64 },
}

/// What was last made at each address. An even value that is not here is a string literal.
#[derive(Clone, Default)]
struct Shapes(FxHashMap<u64, Shape>);

pub(crate) const FUNCTIONS: Table = &[
    on_unix("_langf_start", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        let entry = c.pointer(2)?;
        c.call_back(entry, Vec::new(), |c, _| c.give(0))
    })
    .calling_back(),
    on_unix("_langf_alloc", sig!(fn(Int) -> Ptr), |c| {
        let fields = u64::try_from(c.int(0)?).ok().filter(|&fields| fields > 0);
        let fields = fields.ok_or_else(|| c.misuse(format_args!("needs at least one word")))?;
        let tuple = allocate(c, Shape::Tuple { fields }, fields * WORD)?;
        c.give(tuple)
    }),
    on_unix("_langf_print", sig!(fn(Ptr) -> Ptr), |c| {
        let text = string(c, 0)?;
        write_stream(c, StreamId::STDOUT, &text)?;
        c.give(UNIT)
    }),
    on_unix("_langf_concat", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let text = [string(c, 0)?, string(c, 1)?].concat();
        give_string(c, &text)
    }),
    on_unix("_langf_intToString", sig!(fn(Ptr) -> Ptr), |c| {
        let text = integer(c, 0)?.to_string();
        give_string(c, text.as_bytes())
    }),
    on_unix("_langf_chr", sig!(fn(Ptr) -> Ptr), |c| {
        let byte = integer(c, 0)? as u8;
        give_string(c, &[byte])
    }),
    on_unix("_langf_arguments", sig!(fn() -> Ptr), |c| {
        let mut list = UNIT;
        for argument in c.state.get::<Process>().args.clone().iter().skip(1).rev() {
            let (head, cell) = (new_string(c, argument)?, allocate(c, Shape::Tuple { fields: 2 }, 2 * WORD)?);
            c.store_pointer(cell, head)?;
            c.store_pointer(cell.offset(WORD), list)?;
            list = cell;
        }
        c.give(list)
    }),
    on_unix("_langf_exit", sig!(fn(Ptr) -> Ptr), |c| {
        let status = integer(c, 0)? as u8;
        process::exit(c, status.into())
    })
    .calling_back(),
    on_unix("_langf_fail", sig!(fn(Ptr) -> Ptr), |c| {
        let line = [b"failure: ", &string(c, 0)?[..], b"\n"].concat();
        flush_streams(c.state);
        write_stream(c, StreamId::STDERR, &line)?;
        process::exit(c, 1)
    })
    .calling_back(),
    on_unix("_langf_note_reference", sig!(fn(Ptr)), |c| note(c, Shape::Reference)),
    on_unix("_langf_note_label", sig!(fn(Ptr, Size)), |c| {
        let parameters = c.size(1)?;
        note(c, Shape::Label { parameters })
    }),
    on_unix("_langf_check_integer", sig!(fn(Ptr)), |c| check(c, "an integer", |shape, _| shape == Shape::Integer)),
    on_unix("_langf_check_boolean", sig!(fn(Ptr)), |c| check(c, "a boolean", |_, word| word | 2 == 3)),
    on_unix("_langf_check_string", sig!(fn(Ptr)), |c| check(c, "a string", |shape, _| shape == Shape::String)),
    on_unix("_langf_check_reference", sig!(fn(Ptr)), |c| check(c, "a reference", |shape, _| shape == Shape::Reference)),
    on_unix("_langf_check_field", sig!(fn(Ptr, Size)), |c| {
        let index = c.size(1)?;
        let fits = |shape, _| matches!(shape, Shape::Tuple { fields } if index < fields);
        check(c, format_args!("a tuple with a field {index}"), fits)
    }),
    on_unix("_langf_check_call", sig!(fn(Ptr, Size)), |c| {
        let parameters = c.size(1)?;
        let wanted = Shape::Label { parameters };
        check(c, Described(wanted, 0), |shape, _| shape == wanted)
    }),
    on_unix("_langf_check_comparable", sig!(fn(Ptr, Ptr)), |c| {
        let (left, right) = (c.pointer(0)?, c.pointer(1)?);
        if [left, right].map(|value| shape_of(c, value)) == [Shape::String; 2] {
            c.guest.undefined(Rule::LangfOperand, format_args!("two strings are compared for equality"))?;
        }
        c.give(())
    }),
];

/// Prints the kind of a word, and an integer's value.
struct Described(Shape, u64);

impl std::fmt::Display for Described {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plural = |count| if count == 1 { "" } else { "s" };
        match self.0 {
            Shape::Integer => write!(out, "the integer {}", self.1 as i64 >> 1),
            Shape::Tuple { fields } => write!(out, "a tuple of {fields} field{}", plural(fields)),
            Shape::Reference => out.write_str("a reference"),
            Shape::String => out.write_str("a string"),
            Shape::Label { parameters } => write!(out, "a function of {parameters} parameter{}", plural(parameters)),
        }
    }
}

fn shape_of(c: &Call<'_>, value: Pointer) -> Shape {
    match value.address % 2 {
        1 => Shape::Integer,
        _ => c.state.get::<Shapes>().0.get(&value.address).copied().unwrap_or(Shape::String),
    }
}

fn note(c: &mut Call<'_>, shape: Shape) -> LibraryResult {
    let value = c.pointer(0)?;
    c.state.get_mut::<Shapes>().0.insert(value.address, shape);
    c.give(())
}

/// An argument, which must be what `fits` accepts.
fn operand(
    c: &mut Call<'_>,
    index: usize,
    wanted: impl std::fmt::Display,
    fits: impl Fn(Shape, u64) -> bool,
) -> Result<Pointer, Stop> {
    let value = c.pointer(index)?;
    let shape = shape_of(c, value);
    if !fits(shape, value.address) {
        let found = Described(shape, value.address);
        c.guest.undefined(Rule::LangfOperand, format_args!("expected {wanted}, but found {found}"))?;
    }
    Ok(value)
}

fn check(c: &mut Call<'_>, wanted: impl std::fmt::Display, fits: impl Fn(Shape, u64) -> bool) -> LibraryResult {
    operand(c, 0, wanted, fits)?;
    c.give(())
}

fn integer(c: &mut Call<'_>, index: usize) -> Result<i64, Stop> {
    Ok(operand(c, index, "an integer", |shape, _| shape == Shape::Integer)?.address as i64 >> 1)
}

fn string(c: &mut Call<'_>, index: usize) -> Result<Vec<u8>, Stop> {
    let string = operand(c, index, "a string", |shape, _| shape == Shape::String)?;
    let length = c.load_defined(string, Kind::Int(64))?.bits.low_u64() >> 1;
    Ok(c.guest.inspect(string.offset(WORD), length)?.to_vec())
}

fn allocate(c: &mut Call<'_>, shape: Shape, size: u64) -> Result<Pointer, Stop> {
    let object = c.guest.allocate(Family::Collected { scanned: shape != Shape::String }, size, WORD, false)?;
    let object =
        object.ok_or_else(|| c.guest.limit(format_args!("no address space holds an object of {size} bytes")))?;
    c.state.get_mut::<Shapes>().0.insert(object.address, shape);
    Ok(object)
}

fn new_string(c: &mut Call<'_>, text: &[u8]) -> Result<Pointer, Stop> {
    let string = allocate(c, Shape::String, WORD + text.len() as u64)?;
    c.guest.store(string, &Scalar::int(64, 2 * text.len() as u64 + 1))?;
    c.guest.write(string.offset(WORD), text)?;
    Ok(string)
}

fn give_string(c: &mut Call<'_>, text: &[u8]) -> LibraryResult {
    let string = new_string(c, text)?;
    c.give(string)
}
