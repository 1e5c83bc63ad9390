//! Compiles the built-in threat rules to an index, so that the binary parses no YAML to use them.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use interlock_threats::Builder;

const RULES: &str = "threat-rules";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    println!("cargo::rerun-if-changed={RULES}");
    let mut builder = Builder::default();
    builder.add_path(Path::new(RULES))?;
    let built = builder.finish()?;
    for refused in &built.refused {
        println!(
            "cargo::error={}: {}",
            refused.file,
            refused.reason.replace('\n', " ")
        );
    }
    Ok(fs::write(
        folder.join("threats.index"),
        built.pack.index(&built.cases)?,
    )?)
}
