"""What a query finds. Both databases must give these same answers."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from conversations.core.text import make_storable
from conversations.presenters.search import Search
from conversations.search.index import entries_with_words
from conversations.search.terms import words
from tests.search.writing import found, write

# A query, a text that has it, what is highlighted there, and a text that only nearly has it.
CASES = [
    ("HAZEL", "a Hazel rod", ["Hazel"], "witchhazel"),
    ("rod hazel", "a hazel rod", ["hazel", "rod"], "a hazel stool"),
    ("copp", "Coppicing pays", ["Coppicing"], "a copse"),
    ("ash tree", "an ash tree", ["ash", "tree"], "an ashen tree"),
    ("hazel r", "a hazel rod", ["hazel", "rod"], "a hazel stool"),
    ("q", "a quince", ["quince"], "an aquifer"),
    ('"ash"', "an ash", ["ash"], "ashen"),
    ('"hazel rod"', "a hazel\nrod", ["hazel rod"], "a rod of hazel"),
    ("“hazel rod”", "a hazel rod", ["hazel rod"], "hazel rods"),
    ('"hazel ro', "a hazel rod", ["hazel rod"], "a rod of hazel"),
    ("cafe", "Un CAFÉ noir", ["CAFÉ"], "un cave"),
    ("café", "a cafe", ["cafe"], "a cave"),
    ("résumé", "my re\u0301sume\u0301", ["re\u0301sume\u0301"], "my result"),
    ("strasse", "die Straße", ["Straße"], "die Strase"),
    ("lodz", "w Łódź", ["Łódź"], "w Łoza"),
    ("istanbul", "İstanbul'da", ["İstanbul"], "Stambul"),
    ("ΟΔΟΣ", "η οδός", ["οδός"], "η ωδή"),
    ("ДУБ", "это Дуб", ["Дуб"], "это душ"),
    ("كتب", "هو كَتَبَ", ["كَتَبَ"], "هو كاتب"),
    ("ירושלים", "נסענו לירושלים", ["לירושלים"], "נסענו תירושלים"),
    ("הבית", "וכשהבית ריק", ["וכשהבית"], "ולבית ריק"),
    ("كتاب", "قرأت الكتاب", ["الكتاب"], "قرأت مكتاب"),
    ("الكتاب", "وبِالكِتاب", ["وبِالكِتاب"], "وبكتاب"),
    ("مدرسة", "ذهب للمدرسة", ["للمدرسة"], "ذهب للمدرس"),
    ("किताब", "यह किताब है", ["किताब"], "यह कातिब है"),
    ("東京", "明日は東京に行く", ["東京"], "京都の東"),
    ("数据", "这是数据库索引", ["数据"], "据说数学很难"),
    ("猫", "我的猫很好", ["猫"], "我的狗很好"),
    ("서울", "내일 서울에서 만나요", ["서울"], "울산에서"),
    ("ガス", "ｶﾞｽを止める", ["ｶﾞｽ"], "カスを捨てる"),
    ("แมว", "ฉันรักแมวมาก", ["แมว"], "ฉันรักหมา"),
    ("python", "用Python写", ["Python"], "用Java写"),
    ("🌳", "a 🌳🌲 wood", ["🌳"], "a 🌲 wood"),
    ("get_user_name", "call get_user_name()", ["get_user_name"], "get the user name"),
    ("user_name", "call get_user_name()", ["user_name"], "name_user"),
    ("getusername", "call getUserName()", ["getUserName"], "get a username"),
    ("UserName", "call getUserName()", ["UserName"], "call getUser()"),
    ("get_user", "call getUserName()", ["getUser"], "call userGet()"),
    ("response", "an HTTPResponse", ["Response"], "irresponse"),
    ("std::vector", "a std::vector<int>", ["std::vector"], "a vector from std"),
    ("os.path.join", "use os.path.join(a)", ["os.path.join"], "join the os path"),
    ("--dry-run", "pass --dry-run", ["dry-run"], "run dry"),
    ("C++", "in C++ or Go", ["C++"], "in C or C#"),
    ("c#", "in C# or Go", ["C#"], "in C or C++"),
    ("=>", "x => y", ["=>"], "x >= y"),
    ("3.14", "pi is 3.14", ["3.14"], "14.3"),
    ("don't", "I don\u2019t know", ["don\u2019t"], "don a tie"),
    ("ann@example.com", "to ann@example.com.", ["ann@example.com"], "ann at example.com"),
    ("(hazel)?!", "a hazel, cut", ["hazel"], "(ash)?!"),
    ("ash OR elm", "ash or elm", ["ash", "or", "elm"], "ash"),
    ("NOT ash", "not an ash", ["not", "ash"], "elm"),
    ("x" * 300, "x" * 5000, ["x" * 220], "y" * 5000),
]


@pytest.mark.parametrize(("query", "text", "marked", "near_miss"), CASES, ids=[c[0][:20] for c in CASES])
def test_a_query_finds_and_highlights_its_text_but_not_a_near_miss(user, query, text, marked, near_miss):
    turn, _ = write(user, text, near_miss)
    [hit] = Search(user, query).turns(0, 10)
    assert hit.turn == turn
    assert [piece for piece, is_match in hit.snippet.pieces if is_match] == marked


@pytest.mark.parametrize("query", ["", " ", '"', '""', "*", "%", "_", "\\", "'", "\0", "\u0301", "a:* & !b"])
def test_no_character_is_a_wildcard_or_an_error(user, query):
    write(user, "a hazel rod")
    assert found(user, query) == []


def test_the_longest_query_works(user):
    text = " ".join(chr(0x4E00 + number) for number in range(250))
    write(user, text)
    assert found(user, text) == [text]


def test_the_owners_own_term_cannot_be_searched_for(user):
    write(user, "hazel")
    assert found(user, f"@{user.pk}") == found(user, f"\uff20{user.pk}") == []


def test_a_phrase_is_found_at_the_end_of_the_largest_message(user, stranger):
    # Each word has three readings, which takes the entry past what a tsvector holds.
    text = " ".join(f"wordNo{number}" for number in range(80_000)) + " the last hazel rod"
    write(user, text)
    [hit] = Search(user, '"last hazel rod"').turns(0, 10)
    assert hit.snippet.text.endswith("wordNo79999 the last hazel rod")
    assert found(user, '"last rod"') == []
    assert not entries_with_words("hazel", stranger.pk).exists()


@settings(
    max_examples=50,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(max_size=30).map(make_storable).filter(words))
@example("\ufdfa \u2122 \u00bd \u2474 \u3200 \u037a")
def test_any_text_with_a_word_finds_itself(user, text):
    [turn] = write(user, text)
    [hit] = Search(user, text, turn.conversation_id).turns(0, 10)
    assert hit.snippet.highlights
