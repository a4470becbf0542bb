//! `print`: reading memory along a path of fields and indices.

use super::indented;
use crate::classfile::descriptor::Kind;
use crate::debugger::{Error, Row, Session, names};
use crate::report::words;
use crate::vm::inspect::Value;

impl Session {
    /// The value, and what an object or an array holds.
    pub(in crate::debugger) fn print(&self, path: &str) -> Result<Vec<Row>, Error> {
        let (mut value, mut rest) = self.root(path)?;
        while !rest.is_empty() {
            let (part, after) = rest.split_at(end_of_part(rest));
            value = self.part(value, part, &path[..path.len() - rest.len()])?;
            rest = after;
        }
        let mut rows = vec![self.assignment(path, value)];
        let (parts, more) = self.parts(value);
        rows.extend(parts.iter().map(|(name, part)| self.assignment(name, *part)).chain(more).map(indented));
        Ok(rows)
    }

    /// The variable with which the path starts, looked for as Java would, and the rest of the path.
    fn root<'a>(&self, path: &'a str) -> Result<(Value, &'a str), Error> {
        let (first, rest) = path.split_at(end_of_part(path));
        if let Some((index, site)) = self.java_frame() {
            let locals = self.named_locals(index, site);
            let local = |wanted: &str| locals.iter().find(|(name, _)| name == wanted).map(|(_, value)| *value);
            let of_receiver = || self.part(local("this")?, &format!(".{first}"), "this").ok();
            let of_class = || {
                Some(self.vm.static_value(names::static_field(&self.vm, self.vm.methods[site.method].class, first)?))
            };
            if let Some(value) = local(first).or_else(of_receiver).or_else(of_class) {
                return Ok((value, rest));
            }
        }
        let mut failure =
            Error::Missing(format!("there is no variable {first} here; see `locals`, or give CLASS.FIELD"));
        for (dot, _) in path.match_indices('.') {
            let (field, rest) = path[dot..].split_at(end_of_part(&path[dot..]));
            failure = match (names::class(&self.vm, &path[..dot]), failure) {
                (Ok(class), _) => match names::static_field(&self.vm, class, &field[1..]) {
                    Some(field) => return Ok((self.vm.static_value(field), rest)),
                    None => {
                        Error::Missing(format!("{} has no static field {}", words::class(&self.vm, class), &field[1..]))
                    }
                },
                (Err(Error::NoClass { .. }), earlier)
                    if dot > first.len() && !matches!(earlier, Error::NoClass { .. }) =>
                {
                    earlier
                }
                (Err(error), _) => error,
            };
        }
        Err(failure)
    }

    /// `part` is `.name` or `[3]`.
    fn part(&self, whole: Value, part: &str, so_far: &str) -> Result<Value, Error> {
        let vm = &self.vm;
        let lacks = || Error::Missing(format!("{so_far} is {}, which has no {part}", words::value(vm, whole)));
        let object = whole.object().ok_or_else(lacks)?;
        let found = match (vm.array_values(object), part.strip_prefix('.')) {
            (Some(elements), Some("length")) => Some(Value { kind: Kind::Int, slot: (elements.len() as i32).into() }),
            (Some(mut elements), None) => index_in(part).and_then(|index| elements.nth(index)),
            (None, Some(name)) => {
                vm.instance_values(object).filter(|(id, _)| vm.fields[*id].name == name).last().map(|field| field.1)
            }
            _ => None,
        };
        found.ok_or_else(lacks)
    }
}

fn end_of_part(path: &str) -> usize {
    path.match_indices(['.', '[']).map(|(at, _)| at).find(|&at| at > 0).unwrap_or(path.len())
}

fn index_in(part: &str) -> Option<usize> {
    part.strip_prefix('[')?.strip_suffix(']')?.parse().ok()
}
