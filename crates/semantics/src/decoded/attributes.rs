//! The one reader of attributes.
//!
//! Its match has no catch-all arm, so a new kind of attribute does not compile until someone says what it promises.

use std::ops::Index;

use llvet_ir::{Align, Attribute, AttributeKind, AttributeSet, DenormalMode, EntityRef, Module, Type};

use super::{AllocKind, AllocSize, ByVal, DeadBytes, FunctionContract, Language, ParamContract, Ranges};
use crate::{DenormalHandling, Denormals};

/// What one set of attributes promises. A set does not know where it is used, so it is read both ways.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetContract {
    /// On a parameter, an argument or a result.
    pub param: ParamContract,
    /// On a function or a call.
    pub function: FunctionContract,
}

/// The contract of every attribute set of a module.
#[derive(Clone, Debug, Default)]
pub struct ContractTable(Vec<SetContract>);

impl ContractTable {
    /// Reads all the sets.
    pub fn new(module: &Module) -> Self {
        let mut table = Self::default();
        table.update(module);
        table
    }

    /// Reads the sets that the module has gained since.
    pub fn update(&mut self, module: &Module) {
        let new_sets = module.attribute_sets().skip(self.0.len());
        self.0.extend(new_sets.map(|(set, _)| SetContract::of(module, set)));
    }

    /// The contract of `set`, unless the set is newer than the table.
    pub fn get(&self, set: AttributeSet) -> Option<&SetContract> {
        self.0.get(set.index())
    }
}

impl Index<AttributeSet> for ContractTable {
    type Output = SetContract;

    #[inline]
    fn index(&self, set: AttributeSet) -> &SetContract {
        &self.0[set.index()]
    }
}

impl ParamContract {
    /// What the attributes of a parameter, an argument or a result promise.
    pub fn of(module: &Module, set: AttributeSet) -> Self {
        SetContract::of(module, set).param
    }
}

impl FunctionContract {
    /// What the attributes of a function or a call promise.
    pub fn of(module: &Module, set: AttributeSet) -> Self {
        SetContract::of(module, set).function
    }
}

impl SetContract {
    /// Reads one set.
    pub fn of(module: &Module, set: AttributeSet) -> Self {
        let mut contract = Self::default();
        for attribute in module[set].iter() {
            contract.read(module, attribute);
        }
        contract
    }

    fn read(&mut self, module: &Module, attribute: &Attribute) {
        let Self { param: ParamContract { value, pointer, .. }, function } = self;
        match *attribute {
            Attribute::Flag(kind) => self.read_keyword(module, kind, None),
            Attribute::Typed(kind, ty) => self.read_keyword(module, kind, Some(ty)),
            Attribute::Align(align) => value.align = Some(align),
            Attribute::Dereferenceable(bytes) => value.dereferenceable = value.dereferenceable.max(bytes),
            Attribute::DereferenceableOrNull(bytes) => value.dereferenceable_or_null = bytes,
            Attribute::Range { lower, upper } => value.ranges.push(Ranges::new(module, [(lower, upper)])),
            Attribute::NoFpClass(classes) => value.nofpclass = classes,
            Attribute::Captures(captures) => pointer.captures = captures,
            Attribute::DeadOnReturn(bytes) => pointer.dead_on_return = Some(DeadBytes::First(bytes)),
            Attribute::Initializes(ref ranges) => {
                pointer.initializes = ranges.iter().map(|&(start, end)| start..end).collect();
            }
            Attribute::Memory(effects) => function.memory = effects,
            Attribute::AllocKind(bits) => function.allockind = Some(AllocKind::from_bits(bits)),
            Attribute::AllocSize { size, count } => function.allocsize = Some(AllocSize { size, count }),
            Attribute::VscaleRange { min, max } => {
                function.vscale_range = Some(min..=if max == 0 { u32::MAX } else { max });
            }
            Attribute::DenormalFpEnv { general, float } => {
                let handling = |[output, input]: [DenormalMode; 2]| DenormalHandling { output, input };
                function.denormals =
                    Denormals { general: handling(general), float: handling(float.unwrap_or(general)) };
            }
            Attribute::String { key, value } => read_quoted(function, &module[key], &module.symbols.text(value)),
            // These speak only to the back end.
            Attribute::AlignStack(_) | Attribute::UwTable { .. } => {}
        }
    }

    /// An attribute that is a bare keyword, or a keyword and a type.
    fn read_keyword(&mut self, module: &Module, kind: AttributeKind, ty: Option<Type>) {
        use AttributeKind as K;
        let Self { param, function } = self;
        let layout = ty.and_then(|ty| module.layout_of(ty));
        match kind {
            K::NoUndef => param.value.noundef = true,
            K::NonNull => param.value.nonnull = true,
            K::Writable => param.value.writable = true,
            K::NoAlias => param.pointer.noalias = true,
            K::ReadNone => param.pointer.readnone = true,
            K::ReadOnly => param.pointer.readonly = true,
            K::WriteOnly => param.pointer.writeonly = true,
            K::DeadOnReturn => param.pointer.dead_on_return = Some(DeadBytes::All),
            K::DeadOnUnwind => param.pointer.dead_on_unwind = true,
            K::Returned => param.returned = true,
            K::AllocPtr => param.allocptr = true,
            K::AllocAlign => param.allocalign = true,
            K::SwiftError => param.special_slot = Some(kind),
            K::ByVal => {
                let (size, type_align) = layout.map_or((0, Align::ONE), |layout| (layout.size, layout.align));
                param.byval = Some(ByVal { size, type_align });
            }
            K::Sret | K::ByRef | K::InAlloca | K::Preallocated => {
                let size = layout.map_or(0, |layout| layout.store_size);
                param.value.dereferenceable = param.value.dereferenceable.max(size);
                if matches!(kind, K::InAlloca | K::Preallocated) {
                    param.special_slot = Some(kind);
                }
            }
            K::NoFree => (param.pointer.nofree, function.nofree) = (true, true),
            K::NoFreeObj => (param.pointer.nofreeobj, param.pointer.nofree) = (true, true),
            K::NoSync => function.nosync = true,
            K::NoUnwind => function.nounwind = true,
            K::NoReturn => function.noreturn = true,
            K::WillReturn => function.willreturn = true,
            K::MustProgress => function.mustprogress = true,
            K::NoRecurse => function.norecurse = true,
            K::NoCallback => function.nocallback = true,
            K::ReturnsTwice => function.returns_twice = true,
            K::Speculatable => function.speculatable = true,
            K::Convergent => function.convergent = true,
            K::NoCreateUndefOrPoison => function.nocreateundeforpoison = true,
            K::Builtin => function.builtin = true,
            K::NoBuiltin => function.nobuiltin = true,
            K::NullPointerIsValid => function.null_pointer_is_valid = true,
            K::StrictFp => function.strictfp = true,
            K::OptNone => function.optnone = true,

            // How a value is passed. A call must agree with its callee on these, but they promise nothing of the value.
            K::InReg | K::Nest | K::NoExt | K::SignExt | K::ZeroExt | K::SwiftAsync | K::SwiftSelf => {}
            // The verifier checks all that these ask.
            K::ElementType | K::ImmArg => {}
            // Advice to the optimiser, and limits on what it may do.
            K::AlwaysInline | K::Cold | K::Flatten | K::Hot | K::InlineHint | K::MinSize | K::NoDivergenceSource => {}
            K::NoDuplicate | K::NoImplicitFloat | K::NoInline | K::NoIpa | K::NoMerge | K::NoOutline => {}
            K::OptDebug | K::OptForFuzzing | K::OptSize => {}
            // Directions for the passes that split coroutines.
            K::CoroElideSafe | K::CoroOnlyDestroyWhenComplete | K::PresplitCoroutine => {}
            // Directions for the back end.
            K::FnRetThunkExtern | K::HybridPatchable | K::JumpTable | K::Naked | K::NoCfCheck | K::NonLazyBind => {}
            K::NoRedZone | K::SafeStack | K::ShadowCallStack | K::SpeculativeLoadHardening => {}
            K::Ssp | K::SspReq | K::SspStrong => {}
            // Which instrumentation to add.
            K::DisableSanitizerInstrumentation | K::NoProfile | K::NoSanitizeBounds | K::NoSanitizeCoverage => {}
            K::SanitizeAddress | K::SanitizeAllocToken | K::SanitizeHwAddress | K::SanitizeMemTag => {}
            K::SanitizeMemory | K::SanitizeNumericalStability | K::SanitizeRealtime | K::SanitizeRealtimeBlocking => {}
            K::SanitizeConcurrency | K::SanitizeThread | K::SanitizeType | K::SkipProfile => {}
            // These have payloads of their own, and `read` has dealt with them.
            K::Align | K::AlignStack | K::AllocKind | K::AllocSize | K::Captures | K::DenormalFpEnv => {}
            K::Dereferenceable | K::DereferenceableOrNull | K::Initializes | K::Memory | K::NoFpClass | K::Range => {}
            K::String | K::UwTable | K::VscaleRange => {}
        }
    }
}

/// Any other quoted attribute in LangRef speaks only to the back end or to diagnostics.
fn read_quoted(function: &mut FunctionContract, key: &[u8], value: &str) {
    // A set is sorted by key, so the general denormal mode comes before the one that overrides it for `float`.
    match key {
        b"alloc-family" => function.alloc_family = Some(value.into()),
        b"denormal-fp-math" => {
            let general = denormal_handling(value);
            function.denormals = Denormals { general, float: general };
        }
        b"denormal-fp-math-f32" => function.denormals.float = denormal_handling(value),
        _ if key == Language::MARK.as_bytes() => function.source = Language::named(value),
        _ => {}
    }
}

/// Reads `OUTPUT,INPUT`, or one mode that stands for both.
fn denormal_handling(text: &str) -> DenormalHandling {
    let mode = |word| match word {
        "" | "ieee" => DenormalMode::Ieee,
        "preserve-sign" => DenormalMode::PreserveSign,
        "positive-zero" => DenormalMode::PositiveZero,
        _ => DenormalMode::Dynamic,
    };
    let (output, input) = text.split_once(',').unwrap_or((text, ""));
    DenormalHandling { output: mode(output), input: mode(if input.is_empty() { output } else { input }) }
}
