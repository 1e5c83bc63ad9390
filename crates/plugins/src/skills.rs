//! `skills/`: §7.1, and the Agent Skills format that it refers to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use interlock_core::mask::mask;
use interlock_core::text::shorten;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::finding::{breach, name_of, quoted};
use crate::root::PathProblem;
use crate::{Concern, Outcome, Package};

const MAX_FILES: usize = 10_000;

/// Read as strings, so that a name such as `007` stays as it was written.
#[derive(Deserialize)]
struct Frontmatter {
    name: Option<String>,
    description: Option<String>,
    compatibility: Option<String>,
}

pub fn check(package: &mut Package) {
    match package.root.list("skills".as_ref()) {
        Ok(children) => {
            for child in children.iter() {
                check_skill(package, child);
            }
        }
        Err(PathProblem::Absent) => {}
        Err(problem) => package.find(
            Outcome::DisableComponent,
            "skills",
            problem.breach("6.2", "`skills`"),
        ),
    }
}

fn check_skill(package: &mut Package, folder: &Path) {
    let file = folder.join("SKILL.md");
    match package.root.list(folder) {
        // By the listing, since a file system may ignore case.
        Ok(children) if children.contains(&file) => {}
        Ok(_) => {
            let message = "it holds no file named exactly SKILL.md, so it is no skill; nothing \
                 deeper is searched";
            return package.warn(Concern::Missing, folder, breach("7.1", message));
        }
        Err(PathProblem::NotFolder) => return,
        Err(problem) => {
            return package.find(
                Outcome::SkipEntry,
                folder,
                problem.breach("7.1", "the skill's folder"),
            );
        }
    }
    let name = name_of(folder.file_name().unwrap_or_default());
    let problems = match package.text(&file, "7.1") {
        Ok(text) => {
            frontmatter(&text).map_or_else(|problem| vec![problem], |read| read.problems(&name))
        }
        Err(problem) => {
            return package.find(Outcome::SkipEntry, &file, problem.breach("7.1", "SKILL.md"));
        }
    };
    if problems.is_empty() {
        if !name.is_ascii() {
            let message = "a client may skip a skill whose name has letters beyond a-z; rename it";
            package.warn(Concern::Portability, &file, breach("7.1", message));
        }
        package.skills.push(name);
    }
    for problem in problems {
        package.find(Outcome::SkipEntry, &file, breach("7.1", problem));
    }
}

fn frontmatter(text: &str) -> Result<Frontmatter, String> {
    // YAML ends a line with any of the three.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_fence = |line: &&str| line.trim_end() == "---";
    let mut lines = text.lines();
    if !lines.next().as_ref().is_some_and(is_fence) {
        return Err(
            "it has no frontmatter; start it with `name` and `description` between two `---` lines"
                .to_owned(),
        );
    }
    let length = lines
        .position(|line| is_fence(&line))
        .ok_or("its frontmatter never ends; close it with `---`")?;
    // With the opening fence, so that an error's line is the file's.
    let yaml: String = text
        .lines()
        .take(length + 1)
        .flat_map(|line| [line, "\n"])
        .collect();
    let Value::Object(fields) = parse(&yaml)? else {
        return Err(
            "its frontmatter is not a mapping; give it `name` and `description`".to_owned(),
        );
    };
    let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
    for field in [
        "name",
        "description",
        "license",
        "compatibility",
        "allowed-tools",
    ] {
        if !fields.get(field).is_none_or(is_scalar) {
            return Err(format!(
                "`{field}` must be one string, not a list or a mapping"
            ));
        }
    }
    match fields.get("metadata") {
        None | Some(Value::Null) => parse(&yaml),
        Some(Value::Object(metadata)) if metadata.values().all(is_scalar) => parse(&yaml),
        Some(_) => Err("`metadata` must map strings to strings".to_owned()),
    }
}

fn parse<T: DeserializeOwned>(yaml: &str) -> Result<T, String> {
    serde_saphyr::from_str(yaml).map_err(|error| {
        let cause = shorten(
            &mask(error.to_string().lines().next().unwrap_or_default()),
            200,
        );
        format!(
            "its frontmatter is not valid YAML ({cause}); fix it there, and quote any value that \
             holds a colon"
        )
    })
}

impl Frontmatter {
    fn problems(&self, folder: &str) -> Vec<String> {
        let name = match self.name.as_deref().map(str::trim) {
            None | Some("") => Some(format!("`name` is missing; set it to {}", quoted(folder))),
            Some(name) => broken_name_rule(name, folder)
                .map(|rule| format!("the name {} must {rule}", quoted(name))),
        };
        let length = |field: &str, text: &str, most: usize| match text.trim().chars().count() {
            0 => Some(format!(
                "`{field}` is missing or empty; give it 1 to {most} characters"
            )),
            length if length > most => Some(format!(
                "`{field}` has {length} characters; shorten it to {most}"
            )),
            _ => None,
        };
        let description = length(
            "description",
            self.description.as_deref().unwrap_or_default(),
            1024,
        );
        let compatibility = self
            .compatibility
            .as_deref()
            .and_then(|text| length("compatibility", text, 500));
        [name, description, compatibility]
            .into_iter()
            .flatten()
            .collect()
    }
}

fn broken_name_rule(name: &str, folder: &str) -> Option<String> {
    if !name
        .chars()
        .all(|letter| letter == '-' || (letter.is_alphanumeric() && !letter.is_uppercase()))
    {
        Some("hold only lower-case letters, digits and hyphens".to_owned())
    } else if name.chars().count() > 64 {
        Some("have at most 64 characters".to_owned())
    } else if name.split('-').any(str::is_empty) {
        Some("have no hyphen at an end or beside another".to_owned())
    } else {
        (name != folder).then(|| format!("be that of its folder, {}", quoted(folder)))
    }
}

/// Takes in invalid and nested skills too, since not every client leaves them out.
pub fn gather_files(package: &mut Package, mut ahead: Vec<PathBuf>) {
    let mut seen = BTreeSet::new();
    let reported: BTreeSet<String> = package
        .findings
        .iter()
        .map(|finding| finding.file.clone())
        .collect();
    while let Some(path) = ahead.pop() {
        if seen.len() >= MAX_FILES {
            return package.miss(
                path,
                format!("the skills hold over {MAX_FILES} files; the rest were not scanned"),
            );
        }
        let step = package.root.locate(&path).and_then(|(resolved, metadata)| {
            if !seen.insert(resolved) {
                // Links can lead to one place in many ways, and back up.
            } else if metadata.is_dir() {
                ahead.extend(package.root.list(&path)?.into_iter().rev());
            } else if metadata.is_file() {
                package.skill_files.push(path.clone());
            } else {
                return Err(PathProblem::NotFile);
            }
            Ok(())
        });
        match step {
            Ok(()) | Err(PathProblem::Absent) => {}
            Err(_) if reported.contains(&name_of(&path)) => {}
            Err(problem) => package.pass_over(&path, &problem),
        }
    }
}
