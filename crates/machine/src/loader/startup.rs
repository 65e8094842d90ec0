//! Finds the entry point, and the functions that run before and after it.

use llvet_ir::{Constant, ConstantKind, EntitySet, Global, GlobalKind, Module};
use llvet_memory::{Point, Pointer};
use llvet_report::Outcome;
use llvet_semantics::decoded::{ObjectFormat, Processor, underlying_global};
use llvet_semantics::{Context, Rule, Stop, Value};

use super::assembly::AssemblySurvey;
use super::inputs::{InputSection, Piece, input_sections};
use super::outputs::{
    CALLED_ARRAYS, FINI_ARRAY, INIT_ARRAY, OutputSections, PREINIT_ARRAY, destination, output_sections, runs_backward,
};
use crate::boundary::FUZZ_TARGET;
use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// The program's named sections. It is unsupported if the loader would run something that llvet cannot.
    pub(super) fn link_sections(
        &mut self,
        format: ObjectFormat,
        assembly: &AssemblySurvey,
    ) -> Result<OutputSections, Stop> {
        if let Some(statement) = &assembly.obscure {
            return Err(self.unsupported(format_args!("`module asm` with {statement:?}, which may change the link")));
        }
        let is_run = |name: &&String| destination(format, name).is_none_or(|it| CALLED_ARRAYS.contains(&it.output));
        if let Some(name) = assembly.sections.iter().find(is_run) {
            return Err(self.unsupported(format_args!("assembly in the section {name}, which the loader runs")));
        }
        output_sections(input_sections(self.module, format)).map_err(|input| self.cannot_run(&input, input.pieces[0]))
    }

    fn cannot_run(&mut self, input: &InputSection, piece: Piece) -> Stop {
        let (name, section) = (self.program.name_of(piece.owner().into()), &input.name);
        self.on_behalf_of(Point::header(piece.owner().into()), |machine| {
            machine.unsupported(format_args!("{name} in the section {section}, which the loader runs"))
        })
    }

    /// Lists the constructors and destructors, once every global has its address.
    pub(super) fn find_startup_functions(&mut self, sections: &OutputSections) -> Result<(), Stop> {
        let mut functions_in = |name: &str| -> Result<Vec<Pointer>, Stop> {
            let mut functions = Vec::new();
            for input in sections.get(name).into_iter().flatten() {
                functions.extend(self.listed_functions(input)?);
            }
            Ok(functions)
        };
        let constructors = [functions_in(PREINIT_ARRAY)?, functions_in(INIT_ARRAY)?].concat();
        let destructors = functions_in(FINI_ARRAY)?.into_iter().rev().collect();
        (self.image.constructors, self.image.destructors) = (constructors, destructors);
        Ok(())
    }

    fn listed_functions(&mut self, input: &InputSection) -> Result<Vec<Pointer>, Stop> {
        let (mut functions, width) = (Vec::new(), self.pointer_width());
        for &piece in &input.pieces {
            let contents = match piece {
                Piece::Global(global) => self.module[global].as_variable().and_then(|variable| variable.initializer),
                Piece::Entry { function, .. } => Some(function),
            };
            let Some(contents) = contents else { return Err(self.cannot_run(input, piece)) };
            let value = self.on_behalf_of(Point::header(piece.owner().into()), |machine| machine.constant(contents))?;
            // An entry may point into the address space of code, which may have another width.
            let mut has_only_addresses = true;
            value.for_each_scalar(&mut |entry| {
                has_only_addresses &=
                    entry.origin().is_none() && (entry.width() == width || entry.provenance().is_some());
                functions.push(Pointer::of(entry));
            });
            if !has_only_addresses {
                return Err(self.cannot_run(input, piece));
            }
        }
        if runs_backward(&input.name) {
            functions.reverse();
        }
        // Microsoft's runtime skips null entries. The others call them.
        functions.retain(|function| input.format != ObjectFormat::Coff || !function.is_null());
        Ok(functions)
    }

    /// Lists the resolvers that the loader calls, which are those of the ifuncs that anything refers to.
    pub(super) fn find_resolvers(&mut self) -> Result<(), Stop> {
        let module = self.module;
        let mut referenced = EntitySet::new();
        referenced.extend(module.constants.iter().filter_map(|(_, data)| data.kind.global()));
        for (global, data) in module.globals.iter().filter(|&(global, _)| referenced.contains(global)) {
            let GlobalKind::IFunc { resolver, .. } = data.kind else { continue };
            let function = underlying_global(module, resolver).and_then(|it| module.function(it));
            if function.is_some_and(|function| !function.params.is_empty()) {
                self.refuse_calls(global, "whose resolver asks for the processor's capabilities".to_owned());
                continue;
            }
            let resolver = Pointer::of(self.constant(resolver)?.scalar());
            self.image.resolvers.push((global, resolver));
        }
        Ok(())
    }

    /// Binds an ifunc to what the resolver of this index returned.
    pub(crate) fn bind_ifunc(&mut self, index: usize, result: &Value) -> Result<(), Stop> {
        let (ifunc, _) = self.image.resolvers[index];
        let Value::Scalar(target) = result else { return Ok(()) };
        self.on_behalf_of(Point::header(ifunc.into()), |machine| {
            machine.require_defined(Rule::UndefinedAddress, "the result of this ifunc's resolver", target)
        })?;
        self.image.ifunc_targets.insert(ifunc, Pointer::of(target));
        Ok(())
    }

    /// Prologue data is machine code that runs before a function's body (LangRef, "Prologue Data"). llvet knows only the
    /// two forms that LangRef gives as doing nothing on x86: `nop`, and a short jump over the rest.
    pub(super) fn refuse_prologues(&mut self) {
        const NOP: u8 = 0x90;
        const SHORT_JUMP: u8 = 0xeb;
        let module = self.module;
        let is_x86 = matches!(self.program.triple.processor, Processor::X86 | Processor::X86_64);
        for (global, function) in module.functions().filter(|(_, function)| !function.is_declaration()) {
            let Some(prologue) = function.prologue else { continue };
            let size = module.layout_of(module[prologue].ty).map_or(0, |layout| layout.size);
            let bytes = leading_bytes(module, prologue);
            let does_nothing = match bytes[..] {
                [SHORT_JUMP, distance @ ..0x80, ..] => u64::from(distance) + 2 == size,
                _ => bytes.len() as u64 == size && bytes.iter().all(|&byte| byte == NOP),
            };
            if !(is_x86 && does_nothing) {
                self.refuse_calls(global, "whose prologue data is machine code".to_owned());
            }
        }
    }

    pub(crate) fn entry_function(&mut self) -> Result<Global, Stop> {
        let (module, name) = (self.module, &self.options.entry);
        let is_code = |&global: &Global| !module[global].is_declaration() && module[global].as_variable().is_none();
        let missing = format_args!("the module defines no function @{name}; --entry names another");
        // A program that has no C library starts where the kernel enters it.
        let bare_start = || module.find_global("_start").filter(is_code).filter(|_| name == "main");
        module
            .find_global(name)
            .filter(is_code)
            .or_else(bare_start)
            .or_else(|| fuzz_target(module).filter(|_| name == "main"))
            .ok_or_else(|| self.end_with(Outcome::Invalid, missing))
    }
}

/// The function of a libFuzzer harness, which runs in place of a missing `main`.
pub fn fuzz_target(module: &Module) -> Option<Global> {
    let defined = |name| module.find_global(name).filter(|&global| !module[global].is_declaration());
    defined(FUZZ_TARGET)
        .filter(|&it| module[it].as_variable().is_none() && defined("main").or(defined("_start")).is_none())
}

/// As many of a constant's first bytes as its text plainly gives, on a little-endian target.
fn leading_bytes(module: &Module, constant: Constant) -> Vec<u8> {
    let size_of = |constant: Constant| module.layout_of(module[constant].ty).map_or(0, |layout| layout.store_size);
    match &module[constant].kind {
        ConstantKind::Int(bits) => bits.to_le_bytes().into_iter().take(size_of(constant) as usize).collect(),
        ConstantKind::Data(bytes) => bytes.to_vec(),
        ConstantKind::Aggregate(members) => {
            // No padding comes before the first member, or before a single byte that follows another.
            let count = members.iter().take_while(|&&member| size_of(member) == 1).count().max(1);
            members.iter().take(count).flat_map(|&member| leading_bytes(module, member)).collect()
        }
        _ => Vec::new(),
    }
}
