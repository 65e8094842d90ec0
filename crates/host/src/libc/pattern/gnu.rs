//! GNU's functions for regular expressions: `re_compile_pattern`, `re_search` and their kin.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::compiled::{Record, Request, offsets_of};
use super::search::Spans;
use super::syntax::{MESSAGES, Syntax};
use crate::call::{Call, Failure, LibraryResult, Table, Variables, on_linux64, sig};
use crate::libc::heap::realloc;

pub(crate) const VARIABLES: Variables = &[("re_syntax_options", syntax_variable)];

pub(super) const FUNCTIONS: Table = &[
    on_linux64("re_set_syntax", sig!(fn(Long) -> Long), |c| {
        let (syntax, variable) = (c.long(0)?, syntax_variable(c)?);
        let old = c.load_long(variable)?;
        c.store_long(variable, syntax)?;
        c.give(old)
    }),
    on_linux64("re_compile_pattern", sig!(fn(Ptr, Size, Ptr) -> Ptr), compile),
    // The map only makes glibc's search faster, and is left as it is.
    on_linux64("re_compile_fastmap", sig!(fn(Ptr) -> Int), |c| {
        Record(c.pointer(0)?).expression(c)?;
        c.give(0)
    }),
    on_linux64("re_search", sig!(fn(Ptr, Ptr, Int, Int, Int, Ptr) -> Int), |c| {
        let (range, registers) = (c.int(4)?, c.pointer(5)?);
        let found = search(c, range, registers)?;
        c.give(found.map_or(-1, |[start, _]| start))
    }),
    on_linux64("re_match", sig!(fn(Ptr, Ptr, Int, Int, Ptr) -> Int), |c| {
        let registers = c.pointer(4)?;
        let found = search(c, 0, registers)?;
        c.give(found.map_or(-1, |[start, end]| end - start))
    }),
    on_linux64("re_set_registers", sig!(fn(Ptr, Ptr, Int, Ptr, Ptr)), |c| {
        let (record, registers, count) = (Record(c.pointer(0)?), c.pointer(1)?, c.int(2)?);
        let arrays = if count == 0 { [Pointer::NULL; 2] } else { [c.pointer(3)?, c.pointer(4)?] };
        let options = record.options(c)? & !ARRAYS;
        record.set_options(c, options | if count == 0 { NO_ARRAYS } else { GROWING_ARRAYS })?;
        c.store_int(registers, count)?;
        c.store_pointers(registers.offset(STARTS), &arrays)?;
        c.give(())
    }),
];

/// The bits of a record's options that say what a `struct re_registers` holds.
const ARRAYS: u8 = 3 << 1;
const NO_ARRAYS: u8 = 0;
const GROWING_ARRAYS: u8 = 1 << 1;
/// The members of that structure after its count.
const STARTS: u64 = 8;
const ENDS: u64 = 16;

fn syntax_variable(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    const NAME: &str = "re_syntax_options";
    c.existing_variable(NAME)
        .or_else(|| c.adopt_variable(NAME, NAME))
        .map_or_else(|| c.variable(NAME, 8, |_, _| Ok(())), Ok)
}

fn compile(c: &mut Call<'_>) -> LibraryResult {
    let (start, length, record, variable) = (c.pointer(0)?, c.size(1)?, Record(c.pointer(2)?), syntax_variable(c)?);
    let (text, syntax) = (c.outgoing_bytes(start, length)?, Syntax(c.load_long(variable)? as u64));
    if !c.load_pointer(record.0.offset(Record::TRANSLATION))?.is_null() {
        return Err(c.unsupported(format_args!("with a table of translations")).into());
    }
    record.drop_expression(c)?;
    record.set_options(c, Record::NEWLINES | if syntax.has(Syntax::NO_GROUPS) { Record::NO_GROUPS } else { 0 })?;
    let Some(error) = record.compile(c, &text, syntax)? else { return c.give(Pointer::NULL) };
    let message = c.constant_text(MESSAGES[error as usize].as_bytes())?;
    c.give(message)
}

/// The first four arguments are the record, the text, its length and the start. Gives the match's start and end.
fn search(c: &mut Call<'_>, range: i32, registers: Pointer) -> Result<Option<[i32; 2]>, Failure> {
    let (record, start, length, first) = (Record(c.pointer(0)?), c.pointer(1)?, c.int(2)?, c.int(3)?);
    if !(0..=length).contains(&first) {
        return Ok(None);
    }
    let (expression, options, text) =
        (record.expression(c)?, record.options(c)?, c.outgoing_bytes(start, length as u64)?);
    let (last, wants_groups) = (
        first.saturating_add(range).clamp(0, length) as usize,
        !registers.is_null() && options & Record::NO_GROUPS == 0,
    );
    let request = Request { text: &text, first: first as usize, last, options, wants_groups };
    let Some(spans) = expression.find(c, &request)? else { return Ok(None) };
    if wants_groups {
        store_registers(c, record, registers, &spans)?;
    }
    Ok(Some(offsets_of(&spans, 0)))
}

fn store_registers(c: &mut Call<'_>, record: Record, registers: Pointer, spans: &Spans) -> Result<(), Failure> {
    // There is room for one more, whose -1 marks the end.
    let (options, needed) = (record.options(c)?, spans.len() as i32 + 1);
    if options & ARRAYS == NO_ARRAYS {
        c.write_record(registers, 4, &[])?;
        c.store_pointers(registers.offset(STARTS), &[Pointer::NULL; 2])?;
        record.set_options(c, options | GROWING_ARRAYS)?;
    }
    let grows = options & ARRAYS <= GROWING_ARRAYS && c.load_int(registers)? < needed;
    if grows {
        c.store_int(registers, needed)?;
    }
    for (side, member) in [STARTS, ENDS].map(|offset| registers.offset(offset)).into_iter().enumerate() {
        let mut array = c.load_pointer(member)?;
        if grows {
            array = realloc(c, array, 4 * needed as u64)?;
            c.store_pointer(member, array)?;
        }
        for group in 0..c.load_int(registers)? as u32 {
            c.store_int(array.offset(4 * u64::from(group)), offsets_of(spans, group.into())[side])?;
        }
    }
    Ok(())
}
