//! The few of clang's flags that llvet must know. All others go to clang as they are.

use std::ffi::OsString;

/// The flags whose value is the next word.
const TAKE_A_VALUE: &str = "-A -B -D -F -G -I -L -MF -MJ -MQ -MT -T -Tbss -Tdata -Ttext -U -Xanalyzer -Xassembler -Xclang \
    -Xlinker -Xpreprocessor -arch -cxx-isystem -dependency-dot -dependency-file -dumpdir -e -fdebug-compilation-dir \
    -idirafter -iframework -imacros -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after \
    -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -l -mllvm -resource-dir -rpath -serialize-diagnostics \
    -specs -stdlib++-isystem -target -u -working-directory -z --config --define-macro --for-linker --force-link --imacros \
    --include --include-directory --library-directory --param --prefix --serialize-diagnostics --std --stdlib --sysroot \
    --undefine-macro";

/// With one of these, clang makes neither an object nor a program. In all these lists, a last `*` stands for anything.
const MAKE_SOMETHING_ELSE: &str = "-### -E -M -MM -S -dumpfullversion -dumpmachine -dumpspecs -dumpversion -emit-ast \
    -emit-llvm -fsyntax-only -help -print-* --analyze --assemble --help* --precompile --preprocess --print-* --version";

/// Link-time optimisation would leave no native object. The others instrument native code, and need a runtime for it.
const LEFT_OUT: &str = "-flto -flto=* -flto-* -ffat-lto-objects -fembed-bitcode* -fwhole-program-vtables \
    -fvirtual-function-elimination -fsplit-lto-unit -coverage --coverage -fcoverage-mapping -fcoverage-mcdc \
    -fcs-profile-generate* -fprofile-arcs -fprofile-generate* -fprofile-instr-generate* -ftest-coverage -p -pg \
    -fsanitize-coverage* -shared-libasan -shared-libsan -static-libasan -static-libsan";

/// These write files or messages, which one compilation of a source has already, or they hide where a source is.
const ONLY_FOR_NATIVE_CODE: &str = "-H -MD -MF* -MG -MJ* -MMD -MP -MQ* -MT* -MV -Wp,-M* -c -dependency-* -fdebug-compilation-dir* \
    -fdebug-prefix-map=* -ffile-compilation-dir=* -fsave-optimization-record* -fstack-usage -ftime-report* -ftime-trace* \
    -gsplit-dwarf* -save-stats* -save-temps* -serialize-diagnostics -v --compile --save-temps* --serialize-diagnostics \
    --verbose --write-dependencies --write-user-dependencies";

/// The sanitizers that are not UBSan's. llvet does their work, or has no runtime for them.
const REPLACED_SANITIZERS: &str = "address cfi* dataflow fuzzer* hwaddress kcfi kernel-* leak memory memtag* numerical \
    pointer-compare pointer-subtract realtime safe-stack scudo shadow-call-stack thread type";

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|pattern| match pattern.strip_suffix('*') {
        Some(prefix) => word.starts_with(prefix),
        None => word == pattern,
    })
}

pub(super) fn takes_a_value(name: &str) -> bool {
    is_listed(TAKE_A_VALUE, name)
}

/// A flag, with its value if that is a word of its own.
#[derive(Clone)]
pub(super) struct Flag {
    pub name: OsString,
    pub value: Option<OsString>,
}

impl Flag {
    /// Whether it is in a list of names, each of which may end in `*`.
    pub fn is(&self, list: &str) -> bool {
        is_listed(list, &self.name.to_string_lossy())
    }

    pub fn makes_something_else(&self) -> bool {
        self.is(MAKE_SOMETHING_ELSE) || self.linker_words().iter().any(|word| word == "--version" || word == "--help")
    }

    /// The sanitizers that it turns on.
    pub fn sanitizers(&self) -> Vec<&str> {
        let list = self.name.to_str().and_then(|name| name.strip_prefix("-fsanitize="));
        list.into_iter().flat_map(|list| list.split(',')).collect()
    }

    /// What it hands to the linker.
    pub fn linker_words(&self) -> Vec<String> {
        match (self.name.to_string_lossy().strip_prefix("-Wl,"), &self.value) {
            (Some(list), _) => list.split(',').map(String::from).collect(),
            (None, Some(value)) if self.is("-Xlinker --for-linker") => vec![value.to_string_lossy().into_owned()],
            _ => Vec::new(),
        }
    }

    fn words(&self) -> Vec<OsString> {
        [self.name.clone()].into_iter().chain(self.value.clone()).collect()
    }

    /// The words that stand for it when native code is compiled or linked.
    pub fn for_native_code(&self) -> Vec<OsString> {
        if self.is(LEFT_OUT) || self.is("-fsanitize* -fno-sanitize*") { Vec::new() } else { self.words() }
    }

    /// The words that stand for it when IR is compiled.
    pub fn for_ir(&self) -> Vec<OsString> {
        if self.is(LEFT_OUT) || self.is(ONLY_FOR_NATIVE_CODE) {
            return Vec::new();
        }
        if self.is("-fsanitize=*") {
            let kept = self.sanitizers().into_iter().filter(|name| !is_listed(REPLACED_SANITIZERS, name));
            return kept.map(|name| format!("-fsanitize={name}").into()).collect();
        }
        match self.name.to_str().and_then(|name| name.strip_prefix("-ffile-prefix-map=")) {
            Some(map) => vec![format!("-fmacro-prefix-map={map}").into()],
            None => self.words(),
        }
    }
}
