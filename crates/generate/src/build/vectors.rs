//! Operations across the lanes of vectors. Those within lanes are patterns at vector types.

use llvet_ir::{CastOp, InstKind, Type, Value};

use super::Builder;
use crate::Feature;
use crate::numbers::width_of;
use crate::pattern::Sort;

impl Builder {
    pub(super) fn vector_statement(&mut self) {
        let element = if self.random.chance(10) { Type::I1 } else { self.some_scalar() };
        let usual = self.module.types.vector(element, self.style.palette.lanes);
        let found = self.find(|ty| self.lane_count(ty).is_some()).filter(|_| self.random.chance(70));
        let vector = found.unwrap_or_else(|| self.operand(usual));
        let ty = self.type_of(vector);
        let (element, lanes) = (self.module.types.scalar(ty), self.lane_count(ty).unwrap_or(1));
        let value = match self.random.below(16) {
            0..=3 => {
                let other = if self.random.chance(60) { Some(self.operand_or_constant(ty, 30)) } else { None };
                self.shuffle(vector, other, self.mask(lanes, if other.is_some() { 2 * lanes } else { lanes }))
            }
            4 | 5 => {
                let index = self.lane_index(lanes);
                self.emit(InstKind::ExtractElement { vector, index }, element)
            }
            6 | 7 => {
                let (element, index) = (self.operand_or_constant(element, 20), self.lane_index(lanes));
                self.emit(InstKind::InsertElement { vector, element, index }, ty)
            }
            8 if self.has(Feature::Intrinsics) => self.reduce(vector),
            9 => self.regroup(vector),
            10 => {
                let scalar = self.operand(element);
                self.splat(scalar, lanes)
            }
            11 => {
                let other = self.operand_or_constant(ty, 30);
                let mask = self.shaped_like(vector, Type::I1);
                let condition = if self.random.chance(50) { self.condition() } else { self.constant(mask) };
                self.select(condition, vector, other)
            }
            _ => {
                let integer = if self.is_float(ty) || element == Type::I1 { self.some_integer() } else { element };
                let integer = self.shaped_like(vector, integer);
                let sort = if self.is_float(ty) {
                    Sort::Float
                } else {
                    self.random.pick(&[Sort::Integer, Sort::Integer, Sort::Boolean])
                };
                self.expression(sort, integer, self.random.below(2))
            }
        };
        self.publish(value);
    }

    /// Mostly a constant. An unknown index may be out of range.
    fn lane_index(&mut self, lanes: u32) -> Value {
        let ty = self.random.pick(&[Type::I64, Type::I32, Type::I8]);
        match self.random.below(10) {
            0 => self.bounded(ty, lanes - 1),
            1 => self.shift_amount(Type::I8),
            _ => self.number(ty, self.random.below(lanes).into()),
        }
    }

    /// A shuffle mask, in one of the shapes that back ends look for, over `sources` lanes.
    fn mask(&self, lanes: u32, sources: u32) -> Vec<Option<u32>> {
        let length = self.random.pick(&[
            lanes,
            lanes,
            lanes,
            lanes,
            lanes.div_ceil(2),
            (2 * lanes).min(16),
            self.style.palette.lanes,
        ]);
        let (shape, start) = (self.random.below(10), self.random.below(sources));
        let has_holes = self.has(Feature::Poison) && self.random.chance(15);
        let source = |lane: u32| match shape {
            0 => start,
            1 => length - 1 - lane,
            2 => lane + start,
            3 => lane / 2 + lane % 2 * lanes,
            4 => lane * 2 + start % 2,
            5 => lane ^ start,
            6 | 7 => lane + self.random.below(2) * lanes,
            _ => self.random.below(sources),
        };
        (0..length)
            .map(|lane| Some(source(lane) % sources).filter(|_| !(has_holes && self.random.chance(25))))
            .collect()
    }

    /// Without `rhs`, the second vector is poison.
    pub(super) fn shuffle(&mut self, lhs: Value, rhs: Option<Value>, mask: Vec<Option<u32>>) -> Value {
        let (ty, m) = (self.type_of(lhs), &mut self.module);
        let rhs = rhs.unwrap_or_else(|| m.poison(ty).into());
        let [result, mask_type] =
            [m.types.scalar(ty), Type::I32].map(|element| m.types.vector(element, mask.len() as u32));
        let lane = |lane: Option<u32>| match lane {
            Some(lane) => m.int(Type::I32, lane.into()),
            None => m.poison(Type::I32),
        };
        let lanes = mask.into_iter().map(lane).collect();
        let mask = m.aggregate(mask_type, lanes);
        self.emit(InstKind::ShuffleVector { lhs, rhs, mask }, result)
    }

    pub(super) fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.number(Type::I64, lane.into());
        self.emit(InstKind::ExtractElement { vector, index }, self.module.types.scalar(self.type_of(vector)))
    }

    /// A vector of `lanes` lanes that starts with `elements`, and is otherwise poison.
    pub(super) fn gather(&mut self, elements: &[Value], lanes: u32) -> Value {
        let element = self.type_of(elements[0]);
        let ty = self.module.types.vector(element, lanes);
        let empty = self.module.poison(ty).into();
        elements.iter().zip(0..).fold(empty, |vector, (&element, lane)| {
            let index = self.number(Type::I64, lane);
            self.emit(InstKind::InsertElement { vector, element, index }, ty)
        })
    }

    pub(super) fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let first = self.gather(&[scalar], lanes);
        self.shuffle(first, None, vec![Some(0); lanes as usize])
    }

    pub(super) fn reduce(&mut self, vector: Value) -> Value {
        let ty = self.type_of(vector);
        let element = self.module.types.scalar(ty);
        let operator = if self.is_float(ty) {
            self.random.pick(&["fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"])
        } else {
            self.random.pick(&["add", "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"])
        };
        let stem = Some(format!("vector.reduce.{operator}")).filter(|stem| self.release.has_intrinsic(stem));
        let stem = stem.unwrap_or_else(|| "vector.reduce.fadd".to_owned());
        let takes_start = stem.ends_with("fadd") || stem.ends_with("fmul");
        let arguments = if takes_start { vec![self.operand_or_constant(element, 60), vector] } else { vec![vector] };
        self.intrinsic(&stem, &[ty], element, &arguments)
    }

    /// The same bits as integers of another width.
    fn regroup(&mut self, vector: Value) -> Value {
        let ty = self.type_of(vector);
        let (own, lanes) = (width_of(&self.module, ty), self.lane_count(ty).unwrap_or(1));
        let total = own * lanes;
        let fits = |width: &u32| total % width == 0 && *width <= 128 && (1..=16).contains(&(total / width));
        let widths: Vec<_> =
            [1, 8, 16, 32, 64, own * 2, own / 2, total].into_iter().filter(|&width| width > 0).filter(fits).collect();
        let width = self.random.any(&widths).copied().unwrap_or(own);
        let element = self.module.types.int(width);
        let to = if width == total { element } else { self.module.types.vector(element, total / width) };
        if to == ty { vector } else { self.cast(CastOp::BitCast, vector, to) }
    }
}
