"""`w2v postprocess`."""

from typing import Annotated

import typer

from w2v import analysis
from w2v.cli.arguments import AsJson, Encoding, Force, Limit, Output, VectorsFile, open_vectors
from w2v.cli.destinations import Destination, Format
from w2v.cli.terminal import activity


def postprocess(
    model: VectorsFile,
    output: Output,
    centre: Annotated[
        bool, typer.Option("--centre", "--center", help="Take away the mean, as every step does.")
    ] = False,
    components: Annotated[
        int | None,
        typer.Option("--remove-top", "--components", help="Remove this many top components."),
    ] = None,
    dimension: Annotated[
        int | None, typer.Option("--dimension", "--pca", help="Reduce to this size by PCA.")
    ] = None,
    whiten: Annotated[
        bool, typer.Option("--whiten", help="Give every direction the same variance.")
    ] = False,
    weighted: Annotated[
        bool,
        typer.Option("--weighted", help="Centre or whiten with each key's frequency as weight."),
    ] = False,
    format: Format = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Centre, reduce or whiten vectors.

    The steps run in this order: --remove-top, --dimension, --centre, --whiten.
    """
    if not (centre or whiten) and (weighted or (components is None and dimension is None)):
        steps = (
            "--centre or --whiten"
            if weighted
            else "--centre, --remove-top, --dimension or --whiten"
        )
        raise typer.BadParameter(f"choose {steps}")
    destination = Destination.checked(output, format, [model], force)
    vectors = open_vectors(model, limit, encoding)
    with activity("Working"):
        if components is not None:
            vectors = analysis.remove_top(vectors, components)
        if dimension is not None:
            vectors = analysis.pca(vectors, dimension)
        if centre:
            vectors = analysis.centre(vectors, weighted=weighted)
        if whiten:
            vectors = analysis.whiten(vectors, weighted=weighted)
    destination.save_and_tell(vectors, as_json)
