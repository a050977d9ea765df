"""What a batch command leaves around it: its log, and its temporary folders."""

import shutil

import pytest

from boxrec import BoxrecError
from boxrec.batch import embedded, progress
from boxrec.batch.stylist.anchors import embed_prompts


def test_a_log_gets_whole_lines_and_none_for_quick_work(capsys, monkeypatch):
    def logged():
        with progress.progress("Scores", 2, "pairs") as bar:
            bar.update(), bar.update()
        return capsys.readouterr().err

    assert not logged()
    monkeypatch.setattr(progress, "SECONDS_A_LINE", 0)
    *lines, rest = logged().split("\n")
    assert lines[-1].startswith("Scores: 2 of 2 pairs in ")
    assert not rest
    assert all(line.isprintable() for line in lines)


def test_a_killed_rays_home_is_removed_and_a_running_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_parent", lambda: str(tmp_path))
    with embedded.private_environment() as running:
        shutil.copytree(running["HOME"], running["HOME"] + "-killed")
        with embedded.private_environment() as third:
            assert set(map(str, tmp_path.iterdir())) == {running["HOME"], third["HOME"]}
    assert not list(tmp_path.iterdir())


def test_a_hub_that_gives_no_weights_is_an_error_and_never_a_random_network(monkeypatch):
    from open_clip import factory

    def unreachable(*given, **options):
        raise FileNotFoundError("the hub is away")

    text = {"context_length": 77, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1}
    vision = {"image_size": 8, "patch_size": 8, "width": 64, "layers": 1}
    config = {"model_cfg": {"embed_dim": 8, "text_cfg": text, "vision_cfg": vision}}
    monkeypatch.setattr(factory, "_get_hf_config", lambda *given, **options: config)
    monkeypatch.setattr(factory, "download_pretrained_from_hf", unreachable)
    with pytest.raises(BoxrecError, match=r'cannot load the encoder "shop/clip".*weights'):
        embed_prompts("shop/clip")
