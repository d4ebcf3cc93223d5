"""Computes for so long that start-up is a small part of the run, however slow it was."""

import time


def count():
    return {str(number): number for number in range(5000)}


def work():
    end = 0.2 + 8 * time.process_time()
    while time.process_time() < end:
        count()


work()
