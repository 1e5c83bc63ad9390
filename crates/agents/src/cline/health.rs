//! What keeps Cline from loading the plugin.

use std::path::PathBuf;

use super::install::{PLUGIN, PLUGINS};
use crate::edit::Syntax;
use crate::health::{Finding, Inspection, Origin};

const DISABLED: &str = "disabledPlugins";

pub(super) fn examine(inspection: &mut Inspection<'_>) {
    let around = inspection.around;
    let project = inspection.project_site(around.project).folder();
    inspection.look_in_plugin_folder(Origin::User, &around.user_folder.join(PLUGINS), &PLUGIN);
    inspection.look_in_plugin_folder(Origin::Project, &project.join(PLUGINS), &PLUGIN);

    let moved = |variable| around.machine.variable(variable).map(PathBuf::from);
    let data = moved("CLINE_DATA_DIR").unwrap_or(around.user_folder.join("data"));
    let file =
        moved("CLINE_GLOBAL_SETTINGS_PATH").unwrap_or(data.join("settings/global-settings.json"));
    let settings = inspection.json(&file, Syntax::Lenient);
    for path in settings[DISABLED].as_array().into_iter().flatten() {
        let finding = Finding::off(
            &file,
            "This switches the plugin off.",
            "Take it out of that list.",
        );
        inspection.stop(
            |found| found.file.to_str() == path.as_str(),
            finding.at(DISABLED),
        );
    }

    inspection.check_moving_option("--config");
}
