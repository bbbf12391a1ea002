"""Labels one corpus with a model from another, as the LSTM's paper labels TORGO."""

import csv
from collections import Counter, defaultdict
from pathlib import Path

from voxgauge.system.text import spreadsheet_text
from voxgauge_train.data.corpora import Corpus
from voxgauge_train.errors import CorpusError
from voxgauge_train.papers.experiments.predict import Predictor
from voxgauge_train.papers.experiments.tables import markdown
from voxgauge_train.papers.fitting.copies import recordings
from voxgauge_train.papers.fitting.run_folder import RunFolder


def label_corpus(run: RunFolder, corpus: Corpus, out: Path, cache: Path) -> str:
    """Writes each clip's label, and returns their counts beside the corpus's own labels."""
    recipe = run.setup().recipe
    copies = recordings([corpus], recipe, cache, None, None)
    clips = [clip for clip in corpus.clips if clip.path in copies]
    if not clips:
        raise CorpusError(f"{corpus.name}: no clip holds any speech")
    answers = Predictor(run)([copies[clip.path][0] for clip in clips]).argmax(axis=1)
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    with (out / f"labels-{corpus.name}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "model_label"])
        for clip, answer in zip(clips, answers.tolist(), strict=True):
            writer.writerow(map(spreadsheet_text, [str(clip.path), recipe.labels[answer]]))
            counts[clip.label or "no label"][answer] += 1
    table = markdown(
        {f"In {corpus.name}": own} | {name: str(row[i]) for i, name in enumerate(recipe.labels)}
        for own, row in sorted(counts.items())
    )
    (out / f"labels-{corpus.name}.md").write_text(f"{table}\n", encoding="utf-8")
    return table
