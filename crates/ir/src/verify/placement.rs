//! Checks one set of attributes by itself, so that a builder can refuse it at once.

use super::attributes::{EXCLUSIVE, Position, check_exclusive, check_positions, suits_type};
use super::show_type;
use crate::findings::Finding;
use crate::{AttributeSet, Module, Type};

/// Whether `set` may stand at `position`, on a value of type `ty`. The rules that need more are left to [`super::verify`].
pub fn verify_placement(module: &Module, set: AttributeSet, position: Position, ty: Type) -> Result<(), Box<Finding>> {
    let attributes = &module[set];
    check_positions(attributes, position)?;
    if position == Position::Function {
        return Ok(());
    }
    for kind in attributes.iter().map(|attribute| attribute.kind()) {
        ensure!(suits_type(module, kind, ty), AttributeType, "`{kind}` does not apply to {}", show_type(module, ty));
    }
    EXCLUSIVE.iter().try_for_each(|group| check_exclusive(attributes, group))
}
