//! The objects by which reflection knows fields, methods, constructors and record components.

use super::{Args, Name, Native};
use crate::classfile::descriptor;
use crate::classfile::{Access, Attributes, ClassFile};
use crate::vm::Vm;
use crate::vm::format::FIELD_BITS;
use crate::vm::ids::{ClassId, FieldId, MethodId};
use crate::vm::procedure::Flow;
use crate::vm::value::{Ref, Slot};

const METHOD: &str = "java/lang/reflect/Method";

pub fn find(name: Name) -> Option<Native> {
    Some(match (name.class, name.method) {
        ("java/lang/Class", "getDeclaredFields0") => declared_fields,
        ("java/lang/Class", "getDeclaredMethods0") => {
            |vm, args| declared_methods(vm, args, METHOD, |name| !name.starts_with('<'))
        }
        ("java/lang/Class", "getDeclaredConstructors0") => {
            |vm, args| declared_methods(vm, args, "java/lang/reflect/Constructor", |name| name == "<init>")
        }
        ("java/lang/Class", "getRecordComponents0") => record_components,
        ("java/lang/reflect/Executable", "getParameters0") => parameters,
        ("java/lang/reflect/Executable", "getTypeAnnotationBytes0") => |vm, args| {
            let method = vm.reflected_method(args.this)?;
            type_annotations(vm, vm.methods[method].class, vm.member(method).attributes)
        },
        ("java/lang/reflect/Field", "getTypeAnnotationBytes0") => |vm, args| {
            let field = vm.fields[vm.reflected_field(args.this)?];
            type_annotations(
                vm,
                field.class,
                vm.classes[field.class].file.fields[usize::from(field.index.unwrap_or_default())].attributes,
            )
        },
        _ => return None,
    })
}

impl Vm {
    /// For a `Method` or a `Constructor`.
    pub(super) fn reflected_method(&self, object: Ref) -> Flow<MethodId> {
        let class = &self.classes[self.mirrored(self.get(object, "clazz"))];
        class.methods().nth(self.get::<u32>(object, "slot") as usize).ok_or_else(|| self.null_pointer())
    }

    pub(super) fn reflected_field(&self, object: Ref) -> Flow<FieldId> {
        let class = &self.classes[self.mirrored(self.get(object, "clazz"))];
        class.fields().nth(self.get::<u32>(object, "slot") as usize).ok_or_else(|| self.null_pointer())
    }

    pub(super) fn field_modifiers(&self, field: FieldId) -> u32 {
        (self.fields[field].flags & FIELD_BITS).bits().into()
    }

    pub(super) fn method_modifiers(&self, method: MethodId) -> u32 {
        self.methods[method].flags.bits().into()
    }

    /// Whether not even reflection may write it.
    pub(super) fn is_trusted_final(&self, field: FieldId) -> bool {
        let field = &self.fields[field];
        field.flags.contains(Access::FINAL)
            && (field.is_static() || self.classes[field.class].is_hidden() || self.is_record(field.class))
    }

    fn type_in(&mut self, class: ClassId, descriptor: &str) -> Flow<ClassId> {
        self.require_type(self.classes[class].loader, descriptor, Vm::reflection_cause)
    }

    /// Loads the types of the parameters, then of the result, then of the exceptions.
    fn signature_types(&mut self, id: MethodId) -> Flow<(Vec<ClassId>, ClassId, Vec<ClassId>)> {
        let (class, method) = (self.methods[id].class, self.methods[id].descriptor);
        let parameters =
            descriptor::parameters(&method).map(|parameter| self.type_in(class, parameter)).collect::<Flow<_>>()?;
        let (result, file) = (self.type_in(class, descriptor::result(&method))?, self.classes[class].file.clone());
        let thrown = file.index_list(self.member(id).attributes, "Exceptions").unwrap_or_default();
        let name = |index| descriptor::of_class(&file.pool.class_name(index).unwrap_or_default());
        Ok((
            parameters,
            result,
            thrown.into_iter().map(|index| self.type_in(class, &name(index))).collect::<Flow<_>>()?,
        ))
    }

    /// With what every kind of member has.
    fn new_member(
        &mut self,
        kind: ClassId,
        class: ClassId,
        name: &str,
        file: &ClassFile,
        attributes: Attributes,
    ) -> Ref {
        let object = self.new_object(kind);
        let signature = self.new_optional_string(file.text_attribute(attributes, "Signature").as_deref());
        let (name, annotations) = (
            self.intern_name(name),
            self.attribute_bytes(file, file.attribute(attributes, "RuntimeVisibleAnnotations")),
        );
        for (field, value) in [
            ("clazz", self.classes[class].mirror),
            ("name", name),
            ("signature", signature),
            ("annotations", annotations),
        ] {
            self.set(object, field, value);
        }
        object
    }

    fn new_method_object(&mut self, kind: ClassId, id: MethodId) -> Flow<Ref> {
        let (parameters, result, exceptions) = self.signature_types(id)?;
        let (class, name, file, attributes) =
            (self.methods[id].class, self.methods[id].name, self.owner(id).file.clone(), self.member(id).attributes);
        let object = self.new_member(kind, class, &name, &file, attributes);
        let values: [(&str, Slot); _] = [
            ("slot", self.methods[id].index.into()),
            ("modifiers", self.method_modifiers(id).into()),
            ("returnType", self.mirror_of(result)),
            ("parameterTypes", self.class_array(&parameters)),
            ("exceptionTypes", self.class_array(&exceptions)),
            (
                "parameterAnnotations",
                self.attribute_bytes(&file, file.attribute(attributes, "RuntimeVisibleParameterAnnotations")).into(),
            ),
            ("annotationDefault", self.attribute_bytes(&file, file.attribute(attributes, "AnnotationDefault")).into()),
        ];
        values.into_iter().for_each(|(field, value)| self.set(object, field, value));
        Ok(object)
    }
}

/// Links the class, as HotSpot does.
fn linked_class(vm: &mut Vm, args: &Args) -> Flow<ClassId> {
    let class = vm.mirrored(args.this);
    vm.guard_unsafe_if_opened(class);
    if vm.classes[class].is_linked() { Ok(class) } else { vm.link(class, vm.call_cause()).map(|()| class) }
}

fn is_listed(args: &Args, flags: Access) -> bool {
    !args.get::<bool>(0) || flags.contains(Access::PUBLIC)
}

fn declared_fields(vm: &mut Vm, args: &Args) -> Flow {
    let (class, kind) = (linked_class(vm, args)?, vm.initialized_boot_class("java/lang/reflect/Field")?);
    let file = vm.classes[class].file.clone();
    let listed = Vec::from_iter(
        vm.classes[class].fields().zip(&file.fields).filter(|(_, member)| is_listed(args, member.flags)),
    );
    let types: Vec<ClassId> =
        listed.iter().map(|&(id, _)| vm.type_in(class, vm.fields[id].descriptor.as_str())).collect::<Flow<_>>()?;
    let objects = Vec::from_iter(listed.into_iter().zip(types).map(|((id, member), field_type)| {
        let object = vm.new_member(kind, class, vm.fields[id].name.as_str(), &file, member.attributes);
        vm.set(object, "slot", vm.fields[id].index.unwrap_or_default());
        vm.set(object, "modifiers", vm.field_modifiers(id));
        vm.set(object, "type", vm.mirror_of(field_type));
        vm.set(object, "trustedFinal", vm.is_trusted_final(id));
        object
    }));
    Ok(vm.array_of(kind, &objects).into())
}

fn declared_methods(vm: &mut Vm, args: &Args, kind: &str, is_wanted: fn(&str) -> bool) -> Flow {
    let (class, kind) = (linked_class(vm, args)?, vm.initialized_boot_class(kind)?);
    let listed = Vec::from_iter(
        vm.classes[class]
            .methods()
            .filter(|&id| is_wanted(&vm.methods[id].name) && is_listed(args, vm.methods[id].flags)),
    );
    // Each load starts this native again, so nothing is made until all is loaded.
    listed.iter().try_for_each(|&method| vm.signature_types(method).map(drop))?;
    let objects: Vec<Ref> = listed.into_iter().map(|method| vm.new_method_object(kind, method)).collect::<Flow<_>>()?;
    Ok(vm.array_of(kind, &objects).into())
}

fn record_components(vm: &mut Vm, args: &Args) -> Flow {
    let (class, kind, method_kind) = (
        vm.mirrored(args.this),
        vm.initialized_boot_class("java/lang/reflect/RecordComponent")?,
        vm.boot_class(METHOD)?,
    );
    let (file, mut objects) = (vm.classes[class].file.clone(), Vec::new());
    for component in file.record_components().unwrap_or_default() {
        let [name, descriptor] =
            [component.name, component.descriptor].map(|index| file.pool.utf8(index).unwrap_or_default());
        let component_type = vm.type_in(class, &descriptor)?;
        let accessor = vm.declared_method(class, name.as_ref().into(), format!("(){descriptor}").as_str().into());
        let accessor = accessor.map(|method| vm.new_method_object(method_kind, method)).transpose()?;
        let (object, annotations) = (
            vm.new_member(kind, class, &name, &file, component.attributes),
            type_annotations(vm, class, component.attributes)?,
        );
        vm.set(object, "type", vm.mirror_of(component_type));
        vm.set(object, "accessor", accessor.unwrap_or_default());
        vm.set(object, "typeAnnotations", annotations);
        objects.push(object);
    }
    Ok(vm.array_of(kind, &objects).into())
}

fn type_annotations(vm: &mut Vm, class: ClassId, attributes: Attributes) -> Flow {
    let file = vm.classes[class].file.clone();
    Ok(vm.attribute_bytes(&file, file.attribute(attributes, "RuntimeVisibleTypeAnnotations")).into())
}

fn parameters(vm: &mut Vm, args: &Args) -> Flow {
    let method = vm.reflected_method(args.this)?;
    let file = vm.owner(method).file.clone();
    let Some(body) = file.attribute(vm.member(method).attributes, "MethodParameters") else { return Ok(Slot(0)) };
    let (kind, mut reader, mut objects) =
        (vm.initialized_boot_class("java/lang/reflect/Parameter")?, file.reader(body), Vec::new());
    for index in 0..reader.u8().unwrap_or_default() {
        let (Ok(name), Ok(flags)) = (reader.index(), reader.u16()) else { break };
        let name = (name.0 != 0)
            .then(|| file.pool.utf8(name))
            .transpose()
            .map_err(|_| vm.illegal_argument("Wrong type at constant pool index"))?;
        let object = vm.new_object(kind);
        let values: [(&str, Slot); _] = [
            ("name", vm.new_optional_string(name.as_deref()).into()),
            ("modifiers", flags.into()),
            ("executable", args.this.into()),
            ("index", u32::from(index).into()),
        ];
        values.into_iter().for_each(|(field, value)| vm.set(object, field, value));
        objects.push(object);
    }
    Ok(vm.array_of(kind, &objects).into())
}
