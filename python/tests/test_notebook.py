"""What a real kernel puts into a notebook, and what Chromium makes of that without the kernel."""

import html
import os
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support import EXAMPLES, saved_in

CELLS = [
    "import fusionscope, jax; from support import *; x = jax.numpy.ones(8)",
    "fusionscope.show(EXAMPLES / 'attention')",
    "kept = fusionscope.compare(one_kernel, two_kernels, x)",
]


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-dev-shm-usage"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1300,1700"]
    for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    # Without a path, Selenium would download a driver.
    service = webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")
    with webdriver.Chrome(options, service) as driver:
        yield driver


def test_two_viewers_in_one_notebook_work_and_give_nothing_away(browser, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    frames = [output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})]
    assert len(frames) == 2
    everything = nbformat.writes(notebook).encode() + b"".join(saved_in(html.unescape(it)) for it in frames)
    for secret in [b"A secret recipe", bytes(EXAMPLES.parents[1]), bytes(Path.cwd())]:
        assert secret not in everything

    def wait_for(selector, words):
        find = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(browser, 60).until(lambda _: words in browser.execute_script(find, selector), words)

    page = Path("notebook.html").absolute()
    page.write_text('<meta charset="utf-8">' + "".join(frames))
    browser.get(page.as_uri())
    browser.switch_to.frame(0)
    wait_for("footer", "49 steps")
    browser.find_element(By.CSS_SELECTOR, "canvas[role=application]").send_keys(Keys.END)
    wait_for("footer", "step 49 of 49")
    # Only the worker can read another file.
    browser.find_element(By.CSS_SELECTOR, "input[type=file]").send_keys(
        str(EXAMPLES / "layer-norm/dump.txt.gz")
    )
    wait_for("footer", "107 steps")
    browser.switch_to.parent_frame()
    browser.switch_to.frame(1)
    wait_for("[aria-label=Details]", "B launches one kernel more than A")
    assert browser.current_url == page.as_uri()
