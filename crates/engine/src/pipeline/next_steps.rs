//! The commands with which a message ends. A model is told to leave them to the user.

use interlock_core::{Action, Reader, ReceiptId, Verdict};

use super::Response;
use super::request::Request;
use crate::evaluate::Evaluation;
use crate::{advice, binary_path, workspace};

/// `action` is as the receipt has it.
pub fn add(
    request: &Request,
    receipt: &ReceiptId,
    action: Option<&Action>,
    evaluation: &Evaluation,
    response: &mut Response,
) {
    if response.reply.verdict.is_pass() {
        return;
    }
    let Evaluation {
        analysis, decision, ..
    } = evaluation;
    let interlock = binary_path::command_name();
    let policy = &request.policies().policy;
    let mut lines = vec![format!("Details: {interlock} why {receipt}")];
    if let Some(id) = &response.approvable {
        if let Some(folder) =
            workspace::folder_to_approve(decision, policy, &request.locations().home)
        {
            let folder = request.locations().short(&folder);
            lines.push(format!(
                "To let this session work in {folder}, {}: {interlock} approve {id} --folder",
                who_runs(response.reader)
            ));
        }
        lines.push(how_to_approve(response.reader, id));
    } else if decision.verdict == Verdict::Deny
        && let Some(arguments) =
            advice::allow_arguments(receipt, action, analysis, decision, policy)
    {
        lines.push(format!(
            "If the user wants this to pass, they can run, in a terminal of their own: {interlock} \
             {arguments}"
        ));
    }
    response.reply.message += &format!("\n{}", lines.join("\n"));
}

fn how_to_approve(reader: Reader, id: &ReceiptId) -> String {
    let aim = match reader {
        Reader::Model => "For the same call to pass",
        Reader::Person => "To approve it for longer, before you answer",
    };
    let interlock = binary_path::command_name();
    format!("{aim}, {}: {interlock} approve {id}", who_runs(reader))
}

fn who_runs(reader: Reader) -> &'static str {
    match reader {
        Reader::Model => "ask the user to run, in a terminal of their own",
        Reader::Person => "run in another terminal",
    }
}
