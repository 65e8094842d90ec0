//! Small structures that are passed by value.
//!
//! A signature lists their members one by one, as x86-64 passes them. AArch64 and RISC-V pass one array of whole
//! registers instead, so such a call is put into the declared form before it is checked.

use llvet_machine::{HostCall, Kind};
use llvet_semantics::decoded::Processor;
use llvet_semantics::{Value, resize};

use super::signature::Type;
use super::{Call, LibraryResult};

impl Call<'_> {
    /// Checks and runs a call that does not match its declaration exactly.
    #[inline(never)]
    pub(super) fn enter_unusual(&mut self) -> LibraryResult {
        let body = self.function.declaration.body;
        if !matches!(self.target().processor, Processor::AArch64 | Processor::RiscV64) {
            self.check_closely()?;
            return body(self);
        }
        let (args, kinds) = self.spread_structures();
        let spread = HostCall { args: &args, kinds: &kinds, result: self.result };
        let mut call = Call::new(self.state, self.guest, self.function, spread);
        call.check_closely()?;
        body(&mut call)
    }

    fn spread_structures(&self) -> (Vec<Value>, Vec<Kind>) {
        let signature = self.signature();
        // A C++ name spells its parameters, so a register that is wider than its parameter holds a structure.
        let is_cxx = self.name().is_mangled();
        let mut spread: Vec<(Value, Kind)> = Vec::new();
        for (arg, &kind) in self.args.iter().zip(self.kinds) {
            let is_array = matches!(arg.parts(), [Value::Scalar(_), Value::Scalar(_)]);
            let holds_members = match signature.parameters.get(spread.len()) {
                None | Some(Type::FloatComplex | Type::LongComplex) => false,
                Some(_) if is_array => is_cxx || signature.takes_structure(),
                Some(_) => is_cxx && kind == Kind::Int(64),
            };
            if !holds_members {
                spread.push((arg.clone(), kind));
                continue;
            }
            for register in arg.parts().iter().map(Value::scalar) {
                let declared = signature.parameters.get(spread.len()).map(|&ty| self.target().kind_of(ty));
                spread.push(match declared {
                    Some(Kind::Int(width)) if width < register.width() => {
                        (resize(register, width).into(), Kind::Int(width))
                    }
                    Some(Kind::Float(width)) if width == register.width() => {
                        (register.clone().into(), Kind::Float(width))
                    }
                    _ => (register.clone().into(), Kind::Int(register.width())),
                });
            }
        }
        spread.into_iter().unzip()
    }
}
