"""Word lists for titles, tags and names, in English, Russian, German, Spanish and Chinese."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


ENGLISH = word_set("""
a about above across after along again against all already also although always am an and another any anything are
aren't around as at be because been before being below between both but by can can't cannot could couldn't did
didn't do does doesn't doing don't down during each either else etc even ever every everything few for from further
had hadn't has hasn't have haven't having he her here hers him his how however i i'd i'll i'm i've if in inside
instead into is isn't it its itself just let may me might more most much must mustn't my neither never no nor not
nothing now of off on once only onto or other otherwise our ours out over own per please rather same shall she
should shouldn't since so some something still such than that the their theirs them then there these they they're
this those though through to too under unless until up upon us very via vs was wasn't we we'd we'll we're we've were
weren't what when whenever where whether which while who whom whose why will with within without won't would
wouldn't yet you you'll you're your yours
""")
GERMAN = word_set("""
aber alle allen als am an auch auf aus bei beim bis da damit dann das dass dem den denn der des die diese diesem
diesen dieser dieses doch dort durch ein eine einem einen einer eines er es für gegen haben hat hatte hier ich ihr
ihre im immer in ins ist jede jeden jeder kann kein keine keinen können mit muss müssen nach nicht nie niemals noch
nur ob oder ohne schon sehr sein seine seit sich sie sind soll sollen sondern sonst statt über um und uns unser
unsere unter vom von vor waren wegen weil wenn werden wie wir wird wurde wurden zu zum zur zwischen
""")
_RUSSIAN = word_set("""
а без более бы был была были было быть в вам вас ведь весь во вот все всё всегда всех вы где да даже для до его ее
её если есть еще ещё же за здесь и из из-за или им иначе их к как каждый ко когда который которая которые кто ли
либо между меня мне может можно мы на над надо нам нас наш наша наши не нельзя нет ни никогда но ну нужно о об он
она они оно от очень перед по под после потому поэтому при про с со так также там тем то того тоже только тут ты у
уже чем через что чтобы эта эти это этого этом этот я
""")
_SPANISH = word_set("""
a al algo ante antes aquí así aunque cada como cómo con cual cuando de debe deben del desde después donde dos
durante el él ella ellos en entre es esa ese eso esta está están estas este esto estos fue ha hacia han hasta hay la
las le les lo los más mi muy ni no nos nuestra nuestro nunca o otra otro para pero por porque puede que qué se ser
si sí siempre sin sino sobre solo son su sus también tiene todas todo todos tras un una unas unos y ya yo
""")
STOP_WORDS = ENGLISH | GERMAN | _RUSSIAN | _SPANISH

BEFORE_VERBS = word_set(
    "i we you he she they it never always also don't doesn't not must should can will cannot that which"
)
AFTER_VERBS = word_set("the a an our its their every each my any it them us me out up")

CALENDAR = word_set("""
monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun january february march april
may june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec today
yesterday tomorrow montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz mai juni juli
oktober dezember heute gestern lunes martes miércoles jueves viernes sábado domingo hoy ayer сегодня вчера завтра
""")

# Verbs, adjectives and nouns too general to say what a note is about.
NOT_TOPICS = word_set("""
actual add agree allow apply ask assume avoid back bad become begin best better big break bring broke broken built
call came case catch cause change check choose chose chosen clean clear come common consider contain correct
correction create current day decide decision default delete depend different directly disable done drop due early
easy edit empty enable end enough ensure entire exact example exist expect extra fact fail false far fast faster
feel find fine first fix follow force found full gave get give given go goes gone good got gotcha great half handle
happen hard help high hit hold hour idea ignore important include insight keep kept kind know large last late later
latest lead learn least leave left less lesson like little live long longer look lose lost lot low made main make
many matter mean meet million minute month move need new next nice note number often okay old one open part pass
people pick place point prefer pretty previous problem put quick ran reach read real reason remember remove replace
require rest result return right rule run said save say second see seem send sent set several short show silent
simple single skip slow slower small start stay stop sure switch take talk tell thank thing think third three time
told took touch treat true try turn twice two four five six ten update use user using usual wait want way week well
went whole work worse write written wrong wrote year sit elsewhere info feat chore random dockerfile makefile readme
amount anyone arrive available backwards cheap cheaper critical entire everyone extra final fyi global internal
likes local manual nobody normal original owns personal public quarter quiet recent round safe secure someone
special stale strict til total unsafe wherever whatever whoever полностью всего год день использовать используем
используй новый раз решили время должен должны будет работает benutzen gibt jahr neue neuen nutzen tag verwenden
woche año día hacer nueva nuevo usa usamos usar vez decidimos primera
""")

# Subjects of software work. The relation model reads these.
TOPICS = word_set("""
accessibility alert analytics api architecture audit auth authentication authorization backend backup benchmark
billing branch browser budget build bundle cache caching cdn certificate changelog checkout ci cli cluster compiler
compliance concurrency config configuration container contract cookie cors cron css csv customer dashboard database
deadlock debugging dependency deploy deployment design dns docs documentation email embedding encoding encryption
eviction export fixture formatting frontend gateway gdpr hiring hook html http i18n idempotency incident index
infrastructure invoice json jwt latency ledger license lint linting llm localization lock lockfile log logging login
marketing meeting memory metric migration mobile mock monitoring monorepo naming network notification oauth
observability on-call onboarding orm outage pagination parser password payment performance permission pipeline
pricing privacy proxy query queue refactoring refund release replica replication retention retry review roadmap
rollback routing scheduler schema sdk search secret security serialization session sharding signature sql ssh ssl
sso staging storage subscription sync tenant test testing thread timeout timestamp timezone tls token tracing
transaction ui unicode upload utc ux validation vendor versioning vpn webhook websocket worker xml yaml база
безопасность бэкап деплой индекс кэш кеш логи миграция миграции очередь платежи релиз сборка тесты токен datenbank
sicherheit rechnung zahlung caché despliegue factura migración migraciones pagos pruebas seguridad
缓存 数据库 部署 测试 迁移 日志 支付 安全 性能 接口 配置 权限 队列 索引 监控 发布 前端 后端 订单 认证 备份 超时
事务 架构 依赖 构建 时区 集群 网关 搜索 账单 文档 登录 密钥 证书 容器 内存 并发 重试 告警 预算 客户 会议 论文
项目 审计 生产环境 表结构 回滚 脚本 组件 服务 用户 库存 退款 金额 消息 线程 分支 版本 代码 文件 网络 存储 模型
数据 团队 合同 招聘 设计 异常
""")

# Those of them that nobody would look up alone.
VAGUE_TOPICS = word_set("""
api architecture branch build ci cli config configuration contract customer design docs documentation html http index
dependency email export lock mobile naming query release sdk signature sync upload validation
json log meeting memory review search session test testing thread ui ux 文件 代码 数据 用户 服务 项目 版本 团队 设计
""")
# Subjects of a personal vault that mean something else in a text about code.
EVERYDAY_TOPICS = word_set("""
album alert archive article book branch budget category city clipping company conference container contract cookie
daily dashboard design draft episode event family game garden genre habit health history home inbox index journal
library log media meeting memory monthly movie music network photo pipeline podcast post product project quote
reading recipe reference resource review search session source storage task template thread token travel tree trip
video weekly worker writing
""")
# Words of any text about code, which tell no two of them apart.
CODE_WORDS = word_set("""
action app application available base behavior behaviour call class code command common component data define
directory docs eg entry error etc explicit feature field file folder full function handling helper ie implement
implementation instead internal issue item js level lib library line list logic md method mode module name object
option output package path pattern per project proper py readme relevant repo repository root rs script separate
shared source specific src standard step string support system tool top ts tsx type value version via
accessed anymore correctly detail explicitly focus instruction multiple properly provide section
""")
KEYWORDS = word_set("""
abstract assert async await bool boolean class const def else enum except export extends false final float fn func
import impl int interface let mut new nil none null pragma private pub public raise return self static str struct
throw true try tuple type undefined unsafe var void yield
""")
# Written with a capital, but no name that deserves a note.
NOT_NAMES = word_set("""
african american arabic asian british chinese christmas czech danish dutch easter english european finnish french
german greek hebrew hindi indian internet irish italian japanese korean latin markdown norwegian polish portuguese
russian spanish swedish swiss thai turkish ukrainian unicode unix vietnamese dr mr mrs ms prof fixme todo wip tbd
asap imo tldr lgtm nb psa eod xxx hack caution danger beware forbidden unauthorized unreleased traceback fatal
url gui rfc cleanup worktree eastern western pacific celsius fahrenheit
""")
# First names that are also words, or end like one.
FIRST_NAMES = word_set("""
amber april bill bob carol dawn drew faith frank grace grant hope iris ivy jack joy june lily mark max pat ray rob
rich robin rose ruby sandy sue victor christian damian fabian florian gillian killian lillian maximilian sebastian
""")

_PRODUCT_NAMES = """
Airflow Alembic Algolia Android Angular Ansible Apache ArgoCD Astro Auth0 AWS Azure Babel Bash Bazel BigQuery
Bitbucket Bun C# C++ Caddy Cargo Cassandra Celery Chrome CircleCI Claude Claude_Code ClickHouse Cloudflare
CloudFront CMake CockroachDB Codex Confluence Cypress Dart Datadog dbt Debian Deno Discord Django Docker
Docker_Compose DuckDB DynamoDB EC2 Elasticsearch Electron Elixir Envoy esbuild ESLint Excel Express FastAPI Fastify
Figma Firebase Firefox Flask Flutter Flyway GCP Git GitHub GitHub_Actions GitLab Go Google_Cloud Gradle Grafana
GraphQL gRPC Gunicorn HAProxy Helm Heroku Hibernate Homebrew HubSpot iOS Istio Java JavaScript Jenkins Jest Jira
Jupyter Kafka Keycloak Kibana Kotlin Kubernetes Lambda Laravel Linear Linux macOS MariaDB Maven Memcached MinIO
MongoDB mypy MySQL NATS Neo4j NestJS Netlify Next.js nginx Node Node.js Notion npm NumPy Nuxt Obsidian Okta OpenAI
OpenAPI OpenSearch OpenSSL OpenTelemetry Oracle PagerDuty pandas PayPal PgBouncer PHP Playwright pnpm Poetry
Postgres PostgreSQL Prettier Prisma Prometheus Protobuf Pulumi Pydantic pytest Python PyTorch RabbitMQ Rails RDS
React React_Native Redis Redshift Redux Ruby Ruff Rust S3 Safari Salesforce Scala Selenium SendGrid Sentry Shopify
Sidekiq Slack Snowflake Spark Spring_Boot SQLAlchemy SQLite SQS Storybook Stripe Supabase Svelte Swift systemd
Tailwind Temporal TensorFlow Terraform Traefik Twilio TypeScript Ubuntu Vercel Vim Vite Vitest VS_Code Vue webpack
Windows WordPress Xcode Yarn Zendesk Zod
"""
# By lowercase name, so that "postgres" and "Postgres" link to one note. The trained models read these.
PRODUCTS = {name.lower(): name for name in (word.replace("_", " ") for word in _PRODUCT_NAMES.split())}
