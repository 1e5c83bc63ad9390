//! Links a release build for Linux as a static, position-independent program, with the hook's functions together.
//!
//! Stable Cargo cannot set `+crt-static` for one package, and `cargo install --git` reads no configuration from the
//! repository. So the linker gets scripts that answer the standard library's `-lc` with the static archives.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// For packagers: `dynamic` leaves the linking to Cargo.
const CHOICE: &str = "INTERLOCK_LINKING";
const SCRIPTS: [(&str, &str); 7] = [
    ("c", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("gcc_s", "INPUT(-l:libgcc_eh.a -l:libgcc.a)"),
    ("m", "INPUT(-l:libm.a)"),
    ("dl", "INPUT(-l:libdl.a)"),
    ("pthread", "INPUT(-l:libpthread.a)"),
    ("rt", "INPUT(-l:librt.a)"),
    ("util", "INPUT(-l:libutil.a)"),
];
/// From `scripts/list-hot-functions`. Side by side they take a few pages of the binary, where they would touch most.
const HOT_FUNCTIONS: &str = include_str!("hot-functions.txt");
/// A call that is unlike those traced runs more of these.
const WARM_CRATES: [&str; 3] = ["*interlock_core", "*shuck_", "*interlock_effects"];
/// What the hook relies on: relocation, a thread, and a panic that is caught.
const TRIAL: &str = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }";

pub fn choose(folder: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={CHOICE}");
    println!("cargo::rustc-check-cfg=cfg(static_glibc)");
    let variable = |name| env::var(name).unwrap_or_default();
    if !variable("TARGET").ends_with("-linux-gnu") {
        return Ok(());
    }
    let mut is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") == "release" && variable("HOST") == variable("TARGET") {
        write_scripts(folder)?;
        // Some systems have no static C library, and not every linker or C library knows the other two.
        let mut arguments = Vec::new();
        let mut adopt = |more: &[String]| {
            let is_sound = works(folder, &[&arguments, more].concat());
            arguments.extend(more.iter().filter(|_| is_sound).cloned());
            is_sound
        };
        if !is_static && variable(CHOICE) != "dynamic" {
            is_static = adopt(&[format!("-L{}", folder.display()), "-static-pie".into()]);
        }
        if is_static {
            adopt(&["-Wl,-z,pack-relative-relocs".into()]);
        }
        adopt(&[format!("-T{}", folder.join("hot.ld").display())]);
        for argument in arguments.iter() {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    if is_static {
        println!("cargo::rustc-cfg=static_glibc");
    }
    Ok(())
}

fn write_scripts(folder: &Path) -> io::Result<()> {
    for (library, script) in SCRIPTS {
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    let sections = |function| format!("*(.text.{function}* .text.unlikely.{function}*)\n");
    let hot: String = ["main"].into_iter().chain(HOT_FUNCTIONS.lines()).chain(WARM_CRATES).map(sections).collect();
    fs::write(folder.join("hot.ld"), format!("SECTIONS {{ .text.hook : {{\n{hot}}} }} INSERT AFTER .text;\n"))?;
    fs::write(folder.join("trial.rs"), TRIAL)
}

fn works(folder: &Path, arguments: &[String]) -> bool {
    let succeeds = |command: &mut Command| command.stderr(Stdio::null()).status().is_ok_and(|status| status.success());
    let mut compile = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    compile.arg(folder.join("trial.rs")).arg("-o").arg(folder.join("trial"));
    compile.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    compile.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    compile.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    succeeds(&mut compile) && succeeds(&mut Command::new(folder.join("trial")))
}
