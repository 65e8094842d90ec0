//! Reads types and their definitions. A typed pointer, `T*`, is read as `ptr`.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Kind;
use super::{Parser, Step, fail, invalid, redefinition};
use crate::{Error, ErrorKind, FloatKind, Location, MAX_INT_WIDTH, Name, TargetType, Type, TypeData};

/// How many types an alias such as `%a = type [2 x %b]` may stand for. Printing spells every one out.
const MAX_ALIAS_PARTS: u64 = 1 << 22;

struct NamedType {
    ty: Type,
    defined: bool,
    /// The definition, or until then the first use.
    location: Location,
}

#[derive(Default)]
pub(super) struct TypeNames {
    names: FxHashMap<Name, NamedType>,
    /// The name of every type in the text, found only if an old intrinsic's name mentions one.
    all_names: OnceCell<FxHashSet<Vec<u8>>>,
    alias_parts: FxHashMap<Type, u64>,
    /// What the type just read points to, if it was a typed pointer. Old attributes and intrinsics rely on it.
    pub pointee: Option<Type>,
    /// Types that must turn out to be sized once every struct is defined, each with its first such use.
    need_size: Vec<(Type, Location, &'static str)>,
    need_size_set: EntitySet<Type>,
    /// Whether a type's definition is being read. That cannot be skipped whole, as other entities rest on it.
    is_defining: bool,
}

impl Parser<'_> {
    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> Step<Type> {
        let location = self.here();
        match self.type_or_void()? {
            Type::VOID => invalid(location, "only a function's result can have type 'void'"),
            ty => Ok(ty),
        }
    }

    pub(super) fn type_or_void(&mut self) -> Step<Type> {
        let (location, opaque_pointer) = (self.here(), self.word() == "ptr");
        let mut ty = self.base_type()?;
        if opaque_pointer && self.at(b'*') {
            return invalid(location, "'ptr*' is not a type: write 'ptr'");
        }
        let mut pointee = None;
        loop {
            if self.at(b'(') {
                (ty, pointee) = (self.nested(|parser| parser.function_type(ty, location))?, None);
            } else if self.at(b'*') || self.word() == "addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                self.expect(b'*')?;
                self.check_type(ty, "be pointed to", location, |data| {
                    !matches!(
                        data,
                        TypeData::Void | TypeData::Label | TypeData::Metadata | TypeData::Token | TypeData::X86Amx
                    )
                })?;
                (ty, pointee) = (self.module.types.pointer(space), Some(ty));
            } else {
                self.types.pointee = pointee;
                return Ok(ty);
            }
        }
    }

    #[inline]
    fn base_type(&mut self) -> Step<Type> {
        let ty = match self.word() {
            "ptr" => {
                self.advance();
                let space = self.address_space()?.unwrap_or(0);
                return Ok(self.module.types.pointer(space));
            }
            "i32" => Type::I32,
            "i64" => Type::I64,
            "i8" => Type::I8,
            "i1" => Type::I1,
            "i16" => Type::I16,
            "void" => Type::VOID,
            "label" => Type::LABEL,
            _ => return self.rarer_type(),
        };
        self.advance();
        Ok(ty)
    }

    fn rarer_type(&mut self) -> Step<Type> {
        let location = self.here();
        let data = match (self.token.kind, self.token.text) {
            (Kind::LocalName | Kind::LocalNumber, _) => {
                let name = self.token_name()?;
                return Ok(self.named_type(name, location).ty);
            }
            (Kind::Mark(b'{' | b'<'), _) if self.at_struct() => {
                let (fields, packed) = self.nested(Self::struct_body)?;
                return Ok(self.module.types.literal_struct(&fields, packed));
            }
            (Kind::Mark(b'['), _) => return self.nested(Self::array_type),
            (Kind::Mark(b'<'), _) => return self.nested(Self::vector_type),
            (Kind::Word, "target") => return self.nested(Self::target_type),
            (Kind::Word, "metadata") => TypeData::Metadata,
            (Kind::Word, "token") => TypeData::Token,
            (Kind::Word, "x86_amx") => TypeData::X86Amx,
            (Kind::Word, "x86_mmx") => crate::upgrade::X86_MMX,
            (Kind::Word, word) => match (FloatKind::from_keyword(word), word.split_at(1)) {
                (Some(kind), _) => TypeData::Float(kind),
                (_, (letter @ ("i" | "b"), digits)) if is_decimal(digits) => match digits.parse() {
                    Ok(0) => return invalid(location, "an integer type has at least one bit"),
                    Ok(bits @ ..=MAX_INT_WIDTH) if letter == "i" => TypeData::Int(bits),
                    Ok(bits @ ..=MAX_INT_WIDTH) => TypeData::Byte(bits),
                    _ => {
                        return fail(ErrorKind::Limit, location, "the integer is wider than the limit of 8388608 bits");
                    }
                },
                _ => return self.expected("a type"),
            },
            _ => return self.expected("a type"),
        };
        self.advance();
        Ok(self.module.types.intern(data))
    }

    /// Whether `{` or `<{` is next.
    pub(super) fn at_struct(&self) -> bool {
        self.at(b'{') || self.at(b'<') && self.peek().kind == Kind::Mark(b'{')
    }

    fn named_type(&mut self, name: Name, location: Location) -> &mut NamedType {
        let types = &mut self.module.types;
        let declare = || NamedType { ty: types.declare_struct(name), defined: false, location };
        self.types.names.entry(name).or_insert_with(declare)
    }

    pub(super) fn check_type(&self, ty: Type, role: &str, location: Location, accept: fn(&TypeData) -> bool) -> Step {
        if accept(&self.module[ty]) {
            return Ok(());
        }
        invalid(location, format!("type '{}' cannot {role}", self.module.display_type(ty)))
    }

    fn type_in_role(&mut self, role: &str, accept: fn(&TypeData) -> bool) -> Step<Type> {
        let (location, ty) = (self.here(), self.type_or_void()?);
        self.check_type(ty, role, location, accept).map(|()| ty)
    }

    /// A struct's field or an array's element.
    fn type_of_member(&mut self, role: &str, accept: fn(&TypeData) -> bool) -> Step<Type> {
        let start = self.types.is_defining.then(|| self.checkpoint());
        self.type_in_role(role, accept).or_else(|error| match start {
            Some(start) => self.skip_type(start, error),
            None => Err(error),
        })
    }

    fn struct_body(&mut self) -> Step<(Vec<Type>, bool)> {
        let packed = self.eat(b'<');
        let fields = self.list(b'{', b'}', |parser| parser.type_of_member("be a struct field", can_be_member))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok((fields, packed))
    }

    fn array_type(&mut self) -> Step<Type> {
        self.advance();
        let length = self.number()?;
        self.expect_word("x")?;
        let element =
            self.type_of_member("be an array element", |data| can_be_member(data) && *data != TypeData::X86Amx)?;
        self.expect(b']')?;
        Ok(self.module.types.array(element, length))
    }

    fn vector_type(&mut self) -> Step<Type> {
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (location, lanes) = (self.here(), self.number()?);
        if lanes == 0 {
            return invalid(location, "a vector has at least one element");
        }
        self.expect_word("x")?;
        let element = self.type_in_role("be a vector element", |data| {
            use TypeData::{Byte, Float, Int, Pointer, Target};
            matches!(data, Int(_) | Byte(_) | Float(_) | Pointer(_) | Target(_))
        })?;
        if matches!(&self.module[element], TypeData::Target(data) if &self.module[data.name] != b"llvm.test.vectorelement")
        {
            return invalid(location, "this target type cannot be a vector element");
        }
        self.expect(b'>')?;
        Ok(self.module.types.intern(TypeData::Vector { element, lanes, scalable }))
    }

    fn target_type(&mut self) -> Step<Type> {
        let location = self.here();
        self.advance();
        self.expect(b'(')?;
        let (name, mut types, mut ints) = (self.string()?, Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.token.kind == Kind::Int || !ints.is_empty() {
                ints.push(self.number()?);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        self.expect(b')')?;
        let counts = match &self.module[name] {
            b"aarch64.svcount" => (0, 0),
            b"riscv.vector.tuple" => (1, 1),
            b"amdgcn.named.barrier" => (0, 1),
            _ => (types.len(), ints.len()),
        };
        if counts != (types.len(), ints.len()) {
            return invalid(
                location,
                format!("this target type takes {} type and {} integer parameters", counts.0, counts.1),
            );
        }
        Ok(self.module.types.intern(TypeData::Target(Box::new(TargetType {
            name,
            types: types.into(),
            ints: ints.into(),
        }))))
    }

    fn function_type(&mut self, result: Type, location: Location) -> Step<Type> {
        self.check_result_type(result, location)?;
        let mut params = Vec::new();
        let variadic = self.parameter_list(|parser| parser.parameter_type().map(|ty| params.push(ty)))?;
        Ok(self.module.types.function(result, &params, variadic))
    }

    /// Reads `(item, item, ...)`, and says whether it ends in the ellipsis.
    pub(super) fn parameter_list(&mut self, mut item: impl FnMut(&mut Self) -> Step) -> Step<bool> {
        let mut variadic = false;
        self.expect(b'(')?;
        self.each_until(b')', |parser| {
            variadic = parser.eat_if(parser.token.kind == Kind::Ellipsis);
            match variadic {
                true if parser.at(b')') => Ok(()),
                true => parser.expected("')' after '...'"),
                false => item(parser),
            }
        })?;
        Ok(variadic)
    }

    pub(super) fn parameter_type(&mut self) -> Step<Type> {
        self.type_in_role("be a parameter", |data| {
            !matches!(data, TypeData::Void | TypeData::Function(_) | TypeData::Label)
        })
    }

    pub(super) fn check_result_type(&self, ty: Type, location: Location) -> Step {
        self.check_type(ty, "be a function's result", location, |data| {
            !matches!(data, TypeData::Function(_) | TypeData::Label | TypeData::Metadata)
        })
    }

    /// `%name = type ...`
    pub(super) fn type_definition(&mut self) -> Step {
        self.types.is_defining = true;
        let outcome = self.define_type();
        self.types.is_defining = false;
        outcome
    }

    fn define_type(&mut self) -> Step {
        let (location, name) = (self.here(), self.token_name()?);
        self.expect(b'=')?;
        self.expect_word("type")?;
        if name == Name::None {
            return invalid(location, "a type's name cannot be empty");
        }
        if let Some(earlier) = self.types.names.get(&name).filter(|named| named.defined) {
            return redefinition(location, earlier.location, format!("type '{}'", self.module.display_name('%', name)));
        }
        let body = if self.eat_word("opaque") {
            None
        } else if self.at_struct() {
            Some(self.nested(Self::struct_body)?)
        } else {
            return self.type_alias(name, location);
        };
        let named = self.named_type(name, location);
        (named.defined, named.location) = (true, location);
        let ty = named.ty;
        self.module.types.define_struct(ty, body.as_ref().map(|(fields, packed)| (&fields[..], *packed)), location);
        Ok(())
    }

    fn type_alias(&mut self, name: Name, location: Location) -> Step {
        let start = self.checkpoint();
        let ty = self.ty().or_else(|error| self.skip_type(start, error))?;
        if self.types.names.insert(name, NamedType { ty, defined: true, location }).is_some() {
            return invalid(location, "only a struct type can be used before or within its definition");
        }
        if self.count_parts(ty) > MAX_ALIAS_PARTS {
            return fail(ErrorKind::Limit, location, "this type expands to more than the limit of 4194304 parts");
        }
        Ok(())
    }

    /// Recursion stops at earlier aliases, whose counts are kept, so it goes only as deep as the text.
    fn count_parts(&mut self, ty: Type) -> u64 {
        if let Some(&count) = self.types.alias_parts.get(&ty) {
            return count;
        }
        let parts = match &self.module[ty] {
            TypeData::Struct(data) if data.name != Name::None => Vec::new(),
            _ => self.module.types.mentioned(ty).collect(),
        };
        let count = parts.into_iter().fold(1u64, |count, part| count.saturating_add(self.count_parts(part)));
        self.types.alias_parts.insert(ty, count);
        count
    }

    /// Whether the text defines a type called `name`, here or further on.
    pub(super) fn knows_struct(&self, name: &[u8]) -> bool {
        let scan = || {
            let mut lexer = self.lexer.restarted();
            let (mut names, mut window) = (FxHashSet::default(), [lexer.next_token(); 3]);
            while window[2].kind != Kind::End {
                window = [window[1], window[2], lexer.next_token()];
                if window.map(|token| token.kind) == [Kind::LocalName, Kind::Mark(b'='), Kind::Word]
                    && window[2].text == "type"
                {
                    names.insert(window[0].unescaped().into_owned());
                }
            }
            names
        };
        self.types.all_names.get_or_init(scan).contains(name)
    }

    #[inline]
    pub(super) fn require_sized(&mut self, ty: Type, location: Location, action: &'static str) {
        if self.types.need_size_set.insert(ty) {
            self.types.need_size.push((ty, location, action));
        }
    }

    /// Fails if `ty` is a struct that the text never defines, which is then the cause of whatever is wrong with its use.
    pub(super) fn require_defined_type(&self, ty: Type) -> Step {
        let Some(name) = self.module.types.as_struct(ty).map(|data| data.name) else { return Ok(()) };
        match (name, self.types.names.get(&name)) {
            (Name::Text(text), Some(named)) if !named.defined && !self.knows_struct(&self.module[text]) => {
                Err(Box::new(self.undefined_type(name, named)))
            }
            _ => Ok(()),
        }
    }

    fn undefined_type(&self, name: Name, named: &NamedType) -> Error {
        let message = format!("use of undefined type '{}'", self.module.display_name('%', name));
        Error::new(ErrorKind::UndefinedType, named.location, message)
    }

    pub(super) fn finish_types(&mut self) {
        let undefined = self.types.names.iter().filter(|(_, named)| !named.defined);
        let mut errors: Vec<Error> = undefined.map(|(&name, named)| self.undefined_type(name, named)).collect();
        errors.extend(self.refuse_recursive_structs().err().map(|error| *error));
        if !errors.is_empty() {
            self.damage.is_incomplete = true;
            return self.damage.errors.extend(errors);
        }
        for &(ty, location, action) in self.types.need_size.iter().filter(|entry| !self.module.is_sized(entry.0)) {
            let message = format!("cannot {action} the unsized type '{}'", self.module.display_type(ty));
            self.damage.errors.push(Error::new(ErrorKind::Invalid, location, message));
        }
    }

    fn refuse_recursive_structs(&self) -> Step {
        let (types, mut finished) = (&self.module.types, EntitySet::new());
        for ty in types.post_order() {
            // Only a type on a cycle can come before one that it mentions. The walk follows that cycle to a name.
            let unfinished = |ty| types.mentioned(ty).find(|&part| !finished.contains(part));
            let mut cycle = std::iter::successors(unfinished(ty), |&part| unfinished(part));
            if let Some(named) = cycle.find_map(|part| self.types.names.get(&types.as_struct(part)?.name)) {
                return invalid(
                    named.location,
                    format!("struct '{}' contains itself", self.module.display_type(named.ty)),
                );
            }
            finished.insert(ty);
        }
        Ok(())
    }
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn can_be_member(data: &TypeData) -> bool {
    !matches!(data, TypeData::Void | TypeData::Label | TypeData::Metadata | TypeData::Function(_) | TypeData::Token)
}
