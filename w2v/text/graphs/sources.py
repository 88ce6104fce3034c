"""What the user gave as a graph, as its edges."""

import io
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import compress
from typing import IO, Any, NamedTuple, cast

import numpy as np

from w2v._support.arrays import Floats, Ids, Values, as_key
from w2v._support.frames import is_frame, is_instance, is_missing
from w2v._support.messages import counted, setting, warn
from w2v.formats import native
from w2v.text.detection import Opening, is_json_lines, peek_file, peek_stream
from w2v.text.events import MISSING, IdColumn
from w2v.text.files import list_files
from w2v.text.graphs import columns
from w2v.text.graphs.columns import EdgeSettings
from w2v.text.graphs.edge_list import EdgeList, one_node
from w2v.text.graphs.graph import Edges, Graph
from w2v.text.readers import peek
from w2v.text.settings import ReadingSettings
from w2v.text.tables import FrameTable, ParquetTable, Records, Table

_HEAVIEST = 1e30  # so that repeats add up within float32
_MOST_NODES = 2**30
_FEWEST_TO_DOUBT = 20  # edges; among fewer, a lone one is no surprise
_DECIMAL_COMMA = re.compile(r"(0,\d+|\d+,(\d\d?|\d{4,}))([eE].*)?")  # 1,234 may be either
_SWAPPED_MARKS = str.maketrans(",.", ".,")  # beside 1,5 a point is none that we can read
_PANDAS_FLOAT, _NUMPY_FLOAT = re.compile(r"-?\d{1,19}\.0"), re.compile(r"-?\d\.\d{18}e\+[01]\d")
_OTHER_FORMATS = {
    r"%%MatrixMarket": "a Matrix Market file; open it with scipy.io.mmread",
    r"<\?xml|<graphml|<gexf": "XML; open it with networkx.read_graphml or read_gexf",
    r"(Creator .*\n|#.*\n|\s)*graph\s*\[": "GML; open it with networkx.read_gml",
    r"(?i)\*(vertices|network)\b": "a Pajek file; open it with networkx.read_pajek",
    r"(strict )?(di)?graph\b[^\n,\t]*\{\n": "DOT; open it with networkx.nx_pydot.read_dot",
    r"(#.*\n)*+(\S+ 0\n)*\S+ \d+\n\S+ \{['}]": (
        "an adjacency list; open it with networkx.read_multiline_adjlist"
    ),
    r"\w+::\w+::": "separated by ::; open it with pandas.read_csv(path, sep='::', header=None)",
    r'\{\s*"(directed|nodes|links|edges)"|\[\s*\{': "JSON; open it with NetworkX or pandas",
}


class _Columns(NamedTuple):
    sources: Ids
    targets: Ids
    weights: Floats | None


def read_graph(
    graph: Any, settings: EdgeSettings, reading: ReadingSettings, directed: bool | None
) -> Graph:
    is_network = is_instance(graph, "networkx.Graph")
    of_tables = [name for name, value in vars(settings).items() if value and name != "weight"]
    if of_tables and (is_network or _is_matrix(graph)):
        raise TypeError(f"{setting(of_tables[0])} is for a table of edges; leave it out")
    if is_network:
        edges = _of_networkx(graph, settings.weight)
        directed = graph.is_directed() if directed is None else directed
        if directed and not graph.is_directed():
            raise ValueError(
                f"{setting('directed', True)} needs a DiGraph, and this graph's edges have no "
                "direction"
            )
    elif _is_matrix(graph):
        edges = _of_matrix(graph, settings.weight is not False)
    elif settings.source is None and _may_be_matrix(graph):
        raise ValueError(
            "this array may be three edges, or the matrix of three nodes; pass array.tolist() for "
            "edges, or scipy.sparse.csr_array(array) for a matrix"
        )
    else:
        edges = _of_tables(_tables_of(graph, settings, reading), settings)
    return Graph.of(edges, bool(directed))


def _is_matrix(graph: Any) -> bool:
    """A small square array may be edges too."""
    if is_instance(graph, "scipy.sparse.sparray", "scipy.sparse.spmatrix"):
        return True
    return isinstance(graph, np.ndarray) and graph.ndim == 2 and graph.shape[1] > 3


def _may_be_matrix(graph: Any) -> bool:
    """Three weighted edges are square too, but seldom symmetric or 0 all down the diagonal."""
    is_square = isinstance(graph, np.ndarray) and graph.shape == (3, 3)
    return is_square and bool((graph == graph.T).all() or (graph.diagonal() == 0).all())


def _of_matrix(matrix: Any, is_weighted: bool) -> Edges:
    from scipy.sparse import coo_array

    size = matrix.shape[0]
    if matrix.shape != (size, size) or size > _MOST_NODES or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"a matrix needs a row and a column of numbers for each node, and this is "
            f"{matrix.dtype} of shape {matrix.shape}. In an array of edges, give each edge a row. "
            "For links B between two kinds of node, pass "
            "scipy.sparse.block_array([[None, B], [B.T, None]])"
        )
    cells = coo_array(matrix)
    values = np.asarray(cells.data if is_weighted else cells.data != 0, np.float64)
    if (bad := _first_unfit(values)) is not None:
        place = f"the matrix, row {cells.row[bad]}, column {cells.col[bad]}"
        raise _unfit_weight(place, cells.data[bad].item())
    sources, targets = cells.row.astype(np.uint32), cells.col.astype(np.uint32)
    if is_weighted:
        return Edges(tuple(range(size)), sources, targets, _narrowed(values))
    return Edges(tuple(range(size)), sources[values > 0], targets[values > 0], None)


def _of_networkx(graph: Any, attribute: str | int | bool | None) -> Edges:
    """As in NetworkX, an edge that lacks a weight has 1."""
    keys = list(map(as_key, graph))
    if set(map(type, keys)) not in ({int}, {str}) or any(
        type(k) is int and abs(k) >= 2**63 for k in keys
    ):
        keys = list(map(str, graph))
    if len(set(keys)) < len(keys):
        raise ValueError(
            "nodes must be told apart by how they are spelt, and some of this graph's are not, as "
            "1 and '1' would not be; rename them with networkx.relabel_nodes"
        )
    ids = {node: id for id, node in enumerate(graph)}
    listed = list(graph.edges(data="weight" if attribute in (None, False) else attribute))
    sources, targets = (np.array([ids[edge[n]] for edge in listed], np.uint32) for n in (0, 1))
    weights = None
    if attribute is not False and any(weight is not None for *_, weight in listed):
        values = _numbers([1 if weight is None else weight for *_, weight in listed])
        if (bad := _first_unfit(values)) is not None:
            raise _unfit_weight(f"the edge {listed[bad][:2]!r:.200}", listed[bad][2])
        weights = _narrowed(values)
    elif attribute:
        raise ValueError(f"no edge of the graph has the attribute {attribute!r:.80}")
    nodes: Any = tuple(keys)
    return Edges(nodes, sources, targets, weights)


def _tables_of(graph: Any, settings: EdgeSettings, reading: ReadingSettings) -> Iterator[Table]:
    if isinstance(graph, io.TextIOBase):
        yield _table_in(peek_stream(cast(IO[str], graph)), settings)
        return
    items = [graph] if isinstance(graph, str | os.PathLike) or is_frame(graph) else graph
    is_view = is_instance(items, "networkx.classes.reportviews.OutEdgeView")  # which is a Mapping
    if is_instance(items, "networkx.classes.reportviews.OutMultiEdgeView"):
        items = graph()  # without the keys of parallel edges
    is_listed = is_view or (np.iterable(items) and not isinstance(items, bytes | Mapping))
    head, items = peek(items, 1) if is_listed else ([graph], ())
    if not head:
        raise ValueError("the graph has no edges")
    if isinstance(head[0], str | os.PathLike):
        for path in list_files(items):
            if native.kind_of(path):
                raise ValueError(f"{path} is one of w2v's own files, and not a list of edges")
            opening = peek_file(path, reading)[1]
            yield _table_in(opening, settings) if opening else ParquetTable(path)
    elif is_frame(head[0]):
        yield from map(FrameTable, items)
    elif is_listed and isinstance(head[0], Mapping):
        yield Records("the edges", enumerate(items), "item")
    elif is_listed and isinstance(head[0], tuple | list | np.ndarray):
        yield Records("the edges", enumerate(map(_as_record, items)), "item")
    else:
        raise TypeError(
            "a graph must be a path, a data frame, (source, target) pairs, a SciPy sparse matrix "
            f"or a NetworkX graph, not {reprlib.repr(graph)}"
        )


def _as_record(edge: Any) -> Any:
    """Its attributes may come last, as NetworkX lists them."""
    if not isinstance(edge, tuple | list | np.ndarray):
        return edge
    if len(edge) == 3 and isinstance(edge[2], Mapping):
        return {0: edge[0], 1: edge[1], "weight": 1, **edge[2]}
    return dict(enumerate(edge.tolist() if isinstance(edge, np.ndarray) else edge))


def _table_in(opening: Opening, settings: EdgeSettings) -> Table:
    start = opening.start.lstrip()
    for pattern, description in _OTHER_FORMATS.items():
        if re.match(pattern, start[:10_000]):
            raise ValueError(f"{opening.name} is {description}, and pass what that gives")
    if start and is_json_lines(start, opening.suffix):
        return Records.of_json_lines(opening.name, opening.read(True))
    return EdgeList(opening, settings.headings, settings.delimiter)


def _of_tables(tables: Iterable[Table], settings: EdgeSettings) -> Edges:
    names, left_out = IdColumn(missing=[""]), 0
    parts: list[_Columns] = []
    used: tuple[str, ...] = ()
    for table in tables:
        # It may have the columns of the one before, in another order.
        is_alike = used and all(len(table.places_of(name)) == 1 for name in used[:2])
        is_named = is_alike and table.has_header and not used[0].isdigit()
        own = replace(settings, source=used[0], target=used[1]) if is_named else settings
        places = columns.choose_columns(table, own)
        part = _concatenated(list(_batches(table, places, names, bool(settings.bipartite))))
        if settings.weight is None and columns.are_times(table, places[-1], part.weights):
            columns.warn_unweighted(table, places.pop(), "looks like time stamps")
            part = part._replace(weights=None)
        elif settings.weight is None:
            columns.warn_of_zeros(table, places[-1], part.weights)
        if parts and (part.weights is None) != (parts[0].weights is None):
            raise ValueError(
                f"of {table.name} and the tables before it, only some have weights; give them all "
                f"weights, or pass {setting('weight', False)}"
            )
        if settings.bipartite is None:
            _check_kinds(table, places, part, names)
        _warn_of_header(table, part, names)
        parts.append(part)
        used = tuple(table.columns[place] for place in places)
        left_out += table.lines_left_out
    nodes = tuple(names.keys(np.arange(1, len(names.lexicon))))
    if marks := sorted(MISSING.intersection(nodes)):
        warn(
            f"{marks[0]!r} is taken for a node's name. If it marks a missing one, remove those "
            "rows, or their nodes will all be its neighbours"
        )
    return Edges(nodes, *_concatenated(parts), used, left_out)


def _batches(
    table: Table, places: list[int], names: IdColumn, are_apart: bool
) -> Iterator[_Columns]:
    """The first is empty. A node's id is one less than its number among the `names`."""
    headings, is_weighted = [table.columns[place] for place in places[:2]], len(places) > 2
    origins = list(map(table.describe, places[:2]))
    has_decimal_commas = is_weighted and any(
        _DECIMAL_COMMA.fullmatch(str(cell).strip()) for cell in table.sample[places[2]]
    )
    floated, none = _floated([table.sample[place] for place in places[:2]]), np.empty(0, np.uint32)
    yield _Columns(none, none, np.empty(0, np.float32) if is_weighted else None)
    for lines, *cells in table.batches(*places):
        cells[:2] = map(names.spell, cells[:2], origins)
        for end, pattern in floated.items():
            cells[end] = [f"{Decimal(x):.0f}" if pattern.fullmatch(x) else x for x in cells[end]]
        if "" in cells[0] or "" in cells[1]:
            lines, *cells = _without_empty_rows(table, lines, cells)
        if are_apart:
            cells[:2] = (
                [f"{a}:{x}" for x in each] for a, each in zip(headings, cells, strict=False)
            )
            names.are_integers = False
        weights = None
        if is_weighted:
            spelt = cells[2]
            if has_decimal_commas:
                spelt = [str(cell).translate(_SWAPPED_MARKS) for cell in spelt]
            if (bad := _first_unfit(values := _numbers(spelt))) is not None:
                raise _unfit_weight(f"{table.name}, {table.unit} {lines[bad]}", cells[2][bad])
            weights = _narrowed(values)
        sources, targets = (names.number(each) - np.uint32(1) for each in cells[:2])
        yield _Columns(sources, targets, weights)


def _floated(samples: list[list[Any]]) -> dict[int, re.Pattern[str]]:
    """The ends whose integers were written as floats. If 7.0 is in both, it keeps its spelling."""

    def are_like(pattern: re.Pattern[str], cells: list[Any]) -> bool:
        return all(type(x) is str and pattern.fullmatch(x) and not float(x) % 1 for x in cells if x)

    if all(are_like(_NUMPY_FLOAT, cells) for cells in samples):
        return dict.fromkeys((0, 1), _NUMPY_FLOAT)
    ends = [end for end, cells in enumerate(samples) if are_like(_PANDAS_FLOAT, cells)]
    return {ends[0]: _PANDAS_FLOAT} if len(ends) == 1 else {}


def _without_empty_rows(table: Table, lines: list[int], cells: list[list[Any]]) -> list[list[Any]]:
    for line, source, target in zip(lines, *cells[:2], strict=True):
        if bool(source) != bool(target):
            raise ValueError(f"{table.name}, {table.unit} {line}: {one_node(source or target)}")
    return [list(compress(each, cells[0])) for each in (lines, *cells)]


def _concatenated(parts: list[_Columns]) -> _Columns:
    if len(parts) == 1:
        return parts[0]
    each = zip(*parts, strict=True)
    return _Columns._make(None if x[0] is None else np.concatenate(x) for x in each)


def _check_kinds(table: Table, places: list[int], edges: _Columns, names: IdColumn) -> None:
    is_said = isinstance(table, EdgeList) and table.says_bipartite
    if not (is_said or columns.are_of_two_kinds(table, *places[:2])):
        return
    if len(both := np.intersect1d(edges.sources, edges.targets)):
        [example] = names.keys(both[:1].astype(np.int64) + 1)
        a, b = (table.columns[place] for place in places[:2])
        raise ValueError(
            f"the columns {a!r:.80} and {b!r:.80} of {table.name} have {counted(len(both), 'id')} "
            f"in common, such as {example!r:.60}, and each would be one node. Pass "
            f"{setting('bipartite', True)} to keep them apart, or {setting('bipartite', False)} "
            "if they are the same things"
        )


def _warn_of_header(table: Table, edges: _Columns, names: IdColumn) -> None:
    """Headings that we do not know, or pandas' 0 and 1, show only by never coming again."""
    if table.has_header or len(edges.sources) < _FEWEST_TO_DOUBT:
        return
    first = np.array([edges.sources[0], edges.targets[0]], np.int64)
    a, b = names.keys(first + 1)
    are_words = not any(map(str.isdigit, f"{a}{b}"))
    could_head = are_words or (a, b) == ("0", "1")
    if could_head and not any(np.isin(ends[1:], first).any() for ends in edges[:2]):
        named = f"pass them as {setting('source')} and {setting('target')}"
        warn(
            f"{a!r:.60} and {b!r:.60} are taken for the first edge of {table.name}, and have no "
            f"other. If that is a header, {named if are_words else 'remove it'}"
        )


def _numbers(cells: Sequence[Any]) -> Values:
    """NaN for a cell that is none."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.fromiter(map(float, cells), np.float64, len(cells))
    return np.array([_numbers([cell])[0] if len(cells) > 1 else np.nan for cell in cells])


def _first_unfit(weights: Values) -> int | None:
    are_fit = (weights >= 0) & (weights <= _HEAVIEST)
    return None if are_fit.all() else int(are_fit.argmin())


def _unfit_weight(place: str, cell: Any) -> ValueError:
    is_empty = (is_missing(cell) and not isinstance(cell, float)) or not str(cell).strip()
    return ValueError(
        f"{place}: the weight is {'missing' if is_empty else reprlib.repr(cell)}, and must be a "
        f"number from 0 to {_HEAVIEST:g}; mend it, or pass {setting('weight', False)} to weigh all "
        "edges alike"
    )


def _narrowed(weights: Values) -> Floats:
    """An edge that is too light for float32 stays an edge."""
    return np.where(weights > 0, weights.clip(min=np.finfo(np.float32).tiny), 0).astype(np.float32)
