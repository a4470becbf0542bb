//! Source files, highlighted.

use std::cell::RefCell;
use std::collections::HashMap;

use synoptic::{Highlighter, TokOpt};

use crate::classfile::Symbol;
use crate::debugger::sources::Sources;
use crate::debugger::{Row, Tone};
use crate::vm::Vm;
use crate::vm::ids::ClassId;

const TAB_WIDTH: usize = 4;

pub struct SourceFiles {
    pub sources: Sources,
    read: HashMap<(Symbol, Option<ClassId>), Option<SourceFile>>,
}

pub struct SourceFile {
    lines: Vec<String>,
    /// With how many of the lines it has been given. It is given no more than are looked at.
    highlighter: Option<RefCell<(Highlighter, usize)>>,
}

impl SourceFiles {
    pub fn new(sources: Sources) -> SourceFiles {
        SourceFiles { sources, read: HashMap::new() }
    }

    /// The class may be only a name as yet.
    pub fn get(&mut self, vm: &Vm, name: Symbol, class: Option<ClassId>, path: &str) -> Option<&SourceFile> {
        let read = || {
            let text = match class {
                Some(id) => self.sources.of_class(vm, &vm.classes[id]),
                None => self
                    .sources
                    .of_name(&name)
                    .or_else(|| name.starts_with("java/").then(|| self.sources.of_jdk(vm, Some("java.base"), path))?),
            }?;
            Some(SourceFile::new(path, &text))
        };
        self.read.entry((name, class)).or_insert_with(read).as_ref()
    }
}

impl SourceFile {
    pub fn new(path: &str, text: &str) -> SourceFile {
        let lines = Vec::from_iter(text.lines().map(str::to_owned));
        let highlighter =
            synoptic::from_extension(path.rsplit('.').next().unwrap_or_default(), TAB_WIDTH).map(|it| (it, 0).into());
        SourceFile { lines, highlighter }
    }

    pub fn length(&self) -> usize {
        self.lines.len()
    }

    /// A narrow pane has no room for the whole indent.
    pub fn row(&self, index: usize, is_narrow: bool) -> Row {
        let line = &self.lines[index];
        let plain = || vec![TokOpt::None(line.clone())];
        let mut tokens = self.highlighter.as_ref().map_or_else(plain, |state| {
            let (highlighter, given) = &mut *state.borrow_mut();
            self.lines[..=index].iter().skip(*given).for_each(|line| highlighter.append(line));
            *given = (index + 1).max(*given);
            highlighter.line(index, line)
        });
        if let Some(first) = tokens.first_mut().map(TokOpt::text_mut).filter(|_| is_narrow) {
            first.drain(..(first.len() - first.trim_start_matches(' ').len()) / 2);
        }
        tokens.into_iter().fold(Row::default(), |row, token| match token {
            TokOpt::Some(text, kind) => row.and(tone(&kind), text),
            TokOpt::None(text) => row.and(Tone::Plain, text),
        })
    }
}

fn tone(token: &str) -> Tone {
    match token {
        "keyword" | "attribute" => Tone::Keyword,
        "string" | "character" => Tone::String,
        "comment" => Tone::Comment,
        "digit" | "boolean" => Tone::Value,
        "struct" => Tone::Class,
        "function" => Tone::Method,
        _ => Tone::Plain,
    }
}
