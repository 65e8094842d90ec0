//! `filesystem_error`, and the two ways in which an operation reports a failure.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::owner::{CONTENTS, SharedPointer};
use super::path;
use crate::call::{Call, Errno, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::WORD;
use crate::cxx::category::{Category, Code};
use crate::cxx::names::Members;
use crate::cxx::throw::{CODE, set_message, throw_made};
use crate::cxx::{classes, errors};

const CLASS: &str = "{filesystem}16filesystem_error";
/// The pointer to what copies of an exception share: two paths, and then the text of `what`.
const DETAILS: u64 = CODE + 2 * WORD;
const DETAILS_CLASS: &str = "St26__filesystem_error_details";
const WHAT: u64 = 2 * path::SIZE;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        CLASS,
        &[
            on_linux64("C1ERKN{string}ESt10error_code", sig!(fn(Ptr, Ptr, Int, Ptr)), construct),
            on_linux64("C1ERKN{string}ERKNS0_4pathESt10error_code", sig!(fn(Ptr, Ptr, Ptr, Int, Ptr)), construct),
            on_linux64(
                "C1ERKN{string}ERKNS0_4pathESC_St10error_code",
                sig!(fn(Ptr, Ptr, Ptr, Ptr, Int, Ptr)),
                construct,
            ),
            on_linux64("D1Ev", sig!(fn(Ptr)), |c| {
                errors::destroy(c)?;
                SharedPointer(c.field(DETAILS)?).reset(c, |c, ()| c.give(()))
            }),
            on_linux64("5path1Ev", sig!(fn(Ptr) -> Ptr), |c| give_detail(c, 0)),
            on_linux64("5path2Ev", sig!(fn(Ptr) -> Ptr), |c| give_detail(c, path::SIZE)),
            on_linux64("4whatEv", sig!(fn(Ptr) -> Ptr), |c| give_detail(c, WHAT)),
        ],
    ),
    (
        DETAILS_CLASS,
        &[on_linux64("10_M_disposeEv", sig!(fn(Ptr)), |c| {
            let paths = c.field(CONTENTS)?;
            path::destroy_private(c, paths)?;
            path::destroy_private(c, paths.offset(path::SIZE))?;
            c.give(())
        })],
    ),
];

/// Why an operation ended early.
#[derive(Clone)]
pub(super) enum Error {
    /// What a `filesystem_error` would hold.
    Reported {
        errno: Errno,
        context: &'static str,
        paths: Vec<Vec<u8>>,
    },
    Other(Failure),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Other(stop.into())
    }
}

pub(super) trait Context<T> {
    /// Says what an exception for an error number is to name.
    fn context(self, context: &'static str, paths: &[&[u8]]) -> Result<T, Error>;
}

impl<T> Context<T> for Result<T, Failure> {
    fn context(self, context: &'static str, paths: &[&[u8]]) -> Result<T, Error> {
        self.map_err(|failure| match failure {
            Failure::Errno(errno) => {
                Error::Reported { errno, context, paths: paths.iter().map(|path| path.to_vec()).collect() }
            }
            other => Error::Other(other),
        })
    }
}

/// Where the caller wants an error: in an `error_code`, or else as an exception.
#[derive(Clone, Copy)]
pub(super) struct Reporter(pub(super) Option<Pointer>);

impl Reporter {
    /// Reports any error, and gives `None` if it was one.
    pub(super) fn settle<T>(self, c: &mut Call<'_>, result: Result<T, Error>) -> Result<Option<T>, Failure> {
        let (errno, context, paths) = match result {
            Ok(value) => {
                self.0.map(|to| Code { category: Category::System, value: 0 }.store(c, to)).transpose()?;
                return Ok(Some(value));
            }
            Err(Error::Other(failure)) => return Err(failure),
            Err(Error::Reported { errno, context, paths }) => (errno, context, paths),
        };
        let code = Code { category: Category::Generic, value: errno.0 };
        match self.0 {
            Some(to) => Ok(code.store(c, to).map(|()| None)?),
            None => Err(throw_made(c, CLASS, |c, object| fill(c, object, context.as_bytes(), &paths, code))),
        }
    }
}

fn fill(c: &mut Call<'_>, this: Pointer, context: &[u8], paths: &[Vec<u8>], code: Code) -> Result<(), Stop> {
    let message = [context, b": ", code.message().as_bytes()].concat();
    set_message(c, this, &message)?;
    code.store(c, this.offset(CODE))?;
    let mut what = [b"filesystem error: ", &message[..]].concat();
    for path in paths {
        what.extend([b" [", &path[..], b"]"].concat());
    }
    let block = SharedPointer(this.offset(DETAILS)).construct(c, DETAILS_CLASS, WHAT + what.len() as u64 + 1)?;
    for index in 0..2 {
        let place = block.offset(CONTENTS + index as u64 * path::SIZE);
        path::construct_private(c, place, paths.get(index).map_or(&[], Vec::as_slice))?;
    }
    c.write_text(block.offset(CONTENTS + WHAT), &what)
}

/// The arguments are a string, up to two paths, and a code's value and category.
fn construct(c: &mut Call<'_>) -> LibraryResult {
    let (this, context, code_index) = (c.pointer(0)?, path::argument(c, 1)?, c.parameter_count() - 2);
    let paths = (2..code_index).map(|index| path::argument(c, index)).collect::<Result<Vec<_>, _>>()?;
    let (value, category) = (c.int(code_index)?, c.pointer(code_index + 1)?);
    let code = Code { category: Category::at(c, category)?, value };
    classes::set_class(c, this, CLASS)?;
    fill(c, this, &context, &paths, code)?;
    c.give(())
}

fn give_detail(c: &mut Call<'_>, offset: u64) -> LibraryResult {
    let field = c.field(DETAILS)?;
    let details = c.load_pointer(field)?;
    c.give(details.offset(offset))
}
