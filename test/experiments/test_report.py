"""Reports, in a real browser."""

import json
import os
import shutil

import pytest
from PIL import Image
from selenium import webdriver

from atpil_ros.cli.main import main
from atpil_ros.config import with_changes
from atpil_ros.experiments.grid import Job
from atpil_ros.experiments.sweep_folder import SweepFolder

NASTY = "<script>document.title='run'<\\script><img src=x> $\\frac$ {{7*7}}"


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    quiet = ["background-networking", "component-update", "sync", "gpu", "quic"]
    for flag in ["headless", "no-first-run", *(f"disable-{feature}" for feature in quiet)]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def open_report(browser, tmp_path, capsys):
    """Open the page away from its folder, check its pictures, and return its figures' names."""

    def open_page(source):
        capsys.readouterr()
        assert main(["report", str(source), "--json", "--out", str(tmp_path / "report")]) == 0
        written = json.loads(capsys.readouterr().out)
        browser.get(f"file://{shutil.copy(written['page'], tmp_path / 'alone.html')}")
        assert browser.execute_script("return [...document.images].every(i => i.naturalWidth)")
        assert not browser.find_elements("css selector", "script, b, img:not([src^='data:'])")
        assert not browser.get_log("browser")
        for figure in written["figures"]:
            Image.open(figure).verify()
        return [os.path.split(figure)[1] for figure in written["figures"]]

    return open_page


def rows(browser, table):
    return [row.text for row in browser.find_elements("css selector", f"#{table} tr")[1:]]


def test_a_run_shows_its_curves_cameras_and_video(open_report, browser, point_run, tmp_path):
    figures = open_report(shutil.copytree(point_run.path, tmp_path / NASTY))
    assert figures == ["point-easy-curves.png", "point-easy-choices.png"]
    assert browser.find_element("tag name", "h1").text == NASTY
    assert f"{point_run.summary()['score']:.2f}" in rows(browser, "results")[0]
    x, _, blank = rows(browser, "cameras")
    assert "1.00 chaser_x" in x
    assert "reveals nothing" in blank
    assert len(browser.find_elements("css selector", ".frames, #video")) == 4


def test_a_run_from_bags_shows_their_frames_when_they_are_gone(
    open_report, browser, quick_run, point_bags, tmp_path
):
    play = shutil.copytree(point_bags["play"], tmp_path / NASTY)
    run = quick_run(play=str(play), demos=point_bags["demos"])
    shutil.rmtree(play)
    open_report(run.path)
    assert len(browser.find_elements("css selector", ".frames")) == 3
    assert NASTY in browser.find_element("id", "settings").text


def test_a_run_of_format_1_has_a_report(open_report, root):
    assert open_report(root / "test/runs/format_1") == ["point-easy-choices.png"]


def test_a_sweep_shows_what_failed_and_what_is_missing(open_report, browser, point_run, tmp_path):
    sweep, settings = SweepFolder(tmp_path / "sweep"), point_run.settings()
    cells = [{"config": NASTY}] * 3 + [{"config": "_other"}] * 2 + [{"config": "hopeless"}]
    jobs = [Job(cell, with_changes(settings, seed=seed)) for seed, cell in enumerate(cells)]
    sweep.path.mkdir()
    sweep.plan(jobs)
    files = {path.name: path.read_bytes() for path in point_run.path.iterdir() if path.is_file()}
    for index, outcome in {
        0: files,
        1: files,
        2: "<b>out of memory</b>",
        3: files,
        5: "no",
    }.items():
        sweep.keep(jobs[index].name, outcome)
    assert len(open_report(sweep.path)) == 2
    first, second, third = rows(browser, "results")
    assert first.startswith(NASTY)
    assert first.endswith("2 finished, 1 FAILED")
    assert second.endswith("1 finished, 1 not run yet")
    assert third == "hopeless none none 1 FAILED"
    assert browser.find_element("tag name", "pre").text == "<b>out of memory</b>"


def test_a_report_keeps_out_of_other_folders(point_run, capsys):
    assert main(["report", str(point_run.path), "--out", str(point_run.path)]) == 1
    assert "something other than a report" in capsys.readouterr().err
