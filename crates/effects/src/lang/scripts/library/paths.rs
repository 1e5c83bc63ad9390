//! Building paths, listing folders, and path objects.
//!
//! A listing is one item that stands for all: the folder with a live `*`.

use super::{Handler, file_calls, first, measure};
use crate::files;
use crate::files::Transfer;
use crate::lang::scripts::value::{Arguments, Value};
use crate::lang::scripts::walk::Walker;
use crate::lang::shell;
use crate::state::Tested;
use crate::value::{SymStr, SymString, holes, sym};

pub(super) fn function(name: &str) -> Option<Handler> {
    Some(match name {
        "pathlib.Path" | "pathlib.PurePath" | "pathlib.PosixPath" | "pathlib.PurePosixPath" => {
            |walker, it| Value::Path(walker.join_paths(&it.list))
        }
        "os.path.join" => |walker, it| Value::Text(walker.join_paths(&it.list)),
        "path.join" => concatenate,
        "path.resolve" => |walker, it| {
            let path = Value::Text(walker.join_paths(&it.list));
            absolute(walker, &Arguments::of(vec![path]))
        },
        "os.path.abspath" | "os.path.realpath" | "fs.realpath" => absolute,
        "os.path.normpath" | "path.normalize" | "os.fspath" | "os.path.relpath"
        | "url.fileURLToPath" | "url.pathToFileURL" | "require.resolve" => first,
        "os.path.dirname" | "path.dirname" => folder_of,
        "os.path.basename" | "path.basename" => name_of,
        "os.path.expanduser" => expand_home,
        "os.path.expandvars" => expand_variables,
        "os.homedir" => home,
        "pathlib.Path.home" => |walker, _| Value::Path(shell::home(walker.cx)),
        "os.getcwd" | "process.cwd" | "Deno.cwd" => working_folder,
        "pathlib.Path.cwd" => |walker, _| Value::Path(walker.cx.state.shell.cwd.to_text()),
        "os.chdir" | "process.chdir" | "Deno.chdir" | "contextlib.chdir" | "shell.cd" | "zx.cd" => {
            enter
        }
        "os.tmpdir" | "tempfile.gettempdir" => |_, _| Value::text(sym("/tmp")),
        "tempfile.mkdtemp"
        | "tempfile.mktemp"
        | "tempfile.TemporaryDirectory"
        | "Deno.makeTempDir"
        | "Deno.makeTempFile" => temporary,
        "tempfile.NamedTemporaryFile" | "tempfile.TemporaryFile" => temporary_file,
        "tempfile.mkstemp" => |walker, it| {
            let file = temporary_file(walker, it);
            Value::List(vec![file.clone(), Value::Text(walker.path(&file))])
        },
        "fs.mkdtemp" => |walker, it| {
            let folder = Value::Text(walker.text(it.at(0)) + holes::WORD);
            walker.deliver(it, folder)
        },
        "os.listdir" | "fs.readdir" | "Deno.readDir" => |walker, it| {
            let names = Value::Text(walker.any_name()).many();
            walker.deliver(it, names)
        },
        "os.scandir" => children,
        "os.walk" => walk,
        "glob.glob" | "glob.iglob" | "glob" | "fs.glob" | "glob.globby" => glob,
        "os.path.exists" | "os.path.isfile" | "os.path.isdir" | "fs.exists" | "fs.access"
        | "os.access" => exists,
        "os.stat" | "fs.stat" | "fs.lstat" | "os.path.getsize" | "os.path.getmtime" => measure,
        _ => return None,
    })
}

fn expand_variables(walker: &mut Walker, it: &Arguments) -> Value {
    let text = walker.text(it.at(0));
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or(sym("")).to_owned();
    for piece in pieces.map(|piece| piece.trim_start_matches('{')) {
        let rest =
            piece.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        let value = walker.environment_variable(piece.strip_suffix(rest).unwrap_or(piece));
        expanded += &(walker.text(&value) + rest.strip_prefix('}').unwrap_or(rest));
    }
    Value::Text(expanded)
}

/// A path object's methods. The path is the first argument.
pub(super) fn method(name: &str) -> Option<Handler> {
    Some(match name {
        "open" => file_calls::open,
        "read_text" | "read_bytes" | "read" => file_calls::read,
        "write_text" | "write_bytes" | "write" => file_calls::write,
        "touch" => |walker, it| walker.open(it.at(0), "a"),
        "unlink" | "delete" => file_calls::remove_file,
        "rmtree" => file_calls::remove_tree,
        "mkdir" => file_calls::make_folder,
        "chmod" => file_calls::set_permissions,
        "rename" | "replace" | "move" => file_calls::rename,
        "copy" => file_calls::copy,
        "symlink_to" => {
            |walker, it| walker.transfer(&it.with_first(it.at(1).clone()), Transfer::SymbolicLink)
        }
        "hardlink_to" => {
            |walker, it| walker.transfer(&it.with_first(it.at(1).clone()), Transfer::HardLink)
        }
        "joinpath" | "join" => |walker, it| Value::Path(walker.join_paths(&it.list)),
        "resolve" | "absolute" => absolute,
        "expanduser" => expand_home,
        "relative_to" => first,
        "as_posix" => |walker, it| Value::Text(walker.text(it.at(0))),
        "with_name" => |walker, it| {
            let folder = folder_of(walker, it);
            Value::Path(walker.join_paths(&[folder, it.at(1).clone()]))
        },
        "with_suffix" => |walker, it| {
            let suffix = walker.text(it.at(1));
            walker.map_path(it.at(0), |path| {
                path.parent().join(stem(path.file_name())) + &suffix
            })
        },
        "iterdir" | "children" => children,
        "glob" => |walker, it| below(walker, it, sym("")),
        "rglob" => |walker, it| below(walker, it, sym("**/")),
        "walk" => walk,
        "exists" | "is_file" | "is_dir" => exists,
        "stat" | "lstat" | "is_symlink" | "rmdir" => measure,
        _ => return None,
    })
}

fn stem(name: &SymStr) -> &SymStr {
    name.rsplit_once('.')
        .map(|(stem, _)| stem)
        .filter(|stem| !stem.is_empty())
        .unwrap_or(name)
}

/// A join in which an absolute part does not start the path afresh.
pub(super) fn concatenate(walker: &mut Walker, it: &Arguments) -> Value {
    let parts: Vec<Value> = it
        .list
        .iter()
        .filter(|part| part.as_text() != Some(sym("")))
        .cloned()
        .collect();
    walker.joined(&parts, sym("/"))
}

pub(super) fn absolute(walker: &mut Walker, it: &Arguments) -> Value {
    let text = walker.text(it.at(0));
    let paths = files::normalised(walker.cx, &text);
    like(it.at(0), walker.cx.holes.one_of_paths(&paths).to_text())
}

pub(super) fn folder_of(walker: &mut Walker, it: &Arguments) -> Value {
    walker.map_path(it.at(0), |path| {
        if path.contains('/') || path.is_known() {
            path.parent()
        } else {
            path
        }
        .into()
    })
}

pub(super) fn name_of(walker: &mut Walker, it: &Arguments) -> Value {
    walker.map_path(it.at(0), |path| path.file_name().to_owned())
}

pub(super) fn expand_home(walker: &mut Walker, it: &Arguments) -> Value {
    let home = shell::home(walker.cx);
    walker.map_path(it.at(0), |path| match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => sym![home, rest],
        Some(other) => home.parent().join(other),
        None => path.to_owned(),
    })
}

pub(super) fn home(walker: &mut Walker, _: &Arguments) -> Value {
    Value::Text(shell::home(walker.cx))
}

pub(super) fn working_folder(walker: &mut Walker, _: &Arguments) -> Value {
    Value::Text(walker.cx.state.shell.cwd.to_text())
}

pub(super) fn enter(walker: &mut Walker, it: &Arguments) -> Value {
    let folder = walker.path(it.at(0));
    let folder = if walker.is_established() {
        walker.computed_as_words(&folder)
    } else {
        folder
    };
    shell::enter(walker.cx, &folder);
    Value::Nothing
}

pub(super) fn temporary(walker: &mut Walker, it: &Arguments) -> Value {
    let folder = it
        .option("dir")
        .map_or_else(|| sym!["/tmp"], |folder| walker.text(folder));
    let folder = walker.computed_as_words(&folder);
    Value::Path(folder.join(&sym!["tmp", holes::WORD]))
}

fn temporary_file(walker: &mut Walker, it: &Arguments) -> Value {
    let path = temporary(walker, it);
    walker.open(&path, "w")
}

fn exists(walker: &mut Walker, it: &Arguments) -> Value {
    let path = walker.text(it.at(0));
    let path = files::single_path(walker.cx, &path);
    walker
        .cx
        .state
        .tested
        .insert(path.clone(), Tested::Existence);
    walker.cx.state.tested.insert(path, Tested::Absence);
    Value::word()
}

fn children(walker: &mut Walker, it: &Arguments) -> Value {
    let folder = if it.list.is_empty() {
        sym!["."]
    } else {
        walker.text(it.at(0))
    };
    Value::Path(folder.join(walker.any_name())).many()
}

fn walk(walker: &mut Walker, it: &Arguments) -> Value {
    let folders = like(
        it.at(0),
        walker.text(it.get(0, "top")).join(sym("**").with_globs()),
    );
    let names = Value::Text(walker.any_name()).many();
    Value::List(vec![folders, names.clone(), names]).many()
}

pub(super) fn glob(walker: &mut Walker, it: &Arguments) -> Value {
    let pattern = walker.text(it.get(0, "pathname"));
    Value::Text(walker.map_text(&pattern, |_, pattern| pattern.with_globs())).many()
}

fn below(walker: &mut Walker, it: &Arguments, depth: &SymStr) -> Value {
    let folder = walker.text(it.at(0));
    let pattern = walker.text(it.at(1));
    let pattern = walker.map_text(&pattern, |_, pattern| sym![depth, pattern].with_globs());
    walker.cx.state.shell.dotglob = true;
    Value::Path(folder.join(&pattern)).many()
}

fn like(model: &Value, path: SymString) -> Value {
    if matches!(model, Value::Path(_)) {
        Value::Path(path)
    } else {
        Value::Text(path)
    }
}

impl Walker<'_, '_> {
    /// Unlike a shell's `*`, a listing takes in hidden files.
    fn any_name(&mut self) -> SymString {
        self.cx.state.shell.dotglob = true;
        SymString::from_letter(holes::STAR)
    }

    fn map_path(&mut self, path: &Value, change: impl Fn(&SymStr) -> SymString) -> Value {
        let text = self.text(path);
        like(path, self.map_text(&text, |_, text| change(text)))
    }

    /// A join in which an absolute part starts the path afresh.
    pub fn join_paths(&mut self, parts: &[Value]) -> SymString {
        let mut path = SymString::new();
        for part in parts {
            let part = self.text(part);
            path = self.map_text(&part, |_, part| {
                if path.is_empty() || part.starts_with('/') {
                    part.to_owned()
                } else {
                    path.join(part)
                }
            });
        }
        if path.is_empty() { sym!["."] } else { path }
    }

    pub fn path_member(&mut self, path: &SymStr, member: &str) -> Value {
        let path = Value::Path(path.to_owned());
        let it = Arguments::of(vec![path.clone()]);
        match member {
            "parent" => folder_of(self, &it),
            "parents" => {
                let levels = path
                    .as_text()
                    .map_or(0, |path| path.matches('/').count())
                    .clamp(6, 64);
                let above = std::iter::successors(Some(it), |it| {
                    Some(Arguments::of(vec![folder_of(self, it)]))
                });
                Value::List(above.skip(1).take(levels).flat_map(|it| it.list).collect())
            }
            // A temporary folder's `name` is its whole path.
            "name"
                if path
                    .as_text()
                    .is_some_and(|path| path.ends_with(sym!["/tmp", holes::WORD].as_str())) =>
            {
                path
            }
            "name" => {
                let name = name_of(self, &it);
                Value::Text(self.text(&name))
            }
            "path" => path,
            _ => Value::word(),
        }
    }
}
