//! Loads a module: gives its functions and variables addresses, binds its declarations, and evaluates its constants.

use llvet_ir::{
    Block, CastOp, Constant, ConstantKind, EntityRef, Global, GlobalKind, Linkage, Module, TypeData, Variable,
};
use llvet_semantics::{Byte, Choice, Context, Extent, Origin, Provenance, Scalar, Stop, Symbols, Value, encode};
use rustc_hash::FxHashMap;

use crate::analysis::underlying_global;
use crate::execute::Callee;
use crate::machine::{Engine, Machine};
use crate::memory::{AddressSpace, Contents, Key, Life, Location, ObjectKind, Storage};
use crate::trace::{Point, Routine, Trace};
use crate::{Choices, Host, HostFunction, Options, Outcome, Pointer};

/// Larger variables go last, so that relative tables reach all the others.
const HUGE: u64 = 1 << 24;
/// The placements that a run may choose among.
const PLACEMENTS: u64 = 8;

#[derive(Clone, Copy, Debug, Default)]
enum Binding {
    /// An alias, or a global that is not loaded yet.
    #[default]
    Unbound,
    At(Pointer),
    ThreadLocal,
}

#[derive(Debug, Default)]
pub(crate) struct Image {
    bindings: Vec<Binding>,
    /// Routine `n` is at `code + n * stride`, and blocks follow the routines.
    code: u64,
    stride: u64,
    most_routines: u64,
    code_provenance: Option<Provenance>,
    /// The number of each function's first block, for functions whose blocks have their address taken.
    first_blocks: FxHashMap<Global, u64>,
    /// Of the routines that follow the module's.
    pub host_function_names: Vec<String>,
    pub host_variable_names: Vec<String>,
    /// The defined values of constants that are the same in every thread.
    constants: FxHashMap<Constant, Value>,
    used_thread_local: bool,
}

impl Image {
    pub fn routine_pointer(&self, routine: Routine) -> Pointer {
        Pointer { address: self.code + u64::from(routine.0) * self.stride, provenance: self.code_provenance }
    }

    /// The number that a routine at `address` would have.
    pub fn routine_at(&self, address: u64) -> Option<Routine> {
        let offset = address.checked_sub(self.code).filter(|offset| offset % self.stride == 0)?;
        u32::try_from(offset / self.stride).ok().map(Routine)
    }

    /// `None` if nothing takes the address of a block of that function.
    pub fn block_address(&self, function: Global, block: Block) -> Option<u64> {
        Some(self.code + self.most_routines * self.stride + self.first_blocks.get(&function)? + block.index() as u64)
    }

    pub fn is_thread_local(&self, global: Global) -> bool {
        matches!(self.bindings[global.index()], Binding::ThreadLocal)
    }
}

/// The size and alignment of a variable. Without `align` it has what LLVM's optimisers assume that it will get.
fn variable_shape(module: &Module, global: Global, variable: &Variable) -> (u64, u64) {
    let Some(layout) = module.layout_of(variable.ty) else { return (0, 16) };
    let preferred = layout.preferred_align.bytes().max(if layout.size > 16 { 16 } else { 1 });
    (layout.size, module[global].align.map_or(preferred, |align| align.bytes()))
}

/// Reserves address space for the globals and for as much heap and stack as the options allow.
pub(crate) fn reserve<S: Storage>(
    module: &Module,
    options: &Options,
    choices: &mut dyn Choices,
) -> Option<(AddressSpace, S)> {
    let width = module.data_layout().pointer(0).bits.min(44);
    let variables =
        module.globals.iter().filter_map(|(global, data)| Some(variable_shape(module, global, data.as_variable()?)));
    let globals = variables.fold(0u64, |sum, (size, align)| sum.saturating_add(size).saturating_add(2 * align));
    // Freed space is reused only in part, so the heap may need more addresses than it may have bytes.
    let mut room = options.max_memory.saturating_mul(2).saturating_add(1 << 28);
    let start = (1 << (width / 2).min(16)) + choices.choose(Choice::Placement, PLACEMENTS) * (5 << (width / 4).min(10));
    loop {
        let end = globals.saturating_add(room).min((1 << width) - 1);
        if let Some(storage) = S::reserve(end) {
            return Some((AddressSpace::new(start, end), storage));
        }
        room = Some(room.min(end) / 2).filter(|&room| room >= 1 << 22)?;
    }
}

impl<E: Engine> Machine<'_, E> {
    pub fn load(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        let module = self.module;
        self.image.bindings = vec![Binding::Unbound; module.globals.id_count()];
        self.place_code()?;
        for (global, function) in module.functions() {
            let name = || module.global_name(global);
            let callee = if function.is_declaration() { Callee::external(&name(), host) } else { Callee::Defined };
            let is_null = matches!(callee, Callee::Unknown) && module[global].linkage == Linkage::ExternWeak;
            let pointer = if is_null { Pointer::NULL } else { self.image.routine_pointer(global.into()) };
            (self.callees[global.index()], self.image.bindings[global.index()]) = (callee, Binding::At(pointer));
        }

        let variables = module.globals.iter().filter_map(|(global, data)| Some((global, data.as_variable()?)));
        let (mut defined, declared): (Vec<_>, Vec<_>) =
            variables.partition(|(_, variable)| variable.initializer.is_some());
        if self.choose(Choice::Placement, 2) != 0 {
            defined.reverse();
        }
        defined.sort_by_key(|&(global, variable)| variable_shape(module, global, variable).0 >= HUGE);
        for &(global, variable) in &defined {
            self.image.bindings[global.index()] = match module[global].thread_local {
                Some(_) => Binding::ThreadLocal,
                None => Binding::At(self.place_variable(global, variable, ObjectKind::Global)?),
            };
        }
        for (global, variable) in declared {
            self.image.bindings[global.index()] = match host.variable(self, &module.global_name(global))? {
                Some(_) if module[global].thread_local.is_some() => Binding::ThreadLocal,
                Some(pointer) => Binding::At(pointer),
                None if module[global].linkage == Linkage::ExternWeak => Binding::At(Pointer::NULL),
                None => Binding::At(self.place_variable(global, variable, ObjectKind::Unknown)?),
            };
        }
        for (global, variable) in defined {
            if let Binding::At(pointer) = self.image.bindings[global.index()] {
                self.initialize(global, variable, pointer)?;
            }
        }
        self.expose_constants();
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
        let (least_align, host_routines) = if self.pointer_width > 24 { (16, 8192) } else { (2, 16) };
        let aligns = module.functions().filter_map(|(global, _)| module[global].align).map(|align| align.bytes());
        self.image.stride = aligns.fold(least_align, u64::max);
        self.image.most_routines = module.globals.id_count() as u64 + host_routines;
        let size = self.image.most_routines.saturating_mul(self.image.stride).saturating_add(blocks);
        let code = self.place((size, self.image.stride), ObjectKind::Code, Point::NONE)?;
        (self.image.code, self.image.code_provenance) = (code.address, code.provenance);
        Ok(())
    }

    /// Makes a zero-filled object at addresses that are never reused.
    pub fn place(&mut self, (size, align): (u64, u64), kind: ObjectKind, made: Point) -> Result<Pointer, Stop> {
        let Some(base) = self.space.place(size, align) else {
            return Err(self.limit(format_args!("a global of {size} bytes does not fit in the address space")));
        };
        let extent = Extent { base, size };
        let key = self.objects.create(kind, Life::Live, extent, Trace::at(made));
        self.objects.refresh(key.slot());
        self.storage.create(Location::start(key.slot(), extent), size, Contents::Untouched);
        Ok(Pointer { address: base, provenance: key.provenance() })
    }

    fn place_variable(&mut self, global: Global, variable: &Variable, kind: ObjectKind) -> Result<Pointer, Stop> {
        let pointer = self.place(variable_shape(self.module, global, variable), kind, Point::header(global.into()))?;
        if variable.constant {
            self.make_read_only(pointer);
        }
        Ok(pointer)
    }

    pub fn make_read_only(&mut self, pointer: Pointer) {
        if let Some(slot) = self.object_of(pointer) {
            self.objects[slot].writable = false;
            self.objects.refresh(slot);
        }
    }

    /// Writes an initialiser piece by piece, since it may be far too large to hold as a value. Padding stays zero.
    fn initialize(&mut self, global: Global, variable: &Variable, pointer: Pointer) -> Result<(), Stop> {
        let module = self.module;
        let start = Location { slot: Key::from(pointer.provenance).slot(), offset: 0, address: pointer.address };
        let outer = self.evaluating_for.replace(Point::header(global.into()));
        let mut work: Vec<_> = variable.initializer.map(|constant| (start, constant)).into_iter().collect();
        while let Some((at, constant)) = work.pop() {
            let data = &module[constant];
            let Some(layout) = module.layout_of(data.ty) else { continue };
            let stride = || {
                module.types.member(data.ty, 0).and_then(|element| module.layout_of(element)).map_or(1, |it| it.size)
            };
            match (&data.kind, &module[data.ty]) {
                (ConstantKind::Zero, _) => {}
                (ConstantKind::Undef, _) => self.storage.fill(at, layout.store_size, Byte::UNWRITTEN),
                (ConstantKind::Poison, _) => {
                    let byte = Byte::poison(self.literal_origin(true));
                    self.storage.fill(at, layout.store_size, byte);
                }
                (ConstantKind::Data(bytes), _) if !self.big_endian && bytes.len() as u64 == layout.size => {
                    self.storage.write_data(at, bytes)
                }
                (ConstantKind::Data(bytes), TypeData::Array { length, .. }) if *length > 0 => {
                    for (index, element) in (0..).zip(bytes.chunks(bytes.len() / *length as usize)) {
                        let ordered: Vec<u8> =
                            if self.big_endian { element.iter().rev().copied().collect() } else { element.to_vec() };
                        self.storage.write_data(at.plus(index * stride()), &ordered);
                    }
                }
                (ConstantKind::Aggregate(members), TypeData::Array { .. }) => {
                    let stride = stride();
                    work.extend((0..).zip(members).map(|(index, &member)| (at.plus(index * stride), member)));
                }
                (ConstantKind::Aggregate(members), TypeData::Struct(_)) => {
                    work.extend(layout.offsets.iter().zip(members).map(|(&offset, &member)| (at.plus(offset), member)));
                }
                _ => {
                    let value = llvet_semantics::constant(self, module, constant)?;
                    self.byte_buffer.clear();
                    self.byte_buffer.resize(layout.store_size as usize, Byte::UNWRITTEN);
                    encode(module, data.ty, self.options.vscale, &value, &mut self.byte_buffer);
                    self.storage.write(at, &self.byte_buffer);
                }
            }
        }
        self.evaluating_for = outer;
        Ok(())
    }

    /// A constant `ptrtoint` exposes its global from the start, whenever an engine gets round to evaluating it.
    fn expose_constants(&mut self) {
        for (_, data) in self.module.constants.iter() {
            if let ConstantKind::Cast { op: CastOp::PtrToInt, value } = data.kind
                && let Some(pointer) =
                    underlying_global(self.module, value).and_then(|global| self.placed_global(global))
            {
                self.objects.expose(pointer.provenance.into());
            }
        }
    }

    /// The address of a global, unless finding it would change anything.
    pub fn placed_global(&self, global: Global) -> Option<Pointer> {
        match self.image.bindings.get(global.index())? {
            Binding::At(pointer) => Some(*pointer),
            Binding::ThreadLocal => self.thread.thread_locals.get(&global).copied(),
            Binding::Unbound => None,
        }
    }

    /// The address of a global, in the running thread.
    pub fn global_pointer(&mut self, mut global: Global) -> Result<Pointer, Stop> {
        let module = self.module;
        while let GlobalKind::Alias { aliasee, .. } = module[global].kind {
            match module[aliasee].kind {
                ConstantKind::Global(target) => global = target,
                _ => return self.constant(aliasee).map(|value| Pointer::of(value.scalar())),
            }
        }
        self.image.used_thread_local |= self.image.is_thread_local(global);
        if let Some(pointer) = self.placed_global(global) {
            return Ok(pointer);
        }
        let Some(variable) = module[global].as_variable() else {
            // An ifunc: calling it is unsupported.
            return Ok(self.image.routine_pointer(global.into()));
        };
        let pointer = self.place_variable(global, variable, ObjectKind::Global)?;
        self.thread.thread_locals.insert(global, pointer);
        self.initialize(global, variable, pointer).map(|()| pointer)
    }

    pub fn host_function_pointer(&mut self, name: &str, function: HostFunction) -> Result<Pointer, Stop> {
        let is_it = |index: &usize| matches!(self.callees[*index], Callee::Host(_));
        let declared = self.module.find_global(name).map(EntityRef::index).filter(is_it);
        let known = || {
            self.image.host_function_names.iter().position(|known| known == name).map(|index| self.facts.len() + index)
        };
        let index = declared.or_else(known).unwrap_or(self.callees.len());
        if index == self.callees.len() {
            if index as u64 == self.image.most_routines {
                return Err(self.limit(format_args!("the address space has no room for the address of @{name}")));
            }
            self.callees.push(Callee::Host(function));
            self.image.host_function_names.push(name.to_owned());
        }
        Ok(self.image.routine_pointer(Routine(index as u32)))
    }

    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Result<Value, Stop> {
        let data = &self.module[constant];
        if let (ConstantKind::Int(bits), TypeData::Int(width)) = (&data.kind, &self.module[data.ty]) {
            return Ok(Scalar::defined(llvet_semantics::Bits::new(*width, *bits)).into());
        }
        if let Some(value) = self.image.constants.get(&constant) {
            return Ok(value.clone());
        }
        let outer = std::mem::take(&mut self.image.used_thread_local);
        let value = llvet_semantics::constant(self, self.module, constant)?;
        let mut same_everywhere = !self.image.used_thread_local;
        self.image.used_thread_local |= outer;
        // Poison and undef name the instruction that uses them.
        value.for_each_scalar(&mut |scalar| same_everywhere &= scalar.origin().is_none());
        if same_everywhere {
            self.image.constants.insert(constant, value.clone());
        }
        Ok(value)
    }

    /// The functions that `llvm.global_ctors` or `llvm.global_dtors` and the like-named sections list, by priority.
    pub fn listed_functions(&mut self, list: &str, section: &str) -> Result<Vec<Pointer>, Stop> {
        const USUAL_PRIORITY: u64 = 65535;
        let module = self.module;
        let mut found = Vec::new();
        for (global, data) in module.globals.iter() {
            let Some(initializer) = data.as_variable().and_then(|variable| variable.initializer) else { continue };
            let its_section = data.section.map(|name| module.symbols.text(name)).unwrap_or_default();
            if let Some(suffix) = its_section.strip_prefix(section) {
                let priority = suffix.trim_start_matches('.').parse().unwrap_or(USUAL_PRIORITY);
                self.constant(initializer)?.for_each_scalar(&mut |entry| found.push((priority, Pointer::of(entry))));
            } else if data.linkage == Linkage::Appending && module.global_name(global) == list {
                for entry in self.constant(initializer)?.parts() {
                    if let [Value::Scalar(priority), Value::Scalar(function), ..] = entry.parts() {
                        found.push((priority.bits.low_u64(), Pointer::of(function)));
                    }
                }
            }
        }
        found.sort_by_key(|&(priority, _)| priority);
        Ok(found.into_iter().map(|(_, function)| function).filter(|function| !function.is_null()).collect())
    }

    pub fn entry_function(&mut self) -> Result<Global, Stop> {
        let (module, name) = (self.module, &self.options.entry);
        let is_code = |&global: &Global| !module[global].is_declaration() && module[global].as_variable().is_none();
        let missing = format_args!("the module defines no function @{name}; --entry names another");
        module.find_global(name).filter(is_code).ok_or_else(|| self.end_with(Outcome::Invalid, missing))
    }
}

impl<E: Engine> Symbols for Machine<'_, E> {
    fn global(&mut self, global: Global) -> Result<Scalar, Stop> {
        let width = self.module.data_layout().pointer(self.module[global].address_space).bits;
        Ok(self.global_pointer(global)?.to_scalar(width))
    }

    fn block_address(&mut self, function: Global, block: Block) -> Result<Scalar, Stop> {
        let width = self.module.data_layout().pointer(self.module[function].address_space).bits;
        let address = self.image.block_address(function, block).expect("the constant was seen while loading");
        Ok(Pointer { address, provenance: self.image.code_provenance }.to_scalar(width))
    }

    fn literal_origin(&mut self, _poison: bool) -> Origin {
        let point = self.point();
        self.origins.literal(point)
    }
}
