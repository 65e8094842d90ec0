//! What vector and matrix intrinsics ask of their types and arguments, beyond their signatures.

use super::Site;
use super::arguments::{has_text, is_float_comparison};
use crate::verify::Check;
use crate::verify::operators::check_cast;
use crate::verify::types::{has_floats, has_ints, has_pointers, lane_bits, same_shape};
use crate::{Attribute, AttributeKind, CastOp, IntPredicate, Type, TypeData};

pub(super) fn check(site: Site<'_>) -> Check {
    let (module, types, result) = (site.body.module, &site.body.module.types, site.result());
    if let Some(operation) = site.name.strip_prefix("vp.") {
        return check_predicated(site, operation);
    }
    match site.name {
        "vector.reduce.fadd" | "vector.reduce.fmul" | "vector.reduce.fmax" | "vector.reduce.fmin" => {
            site.needs_types(has_floats(module, result), "a vector of floats")
        }
        "vector.reduce.fmaximumnum" | "vector.reduce.fminimumnum" => {
            site.needs_types(has_floats(module, result), "a vector of floats")
        }
        "vector.reduce.fmaximum" | "vector.reduce.fminimum" => Ok(()),
        "masked.sdiv" | "masked.srem" | "masked.udiv" | "masked.urem" => {
            site.needs_types(has_ints(module, result), "vectors of integers")
        }
        "vector.repeat" => {
            let (part, lanes) = (site.type_at(0), types.lanes(result).map(|(lanes, _)| (lanes, false)));
            let holds = types.scalar(part) == types.scalar(result) && types.lanes(part) == lanes && part != result;
            site.needs_types(holds, "a fixed vector, and a result that is the same but scalable")
        }
        "loop.dependence.raw.mask" | "loop.dependence.war.mask" => {
            let (address, size) = (site.type_at(0), site.type_at(2));
            let holds =
                (address, size) == (Type::PTR, Type::I64) || (address == size && types.int_width(size).is_some());
            site.needs_types(holds, "two pointers and an `i64`, or three integers of one type")
        }
        "speculative.load" => check_speculative_load(site),
        name if name.starts_with("vector.reduce.") => {
            site.needs_types(has_ints(module, result), "a vector of integers")
        }
        "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => {
            let lanes = types.lanes(site.type_at(0)).zip(types.lanes(site.type_at(1)));
            let holds = lanes.is_some_and(|(accumulator, input)| input.0.is_multiple_of(accumulator.0));
            site.needs_types(holds, "an input with a multiple of the accumulator's lanes")
        }
        "stepvector" => site.needs_types(
            has_ints(module, result) && lane_bits(module, result) >= Some(8),
            "integers of 8 bits or more",
        ),
        "get.active.lane.mask" | "mask.beforefirst" => {
            site.needs_types(types.scalar(result) == Type::I1, "a result of `i1` lanes")
        }
        "experimental.get.vector.length" => {
            site.needs_arguments((1..1 << 31).contains(&site.immediate(1)), "a positive vectorisation factor")
        }
        "experimental.vector.match" => {
            let (haystack, needles) = (site.type_at(0), site.type_at(1));
            let holds = has_ints(module, haystack) && types.scalar(haystack) == types.scalar(needles);
            site.needs_types(
                holds && matches!(types.lanes(needles), Some((_, false))),
                "a fixed vector of the same integers",
            )
        }
        "vector.insert" => check_subvector(site, result, site.type_at(1), site.immediate(2)),
        "vector.extract" => check_subvector(site, site.type_at(0), result, site.immediate(1)),
        // From LLVM 23, the offset may be computed.
        "vector.splice.left" | "vector.splice.right" if site.body.literal(site.call.args[2]).is_none() => Ok(()),
        "vector.splice.left" => {
            site.needs_arguments(site.immediate(2) < least_lanes(site), "an offset below the length")
        }
        "vector.splice.right" => {
            site.needs_arguments(site.immediate(2) <= least_lanes(site), "an offset of at most the length")
        }
        "experimental.vp.splice" => {
            let (offset, lanes) = (i64::from(site.immediate(2) as i32), least_lanes(site) as i64);
            site.needs_arguments((-lanes..lanes).contains(&offset), "an offset within the length")
        }
        "matrix.transpose" => check_matrix(site, result, 1, 2),
        "matrix.multiply" => {
            check_matrix(site, site.type_at(0), 2, 3)?;
            check_matrix(site, site.type_at(1), 3, 4)?;
            let same_elements = [0, 1].iter().all(|&index| types.scalar(site.type_at(index)) == types.scalar(result));
            site.needs_types(same_elements, "one element type").and_then(|()| check_matrix(site, result, 2, 4))
        }
        "matrix.column.major.load" => check_matrix(site, result, 3, 4).and_then(|()| check_stride(site, 1)),
        "matrix.column.major.store" => check_matrix(site, site.type_at(0), 4, 5).and_then(|()| check_stride(site, 2)),
        _ => Ok(()),
    }
}

fn check_speculative_load(site: Site<'_>) -> Check {
    let (module, result) = (site.body.module, site.result());
    let is_loadable = matches!(module[result], TypeData::Byte(_) | TypeData::Vector { .. });
    let has_size = module.layout_of(result).is_some_and(|layout| layout.bits >= 8 && layout.bits.is_power_of_two());
    site.needs_types(is_loadable && has_size, "a byte type or a vector, with a power of two of bytes")?;
    let holds = match site.call.args[2..] {
        [count] if site.body.ty(count) == Type::I64 => true,
        [oracle, ..] => {
            module.as_global(oracle).and_then(|it| module.function(it)).is_some_and(|it| it.result == Type::I64)
        }
        [] => false,
    };
    site.needs_arguments(holds, "an `i64` count of bytes, or a function that gives one")
}

fn check_predicated(site: Site<'_>, operation: &str) -> Check {
    let module = site.body.module;
    let (from, to) = (site.type_at(0), site.result());
    if let Some(op) = CastOp::from_keyword(operation) {
        return check_cast(module, op, from, to)
            .or_else(|fault| site.needs_types(false, &format!("a valid cast: {}", fault.message)));
    }
    match operation {
        "lrint" | "llrint" => site.needs_types(
            has_floats(module, from) && has_ints(module, to) && same_shape(module, from, to),
            "floats, and as many integers",
        ),
        "fcmp" => site.needs_arguments(has_text(site, 2, is_float_comparison), "a floating-point predicate"),
        "icmp" => site.needs_arguments(
            has_text(site, 2, |word| IntPredicate::from_keyword(word).is_some()),
            "an integer predicate",
        ),
        _ => Ok(()),
    }
}

/// The fewest lanes that the result can have, given the function's `vscale_range`.
fn least_lanes(site: Site<'_>) -> u64 {
    let (module, function) = (site.body.module, site.body.function);
    match (module.types.lanes(site.result()), module[function.attributes.function].get(AttributeKind::VscaleRange)) {
        (Some((lanes, true)), Some(&Attribute::VscaleRange { min, .. })) => u64::from(lanes) * u64::from(min),
        (lanes, _) => lanes.map_or(1, |(lanes, _)| lanes.into()),
    }
}

fn check_subvector(site: Site<'_>, whole: Type, part: Type, index: u64) -> Check {
    let types = &site.body.module.types;
    site.needs_types(types.scalar(whole) == types.scalar(part), "vectors of one element type")?;
    let (Some((whole, whole_scales)), Some((part, part_scales))) = (types.lanes(whole), types.lanes(part)) else {
        return Ok(());
    };
    site.needs_arguments(index.is_multiple_of(part.into()), "an index that is a multiple of the subvector's length")?;
    let fits = whole_scales != part_scales || index.saturating_add(part.into()) <= whole.into();
    site.needs_arguments(fits, "a subvector that lies within the vector")
}

fn check_matrix(site: Site<'_>, matrix: Type, rows: usize, columns: usize) -> Check {
    let module = site.body.module;
    site.needs_types(!has_pointers(module, matrix), "a matrix of numbers")?;
    let elements = site.immediate(rows).saturating_mul(site.immediate(columns));
    let fits = matches!(module.types.lanes(matrix), Some((lanes, false)) if u64::from(lanes) == elements);
    site.needs_arguments(fits, "rows times columns to be the vector's length")
}

fn check_stride(site: Site<'_>, stride: usize) -> Check {
    site.needs_types(lane_bits(site.body.module, site.type_at(stride)) <= Some(64), "a stride of at most 64 bits")?;
    let holds = site.body.literal(site.call.args[stride]).is_none_or(|step| step >= site.immediate(stride + 2));
    site.needs_arguments(holds, "a stride of at least the number of rows")
}
