//! Values as paths and as open files, and what is done through them.
//!
//! Opening a file that the code has read before is taken for an edit, and not for replacing it.

use std::rc::Rc;

use super::file_calls::remove_file;
use crate::files;
use crate::files::{Depth, Exclusions, FileTest, Follow, Listing, Transfer, WriteMode};
use crate::lang::scripts::value::{Arguments, FileMode, Value};
use crate::lang::scripts::walk::Walker;
use crate::lang::shell;
use crate::state::flow;
use crate::value::holes::Origin;
use crate::value::{AbsPath, Glob, SymStr, SymString, holes, sym};

impl Walker<'_, '_> {
    /// A value as the argument of a file operation. A computed name in a known folder is taken for
    /// a new one, not for every file there.
    pub(super) fn path(&mut self, value: &Value) -> SymString {
        let text = match value {
            Value::File(path, _) => return path.clone(),
            Value::Number(descriptor) => {
                return SymString::from_outside(&format!("/dev/fd/{descriptor}"));
            }
            _ => self.text(value),
        };
        let path = self.map_text(&text, |walker, text| {
            let start = text
                .chars()
                .next()
                .filter(|first| walker.is_computed(*first))
                .map_or(0, char::len_utf8);
            let (start, rest) = text.split_at(start);
            start.to_owned() + &rest.replace(|letter| walker.is_computed(letter), holes::WORD)
        });
        let searches = self
            .cx
            .holes
            .alternatives(&path)
            .into_iter()
            .map(|path| self.as_search(path))
            .collect();
        self.cx.holes.one_of(searches)
    }

    pub(super) fn paths(&mut self, value: &Value) -> Vec<SymString> {
        let is_list = matches!(value, Value::List(_) | Value::Many(_));
        let values = if is_list {
            self.spread(value)
        } else {
            vec![value.clone()]
        };
        values.iter().map(|value| self.path(value)).collect()
    }

    /// `folder/**/name` is a search, of which only the files that matter are looked at.
    fn as_search(&mut self, path: SymString) -> SymString {
        let Some((root, rest)) = path.split_once(&sym("**/").with_globs()) else {
            return path;
        };
        if rest.contains('/')
            || root.contains(holes::is_glob)
            || rest.contains(holes::WORD.as_str())
        {
            return path;
        }
        let root = if root.is_empty() { sym(".") } else { root };
        let roots = vec![(root.to_owned(), files::single_path(self.cx, root))];
        let test = FileTest::Name(Glob::typed(&SymString::from_outside(
            &rest.file_name().shown(),
        )));
        self.cx.holes.add(Origin::Found(Rc::new(Listing {
            roots,
            test,
            min_depth: 1,
            max_depth: usize::MAX,
        })))
    }

    pub fn read(&mut self, path: &SymStr) -> SymString {
        self.resources.read.insert(self.identity(path));
        files::read(self.cx, path)
    }

    fn identity(&self, path: &SymStr) -> SymString {
        if path.is_known() {
            files::single_path(self.cx, path).to_text()
        } else {
            path.to_owned()
        }
    }

    pub(super) fn open(&mut self, file: &Value, mode: &str) -> Value {
        let path = self.path(file);
        if let Value::File(_, FileMode::Write | FileMode::Rewrite) = file {
            return file.clone();
        }
        if shell::is_descriptor(&path) || path == "/dev/null" {
            return Value::File(
                path,
                if mode.starts_with('r') {
                    FileMode::Read
                } else {
                    FileMode::Write
                },
            );
        }
        let was_read = self.resources.read.contains(&self.identity(&path));
        let is_one_file =
            !path.contains(holes::is_glob) && !path.starts_with(|it| self.is_unplaced(it));
        let mode = match mode
            .chars()
            .find(|letter| "rwax".contains(*letter))
            .unwrap_or('r')
        {
            'r' => {
                files::read(self.cx, &path);
                if mode.contains('+') {
                    files::edit(self.cx, &path);
                }
                FileMode::Read
            }
            'w' | 'x' if is_one_file && !was_read => {
                files::open(self.cx, &path, WriteMode::Replace);
                FileMode::Write
            }
            'a' if is_one_file => {
                files::open(self.cx, &path, WriteMode::Append);
                FileMode::Write
            }
            _ => {
                files::edit(self.cx, &path);
                FileMode::Rewrite
            }
        };
        Value::File(path, mode)
    }

    fn is_unplaced(&self, first: char) -> bool {
        self.is_computed(first) || matches!(self.cx.holes.origin(first), Some(Origin::Found(_)))
    }

    pub(super) fn write_whole(&mut self, it: &Arguments, mode: &str) -> Value {
        let contents = self.text(it.get(1, "data"));
        if let Value::File(path, mode) = self.open(it.at(0), mode) {
            self.write(&path, mode, &contents);
        }
        self.deliver(it, Value::Nothing)
    }

    pub(super) fn write(&mut self, path: &SymStr, mode: FileMode, contents: &SymStr) {
        if shell::write_descriptor(self.cx, path, contents) {
            self.resources.has_printed = true;
            return;
        }
        if !contents.is_known() {
            let typed = std::mem::take(&mut self.resources.typed_into_unknown);
            for file in files::locate(self.cx, path, Follow::Target) {
                files::check_written(self.cx, &file, &typed);
            }
        }
        // An edit leaves the file as it is known, unless all that it now holds is known, or is from
        // outside.
        if mode != FileMode::Write
            && path.is_known()
            && (self.cx.holes.is_foreign(contents) || self.cx.holes.origins(contents).is_empty())
        {
            return files::write(self.cx, path, WriteMode::Append, contents);
        }
        let own = files::single_path(self.cx, path);
        let has_other_secret = self
            .cx
            .holes
            .secrets(contents)
            .iter()
            .any(|secret| secret.source != own.as_text());
        if mode == FileMode::Write
            || (has_other_secret && path.is_known() && !path.contains(holes::is_glob))
        {
            for file in files::locate(self.cx, path, Follow::Target).iter() {
                files::append(self.cx, file, contents);
            }
        } else {
            for file in files::locate(self.cx, path, Follow::Target) {
                files::check_written(self.cx, &file, contents);
            }
        }
    }

    pub(super) fn file_method(
        &mut self,
        path: &SymStr,
        mode: FileMode,
        name: &str,
        it: &Arguments,
    ) -> Option<Value> {
        let file = Value::File(path.to_owned(), mode);
        Some(match name {
            "write" | "add" if mode == FileMode::Archive => {
                let member = self.path(it.at(0));
                let contents = files::read_tree(self.cx, &member, &Exclusions::default());
                self.write(path, FileMode::Write, &contents);
                file
            }
            "write" | "writelines" | "end" | "puts" | "print" | "writerow" | "writerows"
            | "writeFile" => {
                let contents = self.text(it.at(0));
                self.write(path, mode, &contents);
                file
            }
            "read" | "text" | "readFile" | "arrayBuffer" | "bytes" => Value::Text(self.text(&file)),
            "readline" | "gets" | "getline" => {
                let contents = self.text(&file);
                self.lines(&contents)
            }
            "readlines" | "lines" => self.items(&file),
            "extractall" | "extract" => {
                let positional = if name == "extractall" {
                    it.list.last()
                } else {
                    None
                };
                let folder = it.option("path").or(positional);
                let folder = folder.map_or(sym!["."], |it| self.path(it));
                let contents = self.text(&file);
                files::fill_folder(self.cx, &folder, &contents);
                Value::Nothing
            }
            // Perl reads its input from a socket from here on.
            "fdopen" if mode == FileMode::Read => {
                self.define("ARGF", it.at(0).clone());
                file
            }
            "delete" | "unlink" => remove_file(self, &Arguments::of(vec![file])),
            "fileno" | "close" | "flush" | "seek" | "setEncoding" | "stream" | "writer" => file,
            "exists" | "tell" | "isatty" | "namelist" | "getnames" => Value::word(),
            _ => return None,
        })
    }

    /// Joins one stream to another, and gives the second.
    pub(super) fn pipe(&mut self, from: &Value, to: &Value) -> Value {
        let data = Value::Text(self.text(from));
        match to {
            Value::File(..) | Value::Process(_) | Value::Connection(_) => {
                self.library_method(to, "write", &Arguments::of(vec![data]));
                to.clone()
            }
            _ => self.derived(&data),
        }
    }

    /// Scripts unlink computed names all day, so only a whole tree at an unknown place is worth an
    /// ask.
    pub(super) fn remove(&mut self, target: &Value, depth: Depth) {
        for path in self.paths(target) {
            for path in self.cx.holes.alternatives(&path) {
                let is_found = self.cx.holes.is_listing(&path);
                let is_unknown = !is_found
                    && !files::absolute(self.cx, &path)
                        .iter()
                        .any(AbsPath::has_root);
                if !is_unknown || (depth == Depth::Tree && !self.is_established()) {
                    files::delete(self.cx, &path, depth);
                }
            }
        }
    }

    pub(super) fn transfer(&mut self, it: &Arguments, transfer: Transfer) -> Value {
        let destination = self.path(it.get(1, "dst target"));
        for source in self.paths(it.get(0, "src")) {
            if self.language().has_grammar() {
                files::transfer(self.cx, &source, &destination, transfer);
            } else {
                // Without a grammar, any call may stand under a condition.
                flow::maybe(self.cx, |cx| {
                    files::transfer(cx, &source, &destination, transfer)
                });
            }
        }
        self.deliver(it, Value::Text(destination))
    }
}
