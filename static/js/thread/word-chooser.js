// The dialog's copy of a reply, in which a click, a tap or the arrow keys choose the word to continue from.

import { loadStyles } from "../lib/styles.js";
import { markRewritten, wordsOf } from "./words.js";

const CONTEXT_WORDS = 3;
const PARAGRAPH = "p, li, pre, tr, h1, h2, h3, h4, h5, h6";

const middleOf = (box) => ({ x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 });
const boxOf = (word) => word.range.getClientRects()[0];
const paragraphOf = (word) => word.range.startContainer.parentElement.closest(PARAGRAPH);

class WordChooser {
  constructor(reply) {
    Object.assign(this, { reply, form: reply.closest("form"), words: wordsOf(reply), index: 0 });
  }

  press(event) {
    if (event.key === "Enter") return this.form.requestSubmit();
    const index = this.indexAfter(event.key);
    if (index === undefined || event.altKey) return;
    event.preventDefault();
    this.choose(index);
  }

  indexAfter(key) {
    const { index, words } = this;
    const isRightToLeft =
      getComputedStyle(words[index].range.startContainer.parentElement).direction === "rtl";
    const right = isRightToLeft ? -1 : 1;
    const opensParagraph = (word, at) => at === 0 || paragraphOf(word) !== paragraphOf(words[at - 1]);
    return {
      ArrowLeft: () => index - right,
      ArrowRight: () => index + right,
      ArrowUp: () => this.onNextLine(-1),
      ArrowDown: () => this.onNextLine(1),
      PageUp: () => words.findLastIndex((word, at) => at < index && opensParagraph(word, at)),
      PageDown: () => words.findIndex((word, at) => at > index && opensParagraph(word, at)),
      Home: () => 0,
      End: () => words.length - 1,
    }[key]?.();
  }

  onNextLine(step) {
    const box = boxOf(this.words[this.index]);
    for (let at = this.index + step; box && this.words[at]; at += step) {
      const other = boxOf(this.words[at]);
      const y = other && middleOf(other).y;
      if (other && (y < box.top || y > box.bottom)) return this.nearest({ x: middleOf(box).x, y });
    }
    return this.index;
  }

  // A word on the point's own line is nearer than any above or below it.
  nearest({ x, y }) {
    const beyond = (low, value, high) => Math.max(low - value, 0, value - high);
    const distances = this.words.map(boxOf).map((box) => {
      return box ? beyond(box.top, y, box.bottom) * innerWidth + beyond(box.left, x, box.right) : Infinity;
    });
    return distances.indexOf(distances.reduce((least, each) => Math.min(least, each), Infinity));
  }

  choose(index) {
    const word = this.words[index];
    if (!word) return;
    this.index = index;
    this.form.elements.start.value = word.start;
    markRewritten(this.reply, word);
    const shown = this.words.slice(index, index + CONTEXT_WORDS).map((each) => each.range.toString());
    this.form.querySelector("output").value = `From “${shown.join(" ")}”`;
    this.reveal();
  }

  reveal() {
    const box = boxOf(this.words[this.index]);
    const { top, bottom, height } = this.reply.getBoundingClientRect();
    if (box && (box.top < top || box.bottom > bottom)) this.reply.scrollTop += box.top - top - height / 2;
  }
}

export async function start(reply) {
  await loadStyles("word-chooser");
  const chooser = new WordChooser(reply);
  if (!chooser.words.length) return;
  // They are words to choose here, and lead nowhere.
  for (const link of reply.querySelectorAll("a")) link.removeAttribute("href");
  for (const details of reply.querySelectorAll("details")) details.open = true;
  reply.addEventListener("keydown", (event) => chooser.press(event));
  reply.addEventListener("click", (event) => {
    event.preventDefault();
    chooser.choose(chooser.nearest({ x: event.clientX, y: event.clientY }));
  });
  for (const button of chooser.form.querySelectorAll("[data-step]"))
    button.addEventListener("click", () => chooser.choose(chooser.indexAfter(button.dataset.step)));
  reply.closest("dialog").addEventListener("close", () => markRewritten(), { once: true });
  chooser.choose(chooser.words.length - 1);
  // It has no size until the dialog opens.
  new ResizeObserver(() => chooser.reveal()).observe(reply);
}
