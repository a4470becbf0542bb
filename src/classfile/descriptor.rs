//! Field and method descriptors (JVMS 4.3). Nothing here panics on a malformed one.

/// The kinds of value that a field or an array element can hold, and `Void`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Void,
    Reference,
}

impl Kind {
    pub const PRIMITIVES: [Kind; 9] = {
        use Kind::*;
        [Boolean, Byte, Char, Short, Int, Long, Float, Double, Void]
    };

    pub fn of(descriptor: &str) -> Kind {
        match descriptor.as_bytes().first() {
            Some(b'Z') => Kind::Boolean,
            Some(b'B') => Kind::Byte,
            Some(b'C') => Kind::Char,
            Some(b'S') => Kind::Short,
            Some(b'I') => Kind::Int,
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            Some(b'D') => Kind::Double,
            Some(b'V') => Kind::Void,
            _ => Kind::Reference,
        }
    }

    pub fn letter(self) -> char {
        b"ZBCSIJFDVL"[self as usize].into()
    }

    pub fn keyword(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "long", "float", "double", "void", "object"][self as usize]
    }

    /// How many local variables or operand-stack entries it takes.
    pub const fn slots(self) -> u16 {
        match self {
            Kind::Void => 0,
            Kind::Long | Kind::Double => 2,
            _ => 1,
        }
    }
}

/// The descriptor of each parameter.
pub fn parameters(method: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = method.strip_prefix('(').unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, others) = rest.split_at_checked(first_length(rest)?)?;
        rest = others;
        Some(first)
    })
}

/// The length of the field descriptor that the text starts with.
fn first_length(text: &str) -> Option<usize> {
    let dimensions = text.bytes().take_while(|&byte| byte == b'[').count();
    match text.as_bytes().get(dimensions)? {
        b'L' => memchr::memchr(b';', text.as_bytes()).map(|end| end + 1),
        b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => Some(dimensions + 1),
        _ => None,
    }
}

pub fn result(method: &str) -> &str {
    // A class name may hold a parenthesis, so searching for one will not do.
    method.get(parameters(method).map(str::len).sum::<usize>() + 2..).unwrap_or_default()
}

pub fn parameter_slots(method: &str) -> u32 {
    shape(method).0
}

/// The slots that the parameters take, and the kind of the result.
pub fn shape(method: &str) -> (u32, Kind) {
    let add =
        |(slots, length), parameter: &str| (slots + u32::from(Kind::of(parameter).slots()), length + parameter.len());
    let (slots, length) = parameters(method).fold((0, 2), add);
    (slots, Kind::of(method.get(length..).unwrap_or_default()))
}

/// The name by which a pool would refer to this type: `java/lang/String`, or an array's descriptor.
pub fn class_name(descriptor: &str) -> Option<&str> {
    if descriptor.starts_with('[') { Some(descriptor) } else { descriptor.strip_prefix('L')?.strip_suffix(';') }
}

/// The reverse of [`class_name`].
pub fn of_class(name: &str) -> String {
    if name.starts_with('[') { name.to_owned() } else { format!("L{name};") }
}

/// As Java source has it: `java.lang.String[]`.
pub fn source_form(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name =
        class_name(element).map_or_else(|| Kind::of(element).keyword().to_owned(), |name| name.replace('/', "."));
    name + &"[]".repeat(descriptor.len() - element.len())
}

/// As Java source has them: `int, java.lang.String[]`.
pub fn source_parameters(method: &str) -> String {
    parameters(method).map(source_form).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parenthesis_in_a_class_name_does_not_end_the_parameters() {
        let method = "([[JLa)b;D)[Lc/D;";
        assert_eq!(source_parameters(method), "long[][], a)b, double");
        assert_eq!(parameter_slots(method), 4);
        assert_eq!(source_form(result(method)), "c.D[]");
    }
}
