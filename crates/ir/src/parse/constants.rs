//! Reads values and constants, given the type that the text has stated for them.

use super::lexer::Kind;
use super::{Operand, Parser, Step, invalid};
use crate::{Constant, ConstantKind, InlineAsm, Location, Type, TypeData, Value};

impl Parser<'_> {
    /// `T value`
    #[inline]
    pub(super) fn operand(&mut self) -> Step<Operand> {
        let (location, ty) = (self.here(), self.ty()?);
        Ok(Operand { ty, value: self.value(ty)?, location })
    }

    /// `, T value`
    #[inline]
    pub(super) fn next_operand(&mut self) -> Step<Operand> {
        self.expect(b',')?;
        self.operand()
    }

    #[inline]
    pub(super) fn value(&mut self, ty: Type) -> Step<Value> {
        match self.token.kind {
            Kind::LocalName | Kind::LocalNumber => self.local_value(ty),
            _ => self.constant(ty).map(Value::Constant),
        }
    }

    /// `T constant`
    pub(super) fn typed_constant(&mut self) -> Step<Constant> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// `T constant`, where `T` must be `wanted`.
    fn constant_of(&mut self, wanted: Type) -> Step<Constant> {
        self.member_type(wanted)?;
        self.constant(wanted)
    }

    fn member_type(&mut self, wanted: Type) -> Step {
        let (location, ty) = (self.here(), self.ty()?);
        self.same_type("this member", ty, wanted, location)
    }

    #[inline]
    pub(super) fn same_type(&self, what: &str, found: Type, wanted: Type, location: Location) -> Step {
        if found == wanted {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|ty| self.module.display_type(ty));
        invalid(location, format!("{what} has type '{found}', but '{wanted}' is expected"))
    }

    #[cold]
    fn wrong_literal<T>(&self, what: &str, ty: Type) -> Step<T> {
        invalid(self.here(), format!("{what} cannot have type '{}'", self.module.display_type(ty)))
    }

    /// Reports a literal and passes over it, unless a payload follows it.
    #[cold]
    fn skip_wrong_literal(&mut self, what: &str, ty: Type) -> Step<Constant> {
        if self.peek().kind == Kind::Mark(b'(') {
            return self.wrong_literal(what, ty);
        }
        self.passes(self.wrong_literal(what, ty));
        self.advance();
        Ok(self.module.poison(ty))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Step<Constant> {
        let location = self.here();
        let data = &self.module[ty];
        let kind = match (self.token.kind, self.token.text) {
            _ if self.at_int_literal() => match data {
                TypeData::Int(_) | TypeData::Byte(_) => return self.int_literal(ty),
                _ => return self.skip_wrong_literal("an integer constant", ty),
            },
            (Kind::GlobalName | Kind::GlobalNumber, _) => return self.global_address(ty),
            _ if self.at_float_literal() => match *data {
                TypeData::Float(kind) => ConstantKind::Float(self.float_literal(kind)?),
                _ => return self.skip_wrong_literal("a floating-point constant", ty),
            },
            (Kind::Word, word @ ("true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer")) => {
                return self.keyword_constant(word, ty);
            }
            (Kind::Word, "c") => {
                self.advance();
                let bytes = self.expect_kind(Kind::String, "a string")?.unescaped();
                let is_of_bytes =
                    self.module.types.parts(ty).first().is_some_and(|&it| self.module[it] == TypeData::Byte(8));
                let element = if is_of_bytes { self.module.types.parts(ty)[0] } else { Type::I8 };
                let found = self.module.types.array(element, bytes.len() as u64);
                self.same_type("this string", found, ty, location)?;
                ConstantKind::Data(bytes.into())
            }
            (Kind::Mark(b'{' | b'<'), _) if self.at_struct() => self.nested(|parser| parser.struct_constant(ty))?,
            (Kind::Mark(b'['), _) => self.nested(|parser| parser.array_constant(ty))?,
            (Kind::Mark(b'<'), _) => self.nested(|parser| parser.vector_constant(ty))?,
            (Kind::Word, "splat") => self.nested(|parser| parser.splat(ty))?,
            (Kind::Word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth") => match data {
                TypeData::Pointer(_) => self.nested(|parser| parser.special_address(ty))?,
                _ => return self.wrong_literal("an address", ty),
            },
            (Kind::LocalName | Kind::LocalNumber, _) => {
                return invalid(location, "a constant cannot use a local value");
            }
            _ => {
                let constant = self.nested(Self::constant_expression)?;
                self.same_type("this constant expression", self.module[constant].ty, ty, location)?;
                return Ok(constant);
            }
        };
        Ok(self.module.constants.intern(ty, kind))
    }

    fn keyword_constant(&mut self, word: &str, ty: Type) -> Step<Constant> {
        let data = &self.module[ty];
        let has_values = !matches!(data, TypeData::Void | TypeData::Function(_) | TypeData::Label | TypeData::Metadata);
        let kind = match word {
            "true" | "false" if ty == Type::I1 => Some(ConstantKind::Int((word == "true").into())),
            "null" if matches!(data, TypeData::Pointer(_)) => None,
            "none" if ty == Type::TOKEN => None,
            "zeroinitializer" if has_values && *data != TypeData::X86Amx => None,
            "undef" if has_values => Some(ConstantKind::Undef),
            "poison" if has_values => Some(ConstantKind::Poison),
            _ => return self.skip_wrong_literal(&format!("'{word}'"), ty),
        };
        self.advance();
        Ok(match kind {
            Some(kind) => self.module.constants.intern(ty, kind),
            None => self.module.zero(ty),
        })
    }

    fn check_count(&self, ty: Type, wanted: u64, found: usize, location: Location) -> Step {
        if wanted == found as u64 {
            return Ok(());
        }
        let ty = self.module.display_type(ty);
        invalid(location, format!("this constant has {found} members, but its type '{ty}' has {wanted}"))
    }

    fn struct_constant(&mut self, ty: Type) -> Step<ConstantKind> {
        let (location, packed) = (self.here(), self.at(b'<'));
        let Some(data) = self.module.types.as_struct(ty).filter(|data| data.packed == packed) else {
            self.require_defined_type(ty)?;
            return self
                .wrong_literal(if packed { "a packed struct constant" } else { "an unpacked struct constant" }, ty);
        };
        let (wanted, mut index) = (data.fields.len() as u64, 0);
        self.eat(b'<');
        let members = self.list(b'{', b'}', |parser| {
            index += 1;
            match parser.module.types.member(ty, index - 1) {
                Some(field) => parser.constant_of(field),
                None => parser.typed_constant(),
            }
        })?;
        if packed {
            self.expect(b'>')?;
        }
        self.require_defined_type(ty)?;
        self.check_count(ty, wanted, members.len(), location)?;
        Ok(ConstantKind::Aggregate(members.into()))
    }

    fn vector_constant(&mut self, ty: Type) -> Step<ConstantKind> {
        let TypeData::Vector { element, lanes, scalable: false } = self.module[ty] else {
            return self.wrong_literal("a vector constant", ty);
        };
        let location = self.here();
        let members = self.list(b'<', b'>', |parser| parser.constant_of(element))?;
        self.check_count(ty, lanes.into(), members.len(), location)?;
        Ok(ConstantKind::Aggregate(members.into()))
    }

    fn splat(&mut self, ty: Type) -> Step<ConstantKind> {
        let TypeData::Vector { element, .. } = self.module[ty] else { return self.wrong_literal("'splat'", ty) };
        self.advance();
        self.parenthesised(|parser| parser.constant_of(element)).map(ConstantKind::Splat)
    }

    /// Plain numbers go straight into bytes, until some member turns out not to be one.
    fn array_constant(&mut self, ty: Type) -> Step<ConstantKind> {
        let TypeData::Array { element, length } = self.module[ty] else {
            return self.wrong_literal("an array constant", ty);
        };
        let (location, width) = (self.here(), self.module.data_width(element));
        let (mut bytes, mut members) = (Vec::new(), Vec::new());
        self.advance();
        self.each_until(b']', |parser| {
            parser.member_type(element)?;
            if let Some(width) = width.filter(|_| members.is_empty()) {
                if let Some(bits) = parser.eat_plain_number(element)? {
                    bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
                    return Ok(());
                }
                members = parser.module.unpack_data(element, &std::mem::take(&mut bytes));
            }
            parser.constant(element).map(|member| members.push(member))
        })?;
        let count = members.len() + bytes.len() / width.unwrap_or(1);
        self.check_count(ty, length, count, location)?;
        Ok(if bytes.is_empty() { self.module.aggregate_kind(ty, members) } else { ConstantKind::Data(bytes.into()) })
    }

    fn eat_plain_number(&mut self, ty: Type) -> Step<Option<u64>> {
        Ok(match self.module[ty] {
            TypeData::Float(kind) if self.at_float_literal() => Some(self.float_literal(kind)? as u64),
            TypeData::Int(_) => self.eat_small_int().map(|value| value as u64),
            _ => None,
        })
    }

    fn special_address(&mut self, ty: Type) -> Step<ConstantKind> {
        let location = self.here();
        Ok(match self.advance().text {
            "blockaddress" => self.parenthesised(|parser| parser.block_address(ty))?,
            "no_cfi" => ConstantKind::NoCfi(self.global_reference(ty)?),
            "dso_local_equivalent" => {
                let function = self.global_reference(ty)?;
                self.globals.need_code.push((function, location));
                ConstantKind::DsoLocalEquivalent(function)
            }
            _ => {
                let operands = self.list(b'(', b')', Self::typed_constant)?;
                let wanted = [ty, Type::I32, Type::I64, Type::PTR, Type::PTR];
                let fits = |(&operand, wanted): (&Constant, Type)| match wanted {
                    Type::PTR => self.module.types.address_space(self.module[operand].ty).is_some(),
                    Type::I32 | Type::I64 => self.module[operand].ty == wanted && self.module.as_u64(operand).is_some(),
                    _ => true,
                };
                if !(2..=5).contains(&operands.len()) || !operands.iter().zip(wanted).all(fits) {
                    return invalid(
                        location,
                        "'ptrauth' takes a pointer, an i32 key, and then an i64 and two pointers",
                    );
                }
                self.same_type("this pointer", self.module[operands[0]].ty, ty, location)?;
                ConstantKind::PtrAuth(operands.into())
            }
        })
    }

    /// What follows `asm` in a call.
    pub(super) fn inline_asm(&mut self) -> Step<Constant> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?;
        self.expect(b',')?;
        let asm = InlineAsm { text, constraints: self.string()?, side_effect, align_stack, intel_dialect, unwind };
        Ok(self.module.constants.intern(Type::PTR, ConstantKind::InlineAsm(Box::new(asm))))
    }
}
