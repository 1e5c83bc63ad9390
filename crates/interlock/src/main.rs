//! The `interlock` binary.

// musl's own allocator maps and unmaps so often that a hook call would take a fifth longer.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    interlock::main()
}
