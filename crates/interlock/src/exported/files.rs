//! Finds exported files, and parses their lines on every core.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use interlock_core::text::shown;
use interlock_os::read;
use ruzstd::decoding::StreamingDecoder;
use walkdir::WalkDir;

use crate::commands::options::ensure_exists;
use crate::output::warn;

/// A collector writes a whole batch as one line.
const MAX_LINE_BYTES: u64 = 256 << 20;
const BYTES_PER_THREAD: usize = 4 << 20;
const MAX_THREADS: usize = 4;
const BUFFER_BYTES: usize = 256 << 10;
/// In a folder, only files with one of these in their name are read.
const ENDINGS: [&str; 3] = [".json", ".ndjson", ".log"];

/// Oldest first, which is how rotated files follow each other whatever their names.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        ensure_exists(path)?;
        let count = files.len();
        for entry in WalkDir::new(path).follow_links(true) {
            let entry = entry.with_context(|| shown(path))?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_wanted = !name.starts_with('.') && ENDINGS.iter().any(|it| name.contains(it));
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_wanted) {
                files.push((entry.metadata()?.modified().ok(), entry.into_path()));
            }
        }
        ensure!(
            files.len() > count,
            "{} holds no .json, .jsonl, .ndjson or .log file",
            shown(path)
        );
    }
    files.sort();
    files.dedup();
    Ok(files.into_iter().map(|(_, file)| file).collect())
}

fn open(file: &Path) -> io::Result<impl BufRead + use<>> {
    let stored = read::open_regular(file)?;
    let bytes: Box<dyn Read> = match file.extension().and_then(|ending| ending.to_str()) {
        Some("gz") => Box::new(MultiGzDecoder::new(stored)),
        Some("zst") => {
            Box::new(StreamingDecoder::new(BufReader::new(stored)).map_err(io::Error::other)?)
        }
        _ => Box::new(stored),
    };
    Ok(BufReader::with_capacity(BUFFER_BYTES, decoded(bytes)))
}

/// As UTF-8, without a byte-order mark. PowerShell's `>` writes UTF-16.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Empty at the end of the file.
fn next_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    let mut limited = input.take(MAX_LINE_BYTES);
    limited.read_until(b'\n', &mut line)?;
    if limited.limit() == 0 {
        return Err(io::Error::other("a line is longer than 256 MiB"));
    }
    Ok(line)
}

pub fn first_line(file: &Path) -> Option<String> {
    String::from_utf8(next_line(&mut open(file).ok()?).ok()?).ok()
}

/// Shows `visit` each line's number and what `parse` made of it, in order. What keeps the rest of
/// the file from being read is its last error.
pub fn parse_lines<T: Send>(
    file: &Path,
    parse: fn(&[u8]) -> Result<T, String>,
    mut visit: impl FnMut(u64, Result<T, String>) -> Result<()>,
) -> Result<()> {
    let mut input = match open(file) {
        Ok(input) => input,
        Err(error) => return visit(1, Err(error.to_string())),
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.min(MAX_THREADS);
    let mut number = 0;
    loop {
        let mut lines = Vec::new();
        let filled = fill(&mut input, &mut lines, threads * BYTES_PER_THREAD);
        for (line, parsed) in lines.iter().zip(parse_all(&lines, parse, threads)) {
            number += 1;
            if parsed.is_err() && !line.ends_with(b"\n") && number > 1 {
                // As in a file that a collector is still writing.
                warn(format_args!(
                    "{}:{number}: the last line is unfinished",
                    shown(file)
                ));
            } else {
                visit(number, parsed)?;
            }
        }
        match filled {
            Ok(()) if lines.is_empty() => return Ok(()),
            Ok(()) => {}
            Err(error) => return visit(number + 1, Err(error.to_string())),
        }
    }
}

fn fill(input: &mut impl BufRead, lines: &mut Vec<Vec<u8>>, wanted: usize) -> io::Result<()> {
    let mut bytes = 0;
    while bytes < wanted {
        let line = next_line(input)?;
        if line.is_empty() {
            break;
        }
        bytes += line.len() + size_of::<Vec<u8>>();
        lines.push(line);
    }
    Ok(())
}

fn parse_all<T: Send>(lines: &[Vec<u8>], parse: fn(&[u8]) -> T, threads: usize) -> Vec<T> {
    std::thread::scope(|scope| {
        let mut workers = Vec::new();
        for share in lines.chunks(lines.len().div_ceil(threads).max(1)) {
            workers.push(scope.spawn(move || Vec::from_iter(share.iter().map(|it| parse(it)))));
        }
        let mut all = Vec::with_capacity(lines.len());
        for worker in workers {
            all.extend(
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        all
    })
}
