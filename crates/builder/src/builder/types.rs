//! Compound types.

use llvet_ir::{self as ir, Name, TypeData};

use super::Builder;
use crate::misuse::{BAD_NAME, NOT_APPLICABLE, OUT_OF_RANGE, WRONG_TYPE};
use crate::{Diagnostic, Type};

/// How deep types may nest: as deep as a value of one can be run.
pub(super) const DEEPEST: u32 = 256;

impl Builder {
    /// `{ T, U, ... }`
    pub fn struct_type(&mut self, fields: &[Type]) -> Result<Type, Diagnostic> {
        let fields = self.field_types(fields)?;
        let ty = self.module.types.literal_struct(&fields, false);
        self.compound(ty)
    }

    /// `<{ T, U, ... }>`, which has no padding.
    pub fn packed_struct_type(&mut self, fields: &[Type]) -> Result<Type, Diagnostic> {
        let fields = self.field_types(fields)?;
        let ty = self.module.types.literal_struct(&fields, true);
        self.compound(ty)
    }

    /// `%name`: a new struct type, equal to no other. It is opaque until [`define_struct`](Self::define_struct).
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Type};
    ///
    /// let mut b = Builder::new();
    /// let header = b.named_struct("header")?;
    /// let body = b.packed_struct_type(&[Type::I8, Type::PTR])?;
    /// b.define_struct(header, body)?;
    /// assert_eq!((b.size_of(header)?, b.offset_of(header, 1)?), (9, 1));
    /// assert_eq!(b.finish()?.to_string(), "%header = type <{ i8, ptr }>\n");
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn named_struct(&mut self, name: &str) -> Result<Type, Diagnostic> {
        self.require_name(name)?;
        let internal = self.module.name(name);
        require!(self, self.struct_names.insert(internal), BAD_NAME, "the module already has a type %{name}");
        let ty = self.module.types.declare_struct(internal);
        self.module.types.define_struct(ty, None, self.location);
        Ok(self.public_type(ty))
    }

    /// Gives the opaque struct `named` the fields and packing of the struct `body`.
    ///
    /// Each field needs a size, so define a struct before those that hold it. One refers to itself through a pointer.
    pub fn define_struct(&mut self, named: Type, body: Type) -> Result<(), Diagnostic> {
        let (named, body) = (self.value_type(named)?, self.sized_type(body)?);
        require!(self, self.is_opaque(named), NOT_APPLICABLE, "{} is not an opaque struct", self.show(named));
        let Some(data) = self.module.types.as_struct(body).cloned() else {
            return Err(self.misuse(WRONG_TYPE, format!("the body of a struct cannot be {}", self.show(body))));
        };
        self.module.types.fill_struct(named, &data.fields, data.packed);
        self.depths.insert(named, self.depth(body));
        Ok(())
    }

    /// `[N x T]`
    pub fn array_type(&mut self, element: Type, length: u64) -> Result<Type, Diagnostic> {
        let element = self.field_type(element)?;
        let ty = self.module.types.array(element, length);
        self.compound(ty)
    }

    /// `<N x T>`, of integers, floats or pointers.
    pub fn vector_type(&mut self, element: Type, lanes: u32) -> Result<Type, Diagnostic> {
        let element = self.value_type(element)?;
        require!(self, self.is_scalar(element), WRONG_TYPE, "a vector cannot hold {}", self.show(element));
        require!(self, lanes > 0, OUT_OF_RANGE, "a vector has at least one lane");
        let ty = self.module.types.vector(element, lanes);
        self.compound(ty)
    }

    /// The bytes from one element of an array of `ty` to the next, under the module's data layout.
    pub fn size_of(&mut self, ty: Type) -> Result<u64, Diagnostic> {
        Ok(self.fixed_layout(ty)?.size)
    }

    /// The alignment in bytes that `ty` needs.
    pub fn align_of(&mut self, ty: Type) -> Result<u64, Diagnostic> {
        Ok(self.fixed_layout(ty)?.align.bytes())
    }

    /// The bytes from the start of a struct to one of its fields.
    pub fn offset_of(&mut self, ty: Type, field: usize) -> Result<u64, Diagnostic> {
        let (offset, ty) = (self.fixed_layout(ty)?.offsets.get(field).copied(), self.value_type(ty)?);
        offset.ok_or_else(|| self.misuse(OUT_OF_RANGE, format!("{} has no field {field}", self.show(ty))))
    }

    fn fixed_layout(&mut self, ty: Type) -> Result<&ir::TypeLayout, Diagnostic> {
        let ty = self.value_type(ty)?;
        let layout = self.module.layout_of(ty).filter(|layout| !layout.scalable);
        layout.ok_or_else(|| self.misuse(OUT_OF_RANGE, format!("{} has no size", self.show(ty))))
    }

    /// A type for a parameter, a constant or an instruction. An opaque struct can only be named, as by an external variable.
    pub(super) fn first_class_type(&mut self, ty: Type) -> Result<ir::Type, Diagnostic> {
        let ty = self.value_type(ty)?;
        require!(
            self,
            !self.is_opaque(ty),
            WRONG_TYPE,
            "no value has the type {} until `define_struct`",
            self.show(ty)
        );
        Ok(ty)
    }

    fn is_opaque(&self, ty: ir::Type) -> bool {
        self.module.types.as_struct(ty).is_some_and(|data| data.opaque)
    }

    /// A type that can be in memory.
    pub(super) fn sized_type(&mut self, ty: Type) -> Result<ir::Type, Diagnostic> {
        let ty = self.value_type(ty)?;
        self.require_sized(ty).map(|()| ty)
    }

    pub(super) fn require_sized(&self, ty: ir::Type) -> Result<(), Diagnostic> {
        require!(self, self.module.is_sized(ty), WRONG_TYPE, "{} has no size", self.show(ty));
        Ok(())
    }

    fn field_type(&mut self, ty: Type) -> Result<ir::Type, Diagnostic> {
        let ty = self.value_type(ty)?;
        let is_allowed = !matches!(self.module[ty], TypeData::Metadata | TypeData::Token | TypeData::Label);
        require!(self, is_allowed, WRONG_TYPE, "no struct or array can hold {}", self.show(ty));
        Ok(ty)
    }

    fn field_types(&mut self, fields: &[Type]) -> Result<Vec<ir::Type>, Diagnostic> {
        fields.iter().map(|&field| self.field_type(field)).collect()
    }

    pub(super) fn is_scalar(&self, ty: ir::Type) -> bool {
        matches!(self.module[ty], TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer(_))
    }

    pub(super) fn depth(&self, ty: ir::Type) -> u32 {
        self.depths.get(&ty).copied().unwrap_or(0)
    }

    fn depth_from_parts(&self, ty: ir::Type) -> u32 {
        1 + self.module.types.parts(ty).iter().map(|&part| self.depth(part)).max().unwrap_or(0)
    }

    pub(super) fn compound(&mut self, ty: ir::Type) -> Result<Type, Diagnostic> {
        let depth = self.depth_from_parts(ty);
        require!(self, depth <= DEEPEST, OUT_OF_RANGE, "types nest more than {DEEPEST} deep");
        self.depths.insert(ty, depth);
        Ok(self.public_type(ty))
    }

    /// Learns the names and depths of the types of a module that is opened for editing.
    pub(super) fn index_types(&mut self) {
        for ty in self.module.types.post_order() {
            if !self.is_scalar(ty) {
                self.depths.insert(ty, self.depth_from_parts(ty));
            }
            self.struct_names.extend(self.module.types.as_struct(ty).map(|it| it.name).filter(|&it| it != Name::None));
        }
    }
}
