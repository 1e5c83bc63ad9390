//! The DSSE envelope around a statement.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use interlock_store::{PublicKey, Purpose, Signer};
use serde::{Deserialize, Serialize};

const IN_TOTO: &str = "application/vnd.in-toto+json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    /// Not signed, so only a hint.
    #[serde(default)]
    keyid: String,
    sig: String,
}

impl Envelope {
    pub fn seal(payload: &[u8], signer: &Signer) -> Result<Self> {
        let signed = signed_bytes(IN_TOTO, payload);
        let fingerprint = signer.public().fingerprint();
        let signatures = vec![
            Signature {
                // securesystemslib refuses two signatures with one id.
                keyid: format!("sshsig:{fingerprint}"),
                sig: STANDARD.encode(signer.sign(Purpose::Attestation, &signed)?),
            },
            // For cosign and other verifiers of DSSE.
            Signature {
                keyid: fingerprint,
                sig: STANDARD.encode(signer.sign_bare(&signed)?),
            },
        ];
        Ok(Self {
            payload_type: IN_TOTO.to_owned(),
            payload: STANDARD.encode(payload),
            signatures,
        })
    }

    /// The very bytes that `key` signed.
    pub fn open(&self, key: &PublicKey) -> Result<Vec<u8>> {
        ensure!(
            self.payload_type == IN_TOTO,
            "it holds no in-toto statement"
        );
        let payload = decode(&self.payload)?;
        let signed = signed_bytes(&self.payload_type, &payload);
        let check = |signature: &Signature| -> Result<()> {
            Ok(key.verify(
                Purpose::Attestation,
                &signed,
                &String::from_utf8_lossy(&decode(&signature.sig)?),
            )?)
        };
        self.signatures
            .iter()
            .map(check)
            .reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
            .context("it is not signed")??;
        Ok(payload)
    }
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(kind: &str, payload: &[u8]) -> Vec<u8> {
    [
        format!("DSSEv1 {} {kind} {} ", kind.len(), payload.len()).as_bytes(),
        payload,
    ]
    .concat()
}

/// DSSE allows both alphabets.
fn decode(text: &str) -> Result<Vec<u8>> {
    STANDARD
        .decode(text)
        .or_else(|_| URL_SAFE.decode(text))
        .context("it holds text that is not base64")
}

/// The key as cosign and OpenSSL read it.
pub fn pem(key: &PublicKey) -> String {
    // RFC 8410: all of an ed25519 `SubjectPublicKeyInfo` but the key itself.
    const HEADER: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
    let body = STANDARD.encode([HEADER, key.bare()].concat());
    format!("-----BEGIN PUBLIC KEY-----\n{body}\n-----END PUBLIC KEY-----")
}
