"""Choosing the workers that a job runs on: Hogwild, replicas or a GPU, and at which precision."""

from collections.abc import Sequence

from w2v._core.train import Trainer
from w2v._support.messages import setting
from w2v.training.cuda.kernels import kernels_for
from w2v.training.cuda.workers import CudaWorkers
from w2v.training.epochs import EpochLoop, Workers
from w2v.training.fixed_point import FixedPoint, check_precision, suits_fixed_point
from w2v.training.job import TrainingJob, choose_kernel
from w2v.training.parallel.hogwild import Hogwild
from w2v.training.parallel.reproducible import Replicas
from w2v.training.settings import DocumentSettings, GraphSettings, Settings


def check_backend(cbow: bool, settings: Settings, on_cluster: bool) -> None:
    """So that one which cannot train is refused before the corpus is read."""
    check_precision(settings, on_cluster)
    if settings.backend != "cuda":
        choose_kernel(settings.backend)
    elif isinstance(settings, GraphSettings | DocumentSettings):
        things = "graphs" if isinstance(settings, GraphSettings) else "documents"
        raise ValueError(f"{setting('backend', 'cuda')} does not train on {things}; leave it out")
    elif on_cluster:
        raise ValueError(
            f"{setting('backend', 'cuda')} trains on one machine; leave out that or "
            f"{setting('cluster')}"
        )
    else:
        kernels_for(cbow, settings)


def start(job: TrainingJob, is_watched: bool = True) -> EpochLoop:
    """If it `is_watched`, something reads the weights whenever the loop's `run` returns."""

    def on_threads(trainers: Sequence[Trainer]) -> Workers:
        replicas = job.settings.reproducible and Replicas.if_worthwhile(job, *trainers)
        return replicas or Hogwild(job, trainers)

    if job.settings.backend == "cuda":
        workers: Workers = CudaWorkers(job)
    elif suits_fixed_point(job):
        workers = FixedPoint(job, on_threads, is_watched)
    else:
        workers = on_threads(job.trainers())
    return EpochLoop(job, job.source(), workers)
