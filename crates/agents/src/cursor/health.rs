//! What is documented or reported to keep Cursor from running the hook.

use std::path::Path;

use interlock_core::Runtime;

use crate::health::{Finding, Inspection, Origin, Severity};
use crate::install::HookFile;

const ENTERPRISE: &str = Runtime::Cursor.profile().settings.managed_here();

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let user = inspection.user_site().plan().hooks;
    inspection.look_in(
        Origin::Managed,
        &HookFile {
            path: Path::new(ENTERPRISE).join("hooks.json"),
            ..user.clone()
        },
    );
    inspection.look_in(Origin::User, &user);
    inspection.look_in_start_folder(|site| vec![site.plan().hooks]);

    for file in inspection.registered_files() {
        let settings = inspection.json(&file, user.syntax);
        if settings.is_object() && settings["version"] != 1 {
            let finding = Finding::off(
                &file,
                "Cursor loads only a file of version 1.",
                "Set that key to 1.",
            );
            inspection.stop(|found| found.file == file, finding.at("version"));
        }
        if let Some(link) = file
            .ancestors()
            .take(2)
            .find(|path| inspection.around.machine.is_link(path))
        {
            let problem =
                "This is a symbolic link, which Cursor's CLI is reported to ignore without a sign.";
            let finding = Finding::new(
                Severity::Doubt,
                link,
                problem,
                "Replace the link with a copy.",
            );
            inspection.stop(|found| found.file == file, finding);
        }
    }
}
