"""Gathers material that a bundle has not heard, and measures the bundle's validity on it."""

from pathlib import Path

from voxgauge.models.bundle import Bundle
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.validity import report
from voxgauge_train.evaluation.validity.findings import GRADES, Finding, findings
from voxgauge_train.evaluation.validity.trials import Material, run_trials


def measure_validity(
    bundle: Bundle,
    graded: list[Clip],
    *,
    accented: Corpus | None,
    parkinson: Corpus | None,
    noise: Path | None,
    rooms: Path | None,
    out: Path | None,
) -> tuple[list[Finding], str]:
    """The findings, and their report in Markdown."""
    spec = bundle.spec
    if unknown := {str(clip.label) for clip in graded} - GRADES.keys():
        raise CorpusError(f"validity needs the labels {', '.join(GRADES)}, not {min(unknown)!r}")
    heard = set(map(str, spec.training.get("speakers", ())))
    acoustics = Acoustics.load(noise, rooms, "held_out")
    material = Material(graded, _unheard(accented, heard), _unheard(parkinson, heard), acoustics)
    trials = run_trials(bundle, material)
    found = findings(trials, spec)
    if out:
        report.write(out, spec, trials, found)
    return found, report.as_markdown(spec, trials, found)


def _unheard(corpus: Corpus | None, heard: set[str]) -> list[Clip]:
    """A simulated corpus names its speakers `<corpus>.<speaker>`."""
    plain = heard | {name.split(".", 1)[-1] for name in heard}
    return [clip for clip in corpus.clips if clip.speaker not in plain] if corpus else []
