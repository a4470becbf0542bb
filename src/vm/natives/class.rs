//! `java.lang.Class`, but for its lists of members.

use super::{Args, Name, Native};
use crate::classfile::descriptor::Kind;
use crate::classfile::{Access, PoolIndex, symbol};
use crate::vm::Vm;
use crate::vm::class::{Class, Shape};
use crate::vm::clue::Fault;
use crate::vm::event::Cause;
use crate::vm::ids::{ClassId, LoaderId};
use crate::vm::init::Init;
use crate::vm::linking::Entry;
use crate::vm::loading::Missing;
use crate::vm::procedure::{Flow, Outcome, Stop};
use crate::vm::value::{Ref, Slot};

pub fn find(name: Name) -> Option<Native> {
    if name.class == "java/io/ObjectStreamClass" && name.method == "hasStaticInitializer" {
        return Some(|vm, args| {
            let class = vm.class_argument(args, 0)?;
            // JNI's look-up of a static method initialises its class.
            vm.initialize(class, Vm::call_cause)?;
            Ok(vm.class_initializer(class).is_some().into())
        });
    }
    (name.class == "java/lang/Class").then_some(())?;
    Some(match name.method {
        "forName0" => for_name,
        "getPrimitiveClass" => |vm, args| {
            let name = vm.string_argument(args, 0)?;
            Ok(vm.mirror_of(Kind::PRIMITIVES.into_iter().find(|kind| kind.keyword() == name).map(ClassId::primitive)))
        },
        "getName0" | "initClassName" => |vm, args| {
            let name = vm.intern_name(&this(vm, args).binary_name());
            vm.set(args.this, "name", name);
            Ok(name.into())
        },
        "getSuperclass" => {
            |vm, args| Ok(vm.mirror_of(this(vm, args).superclass.filter(|_| !this(vm, args).is_interface())))
        }
        "getComponentType" => |vm, args| Ok(vm.mirror_of(this(vm, args).component())),
        "getInterfaces0" => |vm, args| Ok(vm.class_array(&this(vm, args).interfaces.clone())),
        "getModifiers" => |vm, args| Ok(vm.modifiers(vm.mirrored(args.this)).bits().into()),
        "getClassAccessFlagsRaw0" => |vm, args| Ok(this(vm, args).flags.bits().into()),
        "getClassFileVersion0" => |vm, args| {
            let file = &this(vm, args).file;
            let major =
                if this(vm, args).shape == Shape::Instance { file.major_version.into() } else { vm.version() + 44 };
            Ok((u32::from(file.minor_version) << 16 | major).into())
        },
        "isHidden" => |vm, args| Ok(this(vm, args).is_hidden().into()),
        "isRecord0" => |vm, args| Ok(vm.is_record(vm.mirrored(args.this)).into()),
        "getProtectionDomain0" => |vm, args| Ok(vm.get(args.this, "protectionDomain")),
        "getSigners" => |vm, args| {
            let signers: Ref = vm.get(args.this, "signers");
            let Some(component) = signers.non_null().and_then(|signers| vm.classes[vm.class_of(signers)].component())
            else {
                return Ok(Slot(0));
            };
            Ok(vm.array_of(component, &Vec::from_iter(vm.heap.elements::<Ref>(signers))).into())
        },
        "setSigners" => |vm, args| {
            if this(vm, args).shape == Shape::Instance {
                vm.set(args.this, "signers", args.get::<Ref>(0));
            }
            Ok(Slot::VOID)
        },
        "getGenericSignature0" => |vm, args| {
            let file = this(vm, args).file.clone();
            Ok(vm.new_optional_string(file.text_attribute(file.attributes, "Signature").as_deref()).into())
        },
        "getRawAnnotations" => |vm, args| attribute(vm, args, "RuntimeVisibleAnnotations"),
        "getRawTypeAnnotations" => |vm, args| attribute(vm, args, "RuntimeVisibleTypeAnnotations"),
        "getDeclaringClass0" => declaring_class,
        "getSimpleBinaryName0" => |vm, args| {
            let (row, file) = (vm.own_inner_class_row(vm.mirrored(args.this)), this(vm, args).file.clone());
            Ok(row.and_then(|row| file.pool.utf8(row.name).ok()).map_or(Ref::NULL, |name| vm.intern_name(&name)).into())
        },
        "getDeclaredClasses0" => |vm, args| {
            let (class, file) = (vm.mirrored(args.this), this(vm, args).file.clone());
            let rows = file.inner_classes().unwrap_or_default().into_iter();
            let members = rows
                .filter(|row| row.outer.0 != 0 && file.pool.class_name(row.outer) == file.name())
                .map(|row| row.inner);
            let members: Vec<ClassId> = members.map(|index| vm.resolve_class(class, index)).collect::<Flow<_>>()?;
            members.iter().try_for_each(|&member| check_inner_class(vm, class, member))?;
            Ok(vm.class_array(&members))
        },
        "getEnclosingMethod0" => enclosing_method,
        "getNestHost0" => |vm, args| vm.claimed_nest_host(vm.mirrored(args.this)).map(|host| vm.mirror_of(host.ok())),
        "getNestMembers0" => |vm, args| {
            let host = vm.nest_host(vm.mirrored(args.this))?;
            let file = vm.classes[host].file.clone();
            let mut members = vec![host];
            for member in
                resolve_leniently(vm, host, file.index_list(file.attributes, "NestMembers").unwrap_or_default())?
            {
                members.extend((vm.nest_host(member)? == host).then_some(member));
            }
            Ok(vm.class_array(&members))
        },
        "getPermittedSubclasses0" => |vm, args| {
            let class = vm.mirrored(args.this);
            let Some(indices) = vm.permitted_subclasses(class) else { return Ok(Slot(0)) };
            resolve_leniently(vm, class, indices).map(|classes| vm.class_array(&classes))
        },
        "desiredAssertionStatus0" => assertion_status,
        _ => return None,
    })
}

fn this<'a>(vm: &'a Vm, args: &Args) -> &'a Class {
    &vm.classes[vm.mirrored(args.this)]
}

fn for_name(vm: &mut Vm, args: &Args) -> Flow {
    let (name, loader) = (vm.string_argument(args, 0)?, vm.loader_of(args.get(2)));
    let element = name.trim_start_matches('[');
    let bare = if element.len() < name.len() { element.strip_circumfix('L', ';').unwrap_or(element) } else { element };
    if name.contains('/')
        || bare.contains([';', '['])
        || bare.is_empty()
        || bare.split_terminator('.').any(str::is_empty)
    {
        let fault = Fault::BadName(symbol(&name));
        let shown = if name.contains('/') { name } else { name.replace('.', "/") };
        return Err(vm.error("java/lang/ClassNotFoundException", shown).about(fault));
    }
    let class = vm.require_class_or(Missing::Exception, loader, symbol(&name.replace('.', "/")), Vm::call_cause)?;
    if args.get(1) { vm.initialize_on_request(class, vm.call_cause()) } else { Ok(vm.mirror_of(class)) }
}

impl Vm {
    /// For a native: takes the steps even for a class that is initialised, and finishes with the mirror.
    pub(super) fn initialize_on_request(&mut self, class: ClassId, cause: Cause) -> Flow {
        let mirror = self.mirror_of(class);
        if self.classes[class].shape != Shape::Instance {
            return Ok(mirror);
        }
        Err(Stop::need(Init::new(class, cause)).then(move |_, outcome| Ok(outcome.map(|_| mirror)?)))
    }

    pub(super) fn is_record(&self, class: ClassId) -> bool {
        let class = &self.classes[class];
        let extends_record =
            class.superclass.is_some_and(|superclass| self.classes[superclass].name == "java/lang/Record");
        extends_record
            && class.flags.contains(Access::FINAL)
            && class.file.attribute(class.file.attributes, "Record").is_some()
    }
}

fn attribute(vm: &mut Vm, args: &Args, name: &str) -> Flow {
    let file = this(vm, args).file.clone();
    Ok(vm.attribute_bytes(&file, file.attribute(file.attributes, name)).into())
}

fn declaring_class(vm: &mut Vm, args: &Args) -> Flow {
    let class = vm.mirrored(args.this);
    let outer = vm.own_inner_class_row(class).map(|row| row.outer).filter(|outer| outer.0 != 0);
    let outer = outer.map(|index| vm.resolve_class(class, index)).transpose()?;
    outer.map_or(Ok(()), |outer| check_inner_class(vm, outer, class))?;
    Ok(vm.mirror_of(outer))
}

/// The outer class must list the inner one, and its loader must give that very class.
fn check_inner_class(vm: &mut Vm, outer: ClassId, inner: ClassId) -> Flow<()> {
    let (file, name) = (vm.classes[outer].file.clone(), vm.classes[inner].name);
    for row in file.inner_classes().unwrap_or_default() {
        let is_candidate = match vm.version() {
            // There each member that is listed before it gets loaded too.
            ..=11 => row.outer.0 != 0 && vm.resolve_class(outer, row.outer)? == outer,
            _ => file.pool.class_name(row.inner).is_ok_and(|listed| listed == *name),
        };
        if is_candidate && vm.resolve_class(outer, row.inner)? == inner {
            return Ok(());
        }
    }
    let [outer, inner] = [outer, inner].map(|class| vm.classes[class].binary_name());
    Err(vm.error(
        "java/lang/IncompatibleClassChangeError",
        format!("{outer} and {inner} disagree on InnerClasses attribute"),
    ))
}

fn enclosing_method(vm: &mut Vm, args: &Args) -> Flow {
    let (class, file) = (vm.mirrored(args.this), this(vm, args).file.clone());
    let mut reader = file.reader(file.attribute(file.attributes, "EnclosingMethod").unwrap_or_default());
    let (Ok(owner), Ok(method)) = (reader.index(), reader.index()) else { return Ok(Slot(0)) };
    let owner = vm.resolve_class(class, owner)?;
    let (name, descriptor) = file.pool.name_and_type(method).ok().unzip();
    let parts = [
        vm.classes[owner].mirror,
        vm.new_optional_string(name.as_deref()),
        vm.new_optional_string(descriptor.as_deref()),
    ];
    Ok(vm.array_of(vm.known.object, &parts).into())
}

/// From JDK 15 on, the classes that cannot be resolved are left out.
fn resolve_leniently(vm: &mut Vm, class: ClassId, indices: Vec<PoolIndex>) -> Flow<Vec<ClassId>> {
    let mut classes = Vec::new();
    for index in indices {
        if vm.version() < 15 || !matches!(vm.entry(class, index), Entry::Failed(_)) {
            let forgive = move |vm: &mut Vm, outcome: Outcome| match vm.entry(class, index) {
                Entry::Failed(_) if vm.version() >= 15 => Ok(Slot::VOID),
                _ => Ok(outcome?),
            };
            classes.push(vm.resolve_class(class, index).map_err(|stop| stop.then(forgive).nested())?);
        }
    }
    Ok(classes)
}

fn assertion_status(vm: &mut Vm, args: &Args) -> Flow {
    let (class, options) = (&vm.classes[vm.class_argument(args, 0)?], &vm.config.assertions);
    let last =
        |rules: &[(String, bool)], name: &str| rules.iter().rfind(|(rule, _)| rule == name).map(|&(_, is_on)| is_on);
    let (name, package) = (class.binary_name(), class.package.replace('/', "."));
    let mut packages = std::iter::successors(Some(package.as_str()), |package| Some(package.rsplit_once('.')?.0));
    let default = if class.loader == LoaderId::BOOTSTRAP { options.system } else { options.default };
    Ok(last(&options.classes, &name)
        .or_else(|| packages.find_map(|package| last(&options.packages, package)))
        .unwrap_or(default)
        .into())
}
