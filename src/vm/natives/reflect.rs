//! Reflective calls, and what reflection asks about its callers.

use super::{Args, Name, Native};
use crate::classfile::descriptor::Kind;
use crate::vm::Vm;
use crate::vm::clue::Fault;
use crate::vm::ids::{ClassId, MethodId};
use crate::vm::jdk::COMPILED_FORM_ANNOTATION;
use crate::vm::procedure::{Flow, Stop, Thrown};
use crate::vm::value::{Ref, Slot};

pub fn find(name: Name) -> Option<Native> {
    let class = name.class.strip_prefix("jdk/internal/reflect/").or(name.class.strip_prefix("sun/reflect/"))?;
    Some(match (class, name.method) {
        (_, "invoke0") => invoke,
        (_, "newInstance0") => new_instance,
        ("Reflection", "getCallerClass") => |vm, args| {
            // This native's frame and that of the method which asks are always there.
            let depth = if args.count == 1 { args.get::<u32>(0) as usize } else { 2 };
            let own = vm.sites().take(2).map(|site| site.method);
            let caller = own.chain(vm.callers(2)).nth(depth);
            Ok(vm.mirror_of(caller.map(|method| vm.methods[method].class)))
        },
        ("Reflection", "getClassAccessFlags") => {
            |vm, args| Ok(vm.classes[vm.class_argument(args, 0)?].flags.bits().into())
        }
        ("Reflection", "areNestMates") => {
            |vm, args| Ok(vm.are_nestmates(vm.class_argument(args, 0)?, vm.class_argument(args, 1)?)?.into())
        }
        _ => return None,
    })
}

impl Vm {
    /// The methods on the stack below the first `skipped`, without those that only carry out a reflective call.
    pub(super) fn callers(&self, skipped: usize) -> impl Iterator<Item = MethodId> {
        self.sites().skip(skipped).map(|site| site.method).filter(|&method| !self.is_go_between(method))
    }

    fn is_go_between(&self, method: MethodId) -> bool {
        let class = self.owner(method);
        let is_accessor = |&ancestor: &ClassId| {
            !self.classes[ancestor].is_application
                && self.classes[ancestor].name.ends_with("/reflect/MethodAccessorImpl")
        };
        (class.name == "java/lang/reflect/Method" && self.methods[method].name == "invoke")
            || class.ancestors.iter().any(is_accessor)
            || (class.package == "java/lang/invoke" && self.has_vm_annotation(method, &[COMPILED_FORM_ANNOTATION]))
    }

    /// JLS 5.1.2.
    pub(super) fn widen(&self, value: Slot, from: Kind, to: Kind) -> Flow {
        let rank = |kind| {
            [Kind::Byte, Kind::Short, Kind::Int, Kind::Long, Kind::Float, Kind::Double]
                .iter()
                .position(|&other| other == kind)
        };
        let from_rank = rank(if from == Kind::Char { Kind::Short } else { from });
        let widens = from_rank.zip(rank(to)).is_some_and(|(from, to)| from < to);
        if from == to || widens { Ok(value.convert(from, to)) } else { Err(self.mismatch()) }
    }

    fn mismatch(&self) -> Stop {
        self.illegal_argument("argument type mismatch")
    }

    /// The object as a value of this type.
    pub(super) fn unbox_as(&self, object: Ref, class: ClassId) -> Flow {
        match (self.classes[class].kind(), self.unboxed(object)) {
            (Kind::Reference, _) if object.is_null() || self.is_instance(object, class) => Ok(object.into()),
            (Kind::Reference, _) => {
                Err(self.mismatch().about(Fault::WrongType { actual: self.class_of(object), wanted: class }))
            }
            (kind, Some((boxed, value))) => self.widen(value, boxed, kind),
            (_, None) if object.is_null() => Err(self.raise("java/lang/IllegalArgumentException", None)),
            (_, None) => Err(self.mismatch()),
        }
    }

    fn unboxed_arguments(&self, executable: Ref, given: Ref) -> Flow<Vec<Slot>> {
        let (types, given) =
            (self.heap.elements::<Ref>(self.get(executable, "parameterTypes")), self.heap.elements::<Ref>(given));
        if types.len() != given.len() {
            let counts = if self.version() >= 21 {
                format!(": {} expected: {}", given.len(), types.len())
            } else {
                String::new()
            };
            return Err(self.illegal_argument(&format!("wrong number of arguments{counts}")));
        }
        given.zip(types).map(|(object, mirror)| self.unbox_as(object, self.mirrored(mirror))).collect()
    }

    fn wrap_target_exception(&self, Thrown(exception): Thrown) -> Stop {
        self.raise_wrapping("java/lang/reflect/InvocationTargetException", exception).finally()
    }
}

fn invoke(vm: &mut Vm, args: &Args) -> Flow {
    let (declared, receiver) = (vm.reflected_method(args.get(0))?, args.get::<Ref>(1));
    let (class, result, is_static) =
        (vm.methods[declared].class, vm.methods[declared].result_kind(), vm.methods[declared].is_static());
    vm.initialize(class, Vm::call_cause)?;
    if !is_static && !vm.is_instance(vm.non_null(args, 1)?, class) {
        let fault = Fault::WrongType { actual: vm.class_of(receiver), wanted: class };
        return Err(vm.illegal_argument("object is not an instance of declaring class").about(fault));
    }
    let mut arguments = vm.unboxed_arguments(args.get(0), args.get(2))?;
    // The result's class must be ready, because nothing can be done twice after the call.
    vm.boxed(result, Slot(0))?;
    let call = if is_static {
        Stop::Call(declared, arguments)
    } else {
        arguments.insert(0, receiver.into());
        vm.select(declared, vm.dispatch_of(declared), receiver)
            .map_or_else(|error| error, |method| Stop::Call(method, arguments))
    };
    Err(call.then(move |vm, outcome| {
        let value = outcome.map_err(|thrown| vm.wrap_target_exception(thrown))?;
        Ok(vm.boxed(result, value)?.into())
    }))
}

fn new_instance(vm: &mut Vm, args: &Args) -> Flow {
    let constructor = vm.reflected_method(args.get(0))?;
    let class = vm.methods[constructor].class;
    vm.initialize(class, Vm::call_cause)?;
    vm.check_instantiable(class, "java/lang/InstantiationException")?;
    let (mut arguments, object) = (vm.unboxed_arguments(args.get(0), args.get(1))?, vm.new_object(class));
    arguments.insert(0, object.into());
    Err(Stop::Call(constructor, arguments).then_keeping(object, move |vm, outcome| {
        outcome.map_err(|thrown| vm.wrap_target_exception(thrown))?;
        Ok(object.into())
    }))
}
