// Reads a reply to a screen reader once, when it has ended or waits. Its stream is in no live region.
import { on } from "./events.js";
import { place, shownEnds, turnElement } from "./place.js";

const ASKS_FOR_REPLIES = /\/(send|edit|regenerate|continue|ask|replay|resume)\/$/;
const OUTCOMES = ".outcome > span, .outcome.soft, .approval:not(.approval--decided) .grow";
// Left there, it would be met a second time by someone reading down the page.
const KEPT_MS = 5000;

const announcer = document.getElementById("announcer");
const thread = document.getElementById("thread");

// The status that each unfinished reply had when last looked at.
const awaited = new Map();
const spokenParts = new Set();
const unsaid = [];
let shownBefore = null;

const shownIds = () => [...thread.querySelectorAll("article")].map(({ dataset }) => dataset.turnId);
// biome-ignore lint/performance/useDomNodeTextContent: textContent would run paragraphs and cells together
const textOf = (element) => element.innerText;

function speak() {
  // Under a modal dialog the live region is inert.
  if (document.querySelector("dialog[open]")) return;
  for (const text of unsaid.splice(0)) {
    const line = Object.assign(document.createElement("p"), { textContent: text, dir: "auto" });
    announcer.append(line);
    setTimeout(() => line.remove(), KEPT_MS);
  }
}

function wordsOf(part) {
  const labels = [...part.querySelectorAll(".code__header")].map(textOf);
  return labels.reduce((words, label) => words.replace(label, ""), textOf(part));
}

// What came before a call that needed approval has been read already.
function read(reply) {
  const parts = [...reply.querySelectorAll(".turn__body > .prose")].filter(({ id }) => !spokenParts.has(id));
  for (const { id } of parts) spokenParts.add(id);
  unsaid.push([...parts, ...reply.querySelectorAll(OUTCOMES)].map(wordsOf).join("\n"));
  speak();
}

function check() {
  for (const id of new Set([...awaited.keys(), ...shownEnds()])) {
    const reply = turnElement(id);
    const status = reply?.matches("[data-role=assistant]:not([data-by-user])") && reply.dataset.status;
    if (status && status !== "streaming" && awaited.has(id) && awaited.get(id) !== status) read(reply);
    if (status === "streaming" || status === "waiting") awaited.set(id, status);
    else awaited.delete(id);
  }
}

// A quick reply has ended before the page first shows it.
function arrivals() {
  const shown = shownIds();
  const lastKnown = place().end ? shown.findLastIndex((id) => shownBefore.has(id)) : -1;
  return (lastKnown < 0 ? shownEnds() : shown.slice(lastKnown + 1)).filter((id) => !shownBefore.has(id));
}

function expectArrivals() {
  shownBefore = new Set(shownIds());
}

on("command:accepted", ({ action }) => ASKS_FOR_REPLIES.test(action) && expectArrivals());
on("place:refreshing", expectArrivals);
on("place:changed", () => {
  if (shownBefore) for (const id of arrivals()) awaited.set(id, "streaming");
  shownBefore = null;
  check();
});
new MutationObserver(check).observe(thread, { subtree: true, attributeFilter: ["data-status"] });
document.addEventListener("close", speak, { capture: true });
