"""The Scorer's path for models that rate the speaker: one channel, the gate and the voice."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, FeatureStreams, Floats
from voxgauge.gate.detector import FRONT_END, WINDOW_SAMPLES, SpeechDetector
from voxgauge.gate.room import RoomWatch
from voxgauge.models.backend import Backend
from voxgauge.models.bundle import Bundle
from voxgauge.profile import Profile
from voxgauge.resample import Resampler
from voxgauge.results import Outcome, Result, Task
from voxgauge.scoring.speech_model import SpeechModel
from voxgauge.scoring.task_run import PULSE_SAMPLES, TaskRun
from voxgauge.scoring.whose_voice import WhoseVoice
from voxgauge.speaker.check import SpeakerCheck
from voxgauge.speaker.encoder import Encoder
from voxgauge.voice.track import VoiceTrack

# In an exercise, a step this far under its hop's loudest is not the voice.
_VOICE_POWER_SHARE = 10 ** (-15 / 10)
# After a skip, the resampler, the offset and the features' peak take this long to forget the join.
_SETTLING_STEPS = 16
_MOST_STEPS_IN_A_SKIP = 256


class Collector(Protocol):
    """Learns something from the stream: an `Enrolment` or a `Calibrator`."""

    problem: str | None  # Why the latest sound could not be used.

    @property
    def progress(self) -> float:
        """From 0 to 1, at which it is fed no more."""

    def hear(self, result: Result, counted: Floats, hop: Floats) -> None:
        """The voice that `result` counted, and all of its hop, as rows of 64 ms."""


class SpeechScorer:
    """Gives one result a hop for each model. Call `reset` before the first block.

    In a steady room it rests: hops are answered without being resampled or analysed. When anything
    rises over the noise, it first works through the last few seconds, so no result changes.
    """

    def __init__(self, bundles: Sequence[Bundle], backend: Backend, *, measures: bool) -> None:
        self._track, self._measures = VoiceTrack(), measures
        self._models = [SpeechModel(bundle, self._track, measures=measures) for bundle in bundles]
        self._least_presence = min(bundle.spec.least_presence for bundle in bundles)
        self._backend = backend
        self._detector = SpeechDetector()
        self._features = FeatureStreams([FRONT_END, *(each.spec.front_end for each in bundles)])
        self._frame_period = math.lcm(*(each.spec.front_end.hop_samples for each in bundles))
        kept_samples = max(WINDOW_SAMPLES, *(model.kept_samples for model in self._models))
        self._kept_steps = -(-kept_samples // STEP_SAMPLES) + _SETTLING_STEPS
        self._collector: Collector | None = None
        self._idle = False
        self._speaker: SpeakerCheck | None = None
        self._encoder: Encoder | None = None
        self._whose: WhoseVoice | None = None
        self._profile: Profile | None = None
        self._microphone = "file"
        self._spl_offset_db: float | None = None
        self.task: TaskRun | None = None

    def set_profile(
        self, profile: Profile | None, microphone: str, encoder: Encoder | None
    ) -> None:
        voiceprint = profile and profile.voiceprint
        encoder = encoder or (self._loaded_encoder() if voiceprint else self._encoder)
        self._speaker = (
            SpeakerCheck(encoder, voiceprint, profile.heard)
            if profile and voiceprint and encoder
            else None
        )
        self._profile, self._microphone, self._encoder = profile, microphone, encoder
        calibration = profile and profile.calibration(microphone)
        self._spl_offset_db = calibration.offset_db if calibration else None
        for model in self._models:
            model.spl_offset_db = self._spl_offset_db
        if self.task:
            self.task.spl_offset_db = self._spl_offset_db
        self.collect(self._collector)

    def set_task(self, task: Task | None, prompt: str | None, *, live: bool) -> None:
        self.task = None if task is None else TaskRun(task, prompt, self._backend, live=live)
        if self.task:
            self.task.spl_offset_db = self._spl_offset_db
        self._whose = None
        self.collect(self._collector)

    def outcome(self) -> Outcome | None:
        if not self.task:
            return None
        outcome = self.task.outcome()
        check = self._models[0].speaker
        return self._whose.judged(outcome, self._profile, check) if self._whose else outcome

    def learned_profile(self) -> Profile | None:
        if self._whose and self._profile and self.task and not self.task.exercise:
            return self._whose.learned(self._profile, self._microphone)
        return None

    def collect(self, collector: Collector | None) -> None:
        self._collector = collector
        if self._speaker:
            self._speaker.task = self.task.name if self.task else None
        for model in self._models:
            checked = collector is None and "other_speaker" in model.spec.gates
            model.speaker = self._speaker if checked else None

    def push(self, block: Floats) -> list[Result]:
        self._resampler.append(block)
        self._room.append(block)
        results = []
        while self._room.holds(end := self._step + self._samples_to_hop // STEP_SAMPLES) or (
            self.task and self.task.listens
        ):
            if self._idle and self._collector is None and self._room.steady_until(end):
                results += self._rest(end)
                continue
            self._idle = False
            if not self._catch_up() or (samples := self._read_hop()) is None:
                break
            self._advance(samples)
            results += self._rate(self._due(), final=False)
            if not self._idle:
                self._room.look_away(end)
        return results

    def flush(self) -> list[Result]:
        """Call `reset` next."""
        behind, rest = np.split(self._resampler.drain(), [self._steps_behind * STEP_SAMPLES])
        if len(behind):
            self._absorb(behind)
        if self.task:
            self.task.hear(rest, self._origin_s + self._resampler.received / self._sample_rate)
            self.task.flush()
        rest = np.concatenate([*self._pieces, rest])
        results = []
        waiting = list(self._models)
        while waiting:
            count = self._samples_to_hop
            samples, rest = rest[:count], rest[count:]
            self._advance(np.pad(samples, (0, count - len(samples))))
            due = [model for model in self._due() if model in waiting]
            results += self._rate(due, final=not len(rest))
            if not len(rest):
                waiting = [model for model in waiting if model not in due]
        return results

    def reset(self, sample_rate: float, offset_s: float) -> None:
        self._resampler = Resampler(sample_rate, remove_offset=True)
        self._sample_rate, self._origin_s = sample_rate, offset_s
        self._room = RoomWatch(sample_rate)
        period = math.lcm(STEP_SAMPLES, self._frame_period, self._resampler.period)
        self._skip_steps = period // STEP_SAMPLES
        self._step = self._steps_behind = 0
        self._idle = False  # Whether the last window held nothing, so that the room is watched.
        self._pieces: list[Floats] = []
        self._features.reset()
        self._detector.reset()
        self._track.reset()
        if self._speaker:
            self._speaker.reset()
        for model in self._models:
            model.reset()
        self._plan_hop()

    def _rest(self, end: int) -> list[Result]:
        self._steps_behind += end - self._step
        self._step = end
        self._plan_hop()
        if (spare := self._steps_behind - self._kept_steps) >= self._skip_steps:
            steps = spare - spare % self._skip_steps
            self._resampler.skip(steps * STEP_SAMPLES)
            self._features.skip(steps * STEP_SAMPLES)
            self._track.skip(steps)
            self._steps_behind -= steps
        offset_s = self._origin_s + end * STEP_SAMPLES / SAMPLE_RATE
        return [model.rest(end, offset_s) for model in self._due()]

    def _catch_up(self) -> bool:
        """Work through what a rest kept. False until the resampler can give all of it."""
        if self._steps_behind:
            if (samples := self._resampler.read(self._steps_behind * STEP_SAMPLES)) is None:
                return False
            self._absorb(samples)
            self._steps_behind = 0
        return True

    def _read_hop(self) -> Floats | None:
        """A task hears the hop in small pieces, as they come."""
        if not (self.task and self.task.listens):
            return self._resampler.read(self._samples_to_hop)
        held = sum(map(len, self._pieces))
        while wanted := self._samples_to_hop - held:
            position = self._step * STEP_SAMPLES + held
            piece = self._resampler.read(min(wanted, PULSE_SAMPLES - position % PULSE_SAMPLES))
            if piece is None:
                return None
            self.task.hear(piece, self._origin_s + (position + len(piece)) / SAMPLE_RATE)
            self._pieces.append(piece)
            held += len(piece)
        pieces, self._pieces = self._pieces, []
        return np.concatenate(pieces)

    def _plan_hop(self) -> None:
        steps = min(model.hop_steps - self._step % model.hop_steps for model in self._models)
        self._samples_to_hop = steps * STEP_SAMPLES

    def _advance(self, samples: Floats) -> None:
        self._absorb(samples)
        self._step += len(samples) // STEP_SAMPLES
        self._plan_hop()

    def _absorb(self, samples: Floats) -> None:
        gate_frames, *model_frames = self._features.push(samples)
        self._detector.append(samples, gate_frames)
        self._track.append(samples)
        for model, frames in zip(self._models, model_frames, strict=True):
            model.append(frames)

    def _due(self) -> list[SpeechModel]:
        return [model for model in self._models if self._step % model.hop_steps == 0]

    def _rate(self, models: list[SpeechModel], *, final: bool) -> list[Result]:
        heard_s = self._resampler.received / self._sample_rate
        offset_s = self._origin_s + min(self._step * STEP_SAMPLES / SAMPLE_RATE, heard_s)
        if self.task and self.task.exercise:
            return [self._unrated(self.task, model, offset_s) for model in models]
        speech = self._detector.detect(self._least_presence)
        if self._measures:
            self._track.update(wanted=final or speech is not None)
        results = [model.rate(speech, self._step, offset_s, final=final) for model in models]
        if self.task and models and models[0] is self._models[0]:
            self.task.note(results[0])
            if results[0].score is not None and "other_speaker" in models[0].spec.gates:
                self._log_voice(results[0], self._track.samples()[models[0].counted])
        if self._collector and models and models[0] is self._models[0]:
            self._feed(self._collector, models[0], results[0])
        self._idle = speech is None and self._may_rest(results)
        return results

    def _may_rest(self, results: list[Result]) -> bool:
        return not (
            any(result.speech_s for result in results)
            or self._track.may_become_vowel()
            or self._collector
            or (self.task and self.task.listens)
            or self._skip_steps > _MOST_STEPS_IN_A_SKIP  # Such an odd rate would fill the memory.
        )

    def _unrated(self, task: TaskRun, model: SpeechModel, offset_s: float) -> Result:
        hop = self._track.samples()[-model.hop_steps :]
        result = task.unrated(model.spec.name, offset_s, hop)
        if model is self._models[0] and model.speaker and result.speech_s:
            power = np.square(hop).mean(axis=1)
            self._log_voice(result, hop[power > _VOICE_POWER_SHARE * power.max()])
        return result

    def _log_voice(self, result: Result, steps: Floats) -> None:
        self._whose = self._whose or WhoseVoice(self._loaded_encoder())
        self._whose.add(result, steps)

    def _loaded_encoder(self) -> Encoder:
        self._encoder = self._encoder or Encoder()
        return self._encoder

    def _feed(self, collector: Collector, model: SpeechModel, result: Result) -> None:
        window = self._track.samples()
        collector.hear(result, window[model.counted], window[-model.hop_steps :])
        if collector.progress >= 1:
            self.collect(None)
