"""Find a peer's fastest setting, once for each machine."""

import json
from collections.abc import Callable
from pathlib import Path

from .processes import BenchmarkError, say

Setting = dict[str, str]


def fastest(choices: dict[str, list[str]], seconds: Callable[[Setting], float]) -> Setting:
    """Start from each option's first value, and vary one option at a time. A setting that fails loses."""
    best = {option: values[0] for option, values in choices.items()}
    if all(len(values) == 1 for values in choices.values()):
        return best
    best_seconds = seconds(best)
    say(f"  {describe(best)}: {best_seconds:.3g} s")
    for option, values in choices.items():
        for value in values[1:]:
            setting = best | {option: value}
            try:
                taken = seconds(setting)
            except BenchmarkError as error:
                say(f"  {describe(setting)} fails: {str(error).splitlines()[-1]}")
                continue
            say(f"  {describe(setting)}: {taken:.3g} s")
            if taken < best_seconds:
                best, best_seconds = setting, taken
    return best


def remembered(file: Path, name: str, find: Callable[[], Setting]) -> Setting:
    known = json.loads(file.read_text()) if file.exists() else {}
    if name not in known:
        say(f"Looking for the fastest setting: {name}")
        known[name] = find()
        file.write_text(json.dumps(known, indent=2))
    return known[name]


def describe(setting: Setting) -> str:
    return ", ".join(f"{option} {value}" for option, value in setting.items())


def as_flags(setting: Setting) -> list[str]:
    return [f"--{option}={value}" for option, value in setting.items()]
