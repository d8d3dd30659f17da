// The message box. Its draft belongs to the turn that the message will go under.
import { isTouch } from "../lib/device.js";
import { delegate, on } from "../lib/events.js";
import { place, turnElement } from "../place/place.js";
import {
  ABOUT,
  anyDraft,
  borrowDraft,
  hasWords,
  moveOrigin,
  ownDraft,
  replaceSentDraft,
  shownDraft,
  versionOf,
  writeDraft,
} from "./draft-store.js";
import { isChanged, restoreDraft, saveDraft, showDraft, unfold } from "./drafts.js";
import { ensureOption } from "./model-options.js";
import { showNotice } from "./notice.js";
import { deliverTo, isTypingAhead } from "./typing-ahead.js";

const composer = document.getElementById("composer");
const message = document.getElementById("message");

// Where the last prune took a draft, which its Undo takes back.
let rescuedTo = null;
let lastCommand = null;

function only(names, draft) {
  return Object.fromEntries(
    Object.entries(draft ?? {}).filter(([name, value]) => names.includes(name) && value),
  );
}

const wordsOf = (draft) => only(["text", "files"], draft);
const pickOf = (draft) => only(["model", "other_model"], draft);

// A picked model goes along until a command has called one.
function unusedAt(key, ...more) {
  const pick = lastCommand?.spendsPick ? {} : pickOf(ownDraft(key));
  return { ...only(["text", "files", "also", ...more], shownDraft(key)), ...pick };
}

// It never lands on other words: it then stays where it was typed.
function carry(from, to, fields, at) {
  if (from === to || !fields || hasWords(shownDraft(to))) return false;
  // Another tab may still show these words, and sending them from either clears both.
  const version = hasWords(fields) ? versionOf(shownDraft(from)) : undefined;
  // A change to the setup stays with its branch, unless it is among the fields.
  writeDraft(from, fields.setup ? {} : only(["setup"], ownDraft(from)));
  writeDraft(to, { ...only(["setup"], ownDraft(to)), ...fields }, at, version);
  moveOrigin(from, to);
  return true;
}

// The Temporary switch leaves nothing behind, as an ordinary draft goes to the person's other devices.
function carryOnto(from, to) {
  const [moved, waiting] = [ownDraft(from), shownDraft(to)];
  if (from === to || !moved) return;
  const both = { ...waiting, ...moved };
  for (const name of ["text", "system_prompt", "files"]) {
    if (!waiting?.[name]) continue;
    const values = [...new Set([waiting[name], moved[name]])].filter(Boolean);
    both[name] =
      name === "files" ? JSON.stringify(values.flatMap((each) => JSON.parse(each))) : values.join("\n\n");
    showNotice("An earlier draft was waiting here. What you have just typed is below it.");
  }
  writeDraft(from, {});
  writeDraft(to, both);
}

function carryWhole(from, to, draft) {
  const { setupKey } = place();
  if (!from.setupKey || !setupKey) return carry(from.draftKey, to, draft);
  carryOnto(from.setupKey, setupKey);
  carryOnto(from.draftKey, to);
}

// Columns share their message with any other columns, so a change to their setup has a draft of its own.
const holderOfSetup = ({ columns, setupKey, draftKey }) => (columns.length && setupKey) || draftKey;

function putSetup(key, change) {
  const draft = shownDraft(key);
  const { setup, ...rest } = draft ?? {};
  const version = hasWords(draft) ? versionOf(draft) : undefined;
  writeDraft(key, change ? { ...rest, setup: change } : rest, place(), version);
}

// It never lands on another change.
function carrySetup(from, change) {
  const [source, target] = [from, place()].map(holderOfSetup);
  if (!change || source === target || (anyDraft(target)?.setup ?? change) !== change) return;
  for (const key of new Set([source, place().draftKey])) if (key !== target) putSetup(key, "");
  putSetup(target, change);
}

// How a move of the tab takes its draft along, by the move's `draftMoves`.
const CARRIERS = {
  // With the chosen model, which no command has used.
  whole: (from, to) => carryWhole(from, to, shownDraft(from.draftKey)),
  // What followed has been copied here, and a message may have waited at its end.
  kept(from, to) {
    CARRIERS.whole(from, to);
    const { original } = place();
    if (original) carry(original, to, shownDraft(original));
  },
  // Nobody asked for this move, so a draft that the tab only mirrors stays where it was typed.
  own: (from, to) => carryWhole(from, to, ownDraft(from.draftKey)),
  words: (from, to, at) => carry(from.draftKey, to, unusedAt(from.draftKey, "setup"), at),
  // The words stay where they were typed.
  model(from, to) {
    const { model, other_model } = ownDraft(from.draftKey) ?? {};
    if (model !== undefined && !anyDraft(to)) writeDraft(to, { model, ...(other_model && { other_model }) });
  },
  "if-gone"(from, to) {
    const fields = unusedAt(from.draftKey);
    const isRescued =
      !turnElement(from.end) && Object.keys(fields).length && carry(from.draftKey, to, fields);
    rescuedTo = isRescued ? to : null;
  },
  back: (from, to) => rescuedTo === from.draftKey && carry(from.draftKey, to, unusedAt(from.draftKey)),
};

// What was added to a draft while it was on its way.
function unsent({ text = "", files = "" }, sent) {
  const more = JSON.parse(files || "[]").filter(({ id }) => !sent.get("files").includes(id));
  return wordsOf({
    text: text.startsWith(sent.get("text")) ? text.slice(sent.get("text").length) : text,
    files: more.length ? JSON.stringify(more) : "",
  });
}

function pickedSince(sent, key) {
  const pick = pickOf(Object.fromEntries(new FormData(composer)));
  const isNew = Object.entries(pick).some(([name, value]) => value !== sent.get(name));
  return isNew && key === composer.dataset.draft ? pick : {};
}

// It was picked for this command, unless a message waits with it.
function dropUsedPick(key, sent) {
  const { model, other_model, ...rest } = ownDraft(key) ?? {};
  if (model === sent.get("model") && !hasWords(rest)) writeDraft(key, rest);
}

// The tab has gone elsewhere, so the draft waits at the turn that the command added.
on("move:dropped", ({ draftMoves }) => {
  const [end, ...others] = (draftMoves === "words" && lastCommand?.to.ends) || [];
  if (end && !others.length && CARRIERS.words(lastCommand.from, end, lastCommand.from))
    showDraft(composer.dataset.draft);
});

on("command:accepted", ({ form, body, from, to }) => {
  const spendsPick = body.has("model") && !form.matches("#composer, [data-calls-no-model]");
  lastCommand = { from, to, spendsPick };
  if (spendsPick && !form.matches("[data-stays]")) dropUsedPick(from.draftKey, body);
  if (form !== composer) return;
  const left = { ...unsent(shownDraft(from.draftKey) ?? {}, body), ...pickedSince(body, from.draftKey) };
  replaceSentDraft(from.draftKey, body.get("text"), left, from);
  if (from.setupKey) replaceSentDraft(from.setupKey, "");
  showDraft(from.draftKey);
});

// Otherwise the branch would carry on with its own model, and choosing one would seem to do nothing.
on("command:accepted", ({ form }) => {
  const chosen = form.querySelector("#conversation-model");
  if (!chosen || !isChanged(chosen)) return;
  ensureOption(composer.elements.model, chosen.value, chosen.selectedOptions[0]);
  for (const name of ["model", "other_model"]) composer.elements[name].value = form.elements[name].value;
  saveDraft(composer);
});

on("place:changed", ({ from, draftMoves, keepsColumns, isAskedFor }) => {
  const { draftKey: key, setupKey, isPreset, url } = place();
  const typed = shownDraft(from.draftKey);
  const change = (draftMoves === "own" ? ownDraft : shownDraft)(holderOfSetup(from))?.setup;
  CARRIERS[draftMoves]?.(from, key);
  // A message that is still in the box must not be sent without the change that waited with it.
  const isInTheBox = hasWords(typed) && versionOf(typed) === versionOf(shownDraft(key));
  if (isInTheBox || (keepsColumns && key === from.draftKey)) carrySetup(from, change);
  const adopt = key !== composer.dataset.draft;
  composer.dataset.draft = key;
  if (adopt) borrowDraft(key);
  if (setupKey) borrowDraft(setupKey);
  // A preset replaces the model that was chosen before it.
  if (isPreset && (isAskedFor || shownDraft(key)?.[ABOUT]?.url !== url))
    writeDraft(key, wordsOf(shownDraft(key)));
  restoreDraft(composer, { adopt: false });
  deliverTo(message);
  const isStarting = message.readOnly || (adopt && key === "new");
  message.readOnly = false;
  if (isStarting && !isTouch) message.focus();
});

// A field that is folded away could not say what is wrong with it.
document.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });

composer.addEventListener("submit", (event) => {
  const limit = Number(message.dataset.maxBytes);
  const size = new Blob([message.value]).size;
  if (size > limit) {
    const [given, most] = [size, limit].map((bytes) => bytes.toLocaleString("en"));
    showNotice(`The message is ${given} bytes long, and the limit is ${most} (COPPICE_MAX_MESSAGE_BYTES).`);
  }
  const isEmpty = !(message.value.trim() || composer.elements.files.value);
  if (isEmpty && event.submitter) message.focus();
  // Until the place that was asked for has come, it would go to the one that is being left.
  if (size > limit || isEmpty || isTypingAhead()) event.preventDefault();
});

message.addEventListener("input", () => {
  if (message.value.startsWith("/")) import("./saved-prompts.js").then(({ offer }) => offer());
});

delegate("click", "#skip", () => message.focus());
