//! The data model: what a module is, apart from how it is written.

/// Defines an enum whose variants are spelled by keywords, with conversions both ways.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// How the text spells it.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            /// The variant that `keyword` spells.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}

mod aggregate;
mod attribute;
mod attribute_set;
mod constant;
mod constraint;
mod convention;
mod data_layout;
mod entities;
mod function;
mod global;
mod instruction;
mod interner;
mod layout;
mod metadata;
mod module;
mod operands;
mod operators;
mod symbol;
mod type_layout;
mod types;
mod typing;

pub use attribute::*;
pub use attribute_set::*;
pub use constant::*;
pub use constraint::*;
pub use convention::*;
pub use data_layout::*;
pub use entities::*;
pub use function::*;
pub use global::*;
pub use instruction::*;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use operators::*;
pub use symbol::*;
pub use type_layout::*;
pub use types::*;
