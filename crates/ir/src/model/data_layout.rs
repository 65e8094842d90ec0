//! The `target datalayout` string: byte order, pointer sizes and alignments (LangRef, "Data Layout").

use std::collections::BTreeMap;

use crate::Align;

/// The layout of x86-64 Linux, which applies to a module that states none.
pub const DEFAULT_DATA_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// The two alignments that a layout gives a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignments {
    /// The one that the ABI requires.
    pub abi: Align,
    /// The one used where there is a choice.
    pub preferred: Align,
}

impl Alignments {
    fn natural(bits: u64) -> Self {
        let align = Align::at_least(bits.div_ceil(8));
        Self { abi: align, preferred: align }
    }
}

/// How the pointers of one address space are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    /// The width of a pointer.
    pub bits: u32,
    /// The width of address arithmetic.
    pub index_bits: u32,
    /// Its alignments.
    pub align: Alignments,
}

/// A parsed data layout string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The address space of functions.
    pub program_address_space: u32,
    /// The address space of `alloca`.
    pub alloca_address_space: u32,
    /// The address space in which LLVM creates globals.
    pub globals_address_space: u32,
    /// The natural alignment of the stack, if stated.
    pub stack_align: Option<Align>,
    /// The alignment of function pointers, if stated.
    pub function_pointer_align: Option<Align>,
    /// The least alignments of structs.
    pub aggregate_align: Alignments,
    /// `ve`, from LLVM 23.
    are_vectors_element_aligned: bool,
    non_integral: Vec<u32>,
    all_ones_null: BTreeMap<u32, bool>,
    pointers: BTreeMap<u32, PointerLayout>,
    ints: BTreeMap<u32, Alignments>,
    floats: BTreeMap<u32, Alignments>,
    vectors: BTreeMap<u32, Alignments>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self::parse(DEFAULT_DATA_LAYOUT).expect("the default layout is well formed")
    }
}

impl DataLayout {
    /// Reads a layout string. What it leaves out takes LangRef's default.
    pub fn parse(text: &str) -> Result<Self, String> {
        let natural = |widths: &[u32]| widths.iter().map(|&bits| (bits, Alignments::natural(bits.into()))).collect();
        let mut layout = Self {
            big_endian: false,
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            stack_align: None,
            function_pointer_align: None,
            aggregate_align: Alignments { abi: Align::ONE, preferred: Align::at_least(8) },
            are_vectors_element_aligned: false,
            non_integral: Vec::new(),
            all_ones_null: BTreeMap::new(),
            pointers: [(0, PointerLayout { bits: 64, index_bits: 64, align: Alignments::natural(64) })].into(),
            ints: natural(&[8, 16, 32]),
            floats: natural(&[16, 32, 64, 128]),
            vectors: BTreeMap::new(),
        };
        layout.ints.insert(64, Alignments { abi: Align::at_least(4), preferred: Align::at_least(8) });
        if !text.is_empty() {
            for item in text.split('-') {
                layout.apply(item).map_err(|cause| format!("bad data layout item '{item}': {cause}"))?;
            }
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Result<(), &'static str> {
        let (letter, rest) = item.split_at_checked(1).ok_or("it is empty or not ASCII")?;
        let parts: Vec<&str> = rest.split(':').collect();
        match (letter, parts.as_slice()) {
            ("e" | "E", [""]) => self.big_endian = letter == "E",
            ("P", [space]) => self.program_address_space = address_space(space)?,
            ("A", [space]) => self.alloca_address_space = address_space(space)?,
            ("G", [space]) => self.globals_address_space = address_space(space)?,
            ("S", ["0"]) => self.stack_align = None,
            ("S", [bits]) => self.stack_align = Some(alignment(bits)?),
            ("F", [spec]) => {
                let bits = spec.strip_prefix(['i', 'n']).ok_or("expected 'Fi' or 'Fn'")?;
                self.function_pointer_align = Some(alignment(bits)?);
            }
            ("m", ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]) | ("s", _) => {}
            ("v", ["e"]) => self.are_vectors_element_aligned = true,
            ("n", ["i", spaces @ ..]) if !spaces.is_empty() => {
                for space in spaces {
                    match address_space(space)? {
                        0 => return Err("address space 0 cannot be non-integral"),
                        space => self.non_integral.push(space),
                    }
                }
            }
            ("n", widths) => widths.iter().try_for_each(|bits| size(bits).map(drop))?,
            ("a", ["" | "0", abi, preferred @ ..]) if preferred.len() <= 1 => {
                self.aggregate_align = alignments(if *abi == "0" { "8" } else { abi }, preferred.first())?;
            }
            ("i" | "f" | "v", [bits, abi, preferred @ ..]) if preferred.len() <= 1 => {
                let (bits, align) = (size(bits)?, alignments(abi, preferred.first())?);
                match letter {
                    "i" if bits == 8 && align.abi != Align::ONE => return Err("i8 must be 8-bit aligned"),
                    "i" => self.ints.insert(bits, align),
                    "f" => self.floats.insert(bits, align),
                    _ => self.vectors.insert(bits, align),
                };
            }
            ("p", [head, bits, abi, rest @ ..]) if rest.len() <= 2 => {
                let (bits, align) = (size(bits)?, alignments(abi, rest.first())?);
                let index_bits = rest.get(1).map_or(Ok(bits), |bits| size(bits))?;
                if index_bits > bits {
                    return Err("the index is wider than the pointer");
                }
                let space = self.pointer_head(head)?;
                self.pointers.insert(space, PointerLayout { bits, index_bits, align });
            }
            _ => return Err("unknown letter, or wrong number of parts"),
        }
        Ok(())
    }

    /// Reads the flags, address space and name that follow `p`.
    fn pointer_head(&mut self, head: &str) -> Result<u32, &'static str> {
        let head = head.strip_suffix(')').and_then(|head| head.split_once('(')).map_or(head, |(head, _name)| head);
        let digits = head.trim_start_matches(['u', 'e', 'z', 'o']);
        let flags = &head[..head.len() - digits.len()];
        let space = if digits.is_empty() { 0 } else { address_space(digits)? };
        if flags.contains(['u', 'e']) {
            if space == 0 {
                return Err("address space 0 cannot be non-integral");
            }
            self.non_integral.push(space);
        }
        self.all_ones_null.insert(space, flags.contains('o'));
        Ok(space)
    }

    /// The pointers of `address_space`, which are like those of space 0 unless stated.
    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        *self.pointers.get(&address_space).unwrap_or_else(|| &self.pointers[&0])
    }

    /// Whether the pointers of `address_space` have no stable integer value.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        self.non_integral.contains(&address_space)
    }

    /// Whether `null` has every bit set in `address_space`, which LLVM 23 can state.
    pub fn null_is_all_ones(&self, address_space: u32) -> bool {
        self.all_ones_null.get(&address_space) == Some(&true)
    }

    /// The alignments of an integer: those of the next stated width, or of the widest.
    pub fn int_align(&self, bits: u32) -> Alignments {
        let entry = self.ints.range(bits..).next().or_else(|| self.ints.last_key_value());
        entry.map_or(Alignments::natural(bits.into()), |(_, align)| *align)
    }

    /// The alignments of a floating-point type.
    pub fn float_align(&self, bits: u32) -> Alignments {
        self.floats.get(&bits).copied().unwrap_or(Alignments::natural(bits.into()))
    }

    /// The alignments of a vector of `bits` in all, whose elements have the alignments `element`.
    pub fn vector_align(&self, bits: u64, element: Option<Alignments>) -> Alignments {
        let stated = u32::try_from(bits).ok().and_then(|bits| self.vectors.get(&bits)).copied();
        stated.or(element.filter(|_| self.are_vectors_element_aligned)).unwrap_or(Alignments::natural(bits))
    }
}

fn number_below(text: &str, limit: u32) -> Option<u32> {
    text.parse().ok().filter(|&number| number < limit && !text.starts_with('+'))
}

fn address_space(text: &str) -> Result<u32, &'static str> {
    number_below(text, 1 << 24).ok_or("an address space is a 24-bit number")
}

fn size(text: &str) -> Result<u32, &'static str> {
    number_below(text, 1 << 24).filter(|&bits| bits > 0).ok_or("a size is a non-zero 24-bit number")
}

fn alignment(text: &str) -> Result<Align, &'static str> {
    let bits = number_below(text, 1 << 16).filter(|bits| bits % 8 == 0);
    bits.and_then(|bits| Align::new((bits / 8).into())).ok_or("an alignment is 8 times a power of two, below 65536")
}

fn alignments(abi: &str, preferred: Option<&&str>) -> Result<Alignments, &'static str> {
    let abi = alignment(abi)?;
    let preferred = preferred.map_or(Ok(abi), |bits| alignment(bits))?;
    if preferred < abi {
        return Err("the preferred alignment is less than the ABI's");
    }
    Ok(Alignments { abi, preferred })
}
