//! Whether a person, and not an agent, is at the keyboard. `approve`, `allow`, `trust` and `mode`
//! ask here first.
//!
//! The hook denies an agent these commands, but keystrokes sent to a running shell fire no hook.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use interlock_agents::capabilities;
use interlock_engine::agent_processes;
use interlock_os::processes::{self, Process};

const MAX_ANSWER_LENGTH: u64 = 1024;

/// Exists only where there is a terminal that no agent started.
pub struct Person(());

impl Person {
    /// `deed` completes "only a person may ...".
    pub fn present(deed: &str) -> Result<Self> {
        // The output too, since an answer means nothing from someone who was not shown the
        // question.
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "only a person may {deed}, and this is not a terminal. Run it in one, with nothing \
             piped or redirected"
        );
        let above = processes::ancestors().with_context(|| {
            format!("only a person may {deed}, and it cannot be told what started this command")
        })?;
        ensure_no_agent(&above, deed)?;
        Ok(Self(()))
    }

    /// Asks `question [y/N]`. Anything but a yes is a no.
    pub fn confirms(&self, question: &str) -> io::Result<bool> {
        let answer = self.answer(question)?;
        Ok(answer.is_some_and(|answer| is_yes(answer.as_bytes())))
    }

    /// Asks the same, and gives the answer in lower case. None once the input has ended.
    pub fn answer(&self, question: &str) -> io::Result<Option<String>> {
        // What was typed or pasted before the question is no answer to it.
        processes::discard_input()?;
        write!(io::stdout(), "{question} [y/N] ")?;
        io::stdout().flush()?;
        let mut answer = Vec::new();
        io::stdin()
            .lock()
            .take(MAX_ANSWER_LENGTH)
            .read_until(b'\n', &mut answer)?;
        let text = String::from_utf8_lossy(&answer).trim().to_lowercase();
        Ok((!answer.is_empty()).then_some(text))
    }
}

pub fn is_yes(answer: &[u8]) -> bool {
    matches!(
        answer.trim_ascii().to_ascii_lowercase().as_slice(),
        b"y" | b"yes"
    )
}

/// For a command that a provisioning script may run too. Such a script has no terminal, and in a
/// chroot no `/proc`.
pub fn ensure_not_beneath_agent(deed: &str) -> Result<()> {
    ensure_no_agent(&processes::ancestors().unwrap_or_default(), deed)
}

fn ensure_no_agent(above: &[Process], deed: &str) -> Result<()> {
    if let Some((runtime, id)) = above
        .iter()
        .find_map(|process| Some((agent_processes::run_by(process)?, process.id)))
    {
        let title = capabilities(runtime).title;
        bail!(
            "only a person may {deed}, and this runs beneath {title} (process {id}). Use a \
             terminal of your own"
        );
    }
    Ok(())
}
