# From the table of scores to the keys of every outcome.


rule estimate_scores:
    """Estimate each model's score, overall and by group, and rank the models."""
    input:
        study="config/study.yaml",
        decisions=DECISIONS,
    output:
        tables=tables("estimates", "scored_rows", "ranks"),
        sheet=sheet("estimate_scores"),
    log:
        "logs/estimate_scores.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings("outcomes", "groups", "cluster", "statistics"),
    shell:
        script("estimate_scores")


rule compare_scores:
    """Compare models, arms and variants item by item, and correct the tests by Holm's method."""
    input:
        study="config/study.yaml",
        decisions=DECISIONS,
    output:
        tables=tables("comparisons", "comparison_families"),
        sheet=sheet("compare_scores"),
    log:
        "logs/compare_scores.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings("outcomes", "groups", "cluster", "compare", "families", "statistics"),
    shell:
        script("compare_scores")


rule replicate_scores:
    """Correlate the order of models and items across runs, halves, outcomes and a published table."""
    input:
        study="config/study.yaml",
        published=optional("config/published.csv"),
        decisions=DECISIONS,
    output:
        tables=tables("correlations"),
        sheet=sheet("replicate_scores"),
    log:
        "logs/replicate_scores.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=1000,
    params:
        settings("outcomes", "cluster", "statistics"),
    shell:
        script("replicate_scores")


rule pick_leads:
    """Pick the first outcome's main results, for a manuscript that fits any data."""
    input:
        study="config/study.yaml",
        tables=[*rules.estimate_scores.output.tables, *rules.compare_scores.output.tables],
        sheets=[sheet("estimate_scores"), sheet("compare_scores")],
    output:
        tables=tables("leads"),
        sheet=sheet("pick_leads"),
    log:
        "logs/pick_leads.log",
    params:
        settings("outcomes", "compare"),
    shell:
        script("pick_leads", "{input.sheets:q}")
