//! Chooses types.

use llvet_ir::{FloatKind, Type, TypeData};

use super::{Builder, Statement};
use crate::Feature;
use crate::numbers::width_of;

/// The few types that one unit keeps using.
#[derive(Clone, Copy)]
pub struct Palette {
    pub integer: Type,
    pub second_integer: Type,
    pub float: Type,
    /// Whether floats come up at all.
    pub has_floats: bool,
    pub lanes: u32,
}

impl Palette {
    pub const PLAIN: Self =
        Self { integer: Type::I32, second_integer: Type::I64, float: Type::FLOAT, has_floats: false, lanes: 4 };
}

impl Builder {
    pub(super) fn palette(&mut self, theme: Statement) -> Palette {
        let lanes = self.random.weighted(&[(1, 1), (6, 2), (2, 3), (7, 4), (1, 5), (1, 7), (4, 8), (2, 16)]);
        let is_in_memory = matches!(theme, Statement::Memory | Statement::Lanes | Statement::Loop);
        let oddness = if is_in_memory { 12 } else { 35 };
        let (integer, second_integer) = (self.integer_type(oddness), self.integer_type(oddness));
        let has_floats = self.has(Feature::Floats) && self.random.chance(50);
        Palette { integer, second_integer, float: self.float_type(), has_floats, lanes }
    }

    /// An integer type, of an unusual width `oddness` times in a hundred.
    fn integer_type(&mut self, oddness: u32) -> Type {
        let width = if self.has(Feature::OddWidths) && self.random.chance(oddness) {
            let tiny = self.random.between(1, 7);
            let familiar = self.random.pick(&[12, 24, 31, 33, 48, 63, 65, 96, 128, 128]);
            self.random.pick(&[1, tiny, tiny, tiny, familiar, familiar, self.random.between(1, 128)])
        } else {
            self.random.pick(&[8, 8, 8, 16, 16, 32, 32, 32, 64, 64])
        };
        self.module.types.int(width)
    }

    pub(super) fn float_type(&mut self) -> Type {
        if self.release.has_half() && self.random.chance(15) {
            return self.module.types.intern(TypeData::Float(FloatKind::Half));
        }
        self.random.pick(&[Type::FLOAT, Type::DOUBLE])
    }

    /// One of the palette's integer types.
    pub(super) fn some_integer(&self) -> Type {
        if self.random.chance(80) { self.style.palette.integer } else { self.style.palette.second_integer }
    }

    /// One of the palette's scalar types.
    pub(super) fn some_scalar(&self) -> Type {
        if self.style.palette.has_floats && self.random.chance(50) {
            self.style.palette.float
        } else {
            self.some_integer()
        }
    }

    /// A type for a phi, a parameter or a result.
    pub(super) fn some_type(&mut self) -> Type {
        let scalar = if self.random.chance(8) { Type::I1 } else { self.some_scalar() };
        let odds = |theme, feature| if self.style.theme == theme { 70 } else { 6 * u32::from(self.has(feature)) };
        if self.random.chance(odds(Statement::Vector, Feature::Vectors)) {
            self.module.types.vector(scalar, self.style.palette.lanes)
        } else if self.random.chance(odds(Statement::Aggregate, Feature::Aggregates) / 2) {
            self.aggregate_type(2)
        } else {
            scalar
        }
    }

    /// A struct or array, nested up to `depth` levels.
    pub(super) fn aggregate_type(&mut self, depth: u32) -> Type {
        let member = |this: &mut Self| match this.random.below(8) {
            0 | 1 if depth > 1 => this.aggregate_type(depth - 1),
            2 if this.has(Feature::Vectors) => {
                let element = this.some_scalar();
                this.module.types.vector(element, this.style.palette.lanes.min(4))
            }
            3 => this.integer_type(35),
            _ => this.some_scalar(),
        };
        let count = self.random.pick(&[0, 1, 2, 2, 2, 2, 3, 3]);
        if self.random.chance(35) {
            let element = member(self);
            return self.module.types.array(element, count);
        }
        let fields: Vec<_> = (0..count).map(|_| member(self)).collect();
        self.module.types.literal_struct(&fields, self.random.chance(30))
    }

    /// The type with the lanes of `ty` and integers of `width` bits.
    pub(super) fn with_width(&mut self, ty: Type, width: u32) -> Type {
        let element = self.module.types.int(width);
        self.module.types.with_shape_of(ty, element)
    }

    /// An integer type that is narrower than `ty`, if any is.
    pub(super) fn narrower(&mut self, ty: Type) -> Type {
        let width = width_of(&self.module, ty);
        let is_odd = self.has(Feature::OddWidths);
        let narrow = match self.random.below(8) {
            0 if is_odd => self.random.between(1, width),
            1 | 2 if width > 8 => 8,
            _ if width > 8 || is_odd => width / 2,
            _ => self.random.pick(&[1, width]),
        };
        self.with_width(ty, narrow.max(1))
    }

    /// An integer type that is wider than `ty`, if any is.
    pub(super) fn wider(&mut self, ty: Type) -> Type {
        let width = width_of(&self.module, ty);
        let wide = match self.random.below(8) {
            0 if self.has(Feature::OddWidths) => width + self.random.between(1, 9),
            1 | 2 if width < 32 => self.random.pick(&[32, 64]),
            _ => width * 2,
        };
        self.with_width(ty, wide.min(128))
    }

    /// A scalar type like `ty` whose bytes may be read back at any type. LangRef promises that only for whole bytes.
    pub(super) fn storable(&mut self, ty: Type) -> Type {
        match self.module.types.int_width(ty) {
            Some(width) if width % 8 != 0 => self.module.types.int(width.next_multiple_of(8).next_power_of_two()),
            _ => ty,
        }
    }

    /// The bytes that a store of `ty` writes.
    pub(super) fn size_of(&self, ty: Type) -> u32 {
        self.module.layout_of(ty).map_or(0, |layout| layout.store_size as u32)
    }

    /// The number of lanes, if `ty` is a vector.
    pub(super) fn lane_count(&self, ty: Type) -> Option<u32> {
        self.module.types.lanes(ty).map(|lanes| lanes.0)
    }

    pub(super) fn is_float(&self, ty: Type) -> bool {
        self.module.types.float_kind(self.module.types.scalar(ty)).is_some()
    }
}
