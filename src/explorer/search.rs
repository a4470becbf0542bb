//! Search across a catalog: for a class by a fuzzy name, for a string, for a member, and for the uses of something.

use std::ops::ControlFlow;

use memchr::memmem;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::catalog::{Catalog, Class, Error};
use super::disassemble::{self, Constants};
use super::fuzzy::Fuzzy;
use super::links::Declared;
use super::signature::Bounds;
use super::text::visible;
use super::tree::{Expected, Node, NodeId, Tree, Value};
use super::{declaration, describe, listing, uses};
use crate::classfile::{ClassFile, Constant, PoolIndex, mutf8};

/// These repeat what the rest of the class says.
const BOOKKEEPING: [&str; 10] = [
    "constant_pool",
    "this_class",
    "BootstrapMethods",
    "InnerClasses",
    "EnclosingMethod",
    "NestHost",
    "NestMembers",
    "StackMapTable",
    "LocalVariableTable",
    "LocalVariableTypeTable",
];

#[derive(Debug, Clone)]
pub enum Query {
    Class(String),
    /// Part of a string constant. Case matters if it has a capital.
    String(String),
    Member(Pattern),
    Uses(Pattern),
}

/// `List`, `add`, `java.util.List.add`, `List.add:(Ljava/lang/Object;)Z` or `com.acme.*`: the end of a qualified name.
#[derive(Debug, Clone)]
pub struct Pattern {
    /// With a dot in place of each `/` and `$`.
    name: String,
    wild: Option<[WildMatch; 2]>,
    descriptor: Option<String>,
    extent: Extent,
}

/// How much of a qualified name a pattern without wildcards stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    End,
    /// As `End`, but a member's name may go on.
    Begun,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Hit {
    /// Its position in the catalog.
    #[serde(skip)]
    pub class: usize,
    #[serde(skip)]
    pub node: NodeId,
    /// Like the text, it is safe to show.
    pub member: Option<String>,
    /// Of an instruction, in its method's code.
    pub offset: Option<u32>,
    pub line: Option<u32>,
    /// Its first byte in the file.
    pub start: u32,
    pub text: String,
    /// The text without packages.
    #[serde(skip)]
    pub brief: String,
}

/// Tells of each class that it has been through, so that the caller can show progress and stop it at any time.
pub fn run(catalog: &Catalog, query: &Query, mut report: impl FnMut(Result<Vec<Hit>, Error>) -> ControlFlow<()>) {
    if let Query::Class(name) = query {
        _ = report(Ok(classes_like(catalog, name)));
        return;
    }
    let mut searcher = Searcher { catalog, query, declarers: FxHashMap::default() };
    _ = (0..catalog.classes.len()).try_for_each(|class| report(searcher.hits(class)));
}

/// The best first.
fn classes_like(catalog: &Catalog, name: &str) -> Vec<Hit> {
    let mut fuzzy = Fuzzy::new(name);
    let mut ranked = Vec::from_iter(catalog.classes.iter().enumerate().filter_map(|(position, class)| {
        let (whole, simple) = (fuzzy.score(&class.name)?, class.simple_name());
        // A match within the simple name counts most, and there the fewer letters that are left over the better.
        let (is_in_simple, points) = fuzzy.score(simple).map_or((false, whole), |points| (true, points));
        Some((std::cmp::Reverse((is_in_simple, i64::from(points) - 2 * simple.len() as i64)), position))
    }));
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., class)| Hit { class, ..Hit::default() }).collect()
}

impl Hit {
    pub fn at(class: usize, node: Node) -> Hit {
        let (member, instruction) = (node.member(), node.instruction());
        Hit {
            class,
            node: node.id,
            member: member.map(describe::label),
            offset: instruction.map(|it| it.offset),
            line: instruction.and_then(|_| listing::line_of(node)),
            start: node.span().start,
            text: words(node, false),
            brief: words(node, true),
        }
    }

    /// `.main(String[]):12`, to follow the class's name. Without lines, the offset is there after `@`.
    pub fn place(&self) -> String {
        let position = self.line.map(|line| format!(":{line}")).or(self.offset.map(|offset| format!("@{offset}")));
        self.member.as_ref().map_or_default(|member| format!(".{member}{}", position.unwrap_or_default()))
    }
}

/// What a node that has been found says.
fn words(node: Node, is_brief: bool) -> String {
    /// A small file can name a long constant thousands of times.
    const LONGEST: usize = 1000;
    let (file, index) = (&node.tree.file, node.reference().unwrap_or_default());
    let mut text = String::new();
    if let Some(instruction) = node.instruction() {
        disassemble::write_mnemonic(&mut text, &instruction);
        text.push(' ');
        match file.pool.get(index) {
            Some(Constant::InvokeDynamic { bootstrap, .. }) => {
                let row = node.tree.bootstrap_methods().nth(bootstrap.into());
                let arguments = row.into_iter().flat_map(|row| row.rows("bootstrap_arguments")).map(Node::index);
                let telling = arguments.filter(|&it| !matches!(file.pool.get(it), Some(Constant::MethodType(_))));
                text +=
                    &Vec::from_iter([index].into_iter().chain(telling.take(10)).map(|it| disassemble::brief(file, it)))
                        .join(" ");
            }
            constant if is_brief || matches!(constant, Some(Constant::String(_))) => {
                text += &disassemble::brief(file, index)
            }
            _ => Constants::exact(file).value(&mut text, index),
        }
    } else if node.member().is_some_and(|member| member.id == node.id) {
        text = if is_brief { describe::meaning(node) } else { visible(&declaration::member(node, Bounds::Telling)) };
    } else {
        // An index says little without the attribute or the annotation that it is in.
        let is_telling = |it: &Node| matches!(it.value(), Value::Attribute | Value::Entry(_)) && it.name() != "Code";
        let annotation = node.within(&["annotation", "type_annotation"]);
        let role = node.ancestors().find(is_telling).map_or_else(|| node.name().to_owned(), describe::label);
        text = annotation.map_or_else(|| format!("{role} {}", describe::meaning(node)), describe::meaning);
    }
    describe::cut(text, LONGEST)
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        let text = text.trim().replace("::", ".").replace('#', ".");
        let (name, descriptor) =
            text.split_once(':').map_or((&*text, None), |(name, rest)| (name, Some(rest.to_owned())));
        let name = with_dots(name.trim_end_matches("()")).replace('"', "");
        let wild = name.contains(['*', '?']).then(|| [WildMatch::new(&name), WildMatch::new(&format!("*.{name}"))]);
        Pattern { name, wild, descriptor, extent: Extent::End }
    }

    /// For a member's name that may not have been typed to its end.
    pub fn begun(text: &str) -> Pattern {
        Pattern { extent: Extent::Begun, ..Pattern::new(text) }
    }

    pub fn exactly(Declared { class, member }: &Declared) -> Pattern {
        let name = member.as_ref().map_or_else(|| class.clone(), |(name, _)| format!("{class}.{name}"));
        Pattern { name: with_dots(&name), wild: None, descriptor: member.clone().map(|it| it.1), extent: Extent::Whole }
    }

    fn matches(&self, name: &str) -> bool {
        let name = with_dots(name);
        match &self.wild {
            Some(patterns) => patterns.iter().any(|pattern| pattern.matches(&name)),
            None => name
                .strip_suffix(&self.name)
                .is_some_and(|rest| rest.is_empty() || (self.extent != Extent::Whole && rest.ends_with('.'))),
        }
    }

    fn matches_class(&self, name: &str) -> bool {
        self.descriptor.is_none() && self.matches(name)
    }

    fn matches_member(&self, class: &str, name: &str, descriptor: &str) -> bool {
        let qualified = format!("{class}.{name}");
        let mut starts = name.char_indices().skip(1).map(|(at, _)| &qualified[..class.len() + 1 + at]);
        self.descriptor.as_ref().is_none_or(|wanted| wanted == descriptor)
            && (self.matches(&qualified) || self.extent == Extent::Begun && starts.any(|start| self.matches(start)))
    }

    /// Whether a member of this name could match, if it were of another class.
    fn ends_with_member(&self, name: &str) -> bool {
        self.wild.is_none() && self.name.strip_suffix(&with_dots(name)).is_some_and(|class| class.ends_with('.'))
    }

    /// Bytes that any class with a match has.
    fn needle(&self) -> &str {
        self.name
            .rsplit(|c: char| matches!(c, '.' | '*' | '?') || !c.is_ascii_graphic())
            .find(|it| !it.is_empty())
            .unwrap_or("")
    }
}

fn with_dots(name: &str) -> String {
    name.replace(['/', '$'], ".")
}

struct Searcher<'a> {
    catalog: &'a Catalog,
    query: &'a Query,
    /// For a reference's class, name and descriptor: the class that declares the member.
    declarers: FxHashMap<[String; 3], Option<String>>,
}

impl Searcher<'_> {
    fn hits(&mut self, position: usize) -> Result<Vec<Hit>, Error> {
        let class = &self.catalog.classes[position];
        let bytes = class.read()?;
        if let Query::Member(pattern) | Query::Uses(pattern) = self.query
            && memmem::find(&bytes, pattern.needle().as_bytes()).is_none()
        {
            return Ok(Vec::new());
        }
        let (file, _) = ClassFile::parse_partly(bytes.clone());
        let entries =
            Vec::from_iter(file.pool.entries().filter(|&(index, it)| self.is_sought(class, &file, index, it)));
        if entries.is_empty() && !matches!(self.query, Query::Member(_)) {
            return Ok(Vec::new());
        }
        let (tree, entries) = (Tree::new(bytes), entries.into_iter().map(|(index, _)| index));
        let is_real = |node: &Node| node.within(&BOOKKEEPING).is_none();
        let nodes: Vec<Node> = match self.query {
            Query::Member(pattern) => {
                let owner = file.name().unwrap_or_default();
                let is_match = |it: &Node| {
                    pattern.matches_member(&owner, &it.text_of("name_index"), &it.text_of("descriptor_index"))
                };
                tree.members().filter(is_match).collect()
            }
            Query::String(_) => string_uses(&tree, &Vec::from_iter(entries)).into_iter().filter(is_real).collect(),
            _ => uses::of(&tree, entries).into_iter().filter(is_real).collect(),
        };
        Ok(nodes.into_iter().map(|node| Hit::at(position, node)).collect())
    }

    fn is_sought(&mut self, class: &Class, file: &ClassFile, index: PoolIndex, constant: Constant) -> bool {
        match (self.query, constant) {
            (Query::String(part), Constant::Utf8(text)) => has_part(&mutf8::to_name(text), part),
            (Query::Uses(pattern), Constant::Class(_)) => {
                file.pool.class_name(index).is_ok_and(|it| pattern.matches_class(&it))
            }
            (Query::Uses(pattern), Constant::Utf8(text)) => {
                text.contains(&b';') && named_types(&mutf8::to_name(text)).any(|name| pattern.matches_class(name))
            }
            (Query::Uses(pattern), _) => {
                let Ok(member) = file.pool.member(index) else { return false };
                let (owner, name, descriptor) =
                    (file.pool.class_name(member.class).unwrap_or_default(), member.name, member.descriptor);
                if pattern.matches_member(&owner, &name, &descriptor) {
                    return true;
                }
                // A call names the class of its receiver, which may only have inherited the method.
                let catalog = self.catalog;
                let declarer = || Some(catalog.declarer(catalog.find(&owner, class)?, &name, &descriptor)?.name);
                let key = || [&owner, &name, &descriptor].map(|it| it.to_string());
                pattern.ends_with_member(&name)
                    && (self.declarers.entry(key()).or_insert_with(declarer).as_ref())
                        .is_some_and(|declarer| pattern.matches_member(declarer, &name, &descriptor))
            }
            _ => false,
        }
    }
}

/// One entry can be a string's text, and something's name as well. `texts` are in order.
fn string_uses<'a>(tree: &'a Tree, texts: &[PoolIndex]) -> Vec<Node<'a>> {
    let is_string = |node: &Node| matches!(node.value(), Value::Index(_, Expected::String));
    let found = tree.root().descendants().filter(is_string).filter(|node| texts.binary_search(&node.index()).is_ok());
    let (in_pool, in_annotations): (Vec<_>, _) = found.partition(|node| node.name() == "string_index");
    [uses::of(tree, in_pool.iter().filter_map(|node| node.parent()?.own_index())), in_annotations].concat()
}

fn has_part(text: &str, part: &str) -> bool {
    match () {
        () if part.contains(char::is_uppercase) => text.contains(part),
        () if !text.is_ascii() => text.to_lowercase().contains(part),
        () => part.is_empty() || text.as_bytes().windows(part.len()).any(|it| it.eq_ignore_ascii_case(part.as_bytes())),
    }
}

/// The classes in a descriptor or a signature.
fn named_types(text: &str) -> impl Iterator<Item = &str> {
    text.split([';', '<']).filter_map(|piece| {
        let start = piece.rsplit(':').next().unwrap_or(piece);
        start.trim_start_matches(|c| "()[]+-*^>BCDFIJSZV".contains(c)).strip_prefix('L')
    })
}
