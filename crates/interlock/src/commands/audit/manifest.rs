//! The signed list of a bundle's files, in the form that `sha256sum -c` and `ssh-keygen -Y verify`
//! take.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use interlock_core::text::{escape, shown, slashed};
use interlock_os::read;
use interlock_store::{PublicKey, Purpose, Signer};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

const SUMS: &str = "SHA256SUMS";
const SIGNATURE: &str = "SHA256SUMS.sig";
const KEY: &str = "key.pub";
const MAX_SUMS_BYTES: u64 = 64 << 20;
/// File managers leave these in any folder that is opened.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

pub fn write(bundle: &Path, signer: &Signer) -> Result<()> {
    fs::write(bundle.join(KEY), format!("{}\n", signer.public()))?;
    let mut sums = String::new();
    for (name, hash) in hashes(bundle)? {
        sums += &format!("{hash}  {name}\n");
    }
    fs::write(
        bundle.join(SIGNATURE),
        signer.sign(Purpose::Audit, sums.as_bytes())?,
    )?;
    Ok(fs::write(bundle.join(SUMS), sums)?)
}

/// The key that signed the bundle as it is, or else what is wrong with it.
pub fn check(bundle: &Path, expected: Option<&PublicKey>) -> Result<Result<PublicKey, String>> {
    let text = |name| -> Result<Option<String>> {
        let file = bundle.join(name);
        let bytes = read::read_whole(&file, MAX_SUMS_BYTES).with_context(|| shown(&file))?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let Some((sums, signature)) = text(SUMS)?.zip(text(SIGNATURE)?) else {
        return Ok(Err(format!(
            "{} has no {SUMS} with a {SIGNATURE}",
            shown(bundle)
        )));
    };
    let signed = match expected {
        Some(key) => key
            .verify(Purpose::Audit, sums.as_bytes(), &signature)
            .map(|()| key.clone()),
        None => PublicKey::that_signed(Purpose::Audit, sums.as_bytes(), &signature),
    };
    let signer = match signed {
        Ok(signer) => signer,
        Err(cause) => return Ok(Err(format!("{SUMS}: {cause}"))),
    };

    let mut found = hashes(bundle)?;
    for (hash, name) in sums.lines().filter_map(|line| line.split_once("  ")) {
        match found.remove(name) {
            Some(actual) if actual == hash => {}
            Some(_) => return Ok(Err(format!("{} has been changed", escape(name)))),
            None => return Ok(Err(format!("{} is missing", escape(name)))),
        }
    }
    Ok(match found.keys().next() {
        Some(name) => Err(format!("{} has been added", escape(name))),
        None => Ok(signer),
    })
}

/// By each file's path within the bundle.
fn hashes(bundle: &Path) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    for entry in WalkDir::new(bundle) {
        let entry = entry?;
        let name = slashed(entry.path().strip_prefix(bundle)?).into_owned();
        let is_litter = LITTER.iter().any(|litter| entry.file_name() == *litter);
        if !entry.file_type().is_dir() && !is_litter && name != SUMS && name != SIGNATURE {
            hashes.insert(
                name,
                sha256(entry.path()).with_context(|| shown(entry.path()))?,
            );
        }
    }
    Ok(hashes)
}

fn sha256(file: &Path) -> io::Result<String> {
    let mut file = read::open_regular(file)?;
    let mut hasher = Sha256::new();
    let mut block = vec![0; 64 << 10];
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&block[..count]),
        }
    }
}
