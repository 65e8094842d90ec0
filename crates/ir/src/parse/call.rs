//! Reads `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::lexer::Kind;
use super::operation::Operation;
use super::{Parser, Step, invalid};
use crate::{AttributeList, Bundle, Call, Convention, Flags, InstKind, Location, TailKind, Type, Value, upgrade};

impl Parser<'_> {
    pub(super) fn call_instruction(&mut self, tail: Option<TailKind>) -> Step<Operation> {
        let (location, flags) = (self.here(), self.flags("call", Flags::FAST)?);
        let (call, ty) = self.call(tail)?;
        self.check_fast_math(flags, ty, location)?;
        Ok(Operation::new(InstKind::Call { call }, ty).with_flags(flags))
    }

    pub(super) fn invoke(&mut self) -> Step<Operation> {
        let (call, ty) = self.call(None)?;
        self.expect_word("to")?;
        let normal = self.label()?;
        self.expect_word("unwind")?;
        Ok(Operation::new(InstKind::Invoke { call, normal, unwind: self.label()? }, ty))
    }

    pub(super) fn call_branch(&mut self) -> Step<Operation> {
        let (mut call, ty) = self.call(None)?;
        self.expect_word("to")?;
        let (default, indirect) = (self.label()?, self.list(b'[', b']', Self::label)?);
        upgrade::label_arguments(&mut self.module, &mut call, &indirect);
        Ok(Operation::new(InstKind::CallBr { call, default, indirect: indirect.into() }, ty))
    }

    pub(super) fn convention(&mut self) -> Step<Convention> {
        let (location, word) = (self.here(), self.word());
        // No convention is as short as the common types, and this runs for every call.
        if word.len() <= 4 && !word.starts_with("cc") {
            return Ok(Convention::C);
        }
        let number = if self.eat_word("cc") {
            self.number()?
        } else if self.eat_word("riscv_vls_cc") {
            match if self.at(b'(') { self.parenthesised(Self::number)? } else { 128u32 } {
                length @ 32..=65536 if length.is_power_of_two() => 107 + length.trailing_zeros(),
                _ => return invalid(location, "the vector length must be a power of two from 32 to 65536"),
            }
        } else {
            let numbered = |word: &str| word.strip_prefix("cc")?.parse().ok().map(Convention);
            self.eat_keyword(|word| Convention::from_keyword(word).or_else(|| numbered(word))).unwrap_or_default().0
        };
        Ok(Convention(number))
    }

    /// Reads from the convention to the bundles, and gives the result type too.
    fn call(&mut self, tail: Option<TailKind>) -> Step<(Box<Call>, Type)> {
        let convention = self.convention()?;
        let mut attributes = AttributeList { result: self.value_attributes(None)?, ..Default::default() };
        let space = self.address_space()?.unwrap_or(self.module.data_layout().program_address_space);
        let (location, written) = (self.here(), self.type_or_void()?);
        let pointer = self.module.types.pointer(space);
        let callee = if self.eat_word("asm") { self.inline_asm()?.into() } else { self.value(pointer)? };
        let (mut args, mut types, mut pointees) = (Vec::new(), SmallVec::<[Type; 8]>::new(), Vec::new());
        let mut arguments_fit = true;
        let forwards = self.parameter_list(|parser| {
            let (location, ty) = (parser.here(), parser.ty()?);
            let signature = parser.module.types.as_function(written);
            if let Some(&wanted) = signature.and_then(|signature| signature.params.get(args.len())) {
                arguments_fit &= parser.passes(parser.same_type("this argument", ty, wanted, location));
            }
            let pointee = parser.types.pointee;
            pointees.extend(pointee.map(|pointee| (args.len(), pointee)));
            if ty != Type::METADATA {
                attributes.set_param(args.len(), parser.value_attributes(pointee)?);
            }
            types.push(ty);
            parser.argument_value(ty).map(|value| args.push(value))
        })?;
        if forwards != (tail == Some(TailKind::MustTail) && self.body().function.variadic) {
            return invalid(
                location,
                "the arguments end in '...' exactly when a variadic function makes a 'musttail' call",
            );
        }
        let (ty, result) = self.call_type(written, &types, arguments_fit, location)?;
        attributes.function = self.function_attributes()?;
        let bundles = self.bundles()?;
        let mut call = Box::new(Call { ty, callee, args, attributes, convention, tail, bundles });
        if !pointees.is_empty() {
            upgrade::add_element_types(&mut self.module, &mut call, &pointees);
        }
        Ok((call, result))
    }

    /// The function and result types of a call, of which the text gives either. A call that does not fit its type is
    /// reported, and gets the type of its arguments.
    fn call_type(&mut self, written: Type, args: &[Type], fits: bool, location: Location) -> Step<(Type, Type)> {
        let Some(signature) = self.module.types.as_function(written) else {
            self.check_result_type(written, location)?;
            return Ok((self.module.types.function(written, args, false), written));
        };
        let (result, wanted, found) = (signature.result, signature.params.len(), args.len());
        if found < wanted || found > wanted && !signature.variadic {
            let (amount, ty) =
                (if found < wanted { "few" } else { "many" }, self.module.display_type(written).to_string());
            let message = format!("too {amount} arguments: '{ty}' takes {wanted}, but the call passes {found}");
            self.passes(invalid(location, message));
        } else if fits {
            return Ok((written, result));
        }
        Ok((self.module.types.function(result, args, false), result))
    }

    pub(super) fn argument_value(&mut self, ty: Type) -> Step<Value> {
        if ty == Type::METADATA { self.metadata_argument() } else { self.value(ty) }
    }

    fn bundles(&mut self) -> Step<Vec<Bundle>> {
        if !self.at(b'[') {
            return Ok(Vec::new());
        }
        if self.peek().kind == Kind::Mark(b']') {
            return invalid(self.here(), "a list of operand bundles cannot be empty");
        }
        self.list(b'[', b']', |parser| {
            let tag = parser.string()?;
            let args = parser.list(b'(', b')', |parser| parser.ty().and_then(|ty| parser.argument_value(ty)))?;
            Ok(Bundle { tag, args })
        })
    }
}
