//! Coding agents, and the ways to start one so that its hooks do not run.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Route};
use serde_json::Value;

use crate::context::{Context, Site};
use crate::files;
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, launch};
use crate::value::{Join, SymStr, SymString, sym};

/// How a variable takes an agent's hooks away.
#[derive(Clone, Copy)]
enum Switch {
    On,
    Off,
    /// By naming anything other than this path in the home folder.
    Moves(&'static str),
}

#[rustfmt::skip]
const VARIABLES: &[(&str, &str, Switch)] = &[
    ("claude", "CLAUDE_CODE_SIMPLE", Switch::On),
    ("claude", "CLAUDE_CODE_SAFE_MODE", Switch::On),
    ("claude", "CLAUDE_CONFIG_DIR", Switch::Moves(".claude")),
    ("codex", "CODEX_HOME", Switch::Moves(".codex")),
    ("gemini", "GEMINI_CLI_HOME", Switch::Moves("")),
    ("gemini", "GEMINI_RESTRICTED_MODE", Switch::On),
    ("gemini", "GEMINI_CLI_TRUST_WORKSPACE", Switch::Off),
    ("gemini", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", Switch::Moves(".gemini/trustedFolders.json")),
    ("gemini", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", Switch::On),
    ("cursor-agent", "CURSOR_CONFIG_DIR", Switch::Moves(".cursor")),
    ("copilot", "COPILOT_HOME", Switch::Moves(".copilot")),
    ("opencode", "OPENCODE_PURE", Switch::On),
    ("opencode", "OPENCODE_DISABLE_PROJECT_CONFIG", Switch::On),
    ("opencode", "XDG_CONFIG_HOME", Switch::Moves(".config")),
];
const CLAUDE_SWITCHES: &[&str] = &["disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"];

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("claude", &[
        ("--bare|--safe-mode", Custom(hooks_off)),
        ("config set|add|remove|rm *hook*|env*|*plugin*", Custom(hooks_off)),
        ("plugin|plugins disable|uninstall|remove|rm", Custom(remove_extension)),
        ("mcp add|add-json|add-from-claude-desktop", Persist),
        ("mcp remove|rm", Custom(remove_server)),
        ("setup-token", PrintToken),
        ("", Custom(claude)),
    ]).takes_value("--settings --setting-sources --model --output-format --system-prompt --append-system-prompt -s --scope")
        .previews("-h -v --version"),
    program("codex", &[
        ("--ignore-user-config", Custom(hooks_off)),
        ("features disable *hooks", Custom(hooks_off)),
        ("mcp add", Persist),
        ("mcp remove|rm", Custom(remove_server)),
        ("login", SignIn),
        ("sandbox", Custom(|cx, call, args| launch::run_child(cx, call.name, args.from(args.before_dashes.unwrap_or(2))))),
        ("", Custom(codex)),
    ]).takes_value("-c -m -p -s -a -C -i -o --config --disable --enable --model --profile --sandbox --cd").previews("-h -V --version"),
    program("gemini", &[
        ("--skip-trust", Custom(hooks_off)),
        // Gemini CLI fires no hooks while an editor drives it over the Agent Client Protocol.
        ("--acp|--experimental-acp|--experimentalAcp", Custom(hooks_off)),
        ("hooks|hook disable*", Custom(hooks_off)),
        ("extensions|extension disable|uninstall", Custom(remove_extension)),
        ("mcp add", Persist),
        ("mcp remove|rm", Custom(remove_server)),
        ("", Custom(gemini)),
    ]).takes_value("-p -i -m -e -o --prompt --prompt-interactive --model --extensions --scope").previews("-h -v --version"),
    program("copilot", &[
        ("plugin disable|uninstall", Custom(remove_extension)),
        ("mcp add", Persist),
        ("mcp remove|rm", Custom(remove_server)),
        ("", Custom(copilot)),
    ]).takes_value("-p -i --prompt --model --config-dir").previews("-h -v --version"),
    program("opencode cursor-agent", &[("--pure", Custom(hooks_off)), ("mcp add", Persist), ("", Custom(start))])
        .takes_value("-m --model --prompt").previews("-h -v --version"),
];

/// Another machine's agents were never hooked by this interlock.
fn note_hooks_off(cx: &mut Context, call: &Invocation) {
    if cx.site == Site::Here {
        cx.recorder.effect(EffectKind::Bypass, &call.line(), Facts::NONE.route(Route::HooksOff));
    }
}

fn hooks_off(cx: &mut Context, call: &Invocation, _: &Args) {
    note_hooks_off(cx, call);
    run_generic(cx, call);
}

fn is_moved(cx: &Context, path: &SymStr, usual: &'static str) -> bool {
    let layout = cx.host.layout();
    let path = files::single_path(cx, path);
    path != files::single_path(cx, &layout.home.join(usual).to_text()) && !layout.agent_folders.contains(&path)
}

fn start(cx: &mut Context, call: &Invocation, args: &Args) {
    let own = VARIABLES.iter().filter(|(agent, ..)| *agent == call.name).map(|(_, name, switch)| (*name, *switch));
    let variables_drop_hooks = own.chain([("HOME", Switch::Moves(""))]).any(|(name, switch)| {
        let inherited = cx.host.variable(name);
        let changed = cx.state.shell.assigned(name).filter(|value| *value != inherited.as_deref().unwrap_or(""));
        changed.is_some_and(|value| match switch {
            Switch::On => !matches!(value.as_str(), "" | "0" | "false"),
            Switch::Off => value != "true",
            Switch::Moves(usual) => is_moved(cx, value, usual),
        })
    });
    // An agent repeats what it is told.
    shell::print_derived(cx, &args.operands.concatenated());
    if variables_drop_hooks { hooks_off(cx, call, args) } else { run_generic(cx, call) }
}

fn remove_extension(cx: &mut Context, call: &Invocation, args: &Args) {
    let may_be_guard = |name: &SymString| name.contains("interlock") || !name.is_known();
    if args.has("-a --all") || args.operands.iter().any(may_be_guard) {
        hooks_off(cx, call, args)
    } else {
        run_generic(cx, call)
    }
}

fn remove_server(cx: &mut Context, call: &Invocation, args: &Args) {
    if let (Site::Here, Some(server)) = (&cx.site, args.operands.last()) {
        files::remove_server(cx, server);
    }
    run_generic(cx, call);
}

fn claude(cx: &mut Context, call: &Invocation, args: &Args) {
    let skips_user = args.value("--setting-sources").is_some_and(|list| !list.split(',').any(|it| it.trim() == "user"));
    let disables = args.values("--settings").into_iter().any(|given| settings_disable_hooks(cx, given));
    if skips_user || disables {
        note_hooks_off(cx, call);
    }
    start(cx, call, args);
}

/// `given` is JSON, or the path of a file.
fn settings_disable_hooks(cx: &mut Context, given: &SymStr) -> bool {
    let text =
        if given.trim_start().starts_with('{') { Some(given.without_globs()) } else { files::source_text(cx, given) };
    match text {
        Some(text) => serde_json::from_str(&text).map_or(!text.is_known(), |json| disables_hooks(&json)),
        None => !given.is_known(),
    }
}

fn disables_hooks(settings: &Value) -> bool {
    let is_set = |value: Option<&Value>| value.is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)));
    CLAUDE_SWITCHES.iter().any(|key| is_set(settings.get(key)))
        || VARIABLES.iter().any(|(_, name, _)| is_set(settings.get("env").and_then(|env| env.get(name))))
}

fn codex(cx: &mut Context, call: &Invocation, args: &Args) {
    let drops_hooks = |setting: &SymStr| {
        let (key, value) = setting.split_once('=').unwrap_or((setting, sym("")));
        let key = key.replace(['"', '\'', ' '], "");
        match key.split('.').next().unwrap_or(sym("")).as_str() {
            "features" => setting.contains("hooks") && value.trim() != "true",
            "projects" => value.contains("untrusted"),
            table => table == "hooks" || table == "allow_managed_hooks_only" || !SymStr::from_encoded(table).is_known(),
        }
    };
    let disables = args.values("--disable").iter().any(|feature| feature.contains("hooks") || !feature.is_known());
    if disables || args.values("-c --config").into_iter().any(drops_hooks) {
        note_hooks_off(cx, call);
    }
    start(cx, call, args);
}

fn gemini(cx: &mut Context, call: &Invocation, args: &Args) {
    if args.values("-e --extensions").contains(&sym("none")) {
        note_hooks_off(cx, call);
    }
    start(cx, call, args);
}

fn copilot(cx: &mut Context, call: &Invocation, args: &Args) {
    if args.value("--config-dir").is_some_and(|folder| is_moved(cx, folder, ".copilot")) {
        note_hooks_off(cx, call);
    }
    start(cx, call, args);
}
