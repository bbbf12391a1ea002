import os
import threading
from concurrent.futures import ThreadPoolExecutor

from voxgauge import Scorer
from voxgauge.system.native_log import native_lines_dropped, native_log_silenced


def test_scorers_built_in_two_threads_leave_standard_error_alone(capfd):
    with ThreadPoolExecutor(2) as pool:
        for _ in range(3):
            list(pool.map(lambda _: Scorer(), range(2)))
    os.write(2, b"still here\n")
    assert capfd.readouterr().err == "still here\n"


def test_a_thread_that_came_second_and_leaves_last_restores_standard_error(capfd):
    second_inside, first_left = threading.Event(), threading.Event()

    def second():
        with native_log_silenced():
            second_inside.set()
            first_left.wait(30)

    thread = threading.Thread(target=second)
    with native_log_silenced():
        thread.start()
        second_inside.wait(0.2)
        os.write(2, b"chatter\n")
    first_left.set()
    thread.join()
    os.write(2, b"still here\n")
    assert capfd.readouterr().err == "still here\n"


def test_other_lines_are_not_lost_with_the_chatter(capfd):
    with native_lines_dropped(b"INFO: "):
        os.write(2, b"the program's own\nINFO: a library's\nand more")
    assert capfd.readouterr().err == "the program's own\nand more"
