//! The type suffixes of overloaded intrinsics' names.

use crate::{FloatKind, Function, Module, Type, TypeData};

/// Says whether the module has a struct of this name.
pub(crate) type KnowsStruct<'a> = &'a dyn Fn(&[u8]) -> bool;

/// No real intrinsic's name is longer, and finding where a struct's name ends takes quadratic time.
const MAX_NAME_BYTES: usize = 2048;

/// `name` with each typed pointer, such as `p0i8`, shortened to `p0`; or `None` if it has none.
pub(crate) fn without_pointees(name: &[u8], knows_struct: KnowsStruct) -> Option<Vec<u8>> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let (mut short, mut rest) = (Vec::new(), name);
    while let Some(dot) = rest.iter().position(|&byte| byte == b'.') {
        short.extend_from_slice(&rest[..=dot]);
        rest = &rest[dot + 1..];
        let mut reader = Reader { rest, out: Vec::new(), knows_struct };
        if reader.ty().is_some() && matches!(reader.rest, [] | [b'.', ..]) {
            short.append(&mut reader.out);
            rest = reader.rest;
        }
    }
    short.extend_from_slice(rest);
    (short != name).then_some(short)
}

/// Copies one mangled type from `rest` to `out`, leaving out pointees.
struct Reader<'a> {
    rest: &'a [u8],
    out: Vec<u8>,
    knows_struct: KnowsStruct<'a>,
}

impl Reader<'_> {
    fn copy(&mut self, length: usize) {
        self.out.extend_from_slice(&self.rest[..length]);
        self.rest = &self.rest[length..];
    }

    fn word(&mut self, word: &str) -> bool {
        self.rest.starts_with(word.as_bytes()).then(|| self.copy(word.len())).is_some()
    }

    /// Copies `word` and the digits that must follow it.
    fn counted(&mut self, word: &str) -> bool {
        let after = self.rest.strip_prefix(word.as_bytes()).unwrap_or_default();
        let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then(|| self.copy(word.len() + digits)).is_some()
    }

    /// Whether what follows is the `f` that closes a function type, and not the start of a type.
    fn at_function_end(&self) -> bool {
        matches!(self.rest, [b'f', rest @ ..] if !matches!(rest, [b'_' | b'0'..=b'9', ..]))
    }

    /// Copies a whole suffix. Within a literal struct of the new form, `p0i32` is two fields, so that is left alone.
    fn ty(&mut self) -> Option<()> {
        if self.rest.starts_with(b"sl_") { None } else { self.part() }
    }

    fn part(&mut self) -> Option<()> {
        if self.counted("p") {
            if !matches!(self.rest, [] | [b'.', ..]) {
                let length = self.out.len();
                self.part()?;
                self.out.truncate(length);
            }
        } else if self.counted("v") || self.counted("nxv") || self.counted("a") {
            self.part()?;
        } else if self.word("sl_") {
            while self.rest.starts_with(b"s_") || self.rest.starts_with(b"sl_") || !self.word("s") {
                self.part()?;
            }
        } else if self.word("s_") {
            let closes = |&end: &usize| self.rest[end] == b's' && (end == 0 || (self.knows_struct)(&self.rest[..end]));
            self.copy((0..self.rest.len()).rev().find(closes)? + 1);
        } else if self.word("f_") {
            while !self.at_function_end() {
                if !self.word("vararg") {
                    self.part()?;
                }
            }
            self.copy(1);
        } else {
            let named = ["isVoid", "Metadata", "x86mmx", "x86amx"].iter().any(|word| self.word(word));
            (named || ["i", "f", "bf", "ppcf"].iter().any(|word| self.counted(word))).then_some(())?;
        }
        Some(())
    }
}

/// The intrinsics whose suffixes have changed, each with the parameters that they now name; `None` is the result.
#[rustfmt::skip]
const OVERLOADS: &[(&str, &[Option<usize>])] = &[
    ("va_start", &[Some(0)]), ("va_end", &[Some(0)]), ("va_copy", &[Some(0)]), ("stacksave", &[None]),
    ("stackrestore", &[Some(0)]), ("thread.pointer", &[None]), ("frameaddress", &[None]), ("sponentry", &[None]),
    ("addressofreturnaddress", &[None]), ("eh.typeid.for", &[Some(0)]), ("prefetch", &[Some(0)]),
    ("lifetime.start", &[Some(0)]), ("lifetime.end", &[Some(0)]), ("invariant.start", &[Some(1)]),
    ("invariant.end", &[Some(2)]), ("launder.invariant.group", &[None]), ("objectsize", &[None, Some(0)]),
    ("powi", &[None, Some(1)]), ("annotation", &[None, Some(1)]), ("ptr.annotation", &[None, Some(1)]),
    ("var.annotation", &[Some(0), Some(1)]), ("vector.reduce.fadd", &[Some(1)]), ("vector.reduce.fmul", &[Some(1)]),
    ("masked.load", &[None, Some(0)]), ("masked.gather", &[None, Some(0)]), ("masked.store", &[Some(0), Some(1)]),
    ("masked.scatter", &[Some(0), Some(1)]), ("ptrmask", &[None, Some(1)]),
];

/// What follows `base` in `name`, if `name` is `base` alone or with suffixes.
pub(crate) fn suffixes<'a>(name: &'a str, base: &str) -> Option<&'a str> {
    name.strip_prefix(base).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The full name that LLVM 22 gives `function`, which declares the intrinsic `name` (without `llvm.`).
pub(super) fn current_name(module: &Module, name: &str, function: &Function) -> Vec<u8> {
    let mangled = || {
        let (base, positions) = OVERLOADS.iter().find(|entry| suffixes(name, entry.0).is_some())?;
        let mut out = format!("llvm.{base}").into_bytes();
        for position in *positions {
            out.push(b'.');
            let ty =
                position.map_or(Some(function.result), |index| function.params.get(index).map(|param| param.ty))?;
            mangle(module, ty, &mut out)?;
        }
        Some(out)
    };
    mangled().unwrap_or_else(|| format!("llvm.{name}").into())
}

/// `None` for the types that none of those intrinsics takes.
pub(super) fn mangle(module: &Module, ty: Type, out: &mut Vec<u8>) -> Option<()> {
    if let Some((lanes, scalable)) = module.types.lanes(ty) {
        out.extend(format!("{}v{lanes}", if scalable { "nx" } else { "" }).bytes());
    }
    let scalar = match module[module.types.scalar(ty)] {
        TypeData::Int(bits) => format!("i{bits}"),
        TypeData::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeData::Float(FloatKind::PpcFp128) => "ppcf128".to_owned(),
        TypeData::Float(kind) => format!("f{}", kind.bits()),
        TypeData::Pointer(space) => format!("p{space}"),
        _ => return None,
    };
    out.extend(scalar.bytes());
    Some(())
}
