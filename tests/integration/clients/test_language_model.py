"""A real vision-language model is asked about a video, as the manual says."""

from pathlib import Path

from matplotlib.cbook import get_sample_data

from clips import ffmpeg
from manual import run_examples


def test_the_model_sees_the_frames_and_is_told_their_times(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    portrait = Path(get_sample_data("grace_hopper.jpg", asfileobj=False))
    ffmpeg("-loop 1 -r 5 -t 8 -i", portrait, "-pix_fmt yuv420p", tmp_path / "clip.mp4")
    names = run_examples("docs/language-models.md", ["py"])
    prompt = names["processor"].decode(names["inputs"]["input_ids"][0])
    assert all(f"00:0{second}" in prompt for second in (1, 3, 5, 7))
    assert any(word in names["answer"] for word in ("uniform", "flag"))
