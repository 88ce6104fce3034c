import sys
import zipfile

import nltk
import numpy as np
import pytest

import w2v
from w2v.baselines import WordNet, document_term_matrix
from w2v.baselines import wordnet as module


def test_synonyms(wordnet):
    assert wordnet.synonyms("car")[:4] == ["auto", "automobile", "machine", "motorcar"]
    assert wordnet.synonyms(" Motor  Vehicle") == ["automotive_vehicle"]
    assert "goof" in wordnet.synonyms("geese")
    assert wordnet.synonyms("qwzx") == wordnet.synonyms("") == []


def test_hypernyms(wordnet):
    assert wordnet.hypernyms("poodle") == ["dog", "domestic_dog", "Canis_familiaris"]
    assert "canine" in wordnet.hypernyms("poodle", depth=2)
    assert "carnivore" not in wordnet.hypernyms("poodle", depth=2)
    assert {"city", "entity"} < set(wordnet.hypernyms("Berlin", depth=None))
    assert "control" in wordnet.hypernyms("inhibit", depth=None)  # in WordNet 3.0, a cycle


def test_checking_neighbours(wordnet):
    relations = {
        "woman": "antonym",
        "adult": "hypernym",
        "gentleman": "synonym",
        "widower": "hyponym",
        "teapot": None,
        "qwzx": None,
    }
    vectors = w2v.Vectors(["man", *relations], [[1, n] for n in range(7)])
    checked = wordnet.check_neighbours(vectors, "man")
    assert [(word, relation) for word, _, relation in checked] == list(relations.items())
    assert checked[0][1] == pytest.approx(0.5**0.5)
    assert wordnet.relation("wolf", "jackal") == "sister"
    with pytest.raises(ValueError, match="WordNet does not have 'qwzx'"):
        wordnet.check_neighbours(vectors, "qwzx")


def test_features_give_documents_something_in_common(wordnet, tagger):
    assert wordnet.features("It is in a car.") == [
        *("it", "is", "in", "a"),
        *("car", "car.n.01", "motor_vehicle.n.01"),
    ]
    assert {"see.v.01", "man.n.01"} < set(wordnet.features("I saw the men."))
    assert "entity.n.01" in wordnet.features("a car", depth=None)
    table = document_term_matrix(
        ["The car", "An automobile"], tokenizer=wordnet.features, min_count=2
    )
    assert table.words == ("car.n.01", "motor_vehicle.n.01")
    assert np.all(table.matrix.toarray() == 1)


@pytest.mark.usefixtures("wordnet")
def test_the_database_as_nltk_downloads_it(tmp_path, monkeypatch):
    if not (debian := module.Path(module._DEBIAN_FOLDER)).is_dir():
        pytest.skip("needs Debian's copy to make an archive from")
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/wordnet.zip", "w") as archive:  # not compressed
        for path in debian.iterdir():
            archive.write(path, f"wordnet/{path.name}")
    monkeypatch.setattr(module, "_DEBIAN_FOLDER", str(tmp_path / "absent"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert WordNet().hypernyms("poodle")[0] == "dog"


def test_a_missing_piece_is_named_with_its_command(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"has no data\.noun"):
        WordNet(tmp_path)
    monkeypatch.setattr(module, "_DEBIAN_FOLDER", str(tmp_path))
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.raises(FileNotFoundError, match=r"nltk.downloader wordnet.*install wordnet-base"):
        WordNet()
    monkeypatch.setitem(sys.modules, "nltk", None)
    with pytest.raises(ModuleNotFoundError, match=r'need nltk.*pip install .*"nltk>='):
        WordNet()
