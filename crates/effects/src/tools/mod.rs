pub fn perform(cx: &mut crate::context::Context, action: &interlock_core::Action) {
    if let interlock_core::Action::Shell { command, .. } = action {
        cx.run_text(command)
    }
}
