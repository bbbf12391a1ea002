"""What the runtime says about each clip."""

from collections.abc import Sequence

from tqdm import tqdm

from voxgauge import AudioError, Scorer
from voxgauge.features import Floats
from voxgauge.models.bundle import Bundle
from voxgauge.scoring.verdict import Tally, Verdict
from voxgauge_train.data.corpora import Clip, load_audio


def judge(scorer: Scorer, samples: Floats) -> Verdict:
    """The verdict on one recording, from a scorer with one model that includes declined windows."""
    (spec,) = scorer.specs.values()
    scorer.reset()
    return Tally(spec.scale, [*scorer.push(samples), *scorer.flush()]).verdict()


def judge_clips(bundle: Bundle, clips: Sequence[Clip]) -> dict[Clip, Verdict]:
    """Clips that cannot be decoded are left out."""
    scorer = Scorer(models=bundle.folder, include_declined=True)
    verdicts = {}
    for clip in tqdm(clips, "scoring", leave=False, disable=None):
        try:
            verdicts[clip] = judge(scorer, load_audio(clip.path))
        except AudioError:
            continue
    return verdicts
