// Offers to ask about selected text or to continue from it, and links what was asked about to its branch.

import { showNotice } from "../composer/notice.js";
import { openDialog } from "../lib/dialog.js";
import { on } from "../lib/events.js";
import { request } from "../lib/http.js";
import { address } from "../lib/site.js";
import { passageOf, rangeOf } from "./passage-ranges.js";
import { continueFrom, firstWordOf, markRewritten } from "./words.js";

const GAP = 8;

const buttons = document.getElementById("ask-about");
const onward = document.getElementById("continue-from");
const thread = document.getElementById("thread");

let offered = null;
let prepared = null;
let linked = [];

function selectedPassage() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const finishedReply = "article[data-role=assistant]:not([data-status=streaming], [data-status=waiting])";
  const article = range.startContainer.parentElement?.closest(finishedReply);
  const passage = article && passageOf(article, range);
  return passage && { ...passage, range, article, turn: article.dataset.turnId };
}

function offer() {
  offered = selectedPassage();
  buttons.togglePopover(Boolean(offered));
  if (!offered) return;
  prepareDialog(offered.turn);
  const { left, right, bottom } = offered.range.getBoundingClientRect();
  const centred = (left + right - buttons.offsetWidth) / 2;
  buttons.style.left = `${Math.max(GAP, Math.min(centred, innerWidth - buttons.offsetWidth - GAP))}px`;
  buttons.style.top = `${Math.min(bottom + GAP, innerHeight - buttons.offsetHeight - GAP)}px`;
}

// Fetched while the passage is being selected: letters typed before it opened would go to the message.
function prepareDialog(turn) {
  const url = address(`turns/${turn}/ask/`);
  if (prepared?.url === url) return;
  prepared = { url, loading: request(url) };
  prepared.loading.catch(() => {});
}

async function ask({ quote, occurrence, start, stop }) {
  const { url, loading } = prepared;
  prepared = null;
  await openDialog(url, loading);
  const form = document.getElementById("ask");
  form.elements.quote.value = quote;
  form.elements.occurrence.value = occurrence;
  const shown = form.querySelector("blockquote");
  shown.textContent = quote;
  const source = JSON.parse(await request(`${url}?start=${start}&stop=${stop}`));
  shown.textContent = source.quote || quote;
}

document.addEventListener("selectionchange", offer);
document.addEventListener("scroll", () => offered && offer(), { capture: true });
// Pressing a button must not clear the selection.
buttons.addEventListener("mousedown", (event) => event.preventDefault());
document.getElementById("ask-about-this").addEventListener("click", () => {
  ask(offered).catch((error) => showNotice(error.message));
  getSelection().removeAllRanges();
});
onward.addEventListener("pointerenter", () =>
  markRewritten(offered?.article, offered && firstWordOf(offered)),
);
onward.addEventListener("pointerleave", () => markRewritten());
onward.addEventListener("click", () => {
  continueFrom(offered);
  markRewritten();
  getSelection().removeAllRanges();
});

// A highlight leaves the markup as the server made it, so live updates cannot undo it.
function highlight() {
  linked = [...thread.querySelectorAll("a[data-quote]")]
    .map((link) => ({ link, range: rangeOf(link.closest("article"), link.dataset) }))
    .filter(({ range }) => range);
  CSS.highlights?.set("passage", new Highlight(...linked.map(({ range }) => range)));
}

function linkAt({ clientX: x, clientY: y }) {
  const contains = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  return linked.findLast(({ range }) => [...range.getClientRects()].some(contains))?.link;
}

thread.addEventListener("click", (event) => {
  if (!event.target.closest("a, button") && getSelection().isCollapsed) linkAt(event)?.click();
});
thread.addEventListener("pointermove", (event) =>
  thread.classList.toggle("over-passage", Boolean(linkAt(event))),
);
on("place:changed", highlight);
on("thread:extended", highlight);
on("conversation:changed", highlight);

highlight();
offer();
