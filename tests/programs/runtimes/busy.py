"""Computes for a third of a second of CPU time."""

import time


def count():
    return {str(number): number for number in range(5000)}


def work():
    while time.process_time() < 0.35:
        count()


work()
