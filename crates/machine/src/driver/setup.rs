//! What a machine borrows for as long as it lives.

use std::borrow::Cow;

use llvet_ir::Module;
use llvet_report::{Fault, Finding, Limit, Outcome};

use crate::boundary::{Choices, Host, Monitor, Options};
use crate::loader::{least_vscale, reserve_memory};
use crate::program::{Contracts, Lowering, Program};
use crate::state::{Engine, Machine};

pub(super) struct Setup<'a> {
    /// With its statepoints lowered.
    module: Cow<'a, Module>,
    lowering: Lowering,
    options: Options,
    contracts: Contracts,
}

impl<'a> Setup<'a> {
    pub fn new(module: &'a Module, options: &Options) -> Self {
        let vscale = if options.vscale == 1 { least_vscale(module) } else { options.vscale };
        let options = Options { vscale, ..options.clone() };
        let (lowered, lowering) = Lowering::of(module).unzip();
        let module = lowered.map_or(Cow::Borrowed(module), Cow::Owned);
        let contracts = Contracts::new(&module, &options);
        Self { module, lowering: lowering.unwrap_or_default(), options, contracts }
    }

    /// A machine that has not loaded the module yet, or the outcome of a run that cannot have one.
    pub fn machine<'m, E: Engine>(
        &'m self,
        host: &dyn Host,
        choices: &'m mut dyn Choices,
        monitor: &'m mut dyn Monitor,
    ) -> Result<Machine<'m, E>, Box<Outcome>> {
        let Some(memory) = reserve_memory(&self.module, &self.options, choices) else {
            return Err(Box::new(Outcome::Limit(Finding::without_place(Fault::Limit(Limit::HostAddressSpace)))));
        };
        let mut program = Program::new(&self.module, &self.options, &self.contracts, self.lowering.clone());
        program.sleep_takes_time = host.sleep_takes_time();
        Ok(Machine::new(program, memory, choices, monitor))
    }
}
