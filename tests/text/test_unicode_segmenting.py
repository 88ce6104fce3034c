"""Chinese, Japanese and Thai."""

import pickle
from importlib.util import find_spec

import pytest

import w2v
from tests.corpora import TEXT, decode
from tests.text.reference import counts_of
from w2v.analysis import SentenceEncoder
from w2v.baselines import document_term_matrix
from w2v.cli import main
from w2v.text import counting
from w2v.text.corpus import already_encoded

needs_icu = pytest.mark.skipif(find_spec("icu4py") is None, reason="needs the extra `segment`")

LINE, WORDS = "我们今天去北京参观。", ["我们", "今天", "去", "北京", "参观"]
ENGLISH = TEXT.splitlines()


@pytest.fixture
def without_icu(monkeypatch):
    monkeypatch.setattr("w2v._support.messages.find_spec", lambda _: None)


@needs_icu
@pytest.mark.parametrize(
    ("line", "words"),
    [
        (LINE, WORDS),
        ("I said 我们今天去北京 in 2008年!", ["i", "said", *WORDS[:4], "in", "2008", "年"]),
        (
            "コンピューターゲームを人々がやる",
            ["コンピューター", "ゲーム", "を", "人々", "が", "やる"],
        ),
        ("ภาษาไทยง่าย", ["ภาษา", "ไทย", "ง่าย"]),
        ("𩸽を食べる", ["𩸽", "を", "食べる"]),  # the first is two of ICU's units
    ],
)
def test_words_are_split_alike_in_a_corpus_and_in_a_line(line, words, tmp_path):
    corpus = w2v.Corpus([line], min_count=1)
    assert decode(corpus) == [words]
    w2v.SkipGram(corpus, stepsize=0.5).train().save(tmp_path / "m.w2v")
    assert w2v.load(tmp_path / "m.w2v").settings.segment is True
    vectors = w2v.Vectors.load(tmp_path / "m.w2v")
    assert vectors.tokenize(line) == pickle.loads(pickle.dumps(vectors)).tokenize(line) == words


@needs_icu
@pytest.mark.parametrize("plenty", [20, 10**6])
@pytest.mark.parametrize("order", [1, -1])
def test_it_does_not_matter_where_such_text_starts(order, plenty, monkeypatch):
    monkeypatch.setattr(counting, "_PLENTY", plenty)
    monkeypatch.setattr(counting, "IDS_AT_A_TIME", 1000)
    monkeypatch.setattr("w2v.text.files.BLOCK_SIZE", 100)
    lines = [*ENGLISH, *[LINE, "北京 cat"] * 50][::order]
    corpus = w2v.Corpus(lines, min_count=1)
    expected = w2v.Corpus([WORDS if line == LINE else line.split() for line in lines], min_count=1)
    assert decode(corpus) == decode(expected)
    assert [*counts_of(corpus).items()] == [*counts_of(expected).items()]


@pytest.mark.parametrize("has_icu", [True, False])
def test_a_trace_stays_unsplit_whatever_is_installed(has_icu, request):
    if not has_icu:
        request.getfixturevalue("without_icu")
    model = w2v.SkipGram([LINE + " cat", *ENGLISH], min_count=1, epochs=2).train()
    assert not model.settings.segment
    assert model.vectors.tokenize(LINE) == [LINE[:-1]]
    assert SentenceEncoder(model.vectors).transform([LINE] * 300).any(axis=1).all()
    assert LINE[:-1] in model.vectors


@pytest.mark.parametrize("read", [w2v.SkipGram, w2v.Phrases, document_term_matrix])
def test_more_than_a_trace_is_refused_without_the_extra(read, without_icu):
    with pytest.raises(ModuleNotFoundError, match=r"Chinese.*`segment=False`.*`segment` extra"):
        read([*ENGLISH, *[LINE] * 50])


def test_the_command_line_names_its_own_flag_and_the_extra(without_icu, tmp_path, capsys):
    (path := tmp_path / "text").write_text(LINE, "utf-8")
    with pytest.raises(SystemExit, match="1"):
        main(["train", str(path), "-o", str(tmp_path / "m.w2v")])
    assert (
        "pass --no-segment; otherwise they need icu4py, of w2v's `segment` extra"
        in capsys.readouterr().err
    )


def test_a_segmented_model_is_asked_without_the_extra(without_icu, request):
    vectors = w2v.Vectors.load(request.path.parents[1] / "data" / "version-6.w2v")
    assert vectors.most_similar("北京", among=["CO2"])[0][0] == "co2"
    with pytest.raises(KeyError, match="not in the vocabulary"):
        vectors["上海"]


def test_the_refusal_does_not_wait_for_the_end_of_the_text(without_icu):
    lines = iter([LINE * 1000] * 10_000)
    with pytest.raises(ModuleNotFoundError):
        w2v.Corpus(lines, threads=2)
    assert len(list(lines)) > 9000


def test_text_that_is_split_already_needs_no_extra(without_icu):
    assert decode(w2v.Corpus([" ".join(WORDS)], min_count=1, segment=False)) == [WORDS]
    assert decode(w2v.Corpus([WORDS], min_count=1)) == [WORDS]


def test_updates_and_phrases_keep_to_a_text_that_was_split_already(without_icu):
    lines = ["北京大学 自然语言处理 很 好"] * 20
    model = w2v.SkipGram(lines, segment=False).train().update(lines)
    assert model.word2count == dict.fromkeys(lines[0].split(), 40)
    phrases = w2v.Phrases(lines, threshold=0.1, segment=False)
    assert w2v.SkipGram(lines, phrases=phrases).idx2word == ("北京大学_自然语言处理", "很_好")


def test_only_the_default_tokenizer_segments():
    with pytest.raises(ValueError, match="`segment` needs `tokenizer='unicode'`"):
        w2v.Corpus([LINE], tokenizer="words", segment=True)


@needs_icu
def test_an_update_is_segmented_if_it_or_the_model_needs_that():
    model = w2v.SkipGram(ENGLISH, epochs=2).train().update([LINE] * 5).train()
    assert model.settings.segment is True
    assert set(WORDS) < set(model.idx2word)
    model.update([*ENGLISH, LINE]).train()
    assert model.word2count["北京"] == 6
    with pytest.raises(ValueError, match=r"`segment=False`.*two spellings"):
        model.update(w2v.Corpus([LINE] * 5, segment=False))
    assert model.update(ENGLISH, tokenizer="words").settings.segment is False


@needs_icu
def test_phrases_documents_and_sentences_are_segmented_too():
    lines = [LINE, "我们去参观"] * 150
    assert "北京_参观" in w2v.Phrases(lines, threshold=0).scores
    table = document_term_matrix(lines)
    assert sorted(table.words) == sorted(WORDS)
    assert table.transform([LINE]).sum() == table.transform(lines)[[0]].sum() == len(WORDS)


@needs_icu
@pytest.mark.filterwarnings("ignore:the distinct words did not fit")
def test_tokens_pruned_before_the_choice_to_segment_still_count_as_read(monkeypatch):
    monkeypatch.setattr(counting, "_BYTES_PER_WORD", 100_000)
    corpus = w2v.Corpus([*(f"w{n}" for n in range(30)), *[LINE] * 9], counting_memory=1)
    stats = already_encoded(corpus).stats
    assert (stats.tokens_pruned, stats.tokens_read) == (30, 30 + 9 * len(WORDS))
