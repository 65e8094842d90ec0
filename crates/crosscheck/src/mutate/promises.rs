//! Adds attributes to definitions and calls.

use llvet_ir::{
    Access, Align, Attribute, AttributeKind, AttributeList, AttributeSet, CaptureComponents, Captures, InstKind,
    MemoryEffects, MemoryLocation, TailKind, Type,
};

use super::{Editor, is_working_call};

/// What a mutant may say of a function or a call.
pub fn function_promises() -> Vec<Attribute> {
    let mut promises = vec![Attribute::Flag(AttributeKind::NoFree), Attribute::Flag(AttributeKind::NoRecurse)];
    for &arguments in Access::ALL {
        for &others in Access::ALL {
            let effects = MemoryEffects::uniform(others).with(MemoryLocation::Argument, arguments);
            promises.extend((effects != MemoryEffects::ANY).then_some(Attribute::Memory(effects)));
        }
    }
    promises
}

/// What a mutant may say of the use of a pointer parameter.
pub fn parameter_promises() -> Vec<Attribute> {
    use AttributeKind::{DeadOnReturn, NoAlias, NoFree, ReadNone, ReadOnly, Returned, WriteOnly};
    let address = CaptureComponents { address_is_null: true, address: true, ..CaptureComponents::NONE };
    let reading = CaptureComponents { read_provenance: true, ..address };
    let mut promises =
        [NoAlias, ReadOnly, ReadNone, WriteOnly, NoFree, DeadOnReturn, Returned].map(Attribute::Flag).to_vec();
    promises.extend([
        Attribute::Captures(Captures::NONE),
        Attribute::Captures(Captures { other: address, ret: address }),
        Attribute::Captures(Captures { other: reading, ret: reading }),
        Attribute::Captures(Captures { other: CaptureComponents::NONE, ret: CaptureComponents::ALL }),
        Attribute::DeadOnReturn(8),
        Attribute::Initializes([(0, 8)].into()),
        Attribute::Initializes([(4, 12), (16, 24)].into()),
    ]);
    promises
}

/// A definition's or a call's attributes, with the types that they are about.
struct Signature<'a> {
    attributes: &'a mut AttributeList,
    result: Type,
    params: Vec<Type>,
}

impl Editor<'_> {
    pub(super) fn promise_of_function(&mut self) -> Option<()> {
        let promise = match self.rng.u8(..18) {
            0 => Attribute::Flag(AttributeKind::NoReturn),
            1..=2 => Attribute::Flag(AttributeKind::NoFree),
            3..=4 => Attribute::Flag(AttributeKind::NoRecurse),
            5 => Attribute::Flag(AttributeKind::NoSync),
            6 => Attribute::Flag(AttributeKind::NoCreateUndefOrPoison),
            _ => self.rng.choice(function_promises())?,
        };
        self.edit_signature(|editor, signature| {
            editor.add(&mut signature.attributes.function, vec![promise]);
            Some(())
        })
    }

    pub(super) fn promise_of_parameter(&mut self) -> Option<()> {
        self.edit_signature(|editor, signature| {
            let pointers: Vec<_> =
                (0..signature.params.len()).filter(|&it| signature.params[it] == Type::PTR).collect();
            let (index, promises) = if editor.rng.u8(..5) == 0 {
                let index = editor.rng.choice(0..signature.params.len())?;
                (index, editor.promises_of_value(signature.params[index])?)
            } else {
                // `noalias` is the hardest to break by chance.
                let noalias = [const { Attribute::Flag(AttributeKind::NoAlias) }; 4];
                let promise = editor.rng.choice([parameter_promises(), noalias.to_vec()].concat())?;
                (editor.rng.choice(pointers)?, vec![promise])
            };
            let mut set = signature.attributes.param(index);
            editor.add(&mut set, promises);
            signature.attributes.set_param(index, set);
            Some(())
        })
    }

    pub(super) fn promise_of_result(&mut self) -> Option<()> {
        self.edit_signature(|editor, signature| {
            let size = signature.params.iter().position(|&ty| editor.module.types.int_width(ty).is_some());
            if let Some(size) = size.filter(|_| signature.result == Type::PTR && editor.rng.bool()) {
                editor.add(
                    &mut signature.attributes.function,
                    vec![Attribute::AllocSize { size: size as u32, count: None }],
                );
                return Some(());
            }
            let promises = match signature.result {
                Type::PTR if editor.rng.bool() => vec![Attribute::Flag(AttributeKind::NoAlias)],
                ty => editor.promises_of_value(ty)?,
            };
            editor.add(&mut signature.attributes.result, promises);
            Some(())
        })
    }

    pub(super) fn mark_tail_call(&mut self) -> Option<()> {
        let inst = self.any_inst(|module, kind| {
            is_working_call(module, kind) && matches!(kind, InstKind::Call { call } if call.tail.is_none())
        })?;
        self.function[inst].kind.as_call_mut()?.tail = Some(TailKind::Tail);
        Some(())
    }

    /// Edits the function's own signature, or that of one of its calls.
    fn edit_signature(&mut self, edit: impl FnOnce(&mut Self, Signature<'_>) -> Option<()>) -> Option<()> {
        let Some(inst) = self.any_inst(is_working_call).filter(|_| self.rng.bool()) else {
            let mut attributes = self.function.attributes.clone();
            let params = self.function.params.iter().map(|param| param.ty).collect();
            edit(self, Signature { attributes: &mut attributes, result: self.function.result, params })?;
            self.function.attributes = attributes;
            return Some(());
        };
        let call = self.function[inst].kind.as_call()?;
        let mut attributes = call.attributes.clone();
        let params = call.args.iter().map(|&arg| self.module.type_of(self.function, arg)).collect();
        edit(self, Signature { attributes: &mut attributes, result: self.function[inst].ty, params })?;
        self.function[inst].kind.as_call_mut()?.attributes = attributes;
        Some(())
    }

    /// A claim about a value, at times with the `noundef` that turns its poison into UB.
    fn promises_of_value(&mut self, ty: Type) -> Option<Vec<Attribute>> {
        let claim = if ty == Type::PTR {
            match self.rng.u8(..4) {
                0 => Attribute::Flag(AttributeKind::NonNull),
                1 => Attribute::Align(Align::at_least(8 << self.rng.u32(..5))),
                2 => Attribute::Dereferenceable(16 << self.rng.u32(..4)),
                _ => Attribute::DereferenceableOrNull(16 << self.rng.u32(..4)),
            }
        } else {
            self.module.types.int_width(ty)?;
            let lower = self.rng.i128(-2..=2);
            let upper = lower + (1 << self.rng.u32(..8)) - self.rng.i128(0..=1);
            Attribute::Range { lower: self.module.int(ty, lower), upper: self.module.int(ty, upper) }
        };
        let noundef = self.rng.bool().then_some(Attribute::Flag(AttributeKind::NoUndef));
        Some([claim].into_iter().chain(noundef).collect())
    }

    fn add(&mut self, set: &mut AttributeSet, promises: Vec<Attribute>) {
        for promise in promises {
            *set = self.module.with_attribute(*set, promise);
        }
    }
}
