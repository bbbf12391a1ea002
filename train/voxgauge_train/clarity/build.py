"""Builds `clarity` and the recogniser, keeping each finished stage in a work folder."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from voxgauge.features import Floats
from voxgauge.models.bundle import Bundle
from voxgauge.models.spec import Scale
from voxgauge_train import whisper
from voxgauge_train.clarity import head, network, recogniser
from voxgauge_train.clarity.adapted_bundle import write_adapted
from voxgauge_train.clarity.export import export
from voxgauge_train.clarity.graded import PLAIN, Graded
from voxgauge_train.clarity.material import Material, language
from voxgauge_train.clarity.probe import Evidence, Penalties
from voxgauge_train.clarity.reader import Reader
from voxgauge_train.clarity.studio import Mix, Studio
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries
from voxgauge_train.evaluation.validity.calibration import floor_of
from voxgauge_train.optimiser import for_steps

LEFT_OUT_FOLDER = "left-out"
_HEAD_STEPS_PER_REEL, _RECOGNISER_STEPS_PER_REEL = 60, 70
_LEAST_AT_EACH_END = 2
_TAPE, _MIX = "whisper", Mix()


@dataclass(frozen=True, kw_only=True)
class Build:
    material: Material
    graded: Corpus | None
    acoustics: Acoustics
    whisper: str
    work: Path
    reels: int
    seed: int
    jobs: int
    report: Callable[[str], None]

    def recogniser(self, folder: Path) -> None:
        def train() -> dict[str, Floats]:
            steps, rng = for_steps(self.reels * _RECOGNISER_STEPS_PER_REEL), self._rng()
            untrained = recogniser.untrained(self.whisper, rng)
            return recogniser.fit(untrained, self._tape, steps, rng, self.report)

        recogniser.export(self._kept("recogniser", train), folder)

    def clarity(self, folder: Path, guided_design: Sequence[str] = ()) -> Bundle:
        """Also leaves in the work folder, for each graded speaker, a bundle that never met them."""
        bundle = self._write(folder, (), self._blank.spec.scale, {})
        if self.graded is None:
            return bundle
        speakers, scale = self._left_out_speakers(), bundle.spec.scale
        floor = floor_of(bundle, self.material.healthy)
        scale = replace(scale, boundaries=fit_boundaries(speakers, scale.labels, floor))
        record = {"corpus": self.graded.name, "speakers": list(speakers.index), "floor": floor}
        notes = {"calibration": record, "guided_design": list(guided_design)}
        for speaker in speakers.index:
            self._write(self.work / LEFT_OUT_FOLDER / speaker, [speaker], scale, notes)
        return self._write(folder, (), scale, notes)

    def teacher(self, without: Collection[str]) -> dict[str, Floats]:
        """The weights of a `clarity` that never met these graded speakers."""
        probe = self._evidence.probe(without).astype(np.float32)
        return self._weights | {"score.weight": probe[None, 1:], "score.bias": probe[:1]}

    def _write(
        self, folder: Path, without: Collection[str], scale: Scale, notes: dict[str, Any]
    ) -> Bundle:
        graded = [
            name for name in (self.graded.speakers if self.graded else ()) if name not in without
        ]
        corpora = {name.partition(".")[0] for name in self.material.speakers}
        training = {
            "encoder": Path(self.whisper).name,
            "corpora": sorted(corpora | ({self.graded.name} if self.graded else set())),
            "terms": "Those of the encoder, the corpora, the noises and the rooms: see README.md",
            "languages": sorted(set(map(language, self.material.healthy))),
            "speakers": [*graded, *self.material.named_speakers],
            "reels": self.reels,
            "seed": self.seed,
        }
        weights = np.insert(self._evidence.probe(without), 1, 0)
        spec = replace(self._blank.spec, scale=scale, training=training | notes)
        return write_adapted(self._blank, weights, folder, spec)

    def _left_out_speakers(self) -> pd.DataFrame:
        assert self._graded is not None
        about, speakers = self._graded.about, {}
        for name, own in about.query(f"change == '{PLAIN}' and kind == 'sentence'").groupby(
            "speaker"
        ):
            mean = np.r_[1, self._graded.rows[own.index].mean(axis=0)]
            speakers[name] = own.label.iloc[0], 100 * mean @ self._evidence.probe([str(name)])
        return pd.DataFrame(speakers.values(), list(speakers), ["label", "score"])

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(
            self._trained["pooled"], self._trained["records"], self._graded, Penalties()
        )

    @cached_property
    def _graded(self) -> Graded | None:
        if self.graded is None:
            return None
        for label in ("typical", "severe"):
            if len({c.speaker for c in self.graded.clips if c.label == label}) < _LEAST_AT_EACH_END:
                raise CorpusError(f"--graded needs {_LEAST_AT_EACH_END} speakers labelled {label}")
        clips = [clip for clip in self.graded.clips if clip.label]

        def hear() -> dict[str, np.ndarray]:
            heard = Graded.hear(Reader(self._blank), clips, self.acoustics, self._rng())
            return {"rows": heard.rows} | {k: np.array(list(v)) for k, v in heard.about.items()}

        kept = self._kept(f"graded-{self.graded.name}", hear)
        return Graded(pd.DataFrame({k: v for k, v in kept.items() if k != "rows"}), kept["rows"])

    @cached_property
    def _blank(self) -> Bundle:
        """With a last layer that means nothing yet. A zero in it would be optimised away."""
        width = self._trained["pooled"].shape[1]
        last = {"score.weight": np.full((1, width), 1e-3), "score.bias": np.full(1, 0.5)}
        weights = self._weights | {name: each.astype(np.float32) for name, each in last.items()}
        return export(weights, self.work / "blank")

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        return {k: v for k, v in self._trained.items() if k not in ("pooled", "records")}

    @cached_property
    def _trained(self) -> dict[str, np.ndarray]:
        def train() -> dict[str, np.ndarray]:
            rng, encoder = self._rng(), network.frozen_weights(self.whisper)
            encoded = head.Encoded.of(self._tape, encoder, rng)
            steps = for_steps(self.reels * _HEAD_STEPS_PER_REEL)
            weights = head.fit_head(encoded, self._tape, steps, rng, self.report)
            pooled = head.pooled_recordings(encoded, weights)
            return encoder | weights | {"pooled": pooled, "records": self._tape.records}

        return self._kept("head", train)

    @cached_property
    def _tape(self) -> Tape:
        if not any("transcript" in clip.extra for clip in self.material.healthy):
            raise CorpusError("phones are learnt from English speech: give a transcript column")
        studio = Studio(self.material, self.acoustics, {_TAPE: whisper.FRONT_END}, self.seed, _MIX)
        reels = studio.record(self.work / "reels", range(self.reels), self.jobs)
        return Tape(reels, _TAPE, silence=network.SILENCE)

    def _kept(self, name: str, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        path = self.work / f"{name}.npz"
        if not path.exists():
            np.savez(draft := path.with_suffix(".draft.npz"), allow_pickle=False, **make())
            draft.replace(path)
        return dict(np.load(path))

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)
