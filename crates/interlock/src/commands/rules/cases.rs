//! `rules test`: runs the cases inside the rules.

use anyhow::Result;
use interlock_core::text::{escape, shorten};
use interlock_threats::{Built, Expected, Outcome};
use serde_json::{Value, json};

use super::packs::PackArgs;
use crate::output::{Status, Tone, say, say_json};

pub fn test(args: &PackArgs) -> Result<Status> {
    let (
        origin,
        Built {
            pack,
            cases,
            refused,
        },
    ) = args.under_test()?;
    let mut passed = 0;
    let mut failed = Vec::<Value>::new();
    let mut skipped = Vec::<Value>::new();
    for case in &cases {
        let (word, listed) = match case.run(&pack) {
            Outcome::Passed => {
                passed += 1;
                continue;
            }
            Outcome::Failed => (Tone::Bad.paint("failed "), &mut failed),
            Outcome::Skipped => (Tone::Caution.paint("skipped"), &mut skipped),
        };
        let id = case.rule(&pack).map_or("", |rule| &rule.id);
        listed.push(json!({"rule": id, "expected": case.expected, "number": case.number, "input": case.input}));
        if !args.json {
            let kind = if case.expected == Expected::Match {
                "true positive"
            } else {
                "true negative"
            };
            say!(
                "{word}  {}, {kind} {}: {}",
                escape(id),
                case.number,
                escape(&shorten(&case.input, 60))
            )?;
        }
    }
    if args.json {
        say_json(
            &json!({"pack": origin, "passed": passed, "failed": failed, "skipped": skipped, "refused": refused}),
        )?;
    } else {
        say!(
            "{passed} passed, {} failed, {} skipped.",
            failed.len(),
            skipped.len()
        )?;
    }
    Ok(match (failed.len() + refused.len(), passed) {
        (1.., _) => Status::Finding,
        (0, 0) => Status::Untested,
        (0, _) => Status::Fine,
    })
}
