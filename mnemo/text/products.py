"""The products that mnemo knows by name, and how to tell one from the ordinary word that it is named after."""

from mnemo.text import lexicon
from mnemo.text.lexicon import word_set

# The trained models read `lexicon.PRODUCTS`. These can be added to without retraining.
_MORE = """
.NET ActiveMQ ActiveRecord Adyen Airtable Akamai Alpine Anthropic Apollo AppArmor Arduino Argo_CD Asana ASP.NET
asyncio Athena Aurora Axios Axum Bedrock Biome Black Blazor Blender Bootstrap Braintree Buildkite Bundler CentOS Ceph
Certbot ChatGPT Chromium Clang Clerk Clippy Clojure Cloud_Run CloudFormation CloudWatch CocoaPods Codecov Cognito
Conda Consul containerd Copilot CoreDNS CouchDB Cucumber CUDA curl Cursor Cython Dagster Databricks Debezium
Dependabot DigitalOcean Docusaurus Doxygen Drizzle Dropbox Drupal EKS ElastiCache Emacs Entity_Framework Erlang
etcd Expo F# Fargate Fastlane Fastly Fedora FFmpeg Firestore Flink Fluentd Fly.io FreeBSD Gatsby GCC Gemini Gin
Gitea GitHub_Pages GitLab_CI GKE Gmail Godot golangci-lint Google_Docs Google_Drive Google_Sheets GoReleaser Hadoop
Haskell Hasura Hetzner Home_Assistant Hono htmx httpx Hugging_Face Hugo Husky ImageMagick InfluxDB IntelliJ Intercom
Jackson Jaeger Jekyll Jetpack_Compose Jinja jq jQuery JUnit Keras Kinesis Knex kubectl Kustomize LangChain
LaunchDarkly Liquibase LLVM Lodash Logstash Loki Looker Lua Lucene Mailchimp Mailgun Make Matplotlib Meilisearch
Mermaid Meson Metabase Microsoft_Teams MkDocs Mocha Mockito Mongoose MSBuild MSTest MSVC Neovim New_Relic Ninja Nix
NixOS Nomad NuGet NUnit Nx OCaml Ollama OpenShift OpenTofu Opsgenie Outlook Packer Perl Phoenix Pinecone pip Podman
Polars PostCSS Postfix PostGIS PostHog Postman Power_BI PowerShell Preact Puma Puppeteer PyCharm Pylint PyPI Pyright
Qdrant QEMU Qt Quarkus Raspberry_Pi React_Query React_Router Remix Renovate reqwest ripgrep RocksDB Rollup RSpec
rsync RuboCop RxJS Sass scikit-learn SciPy Segment SELinux Sequelize Serde SharePoint Snyk Solr SonarQube Sphinx
Splunk Spring SQL_Server Strapi SvelteKit SwiftUI Symfony Tableau Tailscale TanStack_Query Tauri TeamCity Telegram
Testcontainers TestFlight TimescaleDB tmux Tokio Tomcat tox Trello Trino tRPC Turborepo TypeORM Unity uv Uvicorn
Vagrant Valgrind Valkey Varnish Vault Visual_Studio VMware WebAssembly WebKit WhatsApp WireGuard WPF WSL xUnit Zapier
ZFS Zig ZooKeeper Zoom zsh Zustand
"""
_INFORMAL = {
    "amazon s3": "S3",
    "aws lambda": "Lambda",
    "docker-compose": "Docker Compose",
    "dotnet": ".NET",
    "github action": "GitHub Actions",
    "windows forms": "Windows Forms",
    "golang": "Go",
    "jinja2": "Jinja",
    "k8s": "Kubernetes",
    "mongo": "MongoDB",
    "next": "Next.js",
    "nextjs": "Next.js",
    "node": "Node.js",
    "nodejs": "Node.js",
    "otel": "OpenTelemetry",
    "python3": "Python",
    "sqlite3": "SQLite",
    "tailwind css": "Tailwind",
    "tailwindcss": "Tailwind",
    "vscode": "VS Code",
    "vue.js": "Vue",
    "wasm": "WebAssembly",
}
# By every lower-case spelling.
NAMES = (
    lexicon.PRODUCTS | {name.lower().replace("_", " "): name.replace("_", " ") for name in _MORE.split()} | _INFORMAL
)

# Words that may open any sentence, so that even a capital there shows nothing.
OFTEN_WORDS = word_set("""
alpine black bootstrap clerk cursor excel express gin go hibernate lambda linear make next ninja node notion outlook
poetry remix renovate rollup segment spark spring swift temporal unity vault zoom
""")
# Those of them that also name buttons, seasons and classes, so that a capital never shows enough.
OFTEN_CAPITALISED = word_set("black cursor make next segment spring zoom")
# Words in lower case, products with a capital.
ALSO_WORDS = OFTEN_WORDS | word_set("""
angular apache aurora babel bedrock biome blender bun bundler caddy cargo celery chrome confluence consul cucumber
cypress dart discord drizzle electron envoy expo flask flutter helm husky intercom jest mermaid mocha nomad obsidian
oracle packer phoenix postman prettier puma rails react ruby rust safari sentry slack snowflake sphinx stripe svelte
tableau telegram vagrant varnish windows yarn
""")
# Those that a hurried hand leaves in lower case, and that after "on", "with" or "to" are seldom anything else.
SELDOM_WORDS = word_set("""
angular apache babel biome bun caddy cargo celery chrome confluence cypress discord drizzle electron envoy flask
flutter helm jest mocha obsidian prettier rails react ruby rust safari sentry slack snowflake stripe svelte telegram
windows yarn
""")
ALSO_PEOPLE = word_set("apollo athena aurora cassandra hugo jackson jenkins loki phoenix ruby")

# The next words that show a product to be meant, in any letter case.
SHOWN_BY = {
    name: word_set(words)
    for name, words in {
        "bun": "install run test add",
        "cargo": "build test check clippy run fmt nextest publish workspace features",
        "celery": "task tasks worker workers beat queue",
        "chrome": "extension devtools",
        "express": "middleware app server router route routes",
        "flask": "app route routes blueprint",
        "go": "mod vet generate fmt module modules toolchain compiler binary struct structs",
        "helm": "chart charts install upgrade values release template",
        "jest": "test tests mock mocks config",
        "lambda": "cold timeout layer layers",
        "make": "lint install",
        "node": "lts",
        "poetry": "install lock add run",
        "prettier": "config plugin formats",
        "rails": "app console migration migrations",
        "react": "component components hook hooks app",
        "rust": "crate crates toolchain compiler code",
        "slack": "channel bot webhook message alerts thread",
        "spark": "job jobs cluster executor executors",
        "spring": "bean beans security context",
        "stripe": "webhook webhooks api checkout sends key keys",
        "temporal": "workflow workflows",
        "yarn": "install add workspace workspaces",
    }.items()
}
# Those that a bare number follows as a version: "node 22", but not "next 5" or "make 3".
NUMBERED = word_set("angular node rails react windows")

_SAME_TAG = {"postgresql": "postgres", "c++": "cpp", "c#": "csharp", "f#": "fsharp", ".net": "dotnet"}


def tag_for(spelling: str) -> str:
    lower = spelling.lower()
    return _SAME_TAG.get(lower) or lower.replace(".", "").replace(" ", "-")
