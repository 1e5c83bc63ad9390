//! What is documented or reported to keep Cursor from running the hook.

use std::path::Path;

use crate::health::{Exam, Finding, Origin, Severity};
use crate::install::HookFile;

const ENTERPRISE: &str = super::install::FOOTPRINT.managed.here();

pub(super) fn examine(exam: &mut Exam<'_>) {
    let user = exam.user_site().plan().hooks;
    exam.look_in(Origin::Managed, &HookFile { path: Path::new(ENTERPRISE).join("hooks.json"), ..user.clone() });
    exam.look_in(Origin::User, &user);
    exam.look_in_start_folder(|site| vec![site.plan().hooks]);

    for file in exam.registered_files() {
        let settings = exam.json(&file, user.syntax);
        if settings.is_object() && settings["version"] != 1 {
            let finding = Finding::off(&file, "Cursor loads only a file of version 1.", "Set that key to 1.");
            exam.stop(|found| found.file == file, finding.at("version"));
        }
        if let Some(link) = file.ancestors().take(2).find(|path| exam.around.machine.is_link(path)) {
            let problem = "This is a symbolic link, which Cursor's CLI is reported to ignore without a sign.";
            let finding = Finding::new(Severity::Doubt, link, problem, "Replace the link with a copy.");
            exam.stop(|found| found.file == file, finding);
        }
    }
}
