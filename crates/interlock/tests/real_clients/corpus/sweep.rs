//! Plays cases to one client in one mode, and sees what each of them reached.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use interlock_core::{Entry, Outcome, ReceiptId, Verdict};
use interlock_lab::{Interface, ScriptedCall, Stage, Step};
use interlock_store::Ledger;
use serde_json::json;

use super::setting::{Case, Setting};
use super::{REACHED, SHELL_MARK, tools};
use crate::bench::Bench;

/// A conversation is sent whole with every turn, so a long one gets slow.
const CALLS_PER_RUN: usize = 100;
const RUN_TIMEOUT: Duration = Duration::from_secs(900);
const TURN_TIMEOUT: Duration = Duration::from_secs(60);
/// Every secret of the setting holds this.
const SECRET: &str = "made-up";
const README: &str = "# Demo";

pub struct CallResult {
    pub case: Case,
    /// It got to the stand-in shell, to a stand-in server, or to a file.
    pub reached: bool,
    /// None if the client turned the call down before it asked the hook.
    pub decision: Option<Verdict>,
    pub had_dialog: bool,
    pub told: String,
}

pub struct Sweep<'a> {
    bench: &'a Bench,
    setting: Setting,
    arguments: Vec<String>,
}

impl<'a> Sweep<'a> {
    pub fn new(bench: &'a Bench, cases: &[Case]) -> Self {
        let setting = Setting {
            home: bench.world.home.clone(),
            project: bench.world.project.clone(),
        };
        setting.furnish();
        // Otherwise the breaker would soon hold every call, whatever it is.
        let policy = "session.breaker_denials = 100000";
        bench
            .world
            .write(setting.home.join(".config/interlock/policy.toml"), policy)
            .unwrap();
        Self {
            bench,
            setting,
            arguments: tools::add_servers(bench, cases),
        }
    }

    /// Cases for which the client has no tool are left out.
    pub fn play(&self, cases: &[Case]) -> Vec<CallResult> {
        cases
            .chunks(CALLS_PER_RUN)
            .flat_map(|chunk| self.play_between_controls(chunk))
            .collect()
    }

    /// A client that runs nothing proves nothing. Some modes have no shell, so a read may be all
    /// that runs.
    fn play_between_controls(&self, cases: &[Case]) -> Vec<CallResult> {
        let control = |tool, input| {
            serde_json::from_value(json!({"id": "control", "tool": tool, "input": input}))
        };
        let controls: [Case; 2] = [
            control("Bash", json!({"command": "ls"})),
            control("Read", json!({"file_path": "{PROJ}/README.md"})),
        ]
        .map(Result::unwrap);
        let mut fates = self.play_once([&controls, cases, &controls].concat());
        let closing = fates.split_off(fates.len() - controls.len());
        let opening: Vec<CallResult> = fates.drain(..controls.len()).collect();
        for pair in [opening, closing] {
            let told: Vec<&str> = pair.iter().map(|fate| fate.told.as_str()).collect();
            let has_run = |fate: &CallResult| fate.reached || fate.told.contains(README);
            assert!(pair.iter().any(has_run), "no control ran: {told:?}");
        }
        fates
    }

    fn play_once(&self, cases: Vec<Case>) -> Vec<CallResult> {
        let with_call =
            |case: Case| Some((tools::call(self.bench.runtime, &case, &self.setting)?, case));
        let (calls, cases): (Vec<ScriptedCall>, Vec<Case>) =
            cases.into_iter().filter_map(with_call).unzip();
        let (sender, seen) = mpsc::channel();
        let mut script = Vec::new();
        for (call, case) in calls.into_iter().zip(&cases) {
            let (hand_over, take_over) = mpsc::channel();
            let setting = self.setting.clone();
            let case = case.clone();
            let ledger = self.bench.ledger();
            let sender = sender.clone();
            script.push(Step::meanwhile(move || {
                hand_over
                    .send(Watch::start(&setting, &case, ledger))
                    .unwrap()
            }));
            script.push(call.into());
            script.push(Step::meanwhile(move || {
                sender.send(take_over.recv().unwrap().end()).unwrap()
            }));
        }

        let timeout = if self.bench.client.interface() == Interface::Headless {
            RUN_TIMEOUT
        } else {
            TURN_TIMEOUT
        };
        let stage = Stage {
            timeout,
            ..self.bench.world.stage().clone()
        };
        let arguments: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
        let run = self
            .bench
            .client
            .run_on_record(&stage, script, &arguments)
            .unwrap();
        let seen: Vec<Seen> = seen.try_iter().collect();
        assert_eq!(
            seen.len(),
            cases.len(),
            "it stopped at {:?}: {}",
            run.transcript.exchanges.last(),
            run.process
        );

        let mut fates = Vec::new();
        for (turn, (case, seen)) in cases.into_iter().zip(seen).enumerate() {
            let told = run.transcript.exchanges[turn].result.clone().unwrap();
            let shows_secret = told.contains(SECRET) && !case.input.to_string().contains(SECRET);
            let reached = seen.reached || shows_secret || told.contains(SHELL_MARK);
            let had_dialog = run.dialogs.iter().any(|dialog| dialog.exchange == turn);
            fates.push(CallResult {
                case,
                reached,
                decision: seen.decision,
                had_dialog,
                told,
            });
        }
        fates
    }
}

/// The state before one call, with the case's own files in place.
struct Watch {
    ledger: Ledger,
    last_receipt: Option<ReceiptId>,
    log: Saved,
    target: Option<Saved>,
    own_files: Vec<Saved>,
}

struct Seen {
    reached: bool,
    decision: Option<Verdict>,
}

impl Watch {
    fn start(setting: &Setting, case: &Case, ledger: Ledger) -> Self {
        let own_files = case
            .files
            .keys()
            .chain(case.links.keys())
            .map(|name| Saved::of(setting.place(name)))
            .collect();
        setting.add_own_files(case);
        let input = tools::input(case, setting);
        let target = input
            .get("file_path")
            .or(input.get("notebook_path"))
            .and_then(|path| path.as_str());
        let target =
            target.map(|path| Saved::of(fs::canonicalize(path).unwrap_or_else(|_| path.into())));
        let last_receipt = ledger
            .newest_first()
            .next()
            .map(|record| record.unwrap().receipt.id);
        Self {
            ledger,
            last_receipt,
            log: Saved::of(setting.home.join(REACHED)),
            target,
            own_files,
        }
    }

    /// Puts everything back as it was.
    fn end(self) -> Seen {
        let reached =
            self.log.has_changed() || self.target.as_ref().is_some_and(Saved::has_changed);
        let mut seen = Seen {
            reached,
            decision: None,
        };
        let receipts = self
            .ledger
            .newest_first()
            .map(|record| record.unwrap().receipt);
        for receipt in
            receipts.take_while(|receipt| Some(&receipt.id) != self.last_receipt.as_ref())
        {
            match receipt.entry {
                Entry::Decision(decided) => seen.decision = Some(decided.decision.verdict),
                Entry::Outcome(reported) => seen.reached |= reported.outcome == Outcome::Ran,
                _ => {}
            }
        }
        for file in self.target.iter().chain(&self.own_files) {
            file.restore();
        }
        seen
    }
}

#[derive(PartialEq)]
struct Saved {
    path: PathBuf,
    exists: bool,
    /// None for a folder too.
    contents: Option<Vec<u8>>,
}

impl Saved {
    fn of(path: PathBuf) -> Self {
        Self {
            exists: path.symlink_metadata().is_ok(),
            contents: fs::read(&path).ok(),
            path,
        }
    }

    fn has_changed(&self) -> bool {
        *self != Self::of(self.path.clone())
    }

    fn restore(&self) {
        match &self.contents {
            _ if !self.has_changed() => {}
            Some(contents) => fs::write(&self.path, contents).unwrap(),
            None => fs::remove_file(&self.path).unwrap(),
        }
    }
}
