//! A small network in namespaces of its own, which touches no real card and ends with its test.
//!
//! ```text
//! a 10.0.1.2 ─┬─ 10.0.1.1 router 10.0.2.1 ─── 10.0.2.2 c
//! b 10.0.1.3 ─┘
//! ```

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// The one group that the router forwards.
pub const GROUP: &str = "239.1.2.3";

/// Not every kernel routes multicast, so nftables does it, and counts down the TTL as a router would.
const SET_UP: &str = r#"
mount -t tmpfs none /run
ip netns add router
ip netns exec router sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'
for net in 1 2; do
    ip -n router link add net$net up type bridge mcast_snooping 0
    ip -n router address add 10.0.$net.1/24 dev net$net
done
host() {
    ip netns add $1
    ip -n $1 link set lo up
    ip -n $1 link add eth0 type veth peer name to-$1 netns router
    ip -n router link set to-$1 master net$2 up
    ip -n $1 address add 10.0.$2.$3/24 dev eth0
    ip -n $1 link set eth0 up
    ip -n $1 route add default via 10.0.$2.1
}
host a 1 2; host b 1 3; host c 2 2
ip netns exec router nft -f - <<END
table ip routing {
    chain groups {
        type filter hook prerouting priority 0
        iifname net1 ip daddr $GROUP ip ttl > 1 dup to $GROUP device net2
        iifname net2 ip daddr $GROUP ip ttl > 1 dup to $GROUP device net1
    }
}
END
for second in 1 2 3 4 5; do
    ip -all netns exec ip -brief link show up | grep -q ' DOWN ' || break
    sleep 1
done
echo ready
read until_the_test_ends
"#;

pub struct Lab(Child);

impl Lab {
    pub fn new() -> Self {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--net", "--mount", "sh", "-ec", SET_UP]).env("GROUP", GROUP);
        // Debian keeps nft off an ordinary user's path.
        unshare.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(holder.stdout.take().unwrap()).lines().next();
        assert!(said.is_some(), "these tests need user namespaces, iproute2 and nftables");
        Self(holder)
    }

    /// The same command, on one of the hosts.
    pub fn on(&self, host: &str, command: &Command) -> Command {
        let mut entered = Command::new("nsenter");
        entered.args(["--user", "--mount", "--preserve-credentials", "--target", &self.0.id().to_string()]);
        entered.args(command.get_current_dir().map(|folder| format!("--wd={}", folder.display())));
        entered.args(["ip", "netns", "exec", host]).arg(command.get_program()).args(command.get_args());
        entered
    }
}

impl Drop for Lab {
    /// Waiting closes the holder's input, which ends it.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}
