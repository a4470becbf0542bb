//! The message of a `NullPointerException` that an instruction threw (JEP 358): what failed, and what was null.

use crate::classfile::descriptor::{self, Kind};
use crate::classfile::instruction::Operation;
use crate::classfile::{ClassFile, PoolIndex};
use crate::vm::Vm;
use crate::vm::class::Method;
use crate::vm::interpreter::graph::{At, Graph};
use crate::vm::value::Ref;

/// How far into an expression the description goes.
const DEEPEST_DETAIL: u32 = 5;

struct Explainer<'a> {
    graph: Graph<'a>,
    method: &'a Method,
}

impl Vm {
    pub(in crate::vm) fn null_message(&self, exception: Ref) -> Option<String> {
        let site = self.origin(exception)?;
        let graph = Graph::new(&self.owner(site.method).file, self.code(site.method)?).ok()?;
        Explainer { graph, method: &self.methods[site.method] }.explain(site.offset)
    }
}

impl Explainer<'_> {
    fn file(&self) -> &ClassFile {
        self.graph.file
    }

    fn operation(&self, offset: u16) -> Option<Operation<'_>> {
        Some(self.graph.instruction(At { copy: 0, offset }).ok()?.operation)
    }

    fn explain(&self, offset: u16) -> Option<String> {
        let operation = self.operation(offset)?;
        let field = |index| Some(self.file().pool.member(index).ok()?.name);
        let elements = |kind: Kind| if kind == Kind::Byte { "byte/boolean" } else { kind.keyword() };
        let action = match operation {
            Operation::ArrayLoad(kind) => format!("load from {} array", elements(kind)),
            Operation::ArrayStore(kind) => format!("store to {} array", elements(kind)),
            Operation::ArrayLength => "read the array length".to_owned(),
            Operation::Throw => "throw exception".to_owned(),
            Operation::MonitorEnter => "enter synchronized block".to_owned(),
            Operation::MonitorExit => "exit synchronized block".to_owned(),
            Operation::GetField(index) => format!("read field \"{}\"", field(index)?),
            Operation::PutField(index) => format!("assign field \"{}\"", field(index)?),
            // A constructor's call is where the program made the exception itself.
            Operation::Invoke(kind, index) if kind.has_receiver() && field(index)? != "<init>" => {
                format!("invoke \"{}\"", self.method_name(index)?)
            }
            _ => return None,
        };
        let below_top = usize::from(self.graph.point(At { copy: 0, offset }).effect?.pops) - 1;
        let is_result = self
            .producer(offset, below_top)
            .is_some_and(|(producer, _)| matches!(self.operation(producer), Some(Operation::Invoke(..))));
        Some(match self.describe(offset, below_top, DEEPEST_DETAIL) {
            Some(subject) if is_result => format!("Cannot {action} because the return value of \"{subject}\" is null"),
            Some(subject) => format!("Cannot {action} because \"{subject}\" is null"),
            None => format!("Cannot {action}"),
        })
    }

    /// The offset of the instruction that made an operand, and for each local whether it is as the method got it.
    fn producer(&self, offset: u16, below_top: usize) -> Option<(u16, Vec<Option<u16>>)> {
        let untouched = vec![Some(0); self.graph.code.max_locals.into()];
        let state = self.graph.trace(
            At { copy: 0, offset },
            untouched,
            |instruction, _| Some(instruction.offset as u16),
            |_| None,
            None,
        )?;
        Some(((*state.iter().nth_back(below_top)?)?, state))
    }

    fn describe(&self, offset: u16, below_top: usize, detail: u32) -> Option<String> {
        let (producer, locals) = self.producer(offset, below_top).filter(|_| detail > 0)?;
        let pool = &self.file().pool;
        Some(match self.operation(producer)? {
            Operation::Load(Kind::Int | Kind::Reference, slot) => {
                self.local_name(producer, slot, locals[usize::from(slot)].is_some())
            }
            Operation::Null => "null".to_owned(),
            Operation::Int(value) => value.to_string(),
            Operation::ArrayLoad(Kind::Int | Kind::Reference) => {
                let [array, index] = [(1, detail - 1), (0, detail)]
                    .map(|(below_top, detail)| self.describe(producer, below_top, detail));
                format!("{}[{}]", array.as_deref().unwrap_or("..."), index.as_deref().unwrap_or("..."))
            }
            Operation::GetStatic(index) => {
                let field = pool.member(index).ok()?;
                format!("{}.{}", abbreviated(&pool.class_name(field.class).ok()?.replace('/', ".")), field.name)
            }
            Operation::GetField(index) => {
                let holder = self.describe(producer, 0, detail - 1).map(|holder| holder + ".");
                holder.unwrap_or_default() + &pool.member(index).ok()?.name
            }
            Operation::Invoke(_, index) => self.method_name(index)?,
            _ => return None,
        })
    }

    fn local_name(&self, offset: u16, slot: u16, is_untouched: bool) -> String {
        let variables = self.file().local_variables(&self.graph.code).unwrap_or_default();
        let in_range = |start: u16, length: u16| offset.checked_sub(start).is_some_and(|since| since <= length);
        let variable =
            variables.iter().find(|variable| variable.slot == slot && in_range(variable.start, variable.length));
        if let Some(name) = variable.and_then(|variable| self.file().pool.utf8(variable.name).ok()) {
            return name.into_owned();
        }
        let starts =
            self.method.argument_kinds().scan(0, |next, kind| Some(std::mem::replace(next, *next + kind.slots())));
        match starts.into_iter().position(|start| start == slot).filter(|_| is_untouched) {
            Some(0) if !self.method.is_static() => "this".to_owned(),
            Some(position) => format!("<parameter{}>", position + usize::from(self.method.is_static())),
            None => format!("<local{slot}>"),
        }
    }

    fn method_name(&self, index: PoolIndex) -> Option<String> {
        let method = self.file().pool.member(index).ok()?;
        let class = self.file().pool.class_name(method.class).ok()?.replace('/', ".");
        let parameters = descriptor::parameters(&method.descriptor).map(|parameter| {
            let name = descriptor::source_form(parameter);
            let is_shortened = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
            if is_shortened { name["java.lang.".len()..].to_owned() } else { name }
        });
        Some(format!("{}.{}({})", abbreviated(&class), method.name, Vec::from_iter(parameters).join(", ")))
    }
}

fn abbreviated(class: &str) -> &str {
    match class {
        "java.lang.Object" => "Object",
        "java.lang.String" => "String",
        _ => class,
    }
}
