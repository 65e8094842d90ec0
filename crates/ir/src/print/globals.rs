//! Writes the top level of a module, in LLVM's order.

use std::rc::Rc;

use super::Writer;
use super::names::LocalNames;
use super::types::closing_parenthesis;
use crate::{ComdatKind, Function, Global, GlobalData, GlobalKind, Linkage, Name, ThreadLocal, Variable, Visibility};

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self) {
        let mut globals: Vec<(Global, &GlobalData)> = self.module.globals.iter().collect();
        globals.sort_by_key(|(_, data)| data.kind.rank());
        let unnamed = globals.iter().filter(|(_, data)| !matches!(data.name, Name::Text(_)));
        self.whole.get_or_insert_default().globals = unnamed.map(|&(global, _)| global).zip(0..).collect();
        self.paragraph(Self::target);
        self.paragraph(|writer| {
            writer.module.assembly.iter().for_each(|&line| writer.list("module asm ", [line], "\n", Self::string))
        });
        self.paragraph(Self::struct_definitions);
        self.paragraph(Self::comdats);
        let (data, functions) = globals.split_at(globals.partition_point(|(_, data)| data.as_function().is_none()));
        self.paragraph(|writer| data.iter().for_each(|&(global, data)| writer.definition(global, data)));
        for &(global, data) in functions {
            self.paragraph(|writer| writer.definition(global, data));
        }
        self.paragraph(Self::attribute_groups);
        self.paragraph(Self::named_metadata);
        self.paragraph(Self::numbered_metadata);
    }

    /// Puts a blank line before what `write` writes, if that is anything and is not first.
    fn paragraph(&mut self, write: impl FnOnce(&mut Self)) {
        let before = self.out.len();
        self.text_if(before > 0, "\n");
        write(self);
        if self.out.len() == before + 1 {
            self.out.truncate(before);
        }
    }

    fn target(&mut self) {
        let module = self.module;
        let lines = [
            ("source_filename = ", module.source_filename.map(|name| &module[name])),
            ("target datalayout = ", module.data_layout_text().map(str::as_bytes)),
            ("target triple = ", module.triple.map(|triple| &module[triple])),
        ];
        for (prefix, text) in lines {
            text.into_iter().for_each(|text| self.list(prefix, [text], "\n", Self::quoted));
        }
    }

    fn struct_definitions(&mut self) {
        let types = &self.module.types;
        for data in types.named_structs().iter().filter_map(|&(ty, _)| types.as_struct(ty)) {
            self.local(data.name);
            self.list(" = type ", [data], "\n", Self::struct_body);
        }
    }

    fn comdats(&mut self) {
        let mut comdats: Vec<_> = self.module.comdats.values().collect();
        comdats.sort_by_key(|comdat| &self.module[comdat.name]);
        for comdat in comdats {
            self.list("$", [Name::Text(comdat.name)], " = comdat ", Self::name);
            let is_old_spelling = comdat.kind == ComdatKind::NoDeduplicate && self.release.before(13);
            put!(self, "{}\n", if is_old_spelling { "noduplicates" } else { comdat.kind.keyword() });
        }
    }

    /// The linkage and what follows it, each after a space.
    fn linkage(&mut self, data: &GlobalData) {
        if data.linkage != Linkage::External || data.as_variable().is_some() && data.is_declaration() {
            put!(self, " {}", data.linkage);
        }
        self.text_if(data.dso_local, " dso_local");
        if data.visibility != Visibility::Default {
            put!(self, " {}", data.visibility);
        }
        data.dll_storage.iter().for_each(|storage| put!(self, " {storage}"));
    }

    fn comdat(&mut self, separator: &str, data: &GlobalData) {
        let Some(name) = data.comdat.map(|comdat| Name::Text(self.module[comdat].name)) else { return };
        put!(self, "{separator}comdat");
        if name != data.name {
            self.list("($", [name], ")", Self::name);
        }
    }

    fn definition(&mut self, global: Global, data: &'a GlobalData) {
        if let Some(function) = data.as_function() {
            return self.function(global, data, function);
        }
        self.global(global);
        self.text(" =");
        self.linkage(data);
        match data.thread_local {
            Some(ThreadLocal::GeneralDynamic) => self.text(" thread_local"),
            Some(model) => put!(self, " thread_local({model})"),
            None => {}
        }
        data.unnamed_addr.iter().for_each(|scope| put!(self, " {scope}"));
        match &data.kind {
            GlobalKind::Variable(variable) => self.variable(data, variable),
            kind @ (&GlobalKind::Alias { ty, aliasee: target } | &GlobalKind::IFunc { ty, resolver: target }) => {
                self.list(
                    if matches!(kind, GlobalKind::Alias { .. }) { " alias " } else { " ifunc " },
                    [ty],
                    ", ",
                    Self::ty,
                );
                self.typed_constant(target);
                self.string_after(", partition ", data.partition);
                self.attachments(", ", &data.attachments);
            }
            GlobalKind::Function(_) => {}
        }
        self.text("\n");
    }

    fn variable(&mut self, data: &GlobalData, variable: &Variable) {
        if data.address_space != 0 {
            put!(self, " addrspace({})", data.address_space);
        }
        self.text_if(variable.externally_initialized, " externally_initialized");
        self.text(if variable.constant { " constant " } else { " global " });
        match variable.initializer {
            Some(value) => self.typed_constant(value),
            None => self.ty(variable.ty),
        }
        self.string_after(", section ", data.section);
        self.string_after(", partition ", data.partition);
        self.string_after(", code_model ", variable.code_model);
        variable.sanitizers.iter().for_each(|sanitizer| put!(self, ", {sanitizer}"));
        self.comdat(", ", data);
        self.alignment(data.align);
        self.attachments(", ", &data.attachments);
        self.function_attributes(variable.attributes);
    }

    fn function(&mut self, global: Global, data: &GlobalData, function: &'a Function) {
        self.locals = Some(Rc::new(LocalNames::renumbered(function)));
        if function.is_declaration() {
            self.text("declare");
            self.attachments(" ", &data.attachments);
            self.header(global, data, function);
            return self.text("\n");
        }
        self.text("define");
        self.header(global, data, function);
        self.attachments(" ", &data.attachments);
        self.text(" {\n");
        for (index, block) in function.layout.blocks().enumerate() {
            let name = self.locals().blocks[block];
            if index > 0 || matches!(name, Name::Text(_)) {
                self.list(if index > 0 { "\n" } else { "" }, [name], ":\n", Self::name);
            }
            for inst in function.layout.block_insts(block) {
                function[inst]
                    .debug_records
                    .iter()
                    .for_each(|record| self.list("    ", [record], "\n", Self::debug_record));
                self.text("  ");
                self.instruction(inst);
                self.attachments(", ", &function[inst].attachments);
                self.text("\n");
            }
        }
        self.text("}\n");
    }

    fn header(&mut self, global: Global, data: &GlobalData, function: &Function) {
        self.linkage(data);
        self.convention(function.convention);
        self.attributes(function.attributes.result);
        self.list(" ", [function.result], " ", Self::ty);
        self.global(global);
        let close = closing_parenthesis(function.variadic, function.params.len());
        self.list("(", function.params.iter().enumerate(), close, |writer, (index, param)| {
            writer.ty(param.ty);
            writer.attributes(function.attributes.param(index));
            if !function.is_declaration() {
                writer.list(" ", [writer.locals().params[index]], "", Self::local);
            }
        });
        data.unnamed_addr.iter().for_each(|scope| put!(self, " {scope}"));
        self.code_address_space(data.address_space);
        self.function_attributes(function.attributes.function);
        self.string_after(" section ", data.section);
        self.string_after(" partition ", data.partition);
        self.comdat(" ", data);
        data.align.iter().for_each(|align| put!(self, " align {}", align.bytes()));
        function.preferred_align.iter().for_each(|align| put!(self, " prefalign({})", align.bytes()));
        self.string_after(" gc ", function.gc);
        for (word, constant) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            constant.into_iter().for_each(|constant| self.list(word, [constant], "", Self::typed_constant));
        }
    }
}
