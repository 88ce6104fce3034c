"""Node classification, against scikit-learn's own way."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import add_dummy_feature

import w2v
from w2v.analysis import evaluate_nodes

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random((90, 4)) < [0.6, 0.3, 0.2, 0.1]
TRUTH[~TRUTH.any(axis=1), 1] = True
MATRIX = np.float32(TRUTH @ RANDOM.normal(size=(4, 6)) + RANDOM.normal(size=(90, 6)))
VECTORS = w2v.Vectors([str(n) for n in range(10, 100)], MATRIX)
LABELS = {n: [f"l{x}" for x in np.flatnonzero(row)] for n, row in enumerate(TRUTH, 10)}
PAIRS = [(node, label) for node, labels in LABELS.items() for label in labels]


def test_it_is_the_papers_protocol():
    train, test = np.split(np.random.default_rng(3).permutation(90), [54])
    model = OneVsRestClassifier(LogisticRegression(fit_intercept=False, tol=1e-8))
    features = add_dummy_feature(MATRIX)  # as LIBLINEAR has it
    chances = model.fit(features[train], TRUTH[train]).predict_proba(features[test])
    given = [row >= np.sort(row)[-k] for row, k in zip(chances, TRUTH[test].sum(1), strict=True)]
    expected = [f1_score(TRUTH[test], given, average=kind) for kind in ("micro", "macro")]
    scores = evaluate_nodes(VECTORS, LABELS, share=0.6, splits=1, seed=3)
    assert [scores.micro_f1, scores.macro_f1] == pytest.approx(expected)
    assert scores.commonest.macro < scores.macro_f1 < 1


@pytest.mark.parametrize(
    "labels",
    [
        "".join(f"{node} {' '.join(own)}\n" for node, own in LABELS.items()),
        "\ufeffClubs\r\nnode;club\r\n" + "".join(f"{a};{b}\r\n" for a, b in reversed(PAIRS)),
        pd.DataFrame([*PAIRS, (10, None)]),
        pd.Series(LABELS),
        pd.DataFrame(PAIRS, columns=["node", "club"]).to_csv(),
    ],
    ids=["lists", "pairs", "frame", "series", "index"],
)
def test_labels_come_in_any_form(labels, tmp_path):
    if isinstance(text := labels, str):
        (labels := tmp_path / "labels.txt").write_bytes(text.encode())
    shuffled = VECTORS.subset(VECTORS.keys[::-1])
    assert evaluate_nodes(shuffled, labels, splits=1) == evaluate_nodes(VECTORS, LABELS, splits=1)


def test_nodes_with_no_vector_are_counted():
    scores = evaluate_nodes(VECTORS, LABELS | {"new": "l0"}, splits=1)
    assert "90 nodes, with 4 labels; 1 more have no vector" in str(scores)


def test_any_number_of_titles_is_passed_over(tmp_path):
    rows = [*((f"n{n}", f"t{n}") for n in range(150_000)), *PAIRS]
    (tmp_path / "labels").write_text("".join(f"{node} {label}\n" for node, label in rows))
    scores = evaluate_nodes(VECTORS, tmp_path / "labels", splits=1)
    assert (scores.nodes, scores.unknown) == (90, 0)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("a 1\nb 2\n", "no labelled node has a vector.*like 'a', and the keys like '10'"),
        ("10 x\n11 x\n", "from 2 to 1,000 different labels"),
        ("10 20\n10 21\n11 22\n11 23\n", "There are 4, such as '20', for 2 nodes"),
        ("10 x\n11 y\n", "leaves too few"),
        ("id,name,club\n10,Ada,x\n11,Bob,y\n", "keep only two"),
    ],
)
def test_a_fault_is_named(labels, message, tmp_path):
    (tmp_path / "labels.csv").write_text(labels)
    with pytest.raises(ValueError, match=message):
        evaluate_nodes(VECTORS, tmp_path / "labels.csv")
