from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pytest
from support.records import time_at

from voxgauge import Scorer
from voxgauge.messages import Command
from voxgauge.monitor.dispatcher import Dispatcher
from voxgauge.monitor.errands import Errands
from voxgauge.monitor.mute import MuteSwitch
from voxgauge.monitor.sessions import Sessions
from voxgauge.monitor.setup_tasks import SetupTasks
from voxgauge.sources import Block

RATE = 16_000


class Device:
    """A dispatcher with no source, store or broker. `messages` holds all that it has emitted."""

    def __init__(self, scorer, folder, disk, stream_id="test", **options):
        scorer.reset(RATE)
        scorer.set_profile(None)
        self.microphone, self.messages, self.resent, self.asked = "USB", [], [], []
        self.sessions = Sessions(
            scorer, stream_id=stream_id, time_at=time_at, limit_s=100, **options
        )
        self._errands = errands = Errands(lambda: None)
        self.setup = SetupTasks(self.sessions, folder, lambda: self.microphone, disk, errands)
        record = _Record(self)
        self.dispatcher = Dispatcher(
            self.sessions, self.setup, MuteSwitch(folder, disk), record, errands
        )

    def obey(self, action, **fields):
        return self._note(self.dispatcher.obey(Command(action=action, **fields)))

    def hear(self, samples, *, parts=1, gap_s=0.0, overdue_s=0.0):
        messages = []
        for part in np.array_split(samples, parts):
            messages += self._note(
                self.dispatcher.hear(Block(part[:, None], RATE, gap_s), overdue_s)
            )
        return messages

    def finish(self, ended_by="input"):
        return self._note(self.dispatcher.finish(ended_by))

    def sent(self, kind):
        return [each for each in self.messages if type(each) is kind]

    def _note(self, messages):
        messages += self._errands.finish()
        self.messages += messages
        return messages


class _Record:
    def __init__(self, device):
        self.resend, self._asked = device.resent.append, device.asked

    def rename_microphone(self, old, new):
        self._asked.append((old, new))

    def obey(self, command, time):
        self._asked.append(command)
        done = Future()
        done.set_result(None)
        return done


@pytest.fixture(scope="module")
def new_device(tmp_path_factory):
    scorers = {}
    with ThreadPoolExecutor(1) as disk:

        def new(folder=None, model="clarity", **options):
            if model not in scorers:
                scorers[model] = Scorer(models=model, include_declined=True)
            folder = folder or tmp_path_factory.mktemp("state")
            return Device(scorers[model], folder, disk, **options)

        yield new


@pytest.fixture
def device(new_device, tmp_path):
    return new_device(tmp_path)
