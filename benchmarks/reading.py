"""Measures the reading task: every figure in docs/practice.md.

uv run --extra train --with piper-tts benchmarks/reading.py TORGO NOISE --cache FOLDER

It needs sox and espeak-ng. After the recogniser changes, add --write-typical: the table of
failing sounds compares with what this recogniser misses in typical speech.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from reading_cache import Cache
from reading_sets import report_sets
from reading_voices import ERRORS, PIPER, RATE

import voxgauge.practice
from voxgauge.errors import SettingsError
from voxgauge.practice.failing_sounds import add_counts, failing_sounds
from voxgauge.practice.library import prompts_of
from voxgauge.results import Outcome, SoundCount
from voxgauge.tasks.phones import PHONES
from voxgauge.tasks.reading.assessment import Assessment, assess
from voxgauge.tasks.reading.counts import CONTRASTS
from voxgauge.tasks.reading.prompt import PromptWord, pronounce, split_words
from voxgauge.tasks.recogniser import FRAME_S
from voxgauge_train.data.corpora import Clip, load_audio, read_corpus

DEVELOPMENT = ("F03", "FC02", "M04", "M05", "MC01")
GROUPS = ("typical", "mild", "moderate", "severe")
CHANGED_SENTENCES = 10  # Of each speaker, where the audio is changed.
TYPICAL_PRIOR_SOUNDS = 30


class Torgo:
    def __init__(self, folder: Path, frames: Cache, speakers: Sequence[str] | None) -> None:
        self.cache = frames
        clips = [
            clip
            for clip in read_corpus(folder).clips
            if clip.prompt_kind in ("word", "sentence")
            and (not speakers or clip.speaker in speakers)
            and _is_english(clip.prompt)
        ]
        self.sentences = [clip for clip in clips if clip.prompt_kind == "sentence"]
        self.words = [clip for clip in clips if clip.prompt_kind == "word"]
        self.labels = {clip.speaker: clip.label for clip in clips}
        self.some = [
            clip
            for own in by_speaker(self.sentences).values()
            for clip in Random(0).sample(own, min(len(own), CHANGED_SENTENCES))
        ]
        self.outcome = cache(lambda clip: assess(pronounce(clip.prompt), self.frames(clip)))

    def frames(self, clip: Clip, change: str = "", how: Callable = lambda x: x) -> np.ndarray:
        name = "/".join((*clip.path.parts[-4:], change))
        return self.cache.frames(name, lambda: how(load_audio(clip.path)))

    def row(self, name: str, clips: Iterable[Clip], value: Callable, form: str = ".1f") -> dict:
        """Prints the mean over speakers of each speaker's mean, by group. None is left out."""
        means = {}
        for speaker, own in by_speaker(clips).items():
            if values := [each for each in map(value, own) if each is not None]:
                means[speaker] = float(np.mean(values))
        parts = [[s for s in means if self.labels[s] == group] for group in GROUPS]
        parts += [[s for s in means if s not in DEVELOPMENT], list(means)]
        cells = (format(np.mean([means[s] for s in part]), form) if part else "-" for part in parts)
        print(f"  {name:44}", *(f"{cell:>9}" for cell in cells))
        return means

    def correlation(self, means: dict) -> str:
        def of(speakers: list[str]) -> float:
            pairs = [(means[each], -GROUPS.index(self.labels[each])) for each in speakers]
            return np.corrcoef(pairs, rowvar=False)[0, 1] if pairs else np.nan

        held_out = [each for each in means if each not in DEVELOPMENT]
        return f"{of(list(means)):.3f}, held out {of(held_out):.3f}"


def _is_english(prompt: str) -> bool:
    try:
        return bool(pronounce(prompt))
    except SettingsError as error:
        print(f"left out: {error}")
        return False


def by_speaker(clips: Iterable[Clip]) -> dict[str, list[Clip]]:
    speakers = defaultdict(list)
    for clip in clips:
        speakers[clip.speaker].append(clip)
    return speakers


def heading(title: str) -> None:
    print(f"\n{title:46}", *(f"{name:>9}" for name in (*GROUPS, "held out", "all")))


def severity(torgo: Torgo) -> None:
    heading("Severity")
    for name, clips, field in (
        ("sentences", torgo.sentences, "sounds_recognised"),
        ("words", torgo.words, "sounds_recognised"),
        ("sentences", torgo.sentences, "words_per_minute"),
    ):
        means = torgo.row(
            f"{field}, {name}", clips, lambda c, f=field: getattr(torgo.outcome(c), f)
        )
        print(f"    r: {torgo.correlation(means)};", *(f"{s} {v:.0f}" for s, v in means.items()))

    def ten_are_close(clip: Clip) -> bool | None:
        """Ten drawn with replacement stand for ten new sentences of the same session."""
        own = sessions[clip.speaker, clip.session]
        if len(own) < 12:
            return None
        return np.mean(np.abs(random.choice(own, (20, 10)).mean(1) - np.mean(own)) <= 5)

    sessions, random = defaultdict(list), np.random.default_rng(0)
    for clip in torgo.sentences:
        if (figure := torgo.outcome(clip).sounds_recognised) is not None:
            sessions[clip.speaker, clip.session].append(figure)
    torgo.row("ten sentences within 5 of their session", torgo.sentences, ten_are_close, ".1%")


def disturbances(torgo: Torgo, sneezes: Sequence[Path]) -> None:
    def sneeze(clip: Clip, samples: np.ndarray) -> np.ndarray:
        """One before the sentence, and one in the longest gap of its middle half."""
        noise = load_audio(Random(clip.path.name).choice(sneezes))[: 2 * RATE]
        noise *= np.abs(samples).max() / np.abs(noise).max()
        spoken = _spoken_frames(torgo.frames(clip))
        middle = spoken[len(spoken) // 4 : -len(spoken) // 4 + 1]
        gap = np.diff(middle).argmax()
        cut = round((middle[gap] + middle[gap + 1]) / 2 * FRAME_S * RATE)
        return np.concatenate([noise, samples[:cut], noise, samples[cut:]])

    def restart(clip: Clip, samples: np.ndarray) -> np.ndarray:
        cut = round(np.percentile(_spoken_frames(torgo.frames(clip)), 40) * FRAME_S * RATE)
        return np.concatenate([samples[:cut], np.zeros(RATE // 3, np.float32), samples])

    heading("Change in sounds_recognised")
    for name, how in {
        "pace 0.65": lambda _, samples: _paced(samples, 0.65),
        "pace 1.4": lambda _, samples: _paced(samples, 1.4),
        "a restart": restart,
        "read twice": lambda _, samples: np.tile(samples, 2),
        "two sneezes": sneeze,
    }.items():
        changes = {}
        for clip in torgo.some:
            if (before := torgo.outcome(clip).sounds_recognised) is not None:
                frames = torgo.frames(clip, name, lambda x, c=clip, how=how: how(c, x))
                after = assess(pronounce(clip.prompt), frames).sounds_recognised
                changes[clip] = None if after is None else after - before
        means = torgo.row(name, changes, changes.get, "+.1f")
        lost = sum(change is None for change in changes.values())
        print(
            f"    a speaker moves {np.abs(list(means.values())).mean():.1f} on average,"
            f" {max(map(abs, means.values())):.1f} at most; {lost} of {len(changes)} declined"
        )


def _spoken_frames(frames: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(frames[:, 0])[: max(8, np.count_nonzero(frames.argmax(1)))])


def _paced(samples: np.ndarray, pace: float) -> np.ndarray:
    raw = ["-t", "f32", "-r", str(RATE), "-c", "1", "-"]
    command = ["sox", "-V1", *raw, *raw, "tempo", "-s", str(pace)]
    done = subprocess.run(command, input=samples.tobytes(), capture_output=True, check=True)
    return np.frombuffer(done.stdout, np.float32)


def other_words(torgo: Torgo) -> None:
    random = Random(0)
    vocabulary = sorted({w.lower() for c in torgo.sentences for w in split_words(c.prompt)})

    def planted_is_lowest(clip: Clip) -> tuple[bool, bool] | None:
        words = pronounce(clip.prompt)
        said = {word.text.lower() for word in words}
        extra = random.choice([word for word in vocabulary if word not in said and len(word) > 2])
        place = random.randint(0, len(words))
        words.insert(place, *pronounce(f"the {extra}")[1:])
        if (
            not (rated := assess(words, torgo.frames(clip)).words)
            or not words[place].pronunciations
        ):
            return None
        planted = rated[place].recognised
        others = [
            w.recognised for w in rated[:place] + rated[place + 1 :] if w.recognised is not None
        ]
        return planted <= min(others), planted < min(others)

    def other_is_declined(clip: Clip, clips: Sequence[Clip]) -> bool:
        said = set(split_words(clip.prompt.lower()))
        while len(said & set(split_words((other := random.choice(clips).prompt).lower()))) > (
            len(said) // 3
        ):
            pass
        return assess(pronounce(other), torgo.frames(clip)).reason is not None

    heading("Other words than the prompt's")
    planted = {clip: planted_is_lowest(clip) for clip in torgo.sentences}
    found = [clip for clip in planted if planted[clip]]
    torgo.row("a planted word is lowest, ties included", found, lambda c: planted[c][0], ".1%")
    torgo.row("a planted word is lowest, alone", found, lambda c: planted[c][1], ".1%")
    for name, clips in (("sentence", torgo.sentences), ("word", torgo.words)):
        torgo.row(
            f"another {name} is declined", clips, lambda c, s=clips: other_is_declined(c, s), ".1%"
        )
        torgo.row(
            f"the right {name} is declined", clips, lambda c: bool(torgo.outcome(c).reason), ".1%"
        )


def endings(torgo: Torgo) -> None:
    def wait_s(clip: Clip) -> tuple[float, float]:
        """From the last clear sound to the end of the task, and the points lost by ending then."""
        frames, reading = torgo.frames(clip), Assessment(pronounce(clip.prompt))
        quiet = np.repeat(frames[[frames[:, 0].argmax()]], round(11 / FRAME_S), axis=0)
        heard = 0
        for block in np.array_split(padded := np.vstack([frames, quiet]), len(padded) // 5):
            reading.push(block)
            heard += len(block)
            if reading.finished:
                break
        last = np.flatnonzero(frames[:heard].argmax(1)).max(initial=0)
        whole, cut = torgo.outcome(clip).sounds_recognised, reading.outcome().sounds_recognised
        unread = sum(w.recognised == 0 for w in (reading.outcome().words or ())[-3:])
        unread -= sum(w.recognised == 0 for w in (torgo.outcome(clip).words or ())[-3:])
        return (heard - last) * FRAME_S, whole is not None and (cut is None or unread > 0)

    heading("The end of a sentence")
    waits = {clip: wait_s(clip) for clip in torgo.some if len(torgo.frames(clip))}
    torgo.row("found within 1 s of frames", waits, lambda c: waits[c][0] <= 1, ".1%")
    torgo.row("found within 4 s of frames", waits, lambda c: waits[c][0] <= 4, ".1%")
    torgo.row("ended before the last word", waits, lambda c: waits[c][1], ".1%")


def write_typical(torgo: Torgo) -> None:
    """From the development controls, and a synthetic voice that reads the shipped prompts."""
    people = [
        torgo.outcome(clip)
        for clip in torgo.sentences + torgo.words
        if clip.label == "typical" and clip.speaker in DEVELOPMENT
    ]
    pairs = prompts_of("minimal_pairs")
    voice = [assess(pronounce(pair), torgo.cache.spoken(PIPER[0], pair)) for pair in pairs]
    counts = defaultdict(
        lambda: SoundCount(0, 0), add_counts(o.sounds or {} for o in people + voice)
    )
    usual = sum(counts[p].failed for p in PHONES) / sum(counts[p].asked for p in PHONES)
    shares = {key: counts[key].failed / counts[key].asked for key in CONTRASTS}
    for phone in PHONES:
        failed = counts[phone].failed + usual * TYPICAL_PRIOR_SOUNDS
        shares[phone] = failed / (counts[phone].asked + TYPICAL_PRIOR_SOUNDS)
    text = json.dumps({key: round(share, 3) for key, share in shares.items()}, indent=1)
    Path(voxgauge.practice.__file__).with_name("typical_shares.json").write_text(f"{text}\n")


def sound_tables(torgo: Torgo) -> None:
    def show(name: str, outcomes: Iterable[Outcome]) -> None:
        table = failing_sounds(outcome.sounds for outcome in outcomes if outcome.sounds)
        rows = (f"{row.key} {row.failed}/{row.asked}" for row in table.contrasts + table.sounds)
        print(f"  {name:44} {table.sounds_read:5} sounds:", ", ".join(rows) or "none")

    def swapped(prompt: str, old: str, new: str) -> list[PromptWord]:
        """Every other word with `old` asks for `new`, which the speaker then fails to say."""
        return [
            word._replace(
                pronunciations=tuple(
                    tuple(new if phone == old else phone for phone in way)
                    for way in word.pronunciations
                )
            )
            if number % 2
            else word
            for number, word in enumerate(pronounce(prompt))
        ]

    print("\nFailing sounds of each speaker")
    for speaker, own in by_speaker(torgo.sentences + torgo.words).items():
        show(f"{speaker}, {torgo.labels[speaker]}", map(torgo.outcome, own))
    print("\nSubstitutions planted in a synthetic voice")
    sentences = sorted(prompts_of("sentences"))[::4]
    for error in (None, *ERRORS):
        name = f"{error}: {ERRORS[error][0]}" if error else "none"
        show(
            name, (assess(pronounce(s), torgo.cache.spoken(PIPER[1], s, error)) for s in sentences)
        )
    print("\nSubstitutions planted in the prompts of the held-out controls")
    controls = [c for c in torgo.sentences if c.label == "typical" and c.speaker not in DEVELOPMENT]
    for asked, said in (("K", "T"), ("Z", "S"), ("SH", "S"), ("B", "M"), ("EH", "IY")):
        outcomes = (assess(swapped(c.prompt, said, asked), torgo.frames(c)) for c in controls)
        show(f"{said} said for {asked}", outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("torgo", type=Path)
    parser.add_argument("noise", type=Path, help="a folder with ESC-10's person_sneeze in it")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--development", action="store_true", help="only the design's speakers")
    parser.add_argument("--write-typical", action="store_true")
    parser.add_argument("--regroup", action="store_true", help="match the sets of sentences again")
    parser.add_argument("--only", help="some parts, such as severity,endings")
    options = parser.parse_args()
    torgo = Torgo(options.torgo, Cache(options.cache), DEVELOPMENT if options.development else None)
    if options.write_typical:
        write_typical(torgo)
    sneezes = sorted(options.noise.glob("**/person_sneeze/*"))
    parts = {
        "severity": lambda: severity(torgo),
        "disturbances": lambda: disturbances(torgo, sneezes),
        "other-words": lambda: other_words(torgo),
        "endings": lambda: endings(torgo),
        "sounds": lambda: sound_tables(torgo),
        "sets": lambda: report_sets(torgo.cache, options.regroup),
    }
    for name in options.only.split(",") if options.only else parts:
        parts[name]()


if __name__ == "__main__":
    main()
