"""The labeller's HASPI beside pyclarity's own function, on scenes of the test part."""

import sys
import time
from pathlib import Path

import click
import numpy as np

from voxgauge.hearing import GRADES
from voxgauge.hearing.level import full_scale_for
from voxgauge_train.cli._hearing import material_options
from voxgauge_train.data.corpora import read_corpus
from voxgauge_train.hearing.aids import Aid
from voxgauge_train.hearing.haspi import Reference
from voxgauge_train.hearing.material import Material
from voxgauge_train.hearing.scenes import Scene, Sentence

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.haspi import pyclarity_haspi


@click.command(help=__doc__)
@material_options
@click.option("--scenes", default=30, show_default=True)
def main(speech, noise, rooms, scenes):
    material = Material.load([read_corpus(path) for path in speech], noise, rooms, "test")
    rng, rows = np.random.default_rng(0), []
    for index in range(scenes):
        sentence, audiogram = Sentence.draw(material, rng), list(GRADES.values())[index % 4]
        scene = Scene.draw(sentence, material, rng)
        samples = Aid.draw(rng).process(scene, scene.draw_snr_db(rng), audiogram, rng)
        listener = audiogram, full_scale_for(samples, rng.uniform(55, 95))
        start = time.process_time()
        ours = Reference(sentence.dry, 1.0).labels(samples, [listener])[0].score
        between = time.process_time()
        theirs = pyclarity_haspi(sentence.dry, samples, *listener)[0]
        rows.append([100 * ours, 100 * theirs, (time.process_time() - between) / (between - start)])
    ours, theirs, speed = np.transpose(rows)
    errors = np.abs(ours - theirs)
    print(
        f"{scenes} scenes: r {np.corrcoef(ours, theirs)[0, 1]:.5f}; out of 100 they differ by"
        f" {errors.mean():.2f} on average and {errors.max():.2f} at most;"
        f" the labeller is {np.median(speed):.0f} times as fast"
    )


if __name__ == "__main__":
    main()
