//! Events that are about no call: a session starts or ends, or the agent shows a dialog.

use std::path::Path;
use std::time::Duration;

use interlock_core::text::escape;
use interlock_core::{Dialog, Event};
use interlock_store::Marker;

use super::request::Request;
use super::{Response, given_folders, relayed, snapshot, witness};
use crate::{sealing, workspace};

const SESSIONS_KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub fn session_start(request: &Request, event: &Event) -> Response {
    let markers = request.data().markers();
    markers.insert(Marker::SessionStarted(event.runtime, &event.session));
    // A session that is resumed keeps its id.
    markers.remove(Marker::SessionEnded(event.runtime, &event.session));
    request.open_session(event);
    let mut response = Response::silent(request.gate());
    relayed::start(request, event, &mut response);
    response
}

pub fn session_end(request: &Request, event: &Event) -> Response {
    let data = request.data();
    let mut response = Response::silent(request.gate());
    data.markers()
        .insert(Marker::SessionEnded(event.runtime, &event.session));
    relayed::end(request, event);
    // Before the pruning, since agents give this event little time.
    match sealing::seal(request.locations()) {
        Ok(Some(sealed)) if sealed.unsent > 0 => response.warn(sealing::overdue(&sealed)),
        Ok(_) => {}
        Err(error) => {
            let cause = escape(&error.to_string());
            response.warn(format_args!(
                "the record was not sealed: {cause}. Run: interlock verify"
            ));
        }
    }
    snapshot::at_session_end(request, event);
    data.prune(SESSIONS_KEPT);
    response
}

pub fn folder_added(request: &Request, event: &Event, folder: &Path) -> Response {
    let home = &request.locations().home;
    let mut session = request.open_session(event);
    if let Ok(folder) = workspace::usable(folder, home, home)
        && let Some(root) = request.roots().first()
        && given_folders::add(request.locations(), event.runtime, root, &folder)
    {
        session.change(|state| state.folders.extend([folder.clone()]));
    }
    Response::silent(request.gate())
}

pub fn dialog(request: &Request, event: &Event, dialog: &Dialog) -> Response {
    witness::note_dialog(request.data(), event, dialog);
    Response::silent(request.gate())
}
