//! How the layers combine: who may loosen, who may only tighten, and what sets a floor.

use std::collections::BTreeSet;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::file::unknown_rule;
use super::{
    Channel, Exception, Layer, Locks, OutputSecrets, PolicyError, PolicyFile, Rule, ThreatSettings,
    UndoSettings, builtin,
};
use crate::confine::{ConfineMode, REQUIRED_RULE};
use crate::facts::When;
use crate::profiles::PolicyTable;
use crate::text::{sha256_hex, without_bom};
use crate::{EffectKind, Mode, Risk, Runtime, VariantArray, Verdict};

/// One layer's file.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub layer: Layer,
    pub file: PathBuf,
    pub sha256: String,
    #[serde(skip)]
    pub content: PolicyFile,
    #[serde(skip)]
    pub text: String,
    /// An earlier layer has `lock.rules`.
    #[serde(skip)]
    is_locked: bool,
}

impl Source {
    pub fn may_loosen(&self) -> bool {
        self.layer.is_trusted() && !self.is_locked
    }
}

/// Names a release's built-in rules and, by their SHA-256, the exact bytes of every layer.
pub fn digest_of<'a>(release: &str, layers: impl Iterator<Item = (Layer, &'a str)>) -> String {
    let mut all = release.to_owned();
    for (layer, sha256) in layers {
        all += &format!("\n{layer} {sha256}");
    }
    sha256_hex(all.as_bytes())
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settings {
    pub mode: Mode,
    pub max_risk: Risk,
    /// Nobody is there to answer, so an ask is refused and queued.
    pub unattended: bool,
    pub notify: BTreeSet<Channel>,
    pub workspace_folders: Vec<String>,
    pub cursor: AgentSettings,
    pub label_minutes: u32,
    pub breaker_denials: u32,
    pub breaker_window_minutes: u32,
    pub breaker_hold_minutes: u32,
    pub call_budget: Option<u32>,
    pub output_secrets: OutputSecrets,
    pub threats: ThreatSettings,
    pub undo: UndoSettings,
    pub confine: ConfineMode,
    pub lock: Locks,
}

/// The settings in a table that is named after one agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct AgentSettings {
    /// Whether to ask at a follow-up hook, where the agent can ask only there.
    pub native_ask: bool,
    /// How long the hook stays alive after its answer, where the agent loses fast ones.
    pub pause_ms: u32,
}

impl Settings {
    pub fn of_agent(&self, runtime: Runtime) -> AgentSettings {
        match runtime.profile().policy_table {
            Some(PolicyTable::Cursor) => self.cursor,
            None => AgentSettings::default(),
        }
    }
}

/// A rule as the layers leave it.
#[derive(Clone, Copy, Debug)]
pub struct Active<'a> {
    pub rule: &'a Rule,
    pub layer: Layer,
    pub verdict: Verdict,
    pub floor: Verdict,
}

/// The built-in rules, and the layers added to them.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    sources: Vec<Source>,
}

impl Policy {
    /// Adds a layer, in the order managed, user, project. On an error the policy stays as it was.
    pub fn add(&mut self, layer: Layer, file: &Path, text: &str) -> Result<(), PolicyError> {
        let content = PolicyFile::parse(file, text)?;
        if content.references().next().is_some() {
            let files = self
                .sources
                .iter()
                .map(|source| &source.content)
                .chain([&content]);
            let mut known: Vec<&str> = builtin::ids().collect();
            known.extend(
                files
                    .flat_map(PolicyFile::rules)
                    .map(|rule| rule.id.as_str()),
            );
            // An exception with a project may name a rule that only that project's policy has.
            let elsewhere = |id: &str| {
                content
                    .exceptions()
                    .any(|lifts| lifts.rule == id && lifts.project.is_some())
            };
            if let Some((id, offset)) = content
                .references()
                .find(|(id, _)| !known.contains(id) && !elsewhere(id))
            {
                return Err(unknown_rule(file, text, offset, id, &known));
            }
        }
        if let Some((offset, problem)) = self.hopeless_exception(&content) {
            return Err(PolicyError::at(file, without_bom(text), offset, problem));
        }
        self.sources.push(Source {
            layer,
            file: file.to_owned(),
            sha256: sha256_hex(text.as_bytes()),
            content,
            text: text.to_owned(),
            is_locked: layer != Layer::Managed && self.locks().rules,
        });
        Ok(())
    }

    /// An exception with a limit that its rule's effects do not have.
    fn hopeless_exception(&self, content: &PolicyFile) -> Option<(usize, String)> {
        content.exceptions.iter().find_map(|spanned| {
            let exception = spanned.get_ref();
            exception.fact_keys().next()?;
            let earlier = self.all_rules().into_iter().map(|active| active.rule);
            let rule = content
                .rules()
                .chain(earlier)
                .find(|rule| rule.id == exception.rule)?;
            let key = exception
                .fact_keys()
                .find(|key| !When::applies(key, rule.effect))?;
            let problem = format!(
                "`{}` effects have no `{key}`, so this can never match",
                rule.effect
            );
            Some((spanned.span().start, problem))
        })
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn digest(&self) -> String {
        let layers = self.sources.iter().map(|it| (it.layer, it.sha256.as_str()));
        digest_of(env!("CARGO_PKG_VERSION"), layers)
    }

    pub fn settings(&self) -> Settings {
        let count = |value: Option<NonZeroU32>| value.map(NonZeroU32::get);
        let budget = self.setting(u32::MAX, u32::min, |file| count(file.session.call_budget));
        Settings {
            mode: self.setting(Mode::Enforce, Mode::max, |file| file.mode),
            max_risk: self.max_risk(),
            cursor: AgentSettings {
                native_ask: self.setting(false, bool::min, |file| file.cursor.native_ask),
                pause_ms: self.setting(60, u32::max, |file| {
                    Some(*file.cursor.pause_ms.as_ref()?.get_ref())
                }),
            },
            label_minutes: self.setting(60, u32::max, |file| file.session.label_minutes),
            breaker_denials: self.setting(20, u32::min, |file| count(file.session.breaker_denials)),
            breaker_window_minutes: self
                .setting(10, u32::max, |file| file.session.breaker_window_minutes),
            breaker_hold_minutes: self
                .setting(30, u32::max, |file| file.session.breaker_hold_minutes),
            call_budget: (budget != u32::MAX).then_some(budget),
            output_secrets: self.output_secrets(),
            threats: self.threat_settings(),
            undo: self.undo_settings(),
            confine: self.confine_mode(),
            lock: self.locks(),
            unattended: self.setting(false, bool::max, |file| file.unattended),
            notify: self.notify(),
            workspace_folders: self.workspace_folders(),
        }
    }

    pub(super) fn max_risk(&self) -> Risk {
        self.setting(Risk::Critical, Risk::min, |file| file.max_risk)
    }

    /// A project has no say in what leaves the machine.
    fn notify(&self) -> BTreeSet<Channel> {
        let own = self.sources.iter().filter(|it| !it.layer.is_project());
        let lists = own.filter_map(|source| source.content.notify.as_ref());
        lists.flat_map(|list| list.0.iter().copied()).collect()
    }

    /// The secrets are the person's, so not even a trusted project can switch this off.
    fn output_secrets(&self) -> OutputSecrets {
        let given = self.sources.iter().filter_map(|source| {
            let given = source.content.output.secrets?;
            let may_switch_off = source.may_loosen() && !source.layer.is_project();
            (may_switch_off || given == OutputSecrets::Mask).then_some(given)
        });
        given.max().unwrap_or(OutputSecrets::Mask)
    }

    /// How long receipts are kept; None is for ever. All projects share the record, so none of them
    /// has a say.
    pub fn keep_days(&self) -> Option<NonZeroU16> {
        let mut longest = None;
        for source in self.sources.iter().filter(|it| !it.layer.is_project()) {
            // Any limit is shorter than none.
            if source.may_loosen() || longest.is_some() {
                longest = longest.max(source.content.record.keep_days);
            }
        }
        longest
    }

    pub(super) fn setting<T: Copy>(
        &self,
        default: T,
        stricter: fn(T, T) -> T,
        get: impl Fn(&PolicyFile) -> Option<T>,
    ) -> T {
        let mut value = default;
        for source in &self.sources {
            if let Some(given) = get(&source.content) {
                value = if source.may_loosen() {
                    given
                } else {
                    stricter(value, given)
                };
            }
        }
        self.managed().filter_map(get).fold(value, stricter)
    }

    pub fn all_rules(&self) -> Vec<Active<'_>> {
        EffectKind::VARIANTS
            .iter()
            .flat_map(|kind| self.rules(*kind))
            .collect()
    }

    pub fn rules(&self, kind: EffectKind) -> Vec<Active<'_>> {
        let built_in = |rule: &'static Rule| Active {
            rule,
            layer: Layer::BuiltIn,
            verdict: rule.verdict,
            floor: if rule.id == REQUIRED_RULE && self.is_confinement_forced() {
                Verdict::Deny
            } else {
                Verdict::Pass
            },
        };
        let mut active: Vec<Active<'_>> = builtin::rules(kind).iter().map(built_in).collect();
        let ceiling = self.managed_max_risk();
        for source in &self.sources {
            let Source { layer, content, .. } = source;
            let is_held = |earlier: &Active<'_>| {
                !earlier.floor.is_pass()
                    || (*layer != Layer::Managed && earlier.rule.risk > ceiling)
            };
            let floor = |verdict| {
                if *layer == Layer::Managed {
                    verdict
                } else {
                    Verdict::Pass
                }
            };
            for rule in content.rules() {
                // Where a layer may not replace a rule, both stand, and the stricter wins.
                if source.may_loosen() {
                    active.retain(|earlier| earlier.rule.id != rule.id || is_held(earlier));
                }
                if rule.effect == kind {
                    active.push(Active {
                        rule,
                        layer: *layer,
                        verdict: rule.verdict,
                        floor: floor(rule.verdict),
                    });
                }
            }
            for rule in &mut active {
                if let Some(&verdict) = content.verdicts.get(rule.rule.id.as_str()) {
                    let least = if source.may_loosen() {
                        rule.floor
                    } else {
                        rule.verdict
                    };
                    rule.verdict = verdict.max(least);
                    rule.floor = rule.floor.max(floor(verdict));
                }
            }
        }
        active
    }

    /// The exceptions that count, each with its layer.
    pub fn exceptions(&self) -> impl Iterator<Item = (Layer, &Exception)> {
        self.sources.iter().flat_map(move |source| {
            let counts = move |exception: &&Exception| {
                source.may_loosen()
                    || (source.layer.is_trusted() && self.is_from_locked_layer(&exception.rule))
            };
            let counting = source.content.exceptions().filter(counts);
            counting.map(|exception| (source.layer, exception))
        })
    }
}
