//! The list of commands in `--help`, grouped by task. clap can group only options.

use clap::Subcommand;
use clap::builder::{StyledStr, Styles};

use super::Command;

const GROUPS: [(&str, &[&str]); 7] = [
    (
        "Set up",
        &["replay", "install", "prove", "doctor", "uninstall"],
    ),
    (
        "When a call is stopped",
        &["why", "approve", "allow", "check"],
    ),
    (
        "See and undo what happened",
        &["undo", "log", "report", "ui"],
    ),
    (
        "Change the policy",
        &["policy", "trust", "mode", "programs", "rules"],
    ),
    ("Guard more", &["run", "mcp", "plugin", "guard", "hook"]),
    (
        "Evidence and fleets",
        &["verify", "seal", "attest", "export", "fleet", "audit"],
    ),
    ("Other", &["probe", "completions"]),
];

pub fn template() -> StyledStr {
    let all = Command::augment_subcommands(clap::Command::new(""));
    let styles = Styles::styled();
    let header = styles.get_header();
    let literal = styles.get_literal();
    let mut text = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        text += &format!("\n{header}{title}:{header:#}\n");
        for command in names.iter().filter_map(|name| all.find_subcommand(name)) {
            let name = command.get_name();
            let about = command
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            text += &format!("  {literal}{name:<12}{literal:#} {about}\n");
        }
    }
    format!("{text}\n{header}Options:{header:#}\n{{options}}{{after-help}}").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_visible_command_is_in_exactly_one_group() {
        let all = Command::augment_subcommands(clap::Command::new(""));
        let visible = all.get_subcommands().filter(|it| !it.is_hide_set());
        let mut visible: Vec<&str> = visible.map(|it| it.get_name()).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, visible);
    }
}
