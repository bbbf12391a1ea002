"""Mixes each of the user's sentences with each masker at each SNR, and lists the files."""

import csv
import math
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
from msgspec import Struct

from voxgauge.batch.cells import spreadsheet_cell
from voxgauge.batch.pool import find_audio
from voxgauge.errors import AudioError, SettingsError
from voxgauge.features import Floats
from voxgauge.hearing import level
from voxgauge.intrusive import load_reference
from voxgauge.resample import as_floats, check_rate
from voxgauge.sources.decoding import open_recording
from voxgauge.system.text import printable

RATE = 48_000
SPEECH_SHAPED = "speech-shaped"
MOST_FILES = 100_000
_MOST_SNRS, _WIDEST_DB = 200, 60
_LONGEST_MASKER_S = 300
_TAIL_S, _FADE_S = 0.3, 0.02
_SPECTRUM_SAMPLES = 2048
_LEAST_BESIDE_USUAL_DB = 20  # An excerpt further under its masker's level is a pause.
_NUMBER = r"[-+]?\d+(?:\.\d+)?"


class Sentence(Struct, frozen=True):
    path: Path
    name: str  # From the folder that was given, and so also from a monitor's --reference-dir.


class Stimulus(Struct, frozen=True):
    file: Path
    sentence: Sentence
    masker: str
    snr: float


def parse_snrs(texts: Iterable[str]) -> list[float]:
    """Lists such as `-5,0,5`, and ranges such as `-15:10:5`, which end with the step."""
    snrs: list[float] = []
    for text in texts:
        plain = text.lower().replace("\N{MINUS SIGN}", "-").replace("db", "")
        for part in re.split(r"[\s,;]+", plain.strip(" ,;")):
            if not re.fullmatch(rf"{_NUMBER}(:{_NUMBER}:{_NUMBER})?", part):
                raise SettingsError(f"snr {text[:40]!r}: give a list as -5,0,5 or FROM:TO:STEP")
            first, last, step = (
                map(float, part.split(":")) if ":" in part else [float(part)] * 2 + [1]
            )
            if max(abs(first), abs(last)) > _WIDEST_DB or abs(step) < 0.1:
                raise SettingsError(
                    f"SNRs lie within {_WIDEST_DB} dB of 0, and 0.1 dB or more apart"
                )
            if ":" in part and abs(step) > abs(last - first):
                raise SettingsError(f"snr {part!r}: the step comes last, as in -15:10:5")
            count = math.floor(abs((last - first) / step) + 1e-9) + 1
            snrs += (first + math.copysign(step, last - first) * np.arange(count)).tolist()
    snrs = sorted({round(snr, 1) + 0.0 for snr in snrs})
    if len(snrs) > _MOST_SNRS:
        raise SettingsError(f"give {_MOST_SNRS} SNRs at most")
    return snrs


def find_sentences(paths: Sequence[Path], besides: Sequence[Path]) -> list[Sentence]:
    """Less those that are, or lie under, a path in `besides`."""
    others, sentences = [path.resolve() for path in besides], []
    for path in paths:
        for found in find_audio([path]):
            if isinstance(found, AudioError):
                raise found
            if printable(str(found)) != str(found):
                raise SettingsError(f"{found}: a manifest cannot hold this name")
            if found == path or not any(map(found.resolve().is_relative_to, others)):
                name = found.name if found == path else found.relative_to(path).as_posix()
                sentences.append(Sentence(found, name))
    if not sentences:
        raise SettingsError("there are no sentences; keep them outside the sweep's own folder")
    return sentences


def make_sweep(
    sentences: Sequence[Sentence],
    maskers: Sequence[str],
    snrs: Sequence[float],
    folder: Path,
    *,
    level_dbfs: float,
    lead_s: float,
) -> Iterator[Stimulus]:
    """Writes each file as it is asked for. The same arguments give the same samples.

    A masker is SPEECH_SHAPED, a file, or a folder whose files are joined. A sentence meets the same
    excerpt of it at every SNR. The two together are at `level_dbfs`, and the masker starts first.
    """
    if len(sentences) * len(maskers) * len(snrs) > MOST_FILES:
        raise SettingsError(f"that sweep would have over {MOST_FILES} files")
    stems = _distinct([sentence.name for sentence in sentences], "sentences")
    names = _distinct([Path(masker).resolve().name for masker in maskers], "maskers")
    # This also finds a bad sentence before anything is written.
    spectrum = sum(_spectrum(_speech(sentence)) for sentence in sentences)
    sounds = [
        _shaped(spectrum) if each == SPEECH_SHAPED else _masker(Path(each)) for each in maskers
    ]
    folder.mkdir(parents=True, exist_ok=True)
    lead, tail = round(lead_s * RATE), round(_TAIL_S * RATE)
    for sentence, stem in zip(sentences, stems, strict=True):
        speech = _speech(sentence)
        during, speech = slice(lead, lead + len(speech)), np.pad(speech, ((lead, tail), (0, 0)))
        for sound, name in zip(sounds, names, strict=True):
            noise = _excerpt(sound, len(speech), during, f"{stem} {name}")
            for snr in snrs:
                share = 1 / (1 + 10 ** (-snr / 10))
                mixed = (speech * share**0.5 + noise * (1 - share) ** 0.5) * 10 ** (level_dbfs / 20)
                file = folder / f"{stem}_{name}_{snr:+g}dB.wav"
                if (peak := float(np.abs(mixed).max())) >= 1:
                    safe = math.floor(level_dbfs - 20 * math.log10(peak) - 3)
                    raise SettingsError(f"{file.name} would clip: give --level-dbfs {safe}")
                with file.open("wb") as output:
                    soundfile.write(output, mixed, RATE, "PCM_24", format="WAV")
                yield Stimulus(file, sentence, name, snr)


def write_manifest(path: Path, stimuli: Sequence[Stimulus], settings: Sequence[str]) -> None:
    """With `settings`, it lists the files that each is to make, in a folder of its name."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["file", "reference", "setting", "sentence", "masker", "snr"])
        folders = _distinct([f"{setting}.x" for setting in settings], "settings")
        for setting, folder in zip(settings or ["unprocessed"], folders or [""], strict=True):
            for each in stimuli:
                wanted = path.parent / folder / each.file.name if folder else each.file
                paths = [_from(path.parent, wanted), _from(path.parent, each.sentence.path)]
                notes = (setting, each.sentence.name, each.masker, f"{each.snr:g}")
                writer.writerow([*paths, *map(spreadsheet_cell, notes)])


def _from(folder: Path, file: Path) -> str:
    folder, file = folder.resolve(), file.resolve()
    if folder.anchor != file.anchor:  # Another drive.
        return file.as_posix()
    name = Path(os.path.relpath(file, folder)).as_posix()
    return name if name[0].isalnum() or name[0] == "." else f"./{name}"


def _distinct(names: Sequence[str], kind: str) -> list[str]:
    """Each without its suffix, as a part of a file's name on any system."""
    parts = [re.sub(r"[^\w-]+", "-", re.sub(r"\.\w+$", "", name)).strip("-") for name in names]
    seen: dict[str, str] = {"": ""}
    for name, part in zip(names, parts, strict=True):
        if part.casefold() in seen:
            raise SettingsError(f"the {kind} need distinct names, and {part or name!r} is not one")
        seen[part.casefold()] = name
    return parts


def _speech(sentence: Sentence) -> Floats:
    clean = load_reference(sentence.path)
    samples = soxr.resample(clean.channels.T, clean.sample_rate, RATE)
    return np.asarray(samples * 10 ** (-_dbfs(samples) / 20))


def _dbfs(samples: Floats) -> float:
    return level.active_dbfs(np.mean([level.block_powers(each) for each in samples.T], axis=0))


def _spectrum(speech: Floats) -> np.ndarray:
    size = _SPECTRUM_SAMPLES
    frames = speech[: len(speech) // size * size, 0].reshape(-1, size) * np.hanning(size)
    return np.asarray(np.sum(np.abs(np.fft.rfft(frames)) ** 2, axis=0))


def _shaped(spectrum: np.ndarray | int) -> Floats:
    """Steady noise with this spectrum, which repeats without a click."""
    bins = 1 << 19
    powers = np.atleast_1d(spectrum)
    sizes = np.interp(np.linspace(0, 1, bins + 1), np.linspace(0, 1, len(powers)), powers) ** 0.5
    noise = np.fft.irfft(sizes * np.exp(2j * np.pi * np.random.default_rng(0).random(bins + 1)))
    return np.asarray(noise[:, None] / noise.std(), np.float32)


def _masker(path: Path) -> Floats:
    parts: list[Floats] = []
    room_s = float(_LONGEST_MASKER_S)
    for found in find_audio([path]):
        if isinstance(found, AudioError):
            raise found
        with open_recording(found) as recording:
            check_rate(recording.sample_rate)
            blocks = []
            for block in recording.blocks:
                blocks.append(as_floats(block))
                if (room_s := room_s - len(block) / recording.sample_rate) <= 0:
                    break
            if not blocks or blocks[0].shape[1] > 2:
                raise AudioError("a masker needs samples, in one or two channels")
            samples = np.concatenate(blocks)
            parts.append(soxr.resample(samples - samples.mean(axis=0), recording.sample_rate, RATE))
        if room_s <= 0:
            break
    channels = max(part.shape[1] for part in parts)
    sound = np.concatenate([np.broadcast_to(part, (len(part), channels)) for part in parts])
    if len(sound) < RATE / 4 or _dbfs(sound) < -100:
        raise AudioError(f"{path}: this masker is silent, or under a quarter of a second long")
    return np.asarray(sound * 10 ** (-_dbfs(sound) / 20))


def _excerpt(sound: Floats, count: int, during: slice, seed: str) -> Floats:
    """At unit level while the sentence lasts. A masker that is too short is repeated."""
    rng = np.random.default_rng(zlib.crc32(os.fsencode(seed)))
    for start in rng.integers(
        len(sound) - count + 1 if len(sound) >= count else len(sound), size=100
    ):
        noise = sound.take(np.arange(start, start + count), axis=0, mode="wrap")
        if (dbfs := _dbfs(noise[during])) > -_LEAST_BESIDE_USUAL_DB:
            ramp = np.minimum(np.arange(count), np.arange(count)[::-1]) / (_FADE_S * RATE)
            return np.asarray(noise * ramp.clip(max=1)[:, None] * 10 ** (-dbfs / 20), np.float32)
    raise AudioError(f"{seed}: the masker is nearly all silence")
