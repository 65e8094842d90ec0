//! Type-based alias analysis tags, in the struct-path form and in the newer form that has sizes.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{integer, is_same};
use crate::verify::Check;
use crate::{MdValue, Metadata, Module, Node};

#[derive(Default)]
pub(super) struct Checked {
    /// Whether a node is a scalar type whose parents lead to a root.
    scalars: SecondaryMap<Metadata, Option<bool>>,
    /// The type nodes whose fields are well formed, in the old form and in the new.
    types: FxHashSet<(Metadata, bool)>,
}

fn is_root(node: Node<'_>) -> bool {
    node.operands.len() < 2
}

impl Checked {
    pub fn check_tag(&mut self, module: &Module, tag: Node<'_>) -> Check {
        let (base, access) = match *tag.operands {
            [MdValue::Node(base), MdValue::Node(access), _, ..] => (module.node(base), module.node(access)),
            // The oldest form is a bare scalar type, which LLVM upgrades to an access of that type.
            [MdValue::String(_), ..] => {
                let is_flagged = tag.operands.len() == 3 && tag.operands[1].as_node().is_some();
                ensure!(is_flagged || self.is_scalar(module, tag), Tbaa, "the tag is not a scalar type under a root");
                return Ok(());
            }
            _ => return Err(fault!(Tbaa, "a tag has a base type, an access type and an offset")),
        };
        let sized = access.operands.len() >= 3 && access.operands[0].as_node().is_some();
        let (numbers, flag) = tag.operands[2..].split_at_checked(1 + usize::from(sized)).unwrap_or_default();
        let holds = !numbers.is_empty() && numbers.iter().all(|&number| integer(module, number).is_some());
        ensure!(holds, Tbaa, "a tag's offset{} must be an integer", if sized { " and size each" } else { "" });
        let holds =
            flag.is_empty() || (flag.len() == 1 && matches!(tag.int_operand(tag.operands.len() - 1), Some(0 | 1)));
        ensure!(holds, Tbaa, "a tag may end with one more operand, 0 or 1, to say whether the memory is constant");
        ensure!(sized || self.is_scalar(module, access), Tbaa, "the access type is not a scalar type under a root");
        self.follow_path(module, base, access, tag.int_operand(2).unwrap_or(u64::MAX), sized)
    }

    /// Descends from the base type through the fields at `offset`, which must lead to the access type.
    fn follow_path<'m>(
        &mut self,
        module: &'m Module,
        mut ty: Node<'m>,
        access: Node<'_>,
        mut offset: u64,
        sized: bool,
    ) -> Check {
        let mut path = FxHashSet::default();
        while !is_root(ty) {
            ensure!(path.insert(ty.id), Tbaa, "a type contains itself");
            if !self.types.contains(&(ty.id, sized)) {
                self.check_type(module, ty, sized).map_err(|fault| fault.at(ty.location))?;
                self.types.insert((ty.id, sized));
            }
            let is_access = is_same(module, MdValue::Node(ty.id), MdValue::Node(access.id));
            if is_access || self.is_scalar(module, ty) {
                ensure!(offset == 0, Tbaa, "the offset leads to the middle of a scalar");
            }
            if is_access {
                return Ok(());
            }
            let (first, stride) = if sized { (3, 3) } else { (1, 2) };
            let start = |field: usize| ty.int_operand(first + field * stride + 1).unwrap_or(0);
            let (mut low, mut high) = (0, (ty.operands.len() - first).div_ceil(stride));
            while low < high {
                let middle = (low + high) / 2;
                (low, high) = if start(middle) <= offset { (middle + 1, high) } else { (low, middle) };
            }
            let next = match low.checked_sub(1) {
                Some(field) => {
                    offset -= start(field);
                    ty.operands[first + field * stride]
                }
                None if ty.operands.len() == first => ty.operands[0],
                None => MdValue::Null,
            };
            let Some(next) = next.as_node() else { break };
            ty = module.node(next);
        }
        Err(fault!(Tbaa, "the base type has no field of the access type at that offset"))
    }

    fn check_type(&mut self, module: &Module, ty: Node<'_>, sized: bool) -> Check {
        let is_number = |operand| integer(module, operand).is_some();
        let (fields, stride) = match ty.operands {
            [_, _] if self.is_scalar(module, ty) => return Ok(()),
            [_, size, _, fields @ ..] if sized && is_number(*size) => (fields, 3),
            [MdValue::String(_), fields @ ..] if !sized => (fields, 2),
            _ => {
                return Err(fault!(
                    Tbaa,
                    "a type starts with {}",
                    if sized { "a parent, a size and a name" } else { "its name" }
                ));
            }
        };
        let is_field = |field: &[MdValue]| {
            field.len() == stride && field[0].as_node().is_some() && field[1..].iter().all(|&n| is_number(n))
        };
        ensure!(fields.chunks(stride).all(is_field), Tbaa, "each field of a type has a type and an integer offset");
        let offsets = || fields.chunks(stride).filter_map(|field| field[1].as_constant());
        ensure!(
            offsets().map(|offset| module.as_u64(offset)).is_sorted(),
            Tbaa,
            "the offsets of a type's fields must rise"
        );
        let holds = offsets().zip(offsets().skip(1)).all(|(a, b)| module[a].ty == module[b].ty);
        ensure!(holds, Tbaa, "the offsets of a type's fields must have one width");
        Ok(())
    }

    fn is_scalar<'m>(&mut self, module: &'m Module, mut ty: Node<'m>) -> bool {
        let mut chain = Vec::new();
        let verdict = loop {
            // A node on the chain is marked false meanwhile, which is the verdict if the chain comes back to it.
            if let Some(known) = self.scalars[ty.id] {
                break known;
            }
            self.scalars[ty.id] = Some(false);
            chain.push(ty.id);
            ty = match *ty.operands {
                [MdValue::String(_), MdValue::Node(parent)] => module.node(parent),
                [MdValue::String(_), MdValue::Node(parent), _] if ty.int_operand(2) == Some(0) => module.node(parent),
                _ => break false,
            };
            if is_root(ty) {
                break true;
            }
        };
        chain.into_iter().for_each(|node| self.scalars[node] = Some(verdict));
        verdict
    }
}
