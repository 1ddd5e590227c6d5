"""Of a laptop's many addresses, the one to hand out is the room's."""

from types import SimpleNamespace

import pytest

from descentlab.api.addresses import room_urls
from descentlab.api.serving import greeting
from descentlab.api.settings import Settings

WINDOWS_WIFI = "Intel(R) Wi-Fi 6 AX201 160MHz"
WINDOWS_CABLE = "Realtek PCIe GbE Family Controller"
HOTSPOT = "Microsoft Wi-Fi Direct Virtual Adapter #2"
NOT_THE_ROOM = [
    "VMware Virtual Ethernet Adapter for VMnet8",
    "VirtualBox Host-Only Ethernet Adapter",
    "Hyper-V Virtual Ethernet Adapter",
    "Cisco AnyConnect Secure Mobility Client Virtual Miniport Adapter for Windows x64",
    "PANGP Virtual Ethernet Adapter",
    "TAP-Windows Adapter V9",
    "WireGuard Tunnel",
    "A name that nobody foresaw",
    *["bridge100", "vmenet0", "utun4", "ppp0", "ipsec0", "feth1234"],
    *["docker0", "br-5f2c", "virbr0", "vmnet8", "tun0", "tailscale0", "cscotun0"],
]


@pytest.fixture
def interfaces(monkeypatch):
    def have(addresses):
        adapters = [
            SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=("::1", 0, 0)), SimpleNamespace(ip=ip)])
            for name, ip in {"lo": "127.0.0.1", **addresses}.items()
        ]
        monkeypatch.setattr("ifaddr.get_adapters", lambda: adapters)
        return room_urls(Settings(classroom=True, port=81))

    return have


@pytest.mark.parametrize("room", [WINDOWS_WIFI, WINDOWS_CABLE, HOTSPOT, "en0", "en7", "wlp3s0", "eth0"])
@pytest.mark.parametrize("address", ["192.168.0.7", "100.64.0.7"])  # A campus's may be no private one.
def test_virtual_machines_tunnels_and_bridges_come_last(interfaces, room, address):
    others = {name: f"10.0.{number}.1" for number, name in enumerate(NOT_THE_ROOM)}
    urls = interfaces(others | {room: address})
    assert (urls[0], len(urls)) == (f"http://{address}:81", len(others) + 1)


@pytest.mark.parametrize(
    ("wifi", "cable"), [(WINDOWS_WIFI, WINDOWS_CABLE), ("en0", "en7"), ("wlan0", "eth0")]
)
def test_wifi_comes_before_a_cable_unless_it_has_no_network(interfaces, wifi, cable):
    assert interfaces({cable: "10.0.0.7", wifi: "192.168.0.7"})[0] == "http://192.168.0.7:81"
    assert interfaces({wifi: "169.254.3.4", cable: "10.0.0.7"})[0] == "http://10.0.0.7:81"


def test_the_address_is_announced_only_where_it_can_be_known(interfaces):
    interfaces({"docker0": "172.17.0.1", "wlan0": "192.168.0.7"})
    assert "Students open http://192.168.0.7:81." in greeting(Settings(classroom=True, port=81))[1]
    assert room_urls(Settings(classroom=True, in_container=True)) == []
    assert room_urls(Settings(classroom=True, public_url="https://lab.example/")) == ["https://lab.example"]
