"""What can be done with turns that are stored. Each adds a branch, and changes none."""

from dataclasses import dataclass

from coppice._errors import ReplyFailed, RequestRefused
from coppice._history import History, Stored, branch_through, route_of, turn_id_of
from coppice._http import Events, Http, Json, given
from coppice._results import Result
from coppice._setups import Setup
from coppice._stream import Approver, Stream
from coppice._thread import Thread
from coppice._turns import TurnReader
from coppice._waiting import decide_calls, pauses


@dataclass(frozen=True, kw_only=True)
class Passage:
    """One whole reply."""

    text: str
    words: int
    turn_id: str
    """That of its last piece."""
    remarks: tuple[str, ...]
    """Such as that the reply was stopped."""


@dataclass(frozen=True, kw_only=True)
class BranchText:
    text: str
    words: int
    passages: tuple[Passage, ...]

    def __str__(self) -> str:
        return self.text


class Branches:
    """A part of `Client`."""

    _http: Http

    def edit(
        self,
        message: Stored,
        text: str,
        *,
        keep_through: Stored | None = None,
        model: str | None = None,
        setup: Setup | None = None,
        approve: Approver | None = None,
    ) -> Thread:
        """The new branch. An edited prompt gets a reply, unless `keep_through` carries the old ones over."""
        route, body = route_of(message, "edit"), given(text=text, model=model, setup=setup)
        if keep_through is not None:
            kept = self._http.post(route, body | {"keep_through": turn_id_of(keep_through)})
            return branch_through(self._http, kept["last"])
        added = self._http.post(route, body | {"wait": False})
        for reply in added["replies"]:
            self._see_through(reply, approve)
        return branch_through(self._http, added["turn"])

    def regenerate(
        self,
        reply: Stored,
        *,
        instruction: str | None = None,
        model: str | None = None,
        setup: Setup | None = None,
        approve: Approver | None = None,
    ) -> Result:
        """Another take. An `instruction`, such as "shorter", is for this take alone."""
        body = given(instruction=instruction, model=model, setup=setup)
        return self._result_of(self._http.events(route_of(reply, "regenerate"), body), approve)

    def continue_reply(
        self,
        reply: Stored,
        *,
        at: int | None = None,
        text: str | None = None,
        model: str | None = None,
        approve: Approver | None = None,
    ) -> Result:
        """The response has the new words. They follow a new version that has `reply.text[:at]`, or `text`."""
        body = given(at=at, text=text, model=model)
        return self._result_of(self._http.events(route_of(reply, "continue"), body), approve)

    def keep_following(self, reply: Stored, *, keep_through: Stored | None = None) -> Thread:
        """Copies below a rewritten take what followed the one that it came from. No model is asked."""
        body = {} if keep_through is None else {"keep_through": turn_id_of(keep_through)}
        return branch_through(self._http, self._http.post(route_of(reply, "keep-following"), body)["last"])

    def replay(
        self,
        history: Stored,
        *,
        onto: Stored | None = None,
        start: Stored | None = None,
        model: str | None = None,
        setup: Setup | None = None,
        approve: Approver | None = None,
    ) -> Thread:
        """Asks a branch's prompts again, from `start` on, below `onto` or else from a new root."""
        body = given(model=model, setup=setup) | {"onto": None if onto is None else turn_id_of(onto)}
        body |= {} if start is None else {"from": turn_id_of(start)}
        replay = self._http.post(route_of(history, "replay"), body | {"wait": False})
        waiting = pauses()
        while replay["status"] == "running":
            decide_calls(self._http, replay["turns"][-1], approve)
            next(waiting)
            replay = self._http.get(f"/replays/{replay['id']}")
        self._check(replay["turns"][-1])
        if replay["status"] == "halted":
            raise RequestRefused(replay["error"] or "The replay was halted.", 409)
        return branch_through(self._http, replay["turns"][-1])

    def read(self, history: Stored) -> BranchText:
        """The replies of the branch that ends at its last stored message, as one text."""
        found = self._http.get(route_of(history, "text"))
        passages = tuple(
            Passage(
                text=each["text"], words=each["words"], turn_id=each["turn_id"], remarks=(*each["remarks"],)
            )
            for each in found["passages"]
        )
        return BranchText(text=found["text"], words=found["words"], passages=passages)

    def _result_of(self, events: Events, approve: Approver | None) -> Result:
        history = History(self._http, Thread(), None)
        with Stream(self._http, history, events, {}, approve, adds_a_turn=True) as stream:
            return stream.result()

    def _see_through(self, reply: Json, approve: Approver | None) -> None:
        waiting = pauses()
        while reply["status"] in ("streaming", "waiting"):
            decide_calls(self._http, reply, approve)
            next(waiting)
            reply = self._http.get(f"/turns/{reply['id']}")
        self._check(reply)

    def _check(self, reply: Json) -> None:
        if reply["status"] in ("failed", "blocked"):
            result = TurnReader(self._http, ()).result(None, reply)
            raise ReplyFailed(reply["error"], reply["error_kind"] or "blocked", result)
