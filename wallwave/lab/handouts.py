"""Lessons as static pages, for students who install nothing, and the answer key."""

from collections.abc import Mapping
from pathlib import Path

from joblib import Parallel, delayed
from markupsafe import Markup

from wallwave._process import IDLE_WORKER_S, collect_garbage_rarely
from wallwave.display.progress import Progress, no_progress
from wallwave.files.output import new_results, slug
from wallwave.files.paths import FilePath
from wallwave.lab.lesson import Lesson, load_lesson
from wallwave.lab.pages import index_page, lesson_page, render

_MOST_PAGES_IN_SERIES = 2
"""So few are done before other processes could start."""


def export(
    files: Mapping[int, Path],
    folder: FilePath,
    *,
    seed: int | None = None,
    students: int | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write `handout/`, or a folder per student with seeds counted up, and `answer-key.html`."""
    seeds: dict[str, int | None] = {"handout": seed}
    if students:
        width = len(str(students))
        seeds = {f"student-{n:0{width}}": (seed or 0) + n for n in range(1, students + 1)}
    progress(0, len(seeds) * len(files))
    sets = {
        name: {number: load_lesson(path, own_seed) for number, path in files.items()}
        for name, own_seed in seeds.items()
    }
    links = {n: f"{n}-{slug(path.stem.lstrip('0123456789'))}.html" for n, path in files.items()}
    jobs = [(name, number) for name in sets for number in files]
    answers: dict[str, list[Markup]] = {name: [] for name in sets}
    with new_results("lessons", folder, {"seeds": seeds}, force=force) as (draft, _):
        for name, own_seed in seeds.items():
            (draft / name).mkdir()
            _write(draft / name / "index.html", index_page(files, own_seed, links, live=False))
        workers = -1 if len(jobs) > _MOST_PAGES_IN_SERIES else 1
        settings = {"idle_worker_timeout": IDLE_WORKER_S, "initializer": collect_garbage_rarely}
        pool = Parallel(workers, "loky", return_as="generator", **settings)
        made = pool(delayed(_page_and_answer)(sets[name][n], n, links) for name, n in jobs)
        for done, ((name, number), (page, answer)) in enumerate(zip(jobs, made, strict=True), 1):
            _write(draft / name / links[number], page)
            answers[name].append(answer)
            progress(done, len(jobs))
        _write(draft / "answer-key.html", render("key", answers=answers, seeds=seeds))


def _page_and_answer(lesson: Lesson, number: int, links: Mapping[int, str]) -> tuple[str, Markup]:
    answer = Markup(render("answer", lesson=lesson, number=number))
    return lesson_page(lesson, number, links, live=False), answer


def _write(path: Path, page: str) -> None:
    path.write_text(page, encoding="utf-8")
