//! Other copies of a class, which several kinds of finding point to.

use std::sync::Arc;

use bytes::Bytes;

use super::finding::Draft;
use crate::classfile::{Access, ClassFile, Member};
use crate::report::location::path_of;
use crate::report::search_path::{Place, Scanner, lineage};
use crate::vm::Vm;
use crate::vm::ids::{ClassId, LoaderId};

/// The jars and folders that lie beside those of the loader and its parents, in folders that have at most so many.
pub fn neighbours(vm: &Vm, paths: &mut Scanner, loader: LoaderId, most: usize) -> Vec<Arc<Place>> {
    let own = paths.of_lineage(vm, loader);
    let mut one_a_folder = Vec::from_iter(own.iter().map(|place| place.path.as_str()));
    one_a_folder.sort_by_key(|path| path.rsplit_once('/').map(|(folder, _)| folder));
    one_a_folder.dedup_by_key(|path| path.rsplit_once('/').map(|(folder, _)| folder));
    one_a_folder.retain(|path| paths.listing(path).len() <= most);
    let others = one_a_folder.into_iter().flat_map(|path| paths.beside(vm, path, |_| true));
    others.filter(|other| own.iter().all(|place| place.path != other.path)).collect()
}

/// The copies of a class that are on no path of the loader's, but beside one.
pub fn nearby(vm: &Vm, paths: &mut Scanner, loader: LoaderId, name: &str) -> Vec<(Arc<Place>, Bytes)> {
    neighbours(vm, paths, loader, usize::MAX)
        .iter()
        .filter_map(|place| Some((place.clone(), place.class(name)?)))
        .collect()
}

/// Code that was compiled against another version of a class.
pub struct Dependent {
    /// Its jar, or its name.
    pub name: String,
    pub loader: LoaderId,
}

impl Dependent {
    pub fn of(draft: &Draft, user: ClassId, class: ClassId) -> Dependent {
        let is_apart = draft.vm.classes[user].source != draft.vm.classes[class].source
            && draft.vm.classes[user].source.contains('/');
        Dependent {
            name: if is_apart { draft.home(user) } else { draft.class(user) },
            loader: draft.vm.classes[user].loader,
        }
    }

    /// How to bring the two together. It tells of another copy of the class that would do, if there is one.
    pub fn fix(
        &self,
        draft: &Draft,
        paths: &mut Scanner,
        class: ClassId,
        would_do: impl Fn(&ClassFile) -> bool,
    ) -> String {
        self.fix_by_copy(draft, paths, class, would_do).unwrap_or_else(|| {
            match draft.vm.classes[class].is_application {
                true => {
                    format!("{}, or run with the version that it was compiled against", self.recompile(draft, class))
                }
                false => format!(
                    "compile {} with --release {}, or run on the JDK that it was compiled for",
                    self.name,
                    draft.vm.version()
                ),
            }
        })
    }

    fn recompile(&self, draft: &Draft, class: ClassId) -> String {
        format!("recompile {} against {}", self.name, draft.home(class))
    }

    pub fn fix_by_copy(
        &self,
        draft: &Draft,
        paths: &mut Scanner,
        id: ClassId,
        would_do: impl Fn(&ClassFile) -> bool,
    ) -> Option<String> {
        let (vm, class) = (draft.vm, &draft.vm.classes[id]);
        let is_better = |(place, bytes): &(Arc<Place>, Bytes)| {
            place.path != path_of(&class.source)
                && *bytes != class.file.bytes
                && ClassFile::parse(bytes.clone()).is_ok_and(|file| would_do(&file))
        };
        let loaders = lineage(vm, class.loader).chain(lineage(vm, self.loader));
        let hidden = { loaders }
            .find_map(|loader| Some((loader, paths.holders(vm, loader, &class.name).into_iter().find(is_better)?.0)));
        if let Some((loader, place)) = hidden {
            let (better, used) = (draft.place(&place.path), draft.home(id));
            draft.say(format!(
                "{better} has a copy of {} that would do, but the one from {used} hides it",
                draft.class(id)
            ));
            return Some(match loader == class.loader {
                true => format!("take {used} off the path, or put {better} before it"),
                false => format!(
                    "bring {used} to the version in {better}, or make loader {} prefer its own copy",
                    draft.loader(loader)
                ),
            });
        }
        let (place, _) =
            class.is_application.then(|| nearby(vm, paths, class.loader, &class.name))?.into_iter().find(is_better)?;
        let better = draft.place(&place.path);
        draft.say(format!("{better}, which is on no loader's path, has a copy of {} that would do", draft.class(id)));
        Some(format!("{}, or run with {better} in its place", self.recompile(draft, id)))
    }
}

/// The flags of the field or method, if the file declares it. A descriptor may lack its end, which reflection does not
/// give.
pub fn declared(file: &ClassFile, name: &str, descriptor: &str) -> Option<Access> {
    let members = if descriptor.starts_with('(') { &file.methods } else { &file.fields };
    let is_it = |member: &&Member| {
        file.pool.utf8(member.name).is_ok_and(|it| it == name)
            && file.pool.utf8(member.descriptor).is_ok_and(|it| it.starts_with(descriptor))
    };
    members.iter().find(is_it).map(|member| member.flags)
}
