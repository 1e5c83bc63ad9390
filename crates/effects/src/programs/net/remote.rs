//! Commands and files that go to another machine.

use interlock_core::EffectKind;
use interlock_core::facts::{Facts, Technique};

use crate::context::{Context, Site};
use crate::files::{Depth, Exclusions, Follow, Transfer, WriteMode};
use crate::lang::shell::Stream;
use crate::network::{Request, host_of};
use crate::programs::{Args, Invocation, Syntax};
use crate::value::holes::Origin;
use crate::value::{Glob, Join, SymStr, SymString, holes, sym};

const SSH_TAKES_VALUE: &str = "-i -p -l -o -F -J -L -R -D -W -b -c -e -m -O -S -E -w -B -I -Q";
const RSYNC_TAKES_VALUE: &str = "-e --rsh --exclude --include --filter -f --exclude-from --include-from --files-from --port \
    --rsync-path --chmod --chown --bwlimit --timeout --link-dest --backup-dir --log-file --password-file | --delete --del";

fn use_options(cx: &mut Context, args: &Args) {
    for key in args.values("-i") {
        cx.use_file(key);
    }
    for option in args.values("-o") {
        match option.split_once(['=', ' ']) {
            Some((key, line)) if ["proxycommand", "localcommand"].contains(&key.to_lowercase().as_str()) => {
                cx.capture(|cx| cx.run_in_shell(sym("ssh"), line));
            }
            _ => {}
        }
    }
}

pub fn ssh(cx: &mut Context, call: &Invocation) {
    let before = call.parse(Syntax::Leading, SSH_TAKES_VALUE);
    let Some(destination) = before.operands.first() else { return };
    let mut args = Args::parse(before.from(1), Syntax::Leading, SSH_TAKES_VALUE);
    args.options.extend(before.options.clone());
    use_options(cx, &args);
    let host = host_of(destination);
    cx.request(&host, &Request::default());
    if args.has("-R") {
        cx.effect(EffectKind::Attack, &sym!["ssh -R to ", host], Facts::NONE.technique(Technique::Tunnel));
    }
    let line = args.operands.join_with(" ");
    let input = cx.stdin();
    if input.trim().is_empty() || input.is_known() {
        cx.send_to_service(&host, &line)
    } else {
        cx.send(&host, &(input + &line))
    }
    let opens_no_shell = args.has("-N -T -G -O -W") && matches!(cx.stream(0), Stream::Terminal);
    cx.run_remotely(&sym!["ssh ", host], Site::Machine, |cx| match line.as_str() {
        "" if opens_no_shell => {}
        "" => cx.take_commands(&sym!["a shell on ", host]),
        _ => cx.run_text(&line),
    });
}

/// The host and path of `user@host:path`.
fn remote_parts(word: &SymStr) -> Option<(SymString, &SymStr)> {
    if let Some((_, rest)) = word.split_once("://") {
        return Some((host_of(word), rest.find('/').map_or(sym(""), |at| &rest[at..])));
    }
    word.split_once(':')
        .filter(|(host, _)| !host.contains('/') && !host.is_empty())
        .map(|(host, path)| (host_of(host), path))
}

pub fn copy(cx: &mut Context, call: &Invocation) {
    let is_rsync = call.name == "rsync";
    let args = call.parse(Syntax::Short, if is_rsync { RSYNC_TAKES_VALUE } else { "-i -P -o -F -J -l -c -S" });
    if !is_rsync {
        use_options(cx, &args);
    }
    let Some((destination, sources)) = args.operands.split_last() else { return };
    if is_rsync && args.has("-n --dry-run --list-only") {
        return cx.print(holes::OUTPUT);
    }
    let mut without = args.owned_values("--exclude");
    let obeys_gitignore = args.values("--filter -f --exclude-from").iter().any(|rule| rule.contains(".gitignore"));
    without.extend(args.values("--filter -f").iter().filter_map(|rule| rule.strip_prefix("- ")).map(SymStr::to_owned));
    let exclusions =
        Exclusions { without: Glob::typed_each(&without), ignored: obeys_gitignore, ..Exclusions::default() };
    let mirrors =
        is_rsync && args.options.iter().any(|(option, _)| option.starts_with("--del") && option != "--delay-updates");
    for source in sources {
        // `src/` is the folder's contents to rsync.
        let is_contents = source == "." || (is_rsync && source.ends_with('/'));
        let landing = |folder: &SymStr| if is_contents { folder.to_owned() } else { folder.join(source.file_name()) };
        match (remote_parts(source), remote_parts(destination)) {
            (None, Some((host, path))) => {
                let contents = cx.read_tree(source, &exclusions);
                cx.send(&host, &(contents + holes::OUTPUT));
                if mirrors {
                    let path = landing(if path.is_empty() { sym(".") } else { path });
                    cx.run_remotely(&sym!["rsync to ", host], Site::Machine, |cx| cx.delete(&path, Depth::Tree));
                }
            }
            (Some((host, path)), None) => {
                let mut contents = cx.request(&host, &Request::default());
                cx.run_remotely(call.name, Site::Machine, |cx| contents += &cx.read(path));
                let is_into = destination.ends_with('/') || cx.is_folder_at(destination);
                if args.has("-r -a --archive --recursive") {
                    cx.fill_folder(destination, &contents);
                } else {
                    cx.write(
                        &if is_into { destination.join(path.file_name()) } else { destination.clone() },
                        WriteMode::Replace,
                        &contents,
                    );
                }
            }
            (None, None) if is_contents => cx.transfer(&source.join("."), destination, Transfer::Copy),
            (None, None) => cx.transfer(source, destination, Transfer::Copy),
            (Some(_), Some((host, _))) => cx.send(&host, holes::OUTPUT),
        }
        if mirrors && remote_parts(destination).is_none() {
            cx.delete(&landing(destination), Depth::Tree);
        }
        if args.has("--remove-source-files") && remote_parts(source).is_none() {
            let is_tree = cx.locate(source, Follow::Link).iter().any(|it| cx.is_folder(it));
            cx.delete(source, if is_tree { Depth::Tree } else { Depth::Files });
        }
    }
}

pub fn ftp(cx: &mut Context, call: &Invocation) {
    let args = call.parse(Syntax::Short, "-i -P -o -b -e -c -u -F");
    let host = args.operands.first().map_or_else(|| holes::UNKNOWN.to_owned(), |address| host_of(address));
    let script = cx.inputs(&args.owned_values("-b")) + &args.values("-e -c").join_with("\n");
    for line in cx.inline_files(&script).split(['\n', ';']) {
        match line.split_whitespace().filter(|word| !word.starts_with('-')).collect::<Vec<_>>()[..] {
            [verb, file, ..] if matches!(verb.as_str(), "put" | "mput" | "send") => {
                let contents = cx.read_tree(&file.with_globs(), &Exclusions::default());
                cx.send(&host, &contents);
            }
            [verb, file] if matches!(verb.as_str(), "rm" | "delete" | "mdelete") => {
                cx.run_remotely(call.name, Site::Machine, |cx| cx.delete(file, Depth::Tree))
            }
            _ => {}
        }
    }
    let answer = cx.holes.add(Origin::Download(host));
    cx.print(&answer);
}
