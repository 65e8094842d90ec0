//! `llvm.speculative.load`, which accesses only some of the bytes that it loads. The others are poison.

use llvet_ir::Type;
use llvet_memory::Mode;
use llvet_semantics::{Byte, Context, Rule, Stop, Value, decode};

use crate::program::CallSite;
use crate::state::{Engine, Machine};

/// No target has smaller pages, so a load that stays within one of these cannot fault if a byte of it is accessible.
const SMALLEST_PAGE: u64 = 4096;

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn speculative_load(&mut self, site: CallSite<'m>, args: &[Value]) -> Result<Value, Stop> {
        if site.arg_type(self.module, 2) != Type::I64 {
            return Err(self.unsupported(format_args!("`llvm.speculative.load` with an oracle function")));
        }
        let (pointer, size) = (self.address(&args[0])?, self.sizes_of(site.result())?.stored);
        self.require_defined(Rule::UndefinedOperand, "the number of bytes", args[2].scalar())?;
        let count = args[2].scalar().bits.low_u64();
        if count > size {
            self.undefined(
                Rule::UndefinedOperand,
                format_args!("{count} bytes are more than the {size} that it loads"),
            )?;
        }

        let count = count.min(size);
        let start = if args[1].scalar().bits.is_zero() { 0 } else { size - count };
        let accessed = if count == 0 { Vec::new() } else { self.read_bytes(pointer.offset(start), count)?.to_vec() };
        let is_in_one_page = count > 0 && pointer.address % SMALLEST_PAGE + size <= SMALLEST_PAGE;
        if !is_in_one_page && self.memory.check_dereferenceable(pointer, size, Mode::Read).is_err() {
            return Err(self.unsupported(format_args!("a speculative load that only the target can know to be safe")));
        }

        let origin =
            self.poison(Rule::IntrinsicOperand, format_args!("a speculative load accessed only {count} bytes"));
        let mut bytes = vec![origin.map_or(Byte::defined(0), Byte::poison); size as usize];
        bytes[start as usize..][..count as usize].copy_from_slice(&accessed);
        let module = self.module;
        decode(self, module, site.result(), &bytes)
    }
}
