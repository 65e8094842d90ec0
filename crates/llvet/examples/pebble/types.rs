//! Pebble's types, each with its LLVM type and its description for a debugger.

use std::collections::HashMap;
use std::rc::Rc;

use llvet::{Builder, Item, Metadata, Node, Type};

use super::syntax::{Result, Token, Typed};

pub type Ty<'a> = Rc<TypeInfo<'a>>;

pub struct TypeInfo<'a> {
    pub name: &'a str,
    pub llvm: Type,
    pub size: u64,
    /// The offset and size of each integer in it.
    pub integers: Vec<(u64, u64)>,
    pub debug: Metadata,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Int { is_signed: bool },
    Struct(Vec<(&'a str, Ty<'a>)>),
}

pub struct Types<'a>(HashMap<&'a str, Ty<'a>>);

impl<'a> Types<'a> {
    /// The integer types.
    pub fn new(b: &mut Builder) -> Result<Self> {
        let mut types = HashMap::new();
        for name in ["i8", "u8", "i16", "u16", "i32", "u32", "i64"] {
            let (is_signed, bits) = (name.starts_with('i'), name[1..].parse::<u32>()?);
            let encoding = Item::words(if is_signed { "DW_ATE_signed" } else { "DW_ATE_unsigned" });
            let debug = Node::new("DIBasicType").field("name", name).field("size", bits).field("encoding", encoding);
            let (llvm, size, debug) = (Type::int(bits), u64::from(bits / 8), b.node(&debug)?);
            let (integers, kind) = (vec![(0, size)], Kind::Int { is_signed });
            types.insert(name, Rc::new(TypeInfo { name, llvm, size, integers, debug, kind }));
        }
        Ok(Self(types))
    }

    pub fn get(&self, name: Token<'a>) -> Result<Ty<'a>> {
        self.0.get(name.text).cloned().ok_or_else(|| name.error("is not a type"))
    }

    /// The type of arithmetic and of exceptions.
    pub fn i64(&self) -> Ty<'a> {
        self.0["i64"].clone()
    }

    pub fn define_struct(&mut self, b: &mut Builder, name: Token<'a>, fields: &[Typed<'a>]) -> Result {
        if fields.is_empty() || self.0.contains_key(name.text) {
            return Err(name.error("needs a field, and a name that no other type has"));
        }
        let fields = fields.iter().map(|it| Ok((it.name.text, self.get(it.ty)?))).collect::<Result<Vec<_>>>()?;
        let llvm = b.named_struct(name.text)?;
        let body = b.struct_type(&Vec::from_iter(fields.iter().map(|(_, ty)| ty.llvm)))?;
        b.define_struct(llvm, body)?;

        let (mut members, mut integers) = (Vec::new(), Vec::new());
        for (index, (name, ty)) in fields.iter().enumerate() {
            let member = Node::new("DIDerivedType").field("tag", Item::words("DW_TAG_member")).field("name", *name);
            let member = member.field("baseType", ty.debug).field("size", 8 * ty.size);
            let offset = b.offset_of(llvm, index)?;
            members.push(b.node(&member.field("offset", 8 * offset))?);
            integers.extend(ty.integers.iter().map(|&(inner, size)| (offset + inner, size)));
        }
        let (size, members) = (b.size_of(llvm)?, b.node(&Node::tuple(members))?);
        let debug = Node::new("DICompositeType").field("tag", Item::words("DW_TAG_structure_type"));
        let debug = b.node(&debug.field("name", name.text).field("size", 8 * size).field("elements", members))?;
        let (name, kind) = (name.text, Kind::Struct(fields));
        self.0.insert(name, Rc::new(TypeInfo { name, llvm, size, integers, debug, kind }));
        Ok(())
    }
}
