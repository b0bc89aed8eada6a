"""Answers from threads, to windows that may have closed."""

import threading

from PySide6.QtCore import QObject
from shiboken6 import delete

from gmdesk.gui.background import Background


def test_answers_come_in_order_on_the_windows_thread(qtbot):
    owner, answers = QObject(), []
    background = Background(owner)
    for number in range(20):
        background.run(lambda n=number: n, lambda n: answers.append((n, threading.current_thread())))
    qtbot.waitUntil(lambda: not background.pending)
    assert answers == [(number, threading.main_thread()) for number in range(20)]


def test_an_owner_may_go_just_as_its_answer_comes(qtbot):
    answers = []
    for _ in range(3000):
        owner, working = QObject(), threading.Event()
        Background(owner).run(working.set, answers.append)
        working.wait()
        delete(owner)
    last = Background(owner := QObject())
    last.run(lambda: "alive", answers.append)
    qtbot.waitUntil(lambda: not last.pending)
    assert answers == ["alive"]
