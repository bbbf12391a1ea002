"""Runs every trial of an experiment, and writes its results as they come."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from voxgauge_train.data.corpora import Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.experiments import pictures, tables
from voxgauge_train.papers.experiments.folds import splits
from voxgauge_train.papers.experiments.outcome import Outcome, Row, pooled
from voxgauge_train.papers.experiments.plan import Arm, Plan, Protocol, Size
from voxgauge_train.papers.experiments.trial import Trial
from voxgauge_train.papers.fitting.run_folder import RunFolder
from voxgauge_train.papers.fitting.start import Start


@dataclass(frozen=True)
class Experiment:
    plan: Plan
    size: Size
    arms: Sequence[Arm]
    corpus: Corpus
    out: Path
    cache: Path
    report: Callable[[str], None] = print

    def run(self) -> list[Row]:
        """Goes on from where an earlier call with the same arguments stopped."""
        rows = []
        title = f"{self.plan.description}, on {self.corpus.name}"
        for arm in self.arms:
            for protocol in arm.variant.protocols:
                if not (outcomes := self._outcomes(arm, protocol)):
                    self.report(f"{arm.name}, {protocol}: left out, as no class has one to spare")
                    continue
                rows.append(row := pooled(arm.name, protocol, arm.recipe.labels, outcomes))
                self.report(f"{arm.name}, {protocol}: accuracy {row.accuracy:.1%}")
                tables.write(self.out, title, rows)
                picture = self.out / f"{arm.name}-{protocol}.png"
                if outcomes[0].history:
                    pictures.draw_row(picture, row, outcomes[0].history)
        if rows:
            pictures.draw_comparison(self.out / "comparison.png", rows)
        return rows

    def first_run(self, name: str) -> RunFolder:
        """The one trial of a variant whose weights are kept, to fine-tune, label or export."""
        arm = next(arm for arm in self.arms if arm.name == name)
        return RunFolder(self._folder(name, arm.variant.protocols[0]) / f"seed{arm.recipe.seed}-1")

    def _folder(self, name: str, protocol: Protocol) -> Path:
        return self.out / "trials" / name / protocol

    def _outcomes(self, arm: Arm, protocol: Protocol) -> list[Outcome]:
        sex, parent = arm.variant.sex, arm.variant.start_from
        clips = [clip for clip in self.corpus.clips if sex in (None, clip.sex)]
        if not clips:
            raise CorpusError(f"{arm.name} needs speakers of sex {sex}, and the corpus names none")
        start = Start.find(self.first_run(parent).path) if parent else None
        outcomes = []
        for seed in range(arm.recipe.seed, arm.recipe.seed + self.size.seeds):
            recipe = replace(arm.recipe, seed=seed)
            for fold, split in enumerate(splits(clips, recipe, protocol, self.size), start=1):
                tested = {clip.speaker for clip in split.test}
                if start and protocol == "speakers" and tested & {*start.parent.speakers}:
                    raise CorpusError(f"{arm.name}: {parent} has heard its test speakers")
                folder = self._folder(arm.name, protocol) / f"seed{seed}-{fold}"
                logistic = self.plan.classifier == "logistic"
                trial = Trial(
                    recipe, self.corpus, split, protocol, folder, self.cache, logistic, start
                )
                outcomes.append(trial.outcome())
                if folder != self.first_run(arm.name).path:
                    RunFolder(folder).discard_weights()
        return outcomes
