"""Runs a sweep's unfinished runs on Dask."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from atpil_ros.errors import AtpilError
from atpil_ros.experiments.grid import Job
from atpil_ros.experiments.sweep_folder import SweepFolder
from atpil_ros.experiments.worker import run_job
from atpil_ros.progress import track
from atpil_ros.runs.files import locked

CONNECT_SECONDS = 15

log = logging.getLogger("atpil")


def run_sweep(
    jobs: Sequence[Job], folder: SweepFolder, scheduler: str | None, workers: int | None
) -> None:
    """Keep each result as it comes. Failed runs are tried again on the next call."""
    with locked(folder.path):
        folder.plan(jobs)
        if left := [job for job in jobs if not folder.run(job.name).finished]:
            with _client(scheduler, workers, len(left)) as client:
                _submit(client, left, folder)


def _submit(client: Any, jobs: Sequence[Job], folder: SweepFolder) -> None:
    from distributed import KilledWorker, as_completed

    futures = as_completed()
    names = {}
    for place, job in enumerate(jobs):
        future = client.submit(run_job, job.settings.model_dump(), pure=False, priority=-place)
        names[future.key] = job.name
        futures.add(future)
    for future in track(futures, "sweep", len(jobs)):
        if future.cancelled():
            raise AtpilError("the scheduler is gone. Finished runs are kept: call the sweep again.")
        try:
            outcome = future.result()
        except KilledWorker:
            outcome = "each worker that started this run died. It may need more memory."
        except Exception as error:
            outcome = f"the worker could not start this run: {error!r}"
        folder.keep(names[future.key], outcome)
        if isinstance(outcome, str):
            log.warning(f"{names[future.key]} failed: {outcome.splitlines()[-1]}")
        future.release()


@contextmanager
def _client(scheduler: str | None, workers: int | None, jobs: int) -> Iterator[Any]:
    try:
        import dask
        from dask.system import CPU_COUNT
        from distributed import Client, LocalCluster
    except ImportError as error:
        raise AtpilError(f"sweeps need Dask ({error}): pip install 'atpil_ros[sweep]'.") from None

    if scheduler:
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise AtpilError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
        with client:
            if not client.nthreads():
                log.warning(f"{scheduler} has no workers yet. The runs wait for some.")
            yield client
        return
    quiet = {
        # Sampling the stack would take the interpreter from the run a hundred times a second.
        "distributed.worker.profile.enabled": False,
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.tick.limit": "1h",
        # A worker holds no run but its present one, so that none idles at the end.
        "distributed.scheduler.worker-saturation": 1.0,
    }
    with (
        dask.config.set(quiet),
        LocalCluster(
            n_workers=min(workers or CPU_COUNT, jobs),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
