import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mnemo
from mnemo.search.snippets import snippet
from mnemo.search.terms import query_terms
from mnemo.text.stemming import stem_set, stems
from mnemo.workspace import Workspace

FOUND = [
    ("เราใช้ระบบนี้ทุกวัน", "ระบบ"),
    ("เราใช้ระบบนี้ทุกวัน", "ระบบนี้ใช้อย่างไร"),
    ("ฉันดื่มน\u0e4d\u0e49าทุกวัน", "น้ำ"),
    ("ខ្ញុំចូលចិត្តកម្មវិធីនេះណាស់", "កម្មវិធី"),
    ("ພວກເຮົາໃຊ້ລະບົບນີ້", "ລະບົບ"),
    ("ကျွန်တော်စာအုပ်ဖတ်တယ်", "စာအုပ်"),
    ("मैंने किताबें पढ़ीं", "किताब"),
    ("নতুন ট্যাবের পাশে", "ট্যাব"),
    ("கோப்புகளை திறக்கவும்", "கோப்பு"),
    ("ශ්\u200dරී ලංකාව", "ශ්රී"),
    ("يستخدم التَّشْفِير هنا", "التشفير"),
    ("أضف الحواشي هنا", "حواشي"),
    ("أضف حواشي هنا", "الحواشي"),
    ("قائمة بالإضافات هنا", "اضافة"),
    ("فتح وتشفـــير", "تشفير"),
    ("این افزونه\u200cها خوب است", "افزونه"),
    ("من می\u200cخواهم بروم", "میخواهم"),
    ("من میخواهم بروم", "می\u200cخواهم"),
    ("یک کلید تازه ۱۴۰۲", "كليد"),
    ("سال ۱۴۰۲ بود", "1402"),
    ("נמצא בַּסִּפְרִיָּה שלנו", "ספריה"),
    ("כל התוספים שלנו", "בתוסף"),
    ("Οι σημειώσεις μου", "ΣΗΜΕΙΩΣΗ"),
    ("ένας φάκελος εδώ", "φακελου"),
    ("Uygulama ayarları burada", "AYARLARI"),
    ("Uygulama ayarlarını aç", "ayarlar"),
    ("Yeni eklentiler nasıl kurulur", "eklenti"),
    ("UYGULAMA AYARLARI", "ayarları"),
    ("İstanbul ofisi", "istanbul"),
    ("Список плагінів тут", "плагіни"),
    ("Бракує пам’яті тут", "памʼяті"),
    ("Спіс файлаў тут", "ФАЙЛЫ"),
    ("Ста́рый за́мок", "замок"),
    ("Mở đường dẫn này", "duong"),
    ("Dodaj załącznik tutaj", "zalacznik"),
    ("Åbn værktøj her", "VAERKTOJ"),
    ("수식 속성의 이름", "속성을"),
    (unicodedata.normalize("NFD", "새 노트를 만들기"), "노트"),
    (unicodedata.normalize("NFD", "このデータベースを開く"), "データ"),
    (unicodedata.normalize("NFD", "Новый район тут"), "район"),
    ("Mở tiếng Việt", unicodedata.normalize("NFD", "tiếng")),
    ("使用ＳＱＬ查询", "sql"),
    ("⚠️Warning here", "warning"),
]


def found(query):
    return [hit.entry.path for hit in Workspace().searcher().recall(query, keyword_only=True).hits]


@pytest.mark.parametrize(("text", "query"), FOUND)
def test_a_word_is_found_in_another_spelling_or_form(world, text, query):
    world.make_vault({"a.md": text, f"{text}.md": "", "other.md": "Something else."})
    assert set(found(query)) == {"a.md", f"{text}.md"}


@pytest.mark.parametrize(("text", "query"), FOUND)
def test_the_snippet_shows_the_match(text, query):
    filler = "Dès que ﬁni, ça rêve à côté. " * 40
    assert text[len(text) // 2 :] in snippet(f"{filler}{text} {filler}", query_terms(query))


@pytest.mark.parametrize(
    ("one", "other"),
    [("ข้าว", "ข่าว"), ("เสื้อ", "เสือ"), ("ເຂົ້າ", "ເຂົາ"), ("ការ", "កូរ"), ("काम", "कम"), ("दिल", "दाल"), ("কাল", "কুল")],
)
def test_words_that_differ_in_a_mark_are_told_apart(world, one, other):
    before, after = ("เรามี", "ทุกวัน") if one > "\u0e00" else ("यह ", " है")
    world.make_vault({"one.md": before + one + after, "other.md": before + other + after})
    assert (found(one), found(other)) == (["one.md"], ["other.md"])
    assert stem_set(one) != stem_set(other)


def test_a_memory_that_differs_in_a_tone_mark_is_no_repeat(world):
    first, second = (mnemo.save(f"ทีมเราส่ง{word}ให้ลูกค้าทุกวันจันทร์", kind="fact") for word in ("ข้าว", "ข่าว"))
    assert first.id != second.id


@pytest.mark.parametrize(("one", "other"), [("שלום", "כלום"), ("bán", "bàn"), ("полка", "полку")])
def test_the_word_itself_comes_before_another_with_its_stem(world, one, other):
    world.make_vault({"a.md": f"1 {one} 2", "b.md": f"1 {other} 2"})
    assert (found(one)[0], found(other)) == ("a.md", ["b.md", "a.md"])


@given(st.text(st.characters(max_codepoint=0x1900) | st.sampled_from("\u200c\u200d缓속을 ﬁ\ufe0f"), max_size=12))
def test_any_text_gives_words_with_one_stem_each(text):
    words = [term for term in query_terms(text) if " " not in term]
    assert all(words)
    assert len(stems(words)) == len(words)
