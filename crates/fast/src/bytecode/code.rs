//! The translated functions, end to end, with the tables that their operations index.

use std::cell::Cell;
use std::rc::Rc;

use llvet_ir::Constant;
use llvet_memory::{AliasClass, ThreadId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Bulk, Check, HostSite, Kernel, Lanes, Link, LinkedSite, Op, PromisedArgument, Reg, ScopedSite, Shape, Speculated,
    VariadicCall,
};

/// What the general path does for an operation that gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fallback {
    /// Runs the whole instruction.
    Execute,
    /// The instruction has run: applies what is promised of its result.
    CheckResult,
}

/// Maps an operation back to its instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpSource {
    pub position: u32,
    /// The operation that follows all of the instruction's. For a jump, the position that it lands on.
    pub next: u32,
    pub fallback: Fallback,
}

/// One way out of a `switch` or `indirectbr`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    pub case: u64,
    pub target: u32,
    pub steps: i32,
    pub position: u32,
}

/// A copy or a fill under alias scopes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoggedBulk {
    pub bulk: Bulk,
    pub is_copy: bool,
    pub class: AliasClass,
    pub position: u32,
}

/// Where some accesses lie that alias scopes could set apart from a load or a store.
#[derive(Clone, Copy, Debug)]
pub struct Rival<P> {
    /// A pointer that stays the same while those scopes run.
    pub pointer: P,
    /// The offsets from it of their first byte and of their end; `None` for anywhere in its object.
    pub offsets: Option<(i32, i32)>,
}

/// One use of a thread-local variable's address.
#[derive(Clone, Debug)]
pub(crate) struct ThreadLocal {
    pub variable: Constant,
    /// What the address must pass.
    pub checks: Vec<Check>,
    /// The last thread to use it, and the bits and the tag of its address.
    pub known: Option<(ThreadId, (u64, u64))>,
}

/// An operand in a list: a register, or a constant of the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Listed(u32);

impl Listed {
    const POOLED: u32 = 1 << 31;

    pub fn register(register: Reg) -> Self {
        Self(register.into())
    }

    pub fn pooled(index: u32) -> Self {
        Self(index | Self::POOLED)
    }

    /// Its register, or else its index in the pool.
    #[inline(always)]
    pub fn place(self) -> Result<Reg, usize> {
        if self.0 & Self::POOLED == 0 { Ok(self.0 as Reg) } else { Err((self.0 & !Self::POOLED) as usize) }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// One for each operation.
    pub sources: Vec<OpSource>,
    /// Constants, as a register would hold them.
    pub pool: Vec<[u64; 2]>,
    /// The arguments of calls, and the lanes of shuffles.
    pub operands: Vec<Listed>,
    pub edges: Vec<Edge>,
    pub lanes: Vec<(Kernel, Lanes)>,
    pub shapes: Vec<Shape>,
    pub thread_locals: Vec<ThreadLocal>,
    pub checks: Vec<Check>,
    pub sites: Vec<LinkedSite>,
    /// How each site calls each address; `None` if by the general path.
    pub links: FxHashMap<(u32, u64), Option<Link>>,
    /// The addresses that each site has links for.
    pub linked_addresses: FxHashMap<u32, SmallVec<[u64; 2]>>,
    /// What each [`Op::CodeWord`] has given, by its `pc` and the bits and the tag of its base.
    pub code_words: FxHashMap<(u32, (u64, u64)), u64>,
    pub host_sites: Vec<HostSite>,
    pub scoped_sites: Vec<ScopedSite>,
    pub promised_arguments: Vec<Box<[PromisedArgument]>>,
    /// All the rivals of each access that knows them.
    pub rivals: Vec<Box<[Rival<Listed>]>>,
    pub variadic_calls: Vec<VariadicCall>,
    pub logged_bulks: Vec<LoggedBulk>,
    pub speculated: Vec<Speculated>,
    /// How often each stretch of instructions has begun, if the run counts that.
    pub counters: Vec<Rc<Cell<u64>>>,
    /// As in [`FloatTask`](super::FloatTask).
    pub allows_nan: bool,
}

impl Code {
    /// How an indirect call reaches an address.
    #[inline(always)]
    pub fn link_to(&self, site: u32, address: u64) -> Option<&Link> {
        let latest = &self.sites[site as usize].link;
        if latest.address == address { Some(latest) } else { self.other_link(site, address) }
    }

    #[inline(never)]
    fn other_link(&self, site: u32, address: u64) -> Option<&Link> {
        self.links.get(&(site, address))?.as_ref()
    }

    /// The ways in which a site has called, oldest first.
    pub fn links_of(&self, site: u32) -> Vec<Link> {
        let addresses = self.linked_addresses.get(&site).into_iter().flatten();
        addresses.filter_map(|&address| self.links[&(site, address)]).collect()
    }

    /// The bits and the tag of a listed operand, in the frame whose words start at `frame`.
    #[inline(always)]
    pub fn read(&self, frame: &[u64], operand: Listed) -> (u64, u64) {
        match operand.place() {
            Ok(register) => (frame[usize::from(register)], frame[usize::from(register) + 1]),
            Err(index) => self.pool[index].into(),
        }
    }
}
