//! Sizes, alignments and field offsets, worked out once a type and without recursion.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::{Align, Alignments, Module, TargetType, Type, TypeData};

/// How a type lies in memory. Sizes saturate at `u64::MAX`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    /// The bits that hold the value.
    pub bits: u64,
    /// The bytes that a store writes.
    pub store_size: u64,
    /// The bytes that an allocation takes, which is also the stride in an array.
    pub size: u64,
    /// The ABI alignment.
    pub align: Align,
    /// The preferred alignment.
    pub preferred_align: Align,
    /// Whether every size and offset here is to be multiplied by `vscale`.
    pub scalable: bool,
    /// A struct's field offsets, in bytes.
    pub offsets: Box<[u64]>,
}

impl TypeLayout {
    fn of_bits(bits: u64, align: Alignments) -> Self {
        let store_size = bits.div_ceil(8);
        Self {
            bits,
            store_size,
            size: align.abi.round_up(store_size),
            align: align.abi,
            preferred_align: align.preferred,
            scalable: false,
            offsets: Box::default(),
        }
    }

    fn of_bytes(size: u64, align: Alignments, scalable: bool) -> Self {
        let bits = size.saturating_mul(8);
        Self { bits, store_size: size, size: align.abi.round_up(size), scalable, ..Self::of_bits(0, align) }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct LayoutCache {
    entries: Vec<OnceLock<Option<TypeLayout>>>,
    /// Set by the first query, so that defining many structs in a row does not sweep the cache each time.
    used: OnceLock<()>,
}

impl LayoutCache {
    pub(super) fn cover(&mut self, ty: Type) {
        if ty.0 as usize >= self.entries.len() {
            self.entries.resize_with(ty.0 as usize + 1, OnceLock::new);
        }
    }

    pub(super) fn clear(&mut self) {
        if self.used.take().is_some() {
            self.entries.fill_with(OnceLock::new);
        }
    }

    /// Drops what rests on the layout of `ty`. Parts are laid out first, so nothing does unless `ty` has been.
    pub(super) fn forget(&mut self, ty: Type) {
        if self.entry(ty).get().is_some() {
            self.clear();
        }
    }

    fn entry(&self, ty: Type) -> &OnceLock<Option<TypeLayout>> {
        &self.entries[ty.0 as usize]
    }

    fn known(&self, ty: Type) -> Option<&TypeLayout> {
        self.entry(ty).get()?.as_ref()
    }
}

impl Module {
    /// The layout of `ty`, or `None` if it has no size: `void`, a function, an opaque or recursive struct.
    #[inline]
    pub fn layout_of(&self, ty: Type) -> Option<&TypeLayout> {
        if self.types.layouts.entry(ty).get().is_none() {
            self.compute_layouts(ty);
        }
        self.types.layouts.known(ty)
    }

    /// Whether values of `ty` can be in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.layout_of(ty).is_some()
    }

    fn compute_layouts(&self, root: Type) {
        let cache = &self.types.layouts;
        cache.used.get_or_init(|| ());
        let mut entered = FxHashSet::from_iter([root]);
        let mut stack = vec![(root, self.types.parts(root).iter())];
        while let Some((ty, parts)) = stack.last_mut() {
            // A part that was entered and is not yet known lies on a cycle, and so counts as unsized.
            match parts.find(|&&part| cache.entry(part).get().is_none() && entered.insert(part)) {
                Some(&part) => stack.push((part, self.types.parts(part).iter())),
                None => {
                    cache.entry(*ty).get_or_init(|| self.layout_from_parts(*ty));
                    stack.pop();
                }
            }
        }
    }

    fn layout_from_parts(&self, ty: Type) -> Option<TypeLayout> {
        let (target, cache) = (self.data_layout(), &self.types.layouts);
        Some(match &self.types[ty] {
            &TypeData::Int(bits) | &TypeData::Byte(bits) => TypeLayout::of_bits(bits.into(), target.int_align(bits)),
            TypeData::Float(kind) => TypeLayout::of_bits(kind.bits().into(), target.float_align(kind.bits())),
            &TypeData::Pointer(space) => self.pointer_layout(space),
            &TypeData::Vector { element, lanes, scalable } => {
                let element = cache.known(element)?;
                let bits = element.bits * u64::from(lanes);
                let lane = Alignments { abi: element.align, preferred: element.preferred_align };
                TypeLayout { scalable, ..TypeLayout::of_bits(bits, target.vector_align(bits, Some(lane))) }
            }
            &TypeData::Array { element, length } => {
                let element = cache.known(element)?;
                let align = Alignments { abi: element.align, preferred: element.preferred_align };
                TypeLayout::of_bytes(element.size.saturating_mul(length), align, element.scalable)
            }
            TypeData::Struct(data) if !data.opaque => self.struct_layout(&data.fields, data.packed)?,
            TypeData::X86Amx => {
                TypeLayout::of_bits(8192, Alignments { abi: Align::at_least(64), preferred: Align::at_least(64) })
            }
            TypeData::Target(data) => self.target_layout(data)?,
            _ => return None,
        })
    }

    fn pointer_layout(&self, address_space: u32) -> TypeLayout {
        let pointer = self.data_layout().pointer(address_space);
        TypeLayout::of_bits(pointer.bits.into(), pointer.align)
    }

    fn vector_layout(&self, bits: u64, scalable: bool) -> TypeLayout {
        TypeLayout { scalable, ..TypeLayout::of_bits(bits, self.data_layout().vector_align(bits, None)) }
    }

    fn struct_layout(&self, fields: &[Type], packed: bool) -> Option<TypeLayout> {
        let (mut end, mut align, mut scalable) = (0, Align::ONE, false);
        let mut offsets = Vec::with_capacity(fields.len());
        for &ty in fields {
            let field = self.types.layouts.known(ty)?;
            if !packed {
                end = field.align.round_up(end);
                align = align.max(field.align);
            }
            offsets.push(end);
            end = end.saturating_add(field.size);
            scalable |= field.scalable;
        }
        // Only a struct that repeats one scalable vector type has a size.
        if scalable && fields.iter().any(|&ty| ty != fields[0] || self.types.lanes(ty).is_none()) {
            return None;
        }
        let least = self.data_layout().aggregate_align;
        let abi = if packed { Align::ONE } else { align.max(least.abi) };
        let alignments = Alignments { abi, preferred: align.max(least.preferred) };
        Some(TypeLayout { offsets: offsets.into(), ..TypeLayout::of_bytes(align.round_up(end), alignments, scalable) })
    }

    /// A target type lies in memory as some ordinary type, chosen by its name.
    fn target_layout(&self, data: &TargetType) -> Option<TypeLayout> {
        match self.symbols.bytes(data.name) {
            name if name.starts_with(b"spirv.") || name.starts_with(b"dx.") => Some(self.pointer_layout(0)),
            b"wasm.externref" => Some(self.pointer_layout(10)),
            b"wasm.funcref" => Some(self.pointer_layout(20)),
            b"aarch64.svcount" => Some(self.vector_layout(16, true)),
            b"amdgcn.named.barrier" => Some(self.vector_layout(128, false)),
            b"llvm.test.vectorelement" => Some(TypeLayout::of_bits(32, self.data_layout().int_align(32))),
            b"riscv.vector.tuple" => {
                let (lanes, _) = self.types.lanes(*data.types.first()?)?;
                let bytes = u64::from(lanes.max(8)) * u64::from(*data.ints.first()?);
                Some(self.vector_layout(bytes.saturating_mul(8), true))
            }
            _ => None,
        }
    }
}
