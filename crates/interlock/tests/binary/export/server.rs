//! A scripted destination on loopback, and a reader of what it is sent.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Only ends a test that would hang.
pub const GIVE_UP: Duration = Duration::from_secs(120);

pub struct Server {
    pub port: u16,
    requests: Receiver<Request>,
}

pub struct Request {
    pub head: String,
    pub body: Vec<u8>,
}

pub fn reply(status: u16, header: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\n{header}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub fn status(status: u16) -> Vec<u8> {
    reply(status, "content-type: application/x-protobuf", b"")
}

impl Server {
    /// Gives these replies in turn, and then 200. An empty one hangs up.
    pub fn start(replies: Vec<Vec<u8>>) -> Self {
        Self::with_tls(replies, None)
    }

    pub fn with_tls(replies: Vec<Vec<u8>>, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        trait Stream: Read + Write {}
        impl<T: Read + Write> Stream for T {}
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, requests) = channel();
        let mut replies = VecDeque::from(replies);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let mut stream: Box<dyn Stream> = match tls.clone() {
                    Some(tls) => Box::new(rustls::StreamOwned::new(
                        rustls::ServerConnection::new(tls).unwrap(),
                        socket,
                    )),
                    None => Box::new(socket),
                };
                if read_request(&mut stream).is_some_and(|request| sender.send(request).is_ok()) {
                    let _ = stream.write_all(&replies.pop_front().unwrap_or_else(|| status(200)));
                }
            }
        });
        Self { port, requests }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The requests since the last look.
    pub fn taken(&self) -> Vec<Request> {
        self.requests.try_iter().collect()
    }

    pub fn next(&self) -> Request {
        self.requests.recv_timeout(GIVE_UP).unwrap()
    }
}

fn read_request(stream: impl Read) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        reader
            .read_line(&mut head)
            .ok()
            .filter(|count| *count > 0)?;
    }
    let length = head
        .to_lowercase()
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    if head.to_lowercase().contains("content-encoding: gzip") {
        let packed = std::mem::take(&mut body);
        flate2::read::GzDecoder::new(packed.as_slice())
            .read_to_end(&mut body)
            .unwrap();
    }
    Some(Request { head, body })
}

#[derive(Debug, PartialEq)]
pub struct Log {
    pub body: String,
    /// Those that are text.
    pub attributes: HashMap<String, String>,
}

impl Request {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Its receipts and checkpoints.
    pub fn records(&self) -> Vec<Log> {
        let mut logs = self.logs();
        logs.retain(|log| {
            !["policy", "status"].contains(&log.attributes["interlock.kind"].as_str())
        });
        logs
    }

    pub fn logs(&self) -> Vec<Log> {
        let text = |message, path: &[u32]| {
            Some(String::from_utf8(at(message, path).pop()?.to_vec()).unwrap())
        };
        let attribute = |pair| Some((text(pair, &[1])?, text(pair, &[2, 1])?));
        let log = |record| Log {
            body: text(record, &[5, 1]).unwrap(),
            attributes: at(record, &[6]).into_iter().filter_map(attribute).collect(),
        };
        at(&self.body, &[1, 2, 2]).into_iter().map(log).collect()
    }
}

/// The length-delimited protobuf fields that a path of field numbers leads to.
fn at<'a>(mut message: &'a [u8], path: &[u32]) -> Vec<&'a [u8]> {
    use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
    let Some((wanted, deeper)) = path.split_first() else {
        return vec![message];
    };
    let mut found = Vec::new();
    while !message.is_empty() {
        match decode_key(&mut message).unwrap() {
            (number, WireType::LengthDelimited) if number == *wanted => {
                let length = decode_varint(&mut message).unwrap() as usize;
                found.extend(at(message.split_off(..length).unwrap(), deeper));
            }
            (number, kind) => {
                skip_field(kind, number, &mut message, DecodeContext::default()).unwrap()
            }
        }
    }
    found
}
