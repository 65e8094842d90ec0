//! What is set on a global or an instruction after it is made: linkage, properties, alignment and flags.

use llvet_ir::{self as ir, DllStorage, GlobalKind, InstKind, UnnamedAddr, Visibility};

use super::Builder;
use crate::misuse::{BAD_NAME, NOT_APPLICABLE};
use crate::walk::Carrier;
use crate::{ComdatKind, Diagnostic, Flag, Linkage, Property, Value};

impl Builder {
    /// Changes the linkage of a global. One that becomes local loses its visibility and DLL storage.
    pub fn set_linkage(&mut self, global: impl Into<Value>, linkage: Linkage) -> Result<(), Diagnostic> {
        let global = self.walk().own_global(global.into())?;
        if self.module[global].as_variable().is_some_and(|variable| variable.initializer.is_some()) {
            self.require_initializable(linkage.internal())?;
        }
        let data = &mut self.module[global];
        data.linkage = linkage.internal();
        if data.linkage.is_local() {
            (data.visibility, data.dll_storage) = (Visibility::Default, None);
        }
        Ok(())
    }

    /// Gives a global a property, in place of any that it excludes.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, ComdatKind, Linkage, Property, TlsModel, Type, Value, Variable};
    ///
    /// let mut b = Builder::new();
    /// let depth = b.variable("depth", &Variable::new(Value::zero(Type::I32), Linkage::LinkOnceOdr))?;
    /// b.add_property(depth, Property::ThreadLocal(TlsModel::GeneralDynamic))?;
    /// b.add_property(depth, Property::Comdat("depth".into(), ComdatKind::Any))?;
    /// assert!(b.finish()?.to_string().contains("@depth = linkonce_odr thread_local global i32 0, comdat"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn add_property(&mut self, global: impl Into<Value>, property: Property) -> Result<(), Diagnostic> {
        let global = self.walk().own_global(global.into())?;
        let data = &self.module[global];
        let suits = match (&property, &data.kind) {
            (Property::Hidden | Property::Protected | Property::DllImport | Property::DllExport, _) => {
                !data.linkage.is_local()
            }
            (_, GlobalKind::Variable(_)) | (Property::ThreadLocal(_), GlobalKind::Alias { .. }) => true,
            (Property::Constant | Property::ExternallyInitialized | Property::ThreadLocal(_), _) => false,
            (Property::Section(_) | Property::Comdat(..), _) => data.as_function().is_some(),
            _ => true,
        };
        require!(self, suits, NOT_APPLICABLE, "@{} cannot be {property:?}", self.module.global_name(global));
        self.set_property(global, &property, true)
    }

    /// Takes a property off a global, if it has it.
    pub fn remove_property(&mut self, global: impl Into<Value>, property: &Property) -> Result<(), Diagnostic> {
        let global = global.into();
        if self.walk().properties(global)?.contains(property) {
            self.set_property(self.walk().own_global(global)?, property, false)?;
        }
        Ok(())
    }

    fn set_property(&mut self, global: ir::Global, property: &Property, is_on: bool) -> Result<(), Diagnostic> {
        let visible = |visibility| if is_on { visibility } else { Visibility::Default };
        let data = &mut self.module[global];
        match (property, &mut data.kind) {
            (Property::Hidden, _) => data.visibility = visible(Visibility::Hidden),
            (Property::Protected, _) => data.visibility = visible(Visibility::Protected),
            (Property::DsoLocal, _) => data.dso_local = is_on,
            (Property::DllImport, _) => data.dll_storage = is_on.then_some(DllStorage::Import),
            (Property::DllExport, _) => data.dll_storage = is_on.then_some(DllStorage::Export),
            (Property::UnnamedAddr, _) => data.unnamed_addr = is_on.then_some(UnnamedAddr::Global),
            (Property::LocalUnnamedAddr, _) => data.unnamed_addr = is_on.then_some(UnnamedAddr::Local),
            (Property::ThreadLocal(model), _) => data.thread_local = is_on.then_some(model.internal()),
            (Property::Constant, GlobalKind::Variable(variable)) => variable.constant = is_on,
            (Property::ExternallyInitialized, GlobalKind::Variable(variable)) => {
                variable.externally_initialized = is_on
            }
            (Property::Constant | Property::ExternallyInitialized, _) => {}
            (Property::Section(name), _) => {
                self.require_name(name)?;
                self.module[global].section = is_on.then_some(self.module.symbols.intern(name));
            }
            (Property::Comdat(name, kind), _) => {
                self.module[global].comdat = is_on.then_some(self.comdat(name, *kind)?)
            }
        }
        Ok(())
    }

    fn comdat(&mut self, text: &str, kind: ComdatKind) -> Result<ir::Comdat, Diagnostic> {
        self.require_name(text)?;
        let data =
            ir::ComdatData { name: self.module.symbols.intern(text), kind: kind.internal(), location: self.location };
        let comdat = *self.comdats.entry(data.name).or_insert_with(|| self.module.comdats.push(data));
        let known = self.module[comdat].kind;
        require!(self, known == data.kind, BAD_NAME, "the comdat ${text} is `{known}`, not `{}`", data.kind);
        Ok(comdat)
    }

    /// Puts a function, a variable or an `alloca` at a multiple of `bytes`, which is a power of two; or has an access claim
    /// that its address is one.
    pub fn set_align(&mut self, value: impl Into<Value>, bytes: u64) -> Result<(), Diagnostic> {
        let (carrier, stated) = (self.walk().carrier(value.into())?, Some(self.alignment(bytes)?));
        let place = match carrier {
            Carrier::Global(global) => {
                let data = &mut self.module[global];
                matches!(data.kind, GlobalKind::Function(_) | GlobalKind::Variable(_)).then_some(&mut data.align)
            }
            Carrier::Inst(function, inst) => match &mut self.body_mut(function)[inst].kind {
                InstKind::Alloca { align, .. }
                | InstKind::Load { align, .. }
                | InstKind::Store { align, .. }
                | InstKind::CmpXchg { align, .. }
                | InstKind::AtomicRmw { align, .. } => Some(align),
                _ => None,
            },
        };
        let is_set = place.map(|align| *align = stated).is_some();
        require!(
            self,
            is_set,
            NOT_APPLICABLE,
            "only a function, a variable, an `alloca` or an access has an alignment"
        );
        Ok(())
    }

    /// Narrows an atomic instruction to a `syncscope`, such as `"singlethread"`.
    pub fn set_sync_scope(&mut self, inst: Value, scope: &str) -> Result<(), Diagnostic> {
        let ((function, inst), scope) = (self.walk().own_inst(inst)?, self.module.symbols.intern(scope));
        match &mut self.body_mut(function)[inst].kind {
            InstKind::Load { atomic: Some(atomic), .. }
            | InstKind::Store { atomic: Some(atomic), .. }
            | InstKind::Fence { atomic }
            | InstKind::CmpXchg { atomic, .. }
            | InstKind::AtomicRmw { atomic, .. } => atomic.scope = scope,
            _ => return Err(self.misuse(NOT_APPLICABLE, "only an atomic instruction has a scope".to_owned())),
        }
        Ok(())
    }

    /// Adds a flag to the instruction that gave `result`.
    pub fn add_flag(&mut self, result: Value, flag: Flag) -> Result<(), Diagnostic> {
        let Some((function, inst)) = self.walk().as_inst(result)? else {
            return Err(self.misuse(NOT_APPLICABLE, "only the result of an instruction takes flags".to_owned()));
        };
        let data = &self.body(function)[inst];
        let suits = flag.suits(&self.module, data);
        require!(self, suits, NOT_APPLICABLE, "this `{}` cannot be `{}`", data.kind.opcode(), flag.keyword());
        flag.set(&mut self.body_mut(function)[inst], true);
        Ok(())
    }

    /// Takes a flag off an instruction, if it has it.
    pub fn remove_flag(&mut self, inst: Value, flag: Flag) -> Result<(), Diagnostic> {
        let (function, inst) = self.walk().own_inst(inst)?;
        flag.set(&mut self.body_mut(function)[inst], false);
        Ok(())
    }
}
