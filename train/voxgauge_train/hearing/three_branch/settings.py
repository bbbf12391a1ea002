"""What decides a run of the three-branch network. The defaults are the recipe for CPC3."""

from typing import Literal

from msgspec import Struct

from voxgauge_train.data.corpora.cpc3_split import Split


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = 1  # 2 where the split is `unseen`, which in format 1 shared its sentences.
    # Names on Hugging Face, or folders.
    whisper: str = "openai/whisper-base"
    speech_encoder: str = "microsoft/wavlm-base"
    speech_layers: int | None = None  # Keep only the speech encoder's first layers.
    bfloat16: bool = False  # For the frozen encoders.
    width: int = 256
    learning_rate: float = 1e-4
    seed: int = 0
    # What it is trained on, so that a run is never resumed on something else.
    data: Literal["cpc3", "scenes"] = "cpc3"
    split: Split = "unseen"
    most: int | None = None
