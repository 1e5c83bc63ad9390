//! The string literals that inline code writes to files, found from its spelling alone.

use std::ops::Range;

/// Calls that write a file, and how many of their arguments come before the text.
const WRITERS: &[(&str, usize)] = &[
    (".write(", 0),
    (".write_text(", 0),
    (".writelines(", 0),
    ("writeFileSync(", 1),
    ("writeFile(", 1),
    ("appendFileSync(", 1),
    ("appendFile(", 1),
    ("writeTextFile(", 1),
    ("file_put_contents(", 1),
];
/// Code that has one of these may run its literals, which then must stay in the log.
const RUNNERS: &[&str] = &["system(", "subprocess", "exec", "eval", "spawn", "popen"];

/// The insides of the literals in the calls that write, and of the literals of several lines in
/// code that has one.
pub fn written_literals(code: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut blocks = Vec::new();
    let mut writes = false;
    // The brackets that are open, each with the arguments that remain before its text, if it is a
    // writer's.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut at = 0;
    while let Some(byte) = code.as_bytes().get(at) {
        match byte {
            b'"' | b'\'' | b'`' => {
                let Some((inside, end)) = literal_at(code, at) else {
                    break;
                };
                if open.contains(&Some(0)) && !code[inside.clone()].contains("${") {
                    found.push(inside);
                } else if code[inside.clone()].contains('\n') {
                    blocks.push(inside);
                }
                at = end - 1;
            }
            b'(' => {
                let call = &code[..=at];
                let is_stream = call.ends_with("stdout.write(")
                    || call.ends_with("stderr.write(")
                    || call.ends_with("stdin.write(");
                let writer = WRITERS
                    .iter()
                    .find(|(name, _)| call.ends_with(name) && !is_stream);
                writes |= writer.is_some();
                open.push(writer.map(|(name, skipped)| {
                    if call.ends_with("File.write(") && *name == ".write(" {
                        1
                    } else {
                        *skipped
                    }
                }));
            }
            b')' => {
                open.pop();
            }
            b',' => {
                if let Some(Some(skipped)) = open.last_mut() {
                    *skipped = skipped.saturating_sub(1);
                }
            }
            _ => {}
        }
        at += 1;
    }
    if RUNNERS
        .iter()
        .any(|runner| outside(code, &found, &blocks).contains(runner))
    {
        return found;
    }
    if writes {
        found.extend(blocks);
    }
    found
}

/// The code without these literals.
fn outside(code: &str, written: &[Range<usize>], blocks: &[Range<usize>]) -> String {
    interlock_core::mask::replace(code, [written, blocks].concat())
}

/// The inside of the literal that starts here, and where it ends.
fn literal_at(code: &str, start: usize) -> Option<(Range<usize>, usize)> {
    let rest = &code[start..];
    let quote = ["\"\"\"", "'''"]
        .into_iter()
        .find(|triple| rest.starts_with(triple))
        .unwrap_or(&rest[..1]);
    let inside_start = start + quote.len();
    let mut at = inside_start;
    while !code.as_bytes().get(at..)?.starts_with(quote.as_bytes()) {
        at += if *code.as_bytes().get(at)? == b'\\' {
            2
        } else {
            1
        };
    }
    Some((inside_start..at, at + quote.len()))
}
