//! Lets one scope record an access for all those around it. The reference engine never does.
//!
//! A pointer is mostly handed down from call to call, and used only by the innermost. An object's *line* is its oldest
//! scopes, for as long as each is based on the one before, and none has seen an access that is not based on it. No access
//! through all of them can clash with an earlier one, so only the last of them need record it. What a scope of the line
//! has seen is then its own record together with those of the later ones.
//!
//! A scope passes its record outwards as it leaves the line. It leaves when it ends, and before it hears of an access that is
//! not based on it, or that not all of the line would record. A scope that must know which bytes are written has no later one in the line.

use llvet_report::Mode;

use super::{Route, Scope};
use crate::model::{Permission, Style};

/// How many of an object's scopes are in its line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line(usize);

impl Line {
    /// Adds the newest scope if all the others are in the line, and it can follow them. Its key has `permission`.
    #[inline(always)]
    pub fn offer(&mut self, scopes: &mut [Scope], permission: Permission) {
        let Some((newest, older)) = scopes.split_last_mut().filter(|(_, older)| older.len() == self.0) else { return };
        let outer_permission = match older.last() {
            None => Permission::Full,
            Some(last) if last.generation == newest.parent && !last.awaits_writes() => last.line_permission,
            Some(_) => return,
        };
        newest.line_permission = newest.promises.permission().min(outer_permission).min(permission);
        self.0 += 1;
    }

    /// Leaves in it only the scopes that an access is based on, and that cannot object to it. `owner` is the innermost of
    /// `scopes` that it is based on, or zero.
    #[inline(always)]
    pub fn prepare_for(&mut self, scopes: &mut [Scope], mut owner: u32, mode: Mode, style: Style) {
        if self.0 == 0 {
            return;
        }
        scopes[self.0..].iter().rev().for_each(|scope| _ = scope.route(&mut owner));
        while let Some(last) = scopes[..self.0].last() {
            let is_based = last.route(&mut owner) == Route::Based;
            if is_based && last.speaks_for_line(mode) && (style.is_ordinary() || !last.awaits_writes()) {
                return;
            }
            self.release_last(scopes);
        }
    }

    /// Leaves in it at most `length` scopes. Those that leave have all of their record.
    #[inline(always)]
    pub fn shorten_to(&mut self, length: usize, scopes: &mut [Scope]) {
        while self.0 > length {
            self.release_last(scopes);
        }
    }

    #[inline(never)]
    fn release_last(&mut self, scopes: &mut [Scope]) {
        self.0 -= 1;
        scopes[self.0].line_permission = Permission::Nothing;
        if let [.., outer, last] = &mut scopes[..=self.0] {
            outer.accessed.take_from(&mut last.accessed.clone());
        }
    }

    /// Takes out the scope at `index`, which is ending, and any later ones.
    #[inline(always)]
    pub fn end_scope(&mut self, index: usize, scopes: &mut [Scope]) {
        self.shorten_to(index + 1, scopes);
        if self.0 > index {
            self.0 = index;
            if let [.., outer, last] = &mut scopes[..=index] {
                outer.accessed.take_from(&mut last.accessed);
            }
        }
    }
}
