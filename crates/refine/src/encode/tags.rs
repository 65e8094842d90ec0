//! What the target's `!tbaa` tags owe to the source's.

use llvet_ir::{MdValue, Metadata};
use llvet_semantics::decoded::TbaaTag;
use rustc_hash::FxHashMap;

use super::obligations::NotedAccess;
use super::scope::GuardedAccess;
use super::value::Scalar;
use super::{Encoder, Incident, World};
use crate::term::Term;

/// Some bytes of an access, with their tag if they have one.
pub type TaggedPart = (GuardedAccess, Option<Metadata>);

impl<'m> Encoder<'_, 'm> {
    fn attached(&self, kind: &str) -> Option<llvet_ir::Node<'m>> {
        self.module.attachment(&self.module.function(self.site.global)?[self.site.inst?].attachments, kind)
    }

    pub(super) fn has_tags(&self) -> bool {
        self.attached("tbaa").or(self.attached("tbaa.struct")).is_some()
    }

    /// An access of the current instruction's under its `!tbaa`, and each of its fields under `!tbaa.struct`.
    pub(super) fn tagged_parts(&mut self, access: GuardedAccess) -> Vec<TaggedPart> {
        let whole = (access, self.attached("tbaa").map(|tag| tag.id));
        let Some(list) = self.attached("tbaa.struct") else { return vec![whole] };
        let (fields, rest) = list.operands.as_chunks::<3>();
        let number = |value: MdValue| u64::try_from(self.module.as_signed(value.as_constant()?)?).ok();
        let field = |&[offset, size, tag]: &[MdValue; 3]| {
            let (offset, length) = (self.world.word(number(offset)?), self.world.word(number(size)?));
            let pointer = Scalar { bits: access.pointer.bits + offset, ..access.pointer };
            let guard = access.guard & offset.ult(access.length);
            let length = (access.length - offset).ult(length).ite(access.length - offset, length);
            Some((GuardedAccess { guard, pointer, length, ..access }, Some(tag.as_node()?)))
        };
        let parts: Option<Vec<_>> = fields.iter().map(field).collect();
        self.unchecked_if(Term::truth(parts.is_none() || !rest.is_empty()), "this `!tbaa.struct` metadata");
        parts.into_iter().flatten().chain(whole.1.is_some().then_some(whole)).collect()
    }
}

impl World<'_> {
    /// Where a tag of the target's may be false.
    ///
    /// Code that the function does not show may touch the same bytes, so a tag is right only if the source accesses
    /// them under one that says as much, and not also under less. In an object that the outside never sees, it is
    /// enough that no two clash.
    pub(super) fn new_tags(&self, accesses: [&[NotedAccess]; 2]) -> Vec<Incident> {
        let [source, target] = accesses.map(|list| {
            list.iter()
                .flat_map(|noted| noted.parts.iter().map(move |&(part, tag)| (noted, part, tag)))
                .collect::<Vec<_>>()
        });
        let (mut implied, mut gaps) = (FxHashMap::default(), Vec::new());
        for (noted, new, tag) in target.iter().filter_map(|&(noted, part, tag)| Some((noted, part, tag?))) {
            let is_constant = TbaaTag::read(self.modules()[1], tag).is_some_and(|tag| tag.is_constant);
            let is_private = self.is_local(new.pointer.object(), |_, local| local.rank.is_none() && !is_constant);
            let rivals = target.iter().filter(|(_, other, _)| !is_private.is_never() && (other.writes || new.writes));
            let rivals = rivals.filter(|(.., other)| other.is_some_and(|other| !self.may_alias(tag, other)));
            let clashes = Term::any(rivals.map(|(_, other, _)| other.touches(new.pointer, new.length)));
            let (mut is_known, mut is_unknown) = (Term::truth(false), Term::truth(false));
            for &(_, old, old_tag) in &source {
                let [a, b] = [old, new].map(|it| self.shared_name(it.pointer.object()));
                if old_tag
                    .is_some_and(|old| *implied.entry((old, tag)).or_insert_with(|| self.pair.tag_implies(old, tag)))
                {
                    is_known |= self.encloses(old, new);
                } else if a == b && old.writes == new.writes {
                    // It may just as well stand for this access, which says less.
                    is_unknown |= old.with_object(a).touches(new.with_object(b).pointer, new.length);
                }
            }
            let what = "whether a `!tbaa` tag is right that the source does not give these bytes";
            gaps.extend(noted.gap(new.guard & is_private.ite(clashes, !is_known | is_unknown), what));
        }
        gaps
    }

    /// Both are the target's.
    fn may_alias(&self, a: Metadata, b: Metadata) -> bool {
        let module = self.modules()[1];
        a == b || TbaaTag::read(module, a).zip(TbaaTag::read(module, b)).is_some_and(|(a, b)| a.may_alias(module, b))
    }
}
