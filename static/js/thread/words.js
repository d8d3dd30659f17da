// The words of a reply, as Continue from here counts and marks them.

import { address } from "../lib/site.js";
import { lengthShown, textNodesOf } from "./passage-ranges.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const EMOJI = /\p{Extended_Pictographic}|\p{Regional_Indicator}/u;

// Each has its range, and in `start` the count of what is shown before it. An opening quote goes with its word.
export function wordsOf(reply) {
  const words = [];
  let start = 0;
  for (const node of textNodesOf(reply)) {
    for (const { segment, index, isWordLike } of segmenter.segment(node.data)) {
      if (isWordLike || EMOJI.test(segment)) {
        const before = node.data.slice(Math.max(0, index - 4), index);
        const opening = before.match(/(?<=^|\s)["'\p{Ps}\p{Pi}¿¡]+$/u)?.[0].length ?? 0;
        const range = new Range();
        range.setStart(node, index - opening);
        range.setEnd(node, index + segment.length);
        words.push({ range, start: start - opening, stop: start + lengthShown(segment) });
      }
      start += lengthShown(segment);
    }
  }
  return words;
}

// With no word, nothing is marked.
export function markRewritten(reply, word) {
  const rest = word?.range.cloneRange();
  rest?.collapse();
  rest?.setEndAfter(textNodesOf(reply).at(-1));
  CSS.highlights?.set("rewritten", new Highlight(...(word ? [rest] : [])));
  CSS.highlights?.set("first-rewritten", new Highlight(...(word ? [word.range] : [])));
}

// A selection may begin inside a word, or between two.
export function firstWordOf({ article, start }) {
  return wordsOf(article).find((word) => word.stop > start);
}

export function continueFrom(passage) {
  const start = firstWordOf(passage)?.start ?? passage.start;
  const button = Object.assign(document.createElement("button"), {
    hidden: true,
    name: "start",
    value: start,
  });
  button.setAttribute("form", "command");
  button.setAttribute("formaction", address(`turns/${passage.turn}/continue-from/`));
  // Within its reply, it chooses a model as that reply's own buttons do.
  button.dataset.usesPicker = "";
  passage.article.append(button);
  button.click();
  button.remove();
}
