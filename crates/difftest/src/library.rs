//! What a program's outside functions mean for a comparison.

use llvet_ir::{ConstantKind, InstKind, Module, Value};
use llvet_semantics::decoded::{Effect, Intrinsic};
use llvet_semantics::{Maths, Pure};

/// Names that reach nothing but the program's memory and standard streams, and give the same results everywhere.
const SELF_CONTAINED: &str = "\
    printf vprintf fprintf vfprintf sprintf vsprintf snprintf vsnprintf sscanf __isoc99_sscanf __isoc23_sscanf \
    scanf __isoc99_scanf __isoc23_scanf puts putchar putc fputc fputs fwrite fflush getchar getc fgetc fgets fread \
    feof stdin stdout stderr malloc calloc realloc aligned_alloc posix_memalign free exit _exit _Exit abort atexit \
    __assert_fail __stack_chk_fail __errno_location setjmp _setjmp longjmp memcpy memmove memset memchr strlen strnlen \
    strcpy strncpy stpcpy strcat strncat strchr strrchr strstr strspn strcspn strpbrk strtok strdup strndup \
    memcmp bcmp strcmp strncmp bsearch qsort atoi atol atoll atof strtol strtoul strtoll strtoull strtod strtof \
    __isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull abs labs llabs div ldiv \
    __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc isalnum isalpha isdigit islower isprint ispunct isspace \
    isupper isxdigit tolower toupper __dso_handle __gxx_personality_v0 _Unwind_Resume _ZSt9terminatev";
/// The same, by how they start: C++'s allocation, exceptions and type information.
const SELF_CONTAINED_PREFIXES: [&str; 7] = ["__cxa_", "_Znw", "_Zna", "_Zdl", "_Zda", "_ZTI", "_ZTVN10__cxxabiv1"];
/// Mathematical functions with one right answer. Each also has a form ending in `f` and one in `l`.
const EXACT: &str = "sqrt fabs floor ceil trunc round rint nearbyint lround lrint llround llrint fmod copysign fma ldexp \
    frexp modf";
/// Those whose last bit differs between libraries.
const ROUNDED: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh sincos exp exp2 exp10 \
    expm1 log log2 log10 log1p pow cbrt hypot erf erfc tgamma lgamma fmin fmax";
/// The standard fixes only the sign of their result.
const COMPARISONS: &str = "memcmp bcmp strcmp strncmp";

pub(crate) fn lists(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

fn lists_for_some_type(list: &str, name: &str) -> bool {
    lists(list, name) || name.strip_suffix(['f', 'l']).is_some_and(|stem| lists(list, stem))
}

fn declared(module: &Module) -> impl Iterator<Item = String> + '_ {
    let globals = module.globals.iter().filter(|(_, data)| data.is_declaration());
    globals.map(|(global, _)| module.global_name(global).into_owned())
}

/// Whether `module` declares the intrinsic that has this effect.
pub(crate) fn uses(module: &Module, effect: Effect) -> bool {
    module.functions().any(|(global, _)| Intrinsic::of(module, global) == Some(Intrinsic::Effect(effect)))
}

/// Whether the back end may compute `intrinsic` by a library whose last bit differs from llvet's.
fn is_rounded(intrinsic: Pure) -> bool {
    match intrinsic {
        Pure::Constrained(&plain) => is_rounded(plain),
        _ => matches!(intrinsic, Pure::Maths(Maths::Elementary(_) | Maths::Pair(..) | Maths::Powi)),
    }
}

/// Whether the assembler would be given text of the module's own.
pub(crate) fn has_assembly(module: &Module) -> bool {
    let is_assembly =
        |kind: &ConstantKind| matches!(kind, ConstantKind::InlineAsm(asm) if !module[asm.text].is_empty());
    !module.assembly.is_empty() || module.constants.iter().any(|(_, constant)| is_assembly(&constant.kind))
}

/// Whether an outside function or variable keeps to the program's memory and standard streams.
pub(crate) fn is_contained(name: &str) -> bool {
    Intrinsic::named(name).is_some()
        || SELF_CONTAINED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || lists(SELF_CONTAINED, name)
        || [EXACT, ROUNDED].iter().any(|list| lists_for_some_type(list, name))
}

/// Why the outside functions of `module` may give other results than they do in llvet, if they may.
pub(crate) fn reason_to_differ(module: &Module) -> Option<String> {
    let outside = declared(module).find(|name| !is_contained(name)).map(|name| format!("`{name}`"));
    if let Some(outside) = has_assembly(module).then(|| "assembly".to_owned()).or(outside) {
        return Some(format!("the input uses {outside}, whose results may depend on the system"));
    }
    declared(module).find_map(|name| {
        let last_bit = "whose last bit differs between libraries";
        let why = match Intrinsic::named(&name) {
            Some(Intrinsic::Pure(pure)) if is_rounded(pure) => last_bit,
            Some(Intrinsic::Effect(
                Effect::CycleCounter | Effect::FrameAddress | Effect::ReturnAddress | Effect::AddressOfReturnAddress,
            )) => "which has no fixed result",
            Some(Intrinsic::Effect(Effect::Environment(_))) => "across which a compiler may move float operations",
            None if lists_for_some_type(ROUNDED, &name) => last_bit,
            None if name == "qsort" => "which may order equal elements in any way",
            None if lists(COMPARISONS, &name) && !only_sign_matters(module, &name) => {
                "of whose result only the sign is fixed"
            }
            _ => return None,
        };
        Some(format!("the input uses `{name}`, {why}"))
    })
}

/// Whether all that `module` does with the results of `name` is to compare them with zero.
fn only_sign_matters(module: &Module, name: &str) -> bool {
    let callee = module.find_global(name);
    let is_zero = |value: &Value| value.as_constant().is_some_and(|constant| module.is_zero(constant));
    module.functions().all(|(_, function)| {
        let is_result = |value: &Value| {
            let call = value.as_inst().and_then(|inst| function[inst].kind.as_call());
            call.is_some_and(|call| module.direct_callee(call) == callee)
        };
        function.layout.insts().all(|inst| {
            let (kind, operands) = (&function[inst].kind, function[inst].kind.operands());
            !operands.iter().any(is_result) || matches!(kind, InstKind::ICmp { .. }) && operands.iter().any(is_zero)
        })
    })
}
