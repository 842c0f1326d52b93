"""Words that play the same part in a sentence, so that what the router learns of one holds for the rest."""

_CLASSES = {
    "DO": """
        add append apply bump change check clean commit convert copy create delete deploy disable draft enable explain
        extract find fix generate give implement install list look make merge move open print pull push rebase refactor
        regenerate remove rename replace rerun restart revert rewrite run send show split start summarise summarize swap
        tell try undo update write
        добавь запусти исправь покажи поправь посмотри проверь сделай удали напиши переименуй обнови
        ändere füge lösche mach schau schreib starte zeig añade arregla borra cambia ejecuta haz revisa muéstrame
        """,
    "OBEY": """
        annotate avoid call catch declare define derive document escape follow go guard import include inject keep leave
        mark mock name pass pin place prefix put raise register reject return route sanitize set store throw treat use
        validate wrap
        используй используйте храни пиши избегай verwende nutze benutze vermeide usa usar evita utiliza
        """,
    "MUST": """
        must should shall mustn't shouldn't required mandatory forbidden banned prohibited allowed
        должен должна должны обязательно обязан нельзя запрещено muss müssen darf dürfen soll sollen debe deben prohibido
        """,
    "EVER": "always never всегда никогда immer nie niemals siempre nunca",
    "EACH": "every each any all каждый каждая любой jede jeder jedes cada",
    "BELONG": "goes belong belongs gehören gehört van",
    "CHOSE": """
        decided decision chose chosen picked opted settled agreed adopted adopt adopting standardised standardized
        rejected ruled sticking staying going went dropping switching choosing considered evaluated
        решили решение выбрали остановились отказались договорились переходим остаёмся entschieden entscheidung gewählt
        beschlossen verworfen decidimos decisión elegimos optamos descartamos acordamos
        """,
    "BREAK": """
        silently fails fail failed breaks broke broken crashes crashed crash hangs hung ignores ignored swallows swallowed
        truncates truncated throws threw leaks leaked deadlocks deadlocked drops overwrites wipes wiped corrupts corrupted
        stale flaky bug gotcha trap beware careful misleading cryptic quietly unexpectedly segfaults skips
        молча падает падал падала ломает ломается зависает ошибка грабли stillschweigend fehl stürzt hängt bricht falle
        falla fallaba rompe silenciosamente cuelga
        """,
    "CAUSE": "cause caused culprit turned turns workaround symptom причина оказалось помогло ursache lösung causa solución",
    "WHY": "because since потому поскольку weil da denn porque",
    "TEND": """
        tend tends usually mostly often rarely pattern across consistently repeatedly recurring correlates correlate
        tradeoff trade-off lesson takeaway insight underlying generally typically whenever wherever common theme
        обычно чаще почти закономерность вывод meist meistens oft fast muster suele suelen casi patrón
        """,
    "COMPARE": "more less better worse cheaper faster slower easier harder fewer beats matters matter больше mehr más",
    "TEXT": """
        article paper book talk blog post podcast episode essay thread chapter rfc docs guide video keynote study survey
        newsletter whitepaper handbook tutorial writeup write-up spec lecture author authors arxiv
        статья статье книга книге доклад докладе глава artikel buch vortrag kapitel artículo libro charla capítulo
        """,
    "ARGUE": """
        argues explains describes recommends claims shows says covers proposes according suggests defines introduces
        объясняет описывает пишет советует erklärt beschreibt empfiehlt laut explica recomienda según
        """,
    "LIKE": """
        prefers likes like dislikes dislike hates hate loves love wants want preference favourite favorite annoying annoys
        enjoy appreciates appreciate предпочитаю предпочитает люблю нравится удобнее mag lieber bevorzuge bevorzugt
        prefiero prefiere gusta gustan
        """,
    "MANNER": "answers answer replies responses explanations summaries emoji emojis preamble tone bullet concise terse",
    "AMEND": """
        actually correction wrong mistaken incorrect misread misremembered misspoke earlier previously outdated scratch
        contrary assumed mistake corrected
        поправка ошибся ошиблась неверно раньше korrektur falsch irrtum doch corrección equivoqué realidad
        """,
    "ROLE": """
        lead leads owns owner manager engineer designer contractor maintainer maintains cto ceo cfo vp director head
        contact expert dba analyst founder colleague reports joined knows consultant architect pm accountant
        отвечает руководит тимлид менеджер ведёт leitet zuständig ansprechpartner ansprechpartnerin responsable lidera
        """,
    "THEY": "he she him her his he's she's он она ему ей нему ней él ella",
    "PLAN": """
        project initiative goal deadline milestone launch phase scope roadmap freeze rollout pilot beta target targeting
        aims aim due underway workstream effort programme q1 q2 q3 q4 mvp ga
        проект цель срок дедлайн запуск этап projekt ziel frist proyecto objetivo plazo lanzamiento fase
        """,
    "MONTH": """
        january february march april june july august september october november december spring summer autumn quarter
        января февраля марта апреля мая июня июля августа сентября октября ноября декабря januar februar märz mai juni
        juli oktober dezember enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
        """,
    "DAY": "monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays",
    "NOW": """
        now today currently tonight moment sec quickly quick again just tomorrow lunch
        сейчас сегодня пока щас jetzt gerade heute kurz mal gleich ahora hoy momento
        """,
    "CHAT": """
        thanks thank thx ok okay cool great nice perfect awesome sorry oops lol haha hmm yeah yep yes nope sure hi hello hey
        brb cheers wow ugh please pls спасибо ок привет ладно отлично пожалуйста danke hallo super bitte gracias vale hola
        """,
    "DID": """
        added bumped committed deleted fixed formatted installed merged pushed ran rebased removed renamed reran restarted
        updated done finished passed passing green opened cleaned pulled
        добавил обновил поправил запушил готово erledigt fertig listo hecho
        """,
    "UNIT": "seconds minutes hours days months years ms kb mb gb tb utc percent limit limits max maximum capped expire expires",
}
CUES = {word: name for name, words in _CLASSES.items() for word in words.split()}
