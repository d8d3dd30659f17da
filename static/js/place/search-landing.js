// Opens a search hit, and shows where in its turn the words are: a long turn may fill many screens.

import { hideNotice } from "../composer/notice.js";
import { announce, on } from "../lib/events.js";
import { anchorAt, scrollTo } from "../thread/scroll.js";
import { visit } from "./navigation.js";
import { turnElement } from "./place.js";

const MARGIN_PIXELS = 16;
const MOST_HIGHLIGHTS = 500;

export async function openHit(hit) {
  const { turn } = hit.dataset;
  hideNotice();
  announce("search:opened");
  const anchor = turn && { turn, offset: MARGIN_PIXELS, flash: true };
  await visit(hit.getAttribute("href"), { anchor: () => anchor });
  const article = turnElement(turn);
  if (!article) return;
  article.focus({ preventScroll: true });
  const words = [...hit.querySelectorAll("mark")].map((mark) => mark.textContent);
  const ranges = rangesOf(words, article);
  CSS.highlights?.set("found", new Highlight(...ranges));
  // The longest is the least likely to be a common word from elsewhere in the turn.
  const [best] = ranges.toSorted((a, b) => b.toString().length - a.toString().length);
  if (best) bringIntoView(best, article);
}

function bringIntoView(range, article) {
  const view = document.getElementById("scroller").getBoundingClientRect();
  const { top, bottom } = range.getBoundingClientRect();
  if (bottom <= view.bottom - MARGIN_PIXELS) return;
  const { turn, offset } = anchorAt(article);
  scrollTo({ turn, offset: offset - (top - view.top) + view.height / 3 });
}

// Markup splits the text into many nodes, and a phrase may run over several.
function rangesOf(words, article) {
  if (words.length === 0) return [];
  const nodes = [];
  let text = "";
  for (const body of article.querySelectorAll(".turn__body")) {
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      if (walker.currentNode.parentElement.closest("details")) continue;
      nodes.push({ node: walker.currentNode, start: text.length });
      text += walker.currentNode.data;
    }
  }
  const pointAt = (index) => {
    const { node, start } = nodes.findLast((each) => each.start <= index);
    return [node, index - start];
  };
  const pattern = new RegExp(words.map(patternOf).join("|"), "gu");
  return [...text.matchAll(pattern)].slice(0, MOST_HIGHLIGHTS).map((match) => {
    const range = new Range();
    range.setStart(...pointAt(match.index));
    range.setEnd(...pointAt(match.index + match[0].length));
    return range;
  });
}

function patternOf(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+");
  const notMidWord = /^\p{Ll}/u.test(word) ? "(?<!\\p{LC})" : "";
  return `${notMidWord}${literal}${/\p{Ll}$/u.test(word) ? "(?!\\p{Ll})" : ""}`;
}

on("place:changed", () => CSS.highlights?.delete("found"));
