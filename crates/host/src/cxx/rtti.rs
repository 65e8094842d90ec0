//! Reads `type_info` objects, to decide what `dynamic_cast` gives and which handler takes an exception.

use std::rc::Rc;

use cpp_demangle::Symbol;
use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::abi::WORD;
use super::classes;
use super::names::Members;
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::libc::heap::realloc;

/// The qualifiers of what a pointer points to.
const CONST: i32 = 1;
const QUALIFIERS: i32 = 7;
const NOEXCEPT: i32 = 0x40;
/// The low bits of a base's offset.
pub(super) const VIRTUAL: i64 = 1;
pub(super) const PUBLIC: i64 = 2;
/// No real type nests this deeply, but a description that refers to itself would.
const MAX_DEPTH: u32 = 1024;

/// The types that have been read, by the address of their `type_info`.
#[derive(Clone, Default)]
struct Types(FxHashMap<u64, Rc<Type>>);

pub(super) struct Type {
    address: u64,
    name: Vec<u8>,
    shape: Shape,
}

enum Shape {
    Class(Vec<Base>),
    Pointer(Target),
    MemberPointer { target: Target, class: Rc<Type> },
    Function,
    Other,
}

struct Target {
    flags: i32,
    ty: Rc<Type>,
}

struct Base {
    ty: Rc<Type>,
    /// The flags, and above their 8 bits the offset: of the base, or for a virtual one of its offset in the table.
    placement: i64,
}

impl PartialEq for Type {
    /// A name that starts with `*` belongs to a type that is local to its file.
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address || (self.name == other.name && !self.name.starts_with(b"*"))
    }
}

impl Type {
    /// The type as C++ spells it.
    pub(super) fn spelling(&self) -> String {
        let name = self.name.strip_prefix(b"*").unwrap_or(&self.name);
        demangle(name).unwrap_or_else(|| String::from_utf8_lossy(name).into_owned())
    }
}

pub(super) const FUNCTIONS: &[Members] = &[(
    "",
    &[
        on_linux64("__dynamic_cast", sig!(fn(Ptr, Ptr, Ptr, Long) -> Ptr), dynamic_cast),
        on_linux64("__cxa_demangle", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), give_demangled),
    ],
)];

fn demangle(name: &[u8]) -> Option<String> {
    Symbol::new(name).ok()?.demangle().ok()
}

fn give_demangled(c: &mut Call<'_>) -> LibraryResult {
    const INVALID_NAME: i32 = -2;
    let (text, mut buffer, size, status) = (demangle(&c.string(0)?), c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
    if !status.is_null() {
        c.store_int(status, if text.is_some() { 0 } else { INVALID_NAME })?;
    }
    let Some(text) = text else { return c.give(Pointer::NULL) };
    if buffer.is_null() || c.load_size(size)? <= text.len() as u64 {
        buffer = realloc(c, buffer, text.len() as u64 + 1)?;
        if !size.is_null() {
            c.store_size(size, text.len() as u64 + 1)?;
        }
    }
    c.write_text(buffer, text.as_bytes())?;
    c.give(buffer)
}

/// The type that a `type_info` describes.
pub(super) fn type_at(c: &mut Call<'_>, type_info: Pointer) -> Result<Rc<Type>, Stop> {
    read_type(c, type_info, 0)
}

fn read_type(c: &mut Call<'_>, info: Pointer, depth: u32) -> Result<Rc<Type>, Stop> {
    if let Some(known) = c.state.get::<Types>().0.get(&info.address) {
        return Ok(known.clone());
    } else if depth > MAX_DEPTH {
        return Err(c.guest.unsupported(format_args!("a C++ type that is nested more than {MAX_DEPTH} deep")));
    }
    let (kind, name) = (c.load_pointer(info)?, c.load_pointer(info.offset(WORD))?);
    let is = |c: &mut Call<'_>, class| Ok(classes::virtual_table(c, class)?.address == kind.address);
    let linked = |c: &mut Call<'_>, word: u64| {
        let other = c.load_pointer(info.offset(word * WORD))?;
        read_type(c, other, depth + 1)
    };
    let target = |c: &mut Call<'_>| Ok(Target { flags: c.load_int(info.offset(2 * WORD))?, ty: linked(c, 3)? });
    let shape = if is(c, classes::NO_BASES)? {
        Shape::Class(Vec::new())
    } else if is(c, classes::ONE_BASE)? {
        Shape::Class(vec![Base { ty: linked(c, 2)?, placement: PUBLIC }])
    } else if is(c, classes::ANY_BASES)? {
        let words = (0..c.load_int(info.offset(2 * WORD + 4))? as u64).map(|index| 3 + 2 * index);
        let base = |word| Ok(Base { ty: linked(c, word)?, placement: c.load_long(info.offset((word + 1) * WORD))? });
        Shape::Class(words.map(base).collect::<Result<_, Stop>>()?)
    } else if is(c, classes::POINTER)? {
        Shape::Pointer(target(c)?)
    } else if is(c, classes::MEMBER_POINTER)? {
        Shape::MemberPointer { target: target(c)?, class: linked(c, 4)? }
    } else if is(c, classes::FUNCTION)? {
        Shape::Function
    } else {
        Shape::Other
    };
    let ty = Rc::new(Type { address: info.address, name: c.text(name)?.to_vec(), shape });
    c.state.get_mut::<Types>().0.insert(info.address, ty.clone());
    Ok(ty)
}

/// An object or one of its bases.
#[derive(Clone, Copy)]
struct Subobject<'t> {
    ty: &'t Type,
    /// Null throughout if the whole object's is.
    pointer: Pointer,
    /// The nearest virtual base that it lies in, and its offset there. This tells subobjects apart without an object.
    place: (Option<&'t Type>, i64),
    is_public: bool,
}

/// The distinct subobjects of an object, itself included. One is public if any path to it is.
fn subobjects<'t>(c: &mut Call<'_>, ty: &'t Type, pointer: Pointer) -> Result<Vec<Subobject<'t>>, Stop> {
    let mut found: Vec<Subobject<'t>> = Vec::new();
    let mut work = vec![Subobject { ty, pointer, place: (None, 0), is_public: true }];
    while let Some(next) = work.pop() {
        match found.iter_mut().find(|known| known.place == next.place && known.ty == next.ty) {
            Some(known) if known.is_public || !next.is_public => continue,
            Some(known) => known.is_public = true,
            None => found.push(next),
        }
        let Shape::Class(bases) = &next.ty.shape else { continue };
        for base in bases {
            let (is_virtual, mut offset) = (base.placement & VIRTUAL != 0, base.placement >> 8);
            let place =
                if is_virtual { (Some(&*base.ty), 0) } else { (next.place.0, next.place.1.wrapping_add(offset)) };
            if next.pointer.is_null() {
                offset = 0;
            } else if is_virtual {
                let table = c.load_pointer(next.pointer)?;
                offset = c.load_long(table.offset(offset as u64))?;
            }
            let is_public = next.is_public && base.placement & PUBLIC != 0;
            work.push(Subobject { ty: &base.ty, pointer: next.pointer.offset(offset as u64), place, is_public });
        }
    }
    Ok(found)
}

/// The only subobject of type `wanted`, if it is public.
fn unambiguous(parts: &[Subobject<'_>], wanted: &Type) -> Option<Pointer> {
    let mut matching = parts.iter().filter(|part| part.ty == wanted);
    matching.next().filter(|part| part.is_public && matching.next().is_none()).map(|part| part.pointer)
}

/// The whole object that a polymorphic one is part of, and its `type_info`.
pub(super) fn most_derived(c: &mut Call<'_>, object: Pointer) -> Result<(Pointer, Pointer), Stop> {
    let header = c.load_pointer(object)?.offset((2 * WORD).wrapping_neg());
    Ok((object.offset(c.load_size(header)?), c.load_pointer(header.offset(WORD))?))
}

/// Whether two `type_info`s describe one type.
pub(crate) fn same_type(c: &mut Call<'_>, [a, b]: [Pointer; 2]) -> Result<bool, Stop> {
    Ok(type_at(c, a)? == type_at(c, b)?)
}

/// What the object at `object` is, in words, unless it is of the class that `wanted` describes or has that as a base.
pub(crate) fn other_class_at(c: &mut Call<'_>, object: Pointer, wanted: Pointer) -> Result<Option<String>, Stop> {
    let mut follow = |pointer| {
        let target = Pointer::of(&c.guest.peek_scalar(pointer, Kind::Pointer)?);
        target.provenance.map(|_| target)
    };
    if follow(object).and_then(|table| follow(table.offset(WORD.wrapping_neg()))).and_then(follow).is_none() {
        return Ok(Some("of no polymorphic class".to_owned()));
    }
    let (whole, actual) = most_derived(c, object)?;
    let (actual, wanted) = (type_at(c, actual)?, type_at(c, wanted)?);
    let is_wanted = |part: &Subobject<'_>| part.pointer.address == object.address && *part.ty == *wanted;
    Ok((!subobjects(c, &actual, whole)?.iter().any(is_wanted)).then(|| format!("of class '{}'", actual.spelling())))
}

fn dynamic_cast(c: &mut Call<'_>) -> LibraryResult {
    let (object, from, to) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
    let (whole, actual) = most_derived(c, object)?;
    let (from, to, actual) = (type_at(c, from)?, type_at(c, to)?, type_at(c, actual)?);
    let source = |parts: &[Subobject<'_>]| {
        parts.iter().find(|part| part.pointer.address == object.address && *part.ty == *from).map(|part| part.is_public)
    };
    let parts = subobjects(c, &actual, whole)?;
    let mut derived = Vec::new();
    for part in parts.iter().filter(|part| *part.ty == *to) {
        derived.extend(source(&subobjects(c, part.ty, part.pointer)?).map(|is_public| (part.pointer, is_public)));
    }
    let result = match derived[..] {
        [(pointer, true)] => Some(pointer),
        _ => unambiguous(&parts, &to).filter(|_| source(&parts) == Some(true)),
    };
    c.give(result.unwrap_or(Pointer::NULL))
}

/// What a handler for `wanted` gets of a thrown object, if it matches: a pointer's value, or else an address.
pub(super) fn match_handler(
    c: &mut Call<'_>,
    thrown: &Type,
    object: Pointer,
    wanted: &Type,
) -> Result<Option<Pointer>, Stop> {
    let is_null_pointer = thrown.name == b"Dn";
    Ok(match (&thrown.shape, &wanted.shape) {
        (_, Shape::Pointer(_)) if is_null_pointer => Some(Pointer::NULL),
        (_, Shape::MemberPointer { target, .. }) if is_null_pointer => {
            let null = c.variable("the null member pointers", 3 * WORD, |c, null| c.store_long(null, -1))?;
            Some(null.offset(if matches!(target.ty.shape, Shape::Function) { WORD } else { 0 }))
        }
        (Shape::Pointer(from), Shape::Pointer(to)) => {
            let is_to_void = to.ty.name == b"v" && !matches!(from.ty.shape, Shape::Function);
            if is_qualification(thrown, wanted, None) || (is_to_void && from.flags & !to.flags & QUALIFIERS == 0) {
                Some(c.load_pointer(object)?)
            } else if matches!(from.ty.shape, Shape::Class(_)) && from.flags & !to.flags & QUALIFIERS == 0 {
                let pointee = c.load_pointer(object)?;
                unambiguous(&subobjects(c, &from.ty, pointee)?, &to.ty)
            } else {
                None
            }
        }
        (Shape::Class(_), Shape::Class(_)) => unambiguous(&subobjects(c, thrown, object)?, wanted),
        _ => is_qualification(thrown, wanted, None).then_some(object),
    })
}

/// Whether adding qualifiers, or dropping an outermost `noexcept`, turns one type into the other. `outer` says
/// whether every enclosing level of `to` is `const`.
fn is_qualification(from: &Type, to: &Type, outer: Option<bool>) -> bool {
    let (from, to) = match (&from.shape, &to.shape) {
        _ if from == to => return true,
        (Shape::Pointer(from), Shape::Pointer(to)) => (from, to),
        (Shape::MemberPointer { target: from, class }, Shape::MemberPointer { target: to, class: other })
            if class == other =>
        {
            (from, to)
        }
        _ => return false,
    };
    let (added, dropped) = (to.flags & !from.flags, from.flags & !to.flags);
    let may_not_drop = if outer.is_some() { QUALIFIERS | NOEXCEPT } else { QUALIFIERS };
    outer != Some(false)
        && dropped & may_not_drop == 0
        && added & NOEXCEPT == 0
        && is_qualification(&from.ty, &to.ty, Some(to.flags & CONST != 0))
}
