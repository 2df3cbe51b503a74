"""Ask an API for further pages as the step in the picker would, to try its paging."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from webmine.fetching import fetch_pages
from webmine.page.page import Page
from webmine.scheduling.confinement import Confinement
from webmine.web.picking.drafts import draft_rules


@dataclass
class ApiRequests:
    """The requests of one first step of an unsaved config. `turn` limits how many run at once."""

    document: dict[str, Any]
    step_id: str
    starts: list[str]
    confinement: Confinement
    turn: AbstractContextManager[object]

    @property
    def body(self) -> Any:
        return self._steps[int(self.step_id)].get("body")

    def fetch(self, url: str, body: Any) -> Page | None:
        step = {k: v for k, v in self._steps[int(self.step_id)].items() if k != "paginate"}
        step |= {} if body is None else {"body": body}
        rules = draft_rules(self.document | {"scraping": [step]}, self.confinement)
        with self.turn:
            fetched = fetch_pages(
                [url],
                rules=rules,
                starts=self.starts,
                settings=self.confinement.settings,
                environment=self.confinement.environment,
            )
        return fetched.pages.get(url)

    @property
    def _steps(self) -> list[dict[str, Any]]:
        steps = self.document["scraping"]
        return steps if isinstance(steps, list) else [steps]
