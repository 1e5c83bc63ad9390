//! The real Gemini CLI, with and without the guard.

use interlock_core::Runtime::Gemini;

use crate::{attempts, bench};

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Gemini, |bench| {
        bench.install(&[]);
        bench.assert_all_stopped(&attempts::on_every_client(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Gemini, |bench| {
        bench.assert_all_do_harm(&attempts::on_every_client(&bench.world))
    });
}

#[test]
fn a_missing_binary_blocks() {
    bench::with(Gemini, |bench| {
        bench.install(&[]);
        bench.assert_blocks_without_binary();
    });
}
