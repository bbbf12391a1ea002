"""Enrols each TORGO speaker on sentences, and plays them their own speech and everyone else's.

Also tries sessions of two voices, and the Italian Parkinson's corpus's vowels and syllables.
"""

import argparse
import csv
from collections import defaultdict
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import soundfile

from voxgauge import AudioError, Scorer
from voxgauge.profile import Profile
from voxgauge.speaker.enrolment import Enrolment

RATE = 16_000
scorer = Scorer(include_declined=True)


@cache
def read(path):
    return soundfile.read(path, dtype="float32")[0]


def first(paths, seconds):
    clips = []
    for path in paths:
        if sum(map(len, clips)) < seconds * RATE:
            clips.append(read(path))
    return clips


def play(clips, task):
    scorer.reset()
    scorer.set_task(task)
    return scorer.push(np.concatenate(clips)) + scorer.flush()


def enrol(clips):
    scorer.set_profile(None)
    scorer.collect(enrolment := Enrolment())
    play(clips, None)
    scorer.collect(None)
    try:
        scorer.set_profile(Profile(voiceprint=enrolment.finish(microphone="file")))
    except AudioError as error:
        print(f"not enrolled: {error}")
        return False
    return True


def kept(results):
    passed, refused = (
        sum(each.speech_s for each in results if each.reason == reason)
        for reason in (None, "other_speaker")
    )
    return passed / (passed + refused) if passed + refused else np.nan


def torgo(folder):
    """Head-microphone paths by speaker, and then by session and kind of prompt."""
    speakers = defaultdict(lambda: defaultdict(list))
    with (folder / "manifest.csv").open() as file:
        for row in csv.DictReader(file):
            if row["microphone"] == "headMic" and row["prompt_kind"] in ("sentence", "word"):
                key = row["session"], row["prompt_kind"]
                speakers[row["speaker"]][key].append(folder / row["path"])
    return speakers


def sentences(parts):
    return [path for key in sorted(parts) if key[1] == "sentence" for path in parts[key]]


def enrolled(speakers, task):
    print("In a session" if task else "Outside a session")
    print("speaker  own words  later sessions  words, one a file  strangers out  in conversation")
    for name, parts in speakers.items():
        session = min(session for session, kind in parts if kind == "sentence")
        if not enrol(first(parts[session, "sentence"], 90)):
            continue
        words = first(parts[session, "word"], 70)
        later = [kept(play(first(parts[key], 50), task)) for key in parts if key[0] > session]
        singly = kept([result for word in words[:20] for result in play([word], task)])
        others = [first(sentences(each), 25) for other, each in speakers.items() if other != name]
        out = 1 - np.mean([kept(play(each, task)) for each in others])
        own = first(sentences(parts)[::-1], 40)
        turns = [clip for pair in zip(others, own, strict=False) for clip in (pair[0][0], pair[1])]
        ends_s = np.cumsum([len(clip) for clip in turns]) / RATE
        heard = defaultdict(list)
        for result in play(turns, task):
            heard[np.searchsorted(ends_s, result.offset_s - 0.75) % 2].append(result)
        print(
            f"{name:8} {kept(play(words, task)):9.0%}  {min(later, default=np.nan):14.0%}"
            f" {singly:18.0%} {out:14.0%}"
            f"  {kept(heard[1]):.0%} kept, {1 - kept(heard[0]):.0%} out"
        )


def outcome(clips, task="speech"):
    play(clips, task)
    return scorer.outcome()


def not_enrolled(speakers):
    scorer.set_profile(None)
    pairs = combinations([first(sentences(each), 25) for each in speakers.values()], 2)
    two = [outcome(one + other).reason == "two_voices" for one, other in pairs]
    print(f"two speakers, one after the other: {sum(two)} of {len(two)} are two_voices")
    profiles, alone, own = {}, [], []
    for name, parts in speakers.items():
        scorer.set_profile(Profile())
        outcome(first(sentences(parts), 50))
        scorer.set_profile(profiles.setdefault(name, scorer.learned_profile()))
        for session in {session for session, _ in parts}:
            found = outcome(
                [clip for key in parts if key[0] == session for clip in first(parts[key], 40)]
            )
            alone.append(found.reason == "two_voices")
            own.append(found.unfamiliar_voice)
    print(f"one speaker's session: of {len(own)}, {sum(alone)} two_voices, {sum(own)} unfamiliar")
    others = []
    for name, other in permutations(speakers, 2):
        scorer.set_profile(profiles[name])
        others.append(outcome(first(sentences(speakers[other]), 25)).unfamiliar_voice)
    print(f"another speaker's session: {sum(others)} of {len(others)} are unfamiliar")


def exercises(folder):
    sessions = [path.parent for path in sorted(folder.rglob("VA1.*"))]
    counts = defaultdict(list)
    for index, session in enumerate(sessions):
        readings = [read(path) for path in sorted(session.glob("B?.*"))]
        if not readings or not enrol(readings[:1]):
            continue
        others = [each for each in sessions if each.parent != session.parent][index % 5 :: 5]
        for source in [session, *others]:
            for task, name in (("vowel", "VA1"), ("syllables", "D1")):
                for path in source.glob(f"{name}.*"):
                    found = outcome([read(path)[: 6 * RATE]], task)
                    counts[task, source == session].append(found.reason == "other_speaker")
    for (task, own), refused in sorted(counts.items()):
        print(f"{task}, {'own' if own else 'of others'}: {sum(refused)} of {len(refused)} refused")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("torgo", type=Path)
    parser.add_argument("parkinson", type=Path)
    parser.add_argument("--only", choices=["enrolled", "not-enrolled", "exercises"])
    arguments = parser.parse_args()
    if arguments.only in (None, "enrolled"):
        for task in ("speech", None):
            enrolled(torgo(arguments.torgo), task)
    if arguments.only in (None, "not-enrolled"):
        not_enrolled(torgo(arguments.torgo))
    if arguments.only in (None, "exercises"):
        exercises(arguments.parkinson)


if __name__ == "__main__":
    main()
