//! The `main` of a libFuzzer harness: it runs the harness once on each input that its arguments name.
//!
//! The inputs are read through the program's own file system, so they need the same permission as any other file.

mod corpus;
mod flags;

use llvet_machine::{FUZZ_INITIALIZER, Family, Pointer};
use llvet_semantics::{Byte, Scalar, Stop, Value};

use self::corpus::Input;
use self::flags::Request;
use super::heap::ALIGNMENT;
use crate::call::{Call, LibraryResult, Targets};
use crate::linux::process::{FuzzingProcess, process_id};

/// What follows the last input.
pub(super) type Ending = fn(&mut Call<'_>, i32) -> LibraryResult;

/// The inputs that have not run yet.
#[derive(Clone)]
struct Replay {
    target: Pointer,
    inputs: std::vec::IntoIter<Input>,
    longest: u64,
    ending: Ending,
}

/// Runs the function `target`. `args` are those of `main`, which the initialiser may change.
pub(super) fn start(c: &mut Call<'_>, target: Pointer, args: &[Value], ending: Ending) -> LibraryResult {
    c.require_target(Targets::Linux64)?;
    let (count, vector) = (c.guest.define_variable("argc", 4, 4)?, c.guest.define_variable("&argv", 8, 8)?);
    c.guest.store(count, args[0].scalar())?;
    c.guest.store(vector, args[1].scalar())?;
    let replay = move |c: &mut Call<'_>| {
        let words = read_arguments(c, count, vector)?;
        let request = Request::parse(&words).map_err(|why| c.guest.refuse(format_args!("{why}")))?;
        if request.wants_new_inputs {
            c.guest.hint(
                "llvet runs each input once, and makes no new ones, whatever `-runs` or a time limit says".into(),
            );
        }
        let inputs = corpus::list(c, &request.paths)?.into_iter();
        Replay { target, inputs, longest: request.longest, ending }.resume(c)
    };
    match c.guest.symbol(FUZZ_INITIALIZER) {
        Some(function) => {
            c.call_back(function, vec![c.pointer_value(count), c.pointer_value(vector)], move |c, _| replay(c))
        }
        None => replay(c),
    }
}

/// Those after the program's name.
fn read_arguments(c: &mut Call<'_>, count: Pointer, vector: Pointer) -> Result<Vec<Vec<u8>>, Stop> {
    let (count, vector) = (c.load_int(count)?, c.load_pointer(vector)?);
    let read = |index| {
        let word = c.load_pointer(vector.offset(8 * index as u64))?;
        c.text(word).map(<[u8]>::to_vec)
    };
    (1..count).map(read).collect()
}

impl Replay {
    fn resume(mut self, c: &mut Call<'_>) -> LibraryResult {
        let Some(input) = self.inputs.next() else {
            c.guest.name_input(None);
            return (self.ending)(c, 0);
        };
        c.guest.name_input(Some(input.name()));
        let bytes = input.read(c, self.longest)?;
        let size = bytes.len() as u64;
        let Some(block) = c.guest.allocate(Family::NewArray, size, ALIGNMENT, false)? else {
            return Err(c.guest.limit(format_args!("there is no memory for the input")).into());
        };
        c.write_bytes(block, &bytes)?;
        let args = vec![c.pointer_value(block), Scalar::int(64, size).into()];
        c.state.set(FuzzingProcess(Some(process_id(c))));
        c.call_back(self.target, args, move |c, _| {
            c.state.set(FuzzingProcess(None));
            // libFuzzer too compares the input afterwards, and ends the run.
            if size > 0 && !c.guest.read(block, size)?.into_iter().eq(bytes.into_iter().map(Byte::defined)) {
                return Err(c.guest.abort(format_args!("the fuzz target has overwritten its `const` input")).into());
            }
            c.guest.free(Family::NewArray, block, None)?;
            self.resume(c)
        })
    }
}
