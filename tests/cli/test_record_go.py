"""`record` of a real Go program that serves net/http/pprof: started by it, by a script, or running already."""

import json
import os
import shutil
import socket
import subprocess

import pytest

from tests.support import alone, one
from viewer.data import load
from viewer.data.errors import UsageError
from viewer.recording.pprof_port import Endpoint

#: It leaks a step for each heap profile, however busy the machine is, and ends after as many as its argument says.
SHOP = """package main

import ("fmt"; "net"; "net/http"; _ "net/http/pprof"; "os"; "runtime"; "strconv"; "sync/atomic"; "time")

var kept [][]byte

func remember() {
	for i := 0; i < 8; i++ {
		kept = append(kept, make([]byte, 1<<20))
	}
}

func main() {
	steps, _ := strconv.Atoi(os.Args[1])
	var visits int32
	shop, _ := net.Listen("tcp", "127.0.0.1:0")
	go http.Serve(shop, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		atomic.AddInt32(&visits, 1)
		fmt.Fprint(w, "Welcome")
	}))
	asked := make(chan bool, 100)
	debug, _ := net.Listen("tcp", "127.0.0.1:0")
	go http.Serve(debug, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.DefaultServeMux.ServeHTTP(w, r)
		if r.URL.Path == "/debug/pprof/goroutine" {
			asked <- true
		}
	}))
	fmt.Println(debug.Addr(), shop.Addr())
	for i := 0; i < steps; i++ {
		switch os.Getenv("WORK") {
		case "":
			remember()
		case "fetch":
			fetch(shop.Addr())
		}
		<-asked
	}
	fmt.Println(atomic.LoadInt32(&visits) <= 1)
	os.Exit(3)
}

func fetch(address net.Addr) {
	for i := 0; i < 40; i++ {
		http.Get("http://" + address.String())
	}
}

// If nobody asks for its profiles, the test must fail and not hang.
func init() {
	time.AfterFunc(5*time.Minute, func() { os.Exit(9) })
}

// Go 1.19 ignores the rate in GODEBUG.
func init() {
	if os.Getenv("WORK") == "fetch" {
		runtime.MemProfileRate = 1024
	}
}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    if not shutil.which("go"):
        pytest.skip("needs Go")
    folder = tmp_path_factory.mktemp("go")
    (folder / "main.go").write_text(SHOP)
    subprocess.run(["go", "build", "-ldflags=-s -w", "-o", "shop", "main.go"], cwd=folder, check=True)
    return folder / "shop"


@pytest.fixture
def idle_shop(shop):
    """A running program that never collects, its address of pprof, and that of its own pages."""
    settings = os.environ | {"GODEBUG": "gctrace=1", "WORK": "none", "GOGC": "off"}
    with subprocess.Popen([shop, "9999"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=settings) as process:
        yield process, *process.stdout.readline().decode().split()
        process.kill()


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")  # It must not be used.


@pytest.mark.parametrize("by_script", [False, True])
def test_its_port_is_found_and_a_leak_is_located(shop, write, heapglass, tmp_path, by_script):
    write("start.sh", f'#!/bin/sh\n{shop} "$@"\n').chmod(0o755)
    done = alone(
        "record", "-o", "out", "--no-open", "--interval", "50ms", "--", "./start.sh" if by_script else shop, 10
    )
    assert (done.returncode, done.stdout.split()[2:]) == (3, [b"true"])
    assert [line for line in done.stderr.splitlines() if not line.startswith(b"heapglass: ")] == []
    finding = json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "main.remember", "main.go:9")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("out/*.pprof")} == {0o600}
    with load(next(tmp_path.glob("out/*log"))) as run:
        assert one(run, "SELECT count(DISTINCT time) FROM census") >= 9
        assert one(run, "SELECT count(*) FROM goroutines") > 0


def test_responses_that_are_never_closed_are_blamed_on_the_line_that_fetches_them(shop, heapglass, monkeypatch):
    monkeypatch.setenv("WORK", "fetch")
    heapglass("record", "-o", "out", "--no-open", "--interval", "100ms", "--", shop, 10)
    finding = json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]
    line = SHOP[: SHOP.index("http.Get")].count("\n") + 1
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "main.fetch", f"main.go:{line}")
    assert "Close every response's Body" in finding["next_step"]


@pytest.mark.parametrize("forces", [False, True])
@pytest.mark.parametrize("named_by", ["--pid", "--url"])
def test_a_running_program_is_made_to_collect_only_if_asked(idle_shop, heapglass, tmp_path, named_by, forces):
    process, address, _ = idle_shop
    target = process.pid if named_by == "--pid" else f"http://me:hunter2@{address}/debug/pprof/heap"
    timing = ["--for", "300ms", "--interval", "50ms", *["--by", "procedure"] * forces]
    status, _, errors = heapglass("record", named_by, target, *timing, "-o", "out", "--no-open")
    assert (status, process.poll(), "hunter2" in errors) == (0, None, False)
    process.kill()
    heaps, goroutines = (len(list(tmp_path.glob(f"out/*.{kind}-*.pprof"))) for kind in ("heap", "goroutine"))
    assert (process.stderr.read().count(b"(forced)"), heaps) == ((goroutines, goroutines) if forces else (0, 1))


def test_a_page_that_is_not_pprof_is_refused(idle_shop, heapglass, tmp_path):
    status, _, errors = heapglass("record", "--url", idle_shop[2], "--for", "1s")
    assert (status, "is not the index" in errors, list(tmp_path.iterdir())) == (2, True, [])


def test_an_address_at_which_nothing_listens_is_refused(heapglass):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, _, errors = heapglass("record", "--url", f"127.0.0.1:{unused.getsockname()[1]}", "--for", "1s")
    assert (status, "cannot be reached: connection refused" in errors) == (2, True)


@pytest.mark.parametrize(
    ("url", "index"),
    [
        ("localhost:6060", "http://localhost:6060/debug/pprof/"),
        ("http://[::1]:6060/debug/pprof/heap?gc=1", "http://[::1]:6060/debug/pprof/"),
        ("https://me:secret@localhost/admin/debug/pprof", "https://localhost:443/admin/debug/pprof/"),
        ("http://localhost/admin/", "http://localhost:80/admin/debug/pprof/"),
    ],
)
def test_an_address_stands_for_its_index_of_profiles(url, index):
    assert str(Endpoint.of_url(url)) == index


@pytest.mark.parametrize("url", ["", "file:///etc/hosts", "localhost:port", "http://[::1"])
def test_what_is_no_web_address_is_refused(url):
    with pytest.raises(UsageError, match="--url takes an address"):
        Endpoint.of_url(url)
