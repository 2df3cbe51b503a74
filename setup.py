"""Package layout. It is code so that no subpackage is forgotten, and Scrapyd needs the file."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.bdist_egg import bdist_egg

# These top-level folders install inside `webmine`, so no generic name lands in site-packages.
MOUNTED = ("spiders", "pipelines", "configs")


class ScrapydEgg(bdist_egg):
    """An egg with a settings module of its own, which no installed webmine can hide."""

    def copy_metadata_to(self, target_dir):
        super().copy_metadata_to(target_dir)
        self.copy_file("webmine/cluster/egg_settings.py", f"{self.bdist_dir}/webmine_egg.py")
        Path(target_dir, "entry_points.txt").write_text("[scrapy]\nsettings = webmine_egg\n")


setup(
    cmdclass={"bdist_egg": ScrapydEgg},
    packages=[
        *find_packages(include=["webmine", "webmine.*"]),
        *(
            f"webmine.{package}"
            for folder in MOUNTED
            for package in find_packages(include=[folder, f"{folder}.*"])
        ),
    ],
    py_modules=["webmine_list"],
    package_dir={"webmine": "webmine", **{f"webmine.{folder}": folder for folder in MOUNTED}},
    include_package_data=False,
    package_data={
        "": ["py.typed", "**/*.css", "**/*.html", "**/*.js", "**/*.json", "**/*.svg", "**/*.txt"]
    },
)
