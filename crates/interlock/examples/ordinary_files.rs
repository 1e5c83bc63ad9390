//! Counts the source and Markdown files that, as a tool's output, would warn the model or have a
//! value masked.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use interlock_core::Verdict;
use interlock_core::secrets::{KnownSecrets, mask_output};
use interlock_core::text::{escape, sha256_hex};
use interlock_threats::{Builder, Coverage, Expected, Lane, Options, Pack, Subject, ToolCall};
use walkdir::WalkDir;

const EXTENSIONS: [&str; 15] = [
    "c", "cc", "cjs", "cpp", "go", "h", "js", "md", "mdx", "mjs", "py", "rs", "sh", "ts", "tsx",
];
const MAX_FILE: usize = 256 << 10;

#[derive(Parser)]
struct Args {
    /// Rules to count as installed; their true positives also measure the built-in rules' recall
    #[arg(long)]
    rules: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut builder = Builder::default();
    args.rules
        .iter()
        .try_for_each(|path| builder.add_path(path))?;
    let built_in = interlock_engine::threats::builtin::pack()?;
    let installed = builder.finish()?;
    ensure!(installed.refused.is_empty(), "{:?}", installed.refused);

    let mut seen = HashSet::new();
    let mut counts = BTreeMap::<String, u32>::new();
    for entry in args
        .folders
        .iter()
        .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
    {
        let path = entry?.into_path();
        let Some(mut text) =
            ordinary(&path).filter(|text| seen.insert(sha256_hex(text.as_bytes())))
        else {
            continue;
        };
        let mut causes = warnings(&built_in, &text);
        let added = warnings(&installed.pack, &text);
        if !mask_output(&mut text, &KnownSecrets::default(), &|_| false).is_empty() {
            causes.push("masked");
        }
        let alone = (!causes.is_empty()).then_some("total, with nothing installed");
        causes.extend(added);
        if !causes.is_empty() {
            println!(
                "{}: {}",
                escape(&path.to_string_lossy()),
                escape(&causes.join(" "))
            );
            for cause in causes
                .into_iter()
                .chain(alone)
                .chain(["total, with --rules"])
            {
                *counts.entry(escape(cause)).or_default() += 1;
            }
        }
    }
    println!("\n{} distinct files", seen.len());
    for (cause, count) in counts {
        println!(
            "{count:>6}  {:.2}%  {cause}",
            100.0 * f64::from(count) / seen.len() as f64
        );
    }

    let positives: Vec<_> = installed
        .cases
        .iter()
        .filter(|case| case.expected == Expected::Match)
        .collect();
    let caught = positives
        .iter()
        .filter(|case| !warnings(&built_in, &case.input).is_empty())
        .count();
    println!(
        "The built-in rules warn of {caught} of the {} true positives in --rules",
        positives.len()
    );
    Ok(())
}

fn ordinary(path: &Path) -> Option<String> {
    path.extension()
        .filter(|extension| EXTENSIONS.iter().any(|known| extension == known))?;
    fs::read_to_string(path)
        .ok()
        .filter(|text| (1..=MAX_FILE).contains(&text.len()))
}

/// The rules that warn by default. A scan that does not finish counts against the file.
fn warnings<'a>(pack: &'a Pack, text: &str) -> Vec<&'a str> {
    let subject = Subject::output(
        ToolCall {
            tool: "Read",
            args: "{}",
            content: None,
        },
        text,
    );
    let scan = pack.scan(
        subject,
        &Options {
            lane: Lane::Enforce,
            ..Options::default()
        },
    );
    let warning = scan
        .findings
        .iter()
        .filter(|finding| finding.verdict() > Verdict::Pass && !finding.rule.is_noisy());
    let incomplete = (scan.coverage == Coverage::Incomplete).then_some("incomplete");
    warning
        .map(|finding| finding.rule.id.as_str())
        .chain(incomplete)
        .collect()
}
