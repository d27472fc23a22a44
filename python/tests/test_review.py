"""The review page in headless Chromium, from an unmarked recording to a checked list."""

import csv
import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

LABEL = "<b>call</b>"
# The page opens on so many seconds, beside an axis of so many pixels. An arrow key moves it.
SHOWN, AXIS, STEP = 10, 64, 4


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def spans(path):
    return [(float(row["start"]), float(row["end"])) for row in rows(path)]


def is_among(span, others):
    return any(start <= sum(span) / 2 <= end for start, end in others)


@pytest.fixture
def page(binary, command, tmp_path):
    chromium = shutil.which("chromium")
    if not chromium and "SIGDET" not in os.environ:
        pytest.skip("install Chromium")
    command("simulate", "recording", "-o", tmp_path, "--seconds", 120)
    review = [binary, "review", "train.wav", "-o", "work", "--no-browser"]
    server = subprocess.Popen(review, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    with server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=chromium or "chromium")
            page, faults = browser.new_page(), []
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: faults.append(message.text))
            page.goto(server.stdout.readline().strip())
            yield page
            assert not faults
        finally:
            server.kill()


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def drag(page, first, times):
    """From one time to another, in a view that starts at `first`."""
    box = page.locator("#view").bounding_box()
    start, end = (box["x"] + AXIS + (box["width"] - AXIS) * (own - first) / SHOWN for own in times)
    page.mouse.move(start, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(end, box["y"] + 200, steps=3)
    page.mouse.up()
    settle(page)


def train(page, rounds):
    page.click("#train")
    expect(page.locator("#stage")).to_contain_text("looking for more events", timeout=60_000)
    expect(page.locator("#rounds tbody tr")).to_have_count(rounds, timeout=300_000)
    settle(page)


def check(page, button, count, truth):
    """Answers as the true marks would, from the time that the page shows."""
    page.click(button)
    for _ in range(count):
        settle(page)
        minutes, seconds = re.search(r"at (?:(\d+):)?([\d.]+)", page.inner_text("#asked")).groups()
        start = 60 * int(minutes or 0) + float(seconds)
        page.keyboard.press("y" if is_among((start, start + 0.1), truth) else "n")
    settle(page)


def test_from_an_unmarked_recording_to_a_checked_list(page, tmp_path):
    truth, work = spans(tmp_path / "train.csv"), tmp_path / "work"
    expect(page.locator("#train")).to_be_disabled()
    page.fill("#label", LABEL)
    page.keyboard.press("Enter")
    first = 0
    for start, end in truth[:5]:
        while end > first + SHOWN - 1:
            page.keyboard.press("ArrowRight")
            first += STEP
        drag(page, first, (start, end))
    with page.expect_response(re.compile("items")):
        page.keyboard.press("Z")
    settle(page)
    assert len(rows(work / "marks.csv")) == 4

    # A closed tab loses nothing.
    page.reload()
    expect(page.locator("#kinds td").nth(1)).to_have_text(LABEL)
    assert all(is_among(span, truth) for span in spans(work / "marks.csv"))
    page.select_option("#marked", "start")
    train(page, 1)
    check(page, "#teach", 9, truth)
    page.keyboard.press("z")
    settle(page)
    assert len(rows(work / "verdicts.csv")) == 8
    with page.expect_response(re.compile("sound")):
        page.keyboard.press(" ")
    train(page, 2)

    before = page.inner_text("output")
    page.locator("[type=range]").press("End")
    settle(page)
    assert page.inner_text("output") != before
    page.click(".reset")
    expect(page.locator("output")).to_have_text(before)
    check(page, "#measure", 6, truth)
    expect(page.locator("#measured")).to_contain_text(re.compile(r"Precision \d+% \(95%: \d+% to"))
    assert [len(rows(work / name)) for name in ("verdicts.csv", "sample.csv")] == [8, 6]

    found = spans(work / "events.csv")
    hits = sum(is_among(span, truth) for span in found)
    assert 2 * hits / (len(found) + len(truth)) > 0.85
    assert {row["label"] for row in rows(work / "events.csv")} == {LABEL}
    expect(page.locator("#error")).to_be_hidden()
