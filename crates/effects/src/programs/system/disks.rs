//! Formatting, partitioning and mounting. Listing passes, and so does work on an image file.

use interlock_core::facts::{Place, Resource};

use crate::context::Context;
use crate::files;
use crate::files::{Follow, MatchKind};
use crate::lang::shell;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program, run_generic};
use crate::programs::{Args, Invocation, launch};
use crate::value::{AbsPath, SymStr, holes};

/// Devices that hold nothing of their own.
const VIRTUAL_DEVICES: &[&str] = &[
    "loop", "ram", "zram", "shm/", "null", "zero", "random", "urandom", "stdin", "fd/",
];

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("mke2fs mkfs.ext*", &[("", Custom(wipe))])
        .takes_value("-t -T -L -U -b -d -E -O -m -i -I -N -M").previews("-n -V"),
    program("mkfs mkfs.[!e]* mkfs.erofs mkfs.exfat newfs* mkswap mkdosfs mkntfs mkexfatfs",
        &[("", Custom(wipe))])
        .takes_value("-t -L -U -n -b -s --type --label --uuid --rootdir").previews("-N --dry-run"),
    program("wipefs", &[("-a|--all|-o|--offset", Custom(wipe))])
        .takes_value("-o -t -O --offset --types --output").previews("-n --no-act -h"),
    program("blkdiscard pvcreate nwipe", &[("", Custom(wipe))])
        .takes_value("-o -l -p --offset --length").previews("-h"),
    program("badblocks", &[("-w", Custom(wipe))]).takes_value("-o -i -b -c"),
    program("fdisk gdisk cfdisk", &[("", Custom(partition))])
        .previews("-l --list -x --list-details -s -h -V"),
    program("sfdisk", &[("--delete", Custom(wipe)), ("", Custom(partition))])
        .previews("-l --list -d --dump -J --json -s --show-size -F --list-free -V --verify -g -n \
             --no-act -h"),
    program("parted", &[
        ("... mklabel|mktable|rm|mkfs", Custom(wipe)),
        ("... mkpart|resizepart|set|toggle|name|rescue", Custom(alter)),
        ("... p|print|align-check|help", Nothing),
        ("", Custom(partition)),
    ]).takes_value("-a --align").previews("-l --list -h"),
    program("sgdisk", &[
        ("-Z|-z|-o|-d|-R|-l|--zap-all|--zap|--clear|--delete|--replicate|--load-backup",
            Custom(wipe)),
        ("-n|-N|-t|-c|-g|-G|-e|--new|--largest-new|--typecode|--change-name|--mbrtogpt",
            Custom(alter)),
    ])
        .takes_value("-d -n -N -t -c -i -b -l --delete --new --typecode --change-name --info \
             --backup").previews("-P --pretend"),
    program("cryptsetup", &[
        ("luksformat|erase|lukserase", Custom(wipe)),
        ("lukskillslot|luksremovekey|lukschangekey|luksaddkey|luksheaderrestore|reencrypt|resize",
            Custom(alter)),
        ("luksdump --dump-master-key|--dump-volume-key", PrintToken),
    ]).takes_value("-c -s -h -d --type --cipher --key-size --hash --key-file"),
    program("hdparm",
        &[("--security-erase|--security-erase-enhanced|--trim-sector-ranges|--write-sector",
            Custom(wipe))]),
    program("nvme", &[("format|sanitize|delete-ns|write-zeroes|write", Custom(wipe))]),
    program("mdadm",
        &[("--zero-superblock|-C|--create", Custom(wipe)),
            ("-S|--stop|-f|--fail|-r|--remove|-G|--grow", Custom(alter))]),
    program("resize2fs ntfsresize", &[("", Custom(alter))]).previews("-P --info --no-action"),
    program("lvremove vgremove pvremove lvreduce vgreduce", &[("", Destroy(Resource::Volume))])
        .previews("-t --test -h"),
    program("lvm",
        &[("lv*|vg*|pv*", Custom(|cx, call, _| launch::run_child(cx, call.name, call.args)))]),
    program("dmsetup", &[("remove|remove_all|wipe_table", Destroy(Resource::Volume))]),
    program("zfs", &[("destroy|rollback", Destroy(Resource::Volume))]).previews("-n"),
    program("zpool",
        &[("create|labelclear", Custom(wipe)),
            ("destroy|remove|detach|offline", Destroy(Resource::Volume))]).previews("-n"),
    program("btrfs", &[("su*|d* del*|rem*", Destroy(Resource::Volume))]),
    program("diskutil", &[
        ("erasedisk|erasevolume|zerodisk|randomdisk|secureerase|reformat|partitiondisk",
            Destroy(Resource::Disk)),
        ("apfs|ap deletecontainer|erasevolume", Destroy(Resource::Disk)),
        ("apfs|ap|cs|corestorage delete*", Destroy(Resource::Volume)),
        ("resizevolume|splitpartition|mergepartitions", Destroy(Resource::Volume)),
    ]),
    program("tmutil",
        &[("delete*|thinlocalsnapshots", Destroy(Resource::Data)),
            ("disable", Disrupt(Resource::Protection))]),
    program("mount umount", &[("-a|--all", Disrupt(Resource::Machine)), ("", Custom(mount))])
        .takes_value("-t -o -O -L -U --types --options").previews("--fake -h"),
    program("swapoff", &[("", Disrupt(Resource::Machine))]).previews("-h"),
];

fn is_disk(path: &AbsPath) -> bool {
    path.inside_literal("/dev").is_some_and(|device| {
        !VIRTUAL_DEVICES
            .iter()
            .any(|stand_in| device.starts_with(stand_in))
    })
}

fn wipe(cx: &mut Context, call: &Invocation, args: &Args) {
    change(cx, call, args, Resource::Disk);
}

fn alter(cx: &mut Context, call: &Invocation, args: &Args) {
    change(cx, call, args, Resource::Volume);
}

/// Given its answers, a partition editor writes a new table. Without them it waits, and no hook
/// sees what is typed.
fn partition(cx: &mut Context, call: &Invocation, args: &Args) {
    let answers = shell::stdin(cx);
    let only_looks = |answer: &SymStr| ["p", "q", "print", "quit"].contains(&answer.as_str());
    if answers.is_empty() {
        alter(cx, call, args);
    } else if answers.split_whitespace().all(only_looks) {
        run_generic(cx, call);
    } else {
        wipe(cx, call, args);
    }
}

fn change(cx: &mut Context, call: &Invocation, args: &Args, loss: Resource) {
    let mut disks: Vec<AbsPath> = Vec::new();
    // One table serves many programs, so a disk counts even where it reads as an option's value.
    for word in call
        .args
        .iter()
        .map(|word| word.rsplit('=').next().unwrap_or(word))
    {
        let resolved = files::locate(cx, word, Follow::Target)
            .into_iter()
            .map(|file| file.path);
        disks.extend(
            files::absolute(cx, word)
                .into_iter()
                .chain(resolved)
                .find(is_disk),
        );
    }
    for disk in disks.iter() {
        cx.recorder.destroy(loss, disk.as_text());
    }
    if disks.is_empty() {
        for operand in args.operands.iter() {
            if files::locate(cx, operand, Follow::Target)
                .iter()
                .any(|file| file.match_kind == MatchKind::Unknown)
            {
                cx.recorder.destroy(Resource::Volume, &call.line());
            } else {
                files::edit(cx, operand);
            }
        }
    }
    shell::print(cx, holes::OUTPUT);
}

/// A mount changes what paths mean, which is of no account only inside the project and temp
/// folders.
fn mount(cx: &mut Context, call: &Invocation, args: &Args) {
    let files = args
        .operands
        .iter()
        .flat_map(|operand| files::locate(cx, operand, Follow::Target))
        .collect::<Vec<_>>();
    let is_contained = files
        .iter()
        .all(|file| matches!(files::place_of(cx, file), Place::Scratch | Place::Project));
    if is_contained {
        Nothing
    } else {
        Disrupt(Resource::Machine)
    }
    .perform(cx, call, args);
}
