//! Makes `docs/screen.svg` from the debugger's real screen: `cargo test --release --test picture`.

#[allow(dead_code)]
#[path = "../tests/tui/pty.rs"]
mod pty;

use std::fmt::Write;

use vt100::Color;

const SIZE: (u16, u16) = (124, 34);
/// A cell's width and height, in pixels.
const CELL: (f32, f32) = (8.43, 16.0);
const INK: &str = "#d0d0d0";
const PAPER: &str = "#161616";

fn main() -> anyhow::Result<()> {
    let mut pty = pty::Pty::open(SIZE, &["--sample", "init-order"]);
    pty.see("the main class")
        .press(":break init Base step 8\rc")
        .see("Breakpoint 1.")
        .press("  ")
        .see("write Main$Base");
    let (width, height) = (CELL.0 * f32::from(SIZE.0), CELL.1 * f32::from(SIZE.1));
    let mut backgrounds = format!(r#"<rect width="{width}" height="{height}" fill="{PAPER}"/>"#);
    let mut texts = String::new();
    for row in 0..SIZE.1 {
        let cells = Vec::from_iter((0..SIZE.0).filter_map(|column| Some((column, pty.screen().cell(row, column)?))));
        let look = |cell: &vt100::Cell| (cell.fgcolor(), cell.bgcolor(), cell.bold());
        for run in cells.chunk_by(|(_, one), (_, other)| look(one) == look(other)) {
            let (x, top, width) = (CELL.0 * f32::from(run[0].0), CELL.1 * f32::from(row), CELL.0 * run.len() as f32);
            let (ink, paper, is_bold) = look(run[0].1);
            if let Some(fill) = rgb(paper) {
                writeln!(
                    backgrounds,
                    r#"<rect x="{x:.1}" y="{top}" width="{width:.1}" height="{}" fill="{fill}"/>"#,
                    CELL.1
                )?;
            }
            let characters = run.iter().map(|(_, cell)| if cell.has_contents() { cell.contents() } else { " " });
            let text = String::from_iter(characters).replace('&', "&amp;").replace('<', "&lt;");
            let (fill, weight) =
                (rgb(ink).unwrap_or(INK.to_owned()), if is_bold { r#" font-weight="bold""# } else { "" });
            if !text.trim().is_empty() {
                // Fonts differ in width, so each run is told its own.
                writeln!(
                    texts,
                    r#"<text x="{x:.1}" y="{}" textLength="{width:.1}" fill="{fill}"{weight}>{text}</text>"#,
                    top + 12.5
                )?;
            }
        }
    }
    let font = r#"font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" xml:space="preserve" style="white-space: pre""#;
    let picture = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {font}>{backgrounds}{texts}</svg>"#
    );
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screen.svg"), picture)?)
}

/// The dark theme uses only xterm's colour cube and its greys.
fn rgb(colour: Color) -> Option<String> {
    let [red, green, blue] = match colour {
        Color::Idx(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        Color::Idx(index @ 16..) => {
            [36, 6, 1].map(|place| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / place % 6)])
        }
        _ => return None,
    };
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}
