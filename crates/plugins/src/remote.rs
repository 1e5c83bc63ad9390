//! The address and headers of an HTTP server: §7.2.1.

use std::collections::BTreeSet;
use std::net::IpAddr;

use http::{HeaderName, HeaderValue, Uri};

use crate::finding::{Breach, quoted};
use crate::json::{Object, is_string_map, pairs, string};
use crate::mcp::invalid;

/// Neither an address nor a header's value is ever quoted: either may hold a credential of no known
/// shape.
pub fn breaches(entry: &Object) -> Vec<Breach> {
    let mut breaches =
        Vec::from_iter(url_problem(string(entry, "url").unwrap_or_default()).map(invalid));
    if entry
        .get("headers")
        .is_some_and(|headers| !is_string_map(headers))
    {
        breaches.push(invalid("`headers` must be an object of strings"));
    }
    let mut seen = BTreeSet::new();
    for (name, value) in pairs(entry, "headers") {
        let problem = if HeaderName::try_from(name).is_err() {
            "is not a valid name; use letters, digits and hyphens"
        } else if HeaderValue::from_bytes(value.as_bytes()).is_err() {
            "has a control character in its value; remove it"
        } else if !seen.insert(name.to_ascii_lowercase()) {
            "stands twice, in different case; keep one"
        } else {
            continue;
        };
        breaches.push(invalid(format!("the header {} {problem}", quoted(name))));
    }
    breaches
}

pub fn host(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    uri.scheme()
        .and(uri.host())
        .filter(|host| !host.is_empty())
        .map(str::to_ascii_lowercase)
}

fn url_problem(url: &str) -> Option<&'static str> {
    const MALFORMED: &str =
        "`url` must be an absolute HTTP or HTTPS address, such as https://example.com/mcp";
    let (Ok(uri), Some(host)) = (url.parse::<Uri>(), host(url)) else {
        return Some(MALFORMED);
    };
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    let port = authority.get(host.len()..).unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    if authority.contains('@') {
        Some("`url` holds user information; remove it, and leave signing in to the client")
    } else if url.contains('#') {
        Some("`url` has a fragment; remove the `#` and what follows it")
    } else if (!matches!(port, "" | ":") && uri.port().is_none())
        || (host.starts_with('[') && address.is_err())
    {
        Some(MALFORMED)
    } else {
        match uri.scheme_str() {
            Some("https") => None,
            Some("http")
                if host == "localhost" || address.is_ok_and(|address| address.is_loopback()) =>
            {
                None
            }
            Some("http") => Some("`url` uses plain HTTP beyond loopback; use HTTPS"),
            _ => Some(MALFORMED),
        }
    }
}
