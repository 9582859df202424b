"""Threads, signals, forks and imports. Each check runs in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

posix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs POSIX signals and fork")

PREAMBLE = """
import os, signal, sys, threading, time
import indelta as idl
real = idl.OM(idl.Costs(2 ** 0.5, indel=1))
def endless(count, length):
    return idl.datasets.careers(count, length, stay=0.3)
"""


def run(program, **environment):
    command = [sys.executable, "-c", PREAMBLE + textwrap.dedent(program)]
    environment = {**os.environ, **environment}
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)
    assert result.returncode == 0, result.stderr
    return result


@posix_only
@pytest.mark.parametrize("shape", [(3000, 2000), (2, 2_000_000)])
def test_ctrl_c_stops_the_work_and_the_next_call_works(shape):
    # The timer is a Python thread, so it fires only if the GIL is released. The work takes hours.
    result = run(f"""
        seqs = endless{shape}
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            idl.pdist(seqs, real)
        except KeyboardInterrupt:
            print(idl.pdist(["ab", "b"], real))
    """)
    assert result.stdout == "[1.]\n"


@posix_only
def test_a_forked_child_works_after_a_parallel_call():
    result = run("""
        seqs = idl.datasets.careers(300)
        expected = idl.pdist(seqs, real, workers=2)
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(7 if (idl.pdist(seqs, real, workers=2) == expected).all() else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """)
    assert result.stdout == "7\n"


def test_progress_is_shown_on_request_and_not_into_a_pipe():
    program = "idl.pdist(endless(60, 100), real, progress={})"
    assert "100%" in run(program.format(True)).stderr
    assert run(program.format(None)).stderr == ""


def test_import_is_silent_and_loads_numpy_alone():
    result = run("print(*{'pandas', 'scipy', 'matplotlib', 'tqdm', 'cyclopts'} & set(sys.modules))")
    assert (result.stdout, result.stderr) == ("\n", "")
