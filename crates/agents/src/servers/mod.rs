//! A client's list of MCP servers, and the edits that put the gateway before a server or take it
//! away.

mod gateway;
mod launch;
mod places;

pub use gateway::Gateway;

use gateway::Wrapping;
use launch::Launch;

use crate::edit::Source;
use crate::edit::tree::Node;
use crate::install::Refusal;

pub use crate::edit::tree::Format;
pub use places::list_files;

/// Where clients keep their servers. Claude Code has one more list for each project.
const LISTS: [&[&str]; 5] = [
    &["mcpServers"],
    &["mcp_servers"],
    &["servers"],
    &["mcp", "servers"],
    &["mcp"],
];
const ADDRESSES: [&str; 3] = ["url", "httpUrl", "serverUrl"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    pub name: String,
    /// The project to which a list in the user's own file is confined.
    pub project: Option<String>,
    pub start: Start,
}

/// How a client reaches a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// It starts this program.
    Direct(String),
    Wrapped,
    Remote,
    /// The command or its arguments are not text.
    Malformed,
}

/// The text of a file that lists servers. An edit changes only the bytes of one command line.
pub struct ServerList {
    source: Source,
    format: Format,
    entries: Vec<(Server, Option<Launch>)>,
}

impl ServerList {
    pub fn parse(whole: &str, format: Format) -> Result<Self, Refusal> {
        let source = Source::new(whole);
        Ok(Self {
            entries: entries(&source, format)?,
            source,
            format,
        })
    }

    /// In an order that edits keep. `wrap` and `unwrap` take a position in it.
    pub fn servers(&self) -> Vec<Server> {
        self.entries
            .iter()
            .map(|(server, _)| server.clone())
            .collect()
    }

    pub fn into_text(self) -> String {
        self.source.into_whole()
    }

    /// Puts the gateway before a server, or points an earlier wrapping at this one. False if
    /// nothing had to change.
    pub fn wrap(&mut self, position: usize, gateway: &Gateway) -> Result<bool, Refusal> {
        let Some((server, Some(launch))) = self.entries.get(position) else {
            return Ok(false);
        };
        let words = launch.words();
        let prefix = match Wrapping::of(&words) {
            Some(earlier) if earlier.stays(gateway) => return Ok(false),
            Some(earlier) => gateway.replacing(&earlier),
            None => gateway.before(&server.name),
        };
        self.unwrap(position)?;
        let Some((_, Some(launch))) = self.entries.get(position) else {
            return Ok(false);
        };
        let expected = [prefix.clone(), launch.words()].concat();
        self.accept(launch.prefixed(&self.source, &prefix), position, &expected)
    }

    /// False if the server was not wrapped.
    pub fn unwrap(&mut self, position: usize) -> Result<bool, Refusal> {
        let Some((_, Some(launch))) = self.entries.get(position) else {
            return Ok(false);
        };
        let words = launch.words();
        let Some(count) = Wrapping::of(&words).map(|wrapping| wrapping.length()) else {
            return Ok(false);
        };
        self.accept(
            launch.stripped(&self.source, count),
            position,
            &words[count..],
        )
    }

    /// Keeps an edit only if the file then reads as intended.
    fn accept(
        &mut self,
        edited: Source,
        position: usize,
        expected: &[String],
    ) -> Result<bool, Refusal> {
        let is_right = |entries: &Vec<(Server, Option<Launch>)>| {
            let launch = entries
                .get(position)
                .and_then(|(_, launch)| launch.as_ref());
            entries.len() == self.entries.len()
                && launch.is_some_and(|launch| launch.words() == expected)
        };
        let refusal = || {
            Refusal(
                "a server's command is laid out in a way that cannot be edited safely".to_owned(),
            )
        };
        self.entries = entries(&edited, self.format)
            .ok()
            .filter(is_right)
            .ok_or_else(refusal)?;
        self.source = edited;
        Ok(true)
    }
}

fn entries(source: &Source, format: Format) -> Result<Vec<(Server, Option<Launch>)>, Refusal> {
    let root = Node::parse(source.text(), format)?;
    if let Some(key) = ["mcpServers", "mcp_servers"]
        .into_iter()
        .find(|key| root.get(key).is_some_and(Node::is_data))
    {
        return Err(Refusal(format!("`{key}` does not hold servers by name")));
    }
    let shared = LISTS.iter().filter_map(|keys| {
        Some((
            None,
            keys.iter().try_fold(&root, |node, key| node.get(key))?,
        ))
    });
    let projects = root.get("projects").into_iter().flat_map(Node::members);
    let local =
        projects.filter_map(|project| Some((Some(&project.key), project.value.get("mcpServers")?)));
    let members = shared
        .chain(local)
        .flat_map(|(project, list)| list.members().map(move |member| (project, member)));
    let entries = members.filter_map(|(project, member)| {
        let launch = Launch::of(&member.value, source);
        let has_command = member
            .value
            .get("command")
            .is_some_and(|command| command.members().next().is_none());
        let start = match launch.as_ref().map(Launch::words) {
            Some(words) if Wrapping::of(&words).is_some() => Start::Wrapped,
            Some(words) => Start::Direct(words.into_iter().next()?),
            None if ADDRESSES
                .iter()
                .any(|key| member.value.get(key).and_then(Node::text).is_some()) =>
            {
                Start::Remote
            }
            None if has_command => Start::Malformed,
            // A setting beside the servers, or a switch for one that another file defines.
            None => return None,
        };
        Some((
            Server {
                name: member.key.clone(),
                project: project.cloned(),
                start,
            },
            launch,
        ))
    });
    Ok(entries.collect())
}
