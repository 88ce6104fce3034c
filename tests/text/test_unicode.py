"""The default tokenizer: what it gives, and that C agrees with its definition in Python."""

import lzma
import random
import sys
import unicodedata
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from tests.corpora import decode
from tests.text.reference import words_of
from w2v._core.text import Lexicon, Tokens
from w2v.text.tokenizers import TOKENIZERS

split = TOKENIZERS["unicode"]

ZWNJ, ZWJ, TONE = "\u200c", "\u200d", "\U0001f3fd"
FAMILY = f"👨{ZWJ}👩{TONE}{ZWJ}👧"
AWKWARD = (
    f"aAiIİıJΣσς0019٣.,,'-$ \t\n\0\xad\u200b{ZWNJ}{ZWJ}\ufe0f\u0301\u0307\u030c\u0323\u0338=é"
    f"क\u094d\u093c\u0bc6\u0bbe\u1100\u1161\u11a8가中か\u3099ก\u0e48م😀{TONE}🇫🇷\u2126\ud800"
)


def split_in_c(text):
    lexicon = Lexicon()
    ids = lexicon.count(Tokens.of_text(split.prepare(text), split.table())[0])
    return [word.decode("utf-8", "surrogatepass") for word in lexicon.words(ids.astype("i8"))]


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("The harbour—quiet; wait…what? salt/pepper", "the harbour quiet wait what salt pepper"),
        ("L'une et l’amour sous la lune", "l une et l amour sous la lune"),
        ("BRCA1 binds BRCA2 near CO2 and CO₂", "brca1 binds brca2 near co2 and co₂"),
        ("3.14 and 1,000 or 1,000,000.5, v2.1.", "3.14 and 1,000 or 1,000,000.5 v2.1"),
        ("3,14 und 1.000,50; ٣٫١٤", "3,14 und 1.000,50 ٣٫١٤"),
        ("ภาษา\u200bไทย 中\u200b国", "ภาษา ไทย 中国"),
        ("1,2,3 85123,71053 1,000,20", "1 2 3 85123 71053 1 000 20"),
        ("1.5,2.5,3.5 1.5,2.5", "1.5 2.5 3.5 1.5 2.5"),
        ("in 1999,2000. 3.Then", "in 1999 2000 3 then"),
        ("Vie\u0323\u0302t Việt VIE\u0302\u0323T", "việt việt việt"),
        ("İSTANBUL I\u0307zmir i\u0307yi J\u030c", "istanbul izmir iyi ǰ"),
        ("ΟΔΟΣ ΣΟΦΟΣ, οδος Straße", "οδος σοφος οδος straße"),
        ("\ufeffco\xadop\u200berate\u200e e\u2060\u0301 Auf\u200clage", "cooperate é auflage"),
        (f"می{ZWNJ}{ZWNJ}خواهم{ZWNJ}، {ZWJ}क्{ZWJ}ष", f"می{ZWNJ}خواهم क्{ZWJ}ष"),
        ("हिन्दी भाषा। \u0301alone", "हिन्दी भाषा alone"),
        ("\u1112\u1161\u11ab\u1100\u1173\u11af 한글", "한글 한글"),
        (f"good😀😀bad ❤\ufe0f❤ a{TONE}", f"good 😀 😀 bad ❤ ❤ a {TONE}"),
        (f"👍{TONE}{FAMILY}", f"👍{TONE} {FAMILY}"),
        ("🇫🇷🇩🇪ok\U0001fa77 $5 5€ 20°C a+b<c", "🇫🇷 🇩🇪 ok \U0001fa77 $ 5 5 € 20 ° c a b c"),
        ("it\x92s\x1bfine\xa0now\u3000then", "it s fine now then"),
        ("iPhone手机2008年、ภาษาไทย", "iphone 手机 2008 年 ภาษาไทย"),
    ],
)
def test_an_example(line, tokens):
    assert split(line) == tokens.split()
    assert decode(w2v.Corpus([line], min_count=1, segment=False)) == [tokens.split()]


def test_c_agrees_on_every_code_point():
    # The planes of Han, of private use and of nothing are each alike throughout.
    codes = [*range(0x20000), *range(0x2F800, 0x2FB00), *range(0xE0000, 0xE1001)]
    characters = list(map(chr, codes))
    for pattern in "A{0}z", "1{0}1,{0}", "क\u094d{0}\u0323", "😀{0}中{0}":
        text = " ".join(map(pattern.format, characters))
        assert split_in_c(text) == split(text)
    rest = "".join(map(chr, range(0x20000, sys.maxunicode + 1)))
    text = " ".join(f"A{rest[at : at + 64]}z" for at in range(0, len(rest), 64))
    assert split_in_c(text) == split(text)


def test_every_composed_character_is_one_key_with_its_parts():
    characters = map(chr, range(sys.maxunicode + 1))
    text = " ".join(f"x{c}" for c in characters if not unicodedata.is_normalized("NFD", c))
    decomposed = unicodedata.normalize("NFD", text)
    composed = split_in_c(unicodedata.normalize("NFC", decomposed))
    assert len(composed) > 13_000
    assert split_in_c(decomposed) == composed


def test_a_stack_of_marks_of_any_height_is_put_in_order():
    stack = "e" + "\u0301\u0316\u0f73\u20dd\u0344" * 40
    assert split(stack) == [unicodedata.normalize("NFC", stack)]
    n = 500_000
    assert split("x" + "\u0301\u0316" * n) == ["x" + "\u0316" * n + "\u0301" * n]


def test_c_agrees_on_awkward_neighbours():
    chooser = random.Random(0)
    for alphabet in AWKWARD, "0123,,.a ", f"😀{TONE}🇫🇷{ZWJ}{ZWNJ}\ufe0f\u0301aم ":
        text = "".join(chooser.choices(alphabet, k=200_000))
        assert split_in_c(text) == split(text)


@settings(max_examples=200)
@given(st.text(st.sampled_from(AWKWARD) | st.characters()), st.integers(1, 3), st.integers(2, 20))
def test_any_text_in_any_blocks_on_any_threads(text, threads, block_size):
    text += " end"
    with (
        patch("w2v.text.files.BLOCK_SIZE", block_size),
        patch("w2v.text.sources.BLOCK_SIZE", block_size),
    ):
        corpus = w2v.Corpus([text], min_count=1, threads=threads, segment=False)
    lines = text.replace("\r", "\n").split("\n")
    assert decode(corpus) == list(filter(None, map(split, lines)))
    assert all(unicodedata.is_normalized("NFC", word) for word in words_of(corpus))
    assert split(unicodedata.normalize("NFD", text)) == split(unicodedata.normalize("NFC", text))


def test_baskets_without_their_delimiter_are_never_glued():
    named = w2v.Corpus(["whole milk,rolls/buns,soda", "85123A,71053,22752"], min_count=1)
    assert decode(named) == [
        ["whole", "milk", "rolls", "buns", "soda"],
        ["85123a", "71053", "22752"],
    ]
    numbered = [f"{n},{n + 1},{n + 2}" for n in range(500)]
    for lines in numbered, ["a,b,c,d,e,f,g,h,i,j,k", *(f"user {line}" for line in numbered)]:
        with pytest.raises(
            ValueError, match=r"'99,100,101' may be one or several.*`delimiter=','`"
        ):
            w2v.Corpus(lines, min_count=1)
    with pytest.raises(ValueError, match="`delimiter=','`"):
        w2v.Corpus([f"user8,{line}" for line in numbered])
    prose = [" ".join(map(str, range(50))), *["the town has 1,000 people in it"] * 500]
    assert "1,000" in words_of(w2v.Corpus(prose))
    assert len(w2v.Corpus([line.replace(",", " ") for line in numbered], min_count=1)) == 500


@pytest.mark.parametrize("code", ["SKU-3-{}", "user_{}", "GO:00{}", "/shop/{}/", "w{}/NOUN"])
def test_codes_are_never_split_in_silence(code):
    codes = [code.format(n) for n in range(60)]
    for separator in " ", ",", "\t":
        lines = [separator.join(codes[n : n + 5]) for n in range(56)]
        with pytest.raises(ValueError, match=f"codes such as '{codes[0]}'.*`tokenizer='white"):
            w2v.Corpus(lines)
    assert {*words_of(w2v.Corpus(lines, tokenizer="whitespace", min_count=1))} == {*codes}


def test_a_few_codes_that_repeat_are_refused_too():
    with pytest.raises(ValueError, match="codes such as 'a-1'"):
        w2v.Corpus(["a-1 a-2 b-1"] * 50)


def test_prose_may_hold_codes_and_start_with_a_long_table_of_them():
    table = [f"AB-{n} CD-{n}" for n in range(500)]
    assert "ab" in words_of(w2v.Corpus([f"the part {row} is well-made" for row in table]))
    assert "ab" in words_of(w2v.Corpus([*table, *["the town has few people in it"] * 200_000]))


def test_no_key_of_the_groceries_is_glued(real_data):
    path = real_data / "baskets" / "groceries.csv"
    words = "".join(c if c.isalpha() else " " for c in path.read_text().lower()).split()
    assert set(words_of(w2v.Corpus(path, min_count=1))) == set(words)


@pytest.mark.parametrize("name", ["german", "hindi", "turkish", "thai", "japanese"])
def test_c_agrees_on_real_text(name, real_data):
    text = lzma.decompress((real_data / "languages" / f"{name}.txt.xz").read_bytes()).decode()
    assert split_in_c(text) == split_in_c(unicodedata.normalize("NFD", text)) == split(text)
