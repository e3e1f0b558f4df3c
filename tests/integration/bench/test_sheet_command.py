import shutil

from PIL import Image
from program import CLIP, run


def test_it_writes_a_png_with_the_grid_asked_for(tmp_path):
    output = tmp_path / "sheet.png"
    done = run("sheet", CLIP, "-o", output, "--frames", 6, "--columns", 3, "--tile-size", 160)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    with Image.open(output) as image:
        assert (image.format, image.size) == ("PNG", (3 * 166 + 6, 2 * 122 + 6))


def test_a_bad_file_or_folder_is_status_1(tmp_path):
    assert run("sheet", "missing.mp4", "-o", "sheet.png", cwd=tmp_path).returncode == 1
    assert not list(tmp_path.iterdir())
    done = run("sheet", CLIP, "-o", "no/sheet.png", cwd=tmp_path)
    assert (done.returncode, "no/sheet.png" in done.stderr) == (1, True)


def test_it_will_not_overwrite_the_video(tmp_path):
    shutil.copy(CLIP, tmp_path / "clip.mp4")
    assert run("sheet", "clip.mp4", "-o", "./clip.mp4", cwd=tmp_path).returncode == 2
    assert (tmp_path / "clip.mp4").read_bytes() == CLIP.read_bytes()
