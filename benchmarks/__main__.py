"""Run every benchmark in turn, or those that are named: python -m benchmarks crawl_speed lists."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
# These need the store of a real crawl, labelled pages, or a Python that has django-oscar.
NEEDS_ARGUMENTS = ("feeds_classifier", "oscar_shop", "repair_gone")


def is_benchmark(path):
    if path.is_dir():
        return (path / "__main__.py").exists()
    is_script = path.suffix == ".py" and path != Path(__file__)
    return is_script and '__name__ == "__main__"' in path.read_text("utf-8")


def main():
    known = [path.stem for path in sorted(HERE.iterdir()) if is_benchmark(path)]
    if unknown := set(sys.argv[1:]) - set(known):
        raise SystemExit(f"There is no benchmark {min(unknown)}. There are: {', '.join(known)}.")
    failed = []
    for name in sys.argv[1:] or [name for name in known if name not in NEEDS_ARGUMENTS]:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=HERE.parent).returncode:
            failed.append(name)
    raise SystemExit(f"Failed: {', '.join(failed)}" if failed else 0)


main()
