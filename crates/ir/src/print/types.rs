//! Writes types. Aliases let a type be deeper than any text nests, so this does not recurse.

use super::{FRAGMENT_BYTES, Pointers, Writer};
use crate::release::as_pointer;
use crate::{Name, StructType, Type, TypeData};

/// What remains to be written, last first.
enum Piece<'a> {
    Type(Type),
    Text(&'static str),
    /// Each type after a comma.
    Types(&'a [Type]),
    /// Each number after a comma.
    Ints(&'a [u32]),
    /// What follows the pointee of a typed pointer in this address space.
    Star(u32),
}

fn push_list<'a>(pending: &mut Vec<Piece<'a>>, types: &'a [Type]) {
    if let [first, rest @ ..] = types {
        pending.extend([Piece::Types(rest), Piece::Type(*first)]);
    }
}

impl<'a> Writer<'a> {
    pub(super) fn ty(&mut self, ty: Type) {
        let mut pending = Vec::new();
        self.open_type(ty, &mut pending);
        self.pieces(pending);
    }

    /// What follows `type` in a struct's definition.
    pub(super) fn struct_body(&mut self, data: &'a StructType) {
        let mut pending = Vec::new();
        self.open_struct(data, &mut pending);
        self.pieces(pending);
    }

    fn pieces(&mut self, mut pending: Vec<Piece<'a>>) {
        let start = self.out.len();
        while let Some(piece) = pending.pop() {
            match piece {
                _ if self.whole.is_none() && self.out.len() - start > FRAGMENT_BYTES => return self.text("..."),
                Piece::Type(ty) => self.open_type(ty, &mut pending),
                Piece::Text(text) => self.text(text),
                Piece::Types(types) => {
                    self.text_if(!types.is_empty(), ", ");
                    push_list(&mut pending, types);
                }
                Piece::Star(0) => self.text("*"),
                Piece::Star(space) => put!(self, " addrspace({space})*"),
                Piece::Ints(ints) => ints.iter().for_each(|int| put!(self, ", {int}")),
            }
        }
    }

    fn open_struct(&mut self, data: &'a StructType, pending: &mut Vec<Piece<'a>>) {
        let (open, close) = match (data.packed, data.fields.is_empty()) {
            _ if data.opaque => ("opaque", ""),
            (false, false) => ("{ ", " }"),
            (false, true) => ("{", "}"),
            (true, false) => ("<{ ", " }>"),
            (true, true) => ("<{", "}>"),
        };
        self.text(open);
        pending.push(Piece::Text(close));
        push_list(pending, &data.fields);
    }

    /// The address space of a pointer, and 0 for any other type.
    pub(super) fn address_space(&self, ty: Type) -> u32 {
        as_pointer(&self.module.types, ty).map_or(0, |(_, space)| space)
    }

    fn open_type(&mut self, ty: Type, pending: &mut Vec<Piece<'a>>) {
        if self.pointers == Pointers::Typed
            && let Some((pointee, space)) = as_pointer(&self.module.types, ty)
        {
            return pending.extend([Piece::Star(space), Piece::Type(pointee)]);
        }
        match &self.module[ty] {
            TypeData::Void => self.text("void"),
            TypeData::Int(bits) => put!(self, "i{bits}"),
            TypeData::Byte(bits) => put!(self, "b{bits}"),
            TypeData::Float(kind) => self.text(kind.keyword()),
            TypeData::Pointer(0) => self.text("ptr"),
            TypeData::Pointer(space) => put!(self, "ptr addrspace({space})"),
            TypeData::Label => self.text("label"),
            TypeData::Metadata => self.text("metadata"),
            TypeData::Token => self.text("token"),
            TypeData::X86Amx => self.text("x86_amx"),
            TypeData::Vector { element, lanes, scalable } => {
                put!(self, "<{}{lanes} x ", if *scalable { "vscale x " } else { "" });
                pending.extend([Piece::Text(">"), Piece::Type(*element)]);
            }
            TypeData::Array { element, length } => {
                put!(self, "[{length} x ");
                pending.extend([Piece::Text("]"), Piece::Type(*element)]);
            }
            TypeData::Struct(data) if data.name == Name::None => self.open_struct(data, pending),
            TypeData::Struct(data) => self.local(data.name),
            TypeData::Function(signature) => {
                pending.push(Piece::Text(closing_parenthesis(signature.variadic, signature.params.len())));
                push_list(pending, &signature.params);
                pending.extend([Piece::Text(" ("), Piece::Type(signature.result)]);
            }
            TypeData::Target(data) => {
                self.string_after("target(", Some(data.name));
                pending.extend([Piece::Text(")"), Piece::Ints(&data.ints), Piece::Types(&data.types)]);
            }
        }
    }
}

/// The end of a list of `count` parameters or arguments.
pub(super) fn closing_parenthesis(ellipsis: bool, count: usize) -> &'static str {
    match (ellipsis, count) {
        (false, _) => ")",
        (true, 0) => "...)",
        (true, _) => ", ...)",
    }
}
