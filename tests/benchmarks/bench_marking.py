"""`nn-explorer check` on a made-up class, from Moodle's zip to its filled worksheet."""

import csv
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from msgspec.structs import replace

from explorer.course.exercises import build_exercise, build_solution, find_exercise
from explorer.document import assignment, file, tuning
from explorer.document.document import Problem, default_document, for_students
from explorer.work import finish
from tests.benchmarks.timing import Row, best_times

EXERCISES = "xor", "rectangle", "parabola", "wave", "greatest"


def homework():
    problems = []
    for one in map(find_exercise, EXERCISES):
        exercise = finish(build_exercise(one)).exercise
        problems.append(Problem(one.title, exercise, finish(build_solution(one))))
    return assignment.add(default_document(), problems)


def write_class(folder, document, count):
    """Each answer is the solution with its output shifted, so that all differ and some miss the goal."""
    random = np.random.default_rng(0)
    lines = ["Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments"]
    with ZipFile(folder / f"{count}.zip", "w") as archive:
        for k in range(1, count + 1):
            work = for_students(document)
            for index, problem in enumerate(assignment.problems(document)):
                output = problem.scene.network.groups[-1]
                shifted = output.bias + random.normal(0, problem.exercise.goal.value / 10 or 0.3)
                scene = tuning.with_biases(problem.scene, output.neurons, shifted)
                work = replace(assignment.go_to(work, index), scene=scene)
            file.write_to(work, stream := io.BytesIO())
            archive.writestr(f"Student {k}_{k}_assignsubmission_file/homework.nnx", stream.getvalue())
            lines.append(f"Participant {k},Student {k},Submitted for grading,,100.00,-,")
    (folder / f"{count}.csv").write_text("\n".join(lines), "utf-8")


def run():
    with tempfile.TemporaryDirectory() as name:
        folder, document = Path(name), homework()
        file.write(document, folder / "homework.nnx")

        def check(count, cores):
            words = ["check", folder / "homework.nnx", folder / f"{count}.zip"]
            words += ["--gradebook", folder / f"{count}.csv", "-o", folder / f"{count}-{cores}.csv"]
            options = {"env": os.environ | {"LOKY_MAX_CPU_COUNT": str(cores)}, "capture_output": True}
            return lambda: subprocess.run([sys.executable, "-m", "explorer", *words], check=True, **options)

        for count in 2, 50, 200:
            write_class(folder, document, count)
        runs = check(2, 2), check(50, 2), check(200, 2), check(200, 1)
        start, few, many, alone = best_times(*runs, seconds=0, rounds=1)
        filled, again = ((folder / f"200-{cores}.csv").read_text("utf-8") for cores in (2, 1))
    grades = [float(row["Grade"]) for row in csv.DictReader(io.StringIO(filled))]
    assert filled == again and len(grades) == 200 and len(set(grades)) > 1
    job = "Marking 200 students x 5 exercises"
    yield Row(f"{job}, on two cores against one", f"{many:.1f} s", f"{alone:.1f} s", alone / many, 1.6)
    large, small = 1e3 * (many - start) / 198, 1e3 * (few - start) / 48
    job += f", time for each against a class of 50 (less the {start:.1f} s that two students take)"
    yield Row(job, f"{large:.0f} ms", f"{small:.0f} ms", small / large, 0.67)
