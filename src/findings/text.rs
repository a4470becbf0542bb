//! Findings, written for a person.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::{Options, WordSeparator, WordSplitter};

use super::{Finding, Severity};
use crate::explorer::text::counted;
use crate::vm::event::Site;

/// Of one piece of evidence. JSON has them all.
const MOST_DETAILS: usize = 12;

pub struct TextWriter<'a> {
    pub has_colour: bool,
    /// Sentences are broken to fit. Frames and commands never are.
    pub width: usize,
    /// The number and the text of an instruction's line, if the source is at hand.
    pub source_line: &'a dyn Fn(Site) -> Option<(u16, String)>,
}

impl TextWriter<'_> {
    /// `command` opens it in the debugger.
    pub fn write(&self, out: &mut impl Write, finding: &Finding, command: &str) -> io::Result<()> {
        let colour = [AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red][finding.severity as usize];
        let [label, bold, margin, dim] = [
            colour.on_default().bold(),
            Style::new().bold(),
            AnsiColor::Blue.on_default().bold(),
            Style::new().dimmed(),
        ]
        .map(|style| if self.has_colour { style } else { Style::new() });
        let heading = format!("{}[{}]", finding.severity, finding.kind);
        writeln!(
            out,
            "\n{label}{heading}{label:#}{bold}: {}{bold:#}",
            self.wrap(&finding.summary, heading.len() + 2, 2)
        )?;
        for evidence in &finding.evidence {
            writeln!(out, "  {margin}-{margin:#} {}", self.wrap(&evidence.text, 4, 4))?;
            if let Some((number, line)) = evidence.site.and_then(self.source_line) {
                writeln!(out, "    {margin}{number:>4} |{margin:#} {line}")?;
            }
            for detail in evidence.details.iter().take(MOST_DETAILS) {
                writeln!(out, "      {dim}{detail}{dim:#}")?;
            }
            if evidence.details.len() > MOST_DETAILS {
                writeln!(out, "      {dim}… and {} more{dim:#}", evidence.details.len() - MOST_DETAILS)?;
            }
        }
        writeln!(out, "  {margin}={margin:#} {bold}fix{bold:#}: {}", self.wrap(&finding.fix, 9, 9))?;
        writeln!(out, "  {margin}={margin:#} {bold}see{bold:#}: {command}")
    }

    /// For a text that starts in one column and goes on in another.
    fn wrap(&self, text: &str, start: usize, indent: usize) -> String {
        let [first, rest] = [start, indent].map(|columns| " ".repeat(columns));
        let options = Options::new(self.width).initial_indent(&first).subsequent_indent(&rest).break_words(false);
        let options = options.word_separator(WordSeparator::AsciiSpace).word_splitter(WordSplitter::NoHyphenation);
        textwrap::fill(text, options).trim_start().to_owned()
    }
}

/// `1 error, 2 notes`, or `no findings`.
pub fn tally<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = findings.clone().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    });
    if findings.clone().next().is_none() { "no findings".to_owned() } else { Vec::from_iter(counts).join(", ") }
}
