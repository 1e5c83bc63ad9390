//! Finds the rule files in a folder or a tarball. Of a package, only its `rules` folder counts.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use walkdir::WalkDir;

use crate::build::{Builder, MAX_FILE};

const MAX_UNPACKED: u64 = 256 << 20;

impl Builder {
    /// Adds a rule file, a folder of them or a tarball, in the order of their names.
    pub fn add_path(&mut self, path: &Path) -> io::Result<()> {
        if fs::metadata(path)?.is_file() && !is_rule(path) {
            return self.add_tarball(File::open(path)?);
        }
        for entry in walk(path) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_rule(entry.path()) => {
                    let name = entry.path().to_string_lossy();
                    match File::open(entry.path()).and_then(read) {
                        Ok(yaml) => self.add(&name, &yaml),
                        Err(error) => self.refuse(&name, error.to_string()),
                    }
                }
                Ok(_) => {}
                Err(error) => self.refuse(
                    &error.path().unwrap_or(path).to_string_lossy(),
                    error.to_string(),
                ),
            }
        }
        Ok(())
    }

    /// Nothing is unpacked to disk, so no name in it can lead anywhere.
    fn add_tarball(&mut self, tarball: File) -> io::Result<()> {
        let mut tarball = BufReader::new(tarball);
        let is_gzipped = tarball.fill_buf()?.starts_with(&[0x1F, 0x8B]);
        let unpacked: Box<dyn Read> = if is_gzipped {
            Box::new(GzDecoder::new(tarball))
        } else {
            Box::new(tarball)
        };
        let mut archive = tar::Archive::new(unpacked.take(MAX_UNPACKED));
        let mut files: Vec<(PathBuf, Vec<u8>)> = Vec::new();
        for entry in archive.entries()? {
            let entry = entry
                .map_err(|_| io::Error::other("it is neither a .yaml file nor a whole tarball"))?;
            let path = entry.path()?.into_owned();
            if entry.header().entry_type().is_file() && is_rule(&path) {
                files.push((path, read(entry)?));
            }
        }
        if archive.into_inner().limit() == 0 {
            return Err(io::Error::other("it unpacks to more than 256 MiB"));
        }
        let is_in_rules = |path: &Path| path.iter().nth(1).is_some_and(|folder| folder == "rules");
        let is_package = files.iter().any(|(path, _)| is_in_rules(path));
        files.sort();
        for (path, yaml) in files
            .iter()
            .filter(|(path, _)| !is_package || is_in_rules(path))
        {
            self.add(&path.to_string_lossy(), yaml);
        }
        Ok(())
    }
}

/// Changes when what [`Builder::add_path`] would read does. No file is opened.
pub fn fingerprint(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in walk(path)
        .into_iter()
        .flatten()
        .filter(|entry| entry.depth() == 0 || is_rule(entry.path()))
    {
        bytes.extend(entry.path().as_os_str().as_encoded_bytes());
        bytes.push(0);
        if let Some(file) = entry.metadata().ok().filter(fs::Metadata::is_file) {
            // The time of change, since unpacking an archive sets that of modification back.
            bytes.extend(
                interlock_os::metadata::changed_at(&file)
                    .as_nanos()
                    .to_le_bytes(),
            );
            bytes.extend(file.len().to_le_bytes());
        }
    }
    bytes
}

fn walk(path: &Path) -> WalkDir {
    let is_package = path.join("package.json").is_file() && path.join("rules").is_dir();
    WalkDir::new(if is_package {
        path.join("rules")
    } else {
        path.to_owned()
    })
    .follow_links(true)
    .sort_by_file_name()
}

fn is_rule(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

fn read(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
