// Reads a reply to a screen reader once, when it has ended or waits. Its stream is in no live region.
import { on } from "../lib/events.js";
import { place, turnElement } from "../place/place.js";

const ASKS_FOR_REPLIES = /\/(send|edit|regenerate|continue|ask|replay|resume)\/$/;
const OUTCOMES = ".outcome > span, .outcome.soft, .approval:not(.approval--decided) .grow";
// Left there, it would be met a second time by someone reading down the page.
const KEPT_MS = 5000;

const announcer = document.getElementById("announcer");
const thread = document.getElementById("thread");

// The state of each unfinished reply when last looked at.
const awaited = new Map();
const spokenParts = new Set();
const unsaid = [];
let arrivals = null;

const idsIn = (element) => [...element.querySelectorAll(".turn")].map(({ dataset }) => dataset.turnId);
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
  for (const id of new Set([...awaited.keys(), ...place().ends])) {
    const reply = turnElement(id);
    const status = reply?.matches("[data-role=assistant]:not([data-by-user])") && reply.dataset.status;
    // It can run and wait again between two frames, and only its cycle tells the two waits apart.
    const state = status === "waiting" ? `waiting:${reply.dataset.cycle}` : status;
    if (status && status !== "streaming" && awaited.has(id) && awaited.get(id) !== state) read(reply);
    if (status === "streaming" || status === "waiting") awaited.set(id, state);
    else awaited.delete(id);
  }
}

// A command's address names the first reply that it added to each path, or the end of one that it left alone.
function addedTo(path, known, addressed) {
  const first = path.findIndex((id) => addressed.includes(id) && !known.has(id));
  if (first >= 0) return path.slice(first);
  // A replay can run so far ahead that its first reply is above the turns that are loaded.
  return path.some((id) => known.has(id)) ? [] : path;
}

function grownOn(path, known) {
  const lastKnown = path.findLastIndex((id) => known.has(id));
  return lastKnown >= 0 ? path.slice(lastKnown + 1) : path.filter((id) => place().ends.includes(id));
}

// A quick reply has ended before the page first shows it. `newOn` picks the new turns from one path.
function expectArrivals(newOn) {
  const known = new Set([...idsIn(thread), ...place().ends]);
  arrivals = () => {
    const paths = place().end ? [thread] : [...thread.querySelectorAll(".column")];
    return paths.flatMap((path) => newOn(idsIn(path), known)).filter((id) => !known.has(id));
  };
}

on("command:accepted", ({ action, to }) => {
  if (ASKS_FOR_REPLIES.test(action)) expectArrivals((path, known) => addedTo(path, known, to.ends));
});
on("move:dropped", () => {
  arrivals = null;
});
on("place:refreshing", () => {
  const { lastSequence } = place();
  // Turns that come back from the trash also lengthen a path, but are not new.
  const isNew = (id) => Number(turnElement(id).dataset.sequence) > lastSequence;
  expectArrivals((path, known) => grownOn(path, known).filter(isNew));
});
on("place:changed", () => {
  for (const id of arrivals?.() ?? []) awaited.set(id, "streaming");
  arrivals = null;
  check();
});
new MutationObserver(check).observe(thread, {
  subtree: true,
  attributeFilter: ["data-status", "data-cycle"],
});
document.addEventListener("close", speak, { capture: true });
