"""One branch's prompts, asked again under several variants."""

from collections.abc import Iterable
from typing import Self

from coppice._grids import (
    Cell,
    Column,
    Estimate,
    Progress,
    Variant,
    read_column,
    read_estimate,
    read_row,
    write_variants,
)
from coppice._history import Stored, branch_through, path_id, route_of, turn_id_of
from coppice._http import Http, Json, given
from coppice._stream import Approver
from coppice._thread import Thread
from coppice._waiting import decide_calls, pauses


class Experiment:
    """As it was at the last call. A method that changes it brings it up to date, and returns it."""

    def __init__(self, http: Http, found: Json, approve: Approver | None = None) -> None:
        self._http, self._approve = http, approve
        self.id: str = found["id"]
        self.conversation_id: str = found["conversation_id"]
        self.url = f"{http.origin}/experiments/{self.id}/"
        self._route = f"/experiments/{self.id}"
        self._take(found)

    def refresh(self) -> Self:
        return self._take(self._http.get(self._route))

    def wait(self) -> Self:
        """Until every column has ended. While blind, also until only approvals are wanting."""
        waiting = pauses()
        while self.status == "running":
            cells = [cell for row in self.rows for cell in row.cells]
            states = {cell.status for cell in cells}
            if self.blind and "approval" in states and not states & {"queued", "streaming"}:
                break
            for cell in cells:
                if cell.status == "approval" and cell.turn_id:
                    decide_calls(self._http, self._http.get(f"/turns/{cell.turn_id}"), self._approve)
            next(waiting)
            self.refresh()
        return self

    def pick(self, row: int, best: Cell | int | None) -> Self:
        """One of that row's `cells`, or its place among them. None takes the pick away."""
        if not -len(self.rows) <= row < len(self.rows):
            raise ValueError(f"There is no row {row}. This experiment's are 0 to {len(self.rows) - 1}.")
        cells = self.rows[row].cells
        if isinstance(best, int) and not -len(cells) <= best < len(cells):
            raise ValueError(f"There is no cell {best}. A row's are 0 to {len(cells) - 1}.")
        cell = cells[best] if isinstance(best, int) else best
        # By its key, since a place means another reply once someone has changed `blind`.
        body = {"cell": cell.key} if cell else {"column": None}
        return self._take(self._http.put(f"{self._route}/picks/{range(len(self.rows))[row]}", body))

    def change(self, *, name: str | None = None, blind: bool | None = None) -> Self:
        return self._take(self._http.patch(self._route, given(name=name, blind=blind)))

    def estimate(self, variants: Iterable[Variant]) -> Estimate:
        """Of adding these."""
        return read_estimate(
            self._http.post(f"{self._route}/estimate", {"variants": write_variants(variants)})
        )

    def add_variants(self, variants: Iterable[Variant], *, wait: bool = True) -> Self:
        return self._run("variants", {"variants": write_variants(variants)}, wait)

    def add_message(self, text: str, *, wait: bool = True) -> Self:
        return self._run("messages", {"text": text}, wait)

    def retry(self, cell: Cell, *, wait: bool = True) -> Self:
        """Its column then goes on."""
        return self._run(f"cells/{path_id(cell.key)}/retry", {}, wait)

    def stop(self) -> Self:
        return self._take(self._http.post(f"{self._route}/stop", {})).wait()

    def resume(self, *, wait: bool = True) -> Self:
        return self._run("resume", {}, wait)

    def go_on(self, column: Column) -> Thread:
        """A thread that is bound to the column's branch, on which the conversation now opens."""
        end = self._http.post(f"{self._route_of(column)}/go-on", {})
        return branch_through(self._http, end)

    def save_preset(self, column: Column, name: str, *, replace: bool = False) -> int:
        """Keeps the column's model and whole setup for new chats. Returns the preset's id."""
        preset = self._http.post(f"{self._route_of(column)}/preset", {"name": name, "replace": replace})
        return int(preset["id"])

    def rename(self, column: Column, name: str) -> Self:
        return self._take(self._http.patch(self._route_of(column), {"name": name}))

    def remove(self, column: Column) -> Self:
        """Its branch stays."""
        self._http.delete(self._route_of(column))
        return self.refresh()

    def csv(self) -> bytes:
        return self._http.download(f"{self._route}/csv")

    def delete(self) -> None:
        """Its branches stay."""
        self._http.delete(self._route)

    def __repr__(self) -> str:
        return f"<Experiment {self.name!r}: {self.status}, {self.calls_done} of {self.calls} calls>"

    def _route_of(self, column: Column) -> str:
        return f"{self._route}/variants/{path_id(column.id)}"

    def _run(self, route: str, body: Json, wait: bool) -> Self:
        self._take(self._http.post(f"{self._route}/{route}", body | {"wait": False}))
        return self.wait() if wait else self

    def _take(self, found: Json) -> Self:
        self.name: str = found["name"]
        self.status: Progress = found["status"]
        self.blind: bool = found["blind"]
        self.calls: int = found["calls"]
        self.calls_done: int = found["calls_done"]
        self.columns = tuple(map(read_column, found["columns"]))
        self.rows = tuple(map(read_row, found["rows"]))
        return self


class Experiments:
    """A part of `Client`."""

    _http: Http

    def experiment(
        self,
        history: Stored,
        variants: Iterable[Variant],
        *,
        start: Stored | None = None,
        name: str | None = None,
        blind: bool = False,
        wait: bool = True,
        approve: Approver | None = None,
    ) -> Experiment:
        """Asks a branch's prompts, from `start` on, of each variant. A cell that fails raises nothing."""
        body = _plan(variants, start) | given(name=name, blind=blind, wait=False)
        experiment = Experiment(self._http, self._http.post(route_of(history, "experiment"), body), approve)
        return experiment.wait() if wait else experiment

    def estimate(
        self, history: Stored, variants: Iterable[Variant], *, start: Stored | None = None
    ) -> Estimate:
        """What that experiment would take. No model is asked."""
        return read_estimate(
            self._http.post(route_of(history, "experiment/estimate"), _plan(variants, start))
        )

    def open_experiment(self, experiment_id: str, *, approve: Approver | None = None) -> Experiment:
        return Experiment(self._http, self._http.get(f"/experiments/{path_id(experiment_id)}"), approve)

    def experiments(self, conversation_id: str) -> list[Experiment]:
        """The latest first."""
        listed = self._http.get(f"/conversations/{path_id(conversation_id)}/experiments")["items"]
        return [self.open_experiment(each["id"]) for each in listed]


def _plan(variants: Iterable[Variant], start: Stored | None) -> Json:
    return {"variants": write_variants(variants)} | ({} if start is None else {"from": turn_id_of(start)})
