//! `attest`: a signed statement of the agent runs behind a commit, kept as a git note.

mod envelope;
mod git;
mod runs;
mod statement;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use interlock_agents::capabilities;
use interlock_core::text::{escape, shown};
use interlock_core::{Mode, Verdict};
use interlock_os::read::read_whole;
use interlock_store::{Locations, PublicKey, Verifier};
use jiff::Timestamp;
use serde_json::json;

use self::envelope::Envelope;
use self::git::{Commit, NOTES};
use self::statement::{ChainHead, Predicate, Statement};
use crate::output::{Status, Tone, say, say_json};

const MAX_KEY_BYTES: u64 = 16 << 10;

#[derive(Args)]
pub struct AttestArgs {
    /// The commit
    #[arg(default_value = "HEAD")]
    commit: String,
    /// Check the commit's note instead of writing one; needs no data folder
    #[arg(long, requires = "key")]
    verify: bool,
    /// The public key that must have signed it
    #[arg(long, value_name = "FILE", requires = "verify")]
    key: Option<PathBuf>,
    /// Print your public key in PEM, for cosign, and sign nothing
    #[arg(long, conflicts_with_all = ["commit", "verify", "json"])]
    pem: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn attest(args: &AttestArgs) -> Result<Status> {
    if args.pem {
        let signer = Locations::from_environment()?.data.keys().signer()?;
        say!("{}", envelope::pem(&signer.public()))?;
        return Ok(Status::Fine);
    }
    let commit = Commit::find(&args.commit)?;
    match &args.key {
        Some(key) => verify(&commit, &read_key(key)?, args),
        None => write(&commit, args),
    }
}

fn write(commit: &Commit, args: &AttestArgs) -> Result<Status> {
    let locations = Locations::from_environment()?;
    let ledger = locations.data.ledger();
    // The head is taken first, so that the check covers it.
    let newest = ledger.newest_first().next().transpose();
    let keys = locations.data.keys();
    let checked = newest.and_then(|newest| {
        let key = keys.public()?;
        let verifier = Verifier {
            key: key.as_ref(),
            witness: None,
            now: Timestamp::now(),
        };
        verifier.verify(&locations.data, drop).1.map(|()| newest)
    });
    let chain = match checked {
        Ok(newest) => newest.map(|record| ChainHead {
            seq: record.seq,
            hash: record.hash,
        }),
        Err(error) => {
            return refuse(
                "NOT ATTESTED",
                commit,
                &format!("the record does not verify: {error}"),
                args,
            );
        }
    };
    let runs = runs::of(commit, &ledger, chain.as_ref().map_or(0, |head| head.seq))?;
    let statement = Statement::about(
        commit,
        Predicate {
            time: Timestamp::now(),
            chain,
            runs,
        },
    )?;
    let signer = keys.signer()?;

    // Other people's statements stay.
    let note = commit.note()?.unwrap_or_default();
    let mut lines: Vec<&str> = note
        .lines()
        .filter(|line| open(line, commit, &signer.public()).is_err())
        .collect();
    let own = serde_json::to_string(&Envelope::seal(&serde_json::to_vec(&statement)?, &signer)?)?;
    lines.push(&own);
    commit.set_note(&(lines.join("\n") + "\n"))?;

    let status = describe("ATTESTED", commit, &statement, &signer.public(), args)?;
    if !args.json {
        say!("\nPublish the note with: git push origin {NOTES}")?;
        say!(
            "Its public key is in {}",
            locations.short(&keys.public_path())
        )?;
    }
    Ok(status)
}

fn verify(commit: &Commit, key: &PublicKey, args: &AttestArgs) -> Result<Status> {
    let note = commit.note()?.unwrap_or_default();
    let problem = match note
        .lines()
        .map(|line| open(line, commit, key))
        .reduce(|earlier, later| later.or(earlier))
    {
        Some(Ok(statement)) => return describe("VERIFIED", commit, &statement, key, args),
        Some(Err(error)) => format!("its note does not hold: {}", escape(&format!("{error:#}"))),
        None => format!(
            "it has no note. A clone leaves notes out; try: git fetch origin {NOTES}:{NOTES}"
        ),
    };
    refuse("NOT VERIFIED", commit, &problem, args)
}

fn open(line: &str, commit: &Commit, key: &PublicKey) -> Result<Statement> {
    let envelope: Envelope = serde_json::from_str(line).context("it is no DSSE envelope")?;
    Statement::read(&envelope.open(key)?, &commit.id)
}

fn read_key(path: &Path) -> Result<PublicKey> {
    let unusable = || format!("the public key {} cannot be used", shown(path));
    let bytes = read_whole(path, MAX_KEY_BYTES)
        .with_context(unusable)?
        .context("there is no such file");
    String::from_utf8_lossy(&bytes.with_context(unusable)?)
        .parse()
        .with_context(unusable)
}

fn refuse(headline: &str, commit: &Commit, problem: &str, args: &AttestArgs) -> Result<Status> {
    if args.json {
        say_json(&json!({"commit": commit.id, "problem": problem}))?;
    } else {
        say!(
            "{}  commit {:.12}: {problem}",
            Tone::Bad.paint(headline),
            commit.id
        )?;
    }
    Ok(Status::Finding)
}

fn describe(
    headline: &str,
    commit: &Commit,
    statement: &Statement,
    key: &PublicKey,
    args: &AttestArgs,
) -> Result<Status> {
    let status = Status::finding_if(statement.has_contradictions());
    if args.json {
        say_json(&json!({"commit": commit.id, "key": key.fingerprint(), "statement": statement}))?;
        return Ok(status);
    }
    let Predicate { chain, runs, .. } = &statement.predicate;
    say!(
        "{}  commit {:.12}, by the key {}",
        Tone::Good.paint(headline),
        commit.id,
        key.fingerprint()
    )?;
    if let Some(ChainHead { seq, hash }) = chain {
        say!("  The chain's head was record {seq}, {:.12}.", escape(hash))?;
    }
    if runs.is_empty() {
        say!("  No recorded agent run touched it.")?;
    }
    for run in runs {
        let [pass, ask, deny] = [Verdict::Pass, Verdict::Ask, Verdict::Deny]
            .map(|it| run.verdicts.get(&it).unwrap_or(&0));
        let policies: Vec<String> = run
            .policies
            .iter()
            .map(|digest| format!("{:.12}", escape(digest)))
            .collect();
        say!(
            "  {} run {:.12} changed {} of its files: {pass} pass, {ask} ask, {deny} deny, under \
             policy {}{}",
            capabilities(run.runtime).title,
            escape(&run.session),
            run.files_changed,
            policies.join(", "),
            if run.modes.contains(&Mode::Observe) {
                ", with calls in observe mode"
            } else {
                ""
            },
        )?;
        for (found, count) in &run.contradictions {
            say!(
                "    {}: {} ({count})",
                Tone::Bad.paint("ENFORCEMENT FAILED"),
                found.summary()
            )?;
        }
    }
    Ok(status)
}
