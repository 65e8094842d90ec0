//! Lays out the variables of a named section one after another, in one object.
//!
//! A pointer from the section's bounds may access all of it. A variable's own pointer is narrowed to the variable, and
//! cannot write if that is constant, so it is checked as any other global's is.

use std::ops::Range;

use llvet_ir::{EntityRef, Global, Module};
use llvet_memory::{Key, ObjectKind, Permission, Point, Pointer};
use llvet_semantics::Stop;
use llvet_semantics::decoded::{ObjectFormat, variable_align};

use super::inputs::{InputSection, Piece};
use super::outputs::{CALLED_ARRAYS, pieces_of, runs_backward};
use crate::state::{Binding, Engine, Machine, PlacedSection, SectionMember};

/// The size and alignment of a variable.
pub(super) fn variable_shape(module: &Module, global: Global) -> (u64, u64) {
    (
        module.layout_of(module[global].value_type()).map_or(0, |layout| layout.size),
        variable_align(module, global).bytes(),
    )
}

/// Whether a program could rely on its variables being neighbours, although it does not name the section's bounds.
pub(super) fn is_table(name: &str, inputs: &[InputSection]) -> bool {
    // These also hold the variables that name no section.
    const SHARED: [&str; 5] = [".data", ".bss", ".rodata", ".rdata", ".text"];
    let is_shared = SHARED
        .iter()
        .filter_map(|shared| name.strip_prefix(shared))
        .any(|rest| rest.is_empty() || rest.starts_with('.'));
    let is_grouped = inputs.iter().any(is_coff_group);
    (is_grouped || !is_shared) && !CALLED_ARRAYS.contains(&name) && pieces_of(inputs).nth(1).is_some()
}

/// COFF has no symbols for bounds. Programs put a marker in `name$a` and one in `name$z`, and walk from the first.
fn is_coff_group(input: &InputSection) -> bool {
    input.format == ObjectFormat::Coff && input.name.contains('$')
}

impl<E: Engine> Machine<'_, E> {
    /// Whether a section holds only data that is the same for all threads, in the order of its pieces.
    pub(super) fn can_lay_out(&self, inputs: &[InputSection]) -> bool {
        let is_data = |piece: Piece| {
            let data = &self.module[piece.owner()];
            data.as_variable().is_some() && data.thread_local.is_none()
        };
        let is_reversed = |input: &InputSection| runs_backward(&input.name);
        pieces_of(inputs).all(is_data) && !inputs.iter().any(is_reversed)
    }

    fn piece_shape(&self, piece: Piece) -> (u64, u64) {
        let word = u64::from(self.pointer_width().div_ceil(8));
        match piece {
            Piece::Global(global) => variable_shape(self.module, global),
            Piece::Entry { .. } => (word, word.next_power_of_two()),
        }
    }

    /// The offsets of each piece, and the section's alignment. An input section is as aligned as its strictest piece.
    fn lay_out(&self, inputs: &[InputSection]) -> (Vec<Range<u64>>, u64) {
        let aligned = |offset: u64, align| offset.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let (mut offsets, mut end, mut section_align) = (Vec::new(), 0, 1);
        for input in inputs {
            let shapes = input.pieces.iter().map(|&piece| self.piece_shape(piece));
            let input_align = shapes.clone().map(|(_, align)| align).fold(1, u64::max);
            section_align = section_align.max(input_align);
            end = aligned(end, input_align);
            for (size, align) in shapes {
                let start = aligned(end, align);
                end = start.saturating_add(size);
                offsets.push(start..end);
            }
        }
        (offsets, section_align)
    }

    /// Places a section and binds its variables. Gives its start and its end, which `bounds` are the declarations of.
    pub(super) fn place_section(
        &mut self,
        name: &str,
        inputs: &[InputSection],
        bounds: &[Global],
    ) -> Result<[Pointer; 2], Stop> {
        let module = self.module;
        let (offsets, align) = self.lay_out(inputs);
        let size = offsets.last().map_or(0, |last| last.end);
        let made = pieces_of(inputs).next().map_or(Point::NONE, |first| Point::header(first.owner().into()));
        let start = self.place((size, align), ObjectKind::Global, made)?;

        let is_constant = |global: Global| module[global].as_variable().is_some_and(|variable| variable.constant);
        let is_writable = pieces_of(inputs).any(|piece| !is_constant(piece.owner()));
        if !is_writable {
            self.memory.make_constant(start);
        }
        let is_walked_from_member = inputs.iter().any(is_coff_group);
        let mut members = Vec::new();
        for (piece, offsets) in pieces_of(inputs).zip(offsets) {
            let Piece::Global(global) = piece else { continue };
            let (mut pointer, is_constant) = (start.offset(offsets.start), is_constant(global));
            if !is_walked_from_member {
                let permission = if is_constant && is_writable { Permission::Read } else { Permission::Full };
                let key = Key::new(start.key().slot(), start.key().generation(), permission);
                let key = self.memory.narrow(key, pointer.address..start.address + offsets.end);
                pointer.provenance = key.map_err(|limit| self.end_at_limit(limit))?.provenance();
            }
            self.image.bindings[global.index()] = Binding::At(pointer);
            members.push(SectionMember { global, offsets, is_constant });
        }
        let is_declared_constant =
            |global: Global| module[global].as_variable().is_some_and(|it| it.is_declared_constant);
        if bounds.iter().copied().any(is_constant) || members.iter().any(|member| is_declared_constant(member.global)) {
            self.memory.take_for_constant(start);
        }
        self.image.sections.insert(start.key().slot(), PlacedSection { name: name.to_owned(), members });
        Ok([start, start.offset(size)])
    }

    /// Writes what the lists of constructors and destructors add to a section that has been placed.
    pub(super) fn initialize_entries(&mut self, inputs: &[InputSection], start: Pointer) -> Result<(), Stop> {
        for (piece, offsets) in pieces_of(inputs).zip(self.lay_out(inputs).0) {
            if let Piece::Entry { list, function } = piece {
                self.initialize(list, function, start.offset(offsets.start))?;
            }
        }
        Ok(())
    }
}
