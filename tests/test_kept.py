"""Bundled files that are kept as loaded programs."""

from vpematch.language import kept
from vpematch.language.load import load_text


def test_a_kept_program_is_remade_when_it_is_stale_or_damaged(tmp_path, monkeypatch):
    (bundled := tmp_path / "patterns").mkdir()
    path, stored, loads = bundled / "a.vpm", tmp_path / "stored", []
    monkeypatch.setattr(kept, "PATTERNS", bundled)
    monkeypatch.setattr(kept, "pickle_file", lambda *_: stored)

    def load():
        loads.append(path)
        return load_text(path.read_text())

    def rules():
        return list(kept.kept(path, load).rules), len(loads)

    path.write_text("rule one match MD")
    assert [rules(), rules()] == [(["one"], 1)] * 2
    path.write_text("rule other match MD")
    assert [rules(), rules()] == [(["other"], 2)] * 2
    stored.write_bytes(stored.read_bytes()[:-20])
    assert [rules(), rules()] == [(["other"], 3)] * 2
