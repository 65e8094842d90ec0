//! The library's polymorphic classes, and the virtual tables and `type_info` objects that the Itanium ABI gives them.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::abi::{Symbols, WORD, address, nothing, operator_named};
use super::character::CharType;
use super::names::{Members, expand, expand_for};
use crate::call::{Call, Library, LibraryFunction, LibraryResult, on_linux64, sig};

/// Classes that share a base and its virtual functions: their mangled names, the base's, and any new list of slots.
/// A slot is filled with the member of that name of the nearest class that has one.
const CLASSES: &[(&str, &str, &str)] = &[
    ("St9exception", "", "D1Ev D0Ev 4whatEv"),
    (
        "St9bad_alloc St8bad_cast St10bad_typeid St13bad_exception St17bad_function_call St12bad_weak_ptr \
         St11logic_error St13runtime_error",
        "St9exception",
        "",
    ),
    ("St20bad_array_new_length", "St9bad_alloc", ""),
    ("St12domain_error St16invalid_argument St12length_error St12out_of_range St12future_error", "St11logic_error", ""),
    (
        "St11range_error St14overflow_error St15underflow_error St11regex_error St12system_error",
        "St13runtime_error",
        "",
    ),
    ("St8ios_base7failureB5cxx11 {filesystem}16filesystem_error", "St12system_error", ""),
    ("St13__ios_failure", "St8ios_base7failureB5cxx11", ""),
    (
        "St16nested_exception St6thread6_State St6locale5facet St8ios_base 10__cxxabiv115__forced_unwind",
        "",
        "D1Ev D0Ev",
    ),
    ("St13__future_base12_Result_base", "", "10_M_destroyEv D1Ev D0Ev"),
    (
        "St3_V214error_category",
        "",
        "D1Ev D0Ev 4nameEv 10_M_messageB5cxx11Ei 7messageB5cxx11Ei 23default_error_conditionEi \
         10equivalentEiRKSt15error_condition 10equivalentERKSt10error_codei",
    ),
    ("St18__library_category", "St3_V214error_category", ""),
    (
        "St5ctypeIcE",
        "St6locale5facet",
        "D1Ev D0Ev 10do_toupperEc 10do_toupperEPcPKc 10do_tolowerEc 10do_tolowerEPcPKc 8do_widenEc \
         8do_widenEPKcS2_Pc 9do_narrowEcc 9do_narrowEPKcS2_cPc",
    ),
    (
        "LSt5ctypeIwE",
        "St6locale5facet",
        "D1Ev D0Ev 5do_isEtw 5do_isEPKwS2_Pt 10do_scan_isEtPKwS2_ 11do_scan_notEtPKwS2_ 10do_toupperEw \
         10do_toupperEPwPKw 10do_tolowerEw 10do_tolowerEPwPKw 8do_widenEc 8do_widenEPKcS2_Pw 9do_narrowEwc \
         9do_narrowEPKwS2_cPc",
    ),
    (
        "St7codecvtIcc11__mbstate_tE St7codecvtIwc11__mbstate_tE St7codecvtIDsc11__mbstate_tE \
         St7codecvtIDic11__mbstate_tE St7codecvtIDsDu11__mbstate_tE St7codecvtIDiDu11__mbstate_tE",
        "St6locale5facet",
        "D1Ev D0Ev 6do_outEv 10do_unshiftEv 5do_inEv 11do_encodingEv 16do_always_noconvEv 9do_lengthEv \
         13do_max_lengthEv",
    ),
    (
        "St19__codecvt_utf8_baseIwE St20__codecvt_utf16_baseIwE St25__codecvt_utf8_utf16_baseIwE",
        "St7codecvtIwc11__mbstate_tE",
        "",
    ),
    (
        "St19__codecvt_utf8_baseIDsE St20__codecvt_utf16_baseIDsE St25__codecvt_utf8_utf16_baseIDsE",
        "St7codecvtIDsc11__mbstate_tE",
        "",
    ),
    (
        "St19__codecvt_utf8_baseIDiE St20__codecvt_utf16_baseIDiE St25__codecvt_utf8_utf16_baseIDiE",
        "St7codecvtIDic11__mbstate_tE",
        "",
    ),
    (
        "{collate} L{collate}",
        "St6locale5facet",
        "D1Ev D0Ev 10do_compareEPK{c}S3_S3_S3_ 12do_transformEPK{c}S3_ 7do_hashEPK{c}S3_",
    ),
    (
        "{numpunct} L{numpunct}",
        "St6locale5facet",
        "D1Ev D0Ev 16do_decimal_pointEv 16do_thousands_sepEv 11do_groupingEv 11do_truenameEv 12do_falsenameEv",
    ),
    (
        "St3pmr15memory_resource",
        "",
        "D1Ev D0Ev 11do_allocateEmm 13do_deallocateEPvmm 11do_is_equalERKNS_15memory_resourceE",
    ),
    (
        "St3pmr21__new_delete_resource St3pmr15__null_resource St3pmr25monotonic_buffer_resource",
        "St3pmr15memory_resource",
        "",
    ),
    ("{time_put}", "St6locale5facet", "D1Ev D0Ev 6do_putES3_RSt8ios_basecPK2tmcc"),
    ("St15__library_owner", "", "D1Ev D0Ev 10_M_disposeEv 10_M_destroyEv 14_M_get_deleterERKSt9type_info"),
    ("St26__filesystem_error_details St16__directory_walk", "St15__library_owner", ""),
    ("{ios} L{ios}", "St8ios_base", ""),
    (
        "{streambuf} L{streambuf}",
        "",
        "D1Ev D0Ev 5imbueERKSt6locale 6setbufEP{c}l 7seekoffE{offset}{mode} 7seekposE{position}{mode} 4syncEv \
         9showmanycEv 6xsgetnEP{c}l 9underflowEv 5uflowEv 9pbackfailE{int} 6xsputnEPK{c}l 8overflowE{int}",
    ),
    ("{stringbuf} {filebuf} {stdiobuf}", "{streambuf}", ""),
    ("L{stringbuf} L{filebuf} L{stdiobuf}", "L{streambuf}", ""),
    ("St9type_info", "", "D1Ev D0Ev 14__is_pointer_pEv 15__is_function_pEv 10__do_catchEv 11__do_upcastEv"),
    (
        "10__cxxabiv117__class_type_info 10__cxxabiv123__fundamental_type_info 10__cxxabiv116__enum_type_info \
         10__cxxabiv117__array_type_info 10__cxxabiv120__function_type_info 10__cxxabiv117__pbase_type_info",
        "St9type_info",
        "",
    ),
    ("10__cxxabiv120__si_class_type_info 10__cxxabiv121__vmi_class_type_info", "10__cxxabiv117__class_type_info", ""),
    (
        "10__cxxabiv119__pointer_type_info 10__cxxabiv129__pointer_to_member_type_info",
        "10__cxxabiv117__pbase_type_info",
        "",
    ),
];

/// The classes that describe types.
pub(super) const FUNDAMENTAL: &str = "10__cxxabiv123__fundamental_type_info";
pub(super) const NO_BASES: &str = "10__cxxabiv117__class_type_info";
pub(super) const ONE_BASE: &str = "10__cxxabiv120__si_class_type_info";
pub(super) const ANY_BASES: &str = "10__cxxabiv121__vmi_class_type_info";
pub(super) const POINTER: &str = "10__cxxabiv119__pointer_type_info";
pub(super) const MEMBER_POINTER: &str = "10__cxxabiv129__pointer_to_member_type_info";
pub(super) const FUNCTION: &str = "10__cxxabiv120__function_type_info";

const FUNDAMENTAL_TYPES: &str = "a b c d e f g h i j l m n o s t v w x y Dd De Df Di Dn Ds Du";

/// What fills a slot that has no model.
const MISSING: &str = "__cxa_unmodelled_virtual";

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[
            on_linux64("__cxa_pure_virtual", sig!(fn()), |c| {
                Err(c.misuse(format_args!("is reached: a pure virtual function was called")).into())
            }),
            on_linux64("__cxa_deleted_virtual", sig!(fn()), |c| {
                Err(c.misuse(format_args!("is reached: a deleted virtual function was called")).into())
            }),
            on_linux64(MISSING, sig!(fn()), |c| {
                Err(c.guest.unsupported(format_args!("this virtual function of the C++ library")).into())
            }),
        ],
    ),
    ("St6thread6_State St6locale5facet St3_V214error_category", &[on_linux64("D1Ev", sig!(fn(Ptr)), nothing)]),
];

#[derive(Clone)]
struct LibraryClass {
    name: String,
    base: Option<String>,
    slots: String,
}

fn all() -> &'static [LibraryClass] {
    static ALL: std::sync::LazyLock<Vec<LibraryClass>> = std::sync::LazyLock::new(|| {
        let group = |&(names, base, slots): &(&'static str, &'static str, &'static str)| {
            let base = (!base.is_empty()).then(|| expand(base));
            names.split_ascii_whitespace().map(move |name| LibraryClass {
                name: expand(name),
                base: base.clone(),
                slots: expand_for(CharType::of(name), slots),
            })
        };
        CLASSES.iter().flat_map(group).collect()
    });
    &ALL
}

/// A class and its bases, nearest first.
fn lineage(name: &str) -> impl Iterator<Item = &'static LibraryClass> {
    let named = |name: &str| all().iter().find(|class| class.name == name);
    std::iter::successors(named(name), move |class| named(class.base.as_ref()?))
}

/// A class's name as a type: unless it lies directly in `std`, it is enclosed in `N` and `E`.
pub(super) fn type_name(class: &str) -> String {
    let Some(rest) = class.strip_prefix("St") else {
        return if class.starts_with('S') { class.to_owned() } else { format!("N{class}E") };
    };
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let after = &rest[digits + rest[..digits].parse().unwrap_or(0)..];
    if after.starts_with(|next: char| next.is_ascii_digit()) { format!("N{class}E") } else { class.to_owned() }
}

/// Gives every class its deleting destructor.
pub(super) fn declare_deleting_destructors(library: &mut Library) {
    for class in all() {
        library.add(deleting_destructor(&class.name));
    }
}

pub(super) fn deleting_destructor(class: &str) -> LibraryFunction {
    LibraryFunction::new(
        format!("_ZN{class}D0Ev"),
        "",
        on_linux64("", sig!(fn(Ptr)), destroy_and_delete).calling_back(),
    )
}

fn destroy_and_delete(c: &mut Call<'_>) -> LibraryResult {
    let this = c.pointer(0)?;
    let destructor = c.virtual_function(this, 0)?;
    c.call_back(destructor, vec![address(this)], move |c, _| {
        let delete = operator_named(c, "_ZdlPv")?;
        c.hand_over(delete, vec![address(this)])
    })
}

/// The virtual table or `type_info` that a symbol names.
pub(super) fn variable(c: &mut Call<'_>, symbol: &str) -> Result<Option<Pointer>, Stop> {
    let Some((kind, name)) = symbol.split_at_checked(4).filter(|(kind, _)| kind.starts_with("_ZT")) else {
        return Ok(None);
    };
    let class = all().iter().find(|class| type_name(&class.name) == name);

    let pointee = name.strip_prefix("PK").or(name.strip_prefix('P')).unwrap_or(name);
    Ok(Some(match (kind, class) {
        ("_ZTV", Some(class)) => virtual_table(c, &class.name)?.offset((2 * WORD).wrapping_neg()),
        ("_ZTI", Some(class)) => type_info(c, &class.name)?,
        ("_ZTI", None) if FUNDAMENTAL_TYPES.split(' ').any(|it| it == pointee) => builtin_type_info(c, name)?,
        _ => return Ok(None),
    }))
}

/// The constant table of words that `symbol` names. `contents` may refer to the table itself.
pub(super) fn constant_table(
    c: &mut Call<'_>,
    symbol: &str,
    length: usize,
    contents: impl FnOnce(&mut Call<'_>) -> Result<Vec<Pointer>, Stop>,
) -> Result<Pointer, Stop> {
    if let Some(&table) = c.state.get::<Symbols>().addresses.get(symbol) {
        return Ok(table);
    }
    let table = c.guest.define_variable(symbol, length as u64 * WORD, WORD)?;
    c.state.get_mut::<Symbols>().addresses.insert(symbol.to_owned(), table);
    let words = contents(c)?;
    c.store_pointers(table, &words)?;
    c.guest.make_constant(table);
    Ok(table)
}

/// A word of a table that is no pointer.
pub(super) fn number(value: i64) -> Pointer {
    Pointer::from_address(value as u64)
}

/// What the objects of a class point to: the first slot of its virtual table.
pub(super) fn virtual_table(c: &mut Call<'_>, class: &str) -> Result<Pointer, Stop> {
    if let Some(&first_slot) = c.state.get::<Symbols>().addresses.get(class) {
        return Ok(first_slot);
    }
    let name = expand(class);
    let slots = lineage(&name).map(|class| &class.slots).find(|slots| !slots.is_empty());
    let slots: Vec<_> = slots.into_iter().flat_map(|slots| slots.split_ascii_whitespace()).collect();
    let table = constant_table(c, &format!("_ZTV{}", type_name(&name)), 2 + slots.len(), |c| {
        let mut words = vec![number(0), type_info(c, &name)?];
        for slot in &slots {
            let mut overriders = lineage(&name)
                .flat_map(|class| ["", "K"].map(|qualifier| format!("_ZN{qualifier}{}{slot}", class.name)));
            let member = overriders.find(|member| (c.state.get::<Symbols>().find_function)(member).is_some());
            words.push(c.library_function(member.as_deref().unwrap_or(MISSING))?);
        }
        Ok(words)
    })?;
    c.state.get_mut::<Symbols>().addresses.insert(class.to_owned(), table.offset(2 * WORD));
    Ok(table.offset(2 * WORD))
}

/// Makes `object` one of this class, as constructors and destructors do.
pub(super) fn set_class(c: &mut Call<'_>, object: Pointer, class: &str) -> Result<(), Stop> {
    let table = virtual_table(c, class)?;
    c.store_pointer(object, table)
}

pub(super) fn type_info(c: &mut Call<'_>, class: &str) -> Result<Pointer, Stop> {
    let class = expand(class);
    match lineage(&class).nth(1) {
        Some(base) => describe(c, &type_name(&class), ONE_BASE, 1, |c| Ok(vec![type_info(c, &base.name)?])),
        None => describe(c, &type_name(&class), NO_BASES, 0, |_| Ok(Vec::new())),
    }
}

fn builtin_type_info(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    let Some(pointee) = name.strip_prefix('P') else { return describe(c, name, FUNDAMENTAL, 0, |_| Ok(Vec::new())) };
    let qualifiers = number(pointee.starts_with('K').into());
    describe(c, name, POINTER, 2, |c| Ok(vec![qualifiers, builtin_type_info(c, pointee.trim_start_matches('K'))?]))
}

/// The `type_info` of a type: an object of class `kind`, whose name is followed by `count` words of `details`.
pub(super) fn describe(
    c: &mut Call<'_>,
    name: &str,
    kind: &str,
    count: usize,
    details: impl FnOnce(&mut Call<'_>) -> Result<Vec<Pointer>, Stop>,
) -> Result<Pointer, Stop> {
    constant_table(c, &format!("_ZTI{name}"), 2 + count, |c| {
        let mut words = vec![virtual_table(c, kind)?, c.constant_text(name.as_bytes())?];
        words.extend(details(c)?);
        Ok(words)
    })
}
