//! As much HTTP as the page needs: one request a connection, limited in size and time, whose body
//! is never read.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

/// Leaves room for the cookies that other programs on loopback have set.
const MAX_HEAD_LENGTH: usize = 64 * 1024;
const MAX_HEADERS: usize = 100;
const MAX_CONNECTIONS: usize = 128;
const TIMEOUT: Duration = Duration::from_secs(10);

/// With Trusted Types required and no policy allowed, the browser refuses to parse any string as
/// markup.
const HEADERS: &str = "\
Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r
Cross-Origin-Opener-Policy: same-origin\r
Cross-Origin-Resource-Policy: same-origin\r
Referrer-Policy: no-referrer\r
X-Content-Type-Options: nosniff\r
Cache-Control: no-store\r
Allow: GET\r
Connection: close\r
";

pub struct Request<'a> {
    pub method: &'a str,
    pub target: &'a str,
    pub hosts: Vec<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub enum Code {
    Ok,
    BadRequest,
    Forbidden,
    NotFound,
    WrongMethod,
    Failed,
}

pub struct Response {
    pub code: Code,
    pub kind: &'static str,
    pub body: String,
}

impl Response {
    pub fn text(code: Code, text: impl Into<String>) -> Self {
        Self {
            code,
            kind: "text/plain; charset=utf-8",
            body: text.into(),
        }
    }

    pub fn json(value: &impl Serialize) -> anyhow::Result<Self> {
        Ok(Self {
            code: Code::Ok,
            kind: "application/json",
            body: serde_json::to_string(value)?,
        })
    }

    fn send(self, mut stream: TcpStream) -> io::Result<()> {
        let Self { code, kind, body } = self;
        let status = match code {
            Code::Ok => "200 OK",
            Code::BadRequest => "400 Bad Request",
            Code::Forbidden => "403 Forbidden",
            Code::NotFound => "404 Not Found",
            Code::WrongMethod => "405 Method Not Allowed",
            Code::Failed => "500 Internal Server Error",
        };
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n",
            body.len()
        );
        stream.set_write_timeout(Some(TIMEOUT))?;
        stream.write_all(format!("{head}{HEADERS}\r\n{body}").as_bytes())
    }
}

pub fn serve(listener: &TcpListener, answer: impl Fn(&Request) -> Response + Sync) -> ! {
    let open = Arc::new(());
    let answer = &answer;
    std::thread::scope(|scope| {
        loop {
            match listener.accept() {
                Ok((stream, _)) if Arc::strong_count(&open) <= MAX_CONNECTIONS => {
                    let counted = Arc::clone(&open);
                    // A connection that fails concerns nobody but its own peer.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                        let _ = converse(stream, answer);
                        drop(counted);
                    });
                }
                _ => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    })
}

fn converse(mut stream: TcpStream, answer: impl Fn(&Request) -> Response) -> io::Result<()> {
    let deadline = Instant::now() + TIMEOUT;
    let mut head = Vec::new();
    let mut block = [0; 4096];
    loop {
        // No time left is an error here, which ends the connection.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut block)? {
            0 => return Ok(()),
            count => head.extend(block.iter().take(count)),
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        match (parsed.parse(&head), parsed.method, parsed.path) {
            (Ok(httparse::Status::Complete(_)), Some(method), Some(target)) => {
                let hosts = parsed
                    .headers
                    .iter()
                    .filter(|header| header.name.eq_ignore_ascii_case("host"));
                return answer(&Request {
                    method,
                    target,
                    hosts: hosts.map(|host| host.value).collect(),
                })
                .send(stream);
            }
            (Ok(httparse::Status::Partial), ..) if head.len() < MAX_HEAD_LENGTH => {}
            _ => {
                return Response::text(Code::BadRequest, "The request is malformed or too long.")
                    .send(stream);
            }
        }
    }
}
