//! The structures of JVMS 4, as data. A list's count has no name of its own here.

use Part::*;

use super::{Coding, Expected as To, Value};
use crate::explorer::flags::Flagged;

type Name = &'static str;

pub enum Part {
    U1(Name),
    U2(Name),
    U4(Name),
    Pc(Name),
    Index(Name, To),
    Flags(Name, Flagged),
    Coded(Name, Coding),
    /// The bytes of a number in the pool.
    Literal(usize),
    Group(Name, &'static [Part]),
    /// With a count of two bytes.
    List(Name, &'static Part),
    /// With a count of one byte.
    ShortList(Name, &'static Part),
    /// A length of two bytes, and so many bytes.
    Sized(Name, Name, Value),
    /// All that is left of the attribute.
    Rest(Name, Value),
    /// A group of one byte, and what that byte calls for.
    Union(Name, Name, Coding),
    /// A list of attributes.
    Attributes,
    Attribute,
    Pool,
    Instructions,
    Frame,
}

const NAME: Part = Index("name_index", To::Text);
const DESCRIPTOR: Part = Index("descriptor_index", To::Type);
const CLASS: Part = Index("class_index", To::Class);
const PACKAGE: Part = Index("package_index", To::Package);
const MODULE: Part = Index("module_index", To::Module);
const NAME_AND_TYPE: Part = Index("name_and_type_index", To::NameAndType);
const START: Part = Pc("start_pc");
const OFFSET: Part = Pc("offset");

pub const VERIFICATION_TYPE: Part = Union("type", "tag", Coding::VerificationType);
const ELEMENT_VALUE: Part = Union("value", "tag", Coding::ElementTag);
const ANNOTATION_TYPE: Part = Index("type_index", To::Type);
const PAIRS: Part =
    List("element_value_pairs", &Group("pair", &[Index("element_name_index", To::Text), ELEMENT_VALUE]));
const ANNOTATION: Part = Group("annotation", &[ANNOTATION_TYPE, PAIRS]);
const ANNOTATIONS: Part = List("annotations", &ANNOTATION);

/// What follows the magic number.
pub const CLASS_FILE: &[Part] = &[
    U2("minor_version"),
    U2("major_version"),
    Pool,
    Flags("access_flags", Flagged::Class),
    Index("this_class", To::Class),
    Index("super_class", To::ClassOrNone),
    List("interfaces", &Index("interface", To::Class)),
    List("fields", &Group("field", &[Flags("access_flags", Flagged::Field), NAME, DESCRIPTOR, Attributes])),
    List("methods", &Group("method", &[Flags("access_flags", Flagged::Method), NAME, DESCRIPTOR, Attributes])),
    Attributes,
];

pub const UNKNOWN: &[Part] = &[Rest("info", Value::Bytes)];

/// Those of JVMS 4.7, and then those that only the JDK's tools know.
#[rustfmt::skip]
pub const ATTRIBUTES: &[(Name, &[Part])] = &[
    ("Code", &[
        U2("max_stack"), U2("max_locals"), Instructions,
        List("exception_table", &Group("handler", &[
            START, Pc("end_pc"), Pc("handler_pc"), Index("catch_type", To::ClassOrNone),
        ])),
        Attributes,
    ]),
    ("LineNumberTable", &[List("line_number_table", &Group("line", &[START, U2("line_number")]))]),
    ("LocalVariableTable", &[
        List("local_variable_table", &Group("variable", &[START, U2("length"), NAME, DESCRIPTOR, U2("index")])),
    ]),
    ("LocalVariableTypeTable", &[
        List("local_variable_type_table", &Group("variable", &[
            START, U2("length"), NAME, Index("signature_index", To::Type), U2("index"),
        ])),
    ]),
    ("StackMapTable", &[List("entries", &Frame)]),
    ("Signature", &[Index("signature_index", To::Type)]),
    ("Exceptions", &[List("exception_index_table", &CLASS)]),
    ("ConstantValue", &[Index("constantvalue_index", To::Constant)]),
    ("SourceFile", &[Index("sourcefile_index", To::Text)]),
    ("SourceDebugExtension", &[Rest("debug_extension", Value::Text)]),
    ("InnerClasses", &[
        List("classes", &Group("inner_class", &[
            Index("inner_class_info_index", To::Class), Index("outer_class_info_index", To::ClassOrNone),
            Index("inner_name_index", To::TextOrNone), Flags("inner_class_access_flags", Flagged::InnerClass),
        ])),
    ]),
    ("EnclosingMethod", &[CLASS, Index("method_index", To::NameAndTypeOrNone)]),
    ("NestHost", &[Index("host_class_index", To::Class)]),
    ("NestMembers", &[List("classes", &CLASS)]),
    ("PermittedSubclasses", &[List("classes", &CLASS)]),
    ("Synthetic", &[]),
    ("Deprecated", &[]),
    ("BootstrapMethods", &[
        List("bootstrap_methods", &Group("bootstrap_method", &[
            Index("bootstrap_method_ref", To::Handle), List("bootstrap_arguments", &Index("argument", To::Loadable)),
        ])),
    ]),
    ("MethodParameters", &[
        ShortList("parameters", &Group("parameter", &[
            Index("name_index", To::TextOrNone), Flags("access_flags", Flagged::Parameter),
        ])),
    ]),
    ("Record", &[List("components", &Group("component", &[NAME, DESCRIPTOR, Attributes]))]),
    ("RuntimeVisibleAnnotations", &[ANNOTATIONS]),
    ("RuntimeInvisibleAnnotations", &[ANNOTATIONS]),
    ("RuntimeVisibleParameterAnnotations", PARAMETER_ANNOTATIONS),
    ("RuntimeInvisibleParameterAnnotations", PARAMETER_ANNOTATIONS),
    ("RuntimeVisibleTypeAnnotations", TYPE_ANNOTATIONS),
    ("RuntimeInvisibleTypeAnnotations", TYPE_ANNOTATIONS),
    ("AnnotationDefault", &[Union("default_value", "tag", Coding::ElementTag)]),
    ("Module", &[
        Index("module_name_index", To::Module), Flags("module_flags", Flagged::Module),
        Index("module_version_index", To::TextOrNone),
        List("requires", &Group("requirement", &[
            Index("requires_index", To::Module), Flags("requires_flags", Flagged::Requires),
            Index("requires_version_index", To::TextOrNone),
        ])),
        List("exports", &Group("export", &[
            Index("exports_index", To::Package), Flags("exports_flags", Flagged::Package), List("exports_to", &MODULE),
        ])),
        List("opens", &Group("opening", &[
            Index("opens_index", To::Package), Flags("opens_flags", Flagged::Package), List("opens_to", &MODULE),
        ])),
        List("uses", &CLASS),
        List("provides", &Group("provision", &[Index("provides_index", To::Class), List("provides_with", &CLASS)])),
    ]),
    ("ModulePackages", &[List("packages", &PACKAGE)]),
    ("ModuleMainClass", &[Index("main_class_index", To::Class)]),

    ("ModuleTarget", &[Index("target_platform_index", To::TextOrNone)]),
    ("ModuleResolution", &[Flags("resolution_flags", Flagged::Resolution)]),
    ("ModuleHashes", &[
        Index("algorithm_index", To::Text),
        List("hashes", &Group("module_hash", &[MODULE, Sized("hash_length", "hash", Value::Bytes)])),
    ]),
    ("CharacterRangeTable", &[
        List("character_range_table", &Group("range", &[
            START, U2("end_pc"), U4("character_range_start"), U4("character_range_end"),
            Flags("flags", Flagged::CharacterRange),
        ])),
    ]),
    ("CompilationID", &[Index("compilation_id_index", To::Text)]),
    ("SourceID", &[Index("source_id_index", To::Text)]),
];

const PARAMETER_ANNOTATIONS: &[Part] = &[ShortList("parameter_annotations", &ANNOTATIONS)];
const TYPE_ANNOTATIONS: &[Part] = &[List(
    "annotations",
    &Group(
        "type_annotation",
        &[
            Union("target", "target_type", Coding::TargetType),
            ShortList(
                "target_path",
                &Group("step", &[Coded("type_path_kind", Coding::PathKind), U1("type_argument_index")]),
            ),
            ANNOTATION_TYPE,
            PAIRS,
        ],
    ),
)];

/// What follows the first byte of a union. `None` if the byte stands for nothing.
pub fn variant(coding: Coding, code: u8) -> Option<&'static [Part]> {
    const VALUE: Name = "const_value_index";
    Some(match (coding, code) {
        (Coding::ConstantTag, 1) => &[Sized("length", "bytes", Value::Text)],
        (Coding::ConstantTag, 3 | 4) => &[Literal(4)],
        (Coding::ConstantTag, 5 | 6) => &[Literal(8)],
        (Coding::ConstantTag, 7 | 19 | 20) => &[NAME],
        (Coding::ConstantTag, 8) => &[Index("string_index", To::String)],
        (Coding::ConstantTag, 9..=11) => &[CLASS, NAME_AND_TYPE],
        (Coding::ConstantTag, 12) => &[NAME, DESCRIPTOR],
        (Coding::ConstantTag, 15) => {
            &[Coded("reference_kind", Coding::HandleKind), Index("reference_index", To::Member)]
        }
        (Coding::ConstantTag, 16) => &[DESCRIPTOR],
        (Coding::ConstantTag, 17 | 18) => &[U2("bootstrap_method_attr_index"), NAME_AND_TYPE],
        (Coding::VerificationType, 0..=6) => &[],
        (Coding::VerificationType, 7) => &[Index("cpool_index", To::Class)],
        (Coding::VerificationType, 8) => &[OFFSET],
        (Coding::ElementTag, b'B' | b'C' | b'I' | b'S' | b'Z') => &[Index(VALUE, To::Integer)],
        (Coding::ElementTag, b'D') => &[Index(VALUE, To::Double)],
        (Coding::ElementTag, b'F') => &[Index(VALUE, To::Float)],
        (Coding::ElementTag, b'J') => &[Index(VALUE, To::Long)],
        (Coding::ElementTag, b's') => &[Index(VALUE, To::String)],
        (Coding::ElementTag, b'e') => &[Index("type_name_index", To::Type), Index("const_name_index", To::Text)],
        (Coding::ElementTag, b'c') => &[Index("class_info_index", To::Type)],
        (Coding::ElementTag, b'@') => &[ANNOTATION],
        (Coding::ElementTag, b'[') => &[List("values", &ELEMENT_VALUE)],
        (Coding::TargetType, _) => target(code)?.1,
        _ => return None,
    })
}

/// What a type annotation is on (JVMS 4.7.20), by the name that javac has for it.
pub fn target(code: u8) -> Option<(Name, &'static [Part])> {
    const PARAMETER: &[Part] = &[U1("type_parameter_index")];
    const BOUND: &[Part] = &[U1("type_parameter_index"), U1("bound_index")];
    const VARIABLE: &[Part] = &[List("table", &Group("range", &[START, U2("length"), U2("index")]))];
    const ARGUMENT: &[Part] = &[OFFSET, U1("type_argument_index")];
    Some(match code {
        0x00 => ("CLASS_TYPE_PARAMETER", PARAMETER),
        0x01 => ("METHOD_TYPE_PARAMETER", PARAMETER),
        0x10 => ("CLASS_EXTENDS", &[U2("supertype_index")]),
        0x11 => ("CLASS_TYPE_PARAMETER_BOUND", BOUND),
        0x12 => ("METHOD_TYPE_PARAMETER_BOUND", BOUND),
        0x13 => ("FIELD", &[]),
        0x14 => ("METHOD_RETURN", &[]),
        0x15 => ("METHOD_RECEIVER", &[]),
        0x16 => ("METHOD_FORMAL_PARAMETER", &[U1("formal_parameter_index")]),
        0x17 => ("THROWS", &[U2("throws_type_index")]),
        0x40 => ("LOCAL_VARIABLE", VARIABLE),
        0x41 => ("RESOURCE_VARIABLE", VARIABLE),
        0x42 => ("EXCEPTION_PARAMETER", &[U2("exception_table_index")]),
        0x43 => ("INSTANCEOF", &[OFFSET]),
        0x44 => ("NEW", &[OFFSET]),
        0x45 => ("CONSTRUCTOR_REFERENCE", &[OFFSET]),
        0x46 => ("METHOD_REFERENCE", &[OFFSET]),
        0x47 => ("CAST", ARGUMENT),
        0x48 => ("CONSTRUCTOR_INVOCATION_TYPE_ARGUMENT", ARGUMENT),
        0x49 => ("METHOD_INVOCATION_TYPE_ARGUMENT", ARGUMENT),
        0x4A => ("CONSTRUCTOR_REFERENCE_TYPE_ARGUMENT", ARGUMENT),
        0x4B => ("METHOD_REFERENCE_TYPE_ARGUMENT", ARGUMENT),
        _ => return None,
    })
}
