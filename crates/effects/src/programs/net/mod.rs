//! Network clients.

mod http;
mod remote;
mod sockets;

use super::Model;
use crate::programs::system;

pub fn model(name: &str) -> Option<Model> {
    Some(match name {
        "curl" => http::curl,
        "wget" | "aria2c" => http::wget,
        "http" | "https" | "xh" | "xhs" | "httpie" => http::httpie,
        "lynx" | "w3m" | "links" | "xdg-open" | "open" => http::browser,
        "ssh" | "mosh" | "autossh" => remote::ssh,
        "scp" | "rsync" => remote::copy,
        "sftp" | "ftp" | "lftp" | "tftp" => remote::ftp,
        "ssh-copy-id" => |cx, call| system::persist(cx, &call.line()),
        "nc" | "ncat" | "netcat" | "telnet" | "websocat" => sockets::netcat,
        "socat" => sockets::socat,
        "dig" | "nslookup" | "host" | "ping" | "ping6" | "traceroute" | "whois" | "drill" => {
            sockets::look_up
        }
        "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" | "swaks" => sockets::mail,
        _ => return None,
    })
}
