//! What the kernel hands to a program at its start, for runtimes that do not go through the C library's `main`.

use llvet_machine::{PROGRAM_START, Pointer};
use llvet_semantics::Stop;

use super::environment::Environment;
use super::process::Process;
use crate::call::{Call, LibraryResult, Table, on_linux64, sig};
use crate::linux::entropy::Entropy;
use crate::linux::process::{PAGE_SIZE, USER};

pub(crate) const FUNCTIONS: Table = &[on_linux64(PROGRAM_START, sig!(fn(Ptr)), start).calling_back()];

/// The auxiliary vector: each `AT_` constant with its value, which may be an address.
pub(super) fn auxiliary_vector(c: &mut Call<'_>) -> Result<Vec<(u64, Pointer)>, Stop> {
    const HEADER_SIZE: u64 = 56;
    const PT_GNU_STACK: i64 = 0x6474_e551;
    const READ_AND_WRITE: i64 = 6;
    // No segment is loaded. The one header asks for the usual stack.
    let headers = c.variable("the program's headers", HEADER_SIZE, |c, header| {
        c.write_record(header, HEADER_SIZE, &[(0, 4, PT_GNU_STACK), (4, 4, READ_AND_WRITE), (48, 8, 16)])
    })?;
    let random = c.variable("the program's random bytes", 16, |c, random| {
        let bytes = c.state.get_mut::<Entropy>().bytes(16);
        c.guest.write(random, &bytes)
    })?;
    // `AT_PHENT`, `AT_PHNUM`, `AT_PAGESZ`, `AT_CLKTCK` and `AT_SECURE`; then the real and effective user and group.
    let numbers = [(4, HEADER_SIZE), (5, 1), (6, PAGE_SIZE), (17, 100), (23, 0)];
    let numbers = numbers.into_iter().chain((11..=14).map(|key| (key, USER as u64)));
    Ok(numbers.map(|(key, value)| (key, Pointer::from_address(value))).chain([(3, headers), (25, random)]).collect())
}

/// Calls a function with the address of the first stack: `argc`, the arguments, the environment and the auxiliary vector.
fn start(c: &mut Call<'_>) -> LibraryResult {
    let (function, args) = (c.pointer(0)?, c.state.get::<Process>().args.clone());
    let variables = c.state.get::<Environment>().0.iter().map(|(name, value)| [name, &b"="[..], value].concat());
    let mut words = vec![Pointer::from_address(args.len() as u64)];
    for (name, strings) in [("an argument", args), ("a variable of the environment", variables.collect())] {
        for text in strings {
            words.push(c.define_text(name, &text)?);
        }
        words.push(Pointer::NULL);
    }
    for (key, value) in auxiliary_vector(c)?.into_iter().chain([(0, Pointer::NULL)]) {
        words.extend([Pointer::from_address(key), value]);
    }
    // The program may read any of them as a number.
    words.iter().filter_map(|word| word.provenance).for_each(|provenance| c.guest.expose(provenance));
    let stack = c.define_pointers("the program's first stack", &words)?;
    c.call_back(function, vec![c.pointer_value(stack)], |c, _| c.give(()))
}
