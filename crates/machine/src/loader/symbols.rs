//! The symbols that no module defines in IR: the linker's own, and those of assembly.

use std::collections::BTreeMap;

use llvet_ir::{EntityRef, Global, Linkage};
use llvet_memory::Pointer;
use llvet_semantics::Stop;
use llvet_semantics::decoded::ObjectFormat;

use super::assembly::AssemblySurvey;
use super::outputs::{CALLED_ARRAYS, OutputSections, destination};
use super::sections::is_table;
use crate::program::Callee;
use crate::state::{Binding, Engine, Machine};

/// Symbols of the linkers and start-up files that describe an executable's image, which llvet does not have.
const IMAGE_SYMBOLS: &str = "__executable_start __ehdr_start etext _etext __etext edata _edata end _end __end__ \
    __bss_start __bss_start__ __bss_end__ _bss_end__ data_start __data_start __tdata_start _DYNAMIC \
    _GLOBAL_OFFSET_TABLE_ _PROCEDURE_LINKAGE_TABLE_ _TLS_MODULE_BASE_ __GNU_EH_FRAME_HDR __TMC_END__ _IO_stdin_used \
    __rela_iplt_start __rela_iplt_end __rel_iplt_start __rel_iplt_end __exidx_start __exidx_end __global_pointer$ \
    _start _init _fini _r_debug __libc_stack_end _mh_execute_header __ImageBase __image_base__ __CTOR_LIST__ \
    __DTOR_LIST__ __heap_base __heap_end __data_end __global_base __stack_low __stack_high __wasm_call_ctors";
const IMAGE_PREFIXES: [&str; 3] = ["segment$start$", "segment$end$", "_binary_"];

/// One end of a section.
#[derive(Clone, Copy, Debug)]
enum Bound {
    Start,
    End,
}

/// A declaration that stands for one end of a section.
struct BoundSymbol {
    global: Global,
    bound: Bound,
    /// Whether the linker defines it even if no input has the section.
    is_always_defined: bool,
}

/// The section whose bound a declaration names.
fn section_bound(format: ObjectFormat, global: Global, name: &str) -> Option<(String, BoundSymbol)> {
    let after = |prefixes: [&str; 2]| {
        prefixes
            .into_iter()
            .zip([Bound::Start, Bound::End])
            .find_map(|(it, bound)| Some((name.strip_prefix(it)?, bound)))
    };
    let found = |section, bound, is_always_defined| Some((section, BoundSymbol { global, bound, is_always_defined }));
    match format {
        ObjectFormat::MachO => {
            let (section, bound) = after(["section$start$", "section$end$"])?;
            found(destination(format, &section.replacen('$', ",", 1))?.output.to_owned(), bound, true)
        }
        // MinGW's linker has these too.
        ObjectFormat::Elf | ObjectFormat::Coff => {
            if let Some((section, bound)) = after(["__start_", "__stop_"]) {
                let is_identifier = section.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                return found(is_identifier.then(|| section.to_owned())?, bound, false);
            }
            let (array, end) = name.strip_prefix("__")?.rsplit_once('_')?;
            let array = CALLED_ARRAYS.into_iter().find(|known| known[1..] == *array)?;
            let (_, bound) = [("start", Bound::Start), ("end", Bound::End)].into_iter().find(|&(it, _)| it == end)?;
            found(array.to_owned(), bound, true)
        }
    }
}

impl<E: Engine> Machine<'_, E> {
    /// Makes every call of a function unsupported. `reason` completes "@f, ...".
    pub(super) fn refuse_calls(&mut self, global: Global, reason: String) {
        self.program.callees[global.index()] = Callee::Unknown;
        self.image.refusals.insert(global, reason);
    }

    /// Makes every use of a global's address unsupported.
    fn refuse(&mut self, global: Global, reason: String) {
        self.image.bindings[global.index()] = Binding::Refused;
        self.refuse_calls(global, reason);
    }

    /// Places the sections whose layout the program could see, and binds the declarations that the linker would define.
    /// Gives the start of each such section.
    pub(super) fn bind_linker_symbols(
        &mut self,
        format: ObjectFormat,
        sections: &OutputSections,
        assembly: &AssemblySurvey,
    ) -> Result<Vec<(String, Pointer)>, Stop> {
        let module = self.module;
        let tables = sections.iter().filter(|(name, inputs)| is_table(name, inputs));
        let mut wanted: BTreeMap<_, _> = tables.map(|(name, _)| (name.clone(), Vec::new())).collect();
        for (global, data) in module.globals.iter() {
            if !data.is_declaration() || !matches!(self.program.callee(global.into()), Callee::Unknown) {
                continue;
            }
            let name = module.global_name(global);
            let name = name.trim_start_matches('\u{1}');
            if let Some((section, symbol)) = section_bound(format, global, name) {
                wanted.entry(section).or_default().push(symbol);
            } else if IMAGE_SYMBOLS.split_ascii_whitespace().any(|symbol| symbol == name)
                || IMAGE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            {
                self.refuse(global, "which stands for a place in a native executable".to_owned());
            }
        }

        let mut placed = Vec::new();
        for (name, symbols) in wanted {
            let inputs = sections.get(&name).map_or(&[][..], Vec::as_slice);
            let is_it = |entered: &String| destination(format, entered).is_some_and(|it| it.output == name);
            let obstacle = if assembly.sections.iter().any(is_it) {
                "assembly adds to"
            } else if !self.can_lay_out(inputs) {
                "holds more than plain variables"
            } else if inputs.is_empty() && !symbols.iter().any(|symbol| symbol.is_always_defined) {
                // The linker leaves these undefined, so a weak one is null.
                let strong = symbols.iter().filter(|symbol| module[symbol.global].linkage != Linkage::ExternWeak);
                strong.for_each(|it| self.refuse(it.global, format!("since no input has a section {name}")));
                continue;
            } else {
                let declarations: Vec<_> = symbols.iter().map(|symbol| symbol.global).collect();
                let bounds = self.place_section(&name, inputs, &declarations)?;
                for BoundSymbol { global, bound, .. } in symbols {
                    self.image.bindings[global.index()] = Binding::At(bounds[bound as usize]);
                }
                placed.push((name, bounds[Bound::Start as usize]));
                continue;
            };
            for symbol in symbols {
                self.refuse(symbol.global, format!("a bound of the section {name}, which {obstacle}"));
            }
        }
        Ok(placed)
    }

    /// A leading 1 turns off mangling, so two names of IR can be one symbol. Refuses a declaration whose definition has
    /// the other name.
    pub(super) fn refuse_respelled_symbols(&mut self, format: ObjectFormat) {
        let module = self.module;
        for (verbatim, _) in module.globals.iter() {
            let name = module.global_name(verbatim);
            let prefix = if format == ObjectFormat::MachO { "\u{1}_" } else { "\u{1}" };
            let Some(mangled) = name.strip_prefix(prefix).and_then(|name| module.find_global(name)) else { continue };
            for (declared, defined) in [(verbatim, mangled), (mangled, verbatim)] {
                if module[declared].is_declaration() && !module[defined].is_declaration() {
                    let name = self.program.name_of(defined.into());
                    self.refuse(declared, format!("which the linker would bind to {name}"));
                }
            }
        }
    }

    /// Refuses the globals whose meaning assembly decides. A strong definition stays what it is.
    pub(super) fn refuse_assembly_symbols(&mut self, format: ObjectFormat, assembly: &AssemblySurvey) {
        let module = self.module;
        let open_globals = |symbol: &String| {
            let undecorated = symbol.strip_prefix('_').filter(|_| format != ObjectFormat::Elf);
            let names = [Some(symbol.as_str()), undecorated, Some(&format!("\u{1}{symbol}"))]
                .map(|name| module.find_global(name?));
            names.into_iter().flatten().filter(|&global| {
                let linkage = module[global].linkage;
                module[global].is_declaration() || !(linkage.is_local() || linkage == Linkage::External)
            })
        };
        for global in assembly.labels.iter().flat_map(open_globals) {
            let reason = "which is defined in assembly".to_owned();
            if module.function(global).is_some() {
                // Any address will do for a function, so a table may list it.
                self.image.bindings[global.index()] = Binding::At(self.image.routine_pointer(global.into()));
                self.refuse_calls(global, reason);
            } else {
                self.refuse(global, reason);
            }
        }
        for global in assembly.rebound.iter().flat_map(open_globals) {
            self.refuse(global, "whose meaning a directive of assembly changes".to_owned());
        }
    }
}
