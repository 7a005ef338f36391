import json


def test_each_file_has_its_own_encoding(command, toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.en").write_text("the dog sees the café .\n", encoding="utf-8")
    (tmp_path / "c.de").write_text("der Hund sieht das Café .\n", encoding="cp1252")
    (tmp_path / "mine.de").write_text("der Hund sieht das Café .\n", encoding="utf-16-le")
    (tmp_path / "g.csv").write_text("café,Café\n", encoding="cp1252")
    arguments = ["evaluate", "mine.de", toy_model, "--test", "c", "--glossary", "g.csv", "--json"]
    for advice in ("g.csv=cp1252", "c.de=cp1252", "mine.de=utf-16-le"):
        assert command(*arguments).err.endswith(f"--encoding {advice}\n")
        arguments += ["--encoding", advice]
    assert round(json.loads(command(*arguments).out)["systems"][0]["BLEU"]["score"]) == 100
