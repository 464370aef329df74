"""One run of `kcfgtool serve`.

Each call has a process of its own. So calls from threads, forked workers and
callbacks share nothing, and an exception leaves nothing to recover.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

from ._results import Error, Json, read_error


class Server:
    def __init__(self, requests: IO[bytes], responses: IO[bytes], complaints: IO[bytes]) -> None:
        self._requests = requests
        self._responses = responses
        self._complaints = complaints

    def call(self, method: str, params: Json, answer: Callable[[Json], bool] | None = None) -> Json:
        """Return the result of a request, and meanwhile answer the server's questions."""
        self._send({"id": 0, "method": method, "params": params})
        for line in self._responses:
            if not line.endswith(b"\n"):
                break
            message = json.loads(line)
            if "error" in message:
                raise read_error(message["error"])
            if "result" in message:
                result: Json = message["result"]
                return result
            assert answer is not None
            self._send({"id": message["id"], "result": answer(message["params"])})
        self._complaints.seek(0)
        complaint = self._complaints.read().decode(errors="replace").strip()
        raise Error(f"kcfgtool serve ended without an answer. {complaint}".strip())

    def _send(self, message: Json) -> None:
        text = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"), check_circular=False)
        with suppress(BrokenPipeError):  # the next read tells why
            self._requests.write(text.encode() + b"\n")
            self._requests.flush()


@contextmanager
def serve(flags: Mapping[str, object]) -> Iterator[Server]:
    """Run the server with those flags that are not None. A list repeats its flag."""
    program = shutil.which("kcfgtool")
    if program is None:
        raise Error("the kcfgtool command is not on PATH: build it with `go install ./cmd/kcfgtool` in a clone")
    command = [program, "serve"]
    for name, value in flags.items():
        command += [f"--{name}={one}" for one in (value if isinstance(value, list) else [value]) if one is not None]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints) as process,
    ):
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            yield Server(process.stdin, process.stdout, complaints)
        finally:
            # Closing the pipe would not do: a forked worker may hold it open.
            process.terminate()
            with suppress(BrokenPipeError):
                process.stdin.close()
            process.stdout.read()  # so that it can finish a write, and then end its Z3
