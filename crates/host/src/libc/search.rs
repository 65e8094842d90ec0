//! `<search.h>`: lists, trees and hash tables. The program sees their nodes, and their structure is kept here.

use std::ops::Range;

use llvet_machine::{Family, Pointer};
use llvet_semantics::{Scalar, Value};
use rustc_hash::FxHashMap;

use super::sort::ordering;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_linux64, sig};

/// Every tree and hash table.
#[derive(Clone, Default)]
struct Containers {
    /// A tree's nodes in order, by the address of its root, which is the middle one. A node holds only its key.
    trees: FxHashMap<u64, Vec<Pointer>>,
    /// By the address of their `struct hsearch_data`; the global one is at null.
    tables: FxHashMap<u64, HashTable>,
}

#[derive(Clone)]
struct HashTable {
    entries: FxHashMap<Vec<u8>, Pointer>,
    capacity: u64,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("lfind", sig!(fn(Ptr, Ptr, Ptr, Size, Ptr) -> Ptr), |c| search_list(c, Action::Find)).calling_back(),
    on_linux("lsearch", sig!(fn(Ptr, Ptr, Ptr, Size, Ptr) -> Ptr), |c| search_list(c, Action::Insert)).calling_back(),
    on_linux("tfind", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| search_tree(c, Action::Find)).calling_back(),
    on_linux("tsearch", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| search_tree(c, Action::Insert)).calling_back(),
    on_linux("tdelete", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| search_tree(c, Action::Delete)).calling_back(),
    on_linux("twalk", sig!(fn(Ptr, Ptr)), |c| {
        let (root, action, mut calls) = (c.pointer(0)?, c.pointer(1)?, Vec::new());
        let nodes = nodes(c, root)?.to_vec();
        walk(c, &nodes, 0, &mut calls);
        call_each(c, action, calls.into_iter())
    })
    .calling_back(),
    on_linux("tdestroy", sig!(fn(Ptr, Ptr)), |c| {
        let (root, release, mut calls) = (c.pointer(0)?, c.pointer(1)?, Vec::new());
        for node in nodes(c, root)?.to_vec() {
            let key = c.load_pointer(node)?;
            calls.push(vec![c.pointer_value(key)]);
            c.guest.free(Family::Runtime, node, None)?;
        }
        c.state.get_mut::<Containers>().trees.remove(&root.address);
        call_each(c, release, calls.into_iter())
    })
    .calling_back(),
    on_linux("hcreate", sig!(fn(Size) -> Int), |c| create_table(c, Pointer::NULL)),
    on_linux("hcreate_r", sig!(fn(Size, Ptr) -> Int), |c| {
        let table = c.pointer(1)?;
        create_table(c, table)
    }),
    on_linux("hdestroy", sig!(fn()), |c| destroy_table(c, Pointer::NULL)),
    on_linux("hdestroy_r", sig!(fn(Ptr)), |c| {
        let table = c.pointer(0)?;
        destroy_table(c, table)
    }),
    on_linux64("hsearch", sig!(fn(Ptr, Member, Int) -> Ptr), |c| {
        hash_entry(c, Pointer::NULL).and_then(|entry| c.give(entry))
    }),
    on_linux64("hsearch_r", sig!(fn(Ptr, Member, Int, Ptr, Ptr) -> Int), |c| {
        let (result, table) = (c.pointer(3)?, c.pointer(4)?);
        let entry = hash_entry(c, table)?;
        c.store_pointer(result, entry)?;
        c.give(!entry.is_null())
    }),
    // An element of a queue starts with pointers to the next and to the previous one.
    on_linux("insque", sig!(fn(Ptr, Ptr)), |c| {
        let (element, previous) = (c.pointer(0)?, c.pointer(1)?);
        let next = if previous.is_null() { previous } else { c.load_pointer(previous)? };
        join_elements(c, previous, element)?;
        join_elements(c, element, next)?;
        c.give(())
    }),
    on_linux("remque", sig!(fn(Ptr)), |c| {
        let element = c.pointer(0)?;
        let (next, previous) = (c.load_pointer(element)?, c.load_pointer(element.offset(c.word_size()))?);
        join_elements(c, previous, next)?;
        c.give(())
    }),
];

fn join_elements(c: &mut Call<'_>, previous: Pointer, next: Pointer) -> Result<(), Failure> {
    if !previous.is_null() {
        c.store_pointer(previous, next)?;
    }
    if !next.is_null() {
        c.store_pointer(next.offset(c.word_size()), previous)?;
    }
    Ok(())
}

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Find,
    /// Adds the key if it is missing.
    Insert,
    Delete,
}

#[derive(Clone, Copy)]
struct List {
    action: Action,
    key: Pointer,
    base: Pointer,
    count: Pointer,
    size: u64,
    compare: Pointer,
}

impl List {
    fn search(self, c: &mut Call<'_>, range: Range<u64>) -> LibraryResult {
        let element = self.base.offset(range.start.wrapping_mul(self.size));
        if !range.is_empty() {
            let args = vec![c.pointer_value(self.key), c.pointer_value(element)];
            return c.call_back(self.compare, args, move |c, value| match ordering(c, &value)? {
                0 => c.give(element),
                _ => self.search(c, range.start + 1..range.end),
            });
        } else if self.action == Action::Find {
            return c.give(Pointer::NULL);
        }
        c.move_bytes(element, self.key, self.size)?;
        c.store_long(self.count, range.end as i64 + 1)?;
        c.give(element)
    }
}

fn nodes<'a>(c: &'a mut Call<'_>, root: Pointer) -> Result<&'a [Pointer], Failure> {
    if root.is_null() {
        return Ok(&[]);
    } else if !c.state.get::<Containers>().trees.contains_key(&root.address) {
        c.guest.read(root, 1)?;
        return Err(c.unsupported(format_args!("of a node that is not the root of a tree")).into());
    }
    Ok(&c.state.get::<Containers>().trees[&root.address])
}

#[derive(Clone, Copy)]
struct Descent {
    action: Action,
    key: Pointer,
    /// Where the program keeps the root.
    variable: Pointer,
    root: Pointer,
    compare: Pointer,
}

impl Descent {
    fn search(self, c: &mut Call<'_>, range: Range<usize>) -> LibraryResult {
        let middle = range.start.midpoint(range.end);
        if nodes(c, self.root)?.len() < range.end {
            return Err(c.misuse(format_args!("has a comparison function that changes the tree")).into());
        } else if range.is_empty() {
            if self.action != Action::Insert {
                return c.give(Pointer::NULL);
            }
            let node = new_record(c, &[self.key.to_scalar(c.guest.pointer_width())])?;
            self.change(c, |nodes| nodes.insert(middle, node))?;
            return c.give(node);
        }
        let node = nodes(c, self.root)?[middle];
        let args = [self.key, c.load_pointer(node)?].map(|key| c.pointer_value(key));
        c.call_back(self.compare, args.into(), move |c, value| match ordering(c, &value)? {
            0 if self.action == Action::Delete => {
                self.change(c, |nodes| nodes.retain(|&other| other != node))?;
                c.guest.free(Family::Runtime, node, None)?;
                // Which pointer this is cannot be relied on; it is not null.
                c.give(self.variable)
            }
            0 => c.give(node),
            ..0 => self.search(c, range.start..middle),
            _ => self.search(c, middle + 1..range.end),
        })
    }

    fn change(self, c: &mut Call<'_>, change: impl FnOnce(&mut Vec<Pointer>)) -> Result<(), Failure> {
        let trees = &mut c.state.get_mut::<Containers>().trees;
        let mut nodes = trees.remove(&self.root.address).unwrap_or_default();
        change(&mut nodes);
        let root = nodes.get(nodes.len() / 2).copied();
        trees.extend(root.map(|root| (root.address, nodes)));
        Ok(c.store_pointer(self.variable, root.unwrap_or(Pointer::NULL))?)
    }
}

/// A new object with a word for each of `fields`.
fn new_record(c: &mut Call<'_>, fields: &[Scalar]) -> Result<Pointer, Failure> {
    let word = c.word_size();
    let record = c.guest.allocate(Family::Runtime, fields.len() as u64 * word, word, false)?.ok_or(Errno::NOMEM)?;
    (0..).zip(fields).try_for_each(|(index, field)| c.guest.store(record.offset(index * word), field))?;
    Ok(record)
}

/// Adds the arguments of each call that `twalk` makes for a subtree.
fn walk(c: &Call<'_>, nodes: &[Pointer], depth: u64, calls: &mut Vec<Vec<Value>>) {
    const LEAF: u64 = 3;
    let middle = nodes.len() / 2;
    let visit =
        |order| vec![c.pointer_value(nodes[middle]), Scalar::int(32, order).into(), Scalar::int(32, depth).into()];
    match nodes.len() {
        0 => {}
        1 => calls.push(visit(LEAF)),
        _ => {
            for (order, subtree) in (0..).zip([&nodes[..middle], &nodes[middle + 1..], &[]]) {
                calls.push(visit(order));
                walk(c, subtree, depth + 1, calls);
            }
        }
    }
}

fn call_each(c: &mut Call<'_>, function: Pointer, mut calls: std::vec::IntoIter<Vec<Value>>) -> LibraryResult {
    match calls.next() {
        Some(args) => c.call_back(function, args, move |c, _| call_each(c, function, calls)),
        None => c.give(()),
    }
}

/// The `ENTRY` comes as two arguments. Its data need not be set for a look-up.
fn hash_entry(c: &mut Call<'_>, table: Pointer) -> Result<Pointer, Failure> {
    let (key, enters, address) = (c.string(0)?, c.int(2)? != 0, table.address);
    let Some(table) = c.state.get::<Containers>().tables.get(&address) else {
        return Err(c.misuse(format_args!("needs a table that has been created")).into());
    };
    if let Some(&entry) = table.entries.get(&key) {
        return Ok(entry);
    } else if !enters || table.entries.len() as u64 == table.capacity {
        c.set_errno(if enters { Errno::NOMEM } else { Errno::SRCH })?;
        return Ok(Pointer::NULL);
    }
    let fields: Vec<_> = (0..2).filter_map(|index| Some(c.unchecked_argument(index)?.1.clone())).collect();
    let entry = new_record(c, &fields)?;
    c.state.get_mut::<Containers>().tables.entry(address).and_modify(|table| _ = table.entries.insert(key, entry));
    Ok(entry)
}

fn search_list(c: &mut Call<'_>, action: Action) -> LibraryResult {
    let (key, base, count, size, compare) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?, c.size(3)?, c.pointer(4)?);
    let length = c.load_long(count)? as u64;
    List { action, key, base, count, size, compare }.search(c, 0..length)
}

fn search_tree(c: &mut Call<'_>, action: Action) -> LibraryResult {
    let (key, variable, compare) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
    if variable.is_null() {
        return c.give(Pointer::NULL);
    }
    let root = c.load_pointer(variable)?;
    let length = nodes(c, root)?.len();
    Descent { action, key, variable, root, compare }.search(c, 0..length)
}

fn create_table(c: &mut Call<'_>, table: Pointer) -> LibraryResult {
    let is_prime = |number: &u64| (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor));
    let (capacity, address) = ((c.size(0)?.clamp(3, u32::MAX.into())..).find(is_prime), table.address);
    let tables = &mut c.state.get_mut::<Containers>().tables;
    let is_new = address != 0 || !tables.contains_key(&address);
    if is_new {
        tables.insert(address, HashTable { entries: FxHashMap::default(), capacity: capacity.unwrap_or(0) });
    }
    c.give(is_new)
}

fn destroy_table(c: &mut Call<'_>, table: Pointer) -> LibraryResult {
    let address = table.address;
    for entry in c
        .state
        .get_mut::<Containers>()
        .tables
        .remove(&address)
        .into_iter()
        .flat_map(|table| table.entries.into_values())
    {
        c.guest.free(Family::Runtime, entry, None)?;
    }
    c.give(())
}
