"""Write GloVe's text in word2vec's format, which starts with a line of its size."""

import argparse

from w2v._support.files import PathLike, check_writable
from w2v.compat.gensim._unsupported import warn_of_old_name
from w2v.compat.gensim.models.keyedvectors import KeyedVectors


def get_glove_info(glove_file_name: PathLike) -> tuple[int, int]:
    """The number of vectors, and their dimension."""
    return _size_of(KeyedVectors.load_word2vec_format(glove_file_name, no_header=True))


def glove2word2vec(glove_input_file: PathLike, word2vec_output_file: PathLike) -> tuple[int, int]:
    """Returns what `get_glove_info` does."""
    warn_of_old_name("glove2word2vec", "KeyedVectors.load_word2vec_format with `no_header=True`")
    check_writable(word2vec_output_file)
    table = KeyedVectors.load_word2vec_format(glove_input_file, no_header=True)
    table.save_word2vec_format(word2vec_output_file)
    return _size_of(table)


def _size_of(table: KeyedVectors) -> tuple[int, int]:
    return len(table), table.vector_size


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-i", "--input", required=True, help="GloVe's file")
    parser.add_argument("-o", "--output", required=True, help="the file to write")
    paths = parser.parse_args()
    glove2word2vec(paths.input, paths.output)
