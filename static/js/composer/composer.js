// The message box. Its draft belongs to the turn that the message will go under.
import { isTouch } from "../lib/device.js";
import { delegate, on } from "../lib/events.js";
import { place } from "../place/place.js";
import { changeDraft, discardDraft, isChanged, ownDraft, restoreDraft, saveDraft } from "./drafts.js";
import { showNotice } from "./notice.js";

const composer = document.getElementById("composer");
const message = document.getElementById("message");

let draftInTransit = null;

function draftKeyOf({ end, columns, conversation }) {
  return end ?? (columns.length ? `${conversation}-columns` : conversation) ?? "new";
}

// Whatever was already waiting there is kept too.
function moveDraft(from, to, { text, files } = ownDraft(from) ?? {}) {
  discardDraft(from);
  changeDraft(to, "text", (already) => [already, text].filter(Boolean).join("\n\n"));
  changeDraft(to, "files", (already) =>
    already && files
      ? JSON.stringify([already, files].flatMap((each) => JSON.parse(each)))
      : already || files,
  );
  if ([from, to].includes(composer.dataset.draft)) restoreDraft(composer, { adopt: false });
}

// What was added to a draft while it was on its way.
function unsent({ text = "", files = "" }, sent) {
  const more = JSON.parse(files || "[]").filter(({ id }) => !sent.get("files").includes(id));
  return {
    text: text.startsWith(sent.get("text")) ? text.slice(sent.get("text").length) : text,
    files: more.length ? JSON.stringify(more) : "",
  };
}

// When this tab itself extends, replaces or prunes its last turn, the draft goes along to the new one.
on("command:accepted", ({ form, action, body, from, to, draftMoves }) => {
  const [source, target] = [from, to].map(draftKeyOf);
  if (form === composer) return moveDraft(source, target, unsent(ownDraft(source) ?? {}, body));
  if (to.conversation !== from.conversation || source === target || draftMoves === "never") return;
  // The address may name a turn above the one that the page will end on.
  if (action.includes(from.end) || draftMoves === "always") draftInTransit = { source, target };
});

function deliverDraft(key) {
  if (draftInTransit && draftInTransit.source !== key) moveDraft(draftInTransit.source, key);
  draftInTransit = null;
}

// The tab has gone elsewhere, so the draft waits at the turn in the command's address.
on("move:dropped", () => deliverDraft(draftInTransit?.target));

delegate("click", "[data-goes-on]", ({ dataset }) => moveDraft(composer.dataset.draft, dataset.goesOn));

// Otherwise the branch would carry on with its own model, and choosing one would seem to do nothing.
on("command:accepted", ({ form }) => {
  const chosen = form.querySelector("#conversation-model");
  if (!chosen || !isChanged(chosen)) return;
  for (const name of ["model", "other_model"]) composer.elements[name].value = form.elements[name].value;
  saveDraft(composer);
});

on("place:changed", () => {
  const key = draftKeyOf(place());
  deliverDraft(key);
  const adopt = key !== composer.dataset.draft;
  composer.dataset.draft = key;
  restoreDraft(composer, { adopt });
  const isStarting = message.readOnly || (adopt && key === "new");
  message.readOnly = false;
  if (isStarting && !isTouch) message.focus();
});

// Stop trades places with Send, and with a replay's Go on, so a double click's second half would hit the other.
delegate(
  "click",
  "#send, #stop, #replays button",
  (_button, event) => event.detail > 1 && event.preventDefault(),
);

composer.addEventListener("submit", (event) => {
  const limit = Number(message.dataset.maxBytes);
  const size = new Blob([message.value]).size;
  if (size > limit) {
    const [given, most] = [size, limit].map((bytes) => bytes.toLocaleString("en"));
    showNotice(`The message is ${given} bytes long, and the limit is ${most} (COPPICE_MAX_MESSAGE_BYTES).`);
  }
  const isEmpty = !(message.value.trim() || composer.elements.files.value);
  if (isEmpty && event.submitter) message.focus();
  if (size > limit || isEmpty) event.preventDefault();
});

delegate("click", "#skip", () => message.focus());
