//! Finding what the user names. A class may go without its package and its outer classes.

use std::collections::BTreeSet;

use super::{Error, Session};
use crate::classfile::{ClassFile, Constant, Symbol, symbol};
use crate::report::words;
use crate::vm::Vm;
use crate::vm::class::{Shape, State};
use crate::vm::ids::{ClassId, FieldId, LoaderId, ThreadId};

/// `a.B$C`, `B$C` and `C`.
pub fn endings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.match_indices(['.', '$']).map(|(at, _)| &name[at + 1..]))
}

/// Those that came from a class file, in the order in which they were loaded.
pub fn loaded(vm: &Vm) -> impl Iterator<Item = ClassId> {
    vm.classes.indices().filter(|&id| vm.classes[id].shape == Shape::Instance && vm.classes[id].state != State::Refused)
}

/// A class's name as the user has typed it, whole or only its end, with any of `.`, `/` and `$` between the parts.
struct Typed(String);

impl Typed {
    fn new(name: &str) -> Typed {
        Typed(name.replace(['/', '$', '+'], "."))
    }

    fn last_part(&self) -> &str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    fn fits(&self, name: &str) -> bool {
        name.ends_with(self.last_part()) && endings(&Typed::new(name).0).any(|ending| ending == self.0)
    }

    /// For a name that it fits.
    fn is_all_of(&self, name: &str) -> bool {
        name.len() == self.0.len()
    }
}

/// `NAME` or `NAME@LOADER`. A whole name beats an ending, and the application's classes beat the JDK's.
pub fn class(vm: &Vm, text: &str) -> Result<ClassId, Error> {
    let (name, loader) = text.split_once('@').map_or((text, None), |(name, loader)| (name, Some(loader)));
    let typed = Typed::new(name);
    let rank = |&id: &ClassId| (typed.is_all_of(&vm.classes[id].name), vm.classes[id].is_application);
    let namesakes = Vec::from_iter(loaded(vm).filter(|&id| typed.fits(&vm.classes[id].name)));
    let mut found = namesakes.clone();
    found.retain(|&id| loader.is_none_or(|loader| is_label(&vm.loaders[vm.classes[id].loader].label, loader)));
    let best = found.iter().map(rank).max();
    found.retain(|id| Some(rank(id)) == best);
    let qualified = |ids: &[ClassId]| Vec::from_iter(ids.iter().map(|&id| qualified(vm, id)));
    match found[..] {
        [only] => Ok(only),
        [] if !namesakes.is_empty() => {
            let advice = format!("; there is {}", qualified(&namesakes).join(" and "));
            Err(Error::NoClass { name: text.to_owned(), advice })
        }
        [] => {
            let known = Vec::from_iter(loaded(vm).map(|id| vm.classes[id].binary_name()));
            let near = nearest(name, known.iter().flat_map(|name| endings(name)));
            let advice = near.map_or(" yet".to_owned(), |near| format!("; did you mean {near}?"));
            Err(Error::NoClass { name: text.to_owned(), advice })
        }
        _ => Err(Error::Ambiguous { name: text.to_owned(), choices: qualified(&found) }),
    }
}

/// In internal form, for a class that need not be loaded. A part will do if the run has met the whole, or a search path
/// has it. `None` if nothing knows of it.
pub(super) fn known(session: &Session, text: &str) -> Result<Option<Symbol>, Error> {
    let (vm, timeline) = (&session.vm, &session.timeline);
    let typed = Typed::new(text.split('@').next().unwrap_or_default());
    let is_clear = |&id: &ClassId| vm.classes[id].is_application || typed.is_all_of(&vm.classes[id].name);
    if let Some(id) = class(vm, text).ok().filter(is_clear) {
        return Ok(Some(vm.classes[id].name));
    }
    let in_events = timeline.so_far().iter().chain(timeline.to_come()).map(|event| event.name);
    let in_pools = containing(vm, typed.last_part()).flat_map(|id| named_classes(&vm.classes[id].file));
    let met = in_events.chain(in_pools).map(|name| (name.as_str(), true));
    let places = session.scanner.borrow_mut().of_application(vm);
    let on_paths = places.iter().flat_map(|place| place.names()).map(|name| (name.as_str(), false));
    let rank = |(name, is_met)| ((typed.is_all_of(name), !session.filter().is_in_jdk_package(vm, name), is_met), name);
    let ranked = BTreeSet::from_iter(met.chain(on_paths).filter(|(name, _)| typed.fits(name)).map(rank));
    let best = ranked.last().map(|(rank, _)| rank);
    match &Vec::from_iter(ranked.iter().filter(|(rank, _)| Some(rank) == best).map(|(_, name)| *name))[..] {
        [] => Ok(None),
        [first, rest @ ..] if rest.is_empty() || typed.is_all_of(first) => Ok(Some(symbol(first))),
        several => Err(Error::Ambiguous {
            name: text.to_owned(),
            choices: several.iter().map(|name| words::dotted(name)).collect(),
        }),
    }
}

/// The same, or else the text as a whole name.
pub(super) fn name(session: &Session, text: &str) -> Result<Symbol, Error> {
    let whole = || symbol(&text.split('@').next().unwrap_or_default().replace('.', "/"));
    Ok(known(session, text)?.unwrap_or_else(whole))
}

/// The class's own, or one that it inherits.
pub fn static_field(vm: &Vm, class: ClassId, name: &str) -> Option<FieldId> {
    let class = &vm.classes[class];
    let owners = class.ancestors.iter().rev().chain(class.all_interfaces.iter());
    let mut fields = owners.flat_map(|&owner| vm.classes[owner].fields());
    fields.find(|&id| vm.fields[id].is_static() && vm.fields[id].name == name)
}

/// The application's classes whose pools name this one.
pub fn users(vm: &Vm, name: &Symbol) -> impl Iterator<Item = ClassId> {
    containing(vm, name).filter(move |&id| named_classes(&vm.classes[id].file).any(|named| named == *name))
}

fn containing(vm: &Vm, text: &str) -> impl Iterator<Item = ClassId> {
    let finder = memchr::memmem::Finder::new(text);
    loaded(vm).filter(move |&id| vm.classes[id].is_application && finder.find(&vm.classes[id].file.bytes).is_some())
}

fn named_classes(file: &ClassFile) -> impl Iterator<Item = Symbol> {
    let classes = file.pool.entries().filter(|(_, constant)| matches!(constant, Constant::Class(_)));
    classes.filter_map(|(index, _)| Some(symbol(&file.pool.class_name(index).ok()?)))
}

/// By its label, or its number.
pub fn loader(vm: &Vm, text: &str) -> Result<LoaderId, Error> {
    let label = |id: LoaderId| words::loader(vm, id);
    match Vec::from_iter(vm.loaders.indices().filter(|&id| is_label(&vm.loaders[id].label, text)))[..] {
        [only] => Ok(only),
        [] => Err(Error::Missing(format!("there is no loader `{text}`; see `loaders`"))),
        ref several => {
            Err(Error::Ambiguous { name: text.to_owned(), choices: several.iter().copied().map(label).collect() })
        }
    }
}

pub fn qualified(vm: &Vm, class: ClassId) -> String {
    format!("{}@{}", words::class(vm, class), words::loader(vm, vm.classes[class].loader))
}

/// `URLClassLoader#3` also goes by `URLClassLoader`, `#3` and `3`.
fn is_label(label: &str, text: &str) -> bool {
    label == text
        || label.rsplit_once('#').is_some_and(|(name, number)| name == text || number == text.trim_start_matches('#'))
}

/// By its name, or by its number in `threads`.
pub fn thread(vm: &Vm, text: &str) -> Result<ThreadId, Error> {
    let by_name = vm.live_threads().find(|&id| words::thread(vm, id) == text);
    by_name.or_else(|| vm.live_threads().find(|id| text.parse() == Ok(id.raw()))).ok_or_else(|| {
        let names = Vec::from_iter(vm.live_threads().map(|id| words::thread(vm, id)));
        Error::Missing(format!("there is no thread `{text}`; there are: {}", names.join(", ")))
    })
}

/// The one of which the word may be a mistyping.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most = (word.len() / 3).min(2);
    let similar = known.filter(|name| name.len().abs_diff(word.len()) <= most);
    let (distance, name) = similar.map(|name| (strsim::osa_distance(word, name), name)).min()?;
    (distance <= most).then_some(name)
}
