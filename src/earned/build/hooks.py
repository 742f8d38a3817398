"""Putting the receipts in charge of Snakemake, for every rule however it is written.

Snakemake has no interface for this, so this module extends its private classes. No other does, and
`tests/workflow/test_staleness.py` runs each of these hooks under the installed version.
"""

import atexit
import json
import os
import re
import shlex
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

from snakemake import workflow as snakemake_workflow
from snakemake.dag import DAG
from snakemake.executors.local import Executor, run_wrapper
from snakemake.io import is_flagged
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake.shell import shell

from earned.build.contents import Contents
from earned.build.inputs import FOLDERS
from earned.build.receipts import with_folders
from earned.build.recording import Recorder, Task, trace_path
from earned.build.stamps import script_path
from earned.build.tracer import sitecustomize
from earned.io.hashes import sha256_value
from earned.study import layout

_VARYING = re.compile(r"(?<!\{)\{(?:threads|jobid|resources\b[^{}]*)\}")
_SOURCES = tuple(f"{folder.as_posix()}/" for folder in FOLDERS)


def follow_contents(workflow: Any, contents: Contents, *, writes: bool) -> None:
    """Make content, and no file's time, decide which jobs of a Snakemake `workflow` run.

    `writes` says whether this process holds the build's lock.
    """
    sitecustomize.distrust_bytecode()
    _trace_jobs()
    _spare_pandas()
    if workflow.is_main_process:
        if writes:
            atexit.register(contents.save)
        oldest_output = Job.output_mintime.fget

        async def time_to_beat(job: Job) -> Any:
            return None if _is_followed(job) else await oldest_output(job)

        Job.output_mintime = property(time_to_beat)
        snakemake_workflow.DAG = lambda *given, **named: ContentDAG(contents, writes, *given, **named)


class ContentDAG(DAG):  # type: ignore[misc]
    """Snakemake's graph of jobs, which runs those that the receipts find stale and records each."""

    def __init__(self, contents: Contents, writes: bool, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        rules = {rule.name: rule for rule in self.workflow.rules}

        @cache
        def is_declared(path: str) -> bool:
            return any(rule.is_producer(path) for rule in rules.values())

        self.recorder = Recorder(contents, lambda path: any(map(is_declared, with_folders(path))))
        self._judged: set[Job] = set()
        if writes and not self.workflow.output_settings.dryrun:
            self.recorder.remove_leftovers(lambda rule, path: rule in rules and rules[rule].is_producer(path))

    async def update_needrun(self, create_inventory: bool = False) -> None:
        self.update_jobids()  # a job needs one to spell out its command
        for job in self.jobs:
            awaits_checkpoint = any(is_flagged(path, "checkpoint_target") for path in job.input)
            if job not in self._judged and not awaits_checkpoint and _is_followed(job):
                self._judged.add(job)
                reasons = self.recorder.reasons(_key(job), lambda: _task(job).recipe)  # noqa: B023 - called at once
                self.reason(job).updated_input.update(reasons)
        await super().update_needrun(create_inventory)

    async def check_output_mtime(self, *_: Any) -> None:
        """An input that is dated in the future is no reason to fail."""

    def register_running(self, jobs: Any) -> None:
        super().register_running(jobs)
        for job in jobs:
            for each in self._recorded(job):
                self.recorder.start(_task(each))

    async def finish(self, job: Any, **options: Any) -> Any:
        for each in self._recorded(job):
            self.recorder.finish(_key(each))
        return await super().finish(job, **options)

    @property
    def outputs(self) -> set[str]:
        """The outputs of all jobs, whether they run or are fresh."""
        return {str(path) for job in self.jobs for path in job.output}

    def _recorded(self, job: Any) -> list[Job]:
        """A job, or the members of a group, if they really run. `--touch` earns no receipt."""
        members = [] if self.workflow.dryrun or self.workflow.touch else job if job.is_group() else [job]
        return [each for each in members if _is_followed(each)]


def _is_followed(job: Job) -> bool:
    """Snakemake keeps judging a job that has no command, uses remote storage or makes raw data."""
    is_remote = any(path.is_storage for path in (*job.input, *job.output))
    is_precious = any(is_flagged(path, "protected") or path.startswith(_SOURCES) for path in job.output)
    return bool(job.output) and not (job.is_norun or is_remote or is_precious)


def _key(job: Job) -> str:
    wildcards = dict(job.wildcards_dict)
    return f"{job.rule.name}-{sha256_value(wildcards)[:12]}" if wildcards else str(job.rule.name)


def _task(job: Job) -> Task:
    rule, workflow = job.rule, layout.bundled() / "workflow"
    command = job.format_wildcards(_VARYING.sub("", rule.shellcmd)) if rule.shellcmd else ""
    command = command.replace(shlex.quote(sys.executable), "python").replace(str(workflow), "<workflow>")
    source = rule.script or rule.notebook
    scripts = [Path(str(rule.basedir), job.format_wildcards(str(source)))] if source else []
    scripts += [Path(rule.snakefile)] if job.is_run else []
    inputs = [str(path) for path in job.input]
    recipe = [command, str(source or rule.wrapper), inputs, job.output, list(job.non_derived_params)]
    return Task(
        key=_key(job),
        rule=rule.name,
        recipe=sha256_value(json.dumps(recipe, default=_plain, skipkeys=True)),
        inputs=[str(path) for path in job.input if not path.is_ancient],
        outputs=[str(path) for path in job.output],
        own=not all(
            Path(each).resolve().is_relative_to(workflow) for each in (rule.snakefile, script_path(rule.name))
        ),
        command=command,
        scripts=tuple(Path(os.path.relpath(script)) for script in scripts),
        logs=tuple(map(str, (*job.log, job.benchmark) if job.benchmark else job.log)),
        temporary=tuple(str(path) for path in job.output if is_flagged(path, "temp")),
    )


def _plain(value: object) -> object:
    """A parameter as the same text in every process."""
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def cancel_timers() -> None:
    """Once all jobs are done, cancel the scheduler's reminders, which would hold the exit up for a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _spare_pandas() -> None:
    """Snakemake imports pandas to ask if a parameter is a frame, which none can be before that import."""
    with_pandas = PersistenceBase._serialize_param_pandas

    def serialize(persistence: Any, value: object) -> Any:
        plain = "pandas" not in sys.modules
        return persistence._serialize_param_builtin(value) if plain else with_pandas(persistence, value)

    PersistenceBase._serialize_param_pandas = serialize


def _trace_jobs() -> None:
    """Have each job's Python processes report to its trace, in whichever process Snakemake runs the job."""
    current = threading.local()
    run, usual_prefix = Executor.cached_or_run, shell._get_process_prefix

    def run_traced(executor: Any, job: Job, function: Any, *arguments: Any) -> None:
        current.trace = trace_path(_key(job))
        if current.trace and job.is_run and function is run_wrapper and not job.dag.workflow.is_main_process:
            _trace_run_block(current.trace)
        run(executor, job, function, *arguments)

    def prefix(executable: str | None = None) -> str:
        if not (trace := getattr(current, "trace", None)):
            return str(usual_prefix(executable))
        tracer = shlex.quote(str(Path(sitecustomize.__file__).parent))
        path = f'PYTHONPATH={tracer}"${{PYTHONPATH:+:$PYTHONPATH}}"'
        return f"export {sitecustomize.VARIABLE}={shlex.quote(str(trace))} {path}; {usual_prefix(executable)}"

    Executor.cached_or_run, shell._get_process_prefix = run_traced, staticmethod(prefix)


def _trace_run_block(trace: Path) -> None:
    """A `run:` block runs in a Snakemake process of its own, and may call any module that is loaded there."""
    tracer = sitecustomize.Tracer(str(trace))
    for module in list(sys.modules.values()):
        tracer.report("read", vars(module).get("__file__") if hasattr(module, "__dict__") else None)
    tracer.install()
