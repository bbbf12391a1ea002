"""An experiment's results as Markdown and JSON."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from voxgauge_train.papers.experiments.outcome import Row


def write(folder: Path, title: str, rows: Sequence[Row]) -> None:
    results = {"format": 1, "title": title, "rows": rows}
    (folder / "results.json").write_bytes(msgspec.json.format(msgspec.json.encode(results)))
    text = f"# {title}\n\n{summary(rows)}\n\n## Each class against the rest\n\n{_classes(rows)}\n"
    (folder / "results.md").write_text(text, encoding="utf-8")


def summary(rows: Sequence[Row]) -> str:
    return markdown(
        {
            "Variant": row.variant,
            "Split": row.protocol,
            "Trials": str(row.trials),
            "Accuracy": f"{row.accuracy:.1%}",
            "95% interval": "{:.1%} to {:.1%}".format(*row.interval),
            "SD over seeds": "" if row.seed_deviation is None else f"{row.seed_deviation:.1%}",
            "Balanced": f"{row.balanced_accuracy:.1%}",
            "Largest class": f"{row.largest_class:.1%}",
            "Fitness": "" if row.fitness is None else f"{row.fitness:.4f}",
            "Its SD": "" if row.fitness_deviation is None else f"{row.fitness_deviation:.4f}",
            "Parameters": f"{row.parameters:,}",
            "Training, CPU s": f"{row.training_cpu_s:.1f}",
            "A clip, CPU ms": f"{row.testing_cpu_ms:.1f}",
        }
        for row in rows
    )


def markdown(records: Iterable[dict[str, str]]) -> str:
    """A table without the columns that are empty."""
    records = list(records)
    names = [name for name in records[0] if any(record[name] for record in records)]
    lines = [names, ["---"] * len(names), *([record[n] for n in names] for record in records)]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def _classes(rows: Sequence[Row]) -> str:
    return markdown(
        {"Variant": row.variant, "Split": row.protocol, "Class": label}
        | {name.capitalize(): f"{value:.1%}" for name, value in figures.items()}
        for row in rows
        for label, figures in row.classes.items()
    )
