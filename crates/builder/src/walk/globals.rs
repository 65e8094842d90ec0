//! Reading a module's globals.

use llvet_ir::{self as ir, DllStorage, GlobalKind, UnnamedAddr, Visibility};

use super::Walk;
use crate::value::Source;
use crate::{ComdatKind, Diagnostic, Function, Linkage, Property, TlsModel, Value};

impl Walk<'_> {
    fn global_ids(self) -> impl Iterator<Item = ir::Global> {
        self.module.globals.ids().iter().copied().filter(move |&global| self.has_global(global))
    }

    /// The address of each variable, function, alias and ifunc.
    pub fn globals(self) -> Vec<Value> {
        self.global_ids().map(|global| self.public_global(global)).collect()
    }

    /// Each function, declared or defined.
    pub fn functions(self) -> Vec<Function> {
        self.global_ids().filter_map(|global| self.function_at(global)).collect()
    }

    /// The address of the global called `name`.
    pub fn global(self, name: &str) -> Option<Value> {
        self.module.find_global(name).map(|global| self.public_global(global))
    }

    /// The function called `name`.
    pub fn function(self, name: &str) -> Option<Function> {
        self.function_at(self.module.find_global(name)?)
    }

    fn function_at(self, global: ir::Global) -> Option<Function> {
        self.module.function(global).map(|_| self.public_function(global))
    }

    /// The function that `value` is the address of, if it is one.
    pub fn as_function(self, value: Value) -> Result<Option<Function>, Diagnostic> {
        self.require_value(value)?;
        Ok(if let Source::Global(_, global) = value.source { self.function_at(global) } else { None })
    }

    /// The name of a global, parameter or instruction, without its sigil. A mere number is no name.
    pub fn name(self, value: impl Into<Value>) -> Result<Option<String>, Diagnostic> {
        let value = value.into();
        self.require_value(value)?;
        Ok(self.text_name(match value.source {
            Source::Global(_, global) => self.module[global].name,
            Source::Local(function, ir::Value::Param(index)) => self.body(function.global).params[index as usize].name,
            Source::Local(function, ir::Value::Inst(inst)) => self.body(function.global)[inst].name,
            _ => ir::Name::None,
        }))
    }

    /// The linkage of a global.
    pub fn linkage(self, global: impl Into<Value>) -> Result<Linkage, Diagnostic> {
        let linkage = self.module[self.own_global(global.into())?].linkage;
        Ok(Linkage::of(linkage).expect("every linkage is public"))
    }

    /// The properties of a global.
    pub fn properties(self, global: impl Into<Value>) -> Result<Vec<Property>, Diagnostic> {
        let data = &self.module[self.own_global(global.into())?];
        let text = |symbol| self.module.symbols.text(symbol).into_owned();
        let variable = data.as_variable();
        let markers = [
            (data.visibility == Visibility::Hidden, Property::Hidden),
            (data.visibility == Visibility::Protected, Property::Protected),
            (data.dso_local, Property::DsoLocal),
            (data.dll_storage == Some(DllStorage::Import), Property::DllImport),
            (data.dll_storage == Some(DllStorage::Export), Property::DllExport),
            (data.unnamed_addr == Some(UnnamedAddr::Global), Property::UnnamedAddr),
            (data.unnamed_addr == Some(UnnamedAddr::Local), Property::LocalUnnamedAddr),
            (variable.is_some_and(|it| it.constant), Property::Constant),
            (variable.is_some_and(|it| it.externally_initialized), Property::ExternallyInitialized),
        ];
        let mut properties: Vec<_> = markers.into_iter().filter_map(|(is_set, it)| is_set.then_some(it)).collect();
        properties.extend(data.thread_local.and_then(TlsModel::of).map(Property::ThreadLocal));
        properties.extend(data.section.map(text).map(Property::Section));
        if let Some(comdat) = data.comdat.map(|comdat| self.module[comdat]) {
            properties.extend(ComdatKind::of(comdat.kind).map(|kind| Property::Comdat(text(comdat.name), kind)));
        }
        Ok(properties)
    }

    /// Whether a global is a function with no body or a variable with no initialiser.
    pub fn is_declaration(self, global: impl Into<Value>) -> Result<bool, Diagnostic> {
        Ok(self.module[self.own_global(global.into())?].is_declaration())
    }

    /// The first value of a variable, if it is defined here.
    pub fn initializer(self, global: Value) -> Result<Option<Value>, Diagnostic> {
        let variable = self.module[self.own_global(global)?].as_variable();
        Ok(variable.and_then(|variable| variable.initializer).map(|value| self.public_constant(value)))
    }

    /// What a global stands for, if it is an alias.
    pub fn aliasee(self, global: Value) -> Result<Option<Value>, Diagnostic> {
        let GlobalKind::Alias { aliasee, .. } = self.module[self.own_global(global)?].kind else { return Ok(None) };
        Ok(Some(self.public_constant(aliasee)))
    }

    /// The values of a function's parameters.
    pub fn params(self, function: Function) -> Result<Vec<Value>, Diagnostic> {
        let count = self.own_function(function)?.params.len() as u32;
        Ok((0..count).map(|index| self.public_value(function, ir::Value::Param(index))).collect())
    }

    /// A function's personality routine.
    pub fn personality(self, function: Function) -> Result<Option<Value>, Diagnostic> {
        Ok(self.own_function(function)?.personality.map(|routine| self.public_constant(routine)))
    }
}
