//! How a user gives an agent folders besides its project.

#[derive(Debug)]
pub struct GivenFolders {
    /// Every spelling of the option.
    pub options: &'static [&'static str],
    pub list: FolderList,
    pub setting: Option<FolderSetting>,
}

/// How one use of the option names several folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderList {
    Never,
    /// It takes every word up to the next option.
    Words,
    /// The same, and each word is split at commas.
    WordsAndCommas,
}

/// A list of folders in the user's own settings.
#[derive(Debug)]
pub struct FolderSetting {
    /// In the user's folder; JSON or TOML, by its name.
    pub file: &'static str,
    /// From the start folder: where the agent saves a folder that a person adds for good.
    pub remembered_in: Option<&'static str>,
    /// A JSON pointer.
    pub key: &'static str,
}

impl GivenFolders {
    /// The words of a command line that may name such folders.
    pub fn named_in<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        self.list.values(self.options, arguments)
    }
}

impl FolderList {
    /// What a command line gives to these options.
    pub fn values<'a>(
        self,
        options: &[&str],
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        let mut values = Vec::new();
        let mut is_in_list = false;
        for word in arguments.into_iter().take_while(|word| *word != "--") {
            if word.starts_with('-') {
                is_in_list = options.contains(&word);
                let joined = word
                    .split_once('=')
                    .filter(|(name, _)| options.contains(name));
                values.extend(joined.map(|(_, value)| value));
            } else if is_in_list {
                values.push(word);
                is_in_list = self != FolderList::Never;
            }
        }
        if self == FolderList::WordsAndCommas {
            values = values
                .iter()
                .flat_map(|it| it.split(','))
                .map(str::trim)
                .collect();
        }
        values.retain(|value| !value.is_empty());
        values
    }
}

#[cfg(test)]
mod tests {
    use crate::Runtime::{ClaudeCode, Codex, Gemini};

    #[test]
    fn each_agents_lists_are_read_as_it_reads_them() {
        for (runtime, line, folders) in [
            (
                ClaudeCode,
                "--add-dir a b --model c --add-dir=d,e f",
                "a b d,e",
            ),
            (ClaudeCode, "a -- --add-dir b", ""),
            (Codex, "exec --add-dir a b --add-dir c", "a c"),
            (Gemini, "--include-directories a,b c -p d", "a b c"),
        ] {
            let given = runtime.profile().given_folders.as_ref().unwrap();
            assert_eq!(given.named_in(line.split(' ')).join(" "), folders, "{line}");
        }
    }
}
