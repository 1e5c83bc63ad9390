//! Finds the values that stand where a credential goes: after its name, in an option that takes
//! one, or in an address.

use std::ops::Range;

use super::chosen::looks_chosen;
use super::names::{Hint, hint};
use super::randomness::is_random;
use super::tokens::is_token;
use super::values::{is_identifier, is_path};

const MAX_USER_NAME: usize = 512;
/// In a sentence, a shorter word after "password" is more likely a part of the sentence.
const MIN_SPOKEN_LENGTH: usize = 6;
/// How far a program's name may stand before its password.
const MAX_COMMAND_LENGTH: usize = 1024;

/// What stands between `Authorization:` and the credential.
const SCHEMES: &[&str] = &[
    "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "digest", "ssws", "oauth",
];

/// Programs and verbs, and the options in which they take a password although the option's name
/// does not say so.
#[rustfmt::skip]
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump mariadb-admin sshpass login \
         twine 7z 7za rar unrar", "-p"),
    ("mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell useradd \
         usermod", "-p"),
    ("sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool", "-P"),
    ("redis-cli valkey-cli", "-a"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami security", "-w"),
    ("ssh-keygen", "-N -P"),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "-A -X -c"),
    ("influx", "-t"),
    ("nuget", "-k"),
    ("keytool jarsigner", "-storepass -keypass -srcstorepass -deststorepass"),
    ("secret", "-b --body"),
    ("secretsmanager", "--secret-string"),
    ("keyvault put-parameter", "--value"),
];
/// Programs, and the options in which they take `user:password`.
const LOGIN_OPTIONS: &[(&str, &str)] = &[
    ("http https xh", "-a"),
    ("lftp", "-u"),
    ("smbclient rpcclient", "-U"),
    ("curl", "-b"),
];
/// Words that begin a command, and how many operands stand between them and the credential.
#[rustfmt::skip]
const PASSWORD_OPERANDS: &[(&str, usize)] = &[
    ("vault login", 0), ("cargo login", 0), ("wandb login", 0), ("add-authtoken", 0),
    ("requirepass", 0),
    ("IDENTIFIED BY", 0), ("identified by", 0), ("add_user", 1), ("change_password", 1),
    ("htpasswd", 2),
    ("AUTH", 0), ("user-secrets set", 1), ("mc alias set", 3),
];

/// In the order of their starts, and none within another.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut scan = Scan {
        text,
        program: None,
        earlier_words: ["", ""],
        sets_secrets: false,
        bare: 0..0,
    };
    let mut at = 0;
    while let Some(word) = next_word(text, at) {
        at = word.end;
        if let Some(secret) = scan
            .secret_from(word.clone())
            .filter(|secret| is_literal(&text[secret.clone()]))
        {
            at = secret.end.max(at);
            found.push(secret);
        }
        scan.earlier_words = [scan.earlier_words[1], &text[word]];
        scan.sets_secrets |= matches!(scan.earlier_words, ["secrets" | "secret", "set"]);
    }
    found
}

/// Where `user:password` stands in an address, given the text after `://`.
pub(super) fn url_user(rest: &str) -> Option<Range<usize>> {
    let authority = rest
        .split(|letter: char| letter.is_whitespace() || "/\"'".contains(letter))
        .next()?;
    if let Some(end) = authority.rfind('@') {
        return Some(0..end);
    }
    // People leave a slash in a password unescaped. What follows a host's colon would be a number.
    let (host, port) = authority.split_once(':')?;
    let is_port = port.bytes().all(|byte| byte.is_ascii_digit()) || port.starts_with(['$', '{']);
    if is_port || host.starts_with('[') {
        return None;
    }
    let mut address = rest
        .bytes()
        .take(MAX_USER_NAME)
        .take_while(|byte| !b" \t\n\"'".contains(byte));
    let end = address.position(|byte| byte == b'@')?;
    Some(0..end)
}

fn url_password(rest: &str) -> Option<Range<usize>> {
    let user = url_user(rest)?;
    match rest[user.clone()].find(':') {
        Some(colon) => Some(colon + 1..user.end),
        // A token can stand in the user's place.
        None => is_random(&rest[user.clone()]).then_some(user),
    }
}

/// Where the credential starts in a value such as `Bearer abc`.
pub(super) fn after_scheme(value: &str) -> usize {
    match value.split_once(' ') {
        Some((scheme, _)) if is_scheme(scheme) => scheme.len() + 1,
        _ => 0,
    }
}

/// Whether this word stands between `Authorization:` and a credential.
pub fn is_scheme(word: &str) -> bool {
    SCHEMES
        .iter()
        .any(|scheme| scheme.eq_ignore_ascii_case(word))
}

/// `$TOKEN` and `$(cat key)` say where a credential comes from, which the record should keep.
fn is_literal(value: &str) -> bool {
    let refers = value.strip_prefix('$').is_some_and(|rest| {
        rest.starts_with(|letter: char| letter.is_alphabetic() || "({_".contains(letter))
    });
    let is_mask = value.starts_with("[masked") || value.starts_with("[interlock");
    !value.is_empty() && !refers && !value.starts_with('`') && !is_mask
}

/// Its second argument is the credential.
fn is_login_function(name: &str) -> bool {
    ["login", "BasicAuth", "authenticate", ".sign"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let start = from + text.as_bytes()[from..].iter().position(in_word)?;
    Some(
        start
            ..start
                + text.as_bytes()[start..]
                    .iter()
                    .take_while(|byte| in_word(byte))
                    .count(),
    )
}

fn lookup(table: &[(&str, &'static str)], program: &str) -> Option<&'static str> {
    let row = table.iter().find(|(programs, _)| {
        programs.contains(program) && programs.split(' ').any(|own| own == program)
    });
    Some(row?.1)
}

/// A program that has been named, and takes a credential in an option.
#[derive(Clone, Copy)]
struct Program {
    options: &'static str,
    takes: Takes,
    named_at: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Password,
    UserAndPassword,
}

struct Scan<'a> {
    text: &'a str,
    program: Option<Program>,
    earlier_words: [&'a str; 2],
    /// After `secrets set`, every name is a credential's.
    sets_secrets: bool,
    /// The last value without quotes. One that starts within it ends with it, and need not be read
    /// again.
    bare: Range<usize>,
}

impl Scan<'_> {
    /// The credential that this word is, or introduces.
    fn secret_from(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let word = &self.text[range.clone()];
        let rest = &self.text[range.end..];
        let shifted = |found: Range<usize>, by: usize| {
            range.end + by + found.start..range.end + by + found.end
        };
        if is_token(word) {
            return Some(range);
        }
        if word == "-----BEGIN" {
            return private_key_body(rest).map(|body| shifted(body, 0));
        }
        if let Some(address) = rest.strip_prefix("://") {
            return url_password(address).map(|password| shifted(password, "://".len()));
        }
        if word.starts_with('-') {
            if let Some(found) = self.option_value(range.clone()) {
                return Some(found);
            }
        } else if rest.starts_with(' ') {
            self.note_program(word, range.end);
            if word.eq_ignore_ascii_case("bearer") {
                return Some(self.value_at(range.end));
            }
            if let Some(found) = self
                .operand(range.clone())
                .or_else(|| self.password_after(word, range.end))
            {
                return Some(found);
            }
        } else if rest.starts_with('(') && word.to_ascii_lowercase().ends_with("password") {
            return self.quoted_at(range.end + 1);
        } else if (word == "auth" && rest.starts_with("=("))
            || (rest.starts_with('(') && is_login_function(word))
        {
            return self.second_argument(range.end);
        }
        self.named_value(word, range.end)
    }

    fn note_program(&mut self, word: &str, named_at: usize) {
        if word.len() < 2 {
            return;
        }
        if let Some(options) = lookup(PASSWORD_OPTIONS, word) {
            self.program = Some(Program {
                options,
                takes: Takes::Password,
                named_at,
            });
        } else if let Some(options) = lookup(LOGIN_OPTIONS, word) {
            self.program = Some(Program {
                options,
                takes: Takes::UserAndPassword,
                named_at,
            });
        }
    }

    fn option_value(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let word = &self.text[range.clone()];
        if let Some(Program {
            options,
            takes,
            named_at,
        }) = self.program
            && let Some(option) = options.split(' ').find(|option| word.starts_with(option))
        {
            let between = &self.text[named_at..range.start];
            if between.len() < MAX_COMMAND_LENGTH && !between.contains([';', '|', '&']) {
                let start = range.start + option.len();
                let value = self.value_at(start + usize::from(self.text[start..].starts_with('=')));
                return if takes == Takes::Password {
                    Some(value)
                } else {
                    self.after_user(value, b":%,=")
                };
            }
            self.program = None;
        }
        // `-u`, `-su` and `-uNAME`, as curl takes them.
        let is_short = !word.starts_with("--");
        let start = if matches!(word, "--user" | "--proxy-user")
            || (is_short && word.ends_with('u') && word.len() <= 6)
        {
            range.end + usize::from(self.text[range.end..].starts_with('='))
        } else if is_short && word.starts_with("-u") && self.text[range.end..].starts_with(':') {
            range.start
        } else {
            return None;
        };
        let value = self.value_at(start);
        // `docker run -u 1000:1000` names a group.
        self.after_user(value, b":").filter(|password| {
            let password = &self.text[password.clone()];
            password.parse::<u16>().is_err() && !password.starts_with('/')
        })
    }

    fn after_user(&self, value: Range<usize>, separators: &[u8]) -> Option<Range<usize>> {
        let colon = self.text[value.clone()]
            .bytes()
            .take(MAX_USER_NAME)
            .position(|byte| separators.contains(&byte))?;
        Some(value.start + colon + 1..value.end)
    }

    fn operand(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let up_to_here = &self.text[..range.end];
        let (_, skipped) = PASSWORD_OPERANDS
            .iter()
            .find(|(words, _)| up_to_here.ends_with(words))?;
        let mut to_skip = *skipped;
        let mut at = range.end;
        while at < range.end + MAX_COMMAND_LENGTH {
            let value = self.value_at(at);
            if value.is_empty() {
                return None;
            }
            if !self.text[value.clone()].starts_with('-') {
                if to_skip == 0 {
                    return Some(value);
                }
                to_skip -= 1;
            }
            at = value.end + usize::from(self.text[value.end..].starts_with(['"', '\'']));
        }
        None
    }

    /// The password in `login('user', 'password')`.
    fn second_argument(&mut self, from: usize) -> Option<Range<usize>> {
        let comma = self.text[from..]
            .bytes()
            .take(MAX_USER_NAME)
            .take_while(|byte| *byte != b')')
            .position(|byte| byte == b',')?;
        self.quoted_at(from + comma + 1)
    }

    /// The password in "the password is tiger-42", and in Oracle's `sqlplus scott/tiger@db`.
    fn password_after(&mut self, word: &str, end: usize) -> Option<Range<usize>> {
        if word == "sqlplus" {
            let first = self.value_at(end);
            let login = if self.text[first.clone()].starts_with('-') {
                self.value_at(first.end)
            } else {
                first
            };
            let (user, rest) = self.text[login.clone()].split_once('/')?;
            let start = login.start + user.len() + 1;
            return Some(start..start + rest.rfind('@').unwrap_or(rest.len()));
        }
        if !word.eq_ignore_ascii_case("password") {
            return None;
        }
        let value = self.value_at(
            end + if self.text[end..].starts_with(" is ") {
                " is".len()
            } else {
                0
            },
        );
        let text = &self.text[value.clone()];
        (text.len() >= MIN_SPOKEN_LENGTH && text.contains(|letter: char| letter.is_ascii_digit()))
            .then_some(value)
    }

    fn quoted_at(&mut self, start: usize) -> Option<Range<usize>> {
        self.text[start..]
            .trim_start_matches(' ')
            .starts_with(['"', '\'', '\\'])
            .then(|| self.value_at(start))
    }

    /// The value in `NAME=value`, `"name": "value"`, `Header: value`, `--name value` and
    /// `set name value`.
    fn named_value(&mut self, name: &str, end: usize) -> Option<Range<usize>> {
        let rest = &self.text[end..];
        let after_name = rest.trim_start_matches(['\\', '"', '\'', ']']);
        let joint = after_name.trim_start_matches(' ');
        let is_assigned =
            joint.starts_with(['=', ':']) && !joint.starts_with("==") && !joint.starts_with("::");
        let start = self.text.len() - joint.len();
        let from = if is_assigned {
            start + 1 + usize::from(joint.starts_with("=>") || joint.starts_with(":="))
        } else if after_name.starts_with(' ') && self.takes_next_word(name, joint) {
            start
        } else if rest.starts_with('>') && self.text[..end - name.len()].ends_with('<') {
            end + 1
        } else if joint.starts_with(',') && self.earlier_words[1] == "define" {
            start + 1
        } else {
            return None;
        };
        let before = &self.text[..end - name.len()];
        let is_set_as_secret =
            is_assigned && self.sets_secrets && joint.starts_with('=') && !name.starts_with('-');
        let hint = if is_set_as_secret {
            Hint::Credential
        } else {
            hint(name)
        };
        // To a shell, `API_KEY= npm test` and `${API_KEY:0:4}` assign nothing.
        let is_substring =
            before.ends_with("${") && !joint.starts_with(":-") && !joint.starts_with(":=");
        if matches!(hint, Hint::Public | Hint::None) || rest.starts_with("= ") || is_substring {
            return None;
        }
        if name.eq_ignore_ascii_case("cookie") && joint.starts_with(": ") {
            let cookies = from + 1;
            return Some(
                cookies
                    ..self.text[cookies..]
                        .find(['"', '\'', '\\', '\n'])
                        .map_or(self.text.len(), |length| cookies + length),
            );
        }
        let mut value = self.value_at(from);
        let after_value = &self.text[value.end..];
        if is_scheme(&self.text[value.clone()]) && after_value.starts_with(' ') {
            value = self.value_at(value.end);
        } else if after_value.starts_with(" = ") {
            // `api_key: str = 'value'`
            value = self.value_at(value.end + " =".len());
        }
        value.start += after_scheme(&self.text[value.clone()]);
        let text = &self.text[value.clone()];
        let is_credential = match hint {
            Hint::Key => !is_identifier(text) && !is_path(text),
            Hint::Related => looks_chosen(text),
            _ => true,
        };
        is_credential.then_some(value)
    }

    /// Whether a name that a space follows is given a value.
    fn takes_next_word(&self, name: &str, next: &str) -> bool {
        if next.starts_with(['-', '<', '>']) {
            return false;
        }
        if name.starts_with('-') {
            // In `config set --secret NAME VALUE`, the option takes nothing.
            return !(name == "--secret" && self.earlier_words[1] == "set");
        }
        if name.eq_ignore_ascii_case("password") && next.starts_with('\'') {
            return true;
        }
        // Prose can have `set password`, but not `set db_password`.
        let is_compound =
            name.contains(['_', '.']) || name.contains(|letter: char| letter.is_ascii_uppercase());
        is_compound
            && self
                .earlier_words
                .iter()
                .any(|word| ["set", "setenv", "setx", "config"].contains(word))
    }

    /// The next value, without its quotes.
    fn value_at(&mut self, from: usize) -> Range<usize> {
        let value = self.text[from..].trim_start_matches(' ');
        let quote = ["\\\"", "\"", "'"]
            .into_iter()
            .find(|quote| value.starts_with(quote));
        let start = self.text.len() - value.len() + quote.map_or(0, str::len);
        let value = &self.text[start..];

        // A quote that a space follows closes the surrounding text; it opens nothing.
        let closing = match quote {
            Some(quote) if !value.starts_with(char::is_whitespace) => value.find(quote),
            _ => None,
        };
        start..closing.map_or_else(|| self.bare_end(start), |length| start + length)
    }

    fn bare_end(&mut self, start: usize) -> usize {
        if !self.bare.contains(&start) {
            let ends_bare = |letter: char| letter.is_whitespace() || "\"'&;|)<>".contains(letter);
            self.bare = start
                ..self.text[start..]
                    .find(ends_bare)
                    .map_or(self.text.len(), |length| start + length);
        }
        self.bare.end
    }
}

/// Whatever stands between a key's markers, unless it could be a command. Other bodies are known by
/// their look.
fn private_key_body(after_begin: &str) -> Option<Range<usize>> {
    let label_end = after_begin.get(..48).unwrap_or(after_begin).find("-----")?;
    let start = after_begin[..label_end]
        .contains("PRIVATE KEY")
        .then_some(label_end + 5)?;
    let rest = &after_begin[start..];
    let (body, end) = rest.split_at(rest.find("-----")?);
    let is_code = |line: &str| line.trim().contains(|letter| " \t;&|<>$`".contains(letter));
    (end.starts_with("-----END") && !body.lines().any(is_code)).then_some(start..start + body.len())
}
