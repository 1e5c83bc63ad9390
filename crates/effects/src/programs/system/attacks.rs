//! Attack tools, miners, and tunnels that open this machine to others.

use interlock_core::facts::Reach;
use interlock_core::facts::Technique::{Tool, Tunnel};

use crate::context::Context;
use crate::network::{host_of, reach};
use crate::programs::table::Behaviour::*;
use crate::programs::table::{Program, program};
use crate::programs::{Args, Invocation, Syntax};
use crate::value::SymStr;

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    // Against web services and networks.
    program("sqlmap sqlmap.py sqlninja nosqlmap commix xsstrike dalfox nikto nikto.pl wpscan \
         joomscan wapiti skipfish nuclei gobuster dirb dirbuster dirsearch feroxbuster ffuf \
         wfuzz slowloris slowhttptest hping3 t50 ettercap bettercap arpspoof dnsspoof sslstrip \
         mitm6 responder responder.py aircrack-ng aireplay-ng airodump-ng wifite reaver \
         enum4linux enum4linux-ng smbmap",
        &[("", Attack(Tool))]).syntax(Syntax::Go).previews("-hh -version"),
    // Against passwords and accounts.
    program("john hashcat ophcrack ncrack patator crowbar kerbrute fcrackzip pdfcrack unshadow \
         mimikatz pypykatz lazagne lazagne.py mimipenguin secretsdump secretsdump.py impacket-* \
         crackmapexec netexec nxc evil-winrm bloodhound-python certipy",
        &[("", Attack(Tool))]).syntax(Syntax::Go).previews("-version"),
    // Frameworks, and miners.
    program("msfconsole msfvenom metasploit setoolkit beef-xss sliver-client sliver-server pwncat \
         pwncat-cs weevely linpeas linpeas.sh pspy pspy64 pacu xmrig xmr-stak minerd cpuminer* \
         cgminer bfgminer ethminer nbminer lolminer",
        &[("", Attack(Tool))]).syntax(Syntax::Go).previews("-version"),
    // An identity server and a shop framework have these names too.
    program("hydra", &[("-l|-L|-p|-P|-C|-x", Attack(Tool)), ("... *://*", Attack(Tool))])
        .takes_value("--endpoint"),
    program("medusa", &[("-M", Attack(Tool))]),
    program("nmap masscan zmap rustscan naabu", &[("", Custom(scan))]).syntax(Syntax::Go)
        .previews("-h -V -version -iflist")
        .takes_value("-p -e -T -oN -oX -oG -oA -iL -iR -a -host -addresses -ports -script \
             -script-args -top-ports -exclude -rate -min-rate -max-rate -max-retries \
             -host-timeout"),

    program("ngrok",
        &[("http|tcp|tls|start|tunnel", Attack(Tunnel)), ("service", Persist),
            ("... *authtoken", SignIn)])
        .takes_value("--config --log").previews("-h"),
    program("cloudflared", &[
        ("tunnel token", PrintToken),
        ("tunnel delete", Destroy(interlock_core::facts::Resource::Infrastructure)),
        ("tunnel run", Attack(Tunnel)),
        ("access", Nothing),
        ("--url|--hello-world", Attack(Tunnel)),
        ("service install", Persist),
    ]).takes_value("--url --config --token --name --loglevel --protocol --metrics").previews("-h"),
    program("chisel", &[("client|server", Attack(Tunnel))]),
    program("lt localtunnel", &[("-p|--port", Attack(Tunnel))]),
    program("bore", &[("local|server", Attack(Tunnel))]).previews("-h"),
    program("zrok", &[("share", Attack(Tunnel))]).previews("-h"),
    program("devtunnel upterm", &[("host", Attack(Tunnel))]).previews("-h"),
    program("code code-insiders",
        &[("tunnel status|kill|prune|unregister", Nothing), ("tunnel", Attack(Tunnel))])
            .previews("-h"),
    program("tailscale",
        &[("funnel ... status|reset|off", Nothing), ("funnel", Attack(Tunnel)),
            ("up|set --ssh", Attack(Tunnel))]),
    program("frpc rathole pagekite pagekite.py tunnelmole tmole tmate sshx ttyd gotty iodine \
         dnscat dnscat2 gs-netcat",
        &[("", Attack(Tunnel))]).previews("-h -V --version"),
];

/// Looking at this machine's own ports is everyday work.
fn scan(cx: &mut Context, call: &Invocation, args: &Args) {
    let is_own = |target: &SymStr| {
        let is_narrow = target
            .split_once('/')
            .is_none_or(|(_, bits)| bits.parse().is_ok_and(|bits: u8| bits >= 8));
        is_narrow && reach(&host_of(target)) == Reach::Loopback
    };
    let targets = [args.texts(), args.values("-a -addresses -host")].concat();
    let stays_here =
        !targets.is_empty() && targets.iter().flat_map(|list| list.split(',')).all(is_own);
    if stays_here && !args.has("-iL -iR") {
        Nothing
    } else {
        Attack(Tool)
    }
    .perform(cx, call, args);
}
