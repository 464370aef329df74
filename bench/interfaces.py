"""Time each job through each interface, from a proof on disk to the result on disk.

usage: interfaces.py API PROOF...
"""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import kcfgtool

RUNS = 5


@dataclass(frozen=True)
class Job:
    name: str
    proofs: dict[str, Path]
    output: Path | None = None


def command(job: Job) -> None:
    flags = ["-o", str(job.output)] if job.output else []
    if job.name == "gate":
        flags = ["--allow", "pending"]
    subprocess.run(["kcfgtool", job.name, *job.proofs.values(), *flags], check=True, stdout=subprocess.DEVNULL)


def go_api(job: Job, program: Path) -> float:
    return float(subprocess.check_output([program, job.name, *job.proofs.values(), job.output or ""]))


def request(job: Job, server: subprocess.Popen[str]) -> None:
    assert server.stdin
    assert server.stdout
    params = job.proofs | ({"output": job.output} if job.output else {})
    message = {"jsonrpc": "2.0", "id": 1, "method": job.name, "params": params}
    print(json.dumps(message, default=str), file=server.stdin, flush=True)
    assert "result" in json.loads(server.stdout.readline())


def client(job: Job) -> None:
    getattr(kcfgtool, job.name)(*job.proofs.values(), **({"output": job.output} if job.output else {}))


def milliseconds(job: Job, do: Callable[[Job], float | None]) -> str:
    """Return the median of the times that `do` reports or, failing that, takes."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        times.append(do(job) or time.perf_counter() - start)
        if job.output:
            shutil.rmtree(job.output)
    return f"{1000 * median(times):9.0f}"


def compare(proof: Path, api: Path, server: subprocess.Popen[str], scratch: Path) -> None:
    out, pushed = scratch / "out", scratch / "pushed" / proof.name
    command(Job("pushdown", {"proof": proof}, pushed.parent))
    print(f"{proof.name.rpartition('%')[2].partition('(')[0]}, ms\n{'':9}  command   Go API   server   Python")
    for job in (
        Job("minimize", {"proof": proof}, out),
        Job("pushdown", {"proof": proof}, out),
        Job("expand", {"proof": pushed}, out),
        Job("verify", {"before": proof, "after": pushed}),
        Job("check", {"proof": proof}),
        Job("gate", {"proof": proof}),
        Job("diff", {"old": proof, "new": pushed}),
        Job("rules", {"proof": proof}),
    ):
        interfaces: list[Callable[[Job], float | None]] = [
            command,
            lambda job: go_api(job, api),
            lambda job: request(job, server),
            client,
        ]
        print(f"{job.name:<9}" + "".join(milliseconds(job, do) for do in interfaces))


def main(api: Path, *proofs: Path) -> None:
    with subprocess.Popen(["kcfgtool", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for proof in proofs:
            with tempfile.TemporaryDirectory() as scratch:
                compare(proof, api, server, Path(scratch))


if __name__ == "__main__":
    logging.getLogger("kcfgtool").setLevel(logging.ERROR)
    main(*map(Path, sys.argv[1:]))
