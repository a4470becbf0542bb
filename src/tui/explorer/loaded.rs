//! The explorer as the debugger opens it: on the classes that the VM has loaded, generated ones included.

use std::sync::Arc;

use super::Exploration;
use crate::debugger::sources::Sources;
use crate::explorer::catalog::{Catalog, Finder};
use crate::tui::Theme;
use crate::vm::Vm;
use crate::vm::ids::ClassId;

impl<'a> Exploration<'a> {
    pub fn of_loaded(vm: &Vm, first: Option<ClassId>, sources: &'a Sources, theme: &'a Theme) -> Exploration<'a> {
        // A link to a class that is not loaded yet leads to the file that it would most likely come from.
        let class_path =
            vm.config.property("java.class.path").map_or_default(|path| std::env::split_paths(path).collect());
        let finder = Finder::new(Some(vm.config.java_home.clone()), class_path, Some(vm.version()));
        let mut catalog = Catalog { finder: Arc::new(finder), ..Catalog::default() };
        for loader in vm.loaders.iter().rev() {
            let files = loader.defined.iter().map(|&class| &vm.classes[class]).filter(|it| !it.file.bytes.is_empty());
            catalog.add_loaded(loader.label.to_string(), files.map(|it| (it.name.to_string(), it.file.bytes.clone())));
        }
        let first = first.map(|class| &vm.classes[class]).and_then(|class| {
            let mut copies = catalog.positions(&class.name).map(|position| &catalog.classes[position]);
            copies.find(|copy| copy.root.label == *vm.loaders[class.loader].label).cloned()
        });
        Exploration { catalog, first, sources, theme, problems: Vec::new(), is_visit: true }
    }
}
