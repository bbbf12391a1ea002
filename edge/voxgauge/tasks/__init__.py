"""What a person can be asked to do. A task's file is imported only when the task is wanted."""

from importlib import import_module

from voxgauge.errors import SettingsError
from voxgauge.measures import TASKS, Task
from voxgauge.tasks.meter import TaskMeter

_METERS: dict[Task, tuple[str, str]] = {
    "speech": ("meter", "TaskMeter"),
    "reading": ("reading", "ReadingMeter"),
    "vowel": ("vowel", "VowelMeter"),
    "glide": ("glide", "GlideMeter"),
    "syllables": ("syllables", "SyllableMeter"),
}


def meter_type(task: Task) -> type[TaskMeter]:
    module, name = _METERS[task]
    found: type[TaskMeter] = getattr(import_module(f"{__name__}.{module}"), name)
    return found


def check_task(task: str, prompt: str | None = None) -> Task:
    """The task's name, however it was capitalised. Raises SettingsError if it cannot be run."""
    known = next((each for each in TASKS if each == str(task).strip().lower()), None)
    if known is None:
        raise SettingsError(f"there is no task {task!r}; choose from {', '.join(TASKS)}")
    if prompt is not None and prompt.strip():
        if known == "speech":
            raise SettingsError("a prompt is for the task reading; give that task too")
        meter_type(known).check_prompt(prompt)
    elif known == "reading":
        raise SettingsError("the task reading needs a prompt: the text that is read")
    return known
