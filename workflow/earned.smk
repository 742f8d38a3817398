# The workflow: raw data -> scored decisions -> statistics -> ledger -> figures, paper and post.

from earned.build.building import check_fresh, end_on_mistake
from earned.build.hooks import cancel_timers
from earned.build.shards import remove_other_shards
from earned.ledger.build_summary import summarise_build


include: "rules/common.smk"
include: "rules/decisions.smk"


if STUDY.outcomes:

    include: "rules/scores.smk"


if STUDY.has_preset:

    include: "rules/statistics.smk"


include: "rules/trust.smk"
include: "rules/audit.smk"
include: "rules/seal.smk"
include: "rules/ledger.smk"
include: "rules/figures.smk"
include: "rules/publish.smk"


onstart:
    remove_other_shards(SHARDS | TRACE_SHARDS)


onsuccess:
    cancel_timers()
    if not workflow.touch:
        with reporting_errors():
            check_fresh(workflow.dag.recorder.receipts, workflow.dag.outputs)
        if progress.is_brief:
            print(summarise_build(Path(), workflow.dag.outputs, progress.take_notes()), end="")


onerror:
    progress.close()
    end_on_mistake(progress.mistakes)
