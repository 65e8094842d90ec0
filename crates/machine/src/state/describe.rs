//! Puts names and places to what memory and the table of origins know by number.

use llvet_ir::{AttributeKind, DebugOperand, DebugRecordKind, InstKind, Name, TypeData};
use llvet_memory::{Breach, Life, ObjectKind, Point, Pointer, Promise, Routine, Slot, Trace};
use llvet_report::{DescribedObject, Fault, Finding, MemoryFault, Note, ObjectName, Place, Problem, Promiser, Remark};
use llvet_semantics::{Bits, Origin, Rule, explain_poison};

use super::origins::Node;
use super::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    pub(crate) fn remark(&self, trace: Trace, note: Note) -> Remark {
        Remark { note, stack: self.trace_sites(trace) }
    }

    /// A remark on the line that defines or declares a function.
    pub(crate) fn header_remark(&self, routine: Routine, note: Note) -> Remark {
        self.remark(Trace::at(Point::header(routine)), note)
    }

    pub(crate) fn describe_object(&self, slot: Slot) -> DescribedObject {
        let object = &self.memory.objects()[slot];
        let global = || self.program.name_of(object.made.point.routine);
        let name = match object.kind {
            ObjectKind::Stack | ObjectKind::Unaddressed => ObjectName::Stack(self.alloca_name(object.made.point)),
            ObjectKind::ByValue | ObjectKind::Variadic => ObjectName::Arguments,
            ObjectKind::Heap(llvet_memory::Family::Mapping) => ObjectName::Mapping,
            ObjectKind::Heap(_) => ObjectName::Heap,
            ObjectKind::Global => match self.image.sections.get(&slot) {
                Some(section) => ObjectName::Section(section.name.clone()),
                None => ObjectName::Global(global()),
            },
            ObjectKind::HostVariable(name) => {
                ObjectName::Library(self.program.host_variable_names[name as usize].clone())
            }
            ObjectKind::Unknown if self.image.native_frames.as_ref().is_some_and(|it| it.slot() == slot) => {
                ObjectName::NativeFrame
            }
            ObjectKind::Unknown if self.image.signal_context.is_some_and(|it| it.key().slot() == slot) => {
                ObjectName::SignalContext
            }
            ObjectKind::Unknown => ObjectName::External(global()),
            ObjectKind::Code => ObjectName::Code,
        };
        DescribedObject { name, size: object.extent.size }
    }

    fn alloca_name(&self, point: Point) -> Option<String> {
        let (function, inst) = self.program.instruction_at(point)?;
        let name = function[inst].name;
        let name = (name != Name::None).then(|| self.module.name_text(name).to_string())?;
        // A front end numbers the second `i` of a function, as `i7`.
        let home = Some(DebugOperand::Value(inst.into()));
        let records = function.layout.insts().flat_map(|inst| &function[inst].debug_records);
        let declared = records
            .filter(|record| record.kind == DebugRecordKind::Declare && record.operand == home)
            .filter_map(|record| self.module.node(record.variable).text("name"))
            .find(|declared| name.starts_with(&**declared) && self.program.language_of(function).is_some());
        Some(format!("%{}", declared.as_deref().unwrap_or(&name)))
    }

    pub(crate) fn describe_place(&self, object: Option<Slot>, address: u64) -> Place {
        let Some(slot) = object else { return Place::Address(address) };
        Place::In(self.describe_object(slot), address.wrapping_sub(self.memory.objects()[slot].extent.base) as i64)
    }

    /// Where a pointer points, and where its object was made and ended.
    pub(crate) fn describe_pointer(&mut self, pointer: Pointer) -> (Place, Vec<Remark>) {
        let object = self.memory.object_of(pointer);
        (self.describe_place(object, pointer.address), self.object_remarks(object))
    }

    pub(crate) fn describe_promiser(&self, promise: Promise) -> Promiser {
        let line = self.program.declaration(promise.callee).map(|_| self.module[promise.callee.global()].location.line);
        Promiser { callee: self.program.name_of(promise.callee), argument: promise.argument, line }
    }

    /// Where an object was made, and where it ended.
    pub(crate) fn object_remarks(&self, slot: Option<Slot>) -> Vec<Remark> {
        let Some(object) = slot.map(|slot| &self.memory.objects()[slot]) else { return Vec::new() };
        let (made, ended) = match (object.kind, object.life) {
            (ObjectKind::Global | ObjectKind::Unknown, _) => (Note::GlobalDefined, None),
            (_, Life::Live) => (Note::Allocated, None),
            (_, Life::Dormant) => (Note::Allocated, Some(Note::LifetimeEnded)),
            (ObjectKind::Heap(_), Life::Released) => (Note::Allocated, Some(Note::Freed)),
            (_, Life::Released) => (Note::Allocated, Some(Note::Released)),
        };
        let remarks = [Some(self.remark(object.made, made)), ended.map(|ended| self.remark(object.ended, ended))];
        remarks.into_iter().flatten().filter(|remark| !remark.stack.is_empty()).collect()
    }

    /// Points at the callee's header if that has the attribute, and at the call.
    pub(crate) fn promise_remarks(&self, promise: Promise, attribute: AttributeKind) -> Vec<Remark> {
        let on_header = self.program.declaration(promise.callee).is_some_and(|callee| {
            let list = &callee.attributes;
            let sets = promise.argument.map_or([list.function, list.result], |index| [list.param(index as usize); 2]);
            sets.into_iter().any(|set| self.module[set].has(attribute))
        });
        let (promised, call) = (Note::Promised(attribute.keyword()), Trace::at(promise.call));
        let mut remarks = match on_header {
            true => vec![self.header_remark(promise.callee, promised), self.remark(call, Note::ForThisCall)],
            false => vec![self.remark(call, promised)],
        };
        remarks.retain(|remark| !remark.stack.is_empty());
        remarks
    }

    /// Points at the running thread's last statepoint.
    pub(crate) fn statepoint_remark(&self) -> Option<Remark> {
        self.thread.statepoints.latest.map(|point| self.remark(Trace::at(point), Note::Statepoint))
    }

    pub(crate) fn describe_breach(&self, breach: &Breach) -> Fault {
        Fault::Memory(MemoryFault {
            action: breach.action,
            place: self.describe_place(breach.object, breach.address),
            problem: breach.problem.clone(),
            promiser: breach.promise.map(|promise| self.describe_promiser(promise)),
        })
    }

    /// A breach by the running instruction, with the places that explain it.
    pub(crate) fn breach_finding(&self, breach: &Breach) -> Finding {
        let promised = |attribute| breach.promise.map(|it| self.promise_remarks(it, attribute)).unwrap_or_default();
        let other = |note| Vec::from_iter(breach.other.map(|trace| self.remark(trace, note)));
        let object = || self.object_remarks(breach.object);
        let remarks = match &breach.problem {
            &Problem::Forbidden(attribute) | &Problem::NotYetWritten(attribute) => promised(attribute),
            Problem::Captured(_) => promised(AttributeKind::Captures),
            Problem::SpecialFirstWrite => promised(AttributeKind::Initializes),
            Problem::BypassesNoAlias(_) | Problem::AliasedArgument(_) => promised(AttributeKind::NoAlias),
            &Problem::BypassesResult(mode) | &Problem::AliasedResult(mode) => {
                [promised(AttributeKind::NoAlias), other(Note::OtherHalf(mode))].concat()
            }
            Problem::ExcludedEffect => promised(AttributeKind::Memory),
            Problem::NoFreeCall => promised(AttributeKind::NoFree),
            Problem::TailCall => [other(Note::Promised("tail")), object()].concat(),
            &Problem::AliasScope(mode) | &Problem::LoopCarried(mode) => other(Note::OtherHalf(mode)),
            Problem::CapturedByStore(_) => other(Note::Promised("!captures")),
            Problem::NoFreeArgument => promised(AttributeKind::NoFreeObj),
            Problem::NoFreeResult => [other(Note::Promised("nofreeobj")), object()].concat(),
            Problem::NoFreeObject => [other(Note::Promised("!nofree")), object()].concat(),
            Problem::Invariant | Problem::InvariantGroup | Problem::ConstantTag => other(Note::InvariancePromised),
            Problem::TypeMismatch { stored, .. } => other(Note::TypePromised(stored.clone())),
            &Problem::Race { earlier, .. } => [other(Note::Raced(earlier)), object()].concat(),
            Problem::Stale | Problem::StaleInteger => {
                object().into_iter().take(1).chain(self.statepoint_remark()).collect()
            }
            Problem::OutsideMember(_) | Problem::ConstantMember(_) => other(Note::GlobalDefined),
            Problem::Unmapped => [object(), other(Note::Freed)].concat(),
            Problem::NotProvided => Vec::new(),
            _ => object(),
        };
        self.finding(self.describe_breach(breach), remarks)
    }

    /// From where poison or undef was made to where it last moved.
    pub(crate) fn history(&self, origin: Origin) -> Vec<Remark> {
        let describe = |origin| {
            let (point, node) = self.origins.node(origin);
            let has_place = point != Point::NONE;
            let note = match node {
                Node::Poison { rule, why, note } => {
                    let unworded = note.map(|it| self.origins.operand_notes[it as usize]).filter(|it| it.is_unworded);
                    let worded = unworded.and_then(|it| self.explain_poison(point, it.operands));
                    let (rule, why) = worded.unwrap_or_else(|| (*rule, why.clone()));
                    Note::PoisonMade { rule, why, is_latest: note.is_some() }
                }
                Node::Undef { why } => Note::UndefMade(why.clone()),
                Node::Literal => Note::Literal { has_place },
                Node::Unwritten => Note::Unwritten { has_place },
                Node::Reported => Note::ReportedRead,
                Node::Deferred { load, .. } => Note::FaultyLoad(Box::new(load.finding.fault.clone())),
                Node::Hop { hop, .. } => Note::Moved(*hop),
            };
            self.remark(Trace::at(point), note)
        };
        let mut remarks: Vec<_> = self.origins.path(origin).map(describe).collect();
        remarks.reverse();
        remarks
    }

    fn explain_poison(&self, point: Point, operands: [u64; 2]) -> Option<(Rule, String)> {
        let (function, inst) = self.program.instruction_at(point)?;
        let data = &function[inst];
        let (InstKind::Binary { op, .. }, &TypeData::Int(width)) = (&data.kind, &self.module[data.ty]) else {
            return None;
        };
        explain_poison(*op, data.flags, operands.map(|bits| Bits::new(width, bits.into())).each_ref())
    }
}
