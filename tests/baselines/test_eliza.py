import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from w2v.baselines import Eliza, count_vectors
from w2v.baselines.eliza import Matcher, PatternItem, Utterance

NO_MATCH = "Please go on."
SCRIPT = """# A title

?*a I want ?*b
- Why do you want ?b?
- Do you really want ?*b?

?x likes ?x
- ?x is vain.
"""
VECTORS = w2v.Vectors(
    ["mother", "Mum", "father", "dad", "teapot", "i", "we", "sad", "gloomy"],
    [
        *([1, 0.3, 0, 0], [1, 0.1, 0, 0], [1, 0.8, 0, 0], [1, 1, 0, 0], [-1, 0, 0, 0]),
        *([0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0.5, 1]),
    ],
)


def talk(eliza, conversation):
    assert [(said, eliza.respond(said)) for said, _ in conversation] == conversation


def test_a_conversation_with_both_kinds_of_variable():
    rules = {
        "?*a my ?who said ?*what": ["Why would your ?who say ?what?"],
        "?x is ?x": ["Is ?x always ?x?"],
        "?*x and ?*x": ["Why say ?*x twice?"],
    }
    talk(
        Eliza(rules),
        [
            ("Today my boss said I am late.", "Why would your boss say you are late?"),
            ("My old boss said so", NO_MATCH),
            ("work is WORK!", "Is work always work?"),
            ("Work is play", NO_MATCH),
            ("my own way and MY own way", "Why say your own way twice?"),
            ("my own way and my own day", NO_MATCH),
        ],
    )


def test_a_conversation_with_the_therapist():
    talk(
        Eliza(seed=2),
        [
            ("Hello, my name is Ada", "It is good to meet you, Ada. What is on your mind?"),
            ("I’m afraid of Dr. Smith.", "What is the worst that Dr Smith could do?"),
            ("Well. I think you hate me. Really.", "What leads you to think I hate you?"),
            ("life is life", 'That can hardly be wrong. What does "life" mean to you?'),
            ("I distrust you", "Is there anyone else whom you distrust?"),
            ("goodbye", "Goodbye. Take care of yourself."),
        ],
    )


def test_a_conversation_in_which_only_the_vectors_make_rules_match():
    rules = {
        "?*a my mother ?*b": "Why do you say that she ?b?",
        "?*a my father ?*b": "Why do you say that he ?b?",
        "I am sad": "Since when?",
    }
    conversation = [
        ("My mum ignores me", "Why do you say that she ignores you?"),
        ("My dad shouts", "Why do you say that he shouts?"),
        ("I am gloomy", "Since when?"),
    ]
    talk(Eliza(rules), [(said, NO_MATCH) for said, _ in conversation])
    talk(Eliza(rules, vectors=VECTORS), conversation)
    talk(
        Eliza(rules, vectors=VECTORS, min_cosine=0.95),
        [
            ("My father hums", "Why do you say that he hums?"),
            ("My teapot leaks", NO_MATCH),
            ("we am sad", NO_MATCH),
            ("I am gloomy", NO_MATCH),
        ],
    )
    assert Eliza({"?x mother ?x": "Yes"}, vectors=VECTORS).respond("mum mum mother") == NO_MATCH
    with pytest.raises(ValueError, match="the vectors have no keyword"):
        Eliza({"i like ?*x": "Why?"}, vectors=VECTORS)
    stems = count_vectors(["mothers love babies"] * 5, tokenizer="stem")
    with pytest.raises(ValueError, match="of stems or tagged words"):
        Eliza(rules, vectors=stems)


@pytest.mark.parametrize(
    ("said", "turned"),
    [
        ("I am proud of myself", "you are proud of yourself"),
        ("you're my friend", "I am your friend"),
        ("I was sure you were there", "you were sure I was there"),
        ("he was told they are yours", "he was told they are mine"),
        ("are you with me", "am I with you"),
        ("you and I", "me and you"),
        ("you hurt me because I told you everything", "I hurt you because you told me everything"),
        ("you really were wrong", "I really was wrong"),
        ("to have you here", "to have me here"),
        ("the U.S. is at -5 or 1/2", "the U.S is at -5 or 1/2"),
        ("how are you", "how am I"),
        ("it was you", "it was me"),
        ("I've paid $1,200.50 at 9 am", "you have paid $1,200.50 at 9 am"),
        ("a well-known C++ café in दिल्ली", "a well-known C++ café in दिल्ली"),
        (r"\1 {x} ?x", "1 x x"),
    ],
)
def test_pronouns_are_turned_around(said, turned):
    assert Eliza({"?*x": "?x"}).respond(said) == turned


@pytest.mark.parametrize(
    "said",
    [
        "sad--very",
        "sad–very",
        "sad- very",
        "*sad*",
        "sad/angry",
        "sad😢",
        "¿sad?",
        "«sad»",
        "‘sad’",
    ],
)
def test_punctuation_is_ignored(said):
    assert Eliza({"?*a sad ?*b": "Oh."}).respond(f"I am {said}") == "Oh."


@pytest.mark.parametrize(
    "said", ['"I want tea." Bo left', "“I want tea!” Bo left", "I want tea\nBo left"]
)
def test_a_phrase_ends_with_its_sentence(said):
    assert Eliza({"I want ?*x": "?x"}).respond(said) == "tea"


def test_a_seed_fixes_the_choice_of_replies():
    def replies(seed):
        eliza = Eliza({"?*x": list("abc")}, seed=seed)
        return [eliza.respond("hm") for _ in range(30)]

    assert replies(5) == replies(5) != replies(6)
    assert set(replies(5)) == set("abc")


def test_an_empty_phrase():
    assert Eliza({"i want ?*x": "So you want ?x?"}).respond("I want") == "So you want?"
    eliza = Eliza({"i want ?*x": ["So you want ?x?", "What?"]})
    assert {eliza.respond("I want") for _ in range(30)} == {"What?"}
    assert Eliza({"?*x": "Hm."}).respond("") == "Hm."


def plain_match(pattern, words, start=0, bound=()):
    if not pattern:
        return dict(bound) if start == len(words) else None
    item, rest = pattern[0], pattern[1:]
    for end in range(start, len(words) + 1):
        phrase = words[start:end]
        wanted = dict(bound).get(item.text, phrase) if item.is_variable else [item.text]
        fits = phrase == wanted and (item.is_segment or len(phrase) == 1)
        if fits and (found := plain_match(rest, words, end, (*bound, (item.text, phrase)))):
            return found
    return None


ITEMS = [
    *map(PatternItem, ["a", "b", "?x", "?y"]),
    *(PatternItem(f"?{name}", True) for name in "pqrstu"),
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(ITEMS), min_size=1, max_size=6), st.text("abc", max_size=8))
def test_the_match_is_the_one_that_plain_backtracking_finds(pattern, letters):
    words = list(letters)
    found = Matcher(pattern, 100_000).match(Utterance(words, words))
    assert (found and {name: words[at] for name, at in found.items()}) == plain_match(
        pattern, words
    )


@pytest.mark.parametrize(
    ("pattern", "ending", "matches"),
    [
        (" a ".join(f"?*v{n}" for n in range(50)) + " end", "end end", True),
        (" a ".join(f"?*v{n}" for n in range(50)) + " end", "end a", False),
        ("?x " + " ".join(f"?*v{n} a" for n in range(50)) + " ?x", "a end", False),
        ("?*p ?x ?*q ?x end", "a end", True),
        ("?*p ?x ?*q ?*r ?*s ?x", "end", False),
    ],
    ids=range(5),
)
def test_steps_grow_with_the_line_and_not_with_a_power_of_it(pattern, ending, matches):
    [rule] = Eliza({pattern: "Yes"})._rules
    words = ["a"] * 1000 + ending.split()
    found = Matcher(rule.pattern, 20 * len(words) + len(words) * len(rule.pattern) * 3).match(
        Utterance(words, words)
    )
    assert (found is not None) == matches


def test_the_longest_text_and_past_it():
    eliza = Eliza({" ".join(f"?*v{n}" for n in range(199)) + " ?last": "?last"})
    assert eliza.respond("a " * 49_999 + "z") == "z"
    with pytest.raises(ValueError, match="up to 100,000 characters"):
        eliza.respond("a " * 50_001)


def test_a_hopeless_search_is_given_up_with_a_warning():
    eliza = Eliza({"?*a ?*b ?*c ?*d ?*a ?*b ?*c ?*d": "Twice", "?*a": "Once"})
    with pytest.warns(UserWarning, match=r"the rule '\?\*a \?\*b .* is passed over"):
        assert eliza.respond("a " * 1001) == "Once"


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT,
        SCRIPT.replace(" ", "\xa0"),
        "\ufeff" + SCRIPT.replace("\n", "\r\n"),
        SCRIPT.replace("\n\n", "\n").replace("\n-", "\n\t•").rstrip(),
        SCRIPT.replace("I want ?*b", "i WANT ?*B").replace("\n", " \n\n"),
    ],
)
def test_a_script_as_people_save_it(tmp_path, saved):
    (tmp_path / "rules.txt").write_bytes(saved.encode())
    talk(
        Eliza(tmp_path / "rules.txt", seed=1),
        [("I want tea", "Why do you want tea?"), ("Bo likes Bo", "Bo is vain.")],
    )


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            "hi\n- Hi\n\nI want ?*x\n- Why ?y?",
            r"line 4: the rule 'I want \?\*x' has no variable \?y",
        ),
        ("hi\n- And ?*rest", r"has no variable \?\*rest"),
        ("My rules\n\nhi\n- Hi", "line 1: the rule 'My rules' lacks a reply.*title with #"),
        ("hi\n-", "lacks a reply"),
        ("- Hi", "line 1: this reply has no pattern"),
        ("# nothing", "there are no rules"),
        ("?* hi\n- Hi", "which is no variable"),
        ("* I want *\n- Hi", "which is no variable"),
        ("?1 is\n- Hi", "which is no variable"),
        ("?x ?*x\n- Hi", r"\?x both as a word and as a phrase"),
        ("...\n- Hi", "from 1 to 200 words"),
        ("a " * 201 + "\n- Hi", "from 1 to 200 words"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_script_is_refused_when_loaded(tmp_path, script, message):
    (tmp_path / "rules.txt").write_text(script)
    with pytest.raises(ValueError, match=message):
        Eliza(tmp_path / "rules.txt")


def test_wrong_rules_from_python():
    with pytest.raises(ValueError, match=r"^the rule 'hi \?x' has no variable \?y"):
        Eliza([("hi ?x", ["?x", "?y"])])
    for wrong in ["hi"], [("hi", [1])], {"hi": None}:
        with pytest.raises(TypeError, match="a pattern and a list of replies"):
            Eliza(wrong)


@given(st.text(max_size=60))
def test_the_therapist_answers_anything(text):
    assert Eliza().respond(text) not in ("", NO_MATCH)


def test_a_keyword_or_a_function_word_stands_only_for_itself():
    vectors = w2v.Vectors(["sad", "happy", "the", "glum"], [[1, 0], [1, 0.3], [1, 0.01], [1, -0.1]])
    eliza = Eliza({"sad": "Why?", "happy": "Good.", "?*x": "Hm."}, vectors=vectors)
    replies = [eliza.respond(word) for word in vectors]
    assert replies == ["Why?", "Good.", "Hm.", "Why?"]
