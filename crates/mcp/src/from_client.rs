//! What the client sends: each message is refused, held, or forwarded.

use std::io::Read;

use interlock_core::text::without_bom;
use interlock_core::{Outcome, Verdict};
use interlock_effects::file_uri_path;
use interlock_engine::evaluate::CHANGED_RULE;
use interlock_engine::pipeline::Prompting;
use interlock_os::lines::{Line, Lines};
use serde_json::Value;

use crate::asking::{self, PersonAnswer, Round};
use crate::call::{self, McpCall, ProtocolStyle};
use crate::json::{Object, items};
use crate::outbox::Sent;
use crate::pending::{Held, Judged, PendingRequest};
use crate::rpc::{self, Code, Id};
use crate::session::Gateway;
use crate::strict::{self, Flaw, Message};
use crate::ttl_map::TtlMap;

const MAX_LINE_LENGTH: usize = 16 << 20;
const OVERSIZED: Flaw = Flaw(Code::InvalidRequest, "it is larger than 16 MiB");

/// What becomes of one message.
enum Step {
    Forward,
    /// Without the answer to our own question.
    ForwardAs(String),
    Answer(String),
    Nothing,
}

struct Inbound<'a> {
    gateway: &'a Gateway,
    /// As `initialize` declared.
    shows_forms: bool,
    /// The calls answered with `input_required`, by their state.
    asked: TtlMap<(Box<Judged>, Round)>,
}

pub fn serve(gateway: &Gateway, input: impl Read) {
    let mut inbound = Inbound {
        gateway,
        shows_forms: false,
        asked: TtlMap::default(),
    };
    let mut lines = Lines::new(input, MAX_LINE_LENGTH);
    while let Ok(Some(line)) = lines.read() {
        match line {
            Line::Whole(line) => inbound.line(line),
            Line::Oversized { head } => {
                gateway.warn(&format!(
                    "a message from the client is refused: {}",
                    OVERSIZED.1
                ));
                let tail = rpc::tail_for_id(&head, &mut lines);
                gateway
                    .client
                    .say(inbound.refusal(&head, &tail, &OVERSIZED));
            }
        }
    }
    let held = gateway.pending().take_held();
    for held in held.iter() {
        gateway.abandon(held, "interlock: the client left before a person answered");
    }
}

impl Inbound<'_> {
    fn line(&mut self, line: Vec<u8>) {
        let text = match strict::text(&line) {
            Ok("") => return,
            Ok(text) => text,
            Err(flaw) => return self.gateway.client.say(self.refusal(&line, &line, &flaw)),
        };
        let batch = items(text).filter(|members| !members.is_empty());
        let join = |messages: &[&str]| {
            if batch.is_some() {
                format!("[{}]", messages.join(","))
            } else {
                messages.concat()
            }
        };
        let members = batch.clone().unwrap_or_else(|| vec![text]);
        let steps: Vec<Step> = members.iter().map(|json| self.step(json)).collect();
        if steps.iter().all(|step| matches!(step, Step::Forward)) {
            return self.forward(line);
        }
        let mut onward = Vec::new();
        let mut answers = Vec::new();
        for (json, step) in members.into_iter().zip(&steps) {
            match step {
                Step::Forward => onward.push(json),
                Step::ForwardAs(json) => onward.push(json),
                Step::Answer(answer) => answers.push(answer.as_str()),
                Step::Nothing => {}
            }
        }
        if !answers.is_empty() {
            self.gateway.client.say(join(&answers));
        }
        if !onward.is_empty() {
            self.forward((join(&onward) + "\n").into_bytes());
        }
    }

    /// A server that has closed its input fails its calls when it exits. One that only stopped
    /// reading may never do so.
    fn forward(&self, line: Vec<u8>) {
        if self.gateway.server.send(line) == Sent::Stalled {
            self.gateway
                .warn(&self.gateway.fail_all("has stopped reading its input"));
            self.gateway.server.close();
        }
    }

    fn step(&mut self, json: &str) -> Step {
        let step = strict::message(json).and_then(|message| self.admit(&message));
        step.unwrap_or_else(|flaw| {
            Step::Answer(self.refusal(json.as_bytes(), json.as_bytes(), &flaw))
        })
    }

    fn refusal(&self, head: &[u8], tail: &[u8], Flaw(code, why): &Flaw) -> String {
        self.gateway.record_bad_input(why);
        let head = String::from_utf8_lossy(head);
        let head = Object::salvage(without_bom(&head));
        // A response's id is the server's, and the client may have a request of its own under the
        // same one.
        let is_response =
            head.get("method").is_none() && head.get("result").or(head.get("error")).is_some();
        let id = if !is_response {
            Id::salvage(&head, tail)
        } else {
            None
        };
        rpc::error(
            id.as_ref(),
            *code,
            &format!("interlock refused this message: {why}"),
        )
    }

    fn admit(&mut self, message: &Message<'_>) -> Result<Step, Flaw> {
        let Some(method) = message.method.as_deref() else {
            return Ok(self.response(message));
        };
        if message
            .id
            .as_ref()
            .is_some_and(|id| self.gateway.pending().has(&id.key))
        {
            return Err(Flaw(
                Code::InvalidRequest,
                "its id is that of a request in flight",
            ));
        }
        if let Some(call) = McpCall::of(message)? {
            return Ok(self.call(call, message));
        }
        match method {
            "initialize" => {
                self.shows_forms = asking::shows_forms(&message.body["params"]["capabilities"])
            }
            "notifications/cancelled" if message.id.is_none() => return Ok(self.cancel(message)),
            _ => {}
        }
        Ok(self.depart(
            message.id.clone(),
            if method == "tools/list" {
                PendingRequest::ToolList
            } else {
                PendingRequest::Other(method.to_owned())
            },
        ))
    }

    fn call(&mut self, call: McpCall, message: &Message<'_>) -> Step {
        let Some(state) =
            asking::state_of(&message.body).filter(|state| self.gateway.tokens.owns(state))
        else {
            self.note_roots(
                message.body["params"]["inputResponses"]
                    .as_object()
                    .into_iter()
                    .flat_map(|all| all.values()),
            );
            return self.hear(call, message.json, &message.body);
        };
        let (step, request) = match self
            .asked
            .take(state)
            .filter(|(asked, _)| asked.call.digest() == call.digest())
        {
            Some((asked, round)) => {
                let judged = Box::new(Judged { call, ..*asked });
                (
                    self.settle(judged, PersonAnswer::in_repeat(&message.body)),
                    round.restore(message.json),
                )
            }
            // Spent, expired or another call's: it counts for nothing.
            None => {
                let request = Round::default().restore(message.json);
                (self.hear(call, &request, &message.body), request)
            }
        };
        if matches!(step, Step::Forward) {
            Step::ForwardAs(request)
        } else {
            step
        }
    }

    fn hear(&mut self, call: McpCall, request: &str, body: &Value) -> Step {
        let shows_forms = match call.style {
            ProtocolStyle::Handshake => self.shows_forms,
            ProtocolStyle::Stateless => asking::shows_forms(call::capabilities(body)),
        };
        let prompting = if shows_forms && call.id.is_some() {
            Prompting::Possible
        } else {
            Prompting::Impossible
        };
        let consent = asking::this_round(&call, body)
            .and_then(|round| self.gateway.unfinished().take(&round));
        let judged = self.gateway.judge(call, prompting, consent);
        match judged.response.reply.verdict {
            Verdict::Pass => self.release(judged),
            Verdict::Ask => self.ask(judged, request),
            Verdict::Deny => refuse(&judged.call, &judged.response.reply.message),
        }
    }

    fn ask(&mut self, judged: Box<Judged>, request: &str) -> Step {
        let (Some(id), Ok(token)) = (judged.call.id.clone(), self.gateway.tokens.fresh()) else {
            return self.settle(judged, PersonAnswer::No);
        };
        let form = asking::form(
            &self.gateway.name,
            &judged.call,
            &judged.response.objection(),
        );
        if judged.call.style == ProtocolStyle::Stateless {
            self.asked.put(token.clone(), (judged, Round::of(request)));
            return Step::Answer(asking::input_required(&id, &token, form));
        }
        let question = asking::request(&token, &form);
        let mut pending = self.gateway.pending();
        if let Some(failure) = pending.failure.clone() {
            drop(pending);
            return Step::Answer(self.gateway.fail(
                &id,
                &PendingRequest::Call(judged),
                Outcome::Refused,
                &failure,
            ));
        }
        let displaced = pending.hold(
            id.key,
            Held {
                token,
                request: format!("{request}\n").into_bytes(),
                judged,
            },
        );
        drop(pending);
        if let Some(displaced) = displaced {
            self.gateway.abandon(
                &displaced,
                "interlock: too many calls wait for a person, and this one has waited longest",
            );
        }
        self.gateway.client.say(question);
        Step::Nothing
    }

    fn settle(&self, judged: Box<Judged>, said: PersonAnswer) -> Step {
        if said == PersonAnswer::Yes {
            return self.release(judged);
        }
        self.gateway.report(&judged, Outcome::Refused, None);
        refuse(
            &judged.call,
            &format!(
                "The user declined this call, or gave no answer.\n{}",
                judged.response.reply.message
            ),
        )
    }

    fn release(&self, judged: Box<Judged>) -> Step {
        let is_approved = judged
            .response
            .consent()
            .is_some_and(|consent| consent.rules.contains(CHANGED_RULE));
        if let Some(digest) = judged.unpinned.as_ref()
            && is_approved
            && let Err(cause) = self.gateway.catalogue.pin(&judged.call.tool, digest)
        {
            self.gateway
                .warn(&format!("the new description was not pinned: {cause}"));
        }
        self.depart(judged.call.id.clone(), PendingRequest::Call(judged))
    }

    fn depart(&self, id: Option<Id>, request: PendingRequest) -> Step {
        let (Some(id), mut pending) = (id, self.gateway.pending()) else {
            return Step::Forward;
        };
        if let Some(failure) = pending.failure.clone() {
            drop(pending);
            return Step::Answer(self.gateway.fail(&id, &request, Outcome::Refused, &failure));
        }
        pending.send(id, request);
        Step::Forward
    }

    fn response(&self, message: &Message<'_>) -> Step {
        let Some(token) = message
            .id
            .as_ref()
            .map(|id| id.key.text())
            .filter(|id| self.gateway.tokens.owns(id))
        else {
            self.note_roots([&message.body["result"]]);
            return Step::Forward;
        };
        let Some(Held {
            request, judged, ..
        }) = self.gateway.pending().answered(token)
        else {
            return Step::Nothing;
        };
        match self.settle(judged, PersonAnswer::in_response(&message.body)) {
            Step::Answer(answer) => self.gateway.client.say(answer),
            Step::Forward => self.forward(request),
            Step::ForwardAs(_) | Step::Nothing => {}
        }
        Step::Nothing
    }

    fn cancel(&self, message: &Message<'_>) -> Step {
        let id = call::params_of(message.json)
            .get("requestId")
            .and_then(Id::parse);
        let Some(held) = id.and_then(|id| self.gateway.pending().cancel(&id.key)) else {
            return Step::Forward;
        };
        self.gateway.client.say(asking::withdrawal(&held.token));
        self.gateway.report(&held.judged, Outcome::Refused, None);
        Step::Nothing
    }

    fn note_roots<'v>(&self, results: impl IntoIterator<Item = &'v Value>) {
        let roots = results
            .into_iter()
            .filter_map(|result| result["roots"].as_array())
            .flatten();
        for it in roots.filter_map(|root| file_uri_path(root["uri"].as_str()?)) {
            self.gateway.add_folder(it.into());
        }
    }
}

fn refuse(call: &McpCall, reason: &str) -> Step {
    call.refusal(reason).map_or(Step::Nothing, Step::Answer)
}
