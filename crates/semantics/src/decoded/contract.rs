//! All that is promised of a function or of one call.

use llvet_ir::{AttributeList, Call, Function, InstData, Module};

use super::{FunctionContract, ParamContract, ValueContract};

/// The promises about a call as a whole, about its result and about each argument.
///
/// This is built afresh each time. Whoever makes many calls keeps a [`super::ContractTable`], and combines its entries
/// with [`ParamContract::add`] and [`FunctionContract::at_call`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract {
    /// Of the call as a whole.
    pub function: FunctionContract,
    /// Of the result.
    pub result: ParamContract,
    /// Of each argument.
    pub params: Vec<ParamContract>,
}

impl Contract {
    /// What `attributes` promise of a call with `count` arguments.
    pub fn of(module: &Module, attributes: &AttributeList, count: usize) -> Self {
        Self {
            function: FunctionContract::of(module, attributes.function),
            result: ParamContract::of(module, attributes.result),
            params: (0..count).map(|index| ParamContract::of(module, attributes.param(index))).collect(),
        }
    }

    /// What a function promises of every call.
    pub fn of_function(module: &Module, function: &Function) -> Self {
        Self::of(module, &function.attributes, function.params.len())
    }

    /// Adds the promises of `other`, which is about the same function.
    pub fn add(&mut self, other: &Self) {
        self.function.add(&other.function);
        self.result.add(&other.result);
        for (param, other) in self.params.iter_mut().zip(&other.params) {
            param.add(other);
        }
    }

    /// The contract of `call`, which is the instruction `data`, where this is its callee's. The call's attributes and
    /// metadata add to it. For an unknown callee, start from the default.
    pub fn at_call(&self, module: &Module, data: &InstData, call: &Call) -> Self {
        let mut contract = Self::of(module, &call.attributes, call.args.len());
        contract.function = self.function.at_call(call, &contract.function);
        contract.result.add(&self.result);
        contract.result.value.add(&ValueContract::of_metadata(module, &data.attachments));
        for (param, declared) in contract.params.iter_mut().zip(&self.params) {
            param.add(declared);
        }
        contract
    }
}
