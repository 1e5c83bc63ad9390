//! Linker options that make a dynamically linked release build start faster. `docs/releasing.md`
//! gives their gains.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// For packagers: `dynamic` leaves the linking to Cargo.
const CHOICE: &str = "INTERLOCK_LINKING";

const OPTIONS: [&str; 3] = [
    // Otherwise every start would apply 31,000 relocations.
    "-no-pie",
    // With the unwinder inside, there is one shared library fewer to load.
    "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive",
    // A file that is written, and not mapped, lies in the page cache in larger pieces.
    "-Wl,--no-mmap-output-file",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={CHOICE}");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native_glibc =
        variable("TARGET").ends_with("-linux-gnu") && variable("HOST") == variable("TARGET");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") != "release"
        || !is_native_glibc
        || is_static
        || variable(CHOICE) == "dynamic"
    {
        return Ok(());
    }
    let source = PathBuf::from(variable("OUT_DIR")).join("trial.rs");
    std::fs::write(&source, "fn main() {}")?;
    for option in OPTIONS {
        if links_with(option, &source) {
            println!("cargo::rustc-link-arg-bins={option}");
        }
    }
    Ok(())
}

/// Not every linker knows every option.
fn links_with(option: &str, source: &Path) -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc
        .arg(source)
        .arg("-o")
        .arg(source.with_extension(""))
        .arg(format!("-Clink-arg={option}"));
    rustc.args(
        env::var("CARGO_ENCODED_RUSTFLAGS")
            .unwrap_or_default()
            .split_terminator('\x1f'),
    );
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}
