"""Credentials that can be told by their shape alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemo.masking.spans import Span, compiled, matches
from mnemo.masking.values import is_generated


class TokenFormat(NamedTuple):
    kind: str
    prefixes: tuple[str, ...]  # Literal text; the pattern is compiled only when one of them occurs.
    rest: str  # What follows the prefix. If it has a group, only that is secret.


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=_-]"
_HEX = "[0-9a-fA-F]"

# Every repeat that something must follow is bounded, which keeps matching linear.
_TABLE = (
    ("1password", "ops_eyJ", f"{_BASE64}{{40,}}"),
    ("adobe", "p8e-", f"{_URLSAFE}{{32,}}"),
    ("age", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("airtable", "pat", rf"{_ALNUM}{{14}}\.{_HEX}{{60,}}"),
    ("alibaba", "LTAI", f"{_ALNUM}{{12,}}"),
    ("anthropic", "sk-ant-", f"{_URLSAFE}{{16,}}"),
    ("artifactory", "AKCp cmVmdGtu", f"{_ALNUM}{{50,}}"),
    ("atlassian", "ATATT3 ATCTT3 ATBB", f"{_BASE64}{{24,}}"),
    ("aws", "AKIA ASIA ABIA ACCA", "(?![A-Z]{17})[A-Z0-9]{16,}"),
    ("aws-bedrock", "ABSK", f"{_BASE64}{{60,}}"),
    ("brevo", "xkeysib- xsmtpsib-", f"{_URLSAFE}{{40,}}"),
    ("buildkite", "bkua_ bkct_", f"{_ALNUM}{{36,}}"),
    ("circleci", "CCIPAT_ CCIPRJ_", f"{_URLSAFE}{{40,}}"),
    ("clojars", "CLOJARS_", f"{_ALNUM}{{50,}}"),
    ("crates-io", "cio", f"{_ALNUM}{{32,}}"),
    ("databricks", "dapi", rf"{_HEX}{{32,}}(?:-\d)?"),
    ("digitalocean", "dop_v1_ doo_v1_ dor_v1_", f"{_ALNUM}{{40,}}"),
    ("docker", "dckr_pat_ dckr_oat_", f"{_URLSAFE}{{20,}}"),
    ("doppler", "dp.pt. dp.st. dp.sa. dp.ct.", rf"(?:[\w-]{{1,35}}\.)?{_ALNUM}{{36,}}"),
    ("dropbox", "sl.", rf"(?:u\.)?{_URLSAFE}{{100,}}"),
    ("duffel", "duffel_live_ duffel_test_", f"{_URLSAFE}{{36,}}"),
    ("dynatrace", "dt0c01.", rf"{_ALNUM}{{24}}\.{_ALNUM}{{60,}}"),
    ("easypost", "EZAK EZTK", f"{_ALNUM}{{50,}}"),
    ("elevenlabs", "sk_", f"{_ALNUM}{{32,}}"),
    ("facebook", "EAA", f"{_ALNUM}{{80,}}"),
    ("figma", "figd_", f"{_URLSAFE}{{30,}}"),
    ("fireworks", "fw_", f"{_ALNUM}{{24,}}"),
    ("fly", "fo1_ fm1r_ fm1a_ fm2_", f"{_BASE64}{{40,}}"),
    ("github", "ghp_ gho_ ghu_ ghs_ ghr_", f"{_ALNUM}{{20,}}"),
    ("github", "github_pat_", "[A-Za-z0-9_]{30,}"),
    ("gitlab", "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- GR1348941", rf"{_URLSAFE}{{18,}}(?:\.\w\w\.\w+)?"),
    ("google", "AIza", f"{_URLSAFE}{{30,}}"),
    ("google-oauth", "GOCSPX- ya29. 1//0", rf"(?:[a-z]\.)?{_URLSAFE}{{24,}}"),
    ("grafana", "glsa_ glc_ eyJrIjoi", f"{_BASE64}{{32,}}"),
    ("groq", "gsk_", f"{_ALNUM}{{40,}}"),
    ("heroku", "HRKU-", f"{_URLSAFE}{{30,}}"),
    ("hubspot", "pat-na1- pat-na2- pat-eu1-", "[0-9a-f-]{36,}"),
    ("huggingface", "hf_ api_org_", f"{_ALNUM}{{30,}}"),
    ("jwt", "eyJ", rf"{_URLSAFE}{{7,8000}}+={{0,2}}\.(?:[\w=-]{{2,}}|(?=\.\w))(?:\.\.?[\w=+-]+){{0,3}}"),
    ("langsmith", "lsv2_pt_ lsv2_sk_", "[A-Za-z0-9_]{32,}"),
    ("linear", "lin_api_ lin_oauth_", f"{_ALNUM}{{32,}}"),
    ("mailgun", "key-", f"[0-9a-z]{{32}}(?!{_URLSAFE})"),
    ("mapbox", "sk.eyJ", rf"{_URLSAFE}{{20,}}(?:\.{_URLSAFE}+)?"),
    ("neon", "napi_", f"{_ALNUM}{{48,}}"),
    ("netlify", "nfp_", f"{_ALNUM}{{32,}}"),
    ("new-relic", "NRAK- NRII- NRAA-", f"{_URLSAFE}{{24,}}"),
    ("notion", "ntn_ secret_", f"{_ALNUM}{{40,}}"),
    ("npm", "npm_", f"{_ALNUM}{{30,}}"),
    ("nuget", "oy2", "[a-z0-9]{43,}"),
    ("nvidia", "nvapi-", f"{_URLSAFE}{{40,}}"),
    ("openai", "sk-", f"{_URLSAFE}{{20,}}"),
    ("perplexity", "pplx-", f"{_ALNUM}{{40,}}"),
    ("pinecone", "pcsk_", "[A-Za-z0-9_]{40,}"),
    ("planetscale", "pscale_tkn_ pscale_pw_ pscale_oauth_", f"{_URLSAFE}{{30,}}"),
    ("posthog", "phx_", f"{_ALNUM}{{36,}}"),
    ("postman", "PMAK-", f"{_URLSAFE}{{50,}}"),
    ("prefect", "pnu_ pnb_", f"{_ALNUM}{{36,}}"),
    ("pulumi", "pul-", f"{_HEX}{{40,}}"),
    ("pypi", "pypi-Ag", f"{_URLSAFE}{{30,}}"),
    ("render", "rnd_", f"{_ALNUM}{{24,}}"),
    ("replicate", "r8_", f"{_ALNUM}{{32,}}"),
    ("resend", "re_", f"{_ALNUM}{{8}}_{_ALNUM}{{24,}}"),
    ("rubygems", "rubygems_", f"{_HEX}{{48,}}"),
    ("runpod", "rpa_", f"{_ALNUM}{{40,}}"),
    ("sendgrid", "SG.", rf"{_URLSAFE}{{16,32}}\.{_URLSAFE}{{16,}}"),
    ("sentry", "sntrys_ sntryu_", f"{_BASE64}{{40,}}"),
    ("shippo", "shippo_live_ shippo_test_", f"{_HEX}{{40,}}"),
    ("shopify", "shpat_ shpca_ shppa_ shpss_", f"{_ALNUM}{{32,}}"),
    ("slack", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp-", "[A-Za-z0-9%-]{12,}"),
    ("sonar", "squ_ sqp_ sqa_", f"{_HEX}{{40,}}"),
    ("sourcegraph", "sgp_", "[A-Za-z0-9_]{40,}"),
    ("square", "sq0atp- sq0csp-", f"{_URLSAFE}{{22,}}"),
    ("square", "EAAA", f"{_URLSAFE}{{60,}}"),
    ("stripe", "sk_live_ sk_test_ rk_live_ rk_test_", f"{_ALNUM}{{10,}}"),
    ("stripe-webhook", "whsec_", "[A-Za-z0-9+/=]{20,}"),
    ("supabase", "sbp_ sb_secret_", f"{_URLSAFE}{{28,}}"),
    ("tailscale", "tskey-", f"{_URLSAFE}{{20,}}"),
    ("tavily", "tvly-", f"{_URLSAFE}{{32,}}"),
    ("twilio", "SK", f"{_HEX}{{32,}}"),
    ("vault", "hvs. hvb. hvr.", f"{_URLSAFE}{{24,}}"),
    ("vercel", "vercel_blob_rw_ vcp_ vck_", "[A-Za-z0-9_]{24,}"),
    ("xai", "xai-", f"{_ALNUM}{{40,}}"),
    ("yandex", "AQVN y0_", f"{_URLSAFE}{{35,}}"),
    ("discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", rf"(\d{{1,24}}/{_URLSAFE}{{20,}})"),
    ("slack-webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})"),
    ("teams-webhook", "webhook.office.com/webhook outlook.office.com/webhook", r"(?:b2)?/([\w@/-]{40,})"),
    ("zapier-webhook", "hooks.zapier.com/hooks/catch/", r"(\d{1,12}/\w{5,})"),
)
FORMATS = tuple(TokenFormat(kind, tuple(prefixes.split()), rest) for kind, prefixes, rest in _TABLE)

# Formats whose fixed part is in the middle: (kind, that part, the whole pattern).
INFIX_FORMATS = (
    ("azure", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    ("discord", ".G", r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}"),
    ("mailchimp", "-us", r"[0-9a-f]{32}-us\d{1,2}\b"),
    ("telegram", ":AA", r"\d{8,11}:AA[\w-]{30,}"),
    ("terraform", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}"),
)

_PREFIXES = tuple((prefix, form) for form in FORMATS for prefix in form.prefixes)
# Over half of them have an underscore, and most texts' long words have none.
_PLAIN_PREFIXES = tuple(pair for pair in _PREFIXES if "_" not in pair[0])


def find_tokens(text: str, long_words: str) -> Iterator[Span]:
    """The tokens in `text`. Only formats whose fixed part is among its `long_words` are tried."""
    for prefix, form in _PREFIXES if "_" in long_words else _PLAIN_PREFIXES:
        if prefix not in long_words:
            continue
        # A token starts a word; an escaped line end or a percent code before it does not count as a letter.
        start = rf"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{{2}})){re.escape(prefix)}"
        for match in matches(text, text, prefix, start + form.rest):
            if is_generated(text[match.start() + len(prefix) : match.end()]):
                yield form.kind, *match.span(match.re.groups)
    for kind, infix, pattern in INFIX_FORMATS:
        if infix in long_words:
            yield from ((kind, *match.span()) for match in compiled(f"(?a){pattern}").finditer(text))
