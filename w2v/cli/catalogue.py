"""Every command, by job. It is apart from their code, so that the help imports none of them."""

from typing import NamedTuple


class Entry(NamedTuple):
    module: str  # of w2v.cli, which has a function of the command's name
    summary: str  # short enough for a terminal of 80 columns
    example: str  # its arguments


JOBS = {
    "Train on text": {
        "train": ("training", "Train vectors on text, and save them.", "corpus.txt -o corpus.w2v"),
        "encode": ("training", "Read text once, to train on it often.", "corpus.txt -o ids.w2v"),
        "phrases": ("training", "Find phrases, such as new_york.", "corpus.txt -o phrases.w2v"),
        "baseline": ("baselines", "Make vectors by counting.", "corpus.txt -o counted.w2v"),
        "demo": ("training", "Train on the docstrings of Python, NumPy and SciPy.", ""),
    },
    "Ask vectors": {
        "similar": (
            "queries",
            "List the keys nearest to a key, or to a sum of keys.",
            'wiki.w2v "king - man + woman"',
        ),
        "similarity": ("queries", "Give the cosine of two keys.", "wiki.w2v tea coffee"),
        "analogy": ("queries", "A is to B as C is to what?", "wiki.w2v man king woman"),
        "vocab": ("queries", "List the keys, and how often each was seen.", "wiki.w2v --top 20"),
        "neighbours": (
            "neighbours",
            "Write every key's nearest keys to a table.",
            "wiki.w2v -o neighbours.csv",
        ),
        "sentences": (
            "sentences",
            "Compare, search or embed sentences.",
            'wiki.w2v "reset my password" --search questions.txt',
        ),
    },
    "Items": {
        "recommender": (
            "recommending",
            "Tune and train a recommender on a log of events.",
            "orders.csv --group user --item sku --time date -o shop.w2v",
        ),
        "recommend": (
            "recommending",
            "Recommend items for one history, or for every user.",
            "shop.w2v sku-1 sku-2",
        ),
        "evaluate-next-item": (
            "recommending",
            "Score a recommender beside popularity and counting.",
            "orders.csv --group user --item sku --time date",
        ),
    },
    "Graphs": {
        "node2vec": ("graphs", "Train vectors for a graph's nodes.", "friends.edges -o nodes.w2v"),
        "walks": ("graphs", "Write node2vec's random walks.", "friends.edges -o walks.txt"),
        "evaluate-nodes": (
            "graphs",
            "Score vectors by predicting the labels of nodes.",
            "nodes.w2v clubs.txt",
        ),
        "evaluate-links": ("graphs", "Score node2vec on held-out edges.", "friends.edges"),
    },
    "Documents": {
        "doc2vec": (
            "documents",
            "Train a vector for each document.",
            "reviews.csv --column review --id id -o documents.w2v",
        ),
        "infer": (
            "documents",
            "Write a vector for each new document.",
            "documents.w2v questions.txt -o questions.npy",
        ),
        "similar-documents": (
            "documents",
            "List the documents nearest to one, or to a text.",
            'documents.w2v --text "cold coffee"',
        ),
    },
    "Judge and draw": {
        "evaluate": (
            "evaluation",
            "Score vectors on word, sentence and analogy benchmarks.",
            "wiki.w2v wordsim353.tsv questions-words.txt",
        ),
        "stability": (
            "queries",
            "Give the share of a key's neighbours that runs agree on.",
            "runs.w2v paris",
        ),
        "plot": (
            "evaluation",
            "Draw words, pairs or the loss, as PNG or SVG.",
            "wiki.w2v paris tea -o words.png",
        ),
        "report": (
            "evaluation",
            "Write a web page with a map of the words, and scores.",
            "wiki.w2v -o report.html",
        ),
    },
    "Analyse": {
        "relation": (
            "analysis",
            "Learn a relation from pairs, and apply it.",
            'wiki.w2v japan --pair "france paris" --pair "italy rome"',
        ),
        "axis": ("analysis", "Place words between two poles.", "wiki.w2v --from poor --to rich"),
        "classes": ("analysis", "Group the keys by k-means.", "wiki.w2v --classes 20"),
        "postprocess": (
            "analysis",
            "Centre, reduce or whiten vectors.",
            "wiki.w2v --dimension 50 -o smaller.w2v",
        ),
        "changes": (
            "changes",
            "Find the words whose use changed between periods.",
            "early.txt late.txt",
        ),
        "drift": ("alignment", "Rank words by how far their vectors moved.", "old.w2v new.w2v"),
        "align": (
            "alignment",
            "Bring two sets of vectors into one space.",
            "en.w2v fr.w2v -o aligned.w2v",
        ),
        "translate": (
            "alignment",
            "Find words of one set of vectors in another.",
            "en.w2v fr.w2v cat --dictionary en-fr.train.txt",
        ),
    },
    "Files": {
        "convert": ("files", "Write vectors in another format.", "wiki.w2v wiki.bin"),
        "info": ("files", "Show a file's size, settings and training history.", "wiki.w2v"),
    },
    "In place of gensim and word2vec.c": {
        "run": ("scripts", "Run a script with w2v in gensim's place.", "train.py corpus.txt"),
        "word2vec": (
            "originals",
            "Train with word2vec.c's flags, defaults and files.",
            "-train text8 -output vectors.bin -binary 1",
        ),
        "word2phrase": (
            "originals",
            "Join phrases as word2phrase.c does.",
            "-train text8 -output text8-phrases",
        ),
        "distance": ("originals", "List neighbours as distance.c does.", "vectors.bin"),
        "word-analogy": ("originals", "Solve analogies as word-analogy.c does.", "vectors.bin"),
        "compute-accuracy": (
            "originals",
            "Score analogies as compute-accuracy.c does.",
            "vectors.bin < questions-words.txt",
        ),
    },
    "Other": {
        "eliza": ("baselines", "Talk to ELIZA, at a prompt or through standard input.", ""),
        "completion": ("usage", "Print a script that makes Tab complete commands.", "bash"),
    },
}
COMMANDS = {name: Entry(*entry) for job in JOBS.values() for name, entry in job.items()}
