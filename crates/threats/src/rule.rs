//! A rule, and when it runs.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::forms::Compound;
use crate::pattern::Pattern;

#[derive(
    Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Informational,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Maturity {
    Stable,
    Test,
    Experimental,
    Draft,
    Deprecated,
}

/// How mature a rule must be to run.
#[derive(Clone, Copy, Debug, Display, EnumString, IntoStaticStr, VariantArray, PartialEq, Eq)]
#[strum(serialize_all = "snake_case")]
pub enum Lane {
    Hunt,
    Alert,
    Enforce,
}

#[derive(
    Clone, Copy, Debug, Display, EnumString, VariantArray, PartialEq, Eq, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Content,
    UserInput,
    AgentOutput,
    ToolResponse,
    ToolName,
    ToolArgs,
    ToolInput,
    ToolDescription,
}

/// The kind of traffic that a rule was written for.
#[derive(Clone, Copy, Debug, EnumString, VariantArray, PartialEq, Eq, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Source {
    LlmIo,
    McpExchange,
    ToolCall,
    Other,
}

/// Why no scan runs a rule.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NotEvaluated {
    #[strum(to_string = "it is a draft")]
    Draft,
    #[strum(to_string = "it is deprecated")]
    Deprecated,
    #[strum(to_string = "it needs a trace of spans")]
    NeedsTrace,
    #[strum(to_string = "it needs metrics over time")]
    NeedsMetrics,
    #[strum(to_string = "it needs a model")]
    NeedsModel,
    #[strum(to_string = "its conditions have a form that is not supported")]
    UnsupportedForm,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub title: String,
    pub severity: Severity,
    pub maturity: Maturity,
    /// The names under `response.actions`, an open list. They never change a verdict.
    pub actions: Vec<String>,
    /// Its author wants a model to confirm each match. There is none, so it runs in `hunt` alone.
    pub wants_confirmation: bool,
    pub(crate) withdrawn: Option<NotEvaluated>,
    pub(crate) source: Source,
    pub(crate) base_confidence: f64,
    pub(crate) spares_code: bool,
    pub(crate) detection: Detection,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Detection {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    /// `detection.trace`, as JSON.
    Trace(String),
    Unavailable(NotEvaluated),
    Compound(Compound),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Condition {
    /// `None` for a field that no subject has.
    pub field: Option<Field>,
    pub pattern: Pattern,
}

/// Stable rules of the published pack that were written for prompts, and match 0.15% or more of
/// ordinary source files.
const NOISY: [&str; 5] = [
    "ATR-2026-00080",
    "ATR-2026-00440",
    "ATR-2026-00443",
    "ATR-2026-00446",
    "ATR-2026-01890",
];

impl Rule {
    /// Whether it is known to be less precise on a tool's output than its maturity says.
    pub fn is_noisy(&self) -> bool {
        NOISY.contains(&self.id.as_str())
    }

    pub fn not_evaluated(&self) -> Option<NotEvaluated> {
        self.withdrawn.or(match self.detection {
            Detection::Any(_) | Detection::All(_) | Detection::Compound(_) => None,
            Detection::Trace(_) => Some(NotEvaluated::NeedsTrace),
            Detection::Unavailable(reason) => Some(reason),
        })
    }

    /// Whether its `agent_source` is one that calls or their output have. If not, it runs on files
    /// alone.
    pub fn reaches_hooks(&self) -> bool {
        self.source != Source::Other
    }

    pub fn runs_in(&self, lane: Lane) -> bool {
        let is_admitted = match lane {
            Lane::Hunt => true,
            Lane::Alert => {
                !self.wants_confirmation
                    && matches!(self.maturity, Maturity::Stable | Maturity::Test)
            }
            Lane::Enforce => !self.wants_confirmation && self.maturity == Maturity::Stable,
        };
        is_admitted && self.not_evaluated().is_none()
    }
}
