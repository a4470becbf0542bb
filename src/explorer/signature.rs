//! Generic signatures (JVMS 4.7.9.1) and descriptors, as Java source would have them.
//!
//! The results are names as [`crate::classfile::mutf8::to_name`] gives them, and not yet safe to show.

use crate::classfile::descriptor::{self, Kind};

/// Bounds the recursion that a crafted file could ask for.
const DEEPEST: u32 = 100;
const OBJECT: &str = "java.lang.Object";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ClassSignature {
    /// `<K, V extends K>`, or empty.
    pub type_parameters: String,
    pub superclass: String,
    pub interfaces: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct MethodSignature {
    pub type_parameters: String,
    pub parameters: Vec<String>,
    pub result: String,
    pub throws: Vec<String>,
}

/// Whether a type parameter's bound of `Object` is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    All,
    Telling,
}

/// Each of these is `None` if the signature is malformed.
pub fn class(signature: &str, bounds: Bounds) -> Option<ClassSignature> {
    let mut rest = Rest(signature);
    let (type_parameters, superclass) = (rest.type_parameters(bounds)?, rest.next_type()?);
    Some(ClassSignature { type_parameters, superclass, interfaces: rest.types_while(|rest| !rest.0.is_empty())? })
}

pub fn method(signature: &str, bounds: Bounds) -> Option<MethodSignature> {
    let mut rest = Rest(signature);
    let type_parameters = rest.type_parameters(bounds)?;
    rest.take('(').then_some(())?;
    let parameters = rest.types_while(|rest| !rest.take(')'))?;
    let (result, throws) = (rest.next_type()?, rest.types_while(|rest| rest.take('^'))?);
    rest.0.is_empty().then_some(MethodSignature { type_parameters, parameters, result, throws })
}

pub fn field(signature: &str) -> Option<String> {
    let mut rest = Rest(signature);
    rest.next_type().filter(|_| rest.0.is_empty())
}

/// A signature or a descriptor of any of the three kinds.
pub fn any(signature: &str) -> Option<String> {
    let spaced = |text: &str| if text.is_empty() { String::new() } else { format!("{text} ") };
    let clause = |word, types: &[String]| types.first().map_or_default(|_| format!(" {word} {}", types.join(", ")));
    field(signature).or_else(|| match method(signature, Bounds::Telling) {
        Some(MethodSignature { type_parameters, parameters, result, throws }) => Some(format!(
            "{}{result} ({}){}",
            spaced(&type_parameters),
            parameters.join(", "),
            clause("throws", &throws)
        )),
        None => class(signature, Bounds::Telling).map(|ClassSignature { type_parameters, superclass, interfaces }| {
            format!("{}extends {superclass}{}", spaced(&type_parameters), clause("implements", &interfaces))
        }),
    })
}

impl MethodSignature {
    /// A descriptor's class names may hold characters that a signature's may not.
    pub fn of_descriptor(text: &str) -> MethodSignature {
        MethodSignature {
            parameters: descriptor::parameters(text).map(descriptor::source_form).collect(),
            result: descriptor::source_form(descriptor::result(text)),
            ..MethodSignature::default()
        }
    }
}

/// What is left to read.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn take(&mut self, mark: char) -> bool {
        self.0.strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn until(&mut self, ends: &[char]) -> Option<&'a str> {
        let (word, rest) = self.0.split_at(self.0.find(ends).filter(|&length| length > 0)?);
        self.0 = rest;
        Some(word)
    }

    fn types_while(&mut self, has_more: impl Fn(&mut Self) -> bool) -> Option<Vec<String>> {
        std::iter::from_fn(|| has_more(self).then(|| self.next_type())).collect()
    }

    fn type_parameters(&mut self, bounds: Bounds) -> Option<String> {
        let mut parameters = Vec::new();
        if !self.take('<') {
            return Some(String::new());
        }
        while !self.take('>') {
            let name = self.until(&[':'])?;
            self.take(':');
            let class = if self.0.starts_with([':', '>']) { None } else { Some(self.next_type()?) };
            let class = class.filter(|class| bounds == Bounds::All || class != OBJECT);
            let all = Vec::from_iter(class.into_iter().chain(self.types_while(|rest| rest.take(':'))?));
            parameters.push(if all.is_empty() {
                name.to_owned()
            } else {
                format!("{name} extends {}", all.join(" & "))
            });
        }
        Some(format!("<{}>", parameters.join(", ")))
    }

    fn next_type(&mut self) -> Option<String> {
        let mut text = String::new();
        self.write_type(&mut text, 0).map(|()| text)
    }

    fn write_type(&mut self, out: &mut String, depth: u32) -> Option<()> {
        let dimensions = std::iter::from_fn(|| self.take('[').then_some(())).count();
        if self.take('T') {
            out.push_str(self.until(&[';'])?);
            self.take(';');
        } else if self.take('L') && depth < DEEPEST {
            self.write_class(out, depth)?;
        } else {
            out.push_str(Some(Kind::of(self.0)).filter(|&kind| kind != Kind::Reference && depth < DEEPEST)?.keyword());
            self.0 = &self.0[1..];
        }
        out.extend(std::iter::repeat_n("[]", dimensions));
        Some(())
    }

    fn write_class(&mut self, out: &mut String, depth: u32) -> Option<()> {
        loop {
            out.push_str(&self.until(&['<', '.', ';'])?.replace('/', "."));
            if self.take('<') {
                let mut separator = "<";
                while !self.take('>') {
                    out.push_str(std::mem::replace(&mut separator, ", "));
                    self.write_argument(out, depth + 1)?;
                }
                out.push('>');
            }
            if !self.take('.') {
                return self.take(';').then_some(());
            }
            out.push('.');
        }
    }

    fn write_argument(&mut self, out: &mut String, depth: u32) -> Option<()> {
        if self.take('*') {
            out.push('?');
            return Some(());
        } else if self.take('+') {
            out.push_str("? extends ");
        } else if self.take('-') {
            out.push_str("? super ");
        }
        self.write_type(out, depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_reads_like_source() {
        for (signature, source) in [
            ("[[La/B<*+TT;>.C<-[I>;", "a.B<?, ? extends T>.C<? super int[]>[][]"),
            ("<T:Ljava/lang/Object;:La;U::Lb;>(TT;J)V^TU;", "<T extends a, U extends b> void (T, long) throws U"),
            ("<T:Ljava/lang/Object;>La<TT;>;Lb;Lc;", "<T> extends a<T> implements b, c"),
        ] {
            assert_eq!(any(signature).as_deref(), Some(source));
        }
    }

    #[test]
    fn malformed_and_endless_ones_are_refused() {
        for signature in ["", "L", "La", "L;", "La<", "<T", "(I", "()", "()V^", "Q", &"La<".repeat(20_000)] {
            assert_eq!(any(signature), None, "{signature}");
        }
    }
}
