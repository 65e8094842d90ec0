//! A module together with the text that compilers are given.

use llvet_ir::findings::Finding;
use llvet_ir::{DEFAULT_DATA_LAYOUT, FileId, InstData, Module, Release, verify};

/// A verified module and its text.
#[derive(Clone, Debug)]
pub struct PrintedModule {
    /// What llvet runs.
    pub module: Module,
    /// What a compiler reads.
    pub text: String,
}

impl PrintedModule {
    /// `text`, which reads as `module`. A module without a data layout is given llvet's, since LLVM assumes another.
    pub fn new(module: Module, mut text: String) -> Self {
        if module.data_layout_text().is_none() {
            text.insert_str(0, &format!("target datalayout = \"{DEFAULT_DATA_LAYOUT}\"\n"));
        }
        Self { module, text }
    }

    /// Reads and verifies `text`.
    pub fn parse(text: String) -> Result<Self, String> {
        let module = llvet_ir::parse(&text, FileId(0)).map_err(|error| format!("line {error}"))?;
        require_valid(&module)?;
        Ok(Self::new(module, text))
    }

    /// `module` as that release of LLVM reads it. The text is read again, since an old release may lack a flag.
    pub fn print(module: &Module, release: Release) -> Result<Self, String> {
        Self::parse(llvet_ir::print_for_optimizer(module, release).map_err(|error| error.message)?)
    }

    /// How many instructions it has.
    pub fn size(&self) -> usize {
        instruction_count(&self.module)
    }
}

/// How many instructions a module has.
pub fn instruction_count(module: &Module) -> usize {
    instructions(module).count()
}

pub(crate) fn require_valid(module: &Module) -> Result<(), String> {
    match verify::verify(module).into_iter().find(Finding::is_error) {
        Some(error) => Err(format!("line {}: {}", error.location.line, error.message)),
        None => Ok(()),
    }
}

/// Every instruction of every function.
pub(crate) fn instructions(module: &Module) -> impl Iterator<Item = &InstData> {
    module.functions().flat_map(|(_, function)| function.layout.insts().map(move |inst| &function[inst]))
}

/// Changes every instruction of every function.
pub(crate) fn edit_instructions(module: &mut Module, mut edit: impl FnMut(&mut InstData)) {
    for global in module.globals.ids().to_vec() {
        if let Some(function) = module[global].as_function_mut() {
            function.layout.insts().for_each(|inst| edit(&mut function.insts[inst]));
        }
    }
}
