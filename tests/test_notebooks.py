"""The example notebook in a real kernel, and the HTML that notebooks get."""

import base64
import re
from pathlib import Path

import nbformat
import pandas as pd
from nbclient import NotebookClient

import w2v

EXAMPLE = Path(__file__).parents[1] / "docs" / "example.ipynb"


def test_the_example_runs_and_shows_its_work(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLE, 4)
    # Local sockets, so that it opens no port.
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(tmp_path / "kernel")
    client.execute(cleanup_kc=True)
    cells = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert "stream" not in {output.output_type for outputs in cells for output in outputs}
    _, training, [vectors], _, [picture], _, [scores] = ([o.data for o in each] for each in cells)

    summary, bar, model = (each["text/html"] for each in training)
    assert "rows of the column &#x27;doc&#x27;" in summary
    assert bar.startswith('<progress value="1.000"></progress> Epoch')
    assert "SkipGram" in model
    assert ">50<" in vectors["text/html"]
    assert base64.b64decode(picture["image/png"]).startswith(b"\x89PNG")
    assert min(map(float, re.findall(r"[\d.]+", scores["text/plain"]))) > 0.7


def test_users_text_stays_text():
    frame = pd.DataFrame({"<i>": [["<script>", "a&b"]] * 5 + [["<img>"]] * 5})
    model = w2v.SkipGram(frame, threads=1)
    assert "call train()" in model._repr_html_()
    html = model.summary._repr_html_() + w2v.Vectors(model.idx2word, model.w0)._repr_html_()
    assert all(
        f"&lt;{tag}&gt;" in html and f"<{tag}>" not in html for tag in ("i", "script", "img")
    )
