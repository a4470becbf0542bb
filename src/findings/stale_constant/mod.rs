//! `stale-constant`: javac has copied a constant into a caller, and the constant has changed since.
//!
//! The caller keeps only the value, and an entry for the class that nothing uses. So there are two signs: it has such
//! an entry but none of that class's values, or it has a value that another version of the class had.

mod literals;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use self::literals::{Literal, Literals, constants};
use super::copies;
use super::finding::{Diagnosis, Draft, Finding, Kind, Severity, enumerate};
use crate::classfile::{ClassFile, Constant, Symbol, symbol};
use crate::report::location::path_of;
use crate::report::search_path::{Place, Scanner, lineage};
use crate::vm::Vm;
use crate::vm::event::{Event, Site};
use crate::vm::ids::{ClassId, LoaderId};

/// A number up to this is in every other class by chance.
const COMMONPLACE: f64 = 5.0;
const FEW_NEIGHBOURS: usize = 24;
/// Files of one folder that were written further apart are from two builds.
const ONE_BUILD: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Constants {
    /// They are examined when findings are asked for.
    loaded: Vec<(ClassId, Event)>,
    owners: FxHashMap<(LoaderId, Symbol), Option<Arc<Owner>>>,
    others: FxHashMap<LoaderId, Others>,
    stale: Vec<Stale>,
}

/// Where a loader's classes may still lie as they once were.
struct Others {
    /// Of its jars, by their names.
    versions: Vec<Arc<Place>>,
    in_versions: FxHashMap<Symbol, Vec<Arc<Owner>>>,
    /// Its own places, and what lies beside them in a small folder.
    around: Vec<Arc<Place>>,
}

/// A class with constants, as the caller's loader would give it.
struct Owner {
    name: Symbol,
    path: String,
    constants: Vec<(String, Literal)>,
}

struct Stale {
    caller: ClassId,
    event: Event,
    owner: Arc<Owner>,
    severity: Severity,
    /// The constant's index, and what the caller has in its place, if that can be told.
    value: Option<(usize, Literal)>,
    site: Option<Site>,
    /// Where the old value still is.
    witness: Option<String>,
}

impl Constants {
    pub fn class_loaded(&mut self, vm: &Vm, id: ClassId, event: &Event) {
        if vm.classes[id].is_application && vm.classes[id].source.contains('/') {
            self.loaded.push((id, *event));
        }
    }

    pub fn findings(&mut self, vm: &Vm, paths: &mut Scanner) -> Vec<Finding> {
        for (caller, event) in std::mem::take(&mut self.loaded) {
            self.examine(vm, paths, caller, event);
        }
        self.stale.sort_by(|one, other| (&one.owner.name, other.severity).cmp(&(&other.owner.name, one.severity)));
        self.stale
            .chunk_by(|one, other| one.owner.name == other.owner.name)
            .map(|callers| explain(vm, callers))
            .collect()
    }

    fn examine(&mut self, vm: &Vm, paths: &mut Scanner, caller: ClassId, event: Event) {
        let (class, file) = (&vm.classes[caller], &vm.classes[caller].file);
        let others = self.others.entry(class.loader).or_insert_with(|| Others::of(vm, paths, class.loader));
        let lone = literals::lone_classes(file);
        let all = file.pool.entries().filter(|(_, it)| matches!(it, Constant::Class(_))).map(|(index, _)| index);
        for index in if others.versions.is_empty() { lone.clone() } else { all.collect() } {
            let name = symbol(&file.pool.class_name(index).unwrap_or_default());
            let is_lone = lone.contains(&index);
            let mut olds =
                others.in_versions.entry(name).or_insert_with(|| Owner::copies(&others.versions, name)).clone();
            if !is_lone && olds.is_empty() {
                continue;
            }
            let owner =
                self.owners.entry((class.loader, name)).or_insert_with(|| Owner::find(vm, paths, class.loader, name));
            let is_apart =
                |owner: &Arc<Owner>| owner.path != path_of(&class.source) || is_newer(&owner.path, &name, &class.name);
            let Some(owner) = owner.clone().filter(is_apart) else { continue };
            let is_copied_from = is_lone && literals::is_unused(file, index);
            if !is_copied_from && olds.iter().all(|old| old.constants == owner.constants) {
                continue;
            }
            let literals = Literals::of(file);
            let is_absent = |value| literals.find(value).is_none() && !literals.could_hide(file, value);
            let has_none = is_copied_from && owner.constants.iter().all(|(_, value)| is_absent(value));
            if is_copied_from {
                olds.extend(Owner::copies(&others.around, name));
            }
            let witnessed =
                olds.iter().find_map(|old| Some((old, owner.change_since(old, &literals, is_copied_from)?)));
            let witnessed = witnessed.map(|(old, value)| (Severity::Warning, Some(value), Some(old.path.clone())));
            let guessed = || {
                is_copied_from
                    .then(|| guess(&owner, &literals, has_none))?
                    .map(|(severity, value)| (severity, value, None))
            };
            if let Some((severity, value, witness)) = witnessed.or_else(guessed) {
                let place = value.as_ref().and_then(|(_, value)| literals.find(value)?.1);
                let site =
                    place.and_then(|(method, offset)| Some(Site { method: class.methods().nth(method)?, offset }));
                self.stale.push(Stale { caller, event, owner, severity, value, site, witness });
            }
        }
    }
}

impl Others {
    fn of(vm: &Vm, paths: &mut Scanner, loader: LoaderId) -> Others {
        let mut around = paths.of_lineage(vm, loader);
        around.extend(copies::neighbours(vm, paths, loader, FEW_NEIGHBOURS));
        Others { versions: other_versions(vm, paths, loader), around, in_versions: FxHashMap::default() }
    }
}

impl Owner {
    fn copies(places: &[Arc<Place>], name: Symbol) -> Vec<Arc<Owner>> {
        let copies = places.iter().filter_map(|place| {
            let constants = constants(&ClassFile::parse(place.class(&name)?).ok()?);
            (!constants.is_empty()).then(|| Arc::new(Owner { name, path: place.path.clone(), constants }))
        });
        copies.collect()
    }

    /// A constant, by its index, of which the caller has the old value and not the new one.
    fn change_since(&self, old: &Owner, literals: &Literals, is_copied_from: bool) -> Option<(usize, Literal)> {
        self.constants.iter().enumerate().find_map(|(index, (field, new))| {
            let (_, old) = old.constants.iter().find(|(other, old)| other == field && old != new)?;
            let is_telling = is_copied_from || !matches!(old, Literal::Number(number) if number.abs() <= COMMONPLACE);
            (is_telling && literals.find(old).is_some() && literals.find(new).is_none()).then(|| (index, old.clone()))
        })
    }

    fn find(vm: &Vm, paths: &mut Scanner, loader: LoaderId, name: Symbol) -> Option<Arc<Owner>> {
        let (path, constants) = match vm.loaders[loader].classes.get(&name).map(|&class| &vm.classes[class]) {
            Some(class) => (path_of(&class.source), class.is_application.then(|| constants(&class.file))?),
            None => {
                // Which copy a loader of the program's own would take cannot be told, so they must agree.
                let copies = Vec::from_iter(
                    lineage(vm, loader).filter_map(|it| paths.holders(vm, it, &name).into_iter().next()),
                );
                let (place, bytes) = copies.last().filter(|(_, last)| copies.iter().all(|(_, other)| other == last))?;
                (place.path.clone(), constants(&ClassFile::parse(bytes.clone()).ok()?))
            }
        };
        (!constants.is_empty()).then(|| Arc::new(Owner { name, path, constants }))
    }
}

/// `engine-1.2.jar` beside `engine-1.3.jar`, or `1.2/engine-1.2.jar` beside `1.3/engine-1.3.jar`.
fn other_versions(vm: &Vm, paths: &mut Scanner, loader: LoaderId) -> Vec<Arc<Place>> {
    fn stem(file: &str) -> Option<&str> {
        let is_version = |rest: &str| rest.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        file.match_indices('-').find(|&(at, _)| is_version(&file[at + 1..])).map(|(at, _)| &file[..at])
    }
    let own = paths.of_lineage(vm, loader);
    let stems = own.iter().filter_map(|place| Some((&place.path, stem(place.path.rsplit('/').next()?)?)));
    let mut versions = Vec::new();
    for (path, own) in stems {
        versions.extend(paths.beside(vm, path, |other| stem(other) == Some(own)));
        let Some((folder, _)) =
            path.rsplit_once('/').filter(|(folder, _)| Path::new(folder).parent().is_some_and(|it| it.ends_with(own)))
        else {
            continue;
        };
        for other in paths.beside(vm, folder, |_| true) {
            versions.extend(
                paths.open(
                    vm,
                    &format!("{}/{own}-{}.jar", other.path, other.path.rsplit('/').next().unwrap_or_default()),
                ),
            );
        }
    }
    versions
}

/// Within a jar they were compiled together.
fn is_newer(folder: &str, class: &str, than: &str) -> bool {
    let written = |name| Path::new(folder).join(format!("{name}.class")).metadata().and_then(|it| it.modified()).ok();
    written(class).zip(written(than)).is_some_and(|(class, than)| class > than + ONE_BUILD)
}

/// For a caller that is known to have copied something.
fn guess(owner: &Owner, literals: &Literals, has_none: bool) -> Option<(Severity, Option<(usize, Literal)>)> {
    let shape = |text: &str| {
        let mut shape = Vec::from_iter(text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }));
        shape.dedup_by(|one, other| (*one, *other) == (b'0', b'0'));
        shape
    };
    let renumbered = owner.constants.iter().enumerate().find_map(|(index, (_, value))| {
        let Literal::Text(new) = value else { return None };
        let is_like = |it: &Literal| {
            matches!(it, Literal::Text(old) if shape(old) == shape(new) && shape(new).len() > 2)
                && owner.constants.iter().all(|(_, other)| other != it)
        };
        let (old, _) = literals.0.iter().find(|(it, _)| is_like(it)).filter(|_| literals.find(value).is_none())?;
        Some((index, old.clone()))
    });
    if renumbered.is_some() {
        return Some((if has_none { Severity::Warning } else { Severity::Note }, renumbered));
    }
    let numbers = Vec::from_iter(
        owner
            .constants
            .iter()
            .filter_map(|(_, it)| if let Literal::Number(number) = it { Some(*number) } else { None }),
    );
    let is_text = |literal: &Literal| matches!(literal, Literal::Text(_));
    let mut candidates = Vec::from_iter(
        literals
            .0
            .iter()
            .map(|(it, _)| it)
            .filter(|it| owner.constants.iter().any(|(_, value)| is_text(value) == is_text(it))),
    );
    candidates.dedup();
    let only = (owner.constants.len() == 1 && candidates.iter().all(|it| *it == candidates[0]))
        .then(|| Some((0, (*candidates.first()?).clone())));
    let severity = if literals.could_be_folded_from(&numbers) { Severity::Note } else { Severity::Warning };
    (has_none && !literals.0.is_empty()).then_some((severity, only.flatten()))
}

/// The callers of one class, the gravest first.
fn explain(vm: &Vm, callers: &[Stale]) -> Finding {
    let (draft, first) = (Draft::new(vm), &callers[0]);
    let (owner, caller) = (draft.name(&first.owner.name), draft.class(first.caller));
    let (place, constants) = (draft.place(&first.owner.path), &first.owner.constants);
    let summary = match &first.value {
        Some((index, old)) => format!(
            "{caller} has {old} compiled in, but {owner}.{} is now {}",
            constants[*index].0, constants[*index].1
        ),
        None => format!(
            "{caller} was compiled with a constant of {owner}, but has none of the values that the class has now"
        ),
    };
    draft.list(format!("{owner} from {place} has"), constants.iter().map(|(name, value)| format!("{name} = {value}")));
    if let Some(witness) = &first.witness {
        draft.say(format!("the old value is that of the copy in {}", draft.place(witness)));
    } else if first.severity == Severity::Note {
        draft.say("it may be no fault: the compiler also works out expressions of constants".to_owned());
    }
    for stale in callers {
        draft.with_stack(format!("{}; javac copied the value into it", draft.origin(stale.caller)), stale.site);
    }
    let mut homes = Vec::from_iter(callers.iter().map(|stale| draft.home(stale.caller)));
    homes.dedup();
    let fix =
        format!("recompile {} against {place}; a value that may change is better given by a method", enumerate(homes));
    draft.finish(Diagnosis { kind: Kind::StaleConstant, summary, fix }, first.severity, first.event)
}
