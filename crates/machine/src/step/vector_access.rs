//! The targets' own vector loads and stores. Each lane that takes part is a scalar access that claims no alignment.
//!
//! The verifier does not know these intrinsics, so their types are checked here.

use llvet_ir::{Type, TypeData};
use llvet_memory::{Pointer, Style};
use llvet_semantics::decoded::VectorAccess;
use llvet_semantics::{Context, Rule, Scalar, Stop, Value, is_negative};

use crate::access::TypedAccess;
use crate::program::CallSite;
use crate::state::{Engine, Machine};

/// A vector type whose lanes are whole bytes.
#[derive(Clone, Copy, PartialEq)]
struct Lanes {
    ty: Type,
    count: usize,
    size: u64,
}

impl Lanes {
    fn at(self, base: Pointer, index: usize) -> TypedAccess {
        TypedAccess { pointer: base.offset(index as u64 * self.size), ty: self.ty, align: 1, style: Style::Plain }
    }

    fn zero(self) -> Value {
        Scalar::int(8 * self.size as u32, 0).into()
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn mistyped_intrinsic(&mut self) -> Stop {
        self.unsupported(format_args!("a target's intrinsic at types that it does not have"))
    }

    fn lanes_of(&mut self, ty: Type) -> Result<Lanes, Stop> {
        let lane = self.module.types.scalar(ty);
        match (&self.module[ty], self.module.layout_of(lane).map(|layout| layout.bits)) {
            (&TypeData::Vector { lanes: count @ ..=32, scalable: false, .. }, Some(bits @ (8 | 16 | 32 | 64))) => {
                Ok(Lanes { ty: lane, count: count as usize, size: bits / 8 })
            }
            _ => Err(self.mistyped_intrinsic()),
        }
    }

    /// Which of `count` lanes a mask of x86's enables, by their sign bits.
    fn enabled_lanes(&mut self, mask: &Value, count: usize) -> Result<Vec<bool>, Stop> {
        let mut enabled = Vec::new();
        for index in 0..count {
            let Some(Value::Scalar(lane)) = mask.parts().get(index) else { return Err(self.mistyped_intrinsic()) };
            self.require_defined(Rule::UndefinedOperand, "a lane of the mask", &is_negative(lane))?;
            enabled.push(lane.bits.is_negative());
        }
        Ok(enabled)
    }

    fn base_address(&mut self, value: &Value) -> Result<Pointer, Stop> {
        if let Value::Scalar(_) = value { self.address(value) } else { Err(self.mistyped_intrinsic()) }
    }

    pub(super) fn vector_access(
        &mut self,
        site: CallSite<'m>,
        op: VectorAccess,
        args: &[Value],
    ) -> Result<Value, Stop> {
        let (module, result) = (self.module, site.result());
        match (op, args) {
            (VectorAccess::LoadWhole, [base]) => {
                let (lanes, base) = (self.lanes_of(result)?, self.base_address(base)?);
                (0..lanes.count)
                    .map(|index| self.load(lanes.at(base, index)))
                    .collect::<Result<_, _>>()
                    .map(Value::List)
            }
            (VectorAccess::MaskedLoad, [base, mask]) => {
                let lanes = self.lanes_of(result)?;
                let mut loaded = vec![lanes.zero(); lanes.count];
                for (index, _) in self.enabled_lanes(mask, lanes.count)?.into_iter().enumerate().filter(|lane| lane.1) {
                    let base = self.base_address(base)?;
                    loaded[index] = self.load(lanes.at(base, index))?;
                }
                Ok(Value::List(loaded))
            }
            (VectorAccess::MaskedStore, [base, mask, data]) => {
                self.store_enabled(site.arg_type(module, 2), base, mask, data)
            }
            (VectorAccess::MaskedByteStore, [data, mask, base]) => {
                self.store_enabled(site.arg_type(module, 0), base, mask, data)
            }
            (VectorAccess::Gather, [kept, base, indices, mask, Value::Scalar(scale)])
                if site.arg_type(module, 0) == result =>
            {
                let lanes = self.lanes_of(result)?;
                let count = lanes.count.min(self.lanes_of(site.arg_type(module, 2))?.count);
                let mut loaded = vec![lanes.zero(); lanes.count];
                for (position, is_on) in self.enabled_lanes(mask, count)?.into_iter().enumerate() {
                    loaded[position] = match is_on {
                        true => self.gather_lane(lanes, base, indices.parts()[position].scalar(), scale)?,
                        false => kept.parts()[position].clone(),
                    };
                }
                Ok(Value::List(loaded))
            }
            (VectorAccess::FlushLine, [line]) => self.base_address(line).map(|_| Value::VOID),
            (VectorAccess::LoadSeveral { interleaves }, [base]) if module.types.as_struct(result).is_some() => {
                let types = module.types.parts(result);
                let (lanes, base) = (self.common_lanes(types.iter().copied())?, self.base_address(base)?);
                let mut load_vector = |vector| {
                    let places = places_of(vector, types.len(), lanes.count, interleaves);
                    places.map(|place| self.load(lanes.at(base, place))).collect::<Result<_, _>>().map(Value::List)
                };
                (0..types.len()).map(&mut load_vector).collect::<Result<_, _>>().map(Value::List)
            }
            (VectorAccess::StoreSeveral { interleaves }, [vectors @ .., base]) => {
                let lanes = self.common_lanes((0..vectors.len()).map(|index| site.arg_type(module, index)))?;
                let base = self.base_address(base)?;
                for (index, vector) in vectors.iter().enumerate() {
                    for (place, lane) in places_of(index, vectors.len(), lanes.count, interleaves).zip(vector.parts()) {
                        self.store(lanes.at(base, place), lane.clone())?;
                    }
                }
                Ok(Value::VOID)
            }
            _ => Err(self.mistyped_intrinsic()),
        }
    }

    /// The lanes of one or more vectors of the same type.
    fn common_lanes(&mut self, mut types: impl Iterator<Item = Type>) -> Result<Lanes, Stop> {
        match types.next() {
            Some(first) if types.all(|ty| ty == first) => self.lanes_of(first),
            _ => Err(self.mistyped_intrinsic()),
        }
    }

    fn store_enabled(&mut self, ty: Type, base: &Value, mask: &Value, data: &Value) -> Result<Value, Stop> {
        let lanes = self.lanes_of(ty)?;
        for (index, _) in self.enabled_lanes(mask, lanes.count)?.into_iter().enumerate().filter(|lane| lane.1) {
            let base = self.base_address(base)?;
            self.store(lanes.at(base, index), data.parts()[index].clone())?;
        }
        Ok(Value::VOID)
    }

    fn gather_lane(&mut self, lanes: Lanes, base: &Value, index: &Scalar, scale: &Scalar) -> Result<Value, Stop> {
        self.require_defined(Rule::UndefinedAddress, "an index of the gather", index)?;
        let offset = index.bits.resize_signed(64).low_u64().wrapping_mul(scale.bits.low_u64());
        let mut pointer = self.base_address(base)?.offset(offset);
        // With a null base, the indices are whole addresses.
        pointer.provenance = pointer.provenance.or(index.provenance());
        self.load(lanes.at(pointer, 0))
    }
}

/// Where in memory the lanes of one of several vectors lie, counted in lanes.
fn places_of(vector: usize, vectors: usize, lanes: usize, interleaves: bool) -> impl Iterator<Item = usize> {
    (0..lanes).map(move |lane| if interleaves { lane * vectors + vector } else { vector * lanes + lane })
}
