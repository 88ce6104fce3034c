"""`w2v doc2vec`, `infer` and `similar-documents`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.corpora import topical

TEXTS, _ = topical(60)
QUICK = "--embedding-dimension 16 --epochs 20 --threads 1"
SETTINGS = {"embedding_dimension": 16, "epochs": 20, "threads": 1}


@pytest.fixture(autouse=True)
def documents(_files):
    pd.DataFrame({"key": [f"d{n}" for n in range(60)], "body": TEXTS}).to_csv("t.csv", index=False)
    model = w2v.Doc2Vec("t.csv", "key", column="body", **SETTINGS).train()
    model.save("d.w2v")
    return model


def test_it_trains_as_python_does_and_other_formats_hold_the_documents(run, documents):
    assert "Documents  60" in run(f"doc2vec t.csv --column body --id key -o m.w2v {QUICK}").out
    run(f"doc2vec t.csv --column body --id key -o m.parquet {QUICK}")
    for vectors in w2v.load("m.w2v").document_vectors, w2v.Vectors.load("m.parquet"):
        assert vectors.keys == documents.document_vectors.keys
        assert np.array_equal(vectors.matrix, documents.document_vectors.matrix)
    assert json.loads(run("info m.w2v --json").out)["documents"] == 60


@pytest.mark.parametrize("texts", ["", "t.csv --id key"])
def test_it_resumes(run, documents, texts):
    model = w2v.Doc2Vec("t.csv", "key", column="body", **SETTINGS)
    model.train(checkpoint="run.w2v", callback=lambda *_: False)
    assert run(f"doc2vec {texts} --checkpoint run.w2v --resume -o m.w2v").status == 0
    resumed = w2v.load("m.w2v").document_vectors
    assert np.array_equal(resumed.matrix, documents.document_vectors.matrix)


def test_infer_embeds_a_table_or_lines(run, documents):
    assert run("infer d.w2v t.csv --id key -o rows.w2v").status == 0
    assert np.array_equal(w2v.Vectors.load("rows.w2v")["d7"], documents.document_vectors["d7"])
    Path("lines.txt").write_text(f"{TEXTS[3]}\n\nnope\n")
    assert json.loads(run("infer d.w2v lines.txt -o rows.npy --json").out)["zero_vectors"] == 2
    assert np.array_equal(np.load("rows.npy")[0], documents.document_vectors["d3"])


def test_similar_documents_takes_an_id_or_a_text(run, documents):
    found = json.loads(run("similar-documents d.w2v d3 --top 2 --json").out)
    assert [tuple(x.values()) for x in found] == documents.document_vectors.most_similar(
        "d3", top=2
    )
    assert run(f"similar-documents d.w2v --text '{TEXTS[9]}' --top 1").out == "d9  1.000\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("similar-documents d.w2v 'a text'", "the first are 'd0', 'd1', 'd2'. For a text, use"),
        ("similar-documents d.w2v", "give a document's id, or --text"),
        ("infer model.w2v t.csv -o x.npy", "holds a skip-gram model"),
        ("infer d.w2v t.csv -o t.csv --force", "t.csv is an input"),
        ("doc2vec corpus.txt --id key -o x.w2v", "--id key names a column"),
        ("train corpus.txt --update d.w2v -o x.w2v", "which is for `w2v doc2vec`"),
    ],
)
def test_mistakes_are_named(run, command, message):
    result = run(command)
    assert result.status
    assert message in result.err


def test_convert_takes_the_documents_from_a_model(run, documents):
    run("convert d.w2v d.parquet --documents")
    converted = w2v.Vectors.load("d.parquet")
    assert converted.keys == documents.document_vectors.keys
    assert np.array_equal(converted.matrix, documents.document_vectors.matrix)


def test_a_model_is_not_written_under_the_name_of_a_matrix(run):
    assert run("doc2vec t.csv --column body -o m.npy").status == 2
    assert not Path("m.npy").exists()


def test_a_query_on_words_says_where_the_documents_are(run):
    assert run("doc2vec corpus.txt -o d.w2v --epochs 1").status == 0
    for query in "similar d.w2v cat", "similarity d.w2v cat dog":
        assert "`w2v similar-documents` asks its documents" in run(query).err
    assert not run("similar model.w2v cat").err
