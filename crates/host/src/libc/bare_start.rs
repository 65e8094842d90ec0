//! The start of a program that does not go through the C library's `main`.

use llvet_machine::{PROGRAM_START, Pointer};

use super::environment::Environment;
use super::process::Process;
use crate::call::{Call, LibraryResult, Table, on_linux64, sig};
use crate::linux::auxiliary::{auxiliary_vector, exposed};

pub(crate) const FUNCTIONS: Table = &[on_linux64(PROGRAM_START, sig!(fn(Ptr)), start).calling_back()];

/// Calls a function with the address of the first stack: `argc`, the arguments, the environment and the auxiliary vector.
fn start(c: &mut Call<'_>) -> LibraryResult {
    let (function, args) = (c.pointer(0)?, c.state.get::<Process>().args.clone());
    let variables = c.state.get::<Environment>().0.iter().map(|(name, value)| [name, &b"="[..], value].concat());
    let mut words = vec![args.len() as u64];
    for (name, strings) in [("an argument", args), ("a variable of the environment", variables.collect())] {
        for text in strings {
            let text = c.define_text(name, &text)?;
            words.push(exposed(c, text));
        }
        words.push(0);
    }
    words.extend(auxiliary_vector(c)?.into_iter().flatten());
    let words: Vec<_> = words.into_iter().map(Pointer::from_address).collect();
    let stack = c.define_pointers("the program's first stack", &words)?;
    c.call_back(function, vec![c.pointer_value(stack)], |c, _| c.give(()))
}
