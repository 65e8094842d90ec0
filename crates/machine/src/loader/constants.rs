//! Evaluates constants, whose globals stand for their addresses in the running thread.

use std::ops::Range;

use llvet_ir::{Block, Constant, ConstantKind, Global, GlobalKind, TypeData};
use llvet_memory::{Point, Pointer};
use llvet_semantics::{Bits, Context, Origin, Rule, Scalar, State, Stop, Symbols, Value};

use super::sections::variable_shape;
use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// The value of a constant.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Result<Value, Stop> {
        let data = &self.module[constant];
        if let (ConstantKind::Int(bits), TypeData::Int(width)) = (&data.kind, &self.module[data.ty]) {
            return Ok(Scalar::defined(Bits::new(*width, *bits)).into());
        }
        if let Some(value) = self.image.constants.get(&constant) {
            return Ok(value.clone());
        }
        let outer = std::mem::take(&mut self.image.used_thread_local);
        let value = llvet_semantics::constant(self, self.module, constant)?;
        let mut is_same_everywhere = !self.image.used_thread_local;
        self.image.used_thread_local |= outer;
        // Poison and undef name the instruction that uses them.
        value.for_each_scalar(&mut |scalar| is_same_everywhere &= scalar.origin().is_none());
        if is_same_everywhere {
            self.image.constants.insert(constant, value.clone());
        }
        Ok(value)
    }

    /// The address of a global, in the running thread.
    pub(crate) fn global_pointer(&mut self, mut global: Global) -> Result<Pointer, Stop> {
        let module = self.module;
        loop {
            if self.image.is_refused(global) {
                let (name, reason) = (self.program.name_of(global.into()), self.image.refusals[&global].clone());
                return Err(self.unsupported(format_args!("use of {name}, {reason}")));
            }
            let GlobalKind::Alias { aliasee, .. } = module[global].kind else { break };
            match module[aliasee].kind {
                ConstantKind::Global(target) => global = target,
                _ => return self.constant(aliasee).map(|value| Pointer::of(value.scalar())),
            }
        }
        self.image.used_thread_local |= self.image.is_thread_local(global);
        if let Some(pointer) = self.placed_global(global) {
            return Ok(pointer);
        }
        let Some(variable) = module[global].as_variable() else {
            // An ifunc has an address of its own, as its entry in a procedure linkage table does.
            return Ok(self.image.routine_pointer(global.into()));
        };
        let (size, align) = variable_shape(module, global);
        let pointer = self.memory.allocate_thread_local(size, align, Point::header(global.into()));
        let pointer = pointer.map_err(|limit| self.end_at_limit(limit))?;
        self.protect(variable, pointer);
        self.thread.thread_locals.insert(global, pointer);
        variable.initializer.map_or(Ok(()), |contents| self.initialize(global, contents, pointer)).map(|()| pointer)
    }
}

impl<E: Engine> Symbols for Machine<'_, E> {
    fn global(&mut self, global: Global) -> Result<Scalar, Stop> {
        let width = self.module.data_layout().pointer(self.module[global].address_space).bits;
        Ok(self.global_pointer(global)?.to_scalar(width))
    }

    fn block_address(&mut self, function: Global, block: Block) -> Result<Scalar, Stop> {
        let width = self.module.data_layout().pointer(self.module[function].address_space).bits;
        let address = self.image.block_address(function, block).expect("the constant was seen while loading");
        Ok(Pointer { address, provenance: self.image.code_provenance }.to_scalar(width))
    }

    fn literal_origin(&mut self, _poison: bool) -> Origin {
        let point = self.point();
        self.origins.literal(point)
    }

    fn within(&mut self, pointer: Scalar, offsets: Range<i64>) -> Result<Scalar, Stop> {
        let Some(provenance) = pointer.provenance().filter(|_| self.options.checks.has(Rule::InRange)) else {
            return Ok(pointer);
        };
        let address = pointer.bits.low_u64();
        let addresses = address.saturating_add_signed(offsets.start)..address.saturating_add_signed(offsets.end);
        let key = self.memory.narrow(provenance.into(), addresses).map_err(|limit| self.end_at_limit(limit))?;
        Ok(Scalar { state: State::Pointer(key.provenance().unwrap_or(provenance)), ..pointer })
    }
}
