"""A pickle holds a public name and the bytes of a file."""

import copy
import pickle
import pickletools

import pytest

import w2v
from tests.corpora import decode

LINES = ["New York is big", "Rome is old"] * 5


class MyVectors(w2v.Vectors):
    pass


class MyCorpus(w2v.Corpus):
    pass


class MyPhrases(w2v.Phrases):
    label: str


KINDS = {  # a subclass, the arguments, and what must come back
    w2v.Vectors: (
        MyVectors,
        (["é", "b"], [[1, 2], [3, 4]], [9, 8]),
        lambda v: (v.keys, v.matrix.tolist(), v.counts.tolist()),
    ),
    w2v.Corpus: (MyCorpus, (LINES,), decode),
    w2v.Phrases: (MyPhrases, (LINES * 2, 0.1), lambda p: (p.scores, p.apply(["new", "york"]))),
}
pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("is_subclass", [False, True])
@pytest.mark.parametrize("again", [lambda x: pickle.loads(pickle.dumps(x)), copy.copy])
def test_the_class_the_content_and_added_attributes_come_back(kind, is_subclass, again):
    subclass, arguments, content = KINDS[kind]
    original = (subclass if is_subclass else kind)(*arguments)
    original.label, original._own = "mine", [1]
    expected, restored = content(original), again(original)
    assert type(restored) is type(original)
    assert (content(restored), restored.label, restored._own) == (expected, "mine", [1])


def test_it_names_no_private_module_but_one_and_its_bytes_open_as_a_file(kind, tmp_path):
    _, arguments, content = KINDS[kind]
    expected = content(original := kind(*arguments))  # which fills its caches
    held = [value for _, value, _ in pickletools.genops(pickle.dumps(original))]
    names = [value for value in held if isinstance(value, str)]
    assert names == ["w2v._support.pickling", "restore", f"w2v:{kind.__name__}"]
    [data] = [value for value in held if isinstance(value, bytes)]
    (tmp_path / "file").write_bytes(data)
    assert content(kind.load(tmp_path / "file")) == expected
