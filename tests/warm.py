"""A Python whose libraries are loaded already, so that the tests' many short commands start at once.

A small build is twenty processes, which spend most of their time on the same imports. Here one server does
those imports, and forks for each `python -m MODULE`. The fork takes over the caller's arguments, folder,
environment and standard streams, and names the stand-in as `sys.executable`, so that its jobs start the same
way. No module of `earned` is loaded beforehand. Tests of processes themselves use the real interpreter, and
with EARNED_COLD=1 all do.
"""

# The stand-in must start quickly, so it loads no pathlib.
# ruff: noqa: PTH109, PTH118

import contextlib
import marshal
import os
import sys

VARIABLE = "EARNED_WARM"
LIBRARIES = """
    filelock jinja2 markdown_it msgspec polars psutil pyarrow.parquet pydantic.fields pydantic.main
    rich.console scipy.stats seaborn smart_open snakemake.executors.local statsmodels.stats.contingency_tables
    statsmodels.stats.multitest statsmodels.stats.proportion typer yaml
"""


def python():
    """The stand-in if a server runs, or else the real interpreter."""
    return os.path.join(os.environ[VARIABLE], "python") if VARIABLE in os.environ else sys.executable


@contextlib.contextmanager
def serving():
    """Run a server, with a folder of stand-ins for `python`, `earned` and `snakemake`."""
    import shlex
    import socket
    import subprocess
    import tempfile
    from pathlib import Path
    from unittest import mock

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen(64)
        client = shlex.join([sys.executable, "-IS", __file__, folder])
        for name, module in (("python", ""), ("earned", "-Pm earned"), ("snakemake", "-Pm snakemake")):
            Path(folder, name).write_text(f'#!/bin/sh\nexec {client} {module} "$@"\n', encoding="utf-8")
            Path(folder, name).chmod(0o755)
        # Polars reads this as it loads. It starts no thread pool before its first query, so it can be forked.
        environment = os.environ | {"POLARS_MAX_THREADS": "1"}
        with subprocess.Popen([sys.executable, "-P", __file__], stdin=listener, env=environment) as server:
            listener.close()
            try:
                with mock.patch.dict(os.environ, {VARIABLE: folder}):
                    yield
            finally:
                server.kill()


def _ask(folder, arguments):
    """Have the server run a module, and end with its status. Anything else goes to the real interpreter."""
    import _socket  # `socket` would double the time of this process

    flags = next((at for at, word in enumerate(arguments) if not word.startswith("-")), 0)
    if "".join(arguments[:flags]).replace("-", "") not in ("m", "Pm"):
        os.execv(sys.executable, [sys.executable, *arguments])
    search = [] if "P" in arguments[0] else [os.getcwd()]
    search += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    executable = sys.executable if os.environ.get("EARNED_COLD") else f"{folder}/python"
    request = marshal.dumps((executable, arguments[flags:], search, os.getcwd(), dict(os.environ)))
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(f"{folder}/socket")
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    connection.sendall(request)
    sys.exit((connection.recv(1) or b"\xff")[0])


def _serve():
    """Fork for each caller. Returns only in a fork, with its connection."""
    import gc
    import importlib
    import signal
    import socket

    gc.disable()
    for library in LIBRARIES.split():
        importlib.import_module(library)
    _use_libraries()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=os.dup(0))
    while True:
        connection, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            gc.enable()
            return connection
        connection.close()


def _use_libraries():
    """Have them load what they load on first use: Snakemake its plugins, and Matplotlib its fonts."""
    import io

    import matplotlib.figure
    import snakemake.cli

    snakemake.cli.get_argument_parser().parse_args(["--cores", "2"])
    figure = matplotlib.figure.Figure()
    figure.subplots()
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        for ending in ("pdf", "svg", "png"):
            figure.savefig(io.BytesIO(), format=ending)


def _run(connection):
    """Become the caller's process, from Python's start to its exit."""
    import atexit
    import runpy
    import socket
    import threading
    import traceback

    for number, stream in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    sys.executable, sys.argv, sys.path[:0], folder, environment = marshal.load(connection.makefile("rb"))
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        buffer = open(stream.fileno(), stream.buffer.mode, closefd=False)  # noqa: SIM115
        stream.__init__(buffer, "utf-8", stream.errors, line_buffering=stream is sys.stderr)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    threading.Thread(target=lambda: connection.recv(1) or os._exit(1), daemon=True).start()  # end with it
    sys.modules.pop("sitecustomize", None)
    with contextlib.suppress(ImportError):
        import sitecustomize  # noqa: F401
    status = 0
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        status = stop.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    connection.send(bytes([status]))
    os._exit(status)


if __name__ == "__main__":
    _ask(sys.argv[1], sys.argv[2:]) if sys.argv[1:] else _run(_serve())
