//! Decides when a session is over, and winds the server up.

use std::process::ExitStatus;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use interlock_os::process_group::ProcessGroup;
use interlock_os::signals::{self, Signal};

use crate::outbox::STALLED;
use crate::session::Gateway;

/// What a server gets to leave by itself, and again after a signal.
const GRACE: Duration = Duration::from_secs(2);
/// What it gets for each further answer, once the client's input has ended.
const DRAIN: Duration = Duration::from_secs(10);
/// For requests that were on their way when the server went, so that they too are told why.
const LINGER: Duration = Duration::from_millis(250);

pub enum ShutdownCause {
    /// Its input ended, or it closed our output.
    ClientLeft,
    ServerFellSilent,
    ServerExited(Option<ExitStatus>),
    Signalled(Signal),
}

pub struct Watch {
    causes: Receiver<ShutdownCause>,
    has_client: bool,
    is_server_talking: bool,
    is_signalled: bool,
}

impl Watch {
    pub fn new(causes: Receiver<ShutdownCause>) -> Self {
        Self {
            causes,
            has_client: true,
            is_server_talking: true,
            is_signalled: false,
        }
    }

    /// With no server, the client's first requests are still told why.
    pub fn await_client(&mut self) {
        self.wait_while(GRACE, Self::is_client_expected);
    }

    /// How long the client gets to take what is still queued for it.
    pub fn patience(&self) -> Duration {
        if self.is_signalled { LINGER } else { STALLED }
    }

    /// Gives the server's status, as a shell would.
    pub fn supervise(&mut self, gateway: &Gateway, group: &ProcessGroup) -> u8 {
        let status = self.await_exit(gateway, group);
        group.signal(Signal::KILL);
        gateway.client.stop_pacing();
        self.wait_while(GRACE * 2, |watch| watch.is_server_talking);
        let code = status.and_then(|it| it.code());
        let signal = status.and_then(signals::ended_by);
        gateway.fail_all(&match signal {
            Some(signal) => format!("was ended by signal {signal} before it answered"),
            None => format!(
                "exited with status {} before it answered",
                code.unwrap_or(1)
            ),
        });
        self.wait_while(LINGER, Self::is_client_expected);
        status.and_then(signals::shell_status).unwrap_or(1)
    }

    /// Once either side is done: the server's input is closed, then it gets TERM, then KILL.
    fn await_exit(&mut self, gateway: &Gateway, group: &ProcessGroup) -> Option<ExitStatus> {
        let mut closed: Option<Instant> = None;
        let mut signalled: Option<Instant> = None;
        loop {
            let next = match closed.or(signalled) {
                Some(_) => self.causes.recv_timeout(LINGER).ok(),
                None => self.causes.recv().ok(),
            };
            match next.inspect(|cause| self.note(cause)) {
                Some(ShutdownCause::ServerExited(status)) => return status,
                Some(ShutdownCause::Signalled(signal)) => {
                    group.signal(signal);
                    signalled.get_or_insert_with(Instant::now);
                }
                Some(ShutdownCause::ClientLeft | ShutdownCause::ServerFellSilent) => {
                    gateway.server.close();
                    closed.get_or_insert_with(Instant::now);
                }
                None => {}
            }
            let is_overdue = |closed: Instant| {
                let pending = gateway.pending();
                let patience = if self.is_server_talking && pending.owes_answers() {
                    DRAIN
                } else {
                    GRACE
                };
                closed.max(pending.last_completed).elapsed() > patience
            };
            match signalled {
                Some(since) if since.elapsed() > GRACE => group.signal(Signal::KILL),
                None if closed.is_some_and(is_overdue) => {
                    group.signal(Signal::TERM);
                    signalled = Some(Instant::now());
                }
                _ => {}
            }
        }
    }

    fn wait_while(&mut self, longest: Duration, holds: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while holds(self) {
            let Ok(cause) = self
                .causes
                .recv_timeout(longest.saturating_sub(started.elapsed()))
            else {
                return;
            };
            self.note(&cause);
        }
    }

    fn is_client_expected(&self) -> bool {
        self.has_client && !self.is_signalled
    }

    fn note(&mut self, cause: &ShutdownCause) {
        match cause {
            ShutdownCause::ClientLeft => self.has_client = false,
            ShutdownCause::ServerFellSilent => self.is_server_talking = false,
            ShutdownCause::Signalled(_) => self.is_signalled = true,
            ShutdownCause::ServerExited(_) => {}
        }
    }
}
