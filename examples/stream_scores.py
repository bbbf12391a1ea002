"""Feed audio to a Scorer block by block: uv run examples/stream_scores.py [FILE]"""

import sys

import soundfile

from voxgauge import Scorer
from voxgauge.demo import RECORDING

with soundfile.SoundFile(sys.argv[1] if len(sys.argv) > 1 else RECORDING) as file:
    scorer = Scorer(sample_rate=file.samplerate)
    for block in file.blocks(4096):
        for result in scorer.push(block):
            print(f"{result.offset_s:6.2f} s  {result.score:3.0f}  {result.severity}")
    for result in scorer.flush():
        print(f"   end    {result.score:3.0f}  {result.severity}")
