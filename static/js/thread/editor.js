// The form that edits a turn in place.
import { ABOUT, anyDraft, hasDraft, hasWords, shownDraft, writeDraft } from "../composer/draft-store.js";
import { discardDraft, restoreDraft } from "../composer/drafts.js";
import { deliverTo, giveUpOnEditor, startTypingAhead } from "../composer/typing-ahead.js";
import { delegate, on } from "../lib/events.js";
import { isComposing } from "../lib/keys.js";
import { address } from "../lib/site.js";
import { place, turnElement } from "../place/place.js";
import { anchorAt, scrollTo, stopFollowing } from "./scroll.js";

function close(editor) {
  const article = editor.closest("article");
  editor.remove();
  const button = !article.closest(".by-keys") && article.querySelector("[data-edit]");
  (button || article).focus({ preventScroll: true });
}

// An edit may have been begun before its reply was continued, and is then of an earlier piece.
function reopenUnfinishedEdits() {
  for (const slot of document.querySelectorAll(".turn__editor:not(:has(.editor))")) {
    const { turnId, pieces = turnId } = slot.closest("article").dataset;
    const edited = pieces.split(" ").findLast((id) => hasDraft(`edit:${id}`));
    if (edited) htmx.ajax("GET", address(`turns/${edited}/edit/`), { source: slot, target: slot });
  }
}

const isAskedForEditor = (ctx) =>
  ctx.sourceEvent?.type === "click" && ctx.sourceElement.matches("[data-edit]");

on("htmx:before:request", ({ ctx }) => isAskedForEditor(ctx) && startTypingAhead());
on("htmx:finally:request", ({ ctx }) => isAskedForEditor(ctx) && giveUpOnEditor());

on("htmx:after:swap", ({ ctx }) => {
  const editor = ctx.target?.matches?.(".turn__editor") && ctx.target.firstElementChild;
  if (!editor) return;
  const isClicked = ctx.sourceEvent?.type === "click";
  // Another tab may have saved that edit while this was on its way.
  if (!isClicked && !hasDraft(editor.dataset.draft)) return editor.remove();
  restoreDraft(editor);
  if (!isClicked) return;
  stopFollowing();
  const { text } = editor.elements;
  deliverTo(text);
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
  editor.scrollIntoView({ block: "nearest" });
});

delegate("click", ".editor [data-cancel]", ({ form }) => {
  discardDraft(form.dataset.draft);
  close(form);
});

// Escape never throws words away: it closes only an editor with nothing new in it.
delegate("keydown", ".editor", (editor, event) => {
  if (isComposing(event)) return;
  if (event.key === "Escape" && !hasDraft(editor.dataset.draft)) close(editor);
  if (event.key === "Enter" && event.shiftKey && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    editor.elements.keep?.click();
  }
});

// Where the turn was on screen that has just been corrected, with what follows kept.
let corrected;

on("command:accepted", ({ form, body, to }) => {
  if (!form.matches(".editor")) return;
  const turn = body.has("keep") && to.focus;
  corrected = turn && { turn, offset: Math.max(16, anchorAt(form.closest("article")).offset) };
  form.remove();
  if (!turn) document.getElementById("message").focus();
});

// Other editors that were open below the edit go on with their turns' copies.
function carryUnfinishedEdits() {
  for (const mark of document.querySelectorAll(".turn__carried")) {
    const key = `edit:${mark.dataset.original}`;
    if (!hasWords(shownDraft(key))) continue;
    writeDraft(`edit:${mark.closest("article").dataset.turnId}`, shownDraft(key));
    discardDraft(key);
  }
}

// Once the move has scrolled, the edit takes that place.
on("place:changed", async () => {
  const anchor = corrected;
  corrected = undefined;
  if (anchor) carryUnfinishedEdits();
  const article = await (anchor && turnElement(anchor.turn));
  if (!article) return;
  if (article.closest(".column")) article.scrollIntoView({ block: "nearest" });
  else scrollTo(anchor);
  article.focus({ preventScroll: true });
});

// It was only showing what another tab has now saved or thrown away.
on(
  "draft:replaced",
  (key) => hasDraft(key) || document.querySelector(`.editor[data-draft="${key}"]`)?.remove(),
);

// What follows an open editor may now be another branch.
on("place:changed", () => {
  for (const offer of document.querySelectorAll(".editor__replay")) htmx.trigger(offer, "outdated");
});
on("place:changed", reopenUnfinishedEdits);
on("thread:extended", reopenUnfinishedEdits);
on(
  "draft:replaced",
  (key) => key.startsWith("edit:") && anyDraft(key)?.[ABOUT]?.isRemote && reopenUnfinishedEdits(),
);

// From a passage of Read as one text. The address loses this once the page has found its place.
if (location.hash === "#edit") addEventListener("load", editPassage);

// Its reader expects the text to stay whole, so Enter keeps what follows.
function editPassage() {
  const article = turnElement(place().focus);
  const slot = article?.querySelector(".turn__editor");
  slot?.toggleAttribute("data-keeps", true);
  slot?.addEventListener("submit", (event) => {
    const { keep } = event.target.elements;
    if (event.submitter || !keep) return;
    event.preventDefault();
    setTimeout(() => keep.click());
  });
  article?.querySelector("[data-edit]")?.click();
}
