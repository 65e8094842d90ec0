//! Reads one attribute with its payload.

use super::lexer::Kind;
use super::{Parser, Step, invalid};
use crate::{
    ALLOC_KINDS, Access, Align, Attribute, AttributeKind, CaptureComponents, Captures, DenormalMode, FLOAT_CLASSES,
    Location, MemoryEffects, MemoryLocation, Symbol, Type,
};

impl<'a> Parser<'a> {
    /// The next attribute, if one is next. Whether it may stand here is for the verifier to say.
    pub(super) fn attribute(&mut self, pointee: Option<Type>) -> Step<Option<Attribute>> {
        use AttributeKind as K;
        let location = self.here();
        if self.token.kind == Kind::String {
            let key = self.token_symbol();
            let value = if self.eat(b'=') { self.string()? } else { Symbol::EMPTY };
            return Ok(Some(Attribute::String { key, value }));
        }
        if let Some(attribute) = self.eat_keyword(crate::upgrade::old_value_attribute) {
            return Ok(Some(attribute));
        }
        let Some(kind) = self.eat_keyword(K::from_keyword) else { return Ok(None) };
        Ok(Some(match kind {
            K::Align => Attribute::Align(self.attribute_alignment(kind)?),
            K::AlignStack => Attribute::AlignStack(self.attribute_alignment(kind)?),
            K::ByRef | K::ElementType | K::Preallocated => Attribute::Typed(kind, self.parenthesised(Self::ty)?),
            // These three are older than their types.
            K::ByVal | K::InAlloca | K::Sret => match pointee {
                Some(pointee) if !self.at(b'(') => Attribute::Typed(kind, pointee),
                _ => Attribute::Typed(kind, self.parenthesised(Self::ty)?),
            },
            K::AllocKind => self.parenthesised(Self::allocation_kind)?,
            K::AllocSize => match self.one_or_two_numbers()? {
                (size, Some(count)) if size == count => {
                    return invalid(location, "'allocsize' names one parameter twice");
                }
                (size, count) => Attribute::AllocSize { size, count },
            },
            K::VscaleRange => {
                let (min, max) = self.one_or_two_numbers()?;
                Attribute::VscaleRange { min, max: max.unwrap_or(min) }
            }
            K::Captures => self.captures()?,
            K::DeadOnReturn if self.at(b'(') => Attribute::DeadOnReturn(self.byte_count()?),
            K::DenormalFpEnv => self.denormal_environment()?,
            K::Dereferenceable => Attribute::Dereferenceable(self.byte_count()?),
            K::DereferenceableOrNull => Attribute::DereferenceableOrNull(self.byte_count()?),
            K::Initializes => self.initialized_ranges(location)?,
            K::Memory => self.memory_effects()?,
            K::NoFpClass => self.parenthesised(Self::float_classes)?,
            K::Range => self.parenthesised(Self::integer_range)?,
            K::UwTable if self.at(b'(') => {
                let read = |word: &str| matches!(word, "sync" | "async").then_some(word == "sync");
                Attribute::UwTable { sync: self.parenthesised(|parser| parser.keyword("'sync' or 'async'", read))? }
            }
            K::UwTable => Attribute::UwTable { sync: false },
            _ => Attribute::Flag(kind),
        }))
    }

    /// `=N` in a group. Elsewhere `(N)`, or for `align` also `N`.
    fn attribute_alignment(&mut self, kind: AttributeKind) -> Step<Align> {
        if self.attributes.is_in_group {
            self.expect(b'=')?;
        } else if self.at(b'(') || kind == AttributeKind::AlignStack {
            return self.parenthesised(Self::alignment);
        }
        self.alignment()
    }

    fn byte_count(&mut self) -> Step<u64> {
        let location = self.here();
        match self.parenthesised(Self::number)? {
            0 => invalid(location, "the number of bytes must not be zero"),
            bytes => Ok(bytes),
        }
    }

    fn one_or_two_numbers(&mut self) -> Step<(u32, Option<u32>)> {
        self.parenthesised(|parser| Ok((parser.number()?, parser.eat(b',').then(|| parser.number()).transpose()?)))
    }

    fn allocation_kind(&mut self) -> Step<Attribute> {
        let (location, words) =
            (self.here(), self.expect_kind(Kind::String, "a string such as \"alloc,zeroed\"")?.text);
        let mut bits = 0;
        for word in words.split(',') {
            match ALLOC_KINDS.iter().position(|&kind| kind == word) {
                Some(bit) => bits |= 1 << bit,
                None => return invalid(location, format!("unknown allocation kind '{word:.60}'")),
            }
        }
        Ok(Attribute::AllocKind(bits))
    }

    /// Takes `word:`, with or without a space before the colon.
    fn eat_key(&mut self) -> Option<&'a str> {
        let spaced = self.token.kind == Kind::Word && self.peek().kind == Kind::Mark(b':');
        let key = (spaced || self.token.kind == Kind::Label).then(|| self.advance().text);
        self.eat_if(spaced);
        key
    }

    fn captures(&mut self) -> Step<Attribute> {
        let (mut other, mut ret, mut seen) = (CaptureComponents::NONE, None, None);
        self.expect(b'(')?;
        loop {
            let location = self.here();
            match self.eat_key() {
                Some("ret") if ret.is_none() => (ret, seen) = (Some(CaptureComponents::NONE), None),
                Some(_) => return invalid(location, "'captures' takes only 'ret:', and that once"),
                None => {}
            }
            let (parts, word) = (ret.as_mut().unwrap_or(&mut other), self.word());
            match word {
                "none" => {}
                "address_is_null" => parts.address_is_null = true,
                "address" => (parts.address_is_null, parts.address) = (true, true),
                "read_provenance" => parts.read_provenance = true,
                "provenance" => (parts.read_provenance, parts.provenance) = (true, true),
                _ => return self.expected("a component such as 'none', 'address' or 'provenance'"),
            }
            if seen.replace(word).is_some_and(|earlier| earlier == "none" || word == "none") {
                return invalid(location, "'none' cannot be combined with another component");
            }
            self.advance();
            if !self.eat(b',') {
                self.expect(b')')?;
                return Ok(Attribute::Captures(Captures { other, ret: ret.unwrap_or(other) }));
            }
        }
    }

    fn memory_effects(&mut self) -> Step<Attribute> {
        let (mut effects, mut located) = (MemoryEffects::uniform(Access::None), false);
        self.expect(b'(')?;
        loop {
            let (location, key) = (self.here(), self.eat_key());
            let access = self.keyword("'none', 'read', 'write' or 'readwrite'", Access::from_keyword)?;
            effects = match key.map(MemoryLocation::from_keyword) {
                None if located => return invalid(location, "the default access must come first"),
                None => MemoryEffects::uniform(access),
                Some(_) if key == Some("target_mem") => {
                    effects.with(MemoryLocation::Target0, access).with(MemoryLocation::Target1, access)
                }
                Some(None | Some(MemoryLocation::Other)) => return invalid(location, "unknown kind of memory"),
                Some(Some(memory)) => effects.with(memory, access),
            };
            located |= key.is_some();
            if !self.eat(b',') {
                return self.expect(b')').map(|()| Attribute::Memory(effects));
            }
        }
    }

    fn denormal_environment(&mut self) -> Step<Attribute> {
        let (mut general, mut float) = ([DenormalMode::Ieee; 2], None);
        let mode = |parser: &mut Self| parser.keyword("a denormal mode such as 'ieee'", DenormalMode::from_keyword);
        self.expect(b'(')?;
        self.each_until(b')', |parser| {
            let (location, key, output) = (parser.here(), parser.eat_key(), mode(parser)?);
            let modes = [output, if parser.eat(b'|') { mode(parser)? } else { output }];
            match key {
                None => general = modes,
                Some("float") => float = Some(modes),
                Some(_) => return invalid(location, "only 'float' can have its own denormal modes"),
            }
            Ok(())
        })?;
        Ok(Attribute::DenormalFpEnv { general, float })
    }

    fn initialized_ranges(&mut self, location: Location) -> Step<Attribute> {
        let ranges = self.list(b'(', b')', Self::byte_range)?;
        if ranges.is_empty() || !ranges.is_sorted_by(|earlier, later| earlier.1 < later.0) {
            return invalid(location, "'initializes' needs ranges that ascend and do not touch");
        }
        Ok(Attribute::Initializes(ranges.into()))
    }

    fn float_classes(&mut self) -> Step<Attribute> {
        let location = self.here();
        if self.token.kind == Kind::Int {
            return match self.number()? {
                mask @ 1..=0x3ff => Ok(Attribute::NoFpClass(mask)),
                _ => invalid(location, "a 'nofpclass' mask is from 1 to 1023"),
            };
        }
        let mut mask = 0;
        while mask == 0 || !self.at(b')') {
            let read = |word: &str| FLOAT_CLASSES.iter().find(|class| class.0 == word).map(|class| class.1);
            mask |= self.keyword("a floating-point class such as 'nan'", read)?;
        }
        Ok(Attribute::NoFpClass(mask))
    }

    fn integer_range(&mut self) -> Step<Attribute> {
        let (location, ty) = (self.here(), self.ty()?);
        let Some(width) = self.module.types.int_width(ty) else {
            return invalid(location, "a range needs an integer type");
        };
        let bound = |parser: &mut Self| match parser.big_literal()? {
            value if value.bits() > width.into() => {
                invalid(location, "a bound of this range is too large for its type")
            }
            value => Ok(parser.module.big_int(ty, value)),
        };
        let lower = bound(self)?;
        self.expect(b',')?;
        let upper = bound(self)?;
        if lower == upper && !self.module.is_zero(lower) {
            return invalid(location, "the bounds of a range can be equal only if both are 0");
        }
        Ok(Attribute::Range { lower, upper })
    }
}
