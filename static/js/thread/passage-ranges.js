// Turns a selection in a reply into the words shown, and those back into a range. The server finds their source.
//
// White space is ignored in matching, since it depends on how the text was laid out.

const NOT_THE_REPLY = ".code > :not(pre), annotation";

export function textNodesOf(article) {
  const nodes = [];
  for (const prose of article.querySelectorAll(".turn__body > .prose")) {
    const walker = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) nodes.push(walker.currentNode);
  }
  return nodes.filter((node) => !node.parentElement.closest(NOT_THE_REPLY));
}

function squeeze(text) {
  return text.replace(/\s/g, "");
}

// The server counts characters, where a string's length counts some twice.
export function lengthShown(text) {
  return [...squeeze(text)].length;
}

function startsOf(quote, nodes) {
  const [whole, wanted] = [squeeze(nodes.map((node) => node.data).join("")), squeeze(quote)];
  const starts = [];
  for (let at = whole.indexOf(wanted); wanted && at >= 0; at = whole.indexOf(wanted, at + 1)) starts.push(at);
  return starts;
}

// The node and offset of the character with this many before it, white space aside.
function locate(nodes, count) {
  let remaining = count;
  for (const node of nodes) {
    for (const { index } of node.data.matchAll(/\S/g)) if (remaining-- === 0) return [node, index];
  }
}

export function passageOf(article, range) {
  const nodes = textNodesOf(article);
  let [before, quote] = ["", ""];
  for (const node of nodes) {
    if (range.intersectsNode(node)) {
      const start = node === range.startContainer ? range.startOffset : 0;
      before += node.data.slice(0, start);
      quote += node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
    } else if (range.comparePoint(node, 0) < 0) before += node.data;
  }
  const occurrence = startsOf(quote, nodes).indexOf(squeeze(before).length);
  const [start, stop] = [before, before + quote].map(lengthShown);
  return occurrence < 0 ? null : { quote: quote.trim(), occurrence, start, stop };
}

export function rangeOf(article, { quote, occurrence }) {
  const nodes = textNodesOf(article);
  const start = startsOf(quote, nodes)[occurrence];
  if (start === undefined) return null;
  const range = new Range();
  const [lastNode, lastOffset] = locate(nodes, start + squeeze(quote).length - 1);
  range.setStart(...locate(nodes, start));
  range.setEnd(lastNode, lastOffset + 1);
  return range;
}
