"""One model, trained on one split and tested on its test part."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path

import keras
import msgspec
import numpy as np
import tensorflow as tf
from sklearn.linear_model import LogisticRegression

from voxgauge.features import Floats
from voxgauge_train.data.corpora import Corpus
from voxgauge_train.errors import CorpusError, RunError
from voxgauge_train.papers.dbgnet.selection import select
from voxgauge_train.papers.experiments.folds import UNITS
from voxgauge_train.papers.experiments.outcome import Outcome
from voxgauge_train.papers.experiments.plan import Protocol
from voxgauge_train.papers.experiments.predict import Predictor
from voxgauge_train.papers.fitting.batches import Example
from voxgauge_train.papers.fitting.copies import recordings
from voxgauge_train.papers.fitting.described import rows_of
from voxgauge_train.papers.fitting.feature_cache import Recording
from voxgauge_train.papers.fitting.fit import fit
from voxgauge_train.papers.fitting.split import Split
from voxgauge_train.papers.fitting.start import Start
from voxgauge_train.papers.fitting.targets import targets
from voxgauge_train.papers.recipe import Recipe

_OUTCOME_FILE = "outcome.json"


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    corpus: Corpus
    split: Split
    protocol: Protocol
    folder: Path
    cache: Path
    logistic: bool
    start: Start | None

    def outcome(self) -> Outcome:
        """Trains and tests, unless the folder holds the outcome already."""
        path = self.folder / _OUTCOME_FILE
        if not path.exists():
            encoded = msgspec.json.encode(self._run())
            self.folder.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".draft").write_bytes(encoded)
            path.with_suffix(".draft").replace(path)
        try:
            outcome = msgspec.json.decode(path.read_bytes(), type=Outcome)
        except msgspec.DecodeError as error:
            raise RunError(f"{path}: is damaged; delete it to run that trial again") from error
        if outcome.setup_digest != self._digest():
            raise RunError(
                f"{self.folder}: holds a trial with other settings or clips; choose another --out"
            )
        return outcome

    def _digest(self) -> str:
        parts = vars(self.split).values()
        clips = [[(clip.speaker, clip.path.name, clip.label) for clip in part] for part in parts]
        setup = self.recipe, clips, self.logistic, self.start and self.start.parent
        return hashlib.sha256(msgspec.json.encode(setup)).hexdigest()[:16]

    def _run(self) -> Outcome:
        copies = recordings([self.corpus], self.recipe, self.cache, None, None)
        tested = [clip for clip in self.split.test if clip.path in copies]
        if not tested:
            raise CorpusError(f"{self.folder}: no test clip has anything for the model to hear")
        heard = [copies[clip.path][0] for clip in tested]
        if self.logistic:
            answers, details = self._logistic(copies, heard)
        else:
            answers, details = self._network(heard)
        return Outcome(
            setup_digest=self._digest(),
            seed=self.recipe.seed,
            units=[UNITS[self.protocol](clip) for clip in tested],
            truth=targets(tested, self.recipe).argmax(axis=1).tolist(),
            predicted=answers.argmax(axis=1).tolist(),
            **details,
        )

    def _network(self, heard: list[Recording]) -> tuple[Floats, dict]:
        keras.backend.clear_session()
        tf.get_logger().setLevel("ERROR")  # It warns that each trial traces its own functions.
        began = time.process_time()
        run = fit(
            self.recipe,
            [self.corpus],
            self.folder,
            cache=self.cache,
            start=self.start,
            split=self.split,
            report=lambda line: None,
        )
        training_s = time.process_time() - began
        predictor = Predictor(run)
        began = time.process_time()
        return predictor(heard), {
            "testing_cpu_s": time.process_time() - began,
            "training_cpu_s": training_s,
            "parameters": predictor.parameters,
            "history": run.history(),
        }

    def _logistic(
        self, copies: dict[Path, list[Recording]], heard: list[Recording]
    ) -> tuple[Floats, dict]:
        began, recipe = time.process_time(), self.recipe
        clips = [clip for clip in self.split.training if clip.path in copies]
        answers = zip(clips, targets(clips, recipe), strict=True)
        rows, classes = rows_of([Example(copies[clip.path], target) for clip, target in answers])
        chosen = select(rows, classes, recipe.descriptors, recipe.seed)
        model = LogisticRegression(C=0.03, class_weight="balanced", tol=1e-3, max_iter=500)
        model.fit(chosen.standard(rows), classes)
        trained = time.process_time()
        shares = model.predict_proba(chosen.standard(np.concatenate([r.frames() for r in heard])))
        means = np.zeros((len(heard), len(recipe.labels)), np.float32)
        means[:, model.classes_] = shares.reshape(len(heard), -1, shares.shape[1]).mean(axis=1)
        return means, {
            "testing_cpu_s": time.process_time() - trained,
            "training_cpu_s": trained - began,
            "parameters": model.coef_.size + model.intercept_.size,
            "fitness": chosen.fitness,
        }
