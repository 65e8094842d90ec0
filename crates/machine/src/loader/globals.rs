//! Gives a module's functions and variables their addresses and contents, and binds its declarations.

use llvet_ir::{CastOp, Constant, ConstantKind, EntityRef, Global, Linkage, Module, TypeData, Variable};
use llvet_memory::{
    AddressSpace, Backend, Content, Layout, Location, Memory, ObjectKind, Point, Pointer, Routine, Storage,
};
use llvet_report::Outcome;
use llvet_semantics::decoded::{Effect, underlying_global};
use llvet_semantics::{Byte, Choice, Context, Stop, Symbols, encode};

use super::assembly::AssemblySurvey;
use super::inputs::is_for_compiler;
use super::sections::variable_shape;
use crate::boundary::{Choices, Host, HostFunction, Options, PROGRAM_START, SYSTEM_CALL};
use crate::program::Callee;
use crate::state::{Binding, Engine, Machine, NativeFrames};

/// Larger variables go last, so that relative tables reach all the others.
const HUGE: u64 = 1 << 24;
/// The placements that a run may choose among.
const PLACEMENTS: u64 = 8;

/// Reserves address space for the globals and for as much heap and stack as the options allow.
pub(crate) fn reserve_memory<B: Backend>(
    module: &Module,
    options: &Options,
    choices: &mut dyn Choices,
) -> Option<Memory<B>> {
    let layout =
        Layout { pointer_width: module.data_layout().pointer(0).bits, big_endian: module.data_layout().big_endian };
    let width = layout.pointer_width.min(44);
    let variables =
        module.globals.iter().filter_map(|(global, data)| data.as_variable().map(|_| variable_shape(module, global)));
    let globals = variables.fold(0u64, |sum, (size, align)| sum.saturating_add(size).saturating_add(2 * align));
    // Freed space is reused only in part, so the heap may need more addresses than it may have bytes.
    let mut room = options.max_memory.saturating_mul(2).saturating_add(1 << 28);
    let start = (1 << (width / 2).min(16)) + choices.choose(Choice::Placement, PLACEMENTS) * (5 << (width / 4).min(10));
    loop {
        let end = globals.saturating_add(room).min((1 << width) - 1);
        // Where the host limits addresses, half of what it gives is left for llvet's own use.
        if B::Storage::reserve(end.saturating_add(room.min(end))).is_some()
            && let Some(storage) = B::Storage::reserve(end)
        {
            return Some(Memory::new(
                AddressSpace::new(start, end),
                storage,
                layout,
                options.checks,
                options.max_memory,
            ));
        }
        room = Some(room.min(end) / 2).filter(|&room| room >= 1 << 22)?;
    }
}

impl<E: Engine> Machine<'_, E> {
    pub(crate) fn load_module(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        let module = self.module;
        self.image.bindings = vec![Binding::Unbound; module.globals.id_count()];
        self.place_code()?;
        let mut allocators =
            crate::boundary::ALLOCATION_FUNCTIONS.into_iter().filter_map(|name| module.find_global(name));
        let has_own_allocator = allocators.any(|global| !module[global].is_declaration());
        for (global, function) in module.functions() {
            let callee =
                if function.is_declaration() { Callee::external(module, global, host) } else { Callee::Defined };
            if !has_own_allocator && matches!(callee, Callee::Host(function) if !host.may_call_back(function)) {
                self.program.leaf_functions.insert(global);
            }
            let is_null = matches!(callee, Callee::Unknown) && module[global].linkage == Linkage::ExternWeak;
            let pointer = if is_null { Pointer::NULL } else { self.image.routine_pointer(global.into()) };
            (self.program.callees[global.index()], self.image.bindings[global.index()]) =
                (callee, Binding::At(pointer));
        }

        self.replace_rust_runtime(host, has_own_allocator);
        for (global, hook) in self.program.lowering.hooks() {
            self.program.callees[global.index()] = Callee::Hook(hook);
        }

        let for_assembly = [SYSTEM_CALL, PROGRAM_START].map(|name| Some((name, host.function(name)?)));
        self.program.assembly_functions.extend(for_assembly.into_iter().flatten());
        self.refuse_prologues();

        let (format, assembly) = (self.program.triple.format, AssemblySurvey::of(module));
        let sections = self.link_sections(format, &assembly)?;
        let placed_sections = self.bind_linker_symbols(format, &sections, &assembly)?;
        let defined = self.place_defined_variables()?;
        self.refuse_assembly_symbols(format, &assembly);
        self.refuse_respelled_symbols(format);
        self.bind_declared_variables(host)?;

        for (global, contents) in defined.into_iter().filter(|&(global, _)| !is_for_compiler(module, global)) {
            if let Binding::At(pointer) = self.image.bindings[global.index()] {
                self.initialize(global, contents, pointer)?;
            }
        }
        for (name, start) in placed_sections {
            self.initialize_entries(sections.get(&name).map_or(&[], Vec::as_slice), start)?;
        }
        self.expose_constants();
        self.find_resolvers()?;
        self.reserve_native_frames()?;
        self.find_startup_functions(&sections)
    }

    /// Places the definitions that no section has placed. Gives all of them, with their initialisers.
    fn place_defined_variables(&mut self) -> Result<Vec<(Global, Constant)>, Stop> {
        let module = self.module;
        let variables = module.globals.iter().filter_map(|(global, data)| Some((global, data.as_variable()?)));
        let mut defined: Vec<_> = variables.filter_map(|(global, it)| Some((global, it, it.initializer?))).collect();
        if self.choose(Choice::Placement, 2) != 0 {
            defined.reverse();
        }
        defined.sort_by_key(|&(global, ..)| variable_shape(module, global).0 >= HUGE);
        for &(global, variable, _) in &defined {
            self.image.bindings[global.index()] = match self.image.bindings[global.index()] {
                Binding::Unbound if module[global].thread_local.is_some() => Binding::ThreadLocal,
                Binding::Unbound => Binding::At(self.place_variable(global, variable, ObjectKind::Global)?),
                bound => bound,
            };
        }
        Ok(defined.into_iter().map(|(global, _, contents)| (global, contents)).collect())
    }

    /// Binds the declarations that are left to the host's variables.
    fn bind_declared_variables(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        let module = self.module;
        for (global, data) in module.globals.iter() {
            let (Some(variable), Binding::Unbound) = (data.as_variable(), self.image.bindings[global.index()]) else {
                continue;
            };
            self.image.bindings[global.index()] = match host.variable(self, &module.global_name(global))? {
                Some(_) if data.thread_local.is_some() => Binding::ThreadLocal,
                Some(pointer) => Binding::At(pointer),
                None if data.linkage == Linkage::ExternWeak => Binding::At(Pointer::NULL),
                None => Binding::At(self.place_variable(global, variable, ObjectKind::Unknown)?),
            };
        }
        Ok(())
    }

    fn place_code(&mut self) -> Result<(), Stop> {
        let module = self.module;
        let mut blocks = 0;
        for (_, data) in module.constants.iter() {
            if let ConstantKind::BlockAddress { function, .. } = data.kind {
                self.image.first_blocks.entry(function).or_insert_with(|| {
                    let count = module.function(function).map_or(0, |function| function.blocks.len() as u64);
                    blocks += count;
                    blocks - count
                });
            }
        }
        let (least_align, host_routines) = if self.pointer_width() > 24 { (16, 8192) } else { (2, 16) };
        let aligns = module.functions().filter_map(|(global, _)| module[global].align).map(|align| align.bytes());
        self.image.stride = aligns.fold(least_align, u64::max);
        self.image.most_routines = module.globals.id_count() as u64 + host_routines;
        let size = self.image.most_routines.saturating_mul(self.image.stride).saturating_add(blocks);
        // Prefix data lies before its function. Reading it is unsupported, but the step back to it must be in bounds.
        let prefixes = module.functions().filter_map(|(_, function)| module.layout_of(module[function.prefix?].ty));
        let margin =
            prefixes.map(|layout| layout.size).max().unwrap_or(0).min(HUGE).next_multiple_of(self.image.stride);
        let code = self.place((size.saturating_add(margin), self.image.stride), ObjectKind::Code, Point::NONE)?;
        (self.image.code, self.image.code_provenance) = (code.address + margin, code.provenance);
        Ok(())
    }

    /// Leaves room for the addresses of frames, if the module asks for any. This comes after the globals, so that the
    /// first thread's stack objects start just above: programs measure their stack from a local to a frame.
    fn reserve_native_frames(&mut self) -> Result<(), Stop> {
        let is_asking =
            |it: &Callee| matches!(it, Callee::Effect(Effect::FrameAddress | Effect::AddressOfReturnAddress));
        if self.program.callees.iter().any(is_asking) {
            // Each object is aligned no more than it asks, so these two lie twice this far apart.
            let align = 1 << self.pointer_width().saturating_sub(7).min(25);
            let bottom = self.place((0, align), ObjectKind::Unknown, Point::NONE)?;
            let object = self.place((0, align), ObjectKind::Unknown, Point::NONE)?;
            self.image.native_frames = Some(NativeFrames { object, addresses: bottom.address..object.address });
        }
        Ok(())
    }

    /// Makes a zero-filled object at addresses that are never reused.
    pub(crate) fn place(&mut self, (size, align): (u64, u64), kind: ObjectKind, made: Point) -> Result<Pointer, Stop> {
        self.memory.allocate_static(kind, size, align, made).map_err(|limit| self.end_at_limit(limit))
    }

    fn place_variable(&mut self, global: Global, variable: &Variable, kind: ObjectKind) -> Result<Pointer, Stop> {
        let pointer = self.place(variable_shape(self.module, global), kind, Point::header(global.into()))?;
        self.protect(variable, pointer);
        Ok(pointer)
    }

    /// Tells memory if a variable's object is constant.
    pub(super) fn protect(&mut self, variable: &Variable, pointer: Pointer) {
        if variable.constant {
            self.memory.make_constant(pointer);
        } else if variable.is_declared_constant {
            self.memory.take_for_constant(pointer);
        }
    }

    /// Writes an initialiser piece by piece, since it may be far too large to hold as a value. Padding stays zero.
    pub(super) fn initialize(&mut self, global: Global, contents: Constant, pointer: Pointer) -> Result<(), Stop> {
        let start = self.memory.objects().location(pointer.key().slot(), pointer.address);
        let mut pieces = vec![(start, contents)];
        self.on_behalf_of(Point::header(global.into()), |machine| {
            while let Some((at, constant)) = pieces.pop() {
                machine.write_piece(at, constant, &mut pieces)?;
            }
            Ok(())
        })
    }

    /// Writes a constant, or adds its members to the pieces that are left to write.
    fn write_piece(
        &mut self,
        at: Location,
        constant: Constant,
        pieces: &mut Vec<(Location, Constant)>,
    ) -> Result<(), Stop> {
        let (module, big_endian) = (self.module, self.memory.layout().big_endian);
        let data = &module[constant];
        let Some(layout) = module.layout_of(data.ty) else { return Ok(()) };
        let length = layout.store_size;
        let stride =
            || module.types.member(data.ty, 0).and_then(|element| module.layout_of(element)).map_or(1, |it| it.size);
        match (&data.kind, &module[data.ty]) {
            (ConstantKind::Zero, _) => {}
            (ConstantKind::Undef, _) => self.memory.overwrite(at, length, Content::Fill(Byte::UNWRITTEN)),
            (ConstantKind::Poison, _) => {
                let byte = Byte::poison(self.literal_origin(true));
                self.memory.overwrite(at, length, Content::Fill(byte));
            }
            (ConstantKind::Data(bytes), _) if !big_endian && bytes.len() as u64 == layout.size => {
                self.memory.overwrite(at, layout.size, Content::Data(bytes));
            }
            (ConstantKind::Data(bytes), &TypeData::Array { length: count @ 1.., .. }) => {
                for (index, element) in (0..).zip(bytes.chunks(bytes.len() / count as usize)) {
                    let ordered: Vec<u8> =
                        if big_endian { element.iter().rev().copied().collect() } else { element.to_vec() };
                    self.memory.overwrite(at.plus(index * stride()), ordered.len() as u64, Content::Data(&ordered));
                }
            }
            (ConstantKind::Aggregate(members), TypeData::Array { .. }) => {
                let stride = stride();
                pieces.extend((0..).zip(members).map(|(index, &member)| (at.plus(index * stride), member)));
            }
            (ConstantKind::Aggregate(members), TypeData::Struct(_)) => {
                pieces.extend(layout.offsets.iter().zip(members).map(|(&offset, &member)| (at.plus(offset), member)));
            }
            _ => {
                let value = llvet_semantics::constant(self, module, constant)?;
                let mut bytes = vec![Byte::UNWRITTEN; length as usize];
                encode(module, data.ty, self.options.vscale, &value, &mut bytes);
                self.memory.overwrite(at, length, Content::Bytes(&bytes));
            }
        }
        Ok(())
    }

    /// A constant `ptrtoint` exposes its global from the start, whenever an engine gets round to evaluating it.
    fn expose_constants(&mut self) {
        for (_, data) in self.module.constants.iter() {
            if let ConstantKind::Cast { op: CastOp::PtrToInt, value } = data.kind
                && let Some(pointer) =
                    underlying_global(self.module, value).and_then(|global| self.placed_global(global))
            {
                self.memory.expose(pointer.provenance);
            }
        }
    }

    /// The address of a host function, which is that of the module's declaration of it if there is one.
    pub(crate) fn host_function_pointer(&mut self, name: &str, function: HostFunction) -> Result<Pointer, Stop> {
        let is_it = |index: &usize| matches!(self.program.callees[*index], Callee::Host(_));
        let declared = self.module.find_global(name).map(EntityRef::index).filter(is_it);
        let known = || {
            self.program
                .host_function_names
                .iter()
                .position(|known| known == name)
                .map(|index| self.program.global_count() + index)
        };
        let index = declared.or_else(known).unwrap_or(self.program.callees.len());
        if index == self.program.callees.len() {
            if index as u64 == self.image.most_routines {
                return Err(self.end_with(
                    Outcome::Limit,
                    format_args!("the address space has no room for the address of @{name}"),
                ));
            }
            self.program.callees.push(Callee::Host(function));
            self.program.host_function_names.push(name.to_owned());
        }
        Ok(self.image.routine_pointer(Routine(index as u32)))
    }
}
