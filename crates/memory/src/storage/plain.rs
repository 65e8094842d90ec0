//! The reference storage: each object is a sequence of abstract bytes.

use std::collections::BTreeMap;
use std::ops::Range;

use llvet_semantics::{Byte, Note};

use super::{Contents, Location, Storage};
use crate::model::Slot;

const PAGE: u64 = 64;

/// The bytes of one page.
#[derive(Clone, Debug)]
enum Page {
    /// Its first bytes. The rest are as the object started.
    Whole(Vec<Byte>),
    /// Nothing but plain data, which takes far less room this way.
    Data([u8; PAGE as usize]),
}

/// An object's bytes. Pages that were never written are left out, so a huge object costs only what is used of it.
#[derive(Clone, Debug)]
struct Bytes {
    initial: Byte,
    pages: BTreeMap<u64, Page>,
}

/// Holds each byte whole, with its state.
#[derive(Clone, Debug, Default)]
pub struct PlainStorage {
    objects: Vec<Bytes>,
    scratch: Vec<u8>,
}

impl PlainStorage {
    fn get(&self, at: Location) -> Byte {
        let object = &self.objects[at.slot.index()];
        let index = (at.offset % PAGE) as usize;
        match object.pages.get(&(at.offset / PAGE)) {
            Some(Page::Whole(bytes)) => bytes.get(index).copied().unwrap_or(object.initial),
            Some(Page::Data(data)) => Byte::defined(data[index]),
            None => object.initial,
        }
    }

    fn set(&mut self, at: Location, byte: Byte) {
        let object = &mut self.objects[at.slot.index()];
        let page = object.pages.entry(at.offset / PAGE).or_insert(Page::Whole(Vec::new()));
        let index = (at.offset % PAGE) as usize;
        match page {
            Page::Data(data) if is_plain(&byte) => data[index] = byte.bits,
            Page::Data(data) => {
                let mut bytes = data.map(Byte::defined).to_vec();
                bytes[index] = byte;
                *page = Page::Whole(bytes);
            }
            Page::Whole(bytes) => {
                bytes.resize(bytes.len().max(index + 1), object.initial);
                bytes[index] = byte;
                // A long write ends each page with one of these, whichever way it goes.
                let is_at_edge = index == 0 || index as u64 == PAGE - 1;
                if is_at_edge && bytes.len() as u64 == PAGE && bytes.iter().all(is_plain) {
                    *page = Page::Data(std::array::from_fn(|index| bytes[index].bits));
                }
            }
        }
    }
}

fn is_plain(byte: &Byte) -> bool {
    *byte == Byte::defined(byte.bits)
}

impl Storage for PlainStorage {
    fn reserve(_size: u64) -> Option<Self> {
        Some(Self::default())
    }

    fn size(&self) -> u64 {
        u64::MAX
    }

    fn duplicate(&self, _size: u64, _used: &[Range<u64>]) -> Option<Self> {
        Some(self.clone())
    }

    fn create(&mut self, at: Location, _size: u64, contents: Contents) {
        let initial = if contents == Contents::Unwritten { Byte::UNWRITTEN } else { Byte::defined(0) };
        let bytes = Bytes { initial, pages: BTreeMap::new() };
        if self.objects.len() <= at.slot.index() {
            self.objects.resize(at.slot.index() + 1, bytes.clone());
        }
        self.objects[at.slot.index()] = bytes;
    }

    fn destroy(&mut self, slot: Slot) {
        self.objects[slot.index()].pages.clear();
    }

    fn clear(&mut self, at: Location, length: u64) {
        let pages = &mut self.objects[at.slot.index()].pages;
        let written = Vec::from_iter(pages.range(at.offset / PAGE..(at.offset + length) / PAGE).map(|(&page, _)| page));
        written.iter().for_each(|page| drop(pages.remove(page)));
    }

    fn read(&self, at: Location, out: &mut [Byte]) {
        (0..).zip(out).for_each(|(index, byte)| *byte = self.get(at.plus(index)));
    }

    fn write(&mut self, at: Location, bytes: &[Byte]) {
        (0..).zip(bytes).for_each(|(index, &byte)| self.set(at.plus(index), byte));
    }

    fn write_data(&mut self, at: Location, data: &[u8]) {
        (0..).zip(data).for_each(|(index, &bits)| self.set(at.plus(index), Byte::defined(bits)));
    }

    fn fill(&mut self, at: Location, length: u64, byte: Byte) {
        (0..length).for_each(|index| self.set(at.plus(index), byte));
    }

    fn copy(&mut self, to: Location, from: Location, length: u64) {
        let copy_one = |index| self.set(to.plus(index), self.get(from.plus(index)));
        if to.offset <= from.offset { (0..length).for_each(copy_one) } else { (0..length).rev().for_each(copy_one) }
    }

    fn plain_data(&mut self, at: Location, limit: u64) -> &[u8] {
        let bytes = (0..limit).map(|index| self.get(at.plus(index)));
        self.scratch = bytes.take_while(|byte| byte.note == Note::None).map(|byte| byte.bits).collect();
        &self.scratch
    }
}
