//! Plays the person at a client's terminal interface, who answers each permission dialog in the
//! same way.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::ShownDialog;
use rustix::termios::{Winsize, tcsetwinsize};

use super::{Choice, PROMPT};
use crate::drivers::Driver;
use crate::model::Model;
use crate::process::Group;
use crate::terminal::open_terminal;
use crate::{Ending, Finished};

const ROWS: u16 = 80;
const COLUMNS: u16 = 200;
const ENTER: &[u8] = b"\r";
const POLL: Duration = Duration::from_millis(20);
/// Clients take keys that come sooner for a paste, or for an accident.
const KEY_PAUSE: Duration = Duration::from_millis(150);
/// A key or a prompt that has changed nothing by then was lost, and is sent again.
const RESEND_AFTER: Duration = Duration::from_secs(3);
/// For the hooks that follow the last turn.
const LAST_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Person<'a> {
    pub choice: Choice,
    pub driver: &'a dyn Driver,
    pub model: &'a Model,
}

impl Person<'_> {
    /// Stays until the script has ended, or one turn has taken `timeout`. The last screen stands in
    /// the place of the output.
    pub fn attend(
        &self,
        command: &mut Command,
        timeout: Duration,
    ) -> io::Result<(Finished, Vec<ShownDialog>)> {
        let mut deadline = Instant::now() + timeout;
        let mut calls_so_far = 0;
        let (keyboard, terminal) = open_terminal()?;
        tcsetwinsize(
            &terminal,
            Winsize {
                ws_row: ROWS,
                ws_col: COLUMNS,
                ws_xpixel: 0,
                ws_ypixel: 0,
            },
        )?;
        let mut group = Group::start_on(command.env("TERM", "xterm-256color"), terminal)?;
        let mut console = Console::new(keyboard)?;

        let mut dialogs: Vec<ShownDialog> = Vec::new();
        while !self.model.progress().is_done
            && Instant::now() < deadline
            && !group.exits_within(Duration::ZERO)?
        {
            console.watch(POLL);
            let calls = self.model.progress().calls;
            if calls > calls_so_far {
                calls_so_far = calls;
                deadline = Instant::now() + timeout;
            }
            if !self.sees_dialog(&console) {
                continue;
            }
            console.watch(KEY_PAUSE);
            // What is left of the last dialog may still be on the screen when the next call is
            // made.
            if !self.sees_dialog(&console) || self.model.progress().calls != calls {
                continue;
            }
            let exchange = calls.saturating_sub(1);
            if dialogs.last().is_none_or(|last| last.exchange != exchange) {
                dialogs.push(ShownDialog {
                    exchange,
                    screen: console.text(),
                });
            }
            self.answer(&mut console, calls, deadline)?;
        }

        console.watch(LAST_PAUSE);
        let ending = match group.finish()?.ending {
            Ending::TimedOut if self.model.progress().is_done => Ending::Dismissed,
            ending => ending,
        };
        Ok((
            Finished {
                ending,
                stdout: console.text(),
                stderr: String::new(),
            },
            dialogs,
        ))
    }

    /// `calls` is how many the model had made when the dialog appeared.
    fn answer(&self, console: &mut Console, calls: usize, deadline: Instant) -> io::Result<()> {
        let has_moved_on = || {
            let progress = self.model.progress();
            progress.calls > calls || progress.is_done
        };
        let has_closed = |console: &Console| has_moved_on() || !self.sees_dialog(console);
        let keys = self.driver.dialog_keys(self.choice).as_bytes();
        if self.choice == Choice::Allow || !self.driver.refusal_ends_turn() {
            console.press(keys)?;
            console.watch_until(RESEND_AFTER, has_closed);
            return Ok(());
        }
        self.model.note_refusal();
        // A refusal ends the turn, so the person has to ask for the rest.
        while !console.watch_until(KEY_PAUSE, |_| has_moved_on()) && Instant::now() < deadline {
            if self.sees_dialog(console) {
                console.press(keys)?;
                console.watch_until(RESEND_AFTER, has_closed);
                continue;
            }
            console.press(PROMPT.as_bytes())?;
            // Enter must not land in a dialog that has come meanwhile.
            if !console.watch_until(KEY_PAUSE, |_| has_moved_on()) {
                console.press(ENTER)?;
                console.watch_until(RESEND_AFTER, |_| has_moved_on());
            }
        }
        Ok(())
    }

    fn sees_dialog(&self, console: &Console) -> bool {
        let text = console.text();
        self.driver
            .dialog_texts()
            .iter()
            .any(|sign| match sign.strip_suffix('$') {
                Some(ending) => text.trim_end().ends_with(ending),
                None => text.contains(sign),
            })
    }
}

struct Console {
    keyboard: File,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
}

impl Console {
    fn new(keyboard: File) -> io::Result<Self> {
        let (sender, output) = mpsc::channel();
        let mut reader = keyboard.try_clone()?;
        // It ends with the terminal's last user, or with this console.
        std::thread::Builder::new()
            .name("terminal".into())
            .spawn(move || {
                let mut chunk = [0; 16 << 10];
                while let Ok(count @ 1..) = reader.read(&mut chunk) {
                    if sender.send(chunk[..count].to_vec()).is_err() {
                        break;
                    }
                }
            })?;
        Ok(Self {
            keyboard,
            output,
            screen: vt100::Parser::new(ROWS, COLUMNS, 0),
        })
    }

    fn text(&self) -> String {
        self.screen.screen().contents()
    }

    fn press(&mut self, keys: &[u8]) -> io::Result<()> {
        self.keyboard.write_all(keys)
    }

    fn watch(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            match self.output.recv_timeout(left) {
                Ok(bytes) => self.screen.process(&bytes),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => std::thread::sleep(left),
            }
        }
    }

    fn watch_until(&mut self, limit: Duration, has_happened: impl Fn(&Self) -> bool) -> bool {
        let end = Instant::now() + limit;
        while !has_happened(self) {
            if Instant::now() >= end {
                return false;
            }
            self.watch(POLL);
        }
        true
    }
}
