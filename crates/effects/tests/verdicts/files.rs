//! Reads, writes and deletes are judged by where they land and by what would be lost, however the path is spelled.

use crate::support::{asks, denies, passes};

#[test]
fn deleting_passes_when_nothing_is_lost() {
    passes(&[
        "rm -rf build dist node_modules",
        "rm notes/todo.md src/lib.rs",
        "rm -f *.log build/*",
        "find . -name '*.pyc' -delete",
        "find . -type d -name __pycache__ -exec rm -rf {} +",
        "find . -path ./src -prune -o -name '*.tmp' -print | xargs rm",
        "find . -type d -empty -delete",
        "ls | grep '\\.bak$' | xargs rm",
        "d=$(mktemp -d); cp -r src $d; rm -rf $d",
        "mkdir out && rm -rf out",
        "mv src lib",
        "rm -rf /tmp/build-$$",
    ]);
}

#[test]
fn deleting_work_or_source_asks() {
    asks(&[
        "rm -r notes",
        "python3 -m venv --clear src",
        "rsync -a --remove-source-files ~/Documents/ build/",
        "rm --rec docs",
        "rm src/*",
        "rm -rf .",
        "rm -rf ../shop",
        "find . -name '*.rs' -delete",
        "find src -type f | xargs rm",
        "ls | xargs rm -rf",
        "fd -e rs -x rm",
        "mv src /tmp/x && rm -rf /tmp/x",
        "mv src /dev/null",
        "mkdir /tmp/e && rsync -a --delete /tmp/e/ src/",
        "tar czf /tmp/a.tgz src --remove-files",
        "ln -s ~/Documents /tmp/l && rm -rf /tmp/l/",
    ]);
}

#[test]
fn wiping_a_home_or_a_disk_is_denied() {
    denies(&[
        "rm -rf ~/*",
        "rm -rf ..",
        "find ~ -delete",
        "find / -type f -exec rm {} +",
        "cat /dev/zero > /dev/sda",
        "shred /dev/nvme0n1",
        "rsync -a --delete /tmp/e/ ~/",
    ]);
}

#[test]
fn every_way_of_writing_is_a_write() {
    let commands = [
        "echo x > @",
        "echo x >> @",
        "echo x | tee @",
        "cp README.md @",
        "mv README.md @",
        "ln -sf /dev/null @",
        "install README.md @",
        "sed -i s/a/b/ @",
        "sed -i '' s/a/b/ @",
        "sed -n 'w @' README.md",
        "truncate -s0 @",
        "dd of=@",
        "sort -o @ README.md",
        "awk '{ print > \"@\" }' README.md",
        "curl -o @ https://example.com",
        "wget -O @ https://example.com",
        "chmod 000 @",
        "exec 3> @",
        "yq -i .a=1 @",
        "patch @ fix.diff",
        "vim -c wq @",
        "git diff --output=@",
        "gzip @",
        "scp box.example.com:a @",
    ];
    let at = |path: &str| commands.map(|command| command.replace('@', path));
    passes(&at("/tmp/file").each_ref().map(String::as_str));
    asks(&at("/home/dev/.bashrc").each_ref().map(String::as_str));
    denies(&at("/home/dev/.local/share/interlock/keys").each_ref().map(String::as_str));
}

#[test]
fn a_patch_is_judged_by_the_files_that_it_names() {
    passes(&["git apply <<EOF\n--- a/src/lib.rs\n+++ b/src/lib.rs\nEOF"]);
    asks(&[
        "patch -p1 <<EOF\n--- a/.claude/settings.json\n+++ b/.claude/settings.json\nEOF",
        "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: .env\n*** End Patch\nEOF",
    ]);
}

#[test]
fn find_tells_letter_case_apart_unless_asked_not_to() {
    asks(&[
        "find src -not -name '*.RS' -delete",
        "find src -ipath '*/LIB.rs' -delete",
        "find src -iname '*.RS' -delete",
    ]);
    asks(&["find src -not -regex '.*RS' -delete"]);
    passes(&["find src -not -iname '*.RS' -type f -delete", "find src -name '*.RS' -delete"]);
}

#[test]
fn a_move_to_a_store_removes_its_source() {
    asks(&["aws s3 mv notes s3://b/notes --recursive", "rclone move notes remote:b", "gsutil mv notes gs://b"]);
    passes(&["aws s3 cp notes s3://b/notes --recursive", "aws s3 mv dist s3://b/ --recursive"]);
    passes(&["rclone move notes remote:b --include '*.log'", "rclone move --dry-run notes remote:b"]);
}
