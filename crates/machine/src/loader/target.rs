//! What function attributes assume of the processor that runs them.

use std::ops::RangeInclusive;

use llvet_ir::{Global, Module};
use llvet_semantics::decoded::ContractTable;
use llvet_semantics::{Context, Stop};

use crate::state::{Engine, Machine};

/// The functions that have a `vscale_range`, with that.
fn vscale_ranges(module: &Module) -> Vec<(Global, RangeInclusive<u32>)> {
    let contracts = ContractTable::new(module);
    let range_of = |set| contracts.get(set)?.function.vscale_range.clone();
    module
        .functions()
        .filter_map(|(global, function)| Some((global, range_of(function.attributes.function)?)))
        .collect()
}

/// The least `vscale` that no function finds too small.
pub fn least_vscale(module: &Module) -> u32 {
    vscale_ranges(module).iter().map(|(_, range)| *range.start()).fold(1, u32::max)
}

impl<E: Engine> Machine<'_, E> {
    pub(crate) fn check_vscale(&mut self) -> Result<(), Stop> {
        let vscale = self.options.vscale;
        let excluding = vscale_ranges(self.module).into_iter().find(|(_, range)| !range.contains(&vscale));
        let Some((global, range)) = excluding else { return Ok(()) };
        let (name, least) = (self.program.name_of(global.into()), range.start());
        Err(self.unsupported(format_args!(
            "a vscale of {vscale}, which the `vscale_range` of {name} excludes; it starts at --vscale {least}"
        )))
    }
}
