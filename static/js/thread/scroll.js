// Follows the end of the thread as it grows, until the reader goes elsewhere.
import { announce, on } from "../lib/events.js";
import { turnElement } from "../place/place.js";

const NEAR_END_PIXELS = 24;
const REST_MS = 300;

const scroller = document.getElementById("scroller");
const thread = document.getElementById("thread");
const toEnd = document.getElementById("to-end");

let following = true;
let lastTop = 0;
let resting;

export function isAtEnd() {
  return following;
}

// With `part`, a selector, it is that part of the turn which is to hold still.
export function anchorAt(article, part = undefined) {
  const element = (part && article.querySelector(part)) || article;
  const offset = element.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  return { turn: article.dataset.turnId, offset, part };
}

// The first turn in view, and how far it is from the top.
export function currentAnchor() {
  const top = scroller.getBoundingClientRect().top;
  const article = [...thread.querySelectorAll(".turn")].find((a) => a.getBoundingClientRect().bottom > top);
  return article ? anchorAt(article) : {};
}

// An anchor with no turn means the end.
export function scrollTo({ turn, offset, part, flash }) {
  const article = turn && turnElement(turn);
  const top = article ? scroller.scrollTop + anchorAt(article, part).offset - offset : scroller.scrollHeight;
  // A shorter branch may need room below it for that.
  if (article && part) thread.style.minHeight = `${top + scroller.clientHeight}px`;
  scroller.scrollTop = top;
  lastTop = scroller.scrollTop;
  following = endIsInView();
  showButton();
  if (article && flash) pointOut(article);
}

function pointOut(article) {
  const easing = matchMedia("(prefers-reduced-motion)").matches ? "step-end" : "linear";
  article.animate({ background: ["var(--leaf-wash)", "transparent"] }, { duration: 1500, easing });
}

export function stopFollowing() {
  following = false;
}

function distanceToEnd() {
  return scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
}

function endIsInView() {
  return distanceToEnd() <= NEAR_END_PIXELS && !thread.querySelector("[data-more=later]");
}

function showButton() {
  toEnd.toggleAttribute("hidden", following || endIsInView() || !thread.querySelector("article"));
}

scroller.addEventListener("scroll", () => {
  // Text that shrinks also moves the view up, but leaves it at the end.
  if (scroller.scrollTop < lastTop && distanceToEnd() > 1) following = false;
  else if (scroller.scrollTop > lastTop && endIsInView()) following = true;
  lastTop = scroller.scrollTop;
  showButton();
  clearTimeout(resting);
  resting = setTimeout(() => announce("scroll:rested"), REST_MS);
});

// A smooth scroll starts too slowly to outrun the next frame, so the intent counts at once.
scroller.addEventListener("wheel", (event) => event.deltaY < 0 && lastTop > 0 && stopFollowing(), {
  passive: true,
});
thread.addEventListener("click", (event) => event.target.closest("summary") && stopFollowing());
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!selection.isCollapsed && thread.contains(selection.anchorNode)) stopFollowing();
});

const resizing = new ResizeObserver(() => (following ? scrollTo({}) : showButton()));
resizing.observe(thread);
resizing.observe(scroller);

on("place:moving", () => thread.style.removeProperty("min-height"));

// Turns that load above must not push the page down.
on("htmx:before:swap", ({ ctx }) => {
  if (ctx.sourceElement?.matches("[data-more]")) ctx.readingAt = currentAnchor();
});
on("htmx:after:swap", ({ ctx }) => {
  if (!ctx.readingAt) return;
  scrollTo(ctx.readingAt);
  announce("thread:extended");
});
