// Finds in a turn the words that a search hit's snippet has marked.

const MOST_HIGHLIGHTS = 500;
const CONTEXT_LENGTH = 200;

// `ranges` has the words wherever they occur, and `best` is the place that the snippet shows.
export function findMarks(marks, articles) {
  if (marks.length === 0) return { ranges: [] };
  const { text, rangeOf } = textOf(articles);
  const longestFirst = marks.toSorted((a, b) => b.textContent.length - a.textContent.length);
  const matchesOf = (some) => [...text.matchAll(new RegExp(some.map(patternOf).join("|"), "gu"))];
  const all = matchesOf(longestFirst).slice(0, MOST_HIGHLIGHTS);
  const best = likeliest(matchesOf(longestFirst.slice(0, 1)), longestFirst[0]) ?? all[0];
  return { ranges: all.map(rangeOf), best: best && rangeOf(best) };
}

// The match whose neighbouring letters agree furthest with the mark's.
function likeliest(matches, mark) {
  const around = [...mark.parentNode.childNodes].map((node) => node.textContent);
  const at = [...mark.parentNode.childNodes].indexOf(mark);
  const [before, after] = [
    letters(around.slice(0, at).join("")).reverse(),
    letters(around.slice(at + 1).join("")),
  ];
  const scores = matches.map(({ input, index, 0: words }) => {
    const end = index + words.length;
    const earlier = letters(input.slice(Math.max(0, index - CONTEXT_LENGTH), index)).reverse();
    return agreement(before, earlier) + agreement(after, letters(input.slice(end, end + CONTEXT_LENGTH)));
  });
  return matches[scores.indexOf(scores.reduce((a, b) => Math.max(a, b), 0))];
}

function letters(text) {
  return text.match(/[\p{L}\p{N}]/gu) ?? [];
}

function agreement(first, second) {
  const differsAt = first.findIndex((letter, index) => letter !== second[index]);
  return differsAt < 0 ? first.length : differsAt;
}

// Markup splits the text into many nodes, and a phrase may run over several.
function textOf(articles) {
  const nodes = [];
  let text = "";
  for (const body of articles.flatMap((article) => [...article.querySelectorAll(".turn__body")])) {
    const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.parentElement.closest("details")) continue;
      // Nothing but their tags may part two items or cells.
      if (nodes.length > 0 && blockOf(node) !== blockOf(nodes.at(-1).node)) text += "\n";
      nodes.push({ node, start: text.length });
      text += node.data;
    }
  }
  const pointAt = (index) => {
    const { node, start } = nodes.findLast((each) => each.start <= index);
    return [node, index - start];
  };
  const rangeOf = (match) => {
    const range = new Range();
    range.setStart(...pointAt(match.index));
    range.setEnd(...pointAt(match.index + match[0].length));
    return range;
  };
  return { text, rangeOf };
}

function blockOf(node) {
  return node.parentElement.closest("p, li, td, th, pre, div, h1, h2, h3, h4, h5, h6");
}

// Between its words, a snippet can have marks that the page does not show, such as a list's dash.
function patternOf({ textContent: words }) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = words.split(/(?<=[\p{L}\p{N}\p{M}])[^\p{L}\p{N}\p{M}]+(?=[\p{L}\p{N}])/u);
  const notMidWord = /^\p{Ll}/u.test(words) ? "(?<!\\p{LC})" : "";
  const body = pieces.map((piece) => escaped(piece).replaceAll(" ", "\\s+")).join("[^\\p{L}\\p{N}]*");
  return `${notMidWord}${body}${/\p{Ll}$/u.test(words) ? "(?!\\p{Ll})" : ""}`;
}
