//! Whether an access is allowed (LangRef, "Pointer Aliasing Rules", "Object Lifetime" and the `load` instruction).

use std::fmt;
use std::ops::Range;

use llvet_ir::AttributeKind;
use llvet_semantics::{Byte, Context, Provenance, Rule, Stop};

use super::{Key, Life, Location, ObjectKind, Slot, Target};
use crate::machine::{Engine, Machine};
use crate::report::bytes;
use crate::{Pointer, Remark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// An ordinary `load` or `store`: the only kind that an optimiser speculates.
    Plain,
    /// By a memory intrinsic or a library function.
    Bulk,
    Volatile,
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub pointer: Pointer,
    pub length: u64,
    /// The alignment that it claims.
    pub align: u64,
    pub mode: Mode,
    pub style: Style,
}

impl Access {
    pub fn bulk(mode: Mode, pointer: Pointer, length: u64) -> Self {
        Self { pointer, length, align: 1, mode, style: Style::Bulk }
    }

    pub fn writes(&self) -> bool {
        self.mode == Mode::Write
    }

    pub fn addresses(&self) -> Range<u64> {
        self.pointer.address..self.pointer.address.saturating_add(self.length)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} of {}", if self.writes() { "write" } else { "read" }, bytes(self.length))
    }
}

/// Addresses that the read just checked must see as `byte`, whatever they hold.
#[derive(Clone, Debug)]
pub(crate) struct Spoiled {
    pub addresses: Range<u64>,
    pub byte: Byte,
}

/// A longer access to no object ends the run even if its rule is off: there is nothing sensible to go on with.
const LONGEST_PASSED_OVER: u64 = 1 << 20;

impl<E: Engine> Machine<'_, E> {
    /// The object that a pointer reaches, live or not. Without provenance that is the exposed one at its address.
    #[inline]
    pub fn object_of(&mut self, pointer: Pointer) -> Option<Slot> {
        match pointer.provenance {
            Some(provenance) => self.objects.slot_of(provenance.into()),
            None => self.objects.exposed_at(pointer.address),
        }
    }

    /// Where a pointer into a live object points, and how many bytes follow. It checks no promise and reports nothing.
    pub fn locate(&mut self, pointer: Pointer) -> Option<(Location, u64)> {
        let slot = self.object_of(pointer)?;
        let (object, extent) = (&self.objects[slot], self.objects.extent(slot));
        let has_bytes = object.life == Life::Live && !matches!(object.kind, ObjectKind::Code | ObjectKind::Unknown);
        let offset = pointer.address.wrapping_sub(extent.base);
        (has_bytes && offset <= extent.size).then(|| (self.location(slot, pointer), extent.size - offset))
    }

    #[inline]
    fn location(&self, slot: Slot, pointer: Pointer) -> Location {
        Location { slot, offset: pointer.address - self.objects.extent(slot).base, address: pointer.address }
    }

    /// Judges an access of at least one byte. `None` means that it reaches no memory and the run goes on regardless.
    /// A read must then apply `self.spoiled`.
    #[inline]
    pub fn check_access(&mut self, access: Access) -> Result<Option<Location>, Stop> {
        self.spoiled.clear();
        let Access { pointer, length, align, .. } = access;
        let key = Key::from(pointer.provenance);
        let plainly_allowed = match access.mode {
            Mode::Read => self.objects.may_read(key, pointer.address, length),
            Mode::Write => self.objects.may_write(key, pointer.address, length),
        };
        if plainly_allowed && pointer.address & (align - 1) == 0 {
            return Ok(Some(self.location(key.slot(), pointer)));
        }
        self.check_with_care(access)
    }

    fn check_with_care(&mut self, access: Access) -> Result<Option<Location>, Stop> {
        let Access { pointer, length, align, mode, style } = access;
        let target = Target::new(pointer.provenance.into(), pointer.address, length);
        if matches!(style, Style::Plain | Style::Bulk)
            && pointer.address & (align - 1) == 0
            && let Some(slot) = self.objects.admit(&self.races, target, mode)
        {
            return Ok(Some(self.location(slot, pointer)));
        }
        self.check_in_full(access)
    }

    fn check_in_full(&mut self, access: Access) -> Result<Option<Location>, Stop> {
        let Access { pointer, length, align, .. } = access;
        let Some(slot) = self.object_of(pointer) else {
            return self.access_to_nothing(access).map(|()| None);
        };
        if self.objects[slot].kind.is_collected() {
            self.before_collected_access(access, slot)?;
        }
        let object = &self.objects[slot];
        if object.life != Life::Live
            || !self.objects.holds(slot, pointer.address, length)
            || (access.writes() && !object.writable)
            || matches!(object.kind, ObjectKind::Code | ObjectKind::Unknown)
        {
            return self.refuse(access, slot).map(|()| None);
        }
        if pointer.address & (align - 1) != 0 {
            let actual = 1u64 << pointer.address.trailing_zeros();
            let place = self.describe_place(slot, pointer);
            let message = format!("{access} claims alignment {align}, but its address, {place}, has only {actual}");
            self.breach(Rule::Misaligned, message, self.object_remarks(slot))?;
        }
        self.check_promises(access, slot)?;
        self.check_race(access, slot)?;
        Ok(Some(self.location(slot, pointer)))
    }

    /// "offset 8 of the 16-byte heap block".
    pub fn describe_place(&self, slot: Slot, pointer: Pointer) -> String {
        let offset = pointer.address.wrapping_sub(self.objects.extent(slot).base) as i64;
        format!("offset {offset} of {}", self.describe_object(slot))
    }

    /// Reports why an object does not allow an access.
    #[cold]
    fn refuse(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        let (kind, life) = (self.objects[slot].kind, self.objects[slot].life);
        let inside = self.objects.holds(slot, access.pointer.address, access.length);
        let at = format!("{access} at {}", self.describe_place(slot, access.pointer));
        let (rule, message) = match (kind, life) {
            (ObjectKind::Unknown, _) => {
                let what = self.describe_object(slot);
                return Err(self.unsupported(format_args!("{access} of {what}, which llvet does not provide")));
            }
            (ObjectKind::Code, _) if access.writes() => (Rule::WriteToConstant, format!("{access} to a function")),
            (ObjectKind::Code, _) => {
                return Err(self.unsupported(format_args!("{access} of a function's machine code")));
            }
            (ObjectKind::Heap(_), Life::Released) => (Rule::UseAfterFree, format!("{at}, which was freed")),
            (ObjectKind::Global, Life::Released) => (Rule::UseAfterFree, format!("{at}, whose thread has ended")),
            (_, Life::Released) => (Rule::UseAfterReturn, format!("{at}, which was released")),
            _ if !inside => (Rule::OutOfBounds, format!("{at} is out of bounds")),
            (_, Life::Dormant) if access.writes() => (Rule::Lifetime, format!("{at}, which is outside its lifetime")),
            (_, Life::Dormant) => {
                self.spoil(access.addresses(), Rule::Lifetime, format_args!("{at}, which is outside its lifetime"));
                return Ok(());
            }
            (_, Life::Live) => (Rule::WriteToConstant, format!("{at}, which is constant")),
        };
        let remarks = self.object_remarks(slot);
        if rule == Rule::UseAfterFree && inside {
            return self.breach_unless_speculated(access, rule, message, remarks);
        }
        self.breach_without_memory(access, rule, message, remarks)
    }

    #[cold]
    fn access_to_nothing(&mut self, access: Access) -> Result<(), Stop> {
        const NULL_PAGE: u64 = 4096;
        let Pointer { address, provenance } = access.pointer;
        let (rule, message, remarks) = match provenance {
            Some(Provenance::NOTHING) => {
                (Rule::NoProvenance, format!("{access} through a pointer that is based on no object"), Vec::new())
            }
            Some(provenance) => {
                let heap = matches!(self.objects[Key::from(provenance).slot()].kind, ObjectKind::Heap(_));
                let (rule, what) =
                    if heap { (Rule::UseAfterFree, "heap block") } else { (Rule::UseAfterReturn, "stack object") };
                (rule, format!("{access} of a {what} that was released long ago"), Vec::new())
            }
            None => match self.objects.any_at(address) {
                Some(slot) if self.objects[slot].kind.is_collected() && self.options.checks.has(Rule::StalePointer) => {
                    return self.stale_pointer(format_args!("{access} through an integer made from"), slot);
                }
                Some(slot) if self.objects[slot].life == Life::Released => return self.refuse(access, slot),
                Some(slot) => {
                    let place = self.describe_place(slot, access.pointer);
                    let message =
                        format!("{access} through an integer reaches {place}, whose address was never exposed");
                    (Rule::NoProvenance, message, self.object_remarks(slot))
                }
                None if access.style == Style::Volatile && address >= NULL_PAGE || self.null_may_be_valid() => {
                    return Err(self.unsupported(format_args!(
                        "{access} at address {address:#x}, outside every object: llvet has no device memory"
                    )));
                }
                None if access.style == Style::Volatile => {
                    return Err(self.unsupported(format_args!(
                        "volatile {access} at address {address:#x}, which LangRef allows and most targets trap on"
                    )));
                }
                None if address == 0 => (Rule::NullAccess, format!("{access} through a null pointer"), Vec::new()),
                None if address < NULL_PAGE => {
                    (Rule::NullAccess, format!("{access} at offset {address} from a null pointer"), Vec::new())
                }
                None => {
                    (Rule::NoProvenance, format!("{access} at address {address:#x}, which is in no object"), Vec::new())
                }
            },
        };
        self.breach_without_memory(access, rule, message, remarks)
    }

    /// Whether the running instruction may find memory at null: its function says so, or it uses another address space.
    pub fn null_may_be_valid(&self) -> bool {
        let Some((function, inst)) = self.instruction() else { return false };
        let module = self.module;
        let elsewhere = |operand| {
            module
                .types
                .address_space(module.types.scalar(module.type_of(function, operand)))
                .is_some_and(|space| space != 0)
        };
        module[function.attributes.function].has(AttributeKind::NullPointerIsValid)
            || function[inst].kind.operands().into_iter().any(elsewhere)
    }

    fn breach_without_memory(
        &mut self,
        access: Access,
        rule: Rule,
        message: String,
        remarks: Vec<Remark>,
    ) -> Result<(), Stop> {
        if access.length > LONGEST_PASSED_OVER {
            return Err(self.end_at_ub(self.finding(Some(rule), message, remarks)));
        }
        self.breach(rule, message, remarks)
    }

    /// Optimisers speculate plain loads that would be UB, and then ignore the result. So such a load gives poison
    /// that remembers the fault, and the fault is reported if the poison matters.
    pub fn breach_unless_speculated(
        &mut self,
        access: Access,
        rule: Rule,
        message: String,
        remarks: Vec<Remark>,
    ) -> Result<(), Stop> {
        if access.writes() || access.style != Style::Plain || self.options.strict || !self.options.checks.has(rule) {
            return self.breach_without_memory(access, rule, message, remarks);
        }
        let finding = self.finding(Some(rule), message, remarks);
        let byte = Byte::poison(self.origins.defer(self.point(), finding));
        self.spoiled.push(Spoiled { addresses: access.addresses(), byte });
        Ok(())
    }

    /// Makes the read that is being checked see poison at `addresses`.
    pub fn spoil(&mut self, addresses: Range<u64>, rule: Rule, why: fmt::Arguments<'_>) {
        if let Some(origin) = self.poison(rule, why) {
            self.spoiled.push(Spoiled { addresses, byte: Byte::poison(origin) });
        }
    }
}
