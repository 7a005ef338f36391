"""What an administrator does in Weblate, by its own commands. `run` calls this in Weblate's environment."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
from django.core.management import call_command
from translate.storage.pypo import pofile

# An entry fails the check of its own format only if a placeholder or a tag was lost or misplaced.
MARKUP_CHECKS = "_format", "xml-invalid", "xml-tags", "md-syntax", "bbcode", "placeholders"


def stay_on_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost", b"127.0.0.1"):
        raise PermissionError(f"Weblate may not reach {arguments[0]}.")


def record_requests() -> list[dict[str, Any]]:
    from weblate.machinery.base import BatchMachineTranslation

    sent, send = [], BatchMachineTranslation.request

    def recording(self: Any, method: str, url: str, **options: Any) -> Any:
        sent.append({"method": method.upper(), "path": urlsplit(url).path, "json": options.get("json")})
        return send(self, method, url, **options)

    BatchMachineTranslation.request = recording
    return sent


def add_component(catalogue: str, language: str) -> Any:
    """As an upload of a ZIP file does, but with no translation in it."""
    from weblate.trans.models import Component, Project
    from weblate.vcs.git import LocalRepository

    store = pofile.parsefile(catalogue)
    for unit in filter(lambda unit: not unit.isheader(), store.units):
        unit.target = ["", ""] if unit.hasplural() else ""
    name = f"run-{time.time_ns()}"
    project = Project.objects.create(name=name, slug=name, web="http://localhost/")
    component = Component(
        project=project,
        name="messages",
        slug="messages",
        vcs="local",
        repo="local:",
        branch="main",
        filemask="*.po",
        file_format="po",
        new_lang="none",
    )
    LocalRepository.from_files(component.full_path, {f"{language}.po": bytes(store)})
    component.save()
    return component


def main(url: str, language: str, catalogue: str) -> int:
    sys.addaudithook(stay_on_loopback)
    django.setup()
    if not Path("migrated").exists():
        call_command("migrate", verbosity=0)
        Path("migrated").touch()
    sent = record_requests()
    service = json.dumps({"url": url, "key": os.environ.get("NMT_API_KEY", "")})
    call_command("install_machinery", service="libretranslate", configuration=service, update=True)
    component = add_component(catalogue, language)
    call_command("auto_translate", component.project.slug, "messages", language, mt=["libretranslate"])

    translation = component.translation_set.get(language_code=language)
    component.commit_pending("done", None)
    Path(f"{language}.po").write_bytes(Path(translation.get_filename()).read_bytes())
    Path("requests.json").write_text(json.dumps(sent, indent=1, ensure_ascii=False) + "\n")
    units, broken = list(translation.unit_set.order_by("position")), 0
    for unit in units:
        failed = sorted(unit.all_checks_names)
        broken += (
            not unit.translated or "[X" in unit.target or any(one.endswith(MARKUP_CHECKS) for one in failed)
        )
        print(unit.get_source_plurals(), unit.get_target_plurals(), *failed, sep="\n    ")
    print(f"{broken} of {len(units)} entries are untranslated, or fail a check of placeholders or tags.")
    return int(broken > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
