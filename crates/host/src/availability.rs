//! Which functions the library has on a target.

use llvet_machine::Kind;
use llvet_semantics::decoded::Triple;

use crate::call::{ByteOrder, Target, Type};
use crate::system::declaration_of;

/// Whether the library has this function on the target, and knows how its parameters and its result are passed there.
pub fn runs_on(name: &str, triple: Triple, pointer_width: u32, is_big_endian: bool) -> bool {
    let target = Target::of(triple, pointer_width, if is_big_endian { ByteOrder::Big } else { ByteOrder::Little });
    declaration_of(name).is_some_and(|declaration| {
        let mut types = declaration.signature.parameters.iter().chain([&declaration.signature.result]);
        target.is_among(declaration.targets) && types.all(|&ty| ty == Type::Void || target.kind_of(ty) != Kind::Void)
    })
}
