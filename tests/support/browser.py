"""Headless Chromium, from the PATH."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        pytest.skip("Chromium is not on the PATH; install it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, "--disable-sync"])
        try:
            yield browser
        finally:
            browser.close()


def show_report(page, path):
    """Open a health report, and wait until its graph has come to rest."""
    page.goto(path.as_uri())
    page.wait_for_selector("#graph[data-settled]", timeout=120_000)
