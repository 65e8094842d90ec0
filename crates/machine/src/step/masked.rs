//! Masked vector loads and stores: each lane that is on is a scalar access, and a lane that is off is none.

use llvet_memory::{Routine, Style};
use llvet_semantics::decoded::Masked;
use llvet_semantics::{Context, Rule, Stop, Value};

use crate::access::TypedAccess;
use crate::program::CallSite;
use crate::state::{Engine, Machine};

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn masked(
        &mut self,
        site: CallSite<'m>,
        callee: Routine,
        masked: Masked,
        args: &[Value],
    ) -> Result<Value, Stop> {
        let loads = matches!(masked, Masked::Load | Masked::Gather | Masked::ExpandLoad);
        let (pointers, mask, data) = if loads { (0, 1, 2) } else { (1, 2, 0) };
        let align = self.program.argument_contract(Some(site), callee, pointers).value.align_bytes();
        let ty = self.module.types.scalar(site.arg_type(self.module, data));
        let bits = self.module.layout_of(ty).map_or(0, |layout| layout.bits);
        if !bits.is_multiple_of(8) && !matches!(masked, Masked::Gather | Masked::Scatter) {
            return Err(self.unsupported(format_args!("a masked access to lanes of {bits} bits")));
        }
        let (mut lanes, mut accessed) = (args[data].parts().to_vec(), 0);
        for (index, (lane, on)) in lanes.iter_mut().zip(args[mask].parts()).enumerate() {
            self.require_defined(Rule::UndefinedOperand, "a lane of the mask", on.scalar())?;
            if on.scalar().bits.low_u64() == 0 {
                continue;
            }
            let (base, offset) = match masked {
                Masked::Gather | Masked::Scatter => (&args[pointers].parts()[index], 0),
                Masked::Load | Masked::Store => (&args[pointers], index as u64 * bits / 8),
                Masked::ExpandLoad | Masked::CompressStore => (&args[pointers], accessed * bits / 8),
            };
            accessed += 1;
            let align = 1 << (align | offset).trailing_zeros();
            let access = TypedAccess { pointer: self.address(base)?.offset(offset), ty, align, style: Style::Plain };
            if loads {
                *lane = self.load(access)?;
            } else {
                self.store(access, lane.clone())?;
            }
        }
        Ok(if loads { Value::List(lanes) } else { Value::VOID })
    }
}
