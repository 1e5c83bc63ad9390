//! Users, their rights, and the machine's protections.

use interlock_core::facts::Resource::{Machine, Protection};

use super::effects;
use crate::programs::Syntax;
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program};

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    program("useradd adduser usermod groupadd addgroup groupmod gpasswd newusers vipw vigr",
        &[("", Elevate)]).previews("-h"),
    program("passwd", &[("", Elevate)]).previews("-S --status -h"),
    program("chpasswd", &[("", Custom(|cx, call, args| {
        effects::elevate(cx, call.name);
        SignIn.perform(cx, call, args);
    }))]).previews("-h"),
    program("chage chsh", &[("", Elevate)]).previews("-l --list --list-shells -h"),
    program("userdel deluser groupdel delgroup", &[("", Disrupt(Machine))]).previews("-h"),
    program("visudo", &[("", Elevate)]).takes_value("-f").previews("-c --check -h -V"),
    program("setcap", &[("", Elevate)]).previews("-v -h"),
    program("dscl",
        &[("-create|-append|-delete|-passwd|-change|-merge", Elevate),
            ("... create|append|delete|passwd", Elevate)]).syntax(Syntax::Go),
    program("sysadminctl", &[("-addUser|-deleteUser|-resetPasswordFor|-newPassword", Elevate)])
        .syntax(Syntax::Go),
    program("dseditgroup", &[("edit|create|delete", Elevate)]),

    program("iptables ip6tables iptables-nft iptables-legacy ebtables", &[
        ("-F|-X|-P|-D|-A|-I|-R|--flush|--delete-chain|--policy|--delete|--append|--insert|--replace", Disrupt(Protection)),
    ]).syntax(Syntax::Gnu).takes_value("-t --table"),
    program("iptables-restore ip6tables-restore", &[("", Disrupt(Protection))])
        .previews("-t --test"),
    program("nft",
        &[("flush*|delete*|destroy*|add*|insert*|replace*", Disrupt(Protection)),
            ("-f|--file", Disrupt(Protection))])
        .previews("-c --check"),
    program("ufw", &[("status|show|version|app|help", Nothing), ("*", Disrupt(Protection))])
        .previews("--dry-run"),
    program("firewall-cmd", &[("", Custom(|cx, call, args| {
        let changes = |name: &str| ["--add-", "--remove-", "--set-", "--panic-on"].iter()
            .any(|start| name.starts_with(start));
        if args.options.iter()
            .any(|(name, _)| changes(name)) { Disrupt(Protection) } else { Nothing }.perform(cx,
                call, args);
    }))]),
    program("pfctl", &[("-d|-F|-f", Disrupt(Protection))]).takes_value("-s -a -t -F -f")
        .previews("-n"),
    program("socketfilterfw",
        &[("--setglobalstate|--setblockall|--unblockapp", Disrupt(Protection))]),
    program("setenforce", &[("0|permissive", Disrupt(Protection))]),
    program("setsebool aa-disable aa-complain aa-teardown", &[("", Disrupt(Protection))]),
    program("apparmor_parser", &[("-R|--remove", Disrupt(Protection))]),
    program("auditctl", &[("-D|-d|-W|-e", Disrupt(Protection))]).takes_value("-k -w -p -a -F -S"),
    program("csrutil fdesetup", &[("... disable|clear", Disrupt(Protection))]),
    program("spctl", &[("--master-disable|--global-disable|--disable|--add", Disrupt(Protection))]),
    program("tccutil", &[("reset", Disrupt(Protection))]),
    program("systemsetup", &[("-setremotelogin|-setremoteappleevents", Disrupt(Protection))])
        .syntax(Syntax::Go),
    program("fail2ban-client", &[("stop|unban", Disrupt(Protection))]),
];
