"""Make references/health-report.png from a made-up vault.

python -m scripts.maintenance.picture_health_report
"""

import datetime
import os
import random
import tempfile
from pathlib import Path

from tests.support.browser import chromium, show_report
from tests.support.world import CHECKOUT, World, clean_environment

TODAY = datetime.date(2027, 1, 9)
TOPICS = {
    "Billing": "invoices refunds coupons receipts payouts taxes",
    "Search": "synonyms rankings facets shards queries",
    "Deploys": "rollbacks canaries migrations images flags",
    "Postgres": "indexes replicas backups locks vacuums partitions",
    "Checkout": "carts addresses wallets vouchers",
    "Mobile app": "notifications builds crashes",
    "On call": "alerts runbooks dashboards handovers",
}
CLAIMS = (
    "{} are logged for a year",
    "{} need a second review",
    "Why {} slow down at night",
    "How we test {}",
    "{} differ in staging",
    "Who owns {}",
    "What {} cost us",
)
TYPES = ["atom"] * 6 + ["molecule"] * 2 + ["source"]


def note(type_name: str, topic: str, age: int, body: str, links: list[str], reviewed: bool = True) -> str:
    head = f"type: {type_name}\ntags: [{topic.lower().replace(' ', '-')}]\ndate: {TODAY - datetime.timedelta(age)}\n"
    head += f"reviewed: {TODAY}\n" * reviewed
    return f"---\n{head}---\n\n{body}\n\n## Links\n" + "".join(f"- [[{link}]]\n" for link in links)


def demonstration_vault() -> dict[str, str]:
    chance, files = random.Random(4), {}
    for topic, subjects in TOPICS.items():
        moc, earlier = f"MOC — {topic}", []
        elsewhere = [name.removesuffix(".md") for name in files]
        for subject in subjects.split():
            for claim in CLAIMS:
                type_name, title = chance.choice(TYPES), claim.format(subject).capitalize()
                links = [moc] * (chance.random() > 0.05) + chance.sample(
                    earlier, min(len(earlier), chance.randrange(2))
                )
                links += chance.sample(elsewhere, bool(elsewhere) and chance.random() < 0.15)
                age, name = int(700 * chance.random() ** 1.6), f"{type_name.title()} — {title}"
                files[f"{name}.md"] = note(type_name, topic, age, f"{title}.", links, chance.random() > 0.1)
                earlier.append(name)
        listed = [name for name in earlier if chance.random() > 0.08]
        files[f"{moc}.md"] = note("moc", topic, 700, f"All about {topic}.", listed)
    return files | {
        "Release plan.md": "---\ntags: [plan\n---\nShip [[MOC — Checkout]] first, then [[MOC — Biling]].\n",
        "Staging.md": "Connect to postgres://shop:" + "Tq7vXw2pLk9z@db.example.com/shop. See [[MOC — Postgres]].\n",
        "Roadmap.md": "Next: [[MOC — Search]], [[Gift cards]] and [[Postgres]].\n",
        "Roadmap (Conflicted copy laptop 202701080900).md": "Next: [[MOC — Search]] and [[Gift cards]].\n",
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        world = World(Path(folder).resolve())
        os.environ.clear()
        os.environ.update(clean_environment(world.base), MNEMO_TODAY=TODAY.isoformat())
        world.make_vault(demonstration_vault())
        report = world.base / "report.html"
        world.run("health", "--format", "html", "--output", report, cwd=world.home)
        page = browser.new_page(viewport={"width": 1200, "height": 960})
        show_report(page, report)
        page.screenshot(path=CHECKOUT / "references" / "health-report.png")


if __name__ == "__main__":
    main()
