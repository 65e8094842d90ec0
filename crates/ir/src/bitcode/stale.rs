//! What LLVM brings up to date as it reads bitcode, though not as it reads text.
//!
//! A front end may hand a new LLVM an old data layout, and that LLVM writes it out as it is. Its tools then use the
//! newer layout, so that is what the file means. A producer from before a change keeps its own layout, as text does.

use super::Producer;
use crate::{Access, Attribute, AttributeKind, Function, MemoryEffects, Module};

/// The pointers of Microsoft's `__ptr32` and `__ptr64`.
const MIXED_POINTERS: [&str; 3] = ["p270:32:32", "p271:32:32", "p272:64:64"];

/// The layout that the tools of `producer` use for a module that states `layout`.
pub(super) fn data_layout(layout: &str, triple: &str, producer: &Producer) -> String {
    let mut items: Vec<&str> = layout.split('-').collect();
    let since = |release| !producer.is_before(release);
    let architecture = triple.split('-').next().unwrap_or_default();
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
    let is_32_bit_x86 = matches!(architecture.as_bytes(), [b'i', b'3'..=b'9', b'8', b'6']);
    if is_32_bit_x86 || is(&["x86_64", "amd64"]) {
        if since(10) {
            add_mixed_pointers(&mut items, since(20));
        }
        if since(18) && !triple.contains("elfiamcu") {
            align_i128(&mut items);
        }
        if since(15) && is_32_bit_x86 && triple.contains("-windows-msvc") {
            replace(&mut items, "f80:32", "f80:128");
        }
    } else if is(&["aarch64", "arm64"]) && !layout.is_empty() {
        if since(19) && !items.contains(&"Fn32") {
            items.push("Fn32");
        }
        if since(20) {
            add_mixed_pointers(&mut items, true);
        }
    } else if is(&["riscv64", "loongarch64"]) && since(16) {
        replace(&mut items, "n64", "n32:64");
    } else if is(&["sparc", "mips64", "powerpc64", "ppc64", "wasm"]) && since(20) && !items.contains(&"i128:128") {
        let after_i64 = items.iter().position(|&item| item == "i64:64").filter(|_| !items.contains(&"m:m"));
        after_i64.into_iter().for_each(|index| items.insert(index + 1, "i128:128"));
    }
    items.join("-")
}

fn replace(items: &mut [&str], old: &str, new: &'static str) {
    items.iter_mut().filter(|item| **item == old).for_each(|item| *item = new);
}

/// They follow the mangling and any 32-bit pointer. At first, they were added only before a 64-bit number.
fn add_mixed_pointers(items: &mut Vec<&str>, before_anything: bool) {
    let index = if items.get(2) == Some(&"p:32:32") { 3 } else { 2 };
    let is_usual = |next: &&str| before_anything || next.starts_with("i64:") || next.starts_with("f64:");
    let has_mangling = items.get(1).is_some_and(|item| item.starts_with("m:"));
    if has_mangling && items.get(index).is_some_and(is_usual) && !items.contains(&MIXED_POINTERS[0]) {
        items.splice(index..index, MIXED_POINTERS);
    }
}

/// It follows the mangling, pointers and integers, if those all come first.
fn align_i128(items: &mut Vec<&str>) {
    let is_early = |item: &&str| item.starts_with(['m', 'p', 'i']);
    let index = 1 + items[1..].iter().take_while(|item| is_early(item)).count();
    if items[0] == "e" && !items.contains(&"i128:128") && !items[index..].iter().any(is_early) {
        items.insert(index, "i128:128");
    }
}

/// Replaces the two attributes that came before `"frame-pointer"`.
pub(super) fn frame_pointer(module: &mut Module, attributes: &mut Vec<Attribute>) {
    let (mut everywhere, mut in_callers) = (None, false);
    attributes.retain(|attribute| {
        let &Attribute::String { key, value } = attribute else { return true };
        match &module[key] {
            b"no-frame-pointer-elim" => everywhere = Some(&module[value] == b"true"),
            b"no-frame-pointer-elim-non-leaf" => in_callers = true,
            _ => return true,
        }
        false
    });
    let value = match (everywhere, in_callers) {
        (Some(true), _) => "all",
        (_, true) => "non-leaf",
        (Some(false), false) => "none",
        (None, false) => return,
    };
    let [key, value] = ["frame-pointer", value].map(|text| module.symbols.intern(text));
    attributes.push(Attribute::String { key, value });
}

/// LLVM gives an intrinsic its own attributes again, and so forgets those that passes have inferred.
pub(super) fn intrinsic_attributes(module: &mut Module, intrinsic: &mut Function) {
    let set = intrinsic.attributes.function;
    // Passes infer `nofree` and `nosync` from `memory(none)`. Where they are LLVM's own, `willreturn` comes with them.
    let is_bare =
        !module[set].has(AttributeKind::WillReturn) && module[set].memory() == MemoryEffects::uniform(Access::None);
    intrinsic.attributes.function = module.filter_attributes(set, |attribute| match attribute.kind() {
        AttributeKind::MustProgress => false,
        AttributeKind::NoFree | AttributeKind::NoSync => !is_bare,
        _ => true,
    });
}
