//! Hides credentials in text that is about to be stored or shown to a person, and keeps the rest.
//!
//! A word lost from a receipt costs little, so every kind of [evidence](crate::secrets) counts
//! here.

use std::ops::Range;

use serde_json::{Map, Value};

use crate::secrets::{
    KnownSecrets, chosen, is_credential_name, is_key_setting, is_public_name, positions,
    private_keys, random_words, tokens,
};
use crate::text::{name_words, shorten};

/// What stands in the place of a credential, or of text that goes into a file.
pub const MASK: &str = "[masked]";
/// An MCP argument can be a whole document, which a receipt has no need of.
const MAX_ARGUMENT: usize = 4096;

/// Members that say what the value beside them is: `{"name": "Authorization", "value": ..}`.
const LABEL_KEYS: &[&str] = &[
    "name", "key", "label", "element", "field", "selector", "header", "type",
];
const VALUE_KEYS: &[&str] = &["value", "values", "text"];

/// Hides credentials by shape, position and randomness.
pub fn mask(text: &str) -> String {
    replace(text, credential_ranges(text))
}

/// For the id of a session or a call, or the name of a tool, which may look random and must stay as
/// it is.
pub fn mask_id(text: &str) -> String {
    replace(text, positions::find(text))
}

/// Hides the values that are known, and nothing else.
pub fn hide_known(text: &mut String, known: &KnownSecrets) {
    let ranges: Vec<Range<usize>> = known.find(text).map(|(range, _)| range).collect();
    if !ranges.is_empty() {
        *text = replace(text, ranges);
    }
}

/// What [`mask`] would hide. The ranges may overlap.
pub fn credential_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = positions::find(text);
    ranges.extend(private_keys::find(text));
    // For the tokens that are not a word of their own, such as one after `\n`.
    ranges.extend(tokens::find(text).map(|token| token.range));
    ranges.extend(random_words::find(text));
    ranges.extend(chosen::find(text));
    ranges
}

/// Puts one mask for each stretch that the ranges cover.
pub fn replace(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        if let Some(kept) = text.get(copied..range.start) {
            masked.extend([kept, MASK]);
        }
        copied = copied.max(range.end);
    }
    masked + &text[copied..]
}

/// Also shortens long strings, as receipts keep them.
pub fn mask_json(value: &Value) -> Value {
    mask_json_within(value, MAX_ARGUMENT)
}

pub fn mask_json_within(value: &Value, longest: usize) -> Value {
    match value {
        Value::String(text) => Value::String(shorten(&mask(text), longest)),
        Value::Array(items) => masked_items(items, longest),
        Value::Object(members) => {
            let mut masked = Map::new();
            for (key, member) in members {
                let member = if is_credential_member(key, member, members) {
                    hidden(member, longest)
                } else if is_public_name(key) && member.as_str().is_some_and(is_only_uuid) {
                    member.clone()
                } else {
                    mask_json_within(member, longest)
                };
                masked.insert(key.clone(), member);
            }
            Value::Object(masked)
        }
        _ => value.clone(),
    }
}

fn is_only_uuid(text: &str) -> bool {
    text.len() == random_words::UUID_LENGTH && random_words::is_uuid(text)
}

/// A list of strings may be a command's words, where one says what the next is.
fn masked_items(items: &[Value], longest: usize) -> Value {
    let words: Option<Vec<&str>> = items.iter().map(Value::as_str).collect();
    let Some(words) = words else {
        return items
            .iter()
            .map(|item| mask_json_within(item, longest))
            .collect();
    };
    let found = positions::find(&words.join(" "));
    let mut start = 0;
    let mut masked = Vec::new();
    for word in words {
        let end = start + word.len();
        let mut ranges = credential_ranges(word);
        let first = found.partition_point(|range| range.end <= start);
        for range in found[first..].iter().take_while(|range| range.start < end) {
            ranges.push(range.start.max(start) - start..range.end.min(end) - start);
        }
        masked.push(shorten(&replace(word, ranges), longest).into());
        start = end + 1;
    }
    Value::Array(masked)
}

/// Whether a member of this object holds a credential, by its own name or by a label beside it.
pub fn is_credential_member(key: &str, member: &Value, object: &Map<String, Value>) -> bool {
    let holds = |name: &str| match member.as_str() {
        Some(text) => is_credential_name(name) || is_key_setting(name, text),
        None => is_credential_name(name),
    };
    // A label can be a phrase: "Password field".
    let says_credential = |label: &str| {
        holds(label)
            || name_words(label)
                .iter()
                .any(|word| is_credential_name(word))
    };
    let mut labels = LABEL_KEYS
        .iter()
        .filter_map(|key| object.get(*key)?.as_str());
    holds(key) || (VALUE_KEYS.contains(&key) && labels.any(says_credential))
}

/// An object under a credential's name has names of its own.
fn hidden(value: &Value, longest: usize) -> Value {
    match value {
        Value::String(_) | Value::Number(_) => MASK.into(),
        Value::Array(items) => items.iter().map(|item| hidden(item, longest)).collect(),
        _ => mask_json_within(value, longest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_hidden_and_the_rest_is_kept() {
        for command in [
            "tool --password § --verbose",
            "tool --api-key=§ run",
            "tool --client-secret '§' run",
            "PGPASSWORD=§ psql -h db",
            "export AWS_SECRET_ACCESS_KEY=\"§\"; aws s3 ls",
            "aws configure set aws_secret_access_key §",
            "curl -H 'Authorization: Bearer §' https://example.com",
            "curl -H \"X-Api-Key: §\" https://example.com",
            "curl -u dev:§ https://example.com",
            "curl 'https://example.com/?access_token=§&page=2'",
            r#"curl -d "{\"password\": \"§\", \"user\": \"dev\"}" localhost"#,
            "psql postgres://dev:§@db/shop",
            "psql -c \"ALTER USER dev PASSWORD '§'\"",
            "mysql -u root -p§ shop",
            "docker login -u dev -p § registry.example.com",
            "redis-cli -a § ping",
            "redis-cli CONFIG SET requirepass §",
            "mysql -e \"CREATE USER 'app'@'%' IDENTIFIED BY '§'\"",
            "mongorestore -u app -p § dump",
            "rabbitmqctl add_user app §",
            "curl -su app:§ localhost",
            "curl -uapp:§ localhost",
            "curl -H 'Authorization: Api-Key §' localhost",
            "curl -H 'Cookie: §' localhost",
            "curl -H 'x-functions-key: §' localhost",
            "http -a app:§ localhost",
            "htpasswd -b users app §",
            "openssl pkcs12 -export -passout pass:§ -in a.crt",
            "ssh-keygen -t ed25519 -N § -f k",
            "vault login §",
            "dotnet user-secrets set \"Db:Password\" \"§\"",
            "pulumi config set --secret dbPassword §",
            "export SENDGRID_KEY=§",
            "SSHPASS='§' sshpass -e ssh host",
            "sqlplus -s 'scott/§@db:1521/XE'",
            "redis-cli AUTH §",
            "smbclient //files/share -U 'jo%§'",
            "flyctl secrets set SIGNER=§",
            "psql postgres://dev:§@db/shop?x=${API_KEY:0:4}",
            "python3 -c \"get(url, auth=('jo','§')); user.set_password('§')\"",
            "echo the password is §",
            "python3 -c \"smtplib.SMTP('localhost').login('a','§')\"",
            "python3 -c \"api_key: str = '§'\"",
            "echo '-----BEGIN OPENSSH PRIVATE KEY-----§-----END OPENSSH PRIVATE KEY-----' > k",
        ] {
            assert_eq!(
                mask(&command.replace("§", "hünter2")),
                command.replace("§", MASK)
            );
        }
        assert!(
            !mask("-----BEGIN EC PRIVATE KEY-----\n  made-up\n  key\n-----END EC PRIVATE KEY-----")
                .contains("made-up")
        );
        assert_eq!(
            mask(&format!("echo ghp_{} | tool", "a1".repeat(18))),
            "echo [masked] | tool"
        );
    }

    #[test]
    fn a_random_word_is_hidden_wherever_it_stands() {
        for secret in [
            "q7Zk2LmP9xWv4TnB",
            "9f3c1e7a0b5d8e2f6a4c7b1d0e9f2a3c",
            "wJ7lrXUtnF3MI/K7MDqNG/bPxRf1CYzq8Tk2+Vx0",
            "Xk9#mP2!vL8^qR4z",
        ] {
            for command in [
                "tool connect §",
                "curl 'localhost/weather?appid=§&q=Oslo'",
                "git clone https://§@git.example.com/a/b.git",
                "node -e \"new Stripe('§')\"",
            ] {
                let masked = mask(&command.replace('§', secret));
                assert!(!masked.contains(&secret[8..]), "{masked}");
                assert_eq!(mask(&masked), masked);
            }
        }
        for command in [
            "curl localhost/bot123456789:§/getMe",
            "curl https://example.com/hooks/1/§",
            "sed s/old/§/ a",
        ] {
            assert_eq!(
                mask(&command.replace('§', "q7Zk2LmP9xWv4TnB")),
                command.replace('§', MASK)
            );
        }
    }

    #[test]
    fn a_uuid_or_a_made_up_password_is_hidden_as_an_argument() {
        for secret in [
            "fcc5ed44-9588-4b63-8e5d-faba37b23855",
            "Harbor2025",
            "WinterMeadow10!",
            "Copper-violet-731",
        ] {
            for command in [
                "tool connect '§'",
                "tool set MAILGUN=§",
                "echo -n 'jo:§' | base64",
            ] {
                assert_eq!(
                    mask(&command.replace('§', secret)),
                    command.replace('§', MASK)
                );
            }
        }
        let command = "tool login jo '§'";
        assert_eq!(
            mask("ab -A jo:coppertiger94 localhost"),
            "ab -A jo:[masked] localhost"
        );
        for secret in [
            "coppertiger94",
            "I*JxZO6%#G^DrS@xwVLlq",
            "HpGbNNIMJCpR",
            &"9f3c1e7a0b5d8e2f".repeat(4),
        ] {
            assert_eq!(
                mask(&command.replace('§', secret)),
                command.replace('§', MASK)
            );
        }
    }

    #[test]
    fn an_id_is_kept_unless_it_is_a_token() {
        for id in [
            "fcc5ed44-9588-4b63-8e5d-faba37b23855",
            "toolu_01q7Zk2LmP9xWv4TnB",
        ] {
            assert_eq!(mask_id(id), id);
        }
        assert_eq!(mask_id(&format!("ghp_{}", "a1".repeat(18))), MASK);
    }

    #[test]
    fn hashes_digests_ids_and_paths_stay_readable() {
        for command in [
            "git show 837ec972fd9799ed0739c650faf775af993eabc9^ 837ec97..a36e26a1b2c3 837ec972fd9799ed0739c650",
            "docker pull nginx@sha256:9f3c1e7a0b5d8e2f6a4c7b1d0e9f2a3c9f3c1e7a0b5d8e2f6a4c7b1d0e9f2a3c",
            "echo '9f3c1e7a0b5d8e2f6a4c7b1d0e9f2a3c  a.tgz' | md5sum -c",
            "grep sha512-q7Zk2LmP9xWv4TnB8cRd1YhG5sJf3AeU6oKi+q7Zk2/LmP9xWv4== package-lock.json",
            "cat /var/folders/zx/q7zk2lmp9xwv4tnb8crd1yhg0000gn/T/tmp.7nGHYpRiKZ3q dist/index-BXk3aP9qLm2XcR7t.js",
            "ls index-BXk3aP9qLm2XcR7t.js /tmp/q7Zk2LmP9xWv4TnB8cRd1YhG target/debug/deps/pack-ab0512b95e006a17",
            "kubectl logs web-7d4b9c8f6d-x2k9z; tool get --job-id fcc5ed44-9588-4b63-8e5d-faba37b23855",
            "curl localhost/jobs/fcc5ed44-9588-4b63-8e5d-faba37b23855; git switch 'release-2025'",
            "./deploy.sh '837ec972fd9799ed0739c650faf775af993eabc9'",
            "npm i github:a/b#837ec972fd9799ed0739c650faf775af993eabc9; cargo test getUserByIdOrThrowV2",
        ] {
            assert_eq!(mask(command), command);
        }
    }

    #[test]
    fn a_private_key_is_hidden_however_it_is_put_together() {
        let line = "MIIEvQ9xZ3/k2Lm+".repeat(4);
        for joint in ["\n", "\\n", " ", "\\n\" +\n  \"", "' >> k; echo '"] {
            for end in ["-----END PRIVATE KEY-----", "' > k"] {
                let masked =
                    mask(&["echo '-----BEGIN PRIVATE KEY-----", &line, &line, end].join(joint));
                assert!(
                    !masked.contains("MIIE") && masked.ends_with(end),
                    "{masked}"
                );
            }
        }
    }

    #[test]
    fn text_about_credentials_is_kept() {
        for command in [
            "curl -H \"Authorization: Bearer $TOKEN\" localhost",
            "docker login --password-stdin registry.example.com",
            "docker run -u 1000:1000 -p 80:80 web",
            "TOKEN_FILE=/run/token tool --max-tokens 100",
            "API_KEY= npm test",
            "git commit -m 'rotate the password and the token'",
            "git log --format='%H%n%s%n%n%b%n---'",
            "mysql shop; mkdir -p build",
            "grep -rl -- '-----BEGIN PRIVATE KEY-----' . && rm -rf src",
            "# -----BEGIN PRIVATE KEY-----\nrm src/a\n# -----END PRIVATE KEY-----",
        ] {
            assert_eq!(mask(command), command);
        }
    }

    #[test]
    fn a_megabyte_of_false_starts_hides_no_credential() {
        for start in [
            "-u,",
            "-u=a:$b,",
            "token=$a,",
            "-----BEGIN PRIVATE KEY-----$a ",
            "sk-ant-",
        ] {
            let text = start.repeat((1 << 20) / start.len());
            assert!(
                mask(&format!("{text} --password hunter2")) == format!("{text} --password {MASK}"),
                "{start}"
            );
        }
    }

    #[test]
    fn json_is_masked_by_key_and_by_value() {
        let masked = mask_json(
            &serde_json::json!({"apiKey": "k", "deep": [{"url": "redis://:pw@db"}], "n": 1}),
        );
        assert_eq!(
            masked,
            serde_json::json!({"apiKey": MASK, "deep": [{"url": "redis://:[masked]@db"}], "n": 1})
        );
        for arguments in [
            r#"{"key": "API_KEY", "value": "§"}"#,
            r#"{"element": "Password field", "ref": "e5", "text": "§"}"#,
            r#"{"api_keys": ["§"], "maps_key": "§"}"#,
            r#"{"command": ["mysql", "-p§", "--password", "§"], "id": "fcc5ed44-9588-4b63-8e5d-faba37b23855"}"#,
        ] {
            let with =
                |value| serde_json::from_str::<Value>(&arguments.replace('§', value)).unwrap();
            assert_eq!(mask_json(&with("hunter2")), with(MASK));
        }
    }
}
