"""A project outside the tree uses surereel in each way that docs/install.md gives."""

import shutil

import pytest
from installing import CLIP, ROOT, run

EXPECTED = "60 frames of 160x96\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(ROOT / "dev", "build", "surereel", "video-bench")
    run("cmake", "--install", ROOT / "build/dev", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "examples/cmake_project", tmp_path / "project")


def build(project, *options):
    run("cmake", "-S", project, "-B", project / "build", *options)
    run("cmake", "--build", project / "build")
    return project / "build"


def test_find_package(prefix, project):
    assert run(build(project, f"-DCMAKE_PREFIX_PATH={prefix}") / "count_frames", CLIP) == EXPECTED


def test_find_package_with_libtorch(prefix, project):
    # A CPU build, since the CMake package of a CUDA build wants the CUDA toolkit.
    torch = run(ROOT / "dev", "peers", "-c", "import sys; print(sys.prefix, end='')")
    options = f"-DCMAKE_PREFIX_PATH={prefix};{torch}", "-DWITH_TORCH=ON"
    assert 0.2 < float(run(build(project, *options) / "brightness", CLIP)) < 0.8


def test_pkg_config_with_the_manuals_example(prefix, project):
    folder = next(prefix.rglob("surereel.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "surereel", PKG_CONFIG_PATH=str(folder))
    example = (ROOT / "docs/cpp.md").read_text().split("```cpp\n")[1].split("```")[0]
    (project / "manual.cpp").write_text(example.replace("clip.mp4", str(CLIP)))
    run("g++", "-std=c++20", project / "manual.cpp", "-o", project / "manual", *flags.split())
    assert run(project / "manual", LD_LIBRARY_PATH=str(folder.parent)).startswith("0 s starts")


def test_add_subdirectory(project):
    folder = build(project, f"-DSUREREEL_SOURCE={ROOT}", "-DCMAKE_UNITY_BUILD=ON")
    assert run(folder / "count_frames", CLIP) == EXPECTED


def test_video_bench_is_installed(prefix):
    assert CLIP.name in run(prefix / "bin/video-bench", CLIP)
