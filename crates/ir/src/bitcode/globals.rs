//! The records that declare comdats, variables, functions, aliases and ifuncs.
//!
//! They come before the constants, so initializers and targets are filled in at the end.

use std::collections::VecDeque;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::error::{Step, damaged, decode, unknown};
use super::record::{self, Fields};
use super::size::Size;
use super::types::WrittenType;
use super::values::{Operand, Written};
use super::{Reader, lookup, stale};
use crate::{
    Block, Comdat, ComdatData, ComdatKind, Constant, Convention, DllStorage, EntityRef, Function, Global, GlobalData,
    GlobalKind, Linkage, Name, Sanitizer, Symbol, ThreadLocal, Type, UnnamedAddr, Variable, Visibility, upgrade,
};

const CODE_MODELS: [Option<&str>; 6] =
    [None, Some("tiny"), Some("small"), Some("kernel"), Some("medium"), Some("large")];

/// The place in a global that a constant is for.
#[derive(Clone, Copy)]
enum Role {
    Initializer,
    Target,
    Prologue,
    Prefix,
    Personality,
}

/// A constant that a global named before it was read.
struct AwaitedConstant {
    global: Global,
    role: Role,
    id: u64,
    position: usize,
}

#[derive(Default)]
pub(super) struct GlobalTables {
    pub sections: Vec<Symbol>,
    pub collectors: Vec<Symbol>,
    comdat_names: FxHashSet<Symbol>,
    /// The functions whose bodies are still to come, in that order.
    pub bodies: VecDeque<(Global, WrittenType)>,
    /// Each `blockaddress`, with the position of its record.
    pub addressed_blocks: Vec<(Global, Block, usize)>,
    constants: Vec<AwaitedConstant>,
    /// Intrinsics whose typed-pointer names were shortened, so that several declarations may now be one.
    renamed: EntitySet<Global>,
}

impl Reader<'_> {
    /// The string that the next two operands place in the table of names, unless it is empty.
    fn table_name(&mut self, fields: &mut Fields<'_>) -> Step<Option<Symbol>> {
        let (start, length) = (fields.or_zero() as usize, fields.or_zero() as usize);
        if length == 0 {
            return Ok(None);
        }
        let Some(name) = self.string_table.get(start..).and_then(|rest| rest.get(..length)) else {
            return damaged("a name lies outside the table of names");
        };
        self.budget.charge(Size::of_text(length))?;
        self.name(name).map(Some)
    }

    pub(super) fn comdat(&mut self, mut fields: Fields<'_>) -> Step {
        use ComdatKind::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
        let name = self.table_name(&mut fields)?.unwrap_or(Symbol::EMPTY);
        let kind = decode(&[Any, Any, ExactMatch, Largest, NoDeduplicate, SameSize], fields.next()?, "kind of comdat")?;
        if !self.globals.comdat_names.insert(name) {
            return damaged(format_args!(
                "two comdats are called '{}'",
                self.module.display_name('$', Name::Text(name))
            ));
        }
        let location = self.here();
        self.module.comdats.push(ComdatData { name, kind, location });
        fields.finish("a comdat")
    }

    /// What every kind of global starts with. Its kind is still to be filled in.
    fn name_and_type(&mut self, fields: &mut Fields<'_>) -> Step<(GlobalData, WrittenType)> {
        let (name, ty) = (self.table_name(fields)?.map_or(Name::None, Name::Text), self.ty(fields)?);
        let data = GlobalData::new(name, GlobalKind::Variable(Variable::new(Type::I8, None)));
        Ok((GlobalData { location: self.here(), ..data }, ty))
    }

    pub(super) fn variable(&mut self, mut fields: Fields<'_>) -> Step {
        let (mut data, ty) = self.name_and_type(&mut fields)?;
        let (flags, initializer) = (fields.next()?, fields.next()?);
        if flags & 2 == 0 {
            return unknown("variable without an explicit type");
        }
        let mut variable = Variable { constant: flags & 1 != 0, ..Variable::new(ty.ty, None) };
        data.address_space = record::address_space(flags >> 2)?;
        data.linkage = linkage(fields.next()?)?;
        data.align = record::alignment(fields.next()?)?;
        data.section = self.section(fields.next()?)?;
        data.visibility = visibility(fields.or_zero())?;
        data.thread_local = thread_local(fields.or_zero())?;
        data.unnamed_addr = unnamed_addr(fields.or_zero())?;
        variable.externally_initialized = record::flag(fields.or_zero())?;
        data.dll_storage = dll_storage(fields.or_zero())?;
        data.comdat = self.comdat_reference(fields.or_zero())?;
        variable.attributes = self.attributes(fields.or_zero(), 0, &[])?.function;
        data.dso_local = is_dso_local(fields.or_zero())?;
        data.partition = self.table_name(&mut fields)?;
        variable.sanitizers = sanitizers(fields.or_zero())?;
        let code_model = decode(&CODE_MODELS, fields.or_zero(), "code model")?;
        variable.code_model = code_model.map(|model| self.module.symbols.intern(model));
        data.kind = GlobalKind::Variable(variable);
        let global = self.add_global(data, ty)?;
        self.await_constant(global, Role::Initializer, initializer.checked_sub(1));
        fields.finish("a variable")
    }

    pub(super) fn function(&mut self, mut fields: Fields<'_>) -> Step {
        let (mut data, ty) = self.name_and_type(&mut fields)?;
        if self.module.types.as_function(ty.ty).is_none() {
            return damaged("a function's type is not a function type");
        }
        let mut function = Function::new(&self.module.types, ty.ty);
        function.params.iter_mut().zip(0..).for_each(|(param, number)| param.name = Name::Number(number));
        function.convention = convention(fields.next()?)?;
        let has_body = !fields.flag()?;
        data.linkage = linkage(fields.next()?)?;
        let pointees = self.parameter_pointees(ty);
        function.attributes = self.attributes(fields.next()?, function.params.len(), &pointees)?;
        if let Some(&(0, frame)) = pointees.first() {
            let (convention, set) = (function.convention, function.attributes.param(0));
            function.attributes.set_param(0, upgrade::with_interrupt_frame(&mut self.module, convention, set, frame));
        }
        data.align = record::alignment(fields.next()?)?;
        data.section = self.section(fields.next()?)?;
        data.visibility = visibility(fields.next()?)?;
        if let Some(index) = fields.or_zero().checked_sub(1) {
            function.gc = Some(self.mention(*lookup(&self.globals.collectors, index, "collector")?)?);
        }
        data.unnamed_addr = unnamed_addr(fields.or_zero())?;
        let prologue = fields.or_zero();
        data.dll_storage = dll_storage(fields.or_zero())?;
        data.comdat = self.comdat_reference(fields.or_zero())?;
        let (prefix, personality) = (fields.or_zero(), fields.or_zero());
        if personality != 0 && !has_body {
            return damaged("a function declaration has a personality");
        }
        data.dso_local = is_dso_local(fields.or_zero())?;
        let default_space = self.module.data_layout().program_address_space;
        data.address_space = fields.optional().map_or(Ok(default_space), record::address_space)?;
        data.partition = self.table_name(&mut fields)?;
        data.kind = GlobalKind::Function(Box::new(function));
        let global = self.add_global(data, ty)?;
        for (role, id) in [(Role::Prologue, prologue), (Role::Prefix, prefix), (Role::Personality, personality)] {
            self.await_constant(global, role, id.checked_sub(1));
        }
        self.globals.bodies.extend(has_body.then_some((global, ty)));
        fields.finish("a function")
    }

    /// What each parameter of a function type points to, for those that are typed pointers.
    pub(super) fn parameter_pointees(&self, signature: WrittenType) -> Vec<(usize, Type)> {
        if !self.types.has_typed_pointers {
            return Vec::new();
        }
        let params = (1..).map_while(|index| self.types.part(signature.id, index)).enumerate();
        params.filter_map(|(index, param)| Some((index, self.pointee(Written::Type(param.id))?.ty))).collect()
    }

    pub(super) fn alias(&mut self, mut fields: Fields<'_>) -> Step {
        let (mut data, ty, target) = self.indirect_symbol(&mut fields)?;
        data.dll_storage = dll_storage(fields.or_zero())?;
        data.thread_local = thread_local(fields.or_zero())?;
        data.unnamed_addr = unnamed_addr(fields.or_zero())?;
        data.kind = GlobalKind::Alias { ty: ty.ty, aliasee: self.module.poison(Type::PTR) };
        self.add_indirect_symbol(data, ty, target, fields)
    }

    pub(super) fn ifunc(&mut self, mut fields: Fields<'_>) -> Step {
        let (mut data, ty, target) = self.indirect_symbol(&mut fields)?;
        data.kind = GlobalKind::IFunc { ty: ty.ty, resolver: self.module.poison(Type::PTR) };
        self.add_indirect_symbol(data, ty, target, fields)
    }

    /// The start of an alias or ifunc, with the number of its target.
    fn indirect_symbol(&mut self, fields: &mut Fields<'_>) -> Step<(GlobalData, WrittenType, u64)> {
        let (mut data, ty) = self.name_and_type(fields)?;
        data.address_space = record::address_space(fields.next()?)?;
        let target = fields.next()?;
        data.linkage = linkage(fields.next()?)?;
        data.visibility = visibility(fields.or_zero())?;
        Ok((data, ty, target))
    }

    fn add_indirect_symbol(
        &mut self,
        mut data: GlobalData,
        ty: WrittenType,
        target: u64,
        mut fields: Fields<'_>,
    ) -> Step {
        data.dso_local = is_dso_local(fields.or_zero())?;
        data.partition = self.table_name(&mut fields)?;
        let global = self.add_global(data, ty)?;
        self.await_constant(global, Role::Target, Some(target));
        fields.finish("an alias or ifunc")
    }

    fn section(&mut self, id: u64) -> Step<Option<Symbol>> {
        let Some(index) = id.checked_sub(1) else { return Ok(None) };
        self.mention(*lookup(&self.globals.sections, index, "section")?).map(Some)
    }

    fn comdat_reference(&mut self, id: u64) -> Step<Option<Comdat>> {
        let Some(index) = id.checked_sub(1) else { return Ok(None) };
        let name = lookup(self.module.comdats.as_values_slice(), index, "comdat")?.name;
        self.mention(name).map(|_| Some(Comdat::new(index as usize)))
    }

    fn await_constant(&mut self, global: Global, role: Role, id: Option<u64>) {
        self.globals.constants.extend(id.map(|id| AwaitedConstant { global, role, id, position: self.position }));
    }

    /// Adds a global to the module, and its address to the table of values.
    fn add_global(&mut self, mut data: GlobalData, ty: WrittenType) -> Step<Global> {
        if data.linkage.is_local() {
            (data.visibility, data.dll_storage) = (Visibility::Default, None);
        }
        // The text leaves out a `dso_local` that follows from the rest.
        let is_hidden = data.visibility != Visibility::Default && data.linkage != Linkage::ExternWeak;
        data.dso_local &= !(data.linkage.is_local() || is_hidden);
        let (global, name_length) = match data.name {
            Name::Text(name) => (self.add_named_global(name, data)?, self.module[name].len()),
            _ => (self.module.globals.add(data), 0),
        };
        let address = self.module.address_of(global);
        let (written, size) = (Written::PointerTo(ty.id), Size::WORD.and(Size::of_text(name_length)));
        self.values.push(Operand { value: address.into(), ty: self.module[address].ty, written, size });
        Ok(global)
    }

    fn add_named_global(&mut self, mut name: Symbol, mut data: GlobalData) -> Step<Global> {
        let is_struct =
            |name: &[u8]| self.module.symbols.find(name).is_some_and(|it| self.types.struct_names.contains(&it));
        let short = Some(&self.module[name])
            .filter(|name| name.starts_with(b"llvm."))
            .and_then(|name| upgrade::without_pointees(name, &is_struct));
        let is_renamed = short.is_some();
        if let Some(short) = short {
            name = self.module.symbols.intern(short);
            data.name = Name::Text(name);
        }
        if self.module[name].starts_with(b"llvm.") {
            data.as_function_mut().into_iter().for_each(|it| stale::intrinsic_attributes(&mut self.module, it));
        }
        let global = match self.module.globals.find(name) {
            None => self.module.globals.add(data),
            Some(earlier) => {
                let is_same = data.as_function().is_some() && self.module[earlier].value_type() == data.value_type();
                if !(is_same && (is_renamed || self.globals.renamed.contains(earlier))) {
                    return damaged(format_args!("two globals are called '{}'", self.module.display_global(earlier)));
                }
                earlier
            }
        };
        self.globals.renamed.extend(is_renamed.then_some(global));
        Ok(global)
    }

    pub(super) fn finish_globals(&mut self) -> Step {
        if let Some(&(global, _)) = self.globals.bodies.front() {
            return damaged(format_args!("the body of '{}' is missing", self.module.display_global(global)));
        }
        for AwaitedConstant { global, role, id, position } in std::mem::take(&mut self.globals.constants) {
            self.position = position;
            let constant = self.defined_value(id)?.constant()?;
            set_constant(&mut self.module[global].kind, role, constant);
        }
        for &(global, block, position) in &self.globals.addressed_blocks {
            if !self.module.function(global).is_some_and(|function| function.blocks.is_valid(block)) {
                self.position = position;
                return damaged("a 'blockaddress' names a block that its function does not have");
            }
        }
        // Unnamed globals are numbered in the order of the text.
        let mut unnamed = self.module.globals.ids().to_vec();
        unnamed.retain(|&global| self.module[global].name == Name::None);
        unnamed.sort_by_key(|&global| self.module[global].kind.rank());
        unnamed
            .into_iter()
            .zip(0..)
            .for_each(|(global, number)| self.module.globals.rename(global, Name::Number(number)));
        Ok(())
    }
}

fn set_constant(kind: &mut GlobalKind, role: Role, constant: Constant) {
    match (kind, role) {
        (GlobalKind::Variable(variable), _) => variable.initializer = Some(constant),
        (GlobalKind::Alias { aliasee: target, .. } | GlobalKind::IFunc { resolver: target, .. }, _) => {
            *target = constant
        }
        (GlobalKind::Function(function), Role::Prologue) => function.prologue = Some(constant),
        (GlobalKind::Function(function), Role::Prefix) => function.prefix = Some(constant),
        (GlobalKind::Function(function), _) => function.personality = Some(constant),
    }
}

pub(super) fn convention(code: u64) -> Step<Convention> {
    if code < 1024 { Ok(Convention(code as u32)) } else { unknown(format_args!("calling convention {code}")) }
}

fn linkage(code: u64) -> Step<Linkage> {
    Ok(match code {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16 => Linkage::Weak,
        17 => Linkage::WeakOdr,
        18 => Linkage::LinkOnce,
        19 => Linkage::LinkOnceOdr,
        _ => return unknown(format_args!("linkage {code}")),
    })
}

/// Zig writes 2 where it leaves the matter open, and LLVM takes that for `dso_preemptable`.
fn is_dso_local(code: u64) -> Step<bool> {
    decode(&[false, true, false], code, "kind of preemption")
}

fn visibility(code: u64) -> Step<Visibility> {
    decode(&[Visibility::Default, Visibility::Hidden, Visibility::Protected], code, "visibility")
}

fn dll_storage(code: u64) -> Step<Option<DllStorage>> {
    decode(&[None, Some(DllStorage::Import), Some(DllStorage::Export)], code, "DLL storage class")
}

fn thread_local(code: u64) -> Step<Option<ThreadLocal>> {
    use ThreadLocal::{GeneralDynamic, InitialExec, LocalDynamic, LocalExec};
    decode(&[None, Some(GeneralDynamic), Some(LocalDynamic), Some(InitialExec), Some(LocalExec)], code, "TLS model")
}

fn unnamed_addr(code: u64) -> Step<Option<UnnamedAddr>> {
    decode(&[None, Some(UnnamedAddr::Global), Some(UnnamedAddr::Local)], code, "kind of 'unnamed_addr'")
}

fn sanitizers(bits: u64) -> Step<Vec<Sanitizer>> {
    let by_bit = [Sanitizer::NoAddress, Sanitizer::NoHwAddress, Sanitizer::MemTag, Sanitizer::AddressDynInit];
    if bits >> by_bit.len() != 0 {
        return unknown("sanitizer marker");
    }
    Ok(by_bit.into_iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, marker)| marker).collect())
}
