"""How often the 95% intervals of `compare` hold the truth, in simulated experiments."""

import sys
from pathlib import Path

import click
import numpy as np

from voxgauge.comparison import compare

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.sweeps import Experiment

EXPERIMENTS = {
    "20 sentences, 6 SNRs": Experiment(),
    "8 sentences": Experiment(sentences=8),
    "60 sentences": Experiment(sentences=60),
    "3 SNRs": Experiment(snrs=(-10, -3, 4)),
    "steep curves": Experiment(width_db=1.2),
    "ceiling of 80": Experiment(ceiling=80),
    "lopsided curves": Experiment(skew=2.5),
    "noisy scores": Experiment(scatter=20),
    "other sentences for each": Experiment(paired=False),
    "a fifth of trials lost": Experiment(lost=0.2),
    "no benefit": Experiment(benefit_db=0),
}


@click.command(help=__doc__)
@click.option("--runs", default=1000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(runs, seed):
    print(f"{'':26} benefit  threshold  called real  no threshold")
    for name, experiment in EXPERIMENTS.items():
        rng, truth, rows = np.random.default_rng(seed), experiment.true_srt_db(), []
        for _ in range(runs):
            first, second = compare(experiment.trials(rng)).settings
            if second.benefit_db and second.benefit_db.low is not None:
                benefit, srt = second.benefit_db, first.srt_db
                covered = benefit.low <= experiment.benefit_db <= benefit.high
                rows.append([covered, srt.low <= truth <= srt.high, second.real])
        benefit, threshold, real = np.mean(rows, axis=0)
        print(f"{name:26} {benefit:7.1%} {threshold:10.1%} {real:12.1%} {runs - len(rows):13}")


if __name__ == "__main__":
    main()
