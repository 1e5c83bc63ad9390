//! Building, cutting, decoding and parsing text.
//!
//! Known text is worked out. Otherwise the result keeps its origins, and decoding marks it as
//! hidden code.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Handler, measure};
use crate::files;
use crate::lang::scripts::tree::Language;
use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::{MAX_VALUE_SIZE, Walker, within};
use crate::value::{SymStr, SymString, holes, secrets, sym};

pub(super) fn function(name: &str) -> Option<Handler> {
    Some(match name {
        "str" | "String" | "String.raw" | "textwrap.dedent" | "compile" | "ast.parse"
        | "io.StringIO" | "io.BytesIO" => as_text,
        "bytes" | "bytearray" => |walker, it| match it.at(0) {
            Value::List(codes) => from_codes(walker, &Arguments::of(codes.clone())),
            _ => as_text(walker, it),
        },
        "Buffer.from" | "Buffer" | "buffer.Buffer.from" => {
            |walker, it| match it.at(1).as_text().map(SymStr::as_str) {
                Some("base64" | "base64url") => from_base64(walker, it),
                Some("hex") => decoded(walker, it),
                _ => as_text(walker, it),
            }
        }
        // What `repr` makes of an object is data even when it is evaluated again.
        "repr" | "sympy.srepr" | "srepr" => |walker, it| {
            let text = walker.text(it.at(0));
            let text = walker.cx.holes.derived(&text);
            Value::Text(walker.computed_as_words(&text))
        },
        "base64.b64decode"
        | "base64.urlsafe_b64decode"
        | "base64.decodebytes"
        | "atob"
        | "binascii.a2b_base64" => from_base64,
        "base64.b32decode" | "base64.b16decode" | "base64.b85decode" | "bytes.fromhex"
        | "binascii.unhexlify" | "codecs.decode" | "zlib.decompress" | "gzip.decompress"
        | "marshal.loads" | "zlib.inflate" | "zlib.gunzip" => decoded,
        "chr" | "String.fromCharCode" | "String.fromCodePoint" => from_codes,
        "json.load" | "json.loads" | "JSON.parse" | "yaml.safe_load" | "yaml.load"
        | "yaml.parse" | "tomllib.load" | "tomllib.loads" | "toml.load" | "toml.parse"
        | "dotenv.parse" => |walker, it| walker.parsed(it.at(0)),
        "json.dump" | "yaml.dump" | "yaml.safe_dump" | "pickle.dump" | "toml.dump" => {
            |walker, it| {
                let text = walker.derived(it.at(0));
                walker.pipe(&text, it.get(1, "fp stream file"))
            }
        }
        "csv.writer" | "csv.DictWriter" | "io.TextIOWrapper" => super::first,
        "re.findall" | "re.finditer" | "re.match" | "re.search" => {
            |walker, it| walker.matches(it.at(0), it.at(1))
        }
        "re.sub" => |walker, it| walker.substituted(it.at(2), it.at(0), it.at(1)),
        "re.compile" | "RegExp" => |walker, it| Value::Text(walker.text(it.at(0)) + holes::WORD),
        "len" | "bool" | "int" | "float" | "type" | "isinstance" | "hasattr" | "any" | "all"
        | "sum" | "hash" | "id" | "round" | "Boolean" | "Number" | "parseInt" | "Array.isArray"
        | "Buffer.byteLength" | "Date.now" | "time.time" | "time.strftime" | "os.getpid"
        | "uuid.uuid4" | "Math.random" | "crypto.randomUUID" => measure,
        "range" => |_, _| Value::word().many(),
        _ if name.starts_with("hashlib.") || name.starts_with("hmac.") => seal,
        "crypto.createHash"
        | "crypto.createHmac"
        | "crypto.createSign"
        | "datetime.datetime.now"
        | "Date" => seal,
        _ => return None,
    })
}

fn as_text(walker: &mut Walker, it: &Arguments) -> Value {
    Value::Text(walker.text(it.at(0)))
}

fn seal(walker: &mut Walker, it: &Arguments) -> Value {
    walker.use_value(&Value::List(it.list.clone()));
    Value::Opaque
}

pub(super) fn decoded(walker: &mut Walker, it: &Arguments) -> Value {
    let data = if walker.language().has_grammar() {
        it.list.first()
    } else {
        it.list.last()
    };
    let text = walker.text(data.unwrap_or(&Value::Nothing));
    Value::Text(walker.cx.holes.derived(&(text + holes::DECODED)))
}

/// Both what it spells, so that this is judged, and the fact that it was hidden.
pub(super) fn from_base64(walker: &mut Walker, it: &Arguments) -> Value {
    let bytes = it.at(0).exact().and_then(|text| {
        STANDARD_NO_PAD
            .decode(text.trim().trim_end_matches('=').as_bytes())
            .ok()
    });
    match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(text) => Value::Text(
            walker
                .cx
                .holes
                .one_of(vec![SymString::from_outside(&text), holes::DECODED.into()]),
        ),
        None => decoded(walker, &Arguments::of(vec![it.at(0).clone()])),
    }
}

fn from_codes(walker: &mut Walker, it: &Arguments) -> Value {
    let letter = |code: &Value| {
        if let Value::Number(code) = code {
            char::from_u32((*code).try_into().ok()?)
        } else {
            None
        }
    };
    match it.list.iter().map(letter).collect::<Option<String>>() {
        Some(text) => Value::Text(SymString::from_outside(&text)),
        None => decoded(walker, &Arguments::of(vec![Value::List(it.list.clone())])),
    }
}

impl Walker<'_, '_> {
    /// A parsed document. The keys of a secret one are no secret.
    pub fn parsed(&mut self, document: &Value) -> Value {
        let text = self.text(document);
        let is_table = |secret: &secrets::Secret| {
            let contents = files::secret_text(self.cx, secret).unwrap_or_default();
            secret.file.is_some() && !contents.trim_start().starts_with(['[', '"'])
                || secret.source.ends_with(".toml")
        };
        if self.cx.holes.secrets(&text).iter().any(is_table) {
            Value::Map(vec![(holes::WORD.to_owned(), Value::Text(text))])
        } else {
            Value::Text(self.cx.holes.derived(&text))
        }
    }

    /// Whether the text is a secret file's own `name=value` lines.
    fn is_assignments(&self, text: &SymStr, separator: &SymStr) -> bool {
        let secrets = self.cx.holes.secrets(text);
        let has_names = |secret: &secrets::Secret| match files::secret_file(self.cx, secret) {
            Some(file) => {
                let are_assigned = file
                    .lines()
                    .all(|line| !line.has_credential || line.text.contains(separator.as_str()));
                !file.text().contains("PRIVATE KEY")
                    && file.text().contains(separator.as_str())
                    && are_assigned
            }
            None => secret.file.is_some() && secrets::is_env_file(&secret.source),
        };
        ["=", ":"].contains(&separator.as_str())
            && !secrets.is_empty()
            && secrets.iter().all(has_names)
    }

    fn matches(&mut self, pattern: &Value, subject: &Value) -> Value {
        let pattern = self.text(pattern).replace(holes::WORD, "");
        let text = self.text(subject);
        let takes_names = pattern.starts_with('^')
            && pattern.trim_end_matches(')').ends_with('=')
            && !pattern.contains('.');
        if takes_names && self.is_assignments(&text, sym("=")) {
            Value::word()
        } else {
            self.derived(&Value::Text(text))
        }
    }

    fn substituted(&mut self, subject: &Value, pattern: &Value, replacement: &Value) -> Value {
        let text = self.text(subject);
        let pattern = self.text(pattern).replace(holes::WORD, "");
        let replacement = match replacement {
            Value::Function(_) => self.call(replacement, &Arguments::of(vec![subject.clone(); 2])),
            other => other.clone(),
        };
        let masks_values = ["=.*", "=.+"].contains(&pattern.trim_end_matches('$').as_str());
        let kept = if masks_values && self.is_assignments(&text, sym("=")) {
            holes::OUTPUT.to_owned()
        } else {
            text
        };
        self.derived(&Value::List(vec![Value::Text(kept), replacement]))
    }

    pub fn percent_format(&mut self, format: &SymStr, values: &Value) -> Value {
        let mut given = if let Value::List(items) = values {
            items.clone()
        } else {
            vec![values.clone()]
        }
        .into_iter();
        let mut pieces = format.split('%');
        let mut parts = vec![Value::text(pieces.next().unwrap_or(sym("")))];
        for piece in pieces {
            let (value, rest) = match piece
                .strip_prefix('(')
                .and_then(|named| named.split_once(')'))
            {
                Some((key, rest)) => (Some(self.member(values, key)), rest),
                None if piece.is_empty() => (Some(Value::text(sym("%"))), piece),
                None => (given.next(), piece),
            };
            let rest = rest
                .split_once(char::is_alphabetic)
                .map_or(sym(""), |(_, rest)| rest);
            parts.extend(value.into_iter().chain([Value::text(rest)]));
        }
        if !matches!(values, Value::Map(_)) {
            parts.extend(given);
        }
        self.joined(&parts, sym(""))
    }

    fn brace_format(&mut self, format: &SymStr, it: &Arguments) -> Value {
        let format = format.replace("{{", "\u{1}").replace("}}", "\u{2}");
        let literal = |text: &SymStr| Value::Text(text.replace('\u{1}', "{").replace('\u{2}', "}"));
        let mut pieces = format.split('{');
        let mut parts = vec![literal(pieces.next().unwrap_or(sym("")))];
        for (position, piece) in pieces.enumerate() {
            let (field, rest) = piece.split_once('}').unwrap_or((piece, sym("")));
            let name = field.split([':', '!', '.', '[']).next().unwrap_or(field);
            let value = match name.parse().ok().or(name.is_empty().then_some(position)) {
                Some(position) => it.at(position).clone(),
                None => self.member(&Value::Map(it.named.clone()), name),
            };
            parts.extend([value, literal(rest)]);
        }
        self.joined(&parts, sym(""))
    }

    pub(super) fn text_method(
        &mut self,
        receiver: &Value,
        name: &str,
        it: &Arguments,
    ) -> Option<Value> {
        if matches!(
            receiver,
            Value::List(_) | Value::Many(_) | Value::Map(_) | Value::Environment | Value::Nothing
        ) {
            return None;
        }
        let text = self.text(receiver);
        let exact = Value::text(&text).exact().map(SymStr::to_owned);
        Some(match (name, exact.as_deref(), it.at(0).exact()) {
            ("toString", _, Some(encoding)) if encoding == "base64" || encoding == "hex" => {
                self.derived(receiver)
            }
            ("decode", _, None) if !it.list.is_empty() => as_text(self, it),
            (
                "toString" | "to_s" | "encode" | "decode" | "text" | "read" | "getvalue" | "recv",
                ..,
            ) => Value::Text(text),
            ("json", ..) => self.parsed(&Value::Text(text)),
            (
                "strip" | "trim" | "chomp" | "rstrip" | "trimEnd" | "lstrip" | "trimStart",
                _,
                letters,
            ) => {
                let is_cut = |letter: char| {
                    letters.map_or(letter.is_whitespace(), |letters| letters.contains(letter))
                };
                let text = if matches!(name, "rstrip" | "trimEnd") {
                    &text
                } else {
                    text.trim_start_matches(is_cut)
                };
                Value::text(if matches!(name, "lstrip" | "trimStart") {
                    text
                } else {
                    text.trim_end_matches(is_cut)
                })
            }
            ("lower" | "toLowerCase", ..) => Value::Text(text.to_lowercase()),
            ("upper" | "toUpperCase", Some(text), _) => Value::Text(text.to_uppercase()),
            ("startswith" | "startsWith", Some(text), Some(start)) => {
                Value::Bool(text.starts_with(start.as_str()))
            }
            ("endswith" | "endsWith", Some(text), Some(end)) => {
                Value::Bool(text.ends_with(end.as_str()))
            }
            ("includes", ..) => within(it.at(0), receiver),
            (
                "startswith" | "startsWith" | "endswith" | "endsWith" | "count" | "find" | "index"
                | "indexOf" | "test" | "isdigit" | "isspace" | "length" | "size" | "empty"
                | "include" | "isFile" | "isDirectory",
                ..,
            ) if it.callback().is_none() => Value::word(),
            ("format", ..) if text.is_known() => self.brace_format(&text, it),
            ("concat", ..) => self.joined(&it.with_first(receiver.clone()).list, sym("")),
            ("join", ..) if self.language() == Language::Python => self.join_items(it.at(0), &text),
            ("replace" | "replaceAll", _, Some(old))
                if !old.is_empty() && text.contains(old.as_str()) =>
            {
                let new = self.text(it.at(1));
                let is_small = text.matches(old.as_str()).count() * new.len() < MAX_VALUE_SIZE;
                if is_small {
                    Value::Text(text.replace(old, &new))
                } else {
                    self.derived(&Value::Text(text + &new))
                }
            }
            ("replace" | "replaceAll", Some(text), Some(_)) => Value::text(text),
            ("replace" | "replaceAll" | "gsub", ..) => {
                self.substituted(receiver, it.at(0), it.at(1))
            }
            ("match" | "matchAll", ..) if self.language() != Language::Python => {
                self.matches(it.at(0), receiver)
            }
            ("split" | "partition" | "splitlines" | "readlines" | "lines", ..) => {
                self.split(&text, name, it)
            }
            ("slice", Some(text), _) => {
                let letters = Value::List(
                    text.chars()
                        .map(|letter| Value::Text(SymString::from_letter(letter)))
                        .collect(),
                );
                let letters = self.collection_method(&letters, "slice", it)?;
                self.join_items(&letters, sym(""))
            }
            _ => return None,
        })
    }

    pub(super) fn join_items(&mut self, items: &Value, separator: &SymStr) -> Value {
        let parts = self.spread(items);
        self.joined(&parts, separator)
    }

    fn split(&mut self, text: &SymStr, name: &str, it: &Arguments) -> Value {
        let separator = if name.ends_with("lines") {
            Some(sym("\n"))
        } else {
            it.at(0).exact()
        };
        let list = |parts: Vec<&SymStr>| Value::List(parts.into_iter().map(Value::text).collect());
        let has_known_shape =
            text.is_known() || (it.list.is_empty() && name == "split" && text.contains(' '));
        match separator {
            Some(separator) if self.is_assignments(text, separator.trim()) => {
                let middle = if name == "partition" {
                    Some(Value::text(separator))
                } else {
                    None
                };
                let value = self.derived(&Value::text(text));
                Value::List(
                    [Value::word()]
                        .into_iter()
                        .chain(middle)
                        .chain([value])
                        .collect(),
                )
            }
            None if has_known_shape && it.list.is_empty() => {
                list(text.split_whitespace().collect())
            }
            Some(separator) if has_known_shape && name != "partition" && it.list.len() < 2 => {
                let parts = list(
                    text.split(separator)
                        .filter(|part| !part.is_empty() || !separator.is_empty())
                        .collect(),
                );
                self.bounded(parts)
            }
            Some(separator) if separator == "\n" || separator == "\r\n" => self.lines(text).many(),
            _ if it
                .at(0)
                .as_text()
                .is_some_and(|pattern| pattern.contains("\\n")) =>
            {
                self.lines(text).many()
            }
            _ => self.derived(&Value::text(text)).many(),
        }
    }
}
