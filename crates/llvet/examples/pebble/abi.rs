//! How C passes values on x86-64 Linux, for integers and structs of them. LLVM leaves this to each front end.
//!
//! The types are exactly those that clang chooses. Wider ones would do in native code, but a call whose type is not its
//! callee's is undefined once the two are in one module, as in a run or under link-time optimisation.

use llvet::{Attribute, Builder, Position, Signature, Slot, Type, Value};

use super::syntax::Result;
use super::types::{Kind, Ty};

/// How many registers there are for integer arguments.
const REGISTERS: u64 = 6;

#[derive(PartialEq)]
enum Passing {
    Integer,
    /// A small struct travels as one or two integers of these types.
    Words(Vec<Type>),
    /// Any other travels in memory: copied to the stack, or returned through a pointer that is the first argument.
    Memory,
}

/// The types of a function, and how each of its values is passed.
pub struct Abi<'a> {
    pub result: Ty<'a>,
    pub params: Vec<Ty<'a>>,
    result_passing: Passing,
    param_passing: Vec<Passing>,
}

impl<'a> Abi<'a> {
    pub fn new(result: Ty<'a>, params: Vec<Ty<'a>>) -> Self {
        let classify = |ty: &Ty, free: u64| match (&ty.kind, ty.size.div_ceil(8)) {
            (Kind::Int { .. }, _) => Passing::Integer,
            (Kind::Struct(_), words) if words <= free.min(2) => Passing::Words(word_types(ty)),
            // With no register left, one word on the stack is as good as a copy there.
            (Kind::Struct(_), 1) => Passing::Words(vec![int_of_size(ty.size)]),
            (Kind::Struct(_), _) => Passing::Memory,
        };
        let result_passing = classify(&result, 2);
        let (mut free, mut param_passing) = (REGISTERS - u64::from(result_passing == Passing::Memory), Vec::new());
        for param in &params {
            let passing = classify(param, free);
            free = free.saturating_sub(if passing == Passing::Memory { 0 } else { param.size.div_ceil(8) });
            param_passing.push(passing);
        }
        Self { result, params, result_passing, param_passing }
    }

    /// The attributes are stated here, once. The builder repeats them at each call.
    pub fn signature(&self, b: &mut Builder) -> Result<Signature> {
        let (mut params, mut attributes) = (Vec::new(), Vec::new());
        let result = match &self.result_passing {
            Passing::Integer => {
                attributes.extend(extension(&self.result).map(|it| (Slot::Result, it)));
                self.result.llvm
            }
            Passing::Words(words) => joined_type(b, words)?,
            Passing::Memory => {
                attributes.push((Slot::Param(0), Attribute::typed("sret", self.result.llvm)));
                params.push(Type::PTR);
                Type::VOID
            }
        };
        for (ty, passing) in self.params.iter().zip(&self.param_passing) {
            let slot = Slot::Param(params.len());
            match passing {
                Passing::Integer => {
                    attributes.extend(extension(ty).map(|it| (slot, it)));
                    params.push(ty.llvm);
                }
                Passing::Words(words) => params.extend(words),
                Passing::Memory => {
                    attributes.extend([(slot, Attribute::typed("byval", ty.llvm)), (slot, "align 8".into())]);
                    params.push(Type::PTR);
                }
            }
        }
        let add = |signature: Signature, (slot, attribute)| signature.attribute(slot, attribute);
        Ok(attributes.into_iter().fold(Signature::new(result, &params), add))
    }

    /// Turns the values of Pebble's arguments into LLVM's.
    pub fn pass_arguments(&self, b: &mut Builder, values: &[Value]) -> Result<Vec<Value>> {
        let mut args = Vec::new();
        if self.result_passing == Passing::Memory {
            args.push(stack_slot(b, self.result.llvm)?);
        }
        for (&value, passing) in values.iter().zip(&self.param_passing) {
            match passing {
                Passing::Integer => args.push(value),
                Passing::Words(words) => {
                    let ty = b.struct_type(words)?;
                    let whole = reinterpret(b, value, ty)?;
                    for index in 0..words.len() {
                        args.push(b.extract_value(whole, index as u32)?);
                    }
                }
                Passing::Memory => {
                    let copy = stack_slot(b, value.ty())?;
                    b.store(value, copy)?;
                    args.push(copy);
                }
            }
        }
        Ok(args)
    }

    /// The other way, at the start of the function that has these parameters.
    pub fn receive_arguments(&self, b: &mut Builder, params: &[Value]) -> Result<Vec<Value>> {
        let (mut next, mut values) = (usize::from(self.result_passing == Passing::Memory), Vec::new());
        for (ty, passing) in self.params.iter().zip(&self.param_passing) {
            values.push(match passing {
                Passing::Integer => params[next],
                Passing::Words(words) => {
                    let mut whole = Value::poison(b.struct_type(words)?);
                    for index in 0..words.len() {
                        whole = b.insert_value(whole, params[next + index], index as u32)?;
                    }
                    reinterpret(b, whole, ty.llvm)?
                }
                Passing::Memory => b.load(ty.llvm, params[next])?,
            });
            next += if let Passing::Words(words) = passing { words.len() } else { 1 };
        }
        Ok(values)
    }

    /// Returns `value` from the function that has these parameters.
    pub fn pass_result(&self, b: &mut Builder, value: Value, params: &[Value]) -> Result {
        let returned = match &self.result_passing {
            Passing::Integer => Some(value),
            Passing::Words(words) => Some(joined_type(b, words).and_then(|ty| reinterpret(b, value, ty))?),
            Passing::Memory => b.store(value, params[0]).map(|()| None)?,
        };
        Ok(b.ret(returned)?)
    }

    /// The other way, after the call that had these arguments.
    pub fn receive_result(&self, b: &mut Builder, call: Value, args: &[Value]) -> Result<Value> {
        match self.result_passing {
            Passing::Integer => Ok(call),
            Passing::Words(_) => reinterpret(b, call, self.result.llvm),
            Passing::Memory => Ok(b.load(self.result.llvm, args[0])?),
        }
    }
}

/// C expects a small integer to fill 32 bits of its register.
fn extension(ty: &Ty) -> Option<Attribute> {
    let Kind::Int { is_signed } = ty.kind else { return None };
    (ty.size < 4).then(|| if is_signed { "signext" } else { "zeroext" }.into())
}

/// The integer that carries each eight bytes of a struct: its only member there, or else all of those bytes.
fn word_types(ty: &Ty) -> Vec<Type> {
    let size_at = |start: u64| {
        let members = ty.integers.iter().filter(|&&(offset, _)| offset / 8 == start / 8);
        match members.collect::<Vec<_>>()[..] {
            [&(offset, size)] if offset == start => size,
            _ => (ty.size - start).min(8),
        }
    };
    if ty.size <= 8 {
        return vec![int_of_size(size_at(0))];
    }
    // As fields of a struct, the second must lie at offset 8, which only its own alignment or a full first word ensures.
    let (low, high) = (size_at(0), size_at(8));
    vec![int_of_size(if high > 4 { low } else { 8 }), int_of_size(high)]
}

fn int_of_size(bytes: u64) -> Type {
    Type::int(8 * bytes as u32)
}

/// The type in which `words` are returned.
fn joined_type(b: &mut Builder, words: &[Type]) -> Result<Type> {
    Ok(if let [only] = words { *only } else { b.struct_type(words)? })
}

/// The bytes of `value` as another type. Each takes two words at most.
fn reinterpret(b: &mut Builder, value: Value, to: Type) -> Result<Value> {
    let room = b.array_type(Type::I64, 2)?;
    let slot = stack_slot(b, room)?;
    b.store(value, slot)?;
    Ok(b.load(to, slot)?)
}

/// An `alloca` at the start of the function, where it is made once and can become registers.
pub fn stack_slot(b: &mut Builder, ty: Type) -> Result<Value> {
    let (here, block) = b.position().zip(b.current_block()).ok_or("there is no current function")?;
    b.move_to(Position::Start(b.walk().entry(block.function())?.unwrap_or(block)))?;
    let slot = b.alloca(ty, None)?;
    b.set_align(slot, 8)?;
    b.move_to(here)?;
    Ok(slot)
}
