from urllib.parse import unquote

import pytest

from mnemo.health.findings import Finding, Repair
from mnemo.health.html import render_html
from mnemo.health.report import Network, Node, Report, Stats
from tests.support.browser import chromium, show_report

MARKUP = '<img src=x onerror="document.title=1"> & {{7*7}}'
CLOSER = "</script><script>document.title=1</script><!--"
PAINTED = """() => {
  const canvas = document.getElementById("graph");
  return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, world):
    """Opens a report, and in the end checks that the page raised no error and asked for nothing."""
    page, trouble, path = browser.new_page(), [], world.base / "report.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text) if message.type == "error" else None)
    page.on("request", lambda request: trouble.append(request.url) if request.url != path.as_uri() else None)

    def opened(report=None):
        if report:
            path.write_text(render_html(report), encoding="utf-8")
        else:
            world.run("health", "--format", "html", "--output", path)
        show_report(page, path)
        return page

    yield opened
    page.close()
    assert trouble == []


def report_of(root, titles, findings, edges=()):
    nodes = [Node(f"{title}.md", title, None, 1) for title in titles]
    stats = Stats({titles[0]: len(titles)}, {"2020-01": len(titles)}, [(nodes[0].path, 1)], len(edges))
    return Report(root, len(nodes), findings, stats, lambda: Network(nodes, list(edges)))


def test_a_vaults_findings_link_into_obsidian(world, show):
    vault = world.make_vault({"Café & 100%.md": "[[Hub]] [[Hubb]]", "Hub.md": "Text", "Alone.md": "Other text"})
    page = show()
    assert page.locator("#findings li").count() == len(world.json("health")["findings"])
    page.click("[data-filter=check][value=unresolved]")
    address = page.get_attribute("#findings a", "href")
    assert unquote(address) == f"obsidian://open?path={vault / 'Café & 100%.md'}"
    assert "&" not in address
    assert page.evaluate(PAINTED)


def test_an_empty_vault(world, show):
    world.make_vault()
    assert show().inner_text("#none") == "Nothing needs your attention."


@pytest.mark.parametrize("title", [MARKUP, CLOSER])
def test_markup_stays_text(world, show, title):
    finding = Finding("orphan", "error", f"{title}.md", title, title, others=(f"{title} 2.md",))
    page = show(report_of(world.base / MARKUP, [title, "Not Unicode \udcff"], [finding], [(0, 1)]))
    page.fill("#find-note", title)
    page.click("#findings summary")
    page.wait_for_selector("#findings details a")

    assert page.title() == f"{MARKUP}: vault health"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.inner_text("#findings li").count(title) == 4
    assert page.inner_text("#picked a") == page.inner_text("#by-type .bar span") == title
    page.fill("#find-note", "Not Unicode")
    assert page.inner_text("#picked a").startswith("Not Unicode")


def test_filters_and_the_graph_at_6000_notes(world, show):
    titles = [f"Note {number}" for number in range(6000)]
    findings = [Finding("secret", "error", "Note 7.md", "Schlüssel", "remove it", repair=Repair(print))]
    findings += (Finding("stale", "warning", f"{title}.md", "old", "review it") for title in titles)
    page = show(report_of(world.base, titles, findings, [(n, n // 8) for n in range(1, 5000)]))

    def shown():
        return page.inner_text("#shown"), page.locator("#findings li").count()

    assert shown() == ("6,001, worst first", 50)
    page.click("#more")
    assert shown()[1] == 100
    page.click("[data-filter=severity][value=warning]")
    assert shown() == ("6,000 of 6,001", 50)
    page.fill("#search", "SCHLUSSEL")
    assert shown() == ("0 of 6,001", 0)
    page.click("[data-filter=severity][value=warning]")
    assert shown() == ("1 of 6,001", 1)
    page.click("#clear")
    page.click("[data-filter=fixable]")
    assert shown() == ("1 of 6,001", 1)

    page.click("#clear")
    page.fill("#find-note", "note 7")  # which brings it to the middle
    page.click("#clear")
    page.click("#graph")
    assert (page.inner_text("#picked a"), shown()) == ("Note 7", ("2 of 6,001", 2))


def test_it_follows_the_colour_scheme_and_fits_a_phone(world, show):
    page = show(report_of(world.base, ["x" * 200], [Finding("orphan", "info", "x" * 200 + ".md", "alone", "link it")]))
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
