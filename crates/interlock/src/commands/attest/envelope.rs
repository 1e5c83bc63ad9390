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
        let signature = signer.sign(Purpose::Attestation, &signed_bytes(IN_TOTO, payload))?;
        let signatures = vec![Signature {
            keyid: signer.public().fingerprint(),
            sig: STANDARD.encode(signature),
        }];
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
            .reduce(Result::or)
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
