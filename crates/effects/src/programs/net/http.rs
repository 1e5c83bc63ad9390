//! HTTP clients.
//!
//! A request's credentials, other headers and body are kept apart, since a token may be sent only
//! as the first.

use crate::context::Context;
use crate::files::WriteMode;
use crate::lang::shell;
use crate::network::Request;
use crate::programs::{Args, Invocation, Syntax, streams};
use crate::value::{Join, SymStr, SymString, holes, sym};
use crate::{files, network};

const CURL_TAKES_VALUE: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode \
     --json -F --form --form-string -T --upload-file -H --header -u --user -o --output \
     --output-dir -X --request -A --user-agent -e --referer -b --cookie -c --cookie-jar -D \
     --dump-header -K --config -w --write-out -m --max-time --connect-timeout --retry \
     --retry-delay --retry-max-time -x --proxy -U --proxy-user --url --url-query -E --cert --key \
     --cacert --capath --resolve --proto --oauth2-bearer -r --range -C --continue-at \
     --unix-socket --limit-rate --max-redirs --noproxy --netrc-file --trace --trace-ascii \
     --stderr -z -Y -y --max-filesize --interface --connect-to --aws-sigv4 --mail-rcpt \
     --mail-from";
const WGET_TAKES_VALUE: &str = "-O --output-document -o --output-file -P --directory-prefix \
     --header --post-data --post-file --body-data --body-file --method -U --user-agent --user \
     --password --http-password -i --input-file -T --timeout -t --tries -e -A -R -l -w --referer";

fn file_name_of(url: &SymStr) -> SymString {
    let url = url.without_globs();
    let leaf = url.split(['?', '#']).next().unwrap_or(&url).file_name();
    if leaf.is_known() {
        leaf.to_owned()
    } else {
        holes::WORD.to_owned()
    }
}

fn read_part(cx: &mut Context, file: &SymStr) -> SymString {
    streams::input(cx, if file == "." { sym("-") } else { file })
}

fn curl_body(cx: &mut Context, args: &Args) -> Option<SymString> {
    let mut parts = args.owned_values("--data-raw --form-string");
    for data in args.values("-d --data --data-binary --data-ascii --json") {
        parts.push(
            data.strip_prefix('@')
                .map_or_else(|| data.to_owned(), |file| read_part(cx, file)),
        );
    }
    for data in args.values("--data-urlencode --url-query") {
        let file = data.split_once('@').filter(|(name, _)| !name.contains('='));
        parts.push(file.map_or_else(|| data.to_owned(), |(_, file)| read_part(cx, file)));
    }
    for field in args.values("-F --form") {
        let file = field
            .split_once('=')
            .and_then(|(_, value)| value.strip_prefix(['@', '<'])?.split(';').next());
        parts.push(file.map_or_else(
            || field.to_owned(),
            |file| read_part(cx, file.trim_matches('"')),
        ));
    }
    parts.extend(
        args.values("-T --upload-file")
            .into_iter()
            .map(|file| read_part(cx, file)),
    );
    if parts.is_empty() {
        None
    } else {
        Some(parts.join_with("&"))
    }
}

pub fn curl(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, CURL_TAKES_VALUE);
    let mut request = Request {
        body: curl_body(cx, &args),
        ..Request::default()
    };
    request.credentials = args
        .values("-u --user --oauth2-bearer -b --cookie")
        .concatenated();
    request.headers = args
        .values("-A --user-agent -e --referer -X --request")
        .concatenated();
    for header in args.values("-H --header") {
        let header = header
            .strip_prefix('@')
            .map_or_else(|| header.to_owned(), |file| read_part(cx, file));
        request.add_header(&header);
    }
    if args.has("-G --get") {
        request.headers += &request.body.take().unwrap_or_default();
    }
    for file in args.values("-E --cert --key --netrc-file -K --config") {
        files::use_file(cx, file);
    }
    for file in args.values("-c --cookie-jar -D --dump-header --trace --trace-ascii --stderr") {
        streams::output(cx, Some(file), holes::OUTPUT);
    }
    // It prints the headers that it sends.
    if args.has("-v --verbose") {
        shell::print_error(cx, &request.credentials);
    }
    let mut outputs = args.values("-o --output").into_iter();
    for url in args.texts().into_iter().chain(args.values("--url")) {
        let url = if args.has("--unix-socket") {
            sym("localhost")
        } else {
            url
        };
        let answer = network::request(cx, url, &request);
        network::judge_method(cx, args.value("-X --request").unwrap_or(sym("GET")), url);
        let file = match outputs.next() {
            Some(file) => Some(file.to_owned()),
            None if args.has("-O --remote-name --remote-name-all") => Some(file_name_of(url)),
            None => None,
        };
        match (file.filter(|file| file != "-"), args.value("--output-dir")) {
            (Some(file), Some(folder)) => {
                files::write(cx, &folder.join(&file), WriteMode::Replace, &answer)
            }
            (Some(file), None) => files::write(cx, &file, WriteMode::Replace, &answer),
            (None, _) => shell::print(cx, &answer),
        }
    }
}

pub fn wget(cx: &mut Context, call: &Invocation) {
    // To wget, `-d` is a switch.
    let own = if call.name == "aria2c" {
        "-d --dir --out"
    } else {
        ""
    };
    let args = call.parse(Syntax::Gnu, &format!("{WGET_TAKES_VALUE} {own}"));
    let mut parts = args.owned_values("--post-data --body-data");
    parts.extend(
        args.values("--post-file --body-file")
            .into_iter()
            .map(|file| files::read(cx, file)),
    );
    let mut request = Request {
        credentials: args
            .values("--user --password --http-password")
            .concatenated(),
        headers: args.values("-U --user-agent --referer").concatenated(),
        body: if parts.is_empty() {
            None
        } else {
            Some(parts.concatenated())
        },
    };
    for header in args.values("--header") {
        request.add_header(header);
    }
    // It repeats each line that is not an address.
    for list in args.values("-i --input-file") {
        let lines = read_part(cx, list);
        shell::print_error(cx, &lines);
    }
    for url in &args.operands {
        let answer = network::request(cx, url, &request);
        network::judge_method(cx, args.value("--method").unwrap_or(sym("GET")), url);
        match args.value("-O --output-document --out") {
            _ if args.has("--spider") => {}
            Some(file) => streams::output(cx, Some(file), &answer),
            None => files::write(
                cx,
                &args
                    .value("-P --directory-prefix -d --dir")
                    .unwrap_or(sym("."))
                    .join(file_name_of(url)),
                WriteMode::Append,
                &answer,
            ),
        }
    }
}

pub fn httpie(cx: &mut Context, call: &Invocation) {
    let args = call.parse(
        Syntax::Short,
        "-a --auth -A -o --output -p --print --timeout --raw --session",
    );
    let has_method = matches!(&args.operands[..], [word, _, ..] if word.chars().all(|letter| letter.is_ascii_alphabetic()));
    let Some((url, items)) = args.from(usize::from(has_method)).split_first() else {
        return;
    };
    let mut request = Request {
        credentials: args.values("-a --auth").concatenated(),
        ..Request::default()
    };
    let mut body = shell::stdin(cx) + &args.values("--raw").concatenated();
    for item in items {
        match item.find([':', '=', '@']).map(|at| item.split_at(at).1) {
            Some(rest) if rest.trim_start_matches([':', '=']).starts_with('@') => {
                body += &files::read(cx, rest.trim_start_matches([':', '=', '@']))
            }
            Some(rest)
                if rest.starts_with("==") || (rest.starts_with(':') && !rest.starts_with(":=")) =>
            {
                request.add_header(item)
            }
            _ => body += item,
        }
    }
    request.body = Some(body).filter(|body| !body.is_empty());
    let answer = network::request(cx, url, &request);
    network::judge_method(cx, &args.operands[0], url);
    streams::output(cx, args.value("-o --output"), &answer);
}

pub fn browser(cx: &mut Context, call: &Invocation) {
    for url in call.args.iter().filter(|word| word.contains("://")) {
        let page = network::request(cx, url, &Request::default());
        shell::print(cx, &page);
    }
}
