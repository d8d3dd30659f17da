// Posts every form with `data-command`, and goes where the server says.

import { replaceSentDraft } from "../composer/draft-store.js";
import { isChanged } from "../composer/drafts.js";
import { hideNotice, showProblem } from "../composer/notice.js";
import { keepTypedAfter } from "../composer/typing-ahead.js";
import { openDialog } from "../lib/dialog.js";
import { announce, delegate } from "../lib/events.js";
import { exchange } from "../lib/http.js";
import { address, routeOf, STORED } from "../lib/site.js";
import { isOffline } from "../thread/connection.js";
import { followOrHold } from "../thread/socket.js";
import { move, readingAnchor, refresh, visit } from "./navigation.js";
import { place, placeAt, turnElement } from "./place.js";

const KEY_PREFIX = `${STORED}command:`;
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

// After Unstar, a Star whose answer was lost means something new. A tool call is decided only once.
function forgetKeys(command, action) {
  const isOutdated = (name) => name.startsWith(`${KEY_PREFIX}${action} `) && !action.endsWith("/decide/");
  for (const name of [KEY_PREFIX + command, ...Object.keys(sessionStorage).filter(isOutdated)])
    sessionStorage.removeItem(name);
}

function bodyOf(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  body.delete("csrfmiddlewaretoken");
  const { model, other_model } = document.getElementById("composer").elements;
  const usesPicker = submitter?.dataset.usesPicker;
  // The picker speaks for the end of the thread. An earlier reply, or one in a column, keeps its own model.
  const isAtEnd = submitter?.closest("article")?.dataset.turnId === place().end;
  if (usesPicker !== undefined && place().end && (usesPicker === "always" || isAtEnd || isChanged(model)))
    body.set("model", model.value || other_model.value);
  return body;
}

async function post(form, action, command, body, isSlow) {
  const [draftKey, from] = [form.dataset.draft, place()];
  const headers = { "Idempotency-Key": keyFor(command) };
  const { text, url } = await exchange(action, { method: "POST", body, headers, isSlow });
  forgetKeys(command, action);
  if (draftKey && form.id !== "composer") {
    keepTypedAfter(form.querySelector("[data-enter-submits]"), body);
    replaceSentDraft(draftKey, body.get("text") ?? "");
  }
  announce("command:accepted", { form, action, body, from, to: placeAt(new URL(url)) });
  return text;
}

// When this tab itself lengthens its branch or replaces the last turn, the draft goes along to the new end.
function manners(form, action) {
  const { end, conversation } = place();
  const [, turn, verb] = routeOf(action).match(/^turns\/([\w-]+)\/([\w-]+)/) ?? [];
  const leavesBranch = /^(split|experiment)$/.test(verb);
  const isAboutEnd = Boolean(end && turn) && turnElement(turn) === turnElement(end) && !leavesBranch;
  // Back would seem to do nothing if these made a history entry.
  const isSend = form.id === "composer";
  const lengthens = isSend ? conversation !== null : isAboutEnd && /^(continue|keep-following)$/.test(verb);
  // Back from a passage's editor leads to Read as one text.
  const replace = lengthens || form.closest("[data-keeps]") !== null;
  const keepsColumns = Boolean(turn) && !leavesBranch;
  return { replace, isSend, keepsColumns, draftMoves: isSend || isAboutEnd ? "words" : undefined };
}

async function carryOut(form, submitter, action, command) {
  const { deletes, stays, inPlace, slow, draftMoves } = { ...form.dataset, ...submitter?.dataset };
  const usual = manners(form, action);
  const posting = post(form, action, command, bodyOf(form, submitter), slow !== undefined);
  if (inPlace !== undefined)
    return move(posting, { replace: true, anchor: readingAnchor, draftMoves, keepsColumns: true });
  if (stays === undefined) return move(posting, { ...usual, draftMoves: draftMoves ?? usual.draftMoves });
  const text = await posting;
  if (deletes && deletes === place().conversation) await visit(address(), { replace: true });
  else if (isOffline()) await refresh(followOrHold);
  if (text) await htmx.swap({ text, sourceElement: document.body, target: "#thread", swap: "none" });
}

const isReplyUnfinished = () => document.getElementById("stop") !== null;

async function explain(form, { message, cause, holds }, wasUnfinished) {
  // The dialog then says what would go now.
  const asksAgain = cause === 409 && form.dataset.asksAgain;
  if (asksAgain) await openDialog(asksAgain).catch(() => {});
  const shown = asksAgain ? document.querySelector("#dialog form") : form;
  showProblem(shown, message, cause === 409 && wasUnfinished ? isReplyUnfinished : holds);
}

// Buttons that share the one empty form are each a command of their own, even at the same address.
function commandOf(form, submitter, action) {
  return form.id === "command" ? `${action} ${submitter.name}=${submitter.value}` : action;
}

// The first click may have been answered already, and the second would hit whatever took the button's place.
delegate(
  "click",
  "button",
  (button, event) =>
    event.detail > 1 &&
    button.form?.matches("[data-command]") &&
    button.type === "submit" &&
    event.preventDefault(),
);

delegate("submit", "form[data-command]", async (form, event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const submitter = event.submitter ?? form.querySelector("[data-on-enter]");
  const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const command = commandOf(form, submitter, action);
  if (underWay.has(command)) return;
  underWay.add(command);
  hideNotice();
  const wasUnfinished = isReplyUnfinished();
  try {
    await carryOut(form, submitter, action, command);
  } catch (error) {
    await explain(form, error, wasUnfinished);
  } finally {
    underWay.delete(command);
  }
});
