"""`record` of a real Haskell program, and the commands that add a further census to its run."""

import json
import shlex
import shutil
import subprocess

import pytest

from viewer.data import load
from viewer.data.analysis.live import focus
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.analysis.stacks.code import procedures
from viewer.data.findings.advice import advise

#: A census comes only while Haskell code runs, so each step computes for a while.
SHOP = """import Control.Monad
import Data.IORef
import System.CPUTime
import System.Environment

data Order = Order !Int Order | NoOrder
data Page = Page !Int Page | NoPage

remember :: Int -> Order -> Order
remember n orders = if n == 0 then orders else remember (n - 1) $! Order n orders

render :: Int -> Page -> Page
render n pages = if n == 0 then pages else render (n - 1) $! Page n pages

main :: IO ()
main = do
  [steps] <- map read <$> getArgs
  (orders, pages) <- (,) <$> newIORef NoOrder <*> (newIORef $! render 5000 NoPage)
  forM_ [1 .. steps :: Integer] $ \\step -> do
    modifyIORef' orders (remember 2000)
    let spin = getCPUTime >>= \\now -> when (now < step * 10 ^ 10) spin in spin
  Order order _ <- readIORef orders
  Page page _ <- readIORef pages
  print (order + page)
"""


@pytest.fixture
def shop(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("Main.hs", SHOP)
    if not shutil.which("ghc"):
        pytest.skip("needs GHC")
    subprocess.run(["ghc", "-v0", "-prof", "-fprof-auto-top", "-rtsopts", "Main.hs", "-o", "shop"], check=True)
    return "./shop"


def selecting(run, name):
    return Selection().choose(Subject("procedure", name, procedures(run).unique_name.index(name)))


def test_a_leak_is_found_and_one_command_adds_the_types_of_a_procedure(shop, heapglass, tmp_path):
    assert heapglass("record", "-o", "out", "--no-open", "--interval", "20ms", "--", shop, 40)[0] == 0
    finding = json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]
    assert (finding["kind"], finding["subject"], finding["place"]) == ("leak", "remember", "Main.hs:10")
    assert finding["next_step"].endswith("heapglass record --add-to out -- ./shop +RTS -hr -hcremember")

    with load("out") as run:
        commands = [advise(run, "types_of_procedure", name).flags for name in ("remember", "render")]
    commands.append(commands[0].replace("-hy -hcremember", "-hc -hyPage"))
    for command in commands:  # The program fails unless it gets the recording's argument.
        assert heapglass("record", "--no-open", *shlex.split(command)[2:])[0] == 0

    with load("out") as run:
        for name, made, not_made in (("remember", "Order", "Page"), ("render", "Page", "Order")):
            types = focus.listed_grouping(run, selecting(run, name))
            assert (made in types.names, not_made in types.names) == (True, False)
            assert types.census.track == focus.main_grouping(run).census.track
        assert focus.series_with(run, Selection().choose(Subject("type", "Page")), "procedure").filter == "-hyPage"
        assert focus.main_grouping(run).census.filter is None
    assert json.loads(heapglass("summary", "out", "--json")[1])["findings"][0]["subject"] == "remember"

    with (tmp_path / "shop").open("ab") as executable:
        executable.write(b"built anew")
    status, _, errors = heapglass("record", *shlex.split(commands[0])[2:])
    assert (status, "is not the build" in errors) == (2, True)


def test_only_a_recording_can_be_added_to(heapglass, tmp_path):
    status, _, errors = heapglass("record", "--add-to", tmp_path, "--", "./shop")
    assert (status, "takes a folder that `record` has filled" in errors) == (2, True)
