// Where this tab is: one value, as the server last rendered it. The address, the map, drafts and dialogs follow from it.
import { routeOf } from "../lib/site.js";

export function place() {
  const data = document.getElementById("place")?.dataset ?? {};
  const { url, base, conversation, end, focus, revision, lastSequence, fork, cut, columns, preset, grid } =
    data;
  const ends = (end || columns)?.split(",") ?? [];
  const isTemporary = Boolean(document.querySelector("[data-temporary]"));
  const several = grid ? `-columns-${grid}` : columns ? "-columns" : "";
  return {
    url,
    base,
    cut,
    conversation: conversation || null,
    // The last turn of each branch that is shown. With several, they are `columns` and there is no `end`.
    ends,
    end: end || null,
    // The turn that the end is a carried copy of.
    original: data.original || null,
    columns: end ? [] : ends,
    // The experiment that is shown in place of any branch.
    grid: grid || null,
    isFork: fork !== undefined,
    isTemporary,
    isPreset: Boolean(preset),
    // A new chat's settings are a draft of their own, for each preset or conversation that it starts from.
    // So is a change to the setup of these columns, which no others may get.
    setupKey: conversation
      ? columns && `setups:${ends.join("+")}`
      : `${isTemporary ? "temporary-" : ""}setup:${preset ?? ""}`,
    // A draft belongs to the turn that it would go under.
    draftKey: end || (conversation ? conversation + several : isTemporary ? "temporary" : "new"),
    focus: focus || null,
    revision: Number(revision ?? 0),
    lastSequence: Number(lastSequence ?? 0),
  };
}

// As much of a place as its address says.
export function placeAt({ pathname, searchParams }) {
  const [, conversation, end] = routeOf(pathname).match(/^c\/([\w-]+)\/(?:([\w-]{36})\/)?/) ?? [];
  const ends = end ? [end] : (searchParams.get("turns")?.split(",") ?? []);
  return { conversation, ends, focus: searchParams.get("focus") };
}

// Sent with every request, so that the server knows whose page it is, and which branches it shows.
export function placeHeaders() {
  const { conversation, end, ends, isFork } = place();
  const picked = (end && document.querySelector("#composer-model :checked:not([selected])")?.value) || "";
  const fields = { conversation: conversation ?? "", shown: ends, shows_fork: isFork, picked };
  // A reviewer's page names nobody.
  const user = Number(document.body.dataset.user);
  return { "Coppice-Place": String(new URLSearchParams(fields)), ...(user && { "Coppice-User": user }) };
}

export function turnUrl(turnId, { fork = false } = {}) {
  return `${place().base}${turnId ? `${turnId}/` : ""}${fork ? "?fork=1" : ""}`;
}

export function withQuery(url, query) {
  return `${url}${url.includes("?") ? "&" : "?"}${query}`;
}

// A continued reply is one element, under the id of its last piece.
export function turnElement(turnId) {
  return document.getElementById(`turn-${turnId}`) ?? document.querySelector(`[data-pieces~="${turnId}"]`);
}
