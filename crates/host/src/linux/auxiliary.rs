//! The auxiliary vector: what the kernel tells a program about the machine at its start.

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use llvet_semantics::decoded::Processor;

use super::entropy::Entropy;
use super::process::{Owner, PAGE_SIZE, own_numbers};
use crate::call::Call;

/// Each `AT_` constant with its value, and then two zeros. An address among the values is exposed.
pub(crate) fn auxiliary_vector(c: &mut Call<'_>) -> Result<Vec<[u64; 2]>, Stop> {
    const HEADER_SIZE: u64 = 56;
    const PT_GNU_STACK: i64 = 0x6474_e551;
    const READ_AND_WRITE: i64 = 6;
    // No segment is loaded. The one header asks for the usual stack.
    let headers = c.variable("the headers of `AT_PHDR`", HEADER_SIZE, |c, header| {
        c.write_record(header, HEADER_SIZE, &[(0, 4, PT_GNU_STACK), (4, 4, READ_AND_WRITE), (48, 8, 16)])
    })?;
    let random = c.variable("the bytes of `AT_RANDOM`", 16, |c, random| {
        let bytes = c.state.get_mut::<Entropy>().bytes(16);
        c.guest.write(random, &bytes)
    })?;
    let mut vector = vec![
        [3, exposed(c, headers)], // PHDR
        [4, HEADER_SIZE],         // PHENT
        [5, 1],                   // PHNUM
        [6, PAGE_SIZE],           // PAGESZ
        [8, 0],                   // FLAGS
        [17, 100],                // CLKTCK
        [23, 0],                  // SECURE
        [25, exposed(c, random)], // RANDOM
        [26, 0],                  // HWCAP2
    ];
    // The real and the effective user and group.
    let Owner { user, group } = own_numbers(c);
    vector.extend((11..).zip([user, user, group, group]).map(|(key, number)| [key, u64::from(number as u32)]));
    // HWCAP of a baseline processor.
    match c.target().processor {
        Processor::X86_64 => vector.push([16, 2]),
        Processor::AArch64 => vector.push([16, 3]),
        _ => {}
    }
    vector.push([0, 0]);
    Ok(vector)
}

/// The address of a pointer, from which the program may make the pointer again.
pub(crate) fn exposed(c: &mut Call<'_>, pointer: Pointer) -> u64 {
    pointer.provenance.into_iter().for_each(|provenance| c.guest.expose(provenance));
    pointer.address
}
