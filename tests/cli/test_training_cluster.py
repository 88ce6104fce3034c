"""`w2v train --ray`, with the workers in this process."""

import pytest

import w2v
from tests.training.cluster.rig import keep_in_process

TRAIN = "train corpus.txt -o out.w2v --epochs 2 --subsampling 0"


@pytest.fixture(autouse=True)
def _without_ray(monkeypatch):
    keep_in_process(monkeypatch)


def test_the_report_of_reading_is_one_machines(run):
    here, there = (run(f"{TRAIN} {flags}").out.splitlines() for flags in ("", "--ray local"))
    assert here[1].startswith("Dropped  4 words")
    assert there[1] == here[1]
    assert "on Ray" in there[2]


@pytest.mark.parametrize("corpus", ["", "corpus.txt"])
def test_resuming_takes_the_workers_from_the_checkpoint(run, corpus):
    model = w2v.SkipGram("corpus.txt", cluster=w2v.RayCluster("local", 3), epochs=2, subsampling=0)
    model.train(checkpoint="run.w2v", callback=lambda *_: False)
    resume = f"train {corpus} -o out.w2v --checkpoint run.w2v --resume"
    assert "needs --ray with --workers 3" in run(resume).err
    assert "workers 3" in run(f"{resume} --ray local").out
    assert len(w2v.load("out.w2v").history) == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--workers 2", "--workers needs --ray"),
        ("--ray local --workers 0", "--workers must be a whole number from 1 to 256"),
        ("--ray head", "--ray must be 'local', 'auto', or"),
        ("--ray local --embedding-dimension 3000", "leave out --ray"),
    ],
)
def test_wrong_flags(run, flags, message):
    result = run(f"{TRAIN} {flags}")
    assert result.status
    assert message in result.err
