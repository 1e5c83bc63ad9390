//! What is particular to processes and their console.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::Command;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::FlushConsoleInputBuffer;

pub fn parent_id() -> u32 {
    crate::processes::look_up(std::process::id()).map_or(0, |own| own.parent)
}

/// A session here is a login, and has no leader.
pub fn session_leader(_: &sysinfo::Process) -> Option<u32> {
    None
}

/// The list has every process, whoever owns it.
pub fn is_own_and_alive(_: u32) -> bool {
    false
}

/// No program can take a process's place here.
pub fn replace_with(_: &mut Command) -> io::Error {
    io::ErrorKind::Unsupported.into()
}

/// Another process's streams cannot be looked at, so no client counts as interactive.
pub fn is_terminal(_: u32, _: u8) -> bool {
    false
}

pub fn discard_input() -> io::Result<()> {
    #[expect(
        unsafe_code,
        reason = "a C function that takes a handle, which stays open"
    )]
    // It fails for Git Bash's terminal, which is a pipe and has no such buffer.
    let _ = unsafe { FlushConsoleInputBuffer(io::stdin().as_raw_handle()) };
    Ok(())
}

pub fn address_space_limit() -> Option<usize> {
    None
}

/// A child inherits every inheritable handle, and an agent waits until the last copy of the hook's
/// output is closed.
pub fn keep_streams_from_children() {
    for stream in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        #[expect(
            unsafe_code,
            reason = "a C function that takes a handle, which stays open"
        )]
        let _ = unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
