"""Classes of words that play the same part in a sentence, so that the router generalises from one to the rest."""

from mnemo.text.lexicon import word_set

_CLASSES = {
    "DO": """
        add append apply bump change check clean commit convert copy create delete deploy disable draft enable explain
        extract find fix generate give implement install list look make merge move open print pull push rebase
        refactor regenerate remove rename replace rerun restart revert rewrite run send show split start summarise
        summarize swap tell try undo update write добавь запусти исправь покажи поправь посмотри проверь сделай удали
        напиши переименуй обнови ändere füge lösche mach schau schreib starte zeig añade arregla borra cambia ejecuta
        haz revisa muéstrame глянь найди открой перепиши объясни убери поменяй перезапусти откати закоммить скинь
        прогони давай prüf prüfe such erklär entferne benenne führ führe guck kannst lass mira dime explícame corre
        quita pon agrega renombra escribe puedes dame
        帮我 帮忙 麻烦 一下 看看 看下 改成 删掉 跑 给我 把 请 试试 打开
        """,
    "OBEY": """
        annotate avoid call catch declare define derive document escape follow go guard import include inject keep
        leave mark mock name pass pin place prefix put raise register reject return route sanitize set store throw
        treat use validate wrap используй используйте храни пиши избегай verwende nutze benutze vermeide usa usar
        evita utiliza храним используем пишем кладём держим добавляй обновляй проверяй оборачивай
        使用 统一 一律 放在 同步 记得 通过 禁用
        """,
    "MUST": """
        must should shall mustn't shouldn't required mandatory forbidden banned prohibited allowed должен должна
        должны обязательно обязан нельзя запрещено muss müssen darf dürfen soll sollen debe deben prohibido
        必须 禁止 不要 不得 不能 不许 不准 务必 应该 严禁 只能 别 要
        """,
    "EVER": """
        always never всегда никогда immer nie niemals siempre nunca
        永远 总是 始终 从不 绝不
        """,
    "EACH": """
        every each any all каждый каждая любой jede jeder jedes cada все alle todos todas toda
        所有 每个 每次 任何 凡是
        """,
    "BELONG": "goes belong belongs gehören gehört van",
    "CHOSE": """
        decided decision chose chosen picked opted settled agreed adopted adopt adopting standardised standardized
        rejected ruled sticking staying going went dropping switching choosing considered evaluated решили решение
        выбрали остановились отказались договорились переходим остаёмся entschieden entscheidung gewählt beschlossen
        verworfen decidimos decisión elegimos optamos descartamos acordamos берём оставляем будем bleiben nehmen
        setzen wechseln quedamos usaremos
        决定 选择 选了 采用 放弃 改用 最终 定了 不用 方案 选
        """,
    "BREAK": """
        silently fails fail failed breaks broke broken crashes crashed crash hangs hung ignores ignored swallows
        swallowed truncates truncated throws threw leaks leaked deadlocks deadlocked drops overwrites wipes wiped
        corrupts corrupted stale flaky bug gotcha trap beware careful misleading cryptic quietly unexpectedly
        segfaults skips молча падает падал падала ломает ломается зависает ошибка грабли stillschweigend fehl stürzt
        hängt bricht falle falla fallaba rompe silenciosamente cuelga
        报错 失败 静默 悄悄 导致 坑 崩溃 卡死 丢失 失效 乱码 超时 居然
        """,
    "CAUSE": """
        cause caused culprit turned turns workaround symptom причина оказалось помогло ursache lösung causa solución
        原因 原来 结果 排查 解决 才发现
        """,
    "WHY": """
        because since потому поскольку weil da denn porque
        因为 由于
        """,
    "TEND": """
        tend tends usually mostly often rarely pattern across consistently repeatedly recurring correlates correlate
        tradeoff trade-off lesson takeaway insight underlying generally typically whenever wherever common theme
        обычно чаще почти закономерность вывод meist meistens oft fast muster suele suelen casi patrón
        往往 通常 几乎 规律 越 本质 其实是 多半 大多 回头看 复盘
        """,
    "COMPARE": """
        more less better worse cheaper faster slower easier harder fewer beats matters matter больше mehr más
        比 更
        """,
    "TEXT": """
        article paper book talk blog post podcast episode essay thread chapter rfc docs guide video keynote study
        survey newsletter whitepaper handbook tutorial writeup write-up spec lecture author authors arxiv статья
        статье книга книге доклад докладе глава artikel buch vortrag kapitel artículo libro charla capítulo
        文章 论文 博客 这篇 一书 演讲 文档 作者 播客 《
        """,
    "ARGUE": """
        argues explains describes recommends claims shows says covers proposes according suggests defines introduces
        объясняет описывает пишет советует erklärt beschreibt empfiehlt laut explica recomienda según
        指出 认为 介绍 讲 提到 建议
        """,
    "LIKE": """
        prefers likes like dislikes dislike hates hate loves love wants want preference favourite favorite annoying
        annoys enjoy appreciates appreciate предпочитаю предпочитает люблю нравится удобнее mag lieber bevorzuge
        bevorzugt prefiero prefiere gusta gustan
        喜欢 偏好 讨厌 习惯 希望 倾向
        """,
    "MANNER": """
        answers answer replies responses explanations summaries emoji emojis preamble tone bullet concise terse
        отвечай ответы antworten antworte respuestas responde
        回答 回复 解释
        """,
    "AMEND": """
        actually correction wrong mistaken incorrect misread misremembered misspoke earlier previously outdated
        scratch contrary assumed mistake corrected поправка ошибся ошиблась неверно раньше korrektur falsch irrtum
        doch corrección equivoqué realidad
        更正 纠正 之前 说错 记错 搞错 其实 实际上 不对 有误 不是
        """,
    "ROLE": """
        lead leads owns owner manager engineer designer contractor maintainer maintains cto ceo cfo vp director head
        contact expert dba analyst founder colleague reports joined knows consultant architect pm accountant отвечает
        руководит тимлид менеджер ведёт leitet zuständig ansprechpartner ansprechpartnerin responsable lidera
        负责 负责人 经理 主管 同事 联系 工程师 找 熟悉
        """,
    "THEY": """
        he she him her his he's she's он она ему ей нему ней él ella
        他 她
        """,
    "PLAN": """
        project initiative goal deadline milestone launch phase scope roadmap freeze rollout pilot beta target
        targeting aims aim due underway workstream effort programme q1 q2 q3 q4 mvp ga проект цель срок дедлайн запуск
        этап projekt ziel frist proyecto objetivo plazo lanzamiento fase
        项目 目标 截止 上线 计划 阶段 里程碑 一期 二期
        """,
    "MONTH": """
        january february march april june july august september october november december spring summer autumn quarter
        января февраля марта апреля мая июня июля августа сентября октября ноября декабря januar februar märz mai juni
        juli oktober dezember enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
        月底 季度 年底
        """,
    "DAY": """
        monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays
        """,
    "NOW": """
        now today currently tonight moment sec quickly quick again just tomorrow lunch сейчас сегодня пока щас jetzt
        gerade heute kurz mal gleich ahora hoy momento
        现在 今天 正在 马上 刚才 刚 这次 先 暂时 稍等 等下
        """,
    "CHAT": """
        thanks thank thx ok okay cool great nice perfect awesome sorry oops lol haha hmm yeah yep yes nope sure hi
        hello hey brb cheers wow ugh please pls спасибо ок привет ладно отлично пожалуйста danke hallo super bitte
        gracias vale hola
        谢谢 好的 哈哈 嗯 你好 辛苦 收到 吧 吗 呢 啊
        """,
    "DID": """
        added bumped committed deleted fixed formatted installed merged pushed ran rebased removed renamed reran
        restarted updated done finished passed passing green opened cleaned pulled добавил обновил поправил запушил
        готово erledigt fertig listo hecho
        已经 已 完成 好了 提交了
        """,
    "FAMILY": """
        wife husband partner girlfriend boyfriend mum mom mother dad father parents sister sisters brother brothers son
        sons daughter daughters kids children baby twins grandmother grandfather grandma grandpa grandson aunt uncle
        cousin cousins niece nephew in-laws family friend friends neighbour neighbor wife's husband's mother's father's
        mum's dad's sister's brother's dog dogs cats puppy pet жена муж мама отец папа родители сестра брат братом сын
        сына дочь дочка дочки детей дети бабушка дед семья собака frau mann mutter vater eltern schwester bruder sohn
        tochter kinder oma opa familie hund esposa mujer marido madre padre padres hermana hermano hermanos hijo hija
        hijos hijas abuela abuelo abuelos suegra suegro familia perro
        老婆 老公 妈 爸 父母 姐 哥 弟弟 妹妹 儿子 女儿 孩子 奶奶 爷爷 外婆 家里 狗
        """,
    "LIFE": """
        born grew raised married wedding engaged divorced retired graduated studied degree phd university college school
        career childhood birthday anniversary lived emigrated citizenship passport visa mortgage house flat apartment
        car bike hobby volunteer volunteers church choir band piano guitar marathon yoga hiking camping swim swimming
        garden painting allergic allergy asthma diabetes diabetic diagnosed surgery therapy doctor hospital medication
        injury knee deaf pregnant smoking sober vegetarian vegan gluten eat drink speak afraid родился родилась вырос
        выросла живу живёт женат замуж учился школе институт квартиру машина аллергия астма диабет операции курить
        боюсь ем пью geboren aufgewachsen verheiratet geheiratet wohne wohnt lebt studium schule wohnung auto allergisch
        allergie rauchen esse trinke nací nació crecí vivo vive casado casada casó estudié universidad colegio piso
        coche alérgico alérgica alergia fumar bebo
        出生 长大 结婚 离婚 已婚 毕业 退休 大学 小学 生日 老家 住在 房子 过敏 手术 糖尿病 医院 吃素 从小 护照
        """,
    "TASTE": """
        coffee tea milk sugar wine beer cheese spicy sweet food chocolate curry music jazz films movies books novels
        чай кофе сахара терпеть обожает kaffee tee zucker café té azúcar encanta odio odia soporto
        咖啡 茶 辣 甜 爱 烦
        """,
    "YEAR": """
        year ago decade winter weekends lifelong год года году лет назад детства jahr jahre jahren seit año años
        年 去年 前年 每年
        """,
    "WHEN": """
        before after перед после когда bevor vor nach wenn antes después tras cuando
        之后 以后 前 后 时
        """,
    "UNIT": """
        seconds minutes hours days months years ms kb mb gb tb utc percent limit limits max maximum capped expire
        expires
        分钟 小时 秒 上限 最多
        """,
}
CUES = {word: name for name, words in _CLASSES.items() for word in words.split()}

# English verbs that no class above holds. Their endings give tense and person, and a bare one first is an order.
VERBS = word_set("""
abort abstract accept access acknowledge acquire adapt address adhere adjust aggregate aim alert align allocate allow
amend analyse analyze anchor announce answer appear approve archive arrive ask assert assess assign associate assume
attach audit authenticate authorize automate await backfill bake balance batch become begin benchmark bind block
bootstrap bound break bring broadcast build bundle bypass cache calculate calibrate cancel cap capitalize capture carry
cast categorize centralise centralize chain charge choose cite claim clamp clarify classify clear click clone close
co-locate coerce collapse collect colocate combine come comment communicate compare compile complete compose compress
compute concatenate configure confirm conform connect consider consolidate constrain construct consult consume contain
continue coordinate correct cost count cover customize cut debounce debug decide decode decompose decouple decrypt
dedupe deduplicate default defer delegate demonstrate deny depend deprecate describe deserialize design destroy detect
determine develop diagnose dig discard disconnect discover discuss dispatch display dispose distinguish distribute do
double-check download drain draw drive drop dump duplicate eager-load edit eliminate embed embrace emit emphasize
employ encapsulate encode encourage encrypt end enforce enhance enqueue ensure enter enumerate escalate establish
estimate evaluate examine exclude execute exercise exist exit expand expect explore export expose express extend factor
fall favor favour feed fetch figure fill filter finish flag flatten flush focus fold force forget fork format forward
freeze gate gather get grab grant grep group guarantee halt handle happen hard-code hardcode harden hash help hide
highlight hit hoist hold honor honour hook identify ignore improve increase increment indent indicate infer inform
inherit initialise initialize inline insert inspect instantiate instrument integrate intercept interpolate introduce
invalidate invent investigate invoke isolate iterate join justify kick kill know label land launch lazy-load lean let
leverage lift limit link lint listen live load localize locate lock log loop lower maintain manage map mask match
maximize mean measure memoize mention migrate minimise minimize mirror mix modify monitor mount mutate narrow navigate
need nest normalise normalize note notify obtain offer offload omit operate optimise optimize order organise organize
outline override overwrite own paginate pair parameterize parse paste patch pause pay perform persist pick ping plan
play plot point polish poll populate port prefer prepare prepend present preserve prevent preview prioritise prioritize
probe proceed process produce profile promote propagate propose protect prove provide provision prune publish purge
qualify quarantine query quote re-export re-run reach read rebuild receive recommend recompute reconcile record recover
recreate redact redesign redirect reduce refer reference refine reflect reformat refresh refuse relax release reload
relocate rely remember remind render reorder reorganize repair repeat report represent reproduce request require
reserve reset resist resize resolve respect respond restore restrict restructure resume retain retire retrieve retry
reuse review revise revisit revoke reword rework roll rotate round sanitise sanity-check satisfy save say scaffold
scale scan schedule scope scrub search secure see seed select separate serialize serve settle share ship shorten sign
signal silence simplify simulate sit sketch skip sleep sort spawn specify speed spell spin spread squash stabilize
stage standardise standardize state stay step stick stop stream streamline strengthen strip structure stub style
subclass submit subscribe substitute suffix suggest supply support suppress surface switch sync tag take talk tear
terminate test think throttle tidy tighten toggle tolerate touch trace track transform translate traverse trigger trim
truncate trust tune turn tweak type understand unify uninstall unsubscribe unwrap upgrade upload utilise utilize vary
verify version wait walk warn watch weaken widen wire work yield
""") | word_set(_CLASSES["DO"] + _CLASSES["OBEY"])
IRREGULAR_PAST = word_set("""
became began bought brought built came caught cost cut did fell felt forgot found gave got grew had held kept knew
left lost made meant met paid said sat saw sent sold spent stood thought told took was were won wrote
""")
