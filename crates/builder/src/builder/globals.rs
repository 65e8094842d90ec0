//! What a module holds: its target, functions and variables.

use llvet_ir::{self as ir, GlobalData, GlobalKind, Name};

use super::{Builder, Class};
use crate::misuse::{BAD_NAME, NOT_APPLICABLE, OUT_OF_RANGE, WRONG_TYPE};
use crate::uses::User;
use crate::{Diagnostic, Function, Linkage, Signature, Type, Value, Variable};

impl Builder {
    /// Sets `target triple` and `target datalayout`; an empty string leaves one out. Call it before building anything.
    ///
    /// Without a layout, llvet takes that of x86-64 Linux, and `llc` its target's.
    pub fn set_target(&mut self, triple: &str, data_layout: &str) -> Result<(), Diagnostic> {
        require!(
            self,
            self.module.globals.ids().is_empty(),
            NOT_APPLICABLE,
            "the target must be set before any global"
        );
        self.module.set_data_layout(data_layout).map_err(|fault| self.misuse(OUT_OF_RANGE, fault))?;
        self.module.triple = (!triple.is_empty()).then(|| self.module.symbols.intern(triple));
        Ok(())
    }

    /// Sets `source_filename`.
    pub fn set_source_filename(&mut self, name: &str) {
        self.module.source_filename = Some(self.module.symbols.intern(name));
    }

    /// Adds `module asm`, which goes to the assembler as it is. Running the module ignores it.
    pub fn add_assembly(&mut self, text: &str) {
        let lines = text.lines().map(|line| self.module.symbols.intern(line));
        self.module.assembly.extend(lines);
    }

    /// Adds a function. It is an external declaration, as of `puts` or `llvm.sqrt.f64`, unless it is given a
    /// [`block`](Self::block).
    pub fn function(&mut self, name: &str, signature: &Signature, linkage: Linkage) -> Result<Function, Diagnostic> {
        let ty = self.function_type(signature)?;
        let mut function = ir::Function::new(&self.module.types, ty);
        function.convention = signature.convention;
        function.attributes = self.attribute_list(signature, ty)?;
        let data = self.global_data(name, GlobalKind::Function(Box::new(function)), linkage)?;
        let global = self.module.globals.add(data);
        Ok(self.walk().public_function(global))
    }

    /// The values of a function's parameters.
    pub fn params(&self, function: Function) -> Result<Vec<Value>, Diagnostic> {
        self.walk().params(function)
    }

    /// Names the function's collector. One that makes [`statepoint`](Self::statepoint)s needs `"statepoint-example"`.
    pub fn set_gc(&mut self, function: Function, strategy: &str) -> Result<(), Diagnostic> {
        self.walk().own_function(function)?;
        self.body_mut(function).gc = Some(self.module.symbols.intern(strategy));
        Ok(())
    }

    /// Adds a global variable, and gives its address.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Linkage, Type, Value, Variable};
    ///
    /// let mut b = Builder::new();
    /// let name = b.string("zero");
    /// let pair = b.struct_type(&[Type::I64, Type::PTR])?;
    /// let initial = b.aggregate(pair, &[Value::int(Type::I64, 0), name])?;
    /// b.variable("entry", &Variable::new(initial, Linkage::Internal).constant())?;
    /// assert!(b.finish()?.to_string().contains("@entry = internal constant { i64, ptr } { i64 0, ptr @0 }"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn variable(&mut self, name: &str, variable: &Variable) -> Result<Value, Diagnostic> {
        let ty = self.value_type(variable.ty)?;
        if variable.initial.is_some() {
            self.require_sized(ty)?;
            self.require_initializable(variable.linkage.internal())?;
        }
        self.value_type(Type::pointer(variable.address_space))?;
        let initializer = variable.initial.map(|initial| self.constant(initial)).transpose()?;
        let align = variable.align.map(|bytes| self.alignment(bytes)).transpose()?;
        let kind =
            GlobalKind::Variable(ir::Variable { constant: variable.constant, ..ir::Variable::new(ty, initializer) });
        let data = self.global_data(name, kind, variable.linkage)?;
        let global = self.add_global(GlobalData { align, address_space: variable.address_space, ..data });
        Ok(self.walk().public_global(global))
    }

    /// Gives a variable another first value, of its type, or with `None` makes it a declaration.
    ///
    /// This is how variables come to hold their own address, or each other's; see [`const_gep`](Self::const_gep).
    pub fn set_initializer(&mut self, variable: Value, initial: impl Into<Option<Value>>) -> Result<(), Diagnostic> {
        let global = self.own_variable(variable)?;
        let initializer = initial.into().map(|initial| self.constant(initial)).transpose()?;
        if let Some(constant) = initializer {
            self.require_type(self.module[constant].ty, self.module[global].value_type(), "the initialiser")?;
            self.require_sized(self.module[constant].ty)?;
            self.require_initializable(self.module[global].linkage)?;
        }
        let data = &mut self.module[global];
        if let GlobalKind::Variable(variable) = &mut data.kind {
            variable.initializer = initializer;
        }
        if initializer.is_none() && data.linkage != ir::Linkage::ExternWeak {
            (data.linkage, data.comdat) = (ir::Linkage::External, None);
        }
        self.note_all(User::Global(global));
        Ok(())
    }

    /// The verifier does not check this, since no text can say it.
    pub(super) fn require_initializable(&self, linkage: ir::Linkage) -> Result<(), Diagnostic> {
        let is_allowed = linkage != ir::Linkage::ExternWeak;
        require!(self, is_allowed, NOT_APPLICABLE, "a variable with an initialiser cannot be `extern_weak`");
        Ok(())
    }

    pub(super) fn own_variable(&self, value: Value) -> Result<ir::Global, Diagnostic> {
        let global = self.walk().own_global(value)?;
        let is_variable = self.module[global].as_variable().is_some();
        require!(self, is_variable, NOT_APPLICABLE, "@{} is not a variable", self.module.global_name(global));
        Ok(global)
    }

    /// Adds another name for a global that this module defines, or for a constant address within one.
    pub fn alias(&mut self, name: &str, target: impl Into<Value>, linkage: Linkage) -> Result<Value, Diagnostic> {
        let aliasee = self.constant(target.into())?;
        let pointer = self.module[aliasee].ty;
        self.require_class(pointer, Class::Pointer, "the target of an alias")?;
        let named = self.module.as_global(aliasee.into()).map(|global| &self.module[global]);
        let (ty, thread_local) = named.map_or((ir::Type::I8, None), |data| (data.value_type(), data.thread_local));
        let data = self.global_data(name, GlobalKind::Alias { ty, aliasee }, linkage)?;
        let address_space = self.module.types.address_space(pointer).unwrap_or(0);
        let global = self.add_global(GlobalData { address_space, thread_local, ..data });
        Ok(self.walk().public_global(global))
    }

    /// Renames a global. The name must be free.
    pub fn rename(&mut self, global: impl Into<Value>, name: &str) -> Result<(), Diagnostic> {
        let global = self.walk().own_global(global.into())?;
        if self.module.find_global(name) != Some(global) {
            let name = self.free_global_name(name)?;
            self.module.globals.rename(global, name);
        }
        Ok(())
    }

    /// The address of a constant C string: these bytes, then a zero. Equal strings share one.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        let bytes = self.bytes(&[text.as_ref(), &[0]].concat());
        let bytes = self.constant(bytes).expect("it is this builder's constant");
        let variable = ir::Variable { constant: true, ..ir::Variable::new(self.module[bytes].ty, Some(bytes)) };
        // An earlier one may have been removed or changed since.
        let is_intact =
            |&it: &ir::Global| self.walk().has_global(it) && self.module[it].as_variable() == Some(&variable);
        if let Some(known) = self.strings.get(&bytes).copied().filter(is_intact) {
            return self.walk().public_global(known);
        }
        let global = self.add_global(GlobalData {
            linkage: ir::Linkage::Private,
            unnamed_addr: Some(ir::UnnamedAddr::Global),
            location: self.location,
            ..GlobalData::new(Name::None, GlobalKind::Variable(variable))
        });
        self.strings.insert(bytes, global);
        self.walk().public_global(global)
    }

    fn add_global(&mut self, data: GlobalData) -> ir::Global {
        let global = self.module.globals.add(data);
        self.note_all(User::Global(global));
        global
    }

    pub(super) fn require_name(&self, name: &str) -> Result<(), Diagnostic> {
        require!(
            self,
            !name.is_empty() && !name.contains('\0'),
            BAD_NAME,
            "a name cannot be empty or hold a zero byte"
        );
        Ok(())
    }

    fn free_global_name(&mut self, name: &str) -> Result<Name, Diagnostic> {
        self.require_name(name)?;
        // A module holds debug records, and LLVM refuses one that has these calls as well.
        let is_debug = name.starts_with("llvm.dbg.");
        require!(self, !is_debug, BAD_NAME, "use `debug_declare` or `debug_value` in place of @{name}");
        require!(self, self.module.find_global(name).is_none(), BAD_NAME, "the module already has a global @{name}");
        Ok(self.module.name(name))
    }

    fn global_data(&mut self, name: &str, kind: GlobalKind, linkage: Linkage) -> Result<GlobalData, Diagnostic> {
        let data = GlobalData::new(self.free_global_name(name)?, kind);
        Ok(GlobalData { linkage: linkage.internal(), location: self.location, ..data })
    }

    pub(super) fn function_type(&mut self, signature: &Signature) -> Result<ir::Type, Diagnostic> {
        let result = self.result_type(signature.result)?;
        require!(self, result != ir::Type::METADATA, WRONG_TYPE, "no function can give metadata");
        require!(self, signature.convention.0 < 1024, OUT_OF_RANGE, "a convention's number is below 1024");
        let params =
            signature.params.iter().map(|&param| self.first_class_type(param)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.module.types.function(result, &params, signature.variadic))
    }
}
