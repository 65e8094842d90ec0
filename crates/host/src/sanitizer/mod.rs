//! The handlers that clang's `-fsanitize=undefined` calls when a check fails (docs/sources.md).
//!
//! A handler gets a record about the check's place and types, and the values at fault. It reports UB under a rule and
//! returns, so that a run can go on. Its `_abort` form then aborts, since the code after that call is `unreachable`.

mod arithmetic;
mod minimal;
mod objects;
mod record;

use std::fmt;

use llvet_semantics::{Rule, Stop};

use self::record::Record;
use crate::call::{Call, LibraryResult, Table, Variables, portable, sig};

pub(crate) const TABLES: &[Table] = &[arithmetic::FUNCTIONS, minimal::FUNCTIONS, objects::FUNCTIONS, WITHOUT_RECORD];

/// `-fsanitize=local-bounds` is a pass of LLVM, and knows nothing of the source.
const WITHOUT_RECORD: Table = &[
    portable("__ubsan_handle_local_out_of_bounds", sig!(fn()), |c| outside_object(c, Afterwards::Return)),
    portable("__ubsan_handle_local_out_of_bounds_abort", sig!(fn()), |c| outside_object(c, Afterwards::Abort)),
];

/// Nothing is ever put in this cache, so every check of `-fsanitize=vptr` calls its handler.
pub(crate) const VARIABLES: Variables =
    &[("__ubsan_vptr_type_cache", |c| c.variable("__ubsan_vptr_type_cache", 128 * c.word_size(), |_, _| Ok(())))];

/// What a handler makes of its arguments.
enum Verdict {
    Undefined(Rule, String),
    /// The check is for something suspicious that the language allows.
    Defined(String),
    /// The check only had to ask.
    Passed,
}

type Judge = fn(&mut Call<'_>, &mut Record) -> Result<Verdict, Stop>;

/// Declares each handler with its `_abort` form.
macro_rules! handlers {
    ($($name:literal ($($parameter:ident),*) $judge:expr;)*) => {
        &[$(
            $crate::call::portable(
                concat!("__ubsan_handle_", $name),
                $crate::call::sig!(fn(Ptr $(, $parameter)*)),
                |c| $crate::sanitizer::handle(c, $judge, $crate::sanitizer::Afterwards::Return),
            ),
            $crate::call::portable(
                concat!("__ubsan_handle_", $name, "_abort"),
                $crate::call::sig!(fn(Ptr $(, $parameter)*)),
                |c| $crate::sanitizer::handle(c, $judge, $crate::sanitizer::Afterwards::Abort),
            ),
        )*]
    };
}
use handlers;

/// What a handler does if the run goes on from its report.
#[derive(Clone, Copy)]
enum Afterwards {
    Return,
    Abort,
}

impl Afterwards {
    fn proceed(self, c: &mut Call<'_>, what: fmt::Arguments<'_>) -> LibraryResult {
        match self {
            Self::Return => c.give(()),
            Self::Abort => Err(c.guest.abort(format_args!("{what}, and the program was built to abort there")).into()),
        }
    }
}

fn handle(c: &mut Call<'_>, judge: Judge, afterwards: Afterwards) -> LibraryResult {
    let mut record = Record::at(c.pointer(0)?);
    let place = record.place(c)?;
    let what = match judge(c, &mut record)? {
        Verdict::Passed => return c.give(()),
        Verdict::Undefined(rule, what) => {
            c.guest.undefined(rule, format_args!("{what}"))?;
            what
        }
        Verdict::Defined(what) => {
            // Without the values, so that a loop gives one hint.
            c.guest.hint(format!("{place}: {what}, which is not undefined behaviour"));
            what
        }
    };
    afterwards.proceed(c, format_args!("{what}"))
}

fn outside_object(c: &mut Call<'_>, afterwards: Afterwards) -> LibraryResult {
    let what = format_args!("a sanitizer's check found an access outside its object");
    c.guest.undefined(Rule::OutOfBounds, what)?;
    afterwards.proceed(c, what)
}
