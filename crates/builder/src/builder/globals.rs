//! What a module holds: its target, functions and variables.

use llvet_ir::{self as ir, GlobalData, GlobalKind, Name};

use super::{BAD_NAME, Builder, NOT_APPLICABLE, OUT_OF_RANGE};
use crate::{Convention, Diagnostic, Function, Linkage, Signature, Type, Value, Variable};

impl Convention {
    pub(super) fn internal(self) -> ir::Convention {
        match self {
            Self::C => ir::Convention::C,
            Self::Fast => ir::Convention::FAST,
            Self::Tail => ir::Convention::TAIL,
        }
    }
}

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
        function.convention = signature.convention.internal();
        let data = self.global_data(name, GlobalKind::Function(Box::new(function)), linkage)?;
        let global = self.module.globals.add(data);
        self.signatures.insert(global, signature.clone());
        Ok(Function { owner: self.owner, global, address: self.module.address_of(global) })
    }

    /// The values of a function's parameters.
    pub fn params(&self, function: Function) -> Result<Vec<Value>, Diagnostic> {
        self.require_own(function.owner, "function")?;
        let params = (0..).zip(&self.body(function).params);
        Ok(params.map(|(index, param)| self.local(function, ir::Value::Param(index), param.ty)).collect())
    }

    /// Names the function's collector. One that makes [`statepoint`](Self::statepoint)s needs `"statepoint-example"`.
    pub fn set_gc(&mut self, function: Function, strategy: &str) -> Result<(), Diagnostic> {
        self.require_own(function.owner, "function")?;
        self.body_mut(function).gc = Some(self.module.symbols.intern(strategy));
        Ok(())
    }

    /// Puts the function's code at a multiple of `bytes`, which is a power of two.
    pub fn set_align(&mut self, function: Function, bytes: u64) -> Result<(), Diagnostic> {
        self.require_own(function.owner, "function")?;
        self.module[function.global].align = Some(self.alignment(bytes)?);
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
        self.value_type(Type::pointer(variable.address_space))?;
        let initializer = variable.initial.map(|initial| self.constant(initial)).transpose()?;
        let align = variable.align.map(|bytes| self.alignment(bytes)).transpose()?;
        let kind =
            GlobalKind::Variable(ir::Variable { constant: variable.constant, ..ir::Variable::new(ty, initializer) });
        let data = self.global_data(name, kind, variable.linkage)?;
        Ok(self.add_variable(GlobalData { align, address_space: variable.address_space, ..data }))
    }

    /// The address of a constant C string: these bytes, then a zero. Equal strings share one.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        if let Some(&known) = self.strings.get(text.as_ref()) {
            return known;
        }
        let bytes = self.bytes(&[text.as_ref(), &[0]].concat());
        let bytes = self.constant(bytes).expect("it is this builder's constant");
        let variable = ir::Variable { constant: true, ..ir::Variable::new(self.module[bytes].ty, Some(bytes)) };
        let address = self.add_variable(GlobalData {
            linkage: ir::Linkage::Private,
            unnamed_addr: Some(ir::UnnamedAddr::Global),
            location: self.location,
            ..GlobalData::new(Name::None, GlobalKind::Variable(variable))
        });
        self.strings.insert(text.as_ref().to_vec(), address);
        address
    }

    fn add_variable(&mut self, data: GlobalData) -> Value {
        let global = self.module.globals.add(data);
        let address = self.module.address_of(global);
        self.public_constant(address)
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

    fn global_data(&mut self, name: &str, kind: GlobalKind, linkage: Linkage) -> Result<GlobalData, Diagnostic> {
        self.require_name(name)?;
        require!(self, self.module.find_global(name).is_none(), BAD_NAME, "the module already has a global @{name}");
        let linkage = match linkage {
            Linkage::External => ir::Linkage::External,
            Linkage::Internal => ir::Linkage::Internal,
            Linkage::Private => ir::Linkage::Private,
        };
        Ok(GlobalData { linkage, location: self.location, ..GlobalData::new(self.module.name(name), kind) })
    }

    pub(super) fn function_type(&mut self, signature: &Signature) -> Result<ir::Type, Diagnostic> {
        let result = self.result_type(signature.result)?;
        let params = signature.params.iter().map(|&param| self.value_type(param)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.module.types.function(result, &params, signature.variadic))
    }
}
