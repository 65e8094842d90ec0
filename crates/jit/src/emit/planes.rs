//! Moves the bytes of an access that has been allowed, if they are plain data or whole pointers.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use llvet_fast::tier::{Access, Input, Member, MemberKind, POINTER};
use llvet_memory::Mode;

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use crate::runtime::{RecentlyExposed, Shared, callbacks};

const POINTER_STATES: Int = Int::Known(u64::from_ne_bytes([POINTER; 8]));

/// The bytes of an access in one plane.
#[derive(Clone, Copy)]
struct Bytes {
    start: Int,
    offset: i32,
}

/// Covers a length with as few loads or stores as can: each has an offset and a size.
fn pieces(length: u32) -> impl Iterator<Item = (i32, u8)> {
    let size = 1 << length.min(8).ilog2();
    (0..length.div_ceil(size)).map(move |index| ((index * size).min(length - size) as i32, size as u8))
}

/// Each member with its offset in the access.
fn placed(access: &Access) -> impl Iterator<Item = (i32, Member)> {
    let place =
        |end: &mut i32, &member: &Member| Some((std::mem::replace(end, *end + i32::from(member.kind.size())), member));
    access.members.iter().scan(0, place)
}

impl Emitter<'_, '_> {
    fn bytes_in(&mut self, plane: usize, start: Int, access: &Access) -> Bytes {
        let (far, offset) = if access.offset < 1 << 30 { (0, access.offset) } else { (access.offset, 0) };
        let plane = self.field(plane);
        Bytes { start: self.out.add(plane, self.out.plus(start, far.into())), offset: offset as i32 }
    }

    fn read(&self, bytes: Bytes, at: i32, size: u8) -> Int {
        self.out.load(size, bytes.start, bytes.offset + at)
    }

    fn put(&self, bytes: Bytes, at: i32, size: u8, bits: Int) {
        self.out.store(size, bytes.start, bytes.offset + at, bits);
    }

    /// Goes on unless a word that holds a pointer is misaligned.
    fn require_whole_word(&mut self, start: Int, offset: u64, is_pointer: Condition) {
        if !self.is_aligned(start, offset, 7) {
            let is_aligned = Condition::is_zero(self.out.and(self.out.plus(start, offset as i64), Int::Known(7)));
            self.guard(&is_pointer.not().or(is_aligned));
        }
    }

    pub(super) fn load(&mut self, access: &Access) {
        let (start, out) = (self.allow(access, Mode::Read), self.out);
        let states = self.bytes_in(offset_of!(Shared, states), start, access);
        let meets_pointers = self.plan.site(self.pc).detours.exposure;
        let may_be_pointer = |kind| kind == MemberKind::Pointer || (kind == MemberKind::Word && meets_pointers);
        let is_all_data = !access.members.iter().any(|member| may_be_pointer(member.kind));
        if is_all_data {
            let union =
                pieces(access.length()).fold(ZERO, |union, (at, size)| out.or(union, self.read(states, at, size)));
            self.guard(&Condition::is_zero(union));
        }
        for (at, Member { value, kind }) in placed(access) {
            let mut tag = ZERO;
            if may_be_pointer(kind) {
                tag = self.load_tag(start, access, at, self.read(states, at, 8));
            } else if !is_all_data {
                self.guard(&Condition::is_zero(self.read(states, at, kind.size())));
            }
            if kind == MemberKind::Word {
                self.expose(tag);
            }
            let data = self.bytes_in(offset_of!(Shared, data), start, access);
            let Input::Register(to) = value else { unreachable!("a load is into registers") };
            self.write(to, (self.read(data, at, kind.size()), tag));
        }
    }

    /// Whether a pointer is null is hard to predict, so this does not branch on it.
    fn load_tag(&mut self, start: Int, access: &Access, at: i32, states: Int) -> Int {
        let out = self.out;
        let if_pointer = out.ashr(out.shl(states, Int::Known((63 - POINTER.ilog2()).into())), Int::Known(63));
        self.guard(&Condition::compare(IntCC::Equal, states, out.and(if_pointer, POINTER_STATES)));
        self.require_whole_word(start, u64::from(access.offset) + at as u64, Condition::is_zero(states).not());
        let tags = self.bytes_in(offset_of!(Shared, tags), start, access);
        let tag = out.and(if_pointer, self.read(tags, at, 8));
        self.note_defined(tag);
        tag
    }

    pub(super) fn expose(&mut self, tag: Int) {
        if tag == ZERO {
            return;
        }
        let (out, recent) = (self.out, self.field(offset_of!(Shared, exposed)));
        let place = out.mul(out.and(tag, Int::Known(RecentlyExposed::MASK)), Int::Known(8));
        let (done, anew) = (out.new_block(), out.cold_block());
        out.branch(&Condition::compare(IntCC::Equal, tag, out.load(8, out.add(recent, place), 0)), done, anew);
        out.switch_to(anew);
        self.call_runtime(callbacks::expose as *const () as usize, &[tag]);
        out.jump(done, &[]);
        out.switch_to(done);
    }

    pub(super) fn store(&mut self, access: &Access) {
        let (start, out) = (self.allow(access, Mode::Write), self.out);
        let tags: Vec<_> = access.members.iter().map(|member| self.tag(member.value)).collect();
        let may_be_pointer = |member: &Member, tag| member.kind.size() == 8 && tag != ZERO;
        let (mut of_data, mut words) = (ZERO, Vec::new());
        for (member, &tag) in access.members.iter().zip(&tags) {
            if may_be_pointer(member, tag) { words.push(member.value) } else { of_data = out.or(of_data, tag) }
        }
        let are_defined = self.are_defined(&words);
        self.guard(&Condition::is_zero(of_data).and(are_defined));

        let states = self.bytes_in(offset_of!(Shared, states), start, access);
        if words.is_empty() {
            pieces(access.length()).for_each(|(at, size)| self.put(states, at, size, ZERO));
        }
        for ((at, member), tag) in placed(access).zip(tags) {
            if may_be_pointer(&member, tag) {
                self.store_tag(start, access, at, tag, states);
            } else if !words.is_empty() {
                self.put(states, at, member.kind.size(), ZERO);
            }
            let (data, bits) = (self.bytes_in(offset_of!(Shared, data), start, access), self.bits(member.value));
            self.put(data, at, member.kind.size(), bits);
        }
    }

    /// Plain data leaves the plane of tags alone, so that its pages stay uncommitted.
    fn store_tag(&mut self, start: Int, access: &Access, at: i32, tag: Int, states: Bytes) {
        let (is_pointer, out) = (Condition::is_zero(tag).not(), self.out);
        self.require_whole_word(start, u64::from(access.offset) + at as u64, is_pointer.clone());
        self.put(states, at, 8, out.select(&is_pointer, POINTER_STATES, ZERO));
        let tags = self.bytes_in(offset_of!(Shared, tags), start, access);
        let sink = out.plus(self.context, offset_of!(Shared, sink) as i64);
        out.store(8, out.select(&is_pointer, out.plus(tags.start, (tags.offset + at).into()), sink), 0, tag);
    }
}
