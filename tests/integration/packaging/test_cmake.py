"""A project outside the tree uses surereel in each way that docs/install.md gives."""

import shutil

import pytest
from installing import CLIP, ROOT, run

from manual import PAGES, examples_in, make_clip

EXPECTED = "60 frames of 160x96\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(ROOT / "dev", "build", "surereel", "surereel_program", "video-bench")
    run("cmake", "--install", ROOT / "build/dev", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "examples/cmake_project", tmp_path / "project")


def build(project, *options):
    run("cmake", "-S", project, "-B", project / "build", *options)
    run("cmake", "--build", project / "build")
    return project / "build"


def as_program(example, *headers):
    if "int main" in example:
        return example
    lines = [f"#include <{name}>" for name in ("surereel/surereel.h", "iostream", *headers)]
    return "\n".join([*lines, "int main() {", example, "}"])


def run_beside_the_clip(program, **variables):
    make_clip(program.parent)
    run("env", "--chdir", program.parent, program, **variables)


def test_find_package(prefix, project):
    assert run(build(project, f"-DCMAKE_PREFIX_PATH={prefix}") / "count_frames", CLIP) == EXPECTED


def test_find_package_with_libtorch(prefix, project):
    # A CPU build, since the CMake package of a CUDA build wants the CUDA toolkit.
    torch = run(ROOT / "dev", "peers", "-c", "import sys; print(sys.prefix, end='')")
    options = [f"-DCMAKE_PREFIX_PATH={prefix};{torch}", "-DWITH_TORCH=ON"]
    # conda-forge's LibTorch needs the newer libstdc++ that lies beside it.
    options.append(f"-DCMAKE_EXE_LINKER_FLAGS=-L{torch}/lib -Wl,-rpath,{torch}/lib")
    assert 0.2 < float(run(build(project, *options) / "brightness", CLIP)) < 0.8

    (example,) = examples_in("docs/cpp.md", "c++")
    program = as_program(example, "surereel/torch.h", "ATen/ATen.h", "cassert")
    (project / "brightness.cpp").write_text(program)
    run_beside_the_clip(build(project) / "brightness")


@pytest.mark.parametrize(
    "example",
    [pytest.param(code, id=page.name) for page in PAGES for code in examples_in(page, "cpp")],
)
def test_pkg_config_with_the_manuals_examples(prefix, tmp_path, example):
    folder = next(prefix.rglob("surereel.pc")).parent
    flags = run("pkg-config", "--cflags", "--libs", "surereel", PKG_CONFIG_PATH=str(folder))
    (tmp_path / "manual.cpp").write_text(as_program(example))
    run("g++", "-std=c++20", tmp_path / "manual.cpp", "-o", tmp_path / "manual", *flags.split())
    run_beside_the_clip(tmp_path / "manual", LD_LIBRARY_PATH=str(folder.parent))


def test_add_subdirectory(project):
    folder = build(project, f"-DSUREREEL_SOURCE={ROOT}")
    assert run(folder / "count_frames", CLIP) == EXPECTED


def test_the_programs_are_installed(prefix):
    assert "1 clean" in run(prefix / "bin/surereel", "audit", CLIP)
    assert CLIP.name in run(prefix / "bin/video-bench", CLIP)
