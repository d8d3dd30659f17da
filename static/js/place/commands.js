// Posts every form with `data-command`, and goes where the server says.

import { discardDraft, isChanged } from "../composer/drafts.js";
import { hideNotice, showProblem } from "../composer/notice.js";
import { announce, delegate } from "../lib/events.js";
import { exchange } from "../lib/http.js";
import { isOffline } from "../thread/connection.js";
import { move, readingAnchor, refresh, visit } from "./navigation.js";
import { place, shownEnds, turnElement } from "./place.js";

const KEY_PREFIX = "coppice:command:";
const underWay = new Set();

// A command keeps its key, through a reload too, until it is known to have arrived. So it cannot be doubled.
function keyFor(command) {
  // `crypto.randomUUID` is missing on plain HTTP.
  const key =
    sessionStorage.getItem(KEY_PREFIX + command) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    sessionStorage.setItem(KEY_PREFIX + command, key);
  } catch {
    // Full storage must not stop a message from being sent.
  }
  return key;
}

function bodyOf(form, submitter, action) {
  const body = new URLSearchParams(new FormData(form, submitter));
  body.delete("csrfmiddlewaretoken");
  body.set("shown", shownEnds());
  body.set("shows_fork", place().isFork);
  const column = turnElement(action.match(/^\/turns\/([\w-]+)/)?.[1])?.closest("[data-column]");
  if (column) body.set("column", column.dataset.column);
  const { model, other_model } = document.getElementById("composer").elements;
  if (submitter?.matches("[data-uses-picker]") && isChanged(model))
    body.set("model", model.value || other_model.value);
  return body;
}

function placeAt({ pathname, searchParams }) {
  const [, conversation, end] = pathname.match(/^\/c\/([\w-]+)\/(?:([\w-]{36})\/)?/) ?? [];
  return { conversation, end, columns: searchParams.get("turns")?.split(",") ?? [] };
}

async function post(form, action, command, body, { draftMoves, slow }) {
  const draftKey = form.dataset.draft;
  const from = place();
  const headers = { "Idempotency-Key": keyFor(command) };
  const { text, url } = await exchange(action, { method: "POST", body, headers, isSlow: slow !== undefined });
  sessionStorage.removeItem(KEY_PREFIX + command);
  if (form.id !== "composer") discardDraft(draftKey);
  announce("command:accepted", { form, action, body, from, draftMoves, to: placeAt(new URL(url)) });
  return text;
}

async function carryOut(form, submitter, action, command) {
  const { deletes, stays, inPlace, ...manner } = { ...form.dataset, ...submitter?.dataset };
  const posting = post(form, action, command, bodyOf(form, submitter, action), manner);
  if (inPlace !== undefined) return move(posting, { replace: true, anchor: readingAnchor });
  if (stays === undefined) {
    // A message only lengthens the path, so Back would seem to do nothing if it made a history entry.
    return move(posting, { replace: form.id === "composer" && place().conversation !== null });
  }
  const text = await posting;
  if (deletes && deletes === place().conversation) await visit("/", { replace: true });
  else if (isOffline()) await refresh();
  if (text) await htmx.swap({ text, sourceElement: document.body, target: "#thread", swap: "none" });
}

// Buttons that share the one empty form are each a command of their own, even at the same address.
function commandOf(form, submitter, action) {
  return form.id === "command" ? `${action} ${submitter.name}=${submitter.value}` : action;
}

delegate("submit", "form[data-command]", async (form, event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const action = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const command = commandOf(form, event.submitter, action);
  if (underWay.has(command)) return;
  underWay.add(command);
  hideNotice();
  try {
    await carryOut(form, event.submitter, action, command);
  } catch (error) {
    showProblem(form, error.message);
  } finally {
    underWay.delete(command);
  }
});
