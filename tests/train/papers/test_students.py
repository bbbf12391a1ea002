import numpy as np
import pytest

from voxgauge.features.filters import cepstral_transform
from voxgauge_train.papers.architectures import build
from voxgauge_train.papers.recipe import load_recipe

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("name", ["cnn", "lstm"])
def test_a_student_is_the_papers_network(name):
    from voxgauge_train.papers.distilling.students import STUDENTS

    torch.manual_seed(0)
    student, recipe = STUDENTS[name](), load_recipe(f"{name}-fast", ())
    frames = torch.rand(2, 128, 128) * 2 - 1
    student(frames)  # Gives the normalisation something to fold away.
    wanted = student.eval()(frames)[:, -1, :-1].softmax(1).detach().numpy()
    *shared, kernel, bias = student.final_weights()
    model = build(recipe)
    model.set_weights([*shared, kernel[:, :-1], bias[:-1]])
    given = (
        frames.numpy() @ cepstral_transform(recipe.front_end) if name == "lstm" else frames.numpy()
    )
    assert np.asarray(model(given)) == pytest.approx(wanted, abs=1e-4)
