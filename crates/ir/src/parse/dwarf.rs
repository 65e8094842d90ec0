//! The bare words that debug info may use: DWARF's constants and LLVM's own flags.

/// A set of words with a common prefix.
pub(crate) struct Vocabulary {
    /// What an error calls one of them.
    pub description: &'static str,
    /// The largest number that may be written instead, if one may.
    pub max: Option<u32>,
    prefix: &'static str,
    /// Separated by spaces. A final `#` stands for each of 0 to 31.
    words: &'static str,
}

impl Vocabulary {
    pub fn contains(&self, word: &str) -> bool {
        let Some(word) = word.strip_prefix(self.prefix) else { return false };
        self.words.split(' ').any(|known| match known.strip_suffix('#') {
            Some(stem) => word.strip_prefix(stem).is_some_and(|number| matches!(number.parse::<u8>(), Ok(0..32))),
            None => known == word,
        })
    }
}

pub(super) static TAGS: Vocabulary = Vocabulary {
    description: "a DWARF tag",
    max: Some(0xffff),
    prefix: "DW_TAG_",
    words: "ALTIUM_circ_type ALTIUM_mwa_circ_type ALTIUM_rev_carry_type ALTIUM_rom APPLE_property \
        BORLAND_Delphi_dynamic_array BORLAND_Delphi_set BORLAND_Delphi_string BORLAND_Delphi_variant \
        BORLAND_property GHS_namespace GHS_template_templ_param GHS_using_declaration GHS_using_namespace \
        GNU_BINCL GNU_EINCL GNU_call_site GNU_call_site_parameter GNU_formal_parameter_pack \
        GNU_template_parameter_pack GNU_template_template_param LLVM_annotation LLVM_ptrauth_type MIPS_loop \
        PGI_interface_block PGI_kanji_type SUN_class_template SUN_codeflags SUN_dtor SUN_dtor_info \
        SUN_f90_interface SUN_fortran_vax_structure SUN_function_template SUN_hi SUN_indirect_inheritance \
        SUN_memop_info SUN_omp_child_func SUN_rtti_descriptor SUN_struct_template SUN_union_template UPC_relaxed \
        UPC_shared_type UPC_strict_type access_declaration array_type atomic_type base_type call_site \
        call_site_parameter catch_block class_template class_type coarray_type common_block common_inclusion \
        compile_unit condition const_type constant dwarf_procedure dynamic_type entry_point enumeration_type \
        enumerator file_type formal_parameter format_label friend function_template generic_subrange \
        immutable_type imported_declaration imported_module imported_unit inheritance inlined_subroutine \
        interface_type label lexical_block member module namelist namelist_item namespace null packed_type \
        partial_unit pointer_type ptr_to_member_type reference_type restrict_type rvalue_reference_type set_type \
        shared_type skeleton_unit string_type structure_type subprogram subrange_type subroutine_type \
        template_alias template_type_parameter template_value_parameter thrown_type try_block type_unit typedef \
        union_type unspecified_parameters unspecified_type variable variant variant_part volatile_type with_stmt",
};

pub(super) static ENCODINGS: Vocabulary = Vocabulary {
    description: "a DWARF encoding",
    max: Some(0xff),
    prefix: "DW_ATE_",
    words: "ASCII HP_complex_float HP_complex_float128 HP_float128 HP_floathpintel HP_imaginary_float128 \
        HP_imaginary_float90 UCS UTF address boolean complex_float decimal_float edited float imaginary_float \
        numeric_string packed_decimal signed signed_char signed_fixed unsigned unsigned_char unsigned_fixed",
};

pub(super) static LANGUAGES: Vocabulary = Vocabulary {
    description: "a DWARF language",
    max: Some(0xffff),
    prefix: "DW_LANG_",
    words: "Ada2005 Ada2012 Ada83 Ada95 Assembly BLISS BORLAND_Delphi C C11 C17 C89 C99 CPP_for_OpenCL C_plus_plus \
        C_plus_plus_03 C_plus_plus_11 C_plus_plus_14 C_plus_plus_17 C_plus_plus_20 C_sharp Cobol74 Cobol85 \
        Crystal D Dylan Fortran03 Fortran08 Fortran18 Fortran77 Fortran90 Fortran95 GLSL GLSL_ES \
        GOOGLE_RenderScript Go HIP HLSL Haskell Hylo Java Julia Kotlin Metal Mips_Assembler Modula2 Modula3 Mojo \
        Move OCaml ObjC ObjC_plus_plus OpenCL OpenCL_CPP PLI Pascal83 Python RenderScript Ruby Rust SYCL Swift \
        UPC Zig Algol68 C23 C_plus_plus_23 Elixir Erlang Fortran23 Gleam Nim Odin P4 V",
};

pub(super) static LANGUAGE_NAMES: Vocabulary = Vocabulary {
    description: "a DWARF language name",
    max: Some(0xffff),
    prefix: "DW_LNAME_",
    words: "Ada Assembly BLISS C CPP_for_OpenCL C_plus_plus C_sharp Cobol Crystal D Dylan Fortran GLSL GLSL_ES Go \
        HLSL Haskell Hylo Java Julia Kotlin Metal Modula2 Modula3 Mojo Move OCaml ObjC ObjC_plus_plus OpenCL_C \
        OpenCL_CPP PLI Pascal Python RenderScript Ruby Rust SYCL Swift UPC Zig Algol68 Elixir Erlang Gleam Nim Odin P4 V",
};

pub(super) static DIALECTS: Vocabulary =
    Vocabulary { description: "a language dialect", max: Some(2), prefix: "DW_LLVM_LANG_DIALECT_", words: "simt tile" };

pub(super) static CONVENTIONS: Vocabulary = Vocabulary {
    description: "a DWARF calling convention",
    max: Some(0xff),
    prefix: "DW_CC_",
    words: "BORLAND_fastcall BORLAND_msfastcall BORLAND_msreturn BORLAND_pascal BORLAND_safecall BORLAND_stdcall \
        BORLAND_thiscall GDB_IBM_OpenCL GNU_borland_fastcall_i386 GNU_renesas_sh LLVM_AAPCS LLVM_AAPCS_VFP \
        LLVM_DeviceKernel LLVM_IntelOclBicc LLVM_M68kRTD LLVM_PreserveAll LLVM_PreserveMost LLVM_PreserveNone \
        LLVM_RISCVVLSCall LLVM_RISCVVectorCall LLVM_SpirFunction LLVM_Swift LLVM_SwiftTail LLVM_Win64 \
        LLVM_X86RegCall LLVM_X86_64SysV LLVM_vectorcall nocall normal pass_by_reference pass_by_value program",
};

pub(super) static OPERATIONS: Vocabulary = Vocabulary {
    description: "a DWARF operation or a number",
    max: None,
    prefix: "DW_OP_",
    words: "APPLE_uninit GNU_addr_index GNU_const_index GNU_entry_value GNU_implicit_pointer GNU_push_tls_address \
        HP_fltconst4 HP_fltconst8 HP_is_value HP_mod_range HP_tls HP_unmod_range INTEL_bit_piece LLVM_arg \
        LLVM_convert LLVM_entry_value LLVM_extract_bits_sext LLVM_extract_bits_zext LLVM_fragment \
        LLVM_implicit_pointer LLVM_tag_offset LLVM_user PGI_omp_thread_num WASM_location WASM_location_int abs \
        addr addrx and bit_piece bra breg# bregx call2 call4 call_frame_cfa call_ref const1s const1u const2s \
        const2u const4s const4u const8s const8u const_type consts constu constx convert deref deref_size \
        deref_type div drop dup entry_value eq fbreg form_tls_address ge gt implicit_pointer implicit_value le \
        lit# lt minus mod mul ne neg nop not or over pick piece plus plus_uconst push_object_address reg# \
        regval_type regx reinterpret rot shl shr shra skip stack_value swap xderef xderef_size xderef_type xor",
};

pub(super) static VIRTUALITIES: Vocabulary = Vocabulary {
    description: "a DWARF virtuality",
    max: Some(2),
    prefix: "DW_VIRTUALITY_",
    words: "none virtual pure_virtual",
};

pub(super) static MACRO_KINDS: Vocabulary = Vocabulary {
    description: "a DWARF macro kind",
    max: Some(0xff),
    prefix: "DW_MACINFO_",
    words: "define undef start_file end_file vendor_ext",
};

pub(super) static ENUM_KINDS: Vocabulary =
    Vocabulary { description: "an enum kind", max: Some(1), prefix: "DW_APPLE_ENUM_KIND_", words: "Closed Open" };

pub(super) static FLAGS: Vocabulary = Vocabulary {
    description: "a debug info flag",
    max: None,
    prefix: "DIFlag",
    words: "AllCallsDescribed AppleBlock Artificial BigEndian BitField EnumClass Explicit ExportSymbols FwdDecl \
        IndirectVirtualBase IntroducedVirtual LValueReference LittleEndian MultipleInheritance NameIsSimplified \
        NoReturn NonTrivial ObjcClassComplete ObjectPointer Private Protected Prototyped Public RValueReference \
        ReservedBit4 SingleInheritance StaticMember Thunk TypePassByReference TypePassByValue Vector Virtual \
        VirtualInheritance Zero",
};

pub(super) static SUBPROGRAM_FLAGS: Vocabulary = Vocabulary {
    description: "a subprogram flag",
    max: None,
    prefix: "DISPFlag",
    words: "Definition Deleted Elemental LocalToUnit MainSubprogram ObjCDirect Optimized Pure PureVirtual Recursive \
        Virtual Zero",
};

pub(super) static CHECKSUMS: Vocabulary =
    Vocabulary { description: "a checksum kind", max: None, prefix: "CSK_", words: "MD5 SHA1 SHA256" };

pub(super) static EMISSION_KINDS: Vocabulary = Vocabulary {
    description: "an emission kind",
    max: Some(3),
    prefix: "",
    words: "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly",
};

pub(super) static NAME_TABLE_KINDS: Vocabulary =
    Vocabulary { description: "a name table kind", max: Some(3), prefix: "", words: "Default GNU None Apple" };

pub(super) static FIXED_POINT_KINDS: Vocabulary =
    Vocabulary { description: "a fixed-point kind", max: Some(2), prefix: "", words: "Binary Decimal Rational" };
