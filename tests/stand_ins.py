"""Small, made-up versions of the files that the manual's examples name."""

import gzip
import pickle
import zipfile
from importlib.util import find_spec

import numpy as np

import w2v
from tests.graphs import planted
from w2v.compat.gensim import FastText, save_facebook_model

NAMED = w2v.preprocess_line(
    "a man plays guitar someone is making music king woman queen paris france italy rome japan "
    "spain tokyo madrid golf boxing tennis poor poverty rich wealth ice cold horse house tea "
    "coffee planet wheat algebra sweden cat dog mouse car how do i reset my password flour sugar "
    "new york want"
)
WORDS = NAMED + [f"x{a}{b}" for a in "abcdefghij" for b in "abcdefghijklmnopqrst"]


def rows(words, count, separator=" "):
    """Each of neighbours in the list, so that there is something to learn."""
    random = np.random.default_rng(0)
    places = random.integers(len(words), size=(count, 1)) + random.integers(12, size=(count, 10))
    return "".join(separator.join(row) + "\n" for row in np.take(words, places, mode="wrap"))


def orders(first_day):
    events = (line.split() for line in rows([f"sku-{n}" for n in range(60)], 100).splitlines())
    return "user,sku,date\n" + "".join(
        f"u{n % 40},{item},2020-03-{first_day + n // 5:02} 12:{minute:02}\n"
        for n, items in enumerate(events)
        for minute, item in enumerate(items)
    )


def friends():
    names = ["ada", *(f"u{number}" for number in range(1, 120))]
    edges = [(names[a], names[b]) for a, b in planted()]
    return {
        "friends.edges": "".join(f"{a} {b}\n" for a, b in edges),
        "calls.csv": "caller,callee,minutes\n"
        + "".join(f"{a},{b},{1 + n % 9}\n" for n, (a, b) in enumerate(edges)),
        "clubs.txt": "".join(f"{name} club-{n % 4}\n" for n, name in enumerate(names)),
    }


def texts():
    items = [f"sku-{number}" for number in range(60)]
    pairs = "".join(
        f"{a}\t{b}\t{n % 7}\n" for n, (a, b) in enumerate(zip(WORDS, NAMED[1:], strict=False))
    )
    lines = rows(WORDS, 40).splitlines()
    early, late = (rows(WORDS, 400).replace(word, "bank") for word in ("xcc", "xhh"))
    return {
        "corpus.txt wiki.txt news.txt notes.txt text8 wiki/part.txt books/one.txt": rows(
            WORDS, 400
        ),
        "reviews.csv": "id,review,stars\n"
        + "".join(f"{n},{line},{n % 2}\n" for n, line in enumerate(rows(WORDS, 400).splitlines())),
        "early.txt": early,
        "late.txt": late,
        "posts.csv": "date,text\n"
        + "".join(
            f"{2020 + n // 400}-03-14,{line}\n"
            for n, line in enumerate((early + late).splitlines())
        ),
        "sessions.txt": rows(items, 200),
        "orders.csv": orders(1),
        "new-orders.csv": orders(11).replace(" 12:", " 15:"),
        "products.csv": "sku,name\n" + "".join(f"{item},Thing {item}\n" for item in items),
        "in-stock.txt": "\n".join(items[:20]),
        "train.py": "import sys, gensim\ngensim.models.Word2Vec(corpus_file=sys.argv[1])\n",
        "queries.txt": "paris\nking - man + woman\n",
        "cities.txt": "paris\nrome\ntokyo\nmadrid\n",
        "questions.txt": "\n".join(lines),
        "men.txt wordsim353.tsv held-out.tsv benchmarks/men.txt": pairs,
        "questions-words.txt": ": capitals\nfrance paris italy rome\nspain madrid japan tokyo\n",
        "sts-dev.csv": "".join(f"{a}\t{lines[0]}\t{n % 5}\n" for n, a in enumerate(lines)),
        "train.txt test.txt en-fr.train.txt en-fr.test.txt": "".join(f"{w} {w}\n" for w in WORDS),
    }


def write_stand_ins(folder):
    for names, text in (texts() | friends()).items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
    (folder / "corpus.txt.gz").write_bytes(gzip.compress((folder / "corpus.txt").read_bytes()))

    model = w2v.SkipGram(folder / "corpus.txt", subsampling=None, epochs=5, threads=1).train()
    for name in "wiki", "old", "new", "en", "fr", "1990s", "2020s":
        model.save(folder / f"{name}.w2v")
    for name in "glove.txt", "glove.txt.gz":
        model.vectors.save(folder / name, "glove")
    (folder / "old.pickle").write_bytes(pickle.dumps(model))
    save_facebook_model(FastText([WORDS], min_count=1, bucket=100), folder / "fasttext.bin")
    with zipfile.ZipFile(folder / "wiki.en.vec.zip", "w") as archive:
        archive.write(folder / "glove.txt", "wiki.en.vec")
    if find_spec("gensim"):
        from gensim.models import Word2Vec

        Word2Vec([WORDS], min_count=1).save(str(folder / "old.model"))
