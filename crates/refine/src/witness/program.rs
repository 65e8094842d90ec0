//! A counterexample as a program: the module, with a `main` that sets the scene, makes the call and tests the outcome.
//!
//! It exits with 0 if the function does what the source does, and otherwise with 1 or at undefined behaviour.

use std::fmt::Write;

use llvet_ir::{Align, AttributeKind, Convention, GlobalKind, Linkage, Module, Type};

use super::case::{Case, Datum, Expectation, InputObject, compose, members};
use crate::FunctionRef;
use crate::encode::value::kinds;

/// The largest object that a program is given.
const LARGEST_OBJECT: u64 = 1 << 16;
const GREATEST_ALIGNMENT: u64 = 1 << 12;

struct Writer<'a> {
    module: &'a Module,
    /// Each object as an operand.
    names: Vec<String>,
    body: String,
}

fn alignment(object: &InputObject) -> u64 {
    1 << (object.address | GREATEST_ALIGNMENT).trailing_zeros()
}

/// The program's text, unless the case needs memory that a program cannot be given.
pub fn write((original, global): FunctionRef<'_>, case: &Case) -> Option<String> {
    let is_buildable =
        |object: &InputObject| object.is_global || object.is_alive && !object.is_heap && object.size <= LARGEST_OBJECT;
    if !case.objects.iter().all(is_buildable) {
        return None;
    }
    let mut module = original.clone();
    if let Some(main) = module.find_global("main") {
        let name = module.name("main.original");
        let name = module.unused_global_name(name);
        module.globals.rename(main, name);
    }
    for global in module.globals.ids().to_vec() {
        let Some(ty) =
            module[global].as_variable().filter(|variable| variable.initializer.is_none()).map(|variable| variable.ty)
        else {
            continue;
        };
        if module.is_sized(ty) && !["stdin", "stdout", "stderr"].contains(&&*module.global_name(global)) {
            let zero = module.zero(ty);
            let GlobalKind::Variable(variable) = &mut module[global].kind else { continue };
            (variable.initializer, variable.constant) = (Some(zero), false);
            module[global].linkage = Linkage::External;
        }
    }
    let mut names = Vec::new();
    for object in &case.objects {
        let known = module
            .globals
            .ids()
            .iter()
            .copied()
            .find(|&global| object.is_global && original.global_name(global) == object.name);
        if let Some(global) = known.filter(|&global| object.address != 0 && module[global].as_variable().is_some()) {
            module[global].align = Align::new(alignment(object)).max(module[global].align);
        }
        let name = module.name(&object.name);
        let name = module.unused_global_name(name);
        names.push(known.map_or_else(
            || module.display_name('@', name).to_string(),
            |global| module.display_global(global).to_string(),
        ));
    }
    let mut writer = Writer { module: &module, names, body: String::new() };
    let mut text = llvet_ir::print(&module) + "\n";
    for (index, object) in case.objects.iter().enumerate() {
        let is_known = object.is_global
            && original.globals.ids().iter().any(|&global| original.global_name(global) == object.name);
        if !is_known {
            text += &writer.define(index, object);
        }
        if object.is_writable || is_known {
            writer.fill(index, object);
        }
    }
    writer.call(global, case)?;
    let _ = write!(text, "\ndefine i32 @main() {{\n{}}}\n", writer.body);
    Some(text)
}

impl Writer<'_> {
    fn emit(&mut self, instruction: String) {
        let _ = writeln!(self.body, "  {instruction}");
    }

    fn pointer(&self, object: Option<usize>, offset: impl std::fmt::Display) -> String {
        let base = object.map_or("null", |object| &self.names[object]);
        match offset.to_string().as_str() {
            "0" => base.to_owned(),
            offset => format!("getelementptr (i8, ptr {base}, i64 {offset})"),
        }
    }

    fn constant(&self, ty: Type, datum: &Datum) -> String {
        match datum {
            Datum::Bits(bits) if self.module.types.float_kind(ty).is_some() => {
                format!("bitcast (i{} {} to {})", bits.width(), bits.decimal(true), self.module.display_type(ty))
            }
            Datum::Bits(bits) => bits.decimal(bits.width() > 1).to_string(),
            Datum::Poison | Datum::Local(_) => "poison".to_owned(),
            Datum::Undef(_) => "undef".to_owned(),
            Datum::Pointer(object, offset) => self.pointer(*object, offset.decimal(true)),
        }
    }

    fn define(&self, index: usize, object: &InputObject) -> String {
        let byte = |offset| match object.contents.get(&offset) {
            None | Some(Datum::Pointer(..)) => "i8 0".to_owned(),
            Some(datum) => format!("i8 {}", self.constant(Type::I8, datum)),
        };
        let (kind, contents) = match object.is_writable {
            true => ("global", "zeroinitializer".to_owned()),
            false => ("constant", format!("[{}]", (0..object.size).map(byte).collect::<Vec<_>>().join(", "))),
        };
        format!("{} = {kind} [{} x i8] {contents}, align {}\n", self.names[index], object.size, alignment(object))
    }

    fn fill(&mut self, index: usize, object: &InputObject) {
        for (offset, datum) in &object.contents {
            let ty = if matches!(datum, Datum::Pointer(..)) { "ptr" } else { "i8" };
            self.emit(format!(
                "store {ty} {}, ptr {}, align 1",
                self.constant(Type::I8, datum),
                self.pointer(Some(index), offset)
            ));
        }
    }

    fn call(&mut self, global: llvet_ir::Global, case: &Case) -> Option<()> {
        let (module, function) = (self.module, self.module.function(global)?);
        let arguments = function.params.iter().zip(&case.arguments).enumerate().map(|(index, (param, data))| {
            let attributes = &module[function.attributes.param(index)];
            let typed = [AttributeKind::ByVal, AttributeKind::Sret]
                .into_iter()
                .filter_map(|kind| Some((kind, attributes.type_of(kind)?)));
            let typed: String = typed.map(|(kind, ty)| format!("{kind}({}) ", module.display_type(ty))).collect();
            let value = compose(module, param.ty, &mut data.iter(), true, &|ty, datum| self.constant(ty, datum));
            format!("{} {typed}{value}", module.display_type(param.ty))
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let convention =
            if function.convention == Convention::C { String::new() } else { format!("{} ", function.convention) };
        let assignment = if function.result == Type::VOID { "" } else { "%result = " };
        let ty = module.display_type(if function.variadic { function.ty } else { function.result });
        self.emit(format!("{assignment}call {convention}{ty} {}({arguments})", module.display_global(global)));
        match &case.expectation {
            Expectation::Result(position, datum) if !matches!(datum, Datum::Local(_)) => {
                let (mut name, ty) = self.extract(function.result, *position)?;
                let mut ty = module.display_type(ty).to_string();
                if let Datum::Bits(bits) | Datum::Undef(Some(bits)) = datum
                    && ty != format!("i{}", bits.width())
                    && ty != "ptr"
                {
                    self.emit(format!("%bits = bitcast {ty} {name} to i{}", bits.width()));
                    (name, ty) = ("%bits".to_owned(), format!("i{}", bits.width()));
                }
                self.expect(&ty, &name, &self.constant(Type::I8, datum));
            }
            &Expectation::Byte { object, offset, value } => {
                self.emit(format!("%byte = load i8, ptr {}", self.pointer(Some(object), offset)));
                self.expect("i8", "%byte", &(value as i8).to_string());
            }
            _ => self.emit("ret i32 0".to_owned()),
        }
        Some(())
    }

    /// The scalar at `position` in the result, and its type.
    fn extract(&mut self, mut ty: Type, mut position: usize) -> Option<(String, Type)> {
        let mut name = "%result".to_owned();
        while let Some((members, _)) = members(self.module, ty) {
            let mut index = 0;
            while let Some(rest) = position.checked_sub(kinds(self.module, *members.get(index)?).ok()?.len()) {
                (position, index) = (rest, index + 1);
            }
            let (opcode, prefix) =
                if self.module.types.lanes(ty).is_some() { ("extractelement", "i32 ") } else { ("extractvalue", "") };
            self.emit(format!("{name}.{index} = {opcode} {} {name}, {prefix}{index}", self.module.display_type(ty)));
            (name, ty) = (format!("{name}.{index}"), members[index]);
        }
        Some((name, ty))
    }

    /// The branch makes poison and undef show as undefined behaviour.
    fn expect(&mut self, ty: &str, found: &str, wanted: &str) {
        self.emit(format!("%as_source = icmp eq {ty} {found}, {wanted}"));
        self.emit(
            "br i1 %as_source, label %same, label %different\nsame:\n  ret i32 0\ndifferent:\n  ret i32 1".to_owned(),
        );
    }
}
