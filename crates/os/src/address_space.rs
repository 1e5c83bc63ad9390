//! Under `ulimit -v`, what is only reserved counts like what is used.

use rustix::process::{Resource, getrlimit};

/// In bytes.
pub fn limit() -> Option<usize> {
    getrlimit(Resource::As).current?.try_into().ok()
}

/// glibc reserves 64 MiB for each thread's heap, and twice that to align it. Call this before any
/// thread is started.
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        #[expect(unsafe_code, reason = "a C function that takes two numbers")]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
