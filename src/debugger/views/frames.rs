//! A thread's frames, and what they hold.

use crate::classfile::descriptor::Kind;
use crate::debugger::{Error, Folds, Link, Listing, Reason, Row, Session, Tone, counted};
use crate::report::words;
use crate::vm::event::{Detail, Event, Site};
use crate::vm::ids::{LoaderId, MethodId, ThreadId};
use crate::vm::inspect::{StackEntry, Value};
use crate::vm::procedure::Activity;
use crate::vm::threads::Status;

enum Item {
    /// `index` counts all frames from the outermost, and `number` those shown from the innermost.
    Frame {
        index: usize,
        number: usize,
        entry: StackEntry,
    },
    /// This many Java frames.
    Hidden(usize),
    Value(Row),
}

impl Session {
    /// Whether the method's frames are shown, and stepped through.
    pub(in crate::debugger) fn shows(&self, method: MethodId) -> bool {
        self.filter().shows_frames_of(&self.vm, method)
    }

    /// Outermost first. A read or a write is reported when it is done, and the frame is then shown as still at it.
    fn stack(&self) -> Vec<StackEntry> {
        let mut stack = self.vm.stack(self.at.thread);
        if let Some(&Event { detail: Detail::Read { .. } | Detail::Write { .. }, cause, thread, .. }) = self.event()
            && let (Some(StackEntry::Java(top)), Some(site)) = (stack.last_mut(), cause.site)
            && (thread, site.method) == (self.at.thread, top.method)
        {
            *top = site;
        }
        stack
    }

    /// The Java frame that is looked at, with its index from the outermost.
    pub fn java_frame(&self) -> Option<(usize, Site)> {
        let mut stack = self.stack().into_iter().enumerate().rev();
        stack.find_map(|(index, entry)| match entry {
            StackEntry::Java(site) if self.shows(site.method) && self.at.frame.is_none_or(|frame| index <= frame) => {
                Some((index, site))
            }
            _ => None,
        })
    }

    /// Innermost first. With folds, the values of the one that is looked at are there too.
    pub fn frames(&self, folds: Option<&Folds>) -> Listing<'_> {
        let mut items = self.items();
        let chosen = self.java_frame();
        let is_chosen =
            |item: &Item| matches!(item, Item::Frame { index, .. } if Some(*index) == chosen.map(|frame| frame.0));
        let current = items.iter().position(is_chosen);
        if let (Some(position), Some((index, site)), Some(folds)) = (current, chosen, folds) {
            items.splice(position + 1..position + 1, self.values(index, site, folds).into_iter().map(Item::Value));
        }
        Listing::of(items, |item| self.item_row(item)).at(current).or("The thread has ended.")
    }

    pub(in crate::debugger) fn select_frame(&mut self, wanted: usize) -> Result<Row, Error> {
        let found = self.items().into_iter().find_map(|item| match item {
            Item::Frame { index, number, .. } if number == wanted => Some((index, self.item_row(&item))),
            _ => None,
        });
        let (index, row) =
            found.ok_or_else(|| Error::Missing(format!("there is no frame {wanted}; see `backtrace`")))?;
        self.at.frame = Some(index);
        Ok(row)
    }

    pub(in crate::debugger) fn locals(&self) -> Result<Vec<Row>, Error> {
        let none = || Error::Missing("the thread is in no Java method that is shown".to_owned());
        let (index, site) = self.java_frame().ok_or_else(none)?;
        Ok(Listing::from(self.values(index, site, &Folds::default())).or("The frame holds nothing.").rows())
    }

    /// `Main.main line 14, before 16: new #23 Main$Derived`.
    pub(super) fn position(&self) -> Option<Row> {
        if self.at.reason == Reason::Ended {
            return None;
        }
        let thread = format!("Thread {} is {}", words::thread(&self.vm, self.at.thread), self.status(self.at.thread));
        let Some((_, site)) = self.java_frame() else { return Some(Row::of(Tone::Plain, thread + ", in the JDK.")) };
        let is_usual = self.at.thread == ThreadId::MAIN && self.vm.threads[self.at.thread].status == Status::Running;
        let code = self.bytecode(site);
        let lead = Row::of(Tone::Plain, if is_usual { "At ".to_owned() } else { thread + " at " });
        let instruction = code.current.and_then(|current| code.get(current)).unwrap_or_default().to_string();
        let instruction = Vec::from_iter(instruction.split_whitespace()).join(" ");
        Some(lead.and(Tone::Method, words::site(&self.vm, site)).and(Tone::Faint, format!("  {instruction}")))
    }

    fn items(&self) -> Vec<Item> {
        let (mut items, mut number) = (Vec::new(), 0);
        for (index, entry) in self.stack().into_iter().enumerate().rev() {
            match (entry, items.last_mut()) {
                _ if self.shows_entry(entry) => {
                    items.push(Item::Frame { index, number, entry });
                    number += 1;
                }
                (StackEntry::Java(_), Some(Item::Hidden(count))) => *count += 1,
                (StackEntry::Java(_), _) => items.push(Item::Hidden(1)),
                (StackEntry::Procedure(_), _) => {}
            }
        }
        items
    }

    fn shows_entry(&self, entry: StackEntry) -> bool {
        match entry {
            StackEntry::Java(site) => self.shows(site.method),
            StackEntry::Procedure(Activity::Continuation) => false,
            _ if self.filter().all => true,
            StackEntry::Procedure(Activity::Load { loader, .. } | Activity::Define { loader, .. }) => {
                loader != LoaderId::BOOTSTRAP
            }
            StackEntry::Procedure(
                Activity::Link { class, .. } | Activity::Resolve { class, .. } | Activity::Init { class, .. },
            ) => self.vm.classes[class].is_application,
            StackEntry::Procedure(_) => true,
        }
    }

    fn item_row(&self, item: &Item) -> Row {
        match *item {
            Item::Frame { number, entry, .. } => {
                let (tone, text) = match entry {
                    StackEntry::Java(site) => (Tone::Method, words::site(&self.vm, site)),
                    StackEntry::Procedure(activity) => {
                        (Tone::Busy, format!("[{}]", words::activity(&self.vm, activity)))
                    }
                };
                Row::of(Tone::Faint, format!("#{number} ")).and(tone, text).to(Link::Frame(number))
            }
            Item::Hidden(count) => Row::of(Tone::Faint, format!("   {}", counted(count, "JDK frame"))),
            Item::Value(ref row) => Row::of(Tone::Plain, "   ").then(row.clone()),
        }
    }

    /// The locals, and then the operand stack.
    fn values(&self, index: usize, site: Site, folds: &Folds) -> Vec<Row> {
        let locals = self.named_locals(index, site).into_iter();
        let mut rows =
            Vec::from_iter(locals.flat_map(|(name, value)| {
                self.unfolded(self.assignment(&name, value), value, (site.method, name), folds)
            }));
        let operands = self.vm.frame_values(self.at.thread, index).map_or_default(|values| values.operands);
        if !operands.is_empty() {
            let operands = Vec::from_iter(operands.into_iter().map(|operand| words::value(&self.vm, operand)));
            rows.push(Row::of(Tone::Faint, "  operand stack: ").and(Tone::Value, operands.join(", ")));
        }
        rows
    }

    /// A class that was compiled without `-g` has no names for them but `this`, `local1` and so on.
    pub(super) fn named_locals(&self, index: usize, site: Site) -> Vec<(String, Value)> {
        let (vm, file) = (&self.vm, &self.vm.owner(site.method).file);
        let table = vm.code(site.method).and_then(|code| file.local_variables(&code).ok()).unwrap_or_default();
        let slots = vm.frame_values(self.at.thread, index).map_or_default(|values| values.locals);
        let named = slots.into_iter().enumerate().filter_map(|(slot, value)| {
            let value = value?;
            if table.is_empty() {
                let is_receiver = slot == 0 && !vm.methods[site.method].is_static();
                return Some((if is_receiver { "this".to_owned() } else { format!("local{slot}") }, value));
            }
            let local =
                table.iter().find(|local| usize::from(local.slot) == slot && local.covers(site.offset.into()))?;
            // The table is not verified, so it is trusted only to tell what sort of integer this is.
            let declared = Kind::of(&file.pool.utf8(local.descriptor).ok()?);
            let is_narrower = value.kind == Kind::Int && matches!(declared, Kind::Boolean | Kind::Char);
            let kind = if is_narrower { declared } else { value.kind };
            Some((file.pool.utf8(local.name).ok()?.into_owned(), Value { kind, ..value }))
        });
        named.collect()
    }
}
