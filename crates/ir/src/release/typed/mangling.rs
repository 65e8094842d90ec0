//! The suffixes of intrinsics' names, with typed pointers: `llvm.memset.p0.i64` becomes `llvm.memset.p0i8.i64`.

use super::as_pointer;
use crate::{FloatKind, Module, Name, Type, TypeData};

/// `name` with a pointee in each suffix that names a pointer.
///
/// `types` are the result and the parameters, each plain and typed. Suffixes name some of them, in that order.
pub(super) fn with_pointees(module: &Module, name: &str, types: &[(Type, Type)]) -> String {
    let spell = |&(plain, typed)| (mangle(module, plain, Pointees::Omitted), mangle(module, typed, Pointees::Named));
    let spellings: Vec<(String, String)> = types.iter().map(spell).filter(|(plain, typed)| plain != typed).collect();
    let mut rest = &spellings[..];
    let mut words: Vec<&str> = name.split('.').collect();
    for word in &mut words {
        if let Some(index) = rest.iter().position(|(plain, _)| plain == word) {
            *word = &rest[index].1;
            rest = &rest[index + 1..];
        }
    }
    words.join(".")
}

#[derive(Clone, Copy, PartialEq)]
enum Pointees {
    Omitted,
    Named,
}

/// What remains to be written. Aliases let a type be too deep to recurse on.
enum Piece {
    Type(Type),
    Text(&'static str),
}

fn mangle(module: &Module, ty: Type, pointees: Pointees) -> String {
    let (mut out, mut pending) = (String::new(), vec![Piece::Type(ty)]);
    while let Some(piece) = pending.pop() {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Type(ty) => {
                let (opening, closing) = brackets(module, ty);
                out.push_str(&opening);
                pending.push(Piece::Text(closing));
                let parts: Vec<Type> = match (as_pointer(&module.types, ty), &module[ty]) {
                    (Some((pointee, _)), _) => Vec::from_iter((pointees == Pointees::Named).then_some(pointee)),
                    (_, TypeData::Struct(data)) if data.name != Name::None => Vec::new(),
                    _ => module.types.mentioned(ty).collect(),
                };
                pending.extend(parts.into_iter().rev().map(Piece::Type));
            }
        }
    }
    out
}

/// What comes before and after the parts of a type.
fn brackets(module: &Module, ty: Type) -> (String, &'static str) {
    if let Some((_, space)) = as_pointer(&module.types, ty) {
        return (format!("p{space}"), "");
    }
    match &module[ty] {
        TypeData::Void => ("isVoid".to_owned(), ""),
        TypeData::Metadata => ("Metadata".to_owned(), ""),
        TypeData::X86Amx => ("x86amx".to_owned(), ""),
        TypeData::Float(FloatKind::BFloat) => ("bf16".to_owned(), ""),
        TypeData::Float(FloatKind::PpcFp128) => ("ppcf128".to_owned(), ""),
        TypeData::Float(kind) => (format!("f{}", kind.bits()), ""),
        TypeData::Vector { lanes, scalable, .. } => (format!("{}v{lanes}", if *scalable { "nx" } else { "" }), ""),
        TypeData::Array { length, .. } => (format!("a{length}"), ""),
        TypeData::Struct(data) => match data.name {
            Name::None => ("sl_".to_owned(), "s"),
            Name::Number(_) => ("s_".to_owned(), "s"),
            Name::Text(name) => (format!("s_{}", module.symbols.text(name)), "s"),
        },
        TypeData::Function(signature) => ("f_".to_owned(), if signature.variadic { "varargf" } else { "f" }),
        _ => (module.display_type(ty).to_string(), ""),
    }
}
