//! The names that the language defines: primops, which become instructions, and the functions of the runtime.

macro_rules! primitives {
    ($(#[$meta:meta])* $name:ident { $($variant:ident $text:literal $arity:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant,)*
        }

        impl $name {
            /// Each one with its name and its number of arguments, in the order of the variants.
            pub const ALL: &[(Self, &str, usize)] = &[$((Self::$variant, $text, $arity)),*];
        }
    };
}

primitives! {
    Primop {
        IntAdd "IntAdd" 2, IntSub "IntSub" 2, IntMul "IntMul" 2, IntNeg "IntNeg" 1, IntDiv "IntDiv" 2,
        IntMod "IntMod" 2, IntLt "IntLt" 2, IntLte "IntLte" 2, UIntLt "UIntLt" 2, IntEq "IntEq" 2, IntNEq "IntNEq" 2,
        Boxed "Boxed" 1, StrSize "StrSize" 1, StrSub "StrSub" 2, RefNew "RefNew" 1, RefDeref "RefDeref" 1,
        RefAssign "RefAssign" 2,
    }
}

primitives! {
    /// Its symbol is `_langf_` and its name.
    Runtime {
        Print "print" 1, Concat "concat" 2, IntToString "intToString" 1, Chr "chr" 1, Arguments "arguments" 0,
        Exit "exit" 1, Fail "fail" 1,
    }
}

impl Runtime {
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn may_collect(self) -> bool {
        !matches!(self, Self::Print | Self::Exit | Self::Fail)
    }
}
