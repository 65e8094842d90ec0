//! Removing instructions, blocks and globals. Several go at once, since dead things may use each other.

use llvet_ir::{self as ir, InstKind, Name};
use rustc_hash::FxHashSet;

use super::Builder;
use super::substitute::Substitution;
use crate::diagnostic::Result;
use crate::misuse::STILL_USED;
use crate::uses::{Reach, Used, User};
use crate::walk::Carrier;
use crate::{Block, Diagnostic, Value};

/// What is to go. The instructions of its blocks are among its instructions.
#[derive(Default)]
struct Removal {
    insts: Vec<(ir::Global, ir::Inst)>,
    blocks: Vec<Block>,
    globals: Vec<ir::Global>,
}

impl Removal {
    fn roots(&self) -> impl Iterator<Item = Used> {
        let insts = self.insts.iter().map(|&(function, inst)| Used::Local(function, inst.into()));
        let blocks = self.blocks.iter().map(|block| Used::Block(block.function.global, block.id));
        insts.chain(blocks).chain(self.globals.iter().copied().map(Used::Global))
    }
}

impl Builder {
    /// Removes instructions and globals, which nothing else may use. Their handles become stale.
    ///
    /// Debug info and metadata do not keep anything. A block whose terminator is removed can be given another.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Module};
    ///
    /// let mut b = Builder::edit(Module::parse("@a = global ptr @b\n@b = global ptr @a")?)?;
    /// let ring = b.walk().globals();
    /// assert_eq!(b.remove(&ring[..1]).unwrap_err().rule(), "still-used");
    /// b.remove(&ring)?;
    /// assert_eq!(b.walk().name(ring[0]).unwrap_err().rule(), "stale-handle");
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn remove(&mut self, values: &[Value]) -> Result<(), Diagnostic> {
        let mut removal = Removal::default();
        for &value in values {
            match self.walk().carrier(value)? {
                Carrier::Inst(function, inst) => removal.insts.push((function.global, inst)),
                Carrier::Global(global) => removal.globals.push(global),
            }
        }
        self.carry_out(&removal)
    }

    /// Removes blocks, with their instructions and the values that phis have for them. Nothing else may use any of those.
    ///
    /// A function that is left with no block becomes an external declaration.
    pub fn remove_blocks(&mut self, blocks: &[Block]) -> Result<(), Diagnostic> {
        let (mut removal, mut seen) = (Removal::default(), FxHashSet::default());
        for &block in blocks.iter().filter(|&&block| seen.insert(block)) {
            let insts = self.walk().own_block(block)?.layout.block_insts(block.id);
            removal.insts.extend(insts.map(|inst| (block.function.global, inst)));
            removal.blocks.push(block);
        }
        self.carry_out(&removal)
    }

    fn carry_out(&mut self, removal: &Removal) -> Result {
        let mut reach = self.reach(removal.roots());
        reach.users = reach.users.iter().copied().filter(|&user| self.stays(user, &reach)).collect();
        if let Some(&user) = reach.users.iter().find(|&&user| self.keeps(user, &reach)) {
            return Err(self.misuse(STILL_USED, format!("{} uses what is to be removed", self.describe(user))));
        }
        for &user in &reach.users {
            if let User::Inst(function, inst) = user
                && let InstKind::Phi { incoming } = &mut self.function_mut(function)[inst].kind
            {
                incoming.retain(|&(_, from)| !reach.used.contains(&Used::Block(function, from)));
            }
        }
        // Only debug info and metadata still mention any of it. The debug records of a removed instruction pass to the
        // next one, so they count too.
        let mut substitution = Substitution::default();
        for &used in &reach.used {
            let ty = match used {
                Used::Local(function, value) => self.module.type_of(self.walk().body(function), value),
                Used::Constant(constant) => self.module[constant].ty,
                Used::Block(..) | Used::Global(_) => continue,
            };
            if ty != ir::Type::VOID {
                substitution.insert(used, self.module.poison(ty).into());
            }
        }
        reach.users.extend(removal.insts.iter().map(|&(function, inst)| User::Inst(function, inst)));
        self.substitute(&reach.users, &substitution)?;

        self.remove_insts(&removal.insts, &reach);
        removal.blocks.iter().for_each(|&block| self.remove_block(block));
        removal.globals.iter().for_each(|&global| self.remove_global(global));
        Ok(())
    }

    /// Whether `user` is in the module, and is not itself to be removed.
    fn stays(&self, user: User, reach: &Reach) -> bool {
        let is_kept = |global| self.walk().has_global(global) && !reach.used.contains(&Used::Global(global));
        match user {
            User::Global(global) | User::Block(global, _) => is_kept(global),
            User::Inst(function, inst) => {
                is_kept(function)
                    && self.walk().has_inst(function, inst)
                    && !reach.used.contains(&Used::Local(function, inst.into()))
            }
            User::Node(_) | User::Constant(_) => true,
        }
    }

    /// Whether `user` needs something that is to be removed. A phi has no need of its values for a block that goes.
    fn keeps(&self, user: User, reach: &Reach) -> bool {
        if let User::Inst(function, inst) = user
            && let InstKind::Phi { incoming } = &self.walk().body(function)[inst].kind
        {
            let goes = |used| reach.used.contains(&used);
            return incoming
                .iter()
                .any(|&(it, from)| goes(Used::operand(function, it)) && !goes(Used::Block(function, from)));
        }
        self.walk().depends(user, reach)
    }

    fn describe(&self, user: User) -> String {
        match user {
            User::Inst(function, inst) => {
                format!(
                    "`{}` in @{}",
                    self.walk().body(function)[inst].kind.opcode(),
                    self.module.global_name(function)
                )
            }
            User::Global(global) | User::Block(global, _) => format!("@{}", self.module.global_name(global)),
            User::Node(_) | User::Constant(_) => "metadata".to_owned(),
        }
    }

    /// Takes each run of neighbours out at once, so that its debug records move only once, to what follows the run.
    fn remove_insts(&mut self, insts: &[(ir::Global, ir::Inst)], reach: &Reach) {
        for &(home, inst) in insts {
            let layout = &self.walk().body(home).layout;
            let Some(id) = layout.inst_block(inst) else { continue };
            let block = self.block_handle(home, id);
            let goes = |inst: &ir::Inst| reach.used.contains(&Used::Local(home, (*inst).into()));
            let first = std::iter::successors(Some(inst), |&it| layout.previous_inst(it).filter(goes)).last();
            let run = Vec::from_iter(std::iter::successors(first, |&it| layout.next_inst(it).filter(goes)));
            let next = run.last().and_then(|&last| layout.next_inst(last));
            let mut records = Vec::new();
            for inst in run {
                records.append(&mut self.take_records(block, Some(inst)));
                self.free_name(home, self.body(block.function)[inst].name);
                self.body_mut(block.function).layout.remove_inst(inst);
                if self.current == Some(block) && self.before == Some(inst) {
                    self.before = next;
                }
            }
            if !records.is_empty() {
                records.append(&mut self.take_records(block, next));
                self.put_records(block, next, records);
            }
        }
    }

    fn remove_block(&mut self, block: Block) {
        let home = block.function.global;
        self.take_records(block, None);
        self.free_name(home, self.body(block.function)[block.id].name);
        if self.current == Some(block) {
            (self.current, self.before) = (None, None);
        }
        let body = self.body_mut(block.function);
        body.layout.remove_block(block.id);
        if body.is_declaration() {
            (body.prefix, body.prologue, body.personality) = (None, None, None);
            let data = &mut self.module[home];
            (data.linkage, data.comdat, data.attachments) = (ir::Linkage::External, None, ir::Attachments::default());
        }
    }

    fn remove_global(&mut self, global: ir::Global) {
        // The name is free for another global, but messages about a stale handle still give it.
        let name = self.module[global].name;
        self.module.globals.rename(global, Name::None);
        self.module[global].name = name;
        self.handles.removed.insert(global);
        if self.current.is_some_and(|block| block.function.global == global) {
            (self.current, self.before) = (None, None);
        }
    }
}
