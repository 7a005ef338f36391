"""Steps for a file's worker. They are apart from the tests, which it would be slow to import."""

import os
import time


def own_id(_):
    return os.getpid()


def endless(_):
    time.sleep(60)
