// Where this tab is, as the server last rendered it.

export function place() {
  const { url, base, conversation, end, focus, revision, lastSequence, fork, cut, columns } =
    document.getElementById("place").dataset;
  return {
    url,
    base,
    cut,
    conversation: conversation || null,
    end: end || null,
    // The last turn of each branch, when several are shown side by side. There is no `end` then.
    columns: columns ? columns.split(",") : [],
    focus: focus || null,
    revision: Number(revision ?? 0),
    lastSequence: Number(lastSequence ?? 0),
    isFork: fork !== undefined,
  };
}

export function turnUrl(turnId, { fork = false } = {}) {
  return `${place().base}${turnId ? `${turnId}/` : ""}${fork ? "?fork=1" : ""}`;
}

// A continued reply is one element, under the id of its last piece.
export function turnElement(turnId) {
  return document.getElementById(`turn-${turnId}`) ?? document.querySelector(`[data-pieces~="${turnId}"]`);
}

export function shownEnds() {
  const { end, columns } = place();
  return end ? [end] : columns;
}
