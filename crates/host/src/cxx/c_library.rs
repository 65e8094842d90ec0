//! Calls the C library as libstdc++ does, for the functions that return at once.

use llvet_machine::{HostCall, Kind, Pointer, Reply};
use llvet_semantics::{Stop, Value};

use super::abi::{Symbols, address, int, long};
use crate::call::{Call, Failure, Type};
use crate::libc;

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    /// A string, which the function gets a copy of.
    Text(&'a [u8]),
    Int(i32),
    Long(i64),
    Address(Pointer),
}

/// Gives what the function returns, as a pointer also if it is an integer.
pub(super) fn call(c: &mut Call<'_>, name: &str, arguments: &[Argument]) -> Result<Pointer, Failure> {
    run(c, name, arguments).map(|(result, _)| result)
}

/// The same, for a function that sets `errno` when it returns null or -1.
pub(super) fn checked(c: &mut Call<'_>, name: &str, arguments: &[Argument]) -> Result<Pointer, Failure> {
    let (result, ty) = run(c, name, arguments)?;
    let has_failed = if ty == Type::Ptr { result.is_null() } else { result.address == u64::MAX };
    if has_failed { Err(c.errno()?.into()) } else { Ok(result) }
}

/// The `FILE *` in `stdin`, `stdout` or `stderr`.
pub(super) fn standard_file(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    let mut variables = libc::VARIABLES.iter().copied().flatten();
    let found = variables.find(|(names, _)| names.split_ascii_whitespace().any(|alias| alias == name));
    let variable = found.expect("the C library has the standard streams").1(c)?;
    c.load_pointer(variable)
}

/// Lends `work` a block of `size` bytes.
pub(super) fn with_block<T>(
    c: &mut Call<'_>,
    size: u64,
    work: impl FnOnce(&mut Call<'_>, Pointer) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let block = c.private_block(size)?;
    let result = work(c, block);
    if !matches!(result, Err(Failure::Stop)) {
        c.free_private_block(block)?;
    }
    result
}

fn run(c: &mut Call<'_>, name: &str, arguments: &[Argument]) -> Result<(Pointer, Type), Failure> {
    let Some(function) = (c.state.get::<Symbols>().find_c_function)(name) else {
        return Err(c.unsupported(format_args!("needs `{name}`")).into());
    };
    let (mut args, mut kinds, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    for &argument in arguments {
        let (value, kind) = match argument {
            Argument::Text(text) => {
                let copy = c.private_block(text.len() as u64 + 1)?;
                c.write_text(copy, text)?;
                copies.push(copy);
                (address(copy), Kind::Pointer)
            }
            Argument::Int(value) => (int(value), Kind::Int(32)),
            Argument::Long(value) => (long(value), Kind::Int(64)),
            Argument::Address(pointer) => (address(pointer), Kind::Pointer),
        };
        args.push(value);
        kinds.push(kind);
    }
    let call = HostCall { args: &args, kinds: &kinds, result: Kind::Other };
    let reply = Call::new(c.state, c.guest, function, call).run(Call::enter)?;
    copies.into_iter().try_for_each(|copy| c.free_private_block(copy))?;
    let result = match reply {
        Reply::Return(Value::Scalar(scalar)) => Pointer::of(&scalar),
        Reply::Return(_) => Pointer::NULL,
        Reply::Exit(_) => return Err(c.divert(Ok(reply))),
        _ => return Err(c.unsupported(format_args!("where `{name}` must wait or call the program")).into()),
    };
    Ok((result, function.declaration.signature.result))
}
