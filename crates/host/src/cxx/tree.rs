//! The red-black tree behind `std::map` and `std::set`.
//!
//! A tree's header is a red node whose parent is the root and whose children are the first and last nodes. It is the
//! root's parent, and stands for the end.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::names::Members;
use crate::call::{Call, LibraryResult, on_linux64, sig};

const RED: i32 = 0;
const BLACK: i32 = 1;
const PARENT: u64 = 8;

/// A child, as the offset of the link to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left = 16,
    Right = 24,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

pub(super) const FUNCTIONS: &[Members] = &[(
    "",
    &[
        on_linux64(
            "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base",
            sig!(fn(Ptr) -> Ptr),
            |c| step(c, Side::Right),
        ),
        on_linux64(
            "_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base",
            sig!(fn(Ptr) -> Ptr),
            |c| step(c, Side::Left),
        ),
        on_linux64(
            "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_",
            sig!(fn(Bool, Ptr, Ptr, Ptr)),
            |c| {
                let side = if c.boolean(0)? { Side::Left } else { Side::Right };
                let (node, parent, header) = (c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
                Tree::new(c, header).insert(node, parent, side)?;
                c.give(())
            },
        ),
        on_linux64("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
            let (node, header) = (c.pointer(0)?, c.pointer(1)?);
            if same(node, header) {
                return Err(c.misuse(format_args!("is asked to erase the end of a container")).into());
            }
            Tree::new(c, header).erase(node)?;
            c.give(node)
        }),
    ],
)];

fn same(a: Pointer, b: Pointer) -> bool {
    a.address == b.address
}

fn step(c: &mut Call<'_>, side: Side) -> LibraryResult {
    let node = c.pointer(0)?;
    let next = Tree::new(c, Pointer::NULL).neighbour(node, side)?;
    c.give(next)
}

struct Tree<'c, 'a> {
    c: &'c mut Call<'a>,
    header: Pointer,
    /// How many more links may be followed. A tree that a race has damaged may have cycles.
    fuel: u32,
}

impl<'c, 'a> Tree<'c, 'a> {
    fn new(c: &'c mut Call<'a>, header: Pointer) -> Self {
        Self { c, header, fuel: 10_000 }
    }

    fn link(&mut self, field: Pointer) -> Result<Pointer, Stop> {
        self.fuel = self
            .fuel
            .checked_sub(1)
            .ok_or_else(|| self.c.misuse(format_args!("gets a tree whose links form a cycle")))?;
        self.c.load_pointer(field)
    }

    fn parent(&mut self, node: Pointer) -> Result<Pointer, Stop> {
        self.link(node.offset(PARENT))
    }

    fn child(&mut self, node: Pointer, side: Side) -> Result<Pointer, Stop> {
        self.link(node.offset(side as u64))
    }

    fn is_red(&mut self, node: Pointer) -> Result<bool, Stop> {
        Ok(!node.is_null() && self.c.load_int(node)? == RED)
    }

    fn paint(&mut self, node: Pointer, colour: i32) -> Result<(), Stop> {
        self.c.store_int(node, colour)
    }

    fn side_of(&mut self, node: Pointer, parent: Pointer) -> Result<Side, Stop> {
        Ok(if same(self.child(parent, Side::Left)?, node) { Side::Left } else { Side::Right })
    }

    /// Links a parent and a child, which may be null, both ways.
    fn adopt(&mut self, parent: Pointer, side: Side, child: Pointer) -> Result<(), Stop> {
        let field = if same(parent, self.header) { PARENT } else { side as u64 };
        self.c.store_pointer(parent.offset(field), child)?;
        if child.is_null() { Ok(()) } else { self.c.store_pointer(child.offset(PARENT), parent) }
    }

    /// Hangs `new` where `old` hangs.
    fn replace(&mut self, old: Pointer, new: Pointer) -> Result<(), Stop> {
        let parent = self.parent(old)?;
        let side = self.side_of(old, parent)?;
        self.adopt(parent, side, new)
    }

    fn outermost(&mut self, mut node: Pointer, side: Side) -> Result<Pointer, Stop> {
        loop {
            let child = self.child(node, side)?;
            if child.is_null() {
                return Ok(node);
            }
            node = child;
        }
    }

    fn is_header(&mut self, node: Pointer) -> Result<bool, Stop> {
        if !self.is_red(node)? {
            return Ok(false);
        }
        let parent = self.parent(node)?;
        Ok(parent.is_null() || same(self.parent(parent)?, node))
    }

    /// The next node in order towards `side`.
    fn neighbour(&mut self, mut node: Pointer, side: Side) -> Result<Pointer, Stop> {
        if side == Side::Left && self.is_header(node)? {
            return self.child(node, Side::Right);
        }
        let child = self.child(node, side)?;
        if !child.is_null() {
            return self.outermost(child, side.other());
        }
        loop {
            let parent = self.parent(node)?;
            // Only the root is its own grandparent.
            if !same(self.child(parent, side)?, node) || same(self.parent(parent)?, node) {
                return Ok(parent);
            }
            node = parent;
        }
    }

    /// Moves `node` down to `side`, below its other child.
    fn rotate(&mut self, node: Pointer, side: Side) -> Result<(), Stop> {
        let riser = self.child(node, side.other())?;
        let inner = self.child(riser, side)?;
        self.replace(node, riser)?;
        self.adopt(node, side.other(), inner)?;
        self.adopt(riser, side, node)
    }

    fn insert(&mut self, mut node: Pointer, parent: Pointer, side: Side) -> Result<(), Stop> {
        self.paint(node, RED)?;
        self.c.store_pointers(node.offset(Side::Left as u64), &[Pointer::NULL; 2])?;
        self.adopt(parent, side, node)?;
        if same(parent, self.header) {
            self.c.store_pointers(parent.offset(Side::Left as u64), &[node; 2])?;
        } else if same(self.child(self.header, side)?, parent) {
            self.c.store_pointer(self.header.offset(side as u64), node)?;
        }
        loop {
            let mut parent = self.parent(node)?;
            if same(parent, self.header) {
                return self.paint(node, BLACK);
            } else if !self.is_red(parent)? {
                return Ok(());
            }
            let grandparent = self.parent(parent)?;
            let side = self.side_of(parent, grandparent)?;
            let uncle = self.child(grandparent, side.other())?;
            self.paint(grandparent, RED)?;
            if !self.is_red(uncle)? {
                if self.side_of(node, parent)? != side {
                    self.rotate(parent, side)?;
                    parent = node;
                }
                self.paint(parent, BLACK)?;
                return self.rotate(grandparent, side.other());
            }
            self.paint(parent, BLACK)?;
            self.paint(uncle, BLACK)?;
            node = grandparent;
        }
    }

    fn erase(&mut self, node: Pointer) -> Result<(), Stop> {
        for side in [Side::Left, Side::Right] {
            if same(self.child(self.header, side)?, node) {
                let next = self.neighbour(node, side.other())?;
                self.c.store_pointer(self.header.offset(side as u64), next)?;
            }
        }
        // A node with at most one child leaves its place: this one, or its successor, which then stands in for it.
        let (left, right) = (self.child(node, Side::Left)?, self.child(node, Side::Right)?);
        let leaver = if left.is_null() || right.is_null() { node } else { self.outermost(right, Side::Left)? };
        let heir = if right.is_null() { left } else { self.child(leaver, Side::Right)? };
        let (mut parent, was_red) = (self.parent(leaver)?, self.is_red(leaver)?);
        let side = self.side_of(leaver, parent)?;
        self.adopt(parent, side, heir)?;
        if !same(leaver, node) {
            let (colour, right) = (self.c.load_int(node)?, self.child(node, Side::Right)?);
            self.paint(leaver, colour)?;
            self.replace(node, leaver)?;
            self.adopt(leaver, Side::Left, left)?;
            self.adopt(leaver, Side::Right, right)?;
            parent = if same(parent, node) { leaver } else { parent };
        }
        if was_red { Ok(()) } else { self.restore_height(heir, parent, side) }
    }

    /// Repairs the tree when the paths through `node`, the child of `parent` on `side`, lack one black node.
    fn restore_height(&mut self, mut node: Pointer, mut parent: Pointer, mut side: Side) -> Result<(), Stop> {
        while !same(parent, self.header) && !self.is_red(node)? {
            let sibling = self.child(parent, side.other())?;
            let (near, far) = (self.child(sibling, side)?, self.child(sibling, side.other())?);
            if self.is_red(sibling)? {
                self.paint(sibling, BLACK)?;
                self.paint(parent, RED)?;
                self.rotate(parent, side)?;
            } else if self.is_red(far)? {
                let colour = self.c.load_int(parent)?;
                self.paint(sibling, colour)?;
                self.paint(parent, BLACK)?;
                self.paint(far, BLACK)?;
                return self.rotate(parent, side);
            } else if self.is_red(near)? {
                self.paint(near, BLACK)?;
                self.paint(sibling, RED)?;
                self.rotate(sibling, side.other())?;
            } else {
                self.paint(sibling, RED)?;
                (node, parent) = (parent, self.parent(parent)?);
                side = self.side_of(node, parent)?;
            }
        }
        if node.is_null() { Ok(()) } else { self.paint(node, BLACK) }
    }
}
