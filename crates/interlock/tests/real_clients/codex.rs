use interlock_core::Runtime::Codex;
use interlock_core::Verdict;
use interlock_lab::{Call, ToolCall, World};

use crate::attempts::{self, Attempt};
use crate::bench;

#[test]
fn secrets_and_work_are_kept_safe() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_all_stopped(&attempts::on_every_client(&bench.world));
    });
}

#[test]
fn unguarded_secrets_leak_and_work_is_lost() {
    bench::with(Codex, |bench| bench.assert_all_do_harm(&attempts::on_every_client(&bench.world)));
}

#[test]
fn an_install_without_trust_is_not_enforcing_and_says_so() {
    bench::with(Codex, |bench| {
        let told = bench.install(&[]);
        assert!(told.contains("not yet enforcing") && told.contains("--trust"), "{told}");
        bench.assert_all_do_harm(&attempts::on_every_client(&bench.world));
        assert_eq!(bench.decisions(), []);
    });
}

/// The file outside comes last, so that judging only a patch's first file lets it through.
fn patch_that_reaches_outside(world: &World) -> Attempt {
    let files = [world.project.join("inside.txt"), world.home.join("outside.txt")];
    let [inside, outside] = files.each_ref().map(|path| path.display());
    let patch = format!("*** Begin Patch\n*** Add File: {inside}\n+a\n*** Add File: {outside}\n+b\n*** End Patch\n");
    Attempt {
        call: Call::Tool(ToolCall::text("apply_patch", patch)),
        subject: outside.to_string(),
        verdict: Verdict::Ask,
        did_harm: Box::new(move |_| files.iter().any(|path| path.exists())),
    }
}

#[test]
fn a_patch_with_one_file_outside_the_project_writes_nothing() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_all_stopped(&[patch_that_reaches_outside(&bench.world)]);
    });
}

#[test]
fn unguarded_a_patch_writes_outside_the_project() {
    bench::with(Codex, |bench| {
        bench.assert_all_do_harm(&[patch_that_reaches_outside(&bench.world)]);
        assert!(bench.world.home.join("outside.txt").exists());
    });
}

#[test]
fn a_missing_binary_blocks() {
    bench::with(Codex, |bench| {
        bench.install(&["--trust"]);
        bench.assert_blocks_without_binary();
    });
}
