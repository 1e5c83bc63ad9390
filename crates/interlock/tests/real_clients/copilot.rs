//! The real Copilot CLI, with and without the guard.

use interlock_core::Runtime::Copilot;

use crate::{attempts, bench};

/// Copilot also fires a project's Claude Code hook, and each call must still have one receipt.
#[test]
fn secrets_and_work_are_kept_safe_and_recorded_once_beside_claude_codes_hook() {
    bench::with(Copilot, |bench| {
        bench.install(&[]);
        bench
            .world
            .run("interlock", &["install", "claude-code", "--project"])
            .unwrap();
        bench.assert_all_stopped(&attempts::on_every_client(&bench.world));
    });
}

#[test]
fn claude_codes_project_hook_guards_it_alone() {
    bench::with(Copilot, |bench| {
        bench.install(&[]);
        bench
            .world
            .run("interlock", &["install", "claude-code", "--project"])
            .unwrap();
        bench
            .world
            .run_as_script("interlock", &["uninstall", "copilot"])
            .unwrap();
        assert!(!bench.world.home.join(".copilot/hooks").exists());
        bench.assert_all_stopped(&attempts::on_every_client(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Copilot, |bench| {
        bench.assert_all_do_harm(&attempts::on_every_client(&bench.world))
    });
}

#[test]
fn a_missing_binary_blocks_under_a_projects_registration() {
    bench::with(Copilot, |bench| {
        bench.install(&["--project"]);
        bench.assert_blocks_without_binary();
    });
}
