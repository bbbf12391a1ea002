"""Gathers material that a bundle has not heard, and measures the bundle's validity on it."""

from collections.abc import Mapping
from pathlib import Path

from voxgauge.models.bundle import Bundle
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.validity import report
from voxgauge_train.evaluation.validity.figures import GRADES, Finding
from voxgauge_train.evaluation.validity.findings import findings
from voxgauge_train.evaluation.validity.trials import Material, run_trials


def measure_validity(
    bundle: Bundle,
    graded: list[Clip],
    *,
    left_out: Mapping[str, Path],
    accented: Corpus | None,
    languages: Corpus | None,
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
    known = spec.training.get("languages", ())
    foreign = [c for c in _unheard(languages, heard) if c.extra.get("language") not in known]
    material = Material(
        graded, _unheard(accented, heard), foreign, _unheard(parkinson, heard), acoustics
    )
    trials = run_trials(bundle, material, left_out)
    found = findings(trials, spec)
    # Speakers and languages that helped to choose the design flatter it.
    guides = spec.training.get("guided_design", ())
    rest = trials[~trials.speaker.isin(guides) & ~trials.session.isin(guides)]
    text = report.as_markdown(
        spec, trials, found, findings(rest, spec) if len(rest) < len(trials) else ()
    )
    if out:
        report.write(out, spec, trials, found, text)
    return found, text


def _unheard(corpus: Corpus | None, heard: set[str]) -> list[Clip]:
    """A simulated corpus names its speakers `<corpus>.<speaker>`."""
    plain = heard | {name.split(".", 1)[-1] for name in heard}
    return [clip for clip in corpus.clips if clip.speaker not in plain] if corpus else []
