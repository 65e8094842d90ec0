//! The handlers for checks of pointers, objects and calls.

use llvet_machine::{Compatibility, Pointer};
use llvet_semantics::{Rule, Stop};

use super::record::{Record, SourceType};
use super::{Verdict, handlers};
use crate::call::{Call, Table};
use crate::cxx::{other_class_at, same_type};

pub(super) const FUNCTIONS: Table = handlers! {
    "type_mismatch_v1" (Size) unfit_pointer;
    "alignment_assumption" (Size, Size, Size) assumed_alignment;
    "pointer_overflow" (Size, Size) pointer_overflow;
    "nonnull_arg" () null_argument;
    "nonnull_return_v1" (Ptr) |_, _| undefined(Rule::NonNull, "null is returned, but the function is `returns_nonnull`");
    "nullability_arg" () |_, _| Ok(Verdict::Defined("null is passed or assigned as `_Nonnull`".to_owned()));
    "nullability_return_v1" (Ptr) |_, _| Ok(Verdict::Defined("null is returned as `_Nonnull`".to_owned()));
    "builtin_unreachable" () |c, _| Err(c.guest.fatal(Rule::Unreachable, format_args!("a point that is declared unreachable was reached")));
    "missing_return" () |c, _| Err(c.guest.fatal(Rule::MissingReturn, format_args!("the function has a result, but reaches its end without `return`")));
    "function_type_mismatch" (Size) function_type;
    "function_type_mismatch_v1" (Size, Size, Size) function_type_by_name;
    "dynamic_type_cache_miss" (Size, Size) dynamic_type;
};

/// What the program does with a pointer, by clang's number for that. Each completes "... a null pointer".
const USES: [&str; 12] = [
    "a load through",
    "a store through",
    "a reference is bound through",
    "a member is accessed through",
    "a member function is called through",
    "a constructor is called on",
    "a downcast of",
    "a downcast through",
    "an upcast of",
    "a cast to a virtual base of",
    "a `_Nonnull` variable is given",
    "`dynamic_cast` or `typeid` of",
];
const NONNULL_ASSIGNMENT: u64 = 10;

fn use_numbered(number: u64) -> &'static str {
    USES.get(number as usize).copied().unwrap_or("a use of")
}

fn undefined(rule: Rule, what: impl Into<String>) -> Result<Verdict, Stop> {
    Ok(Verdict::Undefined(rule, what.into()))
}

fn unfit_pointer(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (ty, align, number) = (record.source_type(c)?, 1u64 << record.number(c, 8)?.min(63), record.number(c, 8)?);
    let (action, address) = (use_numbered(number), c.size(1)?);
    if number == NONNULL_ASSIGNMENT {
        Ok(Verdict::Defined(format!("{action} a null pointer")))
    } else if address == 0 {
        undefined(Rule::NullAccess, format!("{action} a null pointer to {ty}"))
    } else if !address.is_multiple_of(align) {
        let actual = 1u64 << address.trailing_zeros();
        undefined(Rule::Misaligned, format!("{action} a pointer with alignment {actual}, but {ty} needs {align}"))
    } else {
        undefined(Rule::OutOfBounds, format!("{action} a pointer to too few bytes for {ty}"))
    }
}

fn assumed_alignment(c: &mut Call<'_>, _: &mut Record) -> Result<Verdict, Stop> {
    let (address, assumed) = (c.size(1)?.wrapping_sub(c.size(3)?), c.size(2)?);
    let actual = 1u128 << address.trailing_zeros();
    undefined(Rule::Assume, format!("a pointer is assumed to have alignment {assumed}, but has {actual}"))
}

fn pointer_overflow(c: &mut Call<'_>, _: &mut Record) -> Result<Verdict, Stop> {
    let what = match (c.size(1)?, c.size(2)?) {
        // C2y allows it, as C++ and LLVM always have.
        (0, 0) => return Ok(Verdict::Defined("zero is added to a null pointer".to_owned())),
        (0, result) => format!("an offset of {} bytes is applied to a null pointer", result as i64),
        (base, 0) => format!("pointer arithmetic on {base:#x} gives a null pointer"),
        (base, result) => format!("pointer arithmetic on {base:#x} wraps around to {result:#x}"),
    };
    undefined(Rule::PointerOverflow, what)
}

fn null_argument(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (declared, position) = (record.place(c)?, record.number(c, 32)?);
    undefined(Rule::NonNull, format!("null is passed as argument {position}, which {declared} declares `nonnull`"))
}

fn function_type(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (ty, address) = (record.source_type(c)?, c.size(1)?);
    match c.guest.compare_function_type(&ty.to_string(), address) {
        Compatibility::Compatible => Ok(Verdict::Passed),
        Compatibility::Incompatible => undefined(Rule::FunctionType, describe_call(c, &ty, address)),
        // The call itself is still held to the function's signature in IR.
        Compatibility::Unknown => {
            let call = describe_call(c, &ty, address);
            c.guest.hint(format!("{call}; the debug info does not tell whether the two are compatible"));
            Ok(Verdict::Passed)
        }
    }
}

fn describe_call(c: &Call<'_>, ty: &SourceType, address: u64) -> String {
    let callee = c.guest.function_name(address).unwrap_or_else(|| "a function".to_owned());
    format!("{callee} is called through a pointer of type {ty}, which is not its type")
}

/// Before release 17, clang compares the addresses of two `type_info`s, and leaves their names to the handler.
fn function_type_by_name(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let types = [c.size(2)?, c.size(3)?].map(Pointer::from_address);
    if same_type(c, types)? {
        return Ok(Verdict::Passed);
    }
    let (ty, address) = (record.source_type(c)?, c.size(1)?);
    undefined(Rule::FunctionType, describe_call(c, &ty, address))
}

fn dynamic_type(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (ty, type_info, number) = (record.source_type(c)?, record.pointer(c)?, record.number(c, 8)?);
    let object = Pointer::from_address(c.size(1)?);
    let Some(actual) = other_class_at(c, object, type_info)? else { return Ok(Verdict::Passed) };
    undefined(Rule::DynamicType, format!("{} a pointer to {ty}, but the object is {actual}", use_numbered(number)))
}
