//! Small structures that are passed by value.
//!
//! A signature lists their members one by one, as clang passes them on x86-64. AArch64 and RISC-V pass one array of whole
//! registers instead, and rustc one aggregate, so such a call is put into the declared form before it is checked.

use llvet_machine::{HostCall, Kind, Reply};
use llvet_semantics::decoded::Processor;
use llvet_semantics::{Scalar, Value, resize};

use super::signature::Type;
use super::{Call, LibraryResult};

impl Call<'_> {
    /// Checks and runs a call that does not match its declaration exactly.
    #[inline(never)]
    pub(super) fn enter_unusual(&mut self) -> LibraryResult {
        let body = self.function.declaration.body;
        let is_x86_64 = self.target().processor == Processor::X86_64;
        // rustc spells the two floats in one register as a `double`.
        let joins_floats = is_x86_64 && self.signature().result == Type::FloatComplex && self.result == Kind::Float(64);
        let may_differ = match self.target().processor {
            Processor::AArch64 | Processor::RiscV64 => true,
            _ => joins_floats || (is_x86_64 && self.signature().takes_structure() && !self.name().is_mangled()),
        };
        if !may_differ {
            self.check_closely()?;
            return body(self);
        }
        let (args, kinds) = self.spread_structures();
        let spread =
            HostCall { args: &args, kinds: &kinds, result: if joins_floats { Kind::Other } else { self.result } };
        let mut call = Call::new(self.state, self.guest, self.function, spread);
        call.check_closely()?;
        match body(&mut call)? {
            Reply::Return(pair) if joins_floats => Ok(Reply::Return(join_floats(&pair))),
            reply => Ok(reply),
        }
    }

    fn spread_structures(&self) -> (Vec<Value>, Vec<Kind>) {
        let signature = self.signature();
        // A C++ name spells its parameters, so a register that is wider than its parameter holds a structure.
        let is_cxx = self.name().is_mangled();
        let mut spread: Vec<(Value, Kind)> = Vec::new();
        for (arg, &kind) in self.args.iter().zip(self.kinds) {
            if (signature.parameters.get(spread.len()), kind) == (Some(&Type::FloatComplex), Kind::Float(64))
                && self.target().processor == Processor::X86_64
            {
                spread.push((split_floats(arg.scalar()), Kind::Other));
                continue;
            }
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

/// The two floats in a register. Both must be defined, so one that is not stands for itself in each.
fn split_floats(register: &Scalar) -> Value {
    let half = |shift: u32| match register.origin() {
        None => Scalar::int(32, register.bits.low_u64() >> shift).into(),
        Some(_) => register.clone().into(),
    };
    Value::List(vec![half(0), half(32)])
}

fn join_floats(pair: &Value) -> Value {
    Scalar::int(64, pair.parts().iter().rev().fold(0, |high, part| high << 32 | part.scalar().bits.low_u64())).into()
}
