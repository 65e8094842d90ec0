//! Small edits that make a defined program likely to break a rule.
//!
//! Nothing here knows which rule a mutant breaks, or whether it breaks one: the engines only have to agree. An edit may
//! also leave the module invalid, and is then thrown away.

mod accesses;
mod promises;

use fastrand::Rng;
use llvet_ir::{Function, Global, Inst, InstKind, Module};
pub use promises::{function_promises, parameter_promises};

use crate::text;

/// A kind of edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mutation {
    /// An attribute on a function or a call, such as `memory(none)`.
    FunctionPromise,
    /// An attribute on a parameter or an argument.
    ParameterPromise,
    /// An attribute on the result of a function or a call.
    ResultPromise,
    /// `tail` on a call.
    TailCall,
    /// Alias scopes over a function's accesses, copies and calls, with or without declarations.
    AliasScopes,
    /// `!invariant.load`
    InvariantLoad,
    /// `!invariant.group` over a function's loads and stores.
    InvariantGroups,
    /// `!captures` on a store.
    StoreCaptures,
    /// `nsw`, `inbounds` and the like.
    Flag,
    /// More alignment than an access had.
    Alignment,
    /// Another constant index in a `getelementptr`.
    Offset,
    /// One store or copy fewer.
    RemoveWrite,
    /// A lifetime marker or a `free`, elsewhere in its block.
    MoveEndOfLife,
    /// The joining of a thread, elsewhere in its block.
    MoveJoin,
}

impl Mutation {
    /// Each kind, as often as it should be drawn.
    const WEIGHTS: [(Self, usize); 14] = [
        (Self::FunctionPromise, 6),
        (Self::ParameterPromise, 12),
        (Self::ResultPromise, 2),
        (Self::TailCall, 2),
        (Self::AliasScopes, 4),
        (Self::InvariantLoad, 2),
        (Self::InvariantGroups, 1),
        (Self::StoreCaptures, 1),
        (Self::Flag, 3),
        (Self::Alignment, 1),
        (Self::Offset, 1),
        (Self::RemoveWrite, 1),
        (Self::MoveEndOfLife, 1),
        (Self::MoveJoin, 10),
    ];

    fn draw(rng: &mut Rng) -> Self {
        let urn: Vec<_> = Self::WEIGHTS.iter().flat_map(|&(kind, weight)| std::iter::repeat_n(kind, weight)).collect();
        urn[rng.usize(..urn.len())]
    }

    /// Makes one such edit in the function `global`, if there is a place for it.
    fn apply(self, module: &mut Module, global: Global, rng: &mut Rng) -> Option<()> {
        let edit = |module: &mut Module, function: &mut Function| {
            let mut editor = Editor { module, function, rng };
            match self {
                Self::FunctionPromise => editor.promise_of_function(),
                Self::ParameterPromise => editor.promise_of_parameter(),
                Self::ResultPromise => editor.promise_of_result(),
                Self::TailCall => editor.mark_tail_call(),
                Self::AliasScopes => editor.add_alias_scopes(),
                Self::InvariantLoad => editor.mark_invariant_load(),
                Self::InvariantGroups => editor.mark_invariant_groups(),
                Self::StoreCaptures => editor.restrict_stored_pointer(),
                Self::Flag => editor.add_flag(),
                Self::Alignment => editor.overstate_alignment(),
                Self::Offset => editor.shift_offset(),
                Self::RemoveWrite => editor.remove_write(),
                Self::MoveEndOfLife => editor.move_call(&["llvm.lifetime.", "free", "release"]),
                Self::MoveJoin => editor.move_call(&["pthread_join"]),
            }
        };
        module.edit_function(global, edit)?
    }
}

/// A valid module that is one to three edits away from `module`. Several edits let one promise lean on another.
pub(crate) fn mutant(module: &Module, rng: &mut Rng) -> Module {
    let definitions = module.functions().filter(|(_, function)| !function.is_declaration());
    let definitions: Vec<_> = definitions.map(|(global, _)| global).collect();
    loop {
        let mut mutant = module.clone();
        let mut edits_left = rng.usize(1..=3);
        // Any definition can take a promise, so this ends.
        while edits_left > 0 {
            // The kind comes first, so that one with few places is made as often as its weight says.
            let mutation = Mutation::draw(rng);
            let mut places = definitions.clone();
            rng.shuffle(&mut places);
            if places.into_iter().any(|global| mutation.apply(&mut mutant, global, rng).is_some()) {
                edits_left -= 1;
            }
        }
        if text::verify(&mutant).is_ok() {
            return mutant;
        }
    }
}

/// A function that is being mutated. Each edit gives `None`, and changes nothing, if it finds no place.
struct Editor<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    rng: &'a mut Rng,
}

impl Editor<'_> {
    fn insts_where(&self, fits: impl Fn(&Module, &InstKind) -> bool) -> Vec<Inst> {
        self.function.layout.insts().filter(|&inst| fits(self.module, &self.function[inst].kind)).collect()
    }

    fn any_inst(&mut self, fits: impl Fn(&Module, &InstKind) -> bool) -> Option<Inst> {
        let insts = self.insts_where(fits);
        self.rng.choice(insts)
    }
}

/// Whether it calls a function whose name starts with one of `prefixes`.
fn calls(module: &Module, kind: &InstKind, prefixes: &[&str]) -> bool {
    let callee = kind.as_call().and_then(|call| module.direct_callee(call));
    callee.is_some_and(|callee| prefixes.iter().any(|prefix| module.global_name(callee).starts_with(prefix)))
}

/// Whether it is a call, other than a marker that does nothing.
fn is_working_call(module: &Module, kind: &InstKind) -> bool {
    kind.as_call().is_some() && !calls(module, kind, &["llvm.lifetime.", "llvm.experimental.noalias."])
}
