//! The ed25519 key of a data folder, and signatures in the form that `ssh-keygen -Y verify`
//! accepts.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use interlock_core::text::sha256_hex;
use interlock_os::write::{PRIVATE_FILE, open_if_present, write_atomically};
use signature::Signer as _;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, Signature, SshSig};

use crate::StoreError;
use crate::error::About;
use crate::lock::Lock;

const COMMENT: &str = "interlock";
const MAX_KEY_LENGTH: u64 = 16 << 10;

/// What a signature is for. One made for one purpose is worthless for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Checkpoint,
    Attestation,
    Status,
    Audit,
}

impl Purpose {
    /// What `ssh-keygen -n` takes.
    pub fn namespace(self) -> &'static str {
        match self {
            Self::Checkpoint => "interlock-checkpoint",
            Self::Attestation => "interlock-attestation",
            Self::Status => "interlock-status",
            Self::Audit => "interlock-audit",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("not an unencrypted ed25519 key in OpenSSH's format")]
    NotAKey,
    #[error("the signature cannot be read")]
    NotASignature,
    #[error("signed by the key {found}, not by {expected}")]
    OtherSigner { expected: String, found: String },
    #[error("the signature does not match what was signed")]
    Mismatch,
    #[error("cannot sign: {0}")]
    CannotSign(String),
}

/// Where a data folder keeps its key.
#[derive(Clone, Debug)]
pub struct Keys {
    dir: PathBuf,
}

impl Keys {
    /// The number of the next status. It is the length of a file without contents, which can grow
    /// on a full disk. 0 if it cannot be counted.
    pub fn count_status(&self) -> u64 {
        let path = self.dir.join("statuses");
        let count = || -> Result<u64, StoreError> {
            let lock = Lock::take(&path)?;
            let number = lock.file().metadata().about(&path)?.len() + 1;
            lock.file().set_len(number).about(&path)?;
            Ok(number)
        };
        count().unwrap_or(0)
    }

    pub(crate) fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn public_path(&self) -> PathBuf {
        self.dir.join("ed25519.pub")
    }

    /// None until something has been signed. The private half is not read.
    pub fn public(&self) -> Result<Option<PublicKey>, StoreError> {
        read(&self.public_path())
    }

    /// Makes the key on first use. One that is lost or does not load is an error, and is never
    /// replaced.
    pub fn signer(&self) -> Result<Signer, StoreError> {
        let path = self.dir.join("ed25519");
        let _lock = Lock::take(&self.dir.join("lock"))?;
        let public = self.public_path();
        let signer = match read(&path)? {
            Some(signer) => signer,
            None if public.exists() => {
                return Err(std::io::Error::other("the private key is gone")).about(&path);
            }
            None => create(&path)?,
        };
        if !public.exists() {
            write_atomically(
                &public,
                format!("{}\n", signer.public()).as_bytes(),
                PRIVATE_FILE,
            )
            .about(&public)?;
        }
        Ok(signer)
    }

    /// The key of the fingerprints of exposed secrets, which is made on first use.
    pub fn fingerprint_key(&self) -> Result<String, StoreError> {
        let path = self.dir.join("fingerprints");
        if let Some(key) = read_text(&path)? {
            return Ok(key);
        }
        let _lock = Lock::take(&self.dir.join("lock"))?;
        if let Some(key) = read_text(&path)? {
            return Ok(key);
        }
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|error| std::io::Error::other(error.to_string()))
            .about(&path)?;
        let key = sha256_hex(&seed);
        write_atomically(&path, key.as_bytes(), PRIVATE_FILE).about(&path)?;
        Ok(key)
    }
}

fn read<K: FromStr<Err = KeyError>>(path: &Path) -> Result<Option<K>, StoreError> {
    read_text(path)?
        .map(|text| text.parse())
        .transpose()
        .map_err(std::io::Error::other)
        .about(path)
}

fn read_text(path: &Path) -> Result<Option<String>, StoreError> {
    let Some((file, _)) = open_if_present(path).about(path)? else {
        return Ok(None);
    };
    let mut text = String::new();
    file.take(MAX_KEY_LENGTH)
        .read_to_string(&mut text)
        .about(path)?;
    Ok(Some(text))
}

fn create(path: &Path) -> Result<Signer, StoreError> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed).map_err(cannot_sign)?;
    let key =
        PrivateKey::new(Ed25519Keypair::from_seed(&seed).into(), COMMENT).map_err(cannot_sign)?;
    let text = key.to_openssh(LineEnding::LF).map_err(cannot_sign)?;
    write_atomically(path, text.as_bytes(), PRIVATE_FILE).about(path)?;
    Ok(Signer(key))
}

fn cannot_sign(cause: impl ToString) -> KeyError {
    KeyError::CannotSign(cause.to_string())
}

/// A private key.
pub struct Signer(PrivateKey);

impl Signer {
    /// An armoured SSH signature of exactly these bytes.
    pub fn sign(&self, purpose: Purpose, message: &[u8]) -> Result<String, KeyError> {
        let signature = self.0.sign(purpose.namespace(), HashAlg::Sha512, message);
        signature
            .and_then(|signature| signature.to_pem(LineEnding::LF))
            .map_err(cannot_sign)
    }

    /// A bare ed25519 signature. The message must itself say what it is for.
    pub fn sign_bare(&self, message: &[u8]) -> Result<Vec<u8>, KeyError> {
        let signature: Signature = self.0.try_sign(message).map_err(cannot_sign)?;
        Ok(signature.as_bytes().to_owned())
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.public_key().key_data().clone().into())
    }
}

impl FromStr for Signer {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let is_usable =
            |key: &PrivateKey| key.algorithm() == Algorithm::Ed25519 && !key.is_encrypted();
        PrivateKey::from_openssh(text)
            .ok()
            .filter(is_usable)
            .map(Self)
            .ok_or(KeyError::NotAKey)
    }
}

/// Read and shown as a line of a `.pub` file. It keeps no comment, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(ssh_key::PublicKey);

impl PublicKey {
    /// The key that made a valid signature. Whether to trust that key is the caller's question.
    pub fn that_signed(
        purpose: Purpose,
        message: &[u8],
        signature: &str,
    ) -> Result<Self, KeyError> {
        let parsed = SshSig::from_pem(signature).map_err(|_| KeyError::NotASignature)?;
        let key = Self(parsed.public_key().clone().into());
        key.verify(purpose, message, signature).map(|()| key)
    }

    /// The 32 bytes of the key.
    pub fn bare(&self) -> &[u8] {
        self.0.key_data().ed25519().map_or(&[], |key| &key.0)
    }

    pub fn verify(
        &self,
        purpose: Purpose,
        message: &[u8],
        signature: &str,
    ) -> Result<(), KeyError> {
        let signature = SshSig::from_pem(signature).map_err(|_| KeyError::NotASignature)?;
        if signature.public_key() != self.0.key_data() {
            let found = signature
                .public_key()
                .fingerprint(HashAlg::Sha256)
                .to_string();
            return Err(KeyError::OtherSigner {
                expected: self.fingerprint(),
                found,
            });
        }
        self.0
            .verify(purpose.namespace(), message, &signature)
            .map_err(|_| KeyError::Mismatch)
    }

    /// As `ssh-keygen -l` shows it.
    pub fn fingerprint(&self) -> String {
        self.0.fingerprint(HashAlg::Sha256).to_string()
    }
}

impl FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let key = ssh_key::PublicKey::from_openssh(text.trim()).ok();
        let key = key
            .filter(|key| key.algorithm() == Algorithm::Ed25519)
            .ok_or(KeyError::NotAKey)?;
        Ok(Self(key.key_data().clone().into()))
    }
}

impl std::fmt::Display for PublicKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.0.to_openssh().map_err(|_| std::fmt::Error)?.trim_end())
    }
}
