//! How agents get started here: by shell aliases, and as they are now running in this project.

use std::fs;
use std::path::{Path, PathBuf};

use interlock_core::Runtime;
use interlock_runtimes::health::{Launch, Machine};

use super::Here;
use super::machine::Disk;

const START_UP_FILES: [&str; 9] = [
    ".aliases",
    ".bash_aliases",
    ".bash_profile",
    ".bashrc",
    ".config/fish/config.fish",
    ".profile",
    ".zprofile",
    ".zshenv",
    ".zshrc",
];

pub struct Starts {
    files: Vec<(PathBuf, String)>,
    processes: Vec<(u32, Vec<String>)>,
}

impl Starts {
    pub fn find(here: &Here) -> Self {
        let files = START_UP_FILES.iter().map(|name| here.locations.home.join(name));
        Self {
            files: files.filter_map(|file| Disk.read(&file).ok().flatten().map(|text| (file, text))).collect(),
            processes: Disk
                .list(Path::new("/proc"))
                .iter()
                .filter_map(|entry| running_in(entry, &here.project))
                .collect(),
        }
    }

    pub fn of(&self, runtime: Runtime) -> Vec<Launch> {
        let written = self.files.iter().flat_map(|(file, text)| Launch::in_start_up_file(runtime, file, text));
        written.chain(self.processes.iter().filter_map(|(id, words)| Launch::of_process(runtime, *id, words))).collect()
    }
}

fn running_in(entry: &Path, project: &Path) -> Option<(u32, Vec<String>)> {
    let id = entry.file_name()?.to_str()?.parse().ok()?;
    fs::read_link(entry.join("cwd")).ok().filter(|folder| folder.starts_with(project))?;
    let line = fs::read(entry.join("cmdline")).ok()?;
    Some((id, String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect()))
}
